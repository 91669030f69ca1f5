/* Writes a flat table as a Parquet file. It is a plugin, so that only those who want the format need DuckDB. */
#ifndef ZONELINE_PARQUET_PARQUET_H
#define ZONELINE_PARQUET_PARQUET_H

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

#define PARQUET_PLUGIN "parquet.so"
#define PARQUET_ENTRY "zl_parquet"

enum parquet_type { PARQUET_TEXT, PARQUET_INTEGER, PARQUET_REAL, PARQUET_BOOL };

struct parquet_column {
    const char *name;
    enum parquet_type type;
};

/* All zeros is null. A text is valid UTF-8. */
struct parquet_value {
    bool known;
    union {
        int64_t integer; /* also a boolean, and the size of a text */
        double real;
    };
    const char *text;
};

struct parquet_table;

struct parquet {
    /* `fd` is an empty regular file. The columns must outlive the table. Returns null on failure. */
    struct parquet_table *(*open)(int fd, const struct parquet_column *columns, size_t count, struct error *error);
    /* One value for each column. After a failure the rows are dropped, and `close` tells. */
    void (*add_row)(struct parquet_table *table, const struct parquet_value *values);
    bool (*close)(struct parquet_table *table, struct error *error);
};

#endif
