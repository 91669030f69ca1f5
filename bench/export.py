#!/usr/bin/env python3
"""Measures the speed and memory of `zoneline export`. Build the target `bench` first."""

import argparse
import json
import os
import statistics
import sys
import tempfile
from pathlib import Path

import processes

MIN_ZONES_PER_SECOND = 5e6
MAX_BYTES = 128e6
WITH_TARGETS = ["perfetto", "chrome", "csv"]


def measure(zoneline, trace, format, output):
    """Wall seconds, CPU seconds, peak bytes of memory and bytes written."""
    before = os.times()
    wall, peak = processes.time_and_memory(zoneline, "export", trace, "--format", format, "-o", output)
    after, size = os.times(), output.stat().st_size
    output.unlink()
    return wall, after.children_user + after.children_system - before.children_user - before.children_system, peak, size


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path(__file__).resolve().parents[1] / "build")
    parser.add_argument("--zones", type=int, default=5_000_000)
    parser.add_argument("--runs", type=int, default=3, help="the median counts")
    parser.add_argument("--workloads", nargs="+", default=["request", "sites", "text"])
    parser.add_argument("--formats", nargs="+", default=WITH_TARGETS)
    options = parser.parse_args()
    zoneline, program = options.build / "bin" / "zoneline", options.build / "bench" / "bench_zoneline"
    missed = False
    print("| Workload | Format | Million zones/s | In CPU time | Peak MB | Bytes/zone | Target |\n" + "|---" * 7 + "|")
    with tempfile.TemporaryDirectory(prefix="zoneline-bench-") as folder:
        for workload in options.workloads:
            trace = Path(folder) / f"{workload}.zlt"
            recorded = processes.run(zoneline, "record", "-o", trace, "--", program, workload, 1, options.zones)
            zones = json.loads(recorded.stdout)["zones"]
            for format in options.formats:
                runs = [measure(zoneline, trace, format, Path(folder) / "out") for _ in range(options.runs)]
                wall, cpu, peak, size = map(statistics.median, zip(*runs))
                met = zones / wall >= MIN_ZONES_PER_SECOND and peak <= MAX_BYTES
                verdict = "" if format not in WITH_TARGETS else "met" if met else "missed"
                missed |= verdict == "missed"
                figures = [zones / wall / 1e6, zones / max(cpu, 0.01) / 1e6, peak / 1e6, size / zones]
                print("|", " | ".join([workload, format, *(f"{x:.1f}" for x in figures), verdict]), "|", flush=True)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
