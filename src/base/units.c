#include "base/units.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define SECOND UINT64_C(1000000000)
#define MAX_DIGITS 24 /* times the largest unit, this many still fit in 128 bits */

/* Lists run from the smallest unit up. The first spelling is the one that is printed. */
struct unit {
    uint64_t scale;
    const char *spellings[8];
};

static const struct unit time_units[] = {
    {1, {"ns", "nsec", "nanosecond", "nanoseconds"}},
    {1000, {"\u00b5s", "\u03bcs", "us", "usec", "microsecond", "microseconds"}},
    {1000000, {"ms", "msec", "millisecond", "milliseconds"}},
    {SECOND, {"s", "sec", "secs", "second", "seconds"}},
    {60 * SECOND, {"min", "m", "mins", "minute", "minutes"}},
    {3600 * SECOND, {"h", "hr", "hour", "hours"}},
    {86400 * SECOND, {"d", "day", "days"}},
    {0, {nullptr}},
};

static const struct unit binary_units[] = {
    {1, {"B", "", "byte", "bytes"}}, {1U << 10, {"KiB", "K"}},          {1U << 20, {"MiB", "M"}},
    {1U << 30, {"GiB", "G"}},        {UINT64_C(1) << 40, {"TiB", "T"}}, {0, {nullptr}},
};

static const struct unit decimal_units[] = {
    {1000, {"kB"}}, {1000000, {"MB"}}, {1000000000, {"GB"}}, {1000000000000, {"TB"}}, {0, {nullptr}},
};

/* The number is `digits` over `divisor`, a power of ten. */
struct quantity {
    __uint128_t digits, divisor;
    const char *unit;
    int unit_size;
};

/* Word processors and spreadsheets put no-break and thin spaces before units. */
static size_t space_size(const char *at) {
    static const char *const spaces[] = {" ", "\t", "\r", "\n", "\u00a0", "\u202f", "\u2009"};
    for (size_t i = 0; i < sizeof spaces / sizeof *spaces; i++)
        if (strncmp(at, spaces[i], strlen(spaces[i])) == 0)
            return strlen(spaces[i]);
    return 0;
}

static const char *skip_spaces(const char *at) {
    while (space_size(at))
        at += space_size(at);
    return at;
}

static bool scan_number(const char **cursor, struct quantity *quantity, struct error *error) {
    const char *at = *cursor;
    if (*at == '-')
        return error_set(error, "it cannot be negative");
    at += *at == '+';
    int digit_count = 0;
    for (bool fraction = false; isdigit((unsigned char)*at) || (*at == '.' && !fraction); at++) {
        if (*at == '.') {
            fraction = true;
            continue;
        }
        if (++digit_count > MAX_DIGITS)
            return error_set(error, "it has too many digits");
        quantity->digits = quantity->digits * 10 + (unsigned)(*at - '0');
        quantity->divisor *= fraction ? 10 : 1;
    }
    if (!digit_count)
        return error_set(error, *at ? "expected a number at '%s'" : "it is empty%s", at);
    if (*at == ',')
        return error_set(error, "a comma is ambiguous; use a point for decimals, and nothing between thousands");
    *cursor = at;
    return true;
}

/* Reads a number and the word after it, which may be empty. */
static bool scan_quantity(const char **cursor, struct quantity *quantity, struct error *error) {
    *quantity = (struct quantity){.divisor = 1};
    const char *at = skip_spaces(*cursor);
    if (!scan_number(&at, quantity, error))
        return false;
    quantity->unit = at = skip_spaces(at);
    while (*at && !isdigit((unsigned char)*at) && !space_size(at))
        at++;
    quantity->unit_size = (int)(at - quantity->unit);
    *cursor = skip_spaces(at);
    return true;
}

static bool scan_only_quantity(const char *text, struct quantity *quantity, struct error *error) {
    return scan_quantity(&text, quantity, error) && (!*text || error_set(error, "unexpected '%s'", text));
}

static bool has_unit(const struct quantity *quantity, const char *spelling) {
    size_t size = (size_t)quantity->unit_size;
    return strlen(spelling) == size && strncasecmp(quantity->unit, spelling, size) == 0;
}

/* Returns 0 for a unit that is not in the list. */
static uint64_t unit_scale(const struct unit *units, const struct quantity *quantity) {
    for (; units->scale; units++)
        for (const char *const *spelling = units->spellings; *spelling; spelling++)
            if (has_unit(quantity, *spelling))
                return units->scale;
    return 0;
}

static bool scan_duration(const char *text, int64_t *nanoseconds, struct error *error) {
    __uint128_t sum = 0;
    uint64_t previous_scale = UINT64_MAX;
    do {
        struct quantity part;
        if (!scan_quantity(&text, &part, error))
            return false;
        bool bare_zero = !part.unit_size && !part.digits && !*text;
        uint64_t scale = bare_zero ? 1 : unit_scale(time_units, &part);
        if (!scale && !part.unit_size)
            return error_set(error, "it needs a unit: ns, us, ms, s, min, h or d");
        if (!scale)
            return error_set(error, "unknown unit '%.*s'; use ns, us, ms, s, min, h or d", part.unit_size, part.unit);
        if (scale >= previous_scale)
            return error_set(error, "its units must run from large to small");
        if (part.digits * scale % part.divisor)
            return error_set(error, "it is finer than a nanosecond");
        sum += part.digits * scale / part.divisor;
        if (sum > INT64_MAX)
            return error_set(error, "it is over 292 years");
        previous_scale = scale;
    } while (*text);
    *nanoseconds = (int64_t)sum;
    return true;
}

bool parse_duration(const char *text, int64_t *nanoseconds, struct error *error) {
    return scan_duration(text, nanoseconds, error) || error_prefix(error, "'%.80s' is not a duration", text);
}

static bool scale_to_whole(const struct quantity *quantity, uint64_t scale, uint64_t *whole, struct error *error) {
    if (scale == 1 && quantity->digits % quantity->divisor)
        return error_set(error, "it has a fraction");
    __uint128_t value = quantity->digits * scale / quantity->divisor;
    if (value > UINT64_MAX)
        return error_set(error, "it is too large");
    *whole = (uint64_t)value;
    return true;
}

static bool scan_size(const char *text, uint64_t *bytes, struct error *error) {
    struct quantity size;
    if (!scan_only_quantity(text, &size, error))
        return false;
    uint64_t scale = unit_scale(binary_units, &size) + unit_scale(decimal_units, &size);
    if (!scale)
        return error_set(error, "unknown unit '%.*s'; use K, M, G or T", size.unit_size, size.unit);
    return scale_to_whole(&size, scale, bytes, error);
}

bool parse_size(const char *text, uint64_t *bytes, struct error *error) {
    return scan_size(text, bytes, error) || error_prefix(error, "'%.80s' is not a size", text);
}

static bool scan_percentage(const char *text, double *fraction, struct error *error) {
    struct quantity percentage;
    if (!scan_only_quantity(text, &percentage, error))
        return false;
    if (!has_unit(&percentage, "%") && (percentage.digits || percentage.unit_size))
        return error_set(error, "it must end in %%, as in 10%%");
    *fraction = (double)percentage.digits / (double)(percentage.divisor * 100);
    return true;
}

bool parse_percentage(const char *text, double *fraction, struct error *error) {
    return scan_percentage(text, fraction, error) || error_prefix(error, "'%.80s' is not a percentage", text);
}

static bool scan_count(const char *text, uint64_t *count, struct error *error) {
    struct quantity number;
    if (!scan_only_quantity(text, &number, error))
        return false;
    if (number.unit_size)
        return error_set(error, "unexpected '%s'", number.unit);
    if (number.divisor > 1)
        return error_set(error, "it has a decimal point");
    return scale_to_whole(&number, 1, count, error);
}

bool parse_count(const char *text, uint64_t *count, struct error *error) {
    return scan_count(text, count, error) || error_prefix(error, "'%.80s' is not a whole number", text);
}

/* Takes the smallest unit in which the amount rounds to under 1000. */
static struct unit_text format_scaled(double amount, const struct unit *unit) {
    while (unit[1].scale && fabs(amount) / (double)unit->scale >= 999.5)
        unit++;
    double scaled = amount / (double)unit->scale;
    int decimals = unit->scale == 1 ? 0 : (fabs(scaled) < 99.95) + (fabs(scaled) < 9.995);
    struct unit_text result;
    snprintf(result.text, sizeof result.text, "%.*f %s", decimals, scaled, unit->spellings[0]);
    return result;
}

struct unit_text format_duration(int64_t nanoseconds) {
    return format_scaled((double)nanoseconds, time_units);
}

struct unit_text format_size(uint64_t bytes) {
    return format_scaled((double)bytes, binary_units);
}

struct unit_text format_percentage(double fraction) {
    struct unit_text result;
    snprintf(result.text, sizeof result.text, fabs(fraction) < 1e9 ? "%.1f%%" : "%.3g%%", fraction * 100);
    return result;
}

struct unit_text format_count(uint64_t count) {
    char digits[24];
    int size = snprintf(digits, sizeof digits, "%" PRIu64, count);
    struct unit_text result = {{}};
    char *out = result.text;
    for (int i = 0; i < size; i++) {
        if (i && (size - i) % 3 == 0)
            *out++ = ',';
        *out++ = digits[i];
    }
    return result;
}

struct unit_text format_counted(uint64_t count, const char *one, const char *several) {
    struct unit_text result = format_count(count);
    size_t size = strlen(result.text);
    snprintf(result.text + size, sizeof result.text - size, " %s", count == 1 ? one : several);
    return result;
}

struct unit_text format_exact(double number) {
    struct unit_text result;
    for (int digits = 15; digits <= 17; digits++) {
        snprintf(result.text, sizeof result.text, "%.*g", digits, number);
        if (strtod(result.text, nullptr) == number)
            break;
    }
    return result;
}

struct unit_text format_time(int64_t nanoseconds) {
    uint64_t magnitude = nanoseconds < 0 ? -(uint64_t)nanoseconds : (uint64_t)nanoseconds;
    struct unit_text result;
    snprintf(result.text, sizeof result.text, "%s%" PRIu64 ".%09" PRIu64 " s", nanoseconds < 0 ? "-" : "",
             magnitude / SECOND, magnitude % SECOND);
    return result;
}
