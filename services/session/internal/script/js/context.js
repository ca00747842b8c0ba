// What tells a control from its twins: the text of its row, item or paragraph.
// It is read from the markup, not from what is drawn, so that hovering does not change it.
import { allText, attr, childrenOf, parentOf, UNDRAWN } from './dom.js';
import { squash } from './markup.js';
import { isSecret } from './states.js';

const LONGEST = 300;
const DEEPEST = 8;
const ROW_TAGS = new Set(['tr', 'li', 'article', 'dialog']);
const ROW_ROLES = new Set(['row', 'listitem', 'treeitem', 'option', 'article', 'dialog', 'alertdialog']);
const BOUNDS = new Set(['body', 'html', 'main', 'nav', 'form', 'ul', 'ol', 'table', 'section']);
const PARAGRAPHS = new Set(['p', 'dt', 'dd', 'h1', 'h2', 'h3', 'h4', 'h5', 'h6', 'blockquote', 'figcaption']);
const INLINE = new Set('a span b i em strong small code label mark sub sup abbr cite q s u font slot kbd bdi'.split(' '));
const SKIPPED = new Set([...UNDRAWN, 'button', 'select', 'textarea', 'time', 'svg']);
const NESTED = new Set(['ul', 'ol', 'table']);

/** The text of each row that was read in this walk. @type {Map<Element, string>} */
const rowTexts = new Map();

/** Every element that has been a control's row. A change in one concerns all its controls. @type {WeakSet<Element>} */
export const rows = new WeakSet();

export const forgetRows = () => rowTexts.clear();

/** @type {(el: Element) => boolean} */
export const isListRow = (el) => ROW_TAGS.has(el.localName) || ROW_ROLES.has(attr(el, 'role') ?? '');

/** Whether a neighbour looks the same and holds the same kind of control. @type {(el: Element, control: Element) => boolean} */
function isRepeated(el, control) {
  const kind = (/** @type {Element} */ of) => `${of.localName} ${attr(of, 'class')?.split(' ', 1)[0]}`;
  const alike = (/** @type {Element | null} */ other) =>
    other && kind(other) === kind(el) && (other.shadowRoot ?? other).querySelector(CSS.escape(control.localName));
  return Boolean(alike(el.previousElementSibling) || alike(el.nextElementSibling));
}

/** @type {(el: Element, whole: boolean, room: number) => string} */
function textIn(el, whole, room) {
  let text = '';
  for (const child of childrenOf(el)) {
    if (text.length >= room) break;
    if (child instanceof Text) {
      const { data } = child;
      text += data.length > 24 ? data.replace(/\s+/g, ' ') : data;
    } else if (child instanceof Element && counts(child, whole, text)) {
      const inner = child.localName === 'input' ? inputData(child) : (attr(child, 'alt') ?? textIn(child, whole, room - text.length));
      text += whole ? ` ${inner} ` : inner;
    }
  }
  return text;
}

/** @type {(input: Element) => string} */
const inputData = (input) => (input instanceof HTMLInputElement && input.type !== 'hidden' && !isSecret(input) ? input.value : '');

/** @type {(el: Element, whole: boolean, textSoFar: string) => boolean} */
function counts(el, whole, textSoFar) {
  const tag = el.localName;
  const role = attr(el, 'role');
  if (
    SKIPPED.has(tag) ||
    role === 'button' ||
    role === 'timer' ||
    role === 'menu' ||
    role === 'listbox' ||
    attr(el, 'contenteditable') !== null
  )
    return false;
  if (NESTED.has(tag) || role === 'group') return whole && !textSoFar.trim();
  return whole || (tag !== 'a' && INLINE.has(tag));
}

/** @type {(row: Element, whole: boolean) => string} */
function textOfRow(row, whole) {
  rows.add(row);
  let text = whole ? rowTexts.get(row) : undefined;
  if (text === undefined) {
    text = squash(textIn(row, whole, LONGEST)).slice(0, LONGEST);
    if (whole) rowTexts.set(row, text);
  }
  return text;
}

/** @typedef {{row: Element | null, whole: boolean, text: string}} Context */

/** A control keeps the row that it had, if it is still in it, though its neighbours come and go.
 * @type {(el: Element, name: string, before?: Context) => Context} */
export function contextOf(el, name, before) {
  /** @type {Element | null} */
  let paragraph = null;
  let at = isListRow(el) ? el : parentOf(el);
  for (let depth = 0; at && depth < DEEPEST; depth++, at = parentOf(at)) {
    const tag = at.localName;
    if (BOUNDS.has(tag)) break;
    if (INLINE.has(tag) || tag === 'td' || tag === 'th') continue;
    if (isListRow(at)) return { row: at, whole: true, text: textOfRow(at, true) };
    if (before?.row === at ? before.whole : !PARAGRAPHS.has(tag) && isRepeated(at, el)) {
      const text = textOfRow(at, true);
      if (text && text !== name) return { row: at, whole: true, text };
    }
    paragraph ??= at;
    if (PARAGRAPHS.has(tag) && el.localName === 'a') {
      const text = textOfRow(at, true);
      if (text !== name) return { row: at, whole: false, text };
    }
  }
  const text = paragraph ? textOfRow(paragraph, false) : '';
  return text || name === '' ? { row: paragraph, whole: false, text } : { row: null, whole: false, text: textBetweenTwins(el) };
}

/** In a list with no element for a row, a control is known by the text between it and the like ones on either side.
 * @type {(el: Element) => string} */
function textBetweenTwins(el) {
  let twins = 0;
  const sides = /** @type {const} */ (['previousSibling', 'nextSibling']).map((step) => {
    let text = '';
    for (let node = el[step], count = 0; node && count < 16; node = node[step], count++) {
      if (node.nodeName === el.nodeName && allText(node) === allText(el) && ++twins) break;
      if (node instanceof Text || (node instanceof Element && !SKIPPED.has(node.localName))) text += ` ${allText(node).slice(0, LONGEST)}`;
    }
    return squash(text);
  });
  if (!twins || !allText(el)) return '';
  if (el.parentElement) rows.add(el.parentElement);
  return sides.join(' … ').trim().slice(0, LONGEST).replace(/^…$/, '');
}
