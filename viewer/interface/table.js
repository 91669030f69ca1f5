// A sortable table of a report's rows. Long ones grow as they are scrolled.
import * as format from "../model/format.js";
import { el, fill, section, styled } from "./dom.js";
import { named } from "./theme-switch.js";

/** @import {Child} from "./dom.js" */
/** @import {Record_} from "../model/reports.js" */

const ROWS_AT_ONCE = 100;

/** @param {number} fraction */
const bar = (fraction) =>
  el(
    "span",
    { class: "share" },
    styled(el("i"), { width: format.percent(fraction) }),
    el("span", {}, format.percent(fraction)),
  );

/** @satisfies {Record<string, (value: any, row: Record_) => Child>} */
const RENDERERS = {
  text: String,
  name: (name, row) => named(name, row.color),
  badge: (word) => el("span", { class: "badge", "data-word": word }, word),
  id: String,
  count: format.count,
  number: format.number,
  duration: format.duration,
  time: (ns) => format.time(ns),
  size: format.size,
  change: format.change,
  bar,
};

/** @typedef {keyof typeof RENDERERS} ColumnType */

/**
 * @typedef {[key: string, title: string, type: ColumnType, optional?: "if used"]} Column
 * An optional column is left out when all its cells are null, empty or 0.
 */

/** @typedef {{key: string, descending: boolean}} Order */

/** @param {ColumnType} type */
const isText = (type) => ["text", "name", "badge"].includes(type);

const collator = new Intl.Collator("en", { numeric: true });

/**
 * @template {Record_} Row
 * @param {Row[]} rows
 * @param {Order} order
 */
function sorted(rows, { key, descending }) {
  return rows.toSorted(({ [key]: a = null }, { [key]: b = null }) => {
    if (a === null || b === null) return Number(a === null) - Number(b === null);
    return (typeof a === "string" ? collator.compare(a, b) : a - b) * (descending ? -1 : 1);
  });
}

/**
 * @param {Column} column
 * @param {Record_} row
 */
function cell([key, , type], row) {
  const value = row[key] ?? null;
  const title = value === null ? null : type === "duration" ? `${format.count(value)} ns` : isText(type) && value;
  const attributes = { class: isText(type) ? `text ${type}-cell` : null, "data-key": key, title };
  return el("td", attributes, value !== null && RENDERERS[type](value, row));
}

/**
 * @template {Record_} Row
 * @param {Column[]} allColumns
 * @param {Row[]} rows
 * @param {object} [options]
 * @param {Order} [options.order] is changed in place, so that it can outlast the table
 * @param {(row: Row) => unknown} [options.onpick]
 * @param {(row: Row) => boolean} [options.picked]
 * @param {boolean} [options.fixed] the rows keep their order
 */
export function table(allColumns, rows, { order = { key: "", descending: true }, onpick, picked, fixed } = {}) {
  const columns = allColumns.filter(([key, , , optional]) => !optional || rows.some((row) => row[key]));
  const [head, body] = [el("tr"), el("tbody")];
  let ordered = rows;
  const nearEnd = new IntersectionObserver((entries) => entries.some((entry) => entry.isIntersecting) && grow());

  /** @param {Row} row */
  function line(row) {
    const element = el("tr", { class: picked?.(row) && "picked" }, ...columns.map((column) => cell(column, row)));
    if (!onpick) return element;
    const pick = () => {
      body.querySelector(".picked")?.classList.remove("picked");
      element.classList.add("picked");
      onpick(row);
    };
    element.tabIndex = 0;
    element.onclick = pick;
    element.onkeydown = (event) => void (event.key === "Enter" && pick());
    return element;
  }

  function grow() {
    nearEnd.disconnect();
    const shown = body.childElementCount;
    body.append(...ordered.slice(shown, shown + ROWS_AT_ONCE).map(line));
    if (body.childElementCount < ordered.length) nearEnd.observe(/** @type {Element} */ (body.lastElementChild));
  }

  /** @param {Column} column */
  function heading([key, title, type]) {
    const sort = () => {
      Object.assign(order, { key, descending: order.key === key ? !order.descending : !isText(type) });
      render();
    };
    const direction = order.key === key && (order.descending ? "descending" : "ascending");
    const content = fixed ? title : el("button", { onclick: sort }, title);
    return el("th", { class: isText(type) && "text", "aria-sort": direction }, content);
  }

  function render() {
    ordered = order.key ? sorted(rows, order) : rows;
    fill(head, ...columns.map(heading));
    fill(body);
    grow();
  }

  render();
  return el("table", {}, el("thead", {}, head), body);
}

/**
 * A titled table, unless it has no rows.
 * @param {string} title
 * @param {Column[]} columns
 * @param {Record_[]} rows
 * @param {(row: Record_) => unknown} [onpick]
 */
export const listing = (title, columns, rows, onpick) =>
  rows.length > 0 && section(title, table(columns, rows, { onpick }));

/** @type {Column[]} */
export const WHERE = [
  ["process", "Process", "text"],
  ["thread", "Thread", "text"],
];
