// Carries points from a child frame's coordinates into this frame's.
import { coveredBy, reveal } from './aim.js';
import { elementAt, parentOf } from './dom.js';
import { guardPassage } from './guard-pointer.js';
import { frameElements } from './hints.js';
import { Refusal } from './markup.js';
import { mention } from './targets.js';
import { isVisible } from './visibility.js';

/** @import {Point} from './aim.js' */

/** How the element is scaled and turned on screen. @type {(el: Element) => DOMMatrix} */
function distortionOf(el) {
  let matrix = new DOMMatrix().scale(el.currentCSSZoom ?? 1);
  for (let /** @type {Element | null} */ at = el; at; at = parentOf(at)) {
    const { transform, rotate, scale } = getComputedStyle(at);
    const turned = /^[-\d.e]+deg$/.test(rotate) ? `rotate(${rotate})` : '';
    const scaled = scale === 'none' ? '' : `scale(${scale.split(' ').slice(0, 2).join()})`;
    const own = `${turned} ${scaled} ${transform === 'none' ? '' : transform}`.trim();
    if (own) matrix = new DOMMatrix(own).multiply(matrix);
  }
  return matrix;
}

/** @type {(frame: HTMLElement, points: Point[]) => Point[]} */
function project(frame, points) {
  const { a, b, c, d } = distortionOf(frame);
  const rect = frame.getBoundingClientRect();
  const style = getComputedStyle(frame);
  const left = frame.clientLeft + Number.parseFloat(style.paddingLeft) - frame.offsetWidth / 2;
  const top = frame.clientTop + Number.parseFloat(style.paddingTop) - frame.offsetHeight / 2;
  // However a box is transformed, its centre stays the centre of its bounds.
  return points.map(({ x, y }) => ({
    x: rect.left + rect.width / 2 + a * (left + x) + c * (top + y),
    y: rect.top + rect.height / 2 + b * (left + x) + d * (top + y),
  }));
}

/**
 * Returns those of a child frame's points that can be hit from here, scrolling if none can.
 * With `measure`, all are carried over as they are.
 * @type {(options: {frame: string, points: Point[], measure?: boolean, stay?: boolean}) => {points: Point[], scrolled: boolean}}
 */
export function carry({ frame: id, points, measure, stay }) {
  const frame = frameElements.get(id);
  if (!(frame instanceof HTMLElement) || !frame.isConnected)
    throw new Refusal('stale_ref', 'the frame that held the element is gone', 'take a new snapshot');
  if (measure) return { points: project(frame, points), scrolled: false };
  if (!isVisible(frame)) throw new Refusal('not_visible', `${mention(frame)} is not visible`, 'open the section that holds it', true);
  const reachable = () => project(frame, points).filter(({ x, y }) => elementAt(x, y) === frame);
  let found = reachable();
  let scrolled = false;
  for (const attempt of stay ? [] : [() => reveal(frame, 'nearest'), () => centre(frame, points[0])]) {
    if (found.length) break;
    scrolled = attempt() || scrolled;
    found = reachable();
  }
  if (!found.length) {
    const [{ x, y }] = project(frame, points);
    throw coveredBy(frame, elementAt(x, y));
  }
  guardPassage();
  return { points: found, scrolled };
}

/** Brings one point of a frame, which may be taller than the screen, to the middle. @type {(frame: HTMLElement, point: Point) => boolean} */
function centre(frame, point) {
  const moved = reveal(frame, 'center');
  const [{ y }] = project(frame, [point]);
  const before = scrollY;
  scrollBy({ top: y - innerHeight / 2, behavior: 'instant' });
  return moved || scrollY !== before;
}
