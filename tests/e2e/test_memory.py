"""`zoneline memory` on traces with exact times."""

import collections
import random

import scripted
from scripted import Script, pick


def alloc(thread, time, address, size, pool="", line=1):
    thread.event("ALLOC", time, pool, (address, size), file="src/app.c", line=line)


def free(thread, time, address, pool="", line=99):
    thread.event("FREE", time, pool, (address,), file="src/app.c", line=line)


def by_pool(rows, value, *keys):
    return dict(zip(pick(rows, "pid", "pool", *keys), pick(rows, value)))


class Memory(scripted.TestCase):
    def setUp(self):
        super().setUp()
        self.script = Script()
        self.a, self.b = self.script.thread("a"), self.script.thread("b")

    def memory(self, *arguments):
        return self.report("memory", self.script.write(self), *arguments)

    def mistakes(self):
        found = self.memory()["mistakes"]
        self.assertEqual(self.info(self.script.write(self))["mistakes"], found)
        return pick(found, "mistake", "count", "line")

    def test_peak_zones_and_leaks(self):
        self.a.begin("load", 0)
        alloc(self.a, 10, 1, 100, line=5)
        alloc(self.a, 20, 2, 30, line=6)
        self.a.end(25)
        free(self.b, 30, 1)
        alloc(self.b, 40, 1, 100)
        report = self.memory()
        keys = "peak_bytes", "peak_ns", "allocations", "allocated_bytes", "unfreed", "unfreed_bytes"
        self.assertEqual(pick(report["pools"], *keys), [(130, 20, 3, 230, 2, 130)])
        zones = pick(report["zones"], "zone", "allocations", "largest_bytes")
        self.assertEqual(zones, [("load", 2, 100), (None, 1, 100)])
        self.assertEqual(pick(report["unfreed"], "zone", "line", "bytes"), [(None, 1, 100), ("load", 6, 30)])
        self.assertEqual(pick(self.memory("--name", "load")["pools"], *keys), [(130, 20, 2, 130, 1, 30)])
        self.assertEqual(pick(self.memory("--thread", "b")["unfreed"], "bytes"), [100])
        trace = self.script.write(self)
        self.assertEqual(pick(self.csv("memory", trace, "--section", "unfreed"), "file"), ["src/app.c"] * 2)
        self.assertRegex(self.zoneline("memory", trace).stdout, r"load +\(default\) +app.c:6 +1 +30 B")

    def test_a_window_knows_what_came_before_and_after(self):
        alloc(self.a, 10, 1, 1000)
        free(self.a, 30, 1)
        alloc(self.a, 40, 2, 5)
        alloc(self.a, 60, 3, 9000)
        free(self.a, 70, 2)
        report = self.memory("--from", "20ns", "--to", "50ns")
        self.assertEqual(pick(report["pools"], "peak_bytes", "peak_ns", "allocations", "unfreed"), [(1000, 20, 1, 0)])

    def test_sizes_stop_at_the_largest_number(self):
        alloc(self.a, 1, 1, 2**64 - 1)
        alloc(self.a, 2, 2, 2**64 - 1)
        self.assertEqual(pick(self.memory()["pools"], "peak_bytes", "unfreed_bytes"), [(2**64 - 1, 2**64 - 1)])

    def test_misuse_is_named_and_harms_nothing(self):
        alloc(self.a, 1, 1, 10)
        free(self.a, 2, 1)
        free(self.a, 3, 1, line=30)
        free(self.a, 4, 7, line=31)
        alloc(self.a, 5, 2, 20)
        alloc(self.a, 6, 2, 25, line=32)
        free(self.a, 7, 2)
        self.assertEqual(
            self.mistakes(), [("unknown_address", 1, 30), ("unknown_address", 1, 31), ("live_address", 1, 32)]
        )
        self.assertEqual(pick(self.memory()["pools"], "peak_bytes", "unfreed", "unknown_frees"), [(25, 0, 2)])

    def test_a_free_that_is_annotated_after_another_thread_got_the_address(self):
        alloc(self.a, 1, 1, 10)
        alloc(self.b, 2, 1, 20)
        free(self.a, 3, 1)
        free(self.b, 4, 1)
        self.assertEqual(self.mistakes(), [])

    def test_a_pause_excuses_what_follows_it(self):
        free(self.a, 1, 9, line=30)
        alloc(self.a, 2, 1, 10, line=1)
        alloc(self.a, 3, 2, 10, line=2)
        self.b.event("PAUSE", 4)
        self.b.event("RESUME", 5)
        free(self.a, 6, 8)
        alloc(self.a, 7, 2, 20, line=3)
        self.assertEqual(self.mistakes(), [("unknown_address", 1, 30)])
        self.assertEqual(pick(self.memory()["unfreed"], "line", "count", "unsure"), [(3, 1, 0), (1, 1, 1)])

    def test_against_a_model(self):
        for seed in range(10):
            rng, script = random.Random(seed), Script()
            pids = {script.thread(process=process): pid for pid in (1, 2) for process in [script.process(pid=pid)] * 2}
            live, peaks, zones, unknown = collections.defaultdict(dict), {}, collections.Counter(), 0
            for time in range(600):
                thread, pool, address = rng.choice(list(pids)), rng.choice(["", "gpu"]), rng.randint(1, 30)
                zone, line, size = rng.choice("xy"), rng.randint(1, 3), rng.randrange(1000)
                key = pids[thread], pool
                thread.begin(zone, time)
                if address in live[key] or rng.random() < 0.05:
                    unknown += live[key].pop(address, None) is None
                    free(thread, time, address, pool)
                else:
                    alloc(thread, time, address, size, pool, line)
                    live[key][address] = zone, line, size
                    zones[(*key, zone)] += size
                    level = sum(block[2] for block in live[key].values())
                    peaks[key] = max(peaks.get(key, (0, 0)), (level, -time))
                thread.end(time)
            leaks = collections.Counter()
            for key, blocks in live.items():
                for zone, line, size in blocks.values():
                    leaks[(*key, zone, line)] += size
            report = self.report("memory", script.write(self))
            with self.subTest(seed=seed):
                self.assertEqual(by_pool(report["pools"], "peak_bytes"), {key: peaks[key][0] for key in peaks})
                self.assertEqual(by_pool(report["pools"], "peak_ns"), {key: -peaks[key][1] for key in peaks})
                self.assertEqual(by_pool(report["zones"], "allocated_bytes", "zone"), zones)
                self.assertEqual(by_pool(report["unfreed"], "bytes", "zone", "line"), leaks)
                self.assertEqual(sum(pick(report["mistakes"], "count")), unknown)
