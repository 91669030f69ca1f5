// The boxes of a lane: how they arrive, and which of them stand out.

/** @import {Site, Sites} from "./api.js" */

export const FLAG = {
  merged: 1,
  unfinished: 2,
  task: 4,
  resumed: 8,
  continues: 16,
  suspended: 32,
  runnable: 64,
  lockWait: 128,
  stall: 256,
  loss: 512,
  sleep: 1024,
  pause: 2048,
  warning: 4096,
  error: 8192,
};

const NEIGHBOURS = 40;
const OUTLIER_FACTOR = 4;

/** @type {Site} */
const NO_SITE = { name: "" };

/** One thing on the timeline, or `count` of them that are too small to tell apart. */
export class Box {
  /** Its longest lasted far longer than the longest of the boxes around it. */
  outlier = false;

  /**
   * @param {number[]} items
   * @param {Sites} sites
   */
  constructor(items, sites) {
    this.start = items[0];
    this.end = items[1];
    this.site = sites[items[2]] ?? NO_SITE;
    this.flags = items[3];
    const merged = this.flags & FLAG.merged;
    this.count = merged ? items[4] : 1;
    this.busy = merged ? items[5] : this.end - this.start;
    this.longest = merged ? items[6] : this.busy;
    this.longestStart = merged ? items[7] : this.start;
    this.color = !merged && items[4] ? `#${(items[4] & 0xffffff).toString(16).padStart(6, "0")}` : this.site.color;
    this.reason = merged ? "" : (sites[items[5]]?.name ?? "");
  }
}

/**
 * @param {Box[]} boxes
 * @param {number} index
 */
function standsOut(boxes, index) {
  const limit = boxes[index].longest / OUTLIER_FACTOR;
  let [rivals, others] = [0, boxes[index].count - 1];
  for (let other = Math.max(index - NEIGHBOURS, 0); other <= index + NEIGHBOURS && other < boxes.length; other++) {
    if (other === index) continue;
    if (boxes[other].longest >= limit && ++rivals > 1) return false;
    others += boxes[other].count;
  }
  return boxes.length > NEIGHBOURS && others > 10 * NEIGHBOURS;
}

/**
 * @param {number[][] | undefined} lane
 * @param {Sites} sites
 */
export function readLane(lane = [], sites) {
  const boxes = lane.map((items) => new Box(items, sites));
  boxes.forEach((box, index) => (box.outlier = standsOut(boxes, index)));
  return boxes;
}

/**
 * The position of the first item that is not `before`.
 * @template T
 * @param {T[]} items
 * @param {(item: T) => boolean} before
 */
export function bisect(items, before) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (before(items[middle])) low = middle + 1;
    else high = middle;
  }
  return low;
}

/**
 * What a box is called. States and waits are named by their kind, since their site says only why or what for.
 * @param {number} flags
 * @param {string} name of its site
 */
export function boxName(flags, name) {
  if (flags & FLAG.loss) return "events lost";
  if (flags & FLAG.stall) return "stalled by the writer";
  if (flags & FLAG.lockWait) return `waits for ${name || "a lock"}`;
  if (flags & FLAG.pause) return "recording paused";
  if (flags & FLAG.sleep) return "asleep";
  if (flags & FLAG.task) return name || "task";
  if (flags & FLAG.suspended) return name ? `suspended: ${name}` : "suspended";
  return flags & FLAG.runnable ? "runnable" : name;
}
