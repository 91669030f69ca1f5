#include "writer/catalog.h"

#include <stdlib.h>
#include <string.h>

#include "base/utf8.h"

#define MAX_INFOS 65536

bool catalog_set_text(const char **text, const char *bytes, size_t size) {
    char *clean = utf8_clean(bytes, size);
    bool changed = !*text || strcmp(*text, clean) != 0;
    free(changed ? (char *)*text : clean);
    if (changed)
        *text = clean;
    return changed;
}

struct subject *catalog_add_subject(struct catalog *catalog) {
    struct subject *subject = memory_zeroed(1, sizeof *subject);
    subject->id = catalog->next_subject++;
    subject->holds = 1;
    catalog_set_text(&subject->about.name, "", 0);
    catalog_set_text(&subject->about.command, "", 0);
    ARRAY_PUSH(catalog->subjects, subject);
    return subject;
}

struct track *catalog_add_track(struct catalog *catalog, struct subject *subject, int64_t tid) {
    struct track *track = memory_zeroed(1, sizeof *track);
    track->id = catalog->next_track++;
    track->holds = 1;
    track->subject = subject;
    subject->holds++;
    track->about.process = subject->id;
    track->about.tid = tid;
    catalog_set_text(&track->about.name, "", 0);
    catalog_set_text(&track->about.executor, "", 0);
    ARRAY_PUSH(catalog->tracks, track);
    return track;
}

static struct trace_info info_at(const struct subject *subject, size_t index) {
    return (struct trace_info){subject->id, subject->info_keys.strings.items[index].bytes,
                               subject->info_values.items[index]};
}

struct trace_info subject_set_info(struct subject *subject, const char *key, size_t key_size, const char *value,
                                   size_t value_size) {
    uint32_t index = intern_find(&subject->info_keys, 0, key, key_size);
    if (index == MAP_NONE && subject->info_values.count < MAX_INFOS) {
        index = intern(&subject->info_keys, 0, key, key_size);
        ARRAY_PUSH(subject->info_values, nullptr);
    }
    if (index == MAP_NONE || !catalog_set_text((const char **)&subject->info_values.items[index], value, value_size))
        return (struct trace_info){};
    return info_at(subject, index);
}

void catalog_describe(const struct catalog *catalog, struct trace_output *output) {
    for (size_t i = 0; i < catalog->subjects.count; i++) {
        const struct subject *subject = catalog->subjects.items[i];
        trace_output_process(output, subject->id, &subject->about);
        for (size_t index = 0; index < subject->info_values.count; index++) {
            struct trace_info info = info_at(subject, index);
            trace_output_info(output, &info);
        }
    }
    for (size_t i = 0; i < catalog->tracks.count; i++)
        trace_output_track(output, catalog->tracks.items[i]->id, &catalog->tracks.items[i]->about);
}

static void free_track(struct track *track) {
    track->subject->holds--;
    free((char *)track->about.name);
    free((char *)track->about.executor);
    trace_events_free(&track->events);
    free(track->stack.frames.items);
    sieve_free(&track->sieve);
    free(track->frame_starts.items);
    free(track);
}

static void free_subject(struct subject *subject) {
    for (size_t i = 0; i < subject->info_values.count; i++)
        free(subject->info_values.items[i]);
    free((void *)subject->info_values.items);
    intern_free(&subject->info_keys);
    free((char *)subject->about.name);
    free((char *)subject->about.command);
    free(subject);
}

static void sweep(struct catalog *catalog, bool everything) {
    size_t kept = 0;
    for (size_t i = 0; i < catalog->tracks.count; i++)
        if (catalog->tracks.items[i]->holds && !everything)
            catalog->tracks.items[kept++] = catalog->tracks.items[i];
        else
            free_track(catalog->tracks.items[i]);
    catalog->tracks.count = kept;
    kept = 0;
    for (size_t i = 0; i < catalog->subjects.count; i++)
        if (catalog->subjects.items[i]->holds && !everything)
            catalog->subjects.items[kept++] = catalog->subjects.items[i];
        else
            free_subject(catalog->subjects.items[i]);
    catalog->subjects.count = kept;
}

void catalog_sweep(struct catalog *catalog) {
    sweep(catalog, false);
}

void catalog_free(struct catalog *catalog) {
    sweep(catalog, true);
    free((void *)catalog->tracks.items);
    free((void *)catalog->subjects.items);
}
