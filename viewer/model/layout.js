// Where each row is: grouped by host and process, less what is folded or filtered away, with the pinned ones on top.
import { bisect } from "./boxes.js";
import { clamp } from "./viewport.js";

/** @import {Lane, Process, Row} from "./api.js" */
/** @import {Trace} from "./trace.js" */

const HEADING = 24;
const LANE = 18;
const STRIP = 14;
const CHART = 48;
const PADDING = 3;
/** Ranges that overlap more deeply start out folded. */
const MOST_RANGE_LANES = 4;
const MOST_PINNED_SHARE = 0.65;

/** A row, or the heading of a group. */
export class Band {
  top = 0;
  height = HEADING;
  pinned = false;
  /** The height of each nested lane, and where the first begins. */
  pitch = LANE;
  lanesTop = PADDING;

  /**
   * @param {{key: string, title: string, detail?: string, level: number, folded: boolean}} heading
   * @param {Row | null} row
   * @param {Process | null} process
   */
  constructor({ key, title, detail = "", level, folded }, row = null, process = null) {
    this.key = key;
    this.title = title;
    this.detail = detail;
    this.level = level;
    this.folded = folded;
    this.row = row;
    this.process = process;
    const has = (/** @type {string} */ what) => !folded && Boolean(row?.has?.includes(what));
    this.hasInstants = has("marks") || has("messages");
    this.hasWaits = has("waits");
    this.isChart = row?.kind === "plot" || row?.kind === "frames";
    if (!row) return;
    if (folded) {
      this.pitch = clamp(Math.floor(LANE / row.lanes), 1, 9);
    } else {
      this.lanesTop += STRIP * (Number(this.hasInstants) + Number(this.hasWaits));
      this.height = this.isChart ? CHART : Math.max(HEADING, this.lanesTop + row.lanes * LANE + PADDING);
    }
  }

  get lanes() {
    return Math.min(this.row?.lanes ?? 0, Math.floor((this.height - PADDING - this.lanesTop) / this.pitch));
  }

  /**
   * A lane's place within the band.
   * @param {Lane} lane
   */
  rectOf(lane) {
    if (this.isChart || (this.folded && typeof lane !== "number"))
      return { top: PADDING, height: this.height - 2 * PADDING };
    if (lane === "waits") return { top: this.lanesTop - STRIP, height: STRIP - 1 };
    if (typeof lane !== "number") return { top: PADDING, height: STRIP - 1 };
    const top = this.lanesTop + clamp(lane, 0, Math.max(this.lanes - 1, 0)) * this.pitch;
    return { top, height: this.pitch - Number(this.pitch > 3) };
  }

  /**
   * @param {number} y within the band
   * @returns {Lane[]}
   */
  lanesAt(y) {
    if (this.isChart) return [0];
    if (y >= this.lanesTop) return [Math.floor((y - this.lanesTop) / this.pitch)];
    return this.hasWaits && y >= this.lanesTop - STRIP ? ["waits"] : ["marks", "messages"];
  }
}

/** @param {Process} process */
export const processTitle = ({ rank, name, pid }) => (rank === null ? name || `process ${pid}` : `rank ${rank}`);

/** @param {Row} row */
export const rowTitle = (row) => row.name || (row.kind === "thread" ? `thread ${row.tid}` : row.kind);

/** @param {Row} row */
const isUsage = (row) => row.kind === "plot" && row.domain === "zoneline";

const collator = new Intl.Collator("en", { numeric: true });

/**
 * A pool's threads start in any order, so those that differ only in a number are put together, by that number.
 * @param {Row[]} rows
 */
function inReadingOrder(rows) {
  const families = Map.groupBy(rows, (row) => (row.kind === "thread" ? ` ${row.name.replace(/\d+/g, "")}` : row.id));
  return [...families.values()].flatMap((family) => family.sort((a, b) => collator.compare(a.name, b.name)));
}

export class Layout {
  /** @type {Map<string, boolean>} what the user has folded or unfolded */
  folds = new Map();
  /** @type {Set<string>} */
  pins = new Set();
  /** @type {Map<string, Row>} the tasks that were given a row */
  tasks = new Map();
  filter = "";
  /** @type {Band[]} */
  bands = [];
  scroll = 0;
  /** What is in sight, and what there is. */
  height = 0;
  totalHeight = 0;
  #pinnedHeight = 0;
  /** @type {Map<string, Band>} for each row its band, or the heading that it is folded into */
  #byRow = new Map();

  /** @param {Trace} trace */
  constructor(trace) {
    this.trace = trace;
  }

  /** @param {string} id */
  row(id) {
    return this.trace.rows.get(id) ?? this.tasks.get(id);
  }

  /** @param {string} id */
  bandOf(id) {
    return this.#byRow.get(id);
  }

  /**
   * A row's title, after its process's if there are several.
   * @param {string} id
   */
  fullTitle(id) {
    const row = this.row(id);
    const process = row && this.trace.processes.length > 1 && this.trace.process(row.process);
    return [process && processTitle(process), row && rowTitle(row)].filter(Boolean).join(": ");
  }

  /** Pinned rows stay in place, unless they would leave no room for the others. */
  get fixedHeight() {
    return this.#pinnedHeight <= this.height * MOST_PINNED_SHARE ? this.#pinnedHeight : 0;
  }

  /** @param {Band} band */
  y(band) {
    return band.top < this.fixedHeight ? band.top : band.top - this.scroll;
  }

  /** @param {number} scroll */
  scrollTo(scroll) {
    this.scroll = Math.round(clamp(scroll, 0, Math.max(this.totalHeight - this.height, 0)));
  }

  /** The bands in sight, or within `margin` of it, with the fixed ones last. */
  visible(margin = 0) {
    const { bands, fixedHeight, scroll } = this;
    const fixed = bisect(bands, (band) => band.top < fixedHeight);
    const first = bisect(bands, (band) => band.top + band.height <= scroll + fixedHeight - margin);
    const last = bisect(bands, (band) => band.top < scroll + this.height + margin);
    return [...bands.slice(Math.max(first, fixed), last), ...bands.slice(0, fixed)];
  }

  /** @param {number} y */
  bandAt(y) {
    return this.visible().findLast((band) => this.y(band) <= y && y < this.y(band) + band.height);
  }

  /**
   * Unfolds whatever hides a lane, and scrolls to it.
   * @param {string} id
   * @param {Lane} lane
   */
  reveal(id, lane) {
    if (!this.row(id)) return;
    if (!this.bandOf(id)) this.filter = "";
    this.arrange();
    for (let band; (band = this.bandOf(id))?.folded; this.arrange()) this.folds.set(band.key, false);
    const band = this.bandOf(id);
    if (!band || band.top < this.fixedHeight) return;
    const top = band.top + band.rectOf(lane).top;
    const hidden = top < this.scroll + this.fixedHeight || top + LANE > this.scroll + this.height;
    if (hidden) this.scrollTo(top - (this.height + this.fixedHeight) / 2);
  }

  arrange() {
    this.bands = [];
    this.#byRow.clear();
    this.totalHeight = 0;
    for (const row of [...this.pins].flatMap((id) => this.row(id) ?? [])) this.#addRow(row, 0).pinned = true;
    this.#pinnedHeight = this.totalHeight;
    const rowsOf = Map.groupBy(this.trace.rows.values(), (row) => row.process);
    const hosts = Map.groupBy(this.trace.processes, (process) => process.host);
    for (const [host, processes] of hosts) {
      const members = processes
        .map((process) => ({ process, rows: this.#wanted(process, rowsOf.get(process.id) ?? []) }))
        .filter(({ rows }) => rows.length);
      const heading = { key: `host.${host}`, title: host || "unknown host", detail: "host", level: 0 };
      if (
        hosts.size > 1 &&
        !this.#addGroup(
          heading,
          members.flatMap(({ rows }) => rows),
          null,
        )
      )
        continue;
      for (const { process, rows } of members) this.#addProcess(process, rows, Number(hosts.size > 1));
    }
    this.scrollTo(this.scroll);
  }

  /**
   * @param {Process} process
   * @param {Row[]} rows
   */
  #wanted(process, rows) {
    const matches = (/** @type {string} */ text) => text.toLowerCase().includes(this.filter.toLowerCase());
    const whole = [process.host, process.name, processTitle(process), `${process.pid}`].some(matches);
    return rows.filter((row) => !this.pins.has(row.id) && (whole || matches(`${rowTitle(row)} ${row.tid ?? ""}`)));
  }

  /**
   * @param {Process} process
   * @param {Row[]} rows
   * @param {number} level
   */
  #addProcess(process, rows, level) {
    const detail = process.rank === null ? `pid ${process.pid}` : `${process.name} · pid ${process.pid}`;
    if (!this.#addGroup({ key: `process.${process.id}`, title: processTitle(process), detail, level }, rows, process))
      return;
    for (const row of inReadingOrder(rows)) if (!isUsage(row)) this.#addRow(row, level + 1);
    const [usage, heading] = [
      rows.filter(isUsage),
      { key: `usage.${process.id}`, title: "Resource use", level: level + 1 },
    ];
    if (this.#addGroup(heading, usage, null, !this.filter)) for (const row of usage) this.#addRow(row, level + 1);
  }

  /**
   * @param {{key: string, title: string, detail?: string, level: number}} heading
   * @param {Row[]} rows
   * @param {Process | null} process
   * @returns {boolean} true if its rows are to be shown
   */
  #addGroup(heading, rows, process, foldedAtFirst = false) {
    if (!rows.length) return false;
    const band = this.#add(
      new Band({ ...heading, folded: this.folds.get(heading.key) ?? foldedAtFirst }, null, process),
    );
    if (band.folded) for (const row of rows) this.#byRow.set(row.id, band);
    return !band.folded;
  }

  /**
   * @param {Row} row
   * @param {number} level
   */
  #addRow(row, level) {
    const folded = this.folds.get(row.id) ?? (row.kind === "ranges" && row.lanes > MOST_RANGE_LANES);
    const process = this.pins.has(row.id) && this.trace.processes.length > 1 && this.trace.process(row.process);
    const own = { thread: row.name && row.tid, task: `task ${row.task}`, frames: "frames", plot: "", ranges: "" }[
      row.kind
    ];
    const detail = [process && processTitle(process), own].filter(Boolean).join(" · ");
    const band = this.#add(new Band({ key: row.id, title: rowTitle(row), detail, level, folded }, row));
    this.#byRow.set(row.id, band);
    return band;
  }

  /** @param {Band} band */
  #add(band) {
    band.top = this.totalHeight;
    this.totalHeight += band.height;
    this.bands.push(band);
    return band;
  }
}
