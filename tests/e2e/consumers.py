"""Runs tests/programs/bridged into the consumers of tests/bridges, and holds their calls to a profiler's rules."""

import collections
import dataclasses

import support

FOLDER = support.BUILD / "tests" / "bridges"
PLUGINS = support.LIB / "zoneline"
ENVIRONMENT = {
    "ZONELINE_APEX": FOLDER / "apex_stand_in.so",
    "INTEL_LIBITTNOTIFY64": FOLDER / "itt_collector.so",
    "INTEL_ITTNOTIFY_GROUPS": "all",
    "TRACY_NO_EXIT": 1,
    "TRACY_NO_SYS_TRACE": 1,
    "TRACY_NO_SAMPLING": 1,
}

# The zones of `bridged every` that are never split.
WHOLE_ZONES = {"update": 10, "read": 20, "odd": 5, "even": 5, "draw": 10, "data": 1, "schedule": 1}

Call = collections.namedtuple("Call", "thread verb id name detail")


@dataclasses.dataclass
class Zone:
    begin: Call
    track: str  # a thread's number or a fiber's name
    path: str  # its name after those of the zones around it
    capture: int
    data: list = dataclasses.field(default_factory=list)
    ended: str = ""  # the verb that ended it

    @property
    def name(self):
        return dict(self.data).get("name", self.begin.name)


class Calls:
    """Fails `test` on whatever would end a Tracy capture."""

    def __init__(self, test, name):
        lines = (test.dir / f"{name}.calls").read_bytes().decode().split("\n")[:-1]
        self.calls = [Call(*line.split("\t")) for line in lines]
        self.zones, self.ranges = [], []
        self._test = test
        self._capture = 0
        self._connect()
        for call in self.calls:
            self._follow(call)

    def _connect(self):
        self._stacks = collections.defaultdict(list)
        self._fibers, self._open_ranges, self._blocks, self._held = {}, {}, set(), set()

    def _follow(self, call):
        check = self._test
        track = self._fibers.get(call.thread, call.thread)
        stack = self._stacks[track]
        if call.verb == "connect":
            self._capture += 1
            self._connect()
        elif call.verb == "enter":
            self._fibers[call.thread] = call.name
        elif call.verb == "leave":
            check.assertIsNotNone(self._fibers.pop(call.thread, None), "no fiber to leave")
        elif call.verb == "begin":
            outer = stack[-1].path[-200:] + ">" if stack else ""
            stack.append(Zone(call, track, outer + call.name, self._capture))
            self.zones.append(stack[-1])
        elif call.verb in ("end", "yield", "data"):
            check.assertTrue(stack and stack[-1].begin.id == call.id, f"{call} is not of the innermost zone")
            if call.verb == "data":
                stack[-1].data.append((call.name, call.detail))
            else:
                stack.pop().ended = call.verb
        elif call.verb == "start":
            check.assertIs(self._open_ranges.setdefault(call.id, call), call, "a range began twice")
        elif call.verb == "stop":
            self.ranges.append(self._open_ranges.pop(call.id).name)
        elif call.verb in ("alloc", "free", "obtain", "release"):
            live = self._blocks if call.verb in ("alloc", "free") else self._held
            check.assertEqual((call.id, call.name) in live, call.verb in ("free", "release"), call)
            live ^= {(call.id, call.name)}

    def counts(self):
        """How often each zone ended."""
        return collections.Counter(zone.name for zone in self.zones if zone.ended == "end")

    def named(self, name):
        return [zone for zone in self.zones if zone.name == name]

    def paths(self):
        return {zone.path for zone in self.zones}

    def of(self, verb, *fields):
        """One field, or a tuple of several, of each call with that verb."""
        rows = [tuple(getattr(call, field) for field in fields) for call in self.calls if call.verb == verb]
        return [row[0] for row in rows] if len(fields) == 1 else rows


class TestCase(support.TestCase):
    def need(self, *paths):
        for path in paths:
            if not path.exists():
                self.skipTest(f"{path.name} is not built")

    def offline(self, *command, backends, env=None, **options):
        self.require("unshare", "ip")
        env = {**ENVIRONMENT, "ZONELINE_BACKENDS": backends, **(env or {})}
        return self.execute(support.OFFLINE, *command, env=env, **options)

    def assert_has(self, counts, expected):
        self.assertEqual({name: counts.get(name, 0) for name in expected}, expected)
