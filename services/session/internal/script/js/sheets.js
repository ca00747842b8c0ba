// What the page's style sheets select, as far as they can be read. Knowing it spares a walk most of its questions.

/**
 * @typedef {object} Digest
 * @property {number} rules those at the top level
 * @property {number} size those at any level
 * @property {string[]} decorating selectors of elements whose ::before or ::after may draw text
 * @property {string[]} positional selectors that tell elements apart by more than their own and their ancestors' markup
 * @property {Set<string>} fickle selectors that may start or stop matching an element though neither it nor an ancestor has mutated
 * @property {MediaQueryList[]} media
 * @property {boolean} opaque it has rules whose reach no selector tells
 * @property {Set<string>} mentioned the attribute names, and the ids as #id, in lower case, that selectors test
 */

const PSEUDO_TEXT = /::?(?:before|after)\b/g;
const PSEUDO_ELEMENT = /::|:(?:before|after|first-l)/;
// Hover and focus are left out: the few elements in those states are looked at one by one anyway.
const POSITIONAL =
  /[+~](?!=)|(?<!\\):(?!(?:is|not|where|root|link|any-link|visited|lang|hover|active|focus|focus-visible|focus-within|target)(?![\w-]))/;
const SEEN_BY_THE_WALK =
  /^(?:--|display|visibility|opacity|cursor|color|-webkit-text-fill|font-size|background-color|position|clip|filter|overflow-|text-indent|text-transform|content-vis|white-space|transform|text-decoration-line|-webkit-text-sec|mask|backface|contain|rotate|all$)/;

const ANY_PSEUDO_ELEMENT = /::[\w-]+(?:\([^)]*\))?|(?<!\\):(?:before|after|first-letter|first-line)\b/g;
const BY_PLACE = /[+~](?!=)|(?<!\\):(?:first|last|only|nth)-/;
const BY_STATE = /(?<!\\):(?!(?:is|not|where|root|link|any-link|visited|lang)(?![\w-])|(?:first|last|only|nth)-)/;
const PAINT = /^(?:border.*-(?:color|radius)|outline|box-shadow|transition|text-decoration-(?!line)|text-underline|z-index|caret|accent)/;
// A place among siblings changes only with a mutation of their parent, and the walk then measures each of them.
const SPACING = /^(?:margin|padding|border)/;

/** @type {WeakMap<CSSStyleSheet, Digest | null>} */
let digests = new WeakMap();

export function forgetDigests() {
  digests = new WeakMap();
}

/** @type {(style: CSSStyleDeclaration, selector: string, into: Digest) => void} */
function noteIfFickle(style, selector, into) {
  const subjects = selector.replace(ANY_PSEUDO_ELEMENT, '\0');
  const byState = BY_STATE.test(subjects);
  if ((byState || BY_PLACE.test(subjects)) && [...style].some((name) => !PAINT.test(name) && (byState || !SPACING.test(name))))
    into.fickle.add(subjects.replaceAll('\0', ':is(*)'));
}

/** @type {(rule: {style: CSSStyleDeclaration}, selector: string, contained: boolean, into: Digest) => void} */
function noteRule(rule, selector, contained, into) {
  into.size++;
  into.opaque ||= contained;
  if (/[[#]/.test(selector)) {
    for (const [, id, name] of selector.matchAll(/(#(?:[\w-]|\\.|[^\0-\x7f])+)|\[\s*(?:[\w*]*\|)?([\w-]+)/g)) {
      into.mentioned.add(id?.includes('\\') ? 'id' : (id ?? name).toLowerCase());
    }
  }
  // Most rules select by markup alone, and what they declare need not be read.
  if (!contained && !/[:+~]/.test(selector)) return;
  const { style } = rule;
  noteIfFickle(style, selector, into);
  if (/"[^"]|attr\(|var\(/.test(style.content)) into.decorating.push(selector.replace(PSEUDO_TEXT, ':is(*)'));
  const subjects = PSEUDO_ELEMENT.test(selector) && !selector.includes(',') ? '' : selector;
  if (
    subjects &&
    (contained || POSITIONAL.test(subjects.replace(/::[\w-]+/g, ''))) &&
    [...style].some((name) => SEEN_BY_THE_WALK.test(name))
  ) {
    into.positional.push(subjects);
  }
}

/** @type {(media: MediaList, into: Digest) => void} */
function noteMedia({ mediaText }, into) {
  if (mediaText) into.media.push(matchMedia(mediaText));
}

/** @type {(rules: CSSRuleList, outer: string, contained: boolean, into: Digest) => void} */
function collect(rules, outer, contained, into) {
  for (const rule of rules) {
    if (rule instanceof CSSStyleRule) {
      const selector = outer ? rule.selectorText.replaceAll('&', `:is(${outer})`) : rule.selectorText;
      noteRule(rule, selector, contained, into);
      const { cssRules } = rule;
      if (cssRules.length) collect(cssRules, selector, contained, into);
    } else if (rule instanceof CSSImportRule) {
      noteMedia(rule.media, into);
      if (rule.styleSheet) collect(rule.styleSheet.cssRules, '', false, into);
    } else if (rule instanceof CSSGroupingRule) {
      if (rule instanceof CSSMediaRule) noteMedia(rule.media, into);
      if (rule.constructor.name === 'CSSScopeRule') Object.assign(into, { opaque: true }).positional.push('*');
      collect(rule.cssRules, outer, contained || rule instanceof CSSContainerRule, into);
    } else if (outer && 'style' in rule) noteRule(/** @type {{style: CSSStyleDeclaration}} */ (rule), outer, contained, into);
  }
}

/** @type {(sheet: CSSStyleSheet) => Digest | null} */
function digestOf(sheet) {
  let digest = digests.get(sheet);
  try {
    if (digest !== null && digest?.rules !== sheet.cssRules.length) {
      const rules = sheet.cssRules.length;
      digest = { rules, size: 0, decorating: [], positional: [], fickle: new Set(), media: [], opaque: false, mentioned: new Set() };
      noteMedia(sheet.media, digest);
      collect(sheet.cssRules, '', false, digest);
    }
  } catch {
    digest = null; // a sheet from another origin
  }
  digests.set(sheet, digest ?? null);
  return digest ?? null;
}

/** One digest for each sheet, and null for one that cannot be read. @type {(root: Document | ShadowRoot) => (Digest | null)[]} */
export const digestsOf = (root) => sheetsOf(root).map(digestOf);

/** @type {(root: Document | ShadowRoot) => CSSStyleSheet[]} */
const sheetsOf = (root) => [...root.styleSheets, ...root.adoptedStyleSheets];

/** @type {(sheet: CSSStyleSheet | null) => string} */
function textOf(sheet) {
  let text = `${sheet?.disabled} ${sheet?.media.mediaText}`;
  for (const rule of sheet?.cssRules ?? []) text += rule instanceof CSSImportRule ? textOf(rule.styleSheet) : rule.cssText;
  return text;
}

/** @type {WeakMap<CSSStyleSheet, number>} */
const serials = new WeakMap();
let lastSerial = 0;

/** Tells the sheets apart from any others, or from the same ones switched otherwise. @type {(root: Document) => string} */
export const rosterOfSheets = (root) =>
  sheetsOf(root)
    .map((sheet) => `${serials.get(sheet) ?? serials.set(sheet, ++lastSerial).get(sheet)} ${sheet.disabled} ${sheet.media.mediaText}`)
    .join();

/** The rules as they are now; an import that came late may be unreadable. @type {(root: Document) => string | null} */
export function textOfSheets(root) {
  try {
    return sheetsOf(root).map(textOf).join();
  } catch {
    return null;
  }
}

/** :is() forgives the selectors that make no sense outside a style sheet. @type {(selectors: string[]) => string} */
export const anyOf = (selectors) => `:is(${selectors.join()})`;
