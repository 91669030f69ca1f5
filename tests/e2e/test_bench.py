"""The benchmark runs, and notices zones that did not arrive. Its timings are not judged, and no peer is started."""

import json
import os
import sys

import support

BACKENDS = ["none", "floor", "dormant", "zoneline"]


class Bench(support.TestCase):
    def bench(self, *arguments, build=support.BUILD, **options):
        script = [sys.executable, "-B", support.SOURCE / "bench" / "run.py", "--build", build]
        return self.execute(script, "--zones=6k", "--repeats=1", arguments, **options)

    def test_every_part_gives_its_figures(self):
        self.require("time")
        self.bench("--backends", ",".join(BACKENDS), "--threads=1,8", "--json=figures.json")
        figures = json.loads((self.dir / "figures.json").read_text())
        runs = {(row["workload"], row["threads"], row["backend"]): row["zones"] for row in figures["speed"]}
        workloads = ("empty", "request", "sites", "text", "task-switch", "task-zone")
        self.assertLessEqual({(w, t, b) for w in workloads for t in (1, 8) for b in BACKENDS}, set(runs))
        self.assertEqual({runs[workload, 8, "zoneline"] for workload in workloads}, {6000})
        self.assertEqual([row["zones"] for row in figures["memory"]], [6000, 60000])
        self.assertEqual([len(figures[part]) for part in ("stats", "start")], [1, 1])
        verdicts = {row["target"]: row["met"] for row in figures["targets"]}
        self.assertIsNotNone(verdicts["empty zone, against the floor"])
        self.assertIsNotNone(verdicts["sampled-out task, over no annotation"])
        self.assertIsNone(verdicts["file size, against Tracy's"])

    def test_missing_zones_fail_the_run(self):
        """The program without annotations stands in for one whose zones are lost."""
        (self.dir / "bench").mkdir()
        os.symlink(support.BUILD / "bin", self.dir / "bin")
        os.symlink(support.BUILD / "bench" / "build.ini", self.dir / "bench" / "build.ini")
        os.symlink(support.BUILD / "bench" / "bench_none", self.dir / "bench" / "bench_zoneline")
        result = self.bench("--backends=zoneline", "--parts=speed", "--workloads=empty", build=self.dir, status=1)
        self.assertIn("0 of 6,000 zones arrived", result.stdout)

    def test_an_unknown_name_is_refused(self):
        self.assertIn("there are empty", self.bench("--backends=none", "--workloads=full", status=2).stderr)
