// The events by which the isolated world talks to hooks.js. Dispatching is synchronous, and strings cross worlds.
export const ASK = 'tabrail:ask';
export const ANSWER = 'tabrail:answer';
export const HOST = 'tabrail:host';
