"""The collectors on other people's programs, against Nsight Systems, and from an installed tree."""

import contextlib
import os
import shutil
import sqlite3
from collections import Counter

import collected
import support

PYTHON = support.CONDA / "bin" / "python"

PYTHON_NVTX = """
import nvtx, threading

@nvtx.annotate(color="red", domain="python", category="sums")
def work(n):
    return sum(range(n))

def loop():
    for n in range(50):
        with nvtx.annotate("step", payload=n):
            work(n)

handle = nvtx.start_range("all", domain="python")
threads = [threading.Thread(target=loop) for _ in range(3)]
[thread.start() for thread in threads]
[thread.join() for thread in threads]
nvtx.mark("done")
nvtx.end_range(handle)
"""

PYTHON_ITT = """
import ittapi

@ittapi.task(domain="python")
def work():
    pass

for _ in range(20):
    with ittapi.task("step", domain="python"):
        work()
with ittapi.overlapped_task("overlapped", domain="python"), ittapi.event("event"):
    pass
"""

WRAPPER = """
#include <nvtx3/nvtx3.hpp>
struct tag { static constexpr char const *name{"wrapper"}; };
static void work() { NVTX3_FUNC_RANGE_IN(tag); }
int main() {
    nvtx3::unique_range_in<tag> all{"all"};
    nvtx3::named_category_in<tag> category{1, "steps"};
    for (int i = 0; i < 25; i++) {
        nvtx3::scoped_range step{"step"};
        nvtx3::scoped_range_in<tag> inner{"inner", nvtx3::rgb{1, 2, 3}, nvtx3::payload{i}, category};
        work();
    }
    nvtx3::mark("done");
}
"""

TBB = """
#define TBB_USE_PROFILING_TOOLS 2
#include <tbb/parallel_for.h>
int main() {
    for (int i = 0; i < 5; i++)
        tbb::parallel_for(0, 1000, [](int) { for (volatile int k = 0; k < 1000; k = k + 1); });
}
"""

DNNL = """
#include <dnnl.hpp>
int main() {
    using namespace dnnl;
    engine cpu(engine::kind::cpu, 0);
    stream queue(cpu);
    memory::desc shape({64}, memory::data_type::f32, memory::format_tag::a);
    float from[64] = {}, to[64];
    memory source(shape, cpu, from), target(shape, cpu, to);
    for (int i = 0; i < 7; i++)
        reorder(source, target).execute(queue, source, target);
    queue.wait();
}
"""

OPENMP = """
int main(void) {
    int total = 0;
    for (int i = 0; i < 9; i++) {
#pragma omp parallel num_threads(2)
#pragma omp critical
        total++;
    }
    return total != 18;
}
"""


class Programs(collected.TestCase):
    def python(self, script):
        if not PYTHON.exists():
            self.skipTest("conda-forge's packages are not installed")
        (self.dir / "script.py").write_text(script)
        return [PYTHON, "-I", "script.py"]

    def wrapper(self):
        self.collect("nvtx", "true")
        return self.compile(WRAPPER, f"-I{support.NVTX_INCLUDE}", cxx=True, runtime="off")

    def test_pythons_nvtx(self):
        trace = self.collect("nvtx", self.python(PYTHON_NVTX))
        expected = {("zone", "python", "work"): 150, ("zone", "", "step"): 150}
        self.assertEqual(self.rows(trace), {**expected, ("range", "python", "all"): 1, ("mark", "", "done"): 1})
        zones = self.listed(trace)
        self.assertEqual((zones["step"]["args"], zones["work"]["args"]), ({"payload": 49}, {"category": "sums"}))
        self.assertEqual(zones["work"]["color"], "#ff0000")

    def test_pythons_ittapi(self):
        trace = self.collect("itt", self.python(PYTHON_ITT))
        expected = {("zone", "python", "work"): 20, ("zone", "python", "step"): 20}
        self.assertEqual(self.rows(trace), {**expected, ("range", "python", "overlapped"): 1, ("range", "", "event"): 1})

    def test_nvidias_cxx_wrapper(self):
        trace = self.collect("nvtx", self.wrapper())
        self.assertEqual(self.counts(trace), {"all": 1, "step": 25, "inner": 25, "work": 25})
        inner = self.listed(trace)["inner"]
        self.assertEqual((inner["domain"], inner["color"]), ("wrapper", "#010203"))
        self.assertEqual(inner["args"], {"category": "steps", "payload": 24})

    def test_onetbb(self):
        trace = self.collect("itt", self.compile(TBB, "-ltbb", cxx=True, runtime="off"))
        self.assertGreaterEqual(self.counts(trace)["tbb_parallel_for"], 5)

    def test_onednn(self):
        trace = self.collect("itt", self.compile(DNNL, "-ldnnl", cxx=True, runtime="off"), env={"OMP_NUM_THREADS": 1})
        self.assertEqual(self.counts(trace), {"reorder": 7})

    def test_libomp(self):
        self.require(support.CLANG)
        (self.dir / "openmp.c").write_text(OPENMP)
        self.execute(support.CLANG, "-g", "-fopenmp", "openmp.c", "-o", "openmp")
        trace = self.collect("itt", "./openmp")
        frames = [count for (kind, _, name), count in self.rows(trace).items() if kind == "frame" and "omp$parallel" in name]
        self.assertEqual(frames, [9])
        locks = self.report("locks", trace)["locks"]
        (critical,) = (row for row in locks if "openmp.c;main;6;" in row["lock"])
        self.assertGreaterEqual(critical["acquisitions"], 18)

    def under_nsys(self, command):
        """Counts as `rows` gives them, from Nsight Systems' own tables."""
        report = self.new_path()
        options = ["-t", "nvtx", "--sample=none", "--cpuctxsw=none", "--export=sqlite", "-o", report]
        env = {"HOME": self.dir, "TMPDIR": self.dir, "NSYS_NVTX_PROFILER_REGISTER_ONLY": 0}
        self.execute(support.OFFLINE, support.NSYS, "profile", options, command, env=env)
        kinds, domain_created = {34: "mark", 59: "zone", 60: "range"}, 75
        query = "select eventType, domainId, coalesce(text, value) from NVTX_EVENTS left join StringIds on id = textId"
        with contextlib.closing(sqlite3.connect(f"{report}.sqlite")) as database:
            events = database.execute(query).fetchall()
        domains = {domain: text for kind, domain, text in events if kind == domain_created}
        return dict(Counter((kinds[kind], domains.get(domain, ""), text) for kind, domain, text in events if kind in kinds))

    def test_counts_equal_those_of_nsys(self):
        if not os.path.exists(support.NSYS):
            self.skipTest("nsys is not installed")
        for command in self.wrapper(), self.python(PYTHON_NVTX):
            self.assertEqual(self.rows(self.collect("nvtx", command)), self.under_nsys(command))

    def test_an_installed_tree_that_was_moved(self):
        self.collect("nvtx", "true")
        self.collect("itt", "true")
        self.execute(support.CMAKE, "--install", support.BUILD, "--prefix", self.dir / "first")
        moved = shutil.move(self.dir / "first", self.dir / "moved")
        script = 'cd / && ldd "$INTEL_LIBITTNOTIFY64" && "$1" one && "$2" pauses'
        command = ["sh", "-c", script, "sh", support.program("nvtx_calls"), support.program("itt_calls")]
        result = self.execute(f"{moved}/bin/zoneline", "record", "--nvtx", "--itt", "-o", "moved.zlt", command)
        self.assertRegex(result.stdout, f"libzoneline.* => {moved}/")
        self.assertEqual(self.counts("moved.zlt"), {"one": 1, "around": 1, "resumed": 1})
