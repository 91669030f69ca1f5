"""The parts of the benchmark. Each returns rows: dictionaries of figures, with the backend's name and label."""

import contextlib
import json
import os
import shutil
import statistics
import sys
from pathlib import Path

from processes import Failure, PeakMemory, run, time_and_memory

START_REPEATS = 10
SLOW_ZONES = 1_000_000
LATENCY_CASES = [
    ("no annotation", "floor", []),
    ("drop", "running", ["--on-full", "drop"]),
    ("drop, writer stopped", "stopped", ["--on-full", "drop"]),
    ("ring", "running", ["--ring", "64M"]),
    ("ring, writer stopped", "stopped", ["--ring", "64M"]),
]


class Measures:
    def __init__(self, backends, scratch: Path):
        self.backends = backends
        self.failures = []
        self._scratch = scratch
        self._workloads = {backend.name: backend.workloads() for backend in backends}

    def workloads(self):
        return list(dict.fromkeys(name for names in self._workloads.values() for name in names))

    @contextlib.contextmanager
    def _attempt(self, backend, what):
        """Gives a path for one run's output. A failure is noted, and the benchmark goes on."""
        if sys.stderr.isatty():
            print(f"\r\033[K{what}: {backend.label}", end="", file=sys.stderr, flush=True)
        folder = self._scratch / "run"
        folder.mkdir()
        try:
            yield folder / "trace"
        except Failure as failure:
            self.failures.append(f"{what}, {backend.label}: {failure}")
        finally:
            shutil.rmtree(folder)
            if sys.stderr.isatty():
                print("\r\033[K", end="", file=sys.stderr, flush=True)

    @staticmethod
    def _checked(backend, result, output):
        figures = backend.check(output)
        if figures["arrived"] != result["zones"]:
            raise Failure(f"{figures['arrived']:,} of {result['zones']:,} zones arrived")
        return figures

    @staticmethod
    def _limited(backend, workload, zones):
        return min(zones, SLOW_ZONES) if backend.is_slow(workload) else zones

    @staticmethod
    def _size(output):
        files = [path for path in output.rglob("*") if path.is_file()] if output.is_dir() else [output]
        return sum(path.stat().st_size for path in files)

    def _sample(self, backend, workload, threads, zones, output):
        result = backend.record([workload, threads, self._limited(backend, workload, zones)], output)
        zones = result["zones"]
        sample = {"zones": zones, "ns": result["wall_ns"] / zones}
        if backend.records:
            figures = self._checked(backend, result, output)
            if "recorder_cpu_ns" in result:
                sample["recorder_ns"] = result["recorder_cpu_ns"] / zones
            sample["close_ms"] = (result["closed_ns"] - result["end_ns"]) / 1e6
            sample["bytes"] = self._size(output) / zones
            if "stalled_ns" in figures:
                sample["stalled_ms"] = figures["stalled_ns"] / 1e6
        return sample

    def speed(self, workload, threads, zones, repeats):
        """Medians of interleaved runs. The order turns with each round, so that no backend always follows another."""
        backends = [backend for backend in self.backends if workload in self._workloads[backend.name]]
        samples = {backend: [] for backend in backends}
        for turn in range(repeats):
            first = turn % max(len(backends), 1)
            for backend in backends[first:] + backends[:first]:
                if turn == 0 or not backend.is_slow(workload):
                    with self._attempt(backend, f"{workload} on {threads}, round {turn + 1}") as output:
                        samples[backend].append(self._sample(backend, workload, threads, zones, output))
        rows = []
        for backend, taken in samples.items():
            if taken:
                times = [sample["ns"] for sample in taken]
                medians = {key: statistics.median(sample[key] for sample in taken) for key in taken[0]}
                spread = {"runs": len(taken), "min_ns": min(times), "max_ns": max(times)}
                rows.append(self._row(backend, workload=workload, threads=threads, **medians, **spread))
        for plain in [row for row in rows if row["backend"] == "none"]:
            for row in rows:
                row["added_ns"] = None if row is plain else row["ns"] - plain["ns"]
        return rows

    def memory(self, zones):
        """Peak memory on the request workload. These are runs of their own, because the sampling disturbs timing."""
        rows = []
        for backend in self.backends:
            sizes = [zones, 10 * zones] if backend.name == "zoneline" else [self._limited(backend, "request", zones)]
            for size in sizes if backend.records or backend.peer else []:
                with self._attempt(backend, f"memory at {size:,}") as output:
                    with PeakMemory() as peak:
                        result = backend.record(["request", 1, size], output)
                    if backend.records:
                        self._checked(backend, result, output)
                    rows.append(self._row(backend, zones=result["zones"], peak_mb=peak.bytes / 1e6 or None))
        return rows

    def stats(self, zones, repeats):
        """The time and memory that statistics take, on a trace of the request workload."""
        rows = []
        for backend in self.backends:
            if backend.name in ("zoneline", "tracy-cxx") and backend.records and backend.stats_command(None):
                with self._attempt(backend, "stats") as output:
                    recorded = backend.record(["request", 1, zones], output)["zones"]
                    seconds, peaks = zip(*(time_and_memory(*backend.stats_command(output)) for _ in range(repeats)))
                    middle = statistics.median(seconds)
                    figures = {"seconds": middle, "ns": middle * 1e9 / recorded, "peak_mb": max(peaks) / 1e6}
                    rows.append(self._row(backend, zones=recorded, **figures))
        return rows

    def start(self, repeats):
        """The wall time of a program with one zone, alone and under `zoneline record`."""
        rows = []
        for backend in [backend for backend in self.backends if backend.name == "zoneline"]:
            with self._attempt(backend, "start") as output:
                arguments = ["empty", 1, 1]
                times = {"alone_ms": [], "recorded_ms": []}
                for _ in range(START_REPEATS * repeats):
                    commands = [backend.program, *arguments], backend.record_command(arguments, output)
                    for taken, command in zip(times.values(), commands):
                        process = run(*command)
                        taken.append((process.end_ns - process.start_ns) / 1e6)
                    self._checked(backend, {"zones": 1}, output)
                    os.remove(output)
                rows.append(self._row(backend, **{key: statistics.median(taken) for key, taken in times.items()}))
        return rows

    def latency(self, count):
        """How long one annotation can take. The floor shows what the machine's own interruptions add."""
        rows = []
        for backend in [backend for backend in self.backends if backend.name == "zoneline"]:
            for label, mode, flags in LATENCY_CASES:
                with self._attempt(backend, f"latency, {label}") as output:
                    program = backend.program.with_name("bench_latency")
                    result = json.loads(run(backend.zoneline, "record", "-o", output, *flags, program, mode, count).stdout)
                    lost = json.loads(run(*backend.stats_command(output)).stdout)["lost_events"]
                    rows.append({**self._row(backend, **result, lost_events=lost), "label": label})
        return rows

    @staticmethod
    def _row(backend, **figures):
        return {"backend": backend.name, "label": backend.label, **figures}
