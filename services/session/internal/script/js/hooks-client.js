// Asks hooks.js, in the page's own world, what it has seen. A page that was open before tabrail came has no hooks.
import { ANSWER, ASK, HOST } from './hooks-protocol.js';

/** @typedef {{delay: number, loops: boolean}} Timer a delay of -1 is an animation frame */

/** @typedef {{timers: Timer[], hosts: {host: Element, closed: boolean}[]}} Answer */

/** @type {Answer | null} */
let answer = null;

/** @type {(event: Event) => void} */
function hear(event) {
  const { detail } = /** @type {CustomEvent} */ (event);
  const [host] = event.composedPath();
  if (event.type === HOST && host instanceof Element) answer?.hosts.push({ host, closed: detail === true });
  if (event.type !== ANSWER || !answer) return;
  const timers = String(detail).split(',', 1000).filter(Boolean);
  answer.timers = timers.map((timer) => ({ delay: Number.parseFloat(timer) || 0, loops: timer.endsWith('true') }));
}

addEventListener(HOST, hear, true);
addEventListener(ANSWER, hear, true);

/** @type {(question: 'begin' | 'end' | 'timers' | 'hosts') => Answer} */
export function askPage(question) {
  /** @type {Answer} */
  const heard = { timers: [], hosts: [] };
  answer = heard;
  dispatchEvent(new CustomEvent(ASK, { detail: question }));
  answer = null;
  return heard;
}
