/* The traced mutex, with everything that the standard library can do with one. */
#include <zoneline/zoneline.hpp>

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <shared_mutex>
#include <string>

using plain = zoneline::traced_mutex<std::mutex>;

static_assert(sizeof(plain) == sizeof(std::mutex) + 2 * sizeof(void *), "one layout, on and off");

#if __cplusplus >= 202002L
#ifdef __clang__
#pragma clang diagnostic ignored "-Wc++20-compat"
#endif
static constinit plain global("global");
#else
static plain global("global");
#endif

void exclusive(const std::string &name, const char *pointer, std::condition_variable_any &changed);
void exclusive(const std::string &name, const char *pointer, std::condition_variable_any &changed) {
    char buffer[8] = "buffer";
    plain unnamed, named(name), pointed(pointer), buffered(buffer), sized(ZL_STR(pointer, 1));
    const std::scoped_lock<plain, plain, plain, plain, plain> all(unnamed, named, pointed, buffered, sized);
    std::unique_lock<plain> lock(global);
    changed.wait(lock, [&name] { return name.empty(); });
}

bool shared();
bool shared() {
    zoneline::traced_mutex<std::shared_timed_mutex> mutex("shared");
    const std::chrono::seconds second(1);
    const auto now = std::chrono::steady_clock::now();
    const std::shared_lock<decltype(mutex)> reading(mutex);
    return mutex.try_lock_for(second) || mutex.try_lock_until(now) || mutex.try_lock_shared() ||
           mutex.try_lock_shared_for(second) || mutex.try_lock_shared_until(now);
}
