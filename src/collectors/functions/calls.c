/* Makes a zone of each call. Not every call reports its return: longjmp skips that, as do exceptions under Clang. So
 * each thread keeps its open calls, and ends those that the stack shows to be over. */
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "collectors/functions/addresses.h"
#include "collectors/functions/hooks.h"
#include "collectors/preload/front.h"
#include "os/collecting/collecting.h"

#define FIRST_CAPACITY 128
#define RARE(condition) __builtin_expect(!!(condition), 0)

struct call {
    uintptr_t function, caller, place, stack;
};

/* The first item stands for no call, and is above any stack. */
static thread_local __attribute__((tls_model("initial-exec"))) struct {
    struct call *first, *top, *last;
    bool busy; /* calls are ignored meanwhile: they come from a signal handler, or from our own use of libc */
} calls;

static pthread_key_t thread_key;

static inline void set_busy(bool busy) {
    atomic_signal_fence(memory_order_seq_cst);
    calls.busy = busy;
    atomic_signal_fence(memory_order_seq_cst);
}

static size_t capacity(void) {
    return calls.first ? (size_t)(calls.last - calls.first) + 1 : 0;
}

static bool grow(void) {
    size_t before = capacity(), after = before ? 2 * before : FIRST_CAPACITY;
    struct call *items = zl_os_map(after * sizeof *items);
    if (!items)
        return false;
    if (before) {
        memcpy(items, calls.first, before * sizeof *items);
        zl_os_unmap(calls.first, before * sizeof *items);
    } else {
        items->stack = UINTPTR_MAX;
        pthread_setspecific(thread_key, items);
    }
    calls.first = items;
    calls.top = before ? items + before - 1 : items;
    calls.last = items + after - 1;
    return true;
}

static void end_calls_from(const struct call *outermost) {
    for (; calls.top >= outermost; calls.top--)
        zl_end();
}

/* Returns the outermost call that is over, now that this one begins. An open call stands higher on the stack, unless
 * the new one is inlined into it; then they have one caller, and differ in their place. */
static inline const struct call *outermost_over(const struct call *top, uintptr_t caller, uintptr_t place,
                                                uintptr_t stack) {
    const struct call *over = nullptr;
    for (; top->stack <= stack; top--)
        if (RARE(top->caller != caller || top->place == place))
            over = top;
    return over;
}

static __attribute__((noinline)) void enter_slowly(uintptr_t function, uintptr_t caller, uintptr_t place,
                                                   uintptr_t stack) {
    int error = errno;
    if (calls.top != calls.last || grow()) {
        const struct call *over = outermost_over(calls.top, caller, place, stack);
        if (over && !os_signal_stack_excludes(over->stack))
            end_calls_from(over);
        zl_site *site = address_site(function);
        *++calls.top = (struct call){function, caller, place, stack};
        zl_i_begin(site ? site : address_learn(function));
    }
    errno = error;
    set_busy(false);
}

static void enter(uintptr_t function, uintptr_t caller, uintptr_t place, uintptr_t stack) {
    if (RARE(calls.busy))
        return;
    set_busy(true);
    struct call *top = calls.top;
    zl_site *site = address_site(function);
    if (RARE(top == calls.last || !site || outermost_over(top, caller, place, stack))) {
        enter_slowly(function, caller, place, stack);
        return;
    }
    top[1] = (struct call){function, caller, place, stack};
    calls.top = top + 1;
    zl_i_begin(site);
    set_busy(false);
}

/* A return that matches no call belongs to one that was ended at a switch of stacks. */
static __attribute__((noinline)) void leave_slowly(uintptr_t function) {
    const struct call *call = calls.top;
    while (call != calls.first && call->function != function)
        call--;
    if (call != calls.first)
        end_calls_from(call);
    set_busy(false);
}

static void leave(uintptr_t function) {
    if (RARE(calls.busy || !calls.top))
        return;
    set_busy(true);
    if (RARE(calls.top->function != function)) {
        leave_slowly(function);
        return;
    }
    calls.top--;
    zl_i_end();
    set_busy(false);
}

/* For exit and pthread_exit, which do not return through their callers. */
static void end_all_calls(void) {
    if (calls.busy || !calls.first)
        return;
    set_busy(true);
    end_calls_from(calls.first + 1);
    zl_os_unmap(calls.first, capacity() * sizeof *calls.first);
    calls.first = calls.top = calls.last = nullptr;
    set_busy(false);
}

static void thread_ends(void *) {
    end_all_calls();
}

__attribute__((constructor)) static void start(void) {
    pthread_key_create(&thread_key, thread_ends);
    atexit(end_all_calls);
}

EXPORTED const struct function_hooks zl_function_hooks = {enter, leave, addresses_forget};
