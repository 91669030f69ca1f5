"""`zoneline info` on traces with exact times."""

import scripted
from scripted import Script, pick


class Info(scripted.TestCase):
    def test_files_processes_and_threads(self):
        script = Script(wall_origin=86400 * 10**9, snapshot="slow frame")
        script.process("server", pid=10, ending="signalled", status=11)
        script.process("client", pid=20, status=3)
        script.add("info", 1, "build", "debug")
        main = script.thread("main", tid=11)
        main.zone("a", 5, 10)
        main.event("STALL", 40, operands=[25])
        main.event("LOSS", 50, operands=[7])
        script.thread(tid=0).event("PLOT", 1, "cpu", domain="zoneline")
        trace = script.write(self)
        info = self.info(trace)
        self.assertEqual(
            pick(info["files"], "path", "size_bytes", "host", "started", "duration_ns", "events", "snapshot_reason"),
            [(str(trace), trace.stat().st_size, "host", "1970-01-02T00:00:00Z", 50, 5, "slow frame")],
        )
        self.assertAlmostEqual(info["files"][0]["bytes_per_event"], trace.stat().st_size / 5)
        self.assertEqual(
            pick(info["processes"], "pid", "name", "ending", "exit_status", "signal"),
            [(10, "server", "signalled", None, 11), (20, "client", "exited", 3, None)],
        )
        self.assertEqual(pick(info["facts"], "pid", "key", "value"), [(20, "build", "debug")])
        self.assertEqual(
            pick(info["threads"], "pid", "tid", "name", "events", "zones", "lost_events", "stalled_ns", "first_ns"),
            [(10, 11, "main", 4, 1, 7, 25, 5)],
        )
        self.assertEqual(pick(self.csv("info", trace), "name"), ["main"])
        self.assertEqual(pick(self.csv("info", trace, "--section", "processes"), "pid"), ["10", "20"])
        table = self.zoneline("info", trace).stdout
        for text in ["signal 11 (Segmentation fault)", "exit 3", "slow frame", "debug"]:
            self.assertIn(text, table)

    def test_what_was_left_open(self):
        script = Script()
        a, b = script.thread("a"), script.thread("b")
        a.begin("outer", 0)
        b.begin("elsewhere", 0)
        a.begin("inner", 0)
        a.zone("done", 1, 2)
        b.event("RANGE_START", 3, "download", [1])
        b.event("TASK_CREATE", 4, "job", [2**60])
        b.event("TASK_ENTER", 5, operands=[2**60, 1])
        b.begin("in task", 6)
        b.event("TASK_SUSPEND", 7, "io", [2**60])
        self.assertEqual(
            pick(self.info(script.write(self))["unfinished"], "name", "kind", "thread", "task", "task_name"),
            [
                ("outer", "zone", "a", None, None),
                ("inner", "zone", "a", None, None),
                ("elsewhere", "zone", "b", None, None),
                ("in task", "zone", "b", str(2**60), "job"),
                ("download", "range", "b", None, None),
            ],
        )

    def test_mistakes_are_counted_and_named(self):
        script = Script()
        main = script.thread("main")
        main.event("RANGE_END", 1, operands=[9])
        main.zone("parse", 2, 3)
        main.end(4)
        main.end(5)
        trace = script.write(self)
        self.assertEqual(
            pick(self.info(trace)["mistakes"], "mistake", "count", "name", "first_ns", "thread"),
            [("stray_end", 2, "parse", 4, "main"), ("unknown_range", 1, "", 1, "main")],
        )
        self.assertRegex(self.zoneline("info", trace).stdout, r"stray end.* 2 +parse")

    def test_a_table_summarises_thousands_of_threads(self):
        script = Script()
        for i in range(2000):
            thread = script.thread(f"worker {i}")
            for _ in range(2 if i == 1234 else 1):
                thread.zone("work", 0, 0)
        trace = script.write(self)
        table = self.zoneline("info", trace).stdout
        self.assertRegex(table, r"2,000 threads, the busiest first\n.*\nworker 1234 ")
        self.assertIn("1,960 more; --section threads", table)
        self.assertEqual(self.zoneline("info", trace, "--section", "threads").stdout.count("worker"), 2000)
        self.assertEqual(len(self.info(trace)["threads"]), 2000)

    def test_an_empty_trace(self):
        trace = Script().write(self)
        self.assertIn("No process recorded anything", self.zoneline("info", trace).stdout)
        self.assertEqual(self.zoneline("stats", trace).stdout, "No zones.\n")
        for view in [["--tree"], ["--list"], ["--messages"], []]:
            self.assertEqual(self.csv("stats", trace, *view), [])
