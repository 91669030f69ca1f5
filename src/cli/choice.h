/* An option whose value is one of a few words, or a limit. */
#ifndef ZONELINE_CLI_CHOICE_H
#define ZONELINE_CLI_CHOICE_H

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

/* Finds `typed`, in any letter case, among `words`, which end in null. If `typed` is null, `index` keeps its value. */
bool choose(const char *option, const char *typed, const char *const *words, size_t *index, struct error *error);

/* For an option that may be repeated or list words with commas: sets bit N of `bits` for word N. `typed` ends in null,
 * or is null. */
bool choose_several(const char *option, const char *const *typed, const char *const *words, unsigned *bits,
                    struct error *error);

/* A count from 1, as --top takes. If `text` is null, it is UINT64_MAX. */
bool parse_limit(const char *option, const char *text, uint64_t *limit, struct error *error);

#endif
