#include "writer/store.h"

#include <stdlib.h>
#include <string.h>

#include "base/utf8.h"
#include "os/tools/tools.h"
#include "writer/triggers.h"

/* A trigger that keeps firing must not fill the disk. */
#define TRIGGER_REST SECOND
#define MAX_TRIGGERED_SNAPSHOTS 100
#define FEW_NAMES 4096

void store_open(struct store *store, const struct writer_settings *settings, struct destination destination,
                const struct trace_run *run) {
    *store = (struct store){.lock = PTHREAD_MUTEX_INITIALIZER,
                            .settings = settings,
                            .destination = destination,
                            .run = *run,
                            .ring = {.capacity = settings->ring_size},
                            .unsealed = true,
                            .next_snapshot = 1,
                            .names_to_tidy_at = FEW_NAMES};
    site_table_start(&store->sites);
    if (!settings->ring_size)
        store->output = trace_output_create(destination.fd, run);
}

static void describe_site(struct store *store, const struct site *site) {
    if (store->output)
        trace_output_site(store->output, site->id, &site->about);
}

void store_describe_run(struct store *store) {
    store->unsealed = true;
    store->run.end = store->now;
    if (store->output)
        trace_output_run(store->output, &store->run);
}

void store_describe_subject(struct store *store, const struct subject *subject) {
    store->unsealed = true;
    if (store->output)
        trace_output_process(store->output, subject->id, &subject->about);
}

void store_describe_track(struct store *store, const struct track *track) {
    store->unsealed = true;
    if (store->output)
        trace_output_track(store->output, track->id, &track->about);
}

uint32_t store_own_site(struct store *store, const char *name) {
    const struct site *site = site_table_add(&store->sites, &(struct trace_site){name, "zoneline", "", "", 0, 0});
    describe_site(store, site);
    return site->id;
}

uint32_t store_site(struct store *store, const struct session *session, uint32_t entry, _Atomic uint32_t *known) {
    pthread_mutex_lock(&store->lock);
    struct site *site = *known ? nullptr : site_table_add_from(&store->sites, session, entry);
    if (site) {
        if (store->settings->functions)
            functions_describe(store->settings->functions, site->id, &site->about);
        describe_site(store, site);
        *known = site->id + 1;
    }
    pthread_mutex_unlock(&store->lock);
    return *known;
}

struct site *store_name(struct store *store, uint32_t base, const char *name, size_t size, uint64_t key) {
    bool added;
    pthread_mutex_lock(&store->lock);
    struct site *site = site_table_name(&store->sites, base, name, size, key, &added);
    if (added)
        describe_site(store, site);
    pthread_mutex_unlock(&store->lock);
    return site;
}

void store_rename(struct store *store, struct track *track, bool of_process, const char **text, const char *bytes,
                  size_t size) {
    pthread_mutex_lock(&store->lock);
    if (catalog_set_text(text, bytes, size)) {
        if (of_process)
            store_describe_subject(store, track->subject);
        else
            store_describe_track(store, track);
    }
    pthread_mutex_unlock(&store->lock);
}

void store_info(struct store *store, struct subject *subject, const char *key, size_t key_size, const char *value,
                size_t value_size) {
    pthread_mutex_lock(&store->lock);
    struct trace_info info = subject_set_info(subject, key, key_size, value, value_size);
    store->unsealed |= info.key != nullptr;
    if (info.key && store->output)
        trace_output_info(store->output, &info);
    pthread_mutex_unlock(&store->lock);
}

void store_want_snapshot(struct store *store, const char *reason, size_t size) {
    pthread_mutex_lock(&store->lock);
    if (!store->output && !store->snapshot_wanted)
        store->snapshot_wanted = size ? utf8_clean(reason, size) : memory_format("no reason given");
    pthread_mutex_unlock(&store->lock);
}

/* A trigger that fires during the rest is saved after it, or sooner if the ring would lose what it found. */
static void release_trigger(struct store *store) {
    bool due = store->now >= store->triggers_rest_until ||
               store->ring.added - store->added_at_trigger > store->ring.capacity / 2;
    if (!store->trigger_fired || store->snapshot_wanted || !due)
        return;
    bool last = ++store->triggered_snapshots == MAX_TRIGGERED_SNAPSHOTS;
    store->snapshot_wanted = memory_format("%s%s", store->trigger_fired, last ? "; triggers will save no more" : "");
    free(store->trigger_fired);
    store->trigger_fired = nullptr;
    store->triggers_rest_until = store->now + TRIGGER_REST;
}

void store_end_trigger_rest(struct store *store) {
    store->triggers_rest_until = 0;
}

static void keep_open_names(struct store *store, const struct track *track) {
    for (size_t i = 0; i < track->stack.frames.count; i++)
        store->sites.sites.items[track->stack.frames.items[i].site]->last_used = store->now;
}

static void add_to_ring(struct store *store, struct track *track, struct trace_encoded block) {
    keep_open_names(store, track);
    ring_add(&store->ring, track, block);
    if (store->settings->triggers.count) {
        char *finding = triggers_advance(store->settings, &store->sites, track);
        if (finding && !store->trigger_fired && !store->snapshot_wanted &&
            store->triggered_snapshots < MAX_TRIGGERED_SNAPSHOTS) {
            store->trigger_fired = finding;
            store->added_at_trigger = store->ring.added;
        } else {
            free(finding);
        }
        release_trigger(store);
    } else {
        trace_stack_advance(&track->stack, &track->events, nullptr, nullptr);
    }
    if (!store->snapshot_wanted)
        ring_trim(&store->ring);
}

void store_block(struct store *store, struct trace_encoded block) {
    pthread_mutex_lock(&store->lock);
    store->unsealed = true;
    trace_output_block(store->output, block);
    pthread_mutex_unlock(&store->lock);
}

void store_events(struct store *store, struct track *track, struct trace_encoder *encoder) {
    if (!track->events.ops.count)
        return;
    struct trace_encoded block = trace_encode(encoder, track->id, &track->stack, &track->events, 0);
    if (store->output) {
        trace_stack_advance(&track->stack, &track->events, nullptr, nullptr);
        store_block(store, block);
    } else {
        pthread_mutex_lock(&store->lock);
        store->unsealed = true;
        add_to_ring(store, track, block);
        pthread_mutex_unlock(&store->lock);
    }
    trace_events_clear(&track->events);
    track->wire_size = 0;
}

void store_track_ended(struct store *store, struct track *track, struct trace_encoder *encoder) {
    if (!store->output)
        ring_add_ending(&store->ring, track, encoder, store->now);
}

bool store_tidy(struct store *store) {
    catalog_sweep(&store->catalog);
    release_trigger(store);
    if (store->output || store->sites.by_key.count < store->names_to_tidy_at)
        return false;
    for (size_t i = 0; i < store->catalog.tracks.count; i++)
        keep_open_names(store, store->catalog.tracks.items[i]);
    /* A name counts as used when its event is drained, which is no sooner than the event's time but for clock skew. */
    site_table_forget(&store->sites, ring_start(&store->ring, store->now) - MILLISECOND);
    store->names_to_tidy_at = FEW_NAMES + 2 * store->sites.by_key.count;
    return true;
}

static bool name_failure(bool written, const struct destination *destination, struct error *error) {
    return written || error_prefix(error, "%s", destination->path);
}

bool store_flush(struct store *store, struct error *error) {
    return !store->output || name_failure(trace_output_flush(store->output, error), &store->destination, error);
}

static bool save_ring(struct store *store, const struct destination *destination, const char *reason,
                      struct error *error) {
    struct trace_run run = store->run;
    run.id = os_random();
    run.wrapped = store->ring.wrapped;
    run.start = run.wrapped ? ring_start(&store->ring, run.end) : 0;
    run.snapshot_reason = reason;
    struct trace_output *output = trace_output_create(destination->fd, &run);
    site_table_describe(&store->sites, output);
    catalog_describe(&store->catalog, output);
    ring_write(&store->ring, &store->catalog, run.start, output);
    bool saved = trace_output_seal(output, error);
    trace_output_destroy(output);
    return name_failure(saved, destination, error);
}

bool store_seal(struct store *store, struct error *error) {
    if (!store->unsealed)
        return true;
    store_describe_run(store);
    store->unsealed = false;
    if (!store->output)
        return destination_empty(&store->destination, error) && save_ring(store, &store->destination, "", error);
    return name_failure(trace_output_seal(store->output, error), &store->destination, error);
}

char *store_snapshot(struct store *store, struct error *error) {
    struct destination destination;
    char *path = nullptr;
    store->run.end = store->now;
    if (destination_open_beside(&destination, &store->destination, "snapshot", &store->next_snapshot, error)) {
        if (save_ring(store, &destination, store->snapshot_wanted, error))
            path = memory_format("%s", destination.path);
        destination_close(&destination, &(struct error){});
    }
    free(store->snapshot_wanted);
    store->snapshot_wanted = nullptr;
    ring_trim(&store->ring);
    return path;
}

bool store_close(struct store *store, struct error *error) {
    trace_output_destroy(store->output);
    ring_free(&store->ring);
    catalog_free(&store->catalog);
    site_table_free(&store->sites);
    free(store->snapshot_wanted);
    free(store->trigger_fired);
    return destination_close(&store->destination, error);
}
