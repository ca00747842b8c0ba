// When a control whose text has changed is still the same control.

const CLOCK =
  /\d{1,2}(?:[:.]\d\d){1,2}(?:[.,]\d+)?(?:\s?[ap]\.?m\.?)?(?<=:.*)|\d+(?:\.\d+)?\s?(?:ms|s|m|h|secs?|seconds?|mins?|minutes?|hours?)\b(?: ago)?|just now/gi;

/** The text without its times of day and durations. @type {(text: string) => string} */
export const withoutClocks = (text) => text.replace(CLOCK, '⏱');

/** @type {(text: string) => string} */
export const withoutNumbers = (text) => text.replace(/\d+/g, '0');

/** How many of the shorter text's words the other has too, from 0 to 1. @type {(a: string, b: string) => number} */
export function sharedWords(a, b) {
  const [first, second] = [a, b].map((text) => new Set(text.split(' ').filter(Boolean)));
  const fewest = Math.min(first.size, second.size);
  return fewest ? [...first].filter((word) => second.has(word)).length / fewest : 1;
}
