// Gives a walked block its form: a heading, a table row, a container, or a control without a role.
import { allText, attr } from './dom.js';
import { examine, frameIds } from './hints.js';
import { guessName } from './icons.js';
import { flatten, Kind } from './lines.js';
import { label, OWN, quote, shorten } from './markup.js';
import { nameOf } from './names.js';
import { numberOf } from './numbering.js';
import { claim } from './refs.js';
import { CONTAINERS, LIVE, NAMED_CONTAINERS } from './roles.js';
import { scrollStates } from './scrollers.js';
import { columnsBefore } from './spans.js';
import { shownValue, statesOf } from './states.js';
import { controlLine } from './writer.js';

/** @import {Block, Line} from './lines.js' */
/** @import {Sheet} from './writer.js' */

/** A block this tall is page layout: no row, heading or button. */
export const TALL = 1000;
const LONGEST_NAME = 120;
const MOST_LINES_IN_A_ROW = 24;
const IN_A_COLUMN = new Set(['link', 'columnheader', 'gridcell', 'cell', 'clickable', 'draggable']);
const MEDIA = new Set(['canvas', 'video', 'audio']);

/** @type {(text: string, kind: number, place: number) => Line} */
const ownLine = (text, kind, place) => ({ text: OWN + text, refs: null, kind, place });

/** @type {(line: Line) => boolean} */
const isPlain = (line) => line.kind === Kind.text && !line.refs && !line.text.includes('\x03');

/** @type {(block: Block, line: Line) => void} */
function putAtHead(block, line) {
  block.items = block.hangs ? [line, { ...block }] : [line, ...block.items];
  block.hangs = true;
}

/** @type {(sheet: Sheet, role: string, hint: string, scope: import('./walk.js').Scope) => void} */
export function shape(sheet, role, hint, scope) {
  const { block, rect, look, place } = sheet;
  const { el } = block;
  const short = rect.height < TALL;
  if (role === 'iframe') return shapeFrame(sheet);
  if (role === 'row' && short) shapeRow(block, place);
  else if (role === 'listitem') block.hangs = true;

  const scrolls = look.overflow === 'visible' ? '' : scrollStates(el, look.style);
  if (scrolls || MEDIA.has(el.localName)) {
    if (rect.width > 1 && rect.height > 1)
      addRef(
        sheet,
        role && role !== 'listitem' ? role : scrolls ? 'scrollable' : el.localName,
        nameOf(el, role).name,
        scrolls + rowCount(el, scrolls.includes('virtual')),
      );
  } else if (hint && hint !== 'list' && !CONTAINERS.has(role) && shapeRoleless(sheet, role, hint)) {
    // it has its line
  } else if (role === 'heading' || LIVE.has(role)) {
    if (short) shapeStatement(block, role, place);
  } else if (role === 'img' || role === 'progressbar' || role === 'meter') {
    const { name } = nameOf(el, role);
    const value = role === 'img' ? '' : shownValue(el, role);
    if ((name || role !== 'img') && !scope.mute)
      putAtHead(
        block,
        ownLine(label(role, name) + (value ? ` value=${quote(shorten(value.replace(/\p{Cc}/gu, ' '), 80))}` : ''), Kind.structure, place),
      );
  } else if (block.items.length && (CONTAINERS.has(role) || NAMED_CONTAINERS.has(role))) {
    const { name } = nameOf(el, role);
    const rows = rowCount(el, false);
    if (name || rows || CONTAINERS.has(role)) putAtHead(block, ownLine(label(role, name) + rows, Kind.structure, place));
  }
  if (role === 'listitem') block.items = withNumber(block.items, numberOf(el, look.style));
}

/** Puts a list item's number before its first line, if that is running text. @type {(items: Block['items'], number: string) => Block['items']} */
function withNumber(items, number) {
  const [first] = items;
  if (!number || !first) return items;
  if ('items' in first) return [{ ...first, items: withNumber(first.items, number) }, ...items.slice(1)];
  return first.kind === Kind.text ? [{ ...first, text: number + first.text }, ...items.slice(1)] : items;
}

/** Says so if a grid holds only some of its rows. @type {(el: Element, advised: boolean) => string} */
function rowCount(el, advised) {
  const total = Number(attr(el, 'aria-rowcount'));
  if (!total) return '';
  const present = new Set([...el.querySelectorAll('[role=row],tr')].map((row) => attr(row, 'aria-rowindex') ?? row)).size;
  return total < 0 || present < total
    ? ` rows=${present} of ${total < 0 ? 'more' : total}${advised ? '' : ' (scroll --until TEXT finds others)'}`
    : '';
}

/** @type {(sheet: Sheet) => void} */
function shapeFrame({ block, rect, place }) {
  const { el } = block;
  if (rect.width <= 1 || rect.height <= 1) return;
  // A frame that is moved in the document gets a new id.
  examine(el, frameIds.has(el) && windows.get(el) !== /** @type {HTMLIFrameElement} */ (el).contentWindow);
  windows.set(el, /** @type {HTMLIFrameElement} */ (el).contentWindow);
  block.items.push({ ...ownLine(label('iframe', nameOf(el, 'iframe').name), Kind.frame, place), frame: el });
}

/** @type {WeakMap<Element, Window | null>} */
const windows = new WeakMap();

/** @type {(block: Block, role: string, place: number) => void} */
function shapeStatement(block, role, place) {
  const { lines } = flatten(block);
  const kind = role === 'heading' ? Kind.heading : Kind.structure;
  const texts = lines.filter((line) => line.kind === Kind.text || line.kind === Kind.heading);
  if (!texts.length || lines.length > MOST_LINES_IN_A_ROW || texts.some((line) => line.kind === Kind.heading)) {
    if (lines.length && role !== 'heading') putAtHead(block, ownLine(role, kind, place));
    else if (role === 'heading' && lines[0]?.kind === Kind.control) block.items = [{ ...lines[0], kind: Kind.heading }, ...lines.slice(1)];
    return;
  }
  const text = texts.map((line) => line.text).join(' ');
  const refs = texts.flatMap((line) => line.refs ?? []);
  const statement = { ...ownLine(`${role} ${texts.every(isPlain) ? quote(text) : text}`, kind, place), refs: refs.length ? refs : null };
  block.items = [statement, ...lines.filter((line) => !texts.includes(line))];
  block.hangs = true;
}

/** Grids wrap their cells in a box or two. @type {(block: Block) => (Line | Block)[]} */
const cellsOf = (block) =>
  block.items.flatMap((item) =>
    'items' in item && !isCell(item.el) && item.items.some((inner) => 'items' in inner) ? cellsOf(item) : [item],
  );

/** @type {(el: Element) => boolean} */
export const isCell = (el) => el instanceof HTMLTableCellElement || /cell|header/.test(attr(el, 'role') ?? '');

/** One line for the cells' text, with the row's other controls under it. @type {(block: Block, place: number) => void} */
function shapeRow(block, place) {
  /** @type {Line[]} */
  const under = [];
  /** @type {import('./refs.js').Entry[]} */
  const refs = [];
  /** @type {string[]} */
  const texts = [];
  for (const cell of cellsOf(block)) {
    const { lines } = 'items' in cell ? flatten(cell) : { lines: [cell] };
    if (lines.length > MOST_LINES_IN_A_ROW || lines.some((line) => line.kind === Kind.heading || line.kind === Kind.frame || line.isRow))
      return;
    // A link, an event of a calendar or a cell that takes clicks is the cell's text, and stays in its column.
    const inRow = lines.filter((line) => line.kind === Kind.text || IN_A_COLUMN.has(line.refs?.[0].role ?? ''));
    // A handle between the cells is no column.
    if ('items' in cell && !isCell(cell.el) && lines.length === 1 && lines[0].refs?.[0].role === 'draggable' && !allText(cell.el).trim()) {
      under.push(lines[0]);
      continue;
    }
    under.push(...lines.filter((line) => !inRow.includes(line)));
    refs.push(...inRow.flatMap((line) => line.refs ?? []));
    if ('items' in cell) texts.push(...columnsBefore(cell.el));
    texts.push(inRow.map((line) => line.text.trim()).join(' '));
  }
  const text = texts.join(' | ').replace(/[\s|]+$/, (tail) => (texts.at(-1) ? tail : ''));
  block.items = text.trim()
    ? [{ text: text.trim(), refs: refs.length ? refs : null, kind: Kind.text, place, isRow: true }, ...under]
    : under;
  block.hangs = Boolean(text.trim());
}

/** @type {(sheet: Sheet, role: string, name: string, states: string) => void} */
function addRef({ block, place }, role, name, states) {
  putAtHead(block, controlLine(claim(block.el, role, name), name, states, place));
  block.controls++;
}

/** A control under `visibility: hidden` still takes the clicks on a child that is visible. @type {(sheet: Sheet, role: string) => void} */
export function shapeShowingThrough(sheet, role) {
  const { block } = sheet;
  const { lines } = flatten(block);
  const leads = lines.length > 0 && isPlain(lines[0]) && lines[0].text.length <= LONGEST_NAME;
  const name = leads ? lines[0].text : '';
  if (leads) block.items = lines.slice(1);
  addRef(sheet, role, name, statesOf(block.el, role, name));
}

const KEPT_ROLES = new Set(['row', 'gridcell', 'cell', 'columnheader', 'rowheader', 'heading', 'img', 'separator']);

/** Grids repeat in every row the handle that the column's header has. @type {(el: Element) => boolean} */
const resizesColumn = (el) =>
  /resiz/i.test(attr(el, 'class') ?? '') && !isCell(el) && el.previousElementSibling?.matches('[role=gridcell],[role=cell]') === true;

/** Gives a ref to what only looks or listens like a control. Returns false if it is more likely a wrapper.
 * @type {(sheet: Sheet, role: string, hint: string) => boolean} */
function shapeRoleless(sheet, role, hint) {
  const { block, rect, place, look } = sheet;
  const { el } = block;
  if (rect.height >= TALL && hint !== 'dropzone') return false;
  const { lines, depths } = flatten(block);
  if (!lines.length && (rect.width <= 1 || rect.height <= 1) && look.display !== 'contents') return false;
  if (!lines.length && resizesColumn(el)) return false;
  const hasText =
    lines.some((line) => line.kind === Kind.text && (!line.refs || line.isRow)) || lines.some((line) => line.kind === Kind.heading);
  if (hint === 'clickable' && block.controls && !hasText) return false;
  if (hint === 'listens') {
    // Frameworks listen on whole regions. Only a small box, or a row, is itself the thing to click.
    const isRow = role === 'listitem' || role === 'columnheader' || (role === 'row' && !lines[0]?.refs?.some((ref) => ref.role !== 'link'));
    const wraps = block.controls > 0 ? !(isRow && hasText) : lines.length > 4 || lines.some((line) => line.text.length > 2 * LONGEST_NAME);
    if (wraps || LIVE.has(role) || role === 'tabpanel' || el.localName === 'pre') return false;
  }
  const kind = hint === 'draggable' || hint === 'dropzone' ? hint : KEPT_ROLES.has(role) ? role : 'clickable';
  const given = role === 'img' || attr(el, 'aria-label') !== null || attr(el, 'aria-labelledby') !== null ? nameOf(el, role).name : '';
  const [first] = lines;
  const leads =
    first && isPlain(first) && first.text.length <= LONGEST_NAME && /[\p{L}\p{N}]/u.test(first.text) && (!given || given === first.text);
  const symbol = lines.length === 1 && isPlain(first) && !leads && first.text.length <= 4 ? first.text.replace(/\p{Co}/gu, '') : undefined;
  const picture =
    lines.length === 1 && !first.refs && first.text.startsWith('img \x03') ? first.text.slice(5, first.text.indexOf('\x04')) : undefined;
  const name = leads
    ? first.text.trim()
    : given || picture || (lines.length && symbol === undefined ? '' : nameOf(el, role).name || symbol || guessName(el, isCell(el)));
  const rest = leads || symbol !== undefined || (picture && first.text.endsWith(`${picture}\x04`)) ? 1 : 0;
  // Where no name is shown, the text inside still tells this one from its neighbours.
  const entry = claim(
    el,
    kind,
    name || shorten(lines.find((line) => line.kind !== Kind.control)?.text.replace(/\p{Cc}/gu, '') ?? '', LONGEST_NAME),
  );
  const head = controlLine(entry, name, statesOf(el, kind, name), place);
  if (rest) block.items = [head, ...nest(block, lines.slice(1), depths.slice(1))];
  if (rest) block.hangs = true;
  else putAtHead(block, head);
  block.controls++;
  return true;
}

/** Rebuilds items from lines, keeping what is indented further than the rest. @type {(like: Block, lines: Line[], depths: number[]) => (Line | Block)[]} */
function nest(like, lines, depths) {
  const items = [];
  for (let start = 0; start < lines.length; ) {
    let end = start + 1;
    while (end < lines.length && depths[end] > depths[start]) end++;
    const under = nest(like, lines.slice(start + 1, end), depths.slice(start + 1, end));
    items.push(under.length ? { ...like, hangs: true, items: [lines[start], ...under] } : lines[start]);
    start = end;
  }
  return items;
}
