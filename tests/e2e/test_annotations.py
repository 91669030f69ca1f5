"""Each annotation arrives with its data."""

import puppet
import support


class Annotations(puppet.TestCase):
    def test_zones_ranges_frames_marks_and_plots(self):
        trace = self.record(support.program("annotations"))
        stats = self.stats(trace)
        rows = {(row["kind"], row["domain"], row["name"][:9]): row["count"] for row in stats["zones"]}
        once = ["stages", "read", "decode", "data", "formatted", "é" * 9]
        expected = {("zone", "", name): 1 for name in once}
        expected.update({("zone", "storage", "store"): 1, ("zone", "", "long"): 5, ("frame", "", "frame"): 2})
        expected.update({("range", "", "first"): 1, ("range", "storage", "second"): 1})
        self.assertEqual(rows, expected)
        self.assertEqual([(mark["name"], mark["count"]) for mark in stats["marks"]], [("tick", 3)])
        (plot,) = [plot for plot in stats["plots"] if plot["domain"] == ""]
        self.assertEqual([plot[key] for key in ("name", "count", "min", "max")], ["depth", 3, 0, 3])
        self.assertEqual(self.info(trace)["mistakes"], [])

    def test_next_shares_one_clock_reading(self):
        zones = {zone["name"]: zone for zone in self.listed(self.record(support.program("annotations")))}
        for before, after in [("read", "decode"), ("decode", "store")]:
            self.assertEqual(zones[before]["start_ns"] + zones[before]["duration_ns"], zones[after]["start_ns"])
            self.assertEqual(zones[after]["depth"], 1)
        self.assertEqual((zones["store"]["color"], zones["store"]["function"]), ("#112233", "stages"))
        self.assertTrue(zones["store"]["file"].endswith("annotations.c"))

    def test_data(self):
        (zone,) = self.listed(self.record(support.program("annotations")), "--name", "data")
        self.assertEqual(zone["text"].split("\n"), ["plain", "sized", "formatted 007"])
        self.assertEqual((int(zone["value"]), zone["color"]), (-(2**63), "#abcdef"))
        expected = {"signed": -5, "unsigned": str(2**64 - 1), "real": 0.25, "text": "words", "bytes": "octets", "chosen": 1}
        self.assertEqual(zone["args"], expected)

    def test_long_text_is_kept_or_visibly_cut(self):
        zones = self.listed(self.record(support.program("annotations")))
        whole = ["é" * (size // 2) for size in (8192, 8194, 65536, 1 << 20)]
        texts = [zone["text"] for zone in zones if zone["name"] == "long"]
        self.assertTrue(texts == [*whole, "é" * ((1 << 19) - 2) + "…"], [len(text) for text in texts])
        self.assertIn("é" * 2500, [zone["text"] for zone in zones])
        self.assertIn("é" * 2046 + "…", [zone["name"] for zone in zones])

    def test_names_facts_and_messages(self):
        trace = self.record(support.program("annotations"))
        info = self.info(trace)
        self.assertEqual([process["name"] for process in info["processes"]], ["annotated"])
        self.assertEqual({thread["name"] for thread in info["threads"]}, {"main thread", "finisher"})
        self.assertEqual([(fact["key"], fact["value"]) for fact in info["facts"]], [("build", "42")])
        messages = [(row["text"], row["severity"], row["domain"]) for row in self.stats(trace, "--messages")["messages"]]
        self.assertEqual(messages, [("hello", "note", ""), ("disk on fire", "error", "storage")])

    def test_durations_agree_with_the_system_clock(self):
        for milliseconds in (0, 3, 1800):
            trace = self.record(support.program("annotations", milliseconds))
            (zone,) = self.listed(trace)
            (most,) = [plot["max"] for plot in self.stats(trace)["plots"] if plot["name"] == "at most"]
            # How well two clocks can be read together on a busy machine.
            error = 20_000
            self.assertLessEqual(zone["args"]["at least"] - error, zone["duration_ns"])
            self.assertLessEqual(zone["duration_ns"], most + error)

    def test_mistakes_are_named_and_harm_nothing(self):
        trace = self.record(puppet.orders("begin a", "end", "end", "text lost", "begin open", "ticks 3"))
        self.assertEqual(self.counts(trace), {"a": 1, "tick": 3, "open": 0})
        info = self.info(trace)
        self.assertEqual([zone["name"] for zone in info["unfinished"]], ["open"])
        self.assertEqual([mistake["count"] for mistake in info["mistakes"]], [1, 1])

    def test_many_names(self):
        counts = self.counts(self.record(puppet.orders("numbered 20000")))
        self.assertTrue(counts == {f"job {number}": 1 for number in range(20000)})


class Usage(puppet.TestCase):
    def plots(self, trace):
        return {plot["name"]: plot for plot in self.stats(trace, "--domain", "zoneline")["plots"]}

    def test_the_writer_samples_the_process(self):
        trace = self.new_path(".zlt")
        process = self.start_puppet(support.ZONELINE, "record", "--usage-every", "10ms", "-o", trace, puppet.orders())
        for _ in range(10):
            self.tell(process, "work 50", "sleep 50")
        self.dismiss(process)
        plots = self.plots(trace)
        self.assertEqual(len(plots), 6)
        self.assertGreater(plots["resident memory (bytes)"]["max"], 32 << 20)
        for name in ["CPU use (% of a core)", "context switches (per s)", "I/O written (bytes per s)"]:
            self.assertGreater(plots[name]["max"], 0, name)

    def test_what_a_child_wrote_is_not_its_parents(self):
        trace = self.record(puppet.orders("sleep 200", "writing-child", "sleep 200"), flags=["--usage-every", "10ms"])
        self.assertEqual(self.plots(trace)["I/O written (bytes per s)"]["max"], 0)

    def test_sampling_can_be_switched_off(self):
        self.assertEqual(self.plots(self.record(puppet.orders("work 300"), flags=["--usage-every", "0"])), {})
