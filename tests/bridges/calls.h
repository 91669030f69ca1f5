/* Each test consumer writes the calls that reach it to a file, one a line, which e2e/consumers.py reads:
 *
 *     thread <tab> verb <tab> id <tab> name <tab> detail
 */
#ifndef ZONELINE_TESTS_CALLS_H
#define ZONELINE_TESTS_CALLS_H

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static FILE *calls;

static inline void open_calls(const char *path) {
    calls = fopen(path, "we");
    if (!calls)
        abort();
    setvbuf(calls, nullptr, _IOLBF, 0);
}

__attribute__((format(printf, 4, 5))) static inline void note(const char *verb, uint64_t id, const char *name,
                                                              const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    flockfile(calls);
    fprintf(calls, "%d\t%s\t%" PRIu64 "\t%s\t", gettid(), verb, id, name ? name : "");
    vfprintf(calls, format, arguments);
    fputc('\n', calls);
    funlockfile(calls);
    va_end(arguments);
}

static inline void note_plain(const char *verb, uint64_t id, const char *name) {
    note(verb, id, name, "%s", "");
}

#endif
