#include "analysis/rule_keys.h"

#include "base/suggestion.h"
#include "base/units.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum {
    ZONE = 1 << TOPIC_ZONE,
    FRAME = 1 << TOPIC_FRAME,
    PLOT = 1 << TOPIC_PLOT,
    FLOW = 1 << TOPIC_FLOW,
    RUN = 1 << TOPIC_RUN,
    TIMED = ZONE | FRAME | FLOW,
    NAMED = TIMED | PLOT | 1 << TOPIC_MARK,
    COUNTED = NAMED | 1 << TOPIC_THREAD,
};

static const struct rule_key keys[] = {
    {"zones", RUN, FORM_SECTION, .section = TOPIC_ZONE},
    {"frames", RUN, FORM_SECTION, .section = TOPIC_FRAME},
    {"marks", RUN, FORM_SECTION, .section = TOPIC_MARK},
    {"plots", RUN, FORM_SECTION, .section = TOPIC_PLOT},
    {"flows", RUN, FORM_SECTION, .section = TOPIC_FLOW},
    {"threads", RUN, FORM_SECTION, .section = TOPIC_THREAD},
    {"count", COUNTED, FORM_COUNT, .kind = DEMAND_COUNT},
    {"min_count", COUNTED, FORM_COUNT, .kind = DEMAND_MIN_COUNT},
    {"max_count", COUNTED, FORM_COUNT, .kind = DEMAND_MAX_COUNT},
    {"absent", COUNTED, FORM_ABSENT, .kind = DEMAND_COUNT},
    {"total", ZONE | FRAME, FORM_DURATION, .kind = DEMAND_TOTAL},
    {"self", ZONE, FORM_DURATION, .kind = DEMAND_SELF},
    {"active", ZONE, FORM_DURATION, .kind = DEMAND_ACTIVE},
    {"mean", TIMED, FORM_DURATION, .kind = DEMAND_MEAN},
    {"max", TIMED, FORM_DURATION, .kind = DEMAND_MAX},
    {"p99", TIMED, FORM_DURATION, .kind = DEMAND_PERCENTILE}, /* stands for any percentile */
    {"min", PLOT, FORM_REAL, .kind = DEMAND_LOWEST},
    {"max", PLOT, FORM_REAL, .kind = DEMAND_HIGHEST},
    {"threads", ZONE, FORM_NAMES, .kind = DEMAND_THREADS},
    {"inside", ZONE, FORM_NAMES, .kind = DEMAND_INSIDE},
    {"text", ZONE, FORM_TEXT, .kind = DEMAND_TEXT},
    {"phases", FLOW, FORM_NAMES, .kind = DEMAND_PHASES},
    {"unfinished", ZONE | FLOW | RUN, FORM_COUNT, .kind = DEMAND_UNFINISHED},
    {"leaked", RUN, FORM_SIZE, .kind = DEMAND_LEAKED},
    {"mistakes", RUN, FORM_COUNT, .kind = DEMAND_MISTAKES},
    {"domain", NAMED, .form = FORM_DOMAIN},
    {"pattern", NAMED, .form = FORM_PATTERN},
    {"allow_partial", RUN, .form = FORM_PARTIAL},
    {},
};

static bool is_same_key(const char *a, const char *b) {
    for (;; a++, b++) {
        a += strspn(a, " _-");
        b += strspn(b, " _-");
        if (!*a || tolower((unsigned char)*a) != tolower((unsigned char)*b))
            return !*a && !*b;
    }
}

static bool is_percentile(const char *typed, double *percent) {
    if (tolower((unsigned char)*typed) != 'p' || typed[1 + strspn(typed + 1, "0123456789.")])
        return false;
    char *end;
    *percent = strtod(typed + 1, &end);
    return !*end && *percent > 0 && *percent <= 100;
}

static void explain_unknown(enum topic topic, const char *typed, struct error *error) {
    struct suggestion suggestion = {.typed = typed};
    char known[256] = "";
    for (const struct rule_key *key = keys; key->name; key++) {
        if (key->topics >> topic & 1) {
            suggestion_offer(&suggestion, key->name);
            snprintf(known + strlen(known), sizeof known - strlen(known), "%s%s", *known ? ", " : "", key->name);
        }
    }
    if (strpbrk(typed, ":="))
        error_set(error, "unknown key '%.80s'; write a key, a colon, a space and then the value", typed);
    else if (suggestion.best)
        error_set(error, "unknown key '%.80s'; did you mean '%s'?", typed, suggestion.best);
    else
        error_set(error, "unknown key '%.80s'; a %s takes %s", typed,
                  topic == TOPIC_RUN ? "rules file" : topic_names[topic], known);
}

const struct rule_key *rule_key_find(enum topic topic, const char *typed, struct demand *demand, struct error *error) {
    for (const struct rule_key *key = keys; key->name; key++) {
        bool percentile = key->kind == DEMAND_PERCENTILE;
        if (!(key->topics >> topic & 1) ||
            !(percentile ? is_percentile(typed, &demand->real) : is_same_key(typed, key->name)))
            continue;
        demand->kind = key->kind;
        if (percentile)
            snprintf(demand->key, sizeof demand->key, "p%.10g", demand->real);
        else
            snprintf(demand->key, sizeof demand->key, "%s", key->name);
        return key;
    }
    explain_unknown(topic, typed, error);
    return nullptr;
}

bool rule_key_read_truth(const char *text, bool *truth, struct error *error) {
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on"};
    for (size_t i = 0; i < sizeof words / sizeof *words; i++) {
        if (strcasecmp(text, words[i]) == 0) {
            *truth = i % 2;
            return true;
        }
    }
    return error_set(error, "'%.80s' is neither true nor false", text);
}

static bool read_real(const char *text, double *real, struct error *error) {
    char *end;
    *real = strtod(text, &end);
    return (end != text && !end[strspn(end, " ")] && isfinite(*real)) ||
           error_set(error, "'%.80s' is not a plain number, such as -2.5 or 1e6", text);
}

bool rule_key_read_limit(const struct rule_key *key, const char *text, struct demand *demand, struct error *error) {
    if (key->form == FORM_REAL)
        return read_real(text, &demand->real, error);
    if (key->form == FORM_DURATION) {
        int64_t nanoseconds = 0;
        bool read = parse_duration(text, &nanoseconds, error);
        demand->limit = (uint64_t)nanoseconds;
        return read;
    }
    if (strcasecmp(text, "none") == 0)
        text = "0";
    return key->form == FORM_SIZE ? parse_size(text, &demand->limit, error) : parse_count(text, &demand->limit, error);
}
