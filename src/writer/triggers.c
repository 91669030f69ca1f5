#include "writer/triggers.h"

#include <string.h>

#include "base/units.h"

struct watch {
    const struct writer_settings *settings;
    const struct site_table *sites;
    char *finding;
};

static bool names(const struct watch *watch, const struct trigger *trigger, uint32_t site) {
    return strcmp(watch->sites->sites.items[site]->about.name, trigger->name) == 0;
}

static void fire(struct watch *watch, const struct trigger *trigger, int64_t duration) {
    if (!watch->finding)
        watch->finding = memory_format("%s took %s, over %s", trigger->name, format_duration(duration).text,
                                       format_duration(trigger->limit).text);
}

static void zone_ended(void *context, uint32_t site, int64_t duration) {
    struct watch *watch = context;
    for (size_t i = 0; i < watch->settings->triggers.count; i++) {
        const struct trigger *trigger = &watch->settings->triggers.items[i];
        if (duration > trigger->limit && names(watch, trigger, site))
            fire(watch, trigger, duration);
    }
}

static void frame_ended(struct watch *watch, struct track *track, uint32_t site, int64_t time) {
    ARRAY_EXTEND(track->frame_starts, watch->settings->triggers.count);
    for (size_t i = 0; i < watch->settings->triggers.count; i++) {
        const struct trigger *trigger = &watch->settings->triggers.items[i];
        if (!names(watch, trigger, site))
            continue;
        int64_t start = track->frame_starts.items[i] - 1;
        if (start >= 0 && time - start > trigger->limit)
            fire(watch, trigger, time - start);
        track->frame_starts.items[i] = time + 1;
    }
}

char *triggers_advance(const struct writer_settings *settings, const struct site_table *sites, struct track *track) {
    struct watch watch = {settings, sites, nullptr};
    const struct trace_events *events = &track->events;
    trace_stack_advance(&track->stack, events, zone_ended, &watch);
    for (size_t i = 0; i < events->ops.count; i++)
        if (event_op_kind(events->ops.items[i]) == EVENT_FRAME)
            frame_ended(&watch, track, event_op_site(events->ops.items[i]), events->times.items[i]);
    return watch.finding;
}
