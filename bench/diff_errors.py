"""Measures how often `zoneline diff --fail-above` is wrong, on real recordings of bench/pipeline.c.

    cmake --build build --target zoneline bench_pipeline && python3 bench/diff_errors.py

Each trial makes three new sets of recordings: a base, the same program again, and the program with more work in one
stage (each in turn, then all). A false alarm is a failure of the second set. A detection is a failure of the third
that names the slowed stage. The status is 1 if there are over 1% of the first or under 95% of the second.
"""

import argparse
import collections
import json
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

SETS = ["base", "same", "slow"]


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--build", type=Path, default="build", help="the build folder")
    parser.add_argument("--trials", type=int, default=100)
    parser.add_argument("--runs", type=int, default=5, help="on each side")
    parser.add_argument("--threshold", default="10%")
    parser.add_argument("--slowdown", type=int, default=25, help="percent")
    parser.add_argument("--order", choices=["mixed", "blocks"], default="mixed",
                        help="the sides take turns, or each runs in one go")
    parser.add_argument("--keep", type=Path, help="keep the recordings in this folder, and use those that it has")
    return parser.parse_args()


class Experiment:
    def __init__(self, options):
        self.options = options
        self.zoneline = options.build / "bin" / "zoneline"
        self.program = options.build / "bench" / "bench_pipeline"
        self.stages = [*subprocess.check_output([self.program, "--list"], text=True).splitlines(), "all"]

    def record(self, folder, stage):
        turns = [(name, run) for run in range(self.options.runs) for name in random.sample(SETS, len(SETS))]
        if self.options.order == "blocks":
            turns.sort(key=lambda turn: ["same", "base", "slow"].index(turn[0]))
        for name, run in turns:
            trace = folder / name / f"{run}.zlt"
            trace.parent.mkdir(parents=True, exist_ok=True)
            if not trace.exists():
                extra = str(self.options.slowdown if name == "slow" else 0)
                subprocess.run([self.zoneline, "record", "-o", trace, self.program, stage, extra],
                               check=True, stderr=subprocess.PIPE)

    def regressions(self, folder, name):
        command = [self.zoneline, "diff", folder / "base", folder / name, "--fail-above", self.options.threshold]
        result = subprocess.run([*command, "--format", "json"], capture_output=True, text=True)
        if result.returncode not in (0, 1):
            sys.exit(result.stderr)
        return [zone["name"] for zone in json.loads(result.stdout)["zones"] if zone["status"] == "failed"]

    def run(self, root):
        alarms, missed = [], collections.Counter()
        for trial in range(self.options.trials):
            folder, stage = root / str(trial), self.stages[trial % len(self.stages)]
            self.record(folder, stage)
            if blamed := self.regressions(folder, "same"):
                alarms.append(blamed)
            found = self.regressions(folder, "slow")
            if not (found if stage == "all" else stage in found):
                missed[stage] += 1
        return alarms, missed


def main():
    options = parse_arguments()
    with tempfile.TemporaryDirectory(prefix="zoneline-diff-") as scratch:
        alarms, missed = Experiment(options).run(options.keep or Path(scratch))
    trials, detected = options.trials, options.trials - sum(missed.values())
    print(f"{options.runs} runs a side, {options.order}; threshold {options.threshold}; "
          f"load {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")
    print(f"false alarms: {len(alarms)} in {trials}", *alarms)
    print(f"detections of {options.slowdown}% more work: {detected} in {trials}",
          *(f"(missed {stage}: {count})" for stage, count in missed.items()))
    return len(alarms) > trials * 0.01 or detected < trials * 0.95


if __name__ == "__main__":
    sys.exit(main())
