"""`zoneline tasks` on traces with exact times."""

import collections

import scripted
import task_model
from scripted import Script, pick

FIGURES = "running_ns hosting_ns suspended_ns runnable_ns staged_ns phases migrations steals".split()


def at(thread, time, kind, *operands, name=None, text=""):
    thread.event(kind, time, name, operands, text)


def run(thread, task, name, start, end, *signals):
    """A task that is created and entered at `start`. Each signal is (time, kind, id)."""
    at(thread, start, "TASK_CREATE", task, name=name)
    at(thread, start, "TASK_ENTER", task, 1)
    for time, kind, id in signals:
        at(thread, time, kind, 0, id)
    at(thread, end, "TASK_FINISH", task)


def fork_and_join(script):
    """The root runs for 10, 5 and 20; its children, made after the first 10, for 30 and 100."""
    one, two = script.thread("one"), script.thread("two")
    at(one, 0, "TASK_CREATE", 1, name="root")
    at(one, 0, "TASK_ENTER", 1, 1)
    at(one, 10, "TASK_CREATE", 2, name="short")
    at(one, 10, "TASK_STAGE", 3, name="long")
    at(one, 15, "TASK_SUSPEND", 1, name="join")
    at(one, 16, "TASK_READY", 3)
    at(one, 20, "TASK_ENTER", 2, 1)
    at(one, 50, "TASK_FINISH", 2)
    at(one, 60, "WORKER_SLEEP")
    at(two, 18, "TASK_STOLEN", 3, 0)
    at(two, 20, "TASK_ENTER", 3, 1)
    at(two, 120, "TASK_WAKE", 1)
    at(two, 120, "TASK_FINISH", 3)
    at(two, 180, "TASK_ENTER", 1, 2)
    at(two, 200, "TASK_FINISH", 1)
    return script


class TestCase(scripted.TestCase):
    def tasks(self, script, *arguments):
        return self.report("tasks", script.write(self), *arguments)


class Summary(TestCase):
    def test_fork_and_join(self):
        report = self.tasks(fork_and_join(Script()))
        self.assertEqual(
            pick(report["tasks"], "name", *FIGURES),
            [("long", 100, 0, 0, 4, 6, 1, 0, 1), ("root", 35, 0, 105, 60, 0, 2, 1, 0), ("short", 30, 0, 0, 10, 0, 1, 0, 0)],
        )
        self.assertEqual(pick(report["suspensions"], "name", "reason", "count", "max_ns"), [("root", "join", 1, 105)])
        self.assertEqual(
            pick(report["workers"], "thread", "utilisation", "running_ns", "sleep_ns", "other_ns"),
            [("one", 0.225, 45, 140, 15), ("two", 0.6, 120, 0, 80)],
        )
        self.assertEqual(
            pick([report["critical_path"]], "work_ns", "span_ns", "parallelism", "complete"), [(165, 130, 165 / 130, True)]
        )
        self.assertEqual(
            pick(report["path"], "via", "name", "start_ns", "end_ns", "running_ns", "thread"),
            [(None, "root", 0, 10, 10, "one"), ("create", "long", 20, 120, 100, "two"), ("wake", "root", 180, 200, 20, "two")],
        )
        self.assertEqual(pick(report["path_tasks"], "name", "steps", "running_ns"), [("long", 1, 100), ("root", 2, 30)])

    def test_table_and_csv(self):
        trace = fork_and_join(Script()).write(self)
        table = self.zoneline("tasks", trace).stdout
        self.assertRegex(table, r"root +1 +35 ns +105 ns +60 ns")
        self.assertRegex(table, r"parallelism +1\.27")
        self.assertEqual(pick(self.csv("tasks", trace, "--sort", "runnable", "--top", 2), "name"), ["root", "short"])
        self.assertEqual(pick(self.csv("tasks", trace, "--section", "path"), "id"), ["1", "3", "1"])

    def test_filters_leave_the_path_whole(self):
        trace = fork_and_join(Script()).write(self)
        report = self.report("tasks", trace, "--thread", "two", "--name", "r*")
        self.assertEqual(pick(report["tasks"], "name", "running_ns", "phases"), [("root", 20, 1)])
        self.assertEqual((pick(report["workers"], "thread"), report["critical_path"]["span_ns"]), (["two"], 130))

    def test_a_window_clips(self):
        report = self.tasks(fork_and_join(Script()), "--from", "70ns", "--to", "100ns")
        self.assertEqual(
            pick(report["tasks"], "name", "unfinished", "running_ns", "suspended_ns"), [("long", 1, 30, 0), ("root", 1, 0, 30)]
        )
        self.assertEqual(report["critical_path"]["incomplete_because"], "only a time window was read")

    def test_stalls_and_sleep_are_not_running_time(self):
        script = Script()
        thread = script.thread()
        at(thread, 0, "TASK_CREATE", 1, name="job")
        at(thread, 0, "TASK_ENTER", 1, 1)
        at(thread, 50, "STALL", 30)
        at(thread, 60, "WORKER_SLEEP")
        at(thread, 75, "WORKER_WAKE")
        at(thread, 100, "TASK_FINISH", 1)
        self.assertEqual(pick(self.tasks(script)["workers"], "running_ns", "sleep_ns", "other_ns"), [(55, 15, 30)])

    def test_no_tasks(self):
        script = Script()
        script.thread().zone("plain", 0, 10)
        trace = script.write(self)
        self.assertEqual(self.zoneline("tasks", trace).stdout, "No tasks.\n")
        report = self.report("tasks", trace)
        self.assertEqual((report["tasks"], report["path"], report["critical_path"]["parallelism"]), ([], [], None))

    def test_bad_usage(self):
        trace = fork_and_join(Script()).write(self)
        for arguments, cause in [
            (["--id", "9"], "no task has the id 9"),
            (["--id", "x"], "--id"),
            (["--id", "1", "--list"], "cannot be combined"),
            (["--format", "dot", "--top", "1"], "cannot be combined"),
            (["--list", "--sort", "count"], "--sort"),
        ]:
            self.assertIn(cause, self.zoneline("tasks", trace, arguments, status=2).stderr)


class Path(TestCase):
    def two_processes(self):
        script = Script()
        return script, *(script.thread(process=script.process(pid=pid)) for pid in (1, 2))

    def test_a_reused_future_links_to_its_latest_value(self):
        script = Script()
        thread = script.thread()
        run(thread, 1, "old", 0, 100, (100, "FULFIL", 7))
        run(thread, 2, "new", 110, 160, (160, "FULFIL", 7))
        run(thread, 3, "user", 170, 230, (170, "AWAITED", 7))
        self.assertEqual(pick(self.tasks(script)["path"], "via", "name"), [(None, "new"), ("future", "user")])

    def test_a_thread_passes_dependencies_on(self):
        script = Script()
        thread = script.thread()
        run(thread, 1, "first", 0, 100, (100, "FULFIL", 7))
        at(thread, 150, "AWAITED", 0, 7)
        run(thread, 2, "second", 200, 250)
        self.assertEqual(pick(self.tasks(script)["path"], "id", "running_ns"), [("1", 100), (None, 0), ("2", 50)])

    def test_messages_cross_processes_and_futures_do_not(self):
        for gives, takes, span, complete in [("SEND", "RECEIVE", 150, True), ("FULFIL", "AWAITED", 100, False)]:
            script, client, server = self.two_processes()
            run(client, 1, "client", 0, 100, (100, gives, 7))
            run(server, 1, "server", 110, 160, (110, takes, 7))
            self.assertEqual(pick([self.tasks(script)["critical_path"]], "span_ns", "complete"), [(span, complete)])

    def test_a_wait_that_is_recorded_before_its_source(self):
        script = Script()
        run(script.thread(), 1, "source", 0, 100, (100, "FULFIL", 7))
        run(script.thread(), 2, "spinner", 50, 130, (60, "AWAITED", 7))
        self.assertEqual(pick([self.tasks(script)["critical_path"]], "span_ns", "complete"), [(130, True)])

    def test_an_id_in_two_processes_needs_a_choice(self):
        script, client, server = self.two_processes()
        run(client, 1, "client", 0, 100)
        run(server, 1, "server", 0, 100)
        trace = script.write(self)
        self.assertIn("--process", self.zoneline("tasks", trace, "--id", 1, status=2).stderr)
        self.assertEqual(pick(self.report("tasks", trace, "--id", 1, "--process", 2)["tasks"], "name"), ["server"])


class Views(TestCase):
    def test_one_life(self):
        events = self.tasks(fork_and_join(Script()), "--id", 1)["events"]
        self.assertEqual(
            pick(events, "time_ns", "event", "duration_ns", "thread", "by_name"),
            [
                (0, "created", 0, "one", None),
                (0, "entered", 15, "one", None),
                (15, "suspended", 105, "one", None),
                (120, "woken", 60, "two", "long"),
                (180, "entered", 20, "two", None),
                (200, "finished", None, "two", None),
            ],
        )

    def test_the_list(self):
        trace = fork_and_join(Script()).write(self)
        self.assertEqual(pick(self.csv("tasks", trace, "--list"), "id"), ["2", "3", "1"])
        self.assertEqual(pick(self.csv("tasks", trace, "--list", "--top", 1), "name"), ["long"])

    def test_the_graph(self):
        graph = self.zoneline("tasks", fork_and_join(Script()).write(self), "--format", "dot").stdout
        edges = [line.strip() for line in graph.splitlines() if "->" in line]
        self.assertEqual(
            edges,
            [
                'n0 -> n2 [label="create"];',
                'n2 -> n3 [label="create"];',
                'n2 -> n4 [label="create", color=red, penwidth=2];',
                'n0 -> n4 [label="ready", style=dashed];',
                'n4 -> n2 [label="wake", style=dashed, color=red, penwidth=2];',
            ],
        )

    def test_names_stay_text_in_the_graph(self):
        script = Script()
        thread = script.thread('"]; x')
        run(thread, 1, b'a"b\\N &lt; \x1b[31m\xff\nc\\', 0, 10)
        run(thread, 2, "&" * 4000, 10, 20)
        graph = self.zoneline("tasks", script.write(self), "--format", "dot").stdout
        self.assertIn(r'[label="a\"b\\N &amp;lt; ' + "\ufffd" + r' c\\\n#1, 10 ns"', graph)
        self.assertIn(r'[label="\"]; x\nthread', graph)
        self.assertIn('"' + "&amp;" * 120 + "…", graph)


class Model(TestCase):
    def test_random_schedules(self):
        for seed in range(24):
            window = (0, 10**9) if seed % 3 else (150 + seed, 900 - seed)
            with self.subTest(seed=seed):
                schedule = task_model.Schedule(seed, 1200, window)
                self.compare(schedule, self.tasks(schedule.script, "--from", f"{window[0]}ns", "--to", f"{window[1]}ns"))

    def compare(self, schedule, report):
        figures, waits = collections.Counter(), collections.Counter()
        for task in schedule.tasks:
            figures.update({(task.name, key): value for key, value in task.figures.items()})
            waits.update({(task.name, reason): value for reason, value in task.waits.items()})
        found = {(row["name"], key): row[key] for row in report["tasks"] for key in FIGURES if row[key]}
        self.assertEqual(found, dict(+figures))
        found = {(row["name"], row["reason"]): row["suspended_ns"] for row in report["suspensions"] if row["suspended_ns"]}
        self.assertEqual(found, dict(+waits))
        self.assertEqual(
            pick(report["workers"], "running_ns", "sleeps"),
            pick([worker.figures for worker in schedule.workers], "running_ns", "sleeps"),
        )
        path = report["critical_path"]
        self.assertEqual((path["work_ns"], path["span_ns"]), (len(schedule.predecessors), schedule.span()))
        self.assertEqual(sum(pick(report["path"], "running_ns")), path["span_ns"])
        times = [time for step in pick(report["path"], "start_ns", "end_ns") for time in step]
        self.assertEqual(times, sorted(times))
