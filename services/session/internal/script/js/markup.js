// Lines leave the page with control characters as markup, which page text therefore never holds.
// Package markup, in Go, turns them into refs and quotes, and escapes text that imitates those.

/** Starts a ref. In a Line it stands alone, for the next of the line's refs. */
export const REF = '\x01';
export const REF_END = '\x02';
/** Starts a line that tabrail words, as against the page's running text. */
export const OWN = '\x05';
/** A line break inside a quoted value. */
const BREAK = '\x06';

// biome-ignore lint/suspicious/noControlCharactersInRegex: they are what it removes
const UNTIDY = /[\s\x00-\x1f\x7f-\x9f]{2,}|[^\S ]|[\x00-\x1f\x7f-\x9f]/g;
// biome-ignore lint/suspicious/noControlCharactersInRegex: they are what it removes
const CONTROL = /[\x00-\x1f\x7f-\x9f]/g;

/** Page text with single spaces and no control characters. @type {(text: string) => string} */
export const tidy = (text) => text.replace(UNTIDY, ' ');

/** @type {(text: string) => string} */
export const squash = (text) => text && tidy(text).trim();

/** One line of preformatted text, with its spacing. @type {(text: string) => string} */
export const verbatim = (text) => text.replaceAll('\t', '  ').replace(CONTROL, ' ');

/** @type {(squashed: string) => string} */
export const quote = (squashed) => `\x03${squashed}\x04`;

/** Quotes a value as it is, line breaks included. @type {(text: string) => string} */
export const quoteValue = (text) => quote(text.split(/\r?\n/).map(verbatim).join(BREAK));

/** @type {(text: string, limit: number) => string} */
export const shorten = (text, limit) => (text.length > limit ? `${text.slice(0, limit - 1).toWellFormed()}…` : text);

/** Quotes any text for a message. @type {(text: string) => string} */
export const cite = (text) => quote(shorten(squash(text), 80));

/** @type {(role: string, name: string) => string} */
export const label = (role, name) => (name ? `${role} ${quote(name)}` : role);

/** For comparing what an agent typed with what a page shows. @type {(text: string) => string} */
export const fold = (text) => squash(text).normalize('NFC').toLowerCase();

/** A reason why an operation cannot be done. One that may pass by itself is worth waiting for. */
export class Refusal extends Error {
  /**
   * @param {string} code a code of package fault
   * @param {string} cause
   * @param {string} next
   */
  constructor(code, cause, next, mayPass = false) {
    super(cause);
    this.fail = { code, cause, next, mayPass };
  }
}
