/* Each way that a coroutine can leave and come back. Every coroutine has one zone, and is named for its case. */
#include <coroutine>
#include <functional>
#include <stdexcept>
#include <string>
#include <thread>
#include <zoneline/zoneline.hpp>

namespace {

using handle = std::coroutine_handle<>;

struct outcome {
    void return_void() {}
    void unhandled_exception() {}
};

struct plain {
    struct promise_type : outcome {
        plain get_return_object() {
            return {std::coroutine_handle<promise_type>::from_promise(*this)};
        }
        std::suspend_always initial_suspend() {
            return {};
        }
        std::suspend_never final_suspend() noexcept {
            return {};
        }
        std::suspend_always yield_value(int) {
            return {};
        }
    };
    handle coroutine;
};

struct traced {
    struct promise_type : outcome, zoneline::traced_promise {
        template <class... Rest>
        explicit promise_type(const char *name, const Rest &...) : traced_promise(name) {}

        traced get_return_object() {
            return {std::coroutine_handle<promise_type>::from_promise(*this)};
        }
        auto initial_suspend() {
            return start_task(std::suspend_always{});
        }
        std::suspend_never final_suspend() noexcept {
            finish_task();
            return {};
        }
        auto yield_value(int) {
            return yield_task(std::suspend_always{});
        }
    };
    handle coroutine;
};

/* Its await_suspend is the function. */
template <class Result>
struct awaiter : std::suspend_always {
    Result (*await_suspend)(handle);
};

struct failed_result : std::suspend_always {
    void await_resume() {
        throw std::runtime_error("result");
    }
};

template <class Awaiter>
plain in_body(const char *name, Awaiter awaited) {
    zoneline::coroutine_task self(name);
    ZL_ZONE_DYN(name);
    co_await self.await(awaited, "why");
}

template <class Awaiter>
traced in_promise(const char *name, Awaiter awaited) {
    ZL_ZONE_DYN(name);
    co_await awaited;
}

plain yields_in_body(const char *name) {
    zoneline::coroutine_task self(name);
    ZL_ZONE_DYN(name);
    const auto away = self.suspend("co_yield");
    co_yield 1;
}

traced yields_in_promise(const char *name) {
    ZL_ZONE_DYN(name);
    co_yield 1;
}

void drive(handle coroutine, void (*then)(handle)) {
    ZL_ZONE("driver");
    coroutine.resume();
    if (then)
        then(coroutine);
}

template <class Awaiter>
void both_ways(const std::string &name, Awaiter awaited, void (*then)(handle) = nullptr) {
    drive(in_body(("body " + name).c_str(), awaited).coroutine, then);
    drive(in_promise(("promise " + name).c_str(), awaited).coroutine, then);
}

void resume(handle coroutine) {
    coroutine.resume();
}

void resume_elsewhere(handle coroutine) {
    std::thread(resume, coroutine).join();
}

void destroy_elsewhere(handle coroutine) {
    std::thread([coroutine] { coroutine.destroy(); }).join();
}

traced helper(const char *name, handle waiting) {
    ZL_ZONE_DYN(name);
    waiting.resume();
    co_return;
}

handle transfer_to_helper(handle waiting) {
    return helper("helper", waiting).coroutine;
}

void run_as_task(const std::function<void()> &function) {
    const zl_task task = ZL_TASK_CREATE("job");
    ZL_TASK_ENTER(task);
    function();
    ZL_TASK_FINISH(task);
}

void run_cases() {
    both_ways("ready", std::suspend_never{});
    both_ways("later", std::suspend_always{}, resume_elsewhere);
    both_ways("destroyed", std::suspend_always{}, destroy_elsewhere);
    both_ways("failed", failed_result{}, resume);
    /* The coroutine has ended, and its frame is gone, before await_suspend returns. */
    both_ways("overtaken", awaiter<void>{{}, resume_elsewhere});
    both_ways("inline", awaiter<void>{{}, resume});
    both_ways("declined", awaiter<bool>{{}, [](handle) { return false; }});
    both_ways("transfer", awaiter<handle>{{}, transfer_to_helper});
    both_ways("refused", awaiter<void>{{}, [](handle) { throw std::runtime_error("suspension"); }});
    drive(yields_in_body("body yields").coroutine, resume);
    drive(yields_in_promise("promise yields").coroutine, destroy_elsewhere);
    in_promise("never started", std::suspend_never{}).coroutine.destroy();

    const std::function<void()> stored =
        zoneline::annotated(std::string("annotated at length"), [] { ZL_ZONE("call"); });
    run_as_task(stored);
    stored();
}

} // namespace

int main() { // NOLINT(bugprone-exception-escape): that would fail the test, as it should
    run_cases();
}
