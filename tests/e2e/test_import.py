"""What each phase of Chrome JSON becomes."""

import random

import chrome_json
from chrome_json import event, zone


def random_tree(generator, start, end, depth, spans):
    """Fills `spans` with (name, start, end, depth) in the order of a walk. Times often coincide."""
    while start < end or generator.random() < 0.3:
        stop = generator.randint(start, min(end, start + 40))
        spans.append((f"z{len(spans)}", start, stop, depth))
        if depth < 4 and generator.random() < 0.6:
            random_tree(generator, start, stop, depth + 1, spans)
        start = min(end, stop + generator.choice((0, 0, 3)))
    return spans


def as_edges(spans, named):
    events, stack = [], []
    for name, start, end, depth in [*spans, (None, 0, 0, 0)]:
        while len(stack) > depth:
            events.append(stack.pop())
        if name:
            events.append(event("B", name, start))
            stack.append(event("E", name if named else None, end))
    return events


class Zones(chrome_json.TestCase):
    def test_children_before_parents_and_mixed_with_begins(self):
        events = [zone("leaf", 12, 3), zone("outer", 0, 100, cat="app"), event("B", "mid", 10), event("E", None, 30)]
        rows = self.zones(self.write(events))
        self.assertEqual(
            {name: (row["domain"], row["total_ns"], row["self_ns"]) for name, row in rows.items()},
            {"outer": ("app", 100_000, 80_000), "mid": ("", 20_000, 17_000), "leaf": ("", 3000, 3000)},
        )

    def test_times_since_1970_are_exact(self):
        text = """[{"ph":"B","name":"a","ts":1790000000000000.001},{"ph":"E","ts":"1790000000000000.004"},
                   {"ph":"X","name":"b","ts":1.790000000000001007e15,"dur":12E-3},
                   {"ph":"X","name":"c","ts":1790000000000002,"dur":0.29999999999}]"""
        self.assertEqual(self.listed(text, "name", "start_ns", "duration_ns"), [("a", 0, 3), ("b", 1006, 12), ("c", 1999, 300)])

    def test_times_near_zero_are_kept_and_negative_ones_move(self):
        self.assertEqual(self.listed([zone("a", 5, 1)], "start_ns"), [(5000,)])
        self.assertEqual(self.listed([zone("a", -5, 1), zone("b", 5, 1)], "start_ns"), [(0,), (10_000,)])

    def test_begins_and_ends_nest_as_written_even_at_one_time(self):
        for seed in range(4):
            spans = random_tree(random.Random(seed), 0, 300, 0, [])
            expected = sorted((name, start * 1000, (end - start) * 1000, depth) for name, start, end, depth in spans)
            self.assertEqual(self.listed(as_edges(spans, seed % 2), "name", "start_ns", "duration_ns", "depth"), expected)

    def test_any_order_gives_the_same_result(self):
        generator = random.Random(7)
        spans = random_tree(generator, 0, 400, 0, [])
        events = [zone(name[:2], start, end - start, tid=2) for name, start, end, _ in spans]
        events += [zone(f"o{i % 5}", generator.randrange(300), generator.randrange(60), pid=3) for i in range(80)]
        events += as_edges([span for span in spans if not any(o[1:3] == span[1:3] and o != span for o in spans)], True)
        for i in range(30):
            events += [event("b", "job", i, id=i, tid=4), event("e", "job", i + i % 3, id=i, tid=5)]
            events += [event("i", "tick", i), event("C", "load", i, args={"cpu": i % 7})]
        first = self.write(events)
        self.assertEqual(self.counts(first)["job"], 30)
        expected = self.stats(first, "--sort=name"), self.notes(first)
        for _ in range(3):
            generator.shuffle(events)
            path = self.write(events)
            self.assertEqual((self.stats(path, "--sort=name"), self.notes(path)), expected)

    def test_partly_overlapping_zones_keep_their_times(self):
        events = [zone("a", 0, 10), zone("b", 5, 10), zone("in b", 11, 2), zone("later", 20, 1)]
        self.assertEqual(
            self.listed(events, "name", "duration_ns", "self_ns", "tid"),
            [("a", 10_000, 10_000, 1), ("b", 10_000, 8000, 1), ("in b", 2000, 2000, 1), ("later", 1000, 1000, 1)],
        )
        self.assertEqual(self.notes(self.write(events)), {"overlaps": 1})

    def test_overlaps_past_the_last_track_become_ranges(self):
        path = self.write([zone("stair", i, 1000) for i in range(300)])
        rows = {row["kind"]: (row["count"], row["min_ns"], row["max_ns"]) for row in self.stats(path)["zones"]}
        self.assertEqual(rows, {"zone": (256, 10**6, 10**6), "range": (44, 10**6, 10**6)})
        self.assertEqual(self.notes(path), {"overlaps": 255, "overlaps_as_ranges": 44})

    def test_unbalanced_events_leave_the_rest_right(self):
        path = self.write(
            [event("E", "loop", 1), event("B", "loop", 1), event("E", "loop", 4), event("B", "sleep", 5)]
            + [event("E", "sleep (woken)", 7), event("B", "open", 8), zone("inside", 9, 1), event("X", "running", 11)]
            + [zone("running", 12, -1)]
        )
        rows = {name: (row["count"], row["unfinished"], row["total_ns"]) for name, row in self.zones(path).items()}
        self.assertEqual(
            rows,
            {"loop": (1, 0, 3000), "sleep": (1, 0, 2000), "open": (0, 1, 0), "inside": (1, 0, 1000), "running": (0, 2, 0)},
        )
        self.assertEqual(self.notes(path), {"stray_ends": 1, "misnamed_ends": 1, "no_duration": 2})

    def test_a_lost_end_does_not_adopt_later_zones(self):
        events = [event("B", "main", 0), event("B", "f", 1), event("B", "thrown", 2), event("E", "f", 3)]
        rows = self.zones(self.write(events + [zone("g", 5, 2), event("E", "main", 10)]))
        self.assertEqual((rows["main"]["self_ns"], rows["thrown"]["unfinished"]), (6000, 1))

    def test_arguments(self):
        given = {"n": -5, "big": 2**53 - 1, "x": 1.5, "s": 'a"é\n', "o": {"p": {"q": 1}, "r": None}, "l": [[1], {"k": "v"}]}
        events = [event("B", "a", 0, args=given), event("E", None, 1, args={"n": 6, "ok": True})]
        expected = {"n": 6, "big": 2**53 - 1, "x": 1.5, "s": 'a"é\n', "o.p.q": 1, "o.r": "null", "l": '[[1],{"k":"v"}]'}
        self.assertEqual(self.listed(events, "args"), [({**expected, "ok": "true"},)])

    def test_long_text_is_cut_at_a_character(self):
        events = [zone("a", 0, 1, args={"text": "é" * 600_000, "after": 1})]
        self.assertEqual(self.listed(events, "args"), [({"text": "é" * (2**19 - 2) + "…", "after": 1},)])
        self.assertEqual(self.notes(self.write(events)), {"excess": 1})

    def test_deep_nesting_many_names_and_many_threads(self):
        events = [zone(f"level {i}", i, 20_000 - 2 * i) for i in range(10_000)]
        rows = self.zones(self.write(events + [zone("worker", 0, 1, tid=tid) for tid in range(2, 2002)]))
        self.assertEqual(rows.pop("worker")["count"], 2000)
        self.assertEqual((len(rows), {row["self_ns"] for row in rows.values()}), (10_000, {2000}))


class OtherPhases(chrome_json.TestCase):
    def flow(self, path, flow_id):
        return [step["name"] for step in self.report("flows", path, "--id", flow_id)["steps"] if step["name"]]

    def test_async_events_match_by_category_and_id(self):
        events = [
            event("b", "outer", 0, cat="a", id="0x1"),
            event("b", "inner", 1, cat="a", id="0x1"),
            event("b", "other", 2, cat="b", id="0x1"),
            event("e", "outer", 4, cat="a", id="0x1", pid=2),
            event("e", None, 9, cat="a", id2={"global": "0x1"}),
            event("e", "other", 8, cat="b", id="0x1"),
            event("S", "legacy", 0, id=7),
            event("F", "legacy", 3, id=7, tid=9),
            *(event("b", f"local {pid}", 0, id2={"local": 1}, pid=pid) for pid in (1, 2)),
            *(event("e", None, pid, id2={"local": 1}, pid=pid) for pid in (1, 2)),
        ]
        durations = {"inner": 8, "legacy": 3, "local 1": 1, "local 2": 2, "other": 6, "outer": 4}
        self.assertEqual(
            self.listed(events, "name", "kind", "duration_ns"), [(n, "range", d * 1000) for n, d in durations.items()]
        )

    def test_marks_and_counters(self):
        events = [event(ph, "tick", 1, s="g", id=1) for ph in "iIRn"]
        events += [event("C", "heap", ts, args={"used": used, "free": "2.5", "unit": "MB"}) for ts, used in ((1, 4), (2, 8))]
        events += [event("C", "queue", 1, args={"value": 3}), event("C", "queue", 1, id="b", args={"value": 9})]
        path = self.write(events)
        stats = self.stats(path)
        self.assertEqual([(row["name"], row["count"]) for row in stats["marks"]], [("tick", 4)])
        self.assertEqual(
            {row["name"]: (row["min"], row["max"]) for row in stats["plots"]},
            {"heap used": (4, 8), "heap free": (2.5, 2.5), "queue": (3, 3), "queue b": (9, 9)},
        )
        self.assertEqual(self.notes(path), {"counter_values": 2})

    def test_flows_bind_to_zones(self):
        events = [zone("send", 0, 10), zone("relay", 20, 10, tid=2), zone("around", 35, 10), zone("receive", 50, 5)]
        events += [event("s", "f", 0, id="0x10"), event("t", "f", 30, id=16, tid=2), event("f", "f", 40, id=16)]
        events += [zone("again", 60, 5), event("s", "f", 61, id=16), event("s", "f", 70, id=99)]
        path = self.write(events)
        self.assertEqual((self.flow(path, "16"), self.flow(path, "16#2")), (["send", "relay", "receive"], ["again"]))
        self.assertEqual(self.notes(path), {"loose_flows": 1})
        bound = [zone("out", 0, 1, bind_id="0xff", flow_out=True), zone("in", 5, 1, bind_id="0xff", flow_in=True)]
        self.assertEqual(self.flow(self.write(bound), "255"), ["out", "in"])

    def test_frames_messages_and_facts(self):
        events = [event("i", "frame", ts, zoneline="frame") for ts in (0, 16, 100, 117)]
        events += [event("i", "", 20, zoneline="pause"), event("i", "", 90, zoneline="resume")]
        path = self.write(events + [event("i", "hello", 1, zoneline="message"), event("M", "zoneline_info", args={"k": "v"})])
        row = self.zones(path)["frame"]
        self.assertEqual((row["kind"], row["count"], row["total_ns"]), ("frame", 2, 33_000))
        self.assertEqual([row["text"] for row in self.stats(path, "--messages")["messages"]], ["hello"])
        self.assertEqual([(fact["key"], fact["value"]) for fact in self.info(path)["facts"]], [("k", "v")])

    def test_the_shape_that_pytorch_writes(self):
        """A stand-in, after the JSON writer in Kineto's source."""
        events = [
            zone("aten::mm", 7000000.125, 20.5, cat="cpu_op", pid=41, tid=41, args={"Input Dims": [[2, 3], []]}),
            zone("MmBackward", 7000030.001, 9, cat="cpu_op", pid=41, tid=42),
            zone("gemm", 7000015, 4.032, cat="kernel", pid=0, tid=7),
            zone("overhead", 7000001, 1, pid=-1, tid=0),
            zone("PyTorch Profiler (0)", 7000000, 50, cat="Trace", pid="Spans", tid="PyTorch Profiler"),
            event("i", "Record Window End", 7000060, s="g", pid="", tid=""),
            event("M", "process_name", 0, pid=41, tid=0, args={"name": "python"}),
            event("M", "process_labels", 0, pid=41, tid=0, args={"labels": "CPU"}),
            event("M", "thread_name", 0, pid=0, tid=7, args={"name": "stream 7"}),
            event("M", "process_sort_index", 0, pid="Spans", tid=0, args={"sort_index": 536870912}),
        ]
        for name, pid, tid, ts in (("fwdbwd", 41, 42, 7000030.001), ("ac2g", 0, 7, 7000015)):
            events.append(event("s", name, 7000000.125, cat=name, id=1, pid=41, tid=41))
            events.append(event("f", name, ts, cat=name, id=1, pid=pid, tid=tid, bp="e"))
        top = {"deviceProperties": [{"name": "GPU", "ph": 1}], "distributedInfo": {"rank": 3}, "traceEvents": events}
        path = self.write({**top, "traceName": "t", "baseTimeNanoseconds": 1790000000 * 10**9})
        info = self.info(path)
        self.assertEqual(info["files"][0]["started"], "2026-09-21T14:13:27Z")
        self.assertEqual({process["name"] for process in info["processes"]}, {"", "python", "Spans"})
        self.assertLessEqual({"stream 7", "PyTorch Profiler"}, {thread["name"] for thread in info["threads"]})
        self.assertEqual({f["key"]: f["value"] for f in info["facts"]}, {"rank": "3", "process_labels.labels": "CPU"})
        self.assertEqual(self.zones(path)["gemm"]["total_ns"], 4032)
        self.assertEqual(self.flow(path, "fwdbwd:1"), ["aten::mm", "MmBackward"])
        self.assertEqual(self.flow(path, "ac2g:1"), ["aten::mm", "gemm"])
