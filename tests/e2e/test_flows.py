"""`zoneline flows` on traces with exact times."""

import collections
import random

import scripted
from scripted import Script, pick


def fields(id):
    return {"text": id} if isinstance(id, (str, bytes)) else {"operands": divmod(id, 2**64)}


def begin(thread, name, time, *ids):
    thread.begin(name, time)
    for id in ids:
        thread.event("FLOW", time, **fields(id))


def phase(thread, name, start, end, *ids):
    begin(thread, name, start, *ids)
    thread.end(end)


def send(thread, time, id, size=0):
    thread.event("SEND", time, operands=(0, id, size))


def receive(thread, time, id):
    thread.event("RECEIVE", time, operands=(0, id))


def split(report):
    return {(row["name"], row["next"]) if row["next"] else row["name"]: row["total_ns"] for row in report["phases"]}


class Case(scripted.TestCase):
    def setUp(self):
        super().setUp()
        self.script = Script()
        self.a, self.b, self.c = (self.script.thread(name) for name in "abc")

    def flows(self, *arguments):
        return self.report("flows", self.script.write(self), *arguments)

    def latencies(self, *arguments):
        return dict(pick(self.flows("--top", 1000, *arguments)["slowest"], "id", "latency_ns"))


class Latency(Case):
    def test_nested_and_overlapping_phases_count_once(self):
        begin(self.a, "outer", 10, 1)
        phase(self.a, "inner", 20, 30, 1)
        self.a.zone("unlinked", 32, 36)
        self.a.end(50)
        phase(self.b, "overlapping", 40, 70, 1)
        phase(self.c, "last", 100, 110, 1)
        report = self.flows()
        expected = {"outer": 20, "inner": 10, "overlapping": 30, ("overlapping", "last"): 30, "last": 10}
        self.assertEqual(list(split(report).items()), list(expected.items()))
        self.assertEqual(pick(report["phases"], "share"), [0.2, 0.1, 0.3, 0.3, 0.1])
        self.assertEqual(pick([report["latency"]], "count", "total_ns"), [(1, 100)])

    def test_percentiles_and_the_slowest(self):
        for number, length in enumerate(random.Random(1).sample(range(1, 101), 100)):
            phase(self.a, "work", 1000 * number, 1000 * number + length, length)
        report = self.flows("--top", 3)
        self.assertEqual(pick([report["latency"]], "min_ns", "p50_ns", "p90_ns", "p99_ns"), [(1, 50, 90, 99)])
        self.assertEqual(pick(report["slowest"], "id", "latency_ns"), [("100", 100), ("99", 99), ("98", 98)])

    def test_a_zone_serves_several_flows_and_each_once(self):
        phase(self.a, "batch", 0, 10, 1, 2, 1)
        phase(self.b, "reply", 10, 30, 2)
        self.assertEqual(self.latencies(), {"1": 10, "2": 30})
        self.assertEqual(pick(self.flows("--id", 1)["steps"], "name"), ["batch"])

    def test_an_open_phase_leaves_its_flow_out_of_the_latencies(self):
        phase(self.a, "done", 0, 10, 1, 2)
        begin(self.b, "stuck", 20, 2)
        report = self.flows()
        self.assertEqual(pick([report["latency"]], "count", "unfinished", "max_ns"), [(1, 1, 10)])
        self.assertEqual(pick(self.flows("--id", 2)["steps"], "kind", "unfinished")[-1], ("phase", True))

    def test_a_zone_of_a_task_that_migrates(self):
        self.a.event("TASK_CREATE", 0, "job", [7])
        self.a.event("TASK_ENTER", 1, operands=[7, 1])
        begin(self.a, "handle", 10, 1)
        self.a.event("TASK_SUSPEND", 20, "io", [7])
        phase(self.a, "other", 25, 30, 2)
        self.b.event("TASK_ENTER", 40, operands=[7, 2])
        self.b.end(60)
        self.assertEqual(self.latencies(), {"1": 50, "2": 5})

    def test_filters_choose_whole_flows(self):
        phase(self.a, "read", 10, 20, 1)
        phase(self.a, "read", 30, 40, 2)
        phase(self.b, "query", 50, 60, 1)
        phase(self.c, "cache", 70, 75, 2)
        self.assertEqual(self.latencies("--name", "query"), {"1": 50})
        self.assertEqual(self.latencies("--thread", "c"), {"2": 45})
        self.assertEqual(self.latencies("--from", "25ns"), {"2": 45})
        self.assertEqual(self.latencies("--to", "65ns"), {"1": 50})

    def test_files_form_one_run(self):
        client, server = Script(wall_origin=10**18), Script(wall_origin=10**18 + 1000)
        phase(client.thread(), "ask", 0, 100, "order")
        phase(server.thread(), "answer", 0, 50, "order")
        report = self.report("flows", client.write(self), server.write(self))
        self.assertEqual(split(report), {"ask": 100, ("ask", "answer"): 900, "answer": 50})

    def test_by_text(self):
        for thread, start, text in [(self.a, 0, "req-1"), (self.b, 20, "req-1"), (self.c, 30, "42")]:
            thread.begin("step", start)
            thread.event("TEXT", start, text=text)
            thread.end(start + 5)
        phase(self.a, "numbered", 40, 50, 42)
        self.assertEqual(self.latencies(), {"42": 10})
        self.assertEqual(self.latencies("--by-text"), {"req-1": 25, "42": 20})

    def test_every_format_and_no_flows(self):
        self.a.zone("plain", 0, 1)
        self.assertIn("--by-text", self.zoneline("flows", self.script.write(self)).stdout)
        self.assertEqual(pick([self.flows()["latency"]], "count", "p50_ns"), [(0, None)])
        phase(self.a, "=work", 10, 30, "\x1b[31m=id")
        trace = self.script.write(self)
        self.assertEqual(pick(self.csv("flows", trace), "name", "total_ns"), [("'=work", "20")])
        self.assertNotIn("\x1b", self.zoneline("flows", trace).stdout)


class Messages(Case):
    def routes(self):
        return sorted(pick(self.flows()["messages"], "state", "count", "bytes", "early", "transit_max_ns"), key=str)

    def test_transit_bytes_and_those_never_received(self):
        send(self.a, 10, 1, 100)
        send(self.a, 20, 1, 200)
        send(self.a, 30, 2, 50)
        receive(self.b, 45, 1)
        receive(self.b, 46, 3)
        self.assertEqual(
            self.routes(), [("delivered", 1, 100, 0, 35), ("unreceived", 2, 250, 0, None), ("unsent", 1, None, 0, None)]
        )
        report = self.flows()
        self.assertEqual(pick(report["unreceived"], "id", "sent_ns", "thread"), [("1", 20, "a"), ("2", 30, "a")])
        self.assertEqual(pick([report["latency"]], "count", "unfinished", "total_ns"), [(1, 2, 35)])

    def test_a_wait_after_the_receive_has_one_name_however_long_the_sender_takes(self):
        for id, start, sender_ends in (1, 0, 15), (2, 1000, 30):
            begin(self.a, "ask", start, id)
            send(self.a, start + 10, id)
            self.a.end(start + sender_ends)
            receive(self.b, start + 20, id)
            phase(self.c, "answer", start + 100, start + 110, id)
        gaps = {("ask", "(receive)"): 5, ("(receive)", "answer"): 80 + 70}
        self.assertEqual(split(self.flows()), {"ask": 45, "answer": 20, **gaps})

    def test_a_reply_overtakes_a_request_of_the_same_id(self):
        send(self.a, 0, 1, 1)
        send(self.a, 1, 1, 2)
        receive(self.b, 10, 1)
        send(self.b, 11, 1, 3)
        receive(self.a, 20, 1)
        receive(self.c, 90, 1)
        steps = [row for row in self.flows("--id", 1)["steps"] if row["kind"] == "receive"]
        self.assertEqual(pick(steps, "thread", "bytes", "transit_ns"), [("b", 1, 10), ("a", 3, 9), ("c", 2, 89)])

    def test_a_send_that_is_annotated_late(self):
        receive(self.b, 10, 1)
        send(self.a, 12, 1, 8)
        self.assertEqual(self.routes(), [("delivered", 1, 8, 1, 0)])

    def test_a_server_alone_does_not_answer_itself(self):
        receive(self.a, 10, 1)
        begin(self.b, "answer", 20, 1)
        send(self.b, 25, 1, 8)
        self.b.end(30)
        self.assertEqual(self.routes(), [("unreceived", 1, 8, 0, None), ("unsent", 1, None, 0, None)])


class Ids(Case):
    WIDE = 0x0123456789ABCDEF_FEDCBA9876543210

    def setUp(self):
        super().setUp()
        for number, id in enumerate([255, 2**64 - 1, self.WIDE, "order-17", b"bad\xff", 16, 42, "42"], 1):
            phase(self.a, "work", 100 * number, 101 * number, id)
        self.trace = self.script.write(self)

    def story(self, id):
        return pick(self.report("flows", self.trace, f"--id={id}")["flows"], "latency_ns")

    def test_each_is_found_as_it_is_printed(self):
        rows = self.report("flows", self.trace)["slowest"][2:]
        self.assertEqual(
            pick(rows, "id"), ["16", "bad\ufffd", "order-17", f"0x{self.WIDE:032x}", "18446744073709551615", "255"]
        )
        for row in rows:
            self.assertEqual(self.story(row["id"]), [row["latency_ns"]])

    def test_other_spellings(self):
        spellings = {1: ["0xff", "0XFF", "ff", " 255 ", "0255"], 2: ["-1"], 4: ["order-17\r"]}
        spellings[3] = [self.WIDE, f"{self.WIDE:032X}", hex(self.WIDE), "01234567-89ab-cdef-fedc-ba9876543210"]
        for latency, ids in spellings.items():
            for id in ids:
                self.assertEqual(self.story(id), [latency], id)

    def test_a_text_and_a_number_that_look_alike_stay_apart(self):
        self.assertEqual(self.story(42), [8, 7])

    def test_near_misses(self):
        misses = {"order-71": "'order-17'?", "Order-17": "'order-17'?", "256": "'255'?", "10": "'0x10'?"}
        misses.update({"fedcba9876543210": f"'0x{self.WIDE:032x}'?", "nothing": "--by-text", "": "among 8 flows"})
        for id, hint in misses.items():
            result = self.zoneline("flows", self.trace, "--id", id, status=2)
            self.assertIn(hint, result.stderr)
            self.assertEqual(result.stdout, "")


class Model(scripted.TestCase):
    """Random zones in threads and migrating tasks, against a model that looks at each nanosecond in turn."""

    def generate(self, rng, tick):
        script = Script()
        threads = [script.thread() for _ in range(3)]
        threads.append(script.thread(process=script.process(pid=102)))
        stacks, running, phases, turns, time = collections.defaultdict(list), {}, [], collections.Counter(), 0
        for task in (1, 2, 3):
            threads[0].event("TASK_CREATE", 0, "job", [task])
        for _ in range(500):
            time += tick()
            thread, action = rng.choice(threads), rng.random()
            stack = stacks[running.get(thread, thread)]
            if action < 0.15 and thread in running:
                thread.event("TASK_YIELD", time, operands=[running.pop(thread)])
            elif action < 0.15 and thread is not threads[-1]:
                running[thread] = task = rng.choice(sorted({1, 2, 3} - set(running.values())))
                turns[task] += 1
                thread.event("TASK_ENTER", time, operands=[task, turns[task]])
            elif action < 0.55:
                stack.append((rng.choice("pqr"), time, rng.sample(range(40), rng.randrange(3))))
                begin(thread, *stack[-1][:2], *stack[-1][2])
            elif stack:
                thread.end(time)
                phases.append((*stack.pop(), time))
            if rng.random() < 0.05:
                thread.cut()
        unfinished = {id for stack in stacks.values() for _, _, ids in stack for id in ids}
        flows = collections.defaultdict(list)
        for name, start, ids, end in phases:
            for id in set(ids) - unfinished:
                flows[str(id)].append((start, end, name))
        return self.report("flows", script.write(self), "--top", 100), flows, unfinished

    def check_latencies(self, report, flows, unfinished):
        latencies = {id: max(end for _, end, _ in steps) - min(steps)[0] for id, steps in flows.items()}
        self.assertEqual(dict(pick(report["slowest"], "id", "latency_ns")), latencies)
        self.assertEqual(report["latency"]["unfinished"], len(unfinished))
        self.assertEqual(sum(split(report).values()), sum(latencies.values()))

    def test_the_split(self):
        for seed in range(12):
            rng = random.Random(seed)
            report, flows, unfinished = self.generate(rng, lambda: rng.randint(1, 3))
            expected = collections.Counter()
            for steps in flows.values():
                for time in range(min(steps)[0], max(end for _, end, _ in steps)):
                    if running := [step for step in steps if step[0] <= time < step[1]]:
                        expected[max(running)[2]] += 1
                    else:
                        before = max((end, name) for _, end, name in steps if end <= time)
                        expected[before[1], min(step for step in steps if step[0] > time)[2]] += 1
            with self.subTest(seed=seed):
                self.assertGreater(len(expected), 3)
                self.assertEqual(split(report), expected)
                self.check_latencies(report, flows, unfinished)

    def test_it_adds_up_when_times_are_equal(self):
        for seed in range(12):
            rng = random.Random(seed)
            with self.subTest(seed=seed):
                self.check_latencies(*self.generate(rng, lambda: int(rng.random() < 0.3)))

    def test_messages(self):
        for seed in range(12):
            rng, script = random.Random(seed), Script()
            threads = [script.thread() for _ in range(3)]
            waiting, expected = [], []
            for time in range(300):
                thread = rng.choice(threads)
                if waiting and rng.random() < 0.48:
                    taken = next((message for message in waiting if message[0] is not thread), waiting[0])
                    waiting.remove(taken)
                    receive(thread, time, 1)
                    expected.append((taken[1], time - taken[1]))
                else:
                    send(thread, time, 1, time)
                    waiting.append((thread, time))
            steps = self.report("flows", script.write(self), "--id", 1)["steps"]
            self.assertEqual(pick([row for row in steps if row["kind"] == "receive"], "bytes", "transit_ns"), expected)
