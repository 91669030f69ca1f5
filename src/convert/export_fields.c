#include "convert/export_fields.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

#include "base/severity.h"

#define LARGEST_EXACT (INT64_C(1) << 53)

void fields_clear(struct export_fields *fields) {
    while (fields->owned.count)
        free(fields->owned.items[--fields->owned.count]);
    fields->count = 0;
}

void fields_free(struct export_fields *fields) {
    fields_clear(fields);
    free(fields->items);
    free(fields->owned.items);
}

void fields_add_number(struct export_fields *fields, const char *key, enum field_type type, uint64_t bits) {
    ARRAY_PUSH(*fields, (struct export_field){.key = key, .type = type, .natural = bits});
}

void fields_add_text(struct export_fields *fields, const char *key, const char *text, size_t size) {
    if (size)
        ARRAY_PUSH(*fields, (struct export_field){.key = key, .type = FIELD_TEXT, .natural = size, .text = text});
}

static void add_owned(struct export_fields *fields, const char *key, char *text) {
    ARRAY_PUSH(fields->owned, text);
    fields_add_text(fields, key, text, strlen(text));
}

void fields_add_color(struct export_fields *fields, uint64_t color) {
    if (color)
        add_owned(fields, "color", memory_format("#%06x", (unsigned)(color & 0xffffff)));
}

void fields_add_task(struct export_fields *fields, uint64_t task) {
    if (task)
        fields_add_number(fields, "task", FIELD_UNSIGNED, task);
}

void fields_add_arguments(struct export_fields *fields, const struct trace *trace, const struct zone_data *data) {
    for (size_t i = 0, before = fields->count; i < data->arguments.count; i++) {
        const struct zone_argument *argument = &data->arguments.items[i];
        struct export_field field = {.key = trace->names.items[argument->name].name, .natural = argument->natural};
        for (size_t other = 0; other < before; other++)
            if (strcmp(field.key, fields->items[other].key) == 0)
                field.key = ARRAY_PUSH(fields->owned, memory_format("arg_%s", field.key));
        field.type = argument->text                       ? FIELD_TEXT
                     : argument->kind == EVENT_ARG_DOUBLE ? FIELD_REAL
                     : argument->kind == EVENT_ARG_INT    ? FIELD_SIGNED
                                                          : FIELD_UNSIGNED;
        if ((field.text = argument->text))
            field.natural = strlen(field.text);
        ARRAY_PUSH(*fields, field);
    }
}

void fields_add_event(struct export_fields *fields, const struct trace_event *event) {
    static const struct operand {
        const char *key;
        enum field_type type;
    } operands[EVENT_KIND_LIMIT][EVENT_MAX_OPERANDS] = {
        [EVENT_STALL] = {{"duration_ns", FIELD_UNSIGNED}},
        [EVENT_LOSS] = {{"events", FIELD_UNSIGNED}},
        [EVENT_TASK_ENTER] = {[1] = {"phase", FIELD_UNSIGNED}},
        [EVENT_TASK_STOLEN] = {[1] = {"victim", FIELD_SIGNED}},
        [EVENT_FULFIL] = {[2] = {"ok", FIELD_BOOL}},
        [EVENT_SEND] = {[2] = {"bytes", FIELD_UNSIGNED}},
        [EVENT_LOCK_WAIT... EVENT_LOCK_RELEASED] = {[1] = {"shared", FIELD_BOOL}},
        [EVENT_ALLOC] = {[1] = {"bytes", FIELD_UNSIGNED}},
    };
    if (event->kind >= EVENT_FULFIL && event->kind <= EVENT_RECEIVE)
        add_owned(fields, "id", flow_id_format(flow_id_of(event)));
    if (event->kind >= EVENT_LOCK_NAME && event->kind <= EVENT_FREE)
        add_owned(fields, "address", memory_format("0x%llx", (unsigned long long)event->operands[0]));
    if (event->kind == EVENT_MESSAGE) {
        const char *severity = severity_name(event->operands[0]);
        fields_add_text(fields, "severity", severity, strlen(severity));
        fields_add_color(fields, event->operands[1]);
    }
    for (size_t i = 0; i < EVENT_MAX_OPERANDS; i++)
        if (operands[event->kind][i].key)
            fields_add_number(fields, operands[event->kind][i].key, operands[event->kind][i].type, event->operands[i]);
}

void buffer_json_real(struct buffer *buffer, double number) {
    const char *quote = isfinite(number) ? "" : "\"";
    buffer_text(buffer, quote);
    buffer_real(buffer, number);
    buffer_text(buffer, quote);
}

void buffer_json_integer(struct buffer *buffer, bool is_signed, uint64_t bits) {
    bool negative = is_signed && (int64_t)bits < 0;
    uint64_t magnitude = negative ? -bits : bits;
    buffer_bytes(buffer, "\"", magnitude > LARGEST_EXACT);
    buffer_bytes(buffer, "-", negative);
    buffer_unsigned(buffer, magnitude);
    buffer_bytes(buffer, "\"", magnitude > LARGEST_EXACT);
}

void buffer_fields(struct buffer *buffer, const struct export_fields *fields) {
    buffer_text(buffer, "{");
    for (size_t i = 0; i < fields->count; i++) {
        const struct export_field *field = &fields->items[i];
        buffer_bytes(buffer, ",", i > 0);
        buffer_json(buffer, field->key, strlen(field->key));
        buffer_text(buffer, ":");
        if (field->type == FIELD_TEXT)
            buffer_json(buffer, field->text, field->natural);
        else if (field->type == FIELD_REAL)
            buffer_json_real(buffer, field->real);
        else if (field->type == FIELD_BOOL)
            buffer_text(buffer, field->natural ? "true" : "false");
        else
            buffer_json_integer(buffer, field->type == FIELD_SIGNED, field->natural);
    }
    buffer_text(buffer, "}");
}

const char *export_kind_name(enum event_kind kind) {
#define KIND_NAME(name, code, traits, operands) [code] = #name,
    static char names[EVENT_KIND_LIMIT][16] = {EVENT_KINDS(KIND_NAME)};
    for (char *letter = names[kind]; isupper((unsigned char)*letter) || *letter == '_'; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    return names[kind];
}
