"""Kills random programs (tests/programs/torture.c) at random moments, and compares their traces with their tallies.

ZL_TEST_KILLS sets how many for each way of recording, and ZL_TEST_SEED the first seed.
"""

import contextlib
import os
import random
import signal
import struct
import time

import support
from survival import Case, both_ways

KILLS = int(os.environ.get("ZL_TEST_KILLS", 10))
FIRST_SEED = int(os.environ.get("ZL_TEST_SEED", 1))
WORKERS = 64
ROW = struct.Struct("7Q")


@both_ways
class Torture(Case):
    def kill_at_random(self, seed):
        """Returns the rows of the tally."""
        chance = random.Random(seed)
        tally = self.dir / "tally"
        tally.write_bytes(bytes(8 + WORKERS * ROW.size))
        again = support.program("torture")
        # The programs have a process group of their own, without the writer.
        command = ["setsid", "--wait", again, tally, seed, again]
        settings = {"ZONELINE_BUFFER": chance.choice(["64K", "1M", "16M"])}
        process = self.start(self.recording(command, env=settings, around=["sh", "-c", '"$@"; true', "sh"]))
        group = self.wait_until(lambda: ROW.unpack_from(tally.read_bytes(), 8)[0], "the program has started")
        time.sleep(chance.random() ** 2 * 0.15)
        with contextlib.suppress(ProcessLookupError):
            os.killpg(group, signal.SIGKILL)
        process.communicate(timeout=support.TIMEOUT)
        self.await_writer()
        return list(ROW.iter_unpack(tally.read_bytes()[8:]))

    def test_nothing_that_was_completed_is_lost(self):
        compared = 0
        for seed in range(FIRST_SEED, FIRST_SEED + KILLS):
            with self.subTest(seed=seed):
                rows = self.kill_at_random(2 * seed + self.launched)
                self.whole()
                stats = self.stats(self.trace, "--by", "thread")
                for worker, (tid, *tally) in enumerate(rows):
                    zones = [row for row in stats["zones"] if row["thread"] == f"worker {worker}"]
                    self.assertLessEqual({row["tid"] for row in zones}, {tid})
                    ends = sum(row["count"] for row in zones)
                    begins = ends + sum(row["unfinished"] for row in zones)
                    marks = sum(row["count"] for row in stats["marks"] if row["name"] == f"worker {worker}")
                    for found, tried, done in zip((begins, ends, marks), tally[0::2], tally[1::2]):
                        self.assertTrue(done <= found <= tried, f"worker {worker}: {begins, ends, marks} {tally}")
                        compared += found
        self.assertGreater(compared, 0)
        print(f"{KILLS} kills, {compared} events compared")
