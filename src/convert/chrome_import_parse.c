/* Follows the JSON's structure, and gathers each event's fields. */
#include <stdlib.h>

#include "convert/chrome_import_arguments.h"

/* What the value after the latest key is, beyond the fields. */
enum role {
    ROLE_IGNORED = FIELD_COUNT,
    ROLE_ARGUMENTS,
    ROLE_IDS,
    ROLE_EVENTS,
    ROLE_FACTS,
    ROLE_BASE_NANOSECONDS,
    ROLE_BASE_MICROSECONDS,
    ROLE_UNREAD,
    ROLE_LONE_EVENT,
};

struct known_key {
    const char *name;
    size_t size;
    unsigned role;
};

#define KEY(name, role) {(name), sizeof(name) - 1, (role)}

static const struct known_key event_keys[] = {
    KEY("ph", FIELD_PHASE),        KEY("ts", FIELD_TIME),           KEY("pid", FIELD_PID),
    KEY("tid", FIELD_TID),         KEY("name", FIELD_NAME),         KEY("cat", FIELD_CATEGORY),
    KEY("dur", FIELD_DURATION),    KEY("args", ROLE_ARGUMENTS),     KEY("id", FIELD_ID),
    KEY("id2", ROLE_IDS),          KEY("scope", FIELD_SCOPE),       KEY("bp", FIELD_BINDING),
    KEY("bind_id", FIELD_BIND_ID), KEY("zoneline", FIELD_ZONELINE),
};

static const struct known_key id_keys[] = {KEY("global", FIELD_ID), KEY("local", FIELD_LOCAL_ID)};

static const struct known_key top_keys[] = {
    KEY("traceEvents", ROLE_EVENTS),
    KEY("otherData", ROLE_FACTS),
    KEY("metadata", ROLE_FACTS),
    KEY("distributedInfo", ROLE_FACTS),
    KEY("baseTimeNanoseconds", ROLE_BASE_NANOSECONDS),
    KEY("beginningOfTime", ROLE_BASE_MICROSECONDS),
    KEY("samples", ROLE_UNREAD),
    KEY("systemTraceEvents", ROLE_UNREAD),
    KEY("powerTraceAsString", ROLE_UNREAD),
    KEY("ph", ROLE_LONE_EVENT),
};

struct parser {
    struct import *import;
    struct json_stream stream;
    unsigned role;
    unsigned inner_depth, inner_role; /* of the value that is being flattened or passed over, or that holds ids */
    bool found_list, has_keys;
    enum json_type types[FIELD_COUNT];
    byte_array texts[FIELD_COUNT];
    struct arguments arguments;
};

static inline unsigned find_role(const struct known_key *keys, size_t count, struct text key) {
#pragma GCC unroll 16
    for (size_t i = 0; i < count; i++)
        if (keys[i].size == key.size && memcmp(keys[i].name, key.bytes, keys[i].size) == 0)
            return keys[i].role;
    return ROLE_IGNORED;
}

#define FIND_ROLE(keys, key) find_role((keys), sizeof(keys) / sizeof *(keys), (key))

static bool is_flattening(const struct parser *parser) {
    return parser->inner_role == ROLE_ARGUMENTS || parser->inner_role == ROLE_FACTS;
}

static struct cursor take_arguments(struct parser *parser) {
    struct arguments *arguments = &parser->arguments;
    struct cursor flat = cursor_over(arguments->flat.items, arguments->flat.count);
    if (arguments->excess)
        import_note(parser->import, NOTE_EXCESS_DATA);
    arguments->flat.count = 0;
    arguments->excess = false;
    return flat;
}

static void end_event(struct parser *parser) {
    struct chrome_event event;
    for (enum field field = 0; field < FIELD_COUNT; field++) {
        event.fields[field] = (struct json_value){parser->types[field], text_of(&parser->texts[field])};
        parser->types[field] = JSON_ABSENT;
        parser->texts[field].count = 0;
    }
    event.arguments = take_arguments(parser);
    if (parser->has_keys)
        import_event(parser->import, &event);
    parser->has_keys = false;
}

static void skip_element(struct parser *parser) {
    parser->import->result->events++;
    import_note(parser->import, NOTE_INVALID);
}

static int not_a_trace(struct parser *parser, const char *cause) {
    return error_set(parser->import->error, "not a Chrome trace: %s", cause);
}

static int on_key(void *context, const unsigned char *bytes, size_t size) {
    struct parser *parser = context;
    struct text key = {(const char *)bytes, size};
    if (!parser->inner_depth && parser->stream.list_depth) {
        parser->role = FIND_ROLE(event_keys, key);
        parser->has_keys = true;
    } else if (!parser->inner_depth) {
        parser->role = FIND_ROLE(top_keys, key);
        if (parser->role == ROLE_LONE_EVENT)
            return not_a_trace(parser, "the events must stand in a list, between [ and ]");
    } else if (is_flattening(parser)) {
        arguments_key(&parser->arguments, key);
    } else if (parser->inner_role == ROLE_IDS) {
        parser->role = FIND_ROLE(id_keys, key);
    }
    return true;
}

static void set_base(struct import *import, struct text text, bool in_nanoseconds) {
    int64_t base;
    if ((in_nanoseconds ? read_integer : read_microseconds)(text, &base) && base >= 0 && base <= IMPORT_TIME_LIMIT)
        import->base_time = base;
}

static int on_value(struct parser *parser, enum json_type type, struct text text) {
    unsigned role = parser->role;
    parser->role = ROLE_IGNORED;
    if (role < FIELD_COUNT) {
        if (type == JSON_WORD)
            return true;
        parser->types[role] = type;
        parser->texts[role].count = 0;
        parser->arguments.excess |= !put_limited(&parser->texts[role], text);
    } else if (is_flattening(parser)) {
        arguments_value(&parser->arguments, (struct json_value){type, text});
    } else if (!parser->stream.depth) {
        return not_a_trace(parser, "it is neither a list nor an object");
    } else if (parser->stream.depth == parser->stream.list_depth) {
        skip_element(parser);
    } else if (role == ROLE_BASE_NANOSECONDS || role == ROLE_BASE_MICROSECONDS) {
        set_base(parser->import, text, role == ROLE_BASE_NANOSECONDS);
    } else if ((role == ROLE_UNREAD && text.size) || parser->inner_role == ROLE_UNREAD) {
        import_note(parser->import, NOTE_UNREAD_SECTION);
        parser->inner_role = ROLE_IGNORED;
    }
    return true;
}

static int on_open(struct parser *parser, char bracket) {
    struct json_stream *stream = &parser->stream;
    if (stream->depth == JSON_MAX_DEPTH)
        return error_set(stream->error, "the JSON nests deeper than the limit of %u", JSON_MAX_DEPTH);
    unsigned outside = stream->depth++, role = parser->role;
    stream->open[outside] = bracket;
    parser->role = ROLE_IGNORED;
    bool is_element = outside && outside == stream->list_depth;
    if (!parser->inner_depth) {
        if (bracket == '[' && (!outside || role == ROLE_EVENTS)) {
            stream->list_depth = stream->depth;
            parser->found_list = true;
        } else if (bracket == '[' || (outside && !is_element)) {
            parser->inner_depth = stream->depth;
            parser->inner_role = bracket == '{' || role == ROLE_UNREAD ? role : ROLE_IGNORED;
            if (is_element)
                skip_element(parser);
        }
    }
    if (is_flattening(parser))
        arguments_open(&parser->arguments, bracket);
    return true;
}

static int on_close(void *context) {
    struct parser *parser = context;
    struct json_stream *stream = &parser->stream;
    unsigned inside = stream->depth--;
    if (is_flattening(parser))
        arguments_close(&parser->arguments, stream->open[stream->depth]);
    if (inside == parser->inner_depth) {
        if (parser->inner_role == ROLE_FACTS)
            import_facts(parser->import, MAP_NONE, TEXT(""), take_arguments(parser));
        parser->inner_depth = 0;
        parser->inner_role = ROLE_IGNORED;
    } else if (inside == stream->list_depth) {
        stream->list_depth = 0;
    } else if (stream->list_depth && stream->depth == stream->list_depth) {
        end_event(parser);
    }
    return !parser->import->failed;
}

static int on_null(void *context) {
    return on_value(context, JSON_WORD, TEXT("null"));
}

static int on_boolean(void *context, int value) {
    return on_value(context, JSON_WORD, value ? TEXT("true") : TEXT("false"));
}

static int on_number(void *context, const char *text, size_t size) {
    return on_value(context, JSON_NUMBER, (struct text){text, size});
}

static int on_string(void *context, const unsigned char *text, size_t size) {
    return on_value(context, JSON_STRING, (struct text){(const char *)text, size});
}

static int on_object(void *context) {
    return on_open(context, '{');
}

static int on_array(void *context) {
    return on_open(context, '[');
}

static bool carry_on(void *context, uint64_t position) {
    struct import *import = ((struct parser *)context)->import;
    import_show_reading(import, position);
    return import_check(import);
}

/* The format lets a bare list stop between two events, since its writer may have no chance to close it. */
static bool judge_ending(struct parser *parser) {
    const struct json_stream *stream = &parser->stream;
    struct import_result *result = parser->import->result;
    if (!parser->found_list)
        return not_a_trace(parser, stream->depth ? "it stops before its list of events"
                                                 : "it is not a list of events, and has no list named traceEvents");
    bool cut = stream->cut || (stream->list_depth && stream->depth > 1);
    result->truncated |= cut;
    result->notes[NOTE_UNCLOSED] = stream->depth && !cut;
    result->notes[NOTE_COMMA] = stream->mended_commas;
    parser->import->checksum = stream->checksum;
    return true;
}

bool import_parse(struct import *import, int fd) {
    static const yajl_callbacks callbacks = {
        .yajl_null = on_null,
        .yajl_boolean = on_boolean,
        .yajl_number = on_number,
        .yajl_string = on_string,
        .yajl_start_map = on_object,
        .yajl_map_key = on_key,
        .yajl_end_map = on_close,
        .yajl_start_array = on_array,
        .yajl_end_array = on_close,
    };
    struct parser parser = {
        import, {&callbacks, &parser, carry_on, .error = import->error}, ROLE_IGNORED, .inner_role = ROLE_IGNORED};
    bool ok = json_stream_read(&parser.stream, fd) && judge_ending(&parser);
    for (enum field field = 0; field < FIELD_COUNT; field++)
        free(parser.texts[field].items);
    arguments_free(&parser.arguments);
    return ok;
}
