// The report of `zoneline tasks`. Tasks are listed by name, and only those that the user picks get a row.
import { Latest } from "../../model/api.js";
import * as format from "../../model/format.js";
import { button, div, el, fill, note } from "../dom.js";
import { listing, WHERE } from "../table.js";
import { awaited, code, page, scopeNote } from "./parts.js";
import { follow, trailPage } from "./trail.js";

/** @import {Record_} from "../../model/reports.js" */
/** @import {Session} from "../../model/session.js" */
/** @import {Panel} from "../dock.js" */
/** @import {Column} from "../table.js" */

const LISTED_TASKS = 100;

/** @type {Column[]} */
const STATES = [
  ["running_ns", "Running", "duration"],
  ["suspended_ns", "Suspended", "duration"],
  ["runnable_ns", "Runnable", "duration"],
];

/** @type {Record<string, Column[]>} */
const COLUMNS = {
  names: [
    ["name", "Name", "name"],
    ["count", "Count", "count"],
    ["unfinished", "Open", "count", "if used"],
    ...STATES,
    ["phases", "Phases", "count"],
    ["migrations", "Migrations", "count", "if used"],
    ["steals", "Steals", "count", "if used"],
  ],
  tasks: [["id", "Id", "text"], ...STATES, ["phases", "Phases", "count"]],
  suspensions: [
    ["name", "Name", "name"],
    ["reason", "Reason", "text"],
    ["count", "Count", "count"],
    ["suspended_ns", "Total", "duration"],
    ["max_ns", "Max", "duration"],
  ],
  workers: [
    ...WHERE,
    ["utilisation", "Utilisation", "bar"],
    ["running_ns", "Running", "duration"],
    ["sleep_ns", "Asleep", "duration", "if used"],
    ["phases", "Phases", "count"],
    ["steals", "Steals", "count", "if used"],
  ],
  path: [
    ["via", "Via", "badge"],
    ["name", "Task", "name"],
    ["id", "Id", "id"],
    ["start_ns", "Start", "time"],
    ["running_ns", "Running", "duration"],
    ...WHERE,
  ],
};

/**
 * @param {Session} session
 * @param {Record_} kind a row of the section `tasks`
 * @param {AbortSignal} signal
 */
async function longestTasks(session, { name, domain }, signal) {
  const query = { list: 1, top: LISTED_TASKS, name, domain: domain || "default", ...session.span };
  const { tasks } = await session.trace.report("tasks", query, signal);
  return listing(`The busiest of ${name}; click to give one a row`, COLUMNS.tasks, tasks, async (task) => {
    const [process] = session.trace.processesOf(task);
    const life = process && (await session.pinTask(process.id, task.id));
    if (life) session.bringIntoView(life);
  });
}

/**
 * @param {Session} session
 * @param {AbortSignal} signal
 */
async function summary(session, signal) {
  const {
    tasks,
    suspensions,
    workers,
    critical_path: path,
  } = await session.trace.report("tasks", { ...session.span }, signal);
  if (!tasks.length)
    return page(
      scopeNote(session),
      note("No tasks here. ", code("ZL_TASK_CREATE"), " marks a fiber, a coroutine or a job."),
    );
  const [right, picking] = [div("scroll"), new Latest()];
  const pick = (/** @type {Record_} */ kind) =>
    fill(right, awaited(longestTasks(session, kind, AbortSignal.any([signal, picking.restart()]))));
  pick(tasks[0]);
  const left = div(
    "scroll wide",
    listing("By name", COLUMNS.names, tasks, pick),
    listing("Suspensions", COLUMNS.suspensions, suspensions),
    listing("Workers", COLUMNS.workers, workers),
  );
  const tools = div(
    "tools",
    button("Follow the critical path", () => follow(session, null)),
    el(
      "b",
      {},
      `work ${format.duration(path.work_ns)} · span ${format.duration(path.span_ns)} · parallelism ${path.parallelism?.toFixed(2) ?? "unknown"}`,
    ),
    !path.complete && el("span", { class: "badge", "data-word": "warning" }, `incomplete: ${path.incomplete_because}`),
    ...scopeNote(session),
  );
  return div("stack", tools, div("split", left, right));
}

/**
 * @param {Session} session
 * @returns {Panel}
 */
export const tasksPanel = (session) => ({
  key: "tasks",
  title: "Tasks",
  inputs: () => [session.span, session.trail],
  render: (signal) =>
    session.trail?.flow === null
      ? trailPage(session, session.trail, "The critical path", COLUMNS.path)
      : summary(session, signal),
});
