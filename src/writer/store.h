/* Where a recording goes: straight to its file, or into a flight recorder that is saved when asked.
 *
 * While threads drain streams in parallel they may call the functions above the line, which lock. */
#ifndef ZONELINE_WRITER_STORE_H
#define ZONELINE_WRITER_STORE_H

#include <pthread.h>

#include "writer/destination.h"
#include "writer/ring.h"
#include "writer/settings.h"
#include "writer/site_table.h"

struct store {
    pthread_mutex_t lock;
    const struct writer_settings *settings;
    struct destination destination;
    struct trace_run run;
    struct catalog catalog;
    struct site_table sites;
    struct trace_output *output; /* null for a flight recorder */
    struct ring ring;
    bool unsealed;
    int64_t now;
    size_t names_to_tidy_at;

    char *snapshot_wanted; /* its reason. The ring keeps everything meanwhile. */
    unsigned next_snapshot, triggered_snapshots;
    int64_t triggers_rest_until;
    char *trigger_fired; /* during that rest */
    uint64_t added_at_trigger;
};

void store_open(struct store *store, const struct writer_settings *settings, struct destination destination,
                const struct trace_run *run);

/* Sets `*known` to one more than the id of that entry of the dictionary, and returns it; 0 if the entry is damaged. */
uint32_t store_site(struct store *store, const struct session *session, uint32_t entry, _Atomic uint32_t *known);
struct site *store_name(struct store *store, uint32_t base, const char *name, size_t size, uint64_t key);

/* Sets a string in the description of the track, or of its process if `of_process`. */
void store_rename(struct store *store, struct track *track, bool of_process, const char **text, const char *bytes,
                  size_t size);
void store_info(struct store *store, struct subject *subject, const char *key, size_t key_size, const char *value,
                size_t value_size);

/* Makes a block of the track's waiting events. */
void store_events(struct store *store, struct track *track, struct trace_encoder *encoder);

/* Adds a block that was made elsewhere. Not for a flight recorder. */
void store_block(struct store *store, struct trace_encoded block);
/* Does nothing unless this is a flight recorder. */
void store_want_snapshot(struct store *store, const char *reason, size_t size);

/* -------------------------------------------------------------------------------------------------------------- */

uint32_t store_own_site(struct store *store, const char *name);
void store_track_ended(struct store *store, struct track *track, struct trace_encoder *encoder);
void store_end_trigger_rest(struct store *store);
void store_describe_run(struct store *store);
void store_describe_subject(struct store *store, const struct subject *subject);
void store_describe_track(struct store *store, const struct track *track);

/* For the rest, no track may have events waiting. */

/* Frees what is no longer needed. Returns whether dynamic names were forgotten. */
bool store_tidy(struct store *store);
bool store_flush(struct store *store, struct error *error);
/* Makes the file complete as of now. More may follow. */
bool store_seal(struct store *store, struct error *error);
/* Saves the wanted snapshot in a new file. Returns its path, to be freed, or null. */
char *store_snapshot(struct store *store, struct error *error);
bool store_close(struct store *store, struct error *error);

#endif
