/* The keys of a rules file: where each may stand, and what its value is. */
#ifndef ZONELINE_ANALYSIS_RULE_KEYS_H
#define ZONELINE_ANALYSIS_RULE_KEYS_H

#include "analysis/rules.h"

enum key_form {
    /* These make a demand. */
    FORM_COUNT,
    FORM_DURATION,
    FORM_SIZE,
    FORM_REAL,
    FORM_NAMES,
    FORM_TEXT,
    FORM_ABSENT,
    /* These do not. */
    FORM_DOMAIN,
    FORM_PATTERN,
    FORM_PARTIAL,
    FORM_SECTION,
};

struct rule_key {
    const char *name;
    unsigned topics; /* a bit for each in whose rules it may stand */
    enum key_form form;
    enum demand_kind kind;
    enum topic section;
};

/* Ignores letter case, spaces, hyphens and underscores. Fills in the demand's kind, key and percent. */
const struct rule_key *rule_key_find(enum topic topic, const char *typed, struct demand *demand, struct error *error);

/* For the first four forms. */
bool rule_key_read_limit(const struct rule_key *key, const char *text, struct demand *demand, struct error *error);
/* Takes `true`, `yes` and `on`, and their opposites. */
bool rule_key_read_truth(const char *text, bool *truth, struct error *error);

#endif
