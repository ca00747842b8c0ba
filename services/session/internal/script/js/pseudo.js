// Text that style sheets draw with ::before and ::after. Asking every element for it would double the time
// of a snapshot, so only the elements that some rule with content selects are asked.
import { attr, selects } from './dom.js';
import { anyOf, digestsOf } from './sheets.js';

/** @type {WeakSet<Element>} */
let decorated = new WeakSet();
let blind = false;

/** Finds the decorated elements in a document, a shadow root or an element. @type {(part: Document | ShadowRoot | Element) => void} */
export function scanDecorated(part) {
  const digests = digestsOf(/** @type {Document | ShadowRoot} */ (part.getRootNode()));
  blind ||= digests.includes(null);
  const selectors = digests.flatMap((digest) => digest?.decorating ?? []);
  if (!selectors.length) return;
  for (const el of part.querySelectorAll(anyOf(selectors))) decorated.add(el);
  if (part instanceof Element && selects(part, anyOf(selectors))) decorated.add(part);
}

export function forgetDecorated() {
  decorated = new WeakSet();
  blind = false;
}

/** Whether it is worth asking the element. Where a sheet is unreadable, empty elements and those in names are.
 * @type {(el: Element, inName: boolean) => boolean} */
export const mayBeDecorated = (el, inName) => decorated.has(el) || (blind && attr(el, 'class') !== null && (inName || !el.firstChild));

/** @type {(el: Element, which: '::before' | '::after', inName: boolean) => string} */
export function pseudoText(el, which, inName) {
  const style = getComputedStyle(el, which);
  const { content } = style;
  if (!content.includes('"') || style.display === 'none' || style.visibility !== 'visible' || (!inName && style.opacity === '0')) return '';
  const [drawn, alternative] = content.replace(/(?:url|image-set)\(.*?"\)+|counters?\(.*?\)/g, '').split(/(?<=^|"|\s) ?\/ (?=")/);
  const strings = ((inName && alternative) || drawn).match(/"(?:[^"\\]|\\.)*"/g) ?? [];
  const text = strings
    .map((string) => string.slice(1, -1).replace(/\\([0-9a-f]{1,6}) ?|\\(.)/gi, (_, hex, plain) => (hex ? ' ' : plain)))
    .join('');
  const shown = text.replace(/\p{Co}/gu, ''); // icon fonts
  return style.display === 'inline' || !shown ? shown : ` ${shown} `;
}
