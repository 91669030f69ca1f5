"""`zoneline ranks`, on runs whose answers are known."""

import random

import scripted
from scripted import Script, pick

COLLECTIVE = 0xC011 << 48


class Ranks(scripted.TestCase):
    def job(self, count):
        """The ranks read one clock, so the report has the very times of the script."""
        self.scripts = [Script(rank=rank, host="node", boot="boot") for rank in range(count)]
        return [script.thread("main") for script in self.scripts]

    def answer(self, *flags):
        self.paths = [script.write(self) for script in self.scripts]
        return self.report("ranks", self.paths, flags)

    def receive(self, thread, name, start, end, *ids, high=0):
        thread.begin(name, start)
        for id in ids:
            thread.event("RECEIVE", end, operands=(high, id))
        thread.end(end)

    def gather(self):
        """Rank 0 waits for both others at once. Rank 2 computes longest, and rank 1 then gets the result in time."""
        root, quick, slow = self.job(3)
        root.zone("compute", 0, 100)
        quick.zone("compute", 0, 200)
        quick.event("SEND", 200, operands=(0, 1, 64))
        slow.zone("compute", 0, 600)
        slow.event("SEND", 600, operands=(0, 2, 1000))
        slow.event("SEND", 600, operands=(0, 99, 5))
        self.receive(root, "waitall", 100, 650, 1, 2)
        root.zone("sum", 650, 700)
        root.event("SEND", 710, operands=(0, 3, 8))
        root.zone("write", 720, 1000)
        quick.zone("idle", 200, 800)
        self.receive(quick, "recv", 800, 810, 3)

    def test_waits_messages_imbalance_and_path(self):
        self.gather()
        answer = self.answer()
        self.assertEqual(
            pick(answer["ranks"], "rank", "sent", "sent_bytes", "received", "unreceived", "waited_ns", "kept_waiting_ns", "on_path_ns"),
            [(0, 1, 8, 2, 0, 500, 0, 350), (1, 1, 64, 1, 0, 0, 100, 0), (2, 1, 1000, 0, 1, 0, 400, 600)],
        )
        self.assertEqual(
            pick(answer["matrix"], "from_rank", "to_rank", "count", "bytes", "waited_ns", "transit_max_ns"),
            [(2, 0, 1, 1000, 400, 50), (1, 0, 1, 64, 100, 450), (0, 1, 1, 8, 0, 100)],
        )
        self.assertEqual(
            pick(answer["late_senders"], "zone", "count", "waited_ns", "longest_ns", "longest_end_ns", "from_rank", "to_rank"),
            [("waitall", 2, 500, 400, 600, 2, 0)],
        )
        imbalance = {row["name"]: row for row in answer["imbalance"]}
        keys = ["ranks", "min_ns", "mean_ns", "max_ns", "excess_ns", "imbalance", "slowest_rank"]
        self.assertEqual(pick([imbalance["compute"], imbalance["idle"]], *keys), [(3, 100, 300, 600, 300, 1, 2), (1, 0, 200, 600, 400, 2, 1)])
        self.assertEqual(answer["critical_path"], {"length_ns": 1000, "messages": 1, "transit_ns": 50})
        self.assertEqual(pick(answer["path"], "rank", "start_ns", "duration_ns"), [(2, 0, 600), (0, 650, 350)])
        self.assertEqual(pick(answer["path_zones"], "zone", "self_ns"), [("compute", 600), ("write", 280), ("sum", 50), (None, 20)])
        self.assertRegex(self.zoneline("ranks", self.paths).stdout, r"waitall +2 +500 ns +400 ns")
        self.assertEqual(pick(self.csv("ranks", self.paths, "--section", "matrix"), "bytes"), ["1000", "64", "8"])

    def test_filters(self):
        self.gather()
        answer = self.answer("--rank", 1)
        self.assertEqual(pick(answer["ranks"], "rank"), [1])
        self.assertEqual(pick(answer["matrix"], "from_rank", "to_rank"), [(1, 0), (0, 1)])
        answer = self.report("ranks", self.paths, "--from", "660ns")
        self.assertEqual(pick(answer["matrix"], "from_rank", "to_rank"), [(0, 1)])
        self.assertEqual(pick(answer["path"], "rank", "start_ns", "duration_ns"), [(0, 700, 300)])
        self.assertCountEqual(pick(answer["imbalance"], "name"), ["write", "recv"])

    def test_work_before_a_receive_is_no_wait_and_a_collective_is_no_message(self):
        first, second = self.job(2)
        first.begin("step", 0)
        first.zone("compute", 0, 300)
        first.event("RECEIVE", 510, operands=(0, 1))
        first.end(510)
        first.event("RECEIVE", 710, operands=(0, 2))
        self.receive(first, "barrier", 800, 950, COLLECTIVE, high=7)
        for time, id in [(500, (0, 1, 4)), (700, (0, 2, 4)), (900, (7, COLLECTIVE, 0))]:
            second.event("SEND", time, operands=id)
        answer = self.answer()
        self.assertEqual(pick(answer["late_senders"], "zone", "waited_ns"), [("step", 200), ("barrier", 100)])
        self.assertEqual(pick(answer["matrix"], "count", "bytes", "waited_ns"), [(2, 8, 300)])

    def test_a_task_is_on_the_path_under_the_name_that_it_took(self):
        (main,) = self.job(1)
        main.event("TASK_CREATE", 0, "job", [1])
        main.event("TASK_ENTER", 0, operands=[1, 1])
        main.event("TASK_RENAME", 1, "compress", [1])
        main.event("TASK_FINISH", 100, operands=[1])
        self.assertEqual(pick(self.answer()["path_zones"], "zone", "self_ns"), [("compress", 99), ("job", 1)])

    def test_random_rings_agree_with_a_model(self):
        for seed in range(5):
            chance, count = random.Random(seed), 2 + seed
            threads, now, waited = self.job(count), [0] * count, [0] * count
            computed = [0] * count  # along the longest chain that leads to each rank
            for step in range(40):
                work = [2 * chance.randrange(1, 10**6) for _ in range(count)]
                sent = [time + length for time, length in zip(now, work)]
                before = [sum(pair) for pair in zip(computed, work)]
                for rank, thread in enumerate(threads):
                    thread.zone("compute", now[rank], sent[rank])
                    thread.event("SEND", sent[rank], operands=(step + 1, (rank + 1) % count, 1))
                    late = sent[rank - 1] > sent[rank]
                    now[rank], computed[rank] = max(sent[rank], sent[rank - 1]) + 7, before[rank - late]
                    waited[rank] += late * (sent[rank - 1] - sent[rank])
                    self.receive(thread, "recv", sent[rank], now[rank], rank, high=step + 1)
            answer = self.answer()
            self.assertEqual(pick(answer["ranks"], "waited_ns"), waited)
            self.assertEqual(answer["critical_path"]["length_ns"], max(now))
            self.assertEqual(pick(answer["path_zones"], "zone", "self_ns")[0], ("compute", computed[now.index(max(now))]))

    def test_a_run_without_events(self):
        self.scripts = [Script()]
        self.assertEqual(self.answer()["ranks"], [])
        self.assertIn("No zones or messages", self.zoneline("ranks", self.paths).stdout)
