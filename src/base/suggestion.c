#include "base/suggestion.h"

#include <ctype.h>
#include <stdint.h>
#include <string.h>

#define MAX_SIZE 128
#define MAX_EDITS 3

static size_t least(size_t a, size_t b) {
    return a < b ? a : b;
}

static bool same_letter(char a, char b) {
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* Insertions, deletions, replacements and swaps of neighbours, ignoring case. */
static size_t edit_distance(const char *a, size_t a_size, const char *b, size_t b_size) {
    size_t rows[3][MAX_SIZE + 1] = {{}};
    for (size_t j = 0; j <= b_size; j++)
        rows[0][j] = j;
    for (size_t i = 1; i <= a_size; i++) {
        size_t *row = rows[i % 3], *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
        row[0] = i;
        for (size_t j = 1; j <= b_size; j++) {
            row[j] = least(least(row[j - 1], above[j]) + 1, above[j - 1] + !same_letter(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) && same_letter(a[i - 2], b[j - 1]))
                row[j] = least(row[j], two_above[j - 2] + 1);
        }
    }
    return rows[a_size % 3][b_size];
}

/* A candidate that merely contains what was typed ranks after every misspelling. SIZE_MAX means far. */
static size_t distance_to(const char *typed, const char *candidate) {
    size_t typed_size = strlen(typed), size = strlen(candidate);
    size_t allowed = least((typed_size + 2) / 3, MAX_EDITS);
    if (typed_size <= MAX_SIZE && size <= MAX_SIZE && size <= typed_size + allowed && typed_size <= size + allowed) {
        size_t edits = edit_distance(typed, typed_size, candidate, size);
        if (edits <= allowed)
            return edits;
    }
    return typed_size >= 3 && strcasestr(candidate, typed) ? MAX_EDITS + size : SIZE_MAX;
}

void suggestion_offer(struct suggestion *suggestion, const char *candidate) {
    size_t distance = *candidate ? distance_to(suggestion->typed, candidate) : SIZE_MAX;
    if (distance < (suggestion->best ? suggestion->distance : SIZE_MAX)) {
        suggestion->best = candidate;
        suggestion->distance = distance;
    }
}
