"""What the end-to-end tests share: the paths of the build, and a test case that runs commands in a folder of its own.

    class Zones(support.TestCase):
        def test_counts(self):
            trace = self.record(support.program("nested", 3))
            self.assertEqual(self.zones(trace)["outer"]["count"], 3)

The environment chooses what is tested:

    ZL_TEST_BUILD      the build folder (default: build/ in the source tree)
    ZL_TEST_PROGRAMS   another folder of test programs, such as a cross-built one
    ZL_TEST_EMULATOR   a command to put before each test program, such as "qemu-aarch64 -L /usr/aarch64-linux-gnu"
    ZL_TEST_CLOCK      passed to every command as ZONELINE_CLOCK
    ZL_TEST_TIMEOUT    the seconds after which a command or a wait counts as hung
"""

import configparser
import contextlib
import json
import os
import shlex
import shutil
import signal
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
INCLUDE = SOURCE / "include"
BUILD = Path(os.environ.get("ZL_TEST_BUILD", SOURCE / "build")).resolve()
ZONELINE = BUILD / "bin" / "zoneline"
LIB = BUILD / "lib"
EXAMPLES = BUILD / "examples"
PROGRAMS = Path(os.environ.get("ZL_TEST_PROGRAMS", BUILD / "tests" / "programs")).resolve()
EMULATOR = shlex.split(os.environ.get("ZL_TEST_EMULATOR", ""))

_settings = configparser.ConfigParser(interpolation=None)
_settings.read_string((BUILD / "tests" / "build.ini").read_text())
CMAKE = _settings["build"]["cmake"]
CC = _settings["build"]["cc"]
CXX = _settings["build"]["cxx"]
CLANG, CLANG_CXX, CLANG_TIDY = "clang-22", "clang++-22", "clang-tidy-22"
SANITIZE = _settings["build"]["sanitize"]  # "", "address,undefined" or "thread"
SANITIZER_FLAGS = _settings["build"]["sanitizer_flags"].split()
CONDA = Path(_settings["build"]["conda"])
CONDA_BARE = Path(f"{CONDA}-bare")
NSYS = _settings["build"]["nsys"]
DUCKDB = _settings["build"]["duckdb"]
NVTX_INCLUDE = _settings["build"]["nvtx_include"]

# Goes before a command that loads another profiler: Tracy's client broadcasts as soon as it is loaded.
OFFLINE = ["unshare", "-n" if os.geteuid() == 0 else "-rn", "sh", "-c", 'ip link set lo up && exec "$@"', "offline"]

TIMEOUT = int(os.environ.get("ZL_TEST_TIMEOUT", 300))  # only a hang should reach it, however loaded the machine is

LINK_FLAGS = {
    "shared": ["-DZONELINE_ENABLE", f"-L{LIB}", f"-Wl,-rpath,{LIB}", "-lzoneline"],
    "static": ["-DZONELINE_ENABLE", LIB / "libzoneline.a"],
    "off": [],
}


def program(name, *arguments):
    """The command that runs tests/programs/NAME."""
    return [*EMULATOR, str(PROGRAMS / name), *map(str, arguments)]


def plugin(name):
    """The path of the module built from tests/programs/plugin_NAME.c."""
    return PROGRAMS / f"plugin_{name}.so"


def environment(changes=None):
    """This process's environment without ZONELINE_*, plus `changes`. A value of None removes that variable."""
    env = {key: value for key, value in os.environ.items() if not key.startswith("ZONELINE_")}
    env["ZONELINE_CLOCK"] = os.environ.get("ZL_TEST_CLOCK")
    if EMULATOR:  # a cross build has no writer of its own
        env["ZONELINE_WRITER"] = ZONELINE
    env.update(changes or {})
    return {key: str(value) for key, value in env.items() if value is not None}


def _words(command):
    """Flattens lists, so that a command can be given as words, as lists of words or as both."""
    for word in command:
        if isinstance(word, (list, tuple)):
            yield from _words(word)
        else:
            yield word if isinstance(word, bytes) else str(word)


def _stop(process):
    """Kills the process group of a command from TestCase.start, if the command has not been waited for."""
    if process.returncode is None:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
    with contextlib.suppress(BrokenPipeError), process:
        pass


class TestCase(unittest.TestCase):
    """Each test has a new folder, self.dir, which is also where its commands run."""

    maxDiff = None

    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="zoneline-test-")
        self.addCleanup(folder.cleanup)
        self.dir = Path(folder.name).resolve()
        self._files = 0

    def new_path(self, suffix=""):
        self._files += 1
        return self.dir / f"file{self._files}{suffix}"

    def require(self, *tools):
        """Skips the test unless these commands are installed."""
        for tool in tools:
            if not shutil.which(tool):
                self.skipTest(f"{tool} is not installed")

    def start(self, *command, env=None, **options):
        """Starts a command in a session of its own, with text pipes. It is killed if it outlives the test."""
        defaults = {"cwd": self.dir, "stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        if options.get("text", True):
            defaults.update(encoding="utf-8", errors="surrogateescape")
        process = subprocess.Popen(
            list(_words(command)), env=environment(env), start_new_session=True, **{**defaults, **options}
        )
        self.addCleanup(_stop, process)
        return process

    def execute(self, *command, status=0, input=None, timeout=TIMEOUT, **options):
        """Runs a command to its end and checks its status, unless that is None. Returns a CompletedProcess."""
        if input is not None:
            options["stdin"] = subprocess.PIPE
        process = self.start(*command, **options)
        stdout, stderr = process.communicate(input, timeout)
        if status is not None and process.returncode != status:
            self.fail(f"{process.args} gave status {process.returncode}, not {status}\n{stdout or ''}{stderr or ''}")
        return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)

    def zoneline(self, *arguments, **options):
        return self.execute(ZONELINE, *arguments, **options)

    def record(self, *command, flags=(), **options):
        """Runs a command under `zoneline record` and returns the trace's path. self.recorded is what the run gave."""
        trace = self.new_path(".zlt")
        self.recorded = self.zoneline("record", "-o", trace, flags, "--", *command, **options)
        return trace

    def report(self, command, *arguments, **options):
        """A command's JSON output."""
        return json.loads(self.zoneline(command, *arguments, "--format", "json", **options).stdout)

    def stats(self, *arguments, **options):
        return self.report("stats", *arguments, **options)

    def info(self, *arguments, **options):
        return self.report("info", *arguments, **options)

    def zones(self, *arguments, **options):
        """The rows of `stats` by name."""
        rows = self.stats(*arguments, **options)["zones"]
        by_name = {row["name"]: row for row in rows}
        self.assertEqual(len(by_name), len(rows), "two rows have one name")
        return by_name

    def counts(self, *arguments, **options):
        """How often each zone, range and frame finished, by name."""
        return {name: row["count"] for name, row in self.zones(*arguments, **options).items()}

    def compile(self, code, *flags, cxx=False, runtime="shared"):
        """Builds a snippet as the tests were built, with the "shared" or "static" runtime or "off". Returns its path."""
        output = self.new_path()
        source = output.with_suffix(".cpp" if cxx else ".c")
        source.write_text(code, encoding="utf-8")
        compiler = [CXX, "-std=gnu++23"] if cxx else [CC, "-std=gnu23", "-D_GNU_SOURCE"]
        common = ["-O2", "-g", "-pthread", f"-I{INCLUDE}", SANITIZER_FLAGS]
        self.execute(compiler, common, source, "-o", output, flags, LINK_FLAGS[runtime], "-ldl")
        return output

    def wait_until(self, condition, what):
        """Polls until `condition()` is true, and returns its value."""
        deadline = time.monotonic() + TIMEOUT
        while not (value := condition()):
            self.assertLess(time.monotonic(), deadline, f"still waiting until {what}")
            time.sleep(0.01)
        return value
