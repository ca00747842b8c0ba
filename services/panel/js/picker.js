// The picker: a sheet over the whole page that takes every click, so that pointing at a button does not press it.
import base from '../../../extension/src/pages/style.css';
import { element } from '../../../extension/src/panel/element.js';
import shared from '../../../extension/src/panel/panel.css';
import { isLayer, openLayer, send } from '../../internal/layer/layer.js';
import { describe, nameOf, parentOf, textOf } from './describe.js';
import styles from './picker.css';

/** @typedef {{el: Element, facts: object, box: HTMLElement, row: HTMLElement, note: HTMLTextAreaElement}} Pick */

const MOST_PICKS = 50;
const LONGEST_NOTE = 10_000;
const RECEIPT_MS = 5000;
const SENDING_MS = 20_000;
const MARGIN = 8;
const WHOLE = 'inset:0;width:100vw;height:100vh';

/** @type {(x: number, y: number) => Element | undefined} */
function elementAt(x, y) {
  let hit = document.elementsFromPoint(x, y).find((el) => !isLayer(el));
  for (let inner = hit; inner && (inner === hit || inner.getRootNode() === hit?.shadowRoot); ) {
    hit = inner;
    inner = hit.shadowRoot?.elementsFromPoint(x, y).find((el) => el.getRootNode() === hit?.shadowRoot);
  }
  return hit;
}

/** @type {(box: HTMLElement, el: Element | undefined) => void} */
function cover(box, el) {
  const { left = 0, top = 0, width = 0, height = 0 } = el?.isConnected ? el.getBoundingClientRect() : {};
  box.style.cssText = `left:${left}px;top:${top}px;width:${width}px;height:${height}px`;
  box.classList.toggle('low', top < 22);
  box.hidden = !el?.isConnected;
}

/** @type {Record<string, (el: Element) => Element | null>} */
const MOVES = {
  ArrowUp: parentOf,
  ArrowDown: (el) => (el.shadowRoot ?? el).firstElementChild,
  ArrowLeft: (el) => el.previousElementSibling,
  ArrowRight: (el) => el.nextElementSibling,
};

export class Picker {
  isOpen = true;
  /** @type {Pick[]} */
  #picks = [];
  /** @type {Element | undefined} */
  #aimed;
  /** The keys have moved the aim since the pointer last did. */
  #steered = false;
  #debug = false;
  #onToggle;
  /** Where the scrollers were before the pictures were taken. @type {Map<Element, ScrollToOptions>} */
  #scrolled = new Map();
  #sending = 0;

  #label = element('span', {});
  #aim = element('div', { className: 'box aim', hidden: true }, this.#label);
  #sheet = element('div', {
    id: 'sheet',
    tabIndex: 0,
    role: 'application',
    ariaLabel: 'The page. Arrow keys choose an element, and Enter picks it.',
  });
  #question = element('p', { className: 'asked' });
  #list = element('ol', { className: 'stack' });
  #overall = element('textarea', { id: 'overall', placeholder: 'A note on the whole page (optional)', maxLength: LONGEST_NOTE });
  #problem = element('p', { className: 'problem', role: 'alert' });
  #submit = element('button', { id: 'submit', className: 'primary', disabled: true, onclick: () => this.#send() }, 'Send');
  #card = element(
    'section',
    { className: 'card stack notes', ariaLabel: 'Notes for the agent' },
    element(
      'header',
      { className: 'row' },
      element('h2', { className: 'grow' }, 'Notes for the agent'),
      element('button', { id: 'swap', className: 'small', onclick: () => this.#card.classList.toggle('left') }, 'Move'),
    ),
    this.#question,
    element('p', { className: 'quiet' }, 'Click what you mean. ↑ widens the choice.'),
    this.#list,
    this.#overall,
    this.#problem,
    element('footer', { className: 'row' }, element('button', { id: 'cancel', onclick: () => this.#cancel() }, 'Cancel'), this.#submit),
  );

  /** @param {(open: boolean) => void} onToggle */
  constructor(onToggle) {
    this.#onToggle = onToggle;
    this.#sheet.append(this.#aim);
    this.#overall.ariaLabel = 'A note on the whole page';
    this.#sheet.onpointermove = ({ clientX, clientY }) => {
      this.#aimed = elementAt(clientX, clientY);
      this.#steered = false;
      if (!this.#card.matches(':has(textarea:focus)')) this.#sheet.focus();
    };
    this.#sheet.onclick = ({ clientX, clientY }) => {
      const under = elementAt(clientX, clientY);
      const chosen = this.#steered ? this.#aimed : undefined;
      this.#pick(chosen && under && (chosen.contains(under) || chosen.shadowRoot) ? chosen : under);
    };
    this.#sheet.onkeydown = (event) => this.#steer(event);
    this.#sheet.addEventListener('wheel', (event) => this.#scroll(event), { passive: false });
    this.layer = openLayer({
      name: 'Notes for the agent',
      css: base + shared + styles,
      place: WHOLE,
      wantsFocus: () => true,
      build: (doc) => {
        doc.body.append(this.#sheet, this.#card);
        doc.onkeydown = (event) => this.#onKey(event);
        this.#sheet.focus();
      },
    });
    onToggle(true);
    this.#follow();
  }

  /** @param {{context: string, debug: boolean}} asked */
  ask({ context, debug }) {
    this.#question.textContent = context && `The agent asks: ${context}`;
    this.#debug = debug;
  }

  /** The page may scroll or move at any time. */
  #follow() {
    if (!this.isOpen) return;
    cover(this.#aim, this.#aimed);
    const label = this.#aimed ? nameOf(this.#aimed) : '';
    if (this.#label.textContent !== label) this.#label.textContent = label;
    for (const { box, el } of this.#picks) cover(box, el);
    requestAnimationFrame(() => this.#follow());
  }

  /** @param {WheelEvent} event */
  #scroll(event) {
    if (event.ctrlKey) return;
    event.preventDefault();
    for (let at = elementAt(event.clientX, event.clientY) ?? null; at; at = parentOf(at)) {
      const before = at.scrollLeft + at.scrollTop;
      if (/auto|scroll/.test(getComputedStyle(at).overflow)) at.scrollBy({ left: event.deltaX, top: event.deltaY, behavior: 'instant' });
      if (at.scrollLeft + at.scrollTop !== before) return;
    }
    scrollBy({ left: event.deltaX, top: event.deltaY, behavior: 'instant' });
  }

  /** @param {KeyboardEvent} event */
  #steer(event) {
    const move = MOVES[event.key];
    if (move) {
      let next = this.#aimed ? move(this.#aimed) : document.body;
      while (next && (isLayer(next) || !next.getClientRects().length))
        next = event.key === 'ArrowDown' ? next.nextElementSibling : move(next);
      this.#aimed = next ?? this.#aimed;
      this.#steered = true;
      if (event.key !== 'ArrowUp') this.#aimed?.scrollIntoView({ block: 'nearest' });
    } else if (event.key === 'Enter' && !event.ctrlKey && !event.metaKey) this.#pick(this.#aimed);
    else return;
    event.preventDefault();
  }

  /** Escape never throws away what has been written. @param {KeyboardEvent} event */
  #onKey({ key, ctrlKey, metaKey, isComposing }) {
    if (key === 'Enter' && (ctrlKey || metaKey)) this.#send();
    else if (key === 'Escape' && !isComposing && !this.closeIfEmpty()) this.#sheet.focus();
  }

  /** @param {Element | undefined} el */
  #pick(el) {
    const known = this.#picks.find((pick) => pick.el === el);
    if (!el || known || this.#sending) return known?.note.focus();
    if (this.#picks.length === MOST_PICKS) return this.refuse(`One set holds ${MOST_PICKS} elements. Send these, and begin another.`);
    const name = [nameOf(el), textOf(el).slice(0, 80)].join(' ');
    const note = element('textarea', { placeholder: 'What about it?', ariaLabel: `Note on ${name}`, maxLength: LONGEST_NOTE });
    const remove = element('button', { className: 'tool', ariaLabel: `Remove ${name}`, onclick: () => this.#drop(pick) }, '×');
    const row = element('li', {}, element('div', { className: 'row' }, element('span', { className: 'grow' }, name), remove), note);
    const pick = { el, facts: describe(el), box: element('div', { className: 'box picked' }), row, note };
    this.#picks.push(pick);
    this.#sheet.append(pick.box);
    this.#list.append(row);
    this.#submit.disabled = false;
    note.focus();
  }

  /** @param {Pick} pick */
  #drop(pick) {
    this.#picks = this.#picks.filter((other) => other !== pick);
    pick.box.remove();
    pick.row.remove();
    this.#submit.disabled = this.#picks.length === 0;
    this.#sheet.focus();
  }

  #send() {
    if (this.#submit.disabled) return;
    Object.assign(this.#submit, { disabled: true, textContent: 'Sending…' });
    this.#sending = setTimeout(() => this.refuse('tabrail has not answered. Your notes are still here; send them again.'), SENDING_MS);
    // The session's own script gives them their refs. An element that has gone is described as it was when it was picked.
    Object.assign(globalThis, { [Symbol.for('tabrail.picked')]: this.#picks.map(({ el }) => el) });
    const elements = this.#picks.map(({ el, facts, note }) => ({
      ...(el.isConnected ? describe(el) : facts),
      ...(!this.#debug && { debug: undefined }),
      note: note.value.trim(),
    }));
    send('panel', {
      type: 'annotated',
      form: { url: location.href, title: document.title, context: this.#overall.value.trim(), elements },
    });
  }

  /** @param {string} why */
  refuse(why) {
    clearTimeout(this.#sending);
    this.#sending = 0;
    this.#problem.textContent = why;
    Object.assign(this.#submit, { disabled: false, textContent: 'Send' });
  }

  /** Brings an element on screen, and returns its part of the page. @param {number} index */
  frameOf(index) {
    const el = this.#picks[index]?.el;
    if (!el?.isConnected) return null;
    for (let at = parentOf(el); at; at = parentOf(at))
      if (!this.#scrolled.has(at)) this.#scrolled.set(at, { left: at.scrollLeft, top: at.scrollTop, behavior: 'instant' });
    el.scrollIntoView({ block: 'nearest', inline: 'nearest', behavior: 'instant' });
    const box = el.getBoundingClientRect();
    const [left, top] = [Math.max(0, box.left - MARGIN), Math.max(0, box.top - MARGIN)];
    const [width, height] = [Math.min(innerWidth, box.right + MARGIN) - left, Math.min(innerHeight, box.bottom + MARGIN) - top];
    return width >= 1 && height >= 1 ? { x: left + scrollX, y: top + scrollY, width, height, scale: 1 } : null;
  }

  putBack() {
    for (const [scroller, place] of this.#scrolled) scroller.scrollTo(place);
    this.#scrolled.clear();
  }

  /** Gives the page back, and shows the receipt for a moment. @param {string} text */
  conclude(text) {
    this.#close();
    const toast = openLayer({
      name: 'Receipt',
      css: `${base}body{display:grid;place-items:center;height:100vh;padding:0 14px;background:var(--card)}`,
      place:
        'top:16px;right:16px;width:380px;height:76px;border-radius:12px;box-shadow:0 0 0 1px #8884,0 8px 28px #0004;pointer-events:none',
      build: (doc) => doc.body.append(element('p', { id: 'receipt', role: 'status' }, text)),
    });
    setTimeout(toast.close, RECEIPT_MS);
  }

  closeIfEmpty() {
    const empty = this.isOpen && this.#picks.length === 0 && !this.#overall.value;
    if (empty) this.#cancel();
    return empty;
  }

  #cancel() {
    this.#close();
    send('panel', { type: 'cancelled' });
  }

  #close() {
    clearTimeout(this.#sending);
    this.isOpen = false;
    this.layer.close();
    this.#onToggle(false);
  }
}
