/* A SQLite database. docs/export.md describes the schema. */
#include <math.h>
#include <sqlite3.h>
#include <stdlib.h>

#include "convert/export_rows.h"

/* A failed export is discarded whole, so it needs no journal. */
static const char schema[] =
    "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA user_version = 1; BEGIN;\n"
    "CREATE TABLE run (start_ns INTEGER, end_ns INTEGER, lost_events INTEGER, stalled_ns INTEGER,"
    " truncated INTEGER, sample_rate INTEGER);\n"
    "CREATE TABLE processes (id INTEGER PRIMARY KEY, pid INTEGER, name TEXT, command TEXT, host TEXT);\n"
    "CREATE TABLE info (process_id INTEGER REFERENCES processes, key TEXT, value TEXT);\n"
    "CREATE TABLE threads (id INTEGER PRIMARY KEY, process_id INTEGER REFERENCES processes, tid INTEGER, name TEXT);\n"
    "CREATE TABLE sites (id INTEGER PRIMARY KEY, name TEXT, domain TEXT, file TEXT, line INTEGER, function TEXT);\n"
    "CREATE TABLE spans (id INTEGER PRIMARY KEY, kind TEXT, site_id INTEGER REFERENCES sites,"
    " thread_id INTEGER REFERENCES threads, task INTEGER, parent_id INTEGER REFERENCES spans, start_ns INTEGER,"
    " value INTEGER, text TEXT, depth INTEGER, unfinished INTEGER, duration_ns INTEGER, total_ns INTEGER,"
    " active_ns INTEGER, self_ns INTEGER);\n"
    "CREATE TABLE events (id INTEGER PRIMARY KEY, kind TEXT, site_id INTEGER REFERENCES sites,"
    " thread_id INTEGER REFERENCES threads, task INTEGER, span_id INTEGER REFERENCES spans, time_ns INTEGER,"
    " value REAL, text TEXT);\n"
    "CREATE TABLE span_args (span_id INTEGER REFERENCES spans, key TEXT, value);\n"
    "CREATE TABLE event_args (event_id INTEGER REFERENCES events, key TEXT, value);\n"
    "CREATE VIEW zones AS SELECT s.name, s.domain, t.name AS thread, z.* FROM spans z"
    " JOIN sites s ON s.id = z.site_id JOIN threads t ON t.id = z.thread_id;\n"
    "CREATE VIEW named_events AS SELECT s.name, s.domain, t.name AS thread, e.* FROM events e"
    " JOIN sites s ON s.id = e.site_id JOIN threads t ON t.id = e.thread_id;\n";

static const char ending[] = "CREATE INDEX args_of_span ON span_args (span_id);\n"
                             "CREATE INDEX args_of_event ON event_args (event_id);\n"
                             "COMMIT;";

enum table { RUN, PROCESSES, INFO, THREADS, SITES, SPANS, EVENTS, SPAN_ARGS, EVENT_ARGS, TABLES };

static const char *const inserts[TABLES] = {
    [RUN] = "INSERT INTO run VALUES (?,?,?,?,?,?)",
    [PROCESSES] = "INSERT INTO processes VALUES (?,?,?,?,?)",
    [INFO] = "INSERT INTO info VALUES (?,?,?)",
    [THREADS] = "INSERT INTO threads VALUES (?,?,?,?)",
    [SITES] = "INSERT INTO sites VALUES (?,?,?,?,?,?)",
    [SPANS] = "INSERT INTO spans VALUES (?,?,?,?,?,?,?,?,?,?,?,?,?,?,?)",
    [EVENTS] = "INSERT INTO events VALUES (?,?,?,?,?,?,?,?,?)",
    [SPAN_ARGS] = "INSERT INTO span_args VALUES (?,?,?)",
    [EVENT_ARGS] = "INSERT INTO event_args VALUES (?,?,?)",
};

struct database {
    struct export_job *job;
    sqlite3 *connection;
    sqlite3_stmt *statements[TABLES];
    sqlite3_stmt *row; /* the one being filled */
    int column;
    bool failed;
    bool *sites_used, *tracks_used;
    int64_t events;
    struct buffer scratch;
};

static bool check(struct database *db, int result) {
    if (result != SQLITE_OK && result != SQLITE_DONE && !db->failed) {
        db->failed = true;
        export_cannot_write(db->job, sqlite3_errmsg(db->connection));
    }
    return !db->failed;
}

static void begin_row(struct database *db, enum table table) {
    db->row = db->statements[table];
    db->column = 0;
}

static void end_row(struct database *db) {
    if (!db->failed)
        check(db, sqlite3_step(db->row));
    sqlite3_reset(db->row);
}

static void bind_if(struct database *db, bool known, int64_t number) {
    if (known)
        sqlite3_bind_int64(db->row, ++db->column, number);
    else
        sqlite3_bind_null(db->row, ++db->column);
}

static void bind_integer(struct database *db, int64_t number) {
    bind_if(db, true, number);
}

static void bind_string(struct database *db, const char *text) {
    check(db, sqlite3_bind_text(db->row, ++db->column, text, -1, SQLITE_STATIC));
}

/* SQLite has neither NaN nor integers past 2^63, so those are text. A row has at most one field that needs `scratch`.
 */
static void bind_field(struct database *db, const struct export_field *field) {
    if (!field->key) {
        bind_if(db, false, 0);
    } else if (field->type == FIELD_REAL && isnan(field->real)) {
        bind_string(db, "NaN");
    } else if (field->type == FIELD_REAL) {
        sqlite3_bind_double(db->row, ++db->column, field->real);
    } else if (field->type == FIELD_TEXT || (field->type == FIELD_UNSIGNED && field->integer < 0)) {
        db->scratch.count = 0;
        if (field->type == FIELD_TEXT)
            buffer_utf8(&db->scratch, field->text, field->natural);
        else
            buffer_unsigned(&db->scratch, field->natural);
        bind_string(db, buffer_string(&db->scratch));
    } else {
        bind_integer(db, field->integer);
    }
}

static void write_row(void *context, const struct export_row *row) {
    struct database *db = context;
    const struct span *span = row->span;
    int64_t id = span ? (int64_t)row->id : ++db->events;
    db->sites_used[row->site] = db->tracks_used[row->track] = true;
    begin_row(db, span ? SPANS : EVENTS);
    bind_integer(db, id);
    bind_string(db, row->kind);
    bind_integer(db, row->site);
    bind_integer(db, row->track);
    bind_if(db, row->task, (int64_t)row->task);
    bind_if(db, row->parent, (int64_t)row->parent);
    bind_integer(db, row->time);
    bind_field(db, &row->value);
    bind_field(db, &row->text);
    if (span) {
        bind_if(db, span->kind == SPAN_ZONE, span->depth);
        bind_integer(db, !span->finished);
        bind_if(db, span->finished, span->end - span->start);
        bind_if(db, span->finished, span->wall_once);
        bind_if(db, span->finished, span->active);
        bind_if(db, span->finished, span->self);
    }
    end_row(db);
    for (size_t i = 0; i < row->arguments->count; i++) {
        begin_row(db, span ? SPAN_ARGS : EVENT_ARGS);
        bind_integer(db, id);
        bind_string(db, row->arguments->items[i].key);
        bind_field(db, &row->arguments->items[i]);
        end_row(db);
    }
}

static void write_sites(struct database *db, const struct trace *trace) {
    for (uint32_t id = 0; id < trace->sites.count; id++) {
        const struct trace_site *site = &trace->sites.items[id];
        if (!db->sites_used[id])
            continue;
        begin_row(db, SITES);
        bind_integer(db, id);
        bind_string(db, site->name);
        bind_string(db, site->domain);
        bind_string(db, site->file);
        bind_if(db, site->line, site->line);
        bind_string(db, site->function);
        end_row(db);
    }
}

static void write_threads(struct database *db, const struct trace *trace) {
    for (uint32_t id = 0; id < trace->tracks.count; id++) {
        if (!db->tracks_used[id])
            continue;
        begin_row(db, THREADS);
        bind_integer(db, id);
        bind_integer(db, trace->tracks.items[id].process);
        bind_integer(db, trace->tracks.items[id].tid);
        bind_string(db, trace->tracks.items[id].name);
        end_row(db);
    }
}

static void write_processes(struct database *db, const struct trace *trace) {
    for (uint32_t id = 0; id < trace->processes.count; id++) {
        if (!filter_passes(db->job->filter, FILTER_PROCESS, id))
            continue;
        begin_row(db, PROCESSES);
        bind_integer(db, id);
        bind_integer(db, trace->processes.items[id].pid);
        bind_string(db, trace->processes.items[id].name);
        bind_string(db, trace->processes.items[id].command);
        bind_string(db, trace->processes.items[id].host);
        end_row(db);
    }
    for (size_t i = 0; i < trace->infos.count; i++) {
        const struct trace_info *info = &trace->infos.items[i];
        if (!filter_passes(db->job->filter, FILTER_PROCESS, info->process))
            continue;
        begin_row(db, INFO);
        bind_integer(db, info->process);
        bind_string(db, info->key);
        bind_string(db, info->value);
        end_row(db);
    }
}

static void write_run(struct database *db, const struct trace *trace) {
    begin_row(db, RUN);
    bind_integer(db, trace->start);
    bind_integer(db, trace->end);
    bind_integer(db, (int64_t)trace->lost_events);
    bind_integer(db, (int64_t)trace->stalled_ns);
    bind_integer(db, trace->truncated);
    bind_integer(db, trace->sample_rate);
    end_row(db);
}

static bool open_database(struct database *db) {
    /* SQLite takes a name that begins with "file:" for a URI. */
    const char *name = db->job->file->temporary;
    char *path = memory_format("%s%s", *name == '/' ? "" : "./", name);
    if (check(db, sqlite3_open_v2(path, &db->connection, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, nullptr)))
        check(db, sqlite3_exec(db->connection, schema, nullptr, nullptr, nullptr));
    free(path);
    for (int table = 0; table < TABLES && !db->failed; table++)
        check(db, sqlite3_prepare_v2(db->connection, inserts[table], -1, &db->statements[table], nullptr));
    return !db->failed;
}

bool export_sqlite(struct export_job *job) {
    if (!job->file->temporary)
        return export_cannot_write(job, "a database needs a regular file");
    const struct trace *trace = job->filter->trace;
    struct database db = {.job = job,
                          .sites_used = memory_zeroed(trace->sites.count, sizeof(bool)),
                          .tracks_used = memory_zeroed(trace->tracks.count, sizeof(bool))};
    bool whole = open_database(&db) && export_rows(job, write_row, &db);
    if (whole) {
        write_run(&db, trace);
        write_processes(&db, trace);
        write_threads(&db, trace);
        write_sites(&db, trace);
        whole = !db.failed && check(&db, sqlite3_exec(db.connection, ending, nullptr, nullptr, nullptr));
    }
    for (int table = 0; table < TABLES; table++)
        sqlite3_finalize(db.statements[table]);
    sqlite3_close(db.connection);
    free(db.sites_used);
    free(db.tracks_used);
    free(db.scratch.items);
    return whole;
}
