// What is under the pointer, and its tooltip.
import { plotValue, pointsOf } from "../drawing/charts.js";
import { find, Latest } from "../model/api.js";
import { boxName, FLAG } from "../model/boxes.js";
import * as format from "../model/format.js";
import { rowTitle } from "../model/layout.js";
import { boxAt } from "../model/slices.js";
import { div, facts } from "./dom.js";
import { named } from "./theme-switch.js";
import { hideTooltip, showTooltip } from "./tooltip.js";

/** @import {DrawnArrow} from "../drawing/arrows.js" */
/** @import {Place, Zone} from "../model/api.js" */
/** @import {Box} from "../model/boxes.js" */
/** @import {Session} from "../model/session.js" */
/** @typedef {{x: number, y: number}} Position */
/** @typedef {Place & {box: Box}} Hit */

const DETAILS_AFTER_MS = 120;
const LONGEST_TEXT = 400;
const ARROW_TITLES = { message: "Message", wake: "Wake-up", spawn: "New task" };

/**
 * @param {Session} session
 * @param {Position} position
 * @returns {Hit | null}
 */
export function hitAt(session, { x, y }) {
  const { layout, viewport } = session;
  const band = layout.bandAt(y);
  if (!band?.row) return null;
  const [pieces, pixel] = [session.pieces(band.key), viewport.length / viewport.width];
  for (const lane of [...band.lanesAt(y - layout.y(band)), /** @type {const} */ ("waits")]) {
    const box = boxAt(pieces, lane, viewport.time(x), pixel * (typeof lane === "number" ? 3 : 5));
    // Losses and stalls are drawn across the whole row, so they are found there.
    const reaches =
      lane !== "waits" || band.lanesAt(y - layout.y(band))[0] === lane || (box?.flags ?? 0) & (FLAG.loss | FLAG.stall);
    if (box && reaches) return { row: band.key, lane, start: box.start, end: box.end, box };
  }
  return null;
}

/**
 * @param {DrawnArrow} drawn
 * @param {Position} position
 */
function touches({ from, to }, { x, y }) {
  const [right, down] = [to.x - from.x, to.y - from.y];
  const share = ((x - from.x) * right + (y - from.y) * down) / (right * right + down * down);
  return share >= 0 && share <= 1 && Math.hypot(from.x + share * right - x, from.y + share * down - y) < 3;
}

export class Hover {
  /** @type {Hit | null} */
  hit = null;
  /** @type {DrawnArrow[]} */
  arrows = [];
  /** @type {Zone | null} the details of `hit`, once they have come */
  #zone = null;
  #asking = new Latest();
  #timer = 0;
  /** @type {MouseEvent | null} */
  #pointer = null;

  /** @param {Session} session */
  constructor(session) {
    this.session = session;
  }

  clear() {
    this.#aimAt(null);
    hideTooltip();
  }

  /**
   * @param {MouseEvent} pointer
   * @param {Position} position
   */
  update(pointer, position) {
    this.#pointer = pointer;
    const hit = hitAt(this.session, position);
    const arrow = !hit && this.arrows.find((drawn) => touches(drawn, position));
    this.#aimAt(hit);
    if (hit) this.#describe(hit, pointer);
    else if (arrow) this.#describeArrow(arrow, pointer);
    else this.#describePlot(position, pointer);
  }

  /** @param {Hit | null} hit */
  #aimAt(hit) {
    if (hit?.box === this.hit?.box) return;
    [this.hit, this.#zone] = [hit, null];
    this.session.emit("view");
    clearTimeout(this.#timer);
    const signal = this.#asking.restart();
    if (!hit) return;
    this.#timer = setTimeout(async () => {
      // A tooltip that fails is not worth a message.
      const zone = await find(
        "zone",
        { row: hit.row, lane: hit.lane, at: hit.box.longestStart, within: 1 },
        signal,
      ).catch(() => null);
      if (!zone || !this.#pointer) return;
      this.#zone = zone;
      this.#describe(hit, this.#pointer);
    }, DETAILS_AFTER_MS);
  }

  /**
   * @param {Hit} hit
   * @param {MouseEvent} pointer
   */
  #describe({ box, lane }, pointer) {
    const zone = this.#zone;
    const name = boxName(box.flags, box.site.name) || (lane === "messages" ? "message" : "");
    const instant = lane === "marks" || lane === "messages";
    const text = zone?.text && (zone.text.length > LONGEST_TEXT ? `${zone.text.slice(0, LONGEST_TEXT)}…` : zone.text);
    if (box.count > 1) {
      const figures = facts([
        [instant ? "Such as" : "Longest", instant ? text || name : named(name, box.color)],
        !instant && ["It took", format.duration(box.longest) + (box.outlier ? ", far more than those around it" : "")],
        !instant && ["Mean", format.duration(box.busy / box.count)],
      ]);
      const title = `${format.count(box.count)} in ${format.duration(box.end - box.start)}`;
      return showTooltip(
        pointer,
        title,
        figures,
        div("hint", `Double-click to zoom ${instant ? "in" : "to the longest"}`),
      );
    }
    const piece = box.flags & (FLAG.resumed | FLAG.continues);
    const figures = facts([
      !instant && [
        piece ? "This piece" : "Duration",
        format.duration(box.longest) + (box.flags & FLAG.unfinished ? ", unfinished" : ""),
      ],
      ["Whole zone", piece > 0 && zone && format.duration(zone.end - zone.start)],
      ["Self", zone?.kind === "zone" && zone.self !== null && zone.self !== box.longest && format.duration(zone.self)],
      [instant ? "Time" : "Start", format.time(box.start)],
      ["Then waits", box.reason],
      ["Text", text],
      [box.flags & FLAG.loss ? "Events" : "Value", String(zone?.value ?? "")],
      ...Object.entries(zone?.args ?? {})
        .slice(0, 6)
        .map(([key, value]) => /** @type {[string, string]} */ ([key, String(value).slice(0, LONGEST_TEXT)])),
    ]);
    showTooltip(pointer, typeof lane === "number" ? named(name, box.color) : name, figures);
  }

  /**
   * @param {DrawnArrow} drawn
   * @param {MouseEvent} pointer
   */
  #describeArrow({ arrow: [kind, fromRow, from, toRow, to, count, bytes] }, pointer) {
    const title = (/** @type {string} */ id) => this.session.layout.fullTitle(id);
    const figures = facts([
      ["From", title(fromRow)],
      ["To", title(toRow)],
      ["Took", format.duration(to - from)],
      ["Size", bytes > 0 && format.size(bytes)],
      ["Stands for", count > 1 && format.count(count)],
    ]);
    showTooltip(pointer, ARROW_TITLES[/** @type {keyof typeof ARROW_TITLES} */ (kind)], figures);
  }

  /**
   * @param {Position} position
   * @param {MouseEvent} pointer
   */
  #describePlot({ x, y }, pointer) {
    const row = this.session.layout.bandAt(y)?.row;
    const point =
      row && pointsOf(this.session.pieces(row.id)).findLast(([first]) => first <= this.session.viewport.time(x));
    if (!point) return hideTooltip();
    const [, last, min, max, value] = point;
    const figures = facts([
      ["Value", plotValue(row, value)],
      ["Since", format.time(last)],
      ["Around here", min !== max && `${plotValue(row, min)} to ${plotValue(row, max)}`],
    ]);
    showTooltip(pointer, rowTitle(row), figures);
  }
}
