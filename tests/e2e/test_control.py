"""Pausing, switching domains, and starting from inside the program."""

import random

import puppet
import support


def model(orders):
    """The (name, depth, text) of each zone that should be recorded, in the order of their begins."""
    recorded, stack, paused, net = [], [], False, True

    def begin(name):
        zone = None if paused or (name == "net" and not net) else [name, sum(map(bool, stack)), None]
        recorded.extend([zone] if zone else [])
        stack.append(zone)

    for order in orders:
        word, _, text = order.partition(" ")
        if word == "begin":
            begin(text)
        elif word == "end":
            stack.pop()
        elif word == "next" and stack[-1]:
            stack.pop()
            begin(text)
        elif word == "text" and stack[-1]:
            stack[-1][2] = f"{stack[-1][2]}\n{text}" if stack[-1][2] else text
        elif word in ("pause", "resume"):
            paused = word == "pause"
        elif word == "net":
            net = text == "1"
    return sorted(map(tuple, recorded), key=str)


def random_orders(seed, deepest):
    generator = random.Random(seed)
    orders, depth = [], 0
    for step in range(3000):
        name = generator.choice(["a", "net", f"dynamic{step % 5}"])
        choices = [f"begin {name}"] * (5 if depth < deepest else 0) + ["pause", "resume", "resume", "net 0", "net 1"]
        orders.append(generator.choice(choices + (["end"] * 4 + [f"next {name}", f"text t{step}"] if depth else [])))
        depth += orders[-1].startswith("begin") - (orders[-1] == "end")
    return orders + ["end"] * depth


class Switching(puppet.TestCase):
    def test_ends_and_data_follow_their_own_begin(self):
        for seed, deepest in enumerate([3, 8, 300]):
            orders = random_orders(seed, deepest)
            trace = self.record(puppet.orders(), input="\n".join(orders))
            found = [(zone["name"], zone["depth"], zone["text"]) for zone in self.listed(trace)]
            self.assertEqual(sorted(found, key=str), model(orders))
            info = self.info(trace)
            self.assertEqual((info["mistakes"], info["unfinished"], info["lost_events"]), ([], [], 0))

    def test_a_pause_holds_for_every_thread(self):
        trace = self.record(puppet.orders("pause", "parked-thread other", "mark hidden", "resume", "ticks 2"))
        self.assertEqual(self.counts(trace), {"tick": 2})
        self.assertEqual(self.stats(trace)["marks"], [])

    def test_domains_from_the_environment(self):
        program = puppet.orders("begin a", "begin net", "begin disk", "end", "end", "end")
        for setting, names in {
            "net": {"net"},
            " net , default,": {"a", "net"},
            "-net": {"a", "disk"},
            "-default,-disk": {"net"},
            "net,disk,-disk": {"net"},
            "": {"a", "net", "disk"},
            "d*": {"a", "disk"},
            "*e*t": {"a", "net"},
            "-d*k*": {"a", "net"},
            "-disk,*,-n*": {"a"},
        }.items():
            with self.subTest(setting):
                self.assertEqual(set(self.counts(self.record(program, env={"ZONELINE_DOMAINS": setting}))), names)

    def test_a_domain_that_recorded_nothing_is_named(self):
        program, setting = puppet.orders("begin net", "end", "begin a", "end"), "n*,dsik,default,-other"
        said = self.zoneline("record", "-o", "t.zlt", program, env={"ZONELINE_DOMAINS": setting}).stderr
        self.assertEqual(said, "zoneline: ZONELINE_DOMAINS: nothing was recorded in 'dsik'\n")

    def test_code_overrides_the_environment(self):
        trace = self.record(puppet.orders("begin net", "end", "net 1", "begin net", "end"), env={"ZONELINE_DOMAINS": "disk"})
        self.assertEqual(self.counts(trace), {"net": 1})


class Starting(puppet.TestCase):
    def test_arguments_are_evaluated_only_while_recording(self):
        result = self.execute(puppet.orders("evaluate", "start t.zlt", "evaluate", "stop", "evaluate"))
        self.assertEqual(result.stdout.split(), ["0", "1", "0"])

    def test_what_was_set_while_dormant_is_kept(self):
        self.execute(puppet.orders("thread-name early", "info kept", "net 0", "start t.zlt", "begin net", "ticks 1", "end"))
        info = self.info("t.zlt")
        self.assertEqual([thread["name"] for thread in info["threads"]], ["early"])
        self.assertEqual([fact["value"] for fact in info["facts"]], ["kept"])
        self.assertEqual(self.counts("t.zlt"), {"tick": 1})

    def test_a_zone_from_before_the_start_is_no_mistake(self):
        self.execute(puppet.orders("begin a", "start t.zlt", "text x", "next b", "ticks 2", "end"))
        self.assertEqual((self.counts("t.zlt"), self.info("t.zlt")["mistakes"]), ({"tick": 2}, []))

    def test_a_stray_end_after_the_start_is_one(self):
        self.execute(puppet.orders("start t.zlt", "ticks 1", "end"))
        self.assertEqual([mistake["count"] for mistake in self.info("t.zlt")["mistakes"]], [1])

    def test_a_start_under_the_launcher_leaves_that_recording_whole(self):
        trace = self.record(puppet.orders("ticks 1", "start t.zlt", "ticks 1", "stop", "ticks 1"))
        self.assertEqual(self.counts(trace), {"tick": 3})
        self.assertIn("being recorded already", self.recorded.stderr)


class Settings(support.TestCase):
    def test_a_bad_option_names_its_cause(self):
        for flags, cause in [
            (["--ring", "lots"], "--ring: 'lots'"),
            (["--ring", "1"], "is not between"),
            (["--on-full", "panic"], "neither wait nor drop"),
            (["--trigger", "frame>20ms"], "needs --ring"),
            (["--ring", "1M", "--trigger", "frame"], "NAME>DURATION"),
            (["--ring", "1M", "--trigger", "frame>20"], "--trigger"),
            (["--duration", "5s"], "goes with --pid"),
        ]:
            with self.subTest(flags):
                result = self.zoneline("record", flags, "--", puppet.orders("say ran"), status=125)
                self.assertIn(cause, result.stderr)
                self.assertEqual((result.stdout, list(self.dir.iterdir())), ("", []))

    def test_a_bad_variable_is_reported_and_the_program_runs(self):
        result = self.execute(puppet.orders("ticks 1", "say ran"), env={"ZONELINE_OUTPUT": "t.zlt", "ZONELINE_RING": "x"})
        self.assertEqual((result.stdout, len(result.stderr.splitlines())), ("ran\n", 1))
        self.assertIn("ZONELINE_RING: 'x'", result.stderr)
