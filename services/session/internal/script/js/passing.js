// Messages that come and go between two replies, such as a toast.
import { allText, attr, closest } from './dom.js';
import { OWN, quote, shorten, squash } from './markup.js';
import { shownText } from './states.js';
import { onMutations } from './watch.js';

const MOST = 5;
// A message that is faded in is not drawn in the moment that it is added.
const SECOND_LOOK_MS = 120;
const MESSAGE_CLASS = /toast|snack|notif|flash|alert|growl|notice|msg|message|error|success|warn|feedback|status/i;

/** @type {Map<Element, string>} */
const messages = new Map();
/** @type {Map<Element, string>} */
let reported = new Map();
/** @type {Set<Element>} */
const suspects = new Set();

/** @type {(el: Element) => boolean} */
const announces = (el) =>
  /^(alert|status)$/.test(attr(el, 'role') ?? '') ||
  /^(polite|assertive)$/.test(attr(el, 'aria-live') ?? '') ||
  MESSAGE_CLASS.test(`${attr(el, 'class')} ${attr(el, 'id')}`);

/** @type {(el: Element) => void} */
function capture(el) {
  if (!el.isConnected || allText(el).length > 1000 || !el.checkVisibility({ visibilityProperty: true, opacityProperty: true })) return;
  let depth = 0;
  const isMessage = closest(
    el,
    (at) => depth++ < 4 && at !== document.body && (announces(at) || getComputedStyle(at).position === 'fixed'),
  );
  const { width, height, bottom, top } = el.getBoundingClientRect();
  const text = isMessage && width > 8 && height > 8 && bottom > 0 && top < innerHeight ? shownText(el) : '';
  if (!text || [...messages.values()].includes(text)) return;
  messages.set(el, text);
  if (messages.size > MOST) messages.delete(/** @type {Element} */ (messages.keys().next().value));
}

function lookAtSuspects() {
  for (const el of suspects) capture(el);
}

onMutations.push((records) => {
  const idle = suspects.size === 0;
  for (const { target, addedNodes } of records.slice(0, 50)) {
    const added = [...addedNodes].filter((node) => node instanceof Element);
    const el = target instanceof Element ? target : target.parentElement;
    for (const suspect of added.length ? added : el ? [el] : []) if (suspects.size < 50) suspects.add(suspect);
  }
  if (!idle || !suspects.size) return;
  // After a frame the page has been laid out anyway, so looking costs it nothing.
  requestAnimationFrame(lookAtSuspects);
  setTimeout(() => {
    lookAtSuspects();
    suspects.clear();
  }, SECOND_LOOK_MS);
});

/** The messages that are in none of the listings, as lines. @type {(listings: () => import('./lines.js').Listing[]) => string} */
export function passingLines(listings) {
  reported = new Map(messages);
  if (!messages.size) return '';
  const letters = (/** @type {string} */ text) => text.replace(/[^\p{L}\p{N}]/gu, '').toLowerCase();
  const gone = [...messages].filter(
    ([el, text]) => !el.isConnected || !el.checkVisibility({ visibilityProperty: true, opacityProperty: true }) || shownText(el) !== text,
  );
  if (!gone.length) return '';
  const known = letters(
    listings()
      .flatMap(({ lines }) => lines.map((line) => line.text))
      .join(''),
  );
  const isKnown = (/** @type {string} */ text) => text.split(' ').every((word) => known.includes(letters(word)));
  return gone
    .filter(([, text]) => !isKnown(text))
    .map(([, text]) => `@${OWN}alert ${quote(shorten(squash(text), 300))} (gone again)\n`)
    .join('');
}

/** Forgets the messages that the last listing has dealt with. */
export function forgetPassing() {
  for (const [el, text] of reported) if (messages.get(el) === text) messages.delete(el);
}
