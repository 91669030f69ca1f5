// One picture of the rows, from whatever is known of them now.
import { drawArrows, drawTrail } from "./arrows.js";
import { drawFrames, drawPlot } from "./charts.js";
import { label } from "./labels.js";
import { drawLanes } from "./lanes.js";
import { ticksOf } from "./ruler.js";
import { theme } from "./theme.js";

/** @import {Place, Process} from "../model/api.js" */
/** @import {Band} from "../model/layout.js" */
/** @import {Session} from "../model/session.js" */
/** @import {Piece} from "../model/slices.js" */
/** @import {Scanlines} from "./scanlines.js" */
/** @import {Surface} from "./surface.js" */

/**
 * @typedef {object} Scene
 * @property {Session} session
 * @property {Surface} surface
 * @property {Scanlines} scanlines
 * @property {(row: string) => Piece[]} piecesOf
 * @property {(() => void)[]} later what goes on top of the scanlines
 */

/** @param {Process} process */
function endingOf({ ending, status }) {
  if (ending === "signalled") return `killed by signal ${status}`;
  if (ending === "exited") return status ? `exited with status ${status}` : "";
  return ending === "running" ? "" : ending;
}

/**
 * A process's heading shows its life, and how it ended if that was unusual.
 * @param {Scene} scene
 * @param {Band} band
 * @param {number} y
 */
function drawHeading({ surface, session: { viewport } }, { process, height }, y) {
  const { color } = theme();
  surface.box(color.raised, 0, y, surface.width, height);
  if (!process) return;
  const [left, right, ending] = [viewport.x(process.start), viewport.x(process.end), endingOf(process)];
  surface.box(color.line, left, y + height / 2 - 2, right - left, 3);
  if (!ending || right < 0 || right > surface.width) return;
  const width = surface.context.measureText(ending).width + 12;
  surface.box(color.raised, right - width, y, width, height);
  surface.box(color.danger, right - 2, y + 4, 2, height - 9);
  label(surface, { left: right - width, right, middle: y + height / 2 - 1, ink: color.danger }, ending);
}

/**
 * @param {Scene} scene
 * @param {Place | null} place
 * @param {Band[]} bands
 * @param {number} thickness
 */
function outline({ surface, session: { viewport, layout } }, place, bands, thickness) {
  const band = place && bands.find(({ key }) => key === place.row);
  if (!band) return;
  const { top, height } = band.rectOf(place.lane);
  const [left, right] = [viewport.x(place.start), viewport.x(place.end)];
  const extra = place.lane === "marks" || place.lane === "messages" ? 7 : right - left < 4 ? 3 : 1;
  surface.outline(
    theme().color.text,
    left - extra,
    layout.y(band) + top - 1,
    right - left + 2 * extra,
    height + 2,
    thickness,
  );
}

/**
 * @param {Scene} scene
 * @param {Band[]} bands
 * @param {number} bottom of the area that they get
 * @param {Place | null} hovered
 */
function drawBands(scene, bands, bottom, hovered) {
  const { surface, session } = scene;
  const { viewport, layout } = session;
  const { color } = theme();
  for (const time of ticksOf(viewport).times) surface.box(color.grid, viewport.x(time), 0, 1, bottom);
  for (const band of bands) {
    const [{ row }, y] = [band, layout.y(band)];
    const chart = { ...band.rectOf(0), top: y + band.rectOf(0).top };
    if (!row) drawHeading(scene, band, y);
    else if (row.kind === "plot") drawPlot(scene, row, chart, scene.piecesOf(row.id));
    else if (row.kind === "frames") drawFrames(scene, chart, scene.piecesOf(row.id));
    else drawLanes(scene, band, y, scene.piecesOf(row.id));
    surface.box(row ? color.grid : color.line, 0, y + band.height - 1, surface.width, 1);
  }
  scene.scanlines.flush();
  for (const draw of scene.later.splice(0)) draw();
  outline(scene, hovered, bands, 1);
  outline(scene, session.selection, bands, 2);
}

/**
 * @param {Scanlines} scanlines
 * @param {Session} session
 * @param {Place | null} hovered
 * @returns the arrows that were drawn
 */
export function drawTimeline(scanlines, session, hovered) {
  const { surface } = scanlines;
  const { viewport, layout, span, trail } = session;
  const context = surface.begin();
  const { color } = theme();
  const bands = layout.visible();
  const pieces = new Map(bands.flatMap(({ row }) => (row ? [[row.id, session.pieces(row.id)]] : [])));
  /** @type {Scene} */
  const scene = { session, surface, scanlines, later: [], piecesOf: (row) => pieces.get(row) ?? [] };

  const { fixedHeight } = layout;
  drawBands(
    scene,
    bands.filter((band) => band.top >= fixedHeight),
    surface.height,
    hovered,
  );
  if (fixedHeight) {
    surface.box(color.background, 0, 0, surface.width, fixedHeight);
    drawBands(
      scene,
      bands.filter((band) => band.top < fixedHeight),
      fixedHeight,
      hovered,
    );
    surface.box(color.wait, 0, fixedHeight - 1, surface.width, 1);
  }
  const arrows = session.settings.arrows ? drawArrows(scene, [...pieces.keys()]) : [];
  if (trail) drawTrail(scene, trail.steps);
  if (span) {
    const [left, right] = [viewport.x(span.from), viewport.x(span.to)];
    context.globalAlpha = 0.1;
    surface.box(color.accent, left, 0, right - left, surface.height);
    context.globalAlpha = 1;
    for (const x of [left, right - 1]) surface.box(color.accent, x, 0, 1, surface.height);
  }
  return arrows;
}
