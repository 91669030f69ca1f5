"""The bridges against the real Tracy client and the real nsys."""

import collections
import contextlib
import sqlite3
from pathlib import Path

import consumers
import support
from consumers import WHOLE_ZONES, Calls

READER = consumers.FOLDER / "tracy_reader"

# Its constructor gives a client that started earlier the time to open its port.
LISTENER = r"""
#include <stdlib.h>
#include <zoneline/zoneline.h>
static void wait_for_port(int count, char **words, char **environment) {
    if (system("until ss -Hltn | grep :8086; do sleep 0.05; done") != 0)
        abort();
}
__attribute__((section(".init_array.00001"), used)) static void (*early)(int, char **, char **) = wait_for_port;
int main(void) { ZL_ZONE("listened"); }
"""


class Tracy(consumers.TestCase):
    def capture(self, *arguments, **options):
        self.need(READER)
        self.ran = self.offline(READER, support.program("bridged", *arguments), **{"backends": "tracy", **options})
        return Calls(self, "tracy")

    def test_every_annotation(self):
        calls = self.capture("every")
        self.assertEqual(calls.counts(), {**WHOLE_ZONES, "job": 2, "across": 2, "scoped": 4})
        self.assertLessEqual({"update>read", "update>draw", "job>across", "schedule>job>across"}, calls.paths())
        self.assertRegex(calls.named("update")[0].begin.detail, r"bridged\.c:\d+ frame 336699$")
        self.assertEqual(sorted(zone.data for zone in calls.named("job")), [[("value", "1")], [("value", "2")]])
        texts = [("text", text) for text in ("rows=-7", "ratio=0.5", "path=/etc", "flow order-17")]
        self.assertEqual(calls.named("data")[0].data, [("text", "some text"), ("value", "42"), ("color", "112233"), *texts])
        self.assertEqual([text for text in calls.of("message", "detail") if not text.startswith("task ")], ["send 9 (100 bytes)", "receive 9", "checkpoint", "careful"])
        self.assertEqual(calls.of("plot", "name", "detail"), [("queue", str(n)) for n in range(10)])
        self.assertEqual(calls.of("frame", "name"), ["tick"] * 10)
        self.assertEqual(calls.ranges, ["request #1", "request #2"])
        self.assertEqual(sorted(calls.of("thread", "name")), ["Main thread", "helper"])
        self.assertEqual((calls.of("info", "detail"), calls.of("lock name", "detail")), (["build=debug"], ["guard"]))
        self.assertEqual([len(calls.of(verb, "id")) for verb in ("wait", "obtain", "release")], [1, 1, 1])
        self.assertEqual((calls.of("alloc", "name"), calls.of("free", "name")), (["arena"], ["arena"]))

    def test_misuse_stays_within_its_limits(self):
        calls = self.capture("abuse")
        self.assertLess(len({(zone.begin.name, zone.begin.detail) for zone in calls.zones}), 30000)
        names = {zone.name for zone in calls.zones}
        self.assertLessEqual({f"name {n}" for n in range(40000)}, names)
        long_text = dict(calls.zones[0].data)["text"]
        self.assertEqual((len(long_text.encode()), long_text[-2:]), (65533, "é…"))
        self.assertEqual(len(set(calls.of("obtain", "detail"))), 63)
        self.assertEqual([len(calls.of(verb, "id")) for verb in ("alloc", "free")], [2, 2])
        self.assertEqual(calls.named("last")[0].data, [("name", "last"), ("text", "still last")])

    def test_any_order_of_annotations_is_accepted(self):
        calls = self.capture("random", 1, 20000, env={"ZONELINE_CALLSTACK": 4})
        self.assertEqual(len(calls.of("callstack", "id")), len(calls.zones))
        self.assertGreater(len(calls.zones), 1000)

    def test_a_late_start(self):
        calls = self.capture("late", "tracy", backends="none", env={"ZONELINE_OUTPUT": "late.zlt"})
        self.assertEqual(calls.counts(), {"across": 2, "schedule": 1, "task": 1})

    def test_a_forked_child_exits(self):
        self.assertEqual(self.capture("fork").counts(), {"parent": 1})
        self.assertEqual(self.ran.stdout, "child's output\n")

    def test_it_listens_on_loopback_unless_told_otherwise(self):
        self.need(READER)
        listener, loopback = self.compile(LISTENER), r" 127\.0\.0\.1:8086 "
        for setting, address in ((None, loopback), (1, loopback), (0, r" (\*|0\.0\.0\.0):8086 ")):
            env = {"TRACY_NO_EXIT": None, "TRACY_ONLY_LOCALHOST": setting}
            self.assertRegex(self.offline(listener, backends="tracy", env=env).stdout, address)


class Nsight(consumers.TestCase):
    def profile(self, *command, before=(), backends):
        """The NVTX events of nsys's report: name, domain, whether it has an end, colour, payload."""
        self.need(Path(support.NSYS), consumers.PLUGINS / "backend-nvtx.so")
        flags = ["-t", "nvtx", "--sample=none", "--cpuctxsw=none", "--export=sqlite", "-o", "report"]
        env = {"HOME": self.dir, "TMPDIR": self.dir}
        self.offline(support.NSYS, "profile", flags, before, *command, backends=backends, env=env)
        query = """select coalesce(e.text, s.value), d.text, e.end is not null, e.color & 0xffffff,
                          coalesce(e.uint64Value, e.int64Value, e.doubleValue)
                   from NVTX_EVENTS e left join StringIds s on s.id = e.textId
                   left join NVTX_EVENTS d on d.eventType = 75 and d.domainId = e.domainId
                   where e.eventType != 75 order by e.start"""
        return self.select(query)

    def select(self, query):
        with contextlib.closing(sqlite3.connect(self.dir / "report.sqlite")) as database:
            return database.execute(query).fetchall()

    def test_plain_nsys_needs_no_setting(self):
        events = self.profile(support.program("bridged", "every"), backends=None)
        ranges = collections.Counter(name for name, _, ended, _, _ in events if ended)
        self.assertEqual(ranges, {**WHOLE_ZONES, "job": 2, "across": 2, "scoped": 4, "request": 2})
        self.assertEqual({(name, domain) for name, domain, *_ in events if domain}, {("read", "disk")})
        self.assertEqual({color for name, _, _, color, _ in events if name == "update"}, {0x336699})
        instants = {(name, payload) for name, _, ended, _, payload in events if not ended}
        names = {(name, None) for name in ("checkpoint", "careful", "flow order-17", "tick", "leader", "helper")}
        self.assertLessEqual({("value", 42), ("rows", -7), ("ratio", 0.5)} | names, instants)
        self.assertEqual([payload for name, *_, payload in events if name == "job"], [1, 2])
        samples = """select s.value, d.doubleVal from GENERIC_EVENTS e join GENERIC_EVENT_DATA d using (genericEventId)
                     join GENERIC_EVENT_TYPES t using (typeId) join StringIds s on s.id = t.nameId order by e.timestamp"""
        self.assertEqual(self.select(samples), [("queue", n) for n in range(10)])

    def test_domains_and_sampling_apply_and_a_forked_child_sends_nothing(self):
        script = '"$0" fork && ZONELINE_DOMAINS=-disk ZONELINE_SAMPLE=4000000000 "$0" every'
        events = self.profile("sh", "-c", script, support.program("bridged"), backends=None)
        ranges = collections.Counter(name for name, _, ended, _, _ in events if ended)
        self.assert_has(ranges, {**WHOLE_ZONES, "read": 0, "job": 0, "across": 0, "parent": 1, "child": 0})

    def test_zones_of_other_domains_stay_whole(self):
        events = self.profile(support.program("bridged", "overlap"), backends=None)
        ranges = collections.Counter(name for name, _, ended, _, _ in events if ended)
        self.assertEqual(ranges, {"around": 1, "first": 1, "same domain": 2, "other domain": 1, "inside": 2})

    def test_all_four_and_a_recording_agree(self):
        self.need(READER, consumers.FOLDER / "itt_collector.so")
        record = [READER, support.ZONELINE, "record", "-o", "own.zlt", "--"]
        events = self.profile(support.program("bridged", "every"), before=record, backends="tracy,itt,nvtx,apex")
        apex = {name.removeprefix("disk/"): n for name, n in Calls(self, "apex").counts().items()}
        nvtx = collections.Counter(name for name, _, ended, _, _ in events if ended)
        own = self.counts(self.dir / "own.zlt")
        for counts in (own, Calls(self, "tracy").counts(), Calls(self, "itt").counts(), nvtx, apex):
            self.assert_has(counts, WHOLE_ZONES)


PARENT = """
cmake_minimum_required(VERSION 4.4)
project(parent C CXX)
find_package(Threads REQUIRED)
find_package(Tracy CONFIG REQUIRED)
{}
add_executable(app app.cpp)
target_link_libraries(app PRIVATE zoneline::tracy)
"""
BOTH = """
#include <tracy/Tracy.hpp>
#include <zoneline/zoneline.h>
int main() {
    ZoneScopedN("theirs");
    ZL_ZONE("ours");
    ZL_TEXT("text");
    { ZoneScopedN("theirs again"); }
}
"""


class Building(consumers.TestCase):
    def configure(self, lines, *flags, status=0):
        self.need(READER)
        source = self.new_path()
        source.mkdir()
        (source / "CMakeLists.txt").write_text(PARENT.format(lines))
        (source / "app.cpp").write_text(BOTH)
        (source / "listening.c").write_text(LISTENER)
        [tracy] = [line for line in (support.BUILD / "CMakeCache.txt").read_text().splitlines() if line[:10] == "Tracy_DIR:"]
        self.configured = self.execute(support.CMAKE, "-S", source, "-B", source / "b", "-D" + tracy, flags, status=status)
        return source / "b"

    def assert_one_capture(self, program, backends="tracy"):
        self.offline(READER, program, backends=backends)
        self.assertEqual(Calls(self, "tracy").paths(), {"theirs", "theirs>ours", "theirs>ours>theirs again"})

    def test_both_kinds_of_macro_give_one_capture_after_install(self):
        self.need(READER)
        self.execute(support.CMAKE, "--install", support.BUILD, "--prefix", self.dir / "first")
        prefix = (self.dir / "first").rename(self.dir / "moved")
        lines = """find_package(zoneline REQUIRED)
                   add_executable(listening listening.c)
                   target_link_libraries(listening PRIVATE zoneline::zoneline zoneline::tracy)
                   add_executable(loading app.cpp)
                   target_link_libraries(loading PRIVATE zoneline::zoneline Tracy::TracyClient)"""
        build = self.configure(lines, f"-DCMAKE_PREFIX_PATH={prefix}")
        self.execute(support.CMAKE, "--build", build)
        self.assert_one_capture(build / "loading")
        for plugin in prefix.glob("lib*/zoneline/backend-tracy.so"):
            plugin.write_text("a linked bridge does not load this")
        self.assert_one_capture(build / "app")
        self.assertIn(" 127.0.0.1:8086 ", self.offline(build / "listening", backends="tracy", env={"TRACY_NO_EXIT": None}).stdout)

    def test_a_parents_own_target_with_a_default_backend(self):
        """The target stands in for Tracy's source tree, with the packaged client behind it."""
        lines = f"""add_library(TracyClient INTERFACE)
                    target_link_libraries(TracyClient INTERFACE Tracy::TracyClient)
                    target_compile_definitions(TracyClient INTERFACE TRACY_ENABLE PARENTS_CLIENT)
                    add_subdirectory("{support.SOURCE}" zoneline EXCLUDE_FROM_ALL)"""
        flags = ["-DZONELINE_BUILD_TOOLS=OFF", "-DZONELINE_BRIDGES=tracy", "-DZONELINE_DEFAULT_BACKENDS=tracy"]
        build = self.configure(lines, flags, "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", f"-DCMAKE_INSTALL_PREFIX={self.dir}")
        self.assertRegex((build / "compile_commands.json").read_text(), r"-DPARENTS_CLIENT .*bridges/tracy\.c")
        self.execute(support.CMAKE, "--build", build, "--parallel", 2)
        self.assert_one_capture(build / "app", backends=None)
        unbuilt = self.offline(READER, build / "app", backends="itt")
        self.assertRegex(unbuilt.stderr, r"\Azoneline: the backend itt is off: .*built without it.*ittapi-static.*\n\Z")
        self.assertEqual(Calls(self, "tracy").paths(), {"theirs", "theirs>theirs again"})

    def test_none_of_tracys_names_is_defined(self):
        self.need(READER)
        libraries = [*support.LIB.glob("libzoneline*"), *consumers.PLUGINS.glob("*tracy*")]
        names = self.execute("nm", "--defined-only", "--extern-only", "--demangle", "-j", libraries).stdout.split("\n")
        self.assertIn("zl_tracy_backend", names)
        self.assertEqual([name for name in names if name.lower().lstrip("_").startswith("tracy")], [])

    def test_a_parents_client_without_tracy_enable_is_an_error(self):
        lines = f"""set_target_properties(Tracy::TracyClient PROPERTIES INTERFACE_COMPILE_DEFINITIONS "")
                    add_subdirectory("{support.SOURCE}" zoneline)"""
        self.configure(lines, "-DZONELINE_BUILD_TOOLS=OFF", status=1)
        self.assertIn("without TRACY_ENABLE", self.configured.stderr)
