"""Real jobs under Open MPI, on shared memory or loopback, in a network namespace of their own."""

import collections
import contextlib
import os
import shutil
import sqlite3

import collected
import support

OPTIONS = {
    "btl": "self,vader",
    "pml": "ob1",
    "mtl": "^ofi,psm,psm2",
    "btl_vader_single_copy_mechanism": "none",
    "mpi_yield_when_idle": 1,
    "odls_base_sigkill_timeout": 0,
}
Event = collections.namedtuple("Event", "id bytes call time tid rank")

FORTRAN = """
program ring
  use mpi
  integer :: rank, data(3), request, error
  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  call MPI_Irecv(data, 3, MPI_INTEGER, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, request, error)
  call MPI_Send([1, 2, 3], 3, MPI_INTEGER, 1 - rank, 0, MPI_COMM_WORLD, error)
  call MPI_Wait(request, MPI_STATUS_IGNORE, error)
  call MPI_Finalize(error)
end
"""
EXTENSION = """#include <mpi.h>
int run(void) { return MPI_Init(0, 0) || MPI_Barrier(MPI_COMM_WORLD) || MPI_Finalize(); }
"""


def is_collective(event):
    return int(event.id[-16:], 16) >> 63


class Mpi(collected.TestCase):
    def setUp(self):
        super().setUp()
        self.require("mpirun", "unshare", "ip")
        if not collected.collector("mpi").exists():
            self.skipTest("the MPI collector was not built")
        self.env = {f"OMPI_MCA_{name}": value for name, value in OPTIONS.items()} | {"TMPDIR": self.dir}

    def mpirun(self, ranks):
        return ["mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none", "-n", ranks]

    def job(self, ranks, *command, flags=("--mpi",), **options):
        record = [support.ZONELINE, "record", flags, "-o", "new/run/%r.zlt"]
        self.ran = self.execute(support.OFFLINE, self.mpirun(ranks), record, *command, env=self.env, **options)
        return [self.dir / "new" / "run" / f"{rank}.zlt" for rank in range(ranks)]

    def events(self, traces):
        """The sends and the receives, in the order of each thread."""
        found = {"send": [], "receive": []}
        for rank, trace in enumerate(traces):
            database = self.new_path(".sqlite")
            self.zoneline("export", trace, "-o", database)
            with contextlib.closing(sqlite3.connect(database)) as connection:
                rows = connection.execute(
                    """select e.kind, (select value from event_args where event_id = e.id and key = 'id'),
                       (select value from event_args where event_id = e.id and key = 'bytes'), z.name, e.time_ns, t.tid
                       from events e join threads t on t.id = e.thread_id join zones z on z.id = e.span_id
                       where e.kind in ('send', 'receive') order by e.time_ns, e.id"""
                )
                for kind, *fields in rows:
                    found[kind].append(Event(*fields, rank))
        return found["send"], found["receive"]

    def pairs(self, traces):
        """Each send with its receive, in the order of the receives. A refused send has no size."""
        sends, receives = self.events(traces)
        sends = [send for send in sends if send.bytes or is_collective(send)]
        by_id = {send.id: send for send in sends}
        self.assertEqual(len(by_id), len(sends), "two sends have one id")
        self.assertCountEqual([receive.id for receive in receives], by_id)
        return [(by_id[receive.id], receive) for receive in receives]

    def scenario(self, ranks, *arguments):
        """What each thread got, as recorded and as the program says."""
        traces = self.job(ranks, support.program("mpi_messages", *arguments))
        self.assertNotIn("zoneline:", self.ran.stderr)
        self.assert_tidy(traces[0])
        recorded = collections.defaultdict(list)
        for send, receive in self.pairs(traces):
            if not is_collective(send):
                self.assertRegex(send.call, "(?i)send|start")
                recorded[receive.tid].append(f"{receive.call} {send.bytes}")
        said = {}
        for path in self.dir.glob("got.*"):
            said[int(path.suffix[1:])] = path.read_text().splitlines()
            path.unlink()
        self.assertTrue(said)
        return dict(recorded), said

    def test_wildcards_completed_in_any_order_by_every_kind_of_wait(self):
        recorded, said = self.scenario(3, "wildcards")
        self.assertEqual(recorded, said)
        self.assertEqual(len({line.split()[0] for lines in said.values() for line in lines}), 9)

    def test_persistent_cancelled_probed_exchanged_and_failed(self):
        self.assertEqual(*self.scenario(3, "ring"))
        self.assertEqual(*self.scenario(3, "ring", "threads"))

    def test_communicators_over_tcp(self):
        self.env |= {"OMPI_MCA_btl": "self,tcp", "OMPI_MCA_btl_tcp_if_include": "lo"}
        self.assertEqual(*self.scenario(4, "communicators"))

    def test_threads_that_share_a_peer_and_tag(self):
        self.assertEqual(*self.scenario(2, "racing", "threads"))

    def test_threads_with_wildcards(self):
        # Under load one thread may record another's receive.
        recorded, said = self.scenario(2, "racing-wildcards", "threads")
        self.assertCountEqual(sum(recorded.values(), []), sum(said.values(), []))

    def test_a_wildcard_that_cannot_complete_yet_hangs_nothing(self):
        self.assertEqual(*self.scenario(2, "overtaken"))

    def test_collectives_link_entries_to_exits(self):
        traces = self.job(5, support.program("mpi_collectives"))
        once = ["Barrier", "Allgather", "Alltoall", "Bcast", "Reduce", "Gather", "Scatter", "Iscan", "Wait"]
        expected = {"MPI_Init": 1, "MPI_Finalize": 1, "MPI_Allreduce": 6} | {f"MPI_{name}": 3 for name in once}
        self.assertEqual(self.rows(traces[4]), {("zone", "mpi", name): count for name, count in expected.items()})
        links = collections.defaultdict(list)
        for send, receive in self.pairs(traces):
            self.assertTrue(is_collective(send))
            self.assertEqual(send.call, receive.call)
            links[send.call].append((send.rank, receive.rank))
        self.assertEqual(len(links["MPI_Allreduce"]), 3 * 5 * 2)
        self.assertCountEqual(links["MPI_Bcast"], [(root, to) for root in range(3) for to in range(5) if to != root])
        self.assertCountEqual(links["MPI_Gather"], [(rank, 0) for rank in range(1, 5)] * 3)

    def test_an_annotated_program_needs_no_option(self):
        traces = self.job(2, support.program("actor", "zones:a"), flags=())
        for rank, trace in enumerate(traces):
            info = self.info(trace)
            self.assertEqual((info["files"][0]["rank"], info["files"][0]["host"]), (rank, os.uname().nodename))
            self.assertEqual({fact["key"]: fact["value"] for fact in info["facts"]}, {"mpi.size": "2"})

    def test_one_trace_for_the_job_and_nothing_of_its_scripts(self):
        script = ["sh", "-c", 'ls >/dev/null && "$@"; true', "sh", support.program("mpi_collectives")]
        record = [support.ZONELINE, "record", "--mpi", "-o", "all.zlt"]
        self.assertNotIn("zoneline:", self.execute(support.OFFLINE, record, self.mpirun(3), script, env=self.env).stderr)
        info = self.info("all.zlt")
        self.assertEqual([process["name"] for process in info["processes"]], ["mpi_collectives"] * 3)
        self.assertCountEqual([fact["value"] for fact in info["facts"] if fact["key"] == "mpi.rank"], "012")
        self.assertTrue(all(send.time <= receive.time for send, receive in self.pairs(["all.zlt"])))

    def test_an_aborted_job_shows_where(self):
        traces = self.job(3, support.program("mpi_collectives", "abort"), status=None)
        self.assertNotEqual(self.ran.returncode, 0)
        for trace in traces:
            self.wait_until(lambda trace=trace: not self.info(trace)["files"][0]["growing"], "the writer is done")
            self.assertFalse(self.stats(trace)["truncated"])
            self.assertEqual(self.counts(trace)["MPI_Barrier"], 3)
        self.assertEqual(self.zones(traces[2])["MPI_Abort"]["unfinished"], 1)

    def test_fortran(self):
        self.require("mpifort")
        (self.dir / "ring.f90").write_text(FORTRAN)
        self.execute("mpifort", "ring.f90", "-o", "ring")
        pairs = [(send.call, send.bytes, send.rank, got.call, got.rank) for send, got in self.pairs(self.job(2, "./ring"))]
        self.assertEqual(pairs, [("MPI_Send", 12, 1, "MPI_Wait", 0), ("MPI_Send", 12, 0, "MPI_Wait", 1)])

    def test_an_interpreter_that_loads_mpi_later(self):
        (self.dir / "extension.c").write_text(EXTENSION)
        self.execute("mpicc", "-shared", "-fPIC", "extension.c", "-o", "extension.so")
        traces = self.job(2, "python3", "-c", "import ctypes; exit(ctypes.CDLL('./extension.so').run())")
        self.assertEqual([send.call for send, _ in self.pairs(traces)], ["MPI_Barrier"] * 2)

    def test_another_mpi_library_is_left_alone(self):
        stand_in = self.compile("int MPI_Init(int *count, char ***words) { return 42; }", "-shared", "-fPIC", runtime="off")
        program = self.compile("int MPI_Init(int *, char ***); int main(void) { return MPI_Init(0, 0); }", stand_in, runtime="off")
        self.collect("mpi", program, status=42)
        self.assertRegex(self.recorded.stderr, "not recorded: Zoneline was built for libmpi")

    def test_without_the_collector_the_package_is_named(self):
        (self.dir / "bin").mkdir()
        alone = shutil.copy(support.ZONELINE, self.dir / "bin")
        self.assertIn("libopenmpi-dev", self.execute(alone, "record", "--mpi", "true", status=125).stderr)
