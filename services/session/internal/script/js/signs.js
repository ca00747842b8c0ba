// What a page is made of, as far as that tells whether it is a wall. Package walls, in Go, judges.
// It reads the walk's result, and stops as soon as the page proves to have content of its own.
import { allText, around, attr, closest, selects } from './dom.js';
import { Kind, Place } from './lines.js';
import { pageIsBlocked } from './modal.js';
import { isSecret } from './states.js';
import { isVisible } from './visibility.js';
import { blocks } from './walk.js';

/** @import {Block, Line, Listing} from './lines.js' */
/** @import {Entry} from './refs.js' */

const MOST_PROSE = 1100;
const MOST_LINKS = 25;
const MOST_FIELDS = 12;
const MOST_LINES = 500;
const MOST_LISTED = 40;
const SURROUNDINGS = /^(?:nav|header|footer|aside|navigation|banner|contentinfo|complementary)$/;
// biome-ignore lint/suspicious/noControlCharactersInRegex: they are the markup of a control within a line
const INLINE_CONTROL = /\x01 \w+(?: \x03[^\x04]*\x04)?/g;
// biome-ignore lint/suspicious/noControlCharactersInRegex: they are the markup of a line
const MARKUP = /^\x05\w+|[\x01-\x06]/g;
/** A character of these scripts says about as much as three letters. */
const DENSE = /[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]/g;
const WIDGETS = '[data-sitekey],[id*=captcha i],[class*=captcha i],.cf-turnstile,[class*=geetest],altcha-widget,[id*=arkose]';

/** A form's fields can shadow its methods. @type {(el: Element, selector: string) => boolean} */
const is = (el, selector) => Element.prototype.matches.call(el, selector);

/** @type {(el: Element) => boolean} */
const isGate = (el) => el instanceof HTMLInputElement && (el.type === 'password' || el.autocomplete === 'one-time-code');

/** The block that lies over the whole page, if it asks for a secret or holds a frame. @type {(listing: Listing) => Block | undefined} */
function coverOf({ lines }) {
  for (const { place, kind, refs, frame } of lines) {
    const el = place & Place.onScreen ? (frame ?? (kind === Kind.control ? refs?.[0].entry.el : null)) : null;
    if (!el || !(frame || isGate(el))) continue;
    const cover = closest(el, (up) => is(up, 'dialog:modal,[aria-modal=true]') || getComputedStyle(up).position === 'fixed');
    if (cover && (is(cover, ':modal') || pageIsBlocked())) return blocks.get(cover);
  }
  return undefined;
}

class Signs {
  title = String(document.title).slice(0, 200);
  prose = 0;
  links = 0;
  text = '';
  heading = '';
  /** @type {object[]} */
  fields = [];
  /** @type {object[]} */
  controls = [];
  /** @type {object[]} */
  frames = [];
  #lines = 0;
  /** @type {unknown[]} */
  #forms = [null];

  /** Returns false once the page has proved to be rich. @param {Block} block @param {boolean} outer @returns {boolean} */
  add(block, outer) {
    const aside = outer || SURROUNDINGS.test(attr(block.el, 'role') ?? block.el.localName);
    if (block.gap) return aside;
    for (const item of block.items) {
      if ('items' in item ? !this.add(item, aside) : !this.#line(item, aside)) return false;
    }
    return true;
  }

  /** @param {Line} line @param {boolean} aside */
  #line({ text, refs, kind, frame }, aside) {
    if (frame) {
      const { width, height } = frame.getBoundingClientRect();
      this.frames.push({ src: (attr(frame, 'src') ?? '').slice(0, 2000), title: attr(frame, 'title'), width, height });
    }
    for (const { entry } of refs ?? []) this.#control(entry, aside);
    if (!aside && !frame && kind !== Kind.control) {
      const words = text.replace(INLINE_CONTROL, '').replace(MARKUP, '').trim();
      this.prose += words.length + 2 * (words.match(DENSE)?.length ?? 0);
      // A sentence such as "Please sign in" often has its last words in a link.
      if (words) this.text += `${refs ? text.replaceAll('\x01 link ', '').replace(MARKUP, '') : words}\n`;
      if (kind === Kind.heading) this.heading ||= words;
    }
    return ++this.#lines <= MOST_LINES && this.prose <= MOST_PROSE && this.links <= MOST_LINKS && this.fields.length <= MOST_FIELDS;
  }

  /** @param {Entry} entry @param {boolean} aside */
  #control({ el, number, role, name }, aside) {
    if (!el) return;
    const owner = /** @type {HTMLInputElement} */ (el).form ?? null;
    if (!this.#forms.includes(owner)) this.#forms.push(owner);
    const control = { ref: number, name: name.slice(0, 100), form: this.#forms.indexOf(owner), aside };
    if (role === 'link' || role === 'button' || role === 'clickable') {
      this.links += Number(role === 'link' && !aside);
      const href = el instanceof HTMLAnchorElement && /^https?:/.test(el.href) ? el.href.slice(0, 2000) : '';
      if (!aside || this.controls.length < MOST_LISTED) this.controls.push({ ...control, href });
    } else if (el instanceof HTMLInputElement || el instanceof HTMLTextAreaElement || el instanceof HTMLSelectElement) {
      const digits = /^\^?(?:\\d|\[0-9\])(?:\{(\d+))?/.exec(attr(el, 'pattern') ?? '');
      this.fields.push({
        ...control,
        after: this.prose,
        type: el instanceof HTMLSelectElement ? 'select' : isSecret(el) ? 'password' : el.type,
        autocomplete: (attr(el, 'autocomplete') ?? '').toLowerCase(),
        keys: [el.name.slice(0, 100), el.id.slice(0, 100)],
        length: Number.parseInt(attr(el, 'maxlength') ?? digits?.[1] ?? '', 10) | 0,
        numeric: Boolean(digits) || el.inputMode === 'numeric' || el.type === 'number' || el.type === 'tel',
      });
    } else if (role === 'checkbox' || role === 'slider') {
      this.fields.push({ ...control, type: role === 'slider' ? 'range' : role });
    }
  }
}

/** @type {(el: Element) => boolean} */
function isSizable(el) {
  const { width, height } = el.getBoundingClientRect();
  return width >= 80 && height >= 24 && isVisible(el);
}

/** A score's badge, its legal notice and a button that it is bound to are no puzzle. @type {(el: Element) => boolean} */
const isWidget = (el) =>
  !(el instanceof HTMLFormElement) &&
  !around(el, '.grecaptcha-badge,[data-size=invisible],a,p,h1,h2,h3,h4,pre,code') &&
  !selects(el, 'html,body,main,article,button,input') &&
  !el.querySelector('.grecaptcha-badge,[src*="size=invisible"]') &&
  (!allText(el).trim() || el.querySelector('iframe,canvas,img,input,button,[role]') !== null) &&
  isSizable(el);

/** @type {(el: Element, ...names: string[]) => string} */
const named = (el, ...names) => names.map((name) => attr(el, name)?.slice(0, 200) ?? '').join(' ');

/** The signs of the document as JSON, which Go reads only if it has changed. @type {(tree: Block, listing: Listing) => string} */
export function signsOf(tree, listing) {
  const root = coverOf(listing) ?? tree;
  const signs = new Signs();
  if (!signs.add(root, false)) return JSON.stringify({ title: signs.title, rich: true });
  /** @type {(selector: string, within?: ParentNode) => Element[]} */
  const some = (selector, within = root.el) =>
    Array.prototype.slice.call(Element.prototype.querySelectorAll.call(within, selector), 0, MOST_LISTED);
  // Only a page with next to nothing on it can be waiting for its script.
  const scripts = signs.fields.length || root !== tree ? [] : some('script');
  return JSON.stringify({
    ...signs,
    pictures: signs.fields.length
      ? some('img,canvas,svg').flatMap((el) => (isSizable(el) ? named(el, 'src', 'id', 'class', 'alt') : []))
      : [],
    widgets: some(WIDGETS).flatMap((el) => (isWidget(el) ? `${el.localName} ${named(el, 'id', 'class')}` : [])),
    scripts: scripts.map((el) => named(el, 'id', 'src') + allText(el).slice(0, 600)),
    refresh: some('meta[http-equiv=refresh i]').length > 0,
  }).toWellFormed();
}
