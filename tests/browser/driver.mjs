// Lets tests/e2e/browser.py drive a page in headless Chromium.
//
//     node driver.mjs CHROMIUM
//
// Each line of input is a JSON list: the path of a method of Playwright's Page, such as "mouse.click", and its
// arguments. The path "open" makes a new page. Each line of output is {"value": ...} or {"error": text}.
import { createInterface } from "node:readline";
import { chromium } from "playwright-core";

const PATIENCE_MS = 240_000;

// Runs in the page. It notes the texts of each canvas's latest picture, which a test cannot read from the pixels.
function noteCanvasTexts() {
  const canvas = CanvasRenderingContext2D.prototype;
  const { fillText, setTransform } = canvas;
  canvas.setTransform = function (...rest) {
    this.canvas.texts = [];
    setTransform.apply(this, rest);
  };
  canvas.fillText = function (text, x, y) {
    this.canvas.texts.push({ text, x, y });
    fillText.call(this, text, x, y);
  };
}

const browser = await chromium.launch({ executablePath: process.argv[2], args: ["--disable-gpu", "--disable-quic"] });
let page, faults, requests;

const own = {
  async open(options, readCanvases) {
    await page?.context().close();
    page = await (await browser.newContext(options)).newPage();
    page.setDefaultTimeout(PATIENCE_MS);
    [faults, requests] = [[], []];
    page.on("pageerror", (error) => faults.push(error.stack));
    page.on("console", (line) => /Content.Security.Policy/.test(line.text()) && faults.push(line.text()));
    page.on("request", (request) => requests.push(request.url()));
    if (readCanvases) await page.addInitScript(noteCanvasTexts);
  },
  faults: () => faults,
  requests: () => requests,
  // Playwright takes a function's text for an expression, and would not call it.
  run: (code, argument) => page.evaluate(`(${code})(${JSON.stringify(argument)})`),
};

async function call(path, ...values) {
  if (path in own) return own[path](...values);
  const [name, part] = path.split(".").reverse();
  const value = await (part ? page[part] : page)[name](...values);
  return typeof value === "object" && !Array.isArray(value) ? null : value;
}

for await (const line of createInterface({ input: process.stdin })) {
  const answer = await call(...JSON.parse(line)).then(
    (value) => ({ value: value ?? null }),
    (error) => ({ error: error.message }),
  );
  console.log(JSON.stringify(answer));
}
await browser.close();
