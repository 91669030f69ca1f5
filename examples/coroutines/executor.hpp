/* A small coroutine library: a pool of threads, jobs that run on it, and channels between them. It holds all the task
 * annotations, so a job's code needs only zones. */
#ifndef COROUTINES_EXECUTOR_HPP
#define COROUTINES_EXECUTOR_HPP

#include <condition_variable>
#include <coroutine>
#include <deque>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <utility>
#include <vector>
#include <zoneline/zoneline.hpp>

class pool;

struct job {
    struct promise_type : zoneline::traced_promise {
        pool *owner = nullptr;

        promise_type() = default;
        ~promise_type();

        job get_return_object() {
            return {std::coroutine_handle<promise_type>::from_promise(*this)};
        }
        auto initial_suspend() {
            return start_task(std::suspend_always{});
        }
        std::suspend_never final_suspend() noexcept {
            finish_task();
            return {};
        }
        void return_void() {}
        void unhandled_exception() {
            std::terminate();
        }
    };
    using handle = std::coroutine_handle<promise_type>;

    handle coroutine;
};

class pool {
public:
    void add(const char *name, job added) {
        ZL_TASK_RENAME(added.coroutine.promise().task(), name);
        added.coroutine.promise().owner = this;
        queue_.push_back(added.coroutine);
        jobs_++;
    }

    /* Returns when every job has. */
    void run(int workers) {
        std::vector<std::jthread> threads;
        threads.reserve(static_cast<size_t>(workers));
        for (int i = 0; i < workers; i++)
            threads.emplace_back([this, i] { work(i); });
    }

    void wake(job::handle sleeper) {
        ZL_TASK_WAKE(sleeper.promise().task());
        const std::lock_guard held(mutex_);
        queue_.push_back(sleeper);
        changed_.notify_one();
    }

    void job_ended() {
        const std::lock_guard held(mutex_);
        jobs_--;
        changed_.notify_all();
    }

private:
    void work(int number) {
        ZL_THREAD_NAME("worker " + std::to_string(number));
        std::unique_lock held(mutex_);
        while (jobs_) {
            if (queue_.empty()) {
                ZL_WORKER_SLEEP();
                changed_.wait(held);
                ZL_WORKER_WAKE();
                continue;
            }
            const job::handle next = queue_.front();
            queue_.pop_front();
            held.unlock();
            next.resume();
            held.lock();
        }
    }

    std::mutex mutex_;
    std::condition_variable changed_;
    std::deque<job::handle> queue_;
    int jobs_ = 0;
};

inline job::promise_type::~promise_type() {
    if (owner)
        owner->job_ended();
}

/* From one job to one other. An empty item marks the end. */
template <class Item>
class channel {
public:
    void send(std::optional<Item> item) {
        ZL_SEND(this, sizeof item);
        const std::lock_guard held(mutex_);
        items_.push_back(std::move(item));
        if (const job::handle receiver = std::exchange(receiver_, nullptr))
            receiver.promise().owner->wake(receiver);
    }

    struct reception {
        static constexpr const char *zoneline_reason = "empty channel";
        channel &from;

        bool await_ready() {
            const std::lock_guard held(from.mutex_);
            return !from.items_.empty();
        }
        bool await_suspend(job::handle receiver) {
            return from.park(receiver);
        }
        std::optional<Item> await_resume() {
            return from.take();
        }
    };

    reception receive() {
        return {*this};
    }

private:
    /* Not inlined: Clang before 17 may keep the guard in the coroutine's frame, which another thread can then free. */
    [[gnu::noinline]] bool park(job::handle receiver) {
        const std::lock_guard held(mutex_);
        if (items_.empty())
            receiver_ = receiver;
        return items_.empty();
    }

    std::optional<Item> take() {
        ZL_RECEIVE(this);
        const std::lock_guard held(mutex_);
        std::optional<Item> item = std::move(items_.front());
        items_.pop_front();
        return item;
    }

    std::mutex mutex_;
    std::deque<std::optional<Item>> items_;
    job::handle receiver_;
};

#endif
