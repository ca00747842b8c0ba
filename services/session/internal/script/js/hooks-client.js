// Asks hooks.js, in the page's own world, what it has seen. A page that was open before tabrail came has no hooks.
import { ANSWER, ASK, HOST } from './hooks-protocol.js';

/** @typedef {{delay: number, loops: boolean}} Timer a delay of -1 is an animation frame */

/** @type {(question: 'begin' | 'end' | 'timers' | 'hosts') => {timers: Timer[], hosts: {host: Element, closed: boolean}[]}} */
export function askPage(question) {
  /** @type {ReturnType<typeof askPage>} */
  const answer = { timers: [], hosts: [] };
  const listening = new AbortController();
  const options = { capture: true, signal: listening.signal };
  /** @type {(event: Event) => unknown} */
  const detailOf = (event) => /** @type {CustomEvent} */ (event).detail;
  addEventListener(
    HOST,
    (event) => {
      const [host] = event.composedPath();
      if (host instanceof Element) answer.hosts.push({ host, closed: detailOf(event) === true });
    },
    options,
  );
  addEventListener(
    ANSWER,
    (event) => {
      const timers = String(detailOf(event)).split(',', 1000).filter(Boolean);
      answer.timers = timers.map((timer) => ({ delay: Number.parseFloat(timer) || 0, loops: timer.endsWith('true') }));
    },
    options,
  );
  dispatchEvent(new CustomEvent(ASK, { detail: question }));
  listening.abort();
  return answer;
}
