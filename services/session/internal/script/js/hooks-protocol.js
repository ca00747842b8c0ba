// The events by which the isolated world asks hooks.js what it has seen.
export const ASK = 'tabrail:ask';
export const ANSWER = 'tabrail:answer';
/** Stands among the timers of an answer if one has run since they were last asked for. */
export const RAN = 'ran';
/** Dispatched at an element, with a Tiding as its detail, or at the window. */
export const NEWS = 'tabrail:news';

/** What has happened to an element: it got a shadow root, or a listener. To the window: the page has handled
 * its style rules, or too much has happened to tell. @typedef {'open' | 'closed' | 'press' | 'drop' | 'keys' | 'rules' | 'lost'} Tiding */

/** The events whose listeners make an element a control. Package page, in Go, has the same list. @type {Record<string, Tiding>} */
export const LISTENED = Object.assign(Object.create(null), {
  click: 'press',
  dblclick: 'press',
  mousedown: 'press',
  pointerdown: 'press',
  mouseup: 'press',
  contextmenu: 'press',
  drop: 'drop',
});
