// The headings that a control stands under. When "Bob" takes the place of "Alice", the Delete button below
// reads as before and deletes someone else.
import { attr } from './dom.js';
import { sharedWords } from './likeness.js';
import { squash } from './markup.js';
import { changed, isUnchangedSince } from './watch.js';

const HEADINGS = 'h1,h2,h3,h4,[role=heading]';
const SECTIONS = 'main,article,section,aside,nav,dialog,form,li,tr,[role=main],[role=dialog],[role=region],[role=tabpanel],[role=listitem]';
const LONGEST = 200;
// "Order 41" names a thing; "Cart (2)" and "Total: 25" count.
const COUNT = /(?<!\p{L} ?#?[\d.,-]*)\d[\d.,]*/gu;

/**
 * A heading's text, for as long as the page has it.
 * @typedef {object} Title
 * @property {string} text
 * @property {string} address the page's, when the text was first seen
 * @property {boolean} byAction an action brought it
 * @property {number} since the reading that first found it
 * @property {number} until the last that did
 * @property {Element} el
 */

/** @typedef {{el: Element, level: number, title: Title, section: Element | null, up?: Heading}} Heading */
/** A control's titles, by their level. @typedef {(Title | undefined)[]} Titles */

/** @type {Heading[]} */
let outline = [];
/** Headings that change by themselves, as in a carousel. @type {WeakSet<Element>} */
const restless = new WeakSet();
let readings = 0;
let readAt = -1;

/** Reads the page's headings, and returns whether one has a text that none had before. */
export function readOutline() {
  const address = location.href;
  const before = new Map(outline.map((heading) => [heading.el, heading.title]));
  const titles = new Map(outline.map(({ title }) => [title.text, title]));
  const since = ++readings;
  /** @type {Heading[]} */
  const now = [];
  for (const el of document.querySelectorAll(HEADINGS)) {
    const old = before.get(el);
    const text = old && isUnchangedSince(el, readAt) ? old.text : squash(el.textContent?.slice(0, LONGEST) ?? '');
    if (!text) continue;
    if (old && old.text !== text && old.address === address && !changed.byAction) restless.add(el);
    const title = titles.get(text) ?? { text, address, byAction: changed.byAction, since, until: 0, el };
    titles.set(text, Object.assign(title, { until: since, el }));
    const level = Math.min(Number(attr(el, 'aria-level') ?? el.localName[1]) || 2, 6);
    let up = now.at(-1);
    while (up && up.level >= level) up = up.up;
    now.push({ el, level, title, section: el.closest(SECTIONS), up });
  }
  [outline, readAt] = [now, changed.count];
  return now.some(({ title }) => title.since === since);
}

/** The titles over a control. Where there is none now, as while a record loads, the earlier one stands.
 * @type {(control: Element, earlier?: Titles) => Titles} */
export function titlesOver(control, earlier = []) {
  let el = control;
  for (let root = el.getRootNode(); root instanceof ShadowRoot; root = el.getRootNode()) el = root.host;
  let [low, high] = [0, outline.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (outline[middle].el.compareDocumentPosition(el) & Node.DOCUMENT_POSITION_FOLLOWING) low = middle + 1;
    else high = middle;
  }
  const titles = [...earlier];
  for (let /** @type {Heading | undefined} */ heading = outline[low - 1]; heading; heading = heading.up) {
    if (!heading.section || Node.prototype.contains.call(heading.section, el)) titles[heading.level] = heading.title;
  }
  return titles;
}

/** @type {(old: Title, next: Title, typing: boolean) => boolean} */
function replaces(old, next, typing) {
  if (old.until === readings || next.since <= old.until || restless.has(old.el)) return false;
  // A search follows each key in its heading and its address.
  const place = (/** @type {string} */ address) => (typing ? address.replace(/\?[^#]*/, '') : address);
  if (place(old.address) !== place(next.address)) return true;
  return next.byAction && !typing && sharedWords(old.text.replace(COUNT, '0'), next.text.replace(COUNT, '0')) < 1;
}

/** The earlier title that a navigation or an action has put another in the place of, if there is one.
 * @type {(earlier: Titles, now: Titles, typing: boolean) => string | undefined} */
export const replacedTitle = (earlier, now, typing) =>
  earlier.find((old, level) => old && now[level] && replaces(old, now[level], typing))?.text;
