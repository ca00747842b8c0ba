// Runs in the page's own world before the page does, since only there can its timers, listeners and shadow roots be seen cheaply.
// The page can tamper with all of it, so what it reports is a hint: it decides how long to wait and where to look, and no more.
import { gatherNews, tellNews } from './hooks-news.js';
import { ANSWER, ASK, RAN } from './hooks-protocol.js';
import { observe } from './hooks-wrap.js';

const { apply } = Reflect;
const { Map: Table, CustomEvent: Signal, setTimeout: later, requestAnimationFrame: nextFrame } = window;
const { dispatchEvent: dispatch } = EventTarget.prototype;
const { toString: sourceOf } = Function.prototype;
const now = performance.now.bind(performance);
const inputEvent = /** @type {() => Event | undefined} */ (Object.getOwnPropertyDescriptor(window, 'event')?.get);

const FRAME = -1;
const LONGEST_MS = 2000;
const ROUTINE_MS = 5000;
// A callback that is scheduled this often within one action is a loop: a poll, or an animation.
const LOOP = 3;
const INPUT =
  /^(?:pointer|mouse|key|focus|drag|composition)|click$|^(?:input|beforeinput|change|submit|blur|drop|scroll|wheel|contextmenu|popstate)$/;

/** The timers and frames that the action has started. @type {Map<string, {kind: string, delay: number, loops: boolean}>} */
const pending = new Table();
/** When each kind of callback was last scheduled with no action running. @type {Map<string, number>} */
const routine = new Table();
/** How often each kind has run during the action. @type {Map<string, number>} */
const rounds = new Table();
// Loading a page is the first action.
let acting = true;
let ran = false;

/** @type {(id: string, callback: unknown, delay: number) => void} */
function track(id, callback, delay) {
  if (typeof callback !== 'function' || delay > LONGEST_MS) return;
  const kind = `${delay} ${apply(sourceOf, callback, []).length}`;
  if (!acting) {
    if (routine.size > 500) routine.clear();
    routine.set(kind, now());
    return;
  }
  const event = apply(inputEvent, window, []);
  const direct = event !== undefined && INPUT.test(event.type);
  if (!direct && now() - (routine.get(kind) ?? -ROUTINE_MS) < ROUTINE_MS) {
    routine.set(kind, now());
    return;
  }
  routine.delete(kind); // a library runs all its animations from one callback
  pending.set(id, { kind, delay, loops: !direct && (rounds.get(kind) ?? 0) >= LOOP - 1 });
  // Scheduled just after the page's callback, this runs just after it, and leaves it and its stack as they are.
  const done = () => {
    if (!pending.delete(id)) return;
    rounds.set(kind, (rounds.get(kind) ?? 0) + 1);
    ran = true;
  };
  if (delay === FRAME) nextFrame(done);
  else later(done, delay);
}

observe(window, 'setTimeout', (id, args) => track(`t${id}`, args[0], args[1] > 0 ? +args[1] : 0));
observe(window, 'clearTimeout', (_, args) => pending.delete(`t${args[0]}`));
observe(window, 'requestAnimationFrame', (id, args) => track(`f${id}`, args[0], FRAME));
observe(window, 'cancelAnimationFrame', (_, args) => pending.delete(`f${args[0]}`));

addEventListener(ASK, (event) => {
  const { detail } = /** @type {CustomEvent<string>} */ (event);
  event.preventDefault();
  if (detail === 'news') return tellNews();
  if (detail === 'begin' || detail === 'end') {
    acting = detail === 'begin';
    // What was looping as the action ended goes on as the page's routine.
    pending.forEach(({ kind }) => void ((rounds.get(kind) ?? 0) >= LOOP && routine.set(kind, now())));
    pending.clear();
    rounds.clear();
  }
  let list = ran ? `${RAN},` : '';
  ran = false;
  pending.forEach((timer) => {
    list += `${timer.delay} ${timer.loops},`;
  });
  if (list) apply(dispatch, window, [new Signal(ANSWER, { detail: list })]);
});
gatherNews();
