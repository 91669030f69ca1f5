#!/usr/bin/env python3
"""Merges the generated ranks of a job, and reads them. Build the target `bench` first."""

import argparse
import json
import resource
import statistics
import sys
import tempfile
from pathlib import Path

import processes

MAX_BYTES = 512e6
MAX_AGAINST_STATS = 2
OPEN_FILES = 256


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path(__file__).resolve().parents[1] / "build")
    parser.add_argument("--ranks", type=int, default=1024)
    parser.add_argument("--zones", type=int, default=100_000_000)
    parser.add_argument("--runs", type=int, default=3, help="the median counts")
    options = parser.parse_args()
    zoneline = options.build / "bin" / "zoneline"
    resource.setrlimit(resource.RLIMIT_NOFILE, (OPEN_FILES, OPEN_FILES))
    with tempfile.TemporaryDirectory(prefix="zoneline-bench-") as name:
        run, merged = Path(name) / "run", Path(name) / "merged.zlt"
        run.mkdir()
        zones = int(processes.run(options.build / "bench" / "bench_ranks", run, options.ranks, options.zones).stdout)
        commands = {
            "merge": ["merge", run, "-o", merged],
            "stats, on the folder": ["stats", run],
            "stats, on the merged file": ["stats", merged],
            "ranks, on the merged file": ["ranks", merged],
        }
        rounds = [[processes.time_and_memory(zoneline, *words) for words in commands.values()] for _ in range(options.runs)]
        figures = [tuple(map(statistics.median, zip(*runs))) for runs in zip(*rounds)]
        counted = json.loads(processes.run(zoneline, "stats", merged, "--format", "json").stdout)["zones"]
        clocks = json.loads(processes.run(zoneline, "info", merged, "--format", "json").stdout)["clocks"]
    print(f"{options.ranks:,} ranks and {zones:,} zones, with at most {OPEN_FILES} open files\n")
    print("| Command | Seconds | Peak MB |\n|---|---|---|")
    for title, (seconds, peak) in zip(commands, figures):
        print(f"| {title} | {seconds:.2f} | {peak / 1e6:.0f} |")
    print(f"\nThe largest uncertainty is {max(clock['uncertainty_ns'] for clock in clocks) / 1e3:.1f} µs.")
    whole = sum(row["count"] for row in counted) == zones and not any(clock["early"] for clock in clocks)
    met = figures[0][0] <= MAX_AGAINST_STATS * figures[2][0] and figures[0][1] <= MAX_BYTES
    print("Zones are missing or messages early." if not whole else "The targets are met." if met else "A target is missed.")
    return int(not (whole and met))


if __name__ == "__main__":
    sys.exit(main())
