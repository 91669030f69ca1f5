"""The timeline in headless Chromium: moving, selecting, searching, and what each kind of row draws."""

import browser
import scripted
import viewed
from viewed import PERIOD, SLOW_REQUEST

SLOW = SLOW_REQUEST * PERIOD


class Moving(browser.TestCase):
    def setUp(self):
        super().setUp()
        self.trace = viewed.service().write(self)

    def test_wheel_drag_and_keys(self):
        self.view(self.trace, view="0_20000000")
        self.assertNotIn("request", self.labels())
        x, y = map(round, self.point("thread.0", SLOW + 4500))
        self.page.mouse.move(x, y)
        self.page.mouse.wheel(0, -1800)
        self.shows(".corner output", " µs")
        self.assertAlmostEqual(self.point("thread.0", SLOW + 4500)[0], x, delta=150)
        self.assertIn("9.00 µs", self.labels())

        (start, end), width = self.span(), self.rect(".tracks")["width"]
        self.drag((x, y), (x - 100, y))
        self.assertAlmostEqual(self.span()[0], start + (end - start) * 100 / width, delta=2)
        for key, moved in [
            ("w", lambda old, new: new[0] > old[0] and new[1] < old[1]),
            ("s", lambda old, new: new[0] < old[0] and new[1] > old[1]),
            ("d", lambda old, new: new[0] > old[0] and new[1] > old[1]),
            ("a", lambda old, new: new[0] < old[0] and new[1] < old[1]),
        ]:
            before = self.span()
            self.press(key)
            self.assertTrue(moved(before, self.span()), key)

        self.page.mouse.wheel(0, -10_000)
        self.wait_until(lambda: self.span()[1] - self.span()[0] == 10, "the view is 10 ns wide")
        self.press("Home")
        self.assertNotIn("view", self.address())
        strip = self.rect(".overview")
        self.drag(*[(strip["left"] + strip["width"] * share, strip["top"] + 10) for share in (0.25, 0.5)])
        for shown, wanted in zip(self.span(), [7.5e6, 15e6]):
            self.assertAlmostEqual(shown, wanted, delta=1e5)

    def test_a_click_in_a_crowd_selects_its_outlier(self):
        self.view(self.trace, view="0_29000000")
        self.page.mouse.move(*self.point("thread.0", SLOW))
        self.shows(".tooltip", "far more than those around it")
        self.page.mouse.click(*self.point("thread.0", SLOW))
        self.shows("[role=tabpanel] h2", "request")
        facts = self.facts()
        self.assertEqual(facts["Rank"], f"the longest of {self.counts(self.trace)['request']:,}")
        wanted = {"Duration": "9.00 µs", "Self": "1.65 µs", "Text": "GET /needle", "size": "42", "Source": "service.c:12"}
        self.assertEqual({key: facts.get(key) for key in wanted}, wanted)
        self.assertEqual([(row["name"], row["duration"]) for row in self.table()], [("parse", "2.90 µs"), ("reply", "4.45 µs")])
        for key, name in [("ArrowDown", "parse"), ("ArrowRight", "reply"), ("ArrowUp", "request")]:
            self.press(key)
            self.shows("[role=tabpanel] h2", name)

    def test_statistics_follow_the_measured_span(self):
        self.view(self.trace, view="0_29000000")
        self.assert_shows_statistics(self.trace)
        top = self.rect(".ruler")["top"] + 10
        self.drag(*[(self.point("thread.0", time)[0], top) for time in (10e6, 15e6)])
        start, end = self.span("span")
        self.assertAlmostEqual(start, 10e6, delta=4e4)
        self.assertAlmostEqual(end, 15e6, delta=4e4)
        self.assertTrue(any(label.startswith(("4.9", "5.0")) for label in self.labels(".ruler")))
        self.assert_shows_statistics(self.trace, "--from", f"{start}ns", "--to", f"{end}ns")
        self.click(".statistics th :text-is('p99')")
        self.assert_shows_statistics(self.trace, "--from", f"{start}ns", "--to", f"{end}ns", "--sort", "p99")

    def test_a_histogram_leads_to_the_outlier(self):
        self.view(self.trace)
        self.click(".statistics tr:has-text('request')")
        self.click(".bin:last-child")
        self.wait_until(lambda: self.address().get("zone") == f"thread.0_0_{SLOW}", "the outlier is selected")
        self.settle()
        self.assertIn("9.00 µs", self.labels())

    def test_a_shortened_identifier_keeps_its_end(self):
        script = scripted.Script()
        main = script.thread("main")
        for start, name in enumerate(["http_process_request_line", "http_process_request_body", "wait for the next request"]):
            main.zone(name, start * 80, start * 80 + 80)
        main.zone("last", 900, 1000)
        self.view(script.write(self))
        self.assertRegex("|".join(self.labels()), r"ht\w*…\w*_line\|ht\w*…\w*_body\|wait for[a-z ]*…\|")

    def test_search_steps_through_names_and_texts(self):
        self.view(self.trace)
        self.press("/")
        self.page.keyboard.type("FLUSH")
        for key, duration in [("Enter", "2.00 ms"), ("Enter", "2.50 ms"), ("Enter", "3.00 ms"), ("Shift+Enter", "2.50 ms")]:
            self.press(key)
            self.shows("[role=tabpanel] dd:first-of-type", duration)
        self.page.fill(".search input", "needle")
        self.press("Enter")
        self.shows("[role=tabpanel] dd", "GET /needle")
        self.page.fill(".search input", "nothing like it")
        self.press("Enter")
        self.shows(".search output", "no match")

    def test_the_address_holds_the_view(self):
        self.view(self.trace, view="500000_4000000")
        self.page.mouse.click(*self.point("thread.1", 2_000_000))
        self.shows("[role=tabpanel] h2", "flush")
        self.click("[aria-label='Pin worker']")
        self.click("[aria-label='Collapse main']")
        self.press("m", "t")
        address, labels = self.address(), self.labels()
        self.assertEqual(self.text(".row-head.pinned bdi"), "worker")
        self.assertEqual((address["span"], address["theme"], address["fold"]), ("1000000_3000000", "dark", "thread.0"))
        self.page.reload()
        self.shows("[role=tabpanel] h2", "flush")
        self.assertEqual((self.address(), self.labels()), (address, labels))
        self.assertLess(max(self.pixel(self.point("thread.1", 3_300_000))[:3]), 80)
        self.press("?")
        self.assertTrue(self.page.isVisible("dialog.help"))

    def test_a_dense_screen_gets_all_its_pixels(self):
        self.view(self.trace, options={"deviceScaleFactor": 2})
        self.assertEqual(self.page.run("() => document.querySelector('.tracks').width"), 2 * self.rect(".tracks")["width"])


class Rows(browser.TestCase):
    def test_each_kind_of_event_is_drawn(self):
        self.view(viewed.everything().write(self), view="0_1000000", options=browser.TALL)
        self.assertEqual(self.rows(), ["app", "render", "main", "worker", "pool", "Ranges", "queue"])
        drawn = ["accept", "download", "checkpoint", "waits for cache", "stalled by the writer", "unfinished", "fetch"]
        drawn += ["250 µs, then waits: database", "query ›", "‹ query", "400 µs", "17"]
        self.assertEqual([label for label in drawn if label not in self.labels()], [])
        self.shows(".banner", "55 events were lost")
        for point, tooltip in [
            (self.point("thread.1", 900_000, strips=1), "events lost"),
            (self.point("thread.0", 600_000), "disk is full"),
            (self.point("plot", 150_000), "Value17"),
            (self.point("frames", 500_000), "Duration400 µs"),
        ]:
            self.page.mouse.move(*point)
            self.shows(".tooltip", tooltip)
        ends = self.point("thread.1", 420_000, strips=1), self.point("thread.2", 600_000, lane=1)
        self.page.mouse.move(*[(start + end) / 2 + 1 for start, end in zip(*ends)])
        self.shows(".tooltip", "Wake-up")

    def test_a_job_in_one_file_has_its_ranks_and_names_what_it_lacks(self):
        script = scripted.Script(damaged=2)
        for rank in [2, 0]:
            process = script.process(pid=100 + rank)
            script.add("info", process, "mpi.rank", str(rank))
            script.add("info", process, "mpi.size", "3")
            script.thread("main", process=process).zone("work", 0, 1000)
        self.view(script.write(self))
        self.assertEqual(self.rows(), ["rank 0", "main", "rank 2", "main"])
        self.shows(".banner", "rank 1 is missing, of 3 ranks")
        self.shows(".banner", "2 threads whose buffers the program overwrote")

    def test_ranks_are_grouped_by_host_with_their_messages(self):
        folder = self.dir / "run"
        folder.mkdir()
        for rank, script in enumerate(viewed.ranks()):
            script.write(self).rename(folder / f"{rank}.zlt")
        self.view(folder, view="0_10000")
        self.assertEqual(self.rows(), ["node0", "rank 0", "main", "rank 1", "main", "node1", "rank 2", "main", "rank 3", "main"])
        ends = self.point("thread.1", 2500), self.point("thread.2", 4000)
        self.page.mouse.move(*[(start + end) / 2 + 1 for start, end in zip(*ends)])
        self.shows(".tooltip", "Message")
        self.assertEqual(self.facts(".tooltip"), {"From": "rank 1: main", "To": "rank 2: main", "Took": "1.50 µs", "Size": "1.00 KiB"})
        self.click("[aria-label='Collapse node0']")
        self.assertEqual(self.rows()[:3], ["node0", "node1", "rank 2"])
        self.page.fill(".corner input", "rank 3")
        self.settle()
        self.assertEqual(self.rows(), ["node1", "rank 3", "main"])
