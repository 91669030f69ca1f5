"""Traces for the tests of `zoneline export`, and a test case that exports them."""

import math
import random
from collections import Counter

import scripted
from scripted import Script, bits

AWKWARD = 'Map<K,V>::get; "a"\\\n\U0001f600'


def everything():
    """One of all that a trace can hold."""
    script = Script()
    main, worker = script.thread("main", tid=100), script.thread("worker")
    script.add("info", 0, "build", "release")
    main.begin("outer", 1000, domain="engine", file="src/a.c", line=7)
    main.event("TEXT", text=b"=1+1 \xff")
    main.event("VALUE", operands=[-5])
    main.event("ARG_TEXT", name="text", text="shadowed")
    main.event("FLOW", operands=[0, 77])
    main.zone("empty", 1000, 1000)
    main.zone(AWKWARD, 1000, 1101)
    main.event("ARG_UINT", name="big", operands=[2**64 - 1])
    main.event("ARG_DOUBLE", name="ratio", operands=[bits(0.25)])
    main.event("MARK", 1200, "checkpoint")
    main.event("MESSAGE", 1210, "", [3, 0], "disk is slow")
    main.event("TASK_CREATE", 1300, "job", [1])
    main.event("TASK_ENTER", 1310, operands=[1, 1])
    main.begin("fetch", 1320)
    main.event("TASK_SUSPEND", 1400, "io", [1])
    main.event("RANGE_START", 1500, "load", [1])
    main.event("RANGE_START", 1600, "load", [2])
    main.event("RANGE_END", 1700, operands=[1])
    main.event("SEND", 1800, operands=[0, 0, 64], text="letter")
    main.end(2000)
    for time, value in enumerate([1.5, math.nan, math.inf, -math.inf, -3], 2100):
        main.event("PLOT", time, "depth", [bits(value)])
    for time in (2200, 2300, 2450):
        main.event("FRAME", time, "tick")
    main.event("RANGE_START", 2500, "endless", [3])
    main.begin("lost", 2600)
    main.event("LOSS", 2700, operands=[9, 0, 1])
    main.begin("open", 2800)
    worker.event("RANGE_END", 1900, operands=[2])
    worker.begin("host", 3000)
    worker.event("FLOW", operands=[0, 77])
    worker.event("RECEIVE", 3005, text="letter")
    worker.event("TASK_ENTER", 3010, operands=[1, 2])
    worker.end(3050)
    worker.event("TASK_FINISH", 3060, operands=[1])
    worker.event("STALL", 3090, operands=[20])
    worker.end(3100)
    return script


def tangle(seed, steps=1500):
    """Random zones, tasks, ranges, frames, stalls and losses on three threads, with many equal times on each."""
    chance, script = random.Random(seed), Script()
    threads = [script.thread(f"t{i}") for i in range(3)]
    stacks = [[{"open": []}] for _ in threads]  # the thread's own, and then those of the tasks that run on it
    idle, ranges, time, previous = [], [], 10, None
    for number in range(1, steps):
        index = chance.randrange(3) if previous is None or chance.random() < 0.3 else previous
        thread, stack, roll = threads[index], stacks[index], chance.random()
        time += chance.choice([0, 0, 1, 7, 333]) + (index != previous)
        previous, top = index, stack[-1]
        if roll < 0.33:
            name = chance.choice("abcd")
            thread.begin(name, time, domain="net" if name == "d" else "")
            top["open"].append(name)
        elif roll < 0.38 and top["open"]:  # as when NVTX domains interleave
            inner = top["open"][::-1].index(chance.choice(top["open"]))
            thread.event("END_OUTER", time, operands=[inner])
            del top["open"][-1 - inner]
        elif roll < 0.68 and top["open"]:
            thread.end(time)
            top["open"].pop()
        elif 0.68 <= roll < 0.71:
            idle.append({"id": number, "phase": 0, "open": []})
            thread.event("TASK_CREATE", time, "job", [number])
        elif 0.71 <= roll < 0.77 and idle and len(stack) < 3:
            stack.append(task := idle.pop(chance.randrange(len(idle))))
            task["phase"] += 1
            thread.event("TASK_ENTER", time, operands=[task["id"], task["phase"]])
        elif 0.77 <= roll < 0.85 and len(stack) > 1:
            kind = chance.choice(["TASK_SUSPEND", "TASK_YIELD", "TASK_FINISH"])
            thread.event(kind, time, operands=[stack.pop()["id"]])
            idle += [] if kind == "TASK_FINISH" else [top]
        elif 0.85 <= roll < 0.88:
            ranges.append(number)
            thread.event("RANGE_START", time, chance.choice(["r", "s"]), [number])
        elif 0.88 <= roll < 0.91 and ranges:
            thread.event("RANGE_END", time, operands=[ranges.pop(chance.randrange(len(ranges)))])
        elif 0.91 <= roll < 0.93:
            thread.event("FRAME", time, f"f{index}")
        elif 0.93 <= roll < 0.95:
            thread.event(chance.choice(["MARK", "PLOT"]), time := time + 1, "m", [bits(number / 4)])
        elif 0.95 <= roll < 0.96:
            thread.event("STALL", time := time + 50, operands=[40])
        elif 0.96 <= roll < 0.97:
            tasks = chance.randrange(len(stack))
            del stack[len(stack) - tasks :]
            zones = chance.randint(0, min(2, len(stack[-1]["open"])))
            del stack[-1]["open"][len(stack[-1]["open"]) - zones :]
            thread.event("LOSS", time := time + 1, operands=[3, tasks, zones])
            time += 1
        elif 0.97 <= roll < 0.98 and time > 2000:
            thread.event("PAST_FRAME", time, "past", [chance.randrange(9, 900), 0])
        elif roll > 0.99:
            thread.cut()
    return script


def deep(levels):
    script = Script()
    main = script.thread("main")
    for level in range(levels):
        main.begin(f"level{level % 3}", level)
    for level in range(levels):
        main.end(levels + 2 * level)
    return script


class TestCase(scripted.TestCase):
    def assert_same_items(self, found, expected):
        """In any order. A failure shows only a few, since unittest takes minutes to compare long lists."""
        found, expected = Counter(map(repr, found)), Counter(map(repr, expected))
        if found != expected:
            self.fail(f"surplus: {list(found - expected)[:4]}\nmissing: {list(expected - found)[:4]}")

    def assert_same_stats(self, found, expected):
        """Each is the arguments of `stats`. Rows that tie may come in the file's order."""
        found, expected = self.stats(found), self.stats(expected)
        for section in ("zones", "marks", "plots"):
            self.assert_same_items(found.pop(section), expected.pop(section))
        self.assertEqual(found, expected)

    def export(self, trace, format, *flags):
        path = self.new_path()
        self.zoneline("export", trace, "--format", format, "-o", path, flags)
        return path

    def listed(self, *arguments):
        """The name, start and duration of each zone, range and frame that `stats` counts. Unfinished ones last None."""
        events = self.stats(*arguments, "--list", "--kind", "zone,range,frame")["events"]
        return sorted(scripted.pick(events, "name", "start_ns", "duration_ns"), key=repr)
