// The server's answers about rows, kept so that any view can be drawn at once from the best that is at hand.
import { ask } from "./api.js";
import { bisect, FLAG, readLane } from "./boxes.js";
import { widen } from "./viewport.js";

/** @import {Lane} from "./api.js" */
/** @import {Box} from "./boxes.js" */
/** @import {Span} from "./viewport.js" */

/** @typedef {[first: number, last: number, min: number | null, max: number | null, value: number | null]} Point */
/** @typedef {[kind: string, fromRow: string, from: number, toRow: string, to: number, count: number, bytes: number]} Arrow */

/**
 * One row over one span at one resolution.
 * @typedef {object} Slice
 * @property {number} from
 * @property {number} to
 * @property {number} resolution
 * @property {number} revision
 * @property {boolean} coarse
 * @property {Map<Lane, Box[]>} lanes
 * @property {Point[]} points
 * @property {Arrow[]} arrows
 * @property {number[][]} pending
 */

/** @typedef {Span & {slice: Slice}} Piece the part of a view that one slice fills */

/**
 * @typedef {object} Need
 * @property {string[]} rows
 * @property {Span} span
 * @property {number} resolution
 * @property {number} revision
 * @property {boolean} resting the view has stopped moving
 */

const SLICES_PER_ROW = 6;
const ROWS_KEPT = 128;
const ROWS_PER_REQUEST = 256;
const RETRY_MS = 1000;

/**
 * @param {Span} outer
 * @param {Span} inner
 */
const covers = (outer, inner) => outer.from <= inner.from && outer.to >= inner.to;

/**
 * @param {Slice} slice
 * @param {Need} need
 */
function satisfies(slice, { span, resolution, revision, resting }) {
  const ratio = slice.resolution / resolution;
  const fitting = ratio <= (resting ? 1.1 : 1.5) && ratio >= 0.45 && !(resting && slice.coarse);
  return fitting && slice.revision >= revision && covers(slice, resting ? widen(span, 0.1) : widen(span, 0.2));
}

export class Slices {
  /** Why the last request failed. */
  problem = "";
  /** @type {Map<string, Slice[]>} the rows and their slices, both with the latest last */
  #rows = new Map();
  #asking = false;

  /** @param {() => void} arrived */
  constructor(arrived) {
    this.arrived = arrived;
  }

  /**
   * Asks for what is missing. Only one request is under way at a time, so a fast zoom builds no queue.
   * @param {Need} need
   * @returns {boolean} true if nothing is missing
   */
  require(need) {
    const missing = need.rows.filter((row) => !this.#rows.get(row)?.some((slice) => satisfies(slice, need)));
    if (missing.length && !this.#asking) this.#load(missing.slice(0, ROWS_PER_REQUEST), need);
    return !missing.length;
  }

  /**
   * @param {string[]} rows
   * @param {Need} need
   */
  async #load(rows, need) {
    this.#asking = true;
    const wide = widen(need.span, 0.45);
    const [from, to] = [Math.floor(wide.from), Math.ceil(wide.to)];
    // A first, quick answer may be coarse. Only a view that has had one asks for the exact boxes.
    const exact = rows.every((row) =>
      this.#rows.get(row)?.some((slice) => satisfies(slice, { ...need, resting: false })),
    );
    try {
      const query = {
        from: Math.max(from, 0),
        to,
        resolution: need.resolution,
        rows: rows.join(),
        exact: exact ? 1 : null,
      };
      const answer = await ask("timeline", query);
      const common = {
        from,
        to,
        resolution: need.resolution,
        revision: need.revision,
        coarse: answer.coarse && !exact,
      };
      for (const row of rows) {
        const { lanes = [], marks, messages, waits, points = [], arrows = [], pending = [] } = answer.rows[row] ?? {};
        /** @type {[Lane, number[][]][]} */
        const all = [...lanes.entries(), ["marks", marks], ["messages", messages], ["waits", waits]];
        const read = new Map(all.map(([lane, boxes]) => [lane, readLane(boxes, answer.sites)]));
        this.#keep(row, { ...common, lanes: read, points, arrows, pending });
      }
      for (const row of [...this.#rows.keys()].slice(0, -Math.max(ROWS_KEPT, 2 * need.rows.length)))
        this.#rows.delete(row);
      this.problem = "";
    } catch (error) {
      this.problem = /** @type {Error} */ (error).message;
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
    this.#asking = false;
    this.arrived();
  }

  /**
   * @param {string} row
   * @param {Slice} slice
   */
  #keep(row, slice) {
    const superseded = (/** @type {Slice} */ old) => covers(slice, old) && slice.resolution <= old.resolution;
    const slices = [...(this.#rows.get(row) ?? []).filter((old) => !superseded(old)), slice];
    if (slices.length > SLICES_PER_ROW) {
      // The widest stays, as it can stand in for any view.
      const widest = slices.reduce((a, b) => (a.to - a.from > b.to - b.from ? a : b));
      slices.splice(Number(slices[0] === widest), 1);
    }
    this.#rows.delete(row);
    this.#rows.set(row, slices);
  }

  /**
   * Fills a view with the slices that suit it best, in order of time.
   * @param {string} row
   * @param {Span} view
   * @param {number} resolution
   */
  cover(row, view, resolution) {
    const unfitness = (/** @type {Slice} */ slice) => {
      const octaves = Math.log2(slice.resolution / resolution);
      return (octaves > 0 ? octaves : -octaves / 4) + Number(slice.coarse) / 2;
    };
    const slices = (this.#rows.get(row) ?? []).toReversed();
    /** @type {Piece[]} */
    const pieces = [];
    let gaps = [{ from: view.from, to: view.to }];
    for (const slice of slices.sort((a, b) => b.revision - a.revision || unfitness(a) - unfitness(b))) {
      gaps = gaps.flatMap((gap) => {
        const [from, to] = [Math.max(gap.from, slice.from), Math.min(gap.to, slice.to)];
        if (from >= to) return [gap];
        pieces.push({ from, to, slice });
        return [
          { from: gap.from, to: from },
          { from: to, to: gap.to },
        ].filter((rest) => rest.from < rest.to);
      });
    }
    return pieces.sort((a, b) => a.from - b.from);
  }
}

/**
 * Visits each box of a lane once. Merged boxes are cut where a better slice takes over.
 * @param {Piece[]} pieces
 * @param {Lane} lane
 * @param {(box: Box, start: number, end: number) => void} visit
 */
export function eachBox(pieces, lane, visit) {
  /** @type {Box | null} */
  let last = null;
  for (const { from, to, slice } of pieces) {
    const boxes = slice.lanes.get(lane) ?? [];
    for (
      let index = bisect(boxes, (box) => box.end < from);
      index < boxes.length && boxes[index].start <= to;
      index++
    ) {
      const box = boxes[index];
      if (box.flags & FLAG.merged) visit(box, Math.max(box.start, from), Math.min(box.end, to));
      else if (box.start >= from || box.start !== last?.start) visit((last = box), box.start, box.end);
    }
  }
}

/**
 * The box at a time, or else the nearest within `slack`. An outlier that near wins over its neighbours.
 * @param {Piece[]} pieces
 * @param {Lane} lane
 * @param {number} time
 * @param {number} slack
 */
export function boxAt(pieces, lane, time, slack) {
  const near = pieces.map(({ from, to, slice }) => ({
    from: Math.max(from, time - slack),
    to: Math.min(to, time + slack),
    slice,
  }));
  let [best, least] = [/** @type {Box | null} */ (null), Infinity];
  eachBox(
    near.filter(({ from, to }) => from <= to),
    lane,
    (box) => {
      const distance = box.outlier && box.longest < slack ? -1 : Math.max(box.start - time, time - box.end, 0);
      if (distance < least || (distance === least && box.start === time)) [best, least] = [box, distance];
    },
  );
  return best;
}
