"""Parquet files, read back by DuckDB."""

import json
import re
import resource
import sys

import exported
import support
from scripted import Script, pick

# In a process of its own, since conda-forge's library brings its own C++ runtime.
QUERY = """
import ctypes, json, sys
duckdb, database, connection = ctypes.CDLL(sys.argv[1]), ctypes.c_void_p(), ctypes.c_void_p()
result = ctypes.create_string_buffer(256)
duckdb.duckdb_result_error.restype = duckdb.duckdb_value_varchar.restype = ctypes.c_char_p
duckdb.duckdb_row_count.restype = duckdb.duckdb_column_count.restype = index = ctypes.c_uint64
duckdb.duckdb_column_name.restype = ctypes.c_char_p
assert not duckdb.duckdb_open(None, ctypes.byref(database)) and not duckdb.duckdb_connect(database, ctypes.byref(connection))
assert not duckdb.duckdb_query(connection, sys.argv[2].encode(), result), duckdb.duckdb_result_error(result)
columns = [index(column) for column in range(duckdb.duckdb_column_count(result))]
for row in range(duckdb.duckdb_row_count(result)):
    values = {duckdb.duckdb_column_name(result, at): duckdb.duckdb_value_varchar(result, at, index(row)) for at in columns}
    print(json.dumps({key.decode(): (value or b"").decode() for key, value in values.items()}))
"""


class Parquet(exported.TestCase):
    def setUp(self):
        super().setUp()
        if not (support.LIB / "zoneline" / "parquet.so").exists():
            self.skipTest("DuckDB is not installed")

    def query(self, sql):
        """Every value is text, and null is empty."""
        lines = self.execute(sys.executable, "-c", QUERY, support.DUCKDB, sql).stdout.split("\n")
        return [json.loads(line) for line in lines if line]

    def test_rows_are_those_of_the_csv(self):
        trace = exported.everything().write(self)
        self.zoneline("export", trace, "-o", "it's; here.parquet")
        run, *rows = self.query("from 'it''s; here.parquet'")
        facts = {"lost_events": 9, "stalled_ns": 20, "truncated": False, "sample_rate": 1}
        self.assertEqual((run["kind"], json.loads(run["args"])), ("run", facts))
        lines = self.csv("export", trace, "-o", "-")
        keys = [key for key in lines[0] if key not in ("value", "text")]
        self.assertEqual(pick(rows, *keys), pick(lines, *keys))
        self.assertEqual(pick([row for row in rows if row["name"] == "outer"], "value", "text"), [("-5", "=1+1 \ufffd")])
        self.assertEqual([row["sample"] for row in rows if row["kind"] == "plot"], ["1.5", "nan", "inf", "-inf", "-3.0"])

    def test_the_documented_columns_and_query(self):
        folder = self.dir / "run"
        folder.mkdir()
        for seed in range(3):
            exported.tangle(seed, 6000).write(self).rename(folder / f"{seed}.zlt")
        self.zoneline("export", folder, "--format", "parquet", "-o", "tables")
        self.assertEqual(sorted(path.name for path in (self.dir / "tables").iterdir()), [f"{seed}.parquet" for seed in range(3)])
        manual = (support.SOURCE / "docs" / "export.md").read_text().split("\n## Parquet\n")[1].split("\n## ")[0]
        documented = {name for cell in re.findall(r"^\| (`.*?) \|", manual, re.M) for name in re.findall("`(.*?)`", cell)}
        shared = set(self.csv("export", folder / "0.zlt", "-o", "-")[0])
        self.assertEqual(set(self.query("from 'tables/0.parquet' limit 1")[0]), shared | documented)
        keys = ["kind", "domain", "name", "count", "total_ns", "active_ns", "self_ns"]
        expected = [tuple(map(str, row)) for row in pick(self.stats(folder)["zones"], *keys)]
        self.assert_same_items(pick(self.query(manual.split("```sql")[1].split("```")[0]), *keys), expected)

    def test_each_rank_converts_its_own(self):
        for rank in range(2):
            script = Script(10**18 + rank, rank=rank, host=f"node{rank}")
            script.thread().zone(b"bad \xff name", 5, 9)
            self.zoneline("export", script.write(self).rename(self.dir / f"{rank}.zlt"), "--format", "parquet", "-o", "tables/")
        self.assertEqual(
            pick(self.query("from 'tables/*.parquet' where kind = 'zone' order by rank"), "rank", "host", "origin_ns", "name"),
            [(str(rank), f"node{rank}", str(10**18 + rank), "bad \ufffd name") for rank in range(2)],
        )

    def test_failures_are_named_and_leave_no_part(self):
        trace = exported.tangle(1, 9000).write(self)
        (self.dir / "damaged.zlt").write_bytes(b"not a trace")
        said = self.zoneline("export", "damaged.zlt", trace, "--format", "parquet", "-o", "tables", status=2).stderr
        self.assertIn("damaged.zlt", said)
        self.assertEqual([path.name for path in (self.dir / "tables").iterdir()], [f"{trace.stem}.parquet"])
        self.assertIn("would both become", self.zoneline("export", trace, trace, "-f", "parquet", "-o", "twice", status=2).stderr)
        self.assertIn("regular file", self.zoneline("export", trace, "-f", "parquet", "-o", "-", status=2).stderr)
        before = set(self.dir.iterdir())
        small = lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
        self.assertIn("too large", self.zoneline("export", trace, "-o", "out.parquet", status=2, preexec_fn=small).stderr)
        self.assertEqual(set(self.dir.iterdir()), before)
