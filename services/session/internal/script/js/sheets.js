// What the page's style sheets select, as far as they can be read. Knowing it spares a walk most of its questions.

/**
 * @typedef {object} Digest
 * @property {number} rules
 * @property {string[]} decorating selectors of elements whose ::before or ::after may draw text
 * @property {string[]} positional selectors that tell elements apart by more than their own and their ancestors' markup
 * @property {Set<string>} mentioned the attribute names, and the ids as #id, in lower case, that selectors test
 */

const PSEUDO_TEXT = /::?(?:before|after)\b/g;
const PSEUDO_ELEMENT = /::|:(?:before|after|first-l)/;
// Hover and focus are left out: the few elements in those states are looked at one by one anyway.
const POSITIONAL =
  /[+~](?!=)|(?<!\\):(?!(?:is|not|where|root|link|any-link|visited|lang|hover|active|focus|focus-visible|focus-within|target)(?![\w-]))/;
const SEEN_BY_THE_WALK =
  /^(?:--|display|visibility|opacity|cursor|color|-webkit-text-fill|font-size|background-color|position|clip|filter|overflow-|text-indent|content-vis|white-space|transform|text-decoration-line|-webkit-text-sec|mask|backface|contain|rotate|all$)/;

/** @type {WeakMap<CSSStyleSheet, Digest | null>} */
const digests = new WeakMap();

/** @type {(style: CSSStyleDeclaration, selector: string, contained: boolean, into: Digest) => void} */
function noteRule(style, selector, contained, into) {
  if (/"[^"]|attr\(|var\(/.test(style.content)) into.decorating.push(selector.replace(PSEUDO_TEXT, ':is(*)'));
  if (/[[#]/.test(selector)) {
    for (const [, id, name] of selector.matchAll(/(#(?:[\w-]|\\.|[^\0-\x7f])+)|\[\s*(?:[\w*]*\|)?([\w-]+)/g)) {
      into.mentioned.add(id?.includes('\\') ? 'id' : (id ?? name).toLowerCase());
    }
  }
  const subjects = PSEUDO_ELEMENT.test(selector) && !selector.includes(',') ? '' : selector;
  if (
    subjects &&
    (contained || POSITIONAL.test(subjects.replace(/::[\w-]+/g, ''))) &&
    [...style].some((name) => SEEN_BY_THE_WALK.test(name))
  ) {
    into.positional.push(subjects);
  }
}

/** @type {(rules: CSSRuleList, outer: string, contained: boolean, into: Digest) => void} */
function collect(rules, outer, contained, into) {
  for (const rule of rules) {
    if (rule instanceof CSSStyleRule) {
      const selector = outer ? rule.selectorText.replaceAll('&', `:is(${outer})`) : rule.selectorText;
      noteRule(rule.style, selector, contained, into);
      if (rule.cssRules.length) collect(rule.cssRules, selector, contained, into);
    } else if (rule instanceof CSSImportRule) {
      if (rule.styleSheet) collect(rule.styleSheet.cssRules, '', false, into);
    } else if (rule instanceof CSSGroupingRule) {
      if (rule.constructor.name === 'CSSScopeRule') into.positional.push('*');
      collect(rule.cssRules, outer, contained || rule instanceof CSSContainerRule, into);
    } else if (outer && 'style' in rule) noteRule(/** @type {CSSStyleDeclaration} */ (rule.style), outer, contained, into);
  }
}

/** @type {(sheet: CSSStyleSheet) => Digest | null} */
function digestOf(sheet) {
  let digest = digests.get(sheet);
  try {
    if (digest !== null && digest?.rules !== sheet.cssRules.length) {
      digest = { rules: sheet.cssRules.length, decorating: [], positional: [], mentioned: new Set() };
      collect(sheet.cssRules, '', false, digest);
    }
  } catch {
    digest = null; // a sheet from another origin
  }
  digests.set(sheet, digest ?? null);
  return digest ?? null;
}

/** One digest for each sheet, and null for one that cannot be read. @type {(root: Document | ShadowRoot) => (Digest | null)[]} */
export const digestsOf = (root) => [...root.styleSheets, ...root.adoptedStyleSheets].map(digestOf);

/** :is() forgives the selectors that make no sense outside a style sheet. @type {(selectors: string[]) => string} */
export const anyOf = (selectors) => `:is(${selectors.join()})`;
