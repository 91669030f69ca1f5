"""What happens when the writer, its disk or its shared memory lets the program down."""

import os
import re
import signal
import time

import support
from survival import NATIVE, SMALL_BUFFER, Case, actor, both_ways, only_if

PATIENCE_NS = 2_000_000_000


def segments(listing):
    """The rows of /proc/sysvipc/shm."""
    heading, *rows = map(str.split, listing.splitlines())
    return [dict(zip(heading, row)) for row in rows]


@both_ways
class Writer(Case):
    def test_killed_writer(self):
        script = "zones:a*1000 say:ready await:go zones:b*1000000 fork [ zones:c ] wait say:finished"
        process = self.start_recorded(actor(script), env=SMALL_BUFFER)
        self.wait_until(lambda: self.counts(self.trace) == {"a": 1000}, "the writer has written, unasked")
        os.kill(self.writer(), signal.SIGKILL)
        self.await_writer()
        self.let_go()
        stdout, stderr = self.finish(process, -signal.SIGKILL if self.launched else 0)
        self.assertEqual((stdout, stderr), ("finished\n", "zoneline: recording has stopped: the writer died\n"))
        self.assertEqual((self.counts(self.trace), self.stats(self.trace)["truncated"]), ({"a": 1000}, True))

    def test_stall_is_recorded_and_left_out_of_active_time(self):
        script = "begin:outer say:ready await:go say:going zones:a*100000 end"
        process = self.start_recorded(actor(script), env=SMALL_BUFFER)
        with self.writer_stopped():
            self.let_go()
            process.stdout.readline()
            began = time.monotonic_ns()
            time.sleep(0.3)
        overslept = time.monotonic_ns() - began > PATIENCE_NS // 2
        self.finish(process)
        self.await_writer()
        if not overslept:
            self.expect({"outer": 1, "a": 100000})
        stalled, outer = self.stats(self.trace)["stalled_ns"], self.zones(self.trace)["outer"]
        self.assertGreater(stalled, 0)
        self.assertEqual(outer["active_ns"], outer["total_ns"] - stalled)

    def run_past_a_stopped_writer(self, script):
        """The writer is stopped from the script's `await:go` to its `say:done`."""
        process = self.start_recorded(actor(script))
        with self.writer_stopped():
            self.let_go()
            self.assertEqual(process.stdout.readline(), "done\n")
        self.let_go("again")
        self.finish(process)
        self.await_writer()

    def test_a_backlog_that_several_threads_compress_keeps_its_order(self):
        script = "begin:outer say:ready await:go repeat:200 [ begin:b zones:a*2000 zones:named*500 end ] end say:done await:again"
        self.run_past_a_stopped_writer(script)
        self.expect({"outer": 1, "b": 200, "a": 400_000, "named": 100_000})
        middle = self.stats(self.trace, "--list", "--name", "b", "--sort", "start")["events"][150]
        window = ["--from", f"{middle['start_ns']}ns", "--to", f"{middle['start_ns'] + middle['duration_ns']}ns"]
        self.assertEqual([zone["depth"] for zone in self.stats(self.trace, "--list", "--name", "b", window)["events"]], [1])

    def test_time_for_which_both_were_stopped_loses_nothing(self):
        process = self.start_recorded(actor("say:ready await:go say:going zones:a*100000"), env=SMALL_BUFFER)
        with self.writer_stopped():
            self.let_go()
            process.stdout.readline()
            time.sleep(0.05)
            os.killpg(process.pid, signal.SIGSTOP)
            time.sleep(PATIENCE_NS / 1e9)
            os.kill(self.program_of(process), signal.SIGCONT)
            time.sleep(0.05)
        self.finish(process)
        self.await_writer()
        self.expect({"a": 100000})

    def lose_events(self, **settings):
        """Makes 100,000 zones with the writer stopped and more afterwards, and checks the accounts."""
        script = "begin:outer say:ready await:go zones:a*100000 say:done await:again zones:b end"
        process = self.start_recorded(actor(script), env={**SMALL_BUFFER, **settings})
        with self.writer_stopped():
            self.let_go()
            self.assertEqual(process.stdout.readline(), "done\n")
        self.wait_until(lambda: self.counts(self.trace).get("a"), "the writer has caught up")
        self.let_go("again")
        self.assertEqual("events were lost" in self.finish(process)[1], self.launched)
        self.await_writer()
        info, zones = self.info(self.trace), self.zones(self.trace)
        self.assertEqual((zones["outer"]["count"], zones["b"]["count"], info["mistakes"]), (1, 1, []))
        self.assertGreater(info["lost_events"], 100000)
        # One zone may have lost only its end.
        self.assertEqual(2 * zones["a"]["count"] + zones["a"]["unfinished"] + info["lost_events"], 200000)
        return info

    def test_stopped_writer_is_waited_for_and_then_events_are_dropped(self):
        self.assertGreaterEqual(self.lose_events()["stalled_ns"], PATIENCE_NS)

    def test_drop_mode_never_waits(self):
        self.assertEqual(self.lose_events(ZONELINE_ON_FULL="drop")["stalled_ns"], 0)

    def test_exit_does_not_wait_for_a_stopped_writer_for_ever(self):
        self.run_past_a_stopped_writer("say:ready await:go fork [ zones:a*100 ] wait say:done await:again")
        self.expect({"a": 100})

    def fill(self, cause, **how):
        command = self.recording(actor("repeat:30 [ zones:a*100000 sleep:5 ] say:finished"), **how)
        result = self.execute(command, status=125 if self.launched else 0)
        self.assertEqual(result.stdout, "finished\n")
        self.assertEqual(len(re.findall(f"^zoneline: .*{cause}$", result.stderr, re.M)), 1, result.stderr)

    def test_full_disk(self):
        self.require_root()
        (self.dir / "disk").mkdir()
        script = 'mount -t tmpfs -o size=256k tmpfs disk && "$@"; status=$?; cp disk/full.zlt .; exit $status'
        self.fill("No space left on device", output="disk/full.zlt", around=["unshare", "-m", "sh", "-c", script, "sh"])
        self.assertTrue(self.stats("full.zlt")["truncated"])
        self.assertGreater(self.counts("full.zlt")["a"], 0)

    def test_device_that_is_always_full(self):
        self.fill("No space left on device", output="/dev/full")

    def test_file_size_limit(self):
        self.fill("File too large", around=["prlimit", "--fsize=262144"])
        self.await_writer()
        self.assertTrue(self.stats(self.trace)["truncated"])

    def test_small_or_absent_dev_shm(self):
        self.require_root()
        for mount in "mount -t tmpfs -o size=64m tmpfs /dev/shm", "mount -t tmpfs -o ro tmpfs /dev":
            with self.subTest(mount):
                around = ["unshare", "-m", "sh", "-c", f'{mount} && exec "$@"', "sh"]
                self.run_recorded(actor("threads:4 [ zones:a*100000 ]"), around=around)
                self.expect({"a": 400000})

    def test_no_shared_memory_to_be_had(self):
        self.require_root()
        around = ["unshare", "-i", "sh", "-c", 'echo 1000000 >/proc/sys/kernel/shmmax && exec "$@"', "sh"]
        result = self.execute(self.recording(actor("zones:a"), around=around), status=125 if self.launched else 0)
        self.assertIn("no shared memory", result.stderr)

    def test_more_processes_than_segments(self):
        self.require_root()
        around = ["unshare", "-i", "sh", "-c", 'echo 4 >/proc/sys/kernel/shmmni && exec "$@"', "sh"]
        script = "repeat:10 [ fork [ zones:a await:go zones:b ] ] sleep:50 touch:go wait"
        self.run_recorded(actor(script), around=around)
        self.expect({"a": 10, "b": 10})

    @only_if(NATIVE and support.SANITIZE != "thread")  # scribbling is a race
    def test_scribbling_over_the_shared_memory(self):
        damaged = 0
        for seed in range(8):
            with self.subTest(seed):
                script = f"zones:a*1000 scribble:{seed} zones:b*5000 threads:2 [ zones:c ] _exit:0"
                self.run_recorded(actor(script), quiet=False, env={"ZONELINE_ON_FULL": "drop"})
                info = self.info(self.trace)
                self.assertFalse(info["truncated"])
                damaged += info["files"][0]["damaged_streams"] > 0
        self.assertGreater(damaged, 0)

    def in_own_ipc_namespace(self):
        """Returns the words that run a command in a new namespace, and a function that lists its segments."""
        self.require_root()
        keeper = self.start("unshare", "-i", "sh", "-c", "echo ready; exec sleep 1000")
        keeper.stdout.readline()
        enter = ["nsenter", "-i", "-t", keeper.pid]
        return enter, lambda: segments(self.execute(enter, "cat", "/proc/sysvipc/shm").stdout)

    def test_segments_are_private_and_end_with_the_recording(self):
        enter, listed = self.in_own_ipc_namespace()
        for kill_writer in False, True:
            process = self.start_recorded(actor("zones:a fork [ zones:b say:ready ] await:never"), around=enter)
            # 1000 marks a segment as removed.
            self.assertEqual({(segment["perms"], segment["uid"]) for segment in listed()}, {("1600", "0")})
            if kill_writer:
                os.kill(self.writer(), signal.SIGKILL)
            os.killpg(process.pid, signal.SIGKILL)
            self.await_writer()
            self.wait_until(lambda: not listed(), "no segment is left")

    @only_if(NATIVE)
    def test_segments_of_processes_killed_while_making_them_are_swept_up(self):
        enter, listed = self.in_own_ipc_namespace()
        # Stands in for a process that is killed before or after its shmat. The last segment is somebody else's.
        killed = self.compile(
            """
            #include <sys/shm.h>
            #include "os/os.h"
            #include "wire/session.h"
            int main(void) {
                size_t sizes[] = {OS_BEACON_SIZE, DOORBELL_SIZE, SESSION_SIZE};
                for (int i = 0; i < 6; i++) {
                    int segment = shmget(IPC_PRIVATE, sizes[i / 2], 0600 | SHM_NORESERVE);
                    if (i % 2)
                        shmat(segment, 0, 0);
                }
                return shmget(IPC_PRIVATE, 4096, 0600) < 0;
            }
            """,
            f"-I{support.SOURCE}/src",
            runtime="off",
        )
        self.execute(enter, killed)
        self.run_recorded(actor("zones:a"), around=enter)
        self.wait_until(lambda: len(listed()) == 1, "they are swept up")
        self.assertEqual(listed()[0]["size"], "4096")
