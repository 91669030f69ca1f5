"""`zoneline stats` on traces with exact times."""

import math

import scripted
from scripted import Script, bits, pick


def server():
    """Two processes, three threads, two domains and two source locations of `parse`."""
    script = Script()
    main = script.thread("main", tid=11, process=script.process("server", pid=10))
    main.begin("request", 0, file="src/server.c", line=5)
    main.zone("parse", 100, 300, file="src/parse.c", line=1)
    main.zone("send", 400, 450, domain="net")
    main.end(1000)
    main.zone("parse", 2000, 2300, file="src/parse.c", line=2)
    script.thread("worker 1", tid=12).zone("parse", 500, 900, file="src/parse.c", line=1)
    script.thread("worker 2", tid=21, process=script.process("client", pid=20)).zone("send", 0, 70, domain="net")
    return script


class Summary(scripted.TestCase):
    def test_one_row_in_full(self):
        script = Script()
        main = script.thread()
        for start, length, child in [(0, 200, 100), (1000, 300, 150), (2000, 400, 250)]:
            main.begin("parse", start)
            main.zone("lex", start, start + child)
            main.end(start + length)
        report = self.stats(script.write(self))
        self.assertEqual(
            report["zones"][0],
            dict(name="parse", domain="", kind="zone", count=3, unfinished=0, total_ns=900, active_ns=900, self_ns=400)
            | dict(min_ns=200, max_ns=400, mean_ns=300, stddev_ns=100, p50_ns=300, p90_ns=400, p99_ns=400),
        )
        header = dict(schema=1, lost_events=0, truncated=False, stalled_ns=0, sample_rate=1, marks=[], plots=[])
        self.assertEqual({key: report[key] for key in header}, header)

    def test_undefined_values_are_null(self):
        script = Script()
        main = script.thread()
        main.begin("open", 0)
        main.zone("instant", 5, 5)
        zones = self.zones(script.write(self))
        self.assertEqual(pick([zones["instant"]], "count", "mean_ns", "p99_ns", "stddev_ns"), [(1, 0, 0, None)])
        self.assertEqual(pick([zones["open"]], "count", "unfinished", "total_ns"), [(0, 1, 0)])
        for key in ["min", "max", "mean", "stddev", "p50", "p90", "p99"]:
            self.assertIsNone(zones["open"][key + "_ns"])

    def test_one_name_as_every_kind(self):
        script = Script()
        main = script.thread()
        main.zone("x", 0, 1)
        main.event("RANGE_START", 10, "x", [7])
        main.event("FRAME", 20, "x")
        main.event("RANGE_END", 30, operands=[7])
        main.event("MARK", 40, "x")
        main.event("MARK", 45, "x")
        main.event("PLOT", 50, "x", [bits(2.5)])
        main.event("FRAME", 320, "x")
        trace = script.write(self)
        report = self.stats(trace)
        self.assertEqual(
            pick(report["zones"], "kind", "total_ns", "active_ns", "self_ns"),
            [("frame", 300, 300, 300), ("range", 20, 20, 20), ("zone", 1, 1, 1)],
        )
        self.assertEqual(report["marks"], [dict(name="x", domain="", kind="mark", count=2, first_ns=40, last_ns=45)])
        self.assertEqual(pick(report["plots"], "count", "last"), [(1, 2.5)])
        self.assertEqual(pick(self.stats(trace, "--kind", "range,zone")["zones"], "kind"), ["range", "zone"])
        self.assertEqual(pick(self.csv("stats", trace, "--kind", "plot"), "mean"), ["2.5"])
        self.assertEqual(pick(self.csv("stats", trace, "--section", "marks"), "count"), ["2"])
        listed = self.stats(trace, "--list", "--kind", "mark", "--kind", "plot")["events"]
        self.assertEqual(pick(listed, "start_ns", "value"), [(40, None), (45, None), (50, 2.5)])

    def test_odd_plot_values(self):
        script = Script()
        main = script.thread()
        plots = {"mixed": [-1, math.nan, 3, math.inf], "none": [math.nan, -math.inf], "huge": [1.7e308, 1.7e308]}
        for name, values in plots.items():
            for value in values:
                main.event("PLOT", 1, name, [bits(value)])
        trace = script.write(self)
        self.assertEqual(
            pick(self.stats(trace, "--sort", "name")["plots"], "min", "max", "mean", "last", "not_finite"),
            [(1.7e308, 1.7e308, 1.7e308, 1.7e308, 0), (-1, 3, 1, None, 2), (None, None, None, None, 2)],
        )
        mixed = self.csv("stats", trace, "--kind", "plot", "--name", "mixed")
        self.assertEqual(pick(mixed, "min", "last"), [("-1", "")])
        self.assertRegex(self.zoneline("stats", trace).stdout, r"mixed +4 +-1 +3 +1 +inf +2\n")

    def test_days_are_exact(self):
        script = Script()
        length = 200 * 86400 * 10**9 + 1
        script.thread().zone("long", 3, 3 + length)
        self.assertEqual(pick(self.stats(script.write(self))["zones"], "total_ns", "p50_ns"), [(length, length)])

    def test_several_files_form_one_run(self):
        self.assertEqual(self.counts(server().write(self), server().write(self)), dict(request=2, parse=6, send=4))


class Options(scripted.TestCase):
    def setUp(self):
        super().setUp()
        self.trace = server().write(self)

    def rows(self, *options):
        return self.stats(self.trace, *options)["zones"]

    def test_filters(self):
        for options, counts in [
            (["--name", "parse"], dict(parse=3)),
            (["--name", "pars"], {}),
            (["--name", "*e", "--name", "s?nd"], dict(parse=3, send=2)),
            (["--domain", "net"], dict(send=2)),
            (["--domain", "default"], dict(request=1, parse=3)),
            (["--domain", ""], dict(request=1, parse=3)),
            (["--process", "client"], dict(send=1)),
            (["--process", "10"], dict(request=1, parse=3, send=1)),
            (["--thread", "worker*"], dict(parse=1, send=1)),
            (["--thread", "12"], dict(parse=1)),
            (["--thread", "worker*", "--process", "server"], dict(parse=1)),
            (["--from", "100ns", "--to", "0.9 µs"], dict(parse=2, send=1)),
            (["--from", "1us"], dict(parse=1)),
        ]:
            with self.subTest(options):
                self.assertEqual(self.counts(self.trace, *options), counts)

    def test_a_filter_leaves_self_time_alone(self):
        self.assertEqual(pick(self.rows("--name", "request"), "self_ns"), [750])

    def test_a_filter_that_misses_says_so(self):
        self.assertIn("'prase'; did you mean 'parse'?", self.zoneline("stats", self.trace, "--name", "prase").stderr)
        self.assertIn("misses the trace", self.zoneline("stats", self.trace, "--from", "1h").stderr)

    def test_grouping(self):
        by_thread = self.rows("--name", "parse", "--by", "thread")
        self.assertEqual(pick(by_thread, "tid", "thread", "total_ns"), [(11, "main", 500), (12, "worker 1", 400)])
        by_process = self.rows("--name", "send", "--by", "process")
        self.assertEqual(pick(by_process, "process", "total_ns"), [("client", 70), ("server", 50)])
        self.assertNotIn("tid", by_process[0])
        by_source = self.rows("--name", "parse", "--by", "source")
        self.assertEqual(pick(by_source, "file", "line", "count"), [("src/parse.c", 1, 2), ("src/parse.c", 2, 1)])
        by_both = self.rows("--name", "parse", "--by", "Source, thread")
        self.assertEqual(pick(by_both, "tid", "line"), [(12, 1), (11, 2), (11, 1)])

    def test_sorting(self):
        self.assertEqual(pick(self.rows(), "name"), ["request", "parse", "send"])
        self.assertEqual(pick(self.rows("--sort", "name"), "name"), ["parse", "request", "send"])
        self.assertEqual(pick(self.rows("--sort", "self", "--top", "1"), "name"), ["parse"])
        for key in ["total", "self", "active", "count", "mean", "min", "max", "stddev", "p50", "p90", "p99"]:
            values = pick(self.rows("--sort", key), key if key == "count" else key + "_ns")
            self.assertEqual(values, sorted(values, key=lambda value: value or 0, reverse=True), key)

    def test_csv_has_the_rows_of_json(self):
        as_text = [{key: "" if value is None else str(value) for key, value in row.items()} for row in self.rows()]
        self.assertEqual(self.csv("stats", self.trace), as_text)

    def test_tracy_csv(self):
        self.assertEqual(
            self.zoneline("stats", self.trace, "--format", "tracy-csv", "--name", "parse").stdout,
            "name,src_file,src_line,total_ns,total_perc,counts,mean_ns,min_ns,max_ns,std_ns\n"
            "parse,src/parse.c,1,600,26.086957,2,300,200,400,141.421356\n"
            "parse,src/parse.c,2,300,13.043478,1,300,300,300,0.000000\n",
        )

    def test_tree(self):
        def tree(*options):
            return pick(self.stats(self.trace, "--tree", *options)["tree"], "name", "parent", "total_ns")

        below_request = [("request", None, 1000), ("parse", 0, 200), ("send", 0, 50)]
        self.assertEqual(tree(), [*below_request, ("parse", None, 700), ("send", None, 70)])
        self.assertEqual(tree("--name", "request"), below_request)
        self.assertEqual(tree("--top", "1"), below_request[:2])
        self.assertEqual(tree("--depth", "1", "--thread", "main"), [("request", None, 1000), ("parse", None, 300)])
        self.assertEqual(tree("--domain", "net"), [("send", None, 120)])
        self.assertEqual(tree("--from", "350ns", "--to", "460ns"), [("request", None, 0), ("send", 0, 50)])
        self.assertEqual(len(tree("--by", "thread")), 6)
        self.assertRegex(self.zoneline("stats", self.trace, "--tree").stdout, r"\nrequest .*\n  parse ")

    def test_list_order(self):
        def starts(*options):
            return pick(self.stats(self.trace, "--list", *options)["events"], "start_ns")

        self.assertEqual(starts("--thread", "main"), [100, 400, 0, 2000])
        self.assertEqual(starts("--thread", "main", "--sort", "start"), [0, 100, 400, 2000])
        self.assertEqual(starts("--top", "3"), [0, 500, 2000])
        self.assertEqual(starts("--name", "parse", "--sort", "self", "--top", "1"), [500])

    def test_bad_usage_names_its_cause(self):
        for options, cause in [
            (["--format", "xml"], "--format takes table, csv, json or tracy-csv, not 'xml'"),
            (["--section", "tree"], "--section takes zones, marks or plots"),
            (["--sort", "start"], "--sort takes total, "),
            (["--by", "thread,colour"], "not 'colour'"),
            (["--kind", "lock"], "--kind takes zone, "),
            (["--top", "0"], "--top must be at least 1"),
            (["--top", "-3"], "negative"),
            (["--from", "5"], "--from: '5' is not a duration: it needs a unit"),
            (["--from", "2s", "--to", "1s"], "--from 2s is after --to 1s"),
            (["--tree", "--list"], "--tree and --list cannot be combined"),
            (["--list", "--by", "thread"], "--by does not apply to --list"),
            (["--depth", "2"], "--depth does not apply"),
            (["--histogram", "prase"], "did you mean 'parse'?"),
            (["--thraed", "main"], "did you mean --thread?"),
            (["--top"], "missing argument"),
        ]:
            with self.subTest(options):
                result = self.zoneline("stats", self.trace, *options, status=2)
                self.assertIn(cause, result.stderr)
                self.assertEqual(result.stdout, "")


class Views(scripted.TestCase):
    def test_names_that_look_like_globs(self):
        script = Script()
        main = script.thread()
        for name in ["operator*", "operator*=", "a[0]", "a0", "back\\slash", "né"]:
            main.zone(name, 0, 0)
        trace = script.write(self)
        for name in ["operator*", "a[0]", "back\\slash"]:
            self.assertEqual(self.counts(trace, "--name", name), {name: 1})
        self.assertEqual(set(self.counts(trace, "--name", "oper*", "--name", "n?")), {"operator*", "operator*=", "né"})

    def test_deep_recursion(self):
        script = Script()
        main = script.thread()
        for level in range(10000):
            main.begin("recurse", level)
        for level in range(10000):
            main.end(10000 + level)
        trace = script.write(self)
        self.assertEqual(pick(self.stats(trace)["zones"], "count", "total_ns", "self_ns"), [(10000, 19999, 19999)])
        tree = self.stats(trace, "--tree")["tree"]
        self.assertEqual(pick(tree, "depth", "total_ns"), [(level, 19999 - 2 * level) for level in range(10000)])
        table = self.zoneline("stats", trace, "--tree").stdout.splitlines()
        self.assertIn("[9999] recurse", table[-1])
        self.assertLess(max(map(len, table)), 250)

    def test_many_names(self):
        script = Script()
        main = script.thread()
        main.begin("open", 0)
        for i in range(20001):
            main.zone(f"name {i % 10000}", i * 10**4, i * 10**4 + i % 10000)
        trace = script.write(self)
        tree = self.report("stats", trace, "--tree")["tree"]
        self.assertEqual(
            {row["name"]: (row["count"], row["total_ns"]) for row in tree[1:]},
            {f"name {i}": (2 if i else 3, 2 * i) for i in range(10000)},
        )
        zones = self.zones(trace, "--name", "*[!5]")
        self.assertEqual(zones.pop("open")["unfinished"], 1)
        self.assertEqual(
            {name: (row["count"], row["total_ns"]) for name, row in zones.items()},
            {f"name {i}": (2 if i else 3, 2 * i) for i in range(10000) if i % 10 != 5},
        )

    def test_histogram_and_longest(self):
        script = Script()
        main = script.thread()
        lengths = [50 + i * 7919 % 3000 for i in range(500)] + [10**6]
        for i, length in enumerate(lengths):
            main.begin("step", i * 10**4)
            main.event("TEXT", text=str(length))
            main.end(i * 10**4 + length)
        main.zone("other", 10**8, 10**8 + 1)
        trace = script.write(self)
        bins = self.stats(trace, "--histogram", "step")["histogram"]
        self.assertEqual((bins[0]["from_ns"], bins[-1]["to_ns"]), (50, 10**6))
        for low, high, count in pick(bins, "from_ns", "to_ns", "count"):
            self.assertEqual(count, sum(low <= length <= high for length in lengths))
        self.assertEqual(sum(int(row["count"]) for row in self.csv("stats", trace, "--histogram", "step")), 501)
        self.assertIn("█" * 30, self.zoneline("stats", trace, "--histogram", "step").stdout)
        longest = self.stats(trace, "--list", "--top", "7")["events"]
        self.assertEqual(pick(longest, "duration_ns", "text"), [(n, str(n)) for n in sorted(lengths, reverse=True)[:7]])

    def test_data_on_zones(self):
        script = Script()
        main = script.thread("main")
        main.begin("outer", 0, color=0x112233)
        main.event("TEXT", text="first")
        main.begin("inner", 1)
        main.event("VALUE", operands=[-5])
        main.event("COLOR", operands=[0xFF])
        main.event("ARG_INT", name="n", operands=[1])
        main.event("ARG_INT", name="n", operands=[-2])
        main.event("ARG_UINT", name="big", operands=[2**64 - 1])
        main.event("ARG_DOUBLE", name="ratio", operands=[bits(0.1)])
        main.event("ARG_TEXT", name="path", text="a b")
        main.end(2)
        main.zone("bare", 3, 4)
        main.event("TEXT", text="second")
        trace = script.write(self)
        listed = self.stats(trace, "--list")["events"]
        self.assertEqual(
            pick(listed, "name", "depth", "unfinished", "text", "value", "color", "args"),
            [
                ("inner", 1, False, None, -5, "#0000ff", dict(n=-2, big=str(2**64 - 1), ratio=0.1, path="a b")),
                ("bare", 1, False, None, None, None, {}),
                ("outer", 0, True, "first\nsecond", None, "#112233", {}),
            ],
        )
        self.assertIn("ratio=0.1, path=a b, value=-5\n", self.zoneline("stats", trace, "--list").stdout)

    def test_messages(self):
        script = Script()
        script.thread("a").event("MESSAGE", 20, "", [4, 0xFF0000], "failed", domain="net")
        script.thread("b").event("MESSAGE", 10, "", [2, 0], "starting")
        trace = script.write(self)
        self.assertEqual(
            pick(self.stats(trace, "--messages")["messages"], "time_ns", "thread", "severity", "color", "text"),
            [(10, "b", "note", None, "starting"), (20, "a", "error", "#ff0000", "failed")],
        )
        for options in [["--domain", "net"], ["--thread", "a"], ["--from", "11ns"]]:
            self.assertEqual(pick(self.stats(trace, "--messages", *options)["messages"], "text"), ["failed"])
        self.assertEqual(pick(self.csv("stats", trace, "--messages", "--top", "1"), "text"), ["starting"])
        self.assertIn("2 messages; --messages shows the log", self.zoneline("stats", trace).stdout)
