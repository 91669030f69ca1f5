"""What the manual's examples take for granted, for test_docs.py."""

PRELUDE = """
#include <pthread.h>
#include <unistd.h>
#include <zoneline/zoneline.h>
#ifdef __cplusplus
#include <coroutine>
#include <mutex>
#include <shared_mutex>
#include <string_view>
#include <zoneline/zoneline.hpp>
#endif
"""

IN_MAIN = "int main(void) {\nEXAMPLE\n}"
COROUTINE = """
template <class> struct any_task {
    struct promise_type {
        any_task get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
        std::suspend_never initial_suspend() { return {}; }
        std::suspend_never final_suspend() noexcept { return {}; }
        std::suspend_always yield_value(int) { return {}; }
        void return_void() {}
        void unhandled_exception() {}
    };
    std::coroutine_handle<promise_type> handle;
};
struct reading : std::suspend_always { int await_resume() { return 1; } };
struct socket { reading read() { return {}; } };
EXAMPLE
int main() { socket peer; auto task = fetch(peer); task.handle(); task.handle(); }
"""
PROMISE = """
EXAMPLE
struct job {
    struct promise_type : ::promise_type {
        job get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
        void return_void() {}
        void unhandled_exception() {}
    };
    std::coroutine_handle<promise_type> handle;
};
job count() { co_yield 1; }
int main() { auto handle = count().handle; handle(); handle(); handle.destroy(); }
"""

# The program around each C or C++ example, by some text that only that example has.
SURROUNDINGS = {
    'parse("scene.json")': "EXAMPLE",
    "void load(": 'EXAMPLE int main(void) { load("a.txt", 3); }',
    "void flush(": "EXAMPLE int main(void) { flush(); }",
    "zl_range request": IN_MAIN,
    "range receive(": 'EXAMPLE int main() { receive("/index").close(); }',
    "control_loop": """
        static void control(void) { static int cycles; if (++cycles == 100) _exit(0); }
        EXAMPLE int main(void) { control_loop(NULL); }""",
    "zl_task task": IN_MAIN,
    "pool.post(": """
        struct { void post(auto work) { auto task = ZL_TASK_CREATE(""); ZL_TASK_ENTER(task); work(); ZL_TASK_FINISH(task); } } pool;
        void compress(int) {}
        int main() { int block = 1; EXAMPLE }""",
    "any_task<int> fetch": COROUTINE,
    "struct promise_type": PROMISE,
    "void answer(": """
        struct request { zl_id id; };
        static const char reply[] = "ok";
        static const size_t size = 2;
        static const int connection = 1;
        EXAMPLE int main(void) { answer(&(struct request){ZL_ID(7)}); }""",
    "traced_mutex<std::mutex>": "struct job {};\nEXAMPLE int main() { push({}); }",
    "ZL_PLUGIN_BACKEND(logger)": 'EXAMPLE int main(void) { zl_backend_add(&logger); ZL_MESSAGE("logged"); }',
    "pthread_mutex_lock": "static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;\n" + IN_MAIN,
}

# Stands for each ./program of a script. The tasks are as many as the ids that the manual quotes.
APP = """
#include <stdlib.h>
#include <unistd.h>
#include <zoneline/zoneline.h>
int main(void) {
    ZL_THREAD_NAME("worker 1");
    for (int i = 0; i < 2000; i++) {
        zl_task task = ZL_TASK_CREATE("job");
        ZL_TASK_ENTER(task);
        ZL_BEGIN("request");
        ZL_FLOW(ZL_ID(i));
        ZL_NEXT("parse");
        ZL_NEXT("render");
        ZL_END();
        ZL_TASK_FINISH(task);
        ZL_FRAME("frame");
    }
}
"""

FIXTURES = """
zoneline record -o run.zlt ./app
zoneline record -o run/%p.zlt ./app
zoneline export run.zlt --format chrome -o - | gzip > model.pt.trace.json.gz
"""

# Lines that need an outside program, a person or a quiet machine. Their options are checked all the same.
NOT_RUN = "|".join(
    [
        r"^(make|cmake|cc|clang|zstdcat|tracy-\S+|build/\S+|mpirun|nsys\S*|vtune\S*|ssh) ",
        r"ZONELINE_BACKENDS",
        r"\| (dot|flamegraph\.pl) ",
        r"zoneline view|--view|--pid|ZONELINE_ATTACH|train\.|run\.csv|--fail-above",
    ]
)
