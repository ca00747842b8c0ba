// Text that style sheets draw with ::before and ::after. Asking every element for it would double the time
// of a snapshot, so only the elements that some rule with content selects are asked.
import { attr, shadowRoots } from './dom.js';

const PSEUDO = /::?(?:before|after)\b/g;

/** The selectors of a sheet that draw text, or null if it cannot be read.
 * @type {WeakMap<CSSStyleSheet, {rules: number, selectors: string[] | null}>} */
const scanned = new WeakMap();

/** @type {Set<Element>} */
let decorated = new Set();
let blind = false;

/** @type {(rules: CSSRuleList, outer: string, into: string[]) => void} */
function collect(rules, outer, into) {
  for (const rule of rules) {
    let selector = outer;
    if (rule instanceof CSSStyleRule) {
      const drawsText = /"[^"]|attr\(|var\(/.test(rule.style.content);
      if (!drawsText && !rule.cssRules.length) continue;
      selector = outer ? rule.selectorText.replaceAll('&', `:is(${outer})`) : rule.selectorText;
      if (drawsText) into.push(selector.replace(PSEUDO, ':is(*)'));
    }
    if (rule instanceof CSSImportRule && rule.styleSheet) collect(rule.styleSheet.cssRules, '', into);
    else if (rule instanceof CSSGroupingRule || rule instanceof CSSStyleRule) collect(rule.cssRules, selector, into);
  }
}

/** @type {(sheet: CSSStyleSheet) => string[] | null} */
function selectorsOf(sheet) {
  let known = scanned.get(sheet);
  if (known?.selectors === null) return null;
  try {
    if (known?.rules !== sheet.cssRules.length) {
      /** @type {string[]} */
      const selectors = [];
      collect(sheet.cssRules, '', selectors);
      known = { rules: sheet.cssRules.length, selectors };
    }
  } catch {
    known = { rules: 0, selectors: null }; // a sheet from another origin
  }
  scanned.set(sheet, known);
  return known.selectors;
}

/** Finds the decorated elements of a document or shadow root. @type {(root: Document | ShadowRoot) => void} */
export function scanRoot(root) {
  const selectors = [];
  for (const sheet of [...root.styleSheets, ...root.adoptedStyleSheets]) {
    const found = selectorsOf(sheet);
    if (found) selectors.push(...found);
    else blind = true;
  }
  // :is() forgives the selectors that make no sense outside a style sheet.
  if (selectors.length) for (const el of root.querySelectorAll(`:is(${selectors.join()})`)) decorated.add(el);
}

export function scanAll() {
  decorated = new Set();
  blind = false;
  scanRoot(document);
  for (const root of shadowRoots) if (root.isConnected) scanRoot(root);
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
