"""Perfetto's format and Chrome JSON, as Perfetto's own reader and our importer see them."""

import json
import os

import exported
import perfetto
from exported import AWKWARD
from scripted import Script, pick

SPANS = """select name, ts, iif(dur < 0 or extract_arg(arg_set_id, '{0}.unfinished'), null, dur) as dur from slice
           where coalesce(category, '') not glob 'zoneline*' and name not in ('m', 'checkpoint')"""
ARGUMENTS = "select key, display_value as value from slice join args using (arg_set_id) where name = 'outer'"
FLOWS = """select a.name as source, b.name as target from flow
           join slice a on a.id = slice_out join slice b on b.id = slice_in order by a.ts"""
THREADS = """select thread.name as thread, process.name as process, tid from slice join thread_track t on t.id = track_id
             join thread using (utid) join process using (upid) where slice.name in ('outer', 'host') order by ts"""
COUNTERS = "select name, ts, cast(value as text) as value from counter join counter_track t on t.id = track_id order by ts"
INSTANTS = "select name from slice where dur = 0"


class Perfetto(exported.TestCase):
    format, prefix = "perfetto", "debug"

    def read(self, traces, *queries, flags=()):
        """Checks that Perfetto reads each span as `stats` does, and returns the answers to further queries."""
        path = self.export(traces, self.format, flags)
        faults, spans, *answers = perfetto.query(self, path, perfetto.FAULTS, SPANS.format(self.prefix), *queries)
        self.assertEqual(faults, [])
        self.assert_same_items(self.comparable(pick(spans, "name", "ts", "dur")), self.comparable(self.listed(traces, flags)))
        return answers

    def comparable(self, spans):
        return spans

    def test_everything(self):
        trace = exported.everything().write(self)
        arguments, flows, threads, counters, instants = self.read(trace, ARGUMENTS, FLOWS, THREADS, COUNTERS, INSTANTS)
        found = {row["key"].removeprefix(self.prefix + "."): row["value"] for row in arguments}
        expected = {"text": "=1+1 \ufffd", "value": "-5", "arg_text": "shadowed", "ratio": "0.25"}
        if self.format == "perfetto":
            expected |= {"source.file_name": "src/a.c", "source.line_number": "7"}
        self.assertEqual({key: found.get(key) for key in expected}, expected)
        self.assertLessEqual({("outer", "host"), ("send", "receive")}, set(pick(flows, "source", "target")))
        self.assertEqual(pick(threads, "thread", "process", "tid"), [("main", "app", 100), ("worker", "app", 1001)])
        self.assertEqual(pick(counters, "value"), ["1.5", None, "Inf", "-Inf", "-3.0"])
        self.assertLessEqual({"checkpoint", "disk is slow", "loss", "stall", "empty"}, set(pick(instants, "name")))

    def test_random_deep_and_clashing_processes(self):
        self.read([script.write(self) for script in (exported.tangle(1, 4000), exported.tangle(2), exported.deep(1300))])

    def test_a_filter(self):
        self.read(exported.tangle(3).write(self), flags=["--from", "15us", "--to", "70us", "--thread", "t[02]", "-n", "[acr]"])


class Chrome(Perfetto):
    format, prefix = "chrome", "args"

    def comparable(self, spans):
        """Chrome JSON holds the boundaries of frames."""
        return (span for span in spans if span[0] not in ("tick", "f0", "f1", "f2"))


class RoundTrip(exported.TestCase):
    def assert_survives(self, script):
        trace, again = script.write(self), self.new_path(".zlt")
        self.zoneline("import", self.export(trace, "chrome"), "-o", again)
        self.assert_same_stats(again, trace)

    def test_plain_zones_ranges_and_frames(self):
        script = Script()
        main = script.thread("main")
        for start in range(0, 5000, 1001):
            main.event("FRAME", start, "tick")
            main.event("RANGE_START", start, "load", [start])
            main.begin("z", start, domain="a,b")
            main.begin(AWKWARD, start)
            main.zone("z", start, start + 500)
            main.zone("empty", start + 500, start + 500)
            main.end(start + 500)
            main.end(start + 500)
            if start:
                main.event("RANGE_END", start + 600, operands=[start - 1001])
        main.begin("open", 6000)
        self.assert_survives(script)

    def test_an_unfinished_zone_with_late_data(self):
        script = Script()
        main = script.thread()
        main.begin("open", 5)
        main.zone("child", 6, 7)
        main.event("TEXT", text="late")
        self.assert_survives(script)

    def test_a_damaged_run_still_says_so(self):
        script = Script()
        script.thread(process=script.process(sample_rate=8)).zone("z", 1, 2)
        trace = script.write(self)
        trace.write_bytes(trace.read_bytes()[:-5])
        report = self.stats(self.export(trace, "chrome"))
        self.assertEqual(pick([report], "truncated", "sample_rate"), [(True, 8)])

    def test_nothing(self):
        self.assert_survives(Script())

    def test_tasks_stalls_and_losses(self):
        for script in (exported.everything(), exported.deep(1300), *map(exported.tangle, range(int(os.environ.get("ZL_TEST_SEEDS", 4))))):
            self.assert_survives(script)


class Tracy(exported.TestCase):
    def test_it_keeps_to_what_the_importer_reads(self):
        """A stand-in for tracy-import-chrome, which ignores async ids and refuses a counter that is no number."""
        trace = exported.everything().write(self)
        events = json.loads(self.export(trace, "chrome", "--for-tracy").read_text())["traceEvents"]
        self.assertEqual(set(pick(events, "ph")), set("BEiCM"))
        stacks, spans = {}, []
        for event in sorted((event for event in events if event["ph"] in "BE"), key=lambda event: event["ts"]):
            stack, time = stacks.setdefault(event["tid"], []), int(event["ts"] * 1000)
            if event["ph"] == "B":
                stack.append((event["name"], time))
            else:
                spans.append((*stack[-1], time - stack.pop()[1]))
        self.assertLessEqual({span for span in self.listed(trace) if span[2] is not None and span[0] != "tick"}, set(spans))
        self.assertEqual([event["args"] for event in events if event["ph"] == "C"], [{"depth": 1.5}, {"depth": -3}])
        self.assertEqual([event.get("name") for event in events].count("frame: tick"), 3)
