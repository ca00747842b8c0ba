// Scrolling the page or a box in it.
import { elementAt, holds, queryAll, rectsOf, textNodes } from './dom.js';
import { fold } from './markup.js';
import { openModal } from './modal.js';
import { liveEntries } from './refs.js';
import { scrolledBy, scrollerOf } from './scrollers.js';
import { holdersOf } from './targets.js';
import { isVisible } from './visibility.js';

/** The box that a wheel would move: the one around the element, else the page, else the largest on screen.
 * @type {(el: Element | null, across: boolean) => Element} */
export function chooseScroller(el, across) {
  const page = document.scrollingElement ?? document.documentElement;
  const area = (/** @type {Element} */ box) => box.clientWidth * box.clientHeight;
  const largestIn = (/** @type {Element} */ outer) =>
    liveEntries()
      .flatMap((entry) =>
        entry.el && scrollerOf(entry.el, across) === entry.el && holds(outer, entry.el) && isVisible(entry.el) ? [entry.el] : [],
      )
      .sort((a, b) => area(b) - area(a))[0];
  if (el) return scrollerOf(el, across) === el ? el : (largestIn(el) ?? scrollerOf(el, across) ?? page);
  const modal = openModal();
  if (modal) return largestIn(modal) ?? scrollerOf(modal, across) ?? page;
  const pageScrolls = across ? page.scrollWidth > innerWidth : page.scrollHeight > innerHeight + 4;
  return pageScrolls ? page : (scrollerOf(elementAt(innerWidth / 2, innerHeight / 2), across) ?? largestIn(page) ?? page);
}

/** @typedef {{dx?: number, dy?: number, to?: string, screens?: number}} Move */

/** Returns whether it moved. @type {(box: Element, move: Move) => boolean} */
export function move(box, { dx = 0, dy = 0, to, screens = 0 }) {
  const before = `${box.scrollLeft} ${box.scrollTop}`;
  const screen = box === document.scrollingElement ? innerHeight : box.clientHeight;
  const whole = to ? (to === 'top' ? -1 : 1) * box.scrollHeight : 0;
  box.scrollBy({ left: dx, top: dy + whole + screens * screen, behavior: 'instant' });
  return before !== `${box.scrollLeft} ${box.scrollTop}`;
}

/** @type {(box: Element) => {top: number, room: number, left: number}} */
export const positionOf = (box) => ({
  top: Math.round(scrolledBy(box, getComputedStyle(box))),
  room: Math.max(0, box.scrollHeight - (box === document.scrollingElement ? innerHeight : box.clientHeight)),
  left: Math.round(box.scrollLeft),
});

/** The element in the box that shows the text, where it does not run on into a longer word or number.
 * @type {(box: Element, wanted: string) => Element | null} */
export function holderOf(box, wanted) {
  const text = fold(wanted);
  const phrase = new RegExp(
    `${text.replace(/[^\p{L}\p{N}]/gu, (char) => `\\u{${char.codePointAt(0)?.toString(16)}}`)}${/\d$/.test(text) ? '(?!\\d)' : ''}`,
    'u',
  );
  const [holder] = holdersOf(box, text, (shown) => phrase.test(shown));
  if (holder) return holder;
  return (
    queryAll('input').find(
      (input) =>
        holds(box, input) && input.getAttribute('type') !== 'password' && phrase.test(fold(/** @type {HTMLInputElement} */ (input).value)),
    ) ?? null
  );
}

/** How far a virtual list can be moved without passing over a row: to the end of what it has drawn. @type {(box: Element) => number} */
function drawnBelow(box) {
  const isPage = box === document.scrollingElement;
  const [top, screen] = isPage ? [0, innerHeight] : [box.getBoundingClientRect().top, box.clientHeight];
  const tops = [...textNodes(box)].flatMap((node) => (node.data.trim() ? rectsOf(node).slice(0, 1) : [])).map((rect) => rect.top - top);
  let reach = 0;
  for (const next of tops.sort((a, b) => a - b)) if (next > reach && next - reach < screen) reach = next;
  return Math.max(reach, screen * 0.8);
}

/** The next move in a search. It goes sideways if that is asked for, or is the only way. @type {(box: Element, wish: Move) => Move} */
export function searchStep(box, { dx = 0, dy = 0, to }) {
  if (dy || !(dx || positionOf(box).room <= 1)) return to ? { to } : { dy: dy < 0 ? -box.clientHeight * 0.8 : drawnBelow(box) };
  const onward = getComputedStyle(box).direction === 'rtl' ? -1 : 1;
  return { dx: to ? -box.scrollLeft : (Math.sign(dx) || onward) * box.clientWidth * 0.8 };
}
