// Walks the flat tree and writes what a person can see. Blocks that are off screen and unchanged are reused.
import { forgetRows } from './context.js';
import { hintOf, showsThroughLabel, writeControl, writeImageMap, writeInline } from './controls.js';
import { attr, childrenOf, firstChild, nextSibling, shadowOf, shadowRoots, UNDRAWN } from './dom.js';
import { examine } from './hints.js';
import { Place } from './lines.js';
import { forgetLabels } from './names.js';
import { mayBeDecorated, pseudoText, scanRoot } from './pseudo.js';
import { reconcile } from './refs.js';
import { CONTROLS, roleOf } from './roles.js';
import { shape, TALL } from './shapes.js';
import {
  forgetBackdrops,
  frameAround,
  inside,
  isBlanked,
  isCollapsed,
  isLegible,
  mayBeTransparent,
  placed,
  reaches,
} from './visibility.js';
import { changed, keepAnEyeOn, observe } from './watch.js';
import { Writer } from './writer.js';

/** @import {Block} from './lines.js' */

/**
 * What an element inherits in the walk.
 * @typedef {object} Scope
 * @property {import('./visibility.js').Frame} frame
 * @property {string} cursor the parent's
 * @property {boolean} clipped its box is out of sight, and its text with it
 * @property {boolean} mute its text is already in the name of a control
 * @property {boolean} inControl
 * @property {boolean} pinned it stays on screen as the page scrolls
 * @property {boolean} fresh nothing in it may be reused
 * @property {Element | null} delegate the nearest ancestor whose items each take a click
 */

/** The latest block of each element. @type {WeakMap<Element, Block>} */
export const blocks = new WeakMap();

/** Elements that draw something other than their children. */
const REPLACED = new Set([
  'iframe',
  'frame',
  'img',
  'canvas',
  'video',
  'audio',
  'select',
  'textarea',
  'input',
  'progress',
  'meter',
  'embed',
]);
const HOSTS = new Set(['div', 'span', 'section', 'article', 'aside', 'header', 'footer', 'main', 'nav', 'p', 'body']);
const NONSPACE = /\S/;

export class Walk {
  /** @type {Block[]} */
  gaps = [];
  /** @type {Writer} */
  writer;

  /**
   * @param {Element} root
   * @param {{budget?: number, reuse?: boolean, partial?: boolean, needed?: Set<Element>}} options
   *   `needed` are walked whatever the budget; a `partial` walk leaves the blocks of the page's own walk alone
   */
  constructor(root, options) {
    this.options = options;
    /** @type {Block} */
    this.tree = newBlock(root, 0, 0, 0);
    const frame = frameAround(root);
    const rect = new DOMRect(0, 0, innerWidth, innerHeight);
    this.writer = new Writer({ block: this.tree, rect, view: rect, place: Place.onScreen, style: getComputedStyle(root) });
    forgetCaches();
    try {
      if (frame)
        this.element(root, {
          frame,
          cursor: 'auto',
          clipped: false,
          mute: false,
          inControl: false,
          pinned: false,
          fresh: !options.reuse,
          delegate: null,
        });
      this.writer.flush();
    } finally {
      reconcile();
      forgetCaches();
    }
  }

  /** @param {Element} el @param {Scope} outer */
  element(el, outer) {
    const tag = el.localName;
    if (UNDRAWN.has(tag)) return;
    const style = getComputedStyle(el);
    const { display } = style;
    if (display === 'none' || display === '' || (display !== 'contents' && isBlanked(el, style) && !mayBeTransparent(el)))
      return keepAnEyeOn(el);
    if (tag === 'br') return this.writer.flush();
    const scope = !outer.fresh && changed.subtrees.has(el) ? { ...outer, fresh: true } : outer;
    const role = roleOf(el);
    if (display !== 'inline' && display !== 'contents') return this.box(el, style, role, scope, !display.startsWith('inline'));
    if (display === 'inline' && style.position !== 'static' && !reaches(el.getBoundingClientRect(), scope.frame.clip)) return;

    const { cursor } = style;
    if (role || REPLACED.has(tag) || tag === 'svg' || tag === 'label' || hintOf(el, cursor, scope)) {
      if (!writeInline(this, el, style, role, scope)) this.box(el, style, role, scope, false);
    } else this.children(el, style, cursor === scope.cursor ? scope : { ...scope, cursor }, false);
  }

  /** An element with a box of its own. @param {Element} el @param {CSSStyleDeclaration} style @param {string} role @param {Scope} outer @param {boolean} isBlock */
  box(el, style, role, outer, isBlock) {
    const { writer } = this;
    const rect = el.getBoundingClientRect();
    const { position } = style;
    const own = placed(el, position, outer.frame);
    const onScreen = reaches(rect, own.view);
    const boxless = style.display === 'contents';
    const clipped = boxless ? outer.clipped : !reaches(rect, own.clip);
    const circumstances = Number(clipped) + 2 * Number(outer.mute) + 4 * Number(outer.inControl);
    if (isBlock && !onScreen && rect.height > 0 && this.skip(el, rect, circumstances, outer)) return;
    if (position === 'absolute' || position === 'fixed') keepAnEyeOn(el);
    if (isCollapsed(el, style, rect, position)) return;

    const pinned = outer.pinned || position === 'fixed' || position === 'sticky';
    const frame = boxless ? own : inside(el, style, rect, position, own);
    const { cursor } = style;
    const hint = CONTROLS.has(role) ? '' : hintOf(el, cursor, outer);
    /** @type {Scope} */
    const scope = { ...outer, frame, cursor, pinned, clipped: clipped || (frame !== own && !reaches(frame.clip, frame.clip)) };
    const shown = !scope.clipped && style.visibility === 'visible';
    if (!isBlock && !role && !hint && frame === own && el.localName !== 'label' && !REPLACED.has(el.localName)) {
      writer.text(' ', null);
      this.children(el, style, scope, true);
      return writer.text(' ', null);
    }
    if (!isBlock && shown && style.display !== 'inline' && writeInline(this, el, style, role, scope)) return;

    // A plain box in running text, such as an icon or a clipped word, ends no line unless it has lines of its own.
    const plain =
      !isBlock && !role && !hint && el.localName !== 'label' && !/auto|scroll/.test(style.overflow) && el.localName !== 'canvas';
    if (plain && !REPLACED.has(el.localName)) return this.children(el, style, scope, true);
    writer.flush();
    const parent = writer.sheet;
    const block = newBlock(el, rect.width, rect.height, circumstances);
    writer.sheet = { block, rect, style, view: own.view, place: (onScreen ? Place.onScreen : 0) | (pinned ? Place.pinned : 0) };
    if (shown && CONTROLS.has(role)) writeControl(this, el, style, role, scope);
    else {
      const inner = el instanceof HTMLLabelElement && shown ? showsThroughLabel(this, el, scope) : scope;
      if (hint)
        Object.assign(inner, {
          delegate: hint === 'list' ? el : null,
          inControl: inner.inControl || (hint === 'clickable' && rect.height < TALL),
        });
      if (style.contentVisibility !== 'hidden') this.children(el, style, inner, true);
      writer.flush();
      if (shown) shape(writer.sheet, role, hint, scope);
      if (shown && el instanceof HTMLImageElement && el.useMap) writeImageMap(this, el);
    }
    writer.sheet = parent;
    if (!this.options.partial) blocks.set(el, block);
    this.append(block);
  }

  /** Reuses a block that is off screen, or leaves it for later if the budget is spent.
   * @param {Element} el @param {DOMRect} rect @param {number} circumstances @param {Scope} scope */
  skip(el, rect, circumstances, scope) {
    const { writer, options } = this;
    let block = scope.fresh || changed.paths.has(el) ? undefined : blocks.get(el);
    if (
      block &&
      (block.gap || block.width !== rect.width || Math.abs(block.height - rect.height) > 0.1 || block.circumstances !== circumstances)
    )
      block = undefined;
    // A short block is reshaped from all its lines, so it must be walked whole.
    if (
      !block &&
      options.budget &&
      writer.used > options.budget &&
      rect.top > 0 &&
      writer.sheet.rect.height >= TALL &&
      !options.needed?.has(el)
    ) {
      block = { ...newBlock(el, 0, 0, 0), gap: true };
      blocks.set(el, block);
      this.gaps.push(block);
    }
    if (!block) return false;
    writer.flush();
    this.append(block);
    return true;
  }

  /** @param {Block} block */
  append(block) {
    const parent = this.writer.sheet.block;
    // An empty cell keeps its column.
    if (block.items.length || block.gap || isCell(block.el)) parent.items.push(block);
    parent.controls += block.controls;
  }

  /** @param {Element} el @param {CSSStyleDeclaration} style @param {Scope} scope @param {boolean} isBox */
  children(el, style, scope, isBox) {
    const tag = el.localName;
    if (REPLACED.has(tag) || (tag === 'object' && attr(el, 'data'))) return;
    const root = shadowOf(el);
    if (root && !shadowRoots.has(root)) {
      observe(root);
      scanRoot(root);
    }
    const first = firstChild(root ?? el);
    // These may hold a closed shadow root that was there before any script ran.
    if (!root && (first ? tag.includes('-') : tag.includes('-') || (HOSTS.has(tag) && el.getBoundingClientRect().height > 8))) examine(el);

    const { writer } = this;
    const decorated = !scope.mute && !scope.clipped && mayBeDecorated(el, false);
    if (decorated) writer.text(pseudoText(el, '::before', false), null);
    /** @type {boolean | undefined} */
    let legible = scope.mute || scope.clipped ? false : undefined;
    const listed = tag === 'slot' ? childrenOf(el) : tag === 'details' && attr(el, 'open') === null ? summaryOf(el) : null;
    for (let index = 0, node = listed ? listed[0] : first; node; node = listed ? listed[++index] : nextSibling(node)) {
      if (node.nodeType === Node.TEXT_NODE) {
        const { data } = /** @type {Text} */ (node);
        if (!NONSPACE.test(data)) writer.text(data, null);
        else {
          legible ??= this.isReadable(el, style, isBox);
          if (legible) writer.text(data, /** @type {Text} */ (node));
        }
      } else if (node instanceof Element) this.element(node, scope);
    }
    if (decorated) writer.text(pseudoText(el, '::after', false), null);
  }

  /** @param {Element} el @param {CSSStyleDeclaration} style @param {boolean} isBox */
  isReadable(el, style, isBox) {
    if (style.visibility === 'visible') return isLegible(el, style, isBox);
    keepAnEyeOn(el);
    return false;
  }
}

/** @type {(el: Element) => boolean} */
const isCell = (el) => el instanceof HTMLTableCellElement || /cell|header/.test(attr(el, 'role') ?? '');

/** @type {(details: Element) => Node[]} */
const summaryOf = (details) => [...details.querySelectorAll(':scope > summary')].slice(0, 1);

/** @type {(el: Element, width: number, height: number, circumstances: number) => Block} */
const newBlock = (el, width, height, circumstances) => ({
  el,
  items: [],
  hangs: false,
  gap: false,
  width,
  height,
  controls: 0,
  circumstances,
});

function forgetCaches() {
  forgetRows();
  forgetLabels();
  forgetBackdrops();
}
