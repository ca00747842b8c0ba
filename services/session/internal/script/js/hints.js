// What the markup does not show: event listeners, closed shadow roots, and which frame an iframe shows.
import { attr, closedRoots, isOwnLayer, parentOf, selects } from './dom.js';
import { askPage } from './hooks-client.js';
import { LISTENED } from './hooks-protocol.js';
import { changed, markSubtree, observe } from './watch.js';

/** Elements that listen for a press. @type {WeakSet<Element>} */
export const pressable = new WeakSet();
/** Elements that listen for a drop. @type {WeakSet<Element>} */
export const droppable = new WeakSet();
/** Either. @type {WeakSet<Element>} */
export const listening = new WeakSet();
/** The ancestors of either. @type {WeakSet<Element>} */
export const aboveListeners = new WeakSet();
/** Elements that listen for typed characters. @type {WeakSet<Element>} */
export const keyed = new WeakSet();
/** @type {WeakMap<Element, string>} */
export const frameIds = new WeakMap();
/** The element of each child frame. @type {Map<string, Element>} */
export const frameElements = new Map();

/** Elements that the debugger should look at, and those that it has. @type {Element[]} */
let questions = [];
/** @type {Element[]} */
let asked = [];
/** @type {WeakSet<Element>} */
const examined = new WeakSet();

/** No event names an element inside a closed root, so only the debugger can tell of the listeners there. */
let hasClosedRoots = false;

/** Returns whether the listener is news. @type {(el: Element, kind: string) => boolean} */
function noteListener(el, kind) {
  const others = kind === 'drop' ? droppable : pressable;
  const news = !others.has(el);
  others.add(el);
  listening.add(el);
  for (let up = parentOf(el); up && !aboveListeners.has(up); up = parentOf(up)) aboveListeners.add(up);
  return news;
}

/** Takes the debugger's word. @type {(kinds: string[], nodes: Node[]) => void} */
export function hear(kinds, nodes) {
  nodes.forEach((el, index) => {
    for (const kind of ['press', 'drop'])
      if (el instanceof Element && kinds[index].includes(kind) && noteListener(el, kind)) markSubtree(el);
  });
}

/** Takes the hooks' word, and says what they are good for. @type {() => {hooked: boolean, handledRules: boolean, hearsAll: boolean}} */
export function hearNews() {
  const { news, hooked, handledRules } = askPage('news');
  for (const { el, tiding } of news) {
    if (tiding === 'closed') examineHost(el, true);
    else if (tiding === 'keys') keyed.add(el);
    else if (tiding === 'open' || noteListener(el, tiding)) markSubtree(el);
  }
  return { hooked, handledRules, hearsAll: hooked && !hasClosedRoots };
}

const HANDLERS = Object.keys(LISTENED)
  .map((type) => `[on${type}]`)
  .join();

/** Finds the listeners that are written as attributes. @type {(part: Document | ShadowRoot | Element) => void} */
export function scanHandlers(part) {
  for (const el of [...part.querySelectorAll(HANDLERS), ...(part instanceof Element && selects(part, HANDLERS) ? [part] : [])]) {
    for (const type in LISTENED) if (attr(el, `on${type}`) !== null) noteListener(el, LISTENED[type]);
  }
}

/** Has the debugger look at an element once, or again if there is news of it. @type {(el: Element, again?: boolean) => void} */
export function examine(el, again = false) {
  if (again || !examined.has(el)) questions.push(el);
  examined.add(el);
}

/** The elements that can host a shadow root, besides custom ones. */
export const HOSTS = new Set(['div', 'span', 'section', 'article', 'aside', 'header', 'footer', 'main', 'nav', 'p', 'body']);

/** No event names an element inside a closed root, so any there may host another. @type {(root: ShadowRoot, again: boolean) => void} */
function examineWithin(root, again) {
  for (const el of root.querySelectorAll('*')) if (HOSTS.has(el.localName) || el.localName.includes('-')) examineHost(el, again);
}

/** Has the debugger look for a closed root on the element, or in the one that it has. @type {(el: Element, again: boolean) => void} */
export function examineHost(el, again) {
  const root = closedRoots.get(el);
  if (root) examineWithin(root, again);
  else examine(el, again);
}

export const hasQuestions = () => questions.length > 0;

export function takeQuestions() {
  [asked, questions] = [questions, []];
  return asked;
}

/** @type {(frames: Record<string, string>, roots: ShadowRoot[]) => void} */
export function answerQuestions(frames, roots) {
  for (const [id, el] of frameElements) if (!el.isConnected) frameElements.delete(id);
  for (const [index, id] of Object.entries(frames)) {
    const el = asked[Number(index)];
    frameIds.set(el, id);
    frameElements.set(id, el);
    markSubtree(el);
  }
  for (const root of roots.filter((root) => root && !isOwnLayer(root.host))) {
    closedRoots.set(root.host, root);
    hasClosedRoots = true;
    changed.unheard = true;
    observe(root);
    examineWithin(root, false);
    markSubtree(root.host);
  }
  asked = [];
}
