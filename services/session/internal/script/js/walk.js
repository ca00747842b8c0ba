// Walks the flat tree and writes what a person can see. Unchanged blocks are reused.
import { forgetRows } from './context.js';
import { hintOf, isCodeEditorInput, showsThroughLabel, writeControl, writeImageMap, writeInline } from './controls.js';
import { allText, attr, childrenOf, firstChild, isInTopLayer, nextSibling, shadowOf, shadowRoots, UNDRAWN } from './dom.js';
import { doubt, doubts } from './doubt.js';
import { examine, HOSTS } from './hints.js';
import { Place } from './lines.js';
import { lookOf, ownLook } from './looks.js';
import { forgetLabels } from './names.js';
import { forgetNumbers } from './numbering.js';
import { mayBeDecorated, pseudoText } from './pseudo.js';
import { reconcile } from './refs.js';
import { CONTROLS, roleOf } from './roles.js';
import { scanRoot } from './scan.js';
import { isCell, shape, shapeShowingThrough, TALL } from './shapes.js';
import { forgetSpans } from './spans.js';
import { seenPart } from './unseen.js';
import {
  boxOf,
  cutsText,
  frameAround,
  inside,
  isCollapsed,
  overflows,
  placed,
  reaches,
  Stance,
  screenBox,
  stanceIn,
  unclipped,
} from './visibility.js';
import { changed, isUnchangedSince, keepAnEyeOn, observe, upheavalOf } from './watch.js';
import { Writer } from './writer.js';

/** @import {Block} from './lines.js' */
/** @import {Look} from './looks.js' */
/** @import {Rect} from './visibility.js' */

/**
 * What an element inherits in the walk.
 * @typedef {object} Scope
 * @property {import('./visibility.js').Frame} frame
 * @property {boolean} clipped its box is out of sight, and its text with it
 * @property {boolean} cut some of its lines may be out of sight
 * @property {boolean} mute its text is already in the name of a control
 * @property {boolean} inControl
 * @property {boolean} pinned it stays on screen as the page scrolls
 * @property {number} since a block that was walked before this count of changes is out of date
 * @property {number} sureSince one that was walked before this is not sure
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
const OWN_LINE = new Set([...REPLACED, 'svg', 'label']);
/** Elements that change with no mutation. A picture does until it has loaded. */
const RESTLESS = new Set(['iframe', 'frame', 'img', 'canvas', 'video', 'audio', 'embed', 'object', 'animate', 'animateTransform', 'set']);
const NEVER = Number.POSITIVE_INFINITY;
const NONSPACE = /\S/;

const BOXES_PER_BEAT = 8000;

/** Tells the watchdog that the page is not frozen, only being walked. The debugger provides the function. */
const heartbeat = () => /** @type {{tabrailHeartbeat?: (payload: string) => void}} */ (globalThis).tabrailHeartbeat?.('');

export class Walk {
  /** @type {Block[]} */
  gaps = [];
  /** Blank boxes that may lie over text. @type {Element[]} */
  covers = [];
  boxes = 0;
  /** Some block was taken on trust, or left out. */
  skipped = false;
  /** @type {Writer} */
  writer;

  /**
   * @param {Element} root
   * @param {{budget?: number, sureSince?: number, trusting?: boolean, partial?: boolean, whole?: boolean, needed?: Set<Element>}} options
   *   A `trusting` walk also reuses what is off screen and not sure. A `whole` one expects to reuse nothing.
   *   `needed` are walked whatever the budget. A `partial` walk leaves the blocks of the page's own walk alone.
   */
  constructor(root, options) {
    this.options = options;
    /** @type {Block} */
    this.tree = newBlock(root, 0, 0, 0);
    const frame = frameAround(root);
    const rect = { ...screenBox(), width: innerWidth, height: innerHeight };
    const look = lookOf(root, Boolean(options.whole));
    this.writer = new Writer({ block: this.tree, rect, view: rect, place: Place.onScreen, look });
    forgetCaches();
    try {
      if (frame)
        this.element(root, root.localName, look, {
          frame,
          clipped: false,
          cut: false,
          mute: false,
          inControl: false,
          pinned: false,
          since: 0,
          sureSince: options.sureSince ?? NEVER,
          delegate: null,
        });
      this.writer.flush();
    } finally {
      reconcile();
      forgetCaches();
    }
  }

  /** @param {Element} el @param {string} tag @param {Look} look @param {Scope} outer */
  element(el, tag, look, outer) {
    if (look.hidden) return this.hidden(el, look, outer);
    if (tag === 'br') return this.writer.flush();
    if (RESTLESS.has(tag) && !(el instanceof HTMLImageElement && el.complete && !el.useMap)) doubt();
    const since = upheavalOf(el);
    const scope = since > outer.since ? { ...outer, since } : outer;
    const role = look.plain ? look.role : isFrame(el, tag) ? 'iframe' : roleOf(el);
    const { display } = look;
    if (display !== 'inline' && display !== 'contents') return this.box(el, tag, look, role, scope, !display.startsWith('inline'));
    if (display === 'inline' && (look.position !== 'static' || scope.cut) && !reaches(el.getBoundingClientRect(), scope.frame.clip)) return;
    if (!role && !OWN_LINE.has(tag) && !hintOf(el, look, scope)) this.phrase(el, tag, look, scope);
    else if (!writeInline(this, el, look, role, scope)) this.box(el, tag, look, role, scope, false);
  }

  /** A popover or a modal shows even in a transparent parent. @param {Element} el @param {Look} look @param {Scope} outer */
  hidden(el, look, outer) {
    keepAnEyeOn(el);
    if (look.display === 'none' || !el.firstElementChild) return;
    for (const layer of el.querySelectorAll('[popover],dialog')) {
      doubt();
      if (isInTopLayer(layer)) this.element(layer, layer.localName, ownLook(layer), { ...outer, since: NEVER });
    }
  }

  /** An element that is only part of the running text. @param {Element} el @param {string} tag @param {Look} look @param {Scope} scope */
  phrase(el, tag, look, scope) {
    const { writer } = this;
    // An old price must not read as the present one.
    const struck = look.struck && look.visible && !scope.mute && !scope.clipped && Boolean(allText(el).trim());
    writer.edge(look, true);
    if (struck) writer.text('~~', null);
    this.children(el, tag, look, scope);
    if (struck) writer.text('~~', null);
    writer.edge(look, false);
  }

  /** An element with a box of its own.
   * @param {Element} el @param {string} tag @param {Look} look @param {string} role @param {Scope} outer @param {boolean} isBlock */
  box(el, tag, look, role, outer, isBlock) {
    const { writer } = this;
    const { position, style } = look;
    if (++this.boxes % BOXES_PER_BEAT === 0) heartbeat();
    const rect = boxOf(el);
    const own = placed(el, position, outer.frame);
    const inView = stanceIn(rect, own.view);
    const inClip = stanceIn(rect, own.clip);
    const onScreen = inView !== Stance.outside;
    const boxless = look.display === 'contents';
    const clipped = boxless ? outer.clipped : inClip === Stance.outside;
    const circumstances = circumstancesOf(inView, inClip, outer);
    if (isBlock && !onScreen && rect.height > 0 && this.skip(el, rect, circumstances, outer)) return;
    const earlierDoubts = doubts.count;
    const floats = position === 'absolute' || position === 'fixed';
    if (floats) keepAnEyeOn(el);
    if (floats || position === 'sticky' || inView === Stance.astride || inClip === Stance.astride) doubt();
    if (isCollapsed(el, style, rect, position) || look.turnsAway(el)) return;

    const clips = !boxless && look.clips;
    if (clips && !REPLACED.has(tag) && overflows(el)) doubt();
    const frame = clips ? inside(el, style, rect, position, own) : unclipped(position, own);
    const cut = boxless ? outer.cut : (clips || inClip === Stance.astride) && cutsText(el, rect, look.overflow, own);
    const scope = narrowed(outer, frame, clipped || (clips && !reaches(frame.clip, frame.clip)), cut, position);
    const shown = !scope.clipped && look.visible;
    const hint = CONTROLS.has(role) ? '' : hintOf(el, look, outer);
    if (!isBlock) {
      if (shown && look.display !== 'inline' && writeInline(this, el, look, role, scope)) return;
      // A plain box in running text, such as an icon or a badge, ends no line unless it has lines of its own.
      if (!role && !hint && (tag === 'svg' || !OWN_LINE.has(tag)) && !(clips && /auto|scroll/.test(look.overflow))) {
        writer.text(' ', null);
        this.children(el, tag, look, scope);
        return writer.text(' ', null);
      }
    }

    writer.flush();
    const parent = writer.sheet;
    const block = newBlock(el, rect.width, rect.height, circumstances);
    writer.sheet = { block, rect, look, view: own.view, place: (onScreen ? Place.onScreen : 0) | (scope.pinned ? Place.pinned : 0) };
    if ((shown && CONTROLS.has(role)) || (tag === 'textarea' && isCodeEditorInput(el))) writeControl(this, el, look, role, scope);
    else {
      let inner = tag === 'label' && shown ? showsThroughLabel(this, /** @type {HTMLLabelElement} */ (el), scope) : scope;
      if (hint)
        inner = {
          ...inner,
          delegate: hint === 'list' ? el : null,
          inControl: inner.inControl || (hint === 'clickable' && rect.height < TALL),
        };
      if (!look.skipsContent) this.children(el, tag, look, inner);
      writer.flush();
      if (shown && (role || hint || clips || REPLACED.has(tag))) shape(writer.sheet, role, hint, scope);
      else if (!look.visible && block.items.length && CONTROLS.has(role)) shapeShowingThrough(writer.sheet, role);
      if (shown && tag === 'img' && attr(el, 'usemap')) writeImageMap(this, /** @type {HTMLImageElement} */ (el));
    }
    writer.sheet = parent;
    if (position === 'absolute' && shown && !block.items.length && rect.width >= 16 && rect.height >= 8) this.covers.push(el);
    block.sure = isBlock && doubts.count === earlierDoubts && outer.sureSince <= block.madeAt;
    if (!this.options.partial) blocks.set(el, block);
    this.append(block);
  }

  /** Reuses a block that is sure to be unchanged, without reading a style. @param {Element} el @param {Scope} scope */
  reuseSure(el, scope) {
    const block = scope.sureSince === NEVER ? undefined : blocks.get(el);
    if (!block?.sure || !isCurrent(block, Math.max(scope.since, scope.sureSince))) return false;
    const rect = boxOf(el);
    const { view, clip } = scope.frame;
    if (!rect.height || !fits(block, rect, circumstancesOf(stanceIn(rect, view), stanceIn(rect, clip), scope))) return false;
    this.reuse(block, rect);
    return true;
  }

  /** @param {Block} block @param {Rect} rect */
  reuse(block, rect) {
    this.writer.flush();
    if (rect.bottom > 0) this.writer.used += block.characters;
    this.append(block);
  }

  /** Trusts a block that is off screen, or leaves it for later if the budget is spent.
   * @param {Element} el @param {Rect} rect @param {number} circumstances @param {Scope} scope */
  skip(el, rect, circumstances, scope) {
    const { writer, options } = this;
    let block = options.trusting ? blocks.get(el) : undefined;
    if (block && !(isCurrent(block, scope.since) && fits(block, rect, circumstances))) block = undefined;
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
    doubt();
    this.skipped = true;
    this.reuse(block, rect);
    return true;
  }

  /** @param {Block} block */
  append(block) {
    const parent = this.writer.sheet.block;
    // An empty cell keeps its column.
    const kept = block.items.length || block.gap || isCell(block.el);
    if (kept) parent.items.push(block);
    parent.controls += block.controls;
    parent.characters += block.characters;
  }

  /** @param {Element} el @param {string} tag @param {Look} look @param {Scope} outer */
  children(el, tag, look, outer) {
    if (REPLACED.has(tag) || (tag === 'object' && attr(el, 'data'))) return;
    const root = shadowOf(el);
    const scope = root ? { ...outer, sureSince: NEVER } : outer;
    if (root && !shadowRoots.has(root)) {
      observe(root);
      scanRoot(root);
    }
    const first = root ? root.firstChild : tag === 'form' ? firstChild(el) : el.firstChild;
    if (!root && (!first || !look.sharing) && mayHideRoot(el, tag, first)) examine(el);

    const { writer } = this;
    const parentLook = root && look.sharing ? ownLook(el) : look;
    const decorated = !scope.mute && !scope.clipped && mayBeDecorated(el, false);
    if (decorated) writer.text(pseudoText(el, '::before', false), null);
    /** @type {boolean | undefined} */
    let legible = scope.mute || scope.clipped ? false : undefined;
    const listed = tag === 'slot' ? childrenOf(el) : tag === 'details' && attr(el, 'open') === null ? summaryOf(el) : null;
    /** @type {Node | null} */
    let node = listed ? listed[0] : first;
    for (let index = 1; node; index++) {
      const type = node.nodeType;
      let childTag = '';
      if (type === 3) {
        const text = /** @type {Text} */ (node);
        const { data } = text;
        const blank = !NONSPACE.test(data);
        if (legible === undefined && !blank) {
          legible = look.visible && look.isLegible(el);
          if (!look.visible) keepAnEyeOn(el);
        }
        writer.text(blank ? data : legible ? seenPart(text, data, scope.cut ? scope.frame.clip : null, look.indented) : '', text);
      } else if (type !== 8 && node instanceof Element) {
        const { localName } = node;
        childTag = typeof localName === 'string' ? localName : 'form';
        if (!UNDRAWN.has(childTag) && !this.reuseSure(node, scope)) this.element(node, childTag, parentLook.ofChild(node, childTag), scope);
      }
      node = listed ? listed[index] : childTag === 'form' ? nextSibling(node) : node.nextSibling;
    }
    if (decorated) writer.text(pseudoText(el, '::after', false), null);
  }
}

/** @type {(inView: number, inClip: number, scope: Scope) => number} */
const circumstancesOf = (inView, inClip, { mute, inControl, pinned, delegate }) =>
  inView + 4 * inClip + (mute ? 16 : 0) + (inControl ? 32 : 0) + (pinned ? 64 : 0) + (delegate ? 128 : 0);

/** @type {(block: Block, since: number) => boolean} */
const isCurrent = (block, since) => !block.gap && block.madeAt >= since && isUnchangedSince(block.el, block.madeAt);

/** @type {(block: Block, rect: Rect, circumstances: number) => boolean} */
const fits = (block, rect, circumstances) =>
  block.circumstances === circumstances && block.width === rect.width && Math.abs(block.height - rect.height) <= 0.1;

/** @type {(el: Element, tag: string) => boolean} */
const isFrame = (el, tag) =>
  (tag === 'object' && /** @type {HTMLObjectElement} */ (el).contentWindow !== null) ||
  (tag === 'embed' && /html/.test(attr(el, 'type') ?? ''));

/** Whether the element may hold a closed shadow root that was there before any script ran.
 * @type {(el: Element, tag: string, first: Node | null) => boolean} */
function mayHideRoot(el, tag, first) {
  if (tag.includes('-')) return true;
  return !first && HOSTS.has(tag) && /** @type {HTMLElement} */ (el).offsetWidth > 8 && /** @type {HTMLElement} */ (el).offsetHeight > 8;
}

/** @type {(outer: Scope, frame: import('./visibility.js').Frame, clipped: boolean, cut: boolean, position: string) => Scope} */
function narrowed(outer, frame, clipped, cut, position) {
  const pinned = outer.pinned || position === 'fixed' || position === 'sticky';
  return frame === outer.frame && clipped === outer.clipped && cut === outer.cut && pinned === outer.pinned
    ? outer
    : { ...outer, frame, clipped, cut, pinned };
}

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
  characters: 0,
  madeAt: changed.count,
  sure: false,
  circumstances,
});

function forgetCaches() {
  forgetRows();
  forgetLabels();
  forgetNumbers();
  forgetSpans();
}
