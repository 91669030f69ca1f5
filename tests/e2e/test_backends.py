"""The public backend interface, the ways to choose backends, and `zoneline backends`."""

import shutil

import support

METRICS = support.EXAMPLES / "backend-metrics.so"

COUNTING = r"""
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <zoneline/backend.h>
#include <zoneline/zoneline.h>

static unsigned long counts[256];

static void count(void *context, const zl_event *event) {
    ZL_ZONE("inside the backend");
    errno = EIO;
    __atomic_fetch_add(&((unsigned long *)context)[event->kind], 1, __ATOMIC_RELAXED);
}

static const char *start(void **context) {
    *context = counts;
    return NULL;
}

static const zl_backend counter = {ZL_BACKEND_VERSION, "counter", start, count};

static void *work(void *result) {
    for (int i = 0; i < 1000; i++) {
        errno = 0;
        ZL_ZONE("work");
        if (errno)
            return &errno;
    }
    return result;
}

static int run(void) {
    pthread_t threads[4];
    void *failed = NULL;
    for (int i = 0; i < 4; i++)
        pthread_create(&threads[i], NULL, work, NULL);
    for (int i = 0; i < 4 && !failed; i++)
        pthread_join(threads[i], &failed);
    printf("%lu %lu %lu\n", counts[ZL_EVENT_BEGIN], counts[ZL_EVENT_END], counts[ZL_EVENT_THREAD_EXIT]);
    return failed != NULL;
}
"""


class Interface(support.TestCase):
    def test_a_backend_added_by_a_call_gets_every_event_once(self):
        main = "int main(void) { return zl_backend_add(&counter) || zl_backend_add(&counter) || run(); }"
        program = self.compile(COUNTING + main)
        self.assertEqual(self.execute(program).stdout, "4000 4000 4\n")
        self.assertEqual(self.counts(self.record(program)), {"work": 4000})
        self.assertEqual(self.recorded.stdout, "4000 4000 4\n")

    def test_a_linked_backend_starts_when_it_is_named(self):
        code = COUNTING + 'ZL_LINKED_BACKEND(counter, "counter"); int main(void) { return run(); }'
        for runtime in ("shared", "static"):
            program = self.compile(code, runtime=runtime)
            self.assertEqual(self.execute(program).stdout, "0 0 0\n")
            result = self.execute(program, env={"ZONELINE_BACKENDS": "counter"})
            self.assertEqual((result.stdout, result.stderr), ("4000 4000 4\n", ""))

    def test_one_that_cannot_run_is_refused_with_its_reason(self):
        program = self.compile(COUNTING + """
            static const char *refuse(void **context) { return "no licence"; }
            static const zl_backend unwilling = {ZL_BACKEND_VERSION, "unwilling", refuse, count};
            static const zl_backend newer = {ZL_BACKEND_VERSION + 1, "newer", start, count};
            int main(void) {
                int refused = 0;
                for (int i = 0; i < 10; i++)
                    refused -= zl_backend_add(&unwilling);
                return refused != 10 || zl_backend_add(&newer) != -1 || zl_backend_add(&counter) || run();
            }""")
        result = self.execute(program)
        self.assertEqual(result.stdout, "4000 4000 4\n")
        self.assertRegex(result.stderr, r"\A(.*unwilling is off: no licence\n){10}.*newer is off: .*another version.*\n\Z")


class Choosing(support.TestCase):
    def run_with(self, backends, *arguments, **env):
        command = support.program("bridged", *(arguments or ["every"]))
        return self.execute(command, env={"ZONELINE_BACKENDS": backends, **env}).stderr.splitlines()

    def test_the_example_by_path_by_name_and_by_a_call(self):
        lines = self.run_with(METRICS)
        self.assertLessEqual({"10 update", "20 read", "10 draw"}, set(lines))
        for typed in ("metrics", " Metrics ,", "metrics,metrics\r", "none metrics", "none;metrics"):
            self.assertEqual(self.run_with(typed, ZONELINE_PLUGINS=METRICS.parent), lines, typed)
        self.assertEqual(sorted(self.run_with(None, "late", METRICS)), ["1 across", "1 schedule"])

    def test_a_forked_child_is_left_out(self):
        self.assertEqual(self.run_with(METRICS, "fork"), ["1 parent"])

    def test_each_that_is_missing_gives_one_line_and_the_rest_run(self):
        (self.dir / "text.so").write_text("not a plugin")
        lines = self.run_with(f"tracey,./text.so,{support.LIB / 'libzoneline.so'},{METRICS}")
        self.assertEqual(lines[0], "zoneline: the backend tracey is off: there is none of that name; `zoneline backends` lists them")
        self.assertRegex(lines[1], "the backend ./text.so is off: .")
        self.assertRegex(lines[2], "is off: .*zl_plugin_backend")
        self.assertIn("10 update", lines[3:])


class Listing(support.TestCase):
    def test_plugins_are_listed_without_being_loaded(self):
        for folder in ("bin", "lib/zoneline", "own [1]"):
            (self.dir / folder).mkdir(parents=True)
        command = shutil.copy(support.ZONELINE, self.dir / "bin")
        for path in ("lib/zoneline/backend-tracy.so", "own [1]/backend-tracy.so", "own [1]/backend-mine.so"):
            (self.dir / path).write_text("this cannot be loaded")
        listed = self.execute(command, "backends", "--format=csv", env={"ZONELINE_PLUGINS": "own [1]"}).stdout
        rows = [line.split(",") for line in listed.splitlines()[1:]]
        available = [("tracy", "true"), ("itt", "false"), ("nvtx", "false"), ("apex", "false"), ("mine", "true")]
        self.assertEqual([tuple(row[:2]) for row in rows], available)
        self.assertEqual(rows[0][2], str(self.dir / "own [1]" / "backend-tracy.so"))
        self.assertIn("ittapi-static", rows[1][3])
