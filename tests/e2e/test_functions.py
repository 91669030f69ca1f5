"""`record --functions`, on programs built with -finstrument-functions."""

import collected
import support
from scripted import pick

CALLS = """
#include <unistd.h>
static volatile int sink;
static void leaf(void) { sink++; }
static void nap(void) { usleep(300000); }
static void middle(int slow) { leaf(); leaf(); if (slow) nap(); }
static int depth(int left) { return left ? depth(left - 1) + sink : 0; }
int main(void) {
    for (int i = 0; i < 50000; i++) middle(i == 777);
    depth(999);
}
"""
ESCAPES = """
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>
#define APART __attribute__((noinline))
static jmp_buf place;
APART static void jumps(void) { longjmp(place, 1); }
APART static void between(void) { jumps(); }
APART static void after(void) { __asm__(""); }
static void handler(int number) { (void)number; after(); }
APART static void quits(void) { pthread_exit(0); }
static void *thread(void *unused) { quits(); return unused; }
APART static void exits(void) { exit(0); }
int main(void) {
    for (volatile int i = 0; i < 3; i++) {
        if (!setjmp(place)) between();
        after();
    }
    signal(SIGUSR1, handler);
    raise(SIGUSR1);
    pthread_t other;
    pthread_create(&other, 0, thread, 0);
    pthread_join(other, 0);
    exits();
}
"""
CXX = """
#include <zoneline/zoneline.h>
namespace shapes { template <class T> struct Box { __attribute__((noinline)) T area(T side) const { if (side < 0) throw 1; return side * side; } }; }
void annotated() { ZL_ZONE("mine"); shapes::Box<int>().area(2); }
int main() {
    try { shapes::Box<int>().area(-1); } catch (int) {}
    annotated();
}
"""
LOADER = """
#include <dlfcn.h>
int main(int count, char **paths) {
    for (int i = 1; i < count; i++) {
        void *library = dlopen(paths[i], RTLD_NOW);
        ((void (*)(void))dlsym(library, "entry"))();
        dlclose(library);
    }
}
"""


class Functions(collected.TestCase):
    def setUp(self):
        super().setUp()
        if not collected.collector("functions").exists():
            self.skipTest("the collector of functions was not built")

    def build(self, code, *flags, runtime="off", **options):
        return self.compile(code, "-finstrument-functions", flags, runtime=runtime, **options)

    def paths(self, trace):
        """Counts by call path."""
        found, path = {}, []
        for row in self.stats(trace, "--tree")["tree"]:
            path[row["depth"] :] = [row["name"]]
            found["/".join(path)] = row["count"]
        return found

    def test_every_call_has_its_name_and_line(self):
        for flags in [[], ["-O0", "-no-pie"]]:
            trace = self.collect("functions", self.build(CALLS, flags))
            self.assertEqual(self.counts(trace), {"main": 1, "middle": 50000, "leaf": 100000, "nap": 1, "depth": 1000})
            self.assert_tidy(trace)
            self.assertEqual(self.recorded.stderr, "")
            self.assertEqual(pick(self.stats(trace, "--by", "source", "--name", "nap")["zones"], "domain", "line"), [("functions", 5)])

    def test_filters_by_name_and_duration(self):
        program = self.build(CALLS)
        trace = self.record(program, flags=["--skip-function", "middle", "--skip-function", "de*"])
        self.assertEqual(self.paths(trace), {"main": 1, "main/leaf": 100000, "main/nap": 1})
        trace = self.record(program, flags=["--only-function", "m*", "--only-function", "absent"])
        self.assertEqual(self.paths(trace), {"main": 1, "main/middle": 50000})
        self.assertIn("'absent' matches no function", self.recorded.stderr)
        trace = self.record(program, flags=["--least-duration", "250ms"])
        self.assertEqual(self.counts(trace)["nap"], 1)
        self.assertGreaterEqual(min(pick(self.stats(trace)["zones"], "min_ns")), 250_000_000)
        self.assert_tidy(trace)
        self.assertIn("--least-duration", self.zoneline("record", "--least-duration", "5 apples", program, status=125).stderr)

    def test_calls_that_do_not_return(self):
        trace = self.collect("functions", self.build(ESCAPES))
        expected = {"main": 1, "main/between": 3, "main/between/jumps": 3, "main/after": 3, "main/handler": 1}
        expected |= {"main/handler/after": 1, "main/exits": 1, "thread": 1, "thread/quits": 1}
        self.assertEqual(self.paths(trace), expected)
        self.assert_tidy(trace)

    def test_cxx_names_exceptions_and_annotations(self):
        program, area = self.build(CXX, cxx=True, runtime="shared"), "shapes::Box<int>::area(int) const"
        expected = {"main": 1, f"main/{area}": 1, "main/annotated()": 1, "main/annotated()/mine": 1}
        self.assertEqual(self.paths(self.collect("functions", program)), expected | {f"main/annotated()/mine/{area}": 1})
        self.assertEqual(self.counts(self.record(program, flags=["--only-function", "shapes::*::area"])), {area: 2, "mine": 1})

    def test_libraries_that_come_and_go_at_one_address(self):
        code = "static void NAME(void) {} void entry(void) { NAME(); }"
        red, blue = (self.build(code, "-shared", "-fPIC", f"-DNAME={name}") for name in ["red", "blue"])
        trace = self.collect("functions", self.compile(LOADER, runtime="off"), red, blue, red)
        self.assertEqual(self.counts(trace), {"entry": 3, "red": 2, "blue": 1})

    def test_a_stripped_or_plain_program_gets_a_message(self):
        program = self.build(CALLS, "-s")
        counts = self.counts(self.collect("functions", program))
        self.assertIn("stripped", self.recorded.stderr)
        self.assertEqual(sorted(counts.values()), [1, 1, 1000, 50000, 100000])
        self.assertTrue(all(name.startswith(f"{program.name}+0x") for name in counts), counts)
        self.collect("functions", self.compile(CALLS, runtime="off"))
        self.assertIn("-finstrument-functions", self.recorded.stderr)
