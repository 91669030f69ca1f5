"""How each backend's program is run, and how the zones that arrived are counted."""

import configparser
import contextlib
import json
import os
import re
import shutil
import sqlite3
import time
from pathlib import Path

from processes import Failure, Process, descendants_cpu_ns, run


class Backend:
    """A program that runs alone and records nothing."""

    peer = False  # runs only without a network
    records = False
    tools = ()
    settings = {}
    plugin = None  # the bridge or collector that it goes through

    def __init__(self, name, build, program=None):
        self.name = self.label = name
        self.build = build
        self.program_name = program or name
        self.program = build / "bench" / f"bench_{self.program_name}"

    def workloads(self):
        return run(self.program, env=self.settings).stdout.split()

    def missing(self):
        """Why it cannot run here, or None."""
        absent = [f"{tool} is not installed" for tool in self.tools if not shutil.which(tool)]
        return absent[0] if absent else "its plugin is not built" if self.plugin and not self.plugin.exists() else None

    def is_slow(self, workload):
        """Where a backend takes many times as long as the others, it runs fewer zones, once."""
        return False

    def record(self, arguments, output):
        """Returns the driver's result. A recorder adds closed_ns, and recorder_cpu_ns for its own work."""
        return json.loads(run(self.program, *arguments, env=self.settings).stdout)

    def check(self, output):
        """Returns how many zones `output` holds, as "arrived", and whatever else it tells."""
        raise NotImplementedError

    def stats_command(self, output):
        """The command that prints each zone's statistics, if that is compared."""
        return None

    def _launch(self, *command):
        """For a recorder that starts the program itself."""
        process = run(*command)
        result = json.loads(process.stdout)
        return {**result, "closed_ns": process.end_ns, "recorder_cpu_ns": process.cpu_ns - result["process_cpu_ns"]}


class Zoneline(Backend):
    records = True

    def __init__(self, name, build):
        super().__init__(name, build)
        self.zoneline = build / "bin" / "zoneline"

    def record_command(self, arguments, output):
        return [self.zoneline, "record", "-o", output, "--", self.program, *arguments]

    def record(self, arguments, output):
        return self._launch(*self.record_command(arguments, output))

    def stats_command(self, output):
        return [self.zoneline, "stats", output, "--format", "json"]

    def check(self, output):
        stats = json.loads(run(*self.stats_command(output)).stdout)
        if stats["lost_events"] or stats["truncated"]:
            raise Failure(f"{stats['lost_events']} events lost, truncated: {stats['truncated']}")
        arrived = sum(row["count"] for row in stats["zones"] if row["kind"] == "zone")
        if not arrived:  # a workload of tasks counts phases, the skipped ones too
            tasks = json.loads(run(self.zoneline, "tasks", output, "--format", "json", "--section", "tasks").stdout)
            arrived = sum(row["phases"] for row in tasks["tasks"]) * tasks["sample_rate"]
        return {"arrived": arrived, "stalled_ns": stats["stalled_ns"]}


class Collected(Zoneline):
    """A program with only NVTX or ITT annotations, or only instrumented functions, under `zoneline record`."""

    def __init__(self, name, build):
        super().__init__(name, build)
        self.label = f"zoneline --{name}"
        self.plugin = build / "lib" / "zoneline" / f"zoneline-collector-{name}.so"

    def record_command(self, arguments, output):
        return [self.zoneline, "record", f"--{self.name}", "-o", output, "--", self.program, *arguments]


class Slow(Backend):
    """A profiler that takes long, prints lines of its own, and is compared on plain zones only."""

    peer = True

    def workloads(self):
        return ["empty", "request", "sites"]

    def is_slow(self, workload):
        return True

    @staticmethod
    def _result(process):
        return json.loads(re.search(r'\{"zones".*\}', process.stdout)[0])


class Nsys(Slow):
    """An NVTX program under Nsight Systems."""

    records = True

    def __init__(self, name, build, program=None):
        super().__init__(name, build, program)
        settings = configparser.ConfigParser(interpolation=None)
        settings.read(build / "bench" / "build.ini")
        found = settings.get("build", "nsys", fallback="nsys")
        self.nsys = "nsys" if found.endswith("NOTFOUND") else found
        self.tools = (self.nsys,)

    def record(self, arguments, output):
        output.mkdir()
        options = ["-t", "nvtx", "--sample=none", "--cpuctxsw=none", "-o", output / "report"]
        process = run(self.nsys, "profile", *options, self.program, *arguments, env=self.settings)
        return {**self._result(process), "closed_ns": process.end_ns}

    def check(self, output):
        database = output / "report.sqlite"
        run(self.nsys, "export", "--type=sqlite", "-o", database, output / "report.nsys-rep")
        with contextlib.closing(sqlite3.connect(database)) as connection:
            (arrived,) = connection.execute("select count(end) from NVTX_EVENTS").fetchone()
        database.unlink()
        return {"arrived": arrived}


class Tracy(Backend):
    peer = True
    # Zones alone, as the others record.
    settings = dict.fromkeys(["TRACY_NO_SAMPLING", "TRACY_NO_SYS_TRACE", "TRACY_ONLY_LOCALHOST", "TRACY_ONLY_IPV4"], "1")

    def __init__(self, name, build):
        super().__init__(name, build)
        self.records = bool(shutil.which("tracy-capture"))
        if not self.records:
            self.label += " (unconnected)"
        self._captured = ""

    def is_slow(self, workload):
        return workload == "text"

    def record(self, arguments, output):
        if not self.records:
            return super().record(arguments, output)
        with Process(self.program, *arguments, env={**self.settings, "BENCH_WAIT": "1"}) as program:
            with Process("tracy-capture", "-a", "127.0.0.1", "-o", output) as capture:
                result = json.loads(program.wait().stdout)
                self._captured = capture.wait().stdout
        recorder_cpu_ns = capture.cpu_ns + program.cpu_ns - result["workers_cpu_ns"]
        return {**result, "closed_ns": capture.end_ns, "recorder_cpu_ns": recorder_cpu_ns}

    def stats_command(self, output):
        return ["tracy-csvexport", output] if shutil.which("tracy-csvexport") else None

    def check(self, output):
        # The capture's own count, because tracy-csvexport leaves out zones of zero length.
        return {"arrived": int(re.search(r"Zones: ([\d,]+)", self._captured)[1].replace(",", ""))}


class Uftrace(Backend):
    peer = records = True
    tools = ("uftrace",)

    def is_slow(self, workload):
        return True

    def record(self, arguments, output):
        return self._launch("uftrace", "record", "--no-libcall", "--no-event", "-d", output, self.program, *arguments)

    def check(self, output):
        report = run("uftrace", "report", "--no-pager", "-d", output, "--output-fields=call").stdout
        return {"arrived": sum(map(int, re.findall(r"(?m)^\s*(\d+)\s", report)))}


class Lttng(Backend):
    peer = records = True
    tools = ("lttng", "lttng-sessiond", "babeltrace2")

    def is_slow(self, workload):
        return True

    def record(self, arguments, output):
        env = {"LTTNG_HOME": str(output.parent), "LTTNG_UST_ALLOW_BLOCKING": "1"}

        def lttng(*words):
            run("lttng", "--no-sessiond", *words, env=env)

        with Process("lttng-sessiond", "--no-kernel", env=env):
            self._retry(lambda: lttng("create", "bench", f"--output={output}"))
            lttng("enable-channel", "-u", "--subbuf-size=4M", "--num-subbuf=8", "--blocking-timeout=inf", "zones")
            lttng("enable-event", "-u", "--channel=zones", "bench:*")
            lttng("start")
            cpu_before_ns = descendants_cpu_ns()
            result = json.loads(run(self.program, *arguments, env=env).stdout)
            lttng("destroy")
            closed_ns = time.monotonic_ns()
            return {**result, "closed_ns": closed_ns, "recorder_cpu_ns": descendants_cpu_ns() - cpu_before_ns}

    @staticmethod
    def _retry(action):
        for _ in range(500):
            try:
                return action()
            except Failure:
                time.sleep(0.02)
        return action()

    def check(self, output):
        counts = run("babeltrace2", output, "--component=sink.utils.counter", "--params=step=+0").stdout
        return {"arrived": int(re.search(r"(\d+) Event message", counts)[1]) // 2}


class IttClock(Backend):
    """A collector that only reads the clock stands in for VTune's."""

    def __init__(self, name, build):
        super().__init__(name, build, program="itt")
        self.settings = {"INTEL_LIBITTNOTIFY64": str(build / "bench" / "bench_itt_clock.so"), "INTEL_ITTNOTIFY_GROUPS": "all"}


class Apex(Slow):
    settings = {"ZONELINE_APEX": os.environ.get("ZONELINE_APEX", "")}

    def missing(self):
        return super().missing() if self.settings["ZONELINE_APEX"] else "ZONELINE_APEX does not name its library"

    def record(self, arguments, output):
        return self._result(run(self.program, *arguments, env=self.settings))


def bridged(kind, bridge, build):
    """The same profiler and settings, with Zoneline's annotations through its bridge."""
    backend = kind(f"via-{bridge}", build)
    backend.settings = {**backend.settings, "ZONELINE_BACKENDS": bridge}
    if kind is not Tracy:  # whose bridge is linked into a program of its own
        backend.program_name, backend.program = "zoneline", build / "bench" / "bench_zoneline"
        backend.plugin = build / "lib" / "zoneline" / f"backend-{bridge}.so"
    return backend


def all_backends(build: Path):
    return [
        Backend("none", build),
        Backend("floor", build),
        Backend("dormant", build, program="zoneline"),
        Zoneline("zoneline", build),
        Collected("nvtx", build),
        Collected("itt", build),
        Collected("functions", build),
        Nsys("nsys", build, program="nvtx"),
        Tracy("tracy-cxx", build),
        Tracy("tracy-c", build),
        Lttng("lttng", build),
        Uftrace("uftrace", build),
        bridged(Tracy, "tracy", build),
        IttClock("itt-c", build),
        bridged(IttClock, "itt", build),
        Nsys("nvtx-c", build),
        bridged(Nsys, "nvtx", build),
        Apex("apex-c", build),
        bridged(Apex, "apex", build),
    ]
