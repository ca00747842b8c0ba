// Finds a phrase in a field or in the text of an element, selects it, and reads the selection back.
import { isCodeEditorInput } from './controls.js';
import { allText, childrenOf, closest, focused, parentOf, UNDRAWN } from './dom.js';
import { fieldOf, focus } from './fields.js';
import { ownLook } from './looks.js';
import { cite, Refusal } from './markup.js';
import { isEditor } from './roles.js';
import { isNativeField, isSecret } from './states.js';
import { mention } from './targets.js';
import { isIndentedAway } from './unseen.js';
import { isVisible } from './visibility.js';

/**
 * Where a phrase is.
 * @typedef {object} Phrase
 * @property {Element} holder the field, or the element around its first character
 * @property {{node?: Text, offset: number}} start
 * @property {{node?: Text, offset: number}} end
 */

/** Text with the node that each stretch of it comes from. @typedef {{text: string, parts: {node: Text, at: number}[]}} Run */

/** @type {(el: Element, run: Run) => Run} */
function gather(el, run) {
  const style = getComputedStyle(el);
  if (UNDRAWN.has(el.localName) || style.display === 'none' || isNativeField(el)) return run;
  const gap = el.localName === 'br' || !/^(?:inline|contents)/.test(style.display) ? '\n' : '';
  run.text += gap;
  for (const node of childrenOf(el)) {
    if (node instanceof Element) gather(node, run);
    else if (node instanceof Text) {
      run.parts.push({ node, at: run.text.length });
      run.text += node.data;
    }
  }
  run.text += gap;
  return run;
}

/** Matches the phrase whatever the spacing, and across the invisible characters that editors put in. @type {(phrase: string) => RegExp} */
function patternOf(phrase) {
  const letters = [...phrase.replace(/\s+/g, ' ')].map((one) => (one === ' ' ? '\\s+' : `\\u{${one.codePointAt(0)?.toString(16)}}`));
  return new RegExp(letters.join('[\\u00ad\\u200b\\ufeff]*'), 'gu');
}

/** @type {(node: Text | undefined) => boolean} */
function isReadable(node) {
  const parent = node && parentOf(node);
  const el = closest(parent ?? null, (at) => getComputedStyle(at).display !== 'contents');
  return !el || !node?.data.trim() || (isVisible(el) && isRead(node, ownLook(el), el));
}

/** @type {(el: Element, phrase: string) => (Phrase & {around: string})[]} */
function occurrences(el, phrase) {
  if (isSecret(el)) throw new Refusal('wrong_element', `${mention(el)} hides its text`, 'press Control+a in it to select all');
  const { text, parts } = isNativeField(el) ? { text: el.value, parts: [] } : gather(el, { text: '', parts: [] });
  const point = (/** @type {number} */ index, /** @type {number} */ inside) => {
    const part = parts.findLast(({ at }) => at <= inside);
    return { node: part?.node, offset: part ? Math.min(index - part.at, part.node.length) : index };
  };
  const found = [];
  for (const { index, 0: match } of text.matchAll(patternOf(phrase))) {
    const stop = index + match.length;
    const [start, end] = [point(index, index), point(stop, stop - 1)];
    if (!isReadable(start.node) || !isReadable(end.node)) continue;
    const around = [
      ...text
        .slice(Math.max(index - 20, 0), index)
        .split('\n')
        .slice(-1),
      match,
      text.slice(stop, stop + 20).split('\n')[0],
    ];
    found.push({ holder: (start.node && parentOf(start.node)) ?? el, start, end, around: around.join('').toWellFormed() });
  }
  return found;
}

/** Some code editors take keys through a hidden field, and never look at the page's selection. @type {(el: Element) => boolean} */
const isCaretField = (el) => (isCodeEditorInput(el) && !isVisible(el)) || ('editContext' in el && Boolean(el.editContext) && !allText(el));

/** @type {(el: Element) => boolean} */
const drawsItsSelection = (el) =>
  getComputedStyle(el).overflow === 'hidden' && [...el.querySelectorAll(':scope > *, :scope > div > textarea')].some(isCaretField);

/** The one place of a phrase in an element, or in the field that it stands for. @type {(el: Element, phrase: string, nth: number) => Phrase} */
export function findPhrase(el, phrase, nth) {
  let found = occurrences(el, phrase);
  if (!found.length && isNativeField(fieldOf(el))) found = occurrences(fieldOf(el), phrase);
  if (isCaretField(el) || found.some(({ holder }) => closest(holder, drawsItsSelection)))
    throw new Refusal(
      'wrong_element',
      `${mention(el)} is a code editor that draws its own selection`,
      'select with press Shift+ArrowRight',
    );
  if (!found.length)
    throw new Refusal('no_match', `${mention(el)} does not show ${cite(phrase)}`, 'give the phrase as it stands there, in the same case');
  if (nth > found.length)
    throw new Refusal('no_match', `${mention(el)} has only ${found.length} of ${cite(phrase)}`, `give --nth 1 to ${found.length}`);
  if (nth || found.length === 1) return found[Math.max(nth - 1, 0)];
  const places = found.slice(0, 5).map(({ around }, index) => `${index + 1} ${cite(around)}`);
  throw new Refusal(
    'ambiguous_target',
    `${mention(el)} shows ${cite(phrase)} ${found.length} times: ${places.join(', ')}`,
    'give a longer phrase, or --nth N',
  );
}

/** @type {(phrase: Phrase) => void} */
export function selectPhrase({ holder, start, end }) {
  const selection = getSelection();
  const editor = isNativeField(holder) ? holder : closest(holder, isEditor);
  if (editor) focus(editor);
  else {
    // Keys would still go to a field that kept the focus.
    const active = focused();
    if (active instanceof HTMLElement && (isNativeField(active) || active.isContentEditable)) active.blur();
    if (!document.hasFocus()) window.focus();
  }
  if (start.node && end.node) selection?.setBaseAndExtent(start.node, start.offset, end.node, end.offset);
  else if (isNativeField(holder) && holder.selectionStart !== null) holder.setSelectionRange(start.offset, end.offset);
  else if (isNativeField(holder)) {
    // An email or number field has no range to set, and is stepped through as with the arrow keys.
    holder.select();
    selection?.modify('move', 'backward', 'lineboundary');
    for (let at = 0; at < end.offset; at++) selection?.modify(at < start.offset ? 'move' : 'extend', 'forward', 'character');
  }
}

/** Throws unless the phrase is what is selected. @type {(options: {text: string}) => void} */
export function verifySelection({ text }) {
  const selected = getSelection()?.toString() ?? '';
  // A selection has the case that the style sheet draws.
  const bare = (/** @type {string} */ of) => of.replace(/[\s\u00ad\u200b]/g, '').toUpperCase();
  if (bare(selected) === bare(text)) return;
  const what = selected ? `the selection is ${cite(selected)}, not ${cite(text)}` : `${cite(text)} did not stay selected`;
  throw new Refusal('no_effect', what, 'the page changes or forbids the selection; try a double click, or press Shift+ArrowRight');
}

/** @type {(node: Text, look: import('./looks.js').Look, el: Element) => boolean} */
const isRead = (node, look, el) => look.isLegible(el) && !(look.indented && isIndentedAway(node));
