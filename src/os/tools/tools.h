/* What the writer and its commands need of the platform, beyond what the runtime does. */
#ifndef ZONELINE_OS_TOOLS_TOOLS_H
#define ZONELINE_OS_TOOLS_TOOLS_H

#include "os/os.h"

/* host.c */

/* The CPU's counter where the kernel keeps time by it, else the monotonic clock. */
enum os_clock os_best_clock(void);
/* The counter, read after all that comes before and before all that follows. */
uint64_t os_counter(void);
int64_t os_wall_clock(void);
uint64_t os_random(void);
const char *os_host_name(void);
/* On one host, equal for processes that read the same CLOCK_MONOTONIC. Empty if unknown. */
const char *os_boot_name(void);
unsigned os_core_count(void);

/* segments.c */

/* How many mappings the segment has in all processes; -1 if it is gone or another user's. */
int os_segment_mappings(int segment);
/* 0 if that is unknown or outside our pid namespace. */
int32_t os_segment_creator(int segment);
/* The segment of that size which the process created, or -1. `foreign` tells whether we may not use it. */
int os_segment_find(int32_t creator, size_t size, bool *foreign);
/* The creator of the next segment of that size, or 0 at the end. Start `*position` as 0. */
int32_t os_segment_next_creator(int *position, size_t size);
/* Lets the process use a segment of root's, by giving that to its user. False if another user has it already. */
bool os_segment_hand_to(int segment, int32_t pid);
/* Removes our user's segments of that size whose creator was killed before it could. */
void os_segments_sweep(size_t size);

/* file_lock.c. The lock on a file that is being written carries a number, which others can read. */

/* False if another has the lock. */
bool os_file_lock(int fd, int tag);
void os_file_unlock(int fd);
/* -1 if there is none. */
int os_file_lock_tag(int fd);

/* process_facts.c */

struct os_usage {
    uint64_t cpu_ns, resident_bytes, page_faults, context_switches, bytes_read, bytes_written;
    uint64_t children_faults; /* rises when it reaps a child, whose bytes the system then adds to its own */
    bool has_io;
};

bool os_process_usage(int32_t pid, struct os_usage *usage);
bool os_process_exists(int32_t pid);
bool os_process_descends(int32_t pid, int32_t ancestor);
/* Whether it is gone or has given up its memory, as it does early in its end. */
bool os_process_dying(int32_t pid);
/* The wait status of a process that has ended and is not yet reaped; -1 if that is unknown. */
int os_process_wait_status(int32_t pid);
/* In the units that os_process_with_variable takes; 0 if unknown. */
uint64_t os_process_birth(int32_t pid);
/* Another process, no older than `birth`, that was started with this "NAME=value" or is in the middle of an exec; or 0.
 * It tries `likely` first. */
int32_t os_process_with_variable(const char *assignment, uint64_t birth, int32_t likely);

/* fate.c. Follows a process that need not be our child. */

enum os_fate { OS_RUNNING, OS_DYING, OS_UNREAPED, OS_GONE, OS_EXITED, OS_SIGNALLED };

struct os_ending {
    enum os_fate fate;
    int status; /* or signal */
};

/* Returns a descriptor, or -1. Once its parent has reaped it, only recent kernels tell how such a process ended. */
int os_fate_watch(int32_t pid);
struct os_ending os_fate(int watch, int32_t pid);
struct os_ending os_ending_of(int wait_status);

/* child.c. Runs the one command that `zoneline record` records. */

struct os_child {
    int32_t pid;
    int orders, answers;
};

/* Returns 0, or the errno with which running it would fail. */
int os_command_check(const char *name);
/* Forks the child, which waits. From here on signals that are sent to us are passed on, and orphans come to us. */
bool os_child_prepare(struct os_child *child, const char *const *command);
/* The same, but it returns in a new process, outside the command's process group. The old one stays in that group,
 * passes on signals and exits as the new one does. */
bool os_child_prepare_apart(struct os_child *child, const char *const *command);
/* Has it run its command with one more variable, or with null give up. Returns 0, or the errno of the exec. */
int os_child_release(struct os_child *child, const char *assignment);
/* Returns a child's pid, 0 if none has ended, or -1 if there are none. */
int32_t os_child_reap(struct os_ending *ending);

/* background.c */

/* Calls `wake`, inside a signal handler, when a child ends or we are asked to stop. */
void os_wake_on_signals(void (*wake)(void));
/* SIGINT, SIGTERM and SIGHUP then set a flag instead of ending us. */
void os_catch_stop_signals(void);
bool os_stop_requested(void);
/* A full disk or a closed pipe then fails the write instead. */
void os_survive_failed_writes(void);
/* Fills the places of those that are closed, so that no file of ours is taken for one. */
void os_hold_standard_descriptors(void);
/* Closes the descriptors that we inherited, but for stderr. */
void os_drop_descriptors(void);
/* Drops the signal settings and priority that were passed on to us. Requests to stop and failed writes are survived. */
void os_shed_inheritance(void);
/* Forks. The child, which gets true, leaves the terminal, the folder and every descriptor that we inherited. If the
 * fork fails, we carry on as that child. */
bool os_go_background(void);

#endif
