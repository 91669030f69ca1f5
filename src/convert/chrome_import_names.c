/* The sites, processes, threads and facts of an import. */
#include <stdlib.h>
#include <xxhash.h>

#include "base/order.h"
#include "base/utf8.h"
#include "convert/chrome_import_state.h"

#define REMEMBERED_SITES 1000000u
#define MAX_THREADS 250000u
#define MAX_NAME_BYTES (16u << 20)
#define MAX_FACT_BYTES (4u << 20)

uint64_t text_hash(struct text text, uint64_t seed) {
    return XXH3_64bits_withSeed(text.bytes, text.size, seed);
}

/* Only hashes are kept, and only so many: a name that is met again after that gets a second site, and readers join the
 * two. */
uint32_t import_site(struct import *import, struct text domain, struct text name, uint64_t name_hash) {
    uint64_t key = text_hash(domain, name_hash);
    uint32_t site = map_get(&import->sites, (uint32_t)name_hash, key);
    if (site != MAP_NONE)
        return site;
    if (import->site_count == EVENT_MAX_SITE) {
        import_refuse(import, "names", EVENT_MAX_SITE);
        return 0;
    }
    if (import->sites.count == REMEMBERED_SITES)
        map_free(&import->sites);
    site = ++import->site_count;
    map_put(&import->sites, (uint32_t)name_hash, key, site);
    char *clean_name = utf8_clean(name.bytes, name.size), *clean_domain = utf8_clean(domain.bytes, domain.size);
    trace_output_site(import->output, site, &(struct trace_site){clean_name, clean_domain, "", "", 0, 0});
    free(clean_name);
    free(clean_domain);
    return site;
}

void import_rename(struct import *import, char **name, struct text text) {
    if (import->name_bytes + text.size > MAX_NAME_BYTES) {
        import_note(import, NOTE_EXCESS_DATA);
        return;
    }
    import->name_bytes -= *name ? strlen(*name) : 0;
    free(*name);
    *name = utf8_clean(text.bytes, text.size);
    import->name_bytes += strlen(*name);
}

/* Returns true for an id that is a name. That gets a negative number, which is the same in every file. */
static bool read_id(struct json_value id, int64_t *number) {
    *number = 0;
    if (!id.text.size || read_integer(id.text, number))
        return false;
    *number = -1000 - (int64_t)(text_hash(id.text, 0) >> 24);
    return true;
}

uint32_t import_process(struct import *import, struct json_value pid) {
    int64_t number;
    bool named = read_id(pid, &number);
    uint32_t process = map_get(&import->process_ids, 0, (uint64_t)number);
    if (process != MAP_NONE)
        return process;
    process = (uint32_t)import->processes.count;
    if (process == MAX_THREADS)
        import_refuse(import, "processes", MAX_THREADS);
    map_put(&import->process_ids, 0, (uint64_t)number, process);
    ARRAY_PUSH(import->processes, (struct import_process){.pid = number, .sample_rate = 1});
    if (named)
        import_rename(import, &import->processes.items[process].name, pid.text);
    return process;
}

uint32_t import_thread(struct import *import, struct json_value pid, struct json_value tid) {
    int64_t number;
    bool named = read_id(tid, &number);
    uint32_t process = import_process(import, pid), thread = map_get(&import->thread_ids, process, (uint64_t)number);
    if (thread != MAP_NONE)
        return thread;
    thread = (uint32_t)import->threads.count;
    if (thread == MAX_THREADS)
        import_refuse(import, "threads", MAX_THREADS);
    map_put(&import->thread_ids, process, (uint64_t)number, thread);
    ARRAY_PUSH(import->threads, (struct import_thread){.process = process, .tid = number, .last_edge = INT64_MIN});
    if (named)
        import_rename(import, &import->threads.items[thread].name, tid.text);
    return thread;
}

void import_fact(struct import *import, uint32_t process, struct text key, struct text value) {
    size_t size = sizeof(struct trace_info) + key.size + value.size;
    if (import->fact_bytes + size > MAX_FACT_BYTES) {
        import_note(import, NOTE_EXCESS_DATA);
        return;
    }
    import->fact_bytes += size;
    ARRAY_PUSH(import->facts,
               (struct trace_info){process, utf8_clean(key.bytes, key.size), utf8_clean(value.bytes, value.size)});
}

void import_describe_track(struct import *import, uint32_t thread, uint32_t track) {
    const struct import_thread *described = &import->threads.items[thread];
    trace_output_track(import->output, track,
                       &(struct trace_track){described->process, described->tid, described->name, ""});
}

/* Real ids come before those made for names. */
static int compare_processes(const void *left, const void *right, void *context) {
    const struct import_process *processes = ((const struct import *)context)->processes.items;
    return ORDER((uint64_t)processes[*(const uint32_t *)left].pid, (uint64_t)processes[*(const uint32_t *)right].pid);
}

static int compare_threads(const void *left, const void *right, void *context) {
    const struct import_thread *threads = ((const struct import *)context)->threads.items;
    const struct import_thread *a = &threads[*(const uint32_t *)left], *b = &threads[*(const uint32_t *)right];
    return a->process != b->process ? compare_processes(&a->process, &b->process, context)
                                    : ORDER((uint64_t)a->tid, (uint64_t)b->tid);
}

static uint32_t *sorted_indexes(struct import *import, size_t count,
                                int (*compare)(const void *, const void *, void *)) {
    uint32_t *indexes = memory_zeroed(count, sizeof *indexes);
    for (uint32_t i = 0; i < count; i++)
        indexes[i] = i;
    qsort_r(indexes, count, sizeof *indexes, compare, import);
    return indexes;
}

void import_describe_facts(const struct import *import) {
    uint32_t first_process = import->first_process;
    if (!import->processes.count)
        return;
    for (enum import_note note = 0; note < NOTE_COUNT; note++) {
        if (!import->result->notes[note])
            continue;
        char *count = memory_format("%llu", (unsigned long long)import->result->notes[note]);
        trace_output_info(import->output, &(struct trace_info){first_process, import_wordings[note].key, count});
        free(count);
    }
    for (size_t i = 0; i < import->facts.count; i++) {
        struct trace_info fact = import->facts.items[i];
        fact.process = fact.process == MAP_NONE ? first_process : fact.process;
        trace_output_info(import->output, &fact);
    }
}

/* Readers list things in the order of their descriptions, which must not depend on the order of the events. */
void import_describe(struct import *import, int64_t start) {
    uint32_t *order = sorted_indexes(import, import->processes.count, compare_processes);
    for (size_t i = 0; i < import->processes.count; i++) {
        const struct import_process *process = &import->processes.items[order[i]];
        trace_output_process(
            import->output, order[i],
            &(struct trace_process){
                .pid = process->pid, .start = start, .sample_rate = process->sample_rate, .name = process->name});
    }
    import->first_process = order[0];
    free(order);
    order = sorted_indexes(import, import->threads.count, compare_threads);
    for (size_t i = 0; i < import->threads.count; i++)
        import_describe_track(import, order[i], order[i]);
    free(order);
}

void import_free_names(struct import *import) {
    for (size_t i = 0; i < import->processes.count; i++)
        free(import->processes.items[i].name);
    for (size_t i = 0; i < import->threads.count; i++)
        free(import->threads.items[i].name);
    for (size_t i = 0; i < import->facts.count; i++) {
        free((char *)import->facts.items[i].key);
        free((char *)import->facts.items[i].value);
    }
    free(import->processes.items);
    free(import->threads.items);
    free(import->facts.items);
    map_free(&import->sites);
    map_free(&import->process_ids);
    map_free(&import->thread_ids);
}
