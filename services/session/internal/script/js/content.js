// What a person can see, as plain HTML: one tree across shadow roots, with no styles and with fields as their values.
import { allText, attr, childrenOf, selects, shadowOf, UNDRAWN } from './dom.js';
import { frameIds } from './hints.js';
import { lookOf, ownLook } from './looks.js';
import { layersOf, openModal } from './modal.js';
import { current } from './model.js';
import { mayBeDecorated, pseudoText } from './pseudo.js';
import { isVirtual } from './scrollers.js';
import { checkedOf, isNativeField, isSecret, MASK, shownValue } from './states.js';
import { seenPart } from './unseen.js';
import { boxOf, cutsText, frameAround, inside, isCollapsed, placed, reaches, unclipped } from './visibility.js';

/** @import {Look} from './looks.js' */

/** Stands for the content of a child frame, which Go puts in its place. */
const FRAME = '\x01';
/** HTML parsers refuse to nest much further. */
const DEEPEST = 200;

const BLOCKS = new Set('h1 h2 h3 h4 h5 h6 p pre blockquote ul ol li main article section nav aside header footer'.split(' '));
const PHRASES = new Set('a b strong i em code kbd samp tt s del'.split(' '));
const TABLE_PARTS = new Set('table caption thead tbody tfoot tr td th'.split(' '));
const OPAQUE = new Set('canvas video audio embed'.split(' '));
const NAMING = ['id', 'class'];
const KEPT = [...NAMING, 'role', 'start', 'colspan', 'rowspan', 'aria-rowindex', 'aria-colindex'];
const BY_ROLE = new Map(
  Object.entries({
    table: 'table',
    grid: 'table',
    treegrid: 'table',
    row: 'tr',
    cell: 'td',
    gridcell: 'td',
    columnheader: 'th',
    rowheader: 'th',
    list: 'ul',
    listitem: 'li',
  }),
);

// biome-ignore lint/suspicious/noControlCharactersInRegex: they are what it removes
const UNSAFE = /[&<"\x00-\x08\x0b-\x1f]/g;
/** @type {Record<string, string>} */
const ENTITIES = { '&': '&amp;', '<': '&lt;', '"': '&quot;' };
/** @type {(text: string) => string} */
const escaped = (text) => text.replace(UNSAFE, (found) => ENTITIES[found] ?? '');

/** A form's field may shadow its `localName`. @type {(el: Element) => string} */
const localName = (el) => (typeof el.localName === 'string' ? el.localName : 'form');

/**
 * What an element inherits.
 * @typedef {object} Setting
 * @property {import('./visibility.js').Frame} frame
 * @property {boolean} cut
 * @property {boolean} clipped its box is out of sight, and its text with it
 * @property {'' | 'table' | 'tr'} grid between a table and its cells, where a parser allows no other element
 * @property {number} depth
 */

class Copy {
  html = '';
  characters = 0;
  /** @type {string[]} */
  frames = [];
  /** Some list or grid holds only the rows near the screen. */
  virtual = false;

  /** @param {Element} el @param {Look} look @param {Setting} outer */
  element(el, look, outer) {
    const { display } = look;
    const setting = look.hidden ? null : this.settingIn(el, look, outer);
    if (!setting) return;
    const isBlock = !display.startsWith('inline') && display !== 'contents' && !display.startsWith('ruby') && display !== 'math';
    const tag = outer.depth < DEEPEST ? tagOf(el, isBlock, outer.grid) : '';
    const gap = display === 'inline' || display === 'contents' || outer.grid ? '' : isBlock && !tag ? '<br>' : ' ';
    const wraps = isBlock && PHRASES.has(tag);
    this.html += wraps ? '<div>' : isBlock && tag ? '' : gap;
    if (tag) {
      this.html += `<${tag}${attributesOf(el, tag, look.plain)}>${tag === 'pre' ? '\n' : ''}`;
      setting.depth += wraps ? 2 : 1;
      if (TABLE_PARTS.has(tag)) setting.grid = tag === 'tr' ? 'tr' : ['td', 'th', 'caption'].includes(tag) ? '' : 'table';
    }
    const drawn = this.replacement(el, !setting.clipped && look.visible);
    if (drawn !== null) this.html += drawn;
    else if (!look.skipsContent) this.children(el, look, setting);
    if (tag) this.html += `</${tag}>`;
    this.html += wraps ? '</div>' : isBlock && tag ? '' : gap;
  }

  /** Null if nothing in the element can be seen. @param {Element} el @param {Look} look @param {Setting} outer @returns {Setting | null} */
  settingIn(el, look, outer) {
    const { display, position, style } = look;
    if (display === 'contents' || (display === 'inline' && position === 'static')) return { ...outer };
    const rect = boxOf(el);
    if (isCollapsed(el, style, rect, position) || look.turnsAway(el)) return null;
    const own = placed(el, position, outer.frame);
    const clips = display !== 'inline' && look.clips;
    const frame = clips ? inside(el, style, rect, position, own) : unclipped(position, own);
    this.virtual ||= clips && /auto|scroll/.test(look.overflow) && isVirtual(el, allText(el).length);
    return {
      ...outer,
      frame,
      cut: cutsText(el, rect, look.overflow, own),
      clipped: !reaches(rect, own.clip) || !reaches(frame.clip, frame.clip),
    };
  }

  /** What an element draws in place of its children, or null. @param {Element} el @param {boolean} shown @returns {string | null} */
  replacement(el, shown) {
    const tag = el.localName;
    if (tag === 'br') return '<br>';
    if (OPAQUE.has(tag) || (tag === 'object' && attr(el, 'data'))) return '';
    const isField = isNativeField(el) || tag === 'select' || tag === 'progress' || tag === 'meter';
    if (!isField && tag !== 'img' && tag !== 'iframe' && tag !== 'frame') return null;
    const { width, height } = el.getBoundingClientRect();
    if (!shown || width <= 1 || height <= 1) return '';
    if (isField) return ` ${escaped(fieldText(el)).replaceAll('\n', '<br>')} `;
    if (el instanceof HTMLImageElement) return el.alt.trim() && `<img alt="${escaped(el.alt)}" src="${escaped(address(el.currentSrc))}">`;
    this.frames.push(frameIds.get(el) ?? '');
    return `<div>${FRAME}</div>`;
  }

  /** @param {Element} el @param {Look} look @param {Setting} setting */
  children(el, look, setting) {
    const parentLook = look.sharing && shadowOf(el) ? ownLook(el) : look;
    const decorated = !setting.clipped && mayBeDecorated(el, false);
    if (decorated) this.html += escaped(pseudoText(el, '::before', false));
    const closed = el.localName === 'details' && attr(el, 'open') === null;
    /** @type {((text: string) => string) | undefined} */
    let write;
    for (const node of closed ? [...el.querySelectorAll(':scope > summary')].slice(0, 1) : childrenOf(el)) {
      if (node instanceof Element) {
        if (!UNDRAWN.has(localName(node))) this.element(node, parentLook.ofChild(node, localName(node)), setting);
      } else if (node instanceof Text && !/\S/.test(node.data)) this.html += escaped(node.data);
      else if (node instanceof Text) {
        write ??= penOf(el, look, setting.clipped);
        const written = write(seenPart(node, node.data, setting.cut ? setting.frame.clip : null, look.indented));
        this.html += written;
        this.characters += written.length;
      }
    }
    if (decorated) this.html += escaped(pseudoText(el, '::after', false));
  }
}

/** How an element's own text is written. @type {(el: Element, look: Look, clipped: boolean) => (text: string) => string} */
function penOf(el, look, clipped) {
  if (clipped || !look.visible || !look.isLegible(el)) return () => '';
  return (text) => (text.includes('\n') && look.keepsBreaks ? escaped(text).replaceAll('\n', '<br>') : escaped(text));
}

/** @type {(el: Element) => string} */
function fieldText(el) {
  const checked = checkedOf(el);
  if (checked !== null) return checked ? '☑' : '☐';
  const value = shownValue(el, '');
  return value && isSecret(el) ? MASK : value;
}

/** The tag that says what an element is, or '' if it adds nothing. @type {(el: Element, isBlock: boolean, grid: string) => string} */
function tagOf(el, isBlock, grid) {
  const role = attr(el, 'role') ?? '';
  const own = el.localName === 'ol' ? 'ol' : (BY_ROLE.get(role) ?? el.localName);
  if (grid) return (grid === 'tr' ? own === 'td' || own === 'th' : TABLE_PARTS.has(own) && own !== 'table') ? own : '';
  if (own === 'table') return own;
  if (role === 'heading') return `h${Math.min(Math.max(Math.trunc(Number(attr(el, 'aria-level'))) || 2, 1), 6)}`;
  // Only the page itself says where its main content is.
  if (own === 'main' && window !== top) return 'div';
  return BLOCKS.has(own) || PHRASES.has(own) ? own : isBlock ? 'div' : '';
}

/** An address that leads somewhere else, or ''. @type {(url: string) => string} */
const address = (url) => (/^(?:https?|ftp|file|mailto|tel):/.test(url) && !url.startsWith(`${location.href.split('#')[0]}#`) ? url : '');

/** @type {(el: Element, tag: string, plain: boolean) => string} */
function attributesOf(el, tag, plain) {
  if (tag === 'a') return el instanceof HTMLAnchorElement ? ` href="${escaped(address(el.href))}"` : '';
  let written = '';
  for (const name of PHRASES.has(tag) && tag !== 'code' ? [] : plain ? NAMING : KEPT) {
    const value = attr(el, name) ?? (name.endsWith('span') ? attr(el, `aria-${name}`) : null);
    if (value !== null && (value !== 'main' || window === top)) written += ` ${name}="${escaped(value)}"`;
  }
  return written;
}

/** The page, the dialog that hides it, or one element. @type {(scope?: Element) => object} */
export function content(scope) {
  current(); // finds the closed shadow roots and the frames
  const modal = scope ? undefined : openModal();
  const copy = new Copy();
  const page = document.scrollingElement;
  for (const root of scope ? [scope] : modal ? layersOf(modal) : [document.documentElement]) {
    const frame = root && frameAround(root);
    // Rows mean something only in a table.
    const isRows = root && selects(root, 'thead,tbody,tfoot,tr,[role=row],[role=rowgroup]');
    if (isRows) copy.html += '<table>';
    if (frame)
      copy.element(root, lookOf(root, !scope && !modal), { frame, clipped: false, cut: false, grid: isRows ? 'table' : '', depth: 0 });
    if (isRows) copy.html += '</table>';
  }
  const virtual = copy.virtual || (!scope && !modal && page !== null && isVirtual(page, copy.characters));
  const loading = document.readyState === 'loading';
  return {
    frames: copy.frames,
    value: { html: copy.html.toWellFormed(), url: location.href, title: document.title, modal: Boolean(modal), virtual, loading },
  };
}
