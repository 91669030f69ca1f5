"""Measures Zoneline against no annotation, the floor and the peers that are installed.

    make bench
    make bench BENCH="--parts speed --workloads empty --threads 1 --backends floor,zoneline"

The targets are for empty, request and the tasks on one thread. Unless --workloads or --threads is given, the other
combinations run a tenth of the zones, at most three times. The status is 1 if a run failed or lost zones.
"""

import argparse
import configparser
import json
import os
import re
import signal
import sys
import tempfile
from pathlib import Path

import report
from backends import all_backends
from measures import Measures
from processes import isolate

PARTS = ["speed", "memory", "stats", "start", "latency"]
THREADS = [1, 2, 8]
TARGET_ZONES = 30_000_000
TARGET_WORKLOADS = ["empty", "request", "task-switch", "task-zone", "task-skipped"]


def count(text):
    """A positive whole number, such as 500, 20k or 30M."""
    match = re.fullmatch(r"([1-9]\d*)([kKmM]?)", text.strip())
    if not match:
        raise ValueError(text)
    return int(match[1]) * {"": 1, "k": 10**3, "m": 10**6}[match[2].lower()]


def counts(text):
    return [count(word) for word in names(text)]


def names(text):
    return text.replace(",", " ").split()


def argument_parser():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--build", type=Path, default="build", help="the build folder")
    parser.add_argument("--parts", type=names, default=PARTS, help=",".join(PARTS))
    parser.add_argument("--workloads", type=names, help="empty,request,sites,text,task-switch,task-zone,task-skipped")
    parser.add_argument("--backends", type=names, help=",".join(backend.name for backend in all_backends(Path())))
    parser.add_argument("--threads", type=counts, help="1,2,8")
    parser.add_argument("--zones", type=count, default=TARGET_ZONES, help="in each run, over all its threads: 30M")
    parser.add_argument("--repeats", type=count, default=5, help="5")
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write the figures here")
    return parser


def check_names(parser, what, given, known):
    for name in given or []:
        if name not in known:
            parser.error(f"no {what} is called {name}; there are {', '.join(known)}")


def usable(backends, programs):
    """The backends that can run here. It says why each of the others cannot."""
    not_isolated = isolate() if any(backend.peer for backend in backends) else None
    for backend in backends:
        if backend.program_name not in programs:
            print(f"Without {backend.name}: CMake did not find its library.")
        elif backend.missing():
            print(f"Without {backend.name}: {backend.missing()}.")
        elif backend.peer and not_isolated:
            print(f"Without {backend.name}: it runs only in namespaces of its own ({not_isolated}).")
        else:
            yield backend


def describe_machine(settings):
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    text = f"{model[1] if model else os.uname().machine}, {len(os.sched_getaffinity(0))} cores, "
    text += f"load {os.getloadavg()[0]:.1f}; {settings['compiler']}, {settings['type']}"
    return text + (f"; Tracy {settings['tracy']}" if settings["tracy"] else "")


def measure(measures, options):
    results = {part: [] for part in PARTS}

    def show(part, title, rows):
        results[part] += rows
        report.print_table(title, part, rows)

    for workload in options.workloads or measures.workloads() if "speed" in options.parts else []:
        for threads in options.threads or THREADS:
            in_full = options.workloads or options.threads or (threads == 1 and workload in TARGET_WORKLOADS)
            zones, repeats = (options.zones, options.repeats) if in_full else (options.zones // 10, min(options.repeats, 3))
            title = f"{workload}, {threads} thread{'s' * (threads > 1)}"
            show("speed", title, measures.speed(workload, threads, zones, repeats))
    if "memory" in options.parts:
        show("memory", "memory of the program, its recorder and what they share", measures.memory(options.zones))
    if "stats" in options.parts:
        show("stats", "zoneline stats and tracy-csvexport", measures.stats(options.zones, options.repeats))
    if "start" in options.parts:
        show("start", "a program with one zone", measures.start(options.repeats))
    if "latency" in options.parts:
        title = "single annotations on a prepared thread, with the two clock reads that time each"
        show("latency", title, measures.latency(options.zones // 3))
    return results


def main():
    parser = argument_parser()
    options = parser.parse_args()
    build = options.build.resolve()
    settings = configparser.ConfigParser(interpolation=None)
    if not settings.read(build / "bench" / "build.ini"):
        parser.error(f"{build} holds no benchmarks; `make bench` builds them")
    if options.zones < 60 * max(options.threads or THREADS):
        parser.error("--zones must be at least 60 for each thread")
    check_names(parser, "part", options.parts, PARTS)
    backends = all_backends(build)
    check_names(parser, "backend", options.backends, [backend.name for backend in backends])
    backends = [backend for backend in backends if not options.backends or backend.name in options.backends]
    backends = list(usable(backends, settings["build"]["programs"].split(";")))
    machine = describe_machine(settings["build"])
    print(machine)

    # As an exception, so that what was started is stopped.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))
    with tempfile.TemporaryDirectory(prefix="scratch-", dir=build / "bench") as scratch:
        measures = Measures(backends, Path(scratch))
        check_names(parser, "workload", options.workloads, measures.workloads())
        results = measure(measures, options)

    targets = report.targets(results)
    size = "" if options.zones == TARGET_ZONES else f" (meant for {TARGET_ZONES:,} zones, not {options.zones:,})"
    report.print_targets("Targets" + size, targets)
    print("", *(f"FAILED: {failure}" for failure in measures.failures), sep="\n")
    if not measures.failures:
        print("Every zone arrived in every recording.")
    if options.json:
        document = {"machine": machine, **results, "targets": targets, "failures": measures.failures}
        options.json.write_text(json.dumps(document, indent=1) + "\n")
    return 1 if measures.failures else 0


if __name__ == "__main__":
    sys.exit(main())
