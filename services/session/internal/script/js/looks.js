// The styles that a walk needs of each element. Reading them is most of its time, so elements that no selector
// can tell apart share one reading: those with the same markup under parents that share theirs.
import { blends, canvasColour, colourOf, isClear, over } from '../../../../internal/bundle/colours.js';
import { attr, isInTopLayer, parentOf } from './dom.js';
import { roleOf } from './roles.js';
import { anyOf, digestsOf } from './sheets.js';
import {
  containsPaint,
  FAINT,
  hasInk,
  isBlanked,
  isFarIndent,
  isTurnedAway,
  mayBeTransparent,
  mayHavePictureBehind,
} from './visibility.js';

// With fewer elements, or more selectors to match, sharing costs more than it saves.
const FEWEST_ELEMENTS = 100;
const MOST_SELECTORS = 120;
/** Attributes whose value changes no style unless a selector tests it. */
const UNSTYLED = /^(?:id|href|title|alt|src|srcset|name|rel|target|for|aria-|data-)/;
/** Attributes that say nothing of an element's role or of how it can be used. */
const INERT = new Set(['class', 'id', 'style', 'lang', 'dir']);
/** Elements that the browser styles by their state. */
const STATEFUL = new Set(['input', 'select', 'textarea', 'option', 'dialog', 'details', 'summary', 'slot', 'svg', 'img', 'audio', 'video']);

/** @typedef {{mentioned: Set<string>, singular: Set<Element>}} Plan */

/** Planning costs a search of the whole page, so a walk that may turn out short puts it off. */
class Sharing {
  /** @type {Plan | null | undefined} */
  #plan;

  /** @param {number} patience how many elements are read one by one first */
  constructor(patience) {
    this.patience = patience;
  }

  /** The plan for one more element, if there is one by now. */
  next() {
    if (this.#plan === undefined && this.patience-- <= 0) this.#plan = planSharing();
    return this.#plan;
  }
}

export class Look {
  /** The looks of the children met so far, by their markup. @type {Map<string, Look> | undefined} */
  children;
  opacity = 1;
  /** @type {import('../../../../internal/bundle/colours.js').Colour | undefined} */
  #backdrop;
  /** @type {boolean | undefined} */
  #legible;
  /** @type {string | undefined} */
  #overflow;
  /** @type {boolean | undefined} */
  #skipsContent;
  /** @type {string | undefined} */
  #seam;
  /** @type {boolean | undefined} */
  #struck;
  /** @type {boolean | undefined} */
  #clips;
  /** @type {boolean | undefined} */
  #turnsAway;
  /** @type {boolean | undefined} */
  #keepsBreaks;
  /** @type {boolean | undefined} */
  #indented;
  /** @type {string | undefined} */
  #casing;

  /** @param {Element} el @param {Look | null} parent @param {Sharing | null} sharing @param {boolean} plain */
  constructor(el, parent, sharing, plain) {
    const style = getComputedStyle(el);
    /** That of the first element with this look. Only what layout does not change may be read from it. */
    this.style = style;
    this.parent = parent;
    this.sharing = sharing;
    /** Its attributes make it no control. */
    this.plain = plain;
    this.display = style.display;
    this.hidden =
      this.display === 'none' || this.display === '' || (this.display !== 'contents' && isBlanked(el, style) && !mayBeTransparent(el));
    const opacity = this.hidden ? 1 : Number(style.opacity);
    /** With that of its ancestors, leaving out one that is fading in. */
    this.opacity = (parent?.opacity ?? 1) * (opacity < FAINT ? 1 : opacity);
    this.visible = !this.hidden && style.visibility === 'visible' && this.opacity >= FAINT;
    this.position = this.hidden ? 'static' : style.position;
    this.cursor = this.hidden ? 'auto' : style.cursor;
    /** The cursor is not merely inherited. @type {boolean} */
    this.ownCursor = this.cursor !== (parent?.cursor ?? 'auto');
    this.role = plain && !this.hidden ? roleOf(el) : '';
  }

  /** @param {Element} el @param {string} tag @returns {Look} */
  ofChild(el, tag) {
    const names = el.getAttributeNames();
    const { sharing } = this;
    const plan = sharing?.next();
    let plain = true;
    let key = tag;
    for (const name of names) {
      plain &&= INERT.has(name);
      if (plan) key += name === 'class' ? `.${attr(el, name)}` : keyPart(el, name, plan.mentioned);
    }
    // A shadow tree has sheets of its own, which also style its host and what is slotted in.
    if (!sharing || tag.includes('-') || el.shadowRoot) return new Look(el, this, null, plain);
    if (!plan || STATEFUL.has(tag) || plan.singular.has(el) || (!plain && names.includes('popover')))
      return new Look(el, this, sharing, plain);
    this.children ??= new Map();
    let look = this.children.get(key);
    if (!look) {
      look = new Look(el, this, sharing, plain);
      this.children.set(key, look);
    }
    return look;
  }

  get overflow() {
    this.#overflow ??= this.style.overflow;
    return this.#overflow;
  }

  get clips() {
    this.#clips ??= this.overflow !== 'visible' || containsPaint(this.style);
    return this.#clips;
  }

  /** @param {Element} el */
  turnsAway(el) {
    this.#turnsAway ??= isTurnedAway(el, this.style);
    return this.#turnsAway;
  }

  get skipsContent() {
    this.#skipsContent ??= this.style.contentVisibility === 'hidden';
    return this.#skipsContent;
  }

  /** What stands between its text and a word that touches it, since a person would not read the two as one. */
  get seam() {
    const { style } = this;
    const spaced = () =>
      [style.paddingLeft, style.paddingRight, style.marginLeft, style.marginRight].some((gap) => Number.parseFloat(gap) > 3);
    this.#seam ??= { super: '^', sub: '_' }[style.verticalAlign] ?? (spaced() ? ' ' : '');
    return this.#seam;
  }

  get struck() {
    this.#struck ??= this.style.textDecorationLine.includes('line-through');
    return this.#struck;
  }

  get casing() {
    this.#casing ??= this.style.textTransform;
    return this.#casing;
  }

  get keepsBreaks() {
    this.#keepsBreaks ??= this.style.whiteSpaceCollapse !== 'collapse';
    return this.#keepsBreaks;
  }

  /** The first line of the box that its text runs in is moved out of sight. @returns {boolean} */
  get indented() {
    this.#indented ??= this.display === 'inline' ? Boolean(this.parent?.indented) : isFarIndent(this.style.textIndent);
    return this.#indented;
  }

  /** The plain colour behind the text. @returns {import('../../../../internal/bundle/colours.js').Colour} */
  get backdrop() {
    this.#backdrop ??= over(colourOf(this.style.backgroundColor), this.parent?.backdrop ?? canvasColour(this.style));
    return this.#backdrop;
  }

  /** Whether the element's own text has size, and ink that differs from what lies behind. @param {Element} el */
  isLegible(el) {
    if (this.#legible !== undefined) return this.#legible;
    const drawn = el instanceof SVGElement;
    const ink = drawn ? this.style.fill : this.style.webkitTextFillColor;
    if (drawn && (this.style.stroke !== 'none' || ink === 'none' || ink.startsWith('url'))) return hasInk(el, this.style, false);
    this.#legible = hasInk(el, this.style, isClear(ink));
    if (!this.#legible || isClear(ink) || !blends(colourOf(ink), this.backdrop)) return this.#legible;
    this.#legible = undefined; // it depends on where each element lies
    return mayHavePictureBehind(el);
  }
}

/** @type {(el: Element, name: string, mentioned: Set<string>) => string} */
function keyPart(el, name, mentioned) {
  if (!mentioned.has(name) && UNSTYLED.test(name) && !(name === 'id' && mentioned.has(`#${attr(el, name)?.toLowerCase()}`)))
    return name === 'id' ? '' : `\n${name}`;
  return `\n${name}=${attr(el, name)}`;
}

/** @type {() => Plan | null} */
function planSharing() {
  const digests = digestsOf(document);
  const readable = digests.filter((digest) => digest !== null);
  const positional = readable.flatMap((digest) => digest.positional);
  if (readable.length < digests.length || positional.length > MOST_SELECTORS) return null;
  const singular = new Set(document.querySelectorAll(anyOf([':hover', ':focus-within', ':target', ...positional])));
  for (const { effect } of document.getAnimations()) if (effect instanceof KeyframeEffect && effect.target) singular.add(effect.target);
  return { singular, mentioned: new Set(readable.flatMap((digest) => [...digest.mentioned])) };
}

/** The look of the element at which a walk starts.
 * @type {(el: Element, whole: boolean) => Look} */
export function lookOf(el, whole) {
  const elements = document.getElementsByTagName('*').length;
  // Planning costs about as much as reading one element in twenty.
  const patience = elements < FEWEST_ELEMENTS ? Number.POSITIVE_INFINITY : whole ? 0 : elements / 20;
  return ownLook(el, el === document.documentElement ? new Sharing(patience) : null);
}

/** A look that no other element has. @type {(el: Element, sharing?: Sharing | null) => Look} */
export function ownLook(el, sharing = null) {
  const up = parentOf(el);
  // What is in the top layer does not fade with its ancestors.
  return new Look(el, up && !isInTopLayer(el) ? ownLook(up) : null, sharing, false);
}
