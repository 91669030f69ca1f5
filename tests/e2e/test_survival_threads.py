"""Thousands of threads record exactly, in bounded memory."""

import re
from pathlib import Path

from survival import PLAIN, SMALL_BUFFER, Case, actor, both_ways


def peak_memory(pid):
    return int(re.search(r"VmHWM:\s*(\d+) kB", Path(f"/proc/{pid}/status").read_text())[1]) << 10


@both_ways
class Threads(Case):
    def record_within_memory(self, script, **how):
        process = self.start_recorded(actor(f"{script} say:ready await:go"), **how)
        if PLAIN:  # the shared memory counts twice here
            self.assertLess(peak_memory(self.writer()) + peak_memory(self.program_of(process)), 256 << 20)
        self.let_go()
        self.assertEqual(self.finish(process), ("", ""))
        self.await_writer()

    def test_live_threads(self):
        threads = 2000 if PLAIN else 100
        self.record_within_memory(f"threads:{threads} [ begin:outer meet zones:a*5000 meet end ]")
        self.assertEqual(len(self.expect({"outer": threads, "a": 5000 * threads})["threads"]), threads)

    def test_short_threads(self):
        threads = 50000 if PLAIN else 1000
        self.record_within_memory(f"repeat:{threads // 10} [ threads:10 [ zones:a ] ]")
        self.assertEqual(len(self.expect({"a": threads})["threads"]), threads)

    def test_idle_threads_cannot_exhaust_the_buffer(self):
        idlers = "background [ threads:50 [ zones:a*5000 meet touch:parked await:go ] ] await:parked"
        self.run_recorded(actor(f"{idlers} zones:b*100000"), env=SMALL_BUFFER)
        self.expect({"a": 250000, "b": 100000})
