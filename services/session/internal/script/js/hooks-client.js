// Asks hooks.js, in the page's own world, what it has seen. A page that was open before tabrail came has no hooks.
import { ANSWER, ASK, NEWS, RAN } from './hooks-protocol.js';

/** @typedef {{delay: number, loops: boolean}} Timer a delay of -1 is an animation frame */

/**
 * @typedef {object} Answer
 * @property {boolean} hooked the hooks are there, and have told of everything
 * @property {boolean} handledRules the page may have edited a style rule
 * @property {Timer[]} timers
 * @property {boolean} ran one of them has run since they were last asked for
 * @property {{el: Element, tiding: string}[]} news
 */

/** @type {Answer | null} */
let answer = null;

/** @type {(event: Event) => void} */
function hear(event) {
  if (!answer) return;
  const detail = String(/** @type {CustomEvent} */ (event).detail);
  if (event.type === ANSWER) {
    const timers = detail.split(',', 1000).filter((timer) => timer && timer !== RAN);
    answer.ran = detail.startsWith(RAN);
    answer.timers = timers.map((timer) => ({ delay: Number.parseFloat(timer) || 0, loops: timer.endsWith('true') }));
    return;
  }
  event.stopImmediatePropagation();
  const [el] = event.composedPath();
  if (el instanceof Element) answer.news.push({ el, tiding: detail });
  else if (detail === 'rules') answer.handledRules = true;
  else answer.hooked = false;
}

addEventListener(NEWS, hear, true);
addEventListener(ANSWER, hear, true);

/** @type {(question: 'begin' | 'end' | 'timers' | 'news') => Answer} */
export function askPage(question) {
  /** @type {Answer} */
  const heard = { hooked: true, handledRules: false, timers: [], ran: false, news: [] };
  answer = heard;
  if (dispatchEvent(new CustomEvent(ASK, { detail: question, cancelable: true }))) heard.hooked = false;
  answer = null;
  return heard;
}
