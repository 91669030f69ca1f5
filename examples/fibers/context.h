/* A stack and its registers: swapcontext, with what the sanitizers must be told about it. */
#ifndef FIBERS_CONTEXT_H
#define FIBERS_CONTEXT_H

#include <stddef.h>
#include <ucontext.h>

struct context {
    ucontext_t registers;
    const void *stack;
    size_t stack_size;
    void *sanitizer;
    struct context *resumer;
};

/* Stands for the calling thread's own stack. */
void context_adopt(struct context *context);
/* `entry` must call context_arrive first, and never return. */
void context_create(struct context *context, void (*entry)(void));
void context_destroy(struct context *context);

void context_arrive(struct context *context);
void context_switch(struct context *from, struct context *to);

#endif
