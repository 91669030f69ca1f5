// Measures how smoothly the viewer draws, in headless Chromium without a GPU. Run `npm ci` first.
//
//     node bench/viewer_frames.mjs build/bin/zoneline TRACE [PIXEL_RATIO]
//
// Keys are held as a person would hold them, so the server answers and the page parses while it draws.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { chromium } from "playwright-core";

const WINDOW = { width: 1920, height: 1080 };
const TARGET_PER_SECOND = 59;
/** From the whole trace in, sideways at two depths, and out again. */
const MOVES = [
  ["zoom in", "w", 1000],
  ["pan among crowds", "d", 2000],
  ["zoom further in", "w", 1500],
  ["pan back", "a", 2000],
  ["zoom out", "s", 2500],
];

// Runs in the page. It notes when the timeline is drawn, and how long the script of that frame ran.
function noteFrames() {
  const request = requestAnimationFrame;
  const canvas = CanvasRenderingContext2D.prototype;
  const { drawImage } = canvas;
  let drew = false;
  canvas.drawImage = function (...rest) {
    drew = true;
    drawImage.apply(this, rest);
  };
  window.pictures = [];
  window.requestAnimationFrame = (draw) =>
    request((time) => {
      const began = performance.now();
      drew = false;
      draw(time);
      if (drew) window.pictures.push({ time, script: performance.now() - began });
    });
}

const percentile = (values, share) => values.toSorted((a, b) => a - b)[Math.ceil(values.length * share) - 1];

async function measure(page, key, ms) {
  await page.evaluate(() => (window.pictures = []));
  await page.keyboard.down(key);
  await sleep(ms);
  const pictures = await page.evaluate(() => window.pictures);
  await page.keyboard.up(key);
  const gaps = pictures.slice(1).map(({ time }, index) => time - pictures[index].time);
  const scripts = pictures.map(({ script }) => script);
  const perSecond = (1000 * gaps.length) / (pictures.at(-1).time - pictures[0].time);
  return [perSecond, Math.max(...gaps), percentile(scripts, 0.5), percentile(scripts, 0.95)];
}

const [zoneline, trace, ratio = 1] = process.argv.slice(2);
const executablePath = execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
const browser = await chromium.launch({ executablePath, args: ["--disable-gpu"] });
const page = await browser.newPage({ viewport: WINDOW, deviceScaleFactor: Number(ratio) });
page.setDefaultTimeout(0);
await page.addInitScript(noteFrames);
await sleep(2000); // until the browser itself has started
const began = performance.now();
const server = spawn(zoneline, ["view", "--no-open", trace], { stdio: ["ignore", "pipe", "inherit"] });
try {
  await page.goto(`${String(await once(server.stdout, "data")).trim()}#tab=selection`);
  await page.waitForFunction(() => window.pictures.length);
  console.log(`The first zones were drawn ${Math.round(performance.now() - began)} ms after the command began.\n`);
  const rests = () => !document.querySelector("[aria-busy=true]") && !document.body.textContent.includes("indexing");
  await page.waitForFunction(rests, null, { polling: 200 });
  await page.click("[aria-label='Show or hide the panels']");
  await page.mouse.move(WINDOW.width / 2, WINDOW.height - 60);
  console.log("| Move | Frames/s | Longest frame, ms | Script, median ms | Script, p95 ms |\n" + "|---".repeat(5) + "|");
  for (const [name, key, ms] of MOVES) {
    const figures = await measure(page, key, ms);
    if (figures[0] < TARGET_PER_SECOND) process.exitCode = 1;
    console.log(`| ${name} | ${figures.map((figure) => figure.toFixed(1)).join(" | ")} |`);
  }
} finally {
  server.kill();
  await browser.close();
}
