// Lists to choose from: the native select, and ARIA comboboxes and listboxes.
import { attr, closest, holds, parentOf, queryAll } from './dom.js';
import { announceChange, readField } from './fields.js';
import { cite, fold, Refusal, squash } from './markup.js';
import { nameOf } from './names.js';
import { entryOf, liveEntries } from './refs.js';
import { roleOf } from './roles.js';
import { scrollerOf } from './scrollers.js';
import { checkedOf, isDisabled, isNativeField, optionsOf, shownText } from './states.js';
import { mention } from './targets.js';
import { isVisible } from './visibility.js';

/** @typedef {{text: string, byValue?: boolean}} Wish */

/** @type {(option: Element) => string} */
const labelOf = (option) =>
  option instanceof HTMLOptionElement ? squash(option.label) : entryOf(option)?.name || nameOf(option, 'option').name;

/** The options that fit best: by label as a person would, and only then by value. @type {(options: Element[], wish: Wish) => Element[]} */
function fitting(options, { text, byValue }) {
  /** @type {(option: Element) => boolean} */
  const hasValue = (option) =>
    (option instanceof HTMLOptionElement ? option.value : (attr(option, 'value') ?? attr(option, 'data-value'))) === text;
  /** @type {((option: Element) => boolean)[]} */
  const tests = [
    (option) => labelOf(option) === squash(text),
    (option) => fold(labelOf(option)) === fold(text) || fold(shownText(option)) === fold(text),
  ];
  for (const test of byValue ? [hasValue, ...tests] : [...tests, hasValue]) {
    const found = options.filter(test);
    if (found.length) return found;
  }
  return [];
}

/** @type {(el: Element, options: Element[], wish: Wish, mayPass: boolean) => Refusal} */
function noSuchOption(el, options, { text }, mayPass) {
  const labels = options.map(labelOf);
  const similar = labels.filter((one) => fold(one).includes(fold(text).slice(0, 4)));
  const listed = (similar.length ? similar : labels).slice(0, 15).map(cite).join(', ');
  return new Refusal(
    'no_match',
    `${mention(el)} has no option ${cite(text)}`,
    listed ? `it offers ${listed}` : 'it shows no options; click it and look',
    mayPass,
  );
}

/** Chooses in a native select, whose popup no input event reaches. Returns the labels. @type {(select: HTMLSelectElement, wishes: Wish[]) => string[]} */
export function chooseNative(select, wishes) {
  if (wishes.length > 1 && !select.multiple)
    throw new Refusal('invalid_value', `${mention(select)} takes one option, not ${wishes.length}`, 'give one, in quotes if it has spaces');
  const options = [...select.options];
  const clears = select.multiple && wishes.length === 1 && wishes[0].text === '';
  const chosen = (clears ? [] : wishes).map((wish) => {
    const found = fitting(options, wish);
    if (!found.length) throw noSuchOption(select, options, wish, true);
    const usable = /** @type {HTMLOptionElement[]} */ (found.filter((option) => !isDisabled(option) && !option.hasAttribute('hidden')));
    if (!usable.length) throw new Refusal('disabled', `option ${cite(wish.text)} of ${mention(select)} is disabled`, 'choose another');
    if (new Set(usable.map((option) => option.value)).size > 1) {
      throw new Refusal(
        'ambiguous_target',
        `${mention(select)} has ${usable.length} options ${cite(wish.text)}`,
        `choose with --values: ${usable.map((option) => cite(option.value)).join(', ')}`,
      );
    }
    return usable[0];
  });
  if (options.some((option) => option.selected !== chosen.includes(option))) {
    select.focus({ preventScroll: true });
    if (select.multiple) for (const option of options) option.selected = chosen.includes(option);
    else select.selectedIndex = chosen[0].index;
    announceChange(select);
  }
  return options.filter((option) => chosen.includes(option)).map(labelOf);
}

/** The controls that were visible before a list was opened. @type {WeakSet<Element>} */
let before = new WeakSet();

let valueBefore = '';

/** @type {(list: Element) => void} */
export function noteClosedState(list) {
  valueBefore = readField(list) || shownText(list);
  before = new WeakSet(liveEntries().flatMap(({ el }) => (el && isVisible(el) ? [el] : [])));
}

/** The widget's options that a person can see: its own, or else the controls that opening it has brought.
 * @type {(el: Element) => Element[]} */
function visibleOptions(el) {
  const own = optionsOf(el).filter(isVisible);
  if (own.length || roleOf(el) === 'listbox') return own;
  return liveEntries().flatMap((entry) =>
    entry.el && entry.el !== el && entry.role !== 'listbox' && !before.has(entry.el) && isVisible(entry.el) ? [entry.el] : [],
  );
}

/** @type {(option: Element) => boolean} */
const isChosen = (option) => attr(option, 'aria-selected') === 'true' || checkedOf(option) === true;

/** Whether the closed widget shows the label. @type {(el: Element, text: string) => boolean} */
export function shows(el, text) {
  const wanted = fold(text);
  const value = fold(readField(el));
  if (value === wanted || value.split(/\s*[,;]\s*/).includes(wanted)) return true;
  if (value && !el.firstElementChild) return false;
  // Widgets draw their value beside an empty input, as text or as tags.
  let depth = 0;
  const isValue = (/** @type {Element} */ at) =>
    fold(shownText(at)) === wanted && !closest(at, (up) => /option|listbox|menu/.test(roleOf(up))) && isVisible(at);
  const others = queryAll('[role=combobox],select,input:not([type=hidden],[aria-hidden=true])').filter(
    (other) => other !== el && !holds(el, other),
  );
  let box = el;
  for (
    let up = value ? null : parentOf(el);
    up && depth++ < 3 && !others.some((other) => holds(/** @type {Element} */ (up), other)) && up.getBoundingClientRect().height < 120;
    up = parentOf(up)
  )
    box = up;
  return [box, ...box.querySelectorAll('*')].slice(0, 200).some(isValue);
}

/** Looks for an option. With `seek`, scrolls a long list on by a screen if it is not there.
 * @type {(el: Element, wish: Wish, seek: 'top' | 'next' | '') => {option?: Element, chosen?: boolean, open: boolean, moved?: boolean, label?: string}} */
export function findOption(el, wish, seek) {
  const options = visibleOptions(el);
  const found = fitting(options, wish);
  if (found.length > 1)
    throw new Refusal('ambiguous_target', `${mention(el)} has ${found.length} options ${cite(wish.text)}`, 'click the one that you mean');
  // In a combobox, aria-selected may mark only the highlighted option.
  if (found.length)
    return {
      option: found[0],
      // Its name may hold a hint that its style draws, which the chosen value will not.
      label: fold(shownText(found[0])) === fold(wish.text) ? shownText(found[0]) : labelOf(found[0]),
      open: true,
      chosen: isChosen(found[0]) && (roleOf(el) !== 'combobox' || shows(el, labelOf(found[0]))),
    };
  const list = seek && options.length ? scrollerOf(options[0], false) : null;
  if (!list) return { open: options.length > 0 };
  const from = list.scrollTop;
  list.scrollTo({ top: seek === 'top' ? 0 : from + list.clientHeight * 0.9, behavior: 'instant' });
  return { open: true, moved: seek === 'top' || list.scrollTop !== from };
}

/** @type {(el: Element, wish: Wish) => Refusal} */
export const missingOption = (el, wish) => noSuchOption(el, visibleOptions(el), wish, false);

/** @type {(el: Element, text: string) => boolean} */
export function hasChosen(el, text) {
  if (el instanceof HTMLSelectElement) return [...el.selectedOptions].some((option) => labelOf(option) === text);
  const marked = fitting(optionsOf(el), { text }).some(isChosen);
  if (/listbox|radiogroup|tree/.test(roleOf(el))) return marked;
  // Text that was typed to filter the list is no choice while the option still waits to be picked.
  if (isNativeField(el) && !el.readOnly && !marked && fold(el.value) === fold(text) && fitting(visibleOptions(el), { text }).length)
    return false;
  const value = readField(el) || shownText(el);
  return (
    shows(el, text) ||
    (value !== valueBefore && fold(value).includes(fold(text))) ||
    (marked && optionsOf(el).some((option) => closest(option, (at) => attr(at, 'aria-multiselectable') === 'true')))
  );
}
