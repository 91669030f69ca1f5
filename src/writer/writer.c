#include "writer/writer.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "writer/streams.h"

/* What has waited this long goes to the file, so that little is lost if the writer is killed. Triggers look at events
 * only then, so with them it is sooner. */
#define FLUSH_INTERVAL (100 * MILLISECOND)
#define TRIGGER_FLUSH_INTERVAL (10 * MILLISECOND)
/* Programs do not wake a writer that naps, which saves them a system call. */
#define NAP (500 * MICROSECOND)
#define NAPS_BEFORE_DOZING 20
#define DOZE (20 * MILLISECOND)
#define COMPANY_CHECK_INTERVAL (100 * MILLISECOND)
#define FATE_WAIT (50 * MILLISECOND)

struct writer {
    struct writer_plan plan;
    struct session *session;
    void *second_mapping; /* shows other writers that this one is not merely finishing */
    struct session_settings published;
    struct os_beacon beacon;
    int segment;
    char assignment[128];
    uint64_t birth;
    int32_t companion;

    struct store store;
    struct drain drain;
    struct crew crew;
    struct members members;
    struct streams streams;

    uint32_t bell, flush_served, snapshot_served, chunk_limit;
    unsigned quiet_passes;
    bool finished, header_damaged, failed;
    int64_t next_flush;
    struct error failure;
};

static void attempt(struct writer *writer, bool (*step)(struct store *store, struct error *error)) {
    if (writer->failed || step(&writer->store, &writer->failure))
        return;
    writer->failed = true;
    struct session *session = writer->session;
    snprintf(session->failure, sizeof session->failure, "%.*s", (int)sizeof session->failure - 1,
             writer->failure.message);
    /* While `zoneline record` is there, it tells the user itself. */
    session->status = writer->second_mapping ? SESSION_CLOSED : SESSION_FAILED;
    zl_os_wake(&session->progress);
    zl_os_wake(&session->flush.served);
}

static int others_mapping(const struct writer *writer) {
    return os_segment_mappings(writer->segment) - 1 - (writer->second_mapping != nullptr);
}

/* A stray write may have changed any of this. */
static void publish(struct writer *writer) {
    struct session *session = writer->session;
    uint32_t status = writer->finished ? SESSION_CLOSED : SESSION_OPEN;
    if (session->status != status || session->settings.key != writer->published.key ||
        session->settings.magic != SESSION_MAGIC) {
        writer->header_damaged = true;
        session->settings = writer->published;
        session->status = status;
    }
    uint32_t limit = writer->published.buffer_chunks + (uint32_t)writer->streams.all.count;
    session->chunk_limit = limit;
    if (limit > writer->chunk_limit)
        drain_announce_progress(&writer->drain);
    writer->chunk_limit = limit;
}

static struct session *attach_session(const struct writer_plan *plan, int *segment, struct error *error) {
    size_t size = SESSION_SIZE;
    *segment = plan->segment;
    struct session *session =
        *segment < 0 ? zl_os_segment_create(size, segment) : zl_os_segment_attach(*segment, &size);
    if (session && size == SESSION_SIZE)
        return session;
    error_set(error, "cannot record: no shared memory: %s", session ? "it has the wrong size" : strerror(errno));
    return nullptr;
}

static void begin_run(struct writer *writer, struct destination destination) {
    const struct writer_settings *settings = writer->plan.settings;
    timebase_start(&writer->drain.timebase, settings->clock != OS_CLOCK_MONOTONIC);
    struct trace_run run = {.id = os_random(),
                            .wall_origin = os_wall_clock(),
                            .monotonic_origin = writer->drain.timebase.origin,
                            .rank = destination_rank(),
                            .host = os_host_name(),
                            .boot = os_boot_name(),
                            .clock = settings->clock == OS_CLOCK_MONOTONIC ? "monotonic" : "counter",
                            .command = writer->plan.command,
                            .snapshot_reason = ""};
    store_open(&writer->store, settings, destination, &run);
    drain_start(&writer->drain, writer->session, &writer->store);
    crew_start(&writer->crew, &writer->drain);
    writer->members.session = writer->session;
    writer->members.store = &writer->store;
    writer->members.next_usage = DOZE;
    writer->streams.drain = &writer->drain;
    writer->streams.members = &writer->members;

    writer->beacon = zl_os_beacon_light(true);
    writer->published = (struct session_settings){.magic = SESSION_MAGIC,
                                                  .version = SESSION_VERSION,
                                                  .writer_beacon = writer->beacon.id,
                                                  .key = os_random(),
                                                  .buffer_chunks = settings->buffer_chunks,
                                                  .clock = (uint8_t)settings->clock,
                                                  .drop_when_full = settings->drop_when_full,
                                                  .ring = settings->ring_size != 0};
    writer->session->settings = writer->published;
    writer->session->status = SESSION_OPEN;
    publish(writer);
    snprintf(writer->assignment, sizeof writer->assignment, SESSION_ASSIGNMENT, writer->segment, writer->published.key,
             wire_output_hash(zl_os_getenv("ZONELINE_OUTPUT")));
}

struct writer *writer_open(const struct writer_plan *plan, struct error *error) {
    int segment;
    struct session *session = attach_session(plan, &segment, error);
    if (!session)
        return nullptr;
    void *second_mapping = plan->segment < 0 ? zl_os_segment_attach(segment, &(size_t){}) : nullptr;
    struct destination destination;
    bool moved;
    if (!destination_open(&destination, plan->output, plan->pid, segment, plan->collision, &moved, error)) {
        zl_os_segment_detach(session);
        if (second_mapping)
            zl_os_segment_detach(second_mapping);
        return nullptr;
    }
    if (moved && plan->collision == STEP_ASIDE_IF_BUSY)
        plan->tell("another recording is writing %s, so this one goes to %s", plan->output, destination.path);

    struct writer *writer = memory_zeroed(1, sizeof *writer);
    writer->plan = *plan;
    writer->session = session;
    writer->second_mapping = second_mapping;
    writer->segment = segment;
    writer->birth = os_process_birth(plan->pid);
    begin_run(writer, destination);
    members_expect(&writer->members, plan->pid);
    attempt(writer, store_flush);
    return writer;
}

int writer_segment(const struct writer *writer) {
    return writer->segment;
}

uint64_t writer_key(const struct writer *writer) {
    return writer->published.key;
}

const char *writer_assignment(const struct writer *writer) {
    return writer->assignment;
}

static uint64_t plausible(uint64_t count) {
    return count < IMPLAUSIBLE_COUNT ? count : 0;
}

static void update_totals(struct writer *writer) {
    struct trace_run *run = &writer->store.run;
    uint64_t lost = plausible(writer->session->lost_events) + streams_unrecorded_losses(&writer->streams);
    uint64_t unrecorded = plausible(writer->session->unrecorded_processes);
    uint64_t damaged = writer->drain.damaged_streams + writer->header_damaged;
    if (lost == run->lost_events && unrecorded == run->unrecorded_processes && damaged == run->damaged_streams)
        return;
    run->lost_events = lost;
    run->unrecorded_processes = unrecorded;
    run->damaged_streams = damaged;
    store_describe_run(&writer->store);
}

static void save_snapshot(struct writer *writer) {
    struct session *session = writer->session;
    struct error error;
    char *reason = memory_format("%s", writer->store.snapshot_wanted), *path = store_snapshot(&writer->store, &error);
    session->snapshot_saved = path != nullptr;
    snprintf(session->snapshot_result, sizeof session->snapshot_result, "%s", path ? path : error.message);
    if (path)
        writer->plan.tell("saved %s: %s", path, reason);
    else
        writer->plan.tell("a snapshot was not saved: %s", error.message);
    free(reason);
    free(path);
}

static void flush(struct writer *writer, bool thorough) {
    struct store *store = &writer->store;
    for (size_t i = 0; i < store->catalog.tracks.count; i++)
        drain_track(crew_drainer(&writer->crew), store->catalog.tracks.items[i], thorough || store->snapshot_wanted);
    update_totals(writer);
    if (store_tidy(store))
        crew_forget_names(&writer->crew);
    if (store->snapshot_wanted)
        save_snapshot(writer);
    attempt(writer, store_flush);
    writer->next_flush = store->now + (writer->plan.settings->triggers.count ? TRIGGER_FLUSH_INTERVAL : FLUSH_INTERVAL);
}

/* A process is seen to have gone before its streams are marked, and they are marked before the clocks are read. */
static void take_in(struct writer *writer, bool thorough) {
    struct streams *streams = &writer->streams;
    uint32_t released = writer->drain.chunks_released;
    members_take_on_new(&writer->members);
    members_roll_call(&writer->members, thorough || writer->session->waiting);
    streams_take_on_new(streams);
    publish(writer);
    size_t words = streams_mark(streams);
    size_t chunks = words / CHUNK_WORDS, buffer = writer->published.buffer_chunks;
    writer->drain.backlog = chunks > buffer / 8;
    writer->drain.pressing = chunks > buffer / 2 && writer->store.output && streams->busy.count < writer->crew.most;
    timebase_advance(&writer->drain.timebase);
    writer->store.now = writer->drain.timebase.now;
    crew_drain(&writer->crew, streams->busy.items, streams->busy.count, words);
    bool ended = streams_finish_ended(streams, crew_drainer(&writer->crew));
    ended |= members_release_gone(&writer->members);

    bool freed = ended || released != writer->drain.chunks_released;
    if (freed)
        drain_announce_progress(&writer->drain);
    writer->quiet_passes = freed ? 0 : writer->quiet_passes + 1;
}

static void serve(struct session_request *request, uint32_t asked, uint32_t *served) {
    if (asked == *served && request->served == asked)
        return;
    request->served = *served = asked;
    zl_os_wake(&request->served);
}

static bool take_file_back(struct store *store, struct error *error) {
    return destination_take_back(&store->destination, error);
}

static void work(struct writer *writer, bool thorough) {
    struct session *session = writer->session;
    struct members *members = &writer->members;
    writer->bell = session->bell;
    uint32_t flush_asked = session->flush.asked, snapshot_asked = session->snapshot.asked;
    attempt(writer, take_file_back);
    if (writer->failed)
        return;
    if (snapshot_asked != writer->snapshot_served) {
        char reason[sizeof session->snapshot_reason];
        memcpy(reason, session->snapshot_reason, sizeof reason);
        store_want_snapshot(&writer->store, reason, strnlen(reason, sizeof reason));
    }
    take_in(writer, thorough);
    members_follow_fates(members);
    members_sample_usage(members);

    bool asked = flush_asked != writer->flush_served;
    if (thorough || asked || writer->store.snapshot_wanted || writer->store.now >= writer->next_flush ||
        writer->drain.waiting_memory > DRAIN_MEMORY)
        flush(writer, thorough);
    /* The last process to leave finds the file complete, in case this one does not outlive it. */
    if (asked && !writer->second_mapping && members->leaving == members->present)
        attempt(writer, store_seal);
    if (asked) {
        drain_announce_progress(&writer->drain);
        writer->quiet_passes = 0;
    }
    serve(&session->flush, flush_asked, &writer->flush_served);
    serve(&session->snapshot, snapshot_asked, &writer->snapshot_served);
}

void writer_work(struct writer *writer) {
    work(writer, false);
}

void writer_rest(struct writer *writer) {
    if (writer->drain.backlog && !writer->failed)
        return;
    bool doze = writer->failed || writer->quiet_passes >= NAPS_BEFORE_DOZING;
    writer->session->dozing = doze;
    zl_os_wait(&writer->session->bell, writer->bell, doze ? DOZE : NAP);
    writer->session->dozing = 0;
}

void writer_wake(struct writer *writer) {
    writer->session->bell++;
    zl_os_wake(&writer->session->bell);
}

void writer_note_ending(struct writer *writer, int32_t pid, struct os_ending ending) {
    if (!writer->failed)
        members_note_ending(&writer->members, pid, ending);
}

void writer_note_command_failed(struct writer *writer) {
    writer->store.run.command_failed = true;
    store_describe_run(&writer->store);
}

void writer_seal(struct writer *writer) {
    /* The count speaks only for those that joined before it. */
    members_take_on_new(&writer->members);
    if (others_mapping(writer) <= 0)
        members_all_gone(&writer->members);
    store_end_trigger_rest(&writer->store);
    work(writer, true);
    for (int64_t deadline = zl_os_monotonic() + FATE_WAIT;
         members_follow_fates(&writer->members) && (writer->members.dying || zl_os_monotonic() < deadline);)
        zl_os_sleep(NAP);
    attempt(writer, store_seal);
    crew_dismiss(&writer->crew);
    press_dismiss(writer->drain.press);
    if (writer->plan.settings->functions)
        functions_close_files(writer->plan.settings->functions);
}

/* A process in the middle of an exec has nothing mapped, and one that has just joined may have cleared its
 * environment: so the mappings are counted on both sides of the search. */
bool writer_has_company(struct writer *writer) {
    if (others_mapping(writer) > 0)
        return true;
    writer->companion = os_process_with_variable(writer->assignment, writer->birth, writer->companion);
    return writer->companion || others_mapping(writer) > 0;
}

/* Descendants that are not annotated may yet run a program that is. Meanwhile the file is complete, and free. Returns
 * whether one has. */
static bool linger(struct writer *writer) {
    struct destination *destination = &writer->store.destination;
    for (;;) {
        bool company = writer_has_company(writer);
        if (others_mapping(writer) > 0 || writer->session->bell != writer->bell)
            return true;
        if (!company || !destination_untouched(destination))
            return false;
        destination_release(destination);
        zl_os_wait(&writer->session->bell, writer->bell, COMPANY_CHECK_INTERVAL);
    }
}

void writer_see_out(struct writer *writer) {
    if (writer->second_mapping)
        zl_os_segment_detach(writer->second_mapping);
    writer->second_mapping = nullptr;
    do {
        while (!writer->failed && others_mapping(writer) > 0) {
            writer_work(writer);
            writer_rest(writer);
        }
        writer_seal(writer);
    } while (!writer->failed && linger(writer));
}

const char *writer_failure(const struct writer *writer) {
    return writer->failed ? writer->failure.message : nullptr;
}

struct writer_summary writer_summary(const struct writer *writer) {
    const struct store *store = &writer->store;
    return (struct writer_summary){store->destination.path, store->catalog.next_subject,
                                   store->run.lost_events + writer->drain.losses_recorded,
                                   store->run.damaged_streams != 0, store->settings->functions};
}

bool writer_has_domain(const struct writer *writer, struct domain_text pattern) {
    const struct site_table *table = &writer->store.sites;
    for (size_t id = 1; id < table->sites.count; id++) {
        const char *domain = table->sites.items[id] ? table->sites.items[id]->about.domain : nullptr;
        if (domain && domain_matches(pattern, domain_name(domain, strlen(domain))))
            return true;
    }
    return false;
}

void writer_finish(struct writer *writer) {
    writer->finished = true;
    if (!writer->failed) {
        writer->session->status = SESSION_CLOSED;
        writer_seal(writer);
    }
    os_segments_sweep(OS_BEACON_SIZE);
    os_segments_sweep(DOORBELL_SIZE);
    os_segments_sweep(SESSION_SIZE);
}

void writer_free(struct writer *writer) {
    crew_free(&writer->crew);
    streams_free(&writer->streams);
    members_free(&writer->members);
    drain_free(&writer->drain);
    store_close(&writer->store, &writer->failure);
    zl_os_segment_detach(writer->session);
    if (writer->second_mapping)
        zl_os_segment_detach(writer->second_mapping);
    if (writer->beacon.memory)
        zl_os_segment_detach(writer->beacon.memory);
    free(writer);
}
