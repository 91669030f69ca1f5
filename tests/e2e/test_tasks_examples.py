"""The fiber and coroutine examples and the C++ task types, as built and with each compiler."""

import support
from scripted import pick

EXAMPLES = support.SOURCE / "examples"
CASES = "ready later destroyed failed overtaken inline declined transfer refused yields".split()


class Programs(support.TestCase):
    def builds(self, built, sources):
        """The project's own build of a program; then, without sanitizers, GCC's and Clang's at -O2."""
        yield built
        cxx = sources[0].suffix == ".cpp"
        for compiler in () if support.SANITIZE else ("g++", support.CLANG_CXX) if cxx else ("gcc", support.CLANG):
            self.require(compiler)
            output = self.new_path("." + compiler)
            common = ["-O2", "-pthread", f"-I{support.INCLUDE}", "-std=c++23" if cxx else "-std=gnu23"]
            self.execute(compiler, common, sources, "-o", output, support.LINK_FLAGS["shared"])
            yield output

    def each_trace(self, check, built, *sources):
        for program in self.builds(built, sources):
            with self.subTest(program=program.name):
                trace = self.record(program)
                info = self.info(trace)
                self.assertEqual((info["mistakes"], info["unfinished"]), ([], []))
                report = self.report("tasks", trace)
                self.assertEqual(sum(pick(report["tasks"], "unfinished")), 0)
                self.assertTrue(report["critical_path"]["complete"])
                check(trace, report, {row["name"]: row for row in report["tasks"]})

    def call_paths(self, trace):
        paths, stack = set(), []
        for depth, name in pick(self.stats(trace, "--tree")["tree"], "depth", "name"):
            stack[depth:] = [name]
            paths.add("/".join(stack))
        return paths

    def test_fibers(self):
        def check(trace, report, tasks):
            self.assertEqual(self.recorded.stdout, "sorted 262144 numbers\n")
            self.assertEqual(self.counts(trace), {"leaf": 32, "generate": 32, "qsort": 32, "halves": 31, "merge": 31})
            self.assertEqual(self.call_paths(trace), {"leaf", "leaf/generate", "leaf/qsort", "halves", "halves/merge"})
            self.assertEqual(pick([tasks["sort"]], "count", "phases", "migrations"), [(32, 64, 32)])
            self.assertEqual(pick([tasks["split"]], "count", "phases"), [(31, 93)])
            self.assertEqual(sorted(pick(report["workers"], "thread")), [f"worker {n}" for n in range(4)])
            for key in ("phases", "steals", "running_ns"):
                self.assertEqual(sum(pick(report["workers"], key)), sum(pick(report["tasks"], key)))
            path = report["critical_path"]
            self.assertEqual((report["path"][0]["id"], sum(pick(report["path"], "running_ns"))), ("1", path["span_ns"]))
            self.assertTrue(tasks["sort"]["max_running_ns"] < path["span_ns"] < path["work_ns"])
            graph = self.zoneline("tasks", trace, "--format", "dot").stdout
            self.assertEqual((graph.count('"create"'), graph.count('"future"')), (63, 62))

        self.each_trace(check, support.EXAMPLES / "fibers", *EXAMPLES.glob("fibers/*.c"))

    def test_coroutine_pipeline(self):
        def check(trace, report, tasks):
            self.assertEqual(self.recorded.stdout, "17984 primes\n")
            self.assertEqual(self.counts(trace), {"fill": 50, "test": 50, "add": 50, "filter all": 1, "count all": 1})
            self.assertEqual(
                self.call_paths(trace), {"fill", "filter all", "filter all/test", "count all", "count all/add"}
            )
            self.assertEqual(sorted(pick(report["tasks"], "name", "count")), [("count", 1), ("filter", 1), ("generate", 1)])
            for row in report["suspensions"]:
                self.assertEqual((row["reason"], row["count"]), ("empty channel", tasks[row["name"]]["phases"] - 1))
            self.assertEqual(self.zoneline("tasks", trace, "--format", "dot").stdout.count('"message ×51"'), 2)

        self.each_trace(check, support.EXAMPLES / "coroutines", EXAMPLES / "coroutines" / "pipeline.cpp")

    def test_every_way_through_a_co_await(self):
        def check(trace, report, tasks):
            names = [f"{kind} {case}" for kind in ("body", "promise") for case in CASES]
            self.assertEqual(self.counts(trace), {**dict.fromkeys(names, 1), "driver": 20, "helper": 2, "call": 2})
            self.assertEqual(self.call_paths(trace), {*names, "driver", "helper", "call"})
            expected = {name: (1 if "ready" in name else 2, 0) for name in names}
            for name in names:
                if name.split()[1] in ("later", "destroyed", "overtaken") or name == "promise yields":
                    expected[name] = (2, 1)
            expected.update({"helper": (2, 0), "never started": (0, 0), "annotated at length": (1, 0)})
            self.assertEqual({name: (row["phases"], row["migrations"]) for name, row in tasks.items()}, expected)
            self.assertEqual(set(pick(report["suspensions"], "reason")), {"why", "co_await", "co_yield"})

        self.each_trace(check, support.PROGRAMS / "tasks_cxx", support.SOURCE / "tests" / "programs" / "tasks_cxx.cpp")
