"""Tasks in real programs: their stacks, names and identities, sampling, interruptions and misuse."""

import csv
import os
import re
import signal
import subprocess

import support
from scripted import pick

UNKNOWN = "(created before the recording)"
MS = 1_000_000


class TestCase(support.TestCase):
    def scenario(self, *arguments, **options):
        return self.record(support.program("tasks", *arguments), **options)

    def tasks(self, *arguments):
        return {row["name"]: row for row in self.report("tasks", *arguments)["tasks"]}

    def task_counts(self, *arguments):
        return {name: row["count"] for name, row in self.tasks(*arguments).items()}

    def gaps(self, trace):
        return self.report("tasks", trace)["critical_path"]["incomplete_because"]

    def assert_clean(self, trace):
        info = self.info(trace)
        self.assertEqual((info["mistakes"], info["unfinished"], info["lost_events"]), ([], [], 0))


class Lives(TestCase):
    def test_a_zone_that_is_suspended_and_ends_on_another_thread(self):
        for clock in (None, "monotonic"):
            trace = self.scenario("migrate", env={"ZONELINE_CLOCK": clock})
            zone, task = self.zones(trace)["request"], self.tasks(trace)["fiber"]
            self.assertEqual((zone["count"], task["phases"], task["migrations"]), (1, 2, 1))
            # A sleep can take any longer, so the upper bounds come from the other figures.
            self.assertGreater(zone["active_ns"], 19.5 * MS)
            self.assertGreater(task["suspended_ns"], 49 * MS)
            self.assertLessEqual(zone["active_ns"], task["running_ns"])
            away = zone["total_ns"] - zone["active_ns"]
            self.assertTrue(task["suspended_ns"] < away < task["suspended_ns"] + task["runnable_ns"])
            self.assert_clean(trace)

    def test_every_step_of_a_life(self):
        trace = self.scenario("whole_life")
        ids = dict(pick(self.report("tasks", trace, "--list")["tasks"], "name", "id"))
        events = self.report("tasks", trace, "--id", ids["final"])["events"]
        self.assertEqual(
            " ".join(pick(events, "event")),
            "staged ready entered yielded stolen entered renamed suspended woken entered finished",
        )
        self.assertEqual(
            (events[0]["name"], events[4]["victim"], events[7]["reason"], events[8]["by_id"], events[9]["phase"]),
            ("draft", 7, "disk", ids["waker"], 3),
        )
        self.assertEqual(self.gaps(trace), "")

    def test_inline_tasks_leave_and_return_with_the_outer_one(self):
        trace = self.scenario("nested", 3)
        tasks = self.tasks(trace)
        self.assertEqual(pick(tasks.values(), "count", "phases", "migrations", "unfinished"), [(3, 6, 3, 0)] * 3)
        self.assertEqual(tasks["middle"]["hosting_ns"], tasks["inner"]["running_ns"])
        self.assertEqual(pick(self.stats(trace, "--tree")["tree"], "depth"), [0, 0])
        self.assertEqual(self.counts(trace), {"blocked": 3, "scheduler": 3})
        self.assert_clean(trace)

    def test_deep_nesting(self):
        trace = self.scenario("deep", 10000)
        self.assertEqual((self.task_counts(trace), self.counts(trace)), ({"level": 10000}, {"body": 10000}))
        self.assert_clean(trace)

    def test_which_name_wins(self):
        names = pick(self.report("tasks", self.scenario("naming"), "--list")["tasks"], "name")
        self.assertEqual(names, ["outer scope", "creator", "creator", "own", "scope", "executor", "", "zone"])

    def test_identities_are_not_reused(self):
        trace = self.scenario("many", 3000)
        self.assertEqual(len(set(pick(self.report("tasks", trace, "--list")["tasks"], "id"))), 12000)
        self.assertEqual(self.counts(trace), dict.fromkeys(["across", "first", "between", "second"], 12000))
        self.assert_clean(trace)


class Sampling(TestCase):
    def assert_one_in_ten(self, trace):
        report = self.report("tasks", trace)
        self.assertEqual(pick(report["tasks"], "count", "phases", "unfinished"), [(400, 800, 0)])
        self.assertEqual(self.counts(trace), {"across": 400, "first": 400, "second": 400, "between": 4000})
        self.assertEqual((report["sample_rate"], report["critical_path"]["complete"]), (10, False))
        self.assertIn("one in 10", self.zoneline("tasks", trace).stderr)
        self.assert_clean(trace)

    def test_by_variable(self):
        self.assert_one_in_ten(self.scenario("many", 1000, env={"ZONELINE_SAMPLE": 10}))

    def test_the_call_overrides_the_variable(self):
        self.assert_one_in_ten(self.scenario("sample_by_call", 1000, env={"ZONELINE_SAMPLE": 3}))

    def test_the_rate_is_exact_across_changes_and_short_threads(self):
        self.assertEqual(self.task_counts(self.scenario("changing_rate")), {"rare": 4, "all": 100, "alone": 10})

    def test_by_build_default(self):
        source = support.SOURCE / "src"
        settings = (support.SOURCE / "cmake" / "runtime.cmake").read_text()
        runtime = [*source.glob("runtime/*.c"), *source.glob("os/*.c"), f"-I{source}", "-O0", "-DZONELINE_ENABLE"]
        runtime += ["-DZONELINE_DEFAULT_SAMPLE=10", '-DZONELINE_VERSION=""']
        runtime += [f'-D{name}=""' for name in re.findall(r'(ZONELINE_\w+)="', settings)]
        code = (support.SOURCE / "tests" / "programs" / "tasks.c").read_text()
        program = self.compile(code, runtime, runtime="off")
        self.assert_one_in_ten(self.record(program, "many", 1000))
        self.assertEqual(self.task_counts(self.record(program, "many", 5, env={"ZONELINE_SAMPLE": 1})), {"job": 20})

    def test_a_bad_rate_keeps_every_task(self):
        trace = self.scenario("many", 5, env={"ZONELINE_SAMPLE": "0"})
        self.assertIn("ZONELINE_SAMPLE=0", self.recorded.stderr)
        self.assertEqual(self.task_counts(trace), {"job": 20})

    def test_a_kept_task_is_whole_inside_skipped_ones(self):
        trace = self.scenario("nested", 200, env={"ZONELINE_SAMPLE": 2})
        tasks = self.tasks(trace)
        self.assertEqual(sum(pick(tasks.values(), "count")), 300)
        for row in tasks.values():
            self.assertEqual((row["phases"], row["unfinished"]), (2 * row["count"], 0))
        self.assertEqual(self.counts(trace), {"blocked": tasks["inner"]["count"], "scheduler": 200})
        self.assert_clean(trace)

    def test_a_task_in_a_domain_that_is_off(self):
        trace = self.scenario("domain", env={"ZONELINE_DOMAINS": "-quiet"})
        self.assertEqual((self.tasks(trace), self.counts(trace)), ({}, {"between": 1}))
        self.assert_clean(trace)


class Interruptions(TestCase):
    def test_pause(self):
        trace = self.scenario("paused")
        self.assertEqual(self.task_counts(trace), {"before": 1, "made in the pause": 1})
        self.assertEqual(self.counts(trace), {"across": 1, "first": 1, "second": 1})
        self.assertIn("paused", self.gaps(trace))
        self.assert_clean(trace)

    def test_start_and_stop(self):
        self.execute(support.program("tasks", "restart"))
        self.assertEqual(self.task_counts("first.zlt"), {UNKNOWN: 1, "both": 1, "running": 1})
        self.assertEqual(self.counts("first.zlt"), {"second": 1, "first": 1, "across": 0})
        self.assertEqual(self.info("first.zlt")["mistakes"], [])
        self.assertEqual(self.task_counts("second.zlt"), {"both": 1, UNKNOWN: 1})
        self.assertEqual(self.counts("second.zlt"), {"second": 1})
        self.assertIn("began unrecorded", self.gaps("second.zlt"))
        self.assert_clean("second.zlt")

    def test_fork(self):
        trace = self.scenario("forked")
        self.assertEqual(self.task_counts(trace), {"waiting": 2, "forker": 1, "new": 2})
        self.assertEqual(self.counts(trace), {"across": 1, "first": 1, "second": 2})
        self.assert_clean(trace)

    def test_a_task_that_lost_events_is_recorded_again(self):
        flags = ["-o", "drop.zlt", "--on-full", "drop", "--buffer", "1M"]
        command = support.program("tasks", "flood", 100000)
        recorder = self.start(support.ZONELINE, "record", flags, "--", command, stdin=subprocess.PIPE)
        self.assertEqual(recorder.stdout.readline(), "ready\n")
        recorder.send_signal(signal.SIGSTOP)
        os.waitpid(recorder.pid, os.WUNTRACED)
        print(file=recorder.stdin, flush=True)
        self.assertEqual(recorder.stdout.readline(), "flooded\n")
        recorder.send_signal(signal.SIGCONT)
        self.wait_until(lambda: self.steps_so_far("drop.zlt") > 5000, "the writer has caught up")
        recorder.communicate("\n", support.TIMEOUT)

        tasks, info = self.tasks("drop.zlt"), self.info("drop.zlt")
        self.assertEqual(tasks["fiber"]["count"] - tasks["fiber"]["unfinished"], 1)
        self.assertLess(tasks["job"]["count"], 100000)
        self.assertEqual(self.counts("drop.zlt")["second"], 1)
        self.assertEqual(info["mistakes"], [])
        self.assertIn("events were lost", self.gaps("drop.zlt"))

    def steps_so_far(self, trace):
        output = self.zoneline("stats", trace, "--format", "csv", "--name", "step", status=None).stdout
        return int(next(csv.DictReader(output.splitlines()), {"count": 0})["count"])

    def test_a_flight_recorder_that_wraps(self):
        trace = self.scenario("flood", 200000, flags=["--ring", "1M"])
        tasks, counts = self.tasks(trace), self.counts(trace)
        self.assertTrue(1000 < tasks["job"]["count"] < 200000)
        self.assertAlmostEqual(counts["step"], tasks["job"]["count"], delta=2)
        self.assertEqual((counts["second"], self.info(trace)["mistakes"]), (1, []))
        self.assertIn("wrapped", self.gaps(trace))


class Misuse(TestCase):
    def test_each_is_named_and_harms_nothing(self):
        running, absent, finished = "enter_running_task", "task_not_running", "finished_task"
        for number, mistake in enumerate([running, absent, absent, running] + [finished] * 4 + [absent], 1):
            with self.subTest(number=number):
                trace = self.scenario("misuse", number)
                name = "victim" if mistake != finished else None
                (found,) = self.info(trace)["mistakes"]
                self.assertEqual((found["mistake"], found["count"], name and found["name"]), (mistake, 1, name))
                self.assertEqual(self.counts(trace), {"whole": 1})
                rows = sorted(pick(self.tasks(trace).values(), "name", "count", "phases", "unfinished"))
                self.assertEqual(rows, [("finished", 1, 1, 0), ("victim", 1, 2, 0)])
