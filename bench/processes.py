"""Running the benchmarks' processes and measuring them from outside."""

import contextlib
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

ISOLATED = "BENCH_ISOLATED"


class Failure(Exception):
    """A run that gave no figure."""


def isolate():
    """Runs this script again without a network and with a /run and /dev/shm of its own. Returns why it cannot, or None.

    Tracy's client broadcasts and listens, and LTTng would otherwise join the machine's own session daemon.
    """
    if os.environ.pop(ISOLATED, None):
        return None
    setup = 'PATH="$PATH:/usr/sbin:/sbin" ip link set lo up && mount -t tmpfs none /run && mount -t tmpfs none /dev/shm'
    unshare = ["unshare", "--net", "--mount", *([] if os.geteuid() == 0 else ["--map-root-user"])]
    unshare += ["sh", "-c", setup + ' && exec "$@"', "sh"]
    try:
        trial = subprocess.run([*unshare, "true"], capture_output=True, text=True, check=False)
    except FileNotFoundError:
        return "unshare is not installed"
    if trial.returncode != 0:
        return trial.stderr.strip()
    os.execvpe("unshare", [*unshare, sys.executable, "-B", *sys.argv], {**os.environ, ISOLATED: "1"})


class Process:
    """A command in a session of its own. It is stopped, with its children, if the `with` block ends first."""

    def __init__(self, *command, env=None):
        clean = {key: value for key, value in os.environ.items() if not key.startswith(("ZONELINE_", "TRACY_"))}
        self._stdout, self._stderr = (tempfile.TemporaryFile("w+", errors="replace") for _ in range(2))
        self.start_ns = time.monotonic_ns()
        self._popen = subprocess.Popen(
            list(map(str, command)),
            env={**clean, **(env or {})},
            stdin=subprocess.DEVNULL,
            stdout=self._stdout,
            stderr=self._stderr,
            start_new_session=True,
        )
        self.pid = self._popen.pid
        self.end_ns = self.cpu_ns = self.stdout = None

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self._popen.returncode is None:
            os.killpg(self.pid, signal.SIGTERM)
            try:
                self._popen.wait(10)
            except subprocess.TimeoutExpired:
                os.killpg(self.pid, signal.SIGKILL)
                self._popen.wait()
        self._stdout.close()
        self._stderr.close()

    def wait(self):
        """Sets end_ns, stdout and cpu_ns, which includes the children that the process waited for."""
        _, status, usage = os.wait4(self.pid, 0)
        self.end_ns = time.monotonic_ns()
        self.cpu_ns = round((usage.ru_utime + usage.ru_stime) * 1e9)
        self._popen.returncode = os.waitstatus_to_exitcode(status)
        self._stdout.seek(0)
        self._stderr.seek(0)
        self.stdout = self._stdout.read()
        if self._popen.returncode != 0:
            said = (self._stderr.read() or self.stdout).strip()[-300:]
            raise Failure(f"{Path(self._popen.args[0]).name} gave status {self._popen.returncode}: {said}")
        return self


def run(*command, env=None):
    with Process(*command, env=env) as process:
        return process.wait()


def time_and_memory(*command):
    """A command's seconds and peak resident bytes. GNU time reads the latter: from here it would include Python's."""
    with tempfile.NamedTemporaryFile("r") as peak:
        process = run("time", "--format=%M", f"--output={peak.name}", *command)
        return (process.end_ns - process.start_ns) / 1e9, int(peak.read()) * 1024


def _descendants():
    """The processes below this one, each with the fields of its stat file that follow the name."""
    children = {}
    for path in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError, IndexError):
            fields = path.read_text(errors="replace").rpartition(")")[2].split()
            children.setdefault(int(fields[1]), []).append((int(path.parent.name), fields))
    found = list(children.get(os.getpid(), []))
    for pid, _ in found:
        found += children.get(pid, [])
    return found


def descendants_cpu_ns():
    """The CPU time so far of the live processes below this one."""
    return sum(int(fields[11]) + int(fields[12]) for _, fields in _descendants()) * 10**9 // os.sysconf("SC_CLK_TCK")


class PeakMemory:
    """Samples the proportional set size of all processes below this one, which counts what they share once."""

    def __init__(self):
        self.bytes = 0
        self._done = threading.Event()
        self._thread = threading.Thread(target=self._sample)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._done.set()
        self._thread.join()

    def _sample(self):
        while not self._done.wait(0.01):
            total = 0
            for pid, _ in _descendants():
                with contextlib.suppress(OSError, IndexError):
                    total += int(Path(f"/proc/{pid}/smaps_rollup").read_text().split("\nPss:")[1].split()[0]) * 1024
            self.bytes = max(self.bytes, total)
