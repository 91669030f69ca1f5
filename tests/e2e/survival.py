"""What the test_survival_* files share. A class that derives from Case, under @both_ways, runs each of its tests twice:
under `zoneline record`, and with ZONELINE_OUTPUT."""

import contextlib
import os
import shlex
import shutil
import signal
import sys
from pathlib import Path

import support

AS_NOBODY = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]
SMALL_BUFFER = {"ZONELINE_BUFFER": "64K"}
NATIVE = not support.EMULATOR
PLAIN = NATIVE and not support.SANITIZE


def actor(script, name="actor"):
    """The command that performs a script of tests/programs/actor.c. Words are split as a shell would."""
    return support.program(name, *shlex.split(script))


def line(script):
    """That command as text, for a shell or for the block of an actor's exec, vfork or spawn."""
    return shlex.join(actor(script))


def only_if(condition):
    """Leaves a test out of the builds in which a sanitizer or the emulator cannot do what it needs."""
    return lambda test: test if condition else None


def both_ways(tests):
    """Puts the class's two variants in its place."""
    for suffix, launched in (("UnderRecord", True), ("ByItself", False)):
        name = tests.__name__ + suffix
        variant = type(name, (tests,), {"launched": launched, "__module__": tests.__module__})
        setattr(sys.modules[tests.__module__], name, variant)


def holders(path):
    """The processes that have this file open."""
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if (process / "comm").read_text().startswith(("zoneline", "qemu")):
                for descriptor in (process / "fd").iterdir():
                    with contextlib.suppress(OSError):
                        if descriptor.samefile(path):
                            found.append(int(process.name))
    return found


class Case(support.TestCase):
    launched = True
    command = support.ZONELINE

    def setUp(self):
        super().setUp()
        self.trace = self.dir / "trace.zlt"
        # A detached writer has no stderr. LeakSanitizer needs ptrace and /proc, and threads that a fork has not lost.
        options = f"log_path={self.dir}/sanitizer:handle_segv=0:handle_abort=0"
        self.sanitizers = {
            "ASAN_OPTIONS": f"{options}:detect_leaks=0",
            "UBSAN_OPTIONS": f"{options}:print_stacktrace=1",
            "TSAN_OPTIONS": f"{options}:halt_on_error=1:atexit_sleep_ms=0:report_thread_leaks=0:die_after_fork=0",
        }

    def tearDown(self):
        self.assertEqual("".join(log.read_text() for log in self.dir.glob("sanitizer.*")), "")

    def start(self, *command, env=None, **options):
        return super().start(*command, env={**self.sanitizers, **(env or {})}, **options)

    def recording(self, command, output=None, env=None, around=()):
        """The words that record a command, inside the command `around`."""
        settings = ["env", *(f"{key}={value}" for key, value in (env or {}).items())]
        if self.launched:
            return [around, settings, self.command, "record", "-o", output or self.trace, "--", command]
        return [around, settings, f"ZONELINE_OUTPUT={output or self.trace}", command]

    def status(self, code):
        """The status of a recording whose program ends with `code`, which is negative for a signal."""
        return 128 - code if code < 0 and self.launched else code

    def run_recorded(self, command, status=0, quiet=True, **how):
        """Records a command into self.trace, and waits for the writer to end."""
        result = self.execute(self.recording(command, **how), status=self.status(status))
        if quiet and NATIVE:
            self.assertEqual(result.stderr, "")
        self.await_writer()
        return result

    def start_recorded(self, command, **how):
        """Starts recording a command, and waits until it says "ready"."""
        process = self.start(self.recording(command, **how))
        self.assertEqual(process.stdout.readline(), "ready\n")
        return process

    def finish(self, process, status=0):
        """Waits for a process from start_recorded, and returns the rest of its output and its errors."""
        stdout, stderr = process.stdout.read(), process.stderr.read()
        self.assertEqual(process.wait(support.TIMEOUT), status, stderr)
        return stdout, stderr

    def program_of(self, process):
        """The pid of the program that a process from start_recorded runs."""
        children = Path(f"/proc/{process.pid}/task/{process.pid}/children")
        return int(children.read_text()) if self.launched else process.pid

    def writer(self):
        (pid,) = holders(self.trace)
        return pid

    @contextlib.contextmanager
    def writer_stopped(self):
        pid = self.writer()
        os.kill(pid, signal.SIGSTOP)
        try:
            self.wait_until(lambda: "T (stopped)" in Path(f"/proc/{pid}/status").read_text(), "the writer stops")
            yield
        finally:
            os.kill(pid, signal.SIGCONT)

    def await_writer(self, trace=None):
        self.wait_until(lambda: not holders(trace or self.trace), "the writer ends")

    def let_go(self, name="go"):
        """Ends an actor's await:NAME."""
        (self.dir / name).touch()

    def require_root(self):
        self.require("setpriv", "unshare")
        if os.geteuid() != 0 or self.execute("unshare", "-imp", "-f", "--mount-proc", "true", status=None).returncode:
            self.skipTest("needs root and namespaces")

    def share_with_nobody(self):
        """Puts the command and an actor where another user can run them, and returns that actor."""
        self.require_root()
        self.dir.chmod(0o777)
        self.command = Path(shutil.copy(support.ZONELINE, self.dir))
        return [support.EMULATOR, shutil.copy(support.PROGRAMS / "actor_static", self.dir)]

    def whole(self, trace=None):
        """Checks that a trace is complete, with no loss and no mistake, and returns its info."""
        info = self.info(trace or self.trace)
        (file,) = info["files"]
        faults = info["truncated"], info["lost_events"], file["damaged_streams"], file["unrecorded_processes"]
        self.assertEqual((faults, info["mistakes"]), ((False, 0, 0, 0), []))
        return info

    def expect(self, counts, trace=None):
        """The same, and that exactly these zones finished."""
        info = self.whole(trace)
        self.assertEqual({name: count for name, count in self.counts(trace or self.trace).items() if count}, counts)
        return info
