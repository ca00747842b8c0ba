// A name for a control that has none: what its picture is called.
import { allText, attr, childrenOf } from './dom.js';
import { shorten, squash } from './markup.js';

const ICON_CLASS = /^(?:fa|bi|mdi|ri|la|ti|pi|ion|glyphicon|lucide|feather|codicon|octicon|i)-(.+)|icon[-_]+(.+)|(.+?)[-_]+icon$/i;
const MODIFIER = /^(?:solid|regular|light|brands|fw|xs|sm|md|lg|xl|\d+x?|small|large|only|button|btn|wrapper|inline|svg|ui)$/i;
const FILLER =
  /^(?:btn|button|icon|icons|fa[srlbd]?|bi|ui|js|svg|img|flex|inline|block|relative|absolute|active|small|large|primary|default|state|corner|all)$/i;

/** @type {(text: string) => string} */
const words = (text) => squash(text.replace(/([a-z])([A-Z])/g, '$1 $2').replace(/[-_]+/g, ' ')).toLowerCase();

/** @type {(el: Element) => string[]} */
const classesOf = (el) => attr(el, 'class')?.split(/\s+/) ?? [];

/** @type {(url: string | null | undefined) => string} */
const fileName = (url) => (!url || url.includes('data:') ? '' : words(url.match(/([\w-]+)(?:\.\w+)?(?:\?[^#]*)?(?:"\))?$/)?.[1] ?? ''));

/** @type {(el: Element) => string} */
function iconClass(el) {
  for (const token of classesOf(el)) {
    const name = token.match(ICON_CLASS)?.slice(1).find(Boolean);
    if (name && !MODIFIER.test(name)) return words(name);
  }
  return '';
}

/** @type {(el: Element) => string} */
function pictureName(el) {
  if (el.localName === 'use') return fileName(attr(el, 'href') ?? attr(el, 'xlink:href'));
  if (el.localName === 'img') return fileName(attr(el, 'src'));
  if (el.localName.endsWith('-icon')) return words(attr(el, 'name') ?? attr(el, 'icon') ?? '');
  const { backgroundImage } = getComputedStyle(el);
  return backgroundImage.startsWith('url(') ? fileName(backgroundImage) : '';
}

/** @type {(el: Element) => string} */
function ownWords(el) {
  const meaningful = (/** @type {string} */ token) =>
    /^[a-z][a-z_-]+$/i.test(token) &&
    words(token)
      .split(' ')
      .some((word) => word.length > 2 && !FILLER.test(word));
  const token = [attr(el, 'data-action'), attr(el, 'data-testid'), ...classesOf(el), attr(el, 'id'), attr(el, 'name')].find(
    (text) => text && meaningful(text),
  );
  return words(token ?? '');
}

/** @type {(el: Element, depth: number) => Element[]} */
const family = (el, depth) => [
  el,
  ...(depth ? childrenOf(el).slice(0, 6) : []).flatMap((child) => (child instanceof Element ? family(child, depth - 1) : [])),
];

/** @type {((el: Element) => string | null | undefined)[]} */
const CLUES = [
  (el) => attr(el, 'aria-label') || attr(el, 'title') || attr(el, 'alt') || (el.localName === 'title' ? allText(el) : ''),
  (el) => attr(el, 'data-tooltip') || attr(el, 'data-original-title') || words(attr(el, 'data-icon') ?? ''),
  iconClass,
  pictureName,
];

/** What a nameless element's picture or markup calls it, or ''. A cell's class would read as its data, so only a picture names one.
 * @type {(el: Element, pictureOnly?: boolean) => string} */
export function guessName(el, pictureOnly = false) {
  const elements = family(el, 3);
  for (const clue of CLUES) {
    for (const member of elements) {
      const name = squash(clue(member) ?? '');
      if (name) return shorten(name, 80);
    }
  }
  return pictureOnly ? '' : shorten(ownWords(el), 40);
}

/** Whether the element is a small picture that says what it stands for. @type {(el: Element) => boolean} */
export function isTitledIcon(el) {
  if (!(attr(el, 'title') || attr(el, 'aria-label') || attr(el, 'data-action') || iconClass(el)) || allText(el).trim()) return false;
  const { width, height } = el.getBoundingClientRect();
  return width > 4 && width <= 48 && height > 4 && height <= 48;
}
