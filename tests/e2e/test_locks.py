"""`zoneline locks` on traces with exact times."""

import collections
import dataclasses
import random

import scripted
from scripted import Script, pick


def lock(thread, action, time, address=0x10, shared=False):
    thread.event(f"LOCK_{action}", time, operands=(address, shared))


def hold(thread, zone, wait, start, end, **which):
    thread.begin(zone, start if wait is None else wait)
    if wait is not None:
        lock(thread, "WAIT", wait, **which)
    lock(thread, "ACQUIRED", start, **which)
    lock(thread, "RELEASED", end, **which)
    thread.end(end)


class Case(scripted.TestCase):
    def setUp(self):
        super().setUp()
        self.script = Script()
        self.a, self.b, self.c = (self.script.thread(name) for name in "abc")

    def locks(self, *arguments):
        return self.report("locks", self.script.write(self), *arguments)

    def blame(self, *arguments):
        return {row["zone"]: (row["hold_ns"], row["blocking_ns"]) for row in self.locks(*arguments)["zones"]}

    def mistakes(self):
        found = self.locks()["mistakes"]
        self.assertEqual(self.info(self.script.write(self))["mistakes"], found)
        return pick(found, "mistake", "count", "thread", "first_ns")


class Times(Case):
    def test_who_kept_whom_waiting(self):
        hold(self.a, "slow", 0, 2, 100)
        hold(self.b, "quick", 40, 105, 110)
        hold(self.c, "last", 90, 112, 113)
        keys = "lock", "acquisitions", "contended", "wait_ns", "wait_max_ns", "hold_ns", "hold_p50_ns"
        self.assertEqual(pick(self.locks()["locks"], *keys), [("0x10", 3, 2, 89, 65, 104, 5)])
        self.assertEqual(self.blame(), {"slow": (98, 70), "quick": (5, 5), "last": (1, 0)})
        self.assertEqual(self.blame("--thread", "a"), {"slow": (98, 70)})
        self.assertEqual(self.blame("--name", "quick"), {"quick": (5, 5)})
        self.assertEqual(self.blame("--from", "30ns", "--to", "111ns"), {"quick": (5, 5)})
        self.assertEqual(pick(self.csv("locks", self.script.write(self)), "wait_ns"), ["89"])

    def test_readers_share_the_blame(self):
        hold(self.a, "long read", None, 0, 100, shared=True)
        hold(self.b, "short read", 8, 10, 60, shared=True)
        hold(self.c, "write", 20, 100, 101)
        self.assertEqual(pick(self.locks()["locks"], "mode", "contended"), [("exclusive", 1), ("shared", 0)])
        self.assertEqual(self.blame(), {"long read": (100, 60), "short read": (50, 20), "write": (1, 0)})

    def test_recursion_is_one_hold(self):
        lock(self.a, "ACQUIRED", 0)
        hold(self.a, "again", 10, 12, 20)
        lock(self.a, "RELEASED", 50)
        keys = "acquisitions", "recursive", "contended", "hold_ns", "hold_min_ns"
        self.assertEqual(pick(self.locks()["locks"], *keys), [(2, 1, 0, 50, 50)])

    def test_failed_tries_and_waits(self):
        hold(self.a, "busy", None, 0, 100)
        lock(self.b, "FAILED", 5)
        lock(self.b, "WAIT", 10)
        lock(self.b, "FAILED", 40)
        self.assertEqual(pick(self.locks()["locks"], "acquisitions", "failed", "wait_ns"), [(1, 2, 30)])
        self.assertEqual(self.blame()["busy"], (100, 30))

    def test_names_and_reused_addresses(self):
        for time, name, address in [(0, "node", 1), (10, "node", 2), (20, "tree", 1), (30, "", 2)]:
            self.a.event("LOCK_NAME", time, name, [address])
            hold(self.a, "use", None, time, time + 1, address=address)
        other = self.script.thread(process=self.script.process(pid=7))
        hold(other, "use", None, 0, 1, address=2)
        rows = sorted(pick(self.locks()["locks"], "lock", "pid", "acquisitions"))
        self.assertEqual(rows, [("0x2", 7, 1), ("0x2", 100, 1), ("node", None, 2), ("tree", None, 1)])

    def test_a_hold_outside_zones_goes_by_the_longest_inside_it(self):
        lock(self.a, "ACQUIRED", 0)
        self.a.zone("long", 1, 50)
        self.a.zone("short", 50, 55)
        lock(self.a, "RELEASED", 60)
        self.a.zone("afterwards", 60, 900)
        self.assertEqual(self.blame()["long"], (60, 0))

    def test_a_deadlock(self):
        for thread, mine, theirs in [(self.a, 1, 2), (self.b, 2, 1)]:
            lock(thread, "ACQUIRED", mine, mine)
            lock(thread, "WAIT", 10 + mine, theirs)
        self.assertEqual(
            pick(self.locks()["unfinished"], "thread", "state", "lock"),
            [("a", "holds", "0x1"), ("b", "holds", "0x2"), ("a", "waits", "0x2"), ("b", "waits", "0x1")],
        )


class Disorder(Case):
    def test_a_release_that_is_annotated_after_the_next_acquisition(self):
        hold(self.a, "first", None, 0, 60)
        hold(self.b, "second", 10, 50, 90)
        hold(self.c, "third", 70, 90, 91)
        self.assertEqual(self.blame(), {"first": (50, 40), "second": (40, 20), "third": (1, 0)})
        self.assertEqual(self.mistakes(), [])

    def test_a_release_on_the_holders_behalf(self):
        self.a.begin("give", 0)
        lock(self.a, "ACQUIRED", 0)
        lock(self.b, "RELEASED", 30)
        hold(self.a, "again", None, 80, 85)
        self.assertEqual(self.blame(), {"give": (30, 0), "again": (5, 0)})
        self.assertEqual(self.mistakes(), [])

    def test_stray_releases_harm_nothing(self):
        lock(self.b, "RELEASED", 1)
        hold(self.a, "owner", None, 10, 50)
        lock(self.b, "RELEASED", 20)
        lock(self.b, "RELEASED", 21, shared=True)
        hold(self.c, "next", 30, 50, 55)
        self.assertEqual(self.blame(), {"owner": (40, 20), "next": (5, 0)})
        self.assertEqual([row[1:] for row in self.mistakes()], [(2, "b", 1), (1, "b", 20)])
        self.assertIn("released a lock that was not held", self.zoneline("locks", self.script.write(self)).stdout)

    def test_nothing_is_carried_across_a_pause(self):
        lock(self.a, "ACQUIRED", 0)
        lock(self.b, "WAIT", 1)
        self.c.event("PAUSE", 2)
        self.c.event("RESUME", 50)
        lock(self.c, "RELEASED", 55)
        hold(self.a, "later", None, 60, 70)
        self.assertEqual(self.blame()["later"], (10, 0))
        self.assertEqual(self.mistakes(), [])

    def test_lost_and_discarded_events_excuse_a_release(self):
        lock(self.a, "RELEASED", 5)
        self.assertEqual(self.mistakes(), [("lock_not_held", 1, "a", 5)])
        self.assertEqual(self.locks("--from", "1ns")["mistakes"], [])
        self.b.event("LOSS", 9, operands=[3])
        self.assertEqual(self.mistakes(), [])
        self.script = Script(wrapped=True)
        lock(self.script.thread(), "RELEASED", 5)
        self.assertEqual(self.mistakes(), [])


@dataclasses.dataclass(eq=False)
class Use:
    zone: str
    address: int
    shared: bool
    wait: int
    start: int = None
    unlocked: int = None
    end: int = None  # of the hold, or of a wait that failed
    depth: int = 0

    def excludes(self, other):
        return other is not self and other.address == self.address and not (self.shared and other.shared)


class Model(scripted.TestCase):
    """Simulated locks, taken by threads and migrating tasks, against a model that looks at each nanosecond in turn."""

    def simulate(self, rng, script):
        threads, workers = ([script.thread() for _ in range(count)] for count in (4, 2))
        owners = dict.fromkeys([*threads, 1, 2, 3])
        uses, turns, time = [], collections.Counter(), 0
        for task in (1, 2, 3):
            threads[0].event("TASK_CREATE", 0, "job", [task])
        while time < 3000 or any(owners.values()):
            time += rng.randint(1, 4)
            owner = rng.choice(list(owners))
            thread = owner if owner in threads else rng.choice(workers)
            if thread is not owner:
                turns[owner] += 1
                thread.event("TASK_ENTER", time, operands=[owner, turns[owner]])
            if owners[owner] or time < 3000:
                owners[owner] = self.step(rng, thread, time, owners[owner], uses)
            if thread is not owner:
                thread.event("TASK_YIELD", time, operands=[owner])
        return uses

    def step(self, rng, thread, time, use, uses):
        if not use:
            uses.append(use := Use(rng.choice("xyz"), rng.randint(1, 2), rng.random() < 0.5, time))
            thread.begin(use.zone, time)
            action = "WAIT"
        elif use.start is None and not any(use.excludes(o) and o.depth and not o.unlocked for o in uses):
            use.start, use.depth, action = time, 1, "ACQUIRED"
        elif use.start is None:
            action = "FAILED" if rng.random() < 0.1 else None
        elif not use.unlocked and rng.random() < 0.15:
            use.depth, action = use.depth + 1, "ACQUIRED"
        elif use.depth == 1 and not use.unlocked and rng.random() < 0.3:
            use.unlocked, action = time, None  # its annotation comes later
        else:
            use.depth, action = use.depth - 1, "RELEASED"
        if action:
            lock(thread, action, time, use.address, use.shared)
        if action in ("FAILED", "RELEASED") and not use.depth:
            use.end = time
            return thread.end(time)
        return use

    def expect(self, uses):
        held = [use for use in uses if use.start]
        for use in held:
            use.end = min([use.end] + [o.start for o in held if use.excludes(o) and o.start > use.start])
        rows = collections.defaultdict(collections.Counter)
        for use in uses:
            row = use.row = rows[hex(use.address), "shared" if use.shared else "exclusive", use.zone]
            row["wait_ns"] += (use.start or use.end) - use.wait
            if use.start:
                row["hold_ns"] += use.end - use.start
                row["contended"] += any(use.excludes(o) and o.start < use.start and o.end > use.wait for o in held)
        for address in (1, 2):
            here = [use for use in uses if use.address == address]
            for time in range(max(use.end for use in here)):
                holders = [use for use in here if use.start and use.start <= time < use.end]
                waiters = [use for use in here if use.wait <= time < (use.start or use.end)]
                for holder in holders:
                    if any(holder.excludes(waiter) for waiter in waiters):
                        holder.row["blocking_ns"] += len(waiters) / len(holders)
        return rows

    def test_random_schedules(self):
        for seed in range(8):
            script = Script()
            expected = self.expect(self.simulate(random.Random(seed), script))
            report = self.report("locks", script.write(self))
            with self.subTest(seed=seed):
                self.assertEqual((report["mistakes"], report["unfinished"]), ([], []))
                self.assertEqual(set(pick(report["zones"], "lock", "mode", "zone")), set(expected))
                for row in report["zones"]:
                    model = expected[row["lock"], row["mode"], row["zone"]]
                    for key in ("wait_ns", "hold_ns", "contended"):
                        self.assertEqual(row[key], model[key], key)
                    rounding = row["acquisitions"] / 2 if row["mode"] == "shared" else 0
                    self.assertAlmostEqual(row["blocking_ns"], model["blocking_ns"], delta=rounding)
