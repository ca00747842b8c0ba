// Roles, as the HTML Accessibility API Mappings give them.
import { attr } from './dom.js';

/** @type {(words: string) => Set<string>} */
const setOf = (words) => new Set(words.split(' '));

/** Controls that their content names. */
export const NAMED_BY_CONTENT = setOf('button link checkbox radio switch tab option menuitem menuitemcheckbox menuitemradio treeitem');
/** Controls that hold a value. */
export const FIELDS = setOf('textbox searchbox combobox spinbutton slider');
export const CHECKABLE = setOf('checkbox radio switch menuitemcheckbox menuitemradio');
export const CONTROLS = new Set([...NAMED_BY_CONTENT, ...FIELDS, 'listbox']);
export const LIVE = setOf('alert status');
export const DIALOGS = setOf('dialog alertdialog');
/** Structure that is always worth a line, and structure that is worth one if it has a name. */
export const CONTAINERS = setOf('dialog alertdialog menu menubar tablist tree grid treegrid radiogroup tooltip');
export const NAMED_CONTAINERS = setOf('form group toolbar search table');

const OTHERS = setOf(
  'heading img row cell gridcell columnheader rowheader list listitem article progressbar meter region navigation main tabpanel log separator',
);

/** @type {Record<string, string>} */
const BY_TAG = Object.assign(Object.create(null), {
  button: 'button',
  summary: 'button',
  textarea: 'textbox',
  dialog: 'dialog',
  form: 'form',
  img: 'img',
  h1: 'heading',
  h2: 'heading',
  h3: 'heading',
  h4: 'heading',
  h5: 'heading',
  h6: 'heading',
  li: 'listitem',
  tr: 'row',
  table: 'table',
  article: 'article',
  progress: 'progressbar',
  meter: 'meter',
  option: 'option',
  iframe: 'iframe',
  frame: 'iframe',
});

/** @type {Record<string, string>} */
const BY_INPUT_TYPE = {
  button: 'button',
  submit: 'button',
  reset: 'button',
  image: 'button',
  file: 'button',
  checkbox: 'checkbox',
  radio: 'radio',
  range: 'slider',
  number: 'spinbutton',
  search: 'searchbox',
};

/** Matches whatever may be a control by its markup alone. */
export const CONTROL_SELECTOR = `a[href],button,input,select,textarea,summary,iframe,[contenteditable],[draggable=true],${[...CONTROLS]
  .map((role) => `[role=${role}]`)
  .join()}`;

/** @type {(role: string) => boolean} */
const isKnown = (role) => CONTROLS.has(role) || CONTAINERS.has(role) || NAMED_CONTAINERS.has(role) || LIVE.has(role) || OTHERS.has(role);

/** Whether the element is where editable content begins. @type {(el: Element) => boolean} */
export const isEditor = (el) =>
  (attr(el, 'contenteditable') !== null || (el === document.body && document.designMode === 'on')) &&
  el instanceof HTMLElement &&
  el.isContentEditable &&
  (el === document.body || !el.parentElement?.isContentEditable);

/** The element's role, or '' if it has none that matters here. @type {(el: Element) => string} */
export function roleOf(el) {
  const native = nativeRole(el);
  const given = attr(el, 'role');
  if (!given || native === 'iframe') return native;
  const tokens = given.toLowerCase().replace('image', 'img').split(/\s+/);
  const role = tokens.find(isKnown) ?? '';
  // A control that a person can use stays one, whatever it claims to be.
  if (CONTROLS.has(native) && !CONTROLS.has(role)) return native;
  return role || (tokens.includes('none') || tokens.includes('presentation') ? '' : native);
}

/** @type {(el: Element) => string} */
function nativeRole(el) {
  const tag = el.localName;
  switch (tag) {
    case 'a':
    case 'area':
      return attr(el, 'href') !== null || attr(el, 'xlink:href') !== null ? 'link' : '';
    case 'input':
      if (!(el instanceof HTMLInputElement)) return '';
      if (el.list && el.type !== 'range' && el.type !== 'color') return 'combobox';
      return el.type === 'checkbox' && attr(el, 'switch') !== null ? 'switch' : (BY_INPUT_TYPE[el.type] ?? 'textbox');
    case 'select':
      return el instanceof HTMLSelectElement && (el.multiple || el.size > 1) ? 'listbox' : 'combobox';
    default:
      return isEditor(el) ? 'textbox' : (BY_TAG[tag] ?? '');
  }
}
