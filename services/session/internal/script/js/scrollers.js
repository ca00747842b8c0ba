// Boxes that scroll: which they are, and whether they hold more than they show.
import { allText, closest, rectsOf, textNodes } from './dom.js';
import { scrollsPage } from './visibility.js';

const SCROLLS = /auto|scroll/;
// Rounding and line boxes make a box overflow by a few pixels that nobody would scroll for.
const SLACK = 4;
// A box with this many characters for each pixel of its height is not mostly empty.
const DENSE = 0.4;
const MOST_SAMPLED = 3000;

/** @type {(el: Element, style: CSSStyleDeclaration) => boolean} */
export const scrollsDown = (el, style) => SCROLLS.test(style.overflowY) && el.scrollHeight - el.clientHeight > SLACK && !scrollsPage(el);

/** @type {(el: Element, style: CSSStyleDeclaration) => boolean} */
export const scrollsAcross = (el, style) => SCROLLS.test(style.overflowX) && el.scrollWidth - el.clientWidth > SLACK && !scrollsPage(el);

/** The box that scrolls an element along an axis, or null for the page. @type {(el: Element | null, across: boolean) => Element | null} */
export const scrollerOf = (el, across) => closest(el, (at) => (across ? scrollsAcross : scrollsDown)(at, getComputedStyle(at)));

/** Whether the box draws only the rows near the screen, and leaves the rest of its height empty. @type {(el: Element, characters: number) => boolean} */
export function isVirtual(el, characters) {
  const screen = el === document.scrollingElement ? innerHeight : el.clientHeight;
  if (el.scrollHeight < 4 * screen || characters > el.scrollHeight * DENSE) return false;
  /** @type {number[]} */
  const tops = [];
  for (const text of textNodes(el)) {
    if (tops.length > MOST_SAMPLED) return false;
    const rect = text.data.trim() && rectsOf(text)[0];
    if (rect) tops.push(rect.top);
  }
  tops.sort((a, b) => a - b);
  // The height that has text in it: stretches of more than a screen without any do not count.
  const filled = tops.reduce((sum, top, index) => sum + (index && top - tops[index - 1] < screen ? top - tops[index - 1] : 0), 0);
  return tops.length >= 5 && filled >= screen / 2 && filled < el.scrollHeight / 3;
}

/** How far a box is from its top. A reversed one, such as a chat's, counts from its bottom. @type {(el: Element, style: CSSStyleDeclaration) => number} */
export const scrolledBy = (el, style) =>
  el.scrollTop + (style.flexDirection === 'column-reverse' && el !== document.scrollingElement ? el.scrollHeight - el.clientHeight : 0);

/** What a box's line says of its scrolling, or '' if it does not scroll. @type {(el: Element, style: CSSStyleDeclaration) => string} */
export function scrollStates(el, style) {
  const more = [];
  const down = scrollsDown(el, style);
  if (down) {
    const room = el.scrollHeight - el.clientHeight;
    const top = scrolledBy(el, style);
    if (top > 1) more.push('above');
    if (top < room - 1) more.push('below');
  }
  if (scrollsAcross(el, style)) more.push('sideways');
  if (!more.length) return '';
  return ` more=${more.join()}${down && isVirtual(el, allText(el).length) ? ' (virtual list: only the rows near the screen exist; scroll --until TEXT finds others)' : ''}`;
}
