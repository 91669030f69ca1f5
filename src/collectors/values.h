/* The numbers and texts that programs attach to their events. */
#ifndef ZONELINE_COLLECTORS_VALUES_H
#define ZONELINE_COLLECTORS_VALUES_H

#include "collectors/labels.h"

enum value_kind { VALUE_NONE, VALUE_SIGNED, VALUE_UNSIGNED, VALUE_REAL, VALUE_TEXT };

struct number_type {
    uint8_t kind, size;
};

struct value {
    enum value_kind kind;
    union {
        int64_t integer;
        uint64_t natural;
        double real;
        zl_str text;
    };
};

/* Where values go: onto the innermost zone if `site` is null. Marks and ranges hold none, so for those each value
 * becomes a message, "subject: key = value". */
struct value_target {
    zl_site *site;
    zl_str subject;
};

#define INNERMOST_ZONE ((struct value_target){nullptr, {nullptr, 0}})

struct value value_read(struct number_type type, const void *data);
double value_as_real(struct value value);
void value_record(struct value_target target, zl_str key, struct value value);

static inline struct value text_value(zl_str text) {
    return (struct value){.kind = VALUE_TEXT, .text = text};
}

/* Longer than any name that the runtime keeps, so that it is the runtime which cuts one, and shows it. */
struct text_buffer {
    char bytes[4200];
};

/* As UTF-8, whatever the locale. */
zl_str text_from_wide(struct text_buffer *buffer, const wchar_t *wide);

#endif
