// Finds the element that a ref or a selector stands for.

import { isStyledByLabel } from './controls.js';
import { closest, parentOf, queryAll, textNodes } from './dom.js';
import { frameElements } from './hints.js';
import { sharedWords } from './likeness.js';
import { aimedAt } from './locator.js';
import { cite, fold, label, REF, REF_END, Refusal, shorten } from './markup.js';
import { current, isExact } from './model.js';
import { nameOf } from './names.js';
import { describe, entryNumbered, entryOf, isRelabelled, liveEntries } from './refs.js';
import { roleOf } from './roles.js';
import { shownText } from './states.js';
import { isVisible } from './visibility.js';
import { changed, flushMutations, markSubtree } from './watch.js';

/** @import {Entry} from './refs.js' */
/** @typedef {{ref?: number, css?: string, text?: string, role?: string, name?: string, held?: boolean, watched?: boolean}} Target */

/** The target is not in this frame. Go tries the frames inside it. */
export class Elsewhere extends Error {
  frames = childFrames();
}

export const childFrames = () => [...frameElements].filter(([, el]) => el.isConnected).map(([id]) => id);

/** An element that one step of an operation has found for the next. @type {{el: Element | null}} */
export const held = { el: null };

/** @type {(el: Element) => boolean} */
export const isShown = (el) => isVisible(el) || isStyledByLabel(el);

/** The element in a message. @type {(el: Element) => string} */
export function mention(el) {
  const entry = entryOf(el);
  if (entry) return describe(entry);
  const role = roleOf(el);
  return label(role || el.localName, shorten(nameOf(el, role).name || shownText(el), 60));
}

/** The live control that is most like the given one. @type {(role: string, name: string, context: string) => string} */
export function nearestMatch(role, name, context) {
  let best = null;
  let bestScore = 0;
  for (const entry of liveEntries()) {
    const alike = entry.name === name ? 2 : name && entry.name ? sharedWords(fold(name), fold(entry.name)) : 0;
    const score =
      alike && alike + Number(entry.role === role) / 2 + (context && entry.context.text ? sharedWords(context, entry.context.text) : 0);
    if (score > bestScore && entry.el && isShown(entry.el)) [best, bestScore] = [entry, score];
  }
  return best ? `the nearest match is ${withContext(best)}` : '';
}

/** @type {(entry: Entry) => string} */
const inRow = ({ context, name }) => (context.text && context.text !== name ? ` in ${cite(context.text)}` : '');

/** @type {(entry: Entry) => string} */
const withContext = (entry) => describe(entry) + inRow(entry);

/** A ref that is only `watched` for a state outlasts its route and its heading. @type {(number: number, watched?: boolean) => Element} */
function byRef(number, watched) {
  const entry = entryNumbered(number);
  if (!entry) throw new Elsewhere();
  const { el } = entry;
  // Its name may come from anywhere in the page, so it is read again if anything has changed since.
  flushMutations();
  if (el?.isConnected && entry.readAt !== changed.count && !isExact()) markSubtree(el);
  current();
  if (entry.el?.isConnected) return entry.el;
  const former = watched && entry.under ? entry.former?.deref() : undefined;
  if (former?.isConnected) return former;
  const successor = el?.isConnected ? entryOf(el) : undefined;
  const gone = entry.ambiguous ? 'was redrawn among identical ones' : 'is no longer on the page';
  const { under } = entry;
  const why = under?.el
    ? `was under the heading ${cite(under.text)}, which another has replaced`
    : under
      ? 'is from before the page navigated'
      : gone;
  const nearest =
    nearestMatch(entry.role, entry.name, entry.context.text) || (successor ? `in its place is ${withContext(successor)}` : '');
  throw new Refusal(
    'stale_ref',
    `${REF}${number}${REF_END} ${label(entry.role, shorten(entry.name, 80))}${inRow(entry)} ${why}`,
    nearest || 'take a new snapshot',
    // A label that flickers comes back, and the ref with it.
    isRelabelled(entry),
  );
}

/** The innermost visible elements whose text, which may span a few levels of markup, passes a test.
 * @type {(within: Element, folded: string, test: (shown: string) => boolean) => Element[]} */
export function holdersOf(within, folded, test) {
  const [firstWord] = folded.split(' ');
  const tested = new Set([within]);
  const holders = [];
  for (const node of textNodes(within)) {
    if (!node.data.toLowerCase().includes(firstWord)) continue;
    for (let el = parentOf(node), depth = 0; el && depth < 4 && !tested.has(el); el = parentOf(el), depth++) {
      tested.add(el);
      if (!test(fold(shownText(el)))) continue;
      holders.push(el);
      break;
    }
  }
  const outer = new Set();
  for (const el of holders) closest(parentOf(el), (up) => outer.has(up) || !outer.add(up));
  return holders.filter((el) => !outer.has(el) && isVisible(el));
}

/** @type {(wanted: string) => Element[]} */
function byText(wanted) {
  const text = fold(wanted);
  const named = liveEntries().filter((entry) => fold(entry.name) === text);
  const controls = named.flatMap(({ el }) => (el && isShown(el) ? [el] : []));
  if (controls.length) return controls;
  const innermost = holdersOf(document.documentElement, text, (shown) => shown.includes(text));
  const exact = innermost.filter((el) => fold(shownText(el)) === text);
  return exact.length ? exact : innermost;
}

/** @type {(role: string, name: string) => Element[]} */
function byRole(role, name) {
  const named = liveEntries().flatMap((entry) => (entry.role === role && entry.el ? [{ el: entry.el, name: entry.name }] : []));
  if (!named.length) {
    for (const el of queryAll('*')) if (roleOf(el) === role) named.push({ el, name: nameOf(el, role).name || shownText(el) });
  }
  const similar = named.filter((one) => fold(one.name).includes(fold(name)) && isShown(one.el));
  const exact = similar.filter((one) => fold(one.name) === fold(name));
  return (exact.length ? exact : similar).map((one) => one.el);
}

/** @type {(selector: string) => Element[]} */
function byCss(selector) {
  try {
    return queryAll(selector);
  } catch {
    throw new Refusal('usage', `${cite(selector)} is not a CSS selector`, 'correct it, or use a ref from a snapshot');
  }
}

/** The elements of this frame that a selector matches. @type {(target: Target) => Element[]} */
export function matches(target) {
  current();
  if (target.css !== undefined) return byCss(target.css);
  return target.role === undefined ? byText(target.text ?? '') : byRole(target.role, target.name ?? '');
}

/** @type {(target: Target) => Element} */
export function resolve(target) {
  const el = find(target);
  if (!target.held) aimedAt.el = el;
  return el;
}

/** @type {(target: Target) => Element} */
function find(target) {
  if (target.ref) return byRef(target.ref, target.watched);
  const found = target.held ? (held.el?.isConnected ? [held.el] : []) : matches(target);
  if (found.length === 1) return found[0];
  throw new Refusal('no_match', 'the element was replaced just as it was found', 'run the command again', true);
}

/** Lists the first few elements, each with what tells it from the others. @type {(elements: Element[]) => string} */
export const enumerate = (elements) =>
  elements
    .slice(0, 5)
    .map((el) => {
      const entry = entryOf(el);
      return `@${entry ? withContext(entry) : mention(el)}\n`;
    })
    .join('');
