"""The types of <zoneline/zoneline.hpp> record what they promise."""

import support


class Types(support.TestCase):
    def setUp(self):
        super().setUp()
        self.summary = self.stats(self.record(support.program("cxx_types")))

    def test_each_ends_once_in_its_domain(self):
        found = {(row["kind"], row["domain"], row["name"]): (row["count"], row["unfinished"]) for row in self.summary["zones"]}
        finished = {
            **{("zone", "", name): 1 for name in ("outer", "closed early", "after the close")},
            **{("zone", "", name): 1 for name in ("left by an exception", "caught")},
            **{("zone", f"shard {i}", "query"): 1 for i in range(2)},
            **{("range", f"shard {i}", "outlives"): 1 for i in range(2)},
            **{("range", "", name): 1 for name in ("closed twice", "released and ended")},
            **{("range", "storage", name): 1 for name in ("whole run", "replaced")},
            ("range", "storage", "started"): 2,
            ("range", "", "moved"): 100,
        }
        expected = {key: (count, 0) for key, count in finished.items()}
        self.assertEqual(found, {**expected, ("range", "", "released and left"): (0, 1)})
        marks = sorted((row["domain"], row["name"], row["count"]) for row in self.summary["marks"])
        self.assertEqual(marks, [("shard 0", "mark", 1), ("shard 1", "mark", 1)])

    def test_a_zone_after_an_early_close_is_a_sibling(self):
        zones = {row["name"]: row for row in self.summary["zones"]}
        children = sum(zones[name]["total_ns"] for name in ("closed early", "after the close", "left by an exception", "caught"))
        self.assertEqual(zones["outer"]["total_ns"] - zones["outer"]["self_ns"], children)
