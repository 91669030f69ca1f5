#include "convert/chrome_import_arguments.h"

#include <stdlib.h>

#include "base/utf8.h"

/* Room for one longest text among many ordinary values. */
#define MAX_FLAT_SIZE (EVENT_MAX_TEXT + (256u << 10))

bool put_limited(byte_array *out, struct text text) {
    bool whole = text.size <= EVENT_MAX_TEXT;
    put_bytes(out, text.bytes, whole ? text.size : utf8_cut(text.bytes, EVENT_MAX_TEXT));
    if (!whole)
        put_bytes(out, UTF8_ELLIPSIS, strlen(UTF8_ELLIPSIS));
    return whole;
}

static void add_flat(struct arguments *arguments, struct json_value value) {
    byte_array *flat = &arguments->flat;
    size_t size = value.text.size < EVENT_MAX_TEXT ? value.text.size : EVENT_MAX_TEXT;
    if (arguments->key.count > EVENT_MAX_NAME || flat->count + arguments->key.count + size > MAX_FLAT_SIZE) {
        arguments->excess = true;
        return;
    }
    put_sized(flat, arguments->key.items, arguments->key.count);
    put_varint(flat, value.type);
    put_varint(flat, value.text.size > size ? utf8_cut(value.text.bytes, size) + strlen(UTF8_ELLIPSIS) : size);
    arguments->excess |= !put_limited(flat, value.text);
}

static struct text get_text(struct cursor *in) {
    struct cursor bytes = get_sized(in);
    return (struct text){(const char *)bytes.at, cursor_left(&bytes)};
}

bool arguments_next(struct cursor *flat, struct text *key, struct json_value *value) {
    if (!cursor_left(flat))
        return false;
    *key = get_text(flat);
    value->type = (enum json_type)get_varint(flat);
    value->text = get_text(flat);
    return true;
}

/* Keeps a byte more than the limit, so that an excess shows. */
static void put_up_to(byte_array *out, size_t limit, const char *bytes, size_t size) {
    size_t room = limit + 1 - out->count;
    put_bytes(out, bytes, size < room ? size : room);
}

static void add_array_text(void *context, const char *bytes, size_t size) {
    put_up_to(context, EVENT_MAX_TEXT, bytes, size);
}

void arguments_open(struct arguments *arguments, char bracket) {
    if (bracket == '{' && !arguments->array_depth) {
        if (arguments->object_depth++)
            put_up_to(&arguments->key, EVENT_MAX_NAME, ".", 1);
        arguments->key_starts[arguments->object_depth] = arguments->key.count;
        return;
    }
    if (!arguments->generator) {
        arguments->generator = yajl_gen_alloc(nullptr);
        yajl_gen_config(arguments->generator, yajl_gen_print_callback, add_array_text, &arguments->array_text);
    }
    arguments->array_depth++;
    (bracket == '[' ? yajl_gen_array_open : yajl_gen_map_open)(arguments->generator);
}

void arguments_close(struct arguments *arguments, char bracket) {
    if (!arguments->array_depth) {
        arguments->key.count = arguments->key_starts[--arguments->object_depth];
        return;
    }
    (bracket == '[' ? yajl_gen_array_close : yajl_gen_map_close)(arguments->generator);
    if (--arguments->array_depth)
        return;
    add_flat(arguments, (struct json_value){JSON_STRING, text_of(&arguments->array_text)});
    arguments->array_text.count = 0;
    yajl_gen_reset(arguments->generator, nullptr);
}

void arguments_key(struct arguments *arguments, struct text key) {
    if (arguments->array_depth) {
        arguments_value(arguments, (struct json_value){JSON_STRING, key});
        return;
    }
    arguments->key.count = arguments->key_starts[arguments->object_depth];
    put_up_to(&arguments->key, EVENT_MAX_NAME, key.bytes, key.size);
}

void arguments_value(struct arguments *arguments, struct json_value value) {
    if (!arguments->array_depth)
        add_flat(arguments, value);
    else if (value.type == JSON_STRING)
        yajl_gen_string(arguments->generator, (const unsigned char *)value.text.bytes, value.text.size);
    else
        yajl_gen_number(arguments->generator, value.text.bytes, value.text.size);
}

void arguments_free(struct arguments *arguments) {
    free(arguments->flat.items);
    free(arguments->key.items);
    free(arguments->array_text.items);
    if (arguments->generator)
        yajl_gen_free(arguments->generator);
}
