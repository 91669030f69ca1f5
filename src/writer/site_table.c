#include "writer/site_table.h"

#include <stdlib.h>
#include <string.h>

#include "base/utf8.h"

#define MAX_SITES (1u << 22)
#define MAX_DYNAMIC_MEMORY ((size_t)1 << 30)

static struct site *add(struct site_table *table, size_t name_size) {
    struct site *site = memory_zeroed(1, sizeof *site + name_size + 1);
    if (table->vacant_ids.count) {
        site->id = table->vacant_ids.items[--table->vacant_ids.count];
    } else {
        site->id = (uint32_t)table->sites.count;
        ARRAY_PUSH(table->sites, nullptr);
    }
    return table->sites.items[site->id] = site;
}

static struct site *add_owning(struct site_table *table, struct trace_site about) {
    struct site *site = add(table, 0);
    site->about = about;
    return site;
}

static char *copy(const char *text) {
    return memory_copy_text(text, strlen(text));
}

struct site *site_table_add(struct site_table *table, const struct trace_site *about) {
    return add_owning(table, (struct trace_site){copy(about->name), copy(about->domain), copy(about->file),
                                                 copy(about->function), about->line, about->color});
}

void site_table_start(struct site_table *table) {
    *table = (struct site_table){};
    site_table_add(table, &(struct trace_site){"", "", "", "", 0, 0});
}

/* Copies the entry, as it may change meanwhile. Returns its size, or SIZE_MAX. */
static size_t read_entry(const struct session *session, uint32_t entry, void *to, size_t capacity) {
    if (entry == 0 || entry >= DICTIONARY_WORDS)
        return entry ? SIZE_MAX : 0;
    uint64_t size = __atomic_load_n(&session->dictionary[entry], __ATOMIC_RELAXED);
    if (size > capacity || entry + 1 + wire_words(size) > DICTIONARY_WORDS)
        return SIZE_MAX;
    memcpy(to, &session->dictionary[entry + 1], size);
    return size;
}

static char *read_string(const struct session *session, uint32_t entry) {
    char bytes[EVENT_MAX_NAME];
    size_t size = read_entry(session, entry, bytes, sizeof bytes);
    return size == SIZE_MAX ? copy("(overwritten)") : memory_copy_text(bytes, size);
}

struct site *site_table_add_from(struct site_table *table, const struct session *session, uint32_t entry) {
    struct wire_site wire;
    if (read_entry(session, entry, &wire, sizeof wire) != sizeof wire)
        return nullptr;
    return add_owning(table, (struct trace_site){read_string(session, wire.name), read_string(session, wire.domain),
                                                 read_string(session, wire.file), read_string(session, wire.function),
                                                 wire.line, wire.color});
}

static bool site_is(const struct site *site, uint32_t base, const char *name, size_t size) {
    return site->base == base && site->name_size == size && memcmp(site->name, name, size) == 0;
}

struct site *site_table_name(struct site_table *table, uint32_t base, const char *name, size_t size, uint64_t key,
                             bool *added) {
    *added = false;
    for (uint32_t id; (id = map_get(&table->by_key, 0, key)) != MAP_NONE; key++)
        if (site_is(table->sites.items[id], base, name, size))
            return table->sites.items[id];
    if (table->by_key.count >= MAX_SITES || table->dynamic_memory >= MAX_DYNAMIC_MEMORY) {
        *added = !table->overflow;
        if (*added) {
            table->overflow = site_table_add(table, &(struct trace_site){"(too many names)", "zoneline", "", "", 0, 0});
            table->overflow->base = MAP_NONE;
        }
        return table->overflow;
    }
    struct site *site = add(table, size);
    memcpy(site->name, name, size);
    site->about = table->sites.items[base]->about;
    site->about.name = memchr(site->name, '\0', size) ? utf8_clean(site->name, size) : site->name;
    site->dynamic = *added = true;
    site->base = base;
    site->name_size = (uint32_t)size;
    site->key = key;
    map_put(&table->by_key, 0, key, site->id);
    table->dynamic_memory += sizeof *site + size;
    return site;
}

static void free_site(struct site *site) {
    if (site->about.name != site->name)
        free((char *)site->about.name);
    if (!site->dynamic) {
        free((char *)site->about.domain);
        free((char *)site->about.file);
        free((char *)site->about.function);
    }
    free(site);
}

void site_table_forget(struct site_table *table, int64_t before) {
    for (uint32_t id = 0; id < table->sites.count; id++) {
        struct site *site = table->sites.items[id];
        if (!site || !site->dynamic || site->last_used >= before)
            continue;
        map_remove(&table->by_key, 0, site->key);
        table->dynamic_memory -= sizeof *site + site->name_size;
        table->sites.items[id] = nullptr;
        ARRAY_PUSH(table->vacant_ids, id);
        free_site(site);
    }
}

void site_table_describe(const struct site_table *table, struct trace_output *output) {
    for (uint32_t id = 1; id < table->sites.count; id++)
        if (table->sites.items[id])
            trace_output_site(output, id, &table->sites.items[id]->about);
}

void site_table_free(struct site_table *table) {
    for (size_t id = 0; id < table->sites.count; id++)
        if (table->sites.items[id])
            free_site(table->sites.items[id]);
    free((void *)table->sites.items);
    free(table->vacant_ids.items);
    map_free(&table->by_key);
}
