"""The reports on a real recording."""

import scripted
import support
from scripted import pick

AWKWARD = {"Map<K,V>::get", 'say "hi"', "two\nlines", "bad\ufffd byte", "\U0001f680"}


class Recorded(scripted.TestCase):
    def setUp(self):
        super().setUp()
        self.trace = self.record(support.program("reported"))

    def test_awkward_names_in_every_format(self):
        self.assertEqual(set(self.counts(self.trace)), AWKWARD | {"recurse", "long", "left open"})
        for form in ["csv", "tracy-csv"]:
            self.assertLess(AWKWARD, set(pick(self.csv("stats", self.trace, format=form), "name")))
        self.assertIn("two lines", self.zoneline("stats", self.trace).stdout)

    def test_recursion_counts_once(self):
        row = self.zones(self.trace)["recurse"]
        self.assertEqual((row["count"], row["total_ns"]), (11, row["max_ns"]))
        self.assertGreater(row["min_ns"], 10**6)
        self.assertEqual(pick(self.stats(self.trace, "--tree", "--name", "recurse")["tree"], "depth"), list(range(11)))

    def test_long_text_is_kept_or_visibly_cut(self):
        kept, cut = pick(self.stats(self.trace, "--list", "--name", "long")["events"], "text")
        self.assertTrue(kept == "é" * 32768)
        self.assertEqual((set(cut[:-1]), cut[-1]), ({"é"}, "…"))
        self.assertGreater(len(cut), 500000)
        self.assertLess(len(self.on_terminal("stats", self.trace, "--list", "--name", "long")), 5000)

    def test_odd_numbers(self):
        report = self.stats(self.trace, "--domain", "default")
        self.assertEqual(pick(report["plots"], "name", "count", "mean", "last"), [("odd", 3, -2.5, None)])
        self.assertEqual(pick(report["marks"], "name", "count"), [("mark", 1)])
        self.assertIsNone(self.zones(self.trace)["Map<K,V>::get"]["stddev_ns"])

    def test_data_messages_and_info(self):
        listed = self.stats(self.trace, "--list", "--name", "left open")["events"]
        self.assertEqual(pick(listed, "value", "args", "function"), [(-7, {"size": 3}, "main")])
        messages = self.stats(self.trace, "--messages")["messages"]
        self.assertEqual(pick(messages, "severity", "thread", "text"), [("warning", "main", "careful")])
        info = self.info(self.trace)
        self.assertEqual(pick(info["processes"], "ending", "exit_status"), [("exited", 0)])
        self.assertEqual(pick(info["threads"], "name", "zones"), [("main", 18)])
        self.assertEqual(pick(info["unfinished"], "name"), ["left open"])
        self.assertIn(("build", "test"), pick(info["facts"], "key", "value"))
        self.assertEqual(info["mistakes"], [])
