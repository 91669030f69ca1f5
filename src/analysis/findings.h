/* The outcome of a check: one finding for each demand, and for each thing that is wrong with the run itself. */
#ifndef ZONELINE_ANALYSIS_FINDINGS_H
#define ZONELINE_ANALYSIS_FINDINGS_H

#include "analysis/health.h"
#include "analysis/rules.h"

/* X(name, key). From the first of the second list on, nothing could be judged. */
/* clang-format off */
#define FAILURE_REASONS(X)                \
    X(MISSING, "missing")                 \
    X(NO_MATCH, "no_match")               \
    X(AMBIGUOUS_NAME, "ambiguous_name")   \
    X(NOT_ABSENT, "not_absent")           \
    X(WRONG_COUNT, "wrong_count")         \
    X(OVER_BUDGET, "over_budget")         \
    X(OUT_OF_BOUNDS, "out_of_bounds")     \
    X(WRONG_THREAD, "wrong_thread")       \
    X(WRONG_PARENT, "wrong_parent")       \
    X(NO_TEXT, "no_text")                 \
    X(WRONG_PHASES, "wrong_phases")       \
    X(UNFINISHED, "unfinished")           \
    X(LEAKED, "leaked")                   \
    X(MISTAKES, "mistakes")               \
    X(PARTIAL_TRACE, "partial_trace")     \
    X(TRUNCATED, "truncated")             \
    X(MISSING_RANKS, "missing_ranks")     \
    X(LOST_EVENTS, "lost_events")         \
    X(STALE, "stale")                     \
    X(NO_ANNOTATIONS, "no_annotations")   \
    X(CANNOT_START, "cannot_start")       \
    X(COMMAND_FAILED, "command_failed")   \
    X(CRASHED, "crashed")                 \
    X(TIMED_OUT, "timed_out")

#define ERROR_REASONS(X)                  \
    X(NO_RULES, "no_rules")               \
    X(BAD_RULES, "bad_rules")             \
    X(MISSING_INPUT, "missing_input")     \
    X(EMPTY_INPUT, "empty_input")         \
    X(DAMAGED_INPUT, "damaged_input")     \
    X(BAD_CSV, "bad_csv")                 \
    X(NOT_IN_CSV, "not_in_csv")           \
    X(CANNOT_RECORD, "cannot_record")
/* clang-format on */

#define REASON_ENUMERATOR(name, key) REASON_##name,
enum reason { REASON_NONE, FAILURE_REASONS(REASON_ENUMERATOR) ERROR_REASONS(REASON_ENUMERATOR) REASONS };

/* Null for REASON_NONE, which is a pass. */
extern const char *const reason_keys[REASONS];

static inline bool reason_is_error(enum reason reason) {
    return reason >= REASON_NO_RULES;
}

struct finding {
    enum reason reason;
    const struct rule *rule; /* both null for the run itself */
    const struct demand *demand;
    char *message;
};

/* All zeros is empty. The rules must outlive it. */
struct findings {
    ARRAY(struct finding) list;
    size_t failures, errors;
};

/* Takes over the message. */
void findings_add(struct findings *findings, struct finding finding);
/* Adds one about the run itself. */
#define FINDINGS_FAIL(findings, why, ...) \
    findings_add(findings, (struct finding){.reason = (why), .message = memory_format(__VA_ARGS__)})
void findings_free(struct findings *findings);

/* Truncation and every kind of loss. */
void findings_add_losses(struct findings *findings, const struct health *health);
/* A program that the trace shows to have failed. */
void findings_add_endings(struct findings *findings, const struct trace *trace);

#endif
