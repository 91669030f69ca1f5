/* The sites of a recording, under the ids that they have in the file. For one thread at a time. */
#ifndef ZONELINE_WRITER_SITE_TABLE_H
#define ZONELINE_WRITER_SITE_TABLE_H

#include "base/map.h"
#include "trace/output.h"
#include "wire/session.h"

/* It never moves. */
struct site {
    struct trace_site about;
    uint32_t id;
    /* For a name given at run time, the site where it was given and its bytes. These share that site's other strings.
     */
    bool dynamic;
    uint32_t base, name_size;
    uint64_t key;
    _Atomic int64_t last_used;
    char name[];
};

struct site_table {
    ARRAY(struct site *) sites; /* by id; null where one was forgotten */
    ARRAY(uint32_t) vacant_ids;
    struct map by_key;
    size_t dynamic_memory;
    struct site *overflow;
};

void site_table_start(struct site_table *table);
void site_table_free(struct site_table *table);

/* Both return a new site; the second returns null if that entry of the dictionary is damaged. */
struct site *site_table_add(struct site_table *table, const struct trace_site *about);
struct site *site_table_add_from(struct site_table *table, const struct session *session, uint32_t entry);

/* `key` is a hash of the base and the name. Past the limits all new names are one, which says so. */
struct site *site_table_name(struct site_table *table, uint32_t base, const char *name, size_t size, uint64_t key,
                             bool *added);

/* Forgets the dynamic names that were last used before that time; their ids will be used again. */
void site_table_forget(struct site_table *table, int64_t before);

void site_table_describe(const struct site_table *table, struct trace_output *output);

#endif
