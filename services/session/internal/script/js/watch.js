// What has changed in the page since the last walk, so that the next one can skip the rest.
import { rows } from './context.js';
import { allText, holds, parentOf, shadowRoots } from './dom.js';
import { withoutNumbers } from './likeness.js';

export const changed = {
  /** Some element's lines may differ. */
  anything: false,
  /** Elements in which anything may differ. @type {Set<Element>} */
  subtrees: new Set(),
  /** A style sheet has changed, or too much else to track. */
  everything: true,
  /** Elements were added since the debugger last listed event listeners. */
  unheard: true,
  /** An action is running, so what changes now is its doing. */
  byAction: false,
  /** The action is the entering of text, which has not been sent. */
  byTyping: false,
  /** Counts changes; it tells whether there was one between two moments. */
  count: 0,
};

// A page that changes this much between two walks is walked whole, and holds no memory meanwhile.
const MOST_TRACKED = 20_000;
const TICKS_OF_A_CLOCK = 3;

/** @type {((records: MutationRecord[]) => void)[]} */
export const onMutations = [];

/** States that change with no mutation, as last seen. @type {Map<Element, string>} */
const fingerprints = new Map();
/** Elements whose digits keep changing. @type {Map<Element, {shape: string, ticks: number}>} */
const tickers = new Map();
let lastScroll = Number.NEGATIVE_INFINITY;
let size = '';

/** The count at the last change in each element. @type {WeakMap<Element, number>} */
const stamps = new WeakMap();

/** The count at the last change after which anything in the element may differ. @type {WeakMap<Element, number>} */
const upheavals = new WeakMap();

/** The count from which what was read inside an element still holds. A change in a row concerns all its controls.
 * @type {(el: Element) => number} */
export const upheavalOf = (el) => (rows.has(el) ? stamps.get(el) : upheavals.get(el)) ?? 0;

/** @type {(el: Element, count: number) => boolean} */
export const isUnchangedSince = (el, count) => (stamps.get(el) ?? 0) <= count;

/** @type {(from: Element | null) => void} */
function markPath(from) {
  changed.anything = true;
  for (let el = from; el && stamps.get(el) !== changed.count; el = parentOf(el)) stamps.set(el, changed.count);
}

/** @type {(el: Element) => void} */
function markWhole(el) {
  changed.subtrees.add(el);
  upheavals.set(el, changed.count);
  markPath(el);
}

/** @type {(el: Element) => void} */
export function markSubtree(el) {
  changed.count++;
  markWhole(el);
}

/** @type {(node: Node) => boolean} */
const isSheet = (node) => node instanceof HTMLStyleElement || (node instanceof HTMLLinkElement && node.relList.contains('stylesheet'));

/** @type {(record: MutationRecord) => void} */
function note({ type, target, addedNodes, removedNodes }) {
  const el = target instanceof ShadowRoot ? target.host : target instanceof Element ? target : parentOf(target);
  if (!el || isSheet(el)) {
    changed.everything ||= target.isConnected;
    return;
  }
  if (type === 'attributes') {
    markWhole(el);
  } else {
    for (const node of addedNodes) {
      if (!(node instanceof Element)) continue;
      changed.unheard = true;
      markWhole(node);
    }
    changed.everything ||= [...addedNodes, ...removedNodes].some(isSheet);
    if (!el.firstElementChild) countTick(el);
  }
  markPath(el);
}

/** @type {(el: Element) => void} */
function countTick(el) {
  const text = allText(el);
  const shape = withoutNumbers(text);
  // Rows that a list recycles as it scrolls are no clocks.
  if (text.length > 80 || !/\d/.test(text) || performance.now() - lastScroll < 500 || changed.byAction) return;
  const known = tickers.get(el);
  if (tickers.size > 500) tickers.clear();
  tickers.set(el, { shape, ticks: known?.shape === shape ? known.ticks + 1 : 1 });
}

/** Whether something in the element counts by itself. @type {(row: Element) => boolean} */
export const ticksIn = (row) => [...tickers].some(([el, { ticks }]) => ticks >= TICKS_OF_A_CLOCK && holds(row, el));

/** @type {(records: MutationRecord[]) => void} */
function receive(records) {
  if (!records.length) return;
  changed.count++;
  for (const record of records) note(record);
  if (changed.subtrees.size > MOST_TRACKED) {
    settle();
    changed.everything = true;
  }
  for (const listener of onMutations) listener(records);
}

const observer = new MutationObserver(receive);

/** @type {(root: Document | ShadowRoot) => void} */
export function observe(root) {
  if (root instanceof ShadowRoot) shadowRoots.add(root);
  observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
}

addEventListener('scroll', () => (lastScroll = performance.now()), { capture: true, passive: true });
document.addEventListener('load', ({ target }) => (changed.everything ||= target instanceof Node && isSheet(target)), true);

/** @type {(el: Element) => string} */
function fingerprint(el) {
  const field = /** @type {HTMLInputElement} */ (el);
  const chosen =
    el instanceof HTMLSelectElement
      ? [...el.selectedOptions].map((option) => option.index)
      : [...((el instanceof HTMLInputElement && el.files) || [])].map(({ name }) => name);
  return `${el.checkVisibility({ opacityProperty: true, visibilityProperty: true })}${field.value}${field.checked}${field.indeterminate}${chosen}`;
}

/** Has later walks notice if the element's value changes, or if style alone shows or hides it. @type {(el: Element) => void} */
export const keepAnEyeOn = (el) => void fingerprints.set(el, fingerprint(el));

/** Delivers the mutations that the observer still holds. */
export const flushMutations = () => receive(observer.takeRecords());

/** Brings `changed` up to date, and returns whether anything has. */
export function poll() {
  flushMutations();
  changed.everything ||= size !== `${innerWidth} ${innerHeight}`;
  for (const [el, was] of changed.everything ? [] : fingerprints) {
    if (!el.isConnected) fingerprints.delete(el);
    else if (fingerprint(el) !== was) {
      markSubtree(el);
      keepAnEyeOn(el);
    }
  }
  return changed.everything || changed.anything;
}

/** Starts afresh, after a walk. */
export function settle() {
  changed.anything = false;
  changed.subtrees.clear();
  changed.everything = false;
  size = `${innerWidth} ${innerHeight}`;
}

/** The elements that are hidden, positioned or fields. */
export const watchedElements = () => [...fingerprints.keys()];

export const forgetFingerprints = () => fingerprints.clear();
