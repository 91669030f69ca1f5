// The two strips above the rows: the overview of the whole trace, and the ruler of the view.
import * as format from "../model/format.js";
import { theme } from "./theme.js";

/** @import {Session} from "../model/session.js" */
/** @import {Viewport} from "../model/viewport.js" */
/** @import {Surface} from "./surface.js" */

const TICK_PIXELS = 96;

/**
 * Round times across the view. Deep in a zoom they count from `origin`, so that their labels stay short.
 * @param {Viewport} viewport
 */
export function ticksOf({ from, to, length, width }) {
  const least = Math.max((length / width) * TICK_PIXELS, 1);
  const decade = 10 ** Math.floor(Math.log10(least));
  const step = decade * ([1, 2, 5].find((factor) => factor * decade >= least) ?? 10);
  const unit = 1000 ** Math.ceil(Math.log10(length) / 3);
  const origin = to / step > 1e4 ? Math.floor(Math.max(from, 0) / unit) * unit : 0;
  const times = [];
  for (let index = Math.max(Math.floor(from / step), 0); index * step <= to; index++) times.push(index * step);
  return { times, step, origin, originText: origin ? `${format.time(origin, unit)} +` : "" };
}

/**
 * @param {Surface} surface
 * @param {Session} session
 */
export function drawRuler(surface, { viewport, span }) {
  const context = surface.begin();
  const { color } = theme();
  const { width, height } = surface;
  const { times, step, origin } = ticksOf(viewport);
  for (const time of times) {
    surface.box(color.line, viewport.x(time), 8, 1, height - 8);
    for (let part = 1; part < 5 && step >= 5; part++)
      surface.box(color.line, viewport.x(time + (step * part) / 5), height - 5, 1, 4);
    const text = (origin && time >= origin ? "+" : "") + format.offset(time - origin, viewport.to - origin);
    surface.text(text, color.muted, Math.round(viewport.x(time)) + 5, 15);
  }
  surface.box(color.line, 0, height - 1, width, 1);
  if (!span || span.to < viewport.from || span.from > viewport.to) return;
  const [left, right] = [Math.max(viewport.x(span.from), 0), Math.min(viewport.x(span.to), width)];
  const text = format.duration(span.to - span.from);
  context.font = theme().boldFont;
  const half = context.measureText(text).width / 2 + 8;
  const middle = Math.max(half, Math.min((left + right) / 2, width - half));
  surface.box(color.accent, left, height - 3, right - left, 3);
  context.beginPath();
  context.roundRect(middle - half, 6, 2 * half, 18, 9);
  context.fill();
  surface.text(text, color.background, middle, 15, "center");
}

/**
 * @param {Surface} surface
 * @param {Session} session
 */
export function drawOverview(surface, { viewport, trace, span, selection }) {
  const context = surface.begin();
  const { color } = theme();
  const { width, height } = surface;
  const { bounds } = viewport;
  const x = (/** @type {number} */ time) => ((time - bounds.from) / (bounds.to - bounds.from)) * width;
  const { events } = trace.overview;
  const bars = new Float64Array(Math.ceil(width / 3));
  const shares = new Float64Array(bars.length);
  events.forEach((count, index) => {
    const bar = Math.floor((index / events.length) * bars.length);
    bars[bar] += (count - bars[bar]) / ++shares[bar];
  });
  const most = Math.max(...bars);
  const left = Math.max(x(viewport.from), 0);
  const right = Math.max(Math.min(x(viewport.to), width), left + 2);
  bars.forEach((count, index) => {
    if (!count) return;
    const tall = Math.max(Math.sqrt(count / most) * (height - 10), 1);
    context.globalAlpha = 0.5;
    surface.box(
      index * 3 + 2 >= left && index * 3 <= right ? color.accent : color.wait,
      index * 3,
      height - 1 - tall,
      2,
      tall,
    );
  });
  context.globalAlpha = 1;
  surface.box(color.line, 0, height - 1, width, 1);
  if (span) surface.box(color.accent, x(span.from), 0, Math.max(x(span.to) - x(span.from), 2), 4);
  if (selection) surface.box(color.text, x(selection.start), 0, 2, 7);
  if (viewport.showsAll) return;
  context.globalAlpha = 0.12;
  surface.box(color.accent, left, 0, right - left, height);
  context.globalAlpha = 1;
  surface.outline(color.accent, left, 0, right - left, height, 1);
}
