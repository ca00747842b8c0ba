// The table of refs. A ref stands for a role, a name and the text of a row; it follows these across
// re-rendering, and never comes to mean anything else.
import { contextOf, isListRow } from './context.js';
import { holds } from './dom.js';
import { isUntitled, readOutline, replacedTitle, titlesOver } from './headings.js';
import { areTicksApart, sharedWords, withoutClocks, withoutNumbers } from './likeness.js';
import { label, REF, REF_END, shorten } from './markup.js';
import { FIELDS } from './roles.js';
import { changed, isUnchangedSince, markSubtree, ticksIn } from './watch.js';

/**
 * @typedef {object} Entry
 * @property {number} number 0 until it has been shown to an agent
 * @property {Element | null} el null once its element has gone or shows something else
 * @property {string} role
 * @property {string} name
 * @property {import('./context.js').Context} context
 * @property {number} readAt the count of changes when its context was read
 * @property {boolean} [ambiguous] it had twins when it lost its element, so it can follow none
 * @property {import('./headings.js').Titles} [titles] the route and the headings over it
 * @property {import('./headings.js').Title} [under] the one of them that another has replaced, so it can follow no control
 * @property {WeakRef<Element>} [former] the element that it last lost
 * @property {Entry} entry itself; in a claim, the entry that the claim has turned out to be
 */

// Entries without an element are kept to follow it back and to explain a stale ref, up to this many.
const MOST_ORPHANS = 5000;

/** @type {Set<Entry>} */
const entries = new Set();
/** @type {WeakMap<Element, Entry>} */
const byElement = new WeakMap();
/** @type {Map<number, Entry>} */
const byNumber = new Map();
/** The controls of this walk that differ from their element's entry, or have none. @type {Entry[]} */
let claims = [];
/** The entries that the answer being built shows for the first time. @type {Map<Entry, number>} */
const debuts = new Map();
/** The entries that the running action works on. @type {Set<Entry>} */
export const acted = new Set();

/** @type {(el: Element) => Entry | undefined} */
export function entryOf(el) {
  const entry = byElement.get(el);
  return entry?.el === el ? entry : undefined;
}

/** @type {(number: number) => Entry | undefined} */
export const entryNumbered = (number) => byNumber.get(number);

/** The entries whose element is in the page. @type {() => Entry[]} */
export const liveEntries = () => [...entries].filter((entry) => entry.el?.isConnected);

/** Whether another control in the page has the same role and name. @type {(entry: Entry) => boolean} */
export function hasTwin(entry) {
  for (const other of entries)
    if (other.name === entry.name && other.role === entry.role && other !== entry && other.el?.isConnected) return true;
  return false;
}

/** Whether a stale entry's element is still there, in the same row and under another name. @type {(entry: Entry) => boolean} */
export function isRelabelled({ former, ambiguous, name, context }) {
  const el = former?.deref();
  const now = el?.isConnected && !ambiguous ? entryOf(el) : undefined;
  return now !== undefined && now.name !== name && now.context.text === context.text;
}

/** Registers a control met in a walk. Its `entry` is final once the walk has been reconciled.
 * @type {(el: Element, role: string, name: string) => Entry} */
export function claim(el, role, name) {
  const known = entryOf(el);
  const alike = known && known.role === role && known.name === name;
  if (alike && known.context.row && isUnchangedSince(known.context.row, known.readAt) && holds(known.context.row, el)) {
    known.readAt = changed.count;
    return known;
  }
  const context = contextOf(el, name, known?.context);
  if (alike && known.context.text === context.text) return Object.assign(known, { context, readAt: changed.count });
  const fresh = /** @type {Entry} */ ({ number: 0, el, role, name, context, readAt: changed.count });
  fresh.entry = fresh;
  claims.push(fresh);
  return fresh;
}

/** @type {(entry: Entry) => string} */
const keyOf = (entry) => `${entry.role}\n${entry.name}\n${entry.context.text}`;

/** @type {(entry: Entry, made: Entry) => void} */
function give(entry, made) {
  Object.assign(entry, { el: made.el, role: made.role, name: made.name, context: made.context, readAt: made.readAt });
  made.entry = entry;
  entries.add(entry);
  if (!made.el) return;
  byElement.set(made.el, entry);
  if (!isUntitled(made.el, entry.role)) entry.titles = titlesOver(made.el, entry.context.whole, entry.titles);
}

/** Ends a ref if its control is now under another route or heading. @type {(entry: Entry, el: Element) => boolean} */
function endIfRetitled(entry, el) {
  if (!entry.titles || acted.has(entry)) return false;
  entry.under = replacedTitle(entry.titles, titlesOver(el, entry.context.whole));
  if (entry.under) Object.assign(entry, { el: null, former: new WeakRef(el) });
  return Boolean(entry.under);
}

/** Has the coming walk meet anew the controls whose route or heading has been replaced. */
export function checkHeadings() {
  for (const entry of readOutline() ? entries : []) {
    const { el, titles } = entry;
    if (!el?.isConnected || !titles) continue;
    if (endIfRetitled(entry, el)) markSubtree(el);
    else entry.titles = titlesOver(el, entry.context.whole, titles);
  }
}

/** Decides which claims continue an old ref, and makes entries of the rest. */
export function reconcile() {
  const made = claims;
  claims = [];
  if (!made.length) return;
  const priors = new Map(made.map((one) => [one, one.el ? entryOf(one.el) : undefined]));
  const before = liveEntries();
  for (const prior of priors.values()) if (prior) prior.el = null;
  const unmatched = entries.size ? follow(made) : made;
  const likeness = new Likeness(before, made);
  // Whether the acted control has stayed decides for the others in its row.
  const isActed = (/** @type {Entry} */ one) => acted.has(/** @type {Entry} */ (priors.get(one)));
  const updates = [];
  for (const one of [...unmatched.filter(isActed), ...unmatched.filter((other) => !isActed(other))]) {
    const prior = priors.get(one);
    const continues = prior && !prior.el && likeness.holds(prior, one);
    if (continues) prior.el = one.el;
    updates.push([continues ? prior : one, one]);
  }
  for (const [entry, one] of updates) give(entry, one);
  for (const [{ el }, prior] of priors) if (el && prior && !prior.el) prior.former = new WeakRef(el);
}

/** Moves each ref that lost its element to the one control that matches it exactly. Returns the other claims.
 * @type {(made: Entry[]) => Entry[]} */
function follow(made) {
  const orphans = [...entries].filter((entry) => !entry.el?.isConnected);
  for (const old of orphans.splice(0, Math.max(0, orphans.length - made.length - MOST_ORPHANS))) {
    entries.delete(old);
    byNumber.delete(old.number);
  }
  if (!orphans.length) return made;
  const claimed = Map.groupBy(made, keyOf);
  const held = new Set(liveEntries().map(keyOf));
  for (const [key, twins] of Map.groupBy(
    orphans.filter((entry) => !entry.ambiguous && !entry.under),
    keyOf,
  )) {
    const candidates = claimed.get(key) ?? [];
    if (twins.length > 1 || candidates.length > 1 || held.has(key)) for (const twin of twins) twin.ambiguous = true;
    else if (candidates[0]?.el && !endIfRetitled(twins[0], candidates[0].el)) give(twins[0], candidates[0]);
  }
  return made.filter((one) => one.entry === one);
}

/** Judges whether an element whose text has changed is still what its ref stood for. */
class Likeness {
  /** @param {Entry[]} before the live entries before the walk @param {Entry[]} made */
  constructor(before, made) {
    this.sides = [before, [...before.filter((entry) => entry.el), ...made.filter((one) => one.entry === one)]];
    /** @type {Map<string, Map<string, Entry[]>[]>} */
    this.groups = new Map();
  }

  /** Whether the two read the same under a blur, and nothing else does, before or now.
   * @param {string} kind @param {(entry: Entry) => string} blur @param {Entry} prior @param {Entry} now */
  alone(kind, blur, prior, now) {
    const key = blur(prior);
    if (key !== blur(now)) return false;
    if (!this.groups.has(kind)) {
      const grouped = this.sides.map((side) => Map.groupBy(side, blur));
      this.groups.set(kind, grouped);
    }
    return this.groups.get(kind)?.every((side) => side.get(key)?.length === 1) ?? false;
  }

  /** @param {Entry} prior @param {Entry} now */
  holds(prior, now) {
    const { row, text } = now.context;
    const shared = sharedWords(prior.context.text, text);
    const onlyOne = this.alone('name', (entry) => `${entry.role}\n${entry.name}`, prior, now);
    // What is entered in a field is part of its row's text.
    const isEntered = (/** @type {Entry} */ { role, context, el }) =>
      FIELDS.has(role) && row && el?.isConnected && (context.row === row || (shared >= 0.5 && holds(row, el)));
    if (prior.name === now.name && [...acted].some(isEntered)) return true;
    // A list's only row may be recycled as well as any other.
    const sameRow =
      shared >= 0.5 || (withoutNumbers(prior.context.text) === withoutNumbers(text) && onlyOne) || (onlyOne && !(row && isListRow(row)));
    if (acted.has(prior)) return sameRow || FIELDS.has(now.role) || prior.name !== now.name;
    if (prior.role !== now.role) return false;
    const ticks = (row && ticksIn(row)) || (now.el && ticksIn(now.el));
    if ((ticks || areTicksApart(keyOf(prior), keyOf(now))) && this.alone('clock', (entry) => withoutClocks(keyOf(entry)), prior, now))
      return true;
    if (ticks && this.alone('number', (entry) => withoutNumbers(keyOf(entry)), prior, now)) return true;
    if (prior.name !== now.name) return false;
    if (shared >= 0.5 && [...acted].some((entry) => entry.el?.isConnected && row && entry.context.row === row)) return true;
    // A message beside the only control of its name, such as a field's error, does not make it another.
    return onlyOne && (shared === 1 || (FIELDS.has(now.role) && now.name !== '' && !(row && isListRow(row))));
  }
}

/** The markup of an entry's ref. One that is new gets its number once the session has given out a range.
 * @type {(entry: Entry) => string} */
export function mark(entry) {
  if (entry.number) return REF + entry.number + REF_END;
  if (!debuts.has(entry)) debuts.set(entry, debuts.size);
  return `${REF}+${debuts.get(entry)}${REF_END}`;
}

/** @type {(entry: Entry) => string} */
export const describe = (entry) => `${mark(entry)} ${label(entry.role, shorten(entry.name, 80))}`;

export const countDebuts = () => debuts.size;
export const forgetDebuts = () => debuts.clear();

/** Numbers the entries that the last answer showed for the first time. @type {(first: number) => void} */
export function numberDebuts(first) {
  for (const [entry, index] of debuts) {
    entry.number = first + index;
    byNumber.set(entry.number, entry);
  }
  debuts.clear();
}
