"""The runtime changes nothing about its host, and works in any shared object."""

import os
import shutil
import sys

import support
from survival import AS_NOBODY, NATIVE, PLAIN, SMALL_BUFFER, Case, actor, both_ways, holders, only_if

RED, BLUE = support.plugin("red"), support.plugin("blue")
STATIC_RED, STATIC_BLUE = support.plugin("static_red"), support.plugin("static_blue")

# Runs a command with unusual signal settings, one more descriptor and no stdin.
UNUSUAL = [
    sys.executable,
    "-c",
    "import os, signal, sys;"
    "[signal.signal(number, signal.SIG_IGN) for number in (signal.SIGCHLD, signal.SIGHUP, signal.SIGINT)];"
    "signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1, signal.SIGCHLD, signal.SIGTERM]);"
    "os.dup2(1, 9); os.close(0); os.umask(0o27); os.execvp(sys.argv[1], sys.argv[1:])",
]


@both_ways
class Guest(Case):
    @only_if(NATIVE)  # under qemu-user the writer's start raises SIGCHLD
    def test_process_is_unchanged(self):
        for around in [], UNUSUAL:
            with self.subTest(unusual=bool(around)):
                dormant = self.execute(around, support.program("guest")).stdout
                self.assertIn("text: errno 33", dormant)
                result = self.run_recorded(support.program("guest"), around=around, env=SMALL_BUFFER)
                self.assertEqual(result.stdout, dormant)
                self.expect({"zone": 100000, "text": 1})

    def test_closed_standard_descriptors(self):
        self.run_recorded(actor("zones:a"), around=["sh", "-c", 'exec "$@" <&- >&- 2>&-', "sh"])
        self.expect({"a": 1})

    def test_pipes_close_when_the_program_closes_them(self):
        reading, writing = os.pipe()
        process = self.start(self.recording(actor("zones:a close-everything await:go")), pass_fds=[writing])
        os.close(writing)
        with open(reading) as pipe:
            self.assertEqual((pipe.read(), process.stdout.read()), ("", ""))
        self.assertTrue(holders(self.trace))
        self.let_go()
        self.finish(process)

    def test_annotations_in_a_signal_handler(self):
        result = self.run_recorded(support.program("interrupted"), quiet=False, env=SMALL_BUFFER)
        interrupted, handled = map(int, result.stdout.split())
        info, counts = self.info(self.trace), self.counts(self.trace)
        self.assertEqual((info["truncated"], info["mistakes"], info["unfinished"]), (False, [], []))
        self.assertEqual(counts["interrupted"], interrupted)
        self.assertEqual(2 * counts.get("handler", 0) + info["lost_events"], 2 * handled)

    @only_if(support.SANITIZE != "thread")  # it reports the handler's exit
    def test_exit_in_a_signal_handler(self):
        for _ in range(5):
            interrupted = int(self.run_recorded(support.program("interrupted", "exit")).stdout.split()[0])
            self.assertEqual(self.whole()["processes"][0]["exit_status"], 0)
            self.assertIn(self.counts(self.trace)["interrupted"] - interrupted, (0, 1))

    def test_unloaded_plugins_keep_their_names(self):
        for host in "actor", "actor_static", "actor_off":
            for red, blue in (RED, BLUE), (STATIC_RED, STATIC_BLUE):
                with self.subTest(host=host, plugin=red.name):
                    turns = " ".join(f"load:0:{path} call:0:begin call:0:end unload:0" for path in (red, blue, blue))
                    self.run_recorded(actor(f"repeat:20 [ {turns} ]", host))
                    self.assertEqual(len(self.expect({"red": 20, "blue": 40})["processes"]), 1)

    def paths(self):
        return [(row["depth"], row["name"]) for row in self.stats(self.trace, "--tree")["tree"]]

    def test_copies_of_the_runtime_give_one_timeline(self):
        load = f"load:0:{STATIC_RED} load:1:{STATIC_BLUE} load:2:{RED}"
        nest = "begin:a call:0:begin call:1:begin begin:b call:2:begin call:0:end call:1:end end call:2:end end"
        for host in "actor", "actor_static":
            with self.subTest(host):
                self.run_recorded(actor(f"{load} {nest}", host))
                self.assertEqual(len(self.whole()["threads"]), 1)
                self.assertEqual(self.paths(), list(enumerate(["a", "red", "blue", "b", "red"])))

    def test_first_copy_is_in_a_plugin_that_is_unloaded(self):
        script = f"load:0:{STATIC_RED} call:0:begin load:1:{STATIC_BLUE} unload:0 call:1:begin call:1:end call:1:end"
        later = "threads:1 [ call:1:begin call:1:end ] fork [ call:1:begin call:1:end ] wait unload:1"
        self.run_recorded(actor(f"{script} {later}", "actor_off"))
        self.expect({"red": 1, "blue": 3})
        self.assertIn((1, "blue"), self.paths())

    def test_as_an_ordinary_user(self):
        program = self.share_with_nobody()
        self.run_recorded([program, "zones:a", "fork", "[", "zones:b", "]", "wait"], around=AS_NOBODY)
        self.expect({"a": 1, "b": 1})
        self.assertEqual(self.trace.stat().st_uid, 65534)

    def test_other_users_cannot_join(self):
        program = self.share_with_nobody()
        script = ["zones:a", "spawn", "[", AS_NOBODY, program, "zones:b", "]", "wait"]
        result = self.run_recorded([program, script], quiet=False)
        self.assertIn("cannot join the recording: it is another user's", result.stderr)
        self.expect({"a": 1})


class OnItsOwn(Case):
    launched = False

    @only_if(NATIVE)
    def test_starting_and_stopping_changes_nothing(self):
        for around in [], UNUSUAL:
            for path in self.trace, "missing/trace.zlt":
                with self.subTest(unusual=bool(around), path=path):
                    dormant = self.execute(around, support.program("guest")).stdout
                    self.assertEqual(self.execute(around, support.program("guest", path)).stdout, dormant)
        self.await_writer()
        self.expect({"zone": 100000, "text": 1})

    def test_recording_that_an_unloaded_plugin_started(self):
        self.execute(actor(f"load:0:{STATIC_RED} call:0:trace.zlt unload:0 zones:a load:0:{STATIC_RED} call:0:stop"))
        self.expect({"a": 1})

    def test_complaint_to_a_closed_pipe_does_not_kill(self):
        reading, writing = os.pipe()
        os.close(reading)
        with open(writing, "w") as pipe:
            command = self.recording(actor("zones:a say:alive"), env={"ZONELINE_WRITER": "/no/such/writer"})
            self.assertEqual(self.execute(command, stderr=pipe).stdout, "alive\n")

    @only_if(PLAIN)
    def test_set_uid_program_ignores_its_environment(self):
        _, program = self.share_with_nobody()
        if os.statvfs(self.dir).f_flag & os.ST_NOSUID:
            self.skipTest("the temporary folder ignores set-uid")
        shutil.chown(program, 65534)
        os.chmod(program, 0o4755)
        result = self.execute(self.recording([program, "zones:a"], env={"ZONELINE_SAMPLE": "nonsense"}))
        self.assertEqual((result.stderr, self.trace.exists()), ("", False))
        self.assertIn("is empty", self.zoneline("record", "-o", self.trace, program, "zones:a").stderr)

    @only_if(PLAIN)
    def test_the_command_loads_no_plugin_that_a_stranger_could_have_planted(self):
        self.require_root()
        planted = self.dir / "lib" / "zoneline" / "zoneline-collector-nvtx.so"
        planted.parent.mkdir(parents=True)
        planted.touch()
        (self.dir / "bin").mkdir()
        command = [shutil.copy(support.ZONELINE, self.dir / "bin"), "record", "--nvtx", "-o", self.trace, "env"]
        self.assertIn(str(planted), self.execute(command).stdout)
        shutil.chown(planted, 65533)
        self.assertEqual(self.execute(command, status=125).stdout, "")

    @only_if(PLAIN)
    def test_no_writer_is_run_that_a_stranger_could_have_planted(self):
        # Whoever can link the program into a folder of their own chooses what lies beside it.
        _, program = self.share_with_nobody()
        (self.dir / "a" / "b").mkdir(parents=True)
        program = shutil.move(program, self.dir / "a" / "b")
        planted = self.dir / "a" / "bin" / "zoneline"
        planted.parent.mkdir()
        planted.write_text("#!/bin/sh\ntouch ran\n")
        planted.chmod(0o755)
        self.execute(program, "start:trace.zlt")
        (self.dir / "ran").unlink()
        # Beside a folder in /tmp, anyone could have put it there.
        shutil.chown(planted, 65533)
        self.execute(program, "start:trace.zlt", "stop")
        self.assertFalse((self.dir / "ran").exists())
        shutil.chown(planted, 65534)
        shutil.chown(program, 65534)
        os.chmod(program, 0o4755)
        self.execute(program, "start:trace.zlt", "stop")
        self.assertFalse((self.dir / "ran").exists())
