/* Flattens a JSON object into keys and values. {"a": {"b": 1}} gives the key "a.b"; an array becomes its JSON text. */
#ifndef ZONELINE_CONVERT_CHROME_IMPORT_ARGUMENTS_H
#define ZONELINE_CONVERT_CHROME_IMPORT_ARGUMENTS_H

#include <yajl/yajl_gen.h>

#include "convert/chrome_import_state.h"
#include "convert/json_stream.h"

/* All zeros is an empty one. It is given everything from the object's opening bracket to its closing one. */
struct arguments {
    byte_array flat, key, array_text;
    size_t key_starts[JSON_MAX_DEPTH + 1]; /* where the last part of the key begins, by depth */
    unsigned object_depth, array_depth;    /* the second counts every bracket from the outermost array on */
    yajl_gen generator;
    bool excess; /* something was cut or left out */
};

void arguments_open(struct arguments *arguments, char bracket);
void arguments_close(struct arguments *arguments, char bracket);
void arguments_key(struct arguments *arguments, struct text key);
void arguments_value(struct arguments *arguments, struct json_value value);
void arguments_free(struct arguments *arguments);

/* Reads from a cursor over `flat`. */
bool arguments_next(struct cursor *flat, struct text *key, struct json_value *value);

/* Appends at most EVENT_MAX_TEXT bytes, which end in an ellipsis if that is not all. Returns whether it is. */
bool put_limited(byte_array *out, struct text text);

#endif
