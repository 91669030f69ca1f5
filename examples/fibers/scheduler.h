/* A small work-stealing scheduler of fibers. All the task annotations are in it: a fiber's code needs only zones. */
#ifndef FIBERS_SCHEDULER_H
#define FIBERS_SCHEDULER_H

#define WORKERS 4

struct fiber;

/* Runs a first fiber, and returns when that has. */
void scheduler_run(const char *name, void (*function)(void *), void *argument);

/* The rest are for fibers. Each fiber that is spawned must be joined, once. */
struct fiber *fiber_spawn(const char *name, void (*function)(void *), void *argument);
void fiber_join(struct fiber *fiber);
/* Returns on another worker's thread. */
void fiber_migrate(void);

#endif
