"""`zoneline check` fails closed: on bad traces, on commands that go wrong, and on the demo with a zone taken out."""

import fcntl
import os
import re
import shlex

import checking
import support
from scripted import Script

RULES = "zones: [work]"
DEMO = support.SOURCE / "examples" / "demo"


class Traces(checking.TestCase):
    def trace(self, lost=0, **run):
        script = Script(**run)
        main = script.thread()
        main.zone("work", 0, 10)
        if lost:
            main.event("LOSS", 20, operands=[lost])
        return script.write(self)

    def test_unreadable(self):
        whole = self.trace().read_bytes()
        self.refuses("missing_input", "No such file", RULES, "nowhere.zlt")
        self.refuses("empty_input", "empty", RULES, self.file(b"", ".zlt"))
        self.refuses("damaged_input", "not a Zoneline trace", RULES, self.file(bytes(100), ".zlt"))
        damaged = whole[:40] + bytes([whole[40] ^ 0xFF]) + whole[41:]
        self.refuses("damaged_input", "damaged at byte", RULES, self.file(damaged, ".zlt"))

    def test_incomplete(self):
        self.passes(RULES, self.trace())
        self.fails("truncated", "cut short", RULES, self.file(self.trace().read_bytes()[:-1], ".zlt"))
        self.fails("lost_events", "7 events were lost", RULES, self.trace(lost=7))
        self.fails("lost_events", "overwrote", RULES, self.trace(damaged=1))
        self.fails("lost_events", "1 process that could not join", RULES, self.trace(unrecorded=1))
        self.fails("no_annotations", "is empty", "zones: {x: absent}", Script().write(self))

    def test_a_program_that_failed(self):
        def recorded_by_itself(ending):
            trace = self.new_path(".zlt")
            self.execute(support.program("checked", ending), env={"ZONELINE_OUTPUT": trace}, status=None)
            return trace

        self.passes(RULES, recorded_by_itself("well"))
        self.fails("command_failed", "status 125", RULES, recorded_by_itself("fail"))
        self.fails("crashed", "killed", RULES, recorded_by_itself("crash"))
        self.fails("command_failed", "recorded command", RULES, self.record(support.program("checked", "fail"), status=125))

    def test_age_is_that_of_the_recording(self):
        stamp = self.file("")
        old, new = self.trace(wall_origin=10**18), self.record(support.program("checked"))
        for option in ["--newer-than", stamp], ["--max-age", "1d"]:
            self.passes(RULES, option, new)
            self.fails("stale", "is stale", RULES, option, old)


class Commands(checking.TestCase):
    def assert_daemon_is_gone(self, report):
        pid = int(re.search(r"daemon (\d+)", (self.dir / report["log"]).read_text())[1])
        self.assertRaises(ProcessLookupError, os.kill, pid, 0)

    def test_trace_and_output_are_kept_and_never_overwritten_by_default(self):
        first, second = (self.passes(RULES, "--", support.program("checked")) for _ in range(2))
        self.assertNotEqual(first["trace"], second["trace"])
        for report in first, second:
            self.assertEqual(self.counts(report["trace"]), {"work": 1})
            self.assertEqual((self.dir / report["log"]).read_text(), "to stdout\nto stderr\n")
        self.assertEqual(self.counts(self.passes(RULES, "-o", "100%p.zlt", "--", support.program("checked"))["trace"]),
                         {"work": 1})

    def test_each_way_to_fail(self):
        self.fails("cannot_start", "command not found", RULES, "--", "no-such-program")
        self.fails("cannot_start", "Permission denied", RULES, "--", self.file(""))
        self.fails("command_failed", "status 125", RULES, "--", support.program("checked", "fail"))
        self.assertIn("| to stderr", self.checked.stderr)
        report = self.fails("crashed", "signal 9", RULES, "--", support.program("checked", "crash"))
        self.assertEqual(self.counts(report["trace"]), {"work": 1})
        self.refuses("cannot_record", "No such file", RULES, "-o", "nowhere/x.zlt", "--", "true")

    def test_a_binary_without_annotations_does_not_wait_for_the_timeout(self):
        self.fails("no_annotations", "ZONELINE_ENABLE", RULES, "--timeout", "1d", "--", "true")

    def test_a_hang_ends_the_whole_tree(self):
        # However slowly the program starts, one of these limits finds it hanging.
        for limit in "200ms", "2s", "60s":
            report = self.check(RULES, "--timeout", limit, "--", support.program("checked", "daemon+hang"), status=1)
            self.assertEqual(report["checks"][0]["reason"], "timed_out")
            if "daemon" in (self.dir / report["log"]).read_text():
                break
        self.assert_daemon_is_gone(report)
        self.assertEqual(self.counts(report["trace"]), {"work": 1})
        self.fails("command_failed", "recorded command", RULES, report["trace"])

    def test_what_outlives_the_command_is_ended_but_not_what_was_there_before(self):
        check = shlex.join([str(support.ZONELINE), "check", "-z", "work", "-o", "t.zlt", "--"])
        command = shlex.join(support.program("checked", "daemon"))
        result = self.execute("bash", "-c", f"exec {check} {command} > >(cat)")
        self.assertIn("left processes running", result.stdout)
        self.assert_daemon_is_gone({"log": "t.zlt.log"})

    def test_an_earlier_trace_is_never_taken_for_this_run(self):
        trace = self.record(support.program("checked"))
        self.fails("no_annotations", "", RULES, "-o", trace, "--", "true")
        trace = self.record(support.program("checked"))
        self.fails("stale", "before the command began", RULES, "-o", "t.zlt", "--", "mv", trace, "t.zlt")

    def test_only_a_finished_trace_is_replaced(self):
        precious = self.file("precious")
        self.refuses("cannot_record", "is not a trace", RULES, "-o", precious, "--", "true")
        self.assertEqual(precious.read_text(), "precious")
        trace = self.record(support.program("checked"))
        with trace.open() as held:
            fcntl.flock(held, fcntl.LOCK_EX)
            self.refuses("cannot_record", "still writing", RULES, "-o", trace, "--", "true")
        self.assertEqual(self.counts(trace), {"work": 1})

    def test_bad_rules_or_usage_run_nothing(self):
        self.refuses("bad_rules", "", "zone: x", "--", "touch", "ran")
        for line in "x.zlt -- touch ran", "--timeout 5 -- touch ran", "--timeout 5s x.zlt", "--":
            self.assertIn("--help", self.zoneline("check", "-z", "a", line.split(), status=2).stderr)
        self.assertFalse((self.dir / "ran").exists())


class Demo(checking.TestCase):
    def test_init_passes_on_a_rerun(self):
        command = ["--", support.EXAMPLES / "demo", DEMO]
        self.passes(self.zoneline("check", "--init", command).stdout, command)

    def test_taking_one_zone_out_turns_the_check_red(self):
        source, zone = (DEMO / "demo.c").read_text(), 'ZL_RANGE_START("piece in flight")'
        self.assertIn(zone, source)
        rules = (DEMO / "rules.yaml").read_text()
        self.passes(rules, "--", support.EXAMPLES / "demo", DEMO)
        program = self.compile(source.replace(zone, "(zl_range){0}"), f"-I{DEMO}", DEMO / "queue.c", "-lzstd", "-lxxhash")
        self.assertEqual(self.fails("missing", "no zone", rules, "--", program, DEMO)["name"], "piece in flight")
