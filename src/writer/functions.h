/* Names the functions of `record --functions`, and knows which of their calls are wanted. */
#ifndef ZONELINE_WRITER_FUNCTIONS_H
#define ZONELINE_WRITER_FUNCTIONS_H

#include "symbols/symbols.h"
#include "trace/model.h"

#define OPEN_SYMBOL_FILES 128

enum site_class { NO_FUNCTION, KEPT_FUNCTION, SKIPPED_FUNCTION };

struct function_pattern {
    const char *text;
    bool skips, matched;
};

struct functions {
    const struct symbols *symbols;
    ARRAY(struct function_pattern) patterns;
    int64_t least_duration;

    uint8_t *classes; /* by site. One that an event has may be read without the store's lock. */
    size_t seen, unnamed;
    char *unnamed_in; /* the file of the first */
    struct open_file {
        char *path, *stamp;
        struct symbol_file *symbols; /* null if it cannot be read */
    } files[OPEN_SYMBOL_FILES];
    size_t files_opened;
};

/* Patterns and the least duration may be set afterwards, until the recording begins. */
void functions_start(struct functions *functions, const struct symbols *symbols);
void functions_free(struct functions *functions);

/* If the site stands for a function, puts its name and source in place of the strings, which are on the heap. */
void functions_describe(struct functions *functions, uint32_t id, struct trace_site *site);

/* They are opened again as needed. */
void functions_close_files(struct functions *functions);

static inline bool functions_are_filtered(const struct functions *functions) {
    return functions && (functions->patterns.count || functions->least_duration);
}

#endif
