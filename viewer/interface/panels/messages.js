// The log. It follows the view, and a click on a line goes there.
import { ask, Latest } from "../../model/api.js";
import * as format from "../../model/format.js";
import { button, div, el, fill, filterBox, note } from "../dom.js";
import { table } from "../table.js";

/** @import {Session} from "../../model/session.js" */
/** @import {Panel} from "../dock.js" */
/** @import {Column} from "../table.js" */
/** @typedef {{time: number, row: string, severity: string, text: string}} Message */
/** @typedef {{from: number, skip: number, direction: "next" | "previous"}} Cursor */

const PAGE = 100;
const SETTLE_MS = 200;
const SEVERITIES = ["trace", "debug", "note", "warning", "error"];

/** @type {Column[]} */
const COLUMNS = [
  ["time", "Time", "time"],
  ["severity", "Severity", "badge"],
  ["thread", "Thread", "text"],
  ["text", "Text", "text"],
];

class Log {
  #filters = { q: "", severity: "trace" };
  /** @type {Message[]} */
  #lines = [];
  /** @type {Cursor} */
  #cursor = { from: 0, skip: 0, direction: "next" };
  #loading = new Latest();
  #list = div("scroll");
  #total = el("span", { class: "hint" });
  #earlier = button("Earlier", () => this.#turn("previous"));
  #later = button("Later", () => this.#turn("next"));
  #seen = "";

  /** @param {Session} session */
  constructor(session) {
    this.session = session;
    const refilter = (/** @type {object} */ change) => Object.assign(this.#filters, change) && this.open();
    const options = SEVERITIES.map((name, index) =>
      el("option", { value: name }, index ? `${name} or worse` : "every severity"),
    );
    const severity = el("select", { "aria-label": "Severity" }, ...options);
    severity.onchange = () => refilter({ severity: severity.value });
    const filter = filterBox("Filter lines", (q) => refilter({ q }));
    this.element = div("stack", div("tools", filter, severity, this.#earlier, this.#later, this.#total), this.#list);
    let timer = 0;
    session.on(["view"], () => {
      clearTimeout(timer);
      if (this.element.isConnected) timer = setTimeout(() => this.#followView(), SETTLE_MS);
    });
  }

  /** Shows the lines from the view's start on, or the last before it if there are none. */
  async open() {
    const { viewport, settings, trace } = this.session;
    const tailing = trace.state?.growing && settings.following;
    const from = Math.floor(viewport.target.from);
    if (tailing || !(await this.#load({ from, skip: 0, direction: "next" }))) {
      await this.#load({ from: tailing ? viewport.bounds.to : from, skip: 0, direction: "previous" });
      requestAnimationFrame(() => (this.#list.scrollTop = this.#list.scrollHeight));
    }
  }

  /** @param {Cursor["direction"]} direction */
  #turn(direction) {
    const { from, skip } = this.#cursor;
    if (direction === this.#cursor.direction && !this.#lines.length) return;
    const edge = this.#lines.at(direction === "next" ? -1 : 0)?.time ?? from;
    // Lines can share a time, so those of that time that were already shown are skipped.
    const shown = this.#lines.filter(({ time }) => time === edge).length;
    return this.#load({
      from: edge,
      direction,
      skip: shown + (direction === this.#cursor.direction && edge === from ? skip : 0),
    });
  }

  /** @param {Cursor} cursor */
  async #load(cursor) {
    const { session } = this;
    const { messages, total, more } = await ask(
      "messages",
      { ...cursor, ...this.#filters, limit: PAGE },
      this.#loading.restart(),
    );
    [this.#lines, this.#cursor] = [messages, cursor];
    const filtered = this.#filters.q || this.#filters.severity !== SEVERITIES[0];
    const rows = this.#lines.map((line) => ({ ...line, thread: session.layout.fullTitle(line.row) }));
    const onpick = (/** @type {Message} */ { row, time }) =>
      session.goTo({ row, lane: "messages", start: time, end: time });
    const none = filtered
      ? "No such line here."
      : total
        ? "No more lines."
        : "This trace has no messages. ZL_MESSAGE and ZL_LOG write them.";
    fill(this.#list, rows.length ? table(COLUMNS, rows, { fixed: true, onpick }) : note(none)).scrollTop = 0;
    this.#total.textContent = `${format.counted(total, "message")}; those in view are marked`;
    const forward = cursor.direction === "next";
    this.#later.disabled = forward && !more;
    this.#earlier.disabled = forward ? cursor.from <= session.viewport.bounds.from && !cursor.skip : !more;
    if (rows.length === total) this.#earlier.disabled = this.#later.disabled = true;
    this.#mark();
    return rows.length > 0;
  }

  /** @returns {Element | undefined} the first line in view */
  #mark() {
    const { from, to } = this.session.viewport.target;
    this.#seen = `${from} ${to}`;
    const elements = [...this.#list.querySelectorAll("tbody tr")];
    return elements.filter((element, index) =>
      element.classList.toggle("in-view", this.#lines[index].time >= from && this.#lines[index].time <= to),
    )[0];
  }

  #followView() {
    const { from, to } = this.session.viewport.target;
    if (this.#seen === `${from} ${to}`) return;
    const first = this.#mark();
    if (this.#list.matches(":hover")) return;
    if (first) first.scrollIntoView({ block: "center" });
    else if (!this.#earlier.disabled || !this.#later.disabled) return this.open();
  }
}

/**
 * @param {Session} session
 * @returns {Panel}
 */
export function messagesPanel(session) {
  const log = new Log(session);
  return { key: "messages", title: "Messages", render: () => log.open().then(() => log.element) };
}
