// The lines of controls, and the signs by which an element without a role is one.
import { allText, attr, childrenOf, parentOf, shadowOf } from './dom.js';
import { doubt } from './doubt.js';
import { aboveListeners, droppable, listening, pressable } from './hints.js';
import { guessName, isTitledIcon } from './icons.js';
import { flatten, Kind } from './lines.js';
import { fold, label, REF, squash } from './markup.js';
import { labelsOf, nameOf } from './names.js';
import { mayBeDecorated } from './pseudo.js';
import { claim } from './refs.js';
import { CONTROL_SELECTOR, FIELDS, isEditor, NAMED_BY_CONTENT, roleOf } from './roles.js';
import { scrollStates } from './scrollers.js';
import { isNativeField, shownText, statesOf } from './states.js';
import { isIndentedAway } from './unseen.js';
import { isVisible } from './visibility.js';
import { keepAnEyeOn } from './watch.js';
import { controlLine } from './writer.js';

/** @import {Look} from './looks.js' */
/** @import {Scope, Walk} from './walk.js' */

const DRAG_CURSOR = /grab|move|resize|all-scroll/;
const DRAG_CLASS = /(?:^|[\s_-])(?:draggable|drag-?handle|sortable-handle|slider-handle|resize-handle)(?:\s|$)/i;
const WIDEST_TOOL = 160;
const LISTS = new Set(['ul', 'ol', 'tbody', 'thead', 'table']);

/**
 * What suggests that a person can work the element: 'clickable', 'draggable' or 'dropzone' by its looks or
 * markup; 'listens' by a listener or a tab stop alone; 'list' if it seems to listen for its items; or ''.
 * @type {(el: Element, look: Look, scope: Scope) => string}
 */
export function hintOf(el, look, scope) {
  const { cursor, ownCursor } = look;
  if (look.plain && !ownCursor && !scope.delegate && !scope.inControl && !listening.has(el)) return '';
  const listens = pressable.has(el);
  if (attr(el, 'draggable') === 'true' || (ownCursor && DRAG_CURSOR.test(cursor))) return 'draggable';
  if (el === document.body || el === document.documentElement || (el instanceof HTMLLabelElement && el.control)) return '';
  const isItem = scope.delegate !== null && scope.delegate === parentOf(el);
  if (listens || isItem || (ownCursor && (cursor === 'pointer' || cursor.startsWith('zoom')) && !scope.mute)) {
    if (!isItem || LISTS.has(el.localName)) {
      if (isList(el)) return 'list';
    }
    if (DRAG_CLASS.test(attr(el, 'class') ?? '')) return 'draggable';
    return cursor === 'pointer' || cursor.startsWith('zoom') ? 'clickable' : 'listens';
  }
  if (droppable.has(el)) return 'dropzone';
  if (attr(el, 'tabindex') !== null && /** @type {HTMLElement} */ (el).tabIndex >= 0)
    return DRAG_CLASS.test(attr(el, 'class') ?? '') ? 'draggable' : 'listens';
  return scope.inControl && !scope.mute && isTitledIcon(el) ? 'clickable' : '';
}

/** Whether the element's children are like items, each of which a person would click. @type {(el: Element) => boolean} */
function isList(el) {
  if (LISTS.has(el.localName)) return true;
  if (roleOf(el) === 'row') return false;
  const kind = (/** @type {Element} */ item) =>
    `${item.localName} ${attr(item, 'class')?.split(' ', 1)[0]} ${item.getAttributeNames().find((name) => name.startsWith('data-'))}`;
  const items = childrenOf(el).filter((child) => child instanceof Element);
  if (items.length < 2 || items.some((item) => kind(item) !== kind(items[0]))) return false;
  // Two plain children are as likely a card's title and text.
  return (
    (items.length > 2 || items[0].attributes.length > 0) &&
    getComputedStyle(items[0]).display !== 'inline' &&
    Boolean(allText(items[0]).trim())
  );
}

/** @type {(el: Element) => boolean} */
const holdsControls = (el) => el.firstElementChild !== null && (aboveListeners.has(el) || el.querySelector(CONTROL_SELECTOR) !== null);

/** The name to show: the accessible one, or failing that what a person would call it. @type {(el: Element, role: string, name: string) => string} */
const orGuess = (el, role, name) =>
  name || (NAMED_BY_CONTENT.has(role) ? squash(shownText(el).replace(/\p{Co}/gu, '')) || guessName(el) : '');

/** Writes a link or a picture into the running text, and returns false for what needs a line of its own.
 * @type {(walk: Walk, el: Element, look: Look, role: string, scope: Scope) => boolean} */
export function writeInline({ writer }, el, look, role, scope) {
  const isPicture = (role === 'img' || el.localName === 'svg') && attr(el, 'usemap') === null;
  if (role !== 'link' && !isPicture) return false;
  if (scope.clipped) return false;
  if (!look.visible) {
    keepAnEyeOn(el);
    return !el.firstElementChild;
  }
  if (isPicture) {
    if (
      hintOf(el, look, scope) ||
      (el.localName === 'svg' && (aboveListeners.has(el) || el.querySelector('text,foreignObject,a,[role],[tabindex]')))
    )
      return false;
    const name = scope.mute ? '' : nameOf(el, role).name;
    if (name && el.getBoundingClientRect().width > 1) writer.inline(label('img', name));
    return true;
  }
  // A link whose only content is text that cannot be read is not there for a person, unless a picture stands in.
  const unread = !el.firstElementChild && allText(el) && (!look.isLegible(el) || (look.indented && isIndentedAway(el)));
  if (unread && look.style.backgroundImage === 'none' && !mayBeDecorated(el, true)) return true;
  const { name, isContent } = nameOf(el, role, look.casing);
  if (holdsControls(el) || (!isContent && !isNamedBy(name, shownText(el)))) return false;
  if (!name && !isVisible(el)) return true;
  const shown = orGuess(el, role, name);
  writer.inline(`${REF} ${label(role, shown)}${statesOf(el, role, shown)}`, claim(el, role, shown));
  return true;
}

/** Whether a name already says the visible text, or that is only a symbol. @type {(name: string, text: string) => boolean} */
const isNamedBy = (name, text) => !name || !/[\p{L}\p{N}]/u.test(text) || fold(name).includes(fold(text));

/** Whether the input is hidden behind a label that is drawn in its place. @type {(el: Element) => boolean} */
export const isStyledByLabel = (el) =>
  el instanceof HTMLInputElement && ['checkbox', 'radio', 'file'].includes(el.type) && labelsOf(el).length > 0 && !isVisible(el);

/** Writes the block of a control with a role. @type {(walk: Walk, el: Element, look: Look, role: string, scope: Scope) => void} */
export function writeControl(walk, el, look, role, scope) {
  const { writer } = walk;
  const { block, rect, place } = writer.sheet;
  const native = isNativeField(el) || el instanceof HTMLSelectElement;
  if (native) keepAnEyeOn(el);
  if ((rect.width <= 1 || rect.height <= 1) && !isVisible(el) && !isCodeEditorInput(el)) return;
  const { name, isContent, isPart } = nameOf(el, role);
  const shown = orGuess(el, role, name);
  const scrolls = native || FIELDS.has(role) || look.overflow === 'visible' ? '' : scrollStates(el, look.style);
  writer.add(controlLine(claim(el, role, shown), shown, statesOf(el, role, shown) + scrolls, place));
  block.controls++;
  block.hangs = true;

  const valued = FIELDS.has(role) && role !== 'slider';
  if (native || isEditor(el) || ((isContent || valued) && !holdsControls(el) && !shadowOf(el))) return;
  walk.children(el, el.localName, look, {
    ...scope,
    mute: isContent || valued || (!name && role !== 'listbox'),
    // The icon of a toolbar's button is its face. In a card, it may be an action of its own.
    inControl: !((role === 'button' || role === 'link') && rect.width <= WIDEST_TOOL),
    delegate: null,
  });
  writer.flush();
  // Text that the name does not give is kept: what is visible counts, whatever its ARIA says.
  block.items = block.items.filter((item, index) => {
    const lines = 'items' in item ? flatten(item).lines : [item];
    return index === 0 || lines.some((line) => line.refs || line.kind !== Kind.text || !isNamedBy(shown || ' ', line.text));
  });
  if (isPart) block.items = block.items.map((item) => ('items' in item || item.refs ? item : { ...item, text: besides(name, item.text) }));
}

/** What a text says before or after a name. @type {(name: string, text: string) => string} */
function besides(name, text) {
  if (text.endsWith(` ${name}`)) return text.slice(0, -name.length - 1);
  return text.startsWith(`${name} `) ? text.slice(name.length + 1) : text;
}

/** Code editors take keys through a field of no size at the caret. @type {(el: Element) => boolean} */
export function isCodeEditorInput(el) {
  if (!(el instanceof HTMLTextAreaElement) || attr(el, 'autocapitalize') !== 'off' || attr(el, 'spellcheck') !== 'false') return false;
  const editor = editorAround(el);
  return editor !== null && (el.offsetWidth < 8 || !isVisible(el)) && el.checkVisibility() && isVisible(editor);
}

/** The box that draws the text of such a field. @type {(el: Element) => Element | null} */
export const editorAround = (el) =>
  [parentOf(el), el.parentElement?.parentElement].find((up) => up && up.clientWidth > 40 && up.clientHeight > 8) ?? null;

/** Writes the control that a label stands in for, and returns the scope of the label's content.
 * @type {(walk: Walk, el: HTMLLabelElement, scope: Scope) => Scope} */
export function showsThroughLabel({ writer }, el, scope) {
  const { control } = el;
  if (control ? !el.contains(control) : el.htmlFor) doubt();
  if (!control) return scope;
  const role = roleOf(control);
  const { name } = nameOf(control, role);
  if (isStyledByLabel(control)) {
    if (labelsOf(control).find(isVisible) !== el) return scope;
    keepAnEyeOn(control);
    const shown = name || guessName(el);
    writer.add(controlLine(claim(control, role, shown), shown, statesOf(control, role, shown), writer.sheet.place));
    writer.sheet.block.controls++;
  } else if (!control.checkVisibility({ visibilityProperty: true })) return scope;
  const namesIt =
    attr(control, 'aria-label') === null &&
    attr(control, 'aria-labelledby') === null &&
    !el.querySelector('[aria-hidden=true]:not(:empty,svg)');
  return namesIt || (name && isNamedBy(name, shownText(el))) ? { ...scope, mute: true } : scope;
}

/** @type {(walk: Walk, image: HTMLImageElement) => void} */
export function writeImageMap({ writer }, image) {
  const root = /** @type {Document | ShadowRoot} */ (image.getRootNode());
  for (const area of root.querySelectorAll(`map[name="${CSS.escape(image.useMap.slice(1))}"] area[href]`)) {
    const name = nameOf(area, 'link').name || squash(attr(area, 'href') ?? '');
    writer.add(controlLine(claim(area, 'link', name), name, '', writer.sheet.place));
    writer.sheet.block.controls++;
  }
}
