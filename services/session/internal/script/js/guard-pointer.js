// Judges the pointer's input for the guard.
import { pointer, reachesTarget } from './aim.js';
import { contextOf, forgetRows } from './context.js';
import { allText, closest, elementAt, focused, holds } from './dom.js';
import { kindOf, readField } from './fields.js';
import { cancel, stand, verdict } from './guard.js';
import { isDisabled } from './states.js';
import { changed, flushMutations, isUnchangedSince } from './watch.js';

const PRESSES = new Set(['pointerdown', 'mousedown']);

/** @type {(el: Element) => string} */
function meaningOf(el) {
  forgetRows();
  return `${allText(el).slice(0, 300)}\n${contextOf(el, '').text}`.replace(/\d+(?::\d+|\s?m?s\b)+/g, '');
}

function valueAtFocus() {
  const active = focused();
  return active && kindOf(active) === 'text' ? readField(active) : '';
}

/** @type {(el: Element) => string} */
function positionOf(el) {
  const { x, y } = el.getBoundingClientRect();
  return `${x} ${y}`;
}

/**
 * Guards a press on an element, or with `hover` only watches the pointer come.
 * With `resumed`, the page has had the press already and gets only the release. `plain` is set for one click of the left button.
 * @type {(el: Element, surface: Element, options: {hover?: boolean, resumed?: boolean, dragged?: boolean, relaxed?: boolean, plain?: boolean}) => void}
 */
export function guardPointer(el, surface, { hover, resumed, dragged, relaxed, plain }) {
  const [meaning, count] = [meaningOf(el), changed.count];
  let pressedAt = '';
  let released = false;
  /** @type {MouseEvent | undefined} */
  let press;
  /** @type {Element | null} */
  let pressed = null;
  /** The page's handlers of the press left the element as it was, and the browser went on to take the focus from a field. */
  let leftField = false;
  /** Only a plain click can be owed. @type {{count: number, value: string} | undefined} */
  let atPress;
  const under = (/** @type {MouseEvent} */ { clientX, clientY }) => elementAt(clientX, clientY);
  const hits = (/** @type {MouseEvent} */ event) => reachesTarget(el, surface, under(event), hover);
  const takesClick = (/** @type {MouseEvent} */ event) => el.isConnected && !isDisabled(el) && (hits(event) || holds(el, under(event)));
  const isTwin = (/** @type {Element} */ at) => at.localName === el.localName && allText(at) === allText(el);

  /** @type {(event: MouseEvent) => void} */
  function judgeRelease(event) {
    // The browser sends no click if what was pressed has been drawn anew.
    const redrawn = !pressed?.isConnected && (hits(event) || closest(under(event), isTwin) !== null);
    verdict.unclicked = Boolean(plain) && (redrawn || (leftField && !takesClick(event)));
    // An element that the press has removed or covered has done its job. One that it has pushed aside has not.
    verdict.slipped = verdict.unclicked || (surface.checkVisibility() && positionOf(surface) !== pressedAt && !hits(event));
  }

  /** @type {(event: Event) => void} */
  function judge(event) {
    if (!(event instanceof MouseEvent)) return;
    const { type } = event;
    if (hover || type === 'pointermove') {
      if (hover && type === 'pointermove') Object.assign(verdict, { arrived: hits(event), missed: !hits(event) });
      return;
    }
    if (type === 'mousedown') press = event;
    if (!verdict.arrived && !verdict.missed) {
      flushMutations();
      const same = el.isConnected && (relaxed || changed.count === count || meaningOf(el) === meaning);
      verdict[same && hits(event) ? 'arrived' : 'missed'] = true;
      pressedAt = positionOf(surface);
      if (plain) atPress = { count: changed.count, value: valueAtFocus() };
      const [target] = event.composedPath();
      pressed = target instanceof Element ? target : null;
      Object.assign(pointer, { x: event.clientX, y: event.clientY });
    } else if (type === 'pointerup' && verdict.arrived && !released && !dragged) {
      released = true;
      judgeRelease(event);
    }
    if (verdict.missed || verdict.slipped || (resumed && !released && PRESSES.has(type))) cancel(event);
  }

  stand(judge, (event) => {
    const [field] = event.composedPath();
    if (!atPress || !press || press.eventPhase !== Event.NONE || press.defaultPrevented || released || leftField) return;
    // A field that is pressed needs only the focus, and may answer that by opening something over itself.
    if (!(field instanceof Element) || !kindOf(field) || /text|picked|choice/.test(kindOf(el))) return;
    leftField = takesClick(press);
    flushMutations();
    const edited = kindOf(field) === 'text' && readField(field) !== atPress.value;
    verdict.answered = edited || (changed.count !== atPress.count && isUnchangedSince(el, atPress.count));
  });
}

/** Guards a frame that the input is meant to pass through. */
export function guardPassage() {
  stand((event) => {
    if (!(event instanceof MouseEvent) || event.type === 'pointermove') return;
    verdict.missed = true;
    cancel(event);
  });
}
