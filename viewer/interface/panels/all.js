import { runFacts } from "../run-facts.js";
import { comparePanel } from "./compare.js";
import { flowsPanel } from "./flows.js";
import { messagesPanel } from "./messages.js";
import { goToMoment } from "./parts.js";
import { locksPanel, memoryPanel } from "./resources.js";
import { selectionPanel } from "./selection.js";
import { tasksPanel } from "./tasks.js";
import { flamePanel, statisticsPanel } from "./zones.js";

/** @import {Session} from "../../model/session.js" */
/** @import {Panel} from "../dock.js" */

/**
 * @param {Session} session
 * @returns {Panel}
 */
const runPanel = (session) => ({
  key: "run",
  title: "Run",
  async render(signal) {
    const info = await session.trace.report("info", {}, signal);
    // The command reads an imported file under a scratch name.
    const files = session.trace.state?.files.map(({ path }, index) => ({ ...info.files[index], path }));
    return runFacts({ ...info, files }, (record, time) => goToMoment(session, record, time));
  },
});

/** @param {Session} session */
export const allPanels = (session) =>
  [
    selectionPanel,
    statisticsPanel,
    flamePanel,
    messagesPanel,
    flowsPanel,
    tasksPanel,
    locksPanel,
    memoryPanel,
    comparePanel,
    runPanel,
  ].map((create) => create(session));
