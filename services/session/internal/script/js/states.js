// The states and the value of a control.
import { allText, attr, closest, drawnText, queryAll, referenced, selects, textNodes } from './dom.js';
import { doubt } from './doubt.js';
import { fold, quote, quoteValue, shorten, squash } from './markup.js';
import { CHECKABLE, FIELDS, isEditor } from './roles.js';

const LONGEST_VALUE = 2000;
const MOST_OPTIONS = 25;
/** A name this short, such as B or F2, leaves it to the tooltip to say what the control does. */
const TERSE = 3;
export const MASK = '••••••';

/** Inputs whose value is picked rather than typed, with an example of the form it takes. @type {Record<string, string>} */
export const PICKED = {
  date: '2031-04-09',
  time: '14:30',
  'datetime-local': '2031-04-09T14:30',
  month: '2031-04',
  week: '2031-W15',
  color: '#3366cc',
  range: '50',
};

/** @type {(el: Element) => el is HTMLInputElement | HTMLTextAreaElement} */
export const isNativeField = (el) => el instanceof HTMLInputElement || el instanceof HTMLTextAreaElement;

/** The name that each field had when it took a password. @type {WeakMap<Element, string>} */
const passwordFields = new WeakMap();

/** Whether a person sees dots in place of the value, or did until a button showed it. @type {(el: Element) => boolean} */
export function isSecret(el) {
  if (!isNativeField(el)) return false;
  const name = `${el.name} ${el.id} ${el.placeholder}`;
  if (el.type === 'password') passwordFields.set(el, name);
  return passwordFields.get(el) === name || !['none', ''].includes(getComputedStyle(el).getPropertyValue('-webkit-text-security'));
}

/** @type {(el: Element) => boolean} */
export const isDisabled = (el) => selects(el, ':disabled') || closest(el, (at) => attr(at, 'aria-disabled') === 'true') !== null;

/** @type {(el: Element) => boolean} */
export const isReadOnly = (el) => (isNativeField(el) && el.readOnly) || attr(el, 'aria-readonly') === 'true';

/** True, false or 'mixed'; null for what cannot be checked. @type {(el: Element) => boolean | 'mixed' | null} */
export function checkedOf(el) {
  if (el instanceof HTMLInputElement && (el.type === 'checkbox' || el.type === 'radio'))
    return el.indeterminate && el.type === 'checkbox' ? 'mixed' : el.checked;
  const state = attr(el, 'aria-checked') ?? attr(el, 'aria-pressed');
  if (state === null) return CHECKABLE.has(attr(el, 'role') ?? '') ? false : null;
  return state === 'mixed' ? 'mixed' : state === 'true';
}

/** The text drawn in an element, without line breaks. @type {(el: Element) => string} */
export function shownText(el) {
  if (el instanceof HTMLElement && !el.shadowRoot && !el.querySelector('slot') && el.checkVisibility()) return squash(drawnText(el));
  const shown = [...textNodes(el)].filter((text) => text.parentElement?.checkVisibility({ visibilityProperty: true }) ?? true);
  return squash(shown.map((text) => text.data).join(''));
}

/** The value as a person reads it. Secrets are not masked here. @type {(el: Element, role: string) => string} */
export function shownValue(el, role) {
  if (el instanceof HTMLSelectElement) return [...el.selectedOptions].map((option) => squash(option.label)).join(', ');
  if (el instanceof HTMLInputElement && el.type === 'file') return [...(el.files ?? [])].map((file) => file.name).join(', ');
  const spoken = role === 'slider' || role === 'spinbutton' ? attr(el, 'aria-valuetext') : null;
  if (isNativeField(el)) return (role === 'slider' && spoken) || el.value;
  if (el instanceof HTMLProgressElement || el instanceof HTMLMeterElement)
    return attr(el, 'value') === null ? '' : `${el.value} of ${el.max}`;
  if (el instanceof HTMLElement && (isEditor(el) || role === 'textbox')) return editorText(el);
  return spoken ?? attr(el, 'aria-valuenow') ?? (role === 'combobox' && !el.querySelector('input,[role=listbox]') ? shownText(el) : '');
}

/** @type {(el: HTMLElement) => string} */
function editorText(el) {
  // Editors draw their placeholder as content that cannot be edited.
  const placeholder = el.querySelector('[contenteditable=false]');
  if (placeholder && placeholder.textContent === allText(el).replaceAll('\ufeff', '')) return '';
  return drawnText(el)
    .replace(/[\u200b\ufeff]/g, '')
    .replace(/\n{2,}/g, '\n')
    .replace(/^\n|\n$/g, '');
}

/** The options of an ARIA list or combobox that exist now. @type {(el: Element) => Element[]} */
export function optionsOf(el) {
  const options = queryAll('[role=option],[role=menuitem],[role=menuitemradio],[role=menuitemcheckbox],[role=treeitem],[role=radio]');
  const lists = [el, ...referenced(el, 'aria-controls'), ...referenced(el, 'aria-owns')];
  return options.filter((option) => closest(option, (at) => lists.includes(at)));
}

/** @type {(select: HTMLSelectElement | HTMLDataListElement) => string} */
function optionList(select) {
  const labels = [...select.options]
    .filter((option) => !option.hidden && !option.disabled && !option.closest('optgroup')?.disabled)
    .map((option) => shorten(squash(select instanceof HTMLSelectElement ? option.label : option.value), 60));
  const listed = labels.slice(0, MOST_OPTIONS).map((text) => (/^[^|"=]+$/.test(text) ? text : quote(text)));
  if (labels.length > MOST_OPTIONS) listed.push(`… ${labels.length - MOST_OPTIONS} more`);
  return listed.length ? ` options=${listed.join('|')}` : '';
}

/** @type {(el: Element, role: string, name: string) => string} */
function valuePart(el, role, name) {
  const value = shownValue(el, role);
  if (value && isSecret(el)) return ` value=${quote(MASK)}`;
  if (value.length > LONGEST_VALUE)
    return ` value=${quoteValue(shorten(value, LONGEST_VALUE))} (${value.length} characters; dom-value gives all)`;
  if (value) return ` value=${quoteValue(value)}`;
  const placeholder = squash(attr(el, 'placeholder') ?? '');
  return placeholder && fold(placeholder) !== fold(name) ? ` placeholder=${quote(placeholder)}` : '';
}

/** @type {(el: Element) => string} */
function rangePart(el) {
  const native = el instanceof HTMLInputElement;
  const [low, high] = native ? [el.min || '0', el.max || '100'] : [attr(el, 'aria-valuemin'), attr(el, 'aria-valuemax')];
  return low && high ? ` range=${squash(low)}..${squash(high)}` : '';
}

/** What follows a control's name on its line. @type {(el: Element, role: string, name: string) => string} */
export function statesOf(el, role, name) {
  const is = (/** @type {string} */ state) => attr(el, state) === 'true';
  const current = attr(el, 'aria-current');
  let states = current && current !== 'false' ? ' current' : '';
  const expanded = el.localName === 'summary' ? String(el.parentElement?.hasAttribute('open')) : attr(el, 'aria-expanded');
  if (expanded) states += expanded === 'true' ? ' expanded' : role === 'combobox' ? '' : ' collapsed';
  const title = name && name.length <= TERSE ? squash(attr(el, 'title') ?? '') : '';
  if (title.length > name.length) states += ` title=${quote(shorten(title, 80))}`;
  if (role === 'link') return is('aria-disabled') ? `${states} disabled` : states;

  const type = el instanceof HTMLInputElement ? el.type : '';
  if (type === 'password' || type === 'file') states += ` ${type}`;
  else if (type in PICKED && type !== 'range') states += ` type=${type}`;
  const checked = checkedOf(el);
  if (checked) states += checked === 'mixed' ? ' mixed' : CHECKABLE.has(role) || is('aria-checked') ? ' checked' : ' pressed';
  if (is('aria-selected')) states += ' selected';
  if (isDisabled(el)) states += ' disabled';
  if (FIELDS.has(role) && isReadOnly(el)) states += ' readonly';
  if (attr(el, 'required') !== null || is('aria-required')) states += ' required';
  if (is('aria-invalid')) states += ' invalid';
  if (attr(el, 'multiple') !== null || is('aria-multiselectable')) states += ' multiple';
  if (FIELDS.has(role) || type === 'file' || el instanceof HTMLSelectElement) states += valuePart(el, role, name);
  if (role === 'slider') states += rangePart(el);
  const list = el instanceof HTMLSelectElement ? el : el instanceof HTMLInputElement ? el.list : null;
  if (list && list !== el) doubt();
  return list ? states + optionList(list) : states;
}

/** @type {(el: Element) => number} */
export const sliderValue = (el) => Number(attr(el, 'aria-valuenow'));
