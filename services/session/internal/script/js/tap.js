// The listener through which the guard sees input. It lives on the world's global object, because the script
// that registers it as a document starts is not the one that later guards.
const TAPPED =
  'pointermove pointerdown mousedown pointerup mouseup click auxclick dblclick contextmenu keydown keypress beforeinput keyup dragover drop change blur'.split(
    ' ',
  );

const TAP = Symbol.for('tabrail.tap');
const world = /** @type {{[TAP]?: {listener: (event: Event) => void, guard?: (event: Event) => void}}} */ (globalThis);

export function listenFirst() {
  const tap = world[TAP] ?? { listener: (event) => event.isTrusted && world[TAP]?.guard?.(event) };
  world[TAP] = tap;
  // Adding it again changes nothing, unless document.open() has removed it.
  for (const type of TAPPED) addEventListener(type, tap.listener, true);
  return tap;
}
