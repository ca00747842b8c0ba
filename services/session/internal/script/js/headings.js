// The route and the headings that a control stands under. When "Bob" takes the place of "Alice", the Delete button
// reads as before and deletes someone else.
import { allText, around, attr } from './dom.js';
import { fold, squash } from './markup.js';
import { changed, isUnchangedSince } from './watch.js';

const HEADINGS = 'h1,h2,h3,h4,h5,h6,[role=heading]';
/** What a first-level heading reaches to the end of. A lesser one ends with its section or form too. */
const PAGES = 'main,article,aside,nav,dialog,li,tr,[role=main],[role=dialog],[role=tabpanel],[role=listitem]';
const SECTIONS = `${PAGES},section,form,[role=region]`;
const AROUND_EVERY_PAGE =
  'nav,[role=navigation],[role=banner],[role=contentinfo],:is(header,footer):not(:is(main,article,section,aside,dialog,[role=main],[role=dialog]) *)';
const NAMES_A_RECORD = /(?:^|[_-])(?:[gu]uid|u?id|ID)$|[a-z]I[dD]$/;
const LONGEST = 200;
/** The level at which the route stands among a control's titles. */
const ROUTE = 0;

/**
 * A heading's text, or a route, for as long as the page has it.
 * @typedef {object} Title
 * @property {string} text
 * @property {string} address the page's, when the text was first seen
 * @property {boolean} byAction an action brought it
 * @property {number} since the reading that first found it
 * @property {number} until the last that did
 * @property {Element} [el] the heading
 */

/** @typedef {{el: Element, level: number, title: Title, section: Element | null, up?: Heading}} Heading */
/** A control's titles, by their level. @typedef {(Title | undefined)[]} Titles */

/** @type {Heading[]} */
let outline = [];
/** Headings that change by themselves, as in a carousel. @type {WeakSet<Element>} */
const restless = new WeakSet();
let readings = 0;
let readAt = -1;

/** @type {Title | undefined} */
let route;
let historyKey = '';

const { navigation } = /** @type {{navigation?: {currentEntry?: {key: string}, entries(): {key: string, url: string}[]}}} */ (globalThis);
const keyOfEntry = () => navigation?.currentEntry?.key ?? '';

/** An address without its anchor, and without a query that only filters, sorts or pages. @type {(url: string) => string} */
const routeIn = (url) =>
  url
    .replace(/#(?![/!]).*/, '')
    .replace(/[?&]([^=&#]*)[^&#]*/g, (parameter, name) => (NAMES_A_RECORD.test(name) ? `&${parameter.slice(1)}` : ''));

/** An entry of the history may be another route. A replaced address is none. @type {(since: number) => void} */
function readRoute(since) {
  const address = location.href;
  const key = keyOfEntry();
  const left = key === historyKey ? address : navigation?.entries().find((entry) => entry.key === historyKey)?.url;
  const moved = left !== address && (!left || routeIn(left) !== routeIn(address));
  if (!route || moved) route = { text: '', address, byAction: changed.byAction, since, until: 0 };
  [route.until, historyKey] = [since, key];
}

/** Reads the page's route and headings, and returns whether any is new. */
export function readOutline() {
  if (readAt === changed.count && historyKey === keyOfEntry()) return false;
  const address = location.href;
  const before = new Map(outline.map((heading) => [heading.el, heading.title]));
  const titles = new Map(outline.map(({ title }) => [title.text, title]));
  const since = ++readings;
  readRoute(since);
  /** @type {Heading[]} */
  const now = [];
  for (const el of document.querySelectorAll(HEADINGS)) {
    const old = before.get(el);
    const text = old && isUnchangedSince(el, readAt) ? old.text : squash(allText(el).slice(0, LONGEST));
    if (!text) continue;
    if (old && old.text !== text && old.address === address && !changed.byAction) restless.add(el);
    const title = titles.get(text) ?? { text, address, byAction: changed.byAction, since, until: 0, el };
    titles.set(text, Object.assign(title, { until: since, el }));
    const level = Number(/^h?([1-6])$/.exec(attr(el, 'aria-level') ?? el.localName)?.[1] ?? 2);
    let up = now.at(-1);
    while (up && up.level >= level) up = up.up;
    now.push({ el, level, title, section: around(el, level === 1 ? PAGES : SECTIONS), up });
  }
  [outline, readAt] = [now, changed.count];
  return route?.since === since || now.some(({ title }) => title.since === since);
}

/** Whether a control does the same whatever the page shows: it only leads somewhere, or lies around every page.
 * @type {(el: Element, role: string) => boolean} */
export const isUntitled = (el, role) =>
  (role === 'link' && !/^(?:#?$|#!$|javascript:)/i.test(attr(el, 'href') ?? '')) || around(el, AROUND_EVERY_PAGE) !== null;

/** The titles over a control. Where there is none now, as while a record loads, the earlier one stands.
 * One in a row is known by that, whatever the route. @type {(control: Element, inRow: boolean, earlier?: Titles) => Titles} */
export function titlesOver(control, inRow, earlier = []) {
  let el = control;
  for (let root = el.getRootNode(); root instanceof ShadowRoot; root = el.getRootNode()) el = root.host;
  let [low, high] = [0, outline.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (outline[middle].el.compareDocumentPosition(el) & Node.DOCUMENT_POSITION_FOLLOWING) low = middle + 1;
    else high = middle;
  }
  const titles = [...earlier];
  titles[ROUTE] = inRow ? undefined : route;
  for (let /** @type {Heading | undefined} */ heading = outline[low - 1]; heading; heading = heading.up) {
    if (!heading.section || Node.prototype.contains.call(heading.section, el)) titles[heading.level] = heading.title;
  }
  return titles;
}

// What is in brackets, a sum of money, a number with what it counts, a short one after a mark, a single digit, and the star of unsaved work.
const PASSING =
  /\(.*?\)|\p{Sc} ?[\d.,]+|[\d.,]+ ?(?:\p{Sc}|%)|(?<![#\d])\d[\d.,]* \p{Ll}+|[:·–] ?\d{1,3}(?:[.,]\d+)*(?!\d)|(?<= )\d(?:[.,]\d+)?(?!\d)|\*/gu;

/** "Order 41" and "Invoice: 1041" name a thing; "Cart (2)", "3 items" and "Total $25" count. @type {(text: string) => string} */
const subjectOf = (text) => fold(text.replace(PASSING, ''));

/** @type {(old: Title, next: Title) => boolean} */
function replaces(old, next) {
  if (old.until === readings || next.since <= old.until || (old.el && restless.has(old.el))) return false;
  if (!old.el || routeIn(old.address) !== routeIn(next.address)) return true;
  // A search follows each key in its heading and its address.
  return (next.byAction || old.address !== next.address) && !changed.byTyping && subjectOf(old.text) !== subjectOf(next.text);
}

/** The earlier title that a navigation or an action has put another in the place of, if there is one.
 * @type {(earlier: Titles, now: Titles) => Title | undefined} */
export const replacedTitle = (earlier, now) => earlier.findLast((old, level) => old && now[level] && replaces(old, now[level]));
