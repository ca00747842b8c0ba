// Closes the gap between aiming and the real event: input that would land elsewhere is cancelled,
// and input that arrives is recorded.
import { pointer, reachesTarget } from './aim.js';
import { contextOf, forgetRows } from './context.js';
import { closest, elementAt, focused, holds } from './dom.js';
import { kindOf } from './fields.js';
import { entryOf } from './refs.js';
import { isDisabled, isNativeField, isSecret } from './states.js';
import { listenFirst } from './tap.js';
import { changed, flushMutations } from './watch.js';

// Input made later than this is a person's, whatever became of the action.
const WATCH_MS = 3000;
// A field this narrow holds one part of a code.
const WIDEST_BOX = 80;
const PRESSES = new Set(['pointerdown', 'mousedown']);

/**
 * What became of the input.
 * @typedef {object} Verdict
 * @property {boolean} arrived
 * @property {boolean} missed it was cancelled before the page saw any of it
 * @property {boolean} slipped the press arrived, but the element moved from under the release, which was cancelled; or the
 *   first keys arrived, and the others were cancelled
 * @property {boolean} unclicked it slipped because the page redrew, disabled or covered it, so it must be found again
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
  welcome: false,
  dropped: false,
  ignored: false,
});

let verdict = nothingYet();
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
function cancel(event) {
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

/** @type {(judge: (event: Event) => void, onLeave?: (event: Event) => void) => void} */
function stand(judge, onLeave) {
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

/** @type {(el: Element) => string} */
function meaningOf(el) {
  forgetRows();
  return `${el.textContent?.slice(0, 300)}\n${contextOf(el, '').text}`.replace(/\d+(?::\d+|\s?m?s\b)+/g, '');
}

/** @type {(el: Element) => string} */
function positionOf(el) {
  const { x, y } = el.getBoundingClientRect();
  return `${x} ${y}`;
}

/**
 * Guards a press on an element, or with `hover` only watches the pointer come.
 * With `resumed`, the page has had the press already and gets only the release. `plain` is set for one click of the left button.
 * @type {(el: Element, surface: Element, options: {hover?: boolean, resumed?: boolean, dragged?: boolean, relaxed?: boolean, plain?: boolean}) => void}
 */
export function guardPointer(el, surface, { hover, resumed, dragged, relaxed, plain }) {
  const [meaning, count] = [meaningOf(el), changed.count];
  let pressedAt = '';
  let released = false;
  /** @type {MouseEvent | undefined} */
  let press;
  /** @type {Element | null} */
  let pressed = null;
  /** The page's handlers of the press left the element as it was, and the browser went on to take the focus from a field. */
  let leftField = false;
  const under = (/** @type {MouseEvent} */ { clientX, clientY }) => elementAt(clientX, clientY);
  const hits = (/** @type {MouseEvent} */ event) => reachesTarget(el, surface, under(event), hover);
  const takesClick = (/** @type {MouseEvent} */ event) => el.isConnected && !isDisabled(el) && hits(event);
  const isTwin = (/** @type {Element} */ at) => at.localName === el.localName && at.textContent === el.textContent;

  /** @type {(event: MouseEvent) => void} */
  function judgeRelease(event) {
    // The browser sends no click if what was pressed has been drawn anew.
    const redrawn = !pressed?.isConnected && (hits(event) || closest(under(event), isTwin) !== null);
    verdict.unclicked = Boolean(plain) && (redrawn || (leftField && !takesClick(event)));
    // An element that the press has removed or covered has done its job. One that it has pushed aside has not.
    verdict.slipped = verdict.unclicked || (surface.checkVisibility() && positionOf(surface) !== pressedAt && !hits(event));
  }

  /** @type {(event: Event) => void} */
  function judge(event) {
    if (!(event instanceof MouseEvent)) return;
    const { type } = event;
    if (hover || type === 'pointermove') {
      if (hover && type === 'pointermove') Object.assign(verdict, { arrived: hits(event), missed: !hits(event) });
      return;
    }
    if (type === 'mousedown') press = event;
    if (!verdict.arrived && !verdict.missed) {
      flushMutations();
      const same = el.isConnected && (relaxed || changed.count === count || meaningOf(el) === meaning);
      verdict[same && hits(event) ? 'arrived' : 'missed'] = true;
      pressedAt = positionOf(surface);
      const [target] = event.composedPath();
      pressed = target instanceof Element ? target : null;
      Object.assign(pointer, { x: event.clientX, y: event.clientY });
    } else if (type === 'pointerup' && verdict.arrived && !released && !dragged) {
      released = true;
      judgeRelease(event);
    }
    if (verdict.missed || verdict.slipped || (resumed && !released && PRESSES.has(type))) cancel(event);
  }

  stand(judge, (event) => {
    const [field] = event.composedPath();
    if (!press || press.eventPhase !== Event.NONE || press.defaultPrevented || released) return;
    leftField ||= field instanceof Element && kindOf(field) !== '' && takesClick(press);
  });
}

/** Guards a frame that the input is meant to pass through. */
export function guardPassage() {
  stand((event) => {
    if (!(event instanceof MouseEvent) || event.type === 'pointermove') return;
    verdict.missed = true;
    cancel(event);
  });
}

/** Whether the rest of a text may go where the page has moved the focus: to the next box of a code or a card number,
 * or to a field that has come in the first one's place. @type {(from: HTMLInputElement | HTMLTextAreaElement, to: Element | null) => boolean} */
function takesTheRest(from, to) {
  if (!to || (isSecret(from) && !isSecret(to))) return false;
  const isBox = from.offsetWidth < WIDEST_BOX || (from.value.length <= 1 && from.clientWidth === to.clientWidth);
  const full = from.maxLength > 0 ? from.value.length >= from.maxLength : isBox;
  return full || !from.checkVisibility() || !entryOf(to);
}

/** Guards keys meant for an element. @type {(el: Element | null) => void} */
export function guardKeys(el) {
  let field = el && isNativeField(el) ? el : null;
  stand((event) => {
    if (event instanceof MouseEvent) return;
    const active = focused();
    if (!verdict.arrived && !verdict.missed) verdict[!el || holds(el, active) ? 'arrived' : 'missed'] = true;
    else if (field && field !== active && event.type !== 'keyup' && verdict.arrived && !verdict.slipped) {
      verdict.slipped = !takesTheRest(field, active);
      field = active && isNativeField(active) ? active : null;
    }
    // These keys are meant to move the focus.
    if (event instanceof KeyboardEvent && (event.key === 'Tab' || event.key === 'Enter')) field = null;
    if (event.type === 'beforeinput' || event.type === 'keydown') changed.byTyping = field !== null;
    if (verdict.missed || verdict.slipped) cancel(event);
  });
}

export const readVerdict = () => verdict;

/** Lets all input through again. @type {() => Verdict} */
export function standDown() {
  if (tap) tap.guard = undefined;
  endInput(); // a settle that is asked again has nothing more to wait for
  return verdict;
}
