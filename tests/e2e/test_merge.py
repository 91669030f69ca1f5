"""Putting several files on one clock: generated runs whose true clocks are known, and real processes hours apart."""

import os
import random
import shutil

import exported
import support
from scripted import Script, pick

HOUR = 3600 * 10**9
SECOND = 10**9

PING_PONG = """
#include <fcntl.h>
#include <unistd.h>
#include <zoneline/zoneline.h>
int main(int count, char **words) {
    int asks = count > 1, there = open("there", asks ? O_WRONLY : O_RDONLY), back = open("back", asks ? O_RDONLY : O_WRONLY);
    char byte = 0;
    for (int i = 0; i < 400; i++) {
        ZL_ZONE("turn");
        if (i % 2 != asks) {
            ZL_SEND(i, 1);
            if (write(asks ? there : back, &byte, 1) != 1) return 1;
        } else {
            if (read(asks ? back : there, &byte, 1) != 1) return 1;
            ZL_RECEIVE(i);
        }
    }
}
"""


class Host:
    """Its recording begins at a true time, its clock gains `drift`, and its wall clock is wrong by hours."""

    def __init__(self, rank, chance, drift):
        self.begins, self.drift, self.events = chance.randrange(SECOND), drift, []
        wall = 1_800_000_000 * SECOND + chance.randrange(-5 * HOUR, 5 * HOUR)
        self.script = Script(wall, monotonic_origin=chance.randrange(100 * HOUR), rank=rank, host=f"node{rank}")

    def reads(self, time):
        return round((time - self.begins) * (1 + self.drift))

    def write(self, test):
        main = self.script.thread("main")
        for time, kind, name, operands in sorted(self.events):
            main.event(kind, self.reads(time), name, operands)
        return self.script.write(test)


def conversation(seed, count, pairs):
    """Each pair talks for ten seconds, four times slower one way than the other. All hosts mark the same moments."""
    chance = random.Random(seed)
    hosts = [Host(rank, chance, chance.choice([-50e-6, 50e-6]) if rank else -50e-6) for rank in range(count)]
    hosts[-1].drift = 50e-6
    moments, number = [SECOND * step for step in range(3, 12)], 0
    for first, second in pairs:
        for time in range(2 * SECOND, 12 * SECOND, SECOND // 20):
            time += chance.randrange(10**6)
            for sender, receiver, least in [(first, second, 10_000), (second, first, 40_000)]:
                number += 1
                hosts[sender].events.append((time, "SEND", None, (0, number, 8)))
                time += least + round(chance.expovariate(1 / 30_000))
                hosts[receiver].events.append((time, "RECEIVE", None, (0, number)))
                time += 1000
    for host in hosts:
        host.events += [(time, "MARK", "moment", ()) for time in moments]
    return hosts, moments


class Generated(exported.TestCase):
    def merge(self, *inputs, **options):
        merged = self.new_path(".zlt")
        return merged, self.report("merge", *inputs, "-o", merged, **options)["clocks"]

    def assert_none_early(self, *inputs):
        messages = self.report("flows", *inputs)["messages"]
        self.assertEqual(set(pick(messages, "state", "early")), {("delivered", 0)})

    def check(self, hosts, moments):
        paths = [host.write(self) for host in hosts]
        merged, clocks = self.merge(paths)
        (reference,) = [clock["rank"] for clock in clocks if clock["method"] == "reference"]
        true = [clocks[reference]["origin_ns"] + hosts[reference].reads(time) for time in moments]
        for host, clock in zip(hosts, clocks):
            marks = self.csv("export", merged, "-o", "-", "--name", "moment", "--rank", clock["rank"])
            errors = [abs(int(mark["start_ns"]) - time) for mark, time in zip(marks, true, strict=True)]
            self.assertLessEqual(max(errors), clock["uncertainty_ns"], clock)
            if clock["rank"] != reference:
                self.assertLessEqual(clock["uncertainty_ns"], clock["round_trip_ns"], clock)
                self.assertAlmostEqual(clock["drift_ppm"], (host.drift - hosts[reference].drift) * 1e6, delta=5)
        self.assert_none_early(merged)
        self.assert_none_early(paths)
        self.assert_same_stats(merged, paths)

    def test_the_error_is_within_the_uncertainty_and_that_within_a_round_trip(self):
        shapes = [(2, [(0, 1)]), (4, [(0, 1), (1, 2), (2, 3)]), (5, [(0, 1), (1, 2), (2, 3), (3, 4), (4, 0), (1, 3)])]
        for seed in range(3):
            for count, pairs in shapes:
                with self.subTest(seed=seed, hosts=count):
                    self.check(*conversation(seed, count, pairs))

    def test_the_released_sample_opens_whole(self):
        sample = support.SOURCE / "tests" / "samples" / "version-1-merged.zlt"
        self.assertEqual(self.counts(sample), {"exchange": 48, "cell": 2304, "gather": 2304, "solve": 2304, "flux": 2304})
        self.assertEqual(set(pick(self.info(sample)["clocks"], "method")), {"reference", "same_clock", "messages"})
        self.assertEqual(pick(self.report("flows", sample)["messages"], "count", "early"), [(144, 0)])

    def test_a_merged_file_merges_again(self):
        paths = [host.write(self) for host in conversation(7, 3, [(0, 1), (1, 2)])[0]]
        merged, clocks = self.merge(self.merge(paths[:2])[0], paths[2])
        self.assertEqual(sorted(pick(clocks, "method")), ["messages", "messages", "reference"])
        self.assert_none_early(merged)

    def test_every_kind_of_event_is_kept(self):
        paths = [exported.everything().write(self), exported.tangle(3).write(self)]
        merged, _ = self.merge(paths)
        keys = ["kind", "name", "thread", "start_ns", "duration_ns", "self_ns", "value", "text", "args"]
        rows = [pick(self.csv("export", trace, "-o", "-"), *keys) for trace in [merged, *paths]]
        self.assert_same_items(rows[0], rows[1] + rows[2])
        self.assertEqual(self.info(merged)["lost_events"], sum(self.info(path)["lost_events"] for path in paths))

    def silent_ranks(self, ranks):
        folder = self.dir / "run"
        folder.mkdir()
        for rank in ranks:
            script = Script(1_800_000_000 * SECOND + rank * 5000, rank=rank, host=f"node{rank}")
            script.thread("main").zone("work", 0, 1000 + rank)
            script.write(self).rename(folder / f"{rank}.zlt")
        return folder

    def test_without_messages_wall_clocks_decide_and_equal_pids_stay_apart(self):
        folder = self.silent_ranks([0, 1])
        self.assertIn("wall clocks", self.zoneline("merge", folder, "-o", "all.zlt").stderr)
        self.assertIn("wall clocks", self.zoneline("stats", "all.zlt").stderr)
        listed = self.stats("all.zlt", "--list")["events"]
        self.assertCountEqual(pick(listed, "host", "pid", "start_ns"), [("node0", 100, 0), ("node1", 100, 5000)])

    def test_a_file_given_twice_is_refused(self):
        folder = self.silent_ranks([0, 1])
        shutil.copy(folder / "0.zlt", self.dir / "copy.zlt")
        self.zoneline("merge", folder, "-o", "all.zlt")
        for again in [folder / "0.zlt", "copy.zlt", "all.zlt"]:
            self.assertIn("same recording", self.zoneline("merge", folder, again, "-o", "out.zlt", status=2).stderr)
        self.assertIn("also an input", self.zoneline("merge", folder, "-o", folder / "1.zlt", status=2).stderr)
        self.assertFalse((self.dir / "out.zlt").exists())

    def test_a_missing_or_damaged_rank_is_named(self):
        folder = self.silent_ranks([0, 1, 2, 5])
        self.assertIn("3-4", self.zoneline("merge", folder, "-o", "all.zlt").stderr)
        self.assertIn("3-4", self.zoneline("stats", "all.zlt").stderr)
        self.assertIn("3-4", self.zoneline("check", "--zone", "work", folder, status=1).stdout)
        content = (folder / "2.zlt").read_bytes()
        (folder / "2.zlt").write_bytes(content[:-20])
        self.assertIn("2.zlt", self.zoneline("merge", folder, "-o", "all.zlt").stderr)
        for at in range(100, len(content) - 40, 37):
            (folder / "2.zlt").write_bytes(content[:at] + bytes([content[at] ^ 0x55]) + content[at + 1 :])
            ran = self.zoneline("merge", folder, "-o", "all.zlt", status=None)
            if ran.returncode:
                self.assertIn("2.zlt", ran.stderr)
            else:  # the index holds a second copy of what was hit
                self.assertEqual(self.zones("all.zlt")["work"]["total_ns"], 4008)

    def test_more_files_than_may_be_open(self):
        folder = self.silent_ranks(range(80))
        self.execute("sh", "-c", 'ulimit -n 32 && exec "$@"', "sh", support.ZONELINE, "merge", folder, "-o", "all.zlt")
        self.assertEqual(self.counts("all.zlt"), {"work": 80})


class Real(exported.TestCase):
    def test_processes_whose_clocks_are_hours_apart(self):
        self.require("unshare")
        apart = ["unshare", "--time", "--net", "--fork", *([] if os.geteuid() == 0 else ["--map-root-user"])]
        if self.execute(apart, "true", status=None).returncode:
            self.skipTest("time namespaces are not available")
        program = self.compile(PING_PONG)
        for name in ["there", "back"]:
            os.mkfifo(self.dir / name)
        for clock in [None, "monotonic"]:
            with self.subTest(clock=clock):
                record, env = [support.ZONELINE, "record", "-o"], {"ZONELINE_CLOCK": clock}
                server = self.start(apart, "--monotonic", 10 * 3600, record, "server.zlt", program, env=env)
                self.execute(apart, "--monotonic", 3 * 3600, record, "client.zlt", program, "asks", env=env)
                self.assertEqual(server.wait(), 0)
                client, server = self.report("merge", "client.zlt", "server.zlt", "-o", "both.zlt")["clocks"]
                self.assertCountEqual(pick([client, server], "method", "messages"), [("reference", 400), ("messages", 400)])
                # Each file's own pairing of its counter with CLOCK_MONOTONIC adds a little, more on a loaded machine.
                uncertainty = sum(pick([client, server], "edge_uncertainty_ns")) + 10**6
                self.assertAlmostEqual(server["offset_ns"] - client["offset_ns"], 7 * HOUR, delta=uncertainty)
                messages = self.report("flows", "both.zlt")["messages"]
                self.assertEqual(pick(messages, "state", "count", "early"), [("delivered", 400, 0)])
