// Judges the keyboard's input for the guard.
import { focused, holds } from './dom.js';
import { cancel, stand, verdict } from './guard.js';
import { entryOf } from './refs.js';
import { isNativeField, isSecret } from './states.js';
import { changed } from './watch.js';

// A field this narrow holds one part of a code.
const WIDEST_BOX = 80;

/** Whether the rest of a text may go where the page has moved the focus: to the next box of a code or a card number,
 * or to a field that has come in the first one's place. @type {(from: HTMLInputElement | HTMLTextAreaElement, to: Element | null) => boolean} */
function takesTheRest(from, to) {
  if (!to || (isSecret(from) && !isSecret(to))) return false;
  const isBox = from.offsetWidth < WIDEST_BOX || (from.value.length <= 1 && from.clientWidth === to.clientWidth);
  const full = from.maxLength > 0 ? from.value.length >= from.maxLength : isBox;
  return full || !from.checkVisibility() || !entryOf(to);
}

/** Guards keys meant for an element. @type {(el: Element | null) => void} */
export function guardKeys(el) {
  let field = el && isNativeField(el) ? el : null;
  stand((event) => {
    if (event instanceof MouseEvent) return;
    const active = focused();
    if (!verdict.arrived && !verdict.missed) verdict[!el || holds(el, active) ? 'arrived' : 'missed'] = true;
    else if (field && field !== active && event.type !== 'keyup' && verdict.arrived && !verdict.slipped) {
      verdict.slipped = !takesTheRest(field, active);
      field = active && isNativeField(active) ? active : null;
    }
    // These keys are meant to move the focus.
    if (event instanceof KeyboardEvent && (event.key === 'Tab' || event.key === 'Enter')) field = null;
    if (event.type === 'beforeinput' || event.type === 'keydown') changed.byTyping = field !== null;
    if (verdict.missed || verdict.slipped) cancel(event);
  });
}
