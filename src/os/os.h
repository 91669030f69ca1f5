/* All that the runtime needs of the platform; the tools use it too. No function here allocates from the heap or is a
 * cancellation point. They may change errno. */
#ifndef ZONELINE_OS_OS_H
#define ZONELINE_OS_OS_H

#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

#define MICROSECOND INT64_C(1000)
#define MILLISECOND INT64_C(1000000)
#define SECOND INT64_C(1000000000)

/* clock.c */

enum os_clock { OS_CLOCK_MONOTONIC, OS_CLOCK_TSC, OS_CLOCK_ARM_COUNTER };

#ifdef __x86_64__
#define OS_CLOCK_COUNTER OS_CLOCK_TSC
#else
#define OS_CLOCK_COUNTER OS_CLOCK_ARM_COUNTER
#endif

int64_t zl_os_monotonic(void);

/* wait.c */

/* Sleeps while the word, which may be in shared memory, holds `value`. It may return early. */
void zl_os_wait(_Atomic uint32_t *word, uint32_t value, int64_t nanoseconds);
void zl_os_wake(_Atomic uint32_t *word);
/* Returns whether more may be asleep. */
bool zl_os_wake_some(_Atomic uint32_t *word, int most);
void zl_os_sleep(int64_t nanoseconds);

/* memory.c. All memory starts as zeros. */

void *zl_os_map(size_t size);
/* In a forked child it is zeros again, also where the fork ran no handlers. */
void *zl_os_map_unforked(size_t size);
void zl_os_unmap(void *memory, size_t size);
/* Puts private memory in place of a mapping, in one step; only its first `usable` bytes may be touched. */
void zl_os_replace(void *memory, size_t usable, size_t size);
bool zl_os_set_usable(void *memory, size_t size, bool usable);
void zl_os_prefault(void *memory, size_t size);

/* segment.c. A segment is shared memory that only its owner's user can attach, and that ends with its last mapping. */

void *zl_os_segment_create(size_t size, int *segment);
void *zl_os_segment_attach(int segment, size_t *size);
void zl_os_segment_detach(void *memory);
/* False once the process has moved to where segment ids mean something else. */
bool zl_os_segment_visible(int segment, size_t size);

/* A beacon tells others that its process has not died or called exec. It needs no pid, file or descriptor. */
#define OS_BEACON_SIZE 3929u

struct os_beacon {
    void *memory;
    int id;
};

/* The id is -1 on failure. */
struct os_beacon zl_os_beacon_light(bool also_in_forks);
bool zl_os_beacon_lit(int id);

/* self.c */

int32_t zl_os_pid(void);
int32_t zl_os_parent_pid(void);
int32_t zl_os_tid(void);
void zl_os_thread_name(char name[16]);
/* As it was at the first call: servers overwrite their arguments to show a title. */
const char *zl_os_program_name(void);
/* The arguments, joined by spaces and cut to fit. */
void zl_os_command_line(char *text, size_t size);
/* Whether the program is set-uid or the like, and so must not trust whoever started it. */
bool zl_os_privileged(void);
/* Null if the variable is unset or empty, or the program is set-uid. */
const char *zl_os_getenv(const char *name);
/* Keeps the pointer, "NAME=value". Unlike putenv it is safe while other threads read the environment. */
void zl_os_putenv(char *assignment);
/* One line on stderr, which raises no SIGPIPE. */
void zl_os_complain(const char *format, ...) __attribute__((format(printf, 1, 2)));
const char *zl_os_error_text(int error);
void zl_os_on_exit(void (*handler)(int status, void *unused));

/* spawn.c */

/* Runs a program that neither wait nor SIGCHLD reveals to this process, without the variables whose "NAME=" is listed.
 * Returns its exit status, or -1 if it could not run, was killed or took too long. */
int zl_os_run_unseen(char *const arguments[], const char *const unset[], int64_t timeout);
bool zl_os_is_program(const char *path);
/* Whether the file is root's, ours or that of the folder's owner. Beside a folder in /tmp anyone can put one. */
bool zl_os_belongs_with(const char *path, const char *folder);
bool zl_os_file_exists(const char *path);

/* modules.c. A module is the executable or a shared object. */

/* Declares a pointer variable that copies of this code in other modules can find. */
#define OS_STRINGIFY(text) #text
#define OS_PUBLISH(variable, version)                                                        \
    __asm__(".pushsection .note.zoneline,\"a\",%note\n.balign 4\n.long 9, 4, " OS_STRINGIFY( \
        version) "\n"                                                                        \
                 ".asciz \"Zoneline\"\n.balign 4\n.long " #variable " - .\n.popsection")

/* The first such variable of that version that is not null. */
void *zl_os_find_published(uint32_t version);
/* Whether a module has a note with this text, as ZL_LINKED_BACKEND makes. */
bool zl_os_has_note(const char *text);
/* Keeps the module that holds that address loaded for good. */
void zl_os_pin_module_of(const void *address);
/* Loads a module for good. Returns null, and sets `cause`, if it cannot or the symbol is missing. It uses the heap. */
void *zl_os_load_symbol(const char *path, const char *symbol, const char **cause);
bool zl_os_module_folder(char *path, size_t size);

#endif
