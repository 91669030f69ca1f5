#include "base/suggestion.h"
#include "base/units.h"
#include "random.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

struct refusal {
    const char *text, *cause;
};

static void assert_refused(bool parsed, const struct error *error, struct refusal refusal) {
    if (parsed || !strstr(error->message, refusal.cause) || !strstr(error->message, refusal.text))
        fail_msg("'%s' gave: %s", refusal.text, parsed ? "no error" : error->message);
}

static void durations_as_people_type_them(void **) {
    static const struct {
        const char *text;
        int64_t nanoseconds;
    } cases[] = {
        {"5ms", 5000000},
        {" 5 MS\r\n", 5000000},
        {"5\u00a0ms", 5000000},
        {"1.5s", 1500000000},
        {".5 seconds", 500000000},
        {"5 \u00b5s", 5000},
        {"5\u03bcs", 5000},
        {"+5us", 5000},
        {"0", 0},
        {"010ns", 10},
        {"1h30m", 5400000000000},
        {"1 min 0.25 s", 60250000000},
        {"2d", 172800000000000},
        {"9223372036.854775807s", INT64_MAX},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct error error;
        int64_t nanoseconds = -1;
        assert_true(parse_duration(cases[i].text, &nanoseconds, &error));
        assert_int_equal(nanoseconds, cases[i].nanoseconds);
    }
}

static void bad_durations(void **) {
    static const struct refusal cases[] = {
        {"", "empty"},
        {"5", "needs a unit"},
        {"5 parsecs", "unknown unit 'parsecs'"},
        {"-5ms", "negative"},
        {"1,5s", "comma"},
        {"1.5ns", "finer than a nanosecond"},
        {"fast", "expected a number"},
        {"5ms 5s", "large to small"},
        {"1 000 ms", "needs a unit"},
        {"9223372036.854775808s", "292 years"},
        {"999999999999999999999999d", "292 years"},
        {"99999999999999999999999999999999999999999s", "too many digits"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct error error;
        assert_refused(parse_duration(cases[i].text, &(int64_t){}, &error), &error, cases[i]);
    }
}

static void sizes(void **) {
    static const struct {
        const char *text;
        uint64_t bytes;
    } cases[] = {{"4096", 4096},     {"64M", 64 << 20}, {"64MiB", 64 << 20}, {"64 mb", 64000000},
                 {"1.5g", 3U << 29}, {"12 bytes", 12},  {"0.1K", 102}};
    static const struct refusal refusals[] = {
        {"64X", "unknown unit 'X'"}, {"1.5", "fraction"}, {"99999999T", "too large"}, {"1M 2K", "unexpected '2K'"}};
    struct error error;
    uint64_t bytes = 0;
    for (size_t i = 0; i < COUNT(cases); i++) {
        assert_true(parse_size(cases[i].text, &bytes, &error));
        assert_int_equal(bytes, cases[i].bytes);
    }
    for (size_t i = 0; i < COUNT(refusals); i++)
        assert_refused(parse_size(refusals[i].text, &bytes, &error), &error, refusals[i]);
}

static void percentages_and_counts(void **) {
    struct error error;
    double fraction = 0;
    assert_true(parse_percentage("10%", &fraction, &error) && fraction == 0.1);
    assert_true(parse_percentage(" 2.5 % ", &fraction, &error) && fraction == 0.025);
    assert_refused(parse_percentage("0.1", &fraction, &error), &error, (struct refusal){"0.1", "must end in %"});
    uint64_t count = 0;
    assert_true(parse_count("18446744073709551615", &count, &error) && count == UINT64_MAX);
    static const struct refusal refusals[] = {
        {"18446744073709551616", "too large"}, {"1.000", "decimal point"}, {"1,000", "comma"}, {"5k", "unexpected"}};
    for (size_t i = 0; i < COUNT(refusals); i++)
        assert_refused(parse_count(refusals[i].text, &count, &error), &error, refusals[i]);
}

#define assert_text(formatted, expected)            \
    do {                                            \
        struct unit_text result = (formatted);      \
        assert_string_equal(result.text, expected); \
    } while (0)

static void formatting(void **) {
    assert_text(format_duration(0), "0 ns");
    assert_text(format_duration(999), "999 ns");
    assert_text(format_duration(9996), "10.0 \u00b5s");
    assert_text(format_duration(999600), "1.00 ms");
    assert_text(format_duration(-1234567), "-1.23 ms");
    assert_text(format_duration(3600000000000), "60.0 min");
    assert_text(format_size(64 << 20), "64.0 MiB");
    assert_text(format_count(UINT64_MAX), "18,446,744,073,709,551,615");
    assert_text(format_counted(1, "zone", "zones"), "1 zone");
    assert_text(format_percentage(0.125), "12.5%");
    assert_text(format_time(-1000000007), "-1.000000007 s");
    assert_text(format_exact(0.1), "0.1");
    assert_text(format_exact(0.1 + 0.2), "0.30000000000000004");
    assert_text(format_exact(-300), "-300");
}

static void what_is_shown_can_be_typed(void **) {
    uint64_t seed = 1;
    for (int i = 0; i < 20000; i++) {
        int64_t value = (int64_t)(random_next(&seed) >> (2 + i % 62)), parsed = 0;
        struct error error;
        struct unit_text exact = format_time(value), rounded = format_duration(value);
        assert_true(parse_duration(exact.text, &parsed, &error));
        assert_int_equal(parsed, value);
        assert_true(parse_duration(rounded.text, &parsed, &error));
        assert_true(llabs(parsed - value) <= value / 190);
    }
}

static const char *suggest(const char *typed) {
    static const char *const names[] = {"", "stats", "start", "info", "Parser::parse_header"};
    struct suggestion suggestion = {.typed = typed};
    for (size_t i = 0; i < COUNT(names); i++)
        suggestion_offer(&suggestion, names[i]);
    return suggestion.best ? suggestion.best : "none";
}

static void near_names(void **) {
    assert_string_equal(suggest("stas"), "stats");
    assert_string_equal(suggest("IFNO"), "info");
    assert_string_equal(suggest("parse_header"), "Parser::parse_header");
    assert_string_equal(suggest("x"), "none");
    assert_string_equal(suggest("memory"), "none");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(durations_as_people_type_them),
        cmocka_unit_test(bad_durations),
        cmocka_unit_test(sizes),
        cmocka_unit_test(percentages_and_counts),
        cmocka_unit_test(formatting),
        cmocka_unit_test(what_is_shown_can_be_typed),
        cmocka_unit_test(near_names),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
