/* Turns Chrome Trace Event JSON into a trace. docs/import.md says what each phase becomes. */
#ifndef ZONELINE_CONVERT_CHROME_IMPORT_H
#define ZONELINE_CONVERT_CHROME_IMPORT_H

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

/* What was skipped or repaired. */
enum import_note {
    NOTE_INVALID,
    NOTE_UNKNOWN_PHASE,
    NOTE_STRAY_END,
    NOTE_LOOSE_FLOW,
    NOTE_NOT_A_NUMBER,
    NOTE_LOOSE_ARGUMENTS,
    NOTE_EXCESS_DATA,
    NOTE_UNREAD_SECTION,
    NOTE_OVERLAP,
    NOTE_OVERLAP_AS_RANGE,
    NOTE_MISNAMED_END,
    NOTE_NO_DURATION,
    NOTE_COMMA,
    NOTE_UNCLOSED,
    NOTE_COUNT
};

struct import_wording {
    const char *key; /* of the fact that keeps the count in the trace */
    const char *verb, *one, *several;
};

extern const struct import_wording import_wordings[NOTE_COUNT];

struct import_options {
    size_t sort_memory; /* for each sort; 0 for the default */
    /* May be null. */
    void (*progress)(uint64_t done, uint64_t total);
};

struct import_result {
    uint64_t events; /* in the file, skipped ones included */
    uint64_t notes[NOTE_COUNT];
    bool truncated;
};

/* Whether the path is a regular file that begins like JSON or gzip. */
bool chrome_import_recognises(const char *path);

/* `input` may be a pipe, and `output` is an empty file. Both stay the caller's. */
bool chrome_import(int input, int output, const struct import_options *options, struct import_result *result,
                   struct error *error);

#endif
