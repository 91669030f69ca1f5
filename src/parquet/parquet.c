/* DuckDB pulls rows from a table function, while an export pushes them. So the query runs on a thread of its own, and
 * lends each chunk to the exporting thread until that has filled it. */
#include "parquet/parquet.h"

#include <duckdb.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

struct lent_column {
    duckdb_vector vector;
    void *data;
    uint64_t *validity;
};

struct parquet_table {
    const struct parquet_column *columns;
    size_t column_count;
    duckdb_database database;
    duckdb_connection connection;
    char *query;
    pthread_t thread;
    sem_t lent, given_back;
    duckdb_data_chunk chunk; /* null once the query has ended */
    struct lent_column *lent_columns;
    idx_t rows, capacity;
    bool failed;
    struct error failure;
};

static void await(sem_t *semaphore) {
    while (sem_wait(semaphore) != 0) {
    }
}

static void describe_columns(duckdb_bind_info info) {
    static const duckdb_type types[] = {[PARQUET_TEXT] = DUCKDB_TYPE_VARCHAR,
                                        [PARQUET_INTEGER] = DUCKDB_TYPE_BIGINT,
                                        [PARQUET_REAL] = DUCKDB_TYPE_DOUBLE,
                                        [PARQUET_BOOL] = DUCKDB_TYPE_BOOLEAN};
    const struct parquet_table *table = duckdb_bind_get_extra_info(info);
    for (size_t i = 0; i < table->column_count; i++) {
        duckdb_logical_type type = duckdb_create_logical_type(types[table->columns[i].type]);
        duckdb_bind_add_result_column(info, table->columns[i].name, type);
        duckdb_destroy_logical_type(&type);
    }
}

static void begin_scan(duckdb_init_info info) {
    duckdb_init_set_max_threads(info, 1);
}

/* A chunk that comes back empty ends the table. */
static void lend_chunk(duckdb_function_info info, duckdb_data_chunk chunk) {
    struct parquet_table *table = duckdb_function_get_extra_info(info);
    for (size_t i = 0; i < table->column_count; i++) {
        duckdb_vector vector = duckdb_data_chunk_get_vector(chunk, i);
        duckdb_vector_ensure_validity_writable(vector);
        table->lent_columns[i] =
            (struct lent_column){vector, duckdb_vector_get_data(vector), duckdb_vector_get_validity(vector)};
    }
    table->chunk = chunk;
    table->rows = 0;
    sem_post(&table->lent);
    await(&table->given_back);
    duckdb_data_chunk_set_size(chunk, table->rows);
}

static void *run_query(void *context) {
    struct parquet_table *table = context;
    duckdb_result result;
    table->failed = duckdb_query(table->connection, table->query, &result) != DuckDBSuccess;
    if (table->failed)
        error_set(&table->failure, "%s", duckdb_result_error(&result));
    duckdb_destroy_result(&result);
    table->chunk = nullptr;
    sem_post(&table->lent);
    return nullptr;
}

static void exchange_chunk(struct parquet_table *table) {
    sem_post(&table->given_back);
    await(&table->lent);
}

static void add_row(struct parquet_table *table, const struct parquet_value *values) {
    if (!table->chunk)
        return;
    idx_t row = table->rows++;
    for (size_t i = 0; i < table->column_count; i++) {
        const struct lent_column *column = &table->lent_columns[i];
        if (!values[i].known)
            duckdb_validity_set_row_invalid(column->validity, row);
        else if (table->columns[i].type == PARQUET_TEXT)
            duckdb_vector_assign_string_element_len(column->vector, row, values[i].text, (idx_t)values[i].integer);
        else if (table->columns[i].type == PARQUET_BOOL)
            ((bool *)column->data)[row] = values[i].integer;
        else
            ((int64_t *)column->data)[row] = values[i].integer; /* or the bits of a real */
    }
    if (table->rows == table->capacity)
        exchange_chunk(table);
}

static bool connect(struct parquet_table *table) {
    /* It would otherwise download a missing extension, and spill into the working folder. */
    static const char *const settings[][2] = {
        {"autoinstall_known_extensions", "false"}, {"temp_directory", ""}, {"threads", "1"}};
    duckdb_config config;
    bool ok = duckdb_create_config(&config) == DuckDBSuccess;
    for (size_t i = 0; ok && i < sizeof settings / sizeof *settings; i++)
        ok = duckdb_set_config(config, settings[i][0], settings[i][1]) == DuckDBSuccess;
    ok = ok && duckdb_open_ext(nullptr, &table->database, config, nullptr) == DuckDBSuccess &&
         duckdb_connect(table->database, &table->connection) == DuckDBSuccess;
    duckdb_destroy_config(&config);
    duckdb_table_function function = duckdb_create_table_function();
    duckdb_table_function_set_name(function, "exported_rows");
    duckdb_table_function_set_extra_info(function, table, nullptr);
    duckdb_table_function_set_bind(function, describe_columns);
    duckdb_table_function_set_init(function, begin_scan);
    duckdb_table_function_set_function(function, lend_chunk);
    ok = ok && duckdb_register_table_function(table->connection, function) == DuckDBSuccess;
    duckdb_destroy_table_function(&function);
    return ok;
}

static void destroy(struct parquet_table *table) {
    duckdb_disconnect(&table->connection);
    duckdb_close(&table->database);
    sem_destroy(&table->lent);
    sem_destroy(&table->given_back);
    free(table->lent_columns);
    free(table->query);
    free(table);
}

static struct parquet_table *open_table(int fd, const struct parquet_column *columns, size_t count,
                                        struct error *error) {
    struct parquet_table *table = memory_zeroed(1, sizeof *table);
    *table = (struct parquet_table){
        .columns = columns,
        .column_count = count,
        /* The descriptor keeps the user's path out of the SQL. */
        .query = memory_format("COPY (FROM exported_rows()) TO '/dev/fd/%d' "
                               "(FORMAT PARQUET, COMPRESSION ZSTD, USE_TMP_FILE false)",
                               fd),
        .lent_columns = memory_zeroed(count, sizeof *table->lent_columns),
        .capacity = duckdb_vector_size(),
    };
    sem_init(&table->lent, 0, 0);
    sem_init(&table->given_back, 0, 0);
    if (!connect(table) || pthread_create(&table->thread, nullptr, run_query, table) != 0) {
        error_set(error, "DuckDB %s does not start", duckdb_library_version());
        destroy(table);
        return nullptr;
    }
    await(&table->lent);
    return table;
}

static bool close_table(struct parquet_table *table, struct error *error) {
    while (table->chunk)
        exchange_chunk(table);
    pthread_join(table->thread, nullptr);
    bool ok = !table->failed;
    if (!ok)
        *error = table->failure;
    destroy(table);
    return ok;
}

__attribute__((visibility("default"))) const struct parquet zl_parquet = {open_table, add_row, close_table};
