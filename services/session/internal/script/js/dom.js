// The flat tree: the document as it is drawn, through shadow roots and slots.
import { doubt } from './doubt.js';

/** Closed shadow roots, which the debugger hands over. @type {WeakMap<Element, ShadowRoot>} */
export const closedRoots = new WeakMap();

/** Every shadow root met so far. @type {Set<ShadowRoot>} */
export const shadowRoots = new Set();

// A form's fields shadow its own properties by name, in every world, so a form is read through its prototype.
/** @type {(form: HTMLFormElement, name: string) => any} */
const unshadowed = (form, name) => Reflect.get(HTMLElement.prototype, name, form);
const { getAttribute, matches, closest: closestMatch } = Element.prototype;

/** @type {(node: Node) => ChildNode | null} */
export const firstChild = (node) => (node instanceof HTMLFormElement ? unshadowed(node, 'firstChild') : node.firstChild);

/** @type {(node: Node) => ChildNode | null} */
export const nextSibling = (node) => (node instanceof HTMLFormElement ? unshadowed(node, 'nextSibling') : node.nextSibling);

/** @type {(el: Element, name: string) => string | null} */
export const attr = (el, name) => getAttribute.call(el, name);

/** @type {(el: Element, selector: string) => boolean} */
export const selects = (el, selector) => matches.call(el, selector);

/** @type {(el: Element) => boolean} */
export const isInTopLayer = (el) => selects(el, ':modal,:popover-open');

/** The nearest match at or above an element, within its own tree. @type {(el: Element, selector: string) => Element | null} */
export const around = (el, selector) => closestMatch.call(el, selector);

/** @type {(node: Node) => string} */
export const allText = (node) => (node instanceof HTMLFormElement ? unshadowed(node, 'textContent') : node.textContent) ?? '';

/** @type {(el: HTMLElement) => string} */
export const drawnText = (el) => (el instanceof HTMLFormElement ? unshadowed(el, 'innerText') : el.innerText);

/** @type {(el: Element) => Element[]} */
export const childElements = (el) => [...(el instanceof HTMLFormElement ? unshadowed(el, 'children') : el.children)];

/** @type {(el: Element) => ShadowRoot | undefined} */
export function shadowOf(el) {
  const open = el.shadowRoot;
  const root = open !== null && open instanceof ShadowRoot ? open : closedRoots.get(el);
  if (root) doubt(); // its own sheets are not audited
  return root;
}

/** @type {(el: Element) => Node[]} */
export function childrenOf(el) {
  if (el instanceof HTMLSlotElement) {
    const assigned = el.assignedNodes();
    if (assigned.length) return assigned;
  }
  const children = [];
  for (let child = firstChild(shadowOf(el) ?? el); child; child = nextSibling(child)) children.push(child);
  return children;
}

/** @type {(node: Node) => Element | null} */
export function parentOf(node) {
  const up = node instanceof HTMLFormElement ? unshadowed(node, 'parentNode') : node.parentNode;
  if (up instanceof ShadowRoot) return up.host;
  if (!(up instanceof Element)) return null;
  const root = shadowOf(up);
  if (!root) return up;
  const slots = /** @type {NodeListOf<HTMLSlotElement>} */ (root.querySelectorAll('slot'));
  return /** @type {Element} */ (node).assignedSlot ?? [...slots].find((slot) => slot.assignedNodes().includes(node)) ?? up;
}

/** The element itself or its nearest ancestor that passes the test.
 * @type {(el: Element | null, test: (el: Element) => unknown) => Element | null} */
export function closest(el, test) {
  let at = el;
  while (at && !test(at)) at = parentOf(at);
  return at;
}

/** @type {(outer: Element, inner: Element | null) => boolean} */
export const holds = (outer, inner) => closest(inner, (el) => el === outer) !== null;

/** Matches in the document and in every known shadow root. @type {(selector: string) => Element[]} */
export function queryAll(selector) {
  const found = [...document.querySelectorAll(selector)];
  for (const root of shadowRoots) {
    if (root.isConnected) found.push(...root.querySelectorAll(selector));
    else shadowRoots.delete(root);
  }
  return found;
}

/** The elements that an attribute such as aria-labelledby names. @type {(el: Element, name: string) => Element[]} */
export function referenced(el, name) {
  const ids = attr(el, name);
  if (!ids) return [];
  doubt();
  const root = /** @type {Document | ShadowRoot} */ (el.getRootNode());
  return ids.split(/\s+/).flatMap((id) => root.getElementById?.(id) ?? []);
}

const IS_LAYER = Symbol.for('tabrail.layer');

/** Whether the element holds tabrail's own controls, which are no part of the page. @type {(el: Element) => boolean} */
export const isOwnLayer = (el) => IS_LAYER in el;

/** The innermost element that a pointer would hit. @type {(x: number, y: number) => Element | null} */
export function elementAt(x, y) {
  let hit = document.elementFromPoint(x, y);
  if (hit && isOwnLayer(hit)) hit = document.elementsFromPoint(x, y).find((el) => !isOwnLayer(el)) ?? null;
  while (hit) {
    const inner = shadowOf(hit)?.elementFromPoint(x, y);
    if (!inner || inner === hit || !holds(hit, inner)) break;
    hit = inner;
  }
  // Text that is slotted straight into a component counts as its host's, though it is drawn inside the slot.
  if (hit && shadowOf(hit)) {
    for (const text of hit.childNodes) {
      if (text instanceof Text && rectsOf(text).some((r) => x >= r.left && x <= r.right && y >= r.top && y <= r.bottom))
        return parentOf(text);
    }
  }
  return hit;
}

const range = document.createRange();

/** The boxes of a text node, or of an element's content; or of its start, up to an offset. @type {(node: Node, end?: number) => DOMRect[]} */
export function rectsOf(node, end) {
  range.selectNodeContents(node);
  if (end !== undefined) range.setEnd(node, end);
  const rects = [...range.getClientRects()];
  range.setEnd(document, 0); // a live range slows every change of the nodes in it
  return rects;
}

/** @type {() => Element | null} */
export function focused() {
  let active = document.activeElement;
  for (let inner = active; inner; inner = shadowOf(inner)?.activeElement ?? null) active = inner;
  return active;
}

/** The text nodes in an element, in drawing order. @type {(el: Element) => Generator<Text>} */
export function* textNodes(el) {
  for (const child of childrenOf(el)) {
    if (child instanceof Text) yield child;
    else if (child instanceof Element && !UNDRAWN.has(child.localName)) yield* textNodes(child);
  }
}

/** Elements whose content is never drawn as text. */
export const UNDRAWN = new Set([
  'script',
  'style',
  'noscript',
  'template',
  'head',
  'title',
  'desc',
  'metadata',
  'defs',
  'symbol',
  'datalist',
]);
