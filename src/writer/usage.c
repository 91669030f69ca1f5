#include "writer/usage.h"

#include <string.h>

static const char *const plot_names[USAGE_PLOTS] = {
    [USAGE_CPU] = "CPU use (% of a core)",   [USAGE_MEMORY] = "resident memory (bytes)",
    [USAGE_FAULTS] = "page faults (per s)",  [USAGE_SWITCHES] = "context switches (per s)",
    [USAGE_READ] = "I/O read (bytes per s)", [USAGE_WRITTEN] = "I/O written (bytes per s)",
};

/* A total can fall, as that of context switches does when a thread ends. Whole numbers compress better. */
static uint64_t per_second(uint64_t before, uint64_t after, int64_t interval) {
    return after > before ? (uint64_t)((double)(after - before) * SECOND / (double)interval + 0.5) : 0;
}

static void add_plots(struct usage_sampler *sampler, struct usage_sites *sites, struct store *store,
                      const struct os_usage *now, int64_t time) {
    const struct os_usage *last = &sampler->last;
    int64_t interval = time - sampler->last_time;
    const uint64_t values[USAGE_PLOTS] = {
        [USAGE_CPU] = (per_second(last->cpu_ns, now->cpu_ns, interval) + SECOND / 200) / (SECOND / 100),
        [USAGE_MEMORY] = now->resident_bytes,
        [USAGE_FAULTS] = per_second(last->page_faults, now->page_faults, interval),
        [USAGE_SWITCHES] = per_second(last->context_switches, now->context_switches, interval),
        [USAGE_READ] = per_second(last->bytes_read, now->bytes_read, interval),
        [USAGE_WRITTEN] = per_second(last->bytes_written, now->bytes_written, interval),
    };
    bool own_io = now->has_io && last->has_io && now->children_faults == last->children_faults;
    for (int plot = 0; plot < (own_io ? USAGE_PLOTS : USAGE_READ); plot++) {
        if (!sites->ids[plot])
            sites->ids[plot] = store_own_site(store, plot_names[plot]);
        struct trace_event event = {.kind = EVENT_PLOT, .site = sites->ids[plot], .time = store->now};
        double value = (double)values[plot];
        memcpy(&event.operands[0], &value, sizeof value);
        trace_events_add(&sampler->track->events, &event);
    }
    sampler->track->time = store->now;
}

void usage_sample(struct usage_sampler *sampler, struct usage_sites *sites, struct store *store,
                  struct subject *subject, int32_t pid) {
    struct os_usage now;
    int64_t time = zl_os_monotonic();
    if (!os_process_usage(pid, &now))
        return;
    if (sampler->last_time) {
        if (!sampler->track) {
            sampler->track = catalog_add_track(&store->catalog, subject, 0);
            store_describe_track(store, sampler->track);
        }
        add_plots(sampler, sites, store, &now, time);
    }
    sampler->last = now;
    sampler->last_time = time;
}
