#!/usr/bin/env python3
"""Measures the viewer's server: its first picture, its answers to pans and zooms, and its memory. Build the target
`bench` first. viewer_frames.mjs measures the drawing."""

import argparse
import json
import random
import re
import subprocess
import sys
import tempfile
import time
import urllib.request
from pathlib import Path

import processes

PIXELS = 1920
VISIBLE_ROWS = 16
MAX_FIRST_PICTURE_MS, MAX_P95_MS, MAX_MB = 1000, 50, 256


class Server:
    def __init__(self, zoneline, trace):
        self.process = subprocess.Popen([zoneline, "view", "--no-open", trace], stdout=subprocess.PIPE, text=True)
        self.url = self.process.stdout.readline().strip()
        self.fetch = urllib.request.build_opener(urllib.request.ProxyHandler({})).open

    def ask(self, path):
        """The answer, and the milliseconds until its last byte."""
        began = time.monotonic()
        body = self.fetch(f"{self.url}api/{path}").read()
        took = (time.monotonic() - began) * 1e3
        return json.loads(body), took

    def look(self, start, span):
        """As the page asks: for boxes of two pixels, on the rows that fit on a screen."""
        rows = ",".join(row["id"] for row in self.ask("rows")[0]["rows"][:VISIBLE_ROWS])
        return self.ask(f"timeline?from={start}&to={start + span}&resolution={span * 2 // PIXELS}&rows={rows}")

    def peak_mb(self):
        return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{self.process.pid}/status").read_text())[1]) * 1024 / 1e6


def wander(server, state, chance, going):
    """Jumps to random places at every scale from the whole trace to 100 ns. That is the worst case: no block is at hand."""
    answers, length = [], state["end"] - state["start"]
    while going(len(answers)):
        span = round(100 * (length / 100) ** chance.random())
        answer, took = server.look(state["start"] + chance.randrange(length - span + 1), span)
        answers.append((took, answer["coarse"]))
    times = sorted(took for took, _ in answers) or [0]
    return times[len(times) // 2], times[len(times) * 95 // 100], sum(coarse for _, coarse in answers) / len(times)


def measure(zoneline, trace, views):
    began, chance = time.monotonic(), random.Random(1)
    server = Server(zoneline, trace)
    try:
        state = server.ask("state")[0]
        server.look(state["start"], state["end"] - state["start"])
        first = (time.monotonic() - began) * 1e3
        _, meanwhile, _ = wander(server, state, chance, lambda _: time.sleep(0.05) or server.ask("state")[0]["indexed"] < 1)
        indexed = time.monotonic() - began
        median, p95, coarse = wander(server, state, chance, lambda count: count < views)
        return first, indexed, meanwhile, median, p95, 100 * coarse, server.peak_mb()
    finally:
        server.process.terminate()
        server.process.wait()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path(__file__).resolve().parents[1] / "build")
    parser.add_argument("--zones", type=int, default=100_000_000)
    parser.add_argument("--threads", type=int, nargs="+", default=[1, 8])
    parser.add_argument("--views", type=int, default=500)
    parser.add_argument("traces", type=Path, nargs="*", help="instead of recordings of the request workload")
    options = parser.parse_args()
    zoneline, program, missed = options.build / "bin" / "zoneline", options.build / "bench" / "bench_zoneline", False
    titles = ["First picture, ms", "Indexed after, s", "p95 meanwhile, ms", "Median, ms", "p95, ms", "Coarse, %", "Peak MB"]
    print("|", " | ".join(["Trace", *titles, "Targets"]), "|\n" + "|---" * 9 + "|")
    with tempfile.TemporaryDirectory(prefix="zoneline-bench-") as folder:
        traces = options.traces or [Path(folder) / f"{threads}-threads.zlt" for threads in options.threads]
        for threads, trace in zip([] if options.traces else options.threads, traces):
            processes.run(zoneline, "record", "-o", trace, "--", program, "request", threads, options.zones)
        for trace in traces:
            first, _, meanwhile, _, p95, _, peak = figures = measure(zoneline, trace, options.views)
            met = first <= MAX_FIRST_PICTURE_MS and max(meanwhile, p95) <= MAX_P95_MS and peak <= MAX_MB
            missed |= not met
            print("|", " | ".join([trace.stem, *(f"{x:.1f}" for x in figures), "met" if met else "missed"]), "|", flush=True)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
