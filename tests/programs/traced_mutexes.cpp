/* Uses the traced mutex through each of the standard library's ways to lock one. */
#include <zoneline/zoneline.hpp>

#include <chrono>
#include <condition_variable>
#include <cstdio>
#include <mutex>
#include <optional>
#include <shared_mutex>
#include <string>
#include <thread>
#include <vector>

using plain = zoneline::traced_mutex<std::mutex>;

static plain counter_mutex("counter");

static bool count_in_threads() {
    int counter = 0;
    std::vector<std::thread> threads(4);
    for (std::thread &thread : threads)
        thread = std::thread([&counter] {
            ZL_ZONE("count");
            for (int i = 0; i < 1000; i++) {
                const std::lock_guard guard(counter_mutex);
                counter++;
            }
        });
    for (std::thread &thread : threads)
        thread.join();
    return counter == 4000;
}

static void lock_two() {
    char buffer[16] = "left";
    plain left(buffer), right(std::string("right"));
    std::snprintf(buffer, sizeof buffer, "overwritten");
    const std::scoped_lock both(left, right);
}

static void signal_a_condition() {
    plain mutex("condition");
    std::condition_variable_any changed;
    bool ready = false;
    std::unique_lock lock(mutex);
    std::thread setter([&] {
        const std::lock_guard guard(mutex);
        ready = true;
        changed.notify_one();
    });
    changed.wait(lock, [&] { return ready; });
    lock.unlock();
    setter.join();
}

static bool share() {
    zoneline::traced_mutex<std::shared_timed_mutex> mutex("table");
    bool right = false;
    std::shared_lock reading(mutex);
    std::thread([&] {
        const auto soon = std::chrono::system_clock::now() + std::chrono::milliseconds(5);
        right = !mutex.try_lock() && !mutex.try_lock_until(soon) && std::shared_lock(mutex, std::try_to_lock);
    }).join();
    reading.unlock();
    return right && std::shared_lock(mutex, std::chrono::system_clock::now() + std::chrono::hours(1));
}

static void recurse() {
    zoneline::traced_mutex<std::recursive_mutex> mutex("recursive");
    const std::lock_guard outer(mutex), inner(mutex);
}

static void reuse_an_address() {
    std::optional<plain> mutex;
    std::unique_lock(mutex.emplace("first")).unlock();
    std::unique_lock(mutex.emplace()).unlock();
    std::unique_lock(mutex.emplace("third")).unlock();
}

/* With an argument, it records there, but only after a mutex has been named and used. */
int main(int count, char **arguments) {
    std::unique_lock(counter_mutex, std::try_to_lock).unlock();
    if (count > 1)
        ZL_START(arguments[1]);
    lock_two();
    signal_a_condition();
    recurse();
    reuse_an_address();
    return count_in_threads() && share() ? 0 : 1;
}
