"""Flows, locks and memory in real recordings: each macro, the traced mutex and the client and server example."""

import random

import support
from scripted import Script, pick

MILLISECOND = 1_000_000
SOURCE = (support.SOURCE / "tests" / "programs" / "shared_things.c").read_text().splitlines()


def line_with(text):
    return next(number for number, line in enumerate(SOURCE, 1) if text in line)


class Macros(support.TestCase):
    def test_flows(self):
        trace = self.record(support.program("shared_things", "flows"))
        report = self.report("flows", trace)
        self.assertEqual(
            dict(pick(report["slowest"], "id", "steps")),
            {"7": 3, str(2**64 - 1): 2, f"0x{2**64 + 2:032x}": 4, "order-17": 4},
        )
        self.assertEqual(
            pick(report["messages"], "from_zone", "to_zone", "count", "bytes"),
            [("produce", "consume", 2, 120), ("produce", None, 1, 3)],
        )
        story = self.report("flows", trace, "--by-text", "--id", "only text")["steps"]
        self.assertEqual(pick(story, "name"), ["produce", None, "consume"])

    def test_locks(self):
        trace = self.record(support.program("shared_things", "locks"))
        report = self.report("locks", trace)
        self.assertCountEqual(
            pick(report["locks"], "lock", "mode", "acquisitions", "contended", "failed"),
            [("queue", "exclusive", 2, 1, 1), ("0x100", "shared", 2, 0, 1)],
        )
        self.assertEqual(report["zones"][0]["zone"], "holder")
        self.assertGreater(report["zones"][0]["blocking_ns"], 4 * MILLISECOND)
        mistakes = self.info(trace)["mistakes"]
        self.assertEqual(pick(mistakes, "mistake", "name", "count"), [("lock_not_held", "queue", 1)])

    def test_memory(self):
        trace = self.record(support.program("shared_things", "memory"))
        report = self.report("memory", trace)
        self.assertEqual(pick(report["pools"], "pool", "peak_bytes", "unfreed"), [("gpu", 3000, 0), ("", 120, 1)])
        self.assertEqual(pick(report["unfreed"], "zone", "line", "bytes"), [("build", line_with("leaks"), 20)])
        mistakes = self.info(trace)["mistakes"]
        self.assertEqual(pick(mistakes, "mistake", "line"), [("unknown_address", line_with("twice"))])

    def test_ending_what_began_unseen_is_no_mistake(self):
        late = self.new_path(".zlt")
        self.execute(support.program("shared_things", "unseen", late), env={"ZONELINE_WRITER": support.ZONELINE})
        for trace, unknown in [(self.record(support.program("shared_things", "unseen")), 2), (late, 3)]:
            self.assertEqual(self.info(trace)["mistakes"], [])
            self.assertEqual(sum(pick(self.report("memory", trace)["pools"], "unknown_frees")), unknown)
            self.assertIn(("inherited", 3), pick(self.report("locks", trace)["locks"], "lock", "acquisitions"))


class TracedMutex(support.TestCase):
    def check(self, trace, counted):
        report = self.report("locks", trace)
        self.assertEqual((report["mistakes"], report["unfinished"]), ([], []))
        labels = [("(address)" if row["pid"] else row["lock"], row["mode"]) for row in report["locks"]]
        rows = dict(zip(labels, pick(report["locks"], "acquisitions", "failed", "recursive")))
        self.assertGreaterEqual(rows.pop(("condition", "exclusive"))[0], 3)  # a wait may wake for nothing
        expected = {(name, "exclusive"): (1, 0, 0) for name in ("left", "right", "first", "(address)", "third")}
        expected["counter", "exclusive"] = (counted, 0, 0)
        expected["recursive", "exclusive"] = (2, 0, 1)
        expected["table", "exclusive"] = (0, 2, 0)
        expected["table", "shared"] = (3, 0, 0)
        self.assertEqual(rows, expected)

    def test_with_the_standard_guards(self):
        self.check(self.record(support.program("traced_mutexes")), 4001)

    def test_a_late_recording_learns_the_names(self):
        trace = self.new_path(".zlt")
        self.execute(support.program("traced_mutexes", trace), env={"ZONELINE_WRITER": support.ZONELINE})
        self.check(trace, 4000)

    def test_it_locks_when_nothing_records(self):
        self.execute(support.program("traced_mutexes"))


class Requests(support.TestCase):
    def test_known_answers(self):
        trace = self.record(support.EXAMPLES / "requests")
        report = self.report("flows", trace)
        self.assertEqual(pick([report["latency"]], "count", "unfinished"), [(100, 0)])
        phases = {row["name"]: row for row in report["phases"] if row["kind"] == "phase"}
        counts = {name: row["flows"] for name, row in phases.items()}
        self.assertEqual(counts, {"ask": 100, "accept": 100, "answer": 100, "load": 10, "check": 100})
        self.assertEqual(sum(pick(report["phases"], "total_ns")), report["latency"]["total_ns"])
        self.assertCountEqual(
            pick(report["messages"], "from_process", "from_zone", "to_process", "to_zone", "count", "bytes"),
            [("client", "ask", "server", "accept", 100, 1600), ("server", "answer", "client", "check", 100, 2400)],
        )

        loaded = self.report("flows", trace, "--name", "load")
        self.assertCountEqual(pick(loaded["slowest"], "id"), map(str, range(1, 11)))
        self.assertGreater(loaded["latency"]["min_ns"], 1.9 * MILLISECOND)

        steps = [row for row in self.report("flows", trace, "--id", 1)["steps"] if row["kind"] == "phase"]
        self.assertEqual(pick(steps, "name"), ["ask", "accept", "answer", "load", "check"])
        self.assertEqual(pick(steps[1:4], "thread"), ["reader", "worker", "worker"])
        self.assertEqual(self.info(trace)["mistakes"], [])


class Nonsense(support.TestCase):
    """Events in no sensible order, with extreme operands."""

    KINDS = "BEGIN BEGIN END NEXT TEXT FLOW SEND RECEIVE ALLOC FREE LOCK_NAME LOCK_FAILED".split()
    KINDS += "LOCK_WAIT LOCK_ACQUIRED LOCK_RELEASED TASK_CREATE TASK_ENTER TASK_YIELD TASK_FINISH".split() * 2

    def test_the_reports_stay_consistent(self):
        for seed in range(6):
            rng, script, time = random.Random(seed), Script(), 0
            threads = [script.thread() for _ in range(4)]
            for _ in range(1500):
                time += rng.choice([0, 0, 1, 10**9])
                kind = rng.choice(self.KINDS) if rng.random() > seed / 1000 else rng.choice(["PAUSE", "LOSS"])
                operands = [rng.choice([1, 2, 3, 2**64 - 1]), rng.randrange(2), rng.choice([0, 2**64 - 1])]
                operands[1] += kind == "TASK_ENTER"
                named = kind in ("BEGIN", "NEXT", "ALLOC", "FREE", "LOCK_NAME", "TASK_CREATE")
                text = rng.choice(["", "1", "x"]) if kind in ("TEXT", "FLOW") else ""
                rng.choice(threads).event(kind, time, rng.choice("pq") if named else None, operands, text)
            for thread in threads * 300:
                thread.end(time)
            trace = script.write(self)
            flows, locks, memory = (self.report(*c.split(), trace) for c in ("flows --by-text", "locks", "memory"))
            with self.subTest(seed=seed):
                self.assertEqual(sum(pick(flows["phases"], "total_ns")), flows["latency"]["total_ns"])
                for key in ("acquisitions", "wait_ns", "hold_ns"):
                    self.assertEqual(sum(pick(locks["zones"], key)), sum(pick(locks["locks"], key)))
                self.assertLessEqual(max(pick(locks["locks"], "hold_max_ns"), key=lambda ns: ns or 0), time)
                self.assertLessEqual(max(pick(memory["pools"], "unfreed")), 4)
                named = self.info(trace)["mistakes"]
                self.assertEqual([row for row in locks["mistakes"] + memory["mistakes"] if row not in named], [])
