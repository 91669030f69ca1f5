/* Steps through a YAML file of plain text, lists and maps. Every error begins with the file and the line. */
#ifndef ZONELINE_BASE_YAML_READER_H
#define ZONELINE_BASE_YAML_READER_H

#include "base/error.h"

#include <yaml.h>

/* It stands at one event. */
struct yaml_reader {
    yaml_event_t event;
    yaml_parser_t parser;
    const char *path;
    char *text;
    struct error *error;
};

/* Moves to the document's first value, or with none to YAML_STREAM_END_EVENT. Close it in either case. */
bool yaml_reader_open(struct yaml_reader *reader, const char *path, size_t size_limit, struct error *error);
bool yaml_reader_next(struct yaml_reader *reader);
/* After the last event of that value: fails if a second document follows. */
bool yaml_reader_finish(struct yaml_reader *reader);
void yaml_reader_close(struct yaml_reader *reader);

static inline bool yaml_reader_at(const struct yaml_reader *reader, yaml_event_type_t type) {
    return reader->event.type == type;
}

static inline unsigned yaml_reader_line(const struct yaml_reader *reader) {
    return (unsigned)reader->event.start_mark.line + 1;
}

/* Null unless it stands at a scalar. */
const char *yaml_reader_text(const struct yaml_reader *reader);
/* Whether that is a scalar without quotes; whether it is one that stands for no value. */
bool yaml_reader_at_bare(const struct yaml_reader *reader);
bool yaml_reader_at_nothing(const struct yaml_reader *reader);

/* Returns false. The arguments may include the error's present message. */
bool yaml_reader_fail(struct yaml_reader *reader, unsigned line, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

#endif
