// What the page does that makes no mutation: shadow roots, listeners and edits of style rules.
import { LISTENED, NEWS } from './hooks-protocol.js';
import { observe, observeAccess } from './hooks-wrap.js';

/** @import {Tiding} from './hooks-protocol.js' */

const { apply } = Reflect;
const { CustomEvent: Signal, WeakRef: Weak, Element: AnyElement } = window;
const { dispatchEvent: dispatch } = EventTarget.prototype;
const { deref } = WeakRef.prototype;

const MOST_UNTOLD = 20_000;
const MOST_DETACHED = 2000;

/** @type {{of: WeakRef<Element>, tiding: Tiding}[]} */
let untold = [];
let lost = false;
let handledRules = false;

/** @type {(el: unknown, tiding: Tiding | undefined) => void} */
function note(el, tiding) {
  if (!tiding || !(el instanceof AnyElement)) return;
  if (untold.length < MOST_UNTOLD) untold[untold.length] = { of: new Weak(el), tiding };
  else lost = true;
}

/** @type {(target: EventTarget, tiding: Tiding) => void} */
const tell = (target, tiding) => apply(dispatch, target, [new Signal(NEWS, { composed: true, detail: tiding })]);

export function tellNews() {
  const news = untold;
  untold = [];
  for (let index = 0; index < news.length; index++) {
    const { of, tiding } = news[index];
    const el = apply(deref, of, []);
    if (el?.isConnected) tell(el, tiding);
    else if (el && (untold.length < MOST_DETACHED || tiding === 'closed')) untold[untold.length] = news[index];
    else if (el) lost = true;
  }
  if (lost) tell(window, 'lost');
  if (handledRules) tell(window, 'rules');
}

export function gatherNews() {
  // An open root matters only on an element that may have been walked without it.
  observe(Element.prototype, 'attachShadow', (root, _, host) => (root.mode === 'closed' || host.isConnected) && note(host, root.mode));
  observe(EventTarget.prototype, 'addEventListener', (_, args, el) => {
    const type = args[0];
    if (!lost && typeof type === 'string') note(el, type === 'keypress' ? 'keys' : LISTENED[type]);
  });
  for (const type in LISTENED) {
    for (const { prototype } of [HTMLElement, SVGElement])
      observeAccess(prototype, `on${type}`, 'set', (_, args, el) => !lost && args[0] && note(el, LISTENED[type]));
  }
  const noteRules = () => (handledRules = true);
  for (const name of ['cssRules', 'rules']) observeAccess(CSSStyleSheet.prototype, name, 'get', noteRules);
  for (const name of ['insertRule', 'deleteRule', 'addRule', 'removeRule', 'replace', 'replaceSync'])
    observe(CSSStyleSheet.prototype, name, noteRules);
}
