"""`zoneline diff` on traces with exact times. bench/diff_errors.py measures it on real ones."""

import shutil
import sys

import scripted
import support
from scripted import Script, pick

US = 1000
GATE = ["--fail-above", "10%"]


class Diff(scripted.TestCase):
    def trace(self, zones, **run):
        """`zones` gives each name its durations, in microseconds."""
        script = Script(**run)
        main, time = script.thread(), 0
        for name, durations in zones.items():
            for duration in durations:
                main.zone(name, time, time := time + round(duration * US))
        return script.write(self)

    def folder(self, runs):
        folder = self.new_path()
        folder.mkdir()
        for zones in runs:
            shutil.move(self.trace(zones), folder)
        (folder / "notes.txt").write_text("not a run")
        return folder

    def verdicts(self, base, new, *flags, status):
        report = self.report("diff", base, new, GATE, flags, status=status)
        self.assertEqual(report["passed"], status == 0)
        return dict(pick(report["zones"], "name", "verdict"))

    def test_figures_and_order(self):
        base = self.trace({"same": [50], "grew": [100] * 4, "shrank": [900], "gone": [30]})
        new = self.trace({"same": [50], "grew": [200] * 5, "shrank": [100], "fresh": [70]})
        zones = self.report("diff", base, new)["zones"]
        self.assertEqual(pick(zones, "name", "verdict", "impact_ns", "base_count", "new_count", "new_p99_ns"), [
            ("shrank", "faster", -800 * US, 1, 1, 100 * US),
            ("grew", "slower", 600 * US, 4, 5, 200 * US),
            ("fresh", "new", 70 * US, 0, 1, 70 * US),
            ("gone", "vanished", -30 * US, 1, 0, None),
            ("same", "same", 0, 1, 1, 50 * US),
        ])
        self.assertEqual(pick(zones[1:2], "count_change", "self_change", "p50_change"), [(0.25, 1.5, 1)])
        self.assertEqual(self.verdicts(base, new, status=1)["grew"], "slower")
        self.assertNotIn("grew", self.verdicts(base, new, "--ignore", "gr*", status=0))
        self.assertEqual(self.verdicts(base, new, "--name", "same", status=0), {"same": "same"})

    def test_one_run_a_side_assumes_some_noise(self):
        base = self.trace({"a": [100] * 9})
        for duration, verdict in (100, "same"), (110, "same"), (112, "unclear"), (125, "slower"):
            new = self.trace({"a": [duration] * 9})
            self.assertEqual(self.verdicts(base, new, status=int(verdict == "slower")), {"a": verdict})
        self.assertIn("some is assumed", self.zoneline("diff", base, base).stdout)

    def test_folders_measure_the_noise(self):
        def side(*durations):
            return self.folder({"a": [duration] * 9} for duration in durations)

        steady = side(100, 101, 99, 100, 102)
        self.assertEqual(self.verdicts(steady, side(115, 114, 116, 900, 115), status=1), {"a": "slower"})
        self.assertEqual(self.verdicts(steady, side(100, 101, 99, 900, 100), status=0), {"a": "same"})
        self.assertEqual(self.verdicts(steady, side(100, 180, 99, 160, 140), status=0), {"a": "unclear"})

    def test_more_calls_and_a_slower_tail_are_regressions(self):
        base = self.folder([{"a": [100] * 10}] * 5)
        for durations in [100] * 13, [100] * 9 + [900]:
            self.assertEqual(self.verdicts(base, self.folder([{"a": durations}] * 5), status=1), {"a": "slower"})

    def test_runs_that_did_different_amounts_of_work(self):
        def side(requests, reads=2, parse=100):
            return self.folder({"request": [50] * n, "read": [80] * (reads * n), "parse": [parse] * n} for n in requests)

        base, more = side([20, 22, 21, 19, 20]), [30, 31, 29, 30, 32]
        self.assertIn("--per", self.zoneline("diff", base, side(more), GATE, status=1).stdout)
        for new, slower in (side(more), []), (side(more, reads=3), ["read"]), (side([9] * 5, parse=130), ["parse"]):
            verdicts = self.verdicts(base, new, "--per", "request", status=len(slower))
            self.assertEqual([name for name, verdict in verdicts.items() if verdict != "same"], slower)
        zones = self.report("diff", base, side(more), "--per", "request")["zones"]
        self.assertIn(("read", 40, 40, 3200 * US), pick(zones, "name", "base_count", "new_count", "new_self_ns"))
        self.assertIn("'reply' must finish in every run", self.zoneline("diff", base, base, "--per", "reply", status=2).stderr)

    def test_a_zone_too_small_to_matter_never_fails(self):
        base, new = (self.trace({"big": [100_000], "tiny": [duration]}) for duration in (1, 5))
        self.assertEqual(self.verdicts(base, new, status=0)["tiny"], "same")

    def test_runs_that_cannot_be_trusted_fail_the_gate(self):
        good, cut = self.trace({"a": [1]}), self.trace({"a": [1]})
        cut.write_bytes(cut.read_bytes()[:-1])
        for new, reason in [(self.trace({"a": [1]}, damaged=1), "lost_events"), (cut, "truncated"),
                            (self.trace({"b": [1]}), "no_match"), (self.trace({}), "no_annotations")]:
            self.assertIn(reason, pick(self.report("diff", good, new, GATE, status=1)["problems"], "reason"))
            self.assertIn(reason, self.zoneline("diff", good, new).stdout)

    def test_bad_input(self):
        good, twins = self.trace({"a": [1]}), self.folder([])
        for arguments, words in [([good], "two sides"), ([good, "nowhere"], "No such file"), ([good, twins], "no .zlt"),
                                 ([good, good, "--fail-above", "10"], "must end in %")]:
            self.assertIn(words, self.zoneline("diff", arguments, status=2).stderr)
        for name in "1.zlt", "2.zlt":
            shutil.copy(good, twins / name)
        self.assertIn("same recording", self.zoneline("diff", good, twins, status=2).stderr)

    def test_the_benchmark_runs(self):
        script = support.SOURCE / "bench" / "diff_errors.py"
        result = self.execute(sys.executable, script, "--build", support.BUILD, "--trials", 1, "--runs", 1, status=None)
        self.assertRegex(result.stdout, r"false alarms: [01] in 1\b.*\ndetections of 25% more work: [01] in 1")
