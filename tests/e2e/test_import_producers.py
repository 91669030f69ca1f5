"""Files that real programs write during the test give the same counts and durations as in Perfetto's reader."""

import collections

import chrome_json
import perfetto
import support
from chrome_json import event, zone

# Perfetto makes a slice of each instant too, and marks an unfinished one with a duration of -1.
SLICES = """
    select coalesce(category, '') as domain, coalesce(name, '') as name, sum(dur >= 0) as count,
           sum(dur < 0) as unfinished, sum(max(dur, 0)) as sum, max(dur) as longest
    from slice group by 1, 2"""

Figures = collections.namedtuple("Figures", "count unfinished sum longest")

RECURSIVE_PROGRAM = """
    int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
    int main(void) { return fibonacci(15) != 610; }
"""

NODE_PROGRAM = """
    console.time("everything");
    for (let i = 0; i < 20; i++) require("fs").readFile(process.execPath + ".absent", () => setTimeout(() => {}, i));
    for (let i = 0; i < 20; i++) require("fs").statSync(".");
    console.count("ticks");
    setTimeout(() => console.timeEnd("everything"), 30);
"""


class Producers(support.TestCase):
    def ours(self, stats):
        figures = collections.defaultdict(lambda: Figures(0, 0, 0, -1))

        def add(row, count, unfinished=0, total=0, longest=0):
            old = figures[row["domain"], row["name"]]
            figures[row["domain"], row["name"]] = Figures(
                old.count + count, old.unfinished + unfinished, old.sum + total, max(old.longest, longest)
            )

        for row in stats["zones"]:
            longest = row["max_ns"] if row["count"] else -1
            add(row, row["count"], row["unfinished"], (row["mean_ns"] or 0) * row["count"], longest)
        for row in stats["marks"]:
            add(row, row["count"])
        return figures

    def compare(self, path, *expected_names, slack=0):
        """`slack` is how many nanoseconds of a duration Perfetto's doubles may lose."""
        stats = self.stats(path)
        self.assertEqual((stats["lost_events"], stats["truncated"]), (0, False))
        ours = self.ours(stats)
        (rows,) = perfetto.query(self, path, SLICES)
        theirs = {(row.pop("domain"), row.pop("name")): Figures(**row) for row in rows}
        self.assertLessEqual(set(expected_names), {name for _, name in ours})
        self.assertEqual({key: figures[:2] for key, figures in ours.items()}, {key: f[:2] for key, f in theirs.items()})
        for key, figures in theirs.items():
            self.assertAlmostEqual(ours[key].longest, figures.longest, delta=slack, msg=key)
            # Our sum comes from a mean that is rounded to the nanosecond.
            self.assertAlmostEqual(ours[key].sum, figures.sum, delta=(slack + 0.5) * figures.count, msg=key)

    def test_clang(self):
        self.require(support.CLANG_CXX)
        (self.dir / "unit.cpp").write_text("#include <vector>\nstd::vector<int> f() { return {1, 2}; }\n")
        self.execute(support.CLANG_CXX, "-O1", "-ftime-trace", "-ftime-trace-granularity=10", "-c", "unit.cpp")
        self.compare(self.dir / "unit.json", "Frontend", "InstantiateClass", "Total Frontend")

    def test_cmake(self):
        (self.dir / "CMakeLists.txt").write_text(
            "cmake_minimum_required(VERSION 4.4)\nproject(sample NONE)\ninclude(FindPackageHandleStandardArgs)\n"
            "foreach(i RANGE 200)\n  math(EXPR j ${i}*2)\nendforeach()\n"
        )
        self.execute(support.CMAKE, "-B", "out", "--profiling-format=google-trace", "--profiling-output=cmake.json")
        self.compare(self.dir / "cmake.json", "project", "math")

    def test_node(self):
        self.require("node")
        categories = "v8,node,node.async_hooks,node.fs.sync,node.console"
        self.execute("node", "--trace-event-categories", categories, "-e", NODE_PROGRAM)
        self.compare(self.dir / "node_trace.1.log", "fs.sync.stat", "Timeout", "time::everything")

    def test_uftrace(self):
        self.require("uftrace")
        (self.dir / "program.c").write_text(RECURSIVE_PROGRAM)
        self.execute(support.CC, "-pg", "program.c", "-o", "program")
        self.execute(support.OFFLINE, "uftrace", "record", "--no-event", "./program")
        (self.dir / "uftrace.json").write_text(self.execute("uftrace", "dump", "--chrome").stdout)
        self.compare(self.dir / "uftrace.json", "main", "fibonacci", slack=2)
        self.assertEqual(self.counts("uftrace.json")["fibonacci"], 1973)

    def test_chromium(self):
        self.require("chromium")
        self.execute(
            support.OFFLINE,
            ["chromium", "--headless", "--no-sandbox", "--disable-gpu", f"--user-data-dir={self.dir}/profile"],
            ["--trace-startup=devtools.timeline,v8,loading", "--trace-startup-format=json"],
            [f"--trace-startup-file={self.dir}/chromium.json", "--trace-startup-duration=0"],
            ["--dump-dom", "data:text/html,<script>performance.mark('here')</script>"],
            env={"HOME": self.dir},
        )
        self.compare(self.dir / "chromium.json", "ParseHTML")


class Differences(chrome_json.TestCase):
    def test_perfetto_differs_as_the_docs_say(self):
        events = [zone("a", 0, 10), zone("overlapping", 5, 10), zone("late", 1790000000000000.25, 1.001)]
        events += [event("B", "misnamed", 0, tid=2), event("E", "other", 3, tid=2), event("X", "no duration", 0, tid=3)]
        events += [event("S", "legacy", 0, id=1, cat="c"), event("F", "legacy", 2, id=1, cat="c")]
        (theirs,) = perfetto.query(self, self.write(events), "select name, dur, depth from slice order by name")
        self.assertEqual(
            [tuple(row.values()) for row in theirs],
            [("a", 10_000, 0), ("late", 1000, 0), ("misnamed", -1, 0), ("overlapping", 10_000, 1)],
        )
        ours = {name: (row["total_ns"], row["self_ns"]) for name, row in self.zones(self.write(events)).items()}
        expected = {"a": 10_000, "late": 1001, "misnamed": 3000, "overlapping": 10_000, "no duration": 0, "legacy": 2000}
        self.assertEqual(ours, {name: (duration, duration) for name, duration in expected.items()})
