"""Chrome JSON as it is saved, cut and damaged, and the files that `zoneline import` writes."""

import fcntl
import gzip
import json
import os
import signal
import subprocess

import chrome_json
import support
from chrome_json import event, zone

A, B = json.dumps(zone("a", 0, 1)), json.dumps(zone("b", 2, 1))
BOTH = {"a": 1, "b": 1}


class Reading(chrome_json.TestCase):
    def test_forms_that_are_complete(self):
        forms = {
            f"\ufeff [{A},\r\n{B}]\r\n": {},
            f"[{A},{{}},/* note */{B},{{}}]": {},
            f'{{"before":[{A}],"traceEvents":[{A},{B}],"after":{{"traceEvents":[{A}]}}}}': {},
            gzip.compress(f"[{A},".encode()) + gzip.compress(f"{B}]".encode()): {},
            f"[{A},{B},\n": {"unclosed": 1},
            f"[{A},{B}": {"unclosed": 1},
            f'{{"traceEvents":[{A},{B}],"other': {"unclosed": 1},
            f'{{"traceEvents":[,{A}\n{B},],"samples":[{{"ts":1}}],"systemTraceEvents":""}}': {"commas": 3, "sections": 1},
            f'[{A},{{"ph":"P","ts":1}},{B}]': {"other_phases": 1},
        }
        for content, notes in forms.items():
            with self.subTest(content):
                path = self.write(content, suffix="")
                self.assertEqual((self.counts(path), self.notes(path)), (BOTH, notes))
                self.zoneline("check", "--zone=a", path)

    def test_a_cut_file_gives_its_whole_events_and_fails_a_check(self):
        whole = f"[{A},{B},{A}]"
        for content in (whole[:-2], whole[:-30], f'{{"traceEvents":[{A},{B},', gzip.compress(f"[{A},{B}]".encode())[:-4]):
            with self.subTest(content):
                path, trace = self.write(content), self.new_path(".zlt")
                self.assertIn("truncated", self.zoneline("import", path, "-o", trace).stderr)
                for source in (path, trace):
                    self.assertEqual((self.counts(source), self.stats(source)["truncated"]), (BOTH, True))
                    self.zoneline("check", "--zone=a", source, status=1)

    def test_invalid_events_are_lost_and_said_so(self):
        bad = [event("X", "c"), zone("c", "soon", 1), zone("c", 0, -3), zone("c", 1e30, 1), event("b", "c", 0), {"ts": 1}, 5, [{}]]
        path = self.write([zone("a", 0, 1), *bad, zone("b", 2, 1)])
        self.assertEqual((self.counts(path), self.stats(path)["lost_events"], self.notes(path)), (BOTH, 8, {"invalid": 8}))
        self.assertIn(f"{path}: skipped 8 events with a missing or invalid", self.zoneline("stats", path).stderr)
        self.zoneline("check", "--zone=a", path, status=1)

    def test_what_python_writes_for_odd_numbers(self):
        """The file is longer than one piece of the parser's input."""
        odd = {"list": [float("nan"), float("-inf")], "x": float("inf"), "after": 1}
        events = [zone("a", i, 1, args=odd) for i in range(12_000)]
        self.assertEqual(self.counts(self.write(events)), {"a": 12_000})
        ((arguments,),) = self.listed(events[:1], "args")
        self.assertEqual((arguments["list"], arguments["after"]), ("[NaN,-Infinity]", 1))

    def test_bad_bytes_in_a_name_are_replaced(self):
        path = self.write(b'[{"ph":"X","ts":0,"dur":1,"name":"\xff\\u0000\\ud83d\\ude00<T>"}]')
        self.assertEqual(self.counts(path), {"\ufffd\ufffd😀<T>": 1})

    def test_what_cannot_be_read_names_the_cause(self):
        damaged = bytearray(gzip.compress(f"[{A}]".encode()))
        damaged[-6] ^= 1
        causes = {
            f"[{A},{{'ph':1}}]": f"not valid JSON at byte {len(A) + 4}",
            f"[{A}][{B}]": "trailing garbage",
            f"{A}\n{B}\n": "must stand in a list",
            '{"name":"package"}': "no list named traceEvents",
            '[{"name":"a"}]': "no element of its list",
            f"[{A}]".encode("utf-16"): "UTF-16",
            bytes(damaged): "gzip data is damaged",
            gzip.compress(b""): "empty",
            "[" * 1000: "deeper than the limit of 127",
            gzip.compress(b'["' + b"x" * (34 << 20), 1): "longer than the limit of 32 MiB",
        }
        for content, cause in causes.items():
            with self.subTest(cause):
                path = self.write(content)
                self.assertRegex(self.zoneline("stats", path, status=2).stderr, f"{path}: .*{cause}")

    def test_every_reading_command_takes_it(self):
        path = self.write(gzip.compress(f"[{A},{B}]".encode()), ".json.gz")
        for command in ("info", "stats", "tasks", "flows", "locks", "memory"):
            self.assertIs(self.report(command, path)["truncated"], False)

    def test_many_files_line_up_and_leave_nothing_behind(self):
        paths = [self.write({"traceEvents": [zone("a", 0, 1)], "beginningOfTime": 1790 * 10**12 + i}) for i in range(40)]
        scratch = self.new_path()
        scratch.mkdir()
        few_descriptors = ["sh", "-c", 'ulimit -Sn 30 && exec "$@"', "sh", support.ZONELINE]
        result = self.execute(few_descriptors, "stats", "--list", "--format=json", paths, env={"TMPDIR": scratch})
        self.assertEqual(sorted(row["start_ns"] for row in json.loads(result.stdout)["events"]), list(range(0, 40_000, 1000)))
        self.assertEqual(list(scratch.iterdir()), [])
        self.assertIn("TMPDIR", self.zoneline("stats", paths[0], env={"TMPDIR": scratch / "absent"}, status=2).stderr)

    def test_a_file_without_a_date_is_as_old_as_its_last_change(self):
        older, path = self.write("", ".stamp"), self.write(f"[{A}]")
        os.utime(older, (1.7e9, 1.7e9))
        self.assertIsNone(self.info(path)["files"][0]["started"])
        self.zoneline("check", "--zone=a", "--newer-than", older, path)
        os.utime(path, (1.6e9, 1.6e9))
        self.assertNotEqual(self.zoneline("check", "--zone=a", "--newer-than", older, path, status=None).returncode, 0)


class Writing(chrome_json.TestCase):
    def test_it_reads_a_pipe_and_keeps_what_it_repaired(self):
        result = self.zoneline("import", "-", "-o", "out.zlt", input=f"[{A},{B},]")
        self.assertIn("mended 1 stray or missing comma", result.stderr)
        self.assertEqual((self.counts("out.zlt"), self.notes("out.zlt")), (BOTH, {"commas": 1}))
        self.assertIn("a Zoneline trace already", self.zoneline("import", "out.zlt", "-o", "again.zlt", status=2).stderr)

    def test_it_never_replaces_its_input_or_a_running_recording(self):
        path, busy = self.write(f"[{A}]"), self.write("recording")
        (self.dir / "link").symlink_to(path)
        self.assertIn("also an input", self.zoneline("import", path, "-o", "link", status=2).stderr)
        with busy.open() as held:
            fcntl.flock(held, fcntl.LOCK_EX)
            self.assertIn("still writing", self.zoneline("import", path, "-o", busy, status=2).stderr)
        self.assertEqual((path.read_text(), busy.read_text()), (f"[{A}]", "recording"))

    def test_a_failure_leaves_the_old_file_and_nothing_else(self):
        bad, good, old = self.write(f"[{A},oops]"), self.write([zone(f"z{i}", i, 1) for i in range(3000)]), self.write("old")
        self.zoneline("import", bad, "-o", old, status=2)
        full = self.execute("sh", "-c", 'ulimit -f 1 && exec "$@"', "sh", support.ZONELINE, "import", good, "-o", old, status=2)
        self.assertIn("File too large", full.stderr)
        self.assertEqual((set(self.dir.iterdir()), old.read_text()), ({bad, good, old}, "old"))

    def test_an_interruption_leaves_nothing(self):
        # A shell starts background jobs with SIGINT ignored, and the tests may be one.
        hears_it = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
        process = self.start(support.ZONELINE, "import", "-", "-o", "out.zlt", stdin=subprocess.PIPE, **hears_it)
        self.wait_until(lambda: list(self.dir.iterdir()), "the import has begun")
        process.send_signal(signal.SIGINT)
        self.assertEqual((process.wait(support.TIMEOUT), list(self.dir.iterdir())), (-signal.SIGINT, []))
