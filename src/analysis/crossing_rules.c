#include "analysis/crossing_rules.h"

#include <stdlib.h>

#include "base/order.h"

/* One file's ends, in order. */
struct party {
    const struct message_end *first, *last;
    size_t sends, receives;
    bool self_contained; /* its own sends could explain all of its receives, with none left over */
    bool alternates;
};

/* A call runs from a send to the next receive; a service from a file's first receive to its last send. */
struct exchange {
    const struct message_end *begin, *end;
};

static void conclude(struct crossing_sink sink, const struct message_end *send, const struct message_end *receive) {
    if (send->file != receive->file)
        sink.take(sink.context, (struct crossing){send->file, receive->file, send->time, receive->time});
}

static int compare_ends(const void *left, const void *right) {
    const struct message_end *a = left, *b = right;
    if (a->file != b->file)
        return ORDER(a->file, b->file);
    return a->time != b->time ? ORDER(a->time, b->time) : ORDER(a->receives, b->receives);
}

static void find_parties(struct crossing_rules *rules, const struct message_end *ends, size_t count) {
    rules->parties.count = 0;
    for (const struct message_end *end = ends, *limit = ends + count; end < limit;) {
        struct party party = {.first = end, .self_contained = true, .alternates = true};
        for (; end < limit && end->file == party.first->file; party.last = end++) {
            ++*(end->receives ? &party.receives : &party.sends);
            party.self_contained &= party.sends >= party.receives;
            party.alternates &= !party.last || party.last->receives != end->receives;
        }
        party.self_contained &= party.sends == party.receives;
        ARRAY_PUSH(rules->parties, party);
    }
}

static void pair_in_order(const struct party *sender, const struct party *receiver, struct crossing_sink sink) {
    const struct message_end *send = sender->first, *receive = receiver->first;
    for (size_t i = 0; i < receiver->receives; i++) {
        while (send->receives)
            send++;
        while (!receive->receives)
            receive++;
        conclude(sink, send++, receive++);
    }
}

static int64_t length_of(const struct exchange *exchange) {
    return exchange->end->time - exchange->begin->time;
}

static int compare_longest(const void *left, const void *right) {
    return ORDER(length_of(right), length_of(left));
}

/* With room for the drift of two clocks. */
static bool fits(const struct exchange *service, const struct exchange *call) {
    return length_of(service) - length_of(service) / 1024 <= length_of(call);
}

/* Each service lies inside a call of its own. So with both sorted by length, they belong together wherever neither a
 * longer service nor this one could have been in a shorter call. */
static void pair_calls(struct crossing_rules *rules, struct crossing_sink sink) {
    rules->calls.count = rules->services.count = 0;
    for (size_t i = 0; i < rules->parties.count; i++) {
        const struct party *party = &rules->parties.items[i];
        if (!party->alternates || party->sends != party->receives)
            return;
        if (party->first->receives)
            ARRAY_PUSH(rules->services, (struct exchange){party->first, party->last});
        for (const struct message_end *send = party->first + party->first->receives; send < party->last; send += 2)
            ARRAY_PUSH(rules->calls, (struct exchange){send, send + 1});
    }
    size_t count = rules->calls.count, unasked = rules->services.count - count; /* by a client that is not recorded */
    if (!count || unasked > 1)
        return;
    qsort(rules->calls.items, count, sizeof *rules->calls.items, compare_longest);
    qsort(rules->services.items, rules->services.count, sizeof *rules->services.items, compare_longest);
    const struct exchange *calls = rules->calls.items, *services = rules->services.items + unasked;
    for (const struct exchange *call = calls, *service = services; call < calls + count; call++, service++) {
        if (!fits(service, call) || (service > rules->services.items && fits(service - 1, call)) ||
            (call + 1 < calls + count && fits(service, call + 1)))
            continue;
        conclude(sink, call->begin, service->begin);
        conclude(sink, service->end, call->end);
    }
}

/* If only one file begins with a send, all else follows that. If only one ends with a receive, and none is missing, all
 * else precedes that. */
static void pair_first_and_last(const struct crossing_rules *rules, struct crossing_sink sink) {
    const struct party *parties = rules->parties.items, *source = nullptr, *drain = nullptr;
    size_t sources = 0, drains = 0, sends = 0, receives = 0;
    for (const struct party *party = parties; party < parties + rules->parties.count; party++) {
        if (!party->first->receives && !sources++)
            source = party;
        if (party->last->receives && !drains++)
            drain = party;
        sends += party->sends;
        receives += party->receives;
    }
    for (const struct party *party = parties; party < parties + rules->parties.count; party++) {
        if (sources == 1 && sends >= receives && party != source)
            conclude(sink, source->first, party->first);
        if (drains == 1 && sends == receives && party != drain)
            conclude(sink, party->last, drain->last);
    }
}

static bool pair_two(const struct party *a, const struct party *b, struct crossing_sink sink) {
    bool balanced = a->sends == b->receives && b->sends == a->receives;
    bool one_way = !a->receives && !b->sends && a->sends >= b->receives;
    if (balanced || one_way) {
        pair_in_order(a, b, sink);
        pair_in_order(b, a, sink);
    }
    return balanced || one_way;
}

void crossing_rules_apply(struct crossing_rules *rules, struct message_end *ends, size_t count,
                          struct crossing_sink sink) {
    if (count == 2) {
        if (ends[0].receives != ends[1].receives)
            conclude(sink, &ends[ends[0].receives], &ends[ends[1].receives]);
        return;
    }
    qsort(ends, count, sizeof *ends, compare_ends);
    find_parties(rules, ends, count);
    const struct party *parties = rules->parties.items;
    bool crosses = false;
    for (size_t i = 0; i < rules->parties.count; i++)
        crosses |= !parties[i].self_contained;
    if (!crosses || rules->parties.count == 1)
        return;
    if (rules->parties.count == 2 && (pair_two(parties, parties + 1, sink) || pair_two(parties + 1, parties, sink)))
        return;
    pair_calls(rules, sink);
    pair_first_and_last(rules, sink);
}

void crossing_rules_free(struct crossing_rules *rules) {
    free(rules->parties.items);
    free(rules->calls.items);
    free(rules->services.items);
}
