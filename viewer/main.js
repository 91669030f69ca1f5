// The viewer: puts the window together, and keeps the address and the session alike.
import { banners, bar } from "./interface/bar.js";
import { Dock } from "./interface/dock.js";
import { helpDialog } from "./interface/help.js";
import { listenToKeys } from "./interface/keyboard.js";
import { allPanels } from "./interface/panels/all.js";
import { Search } from "./interface/search.js";
import { chooseTheme, chosenTheme } from "./interface/theme-switch.js";
import { Timeline } from "./interface/timeline.js";
import { addressOf, restore } from "./model/address.js";
import { Session } from "./model/session.js";
import { Trace } from "./model/trace.js";

/** Browsers limit how often a page may rewrite its address. */
const ADDRESS_MS = 350;

const trace = new Trace();
const session = new Session(trace);
const [timeline, search, help] = [new Timeline(session), new Search(session), helpDialog()];
const dock = new Dock(session, allPanels(session));
document.body.prepend(bar(session, search.element, help), banners(session), timeline.element, dock.element, help);
listenToKeys(timeline, search, help);

const currentAddress = () => new URLSearchParams(location.hash.slice(1));
let restoring = true;

function writeAddress() {
  const { dataset } = document.body;
  if (dataset.unsaved) return;
  dataset.unsaved = "true";
  setTimeout(() => {
    delete dataset.unsaved;
    if (restoring) return writeAddress();
    const address = addressOf(session);
    if (chosenTheme()) address.set("theme", chosenTheme());
    if (String(address) !== String(currentAddress())) history.replaceState(null, "", `#${address}`);
  }, ADDRESS_MS);
}

async function readAddress() {
  restoring = true;
  chooseTheme(currentAddress().get("theme") ?? "");
  await restore(session, currentAddress());
  restoring = false;
}

chooseTheme(currentAddress().get("theme") ?? "");
trace.on(["generation"], () => {
  if (session.settings.tab || !trace.state) return;
  session.settings.tab = trace.state.has_base
    ? "compare"
    : trace.isLarge || trace.state.growing
      ? "selection"
      : "statistics";
  addEventListener("hashchange", readAddress);
  readAddress();
});
session.on(["view", "layout", "selection", "span", "trail", "settings"], writeAddress);
addEventListener("themechange", writeAddress);
trace.watch();
