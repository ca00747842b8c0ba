// The element that the running action is about, followed through redraws.
import { fieldOf } from './fields.js';
import { Refusal } from './markup.js';
import { baseline, current } from './model.js';
import { acted, entryOf, hasTwin, liveEntries } from './refs.js';
import { resolve } from './targets.js';

/** @import {Target} from './targets.js' */

const TOGGLES = /^(?:checkbox|switch)$/;

/** The element of the running action, whose result is read back. @type {{el: Element, entry?: import('./refs.js').Entry, was?: string, alone?: boolean} | null} */
export let subject = null;

/** Finds an element to act on. @type {(target: Target, refine?: (el: Element) => Element) => Element} */
export function engage(target, refine = undefined) {
  const el = refine ? refine(resolve(target)) : resolve(target);
  baseline();
  const entry = entryOf(el);
  if (entry) acted.add(entry);
  if (!target.held) subject = { el, entry, alone: entry && TOGGLES.test(entry.role) && entry.name !== '' && !hasTwin(entry) };
  return el;
}

/** The subject as it is now, even if the page has drawn it anew; null if it has gone. @type {() => Element | null} */
export function subjectNow() {
  if (subject && !subject.el.isConnected) current();
  const el = subject?.el.isConnected ? subject.el : subject?.entry?.el;
  return el?.isConnected ? fieldOf(el) : redrawnToggle();
}

/** A page may refuse a tick by drawing the box anew with a message, which gives it another ref. */
function redrawnToggle() {
  const was = subject?.alone ? subject.entry : undefined;
  const alike = was
    ? liveEntries().filter(({ role, name }) => role === was.role && (name === was.name || name.startsWith(`${was.name} (`)))
    : [];
  return alike.length === 1 ? alike[0].el : null;
}

/** @type {() => Element} */
export function requireSubject() {
  const el = subjectNow();
  if (!el) throw new Refusal('stale_ref', 'the element has left the page', 'take a new snapshot');
  return el;
}

export function dropSubject() {
  subject = null;
}
