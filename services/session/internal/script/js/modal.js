// A modal dialog hides the page behind it.
import { childElements, closest, elementAt, holds, queryAll, selects } from './dom.js';
import { isVisible } from './visibility.js';
import { watchedElements } from './watch.js';

const POPUPS =
  '[role=listbox],[role=menu],[role=tooltip],[role=alert],[role=status],[role=dialog],[role=alertdialog],:popover-open,body > *';

/** @type {(el: Element) => boolean} */
function isOnTop(el) {
  const { left, top, width, height } = el.getBoundingClientRect();
  return width > 1 && height > 1 && holds(el, elementAt(left + width / 2, Math.max(top, 0) + Math.min(height, innerHeight) / 2));
}

/** Many a banner claims to be modal and leaves the page usable, so the screen's corners are asked.
 * @type {() => boolean} */
export function pageIsBlocked() {
  const [right, bottom] = [innerWidth - 24, innerHeight - 24];
  const isBackdrop = (/** @type {Element} */ el) => {
    const { width, height } = el.getBoundingClientRect();
    return /fixed|absolute/.test(getComputedStyle(el).position) && width >= right && height >= bottom;
  };
  const corners = [elementAt(8, 8), elementAt(right, 8), elementAt(8, bottom), elementAt(right, bottom)];
  return getComputedStyle(document.body).pointerEvents === 'none' || corners.filter((corner) => closest(corner, isBackdrop)).length >= 2;
}

/** The topmost modal dialog, if there is one. @type {() => Element | undefined} */
export function openModal() {
  const native = queryAll('dialog:modal');
  if (native.length) return native.findLast(isOnTop) ?? native.at(-1);
  const claimed = queryAll('[aria-modal=true],[role=dialog],[role=alertdialog]').filter((el) => isVisible(el) && isOnTop(el));
  if (!claimed.length || !pageIsBlocked()) return undefined;
  // A dialog that does not say that it is modal may be a popover in an application that fills the screen.
  return claimed.findLast((el) => el.ariaModal === 'true');
}

/** A native modal's backdrop only dims a message, but no hit test finds it there. @type {(el: Element) => boolean} */
const isToast = (el) =>
  selects(el, '[role=alert],[role=status],[aria-live=polite],[aria-live=assertive]') &&
  closest(
    el,
    (at) =>
      getComputedStyle(at).position === 'fixed' &&
      at.getBoundingClientRect().width * at.getBoundingClientRect().height < (innerWidth * innerHeight) / 2,
  ) !== null &&
  isVisible(el);

/** The modal, with the lists and messages that are drawn over it from elsewhere in the document.
 * @type {(modal: Element) => Element[]} */
export function layersOf(modal) {
  const layers = [modal];
  /** @type {(el: Element, depth: number) => void} */
  const consider = (el, depth) => {
    if (holds(el, modal) || layers.some((layer) => holds(layer, el) || holds(el, layer))) return;
    const { width, height } = el.getBoundingClientRect();
    if (isOnTop(el) || isToast(el)) layers.push(el);
    else if ((!width || !height) && depth) for (const child of childElements(el)) consider(child, depth - 1);
  };
  for (const el of queryAll(POPUPS)) consider(el, 3);
  for (const el of watchedElements()) if (el.isConnected && /fixed|absolute/.test(getComputedStyle(el).position)) consider(el, 0);
  return layers;
}
