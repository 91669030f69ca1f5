// What links one row to another: messages, wake-ups and spawns, and the flow or path that is being followed.
import * as format from "../model/format.js";
import { boxAt } from "../model/slices.js";
import { clamp } from "../model/viewport.js";
import { theme } from "./theme.js";

/** @import {Arrow} from "../model/slices.js" */
/** @import {Step} from "../model/trails.js" */
/** @import {Scene} from "./timeline.js" */
/** @typedef {{x: number, y: number}} Position */
/** @typedef {{arrow: Arrow, from: Position, to: Position}} DrawnArrow */

/** More would hide the zones. */
const MOST_ARROWS = 120;
/** Far ends are pulled in to here, since canvases lose precision on huge coordinates. */
const FAR = 1e5;
const DEEPEST_ANCHOR = 64;

/**
 * The innermost box at a time, or the heading that its row is folded into.
 * @param {Scene} scene
 * @param {string} row
 * @param {number} time
 * @param {number} end the box must last until then
 */
function anchor({ session, piecesOf }, row, time, end = time) {
  const band = session.layout.bandOf(row);
  if (!band) return null;
  const holds = (/** @type {number} */ lane) => (boxAt(piecesOf(row), lane, time, 0)?.end ?? -1) >= end;
  let lane = 0;
  while (lane + 1 < Math.min(band.lanes, DEEPEST_ANCHOR) && holds(lane + 1)) lane++;
  const { top, height } = band.rectOf(lane);
  const { fixedHeight } = session.layout;
  const y = session.layout.y(band) + top + height / 2;
  return {
    x: clamp(session.viewport.x(time), -FAR, FAR),
    y: band.pinned ? y : Math.max(y, fixedHeight || -FAR),
    height,
  };
}

/**
 * @param {Scene} scene
 * @param {Position} from
 * @param {Position} to
 * @param {string} color
 * @param {number} thickness
 */
function drawArrow({ surface: { context } }, from, to, color, thickness) {
  const length = Math.hypot(to.x - from.x, to.y - from.y);
  if (length < 6) return;
  const [along, across] = [(to.x - from.x) / length, (to.y - from.y) / length];
  const [head, wing] = [5 + 1.5 * thickness, 1.8 + thickness];
  const [x, y] = [to.x - along * head, to.y - across * head];
  context.strokeStyle = context.fillStyle = color;
  context.lineWidth = thickness;
  context.beginPath();
  context.moveTo(from.x, from.y);
  context.lineTo(x, y);
  context.stroke();
  context.beginPath();
  context.moveTo(to.x, to.y);
  context.lineTo(x - across * wing, y + along * wing);
  context.lineTo(x + across * wing, y - along * wing);
  context.fill();
}

/**
 * @param {Scene} scene
 * @param {string[]} rows those in sight
 */
function arrowsInView({ piecesOf }, rows) {
  const inSight = new Set(rows);
  /** @type {Arrow[]} */
  const arrows = [];
  for (const row of rows) {
    const pieces = piecesOf(row);
    for (const { from, to, slice } of pieces) {
      for (const arrow of slice.arrows) {
        // An arrow with both ends in view is listed twice, and taken from its source.
        const sourceShown = inSight.has(arrow[1]) && arrow[2] >= pieces[0].from;
        const time = arrow[sourceShown ? 2 : 4];
        if (arrow[sourceShown ? 1 : 3] === row && time >= from && time < to) arrows.push(arrow);
      }
    }
  }
  return arrows;
}

/**
 * @param {Scene} scene
 * @param {string[]} rows those in sight
 * @returns {DrawnArrow[]}
 */
export function drawArrows(scene, rows) {
  const { surface, session } = scene;
  const { color } = theme();
  const { selection } = session;
  const selected = (/** @type {string} */ row, /** @type {number} */ time) =>
    row === selection?.row && time >= selection.start && time <= selection.end;
  const all = arrowsInView(scene, rows);
  const crowded = all.length > MOST_ARROWS;
  // The slowest say the most, and stay the same ones while the view moves.
  const kept = crowded ? all.sort((a, b) => b[4] - b[2] - (a[4] - a[2])).slice(0, MOST_ARROWS / 2) : all;
  const drawn = kept.flatMap((arrow) => {
    const [kind, fromRow, fromTime, toRow, toTime] = arrow;
    const [from, to] = [anchor(scene, fromRow, fromTime), anchor(scene, toRow, toTime)];
    if (!from || !to) return [];
    const strong = selected(fromRow, fromTime) || selected(toRow, toTime);
    surface.context.globalAlpha = strong ? 1 : kept.length > 30 || session.trail ? 0.3 : 0.7;
    const tint = kind === "message" ? color.text : kind === "wake" ? color.warning : color.good;
    drawArrow(scene, from, to, tint, strong ? 1.5 : 1);
    return { arrow, from, to };
  });
  surface.context.globalAlpha = 1;
  if (crowded) {
    const total = all.reduce((sum, arrow) => sum + arrow[5], 0);
    const text = `The ${kept.length} slowest of ${format.count(total)} arrows; zoom in for all`;
    const width = surface.context.measureText(text).width + 16;
    surface.box(color.raised, surface.width - width, surface.height - 20, width, 20);
    surface.text(text, color.muted, surface.width - 8, surface.height - 10, "right");
  }
  return drawn;
}

/**
 * @param {Scene} scene
 * @param {Step[]} steps
 */
export function drawTrail(scene, steps) {
  const { surface } = scene;
  const { viewport } = scene.session;
  const { accent } = theme().color;
  let drawnTo = -Infinity;
  steps.forEach((step, index) => {
    const [before, after] = [steps[index - 1], steps[index + 1]];
    if ((after ?? step).from < viewport.from && step.to < viewport.from) return;
    // Of a long path's steps, one in each pixel is enough.
    if ((before ?? step).from > viewport.to || (steps.length > MOST_ARROWS && viewport.x(step.to) < drawnTo + 1))
      return;
    drawnTo = viewport.x(step.to);
    const here = anchor(scene, step.row, step.from, step.to);
    if (!here) return;
    const left = viewport.x(step.from);
    surface.outline(accent, left - 1, here.y - here.height / 2 - 1, Math.max(drawnTo - left, 1) + 2, here.height + 2);
    const there = before && anchor(scene, before.row, before.from, before.to);
    if (!there || (before.row === step.row && before.to >= step.from)) return;
    const x = before.to > step.from ? there.x : clamp(viewport.x(before.to), -FAR, FAR);
    drawArrow(scene, { x, y: there.y }, here, accent, 1.75);
  });
}
