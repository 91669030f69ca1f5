"""What all commands share: help, unreadable input, warnings, and users' text in each output format."""

import json
import re
import unicodedata

import scripted
from scripted import Script, pick

HOSTILE = "red\x1b[31m\x1b]0;title\x07 \x9b2J\u202eright\x07\x7f\nnext"


def named(*names):
    script = Script()
    main = script.thread()
    for i, name in enumerate(names):
        main.zone(name, 100 * i, 100 * i + 99 - i)
    return script


def display_width(text):
    return sum(2 if unicodedata.east_asian_width(c) == "W" else 0 if unicodedata.combining(c) else 1 for c in text)


class Commands(scripted.TestCase):
    def test_every_command_has_help_with_examples(self):
        overview = self.zoneline("help").stdout
        self.assertEqual(self.zoneline("--help").stdout, overview)
        self.assertEqual(self.zoneline(status=2).stderr, overview)
        commands = re.findall(r"^  (\w+) ", overview.split("Commands:")[1].split("\n\n")[0], re.MULTILINE)
        self.assertLessEqual({"stats", "info"}, set(commands))
        for command in commands:
            text = self.zoneline(command, "--help").stdout
            self.assertRegex(text, rf"(?s)Usage: zoneline {command} .*Examples:.*zoneline {command}")
            self.assertEqual(self.zoneline("help", command).stdout, text)

    def test_version_and_misspellings(self):
        self.assertRegex(self.zoneline("--version").stdout, r"^zoneline \d+\.\d+\.\d+\n$")
        self.assertIn("did you mean 'stats'?", self.zoneline("stast", status=2).stderr)
        self.assertIn("'zoneline help' lists them", self.zoneline("frobnicate", status=2).stderr)

    def test_unreadable_input(self):
        (self.dir / "text.zlt").write_text("not a trace, though long enough to be taken for one\n" * 10)
        (self.dir / "empty.zlt").touch()
        (self.dir / "folder").mkdir()
        for command in ["stats", "info"]:
            self.assertIn("name a trace file", self.zoneline(command, status=2).stderr)
            for name in ["missing.zlt", "text.zlt", "empty.zlt", "folder"]:
                result = self.zoneline(command, name, "--format", "json", status=2)
                self.assertRegex(result.stderr, rf"^zoneline: .*{name}.* \w+")
                self.assertEqual(result.stdout, "")
        self.assertEqual(self.zoneline("stats", HOSTILE, status=2).stderr.split(": ")[1], "red 2Jright next")

    def test_a_full_disk_is_a_failure(self):
        trace = named("a").write(self)
        for form in ["table", "csv", "json"]:
            with open("/dev/full", "w") as full:
                result = self.zoneline("stats", trace, "--format", form, stdout=full, status=2)
            self.assertIn("cannot write to standard output: No space left", result.stderr)


class Warnings(scripted.TestCase):
    def blocks(self):
        script = Script()
        main = script.thread()
        for i in range(4000):
            main.zone("step", i * 10**6, i * 10**6 + i * i % 99991)
            if i % 100 == 99:
                main.cut()
        return script.write(self)

    def test_a_file_cut_short_gives_what_it_holds(self):
        trace = self.blocks()
        trace.write_bytes(trace.read_bytes()[: trace.stat().st_size // 2])
        report = self.stats(trace)
        self.assertTrue(report["truncated"])
        self.assertIn(report["zones"][0]["count"], range(1000, 3000, 100))
        self.assertIn(f"{trace} is truncated", self.zoneline("info", trace).stderr)

    def test_a_damaged_block_fails_every_view(self):
        trace = self.blocks()
        data = bytearray(trace.read_bytes())
        data[len(data) // 2] ^= 0x55
        trace.write_bytes(data)
        for command in [["info"], ["stats"], ["stats", "--tree"], ["stats", "--list"], ["stats", "--messages"]]:
            result = self.zoneline(*command, trace, "--format", "json", status=2)
            self.assertIn(str(trace), result.stderr)
            self.assertRaises(json.JSONDecodeError, json.loads, result.stdout)

    def test_every_format_tells_what_is_missing(self):
        script = Script(wrapped=True, damaged=1, unrecorded=2)
        main = script.thread(process=script.process(sample_rate=8))
        main.event("STALL", 2 * 10**6, operands=[1500000])
        main.event("LOSS", 3 * 10**6, operands=[1234])
        trace = script.write(self)
        told = ["1,234 events were lost", "stalled for 1.50 ms", "wrapped", "one in 8", "1 thread ", "2 processes"]
        for command in ["stats", "info"]:
            header = pick([self.report(command, trace)], "lost_events", "stalled_ns", "sample_rate", "wrapped")
            self.assertEqual(header, [(1234, 1500000, 8, True)])
            for form in ["json", "csv", "table"]:
                result = self.zoneline(command, trace, "--format", form)
                for text in told:
                    self.assertIn(text, result.stderr)
                self.assertEqual(told[0] in result.stdout, form == "table")
        self.assertEqual(self.on_terminal("stats", trace).count(told[0]), 1)

    def test_a_whole_trace_gets_no_warning(self):
        self.assertEqual(self.zoneline("stats", named("a").write(self)).stderr, "")


class Text(scripted.TestCase):
    def test_json_and_csv_keep_every_character(self):
        names = ["Map<K,V>::get", 'say "hi"', "two\r\nlines", "a;b", "\U0001f680", HOSTILE, " padded "]
        trace = named(*names, b"bad\xffbyte").write(self)
        names.append("bad\ufffdbyte")
        output = self.zoneline("stats", trace, "--format", "json", text=False).stdout.decode()
        self.assertEqual(pick(json.loads(output)["zones"], "name"), names)
        self.assertEqual(pick(self.csv("stats", trace), "name"), names)
        self.assertEqual(pick(self.csv("stats", trace, format="tracy-csv"), "name"), names)
        self.assertEqual(self.counts(trace, "--name", b"bad\xffbyte"), {names[-1]: 1})

    def test_formulas_are_guarded(self):
        formulas = ["=1+1", "+1", "-1", "@SUM(A1)", "\tx", "\rx", " =1", '=A("b",1)']
        rows = self.csv("stats", named(*formulas, "a=b").write(self))
        self.assertEqual(pick(rows, "name"), ["'" + formula for formula in formulas] + ["a=b"])

    def test_nothing_steers_a_terminal(self):
        script = Script()
        main = script.thread(HOSTILE, process=script.process(HOSTILE))
        script.add("info", 0, HOSTILE, HOSTILE)
        main.begin(HOSTILE, 0, domain=HOSTILE, file=HOSTILE)
        main.event("ARG_TEXT", name=HOSTILE, text=HOSTILE)
        main.event("MESSAGE", 1, "", [2], HOSTILE)
        trace = script.write(self)
        for command in [["info"], ["stats", "--by", "thread,source"], ["stats", "--list"], ["stats", "--messages"]]:
            for form in ["table", "csv", "json"]:
                shown = self.on_terminal(*command, trace, "--format", form, columns=400)
                self.assertNotRegex(shown, "[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]")
                self.assertIn(json.dumps(HOSTILE)[:4] if form == "json" else "red 2Jright next", shown)
        self.assertEqual(pick(json.loads(self.on_terminal("stats", trace, "-f", "json"))["zones"], "name"), [HOSTILE])

    def test_columns_line_up_and_fit(self):
        trace = named("plain", "日本語の名前", "e\u0301", "\U0001f680", "長" * 100).write(self)
        for columns in [60, 80, 200]:
            lines = self.on_terminal("stats", trace, columns=columns).splitlines()
            self.assertEqual(len(lines), 6)
            self.assertEqual(len(set(map(display_width, lines))), 1)
            self.assertLessEqual(display_width(lines[0]), columns)
            self.assertIn("長…長", lines[-1])
        self.assertIn("長" * 100, self.zoneline("stats", trace).stdout)

    def test_only_a_terminal_gets_fewer_rows(self):
        trace = named(*(f"zone {i}" for i in range(70))).write(self)
        self.assertIn("… and 20 more; --section zones", self.on_terminal("stats", trace))
        self.assertIn("zone 69", self.on_terminal("stats", trace, "--section", "zones"))
        self.assertIn("zone 69", self.zoneline("stats", trace).stdout)

    def test_a_long_table_keeps_columns_that_fill_late(self):
        script = Script()
        main = script.thread()
        for i in range(2500):
            main.zone("early", i, i)
        main.begin("late", 5000)
        main.event("TEXT", text="only here")
        main.end(5001)
        lines = self.zoneline("stats", script.write(self), "--list").stdout.splitlines()
        self.assertEqual(len(lines), 2502)
        self.assertIn("only here", lines[-1])
