// Rows that have a vertical scale: plots and frame times. The scale is that of what is in view.
import { bisect, FLAG } from "../model/boxes.js";
import * as format from "../model/format.js";
import { eachBox } from "../model/slices.js";
import { fit, label } from "./labels.js";
import { theme } from "./theme.js";

/** @import {Row} from "../model/api.js" */
/** @import {Box} from "../model/boxes.js" */
/** @import {Piece, Point} from "../model/slices.js" */
/** @import {Surface} from "./surface.js" */
/** @import {Scene} from "./timeline.js" */
/** @typedef {{top: number, height: number}} Rect */

/**
 * @param {Row} row
 * @param {number | null} value
 */
export function plotValue(row, value) {
  if (value === null) return "not finite";
  return row.domain === "zoneline" && row.name.includes("(bytes") ? format.size(value) : format.number(value);
}

/**
 * The points in view, with the one before it, whose value still holds.
 * @param {Piece[]} pieces
 */
export const pointsOf = (pieces) =>
  pieces.flatMap(({ from, to, slice: { points } }, index) => {
    const first = bisect(points, (point) => point[0] < from);
    return points.slice(
      index ? first : Math.max(first - 1, 0),
      bisect(points, (point) => point[0] < to),
    );
  });

/**
 * @param {Surface} surface
 * @param {string} text
 * @param {number} top
 */
function scaleLabel(surface, text, top) {
  surface.context.globalAlpha = 0.8;
  surface.box(theme().color.background, 0, top, fit(surface, text, Infinity).width + 8, 12);
  surface.context.globalAlpha = 1;
  surface.text(text, theme().color.muted, 4, top + 6);
}

/**
 * @param {Scene} scene
 * @param {Row} row
 * @param {Rect} rect
 * @param {Piece[]} pieces
 */
export function drawPlot({ surface, session: { viewport, trace } }, row, { top, height }, pieces) {
  const points = pointsOf(pieces);
  const low = points.reduce((low, point) => Math.min(low, point[2] ?? low), 0);
  const high = points.reduce((high, point) => Math.max(high, point[3] ?? high), 0);
  // Halving first keeps the difference of the largest doubles finite.
  const y = (/** @type {number} */ value) =>
    top + (height - 1) * (high > low ? (high / 2 - value / 2) / (high / 2 - low / 2) : 1);
  const { css } = theme().lineFor(row.name);
  const end = Math.min(trace.process(row.process)?.end ?? Infinity, viewport.bounds.to, pieces.at(-1)?.to ?? 0);
  for (const outline of [false, true]) {
    surface.context.globalAlpha = outline ? 1 : 0.22;
    points.forEach(([first, last, min, max, value], index) => {
      if (min === null || max === null) return;
      const [left, right] = [viewport.x(first), viewport.x(points[index + 1]?.[0] ?? Math.max(end, last))];
      if (!outline) {
        if (value !== null && surface.snap(right) > surface.snap(left)) {
          surface.box(css, left, Math.min(y(value), y(0)), right - left, Math.abs(y(value) - y(0)) + 1);
        }
        return;
      }
      const before = points[index - 1]?.[4] ?? min;
      const [upper, lower] = [y(Math.max(max, before)), y(Math.min(min, before))];
      surface.box(css, left, upper, Math.max(viewport.x(last) - left, 1), lower - upper + 1);
      if (value !== null && right - left > 1) surface.box(css, left, y(value), right - left, 1);
    });
  }
  if (!points.length) return;
  scaleLabel(surface, plotValue(row, high), top);
  if (low < 0 && height > 30) scaleLabel(surface, plotValue(row, low), top + height - 12);
}

/**
 * Each frame is a bar as tall as it is long. Those of over twice the usual time are marked.
 * @param {Scene} scene
 * @param {Rect} rect
 * @param {Piece[]} pieces
 */
export function drawFrames({ surface, session: { viewport } }, { top, height }, pieces) {
  const { color } = theme();
  /** @type {{box: Box, left: number, right: number}[]} */
  const frames = [];
  eachBox(pieces, 0, (box, start, end) => frames.push({ box, left: viewport.x(start), right: viewport.x(end) }));
  if (!frames.length) return;
  const means = Float64Array.from(frames, ({ box }) => box.busy / box.count).sort();
  const usual = means[(means.length - 1) >> 1];
  const longest = frames.reduce((longest, { box }) => Math.max(longest, box.longest), 1);
  // The slow ones come last, so that no neighbour covers them.
  for (const { box, left, right } of frames.sort((a, b) => a.box.longest - b.box.longest)) {
    const [tall, wide] = [Math.max((box.longest / longest) * height, 1), right - left];
    const fill = box.flags & FLAG.unfinished ? color.wait : box.longest > 2 * usual ? color.warning : color.good;
    surface.context.globalAlpha = wide > 60 ? 0.35 : 0.75;
    surface.box(fill, left, top + height - tall, wide > 3 ? wide - 1 : wide, tall);
    surface.context.globalAlpha = 1;
    if (wide <= 60 || box.count > 1) continue;
    label(surface, { left, right, middle: top + height - 8, ink: color.text }, format.duration(box.longest));
  }
  if (height > 30) scaleLabel(surface, format.duration(longest), top);
}
