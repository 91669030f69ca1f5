"""A trace that is cut down has the statistics that the original has under the filter."""

import os

import exported
from scripted import Script

FILTERS = [
    [],
    ["--name", "[ab]"],
    ["--domain", "net"],
    ["--thread", "t1"],
    ["--from", "20us"],
    ["--to", "40us"],
    ["--from", "15us", "--to", "70us", "--name", "[acrm]", "--thread", "t[02]"],
]


class Cut(exported.TestCase):
    def assert_same(self, traces, *flags):
        cut = self.export(traces, "zlt", flags)
        self.assert_same_stats([cut, "--by", "thread"], [traces, flags, "--by", "thread"])
        return cut

    def test_random_traces(self):
        for seed in range(int(os.environ.get("ZL_TEST_SEEDS", 4))):
            trace = exported.tangle(seed).write(self)
            for flags in FILTERS:
                with self.subTest(seed=seed, flags=flags):
                    self.assertEqual(self.info(self.assert_same(trace, *flags))["mistakes"], [])

    def test_data_and_messages_stay(self):
        trace = exported.everything().write(self)
        cut = self.assert_same(trace)
        for view in (["--list", "--sort", "start", "--kind", "zone"], ["--messages"]):
            self.assertEqual(self.stats(cut, view), self.stats(trace, view))
        self.assertEqual(self.report("flows", cut), self.report("flows", trace))

    def test_a_window_is_smaller(self):
        trace = exported.tangle(9, 20000).write(self)
        self.assertLess(self.assert_same(trace, "--from", "500us", "--to", "550us").stat().st_size, trace.stat().st_size / 5)

    def test_frames_that_change_threads(self):
        script = Script()
        threads = [script.thread("left"), script.thread("right")]
        for step in range(9):
            threads[step % 3 == 0].event("FRAME", step * step, "tick")
        self.assert_same(script.write(self), "--thread", "left")

    def test_several_files_and_a_truncated_one(self):
        first, second = exported.tangle(5).write(self), exported.everything().write(self)
        second.write_bytes(second.read_bytes()[:-5])
        cut = self.export([first, second], "zlt")
        self.assertTrue(self.stats(cut)["truncated"])
        self.assert_same_stats(cut, [first, second])
