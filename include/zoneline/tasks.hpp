/* Tasks in C++: a callable that names the task it runs in, and for C++20 two ways to make a coroutine a task, so that
 * its zones stay right across co_await. <zoneline/zoneline.hpp> includes this, and its rules hold here.
 *
 *     pool.post(zoneline::annotated("compress", [=] { ... }));
 *
 *     any_task<int> fetch(socket &peer) {
 *         zoneline::coroutine_task self("fetch");
 *         ZL_ZONE("request");
 *         co_return co_await self.await(peer.read(), "network");
 *     }
 */
#ifndef ZONELINE_TASKS_HPP
#define ZONELINE_TASKS_HPP

#include "zoneline.h"

#ifdef __clang__
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wpadded"
#endif

extern "C++" {
namespace zoneline {

/* Renames the task that calls it. It holds its name as it is given: what a pointer or view refers to must last. */
template <class Text, class Callable>
class annotated {
public:
    ZL_I_ALWAYS_INLINE constexpr annotated(Text name, Callable callable)
        : name_(static_cast<Text &&>(name)), callable_(static_cast<Callable &&>(callable)) {}

private:
    Text name_;
    Callable callable_;

    template <class Self, class... Arguments>
    ZL_I_ALWAYS_INLINE static constexpr auto call(const Text &name, Self &&callable, Arguments &&...arguments)
        -> decltype(static_cast<Self &&>(callable)(static_cast<Arguments &&>(arguments)...)) {
        ZL_TASK_RENAME(zl_task_current(), name);
        return static_cast<Self &&>(callable)(static_cast<Arguments &&>(arguments)...);
    }

public:
    template <class... Arguments>
    ZL_I_ALWAYS_INLINE constexpr auto operator()(
        Arguments &&...arguments) & -> decltype(call(name_, callable_, static_cast<Arguments &&>(arguments)...)) {
        return call(name_, callable_, static_cast<Arguments &&>(arguments)...);
    }

    template <class... Arguments>
    ZL_I_ALWAYS_INLINE constexpr auto operator()(
        Arguments &&...arguments) const & -> decltype(call(name_, callable_, static_cast<Arguments &&>(arguments)...)) {
        return call(name_, callable_, static_cast<Arguments &&>(arguments)...);
    }

    template <class... Arguments>
    ZL_I_ALWAYS_INLINE constexpr auto
    operator()(Arguments &&...arguments) && -> decltype(call(name_, static_cast<Callable &&>(callable_),
                                                             static_cast<Arguments &&>(arguments)...)) {
        return call(name_, static_cast<Callable &&>(callable_), static_cast<Arguments &&>(arguments)...);
    }
};

#ifdef __cpp_deduction_guides
template <class Text, class Callable>
annotated(Text, Callable) -> annotated<Text, Callable>;
#endif

#ifdef __cpp_impl_coroutine

namespace detail {

/* A name or reason: text, or a ZL_SITE. */
struct label {
    template <class Text>
    ZL_I_ALWAYS_INLINE label(const Text &given) noexcept : site(nullptr), text(zl_i_str(given)) {}
    ZL_I_ALWAYS_INLINE label(zl_site *given) noexcept : site(given), text(zl_i_own_name()) {}

    zl_site *site;
    zl_str text;
};

/* A task that finishes with its owner, and knows whether it is on a thread. */
class owned_task {
public:
    ZL_I_ALWAYS_INLINE explicit owned_task(label name) noexcept
        : handle_(ZL_I_IF_AWAKE(ZL_I_TASKS, zl_i_no_task(), zl_i_task_create(name.site, name.text))) {}

    owned_task(const owned_task &) = delete;
    owned_task &operator=(const owned_task &) = delete;

    ZL_I_ALWAYS_INLINE ~owned_task() {
        finish();
    }

    ZL_I_ALWAYS_INLINE zl_task handle() const noexcept {
        return handle_;
    }

    ZL_I_ALWAYS_INLINE void enter() noexcept {
        if (state_ == away) {
            state_ = running;
            ZL_TASK_ENTER(handle_);
        }
    }

    ZL_I_ALWAYS_INLINE void suspend(label reason) noexcept {
        /* NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): it misses that promises are constructed */
        if (state_ == running) {
            state_ = away;
            ZL_I_DO(ZL_I_TASKS, zl_task_suspend(handle_, reason.site, reason.text));
        }
    }

    /* Tasks from before a recording share the handle 0, under which another may be running. */
    ZL_I_ALWAYS_INLINE void finish() noexcept {
        if (state_ == running || (state_ == away && handle_.id))
            ZL_TASK_FINISH(handle_);
        state_ = finished;
    }

private:
    zl_task handle_;
    enum { away, running, finished } state_ = away;
};

template <class Awaitable>
ZL_I_ALWAYS_INLINE inline decltype(auto) awaiter_of(Awaitable &&awaitable) {
    if constexpr (requires { static_cast<Awaitable &&>(awaitable).operator co_await(); })
        return static_cast<Awaitable &&>(awaitable).operator co_await();
    else if constexpr (requires { operator co_await(static_cast<Awaitable &&>(awaitable)); })
        return operator co_await(static_cast<Awaitable &&>(awaitable));
    else
        return static_cast<Awaitable &&>(awaitable);
}

/* `Awaiter` is a value, or a reference to what lasts as long as the co_await expression. */
template <class Awaiter>
class traced_awaiter {
public:
    template <class Awaitable>
    ZL_I_ALWAYS_INLINE traced_awaiter(owned_task &task, Awaitable &&awaitable, label reason)
        : task_(task), reason_(reason), awaiter_(detail::awaiter_of(static_cast<Awaitable &&>(awaitable))) {}

    traced_awaiter(const traced_awaiter &) = delete;
    traced_awaiter &operator=(const traced_awaiter &) = delete;

    /* If await_suspend threw, or the coroutine is destroyed while suspended, its zones end next: in their own task. */
    ZL_I_ALWAYS_INLINE ~traced_awaiter() {
        task_.enter();
    }

    ZL_I_ALWAYS_INLINE bool await_ready() {
        return static_cast<bool>(awaiter_.await_ready());
    }

    /* The task leaves first. Once the awaiter has the handle, another thread may resume or destroy the coroutine. */
    template <class Handle>
    ZL_I_ALWAYS_INLINE decltype(auto) await_suspend(Handle handle) {
        task_.suspend(reason_);
        return awaiter_.await_suspend(handle);
    }

    ZL_I_ALWAYS_INLINE decltype(auto) await_resume() {
        task_.enter();
        return awaiter_.await_resume();
    }

private:
    owned_task &task_;
    label reason_;
    Awaiter awaiter_;
};

template <class Awaiter>
class starting_awaiter {
public:
    ZL_I_ALWAYS_INLINE starting_awaiter(owned_task &task, Awaiter awaiter)
        : task_(task), awaiter_(static_cast<Awaiter &&>(awaiter)) {}

    ZL_I_ALWAYS_INLINE bool await_ready() {
        return static_cast<bool>(awaiter_.await_ready());
    }

    template <class Handle>
    ZL_I_ALWAYS_INLINE decltype(auto) await_suspend(Handle handle) {
        return awaiter_.await_suspend(handle);
    }

    ZL_I_ALWAYS_INLINE void await_resume() {
        task_.enter();
        awaiter_.await_resume();
    }

private:
    owned_task &task_;
    Awaiter awaiter_;
};

template <class Awaitable>
ZL_I_ALWAYS_INLINE inline auto traced(owned_task &task, Awaitable &&awaitable, label reason) {
    using awaiter = decltype(detail::awaiter_of(static_cast<Awaitable &&>(awaitable)));
    return traced_awaiter<awaiter>(task, static_cast<Awaitable &&>(awaitable), reason);
}

} // namespace detail

/* Makes the rest of a coroutine's body a task, whatever its promise type. Declare it before any zone, and pass each
 * co_await through await(). */
class [[nodiscard]] coroutine_task {
public:
    /* The task is suspended while this lives. */
    class [[nodiscard]] suspension {
    public:
        ZL_I_ALWAYS_INLINE suspension(detail::owned_task &task, detail::label reason) noexcept : task_(task) {
            task_.suspend(reason);
        }

        suspension(const suspension &) = delete;
        suspension &operator=(const suspension &) = delete;

        ZL_I_ALWAYS_INLINE ~suspension() {
            task_.enter();
        }

    private:
        detail::owned_task &task_;
    };

    ZL_I_ALWAYS_INLINE explicit coroutine_task(detail::label name = "") noexcept : task_(name) {
        task_.enter();
    }

    coroutine_task(const coroutine_task &) = delete;
    coroutine_task &operator=(const coroutine_task &) = delete;
    ZL_I_ALWAYS_INLINE ~coroutine_task() = default;

    /* For ZL_TASK_WAKE and the like. */
    ZL_I_ALWAYS_INLINE zl_task handle() const noexcept {
        return task_.handle();
    }

    /* Await the result in the same expression: it refers to both arguments. */
    template <class Awaitable>
    [[nodiscard]] ZL_I_ALWAYS_INLINE auto await(Awaitable &&awaitable, detail::label reason = "co_await") {
        return detail::traced(task_, static_cast<Awaitable &&>(awaitable), reason);
    }

    /* For a co_yield, or a co_await whose promise type takes no foreign awaiter. */
    ZL_I_ALWAYS_INLINE suspension suspend(detail::label reason) noexcept {
        return {task_, reason};
    }

private:
    detail::owned_task task_;
};

/* A base for a promise type. Each of its coroutines is a task from its call on, and every co_await is traced.
 *
 *     auto initial_suspend() { return start_task(std::suspend_always{}); }
 *     auto final_suspend() noexcept { finish_task(); return std::suspend_always{}; }
 *
 * An awaitable with a member `zoneline_reason`, which is text, gives the reason for the suspension. */
class traced_promise {
public:
    ZL_I_ALWAYS_INLINE explicit traced_promise(detail::label name = "") noexcept : task_(name) {}

    traced_promise(const traced_promise &) = delete;
    traced_promise &operator=(const traced_promise &) = delete;
    ZL_I_ALWAYS_INLINE ~traced_promise() = default;

    ZL_I_ALWAYS_INLINE zl_task task() const noexcept {
        return task_.handle();
    }

    template <class Awaiter>
    [[nodiscard]] ZL_I_ALWAYS_INLINE detail::starting_awaiter<Awaiter> start_task(Awaiter awaiter) {
        return {task_, static_cast<Awaiter &&>(awaiter)};
    }

    ZL_I_ALWAYS_INLINE void finish_task() noexcept {
        task_.finish();
    }

    template <class Awaitable>
    [[nodiscard]] ZL_I_ALWAYS_INLINE auto await_transform(Awaitable &&awaitable) {
        if constexpr (requires { awaitable.zoneline_reason; })
            return detail::traced(task_, static_cast<Awaitable &&>(awaitable), awaitable.zoneline_reason);
        else
            return detail::traced(task_, static_cast<Awaitable &&>(awaitable), "co_await");
    }

    /* For yield_value to return. */
    template <class Awaiter>
    [[nodiscard]] ZL_I_ALWAYS_INLINE detail::traced_awaiter<Awaiter> yield_task(Awaiter awaiter,
                                                                                detail::label reason = "co_yield") {
        return {task_, static_cast<Awaiter &&>(awaiter), reason};
    }

private:
    detail::owned_task task_;
};

#endif

} // namespace zoneline
}

#ifdef __clang__
#pragma clang diagnostic pop
#endif

#endif
