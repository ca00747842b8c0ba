// How to find an element again in another document, for a session's journal. The shape is that of Locator in package ops.
import { attr, selects } from './dom.js';
import { nameOf } from './names.js';
import { entryOf, hasTwin } from './refs.js';
import { isSecret } from './states.js';

/** The element that the running call was aimed at. @type {{el: Element | null}} */
export const aimedAt = { el: null };

// Frameworks make up ids such as :r3: and input-4172 anew for each visit.
const MADE_UP = /[^\w-]|\d{3}|^\d/;
const KEPT_SECRET = /password|one-time-code|cc-/;

/** A selector for the element within its document or shadow root. @type {(el: Element) => string} */
function pathTo(el) {
  const steps = [];
  for (let at = /** @type {Element | null} */ (el); at; at = at.parentElement) {
    const id = attr(at, 'id');
    if (id && !MADE_UP.test(id)) return [`#${id}`, ...steps].join(' > ');
    const tag = at instanceof HTMLFormElement ? 'form' : CSS.escape(at.localName);
    let place = 1;
    for (let other = at.previousElementSibling; other; other = other.previousElementSibling) place += Number(other.tagName === at.tagName);
    steps.unshift(tag === 'body' || tag === 'html' ? tag : `${tag}:nth-of-type(${place})`);
    // A form's fields can shadow its parentElement.
    if (tag === 'body' || (tag === 'form' && Object.hasOwn(at, 'parentElement'))) break;
  }
  return steps.join(' > ');
}

/** @type {(el: Element) => string[]} */
export function cssOf(el) {
  const root = Node.prototype.getRootNode.call(el);
  return [...(root instanceof ShadowRoot ? cssOf(root.host) : []), pathTo(el)];
}

function framePlaces() {
  const places = [];
  for (let at = /** @type {Window} */ (window); at !== at.parent; at = at.parent) {
    let place = 0;
    while (place < at.parent.length && at.parent[place] !== at) place++;
    places.unshift(place);
  }
  return places;
}

/** @type {(el: Element) => string} */
function kindOf(el) {
  if (el instanceof HTMLFormElement) return '';
  if (isSecret(el) || KEPT_SECRET.test(attr(el, 'autocomplete') ?? '') || attr(el, 'maxlength') === '1') return 'secret';
  return el instanceof HTMLSelectElement
    ? 'select'
    : selects(el, '[type=checkbox],[type=radio],[role=checkbox],[role=switch]')
      ? 'check'
      : '';
}

/** Describes, once, what the call was aimed at. A label or a wrapper counts as the field in it. */
export function takeLocator() {
  const { el } = aimedAt;
  if (!el) return undefined;
  aimedAt.el = null;
  const entry = entryOf(el);
  const field =
    el instanceof HTMLLabelElement ? (el.control ?? el) : entry ? el : (Element.prototype.querySelector.call(el, 'input,textarea') ?? el);
  return {
    ...(entry && { role: entry.role, name: entry.name, unique: entry.name.length < 200 && !hasTwin(entry) }),
    named: Boolean(entry?.name) && nameOf(el, entry?.role ?? '').name === entry?.name,
    css: cssOf(el),
    frames: framePlaces(),
    kind: kindOf(field),
    keys: [attr(field, 'name') ?? '', attr(field, 'id') ?? ''],
  };
}
