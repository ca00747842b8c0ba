// Runs in the page's own world on the result of an eval, and returns what can travel as JSON.
// It leans on no global that a page might have replaced.

/** @type {(value: any, ancestors: unknown[]) => unknown} */
function plain(value, ancestors) {
  const type = typeof value;
  if (type === 'function' || type === 'bigint' || type === 'symbol') return value.toString();
  if (type !== 'object' || value === null) return value;
  if (ancestors.includes(value)) return '[circular]';
  if (ancestors.length > 60) return '[too deep]';
  const inner = (/** @type {unknown} */ item) => plain(item, [...ancestors, value]);
  const kind = {}.toString.call(value).slice(8, -1);
  if (kind === 'Window') return '[window]';
  if (kind === 'Error' || kind === 'DOMException' || kind === 'RegExp') return `${value}`;
  if (typeof value.nodeType === 'number' && typeof value.cloneNode === 'function')
    return value.outerHTML ?? value.nodeValue ?? value.nodeName;
  if (kind !== 'Array' && typeof value.toJSON === 'function') return inner(value.toJSON());
  if (kind !== 'Map' && typeof value[Symbol.iterator] === 'function') return [...value].map(inner);
  const fields = /** @type {Record<string, unknown>} */ ({ __proto__: null });
  if (kind === 'Map') for (const [key, item] of value) fields[key] = inner(item);
  else for (const key in value) if (kind === 'Object' || typeof value[key] !== 'function') fields[key] = inner(value[key]);
  return fields;
}

/** @type {(value: unknown) => Promise<unknown>} */
export const toPlain = async (value) => plain(await value, []);
