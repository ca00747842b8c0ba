// The columns of a table that its rows have no cell for, since another cell spans them.
import { doubt } from './doubt.js';

/** Stands in a column that the cell above goes on in. */
const AS_ABOVE = '↑';

/** What comes before each cell, by row group, worked out once for a walk. @type {Map<Element, Map<Element, string[]>>} */
const groups = new Map();

export const forgetSpans = () => groups.clear();

/** @type {(group: Element) => Map<Element, string[]>} */
function layOut(group) {
  const fillers = new Map();
  if (!group.querySelector(':scope > tr > :is([rowspan],[colspan])')) return fillers;
  /** The last row that each column is taken in. @type {number[]} */
  const taken = [];
  for (const [index, row] of [...group.querySelectorAll(':scope > tr')].entries()) {
    let column = 0;
    /** @type {string[]} */
    let before = [];
    for (const cell of /** @type {HTMLTableRowElement} */ (row).cells) {
      if (!cell.checkVisibility()) continue;
      for (; taken[column] >= index; column++) before.push(AS_ABOVE);
      fillers.set(cell, before);
      for (let width = cell.colSpan; width > 0; width--) taken[column++] = index + (cell.rowSpan || Number.POSITIVE_INFINITY) - 1;
      before = Array(cell.colSpan - 1).fill('');
    }
  }
  return fillers;
}

/** The texts that keep a cell in its column. @type {(cell: Element) => string[]} */
export function columnsBefore(cell) {
  const group = cell instanceof HTMLTableCellElement ? cell.parentElement?.parentElement : null;
  if (!group) return [];
  const fillers = groups.get(group) ?? layOut(group);
  groups.set(group, fillers);
  if (fillers.size) doubt();
  return fillers.get(cell) ?? [];
}
