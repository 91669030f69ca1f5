// Rows of boxes: zones, ranges, the phases and states of tasks, waits, marks and messages.
import { boxName, FLAG } from "../model/boxes.js";
import * as format from "../model/format.js";
import { eachBox } from "../model/slices.js";
import { hatch } from "./hatch.js";
import { fit, label, NARROWEST_LABEL } from "./labels.js";
import { theme } from "./theme.js";

/** @import {Lane} from "../model/api.js" */
/** @import {Box} from "../model/boxes.js" */
/** @import {Band} from "../model/layout.js" */
/** @import {Piece} from "../model/slices.js" */
/** @import {Scene} from "./timeline.js" */

const IDLE = FLAG.suspended | FLAG.sleep | FLAG.pause;
const SPECIAL = IDLE | FLAG.task | FLAG.runnable | FLAG.lockWait | FLAG.stall | FLAG.loss;
const NARROWEST_COUNT = 110;

/**
 * Zones are solid. What is not the program's own work is a tint, with the theme's text on it.
 * @param {Box} box
 */
function paintOf({ flags, site, color }) {
  const current = theme();
  if (flags & (FLAG.loss | FLAG.lockWait)) return current.paint(current.color.danger);
  if (flags & FLAG.stall) return current.paint(current.color.warning);
  if (flags & FLAG.task || !(flags & SPECIAL)) return current.paintFor(site.name, color);
  return current.paint(flags & FLAG.runnable ? current.color.accent : current.color.wait);
}

/** @param {Box} box */
function noteOf({ flags, start, end, reason }) {
  if (flags & FLAG.unfinished) return "unfinished";
  return format.duration(end - start) + (reason && `, then waits: ${reason}`);
}

/**
 * The label and the signs on a box that is wide enough for them.
 * @param {Scene} scene
 * @param {Box} box
 * @param {{top: number, height: number}} rect
 * @param {boolean} dim
 */
function decorate({ surface, session: { viewport } }, box, { top, height }, dim) {
  const { color } = theme();
  const { flags } = box;
  const [left, right] = [viewport.x(box.start), viewport.x(box.end)];
  if (flags & IDLE) surface.box(hatch(surface, color.wait, 0.35), left, top, right - left, height);
  if (flags & FLAG.task && !dim) surface.box(paintOf(box).css, left, top, right - left - 1, 2);
  if (flags & FLAG.task && box.reason) surface.box(color.warning, right - 3, top, 2, height);
  if (flags & FLAG.unfinished) {
    surface.box(hatch(surface, color.background, 0.5), left, top, right - left, height);
    surface.box(color.danger, right - 2, top, 2, height);
  }
  if (right - left < NARROWEST_LABEL || height < 12) return;
  const ink = dim ? color.muted : flags & SPECIAL ? color.text : paintOf(box).ink;
  const name =
    (flags & FLAG.resumed ? "‹ " : "") + boxName(flags, box.site.name) + (flags & FLAG.continues ? " ›" : "");
  label(surface, { left, right, middle: top + height / 2, ink }, name, () => noteOf(box));
}

/**
 * @param {Scene} scene
 * @param {Box} box
 * @param {number} top
 */
function markOutlier({ surface: { context }, session }, box, top) {
  const x = session.viewport.x(box.longestStart + box.longest / 2);
  context.fillStyle = theme().color.text;
  context.beginPath();
  context.moveTo(x - 3.5, top);
  context.lineTo(x + 3.5, top);
  context.lineTo(x, top + 6);
  context.fill();
}

/**
 * @param {Scene} scene
 * @param {Piece[]} pieces
 * @param {Lane} lane
 * @param {{top: number, height: number}} rect
 */
function drawLane(scene, pieces, lane, rect) {
  const { scanlines, surface, session, later } = scene;
  const { viewport, settings } = session;
  /** A stretch of merged boxes with no gap in it, which is labelled with their count. */
  const crowd = { left: 0, right: -Infinity, count: 0, opacity: 0, boxes: 0 };
  const endCrowd = () => {
    const { left, right, count } = crowd;
    if (right - left < NARROWEST_COUNT || rect.height < 14 || settings.highlight) return;
    const ink = crowd.opacity / crowd.boxes > 0.65 ? theme().palette[0].ink : theme().color.text;
    later.push(() =>
      label(
        surface,
        { left, right, middle: rect.top + rect.height / 2, ink },
        "",
        () => `${format.count(count)} merged`,
      ),
    );
  };
  let begun = false;
  eachBox(pieces, lane, (box, start, end) => {
    if (!begun) scanlines.begin(rect.top, rect.height);
    begun = true;
    const [left, right] = [viewport.x(start), viewport.x(end)];
    const merged = box.flags & FLAG.merged;
    const dim = Boolean(settings.highlight) && !box.site.name.toLowerCase().includes(settings.highlight);
    let opacity = box.flags & SPECIAL ? (right - left < 3 && !(box.flags & IDLE) ? 0.7 : 0.3) : 1;
    if (merged) opacity *= 0.45 + 0.4 * Math.min(box.busy / (box.end - box.start || 1), 1);
    scanlines.paint(left, right, paintOf(box).pixel, dim ? opacity / 5 : opacity, dim ? 0 : box.longest, !merged);
    if (box.outlier && box.longest * viewport.width < 4 * viewport.length && rect.height > 8 && !dim) {
      later.push(() => markOutlier(scene, box, rect.top));
    }
    if (!merged && right - left >= 4) {
      if (right - left >= NARROWEST_LABEL || box.flags) later.push(() => decorate(scene, box, rect, dim));
      return;
    }
    if (left > crowd.right + 3.5) {
      endCrowd();
      Object.assign(crowd, { left, count: 0, opacity: 0, boxes: 0 });
    }
    crowd.right = right;
    crowd.count += box.count;
    crowd.opacity += opacity;
    crowd.boxes++;
  });
  endCrowd();
}

/**
 * Marks are diamonds, named where there is room. Messages are dots in the colour of their severity.
 * @param {Scene} scene
 * @param {Piece[]} pieces
 * @param {number} middle
 */
function drawInstants({ surface, session: { viewport } }, pieces, middle) {
  const { color } = theme();
  /** @type {{x: number, box: Box, mark: boolean}[]} */
  const instants = [];
  for (const lane of /** @type {const} */ (["messages", "marks"])) {
    eachBox(pieces, lane, (box, start) => instants.push({ x: viewport.x(start), box, mark: lane === "marks" }));
  }
  instants.sort((a, b) => a.x - b.x);
  for (const [index, { x, box, mark }] of instants.entries()) {
    const severe = box.flags & FLAG.error ? color.danger : box.flags & FLAG.warning ? color.warning : null;
    const fill = severe ?? box.color ?? (mark ? color.accent : color.muted);
    const room = (instants[index + 1]?.x ?? surface.width) - x;
    if (room < 5 && index + 1 < instants.length && !severe) {
      surface.box(fill, x, middle - 3, 1, 6);
      continue;
    }
    const { context } = surface;
    context.fillStyle = fill;
    context.beginPath();
    if (mark)
      for (const [right, down] of [
        [0, -5],
        [4.5, 0],
        [0, 5],
        [-4.5, 0],
      ])
        context.lineTo(x + right, middle + down);
    else context.arc(x, middle, severe ? 4 : 3, 0, 2 * Math.PI);
    context.fill();
    const name = mark && room > NARROWEST_LABEL && box.count === 1 && fit(surface, box.site.name, room - 16).text;
    if (name) surface.text(name, color.muted, Math.round(x + 8), middle);
  }
}

/**
 * Stripes over the whole row where its picture is not the whole truth.
 * @param {Scene} scene
 * @param {Piece[]} pieces
 * @param {{top: number, height: number}} rect
 */
function drawGaps({ surface, session: { viewport } }, pieces, { top, height }) {
  const { color } = theme();
  eachBox(pieces, "waits", ({ flags }, start, end) => {
    if (!(flags & (FLAG.loss | FLAG.stall))) return;
    const [tint, left, right] = [flags & FLAG.loss ? color.danger : color.warning, viewport.x(start), viewport.x(end)];
    surface.box(right - left < 4 ? tint : hatch(surface, tint), left, top, right - left, height);
  });
  for (const { from, to, slice } of pieces) {
    for (const [start, end] of slice.pending) {
      const [left, right] = [viewport.x(Math.max(start, from)), viewport.x(Math.min(end, to))];
      if (left < right) surface.box(hatch(surface, color.wait, 0.4), left, top + 3, right - left, height - 6);
    }
  }
}

/**
 * @param {Scene} scene
 * @param {Band} band
 * @param {number} y
 * @param {Piece[]} pieces
 */
export function drawLanes(scene, band, y, pieces) {
  const rectOf = (/** @type {Lane} */ lane) => ({ ...band.rectOf(lane), top: y + band.rectOf(lane).top });
  const laneAt = (/** @type {number} */ position) => (position - y - band.lanesTop) / band.pitch;
  const last = Math.min(band.lanes, laneAt(scene.surface.height));
  for (let lane = Math.max(Math.floor(laneAt(0)), 0); lane < last; lane++) drawLane(scene, pieces, lane, rectOf(lane));
  if (band.hasWaits) drawLane(scene, pieces, "waits", rectOf("waits"));
  if (band.hasInstants) drawInstants(scene, pieces, rectOf("marks").top + rectOf("marks").height / 2);
  scene.later.push(() => drawGaps(scene, pieces, { top: y, height: band.height - 1 }));
}
