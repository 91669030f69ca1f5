#include "analysis/shifts.h"

#include <stdlib.h>
#include <string.h>

#define SHIFT_LIMIT ((INT64_C(1) << 62) - 1)

void shift_limits_add(struct shift_limits *limits, struct shift_limit limit) {
    uint32_t number = map_number(&limits->numbers, limit.from, limit.to, limits->list.count);
    if (number == limits->list.count) {
        ARRAY_PUSH(limits->list, limit);
    } else if (limit.room < limits->list.items[number].room) {
        limits->list.items[number] = limit;
    }
}

void shift_limits_free(struct shift_limits *limits) {
    free(limits->list.items);
    map_free(&limits->numbers);
    *limits = (struct shift_limits){};
}

/* `causes` has one more than what last moved each. A loop in them is a contradiction, found long before the rounds run
 * out. */
static bool has_loop(const uint32_t *causes, uint32_t *marks, size_t count) {
    memset(marks, 0, count * sizeof *marks);
    for (uint32_t first = 1; first <= count; first++) {
        uint32_t at = first;
        for (; at && !marks[at - 1]; at = causes[at - 1])
            marks[at - 1] = first;
        if (at && marks[at - 1] == first)
            return true;
    }
    return false;
}

/* Bellman and Ford's relaxation. `direction` is 1 to raise and -1 to lower. */
static bool push(const struct shift_limits *limits, int64_t slack, int64_t *shifts, size_t count, int direction) {
    uint32_t *causes = memory_zeroed(2 * count, sizeof *causes);
    bool moved = true, possible = true;
    while (moved && possible) {
        moved = false;
        for (size_t i = 0; possible && i < limits->list.count; i++) {
            struct shift_limit limit = limits->list.items[i];
            __int128_t excess = (__int128_t)shifts[limit.from] - shifts[limit.to] - limit.room - slack;
            if (excess <= 0)
                continue;
            uint32_t mover = direction > 0 ? limit.to : limit.from;
            __int128_t shift = shifts[mover] + direction * excess;
            possible = shift >= -SHIFT_LIMIT && shift <= SHIFT_LIMIT;
            shifts[mover] = (int64_t)shift;
            causes[mover] = (direction > 0 ? limit.from : limit.to) + 1;
            moved = true;
        }
        possible = possible && !(moved && has_loop(causes, causes + count, count));
    }
    free(causes);
    return possible;
}

bool shifts_raise(const struct shift_limits *limits, int64_t slack, int64_t *shifts, size_t count) {
    return push(limits, slack, shifts, count, 1);
}

/* The mean of two solutions, rounded down, is a solution. */
bool shifts_settle(const struct shift_limits *limits, int64_t slack, int64_t *shifts, size_t count) {
    int64_t *lowered = memcpy(memory_zeroed(count, sizeof *shifts), shifts, count * sizeof *shifts);
    bool possible = push(limits, slack, shifts, count, 1) && push(limits, slack, lowered, count, -1);
    for (size_t i = 0; possible && i < count; i++)
        shifts[i] = (shifts[i] + lowered[i]) >> 1;
    free(lowered);
    return possible;
}
