// The page as last walked, and as the agent last saw it.
import { closest, elementAt } from './dom.js';
import { frameIds, hasQuestions, hearNews } from './hints.js';
import { audit, closeLedger } from './ledger.js';
import { encode, flatten, sameLine, within } from './lines.js';
import { layersOf, openModal } from './modal.js';
import { forgetPassing, passingLines } from './passing.js';
import { sideEffects } from './quiet.js';
import { checkHeadings } from './refs.js';
import { scanPage } from './scan.js';
import { isVirtual } from './scrollers.js';
import { signsOf } from './signs.js';
import { lookUnder } from './unseen.js';
import { blocks, Walk } from './walk.js';
import { changed, forgetFingerprints, markSubtree, observe, poll, settle } from './watch.js';

/** @import {Block, Listing} from './lines.js' */

/** @type {Block | null} */
let latest = null;
/** What the agent has been told. @type {Block | null} */
let seen = null;
/** What the last changes led up to. @type {Block | null} */
let compared = null;
/** The agent saw the start of a page that was still arriving. The rest is unseen, and no change. */
let outgrown = false;
/** The blocks that budgets have left unwalked. @type {Block[]} */
let gaps = [];

/** The count of changes at the last walk, if it took nothing on trust. */
let exactAt = -1;

/** Whether all of the page has been read since its last change. */
export const isExact = () => exactAt === changed.count;

/** The last walk ended in a question, and need be redone only if the answer has changed something. */
let interrupted = false;

/** Stops an answer that needs the debugger's help first. Go gives it and asks again. */
export class Question extends Error {
  /** @param {'listeners' | 'nodes'} about */
  constructor(about) {
    super(about);
    this.about = about;
  }
}

/** A page that never stops adding elements is described as far as it is known. */
export const patience = { listeners: true, nodes: true };

/** What is drawn on screen must be walked, even if it belongs to a part of the page past the budget. */
function onScreenPaths() {
  const paths = new Set();
  for (const [x, y] of [
    [0.5, 0.5],
    [0.5, 0.95],
    [0.06, 0.94],
    [0.94, 0.94],
    [0.94, 0.08],
  ]) {
    closest(elementAt(x * innerWidth, y * innerHeight), (el) => paths.has(el) || !paths.add(el));
  }
  return paths;
}

// On a larger page, an audit takes longer than walking the screen.
const MOST_AUDITED_FOR_A_SCREEN = 6000;

/** A `trusting` walk takes what is off screen and has not mutated to be unchanged.
 * @type {(options: {budget?: number, trusting?: boolean, again?: boolean}) => Block} */
function walkPage({ budget, trusting, again }) {
  const { hooked, handledRules, hearsAll } = hearNews();
  poll();
  if (changed.unheard && !hearsAll && patience.listeners) throw new Question('listeners');
  changed.unheard = false;
  if (hasQuestions() && patience.nodes) throw new Question('nodes');
  // Not sooner, since watching slows the parser.
  if (!latest) observe(document);
  const root = document.documentElement ?? document.createElement('html');
  const { everything } = changed;
  if (everything) markSubtree(root);
  checkHeadings();
  // The first look is in a hurry. Without the hooks, a new shadow root would go unnoticed.
  const audits = latest && hooked && !(trusting && !gaps.length && document.getElementsByTagName('*')[MOST_AUDITED_FOR_A_SCREEN]);
  const proof = audits ? audit(handledRules) : null;
  const whole = everything || (!trusting && (!proof || proof.anew));
  if (whole) forgetFingerprints();
  if (whole && !proof) closeLedger();
  scanPage(whole || proof?.anew ? null : changed.subtrees);
  const tall = budget && root.scrollHeight > 3 * innerHeight;
  const walk = new Walk(root, {
    budget: tall ? budget : 0,
    sureSince: proof?.since,
    trusting,
    whole: whole ? !tall : Boolean(trusting) && gaps.length > 0,
    needed: tall ? onScreenPaths() : undefined,
  });
  settle();
  // A gap that the agent was not shown is filled with how it is now, and is no change.
  gaps = gaps.filter((gap) => {
    const filled = blocks.get(gap.el);
    if (filled?.gap && filled !== gap) return true;
    Object.assign(gap, { gap: false, items: filled && filled !== gap ? [filled] : [] });
    return false;
  });
  gaps = gaps.concat(walk.gaps);
  latest = walk.tree;
  exactAt = walk.skipped ? -1 : changed.count;
  interrupted = hasQuestions() && patience.nodes;
  if (interrupted) throw new Question('nodes');
  return !again && lookUnder(walk.covers) ? walkPage({ budget, trusting: true, again: true }) : latest;
}

/** The whole page as it is now. Unless `thorough`, a page that reports no change is taken at its word.
 * @type {(thorough?: boolean) => Block} */
export const current = (thorough = false) =>
  thorough || !latest || gaps.length || poll() || hasQuestions() ? walkPage({ trusting: true }) : latest;

// An agent thinks for a while after a look, and the rest of the page can be walked meanwhile, unless it would freeze.
const THINKING_MS = 250;
const MOST_WALKED_IDLY = 40_000;

function fillGapsWhenIdle() {
  const tree = latest;
  setTimeout(() => {
    if (latest !== tree || changed.byAction || outgrown || document.getElementsByTagName('*')[MOST_WALKED_IDLY]) return;
    try {
      current();
    } catch (error) {
      if (!(error instanceof Question)) throw error;
      interrupted = false; // the next call asks it again
    }
  }, THINKING_MS);
}

/** Makes sure that there is something to compare with. */
export function baseline() {
  const tree = current();
  if (!seen || outgrown) [seen, outgrown] = [tree, false];
}

/** @type {(listing: Listing) => string[]} */
const framesIn = ({ lines }) => lines.flatMap(({ frame }) => (frame ? [frameIds.get(frame) ?? ''] : []));

/** @type {(roots: Element[]) => Listing} */
function listOf(roots) {
  /** @type {Listing} */
  const listing = { lines: [], depths: [] };
  for (const root of roots) flatten(new Walk(root, { partial: true }).tree, 0, listing);
  return listing;
}

/** @type {(listing: Listing) => number} */
const charactersIn = ({ lines }) => lines.reduce((sum, line) => sum + line.text.length, 0);

const place = () => ({ url: location.href, title: document.title });

/** The lines of the page, or of one element. `quiet` looks leave what the agent has seen as it is.
 * @type {(options: {budget?: number, quiet?: boolean}, scope?: Element) => object} */
export function look({ budget, quiet }, scope) {
  const tree = quiet ? current(true) : interrupted && latest && !poll() ? latest : walkPage({ budget });
  interrupted = false;
  const modal = scope ? undefined : openModal();
  const listing = scope ? listOf([scope]) : modal ? listOf(layersOf(modal)) : flatten(tree);
  const passing = quiet ? '' : passingLines(() => (seen ? [listing, flatten(seen)] : [listing]));
  if (!quiet) {
    seen = tree;
    outgrown = gaps.length > 0 && document.readyState === 'loading';
    gaps = gaps.filter((gap) => blocks.get(gap.el) === gap);
    forgetPassing();
    if (gaps.length) fillGapsWhenIdle();
  }
  const page = document.scrollingElement;
  const virtual =
    !scope && !modal && !gaps.length && listing.lines.length < 1000 && page !== null && isVirtual(page, charactersIn(listing));
  const shown = budget ? within(listing, budget) : listing;
  return {
    lines: encode(shown),
    passing,
    frames: framesIn(shown),
    signs: scope ? '' : signsOf(tree, shown),
    value: { ...place(), modal: Boolean(modal), virtual, loading: document.readyState === 'loading' },
  };
}

/** The lines from the first to the last that differ, as the agent saw them and as they are.
 * @type {(options: {expected?: boolean}) => object} */
export function changes({ expected }) {
  const tree = current(true);
  const after = flatten(tree);
  if (outgrown) baseline();
  compared = tree;
  // A frame that was never shown is news only if it is expected to be.
  const before = seen ? flatten(seen) : expected ? { lines: [], depths: [] } : after;
  let [start, oldEnd, newEnd] = [0, before.lines.length, after.lines.length];
  while (start < oldEnd && start < newEnd && sameLine(before, start, after, start)) start++;
  while (oldEnd > start && newEnd > start && sameLine(before, oldEnd - 1, after, newEnd - 1)) {
    oldEnd--;
    newEnd--;
  }
  const known = new Set(framesIn(before));
  const frames = framesIn(after);
  // A field's new value makes no wall, and ends none.
  const slight =
    oldEnd === newEnd &&
    (start === newEnd || (start + 1 === newEnd && before.lines[start].refs?.[0].entry === (after.lines[start].refs?.[0].entry ?? null)));
  return {
    before: encode(before, start, oldEnd),
    lines: encode(after, start, newEnd),
    passing: passingLines(() => [before, after]),
    frames,
    signs: slight && seen ? '' : signsOf(tree, after),
    value: { ...place(), ...sideEffects(), size: after.lines.length, newFrames: frames.filter((id) => !known.has(id)) },
  };
}

/** Takes note that the agent has been told of the latest changes. */
export function commit() {
  seen = compared;
  forgetPassing();
}
