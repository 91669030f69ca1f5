/* Quantities as people type and read them. A parser's error quotes the text and names the cause. */
#ifndef ZONELINE_BASE_UNITS_H
#define ZONELINE_BASE_UNITS_H

#include "base/error.h"

#include <stdint.h>

/* `5ms`, `5 µs`, `1.5 seconds`, `1h30m`, exact to the nanosecond. Only 0 needs no unit. */
bool parse_duration(const char *text, int64_t *nanoseconds, struct error *error);
/* `4096`, `64M`, `1.5 GiB`. As in coreutils, M and MiB are 2^20 bytes and MB is 10^6. */
bool parse_size(const char *text, uint64_t *bytes, struct error *error);
/* `10%` gives 0.1. The sign is required, as `0.1` alone could mean either. */
bool parse_percentage(const char *text, double *fraction, struct error *error);
/* A whole decimal number, from 0. */
bool parse_count(const char *text, uint64_t *count, struct error *error);

struct unit_text {
    char text[64];
};

/* Three significant digits: `1.23 ms`, `64.0 MiB`. */
struct unit_text format_duration(int64_t nanoseconds);
struct unit_text format_size(uint64_t bytes);
/* `12.5%` */
struct unit_text format_percentage(double fraction);
/* `1,234,567` */
struct unit_text format_count(uint64_t count);
/* `1 zone`, `2 zones` */
struct unit_text format_counted(uint64_t count, const char *one, const char *several);
/* The shortest decimal that reads back as the same number. */
struct unit_text format_exact(double number);
/* A moment, with every digit: `1.000250000 s` */
struct unit_text format_time(int64_t nanoseconds);

#endif
