/* A tree of six zones, three deep, with a random branch and about 40 ns of random work in each zone. */
#include "common.h"

UNZONED uint64_t random_work(uint64_t state) {
    for (uint64_t steps = 8 + (state >> 59); steps > 0; steps--)
        state = next_random(state);
    KEEP(state);
    return state;
}

#define REQUEST_STEP(name)                \
    ZONED uint64_t name(uint64_t state) { \
        ZONE(#name);                      \
        return random_work(state);        \
    }

REQUEST_STEP(parse)
REQUEST_STEP(read_cache)
REQUEST_STEP(query_database)
REQUEST_STEP(render)
REQUEST_STEP(respond)

ZONED uint64_t handle(uint64_t state) {
    ZONE("handle");
    state = random_work(state);
    state = render(state & 1 ? read_cache(state) : query_database(state));
    KEEP(state);
    return state;
}

ZONED uint64_t request(uint64_t state) {
    ZONE("request");
    return random_work(respond(handle(parse(state))));
}

UNZONED uint64_t run_request(uint64_t zones, uint64_t state) {
    for (uint64_t i = 0; i < zones / 6; i++)
        state = request(state);
    return zones / 6 * 6;
}
