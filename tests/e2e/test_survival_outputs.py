"""Where a trace goes, and starting and stopping from inside the program."""

import os
import shutil

import support
from survival import NATIVE, PLAIN, Case, actor, both_ways, line, only_if

RANK_VARIABLES = ["OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "SLURM_PROCID"]


@both_ways
class Outputs(Case):
    def test_placeholders(self):
        self.run_recorded(actor("zones:a"), output="runs/%h-%r-%p-100%%.zlt", env=dict.fromkeys(RANK_VARIABLES, 7))
        (trace,) = (self.dir / "runs").iterdir()
        self.await_writer(trace)
        pid = self.expect({"a": 1}, trace)["processes"][0]["pid"]
        self.assertEqual(trace.name, f"{os.uname().nodename}-7-{pid}-100%.zlt")

    def test_unrelated_programs_given_one_path(self):
        first = self.start_recorded(actor("zones:a say:ready await:go zones:a"))
        second = self.execute(self.recording(actor("zones:b")), status=125 if self.launched else 0)
        self.assertIn("another recording is", second.stderr)
        self.let_go()
        self.finish(first)
        self.await_writer()
        self.expect({"a": 2})
        if not self.launched:
            (other,) = self.dir.glob("trace.*.zlt")
            self.assertIn(other.name, second.stderr)
            self.await_writer(other)
            self.expect({"b": 1}, other)

    def test_missing_folder(self):
        command = self.recording(actor("zones:a"), output="missing/trace.zlt")
        result = self.execute(command, status=125 if self.launched else 0)
        self.assertRegex(result.stderr, r"\Azoneline: .*missing/trace.zlt: No such file or directory\n\Z")

    def test_pipe_that_nobody_reads_hangs_nothing(self):
        os.mkfifo(self.trace)
        self.assertIn("cannot record", self.execute(self.recording(actor("zones:a")), status=None).stderr)

    def test_start_inside_a_recording_leaves_it_running(self):
        result = self.run_recorded(actor("zones:a start:inner.zlt zones:b stop zones:c"), quiet=False)
        self.assertIn("being recorded already", result.stderr)
        self.expect({"a": 1, "b": 1, "c": 1})

    def test_stop_in_a_child_leaves_the_parent_recording(self):
        self.run_recorded(actor("zones:a fork [ zones:b stop zones:unseen ] wait zones:c"))
        self.expect({"a": 1, "b": 1, "c": 1})


class DefaultNames(Case):
    def test_they_overwrite_nothing(self):
        command = self.dir / "app"
        command.write_text(f'#!/bin/sh\nexec {line("")} "$@"\n')
        command.chmod(0o755)
        (self.dir / "app.zlt").write_text("kept")
        runs = [self.start(self.command, "record", command, f"zones:a*{count}") for count in range(1, 6)]
        for count, run in enumerate(runs, 1):
            self.expect({"a": count}, self.finish(run)[1].removeprefix("zoneline: recorded ").strip())
        self.assertEqual((self.dir / "app.zlt").read_text(), "kept")

    def test_output_that_is_the_command(self):
        program = shutil.copy("/bin/true", self.dir / "app")
        self.assertIn("the command uses that file", self.zoneline("record", "-o", "app", program, status=125).stderr)
        self.execute(program)


class OnItsOwn(Case):
    launched = False

    def traces(self):
        traces = sorted(self.dir.glob("*.zlt"))
        for trace in traces:
            self.await_writer(trace)
        return traces

    def test_program_run_after_a_stop_keeps_the_trace(self):
        self.execute(self.recording(actor(f"zones:a stop spawn [ {line('zones:b')} ] wait")))
        self.traces()
        self.expect({"a": 1})

    def test_only_what_lies_between_start_and_stop(self):
        script = "thread-name:early zones:a begin:a start:trace.zlt zones:b end begin:open stop end zones:c"
        process = self.start(actor(f"{script} say:ready await:go"))
        process.stdout.readline()
        self.assertEqual(self.expect({"b": 1})["threads"][0]["name"], "early")
        self.await_writer()
        self.let_go()
        self.assertEqual(self.finish(process), ("", ""))

    def test_many_recordings_while_other_threads_record(self):
        busy = "background [ forever [ begin:b zones:c*50 zones:name end sleep:1 ] ]"
        # qemu-user can deadlock if it forks while a thread starts.
        churn = "background [ forever [ threads:2 [ thread-name:short zones:c ] ] ]" * NATIVE
        rounds = " ".join(f"start:{count:02}.zlt zones:a*{count} sleep:{count % 3} stop" for count in range(1, 21))
        self.assertEqual(self.execute(actor(f"{busy} {busy} {churn} {rounds}")).stderr, "")
        for count, trace in enumerate(self.traces(), 1):
            self.whole(trace)
            self.assertEqual(self.counts(trace)["a"], count)
        self.assertEqual(len(self.traces()), 20)

    @only_if(PLAIN)
    def test_recordings_leave_no_memory_behind(self):
        script = "repeat:50 [ start:trace.zlt threads:2 [ zones:b ] zones:a stop ] say:ready await:go"
        process = self.start(actor(script), stderr=None)
        process.stdout.readline()
        with open(f"/proc/{process.pid}/statm") as sizes:
            self.assertLess(int(sizes.read().split()[0]) * os.sysconf("SC_PAGESIZE"), 400 << 20)
        self.assertEqual(self.traces(), [self.trace])
        self.expect({"a": 1, "b": 2})

    def complaint(self, **env):
        result = self.execute(self.recording(actor("zones:a say:alive"), env=env))
        self.assertEqual((result.stdout, result.stderr.count("\n"), self.trace.exists()), ("alive\n", 1, False))
        return result.stderr

    def test_writer_that_does_not_work(self):
        for writer in "/no/such/writer", "/bin/true", "/bin/false", self.dir:
            with self.subTest(writer):
                self.assertIn(f"the writer {writer} did not start", self.complaint(ZONELINE_WRITER=writer))

    def test_bad_setting(self):
        self.assertIn("ZONELINE_ON_FULL: 'never'", self.complaint(ZONELINE_ON_FULL="never"))

    def test_writer_of_another_version(self):
        # Stands in for a runtime of version 99.
        writer = self.dir / "writer"
        writer.write_text(f'#!/bin/sh\nexec {support.ZONELINE} writer -- "99:${{3#*:}}" "$4"\n')
        writer.chmod(0o755)
        self.assertIn("has version 99 of the shared memory", self.complaint(ZONELINE_WRITER=writer))

    @only_if(NATIVE)
    def test_session_of_another_version(self):
        # Stands in for a writer of version 99.
        writer = self.compile(
            """
            #include <stdio.h>
            #include <stdlib.h>
            #include <sys/shm.h>
            #include "wire/session.h"
            int main(int argc, char **argv) {
                char offer[100];
                int segment = shmget(IPC_PRIVATE, 4096, 0600);
                *(struct session_settings *)shmat(segment, 0, 0) = (struct session_settings){SESSION_MAGIC, 99};
                shmctl(segment, IPC_RMID, 0);
                sprintf(offer, SESSION_ASSIGNMENT, segment, 0ul, 0ul);
                putenv(offer);
                return system(argv[argc - 1]) != 0;
            }
            """,
            f"-I{support.SOURCE}/src",
            runtime="off",
        )
        self.assertIn("are different versions", self.execute(writer, line("zones:a")).stderr)

    def test_session_that_has_ended(self):
        offer = self.zoneline("record", "-o", self.trace, "printenv", "ZONELINE_SESSION").stdout.strip()
        for value in offer, "nonsense":
            self.assertIn("cannot join", self.execute(actor("zones:a"), env={"ZONELINE_SESSION": value}).stderr)

    @only_if(NATIVE)
    def test_writer_is_looked_for_beside_the_program_and_on_the_path(self):
        self.require_root()
        for folder in "app", "tools":
            (self.dir / folder).mkdir()
        program = shutil.copy(support.PROGRAMS / "actor_static", self.dir / "app")
        hidden = " && ".join(f"mount -t tmpfs tmpfs {folder}" for folder in (support.ZONELINE.parent, "/usr/local/bin"))
        around = ["unshare", "-m", "sh", "-c", f'{hidden} && exec "$@"', "sh"]
        command = self.recording([program, "zones:a"], around=around, env={"PATH": f"/nowhere::{self.dir}/tools"})
        self.assertIn("no zoneline program beside the library or on PATH", self.execute(command).stderr)
        for folder in "app", "tools":
            writer = shutil.copy(support.ZONELINE, self.dir / folder)
            self.assertEqual(self.execute(command).stderr, "")
            self.await_writer()
            self.expect({"a": 1})
            os.unlink(writer)
