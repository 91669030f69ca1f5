"""`zoneline check` on summaries in the format of tracy-csvexport. The samples stand in for that program's output."""

import csv
import io
import os

import checking
from scripted import Script

HEADER = "name,src_file,src_line,total_ns,total_perc,counts,mean_ns,min_ns,max_ns,std_ns"
ROWS = [
    ["Map<K,V>::get", "/src/map.h", 10, 3000, "1.500000", 3, 1000, 500, 2000, "866.025404"],
    ["parse", "a.c", 1, 100, "0.050000", 1, 100, 100, 100, "0.000000"],
    ["parse", "/ci/os=linux,cc=gcc/b.c", 2, 901, "0.450000", 4, 225, 100, 400, "-nan"],
    ['"say", hi', "C:\\src\\c.c", 3, 5, "0.002500", 1, 5, 5, 5, "0.000000"],
]
RULES = """
zones:
  Map<K,V>::get: {count: 3}
  parse: {count: 5, total: 1001ns, mean: 201ns, max: 400ns}
  '"say", hi':
  Map<K: absent
"""


def unquoted(separator=",", header=HEADER, rows=ROWS):
    return "".join(separator.join(map(str, row)) + "\n" for row in [header.split(","), *rows])


def quoted(**options):
    text = io.StringIO()
    csv.writer(text, **options).writerows([HEADER.split(","), *ROWS])
    return text.getvalue()


class Summaries(checking.TestCase):
    def summary(self, content=unquoted()):
        return self.file(content, ".csv")

    def test_sums_over_source_locations(self):
        self.passes(RULES, self.summary())
        for key, limit in ("total", "1000ns"), ("mean", "200ns"), ("max", "399ns"):
            self.fails("over_budget", "", f"zones: {{parse: {{{key}: {limit}}}}}", self.summary())
        self.fails("missing", "did you mean 'parse'", "zones: [prase]", self.summary())
        self.passes("zones: {parse: {count: 10}}", self.summary(), self.summary())
        self.passes(self.zoneline("check", "--init", self.summary()).stdout.replace("    # ", "    "), self.summary())

    def test_files_as_people_save_them(self):
        clean, expected = unquoted(), self.passes(RULES, self.summary())["checks"]
        with_means = unquoted(header=HEADER + ",percentile_ns,truncated_mean_ns", rows=[row + [1, 1] for row in ROWS])
        for saved in [clean.replace("\n", "\r\n"), "\ufeff" + clean, clean.encode("utf-16"), clean.rstrip(),
                      unquoted(header=HEADER.upper()), unquoted(", "), unquoted(";"), unquoted("\t"), with_means,
                      clean.replace("\n", ",,\n\n"), clean.replace("parse", " parse "),
                      quoted(), quoted(quoting=csv.QUOTE_ALL, delimiter=";")]:
            found = self.passes(RULES, self.summary(saved))["checks"]
            self.assertEqual([check["message"] for check in found], [check["message"] for check in expected], saved)
        self.passes(RULES, "/dev/stdin", input=clean)

    def test_what_stats_writes_reads_back(self):
        script, names = Script(), ["a,b", 'q"', "two\nlines", "=sum", "plain"]
        main = script.thread()
        for time, name in enumerate(names):
            main.zone(name, 10 * time, 10 * time + 5, file="x.c")
        text = self.zoneline("stats", script.write(self), "--format", "tracy-csv").stdout
        self.passes(None, [f"--zone={name}" for name in names], self.summary(text))

    def test_other_files_are_errors(self):
        for content, words in [
            ("name,src_file,src_line,ns_since_start,exec_time_ns,thread,value\nparse,a.c,1,5,5,1,\n", "per-event"),
            ("MessageName,total_ns\nparse,5\n", "messages"),
            ("zone,count\nparse,1\n", ":1: wrong header"),
            (HEADER.replace(",", ";", 1) + "\na;b\n", ":1: wrong header"),
            (unquoted()[:-20], ":5: "),
            (unquoted().replace("0.050000", "0,05"), ":3: "),
            (unquoted().replace("3000", "3E+03"), ":2: total_ns"),
        ]:
            self.refuses("bad_csv", words, RULES, self.summary(content))
        self.fails("no_annotations", "TRACY_ENABLE", "zones: {x: absent}", self.summary(HEADER + "\n"))

    def test_a_rule_that_it_cannot_answer_is_an_error(self):
        for rules in ["zones: {parse: {%s}}" % key for key in ("p99: 1s", "self: 1s", "text: true", "domain: a")] + [
            "threads: [main]", "plots: {x: absent}", "unfinished: 0", "leaked: 0"]:
            self.assertEqual(self.refuses("not_in_csv", "cannot answer", rules, self.summary())["line"], 1)

    def test_stale(self):
        summary = self.summary()
        self.passes(RULES, "--max-age", "1d", summary)
        os.utime(summary, (1e9, 1e9))
        self.fails("stale", "is stale", RULES, "--max-age", "1d", summary)
