/* The data of zones and the operands of events as keys and values, the same in every format. */
#ifndef ZONELINE_CONVERT_EXPORT_FIELDS_H
#define ZONELINE_CONVERT_EXPORT_FIELDS_H

#include "analysis/flow_ids.h"
#include "analysis/zone_data.h"
#include "convert/export_buffer.h"

enum field_type { FIELD_SIGNED, FIELD_UNSIGNED, FIELD_REAL, FIELD_BOOL, FIELD_TEXT };

struct export_field {
    const char *key;
    enum field_type type;
    union {
        int64_t integer;
        uint64_t natural; /* also a boolean, and the size of a text */
        double real;
    };
    const char *text; /* the program's own bytes */
};

/* All zeros is an empty list. Its texts last until it is next cleared, or their source changes. */
struct export_fields {
    struct export_field *items;
    size_t count, capacity;
    ARRAY(char *) owned;
};

void fields_clear(struct export_fields *fields);
void fields_free(struct export_fields *fields);

void fields_add_number(struct export_fields *fields, const char *key, enum field_type type, uint64_t bits);
void fields_add_text(struct export_fields *fields, const char *key, const char *text, size_t size);
/* Each adds nothing for 0 or for no text. */
void fields_add_color(struct export_fields *fields, uint64_t color);
void fields_add_task(struct export_fields *fields, uint64_t task);
/* A key that the list has already gets "arg_" before it. */
void fields_add_arguments(struct export_fields *fields, const struct trace *trace, const struct zone_data *data);
/* Its operands, but not a plot's value, a message's text or the task of a task's event. */
void fields_add_event(struct export_fields *fields, const struct trace_event *event);

/* An object. What JSON has no number for, or JavaScript would round, is a string. */
void buffer_fields(struct buffer *buffer, const struct export_fields *fields);
void buffer_json_integer(struct buffer *buffer, bool is_signed, uint64_t bits);
void buffer_json_real(struct buffer *buffer, double number);

/* "mark", "task_enter", "lock_wait" and so on. */
const char *export_kind_name(enum event_kind kind);

#endif
