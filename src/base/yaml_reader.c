#include "base/yaml_reader.h"

#include "base/text_file.h"

#include <stdarg.h>

bool yaml_reader_fail(struct yaml_reader *reader, unsigned line, const char *format, ...) {
    struct error cause;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause.message, sizeof cause.message, format, arguments);
    va_end(arguments);
    return error_set(reader->error, "%s:%u: %s", reader->path, line, cause.message);
}

static bool fail_syntax(struct yaml_reader *reader) {
    const yaml_parser_t *parser = &reader->parser;
    const char *problem = parser->problem ? parser->problem : "out of memory";
    if (parser->error == YAML_READER_ERROR) {
        unsigned line = 1;
        for (size_t i = 0; i < parser->problem_offset && reader->text[i]; i++)
            line += reader->text[i] == '\n';
        return yaml_reader_fail(reader, line, "%s; save the file as UTF-8 text", problem);
    }
    char context[128] = "";
    if (parser->context)
        snprintf(context, sizeof context, " %s from line %zu", parser->context, parser->context_mark.line + 1);
    return yaml_reader_fail(reader, (unsigned)parser->problem_mark.line + 1,
                            "not valid YAML: %s%s; indent with spaces, put a space after each colon, and put names "
                            "with punctuation in quotes",
                            problem, context);
}

/* These would silently take the first word off a name such as `&Map::get x` or `!done now`. */
static bool has_anchor_or_tag(const yaml_event_t *event) {
    switch (event->type) {
    case YAML_SCALAR_EVENT:
        return event->data.scalar.anchor || event->data.scalar.tag;
    case YAML_SEQUENCE_START_EVENT:
        return event->data.sequence_start.anchor || event->data.sequence_start.tag;
    case YAML_MAPPING_START_EVENT:
        return event->data.mapping_start.anchor || event->data.mapping_start.tag;
    default:
        return event->type == YAML_ALIAS_EVENT;
    }
}

bool yaml_reader_next(struct yaml_reader *reader) {
    yaml_event_delete(&reader->event);
    if (!yaml_parser_parse(&reader->parser, &reader->event))
        return fail_syntax(reader);
    if (has_anchor_or_tag(&reader->event))
        return yaml_reader_fail(
            reader, yaml_reader_line(reader),
            "anchors, aliases and tags are not read; put a name that begins with &, * or ! in quotes");
    const char *text = yaml_reader_text(reader);
    return !text || strlen(text) == reader->event.data.scalar.length ||
           yaml_reader_fail(reader, yaml_reader_line(reader), "text cannot hold a NUL character");
}

static bool skip(struct yaml_reader *reader, int events) {
    while (events--)
        if (!yaml_reader_next(reader))
            return false;
    return true;
}

bool yaml_reader_open(struct yaml_reader *reader, const char *path, size_t size_limit, struct error *error) {
    *reader = (struct yaml_reader){.path = path, .error = error, .text = text_file_read(path, size_limit, error)};
    if (!reader->text)
        return false;
    if (!yaml_parser_initialize(&reader->parser))
        return fail_syntax(reader);
    yaml_parser_set_input_string(&reader->parser, (const unsigned char *)reader->text, strlen(reader->text));
    return skip(reader, 2) && (yaml_reader_at(reader, YAML_STREAM_END_EVENT) || yaml_reader_next(reader));
}

bool yaml_reader_finish(struct yaml_reader *reader) {
    return skip(reader, 2) &&
           (yaml_reader_at(reader, YAML_STREAM_END_EVENT) ||
            yaml_reader_fail(reader, yaml_reader_line(reader), "a second document begins here; keep to one"));
}

void yaml_reader_close(struct yaml_reader *reader) {
    yaml_event_delete(&reader->event);
    yaml_parser_delete(&reader->parser);
    free(reader->text);
}

const char *yaml_reader_text(const struct yaml_reader *reader) {
    return yaml_reader_at(reader, YAML_SCALAR_EVENT) ? (const char *)reader->event.data.scalar.value : nullptr;
}

bool yaml_reader_at_bare(const struct yaml_reader *reader) {
    return yaml_reader_at(reader, YAML_SCALAR_EVENT) && reader->event.data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
}

bool yaml_reader_at_nothing(const struct yaml_reader *reader) {
    const char *text = yaml_reader_at_bare(reader) ? yaml_reader_text(reader) : nullptr;
    return text && (!*text || strcmp(text, "~") == 0 || strcasecmp(text, "null") == 0);
}
