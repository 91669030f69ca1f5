"""Each kind of rule at its very limit, and rules files as people write them."""

import json
import math

import checking
from scripted import Script, bits

MS = 1_000_000
AWKWARD = ["Map<K,V>::get", "a]b", "x # y", "k=v;w", 'say "hi"', "it's", "- item", "a: b", "operator*", "a[0]", "null",
           "&x", "line\nbreak", "back\\slash", " padded ", "café 🙂", "\x7f\x85\ufeff\uffff", "n" * 2000]


def server(**run):
    """Three requests of 10 ms on a worker, each with a parse of 1, 2 or 3 ms and then a reply."""
    script = Script(**run)
    main, worker = script.thread("main"), script.thread("worker 1")
    main.zone("parse", 0, 0, domain="config")
    for i in range(3):
        start = i * 20 * MS
        worker.begin("request", start)
        worker.begin("parse", start, line=i)
        worker.event("TEXT", start, text=f"GET /{i}")
        worker.event("FLOW", start, operands=[0, i + 1])
        worker.end(start + (i + 1) * MS)
        worker.begin("reply", start + 4 * MS)
        worker.event("FLOW", start + 4 * MS, operands=[0, i + 1])
        worker.end(start + 5 * MS)
        worker.end(start + 10 * MS)
        main.event("FRAME", start + i * i * MS, "tick")
        main.event("PLOT", start + 5 * MS, "queue", [bits(i - 0.5)])
    main.event("MARK", 50 * MS, "ready")
    return script, main, worker


class Rules(checking.TestCase):
    def setUp(self):
        super().setUp()
        self.trace = server()[0].write(self)

    def test_limits_are_exact(self):
        for template, met, broken, reason in [
            ("zones: {parse: {count: %s}}", 4, 3, "wrong_count"),
            ("zones: {parse: {count: %s, domain: default}}", 3, 4, "wrong_count"),
            ("zones: {parse: {min_count: %s}}", 4, 5, "wrong_count"),
            ("zones: {parse: {max_count: %s}}", 4, 3, "wrong_count"),
            ("zones: {parse: {total: %s}}", "6ms", "5999999ns", "over_budget"),
            ("zones: {parse: {mean: %s}}", "1.5 ms", "1499999ns", "over_budget"),
            ("zones: {parse: {max: %s}}", "3000us", "2999999ns", "over_budget"),
            ("zones: {parse: {p50: %s}}", "1ms", "999999ns", "over_budget"),
            ("zones: {parse: {p99.9: %s}}", "3ms", "2999999ns", "over_budget"),
            ("zones: {request: {self: %s}}", "21ms", "20999999ns", "over_budget"),
            ("zones: {request: {active: %s}}", "30ms", "29999999ns", "over_budget"),
            ("zones: {'re*': {pattern: true, count: %s}}", 6, 3, "wrong_count"),
            ("zones: {'re*': {pattern: true, total: %s}}", "30ms", "29ms", "over_budget"),
            ("zones: {%s: absent}", "debug", "reply", "not_absent"),
            ("frames: {tick: {count: 2, max: %s}}", "23ms", "22999999ns", "over_budget"),
            ("marks: {ready: {count: %s}}", 1, 2, "wrong_count"),
            ("plots: {queue: {min: %s}}", -0.5, -0.49, "out_of_bounds"),
            ("plots: {queue: {max: %s}}", 1.5, 1.49, "out_of_bounds"),
            ("threads: [%s]", "main", "mane", "missing"),
            ("threads: {'*': {count: %s}}", 2, 3, "wrong_count"),
            ("zones: {parse: {threads: %s}}", "[main, worker *]", "worker *", "wrong_thread"),
            ("zones: {parse: {inside: request, domain: %s}}", "default", "config", "wrong_parent"),
            ("zones: {reply: {inside: %s}}", "[parse, request]", "parse", "wrong_parent"),
            ("zones: {%s: {text: true, domain: default}}", "parse", "request", "no_text"),
            ("zones: {parse: {text: %s, domain: default}}", "GET", "/1", "no_text"),
            ("flows: {parse: {phases: %s}}", "[parse, reply]", "[reply, parse]", "wrong_phases"),
            ("flows: {parse: {count: 3, max: %s}}", "5ms", "4999999ns", "over_budget"),
        ]:
            with self.subTest(template):
                self.passes(template % met, self.trace)
                self.fails(reason, "", template % broken, self.trace)

    def test_zone_option_is_exact_and_suggests(self):
        self.passes(None, "--zone", "parse", "--zone", "reply", self.trace)
        self.fails("missing", "did you mean 'parse'?", None, "--zone", "Parse", self.trace)
        self.fails("missing", "no zone has this name", None, "--zone", "p*", self.trace)
        self.fails("missing", "there is a mark of that name", None, "--zone", "ready", self.trace)

    def test_what_matches_nothing_fails(self):
        self.fails("no_match", "pattern", "zones: {'x*': {pattern: true, max: 1s}}", self.trace)
        self.fails("no_match", "pattern", "threads: [io *]", self.trace)
        self.fails("no_match", "did you mean 'main'", "zones: {reply: {threads: [worker 1, mian]}}", self.trace)
        self.fails("no_match", "did you mean 'request'", "zones: {reply: {inside: reqest}}", self.trace)
        self.fails("no_match", "'replies'", "flows: {parse: {phases: [parse, replies]}}", self.trace)
        self.fails("no_match", "no allocation", "leaked: 0", self.trace)
        self.fails("missing", "'parse'", "zones: {prase: {max_count: 5, max: 1s}}", self.trace)
        self.fails("missing", "carries no flow id", "flows: [request]", self.trace)
        self.passes("zones: {rare: {min_count: 0, max: 1ns, inside: other}}", self.trace)

    def test_a_name_never_silently_becomes_a_pattern(self):
        self.fails("ambiguous_name", "pattern: true", "zones: [re*]", self.trace)
        self.fails("ambiguous_name", "pattern: true", "zones: {re*: absent}", self.trace)
        self.passes("zones: {re*: {absent: true, pattern: false}}", self.trace)

    def test_inside_sees_every_ancestor_and_no_sibling(self):
        script = Script()
        main = script.thread()
        for time, name in enumerate(["a", "b", "c", "leaf", None, None, None, "other", None, None]):
            main.begin(name, time) if name else main.end(time)
        trace = script.write(self)
        self.passes("zones: [leaf: {inside: a}, leaf: {inside: b}, other: {inside: a}]", trace)
        self.fails("wrong_parent", "'other'", "zones: [leaf: {inside: b}, other: {inside: b}]", trace)

    def test_what_never_finished(self):
        self.passes("unfinished: 0\nmistakes: 0", self.trace)
        script, main, worker = server()
        worker.begin("reply", 60 * MS)
        worker.begin("hang", 60 * MS)
        worker.event("MARK", 90 * MS, "last")
        main.end(90 * MS)
        main.event("TASK_CREATE", 90 * MS, "job", [1])
        main.event("PLOT", 90 * MS, "queue", [bits(math.nan)])
        trace = script.write(self)
        self.passes("unfinished: 3", trace)
        self.fails("unfinished", "count 3", "unfinished: 0", trace)
        self.fails("unfinished", "never finished", "zones: [hang]", trace)
        self.fails("not_absent", "count 1", "zones: {hang: absent}", trace)
        self.fails("over_budget", "unfinished", "zones: {reply: {max: 5ms}}", trace)
        self.fails("mistakes", "stray end", "mistakes: 0", trace)
        self.fails("out_of_bounds", "NaN", "plots: {queue: {max: 10}}", trace)

    def test_leaks(self):
        script, main, _ = server()
        main.event("ALLOC", 60 * MS, "", [16, 100], file="pool.c", line=7)
        main.event("ALLOC", 61 * MS, "", [32, 50])
        main.event("FREE", 62 * MS, "", [32])
        trace = script.write(self)
        self.passes("leaked: 100 B", trace)
        self.fails("leaked", "pool.c:7", "leaked: none", trace)

    def test_a_partial_trace_proves_only_what_it_can(self):
        sampled = Script()
        sampled.process(sample_rate=10)
        sampled.thread().zone("reply", 0, 1)
        for trace, words in (server(wrapped=True)[0].write(self), "wrapped"), (sampled.write(self), "sampled"):
            self.passes("zones: [reply]", trace)
            self.fails("not_absent", "", "zones: {reply: absent}", trace)
            for rules in "{x: absent}", "{reply: {max_count: 9}}", "{reply: {total: 1s}}", "{reply: {p99: 1s}}":
                self.fails("partial_trace", words, f"zones: {rules}", trace)
                self.passes(f"allow_partial: true\nzones: {rules}", trace)
            self.fails("partial_trace", words, "zones: {reply: {count: 30}}", trace)

    def test_bad_rules_name_file_line_and_cause(self):
        for rules, line, words in [
            ("zones:\n  parse:\n    cuont: 3", 3, "did you mean 'count'"),
            ("zone:\n  parse:", 1, "did you mean 'zones'"),
            ("zones:\n  parse:\n    max: 5 mss", 3, "unknown unit 'mss'"),
            ("zones:\n  parse:\n    max: 5", 3, "needs a unit"),
            ("zones:\n  parse:\n    max:\n", 3, "no value"),
            ("zones:\n  parse:\n    p101: 1s", 3, "unknown key"),
            ("zones:\n  parse: {count:3}", 2, "a colon, a space"),
            ("zones:\n  parse: 3", 2, "{count: 3}"),
            ("zones:\n  parse:\n  count: 3", 3, "{count: 3}"),
            ("zones:\n  parse:\n  parse: absent", 3, "duplicate key 'parse'; the first is on line 2"),
            ("zones:\n  parse:\n    max_count: 1\n    Max Count: 9", 4, "duplicate key"),
            ("zones: [a]\nZones: [b]", 2, "duplicate key"),
            ("zones:\n  parse: {min_count: 5, max_count: 4}", 2, "above"),
            ("zones:\n\tparse:", 2, "indent with spaces"),
            ("zones:\n  &parse now:", 2, "in quotes"),
            ("zones: [a]\n---\nzones: [b]", 2, "second document"),
            ("zones: []", 1, "empty"),
            ("zones:\nunfinished: 0", 1, "empty"),
            ("[zones]\nparse = 1", 1, "YAML"),
            (b"zones:\n  caf\xe9 :", 2, "UTF-8"),
            ("zones: " + "[" * 100_000, 1, "expected a name"),
        ]:
            with self.subTest(rules[:40]):
                message = self.refuses("bad_rules", words, rules, self.trace)["message"]
                self.assertRegex(message, rf"^{self.dir}/file\d+\.yaml:{line}: ")
        self.refuses("bad_rules", "No such file", None, "--rules", "nowhere.yaml", self.trace)

    def test_no_rules_is_an_error(self):
        for rules in None, "", "# later\n", "---\n", "{}", "allow_partial: true":
            self.refuses("no_rules", "nothing would be checked", rules, self.trace)

    def test_files_as_people_save_them(self):
        clean = "zones:\n  parse:\n    min_count: 2\n    max: 2ms\n"
        expected = [(check["rule"], check["message"]) for check in self.check(clean, self.trace, status=1)["checks"]]
        for saved in [clean.replace("\n", "\r\n"), "\ufeff" + clean, clean.encode("utf-16"), clean.rstrip(),
                      "Zones :  \n\n    parse :\n      Min-Count:   2  # two\n      MAX: 2 MS \n",
                      json.dumps({"zones": {"parse": {"minCount": 2, "max": "2\u00a0ms"}}})]:
            found = self.check(saved, self.trace, status=1)["checks"]
            self.assertEqual([(check["rule"], check["message"]) for check in found], expected, saved)


class Init(checking.TestCase):
    def named(self, names, thread="main"):
        script = Script()
        track = script.thread(thread)
        for time, name in enumerate(names):
            track.zone(name, 2 * time, 2 * time + 1)
        return script.write(self)

    def test_every_name_survives_and_is_required(self):
        trace = self.named([*AWKWARD, "operator+", "a0", b"\xff"])
        rules = self.zoneline("check", "--init", trace).stdout
        self.assertLess(set(AWKWARD), {check["name"] for check in self.passes(rules, trace)["checks"]})
        report = self.check(rules, self.named(["operator+", "a0", b"\xff"]), status=1)
        self.assertEqual({check["name"] for check in report["checks"] if check["reason"]}, set(AWKWARD))

    def test_numbers_that_vary_become_patterns(self):
        rules = self.zoneline("check", "--init", self.named(["[job] 4711", "at 0x7f00a0", "sha256"], "pool-3")).stdout
        self.passes(rules, self.named(["[job] 815", "at 0x55bb", "sha256"], "pool-12"))
        self.fails("missing", "", rules, self.named(["[job] 815", "at 0x55bb", "sha512"], "pool-12"))

    def test_the_offered_figures_hold_too(self):
        trace = server()[0].write(self)
        self.zoneline("check", "--init", trace, "-o", "rules.yaml")
        rules = (self.dir / "rules.yaml").read_text()
        self.assertIn("p99", {check["rule"] for check in self.passes(rules.replace("    # ", "    "), trace)["checks"]})
        self.assertIn("exists", self.zoneline("check", "--init", trace, "-o", "rules.yaml", status=2).stderr)

    def test_a_bad_run_gives_no_rules(self):
        result = self.zoneline("check", "--init", server(damaged=1)[0].write(self), status=1)
        self.assertEqual(result.stdout, "")
        self.assertIn("needs a good run", result.stderr)
