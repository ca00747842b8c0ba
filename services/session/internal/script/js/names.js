// Accessible names, after the Accessible Name and Description Computation.
import { allText, attr, childrenOf, holds, referenced, UNDRAWN } from './dom.js';
import { doubt } from './doubt.js';
import { squash } from './markup.js';
import { mayBeDecorated, pseudoText } from './pseudo.js';
import { FIELDS, NAMED_BY_CONTENT, roleOf } from './roles.js';
import { isSecret, shownValue } from './states.js';

/**
 * One computation.
 * @typedef {object} Naming
 * @property {Element} root the element being named
 * @property {boolean} [byReference] inside aria-labelledby, which is followed only once
 * @property {readonly Element[]} [references] what aria-labelledby names; a label among them is not used again
 * @property {boolean} [hiddenToo] the referenced element is itself hidden, so hidden content counts
 * @property {boolean} [skipped] visible text was left out for being aria-hidden or overridden
 */

/** Roles whose content does not name an ancestor. */
const OPAQUE = new Set([
  'menu',
  'menubar',
  'tree',
  'treegrid',
  'grid',
  'dialog',
  'alertdialog',
  'tablist',
  'toolbar',
  'group',
  'radiogroup',
  'article',
  'navigation',
  'main',
  'form',
  'search',
  'tabpanel',
]);
const OPAQUE_TAGS = new Set(['figure', 'nav', 'main', 'aside']);

/** The name, and whether it is all the text that the element shows, or a part of that. A walk knows the element's text-transform.
 * @type {(el: Element, role: string, casing?: string) => {name: string, isContent: boolean, isPart?: boolean}} */
export function nameOf(el, role, casing) {
  /** @type {Naming} */
  const naming = { root: el };
  const given = squash(authored(el, naming)) || squash(nativeName(el, naming));
  if (given) return { name: given, isContent: false };
  const content = NAMED_BY_CONTENT.has(role) ? squash(contentOf(el, naming, false, casing).replace(/\p{Co}/gu, '')) : '';
  if (content) return { name: content, isContent: !naming.skipped, isPart: naming.skipped };
  const hint = attr(el, 'title') || (FIELDS.has(role) && (attr(el, 'placeholder') || attr(el, 'aria-placeholder'))) || '';
  return { name: squash(hint), isContent: false };
}

/** @type {(el: Element, naming: Naming) => string} */
function authored(el, naming) {
  if (!naming.byReference && attr(el, 'aria-labelledby') !== null) {
    doubt();
    const labels = el.ariaLabelledByElements ?? referenced(el, 'aria-labelledby');
    const text = labels
      .map((label) => {
        const hiddenToo = !label.checkVisibility({ visibilityProperty: true }) || attr(label, 'aria-hidden') === 'true';
        return textOf(label, { root: el, byReference: true, references: labels, hiddenToo }, true);
      })
      .join(' ');
    if (text.trim()) return text;
  }
  return attr(el, 'aria-label') ?? '';
}

/** The labels of each control, indexed once for a walk: `labels` searches the whole tree every time.
 * @type {Map<Node, Map<Element, HTMLLabelElement[]>>} */
const labelIndex = new Map();

export const forgetLabels = () => labelIndex.clear();

/** @type {(el: Element) => HTMLLabelElement[]} */
export function labelsOf(el) {
  const root = /** @type {Document | ShadowRoot} */ (el.getRootNode());
  let index = labelIndex.get(root);
  if (!index) {
    index = new Map();
    for (const label of root.querySelectorAll('label')) {
      const { control } = label;
      if (control) index.set(control, [...(index.get(control) ?? []), label]);
    }
    labelIndex.set(root, index);
  }
  return index.get(el) ?? [];
}

/** @type {(el: Element, naming: Naming) => string} */
function nativeName(el, naming) {
  switch (el.localName) {
    case 'input':
    case 'select':
    case 'textarea':
    case 'button':
    case 'meter':
    case 'progress':
      return (el === naming.root && labelText(el, naming).trim()) || (el instanceof HTMLInputElement ? buttonText(el) : '');
    case 'img':
    case 'area':
      return /^(?:none|presentation)$/.test(attr(el, 'role') ?? '') ? '' : (attr(el, 'alt') ?? '');
    case 'svg':
      return el.querySelector(':scope > title')?.textContent ?? '';
    case 'use':
      return symbolOf(el)?.querySelector(':scope > title')?.textContent ?? '';
    case 'table':
      return el === naming.root ? '' : (el.querySelector(':scope > caption')?.textContent ?? '');
    default:
      return el === naming.root && el.localName.includes('-') ? labelText(el, naming) : '';
  }
}

/** What an SVG `use` draws from its own document. @type {(use: Element) => Element | null} */
function symbolOf(use) {
  doubt();
  const address = attr(use, 'href') ?? attr(use, 'xlink:href') ?? '';
  return address.startsWith('#') ? /** @type {Document | ShadowRoot} */ (use.getRootNode()).getElementById(address.slice(1)) : null;
}

/** @type {(el: Element, naming: Naming) => string} */
const labelText = (el, naming) =>
  labelsOf(el)
    .filter((label) => !naming.references?.includes(label))
    .map((label) => authored(label, naming) || contentOf(label, { root: el, byReference: naming.byReference }))
    .join(' ');

/** @type {(input: HTMLInputElement) => string} */
function buttonText(input) {
  const value = attr(input, 'value');
  switch (input.type) {
    case 'button':
      return value ?? '';
    case 'submit':
      return value ?? 'Submit';
    case 'reset':
      return value ?? 'Reset';
    case 'image':
      return attr(input, 'alt') || value || attr(input, 'title') || 'Submit';
    case 'file':
      return input.multiple ? 'Choose Files' : 'Choose File';
    default:
      return '';
  }
}

/** @type {(el: Element, naming: Naming, muted?: boolean, casing?: string) => string} */
function contentOf(el, naming, muted = false, casing = undefined) {
  const decorated = mayBeDecorated(el, true);
  let text = decorated ? pseudoText(el, '::before', true) : '';
  for (const child of childrenOf(el)) {
    if (child instanceof Text) text += muted ? '' : asDrawn(child.data, el, casing);
    else if (child instanceof Element && child !== naming.root) text += textOf(child, naming, false);
  }
  if (el.localName === 'q') text = `“${text}”`;
  if (decorated) text += pseudoText(el, '::after', true);
  // An owned element counts as a last child. Only the control's own are followed, so that no cycle can be.
  for (const owned of el === naming.root && !naming.byReference ? referenced(el, 'aria-owns') : []) {
    if (!holds(el, owned) && !holds(owned, el)) text += textOf(owned, naming, false);
  }
  return text;
}

/** Text in the case that its style gives it. @type {(text: string, parent: Element, casing?: string) => string} */
function asDrawn(text, parent, casing) {
  const transform = casing ?? (/\p{L}/u.test(text) ? getComputedStyle(parent).textTransform : 'none');
  if (transform === 'capitalize') return text.replace(/(?<![\p{L}\p{N}'’_])\p{Ll}/gu, (letter) => letter.toUpperCase());
  return transform === 'uppercase' ? text.toUpperCase() : transform === 'lowercase' ? text.toLowerCase() : text;
}

/** What a descendant, or a referenced element, adds to a name. @type {(el: Element, naming: Naming, direct: boolean) => string} */
function textOf(el, naming, direct) {
  if (UNDRAWN.has(el.localName) && !direct) return '';
  if (el.localName === 'br') return ' ';
  const style = getComputedStyle(el);
  const { display } = style;
  const checked = !naming.hiddenToo;
  if (checked && display === 'none') return '';
  const role = roleOf(el);
  if (
    (checked && attr(el, 'aria-hidden') === 'true') ||
    (!direct && !naming.byReference && (OPAQUE.has(role) || (!role && OPAQUE_TAGS.has(el.localName))))
  ) {
    naming.skipped ||= Boolean(allText(el).trim());
    return '';
  }
  const invisible = checked && style.visibility !== 'visible';
  if (!invisible) {
    if (el instanceof HTMLMeterElement || el instanceof HTMLProgressElement) return ` ${attr(el, 'aria-valuetext') ?? el.value} `;
    const embedded = el !== naming.root && (FIELDS.has(role) || el instanceof HTMLSelectElement);
    if (embedded) doubt();
    const given = embedded ? (isSecret(el) ? '' : shownValue(el, role)) : authored(el, naming).trim() || nativeName(el, naming);
    if (given || embedded) {
      naming.skipped ||= !embedded && Boolean(allText(el).trim());
      return ` ${given} `;
    }
  }
  let text = contentOf(el, naming, invisible);
  if (!text.trim() && !invisible && (role || direct) && attr(el, 'alt') === null) text = attr(el, 'title') ?? text;
  return display === 'inline' || el.localName === 'slot' ? text : ` ${text} `;
}
