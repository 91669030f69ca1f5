#!/usr/bin/env python3
"""Times each annotation while dormant and while recording. Build the target `bench` first."""

import argparse
import statistics
import tempfile
from pathlib import Path

import processes


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path(__file__).resolve().parents[1] / "build")
    parser.add_argument("--count", type=int, default=10_000_000, help="repeats in each run; far more than the buffer holds")
    parser.add_argument("--runs", type=int, default=3, help="the median counts")
    parser.add_argument("--only", default="", help="the cases whose names contain this")
    options = parser.parse_args()
    zoneline, program = options.build / "bin" / "zoneline", options.build / "bench" / "bench_annotations"
    print("| Annotation | Dormant, ns | Recording, ns | Program and writer CPU, ns | Bytes |\n" + "|---" * 5 + "|")
    with tempfile.TemporaryDirectory(prefix="zoneline-bench-") as folder:
        trace = Path(folder) / "trace.zlt"

        def measure(case):
            dormant = processes.run(program, case, options.count)
            recorded = processes.run(zoneline, "record", "-o", trace, "--", program, case, options.count)
            shares = (total / options.count for total in (recorded.cpu_ns, trace.stat().st_size))
            return float(dormant.stdout), float(recorded.stdout), *shares

        for case in processes.run(program).stdout.splitlines():
            if options.only in case:
                figures = map(statistics.median, zip(*(measure(case) for _ in range(options.runs))))
                print("|", " | ".join([case, *(f"{x:.1f}" for x in figures)]), "|", flush=True)


if __name__ == "__main__":
    main()
