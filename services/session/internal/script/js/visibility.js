// Whether a person can see an element or its text.
import { colourOf, isClear } from '../../../../internal/bundle/colours.js';
import { childElements, closest, isInTopLayer, parentOf, rectsOf, selects } from './dom.js';
import { doubt } from './doubt.js';
import { isBehindAncestor } from './stacking.js';

/** @typedef {{left: number, top: number, right: number, bottom: number}} Box */
/** @typedef {Box & {width: number, height: number}} Rect */

/**
 * What an element's ancestors do to it.
 * @typedef {object} Frame
 * @property {Box} clip outside it, nothing can be seen even by scrolling
 * @property {Box} absoluteClip the same for a descendant that is positioned absolutely
 * @property {Box} view the part of the screen in which it can be seen now
 */

/** @type {Box} */
const NOWHERE = { left: 0, top: 0, right: -1, bottom: -1 };
export const FAINT = 0.03;

/** Each field of a DOMRect is a call into the browser, so they are read once. @type {(el: Element) => Rect} */
export function boxOf(el) {
  const { left, top, width, height } = el.getBoundingClientRect();
  return { left, top, width, height, right: left + width, bottom: top + height };
}

/** @type {(a: Box, b: Box) => Box} */
export const overlap = (a, b) => ({
  left: Math.max(a.left, b.left),
  top: Math.max(a.top, b.top),
  right: Math.min(a.right, b.right),
  bottom: Math.min(a.bottom, b.bottom),
});

/** Whether some of the box lies in the area. A box without size counts, since its content may overflow.
 * @type {(box: Box, area: Box) => boolean} */
export const reaches = (box, area) =>
  area.right - area.left > 1 &&
  area.bottom - area.top > 1 &&
  box.left < area.right &&
  box.top < area.bottom &&
  (box.right > area.left || box.left === area.left) &&
  (box.bottom > area.top || box.top === area.top);

/** Where a box lies. */
export const Stance = { outside: 0, inside: 1, astride: 2 };

/** @type {(box: Box, area: Box) => number} */
export function stanceIn(box, area) {
  if (!reaches(box, area)) return Stance.outside;
  return box.left >= area.left && box.top >= area.top && box.right <= area.right && box.bottom <= area.bottom
    ? Stance.inside
    : Stance.astride;
}

/** @type {() => Box} */
export const screenBox = () => ({ left: 0, top: 0, right: innerWidth, bottom: innerHeight });

/** @type {() => Frame} */
export function pageFrame() {
  const root = document.documentElement ?? document.createElement('html');
  const rtl = getComputedStyle(document.body ?? root).direction === 'rtl';
  const sideways = [root, document.body].every((el) => !el || !/hidden|clip/.test(getComputedStyle(el).overflowX));
  const far = sideways ? Number.POSITIVE_INFINITY : 0;
  const clip = {
    left: rtl ? -far : -scrollX,
    right: rtl ? innerWidth - scrollX : innerWidth + far,
    top: -scrollY,
    bottom: Number.POSITIVE_INFINITY,
  };
  return { clip, absoluteClip: clip, view: screenBox() };
}

/** Whether opacity, a filter or a clip path leaves nothing of an element and all that is in it.
 * @type {(el: Element, style: CSSStyleDeclaration) => boolean} */
export function isBlanked(el, style) {
  const { opacity, clipPath, filter } = style;
  if (opacity !== '1' && Number(opacity) < FAINT) return !el.getAnimations().some(isFadingIn);
  return (clipPath !== 'none' && clipsAll(clipPath)) || (filter !== 'none' && /opacity\(0(\.0[0-2]\d*)?\)/.test(filter));
}

/** @type {(animation: Animation) => boolean} */
const isFadingIn = (animation) =>
  animation.playState === 'running' &&
  animation.effect instanceof KeyframeEffect &&
  Number(animation.effect.getKeyframes().at(-1)?.opacity) > FAINT;

/** @type {(clipPath: string) => boolean} */
function clipsAll(clipPath) {
  const [, shape, args = ''] = clipPath.match(/^(\w+)\((.*)\)/) ?? [];
  if (shape === 'circle' || shape === 'ellipse') return Number.parseFloat(args) === 0;
  if (shape === 'polygon') {
    const points = args.split(',').map((point) => point.trim().split(' ').map(Number.parseFloat));
    return [0, 1].some((axis) => points.every((point) => point[axis] === points[0][axis]));
  }
  if (shape !== 'inset') return false;
  const [top, right = top, bottom = top, left = right] = args
    .split(' round')[0]
    .split(' ')
    .map((side) => (side.endsWith('%') ? Number.parseFloat(side) : Number.parseFloat(side) >= 4000 ? 100 : 0));
  return top + bottom >= 100 || left + right >= 100;
}

/** Whether a transform, the old clip property or a negative layer leaves nothing of a box.
 * @type {(el: Element, style: CSSStyleDeclaration, rect: Rect, position: string) => boolean} */
export function isCollapsed(el, style, rect, position) {
  if ((rect.width < 1 || rect.height < 1) && el instanceof HTMLElement && el.offsetWidth > 1 && el.offsetHeight > 1) return true;
  if (position === 'static') return false;
  if (style.zIndex.startsWith('-') && !selects(el, 'input,select,textarea') && isBehindAncestor(el, rect)) return true;
  if (position !== 'absolute' && position !== 'fixed') return false;
  const [top, right, bottom, left] = (style.clip.match(/-?[\d.]+|auto/g) ?? []).map(Number);
  return right - left <= 1 || bottom - top <= 1;
}

/** @type {(style: CSSStyleDeclaration) => boolean} */
export const containsPaint = (style) => /paint|strict|content/.test(style.contain);

/** Whether a box shows its hidden back, or lies behind a mask that lets nothing through.
 * @type {(el: Element, style: CSSStyleDeclaration) => boolean} */
export function isTurnedAway(el, style) {
  const { maskImage } = style;
  if (
    maskImage !== 'none' &&
    /^[\w-]+gradient\(/.test(maskImage) &&
    (maskImage.match(/\b(?:rgba?|(?:ok)?l(?:ab|ch)|color)\(.*?\)/g) ?? ['black']).every(isClear)
  )
    return true;
  return style.backfaceVisibility === 'hidden' && facing(el) < 0;
}

/** Positive if the front is towards the viewer. A card's faces turn with the card. @type {(el: Element) => number} */
function facing(el) {
  const { transform } = getComputedStyle(el);
  const up = parentOf(el);
  const own = transform.startsWith('matrix3d') ? new DOMMatrix(transform).m33 : 1;
  return up && getComputedStyle(up).transformStyle === 'preserve-3d' ? own * facing(up) : own;
}

/** The frame that an element itself lies in, given its parent's. @type {(el: Element, position: string, frame: Frame) => Frame} */
export function placed(el, position, frame) {
  if (position === 'absolute') return frame.clip === frame.absoluteClip ? frame : { ...frame, clip: frame.absoluteClip };
  if (position !== 'fixed') return frame;
  // Under a transform, a fixed element scrolls and is clipped like an absolute one.
  const anchored = !isInTopLayer(el) && closest(parentOf(el), (at) => getComputedStyle(at).transform !== 'none');
  if (anchored) return { ...frame, clip: frame.absoluteClip };
  const screen = screenBox();
  return { clip: screen, absoluteClip: screen, view: screen };
}

/** Whether the element's overflow is the page's own. @type {(el: Element) => boolean} */
export const scrollsPage = (el) =>
  el === document.documentElement || (el === document.body && getComputedStyle(document.documentElement).overflow === 'visible');

/** Whether lines of a box's own text may lie past an edge that nothing scrolls.
 * @type {(el: Element, rect: Box, overflow: string, frame: Frame) => boolean} */
export const cutsText = (el, rect, overflow, frame) =>
  stanceIn(rect, frame.clip) === Stance.astride || (/hidden|clip/.test(overflow) && overflows(el) && !scrollsPage(el));

/** @type {(el: Element) => boolean} */
export const overflows = (el) => el.scrollHeight > el.clientHeight || el.scrollWidth > el.clientWidth;

/** The frame of the content of an element that lets it overflow. @type {(position: string, frame: Frame) => Frame} */
export const unclipped = (position, frame) =>
  position === 'static' || frame.absoluteClip === frame.clip ? frame : { ...frame, absoluteClip: frame.clip };

/** The frame of an element's content. @type {(el: Element, style: CSSStyleDeclaration, rect: Rect, position: string, frame: Frame) => Frame} */
export function inside(el, style, rect, position, frame) {
  const contained = style.overflow === 'visible' && containsPaint(style);
  if ((style.overflow === 'visible' && !contained) || scrollsPage(el)) return unclipped(position, frame);
  const [overflowX, overflowY] = contained ? ['clip', 'clip'] : [style.overflowX, style.overflowY];
  const limit = { left: -1e9, right: 1e9, top: -1e9, bottom: 1e9 };
  if (overflowX !== 'visible') Object.assign(limit, { left: rect.left, right: rect.right });
  if (overflowY !== 'visible') Object.assign(limit, { top: rect.top, bottom: rect.bottom });
  let clip = overlap(frame.clip, limit);
  if (!reaches(clip, clip)) clip = NOWHERE;
  else {
    // What scrolls can be brought into sight, from either direction.
    const [wide, tall] = [el.scrollWidth - el.clientWidth, el.scrollHeight - el.clientHeight];
    if (/auto|scroll/.test(overflowX) && wide) Object.assign(clip, { left: rect.left - wide, right: rect.right + wide });
    if (/auto|scroll/.test(overflowY) && tall) Object.assign(clip, { top: rect.top - tall, bottom: rect.bottom + tall });
  }
  const contains = position !== 'static' || style.transform !== 'none';
  return { clip, absoluteClip: contains ? clip : frame.absoluteClip, view: overlap(frame.view, limit) };
}

/** The frame that an element's parent gives it, or null if an ancestor hides it. @type {(el: Element) => Frame | null} */
export function frameAround(el) {
  const up = parentOf(el);
  if (!up) return pageFrame();
  const outer = isInTopLayer(el) ? pageFrame() : frameAround(up);
  const style = getComputedStyle(up);
  if (!outer || style.display === 'contents') return outer;
  if (isBlanked(up, style)) return null;
  if (style.display === 'inline') return outer;
  const rect = up.getBoundingClientRect();
  return isCollapsed(up, style, rect, style.position) ? null : inside(up, style, rect, style.position, placed(up, style.position, outer));
}

/** Native controls are often made transparent and laid over a drawing of themselves. @type {(el: Element) => boolean} */
export const mayBeTransparent = (el) =>
  el instanceof HTMLSelectElement ||
  (el instanceof HTMLInputElement &&
    (['checkbox', 'radio', 'file', 'range'].includes(el.type) || el.role === 'combobox' || liesOverDrawing(el)));

/** Whether a person can see the element, if need be after scrolling. @type {(el: Element) => boolean} */
export function isVisible(el) {
  if (el instanceof HTMLAreaElement) return true;
  const style = getComputedStyle(el);
  const boxless = style.display === 'contents';
  if (style.visibility !== 'visible' || !(boxless || el.checkVisibility())) return false;
  const frame = frameAround(el);
  const own = el.getBoundingClientRect();
  if (!frame || (isBlanked(el, style) && !mayBeTransparent(el)) || isCollapsed(el, style, own, style.position)) return false;
  const { clip } = placed(el, style.position, frame);
  const sized = (/** @type {DOMRect} */ rect) => rect.width > 1 && rect.height > 1 && reaches(rect, clip);
  return sized(own) || (style.overflow === 'visible' && rectsOf(el).some(sized));
}

/** A box of no size covers nothing itself, though what overflows it may. @type {(el: Element, rect: Box) => boolean} */
function coversSomeOf(el, rect) {
  const own = el.getBoundingClientRect();
  if (!reaches(own, rect)) return false;
  return (
    (own.width > 0 && own.height > 0) || (getComputedStyle(el).overflow === 'visible' && rectsOf(el).some((box) => reaches(box, rect)))
  );
}

/** Whether anything but a plain colour may be drawn behind the element's text. @type {(el: Element) => boolean} */
export function mayHavePictureBehind(el) {
  doubt();
  const rect = el.getBoundingClientRect();
  const shapes =
    el instanceof SVGElement ? el.closest('svg')?.querySelectorAll('rect,path,circle,ellipse,polygon,polyline,line,image,use') : null;
  if (shapes && (shapes.length > 200 || [...shapes].some((shape) => coversSomeOf(shape, rect)))) return true;
  for (let /** @type {Element | null} */ at = el, /** @type {Element | null} */ from = null; at; from = at, at = parentOf(at)) {
    const style = getComputedStyle(at);
    if (
      style.backgroundImage !== 'none' ||
      style.textShadow !== 'none' ||
      style.mixBlendMode !== 'normal' ||
      style.filter !== 'none' ||
      /fixed|absolute|sticky/.test(style.position)
    )
      return true;
    if (['::before', '::after'].some((pseudo) => getComputedStyle(/** @type {Element} */ (at), pseudo).content !== 'none')) return true;
    const overlaps = (/** @type {Element} */ other) => other !== from && coversSomeOf(other, rect);
    if (from && at.childElementCount < 200 && getComputedStyle(from).display !== 'inline' && childElements(at).some(overlaps)) return true;
    if (colourOf(style.backgroundColor)[3] === 1) break;
  }
  return false;
}

/** Whether an indent moves a box's first line out of sight. @type {(indent: string) => boolean} */
export const isFarIndent = (indent) => indent !== '0px' && Math.abs(Number.parseFloat(indent)) >= (indent.endsWith('%') ? 100 : 900);

/** Whether the element's own text has size and colour.
 * @type {(el: Element, style: CSSStyleDeclaration, clear: boolean) => boolean} */
export function hasInk(el, style, clear) {
  if (Number.parseFloat(style.fontSize) * el.currentCSSZoom < 2) return false;
  if (el instanceof SVGElement)
    return [style.fill, style.stroke].some((paint) => paint !== 'none' && (paint.startsWith('url') || !isClear(paint)));
  if (style.getPropertyValue('-webkit-text-security') !== 'none') return false;
  if (!clear) return true;
  const showsBackground = (/** @type {Element} */ at) => getComputedStyle(at).backgroundClip.includes('text');
  return style.textShadow !== 'none' || style.webkitTextStrokeWidth !== '0px' || closest(el, showsBackground) !== null;
}

/** Whether a field lies over a sibling that draws it, as the boxes of a one-time code do. @type {(el: HTMLElement) => boolean} */
function liesOverDrawing(el) {
  const { position, pointerEvents, zIndex } = getComputedStyle(el);
  if (
    position !== 'absolute' ||
    pointerEvents === 'none' ||
    Number(zIndex) < 0 ||
    el.tabIndex < 0 ||
    el.offsetWidth < 9 ||
    el.offsetHeight < 9
  )
    return false;
  const rect = el.getBoundingClientRect();
  return (el.parentElement ? childElements(el.parentElement) : []).some(
    (other) =>
      other !== el && !selects(other, 'input,label,br') && other.getClientRects().length && reaches(other.getBoundingClientRect(), rect),
  );
}
