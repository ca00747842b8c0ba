// Text fields, editors and native pickers: getting them ready for input, and reading back what they took.
import { amountOf } from './amounts.js';
import { closest, focused, holds, queryAll, selects } from './dom.js';
import { hearNews, keyed } from './hints.js';
import { cite, fold, Refusal } from './markup.js';
import { CHECKABLE, FIELDS, isEditor, roleOf } from './roles.js';
import { checkedOf, isNativeField, isReadOnly, isSecret, PICKED, shownValue } from './states.js';
import { isShown, mention } from './targets.js';

const UNTYPED = new Set(['button', 'submit', 'reset', 'image', 'file', 'checkbox', 'radio']);

/** The field that an element is, labels, or wraps alone. @type {(el: Element) => Element} */
export function fieldOf(el) {
  if (el instanceof HTMLLabelElement && el.control) return el.control;
  if (isNativeField(el) || el instanceof HTMLSelectElement || checkedOf(el) !== null) return el;
  const editor = el instanceof HTMLElement && el.isContentEditable ? closest(el, isEditor) : null;
  if (editor) return editor;
  const inner = queryAll('input,textarea,select,[contenteditable],[role=combobox],[role=slider]').filter(
    (one) => one !== el && holds(el, one) && isShown(one),
  );
  return inner.length === 1 ? inner[0] : el;
}

/** How a value gets into the element: 'text', 'picked', 'choice', 'check', 'slider', 'file' or ''. @type {(el: Element) => string} */
export function kindOf(el) {
  const role = roleOf(el);
  if (el instanceof HTMLInputElement && el.type in PICKED) return 'picked';
  if (el instanceof HTMLInputElement && el.type === 'file') return 'file';
  if (CHECKABLE.has(role)) return 'check';
  if (isNativeField(el) && !UNTYPED.has(el.type)) return role === 'combobox' && el.readOnly ? 'choice' : 'text';
  if (isEditor(el) || ('editContext' in el && el.editContext)) return 'text';
  if (role === 'slider' || role === 'spinbutton') return 'slider';
  if (role === 'combobox' || role === 'listbox' || role === 'radiogroup') return 'choice';
  return FIELDS.has(role) ? 'text' : '';
}

/** @type {(el: Element) => void} */
export function requireWritable(el) {
  if (isReadOnly(el))
    throw new Refusal('read_only', `${mention(el)} is read-only`, 'if it opens a picker, click it and choose there', true);
}

/** A mask for amounts may keep its own number, count only keys towards it, and show other text until the field is left.
 * @type {(el: Element, text: string) => boolean} */
export function wantsKeys(el, text) {
  if (!(el instanceof HTMLInputElement) || !/^-?[\d.,]{0,30}$/.test(text)) return false;
  hearNews();
  return keyed.has(el);
}

/** Whether typing in the field is likely to bring suggestions. @type {(el: Element) => boolean} */
export const suggests = (el) =>
  /combobox|searchbox/.test(roleOf(el)) || selects(el, '[aria-autocomplete],[aria-controls],[aria-haspopup],[autocomplete=off]');

/** @type {(el: Element) => void} */
export function focus(el) {
  const active = focused();
  if (!holds(el, active) && (el instanceof HTMLElement || el instanceof SVGElement)) el.focus({ preventScroll: true });
  // A frame that does not have the focus gets no keys, whatever its own active element is.
  else if (!document.hasFocus() && active instanceof HTMLElement) {
    window.focus();
    active.focus({ preventScroll: true });
  }
  if (!holds(el, focused())) throw new Refusal('no_effect', `${mention(el)} does not take the focus`, 'click it instead', true);
}

/** Selects all of a field, or puts the caret after it. Returns false if that takes a key. @type {(el: Element, all: boolean) => boolean} */
export function placeCaret(el, all) {
  // A code editor's field holds only a window on its text, and editors keep their own idea of the selection.
  if (!(el instanceof HTMLInputElement)) return false;
  if (all) el.select();
  else if (el.selectionStart === null) return false;
  else el.setSelectionRange(el.value.length, el.value.length);
  return true;
}

/** @type {(el: Element) => void} */
export function announceChange(el) {
  el.dispatchEvent(new Event('input', { bubbles: true, composed: true }));
  el.dispatchEvent(new Event('change', { bubbles: true }));
}

/** The value that a date, time, colour or range input would hold for this text. @type {(input: HTMLInputElement, text: string) => string} */
export function pickedValue(input, text) {
  const trial = /** @type {HTMLInputElement} */ (document.createElement('input'));
  for (const name of ['type', 'min', 'max', 'step']) if (input.hasAttribute(name)) trial.setAttribute(name, input.getAttribute(name) ?? '');
  if (input.type === 'range' && !input.min) trial.defaultValue = input.defaultValue;
  const wanted = text.trim();
  trial.value = wanted;
  const fits =
    { range: wanted !== '' && Number(trial.value) === Number(wanted), color: /^#[0-9a-f]{6}$/i.test(wanted) }[input.type] ??
    (trial.value !== '' || wanted === '');
  if (fits) return trial.value;
  const form =
    input.type === 'range'
      ? `a number from ${input.min || 0} to ${input.max || 100} in steps of ${input.step || 1}`
      : `the form ${PICKED[input.type]}`;
  throw new Refusal('invalid_value', `${mention(input)} cannot take ${cite(text)}`, `give ${form}`);
}

/** Refuses text that the field would cut or drop. @type {(el: Element, text: string) => void} */
export function requireFit(el, text) {
  if (!isNativeField(el)) return;
  /** @type {(why: string, next: string) => Refusal} */
  const refusal = (why, next) => new Refusal('invalid_value', `${mention(el)} ${why}`, next);
  if (el.maxLength >= 0 && text.length > el.maxLength)
    throw refusal(`takes at most ${el.maxLength} characters, not ${text.length}`, 'shorten the text');
  if (el.type === 'number' && !Number.isFinite(Number(text))) throw refusal('takes only a number', 'give one such as 12 or 3.5');
  if (el instanceof HTMLInputElement && /[\r\n]/.test(text)) throw refusal('takes only one line', 'leave out the line breaks');
}

/** @type {(el: Element) => string} */
export const readField = (el) => (isNativeField(el) ? el.value : shownValue(el, roleOf(el)));

const IN_PARTS = /^\d{1,4} ?[/:] ?\d{1,4}(?!\d)|^\d{1,4}([.-])\d\d?\1\d{1,4}(?![\d.-])|^\d{1,3}(?:\.\d{1,3}){3}$/;

/** A phone's or a card's marks mean nothing, unlike those in 1/2, 10-20 and 10.0.0.1. @type {(text: string) => boolean} */
const isLongNumber = (text) =>
  /^[\d\s()+./-]+$/.test(text) && (text.replace(/\D/g, '').length > 4 || !/\d[./-]\d/.test(text)) && !/\.\d\./.test(text);

/** Whether the field shows the text, give or take the way in which the page formats it. @type {(value: string, text: string) => boolean} */
export function agrees(value, text) {
  if (fold(value) === fold(text)) return true;
  const [shown, given] = [amountOf(value), amountOf(text)];
  // 1234 and 12.34 have the same digits, so amounts are compared as amounts. The page may add a unit.
  if (shown && given && (/[.,-]/.test(value + text) || shown.unit !== given.unit))
    return shown.number === given.number && (given.unit ? shown.unit === given.unit : !/\p{L}\s+\p{L}/u.test(value));
  // So do 1/1/2031 and 11/20/31, so dates, times and network addresses are compared part by part.
  const [shownParts, givenParts] = [value, text].map((of) => of.match(/\d+/g)?.map(Number) ?? []);
  if (shownParts.length > 1 && givenParts.length > 1 && [value, text].some((of) => IN_PARTS.test(of.trim())))
    return `${shownParts}` === `${givenParts}` && fold(value).replace(/\P{L}/gu, '') === fold(text).replace(/\P{L}/gu, '');
  const letters = (/** @type {string} */ of) => fold(of).replace(/[\s\p{P}\p{Sc}+]/gu, '');
  // A mask may add marks of its own, but those that were given must not just vanish.
  return letters(value) === letters(text) && (text === '' || value.length >= text.length || isLongNumber(text));
}

/** @type {(el: Element, text: string) => Refusal} */
export function mismatch(el, text) {
  const what = isSecret(el) ? 'did not keep the text' : `holds ${cite(readField(el))}, not ${cite(text)}`;
  return new Refusal('no_effect', `${mention(el)} ${what}`, 'the page changed or refused the value; try the form that it expects');
}

/** Whether a value shows what was typed after `was`. A mask may have formatted it, and a comma made a tag of its start.
 * @type {(value: string, was: string, typed: string) => boolean} */
export function showsTyped(value, was, typed) {
  const letters = (/** @type {string} */ text) => fold(text).replace(/[^\p{L}\p{N}]/gu, '');
  if (fold(value).includes(fold(typed)) || (letters(typed) === fold(typed) && letters(value).includes(letters(typed)))) return true;
  return [was + typed, typed, typed.split(/[,;]/).at(-1) ?? ''].some((text) => agrees(value, text));
}

/** The value with which each field has been told of a change. @type {WeakMap<EventTarget, string>} */
const committed = new WeakMap();

/** @type {(event: Event) => void} */
function dropRepeat(event) {
  const field = /** @type {HTMLInputElement} */ (event.target);
  if (event.isTrusted && committed.get(field) === field.value) event.stopImmediatePropagation();
  if (event.isTrusted) committed.delete(field);
}

/** Fires the change that the browser would hold back until the focus leaves, and keeps that one from repeating it.
 * @type {(field: HTMLInputElement | HTMLTextAreaElement) => void} */
export function commit(field) {
  committed.set(field, field.value);
  field.getRootNode().addEventListener('change', dropRepeat, true);
  field.dispatchEvent(new Event('change', { bubbles: true }));
}
