"""`record --nvtx` and `--itt`, on programs that call NVIDIA's and Intel's own headers and static parts."""

import shutil

import collected
import consumers
import support
from collected import collector

NVTX_CORE = {
    ("zone", "", "shared"): 2,
    ("zone", "io", "shared"): 1,
    ("zone", "io", "registered"): 1000,
    ("zone", "", "buffer 0"): 500,
    ("zone", "", "buffer 1"): 500,
    ("zone", "io", "read"): 1,
    ("zone", "", "on the worker"): 1,
    ("range", "", "first"): 1,
    ("range", "io", "second"): 1,
    ("mark", "io", "mark"): 1,
    ("mark", "", "wide mark"): 1,
}


class Nvtx(collected.TestCase):
    """The program checks the return values."""

    def run_calls(self, what, program="nvtx_calls", **options):
        return self.collect("nvtx", support.program(program, what), **options)

    def test_the_core(self):
        trace = self.run_calls("core")
        self.assertEqual(self.rows(trace), NVTX_CORE)
        self.assert_tidy(trace)
        read = self.listed(trace)["read"]
        self.assertEqual((read["color"], read["args"]), ("#123456", {"category": "disk", "payload": -7}))
        self.assertEqual([row["text"] for row in self.stats(trace, "--messages")["messages"]], ["mark: payload = 1.5"])
        self.assertEqual({row["name"] for row in self.info(trace)["threads"]}, {"maître", "named by another"})

    def test_odd_calls(self):
        trace = self.run_calls("odd")
        counts = self.counts(trace)
        self.assertEqual((counts.pop("é世😀\ufffd"), counts.pop(""), counts.pop("deep")), (1, 3, 10000))
        self.assertEqual(counts, {f"name {i}": 1 for i in range(70000)})
        self.assertEqual(sum(row["count"] for row in self.info(trace)["mistakes"]), 2)

    def check_interleaved(self, trace, numbers):
        """Zone i begins just before mark i, and ends just before mark i + 2."""
        marks = {int(row["name"]): row["first_ns"] for row in self.stats(trace)["marks"]}
        zones = self.listed(trace)
        own = zones.pop("own")
        self.assertEqual(sorted(zones), [str(i) for i in numbers])
        for i in numbers:
            zone = zones[str(i)]
            self.assertEqual((zone["kind"], zone["domain"]), ("zone", "abc"[i % 3]))
            self.assertTrue(marks.get(i - 1, own["start_ns"]) <= zone["start_ns"] < marks[i])
            self.assertTrue(marks[i + 1] < zone["start_ns"] + zone["duration_ns"] < marks[i + 2])
        self.assertEqual(own["self_ns"] + sum(zone["self_ns"] for zone in zones.values()), own["active_ns"])
        self.assert_tidy(trace)

    def test_domains_interleave_inside_a_zone_of_the_programs_own(self):
        self.check_interleaved(self.run_calls("interleaved", "nvtx_mixed"), range(6))

    def test_domains_interleave_while_one_is_off(self):
        for off, numbers in ("a", [1, 2, 4, 5]), ("b", [0, 2, 3, 5]), ("c", [0, 1, 3, 4]):
            trace = self.run_calls("interleaved", "nvtx_mixed", env={"ZONELINE_DOMAINS": f"-{off}"})
            self.check_interleaved(trace, numbers)

    def test_counters_and_described_payloads(self):
        trace = self.run_calls("extensions")
        self.assertEqual(self.listed(trace)["described"]["args"], {"small": 200, "real": 0.25})
        expected = {"queue": (3, -4, 2.5), "group.small": (1, 200, 200), "group.real": (1, 0.25, 0.25)}
        self.assertEqual(self.plots(trace), {("ext", name): row for name, row in expected.items()})

    def test_forked_and_executed_children(self):
        trace = self.run_calls("family")
        self.assertEqual(self.counts(trace), dict.fromkeys(["before", "across", "parent", "child", "one"], 1))
        zones = self.listed(trace)
        self.assertNotEqual(zones["child"]["pid"], zones["parent"]["pid"])
        self.assert_tidy(trace)


class Itt(collected.TestCase):
    def run_calls(self, what, program="itt_calls"):
        return self.collect("itt", support.program(program, what))

    def test_tasks(self):
        trace = self.run_calls("tasks", "itt_mixed")
        rows = self.rows(trace)
        (function,) = (key for key in rows if "usleep" in key[2] or "+0x" in key[2])
        expected = {
            function: 1,
            ("zone", "", "own"): 1,
            ("zone", "early", "first"): 1,
            ("zone", "early", "same"): 1000,
            ("zone", "late", "same"): 1000,
            ("zone", "early", "on the worker"): 1,
            ("range", "early", "overlapped"): 1,
            ("range", "early", "region"): 1,
            ("range", "", "event"): 1,
            ("mark", "early", "marker"): 1,
        }
        self.assertEqual(rows, expected)
        zones = self.listed(trace)
        self.assertEqual((zones["first"]["depth"], zones["on the worker"]["thread"]), (1, "worker"))
        self.assert_tidy(trace)

    def test_a_frame_is_the_first_event_of_an_early_domain(self):
        trace = self.run_calls("frames")
        self.assertEqual(self.rows(trace), {("frame", "early", "early"): 1, ("frame", "submitted", "submitted"): 1})
        frames = self.zones(trace)
        self.assertGreaterEqual(frames["early"]["total_ns"], 2_000_000)
        self.assertEqual(frames["submitted"]["total_ns"], 1234567)

    def test_metadata_relations_counters_locks_and_heaps(self):
        trace = self.run_calls("data")
        zones = self.listed(trace)
        self.assertEqual(zones["producer"]["args"], {"size[0]": -3, "size[1]": 4, "path": "a/b"})
        self.assertEqual(list(zones["consumer"]["args"]), ["is dependent on"])
        phases = [row["name"] for row in self.report("flows", trace)["phases"] if row["kind"] == "phase"]
        self.assertEqual(phases, ["producer", "consumer"])
        self.assertEqual(self.plots(trace), {("early", "count"): (3, 9, 10), ("early", "real"): (1, 2.5, 2.5)})
        (lock,) = self.report("locks", trace)["locks"]
        self.assertEqual((lock["lock"], lock["acquisitions"]), ("the lock", 1))
        (pool,) = self.report("memory", trace)["pools"]
        self.assertEqual((pool["pool"], pool["peak_bytes"], pool["allocations"], pool["unfreed"]), ("pool", 300, 2, 0))
        self.assert_tidy(trace)

    def test_pauses(self):
        trace = self.run_calls("pauses")
        self.assertEqual(self.counts(trace), {"around": 1, "resumed": 1})
        self.assert_tidy(trace)

    def test_a_forked_child(self):
        self.assertEqual(self.counts(self.run_calls("family")), {"before": 1, "in both": 2})


class Bridging(collected.TestCase):
    to_apex = {"ZONELINE_BACKENDS": "apex", "ZONELINE_APEX": consumers.ENVIRONMENT["ZONELINE_APEX"]}

    def test_what_a_bridge_sends_is_not_collected_again(self):
        cases = [("nvtx", "nvtx_calls", "core"), ("nvtx", "nvtx_mixed", "interleaved"), ("itt", "itt_mixed", "data")]
        cases += [(name, "bridged", "every") for name in ("nvtx", "itt")]
        for name, *command in cases:
            results = []
            for backends in None, "nvtx,itt":
                trace = self.collect(name, support.program(*command), env={"ZONELINE_BACKENDS": backends})
                self.assertEqual(self.recorded.stderr.count("is off"), 0)
                messages = sorted(row["text"] for row in self.stats(trace, "--messages")["messages"])
                results.append((self.rows(trace), self.plots(trace), messages, len(self.info(trace)["mistakes"])))
            self.assertEqual(*results, command)

    def test_collected_zones_reach_another_profiler(self):
        trace = self.collect("nvtx", support.program("nvtx_mixed", "interleaved"), env=self.to_apex)
        self.assertEqual(consumers.Calls(self, "apex").counts(), {"own": 1, **{f"{'abc'[i % 3]}/{i}": 1 for i in range(6)}})
        self.assertEqual(sum(self.counts(trace).values()), 7)

    def test_without_a_recording(self):
        self.collect("itt", "true")
        self.execute(support.program("itt_calls", "tasks"), env={**self.to_apex, "INTEL_LIBITTNOTIFY64": collector("itt")})
        counts = consumers.Calls(self, "apex").counts()
        self.assertEqual((counts["early/same"], counts["late/same"]), (1000, 1000))


class Launching(collected.TestCase):
    def test_each_option_adds_one_variable(self):
        def variables(*flags):
            self.record("env", "-0", flags=flags)
            return {line.split("=")[0] for line in self.recorded.stdout.split("\0")}

        self.collect("nvtx", "true")
        self.collect("itt", "true")
        self.assertEqual(variables("--nvtx") ^ variables(), {"NVTX_INJECTION64_PATH"})
        self.assertEqual(variables("--itt") ^ variables(), {"INTEL_LIBITTNOTIFY64"})

    def test_without_the_launcher(self):
        self.collect("nvtx", "true")
        env = {"NVTX_INJECTION64_PATH": collector("nvtx")}
        self.execute(support.program("nvtx_calls", "core"), env=env)
        self.execute(support.program("nvtx_calls", "core"), env={**env, "ZONELINE_OUTPUT": "own.zlt"})
        self.assertEqual(self.rows(self.dir / "own.zlt"), NVTX_CORE)

    def test_a_missing_collector_names_its_package(self):
        alone = shutil.copy(support.ZONELINE, self.dir)
        for flag, package in ("--nvtx", "cuda-nvtx-dev"), ("--itt", "ittapi-static"):
            self.assertIn(package, self.execute(alone, "record", flag, "touch", "ran", status=125).stderr)
        self.assertFalse((self.dir / "ran").exists())

    def test_a_running_process_is_refused(self):
        self.assertIn("go with a command", self.zoneline("record", "--nvtx", "--pid", 1, status=125).stderr)
