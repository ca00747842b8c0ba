// Waits for the work that an action has started, and for no other.
import { remainingMs, runningAnimations } from './animations.js';
import { queryAll, selects, shadowRoots } from './dom.js';
import { askPage } from './hooks-client.js';
import { cite, quote, shorten, squash } from './markup.js';
import { nameOf } from './names.js';
import { describe, entryOf } from './refs.js';
import { roleOf } from './roles.js';
import { positionOf } from './scroll.js';
import { digestsOf } from './sheets.js';
import { changed, flushMutations } from './watch.js';

// An animation by script is waited for this long.
const LONGEST_LOOP_MS = 700;
const POLL_MS = 4;

/** @type {WeakSet<Animation>} */
let earlier = new WeakSet();
/** Loading the page counts as its first action. */
let loaded = false;
/** The fields that refused a submit. @type {Set<Element>} */
const invalid = new Set();

/** @type {(event: Event) => void} */
function noteInvalid({ target }) {
  if (target instanceof Element) invalid.add(target);
}

/** The browser announces a link's download only later. @type {Event | null} */
let download = null;
/** @type {any} */ (globalThis).navigation?.addEventListener(
  'navigate',
  (/** @type {Event & {downloadRequest: string | null}} */ event) => {
    if (event.downloadRequest !== null) download = event;
  },
);

export const askedForDownload = () => download?.defaultPrevented === false;

let before = { title: '', top: 0 };

/** What the action has done to the page that is in none of its lines. */
export const sideEffects = () =>
  changed.byAction
    ? {
        retitled: document.title !== before.title,
        scrolled: scrollY !== before.top ? positionOf(document.scrollingElement ?? document.body) : null,
      }
    : {};

/** From now on, what the page starts is the action's doing. */
export function beginAction() {
  if (changed.byAction) return;
  changed.byAction = true;
  download = null;
  before = { title: document.title, top: scrollY };
  earlier = new WeakSet(runningAnimations());
  invalid.clear();
  for (const root of [window, ...shadowRoots]) root.addEventListener('invalid', noteInvalid, true);
  askPage('begin');
}

export function endAction() {
  if (changed.byAction || !loaded) askPage('end');
  loaded = true;
  changed.byAction = changed.byTyping = false;
  invalid.clear();
}

/** One line for each field whose validation blocked a submit. @type {() => string} */
export function blockedSubmit() {
  // Scripts ask for validity without submitting; the browser then shows nothing.
  const shown = invalid.size ? queryAll(':user-invalid') : [];
  const lines = [...invalid].filter((el) => shown.includes(el) || selects(el, ':focus')).slice(0, 8);
  return lines
    .map((el) => {
      const entry = entryOf(el);
      const field = entry ? describe(entry) : `a hidden field ${cite(nameOf(el, roleOf(el)).name)}`;
      return `@submit blocked: ${field}: ${quote(shorten(squash(/** @type {HTMLInputElement} */ (el).validationMessage), 200))}\n`;
    })
    .join('');
}

const channel = new MessageChannel();

/** Lets the tasks that are already queued run: frameworks render in one. @type {() => Promise<void>} */
export const nextTask = () =>
  new Promise((done) => {
    channel.port1.addEventListener('message', () => done(), { once: true });
    channel.port1.start();
    channel.port2.postMessage(0);
  });

/** @type {(ms: number) => Promise<void>} */
const pause = (ms) => new Promise((done) => setTimeout(done, ms));

/** Resolves after the next frame, or soon anyway in a frame that is not being drawn. @type {() => Promise<void>} */
export const nextFrame = () => Promise.race([new Promise((done) => requestAnimationFrame(done)).then(nextTask), pause(100)]);

/** Waits until the page is quiet, or for `limitMs`. Returns what is still going on.
 * @type {(options: {limitMs: number, timersMs: number}) => Promise<string[]>} */
export async function quiet({ limitMs, timersMs }) {
  const began = performance.now();
  let [lastChange, lastCount] = [began, changed.count];
  for (let calm = 0, needed = 1, round = 0; ; round++) {
    const { count } = changed;
    await nextTask();
    flushMutations();
    const now = performance.now();
    if (changed.count !== lastCount) [lastChange, lastCount] = [now, changed.count];
    const left = began + limitMs - now;
    const { timers, ran } = askPage('timers');
    const animations = runningAnimations().filter((animation) => !earlier.has(animation) && Number.isFinite(remainingMs(animation)));
    const stillMoving = now - lastChange < 50 && now - began < LONGEST_LOOP_MS;
    const worthIt = (/** @type {import('./hooks-client.js').Timer} */ { delay, loops }) =>
      delay <= timersMs && (!loops || (delay < 50 && stillMoving));
    const busy = timers.some(worthIt) || animations.some((animation) => remainingMs(animation) < left);
    // On a slow machine a timer may have come and gone between two rounds, and left a task behind.
    calm = busy || ((ran || changed.count !== count) && round < 20) ? 0 : calm + 1;
    // What a timer has set off may still be queued, and tasks of different kinds keep no order.
    if (busy) needed = 2;
    if (calm >= needed || left <= 0) {
      const slow = timers.filter(({ delay, loops }) => !loops && delay > 0).map(({ delay }) => `a ${delay} ms timer`);
      const drawing = now - lastChange < 50 && timers.some(({ delay, loops }) => loops && delay < 50);
      return [...new Set(slow)].slice(0, 2).concat(animations.length || drawing ? ['an animation'] : []);
    }
    if (needed > 1) await pause(POLL_MS);
  }
}

const CROWD = 25_000;

/** Resolves to whether the document has a crowd of elements before it is parsed. @type {(limitMs: number) => Promise<boolean>} */
export async function growsCrowded(limitMs) {
  const until = performance.now() + limitMs;
  const parsed = new Promise((done) => document.addEventListener('readystatechange', done, { once: true }));
  while (document.readyState === 'loading' && performance.now() < until) {
    if (document.getElementsByTagName('*')[CROWD]) return true;
    digestsOf(document); // the parser is mostly waiting for the network now, and the first walk will need them
    await Promise.race([parsed, pause(20)]);
  }
  return false;
}
