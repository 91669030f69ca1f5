#include "analysis/traffic.h"

#include <stdlib.h>

#include "base/saturating.h"

struct adding {
    struct traffic *traffic;
    const struct trace *trace;
    struct map pair_numbers, zone_numbers;
};

static void add(uint64_t *sum, uint64_t value) {
    *sum = add_saturating(*sum, value);
}

static struct rank_pair *pair_of(struct adding *adding, uint32_t from, uint32_t to) {
    uint32_t number = map_number(&adding->pair_numbers, from, to, adding->traffic->pairs.count);
    if (number == adding->traffic->pairs.count)
        ARRAY_PUSH(adding->traffic->pairs, (struct rank_pair){.from = from, .to = to});
    return &adding->traffic->pairs.items[number];
}

static void add_wait(struct adding *adding, const struct receipt *receipt, uint32_t track) {
    uint32_t name = adding->trace->site_names.items[receipt->site],
             number = map_number(&adding->zone_numbers, 0, name, adding->traffic->zones.count);
    if (number == adding->traffic->zones.count)
        ARRAY_PUSH(adding->traffic->zones, (struct waiting_zone){.site = receipt->site});
    struct waiting_zone *zone = &adding->traffic->zones.items[number];
    zone->count++;
    add(&zone->waited, (uint64_t)receipt->waited);
    if (!zone->longest || receipt->waited > zone->longest->waited) {
        zone->longest = receipt;
        zone->longest_track = track;
    }
}

static void add_receipt(struct adding *adding, const struct receipt *receipt, uint32_t track) {
    struct rank_pair *pair =
        pair_of(adding, rank_of_track(adding->trace, receipt->sender), rank_of_track(adding->trace, track));
    struct rank_traffic *sender = &adding->traffic->ranks[pair->from], *receiver = &adding->traffic->ranks[pair->to];
    if (!receipt->collective) {
        sender->sent++;
        receiver->received++;
        add(&sender->bytes_sent, receipt->bytes);
        add(&receiver->bytes_received, receipt->bytes);
        add(&pair->bytes, receipt->bytes);
        distribution_add(&pair->transit, receipt->time - receipt->sent);
    }
    if (receipt->waited) {
        add(&sender->kept_waiting, (uint64_t)receipt->waited);
        add(&receiver->waited, (uint64_t)receipt->waited);
        add(&pair->waited, (uint64_t)receipt->waited);
        add_wait(adding, receipt, track);
    }
}

void traffic_make(struct traffic *traffic, const struct receipts *receipts, const struct filter *filter) {
    const struct trace *trace = filter->trace;
    *traffic = (struct traffic){.ranks = memory_zeroed(trace->processes.count, sizeof *traffic->ranks)};
    struct adding adding = {.traffic = traffic, .trace = trace};
    for (uint32_t track = 0; track < trace->tracks.count; track++) {
        const struct inbox *inbox = &receipts->inboxes[track];
        traffic->ranks[rank_of_track(trace, track)].unreceived += filter_track(filter, track) ? inbox->unreceived : 0;
        for (size_t i = 0; i < inbox->receipts.count; i++) {
            const struct receipt *receipt = &inbox->receipts.items[i];
            if (receipt->sender != NO_SENDER && (!receipt->collective || receipt->waited) &&
                filter_time(filter, receipt->time) && filter_site(filter, receipt->site) &&
                (filter_track(filter, track) || filter_track(filter, receipt->sender)))
                add_receipt(&adding, receipt, track);
        }
    }
    map_free(&adding.pair_numbers);
    map_free(&adding.zone_numbers);
}

void traffic_free(struct traffic *traffic) {
    for (size_t i = 0; i < traffic->pairs.count; i++)
        distribution_free(&traffic->pairs.items[i].transit);
    free(traffic->ranks);
    free(traffic->pairs.items);
    free(traffic->zones.items);
}
