"""A whole process tree lands in one file, whatever its processes do to themselves."""

import shlex

import support
from survival import NATIVE, PLAIN, Case, actor, both_ways, holders, line, only_if


@both_ways
class Trees(Case):
    def by_process(self):
        rows = self.stats(self.trace, "--by", "process")["zones"]
        return sorted((row["process"], row["name"], row["count"]) for row in rows if row["count"])

    def test_forks(self):
        # qemu-user ignores MADV_WIPEONFORK, and ThreadSanitizer must see a fork.
        for fork in ["fork"] + ["_Fork", "raw-fork"] * (NATIVE and support.SANITIZE != "thread"):
            with self.subTest(fork):
                child = f"process-name:child zones:a*3 end {fork} [ process-name:grandchild zones:a*4 ] wait"
                parent = f"process-name:parent thread-name:main zones:a*2 begin:b {fork} [ {child} ] zones:a*5 end"
                self.run_recorded(actor(f"{parent} wait"))
                info = self.expect({"a": 14, "b": 1})
                shares = [("child", "a", 3), ("grandchild", "a", 4), ("parent", "a", 7), ("parent", "b", 1)]
                self.assertEqual(self.by_process(), shares)
                pids = [process["pid"] for process in info["processes"]]
                self.assertEqual([process["parent_pid"] for process in info["processes"]][1:], pids[:2])
                threads = sorted((thread["tid"], thread["name"]) for thread in info["threads"])
                self.assertEqual(threads, [(pid, "main") for pid in sorted(pids)])

    def test_programs_started_in_each_way(self):
        child = line("zones:b*3")
        for how in f"fork [ zones:c exec [ {child} ] ]", f"zones:c vfork [ {child} ]", f"zones:c spawn [ {child} ]":
            with self.subTest(how):
                self.run_recorded(actor(f"zones:a*2 begin:outer {how} wait end"))
                info = self.expect({"a": 2, "outer": 1, "b": 3, "c": 1})
                self.assertEqual(len({process["pid"] for process in info["processes"]}), 2)

    def test_exec_replaces_the_process(self):
        self.run_recorded(actor(f"zones:a begin:open exec [ {line('zones:b exit:7')} ]"), 7)
        first, second = self.expect({"a": 1, "b": 1})["processes"]
        self.assertEqual((first["pid"], first["ending"], second["exit_status"]), (second["pid"], "replaced", 7))

    def test_child_that_only_execs_is_no_process_of_the_trace(self):
        self.run_recorded(actor("zones:a fork [ exec [ true ] ] wait"))
        self.assertEqual(len(self.expect({"a": 1})["processes"]), 1)

    def test_shells_and_make_in_between(self):
        self.require("make")
        jobs = " ".join(f"job{number}" for number in range(12))
        (self.dir / "Makefile").write_text(f"all: {jobs}\n{jobs}:\n\t@cd / && {line('zones:b*10')} | cat\n")
        self.run_recorded(actor("zones:a spawn [ sh -c 'env -u MAKEFLAGS make -s -j4' ] wait"))
        self.assertEqual(len(self.expect({"a": 1, "b": 120})["processes"]), 13)

    def test_exec_into_a_shell_that_runs_a_program_later(self):
        script = shlex.quote(f"sleep 0.3; {line('zones:b')}; sleep 0.2; {line('zones:c')}")
        self.run_recorded(actor(f"zones:a exec [ sh -c {script} ]"))
        self.expect({"a": 1, "b": 1, "c": 1})

    def test_relay_of_shells_that_outlive_each_other(self):
        (self.dir / "relay").write_text(f'if [ $1 = 0 ]; then {line("zones:b")}; else sh relay $(($1 - 1)) & fi\n')
        for _ in range(3):
            self.run_recorded(actor("zones:a spawn [ sh relay 150 ]"), quiet=False)
            self.expect({"a": 1, "b": 1})

    def test_daemon_outlives_its_parent(self):
        daemon = f"close-everything chdir:/ clearenv await:{self.dir}/go zones:b*1000"
        result = self.execute(self.recording(actor(f"zones:a fork [ setsid fork [ {daemon} ] ] wait")))
        self.assertEqual("keep recording" in result.stderr, self.launched)
        self.assertEqual(self.counts(self.trace), {"a": 1})
        self.let_go()
        self.await_writer()
        self.expect({"a": 1, "b": 1000})

    def test_file_is_whole_and_free_while_only_a_shell_lives_on(self):
        script = shlex.quote(f"exec >/dev/null 2>&1; until [ -e go ]; do sleep 0.01; done; {line('zones:b')}")
        self.execute(self.recording(actor(f"zones:a spawn [ sh -c {script} ]")))
        self.wait_until(lambda: not self.info(self.trace)["files"][0]["growing"], "the file is free")
        self.expect({"a": 1})
        self.assertTrue(holders(self.trace))
        self.let_go()
        self.await_writer()
        self.expect({"a": 1, "b": 1})

    def test_relative_output_and_chdir(self):
        self.run_recorded(actor(f"zones:a chdir:/ spawn [ {line('zones:b')} ] wait"), output="trace.zlt")
        self.expect({"a": 1, "b": 1})

    def test_changed_state_before_a_fork(self):
        self.require_root()
        (self.dir / "jail").mkdir()
        changes = ["close-everything", "clearenv", "undumpable", "setuid", "chroot:jail setuid"]
        for change in changes + ["file-size:0"] * NATIVE:  # qemu-user writes files to imitate /proc
            with self.subTest(change):
                self.run_recorded(actor(f"zones:a {change} fork [ zones:b*50000 ] threads:2 [ zones:c ] wait"))
                endings = [process["ending"] for process in self.expect({"a": 1, "b": 50000, "c": 2})["processes"]]
                self.assertEqual(endings, ["exited", "exited"])

    @only_if(PLAIN)
    def test_children_in_other_namespaces(self):
        self.require_root()
        self.run_recorded(actor(f"zones:a spawn [ unshare -pfmn {line('zones:b')} ] wait"))
        self.expect({"a": 1, "b": 1})
        result = self.run_recorded(actor(f"zones:a spawn [ unshare -i {line('zones:b')} ] wait"), quiet=False)
        self.assertIn("cannot join the recording", result.stderr)
        self.expect({"a": 1})

    def test_child_with_its_own_output(self):
        self.run_recorded(actor(f"zones:a spawn [ env ZONELINE_OUTPUT=own.zlt {line('zones:b')} ] wait"))
        self.await_writer(self.dir / "own.zlt")
        self.expect({"a": 1})
        self.expect({"b": 1}, "own.zlt")

    def test_more_short_processes_than_there_are_slots(self):
        rounds = 100 if PLAIN else 4
        self.run_recorded(actor(f"repeat:{rounds} [ repeat:25 [ fork [ zones:a*3 _exit:0 ] fork [ zones:b ] ] wait ]"))
        self.assertEqual(len(self.expect({"a": 75 * rounds, "b": 25 * rounds})["processes"]), 50 * rounds + 1)

    @only_if(PLAIN)  # their own locks do not survive a fork among threads
    def test_forks_while_other_threads_are_in_the_library(self):
        busy = "background [ forever [ thread-name:busy threads:1 [ zones:c ] ] ] background [ forever [ zones:c ] ]"
        self.run_recorded(actor(f"{busy} repeat:100 [ fork [ thread-name:child zones:b*10 _exit:0 ] wait ]"))
        self.whole()
        self.assertEqual(self.counts(self.trace)["b"], 1000)
