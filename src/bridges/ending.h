/* For profilers that have threads of their own and take themselves apart at exit. */
#ifndef ZONELINE_BRIDGES_ENDING_H
#define ZONELINE_BRIDGES_ENDING_H

extern __attribute__((visibility("hidden"))) bool zl_bridge_ended;

/* Call it once the profiler has started, so that bridge_ended is true before the profiler's exit handlers run. */
void zl_bridge_watch_exit(void);

/* Then a forked child ends at that point: those handlers would wait for its parent's threads, or write its files. */
void zl_bridge_skip_exit_in_children(void);

static inline bool bridge_ended(void) {
    return __atomic_load_n(&zl_bridge_ended, __ATOMIC_RELAXED);
}

#endif
