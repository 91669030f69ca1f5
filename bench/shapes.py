#!/usr/bin/env python3
"""Runs each command on traces of unusual shapes, at a tiny size, at a tenth and at full size, to show what grows faster
than its input. Build the target `bench` first."""

import argparse
import shutil
import tempfile
from pathlib import Path

import processes

TINY = 100
# IN and OUT stand for the trace and for a file to write.
COMMANDS = {
    "info": "info IN",
    "stats": "stats IN",
    "tree": "stats IN --tree",
    "by-thread": "stats IN --by thread --format csv",
    "list": "stats IN --list --top 10",
    "tasks": "tasks IN",
    "flows": "flows IN",
    "locks": "locks IN",
    "memory": "memory IN",
    "check-init": "check --init IN",
    "diff": "diff IN IN",
    "report": "report IN -o OUT",
    "merge": "merge IN -o OUT",
    **{format: f"export IN --format {format} -o OUT" for format in ["perfetto", "chrome", "csv", "sqlite", "folded", "zlt"]},
}


def measure(*command):
    """CPU seconds and peak megabytes."""
    with tempfile.NamedTemporaryFile("r") as peak:
        process = processes.run("time", "--format=%M", f"--output={peak.name}", *command)
        return process.cpu_ns / 1e9, int(peak.read()) * 1024 / 1e6


def show(shape, command, tiny, tenth, full):
    figures = [f"{tiny[0] * 1e3:.0f}", f"{tenth[0]:.2f}", f"{full[0]:.2f}", f"{full[0] / tenth[0]:.1f}"]
    print("|", " | ".join([shape, command, *figures, f"{tenth[1]:.0f}", f"{full[1]:.0f}"]), "|", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path(__file__).resolve().parents[1] / "build")
    parser.add_argument("--count", type=int, default=10_000_000, help="the full size")
    parser.add_argument("--shapes", nargs="+")
    parser.add_argument("--commands", nargs="+", choices=COMMANDS, default=list(COMMANDS))
    options = parser.parse_args()
    zoneline, program = options.build / "bin" / "zoneline", options.build / "bench" / "bench_shapes"
    print("| Shape | Command | Tiny, CPU ms | Tenth, CPU s | Full, CPU s | Growth | Tenth, MB | Full, MB |\n" + "|---" * 8 + "|")
    with tempfile.TemporaryDirectory(prefix="zoneline-bench-") as name:
        folder = Path(name)
        traces = {count: folder / f"{count}.zlt" for count in (TINY, options.count // 10, options.count)}

        def run(command, trace):
            with tempfile.TemporaryDirectory(dir=folder) as scratch:
                files = {"IN": trace, "OUT": Path(scratch) / "out"}
                words = [files.get(word, word) for word in COMMANDS[command].split()]
                if command == "diff":
                    words[-1] = shutil.copy(trace, scratch)
                return measure(zoneline, *words)

        for shape in options.shapes or processes.run(program).stdout.split():
            show(shape, "record", *(measure(zoneline, "record", "-o", traces[n], program, shape, n) for n in traces))
            for command in options.commands:
                try:
                    show(shape, command, *(run(command, trace) for trace in traces.values()))
                except processes.Failure as failure:
                    print(f"| {shape} | {command} | {failure} |", flush=True)


if __name__ == "__main__":
    main()
