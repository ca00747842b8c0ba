// What Go calls in the isolated world. Every answer has the shape of `answer` in package page.
import { content } from './content.js';
import { carry } from './frames.js';
import { endInput, readVerdict, standDown, whenReleased } from './guard.js';
import { answerQuestions, hear, takeQuestions } from './hints.js';
import { facts } from './inspect.js';
import { drawLabels, eraseLabels, labelled } from './labels.js';
import { takeLocator } from './locator.js';
import { Refusal } from './markup.js';
import { changes, commit, current, look, patience, Question } from './model.js';
import { verifySelection } from './phrases.js';
import { picked } from './picked.js';
import { askedForDownload, blockedSubmit, endAction, growsCrowded, nextFrame, nextTask, quiet } from './quiet.js';
import { acted, countDebuts, forgetDebuts, numberDebuts } from './refs.js';
import { steps } from './steps.js';
import { childFrames, Elsewhere, enumerate, held, matches, nearestMatch, resolve } from './targets.js';
import { commitField, filled, verify } from './verify.js';
import { changed } from './watch.js';

/** @import {Target} from './targets.js' */

/** Methods that return the whole answer. @type {Record<string, (options: any) => object>} */
const reports = {
  /** @param {{target?: Target, budget?: number, quiet?: boolean}} options */
  look: ({ target, ...options }) => look(options, target && resolve(target)),

  /** Looks at a page that has grown huge while it is still being parsed. Any question would wait for all the rest.
   * @param {{budget: number, limitMs: number}} options */
  async glimpse({ budget, limitMs }) {
    if (!(await growsCrowded(limitMs))) return {};
    Object.assign(patience, { listeners: false, nodes: false });
    const answer = look({ budget });
    changed.unheard = true;
    return answer;
  },

  /** Waits until the page is quiet, and saves the round trips of reading the result back and of asking for the changes.
   * @param {Parameters<typeof quiet>[0] & {expected?: import('./verify.js').Expectation, report?: boolean, releases?: number}} options
   *   `releases` is set if the input is still on its way */
  async settle({ expected, report, releases, ...patient }) {
    const began = performance.now();
    if (releases) await whenReleased(releases).then(nextTask);
    const inputMs = Math.floor(performance.now() - began);
    const verdict = standDown();
    if (expected?.value !== undefined) commitField();
    const outcome = { verdict, inputMs, pending: await quiet(patient), downloads: askedForDownload() };
    const answer = { ...(report ? reports.changes({ expected: true }) : {}), outcome };
    try {
      if (expected) methods.verify(expected);
      return answer;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      return { ...answer, fail: error.fail };
    }
  },

  /** @param {{target?: Target}} options */
  content: ({ target }) => content(target && resolve(target)),

  /** @param {{expected?: boolean}} options */
  changes: (options) => ({ ...changes(options), notes: blockedSubmit() }),

  /** @param {{target: Target}} options */
  count({ target }) {
    const found = matches(target);
    return { value: found.length, lines: enumerate(found), frames: childFrames() };
  },

  /** @param {{role: string, name: string}} options */
  nearest({ role, name }) {
    current();
    return { lines: `@${nearestMatch(role, name, '')}\n` };
  },
};

/** Methods that return only a value. @type {Record<string, (options: any) => unknown>} */
const methods = {
  ...steps,
  carry,
  labelled,
  nextFrame,
  picked,
  readVerdict,
  standDown,
  verifySelection,
  /** @param {import('./verify.js').Expectation} expected */
  verify(expected) {
    current();
    verify(expected);
  },
  /** @param {{target: Target, fact: string, name: string}} options */
  inspect: ({ target, fact, name }) => facts[fact](resolve({ ...target, watched: /^(?:attached|visible|enabled)$/.test(fact) }), name),
  /** @param {{draw: boolean, wholePage: boolean}} options */
  labels: ({ draw, wholePage }) => (draw ? drawLabels(wholePage) : eraseLabels()),
  readyState: () => document.readyState,
  viewport: () => ({
    x: scrollX,
    y: scrollY,
    density: devicePixelRatio,
    width: innerWidth,
    height: innerHeight,
    pageWidth: document.documentElement.scrollWidth,
    pageHeight: document.documentElement.scrollHeight,
  }),
};

/** @type {(error: unknown) => object} */
function explain(error) {
  if (error instanceof Refusal) return { fail: error.fail };
  if (error instanceof Question) return { question: error.about };
  if (error instanceof Elsewhere) return { elsewhere: true, frames: error.frames };
  throw error;
}

/** @type {(answer: object) => object} */
const withDebuts = (answer) => ({ ...answer, debuts: countDebuts(), locator: takeLocator() });

const api = {
  /** A frame's first, empty document hands its world on to the next one. */
  home: document,

  /** The debugger compiles each argument, so there is one. `told` is set if the last operation has yet to be finished.
   * @param {[method: string, options: object, mayAsk: {listeners: boolean, nodes: boolean}, told?: boolean | null]} request */
  call([method, options, mayAsk, told]) {
    if (document !== api.home) return { outdated: true };
    if (typeof told === 'boolean') api.finish(told);
    Object.assign(patience, mayAsk);
    forgetDebuts();
    try {
      const result = (reports[method] ?? methods[method])(options);
      const wrap = (/** @type {any} */ value) => withDebuts(method in reports ? value : { value });
      return result instanceof Promise ? result.then(wrap, (error) => withDebuts(explain(error))) : wrap(result);
    } catch (error) {
      return withDebuts(explain(error));
    }
  },

  /** Ends an operation. @param {boolean} told whether the agent is told of the changes */
  finish(told) {
    standDown();
    endAction();
    acted.clear();
    filled.clear();
    held.el = null;
    if (told) commit();
  },

  endInput,
  number: numberDebuts,
  held: () => held.el,
  questions: takeQuestions,
  /** @param {Record<string, string>} frames @param {...ShadowRoot} roots */
  answers: (frames, ...roots) => answerQuestions(frames, roots),
  /** @param {string[]} kinds @param {...Node} nodes */
  hear: (kinds, ...nodes) => hear(kinds, nodes),
};

Object.assign(globalThis, { [Symbol.for('tabrail.api')]: api });
