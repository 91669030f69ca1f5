#include "context.h"

#include <err.h>
#include <sys/mman.h>

#define STACK_SIZE (256 * 1024)

/* Null unless the program is built with that sanitizer. */
__attribute__((weak)) void __sanitizer_start_switch_fiber(void **frames, const void *stack, size_t size);
__attribute__((weak)) void __sanitizer_finish_switch_fiber(void *frames, const void **old_stack, size_t *old_size);
__attribute__((weak)) void __asan_unpoison_memory_region(const volatile void *memory, size_t size);
__attribute__((weak)) void *__tsan_get_current_fiber(void);
__attribute__((weak)) void *__tsan_create_fiber(unsigned flags);
__attribute__((weak)) void __tsan_destroy_fiber(void *fiber);
__attribute__((weak)) void __tsan_switch_to_fiber(void *fiber, unsigned flags);

void context_adopt(struct context *context) {
    *context = (struct context){.sanitizer = __tsan_get_current_fiber ? __tsan_get_current_fiber() : nullptr};
}

void context_create(struct context *context, void (*entry)(void)) {
    void *stack = mmap(nullptr, STACK_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
    if (stack == MAP_FAILED || getcontext(&context->registers) != 0)
        err(1, "cannot make a fiber");
    context->stack = context->registers.uc_stack.ss_sp = stack;
    context->stack_size = context->registers.uc_stack.ss_size = STACK_SIZE;
    context->sanitizer = __tsan_create_fiber ? __tsan_create_fiber(0) : nullptr;
    makecontext(&context->registers, entry, 0);
}

void context_destroy(struct context *context) {
    if (__tsan_destroy_fiber)
        __tsan_destroy_fiber(context->sanitizer);
    if (__asan_unpoison_memory_region)
        __asan_unpoison_memory_region(context->stack, STACK_SIZE);
    munmap((void *)context->stack, STACK_SIZE);
}

static void arrive(struct context *context, void *frames) {
    if (__sanitizer_finish_switch_fiber)
        __sanitizer_finish_switch_fiber(frames, &context->resumer->stack, &context->resumer->stack_size);
}

void context_arrive(struct context *context) {
    arrive(context, nullptr);
}

void context_switch(struct context *from, struct context *to) {
    void *frames = nullptr;
    to->resumer = from;
    if (__sanitizer_start_switch_fiber)
        __sanitizer_start_switch_fiber(&frames, to->stack, to->stack_size);
    if (__tsan_switch_to_fiber)
        __tsan_switch_to_fiber(to->sanitizer, 0);
    swapcontext(&from->registers, &to->registers);
    arrive(from, frames);
}
