// When a control whose text has changed is still the same control.

const CLOCK =
  /\d{1,2}(?:[:.]\d\d){1,2}(?:[.,]\d+)?(?:\s?[ap]\.?m\.?)?(?<=:.*)|\d+(?:\.\d+)?\s?(?:ms|s|m|h|secs?|seconds?|mins?|minutes?|hours?)\b(?: ago)?|just now/gi;

/** The text without its times of day and durations. @type {(text: string) => string} */
export const withoutClocks = (text) => text.replace(CLOCK, '⏱');

/** Whether two texts that differ only in their clocks are a tick or two apart, or say how long ago something was.
 * @type {(a: string, b: string) => boolean} */
export function areTicksApart(a, b) {
  const [before, after] = [a, b].map((text) => text.match(CLOCK) ?? []);
  const count = (/** @type {string} */ clock) => (clock.match(/\d+/g) ?? []).reduce((sum, part) => sum * 60 + Number(part), 0);
  return before.every((clock, i) => /ago|now/i.test(clock) || Math.abs(count(clock) - count(after[i] ?? '')) <= 2);
}

/** @type {(text: string) => string} */
export const withoutNumbers = (text) => text.replace(/\d+/g, '0');

/** How many of the shorter text's words the other has too, from 0 to 1. @type {(a: string, b: string) => number} */
export function sharedWords(a, b) {
  const [first, second] = [a, b].map((text) => new Set(text.split(' ').filter(Boolean)));
  const fewest = Math.min(first.size, second.size);
  return fewest ? [...first].filter((word) => second.has(word)).length / fewest : 1;
}
