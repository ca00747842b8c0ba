// Closes the gap between aiming and the real event: input that would land elsewhere is cancelled,
// and input that arrives is recorded.
import { listenFirst } from './tap.js';

// Input made later than this is a person's, whatever became of the action.
const WATCH_MS = 3000;

/**
 * What became of the input.
 * @typedef {object} Verdict
 * @property {boolean} arrived
 * @property {boolean} missed it was cancelled before the page saw any of it
 * @property {boolean} slipped the press arrived, but the element moved from under the release, which was cancelled; or the
 *   first keys arrived, and the others were cancelled
 * @property {boolean} unclicked it slipped because the page redrew, disabled or covered it, so it must be found again
 * @property {boolean} answered the press itself changed the page, before the focus left a field
 * @property {boolean} welcome the element under a native drag would take the drop
 * @property {boolean} dropped
 * @property {boolean} ignored the page did not claim the files that were dropped
 */

/** @type {() => Verdict} */
const nothingYet = () => ({
  arrived: false,
  missed: false,
  slipped: false,
  unclicked: false,
  answered: false,
  welcome: false,
  dropped: false,
  ignored: false,
});

export let verdict = nothingYet();
/** @type {ReturnType<typeof listenFirst> | undefined} */
let tap;
/** How many buttons and keys have been let go under this guard. */
let releases = 0;
/** @type {{releases: number, done: () => void} | null} */
let awaited = null;

/** @type {(count: number) => void} */
function noteReleases(count) {
  releases = count;
  if (awaited && releases >= awaited.releases) awaited.done();
}

/** Resolves within the event that ends the input, which has this many releases. @type {(count: number) => Promise<void>} */
export const whenReleased = (count) =>
  new Promise((done) => {
    awaited = { releases: count, done };
    noteReleases(releases);
  });

/** The browser has delivered all the input, though this frame may not have seen its end. */
export const endInput = () => noteReleases(Number.POSITIVE_INFINITY);

/** @type {(event: Event) => void} */
export function cancel(event) {
  event.preventDefault();
  event.stopImmediatePropagation();
}

/** The browser would open files that the page does not claim. @type {(drop: DragEvent) => void} */
function noteDrop(drop) {
  verdict.dropped = true;
  if (!drop.dataTransfer?.files.length) return;
  const atItsEnd = (/** @type {Event} */ event) => {
    if (event !== drop || drop.defaultPrevented || !(drop.cancelBubble || drop.currentTarget === window)) return;
    verdict.ignored = true;
    drop.preventDefault();
  };
  for (const at of drop.composedPath()) at.addEventListener('drop', atItsEnd, { once: true });
}

/** Shows `judge` each event of the coming input, and `onLeave` each loss of the focus.
 * @type {(judge: (event: Event) => void, onLeave?: (event: Event) => void) => void} */
export function stand(judge, onLeave) {
  const until = performance.now() + WATCH_MS;
  verdict = nothingYet();
  [releases, awaited] = [0, null];
  tap = listenFirst();
  tap.guard = (event) => {
    if (event.type === 'pointerup' || event.type === 'keyup') noteReleases(releases + 1);
    if (event.type === 'dragover') setTimeout(() => (verdict.welcome = event.defaultPrevented));
    else if (event instanceof DragEvent) noteDrop(event);
    else if (event.type === 'change' || event.type === 'blur') onLeave?.(event);
    else if (event.timeStamp < until) judge(event);
  };
}

export const readVerdict = () => verdict;

/** Lets all input through again. @type {() => Verdict} */
export function standDown() {
  if (tap) tap.guard = undefined;
  endInput(); // a settle that is asked again has nothing more to wait for
  return verdict;
}
