"""zoneline record --pid."""

import os
import signal

import puppet
import support

ALLOWED = {"ZONELINE_ATTACH": "1"}


class Attach(puppet.TestCase):
    def attach(self, process, pid=None):
        """Returns the recorder and its trace, once the puppet is recording."""
        trace = self.new_path(".zlt")
        recorder = self.start(support.ZONELINE, "record", "--pid", pid or process.pid, "-o", trace)
        self.wait_until(lambda: trace.exists() and self.tell(process, "evaluate", "evaluate")[1] == "1", "it has joined")
        return recorder, trace

    def detach(self, recorder, process):
        recorder.send_signal(signal.SIGINT)
        self.dismiss(recorder)
        self.wait_until(lambda: self.tell(process, "evaluate") == ["0"], "it is dormant again")

    def test_again_and_again(self):
        process = self.start_puppet(puppet.orders("thread-name early", "info kept", "begin outer"), env=ALLOWED)
        self.assertEqual(self.tell(process, "evaluate"), ["0"])
        for count in (3, 50000, 7):
            self.tell(process, "ticks 100")
            recorder, trace = self.attach(process)
            self.tell(process, f"ticks {count}", "next ignored", "end", "begin open")
            self.detach(recorder, process)
            info = self.info(trace)
            self.assertEqual(self.counts(trace), {"tick": count, "open": 0})
            self.assertEqual((info["truncated"], info["mistakes"]), (False, []))
            self.assertEqual([thread["name"] for thread in info["threads"]], ["early"])
            self.assertEqual([fact["value"] for fact in info["facts"]], ["kept"])
        self.assertEqual(self.dismiss(process), "")

    def test_for_a_duration(self):
        process = self.start_puppet(puppet.orders("ticking-thread ticker"), env=ALLOWED)
        for _ in range(2):
            self.zoneline("record", "--pid", process.pid, "--duration", "1 s", "-o", "t.zlt")
            info = self.info("t.zlt")
            self.assertGreater(self.counts("t.zlt")["tick"], 0)
            self.assertEqual([thread["name"] for thread in info["threads"]], ["ticker"])
            self.assertGreaterEqual(info["files"][0]["duration_ns"], 10**9)
        self.dismiss(process)

    def test_until_the_process_ends(self):
        process = self.start_puppet(puppet.orders(), env=ALLOWED)
        recorder, trace = self.attach(process)
        self.tell(process, "ticks 4")
        self.dismiss(process)
        self.dismiss(recorder)
        self.assertEqual((self.counts(trace), self.info(trace)["processes"][0]["ending"]), ({"tick": 4}, "exited"))

    def test_after_a_recorder_was_killed(self):
        process = self.start_puppet(puppet.orders(), env=ALLOWED)
        recorder, _ = self.attach(process)
        recorder.kill()
        recorder.wait()
        self.tell(process, "ticking-thread ticker")
        self.zoneline("record", "--pid", process.pid, "--duration", "2s", "-o", "t.zlt")
        self.assertGreater(self.counts("t.zlt")["tick"], 0)
        self.dismiss(process)

    def test_a_forked_daemon(self):
        process = self.start_puppet(puppet.orders(), env=ALLOWED)
        (pid,) = self.tell(process, "daemonize")
        recorder, trace = self.attach(process, pid)
        self.tell(process, "ticks 4")
        self.detach(recorder, process)
        self.assertEqual((self.counts(trace), self.info(trace)["processes"][0]["pid"]), ({"tick": 4}, int(pid)))
        self.dismiss(process)

    def test_a_server_with_its_workers(self):
        process, other = (self.start_puppet(puppet.orders(), env=ALLOWED) for _ in range(2))
        self.tell(other, "ticking-thread stranger")
        process.stdin.write("worker w\nworker w\n")
        process.stdin.flush()
        workers = [int(process.stdout.readline()) for _ in range(2)]
        self.zoneline("record", "--pid", process.pid, "--duration", "1s", "-o", "t.zlt")
        found = [(each["pid"], each["name"], each["command"].split()[0]) for each in self.info("t.zlt")["processes"]]
        self.assertCountEqual(found, [(pid, "puppet", "w") for pid in workers])

    def test_through_a_wrapper_that_is_not_annotated(self):
        wrapper = self.start_puppet("sh", "-c", '"$@"; exit', "sh", puppet.orders(), env=ALLOWED)
        recorder, trace = self.attach(wrapper)
        self.tell(wrapper, "ticks 4")
        self.detach(recorder, wrapper)
        self.assertEqual(self.counts(trace), {"tick": 4})

    def refusal(self, pid, *launcher):
        result = self.execute(*launcher, support.ZONELINE, "record", "--pid", pid, "-o", "t.zlt", status=125)
        self.assertFalse((self.dir / "t.zlt").exists())
        return result.stderr

    def test_a_process_that_does_not_allow_it(self):
        process = self.start_puppet(puppet.orders())
        self.assertIn("start it with ZONELINE_ATTACH=1", self.refusal(process.pid))
        self.dismiss(process)
        self.assertIn("there is no process", self.refusal(process.pid))

    def test_one_recorder_at_a_time(self):
        process = self.start_puppet(puppet.orders(), env=ALLOWED)
        recorder, _ = self.attach(process)
        self.assertIn("being recorded already", self.refusal(process.pid))
        self.detach(recorder, process)

    def test_another_user_is_refused(self):
        if os.geteuid() != 0:
            self.skipTest("changing user needs root")
        self.require("setpriv")
        process = self.start_puppet(puppet.orders(), env=ALLOWED)
        # The capability only lets that user find the command, wherever the build is.
        search = "+dac_read_search"
        nobody = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups", f"--inh-caps={search}", f"--ambient-caps={search}"]
        self.assertIn("another user's", self.refusal(process.pid, nobody))
