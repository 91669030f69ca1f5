"""The export command, and its tables and folded stacks."""

import csv
import json
import re
import resource
import sqlite3

import exported
import support
from exported import AWKWARD
from scripted import Script, pick

FORMATS = ["chrome", "perfetto", "csv", "sqlite", "folded", "zlt"]


class Command(exported.TestCase):
    def setUp(self):
        super().setUp()
        self.trace = exported.tangle(1).write(self)

    def refusal(self, *arguments, **options):
        before = {path: path.read_bytes() for path in self.dir.iterdir()}
        said = self.zoneline("export", *arguments, status=2, **options).stderr
        self.assertEqual({path: path.read_bytes() for path in self.dir.iterdir()}, before)
        return said

    def test_bad_usage_names_its_cause(self):
        self.assertIn("-o", self.refusal(self.trace, "--format", "csv"))
        self.assertIn("--format", self.refusal(self.trace, "-o", "out"))
        self.assertIn("perfetto", self.refusal(self.trace, "-o", "out", "--format", "perfeto"))
        self.assertIn("--for-tracy", self.refusal(self.trace, "-o", "out.csv", "--for-tracy"))
        self.assertIn("regular file", self.refusal(self.trace, "-o", "-", "--format", "sqlite"))
        self.assertIn("missing.zlt", self.refusal("missing.zlt", "-o", "out.csv"))

    def test_no_input_is_overwritten(self):
        (self.dir / "alias.zlt").symlink_to(self.trace)
        self.assertIn("also an input", self.refusal(self.trace, "-o", "alias.zlt"))

    def test_a_failed_write_leaves_the_old_file(self):
        (self.dir / "out").write_text("old")
        for format in FORMATS:
            with self.subTest(format):
                said = self.refusal(
                    *(self.trace, "-o", "out", "--format", format),
                    preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)),
                )
                self.assertRegex(said, "out: .*(too large|I/O error)")

    def test_a_damaged_trace_leaves_no_file(self):
        content = bytearray(self.trace.read_bytes())
        content[len(content) // 2] ^= 1
        self.trace.write_bytes(content)
        for format in FORMATS:
            self.assertIn(self.trace.name, self.refusal(self.trace, "-o", "out", "--format", format))

    def test_the_suffix_chooses_and_losses_are_told(self):
        said = self.zoneline("export", self.trace, "-o", "out.CSV").stderr
        self.assertIn("lost while recording", said)
        piped = self.zoneline("export", self.trace, "-o", "-", "--format", "csv").stdout
        self.assertEqual((self.dir / "out.CSV").read_text(), piped)


class Csv(exported.TestCase):
    def rows(self, trace, *flags):
        with self.export(trace, "csv", flags).open(newline="", encoding="utf-8") as file:
            return list(csv.DictReader(file, strict=True))

    def test_everything_is_there(self):
        rows = self.rows(exported.everything().write(self))
        named = {row["name"]: row for row in rows if row["kind"] == "zone"}
        outer = named["outer"]
        self.assertEqual(
            pick([outer], "domain", "file", "line", "thread", "duration_ns", "self_ns", "value", "text"),
            [("engine", "src/a.c", "7", "main", "1000", "809", "-5", "'=1+1 \ufffd")],
        )
        self.assertEqual(json.loads(outer["args"]), {"text": "shadowed", "big": str(2**64 - 1), "ratio": 0.25})
        self.assertEqual(named[AWKWARD]["parent_id"], outer["id"])
        self.assertEqual(pick([named["fetch"]], "duration_ns", "active_ns", "task"), [("1730", "120", "1")])
        self.assertEqual(pick([named["open"]], "duration_ns", "unfinished"), [("", "true")])
        plotted = [row["value"] for row in rows if row["kind"] == "plot"]
        self.assertEqual(plotted, ["1.5", "NaN", "Infinity", "'-Infinity", "-3"])
        self.assertLessEqual({"mark", "message", "flow", "send", "loss", "task_suspend"}, set(pick(rows, "kind")))

    def test_it_holds_what_stats_counts(self):
        trace = exported.tangle(2).write(self)
        for flags in ([], ["--from", "20us", "--to", "60us", "--thread", "t1"], ["--name", "[ar]"]):
            spans = [row for row in self.rows(trace, *flags) if row["id"]]
            found = [(row["name"], int(row["start_ns"]), json.loads(row["duration_ns"] or "null")) for row in spans]
            self.assertEqual(sorted(found, key=repr), self.listed(trace, flags))


class Sqlite(exported.TestCase):
    def connect(self, script):
        self.trace = script.write(self)
        database = sqlite3.connect(self.export(self.trace, "sqlite"))
        self.addCleanup(database.close)
        self.assertEqual(database.execute("pragma foreign_key_check").fetchall(), [])
        return database

    def test_the_documented_queries(self):
        database = self.connect(exported.everything())
        page = (support.SOURCE / "docs" / "export.md").read_text()
        queries = re.search(r"```sql\n(.*?)```", page, re.S)[1].split(";")[:-1]
        totals, parents, arguments, flows, plots = (database.execute(query).fetchall() for query in queries)
        self.assertEqual(totals[0], ("fetch", 1, 1730, 120))
        self.assertEqual(parents, [("outer", AWKWARD, 101), ("outer", "empty", 0)])
        self.assertEqual(arguments, [("outer", 1000, 0.25)])
        self.assertEqual(flows, [("77", 2, 2100)])
        self.assertEqual(plots[0], (2100, 1.5))
        self.assertEqual([str(value) for _, value in plots[1:]], ["NaN", "inf", "-inf", "-3.0"])
        for (table,) in database.execute("select name from sqlite_master where type = 'table'").fetchall():
            columns = [f"`{column[1]}`" for column in database.execute(f"pragma table_info({table})")]
            self.assertIn(f"| `{table}` | {', '.join(columns)} |", page)

    def test_sums_equal_stats(self):
        rows = self.connect(exported.tangle(3)).execute(
            "select name, count(duration_ns), sum(unfinished), total(total_ns), total(self_ns) from zones group by 1"
        )
        expected = pick(self.stats(self.trace)["zones"], "name", "count", "unfinished", "total_ns", "self_ns")
        self.assertEqual(rows.fetchall(), sorted(expected))

    def test_text_stays_text(self):
        script, name = Script(), "'); drop table spans; --"
        script.thread(name).zone(name, 1, 2)
        self.assertEqual(self.connect(script).execute("select name, thread from zones").fetchall(), [(name, name)])


class Folded(exported.TestCase):
    def test_names_cannot_break_the_format(self):
        script = Script()
        main = script.thread()
        main.begin("a;b\nc", 0, domain="net")
        main.zone("worker 12", 10, 30)
        main.zone("", 30, 35)
        main.zone("worker 12", 40, 50)
        main.end(100)
        lines = self.export(script.write(self), "folded").read_text().splitlines()
        self.assertEqual(lines, ["net:a:b c 65", "net:a:b c;worker_12 30", "net:a:b c;(unnamed) 5"])

    def test_it_adds_up_to_self_time(self):
        trace = exported.tangle(4).write(self)
        lines = self.export(trace, "folded").read_text().splitlines()
        rows = self.stats(trace, "--kind", "zone")["zones"]
        self.assertEqual(sum(int(line.split()[-1]) for line in lines), sum(pick(rows, "self_ns")))
