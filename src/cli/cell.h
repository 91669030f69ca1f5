/* The typed columns and values of a report, and their forms as text. */
#ifndef ZONELINE_CLI_CELL_H
#define ZONELINE_CLI_CELL_H

#include "base/units.h"

#include <string.h>

/* The type decides how people see a number. CSV and JSON get it as it is: nanoseconds, bytes, fractions of 1. */
enum column_type {
    COLUMN_TEXT,
    COLUMN_COUNT,    /* 1,234,567 */
    COLUMN_NUMBER,   /* a pid, a line, a plot's value, a ratio */
    COLUMN_DURATION, /* 1.23 ms; may be negative */
    COLUMN_TIME,     /* a moment, with every digit */
    COLUMN_SIZE,     /* 1.23 MiB */
    COLUMN_FRACTION, /* 12.5% */
    COLUMN_BAR,      /* a fraction, drawn */
    COLUMN_ID,       /* always a string in JSON, as it can pass 2^53 */
    COLUMN_VALUE,    /* the program's own data; in JSON an integer past 2^53 becomes a string */
};

struct column {
    const char *key;   /* in CSV and JSON; null leaves it out of those */
    const char *title; /* in a table; null leaves it out of that. With neither, its cells are ignored. */
    enum column_type type;
    bool if_used;  /* a table leaves it out if all its cells are null, empty, false or 0 */
    uint8_t spare; /* a narrow terminal gives up the highest first, and never one with 0 */
};

enum cell_kind { CELL_NULL, CELL_TEXT, CELL_SIGNED, CELL_UNSIGNED, CELL_REAL, CELL_BOOL, CELL_FIELDS };

/* All zeros is null, which any column may hold. A cell borrows what it points to. */
struct cell {
    enum cell_kind kind;
    uint32_t indent; /* levels of a tree, in a table */
    size_t size;     /* of `text` or `fields` */
    union {
        const char *text; /* any bytes */
        int64_t integer;
        uint64_t natural;
        double real;
        const struct field *fields;
    };
};

/* Fields are an object in JSON, and `key=value, key=value` elsewhere. They do not nest. */
struct field {
    const char *key;
    struct cell value;
};

static inline struct cell cell_null(void) {
    return (struct cell){.kind = CELL_NULL};
}

static inline struct cell cell_bytes(const char *text, size_t size) {
    return (struct cell){.kind = CELL_TEXT, .text = text ? text : "", .size = size};
}

/* A null pointer gives a null cell. */
static inline struct cell cell_text(const char *text) {
    return text ? cell_bytes(text, strlen(text)) : cell_null();
}

static inline struct cell cell_signed(int64_t value) {
    return (struct cell){.kind = CELL_SIGNED, .integer = value};
}

static inline struct cell cell_unsigned(uint64_t value) {
    return (struct cell){.kind = CELL_UNSIGNED, .natural = value};
}

/* NaN and infinities are null in JSON and empty in CSV. */
static inline struct cell cell_real(double value) {
    return (struct cell){.kind = CELL_REAL, .real = value};
}

static inline struct cell cell_bool(bool value) {
    return (struct cell){.kind = CELL_BOOL, .natural = value};
}

static inline struct cell cell_fields(const struct field *fields, size_t count) {
    return (struct cell){.kind = CELL_FIELDS, .fields = fields, .size = count};
}

static inline struct cell cell_if(bool defined, struct cell cell) {
    return defined ? cell : cell_null();
}

/* False for null, empty, false and 0. */
bool cell_used(struct cell cell);

/* A number or truth value with all its digits; empty for anything else, and for NaN and infinities. */
struct unit_text cell_digits(struct cell cell);

/* Both give valid UTF-8, to be freed. The first keeps all of the text; the second is one line for people to read. */
char *cell_plain(struct cell cell);
char *cell_shown(enum column_type type, struct cell cell);

#endif
