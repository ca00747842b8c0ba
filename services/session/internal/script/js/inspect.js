// Facts about one element.
import { boxesOf, surfaceOf } from './aim.js';
import { attr, drawnText, selects } from './dom.js';
import { fieldOf, readField } from './fields.js';
import { Refusal } from './markup.js';
import { FIELDS, roleOf } from './roles.js';
import { checkedOf, isDisabled, isNativeField, isSecret, MASK, shownText } from './states.js';
import { held, isShown, mention } from './targets.js';

/** @type {(el: Element) => string} */
function htmlOf(el) {
  // Frameworks copy what is typed into the value attribute. The copy is made where nothing loads or runs.
  if (!selects(el, '[type=password],:has([type=password])')) return el.outerHTML;
  const copy = document.implementation.createHTMLDocument().importNode(el, true);
  for (const field of [copy, ...copy.querySelectorAll('*')])
    if (selects(field, '[type=password][value]')) field.setAttribute('value', MASK);
  return copy.outerHTML;
}

/** @type {(el: Element) => string} */
function fieldValue(el) {
  const field = fieldOf(el);
  if (field instanceof HTMLSelectElement) return [...field.selectedOptions].map((option) => option.value).join();
  if (!isNativeField(field) && !FIELDS.has(roleOf(field)))
    throw new Refusal('wrong_element', `${mention(el)} has no value`, 'dom-text gives its text');
  const value = readField(field);
  return value && isSecret(field) ? MASK : value;
}

/** @type {Record<string, (el: Element, name: string) => unknown>} */
export const facts = {
  html: htmlOf,
  text: (el) => (el instanceof HTMLElement && !el.shadowRoot ? drawnText(el) : shownText(el)),
  attr: (el, name) => (name.toLowerCase() === 'value' && isSecret(el) && attr(el, name) ? MASK : attr(el, name)),
  value: fieldValue,
  attached: () => true,
  visible: isShown,
  enabled: (el) => !isDisabled(el),
  checked(el) {
    const state = checkedOf(fieldOf(el));
    if (state === null)
      throw new Refusal('wrong_element', `${mention(el)} cannot be checked`, 'choose a checkbox, a radio button or a switch');
    return state === true;
  },
  corners: (el) =>
    boxesOf(surfaceOf(el)).flatMap(({ left, top, right, bottom }) => [left, right].flatMap((x) => [top, bottom].map((y) => ({ x, y })))),
  hold(el) {
    held.el = el;
    return true;
  },
};
