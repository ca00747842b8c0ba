// The page's part in each action. Go sends the real input between these steps.
import { aim, FRAMED, reveal, surfaceOf } from './aim.js';
import { chooseNative, findOption, missingOption, noteClosedState, shows } from './choices.js';
import { attr, focused, holds, queryAll, selects, shadowOf } from './dom.js';
import {
  announceChange,
  fieldOf,
  focus,
  kindOf,
  pickedValue,
  placeCaret,
  readField,
  requireFit,
  requireWritable,
  suggests,
  wantsKeys,
} from './fields.js';
import { verdict } from './guard.js';
import { guardKeys } from './guard-keys.js';
import { guardPointer } from './guard-pointer.js';
import { droppable, frameIds } from './hints.js';
import { Refusal } from './markup.js';
import { baseline, current } from './model.js';
import { findPhrase, selectPhrase } from './phrases.js';
import { beginAction } from './quiet.js';
import { acted, describe, entryOf, liveEntries } from './refs.js';
import { CONTROLS, roleOf } from './roles.js';
import { chooseScroller, holderOf, move, positionOf, searchStep } from './scroll.js';
import { scrollerOf } from './scrollers.js';
import { checkedOf, isDisabled, isNativeField, isReadOnly, isSecret, sliderValue } from './states.js';
import { dropSubject, engage, requireSubject, subject } from './subject.js';
import { held, isShown, mention } from './targets.js';

/** @import {Target} from './targets.js' */
/** @import {Wish} from './choices.js' */

/** @type {(el: Element, what: string, next: string) => Refusal} */
const wrong = (el, what, next) => new Refusal('wrong_element', `${mention(el)} ${what}`, next);

/** @typedef {{target: Target, stay?: boolean}} Aimed */

/** @type {{el: Element, entry?: import('./refs.js').Entry} | undefined} */
let pressed;

/** The one control that a component draws, which a selector for the component means. @type {(el: Element) => Element} */
function controlOf(el) {
  const root = entryOf(el) ? undefined : shadowOf(el);
  const controls = root ? liveEntries().filter((entry) => root.contains(entry.el)) : [];
  return (controls.length === 1 && controls[0].el) || el;
}

export const steps = {
  /** Starts an action that has no element. */
  begin() {
    baseline();
    beginAction();
    dropSubject();
  },

  /** @param {Aimed & {hover?: boolean, resumed?: boolean, dragged?: boolean, relaxed?: boolean, plain?: boolean}} options */
  point({ target, stay, ...guarding }) {
    const el = engage(target, controlOf);
    const { surface, points, scrolled } = aim(el, { passive: guarding.hover, stay });
    beginAction();
    guardPointer(el, surface, guarding);
    pressed = { el, entry: entryOf(el) };
    return { points, scrolled };
  },

  /** Holds the element that was last aimed at, or what the page has drawn for it, and says whether there is one. */
  regain() {
    current();
    const el = pressed?.el.isConnected ? pressed.el : pressed?.entry?.el;
    held.el = el?.isConnected && isShown(el) ? el : null;
    // A suggestion is taken at the press, since leaving the field closes its list.
    if (held.el || !pressed || verdict.answered) return held.el !== null;
    const cause = `${pressed.entry ? describe(pressed.entry) : 'the element'} left the page under the press, and got no click`;
    throw new Refusal('no_effect', cause, 'look at what the page shows now');
  },

  /** Says where a checkbox stands. @param {Aimed} options */
  examine({ target }) {
    const el = engage(target, fieldOf);
    return { checked: checkedOf(el), radio: /radio/.test(roleOf(el)) };
  },

  /**
   * Focuses a field for typing. A picker, whose popup no input event reaches, gets its value here.
   * @param {Aimed & {text?: string, replace?: boolean, anything?: boolean}} options
   */
  enter({ target, text, replace = false, anything = false }) {
    const el = engage(target, fieldOf);
    const kind = kindOf(el);
    if (text !== undefined && kind !== 'text' && kind !== 'picked') {
      if (kind === '' || kind === 'file')
        throw wrong(el, 'is not a field that takes a value', kind ? 'use upload' : 'click it, or choose a field');
      return { kind };
    }
    if (!anything && (kind === '' || kind === 'file' || kind === 'check')) throw wrong(el, 'takes no text', 'choose a field, or use press');
    if (isDisabled(el)) throw new Refusal('disabled', `${mention(el)} is disabled`, 'do first what the page requires to enable it', true);
    if (!anything && kind === 'picked' && text === undefined) throw wrong(el, 'takes its value whole, not key by key', 'use fill');
    // Login forms keep autofill out with a field that is read-only until it has the focus.
    if (isReadOnly(el) && /readonly/i.test(attr(el, 'onfocus') ?? '')) focus(el);
    if (!anything && kind !== 'choice') requireWritable(el);
    const picked = kind === 'picked' && text !== undefined && el instanceof HTMLInputElement ? pickedValue(el, text) : undefined;
    if (text !== undefined && kind === 'text') requireFit(el, text);
    // Keys need no spot that is free of the controls inside.
    const { points, scrolled } = aimAtField(el, true);
    if (subject) subject.was = readField(el);
    return {
      kind,
      points,
      scrolled,
      picked,
      was: readField(el),
      secret: isSecret(el),
      wantsKeys: text !== undefined && wantsKeys(el, text),
      ...(FRAMED || scrolled ? {} : steps.focus({ replace, picked, anything })),
    };
  },

  /** The second half of `enter`. In a child frame it waits until the frames around have been checked.
   * @param {{replace?: boolean, picked?: string, anything?: boolean}} options */
  focus({ replace = false, picked, anything }) {
    const el = requireSubject();
    const hadFocus = holds(el, focused());
    beginAction();
    focus(el);
    if (picked !== undefined && el instanceof HTMLInputElement && el.value !== picked) {
      el.value = picked;
      announceChange(el);
    }
    guardKeys(el);
    const keepsCaret = anything || (!replace && hadFocus && !(el instanceof HTMLInputElement) && getSelection()?.isCollapsed === false);
    return { focused: true, caretPlaced: keepsCaret || picked !== undefined || placeCaret(el, replace), suggests: suggests(el) };
  },

  /** Guards keys that go wherever the focus is. Names the child frame that has it, if one does. */
  listen() {
    steps.begin();
    const active = focused();
    const entry = active && entryOf(active);
    if (entry) acted.add(entry);
    guardKeys(null);
    return {
      frame: (active && frameIds.get(active)) ?? '',
      kind: active ? kindOf(active) : '',
      secret: Boolean(active && isSecret(active)),
    };
  },

  /** @param {Aimed & {wishes: Wish[], cleared?: boolean}} options `cleared`: the frames around have been checked */
  choose({ target, wishes, cleared }) {
    const el = engage(target, fieldOf);
    if (el instanceof HTMLSelectElement) {
      const { points, scrolled } = aimAtField(el);
      if ((FRAMED || scrolled) && !cleared) return { native: true, points, scrolled };
      beginAction();
      return { native: true, labels: chooseNative(el, wishes) };
    }
    if (el instanceof HTMLInputElement && el.list) throw wrong(el, 'takes any text, and only suggests its options', 'use fill');
    if (
      kindOf(el) !== 'choice' &&
      !selects(el, '[aria-haspopup],[aria-expanded],[role=combobox],[role=tree],[aria-autocomplete],[autocomplete=off]') &&
      entryOf(el)?.role !== 'clickable'
    ) {
      throw wrong(el, 'is not a list to choose from', 'click it, and then the option that appears');
    }
    noteClosedState(el);
    const isList = /listbox|radiogroup|tree/.test(roleOf(el));
    const multiple = attr(el, 'aria-multiselectable') === 'true';
    if (isList && !multiple && wishes.length > 1)
      throw new Refusal('invalid_value', `${mention(el)} takes one option, not ${wishes.length}`, 'give one, in quotes if it has spaces');
    const editable = kindOf(el) === 'text' && !isReadOnly(el);
    // Text that was only typed into a combobox has not been chosen.
    const already = !isList && wishes.every(({ text }) => shows(el, text)) && !(editable && readField(el));
    return { native: false, editable, already, isList };
  },

  /** @param {{wish: Wish, seek?: 'top' | 'next' | '', insist?: boolean}} options */
  option({ wish, seek = '', insist }) {
    current(true);
    const el = requireSubject();
    const { option, ...state } = findOption(el, wish, seek);
    if (!option && insist) throw missingOption(el, wish);
    held.el = option ?? null;
    return { ...state, found: Boolean(option) };
  },

  /** @param {Aimed & {text: string, nth: number, cleared?: boolean}} options */
  selectText({ target, text, nth, cleared }) {
    const phrase = findPhrase(engage(target), text, nth);
    const { points, scrolled } = isNativeField(phrase.holder) ? aimAtField(phrase.holder) : aim(phrase.holder, { passive: true });
    if ((FRAMED || scrolled) && !cleared) return { points, scrolled };
    beginAction();
    selectPhrase(phrase);
    return { selected: true };
  },

  slider() {
    const el = requireSubject();
    const bound = (/** @type {string} */ name) => (attr(el, name) === null ? null : Number(attr(el, name)));
    return { now: sliderValue(el), min: bound('aria-valuemin'), max: bound('aria-valuemax') };
  },

  /** Finds the input that takes an element's files, and holds it. @param {Aimed & {count: number}} options */
  files({ target, count }) {
    const el = engage(target);
    const inputs = queryAll('input[type=file]').filter((input) => holds(el, input));
    const input = el instanceof HTMLLabelElement && el.control ? el.control : inputs.length === 1 ? inputs[0] : null;
    if (!(input instanceof HTMLInputElement) || input.type !== 'file')
      return { direct: false, tryDrop: droppable.has(el) || !CONTROLS.has(roleOf(el)) };
    if (isDisabled(input))
      throw new Refusal('disabled', `${mention(el)} is disabled`, 'do first what the page requires to enable it', true);
    if (count > 1 && !input.multiple) throw new Refusal('invalid_value', `${mention(el)} takes one file, not ${count}`, 'upload one');
    if (isShown(el)) aim(el, { passive: true });
    beginAction();
    held.el = input;
    return { direct: true };
  },

  /** @param {{target?: Target, until?: string, again?: boolean} & import('./scroll.js').Move} options */
  scroll({ target, until, again, ...wish }) {
    if (!again) {
      const el = target ? engage(target) : null;
      steps.begin();
      const strip = until && el && !wish.dy && scrollerOf(el, true) === el && scrollerOf(el, false) !== el;
      held.el = chooseScroller(el, Boolean(strip || (wish.dx && !wish.dy)));
    }
    const box = held.el?.isConnected ? held.el : chooseScroller(null, false);
    const holder = until ? holderOf(box, until) : null;
    if (holder) reveal(holder, 'center');
    const moved = !holder && move(box, until ? searchStep(box, wish) : wish);
    return { moved, found: Boolean(holder), ...positionOf(box), page: box === document.scrollingElement };
  },

  /** @param {Aimed} options */
  reveal({ target }) {
    const el = engage(target);
    if (!isShown(el)) throw new Refusal('not_visible', `${mention(el)} is not visible`, 'open the menu or section that holds it', true);
    beginAction();
    return { scrolled: reveal(surfaceOf(el), 'center') };
  },
};

/** A field is often covered by its own placeholder or floating label, which a person types through.
 * @type {(el: Element, passive?: boolean) => {points: import('./aim.js').Point[], scrolled: boolean}} */
function aimAtField(el, passive = false) {
  try {
    return aim(el, { passive });
  } catch (refusal) {
    const own = el.getBoundingClientRect();
    for (
      let up = el.parentElement, depth = 0;
      up && depth < 3 && refusal instanceof Refusal && refusal.fail.code === 'covered';
      up = up.parentElement, depth++
    ) {
      if (up.getBoundingClientRect().height > own.height + 48) break;
      try {
        return aim(up, { passive: true, stay: true });
      } catch {
        // the wrapper is covered too
      }
    }
    throw refusal;
  }
}
