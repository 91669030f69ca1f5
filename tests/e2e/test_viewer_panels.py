"""The viewer's panels in headless Chromium, and what the page does with unusual traces."""

import browser
import puppet
import support
import viewed
from scripted import Script, pick

PANELS = ["Selection", "Statistics", "Flame graph", "Messages", "Flows", "Tasks", "Locks", "Memory", "Compare", "Run"]


class Panels(browser.TestCase):
    def section(self, title, *keys):
        return pick(self.table(f"section[aria-label^='{title}'] table"), *keys)

    def test_the_log_is_tied_to_the_timeline(self):
        self.view(viewed.everything().write(self), view="0_200000", tab="messages")
        self.assertEqual(pick(self.table(), "severity", "text"), [("note", "cache is warm"), ("error", "disk is full")])
        self.assertEqual(self.texts(".in-view [data-key=text]"), ["cache is warm"])
        self.click("tr:has-text('disk is full')")
        self.shows(".in-view", "disk is full")
        self.assertEqual(self.span(), (500_000, 700_000))
        self.page.fill("[role=tabpanel] input", "warm")
        self.wait_until(lambda: self.texts("td[data-key=text]") == ["cache is warm"], "the log is filtered")

    def test_flows_tasks_locks_and_memory(self):
        self.view(viewed.everything().write(self), tab="flows", options=browser.TALL)
        self.assertEqual(self.section("The slowest", "id", "latency_ns"), [("order-7", "390 µs"), ("1", "70.0 µs")])
        self.click("tr:has-text('order-7')")
        self.shows("[role=tabpanel] h2", "Flow order-7, 390 µs")
        phases = [row for row in self.table() if row["kind"] == "phase"]
        self.assertEqual(pick(phases, "name", "thread"), [("accept", "main"), ("serve", "worker")])

        self.press("Home")
        self.tab("Tasks")
        self.assertEqual(self.section("By name", "name", "running_ns", "suspended_ns"), [("fetch", "650 µs", "170 µs")])
        self.assertNotIn("fetch", self.rows())
        self.click("section[aria-label^='The busiest'] tbody tr")
        self.shows(".row-head.pinned", "fetch")
        self.assertLessEqual({"suspended: database", "runnable", "query"}, set(self.labels()))
        self.click("text=Follow the critical path")
        self.shows("[role=tabpanel] h2", "The critical path")
        self.assertIn("fetch", pick(self.table(), "name"))

        self.tab("Locks")
        self.assertEqual(self.section("Locks", "lock", "contended", "wait_ns"), [("cache", "1", "140 µs")])
        self.tab("Memory")
        self.assertEqual(self.section("Never freed", "zone", "pool", "bytes"), [("accept", "buffers", "4.00 KiB")])
        self.tab("Flame graph")
        self.assertLessEqual({"serve", "update", "query"}, set(self.labels(".flame canvas")))
        self.tab("Run")
        self.assertIn("hang", self.section("Unfinished", "name"))

    def test_two_traces_are_compared_as_by_diff(self):
        def run(length):
            script = Script()
            main = script.thread()
            for number in range(50):
                main.zone("grew", number * 10**6, number * 10**6 + length + number)
                main.zone("same", number * 10**6 + 500_000, number * 10**6 + 600_000 + number)
            return script.write(self)

        base, new = run(100_000), run(300_000)
        self.view(new, "--base", base)
        zones = self.report("diff", base, new)["zones"]
        self.assertEqual(pick(self.table(), "name", "verdict"), pick(zones, "name", "verdict"))
        self.assertEqual(pick(self.table(), "p50_change")[0], f"{zones[0]['p50_change']:+.1%}")
        exact = self.page.run("() => [...document.querySelectorAll('[data-key=new_self_ns]')].map((cell) => cell.title)")
        self.assertEqual(exact, [f"{round(row['new_self_ns']):,} ns" for row in zones])


class Unusual(browser.TestCase, puppet.TestCase):
    def test_names_are_never_markup(self):
        self.view(viewed.markup().write(self), view="0_1000")
        self.assertEqual(set(self.rows()), {viewed.MARKUP})
        self.page.mouse.click(*self.point("thread.0", 500, strips=1))
        self.shows("[role=tabpanel] h2", viewed.MARKUP)
        self.assertEqual(self.facts()[viewed.MARKUP], viewed.MARKUP)
        for title in PANELS:
            self.tab(title)
            self.assertEqual(self.texts("img, .note.problem"), [], title)

    def test_many_tasks_make_no_rows(self):
        script = Script()
        pool = script.thread("pool")
        for task in range(1, 20_001):
            pool.event("TASK_CREATE", task * 100, "job", [task])
            pool.event("TASK_ENTER", task * 100, operands=[task, 1])
            pool.event("TASK_FINISH", task * 100 + 90, operands=[task])
        self.view(script.write(self), tab="tasks")
        self.assertEqual(self.rows(), ["app", "pool"])
        self.assertIn("20,000 merged", self.labels())
        self.assertEqual(pick(self.table(), "name", "count"), [("job", "20,000")])

    def test_an_empty_trace_a_damaged_one_and_a_lost_server(self):
        self.view(Script().write(self))
        self.shows(".message", "This trace is empty")
        for title in PANELS:
            self.tab(title)
            self.assertEqual(self.texts(".note.problem"), [], title)

        trace = viewed.service().write(self)
        content = bytearray(trace.read_bytes())
        content[len(content) // 2] ^= 0xFF
        trace.write_bytes(content)
        self.view(trace, view="0_10000")
        self.shows(".banner.problem", "damaged at byte")
        self.assertIn("request", self.labels())

        self.stop_server(self.server)
        self.wait_until(lambda: "does not answer" in self.text(".banner.problem"), "the page misses its server")

    def test_a_recording_is_followed_live(self):
        recorder = self.start_puppet(support.ZONELINE, "record", "--view", "-o", "run.zlt", "--", puppet.orders(), env=viewed.NO_DESKTOP)
        self.visit(recorder.stderr.readline().split()[-1], settle=False)
        self.wait_until(lambda: self.page.isVisible(".live"), "the page says that it is live")
        for name in ["first", "second"]:
            self.tell(recorder, f"begin {name}")
            self.wait_until(lambda: name in self.labels(), f"{name} is drawn")
        self.tell(recorder, "end", "end", "ticks 1000")
        recorder.stdin.close()
        self.wait_until(lambda: not self.page.isVisible(".live"), "the page has seen the end")
        self.tab("Statistics")
        self.assertEqual(dict(pick(self.table(), "name", "count")), {"first": "1", "second": "1", "tick": "1,000"})
        self.assertEqual(self.text(".banner"), "")
