"""The bridges against consumers of our own: stand-ins for APEX and for an on-demand Tracy client with fibers, and a
collector behind Intel's real library."""

import consumers
import support
from consumers import WHOLE_ZONES, Calls


class Shared:
    """What holds for each of them."""

    def bridged(self, *arguments, backends=None, env=None):
        self.need(*self.needs)
        result = self.offline(self.program, arguments, backends=backends or self.name, env=env)
        self.assertEqual(result.stderr, "")
        return Calls(self, self.name)

    def test_misuse_leaves_the_nesting_right(self):
        calls = self.bridged("abuse")
        self.assert_has(calls.counts(), {"deep": 16384, "last": 1, "no zone to follow": 0})

    def test_any_order_of_annotations_nests(self):
        for seed in range(3):
            self.assertGreater(sum(self.bridged("random", seed, 8000).counts().values()), 200)

    def test_a_late_start_gives_a_running_task_its_zones(self):
        calls = self.bridged("late", self.name, backends="none", env={"ZONELINE_OUTPUT": "late.zlt"})
        self.assertEqual([zone.path.split(">")[-1] for zone in calls.named("across") if zone.ended], ["across"] * 2)
        self.assert_has(calls.counts(), {"early": 0, "schedule": 1})

    def test_zones_are_split_around_one_that_ends_early(self):
        paths = [zone.path.replace("disk/", "") for zone in self.bridged("overlap").zones if zone.ended]
        again = ["same domain", "same domain>other domain", "same domain>other domain>inside"]
        again += ["other domain", "other domain>inside", "inside"]
        self.assertEqual(paths[4:], [f"around>{path}" for path in again])

    def test_a_recording_changes_nothing(self):
        def zones(**options):
            return [(zone.path, zone.ended, zone.data) for zone in self.bridged("random", 7, 4000, **options).zones]

        self.assertEqual(zones(), zones(env={"ZONELINE_OUTPUT": "beside.zlt"}))

    def test_a_forked_child_sends_nothing(self):
        self.assertEqual(self.bridged("fork").counts(), {"parent": 1})

    def test_domains_and_sampling_apply(self):
        calls = self.bridged("every", env={"ZONELINE_DOMAINS": "-disk", "ZONELINE_SAMPLE": 4000000000})
        self.assert_has(calls.counts(), {**WHOLE_ZONES, "read": 0, "disk/read": 0, "across": 0})


class Apex(Shared, consumers.TestCase):
    name, program, needs = "apex", support.program("bridged"), [consumers.PLUGINS / "backend-apex.so"]

    def test_every_annotation(self):
        calls = self.bridged("every")
        whole = {name.replace("read", "disk/read"): n for name, n in WHOLE_ZONES.items()}
        self.assertEqual(calls.counts(), {**whole, "job": 1, "across": 1, "scoped": 4})
        parts = [(zone.path, zone.begin.detail, zone.ended) for zone in calls.named("across")]
        self.assertEqual(parts, [("job>across", "start", "yield"), ("schedule>job>across", "start", "end")])
        plots = calls.of("plot", "name", "detail")
        self.assertEqual([value for name, value in plots if name == "queue"], [str(n) for n in range(10)])
        self.assertEqual([name for name, _ in plots].count("request"), 2)
        self.assertEqual((calls.of("thread", "name"), len(calls.of("exit", "id"))), (["main", "helper"], 1))
        self.assertEqual((calls.of("send", "id", "detail"), calls.of("receive", "id")), ([("9", "100 to 0")], ["9"]))

    def test_a_frame_that_is_over_is_a_sample_of_its_seconds(self):
        self.assertEqual(self.bridged("overlap").of("plot", "name", "detail"), [("past", "2")])

    def test_without_the_library_the_program_runs_on(self):
        result = self.offline(self.program, "every", backends="apex", env={"ZONELINE_APEX": "./absent.so"})
        self.assertRegex(result.stderr, r"\Azoneline: the backend apex is off: .*absent.so.*\n\Z")


class Itt(Shared, consumers.TestCase):
    name, program, needs = "itt", support.program("bridged"), [consumers.FOLDER / "itt_collector.so"]

    def test_every_annotation(self):
        calls = self.bridged("every")
        self.assertEqual(calls.counts(), {**WHOLE_ZONES, "across": 2})
        self.assertEqual({zone.begin.detail for zone in calls.named("read")}, {"disk"})
        self.assertEqual(sorted(calls.ranges), ["job"] * 2 + ["request"] * 2 + ["scoped"] * 4)
        data = {"text": "some text", "value": "42", "rows": "-7", "ratio": "0.5", "path": "/etc", "flow": "flow order-17"}
        self.assertEqual(dict(calls.named("data")[0].data), data)
        self.assertLessEqual({("phase", "2"), ("text", "careful")}, set(calls.of("metadata", "name", "detail")))
        self.assertIn("checkpoint", calls.of("mark", "name"))
        self.assertEqual(calls.of("frame end", "name"), ["tick"] * 9)
        self.assertEqual(calls.of("plot", "name", "detail"), [("zoneline/queue", str(n)) for n in range(10)])
        self.assertEqual(calls.of("thread", "name"), ["leader", "helper"])
        order = [call.verb for call in calls.calls if call.verb.startswith(("sync", "heap", "pause", "resume"))]
        locks = ["sync name", "sync prepare", "sync acquired", "sync releasing"]
        self.assertEqual(order, [*locks, "heap alloc", "heap free", "pause", "resume"])

    def test_it_is_on_under_a_collector_unless_others_are_chosen(self):
        self.need(*self.needs)
        self.offline(self.program, "every", backends="none")
        self.assertFalse((self.dir / "itt.calls").exists())
        self.offline(self.program, "every", backends=None)
        self.assert_has(Calls(self, "itt").counts(), WHOLE_ZONES)

    def test_without_a_collector_nothing_happens(self):
        self.need(*self.needs)
        for collector in (None, "./absent.so"):
            result = self.offline(self.program, "every", backends="itt", env={"INTEL_LIBITTNOTIFY64": collector})
            self.assertEqual(result.stdout + result.stderr, "")


class TracyOnDemand(Shared, consumers.TestCase):
    name, program = "tracy", consumers.FOLDER / "bridged_on_demand"
    needs = [program]

    def test_tasks_and_ranges_are_fibers(self):
        calls = self.bridged("every")
        self.assert_has(calls.counts(), {**WHOLE_ZONES, "across": 1, "job": 1, "scoped": 4, "request": 2})
        [waiting] = calls.named("suspended: io")
        self.assertEqual((waiting.track, waiting.path, waiting.ended), ("job #1", "job>across>suspended: io", "end"))
        self.assertEqual(calls.named("job")[0].data, [("value", "1")])
        self.assertEqual([zone.track for zone in calls.named("request")], ["request #1", "request #2"])
        self.assertEqual({zone.track for zone in calls.named("scoped")}, {"scoped #1"})
        news = [text.split()[2] for text in calls.of("message", "detail") if text.endswith(": job")]
        self.assertEqual(news, ["created:", "woken:", "finished:"])

    def test_captures_come_and_go(self):
        calls = self.bridged("reconnect")
        seen = [(zone.capture, zone.path, zone.ended) for zone in calls.zones if zone.track == "job #1"]
        expected = [(2, "first capture", ""), (3, "second capture", "end"), (3, "suspended: io", "end")]
        self.assertEqual(seen, expected)
        self.assertEqual([call for call in calls.of("data", "name") if call == "text"], [])

    def test_call_stacks(self):
        self.assertEqual(set(self.bridged("every", env={"ZONELINE_CALLSTACK": " 8 "}).of("callstack", "detail")), {"8"})
        result = self.offline(self.program, "every", backends="tracy", env={"ZONELINE_CALLSTACK": "many"})
        self.assertIn("ZONELINE_CALLSTACK is not a number", result.stderr)
