"""--ring, its snapshots and triggers, and threads that must not wait."""

import signal

import puppet
import support

RING = ["--ring", "256K"]
RING_ZONES = (256 << 10) // 16


class Ring(puppet.TestCase):
    def snapshots(self):
        return sorted(self.dir.glob("*.snapshot-*.zlt"))

    def reason(self, trace):
        return self.info(trace)["files"][0]["snapshot_reason"]

    def check_wrapped(self, trace, ending):
        info, zones = self.info(trace), self.zones(trace)
        self.assertEqual((info["wrapped"], info["lost_events"], info["mistakes"]), (True, 0, []))
        self.assertEqual(info["processes"][0]["ending"], ending)
        self.assertEqual(set(zones), {"outer", "tick", "last", "parked"})
        self.assertEqual((zones["outer"]["count"], zones["last"]["count"]), (1, 1))
        self.assertTrue(RING_ZONES // 2 < zones["tick"]["count"] <= RING_ZONES, zones["tick"]["count"])
        self.assertEqual([(zone["name"], zone["thread"]) for zone in info["unfinished"]], [("parked", "sleeper")])
        self.assertEqual([fact["value"] for fact in info["facts"]], ["early"])

    WRAPPING = ["info early", "parked-thread sleeper", "begin outer", "begin first", "end", "snapshot flush"]
    WRAPPING += ["ticks 300000", "end", "begin last", "end"]

    def test_it_keeps_the_newest_and_what_was_open(self):
        self.check_wrapped(self.record(puppet.orders(*self.WRAPPING), flags=RING), "exited")

    def test_it_saves_at_a_crash(self):
        trace = self.record(puppet.orders(*self.WRAPPING, "abort"), flags=RING, status=128 + signal.SIGABRT)
        self.check_wrapped(trace, "signalled")

    def test_it_works_without_the_launcher(self):
        self.execute(puppet.orders(*self.WRAPPING), env={"ZONELINE_OUTPUT": "t.zlt", "ZONELINE_RING": "256 KiB"})
        self.check_wrapped("t.zlt", "exited")

    def test_a_short_run_is_whole(self):
        trace = self.record(puppet.orders("ticks 100"), flags=RING)
        self.assertEqual((self.counts(trace), self.info(trace)["wrapped"]), ({"tick": 100}, False))

    def test_names_stay_right_while_old_ones_are_forgotten(self):
        trace = self.record(puppet.orders("begin outer", *["numbered 20000", "sleep 120"] * 4, "end"), flags=RING)
        names = [zone["name"] for zone in self.listed(trace)]
        self.assertGreater(len(names), 1000)
        self.assertTrue(names == ["outer"] + [f"job {number}" for number in range(80001 - len(names), 80000)])

    def test_snapshots_from_inside(self):
        self.record(puppet.orders("ticks 5", "snapshot one", "ticks 2", "snapshot two", "ticks 1"), flags=RING)
        saved = [(self.reason(trace), self.counts(trace)) for trace in self.snapshots()]
        self.assertEqual(saved, [("one", {"tick": 5}), ("two", {"tick": 7})])

    def test_a_snapshot_from_outside(self):
        process = self.start_puppet(puppet.orders("ticks 5"), env={"ZONELINE_OUTPUT": "t.zlt", "ZONELINE_RING": "1M"})
        saved = self.zoneline("snapshot", "t.zlt", "--reason", "it hangs").stdout.strip()
        self.assertEqual((self.reason(saved), self.counts(saved)), ("it hangs", {"tick": 5}))
        self.tell(process, "ticks 1")
        self.dismiss(process)
        self.assertEqual(self.counts("t.zlt"), {"tick": 6})
        self.wait_until(lambda: "nothing is recording" in self.zoneline("snapshot", "t.zlt", status=None).stderr, "it ends")

    def test_a_snapshot_needs_a_ring(self):
        process = self.start_puppet(puppet.orders(), env={"ZONELINE_OUTPUT": "t.zlt"})
        self.assertIn("has no --ring", self.zoneline("snapshot", "t.zlt", status=2).stderr)
        self.dismiss(process)

    def test_a_slow_zone_triggers_a_snapshot(self):
        program = puppet.orders("begin other", "sleep 30", "end", "begin Map<K>", "sleep 30", "end", "ticks 300000")
        trace = self.record(program, flags=[*RING, "--trigger", "Map<K> > 20 ms", "--trigger", "other>1h"])
        (saved,) = self.snapshots()
        self.assertRegex(self.reason(saved), r"^Map<K> took .*, over 20")
        self.assertEqual(self.counts(saved)["Map<K>"], 1)
        self.assertNotIn("Map<K>", self.counts(trace))

    def test_a_slow_frame_does_too(self):
        env = {"ZONELINE_OUTPUT": "t.zlt", "ZONELINE_RING": "1M", "ZONELINE_TRIGGER": "a>1h; frame>20ms"}
        self.execute(puppet.orders("frame", "sleep 30", "frame"), env=env)
        (saved,) = self.snapshots()
        self.assertEqual(self.counts(saved), {"frame": 1})

    def test_nothing_slow_saves_nothing(self):
        self.record(puppet.orders("frame", "ticks 10", "frame"), flags=[*RING, "--trigger", "frame>1h", "--trigger", "tick>1h"])
        self.assertEqual(self.snapshots(), [])


class RealTime(puppet.TestCase):
    CYCLES = 100_000

    def test_a_prepared_thread_neither_waits_nor_allocates(self):
        # A sanitizer or an emulator makes system calls and faults of its own.
        strict = not support.SANITIZE and not support.EMULATOR
        for flags in (["--on-full", "drop"], ["--ring", "64M"]):
            with self.subTest(flags):
                program = support.program("control_loop", self.CYCLES, *(["strict"] if strict else []))
                stats = self.stats(self.record(program, flags=[*flags, "--buffer", "1M"]))
                cycles = next(row["count"] for row in stats["zones"] if row["name"] == "cycle")
                self.assertTrue(1000 < cycles < self.CYCLES, cycles)
                self.assertGreater(stats["lost_events"], 2 * (self.CYCLES - cycles))
                self.assertEqual(stats["stalled_ns"], 0)
                if strict:
                    # Only code and stack that run for the first time.
                    self.assertLess(int(self.recorded.stdout), 32)
