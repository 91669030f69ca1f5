/* The C++ task types, with each kind of callable and awaiter, on and off. */
#include <zoneline/zoneline.hpp>

#include <functional>
#include <memory>
#include <string>
#include <type_traits>

namespace {

int twice(int value) {
    return 2 * value;
}

struct counter {
    long calls = 0;
    long &operator()() & {
        return ++calls;
    }
};

} // namespace

static_assert(zoneline::annotated("at compile time", [](int n) { return n + 1; })(1) == 2);
static_assert(std::is_same_v<std::invoke_result_t<zoneline::annotated<const char *, counter> &>, long &>);
static_assert(!std::is_invocable_v<const zoneline::annotated<const char *, counter> &>);
static_assert(!std::is_invocable_v<zoneline::annotated<const char *, int (*)(int)>, std::string>);

long callables(const std::string &name);
long callables(const std::string &name) {
    const std::function<int(int)> stored = zoneline::annotated(name, twice);
    auto once = zoneline::annotated("moves", [owned = std::make_unique<int>(1)]() mutable { return std::move(owned); });
    zoneline::annotated counting(std::string_view(name), counter{});
    return stored(*std::move(once)()) + counting();
}

#if __cplusplus >= 202002L
#include <coroutine>

static_assert(sizeof(zoneline::coroutine_task) == 16 && sizeof(zoneline::traced_promise) == 16);

namespace library {

struct immovable : std::suspend_always {
    immovable() = default;
    immovable(immovable &&) = delete;
};

struct by_member {
    immovable operator co_await() && {
        return {};
    }
};

struct by_function {
    static constexpr const char *zoneline_reason = "function";
};

[[maybe_unused]] static std::suspend_always operator co_await(const by_function &) {
    return {};
}

struct transfer : std::suspend_always {
    std::coroutine_handle<> await_suspend(std::coroutine_handle<> self) {
        return self;
    }
};

struct ending {
    void return_void() {}
    void unhandled_exception() {}
};

struct plain {
    struct promise_type : ending {
        plain get_return_object() {
            return {};
        }
        std::suspend_never initial_suspend() {
            return {};
        }
        std::suspend_never final_suspend() noexcept {
            return {};
        }
        std::suspend_always yield_value(int) {
            return {};
        }
    };
};

struct traced {
    struct promise_type : ending, zoneline::traced_promise {
        promise_type() : traced_promise(ZL_SITE("traced")) {}
        traced get_return_object() {
            return {};
        }
        auto initial_suspend() {
            return start_task(std::suspend_never{});
        }
        std::suspend_never final_suspend() noexcept {
            finish_task();
            return {};
        }
        auto yield_value(int) {
            return yield_task(std::suspend_always{});
        }
    };
};

} // namespace library

library::plain in_the_body(std::string name);
library::plain in_the_body(std::string name) {
    zoneline::coroutine_task self(name);
    ZL_ZONE("zone");
    co_await self.await(library::by_member{}, ZL_SITE("member"));
    co_await self.await(library::by_function{}, name);
    co_await self.await(library::transfer{});
    const auto away = self.suspend("yield");
    co_yield 1;
}

library::traced in_the_promise();
library::traced in_the_promise() {
    ZL_ZONE("zone");
    co_await library::by_member{};
    co_await library::by_function{};
    co_await library::transfer{};
    co_yield 1;
}
#endif
