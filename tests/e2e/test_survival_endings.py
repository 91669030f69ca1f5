"""However a program begins and ends, the trace holds what it did."""

import os
import pty
import signal
import subprocess

import support
from survival import NATIVE, PLAIN, SMALL_BUFFER, Case, actor, both_ways, line, only_if

DEATHS = {
    "exit:3": 3,
    "_exit:4": 4,
    "quick_exit:5": 5,
    "abort": -signal.SIGABRT,
    "segfault": -signal.SIGSEGV,
    "raise:9": -signal.SIGKILL,
    "raise:15": -signal.SIGTERM,
}
# From 6.15 Linux tells how a process that is not one's child has ended.
KERNEL_TELLS_ENDINGS = tuple(map(int, os.uname().release.split("-")[0].split(".")[:2])) >= (6, 15)


def ending(process):
    return process["ending"], process["exit_status"], process["signal"]


@both_ways
class Endings(Case):
    def test_short_program_is_readable_at_once(self):
        for run in range(1, 21):
            self.execute(self.recording(actor(f"zones:a*{run}")))
            self.assertEqual(self.counts(self.trace), {"a": run})
        self.await_writer()
        self.expect({"a": 20})

    def test_sudden_death(self):
        for death, status in DEATHS.items():
            with self.subTest(death):
                other = "background [ thread-name:other begin:b begin:c touch:parked await:never ] await:parked"
                (self.dir / "parked").unlink(missing_ok=True)
                self.run_recorded(actor(f"thread-name:main zones:a*100 begin:open {other} {death}"), status)
                info = self.expect({"a": 100})
                left_open = sorted((zone["thread"], zone["depth"], zone["name"]) for zone in info["unfinished"])
                self.assertEqual(left_open, [("main", 0, "open"), ("other", 0, "b"), ("other", 1, "c")])
                known = [("exited", status, None) if status >= 0 else ("signalled", None, -status)]
                if not (self.launched or KERNEL_TELLS_ENDINGS or death == "exit:3"):
                    known.append(("vanished", None, None))
                self.assertIn(ending(info["processes"][0]), known)

    @only_if(KERNEL_TELLS_ENDINGS)
    def test_death_in_the_first_instant_is_known(self):
        for _ in range(10):
            self.run_recorded(actor("raise:9"), -signal.SIGKILL)
            self.assertEqual(ending(self.whole()["processes"][0]), ("signalled", None, 9))

    def test_death_of_a_child_that_is_never_reaped_is_known(self):
        process = self.start_recorded(actor("fork [ zones:a say:ready await:go raise:9 ] await:done"))
        self.wait_until(lambda: self.counts(self.trace) == {"a": 1}, "the writer knows the child")
        self.let_go()
        self.wait_until(lambda: self.info(self.trace)["processes"][1]["signal"] == 9, "its death is known")
        self.let_go("done")
        self.finish(process)

    def test_unjoined_threads_record_while_main_returns(self):
        racers = "background [ forever [ zones:b*100 ] ] background [ forever [ threads:1 [ zones:c ] ] ]"
        for pause in range(10):
            self.run_recorded(actor(f"zones:a {racers} sleep:{pause}"))
            self.assertEqual(ending(self.whole()["processes"][0]), ("exited", 0, None))
            self.assertEqual(self.counts(self.trace)["a"], 1)

    @only_if(support.SANITIZE != "thread")  # its own thread would keep the process alive
    def test_main_thread_ends_first(self):
        self.run_recorded(actor("zones:a background [ sleep:20 zones:b*5 ] pthread_exit"))
        self.expect({"a": 1, "b": 5})

    def test_zones_before_and_after_main(self):
        once = ["first constructor", "constructor", "main", "thread", "child", "exit handler", "destructor"]
        expected = {**dict.fromkeys([*once, "last destructor"], 1), "key destructor": 6, "inside it": 6}
        for name in ["lifetimes", "lifetimes_static"] + ["lifetimes_fully_static"] * (not support.SANITIZE):
            with self.subTest(name):
                self.run_recorded(support.program(name))
                self.assertEqual(self.expect(expected)["unfinished"], [])

    @only_if(NATIVE)
    def test_cxx_objects_of_static_and_thread_storage(self):
        program = self.compile(
            """
            #include <thread>
            #include <zoneline/zoneline.h>
            struct Global { Global() { ZL_ZONE("made"); } ~Global() { ZL_ZONE("destroyed"); } } global;
            struct Local { int uses = 0; ~Local() { ZL_ZONE("thread's destroyed"); } };
            thread_local Local local;
            int main() { std::thread([] { local.uses++; }).join(); local.uses++; }
            """,
            cxx=True,
        )
        self.run_recorded(program)
        self.expect({"made": 1, "destroyed": 1, "thread's destroyed": 2})

    def test_cancelled_threads(self):
        # With the cancellation pending from the start, no annotation may act on it: not even one that waits.
        pending = "background [ cancel-self thread-name:t zones:a*100000 zones:name test-cancel ] cancel"
        blocked = "background [ begin:open touch:parked await:never ] await:parked cancel"
        self.run_recorded(actor(f"{pending} {blocked} zones:b"), env=SMALL_BUFFER)
        info = self.expect({"a": 100000, "name": 1, "b": 1})
        self.assertEqual([zone["name"] for zone in info["unfinished"]], ["open"])

    def test_sigterm_leaves_a_complete_file(self):
        process = self.start_recorded(actor("zones:a*100 begin:open say:ready await:never"))
        process.terminate()
        self.finish(process, self.status(-signal.SIGTERM))
        self.await_writer()
        self.assertEqual(len(self.expect({"a": 100})["unfinished"]), 1)

    def test_sigterm_to_every_process_of_a_service(self):
        daemon = "catch:15 zones:a say:ready await-signal zones:b"
        process = self.start_recorded(actor(f"fork [ {daemon} ]"))
        self.assertEqual(process.wait(support.TIMEOUT), 0)
        self.wait_until(lambda: self.counts(self.trace) == {"a": 1}, "the writer has settled down")
        os.kill(self.writer(), signal.SIGTERM)
        os.killpg(process.pid, signal.SIGTERM)
        self.assertEqual(self.finish(process)[0], "caught 1\n")
        self.await_writer()
        self.expect({"a": 1, "b": 1})

    def on_terminal(self, script):
        """Starts recording in the foreground of a new terminal, whose other side it returns too."""
        self.require("setsid")
        keyboard, terminal = pty.openpty()
        command = ["setsid", "--wait", "--ctty", self.recording(actor(script))]
        process = self.start(command, stdin=terminal, stderr=subprocess.DEVNULL)
        os.close(terminal)
        self.assertEqual(process.stdout.readline(), "ready\n")
        keyboard = open(keyboard, "wb", buffering=0)
        self.addCleanup(keyboard.close)
        return process, keyboard

    def test_ctrl_c_kills_the_program_and_not_the_recording(self):
        process, keyboard = self.on_terminal("zones:a*100 say:ready await:never")
        keyboard.write(b"\x03")
        process.wait(support.TIMEOUT)
        self.await_writer()
        self.assertIn(self.expect({"a": 100})["processes"][0]["signal"], [2] + [None] * (not self.launched))

    def test_ctrl_c_reaches_a_handler_once(self):
        process, keyboard = self.on_terminal("catch:2 zones:a say:ready await-signal zones:b")
        keyboard.write(b"\x03")
        self.assertEqual((process.stdout.read(), process.wait(support.TIMEOUT)), ("caught 1\n", 0))
        self.await_writer()
        self.expect({"a": 1, "b": 1})

    def test_terminal_closes(self):
        process, keyboard = self.on_terminal("zones:a*100 say:ready await:never")
        keyboard.close()
        process.wait(support.TIMEOUT)
        self.await_writer()
        self.expect({"a": 100})

    @only_if(PLAIN)  # qemu and the sanitizers need a /proc that matches the pids
    def test_first_process_of_a_container(self):
        self.require_root()
        for script in ["zones:a*100", "fork [ forever [ sleep:1000 ] ] zones:a*100"]:
            with self.subTest(script):
                self.run_recorded(actor(script), around=["unshare", "-pf"])
                self.expect({"a": 100})


class Launcher(Case):
    def test_statuses_of_commands_that_do_not_run(self):
        (self.dir / "text").write_text("not a program")
        (self.dir / "orphan").write_text("#!/no/such/interpreter\n")
        (self.dir / "orphan").chmod(0o755)
        for command, status, cause in [
            ("no-such-command-anywhere", 127, "command not found"),
            ("./missing", 127, "No such file"),
            ("./text", 126, "Permission denied"),
            (str(self.dir), 126, "Permission denied"),
        ]:
            with self.subTest(command):
                self.trace.write_text("kept")
                self.assertIn(cause, self.execute(self.recording(command), status=status).stderr)
                self.assertEqual(self.trace.read_text(), "kept")
        self.assertIn("cannot run ./orphan", self.execute(self.recording("./orphan"), status=127).stderr)

    def test_own_failure_runs_nothing(self):
        result = self.execute(self.recording(actor("say:ran"), output="missing/trace.zlt"), status=125)
        self.assertEqual(result.stdout, "")
        self.assertIn("missing/trace.zlt: No such file", result.stderr)

    def test_failed_command_is_noted(self):
        self.run_recorded(actor("zones:a exit:255"), 255)
        self.assertTrue(self.whole()["files"][0]["command_failed"])

    def test_command_without_annotations(self):
        self.assertIn("is empty", self.run_recorded(["true"], quiet=False).stderr)
        self.expect({})

    def test_signals_are_passed_on_once(self):
        for number in signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTERM, signal.SIGUSR1:
            with self.subTest(number):
                process = self.start_recorded(actor(f"catch:{int(number)} say:ready await-signal zones:a"))
                process.send_signal(number)
                self.assertEqual(self.finish(process), ("caught 1\n", ""))
                self.expect({"a": 1})

    def test_as_pid_1_it_reaps_orphans_and_passes_signals_on(self):
        self.require_root()
        orphans = f"for i in 1 2 3; do ({line('zones:b')} & echo $! >>orphans); done"
        reaped = "for pid in $(cat orphans); do while [ -e /proc/$pid ]; do sleep 0.01; done; done"
        script = f"{orphans}; {reaped}; exec {line('zones:a say:ready await:never')}"
        process = self.start_recorded(["sh", "-c", script], around=["unshare", "-pf", "--mount-proc"])
        os.kill(self.writer(), signal.SIGTERM)
        self.finish(process, 128 + signal.SIGTERM)
        self.expect({"a": 1, "b": 3})
