"""The demo's trace agrees with the folder that it read."""

import math
import random

import support

DEMO = support.EXAMPLES / "demo"
PIECE = 256 * 1024


class Demo(support.TestCase):
    def test_counts_match_the_folder(self):
        generator = random.Random(1)
        sizes = [0, 1, PIECE, PIECE + 1, 5 * PIECE - 1] + [generator.randrange(20_000) for _ in range(200)]
        for number, size in enumerate(sizes):
            path = self.dir / "data" / f"folder {number % 7}" / f"file {number}"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(generator.randbytes(size // 2).ljust(size, b"."))
        (self.dir / "data" / "loop").symlink_to(".")
        pieces = sum(math.ceil(size / PIECE) for size in sizes)

        stats = self.stats(self.record(DEMO, "data"))

        self.assertRegex(self.recorded.stdout, rf"^{len(sizes)} files, {sum(sizes)} bytes, ")
        self.assertEqual(self.execute(DEMO, "data").stdout, self.recorded.stdout)
        self.assertEqual((stats["lost_events"], stats["truncated"]), (0, False))
        self.assertEqual({row["unfinished"] for row in stats["zones"]}, {0})
        work = {row["name"]: row["count"] for row in stats["zones"] if row["domain"] != "queue"}
        each_piece = dict.fromkeys(["pack", "hash", "compress", "piece in flight"], pieces)
        self.assertEqual(work, {"walk": 1, "read file": len(sizes), **each_piece})
        plots = {row["name"]: row["count"] for row in stats["plots"] if row["domain"] in ("", "queue")}
        expected = {"queued paths": 2 * len(sizes), "queued pieces": 2 * pieces, "compression ratio": pieces}
        self.assertEqual({name: plots.get(name) for name in expected}, expected)

    def test_a_missing_folder_is_named(self):
        self.assertIn("cannot read nowhere", self.execute(DEMO, "nowhere", status=1).stderr)
