/* A mutex that reports to `zoneline locks`. It wraps any of the standard ones, and has the methods that that one has.
 *
 *     zoneline::traced_mutex<std::mutex> queue_mutex("queue");
 *     std::lock_guard guard(queue_mutex);
 *
 *     zoneline::traced_mutex<std::shared_mutex> table_mutex("table");
 *     std::shared_lock reading(table_mutex);
 *
 * Wait on it with std::condition_variable_any. Like the types of <zoneline/zoneline.hpp>, it has one layout with and
 * without ZONELINE_ENABLE, and its methods are always inlined.
 */
#ifndef ZONELINE_MUTEX_HPP
#define ZONELINE_MUTEX_HPP

#include "zoneline.h"

extern "C++" {
namespace zoneline {

#ifdef __clang__
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wpadded"
#pragma clang diagnostic ignored "-Wthread-safety"
#endif

template <class Mutex>
class traced_mutex {
public:
    /* Reports know it by its address. */
    ZL_I_ALWAYS_INLINE constexpr traced_mutex() noexcept(noexcept(Mutex())) : mutex_() {}

    /* From a literal, or another constant array that outlives it. A global is ready before any constructor runs. */
    template <size_t Size>
    ZL_I_ALWAYS_INLINE constexpr explicit traced_mutex(const char (&name)[Size]) noexcept(noexcept(Mutex()))
        : mutex_(), name_((ZL_I_LOCKS) ? name : nullptr) {}

    /* From any other text. One copy of each such name is kept until the program ends. */
    template <class Text>
    ZL_I_ALWAYS_INLINE explicit traced_mutex(const Text &name) : mutex_() {
        ZL_I_IF(ZL_I_COMPILED(ZL_I_LOCKS), copy_name(zl_i_str(name)));
    }

    template <size_t Size>
    ZL_I_ALWAYS_INLINE explicit traced_mutex(char (&name)[Size]) : traced_mutex(static_cast<const char *>(name)) {}

    traced_mutex(const traced_mutex &) = delete;
    traced_mutex &operator=(const traced_mutex &) = delete;

    /* While recording it tries first, so that a lock that is free costs one event and no wait. */
    ZL_I_ALWAYS_INLINE void lock() {
        if (ZL_I_AWAKE(ZL_I_LOCKS) && mutex_.try_lock()) {
            tried(ZL_EXCLUSIVE, true);
        } else {
            waiting(ZL_EXCLUSIVE);
            mutex_.lock();
            tried(ZL_EXCLUSIVE, true);
        }
    }

    ZL_I_ALWAYS_INLINE bool try_lock() {
        return tried(ZL_EXCLUSIVE, mutex_.try_lock());
    }

    template <class Duration>
    ZL_I_ALWAYS_INLINE bool try_lock_for(const Duration &duration) {
        waiting(ZL_EXCLUSIVE);
        return tried(ZL_EXCLUSIVE, mutex_.try_lock_for(duration));
    }

    template <class Time>
    ZL_I_ALWAYS_INLINE bool try_lock_until(const Time &time) {
        waiting(ZL_EXCLUSIVE);
        return tried(ZL_EXCLUSIVE, mutex_.try_lock_until(time));
    }

    ZL_I_ALWAYS_INLINE void unlock() {
        ZL_LOCK_RELEASED(this);
        mutex_.unlock();
    }

    ZL_I_ALWAYS_INLINE void lock_shared() {
        if (ZL_I_AWAKE(ZL_I_LOCKS) && mutex_.try_lock_shared()) {
            tried(ZL_SHARED, true);
        } else {
            waiting(ZL_SHARED);
            mutex_.lock_shared();
            tried(ZL_SHARED, true);
        }
    }

    ZL_I_ALWAYS_INLINE bool try_lock_shared() {
        return tried(ZL_SHARED, mutex_.try_lock_shared());
    }

    template <class Duration>
    ZL_I_ALWAYS_INLINE bool try_lock_shared_for(const Duration &duration) {
        waiting(ZL_SHARED);
        return tried(ZL_SHARED, mutex_.try_lock_shared_for(duration));
    }

    template <class Time>
    ZL_I_ALWAYS_INLINE bool try_lock_shared_until(const Time &time) {
        waiting(ZL_SHARED);
        return tried(ZL_SHARED, mutex_.try_lock_shared_until(time));
    }

    ZL_I_ALWAYS_INLINE void unlock_shared() {
        ZL_LOCK_RELEASED_SHARED(this);
        mutex_.unlock_shared();
    }

private:
    ZL_I_ALWAYS_INLINE void copy_name(zl_str name) noexcept {
        const zl_str empty = {"", 0};
        const zl_site *site = zl_site_create(empty, name, empty, empty, 0, 0);
        name_ = site ? site->name : nullptr;
    }

    /* Each recording needs the name, however late it starts. An empty one ends that of an earlier lock at this address.
     * Threads that race here record the same name twice. */
    ZL_I_ALWAYS_INLINE void announce() noexcept {
#ifdef ZONELINE_ENABLE
        const uint32_t state = zl_i_state();
        if (__builtin_expect(__atomic_load_n(&named_in_, __ATOMIC_ACQUIRE) != ~state, 0)) {
            ZL_LOCK_NAME(this, name_);
            __atomic_store_n(&named_in_, ~state, __ATOMIC_RELEASE);
        }
#else
        (void)named_in_;
#endif
    }

    ZL_I_ALWAYS_INLINE void waiting(int mode) noexcept {
        ZL_I_DO(ZL_I_LOCKS, (announce(), zl_lock_wait(ZL_I_ADDRESS(this), mode)));
    }

    ZL_I_ALWAYS_INLINE bool tried(int mode, bool acquired) noexcept {
        ZL_I_DO(ZL_I_LOCKS, (announce(), zl_lock_try(ZL_I_ADDRESS(this), mode, acquired ? 1 : 0)));
        return acquired;
    }

    Mutex mutex_;
    const char *name_ = nullptr;
    uint32_t named_in_ = 0; /* the complement of the process's state when the name was last recorded */
};

#ifdef __clang__
#pragma clang diagnostic pop
#endif

} // namespace zoneline
}

#endif
