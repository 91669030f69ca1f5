"""What the tests of the collectors share."""

import support


def collector(name, lib=support.LIB):
    return lib / "zoneline" / f"zoneline-collector-{name}.so"


class TestCase(support.TestCase):
    def collect(self, name, *command, **options):
        if not collector(name).exists():
            self.skipTest(f"the {name} collector was not built")
        return self.record(*command, flags=[f"--{name}"], **options)

    def rows(self, trace):
        """Counts by kind, domain and name."""
        stats = self.stats(trace)
        self.assertEqual(stats["lost_events"], 0)
        return {(row["kind"], row["domain"], row["name"]): row["count"] for row in stats["zones"] + stats["marks"]}

    def listed(self, trace):
        """The last instance of each name."""
        return {event["name"]: event for event in self.stats(trace, "--list")["events"]}

    def plots(self, trace):
        return {(row["domain"], row["name"]): (row["count"], row["min"], row["last"]) for row in self.stats(trace)["plots"]}

    def assert_tidy(self, trace):
        info = self.info(trace)
        self.assertEqual((info["mistakes"], info["unfinished"]), ([], []))
