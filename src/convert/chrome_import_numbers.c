/* Numbers from their text. A double cannot hold the nanoseconds of a time since 1970, so times never pass through one.
 */
#include <stdckdint.h>
#include <stdlib.h>

#include "convert/chrome_import_state.h"

#define MAX_EXPONENT 400
#define MAX_DOUBLE_TEXT 400

static bool take(struct text *text, char wanted) {
    bool found = text->size && *text->bytes == wanted;
    *text = (struct text){text->bytes + found, text->size - found};
    return found;
}

static struct text take_digits(struct text *text) {
    struct text digits = {text->bytes, 0};
    while (digits.size < text->size && (unsigned)(digits.bytes[digits.size] - '0') < 10)
        digits.size++;
    *text = (struct text){text->bytes + digits.size, text->size - digits.size};
    return digits;
}

bool read_natural(struct text text, uint64_t *number) {
    *number = 0;
    for (size_t i = 0; i < text.size; i++) {
        unsigned digit = (unsigned)(text.bytes[i] - '0');
        if (digit > 9 || ckd_mul(number, *number, 10) || ckd_add(number, *number, digit))
            return false;
    }
    return text.size;
}

bool read_integer(struct text text, int64_t *number) {
    uint64_t magnitude;
    bool negative = take(&text, '-');
    if (!read_natural(text, &magnitude) || magnitude > (uint64_t)INT64_MAX + negative)
        return false;
    *number = (int64_t)(negative ? -magnitude : magnitude);
    return true;
}

/* Counts through the digits before the point and those after it, and then gives zeros. */
static uint64_t digit_at(struct text whole, struct text fraction, size_t at) {
    if (at < whole.size)
        return (uint64_t)(whole.bytes[at] - '0');
    return at - whole.size < fraction.size ? (uint64_t)(fraction.bytes[at - whole.size] - '0') : 0;
}

bool read_microseconds(struct text text, int64_t *nanoseconds) {
    bool negative = take(&text, '-');
    struct text whole = take_digits(&text), fraction = take(&text, '.') ? take_digits(&text) : TEXT("");
    int64_t exponent = 0;
    if (take(&text, 'e') || take(&text, 'E')) {
        take(&text, '+');
        if (!read_integer(text, &exponent) || exponent > MAX_EXPONENT || exponent < -MAX_EXPONENT)
            return false;
    } else if (text.size) {
        return false;
    }
    int64_t kept = (int64_t)whole.size + 3 + exponent;
    uint64_t value = 0;
    for (int64_t at = 0; at < kept; at++) {
        if (value > IMPORT_TIME_LIMIT / 10)
            return false;
        value = value * 10 + digit_at(whole, fraction, (size_t)at);
    }
    value += kept >= 0 && digit_at(whole, fraction, (size_t)kept) >= 5;
    *nanoseconds = negative ? -(int64_t)value : (int64_t)value;
    return (whole.size || fraction.size) && value <= IMPORT_TIME_LIMIT;
}

bool read_double(struct text text, double *number) {
    int64_t integer;
    if (read_integer(text, &integer)) {
        *number = (double)integer;
        return true;
    }
    char copy[MAX_DOUBLE_TEXT + 1], *end;
    if (!text.size || text.size > MAX_DOUBLE_TEXT)
        return false;
    memcpy(copy, text.bytes, text.size);
    copy[text.size] = '\0';
    *number = strtod(copy, &end);
    return end == copy + text.size;
}

bool read_number(struct text text, struct trace_event *argument) {
    int64_t integer;
    double real;
    if (read_integer(text, &integer)) {
        argument->kind = EVENT_ARG_INT;
        argument->operands[0] = (uint64_t)integer;
    } else if (read_natural(text, &argument->operands[0])) {
        argument->kind = EVENT_ARG_UINT;
    } else if (read_double(text, &real)) {
        argument->kind = EVENT_ARG_DOUBLE;
        memcpy(argument->operands, &real, sizeof real);
    } else {
        return false;
    }
    return true;
}
