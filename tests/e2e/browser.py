"""Uses the viewer as a person would, in headless Chromium.

    class Zoom(browser.TestCase):
        def test_wheel(self):
            self.view(trace, view="0_1000")
            self.page.mouse.click(*self.point("thread.0", 500))
            self.assertEqual(self.facts()["Duration"], "300 ns")

`self.page` has the methods of Playwright's Page that take and give plain values.
"""

import json
import re
import shutil
import subprocess
import urllib.parse

import support

WINDOW = {"width": 1220, "height": 800}
TALL = {"viewport": {**WINDOW, "height": 1000}}
LANE = 18
STRIP = 14
STATISTICS = {"name": "name", "count": "count", "self %": "self_share"} | {
    title: f"{title}_ns" for title in ["total", "self", "mean", "min", "p50", "p90", "p99", "max"]
}

# Two frames let what an event has set off begin.
SETTLED = """async () => {
    for (const _ of [1, 2]) await new Promise(requestAnimationFrame);
    return !document.querySelector("[aria-busy=true]");
}"""
TABLE = """(selector) => [...document.querySelector(selector).querySelectorAll("tbody tr")].map((row) =>
    Object.fromEntries([...row.cells].map((cell) => [cell.dataset.key, cell.textContent])))"""
PIXEL = """([x, y]) => {
    const canvas = document.querySelector(".tracks"), {left, top} = canvas.getBoundingClientRect();
    return [...canvas.getContext("2d").getImageData((x - left) * devicePixelRatio, (y - top) * devicePixelRatio, 1, 1).data];
}"""


class Page:
    def __init__(self, driver, path=()):
        self._driver, self._path = driver, path

    def __getattr__(self, name):
        return Page(self._driver, (*self._path, name))

    def __call__(self, *arguments, **options):
        call = [".".join(self._path), *arguments, *([options] if options else [])]
        print(json.dumps(call), file=self._driver.stdin, flush=True)
        answer = json.loads(self._driver.stdout.readline() or '{"error": "the browser has ended"}')
        assert "error" not in answer, f"{call}: {answer['error']}"
        return answer["value"]


def launch():
    """The driver's process, which ends with its input."""
    command = ["node", support.SOURCE / "tests" / "browser" / "driver.mjs", shutil.which("chromium")]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8")


class TestCase(support.TestCase):
    driver = None

    def setUp(self):
        super().setUp()
        self.require("node", "chromium")
        if not (support.SOURCE / "node_modules" / "playwright-core").exists():
            self.skipTest("playwright-core is not installed")
        if not self.driver:
            type(self).driver = launch()
            self.addClassCleanup(self.driver.communicate)
        self.page = Page(self.driver)

    def visit(self, url, settle=True, **options):
        self.page.open({"viewport": WINDOW, "reducedMotion": "reduce", **options}, True)
        self.page.goto(url)
        if settle:
            self.settle()

    def serve(self, *arguments):
        self.server = self.start(support.ZONELINE, "view", "--no-open", *arguments)
        url = self.server.stdout.readline().strip()
        self.assertTrue(url, url or self.server.stderr.read())
        self.addCleanup(self.stop_server, self.server)
        return url

    def stop_server(self, server):
        """Under a sanitizer, this is where the server's findings show."""
        if server.returncode is None:
            server.terminate()
            _, stderr = server.communicate(timeout=support.TIMEOUT)
            self.assertEqual(server.returncode, 0, stderr)

    def view(self, *arguments, options=None, **address):
        """Opens the viewer on a trace. `address` goes into the URL's fragment."""
        self.first_address = address
        self.visit(f"{self.serve(*arguments)}#{urllib.parse.urlencode(address, doseq=True)}", **options or {})
        self.wait_until(lambda: "indexing" not in self.text(".bar"), "the index is complete")
        self.settle()

    def settle(self):
        """Waits until the page has all that it asked for, and checks that none of its scripts has failed."""
        self.wait_until(lambda: self.page.run(SETTLED) or self.page.faults(), "the page rests")
        self.assertEqual(self.page.faults(), [])

    def shows(self, selector, text):
        self.wait_until(lambda: any(text in each for each in self.texts(selector)) or self.page.faults(), f"{selector} shows {text}")
        self.settle()

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
            self.settle()

    def click(self, selector):
        self.page.click(selector)
        self.settle()

    def tab(self, title):
        self.click(f"[role=tab]:text-is('{title}')")

    def drag(self, start, end):
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*end, steps=3)
        self.page.mouse.up()
        self.settle()

    def texts(self, selector):
        return self.page.run("(selector) => [...document.querySelectorAll(selector)].map((each) => each.textContent)", selector)

    def text(self, selector):
        return "".join(self.texts(selector))

    def table(self, selector="[role=tabpanel] table"):
        """The rows of the first such table, each from its columns' keys to its texts."""
        return self.page.run(TABLE, selector)

    def facts(self, selector="[role=tabpanel]"):
        return dict(zip(self.texts(f"{selector} dt"), self.texts(f"{selector} dd")))

    def assert_shows_statistics(self, *arguments):
        """The page's table has the very texts of `zoneline stats`, which here must have no empty cell."""
        head, *lines = self.zoneline("stats", *arguments).stdout.split("\n\n")[0].splitlines()
        printed = [dict(zip(re.split("  +", head), re.split("  +", line))) for line in lines]
        shown = self.table(".statistics table")
        self.assertTrue(printed)
        for title, key in STATISTICS.items():
            self.assertEqual([row[key] for row in shown], [row[title] for row in printed], title)

    def labels(self, canvas=".tracks"):
        """The texts that are drawn on a canvas."""
        return [each["text"] for each in self.page.run("(selector) => document.querySelector(selector).texts", canvas)]

    def rows(self):
        return self.texts(".row-head bdi")

    def rect(self, selector):
        return self.page.run("(selector) => document.querySelector(selector).getBoundingClientRect().toJSON()", selector)

    def address(self):
        """The URL's fragment, once the page has brought it up to date."""
        self.wait_until(lambda: self.page.run("() => !document.body.dataset.unsaved"), "the address is written")
        return dict(urllib.parse.parse_qsl(self.page.run("() => location.hash.slice(1)")))

    def span(self, key="view"):
        """The address leaves out a view that holds the whole trace."""
        return tuple(map(int, (self.first_address | self.address())[key].split("_")))

    def point(self, row, time, lane=0, strips=0):
        """The place in the window of a time in a lane, which lies below so many strips of marks or waits."""
        tracks, (start, end) = self.rect(".tracks"), self.span()
        top = self.rect(f"[data-row^='{row}']")["top"]
        return tracks["left"] + tracks["width"] * (time - start) / (end - start), top + 9 + strips * STRIP + lane * LANE

    def pixel(self, point):
        return self.page.run(PIXEL, point)
