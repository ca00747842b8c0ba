// Works out the least CSS that makes an element look as it does: what differs from a bare copy in the same place.

const sides = (/** @type {string} */ pattern) => ['top', 'right', 'bottom', 'left'].map((side) => pattern.replace('*', side));
const words = (/** @type {string} */ list) => list.trim().split(/\s+/);

// Others depend on these, through currentcolor, em, or a control's native look, so they are settled first.
const FIRST = words(`display position color font-size font-family direction writing-mode appearance color-scheme background-color
  border-top-style border-right-style border-bottom-style border-left-style outline-style`);
const REST = [
  ...['margin-*', 'padding-*', 'border-*-width', 'border-*-color', '*'].flatMap(sides),
  ...words(`box-sizing width height min-width min-height max-width max-height aspect-ratio float clear z-index overflow-x overflow-y visibility opacity
    border-top-left-radius border-top-right-radius border-bottom-right-radius border-bottom-left-radius box-shadow outline-width outline-color outline-offset
    border-image-source border-image-slice border-image-width border-collapse border-spacing table-layout caption-side empty-cells
    background-image background-position-x background-position-y background-size background-repeat background-origin background-clip background-attachment
    background-blend-mode mask-image mask-size mask-repeat mask-position clip clip-path filter backdrop-filter mix-blend-mode isolation
    font-weight font-style font-stretch font-variant-caps font-variant-numeric font-variant-ligatures font-feature-settings font-variation-settings
    line-height letter-spacing word-spacing text-align text-align-last text-indent text-transform text-overflow text-shadow text-rendering
    text-decoration-line text-decoration-style text-decoration-color text-decoration-thickness text-underline-offset text-wrap-mode text-wrap-style
    white-space-collapse word-break overflow-wrap hyphens tab-size vertical-align quotes -webkit-font-smoothing
    -webkit-text-fill-color -webkit-text-stroke-width -webkit-text-stroke-color -webkit-line-clamp -webkit-box-orient
    flex-direction flex-wrap flex-grow flex-shrink flex-basis order justify-content justify-items justify-self align-content align-items align-self
    row-gap column-gap grid-template-columns grid-template-rows grid-template-areas grid-auto-flow grid-auto-columns grid-auto-rows
    grid-column-start grid-column-end grid-row-start grid-row-end column-count column-width column-span break-inside
    list-style-type list-style-position list-style-image counter-reset counter-increment transform transform-origin translate rotate scale perspective
    object-fit object-position accent-color cursor resize zoom container-type scrollbar-width scrollbar-gutter`),
];
const DRAWN =
  words(`fill fill-opacity fill-rule clip-rule stroke stroke-width stroke-opacity stroke-linecap stroke-linejoin stroke-miterlimit
  stroke-dasharray stroke-dashoffset stop-color stop-opacity text-anchor dominant-baseline paint-order vector-effect transform-box
  marker-start marker-mid marker-end`);

const USUAL = [...FIRST, ...REST];
/** An object that grows to this many keys one by one is slow to make and to read. */
const BLANK = { ...Object.fromEntries(USUAL.map((name) => [name, ''])) };

/** @typedef {Record<string, string>} Looks */

// Of these, getComputedStyle would give the pixels of this one layout, or the colour that currentcolor stands for.
// The Typed OM keeps auto and percentages, but takes several times as long.
const RESOLVED = new Set(
  [...FIRST, ...REST, ...DRAWN].filter((name) =>
    /^(?:margin|padding|min-|transform|grid-template-[cr])|^(?:top|right|bottom|left|width|height|line-height|fill|stroke)$|-(?:color|shadow)$|^(?:border|outline).*-width$/.test(
      name,
    ),
  ),
);

/** @type {(el: Element) => (name: string) => string} */
function reader(el) {
  const [style, values] = [getComputedStyle(el), el.computedStyleMap()];
  return (name) => (RESOLVED.has(name) ? String(values.get(name) ?? '') : style.getPropertyValue(name));
}

/** @type {(el: Element, pseudo?: string) => Looks} */
export function looksOf(el, pseudo) {
  const style = pseudo ? getComputedStyle(el, pseudo) : null;
  const read = style ? (/** @type {string} */ name) => style.getPropertyValue(name) : reader(el);
  /** @type {Looks} */
  const looks = { ...BLANK };
  for (const name of USUAL) looks[name] = read(name);
  for (const name of el instanceof SVGElement ? DRAWN : []) looks[name] = read(name);
  if (pseudo) looks.content = read('content');
  return looks;
}

/** Styles a bare copy until it has the looks, and returns what that took. @type {(copy: HTMLElement | SVGElement, looks: Looks) => string[]} */
export function dress(copy, looks) {
  const names = Object.keys(looks);
  for (const round of [names.slice(0, FIRST.length), names]) {
    const read = reader(copy);
    const differing = round.filter((name) => looks[name] && read(name) !== looks[name]);
    for (const name of differing) copy.style.setProperty(name, looks[name]);
  }
  // The browser folds longhands into shorthands. A semicolon within a string ends no declaration.
  return (copy.style.cssText.match(/(?:"(?:[^"\\]|\\.)*"|[^";])+/g) ?? []).map((declaration) => declaration.trim());
}

/** The rules of the fonts in use, from the style sheets that the page may read. @type {(families: string) => string[][]} */
export function fontFaces(families) {
  /** @type {string[][]} */
  const faces = [];
  /** @type {(owner: CSSStyleSheet | CSSGroupingRule, base: string) => void} */
  const search = (owner, base) => {
    for (const rule of owner.cssRules) {
      if (rule instanceof CSSImportRule && rule.styleSheet) sheet(rule.styleSheet);
      else if (rule instanceof CSSGroupingRule) search(rule, base);
      else if (rule instanceof CSSFontFaceRule && families.includes(rule.style.getPropertyValue('font-family').replaceAll('"', ''))) {
        const absolute = (/** @type {string} */ value) =>
          value.replace(/url\("([^"]*)"\)/g, (_, url) => `url("${URL.parse(url, base)?.href ?? ''}")`);
        faces.push(Array.from(rule.style).map((name) => `${name}: ${absolute(rule.style.getPropertyValue(name))}`));
      }
    }
  };
  /** @type {(sheet: CSSStyleSheet) => void} */
  const sheet = (one) => {
    try {
      search(one, one.href ?? document.baseURI);
    } catch {
      // It is of another origin.
    }
  };
  for (const one of [...document.styleSheets, ...document.adoptedStyleSheets]) sheet(one);
  return faces;
}
