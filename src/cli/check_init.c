/* The rules in force are those that a rerun on a busy machine still meets. Counts and times are offered as comments. */
#include "cli/check.h"

#include "cli/terminal.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

#define LONGEST_PLAIN_KEY 160 /* YAML allows 1024 characters, and an escape takes six */
#define HEADROOM 2

/* One name or pattern, and the first subject that has it. */
struct entry {
    char *name;
    bool pattern, shared;
    const struct subject *subject;
};

typedef ARRAY(struct entry) entry_list;

static void write_quoted(FILE *out, const char *text) {
    fputc('"', out);
    for (const char *end = text + strlen(text); text < end;) {
        int32_t character;
        size_t size = terminal_next(text, end, &character);
        if (terminal_is_control(character) || character == 0xfeff || character == 0xfffe || character == 0xffff)
            fprintf(out, "\\u%04x", (unsigned)character);
        else
            fprintf(out, "%s%.*s", character == '"' || character == '\\' ? "\\" : "", (int)size, text);
        text += size;
    }
    fputc('"', out);
}

static void write_key(FILE *out, const char *name) {
    bool plain = isalpha((unsigned char)*name) && name[strlen(name) - 1] != ' ';
    for (const char *at = name; *at; at++)
        plain &= isalnum((unsigned char)*at) || strchr(" _-./", *at);
    bool is_long = strlen(name) > LONGEST_PLAIN_KEY;
    fputs(is_long ? "  ? " : "  ", out);
    if (plain)
        fputs(name, out);
    else
        write_quoted(out, name);
    fputs(is_long ? "\n  :\n" : ":\n", out);
}

/* The size of the number at that place in a name, if it may well differ in the next run. Any may in a thread's name;
 * elsewhere only one that is long and stands alone, like a pid, a port or an address. */
static size_t varying_size(const char *name, const char *at, bool thread) {
    if (!isdigit((unsigned char)*at))
        return 0;
    if (thread)
        return strspn(at, "0123456789");
    size_t size = strspn(at, "0123456789abcdefABCDEFx");
    return size >= 3 && !isalnum((unsigned char)at[size]) && (at == name || !isalnum((unsigned char)at[-1])) ? size : 0;
}

static struct entry generalise(const char *name, bool thread) {
    struct entry entry = {.name = memory_zeroed(2 * strlen(name) + 1, 1)};
    char *out = entry.name;
    bool has_word = false;
    for (const char *at = name; *at;) {
        size_t varying = varying_size(name, at, thread);
        entry.pattern |= varying > 0;
        has_word |= !varying;
        if (!varying && strchr("*?[\\", *at))
            *out++ = '\\';
        *out++ = varying ? '*' : *at;
        at += varying ? varying : 1;
    }
    entry.pattern &= has_word;
    if (!entry.pattern)
        memcpy(entry.name, name, strlen(name) + 1);
    return entry;
}

static int by_name(const void *first, const void *second) {
    const struct entry *a = first, *b = second;
    return strcmp(a->name, b->name);
}

/* Sorts them, and keeps one of each name. */
static void settle(entry_list *entries) {
    ARRAY_SORT(*entries, by_name);
    size_t kept = 0;
    for (size_t i = 0; i < entries->count; i++) {
        struct entry *entry = &entries->items[i];
        if (kept && by_name(entry, &entries->items[kept - 1]) == 0) {
            entries->items[kept - 1].shared = true;
            free(entry->name);
        } else {
            entries->items[kept++] = *entry;
        }
    }
    entries->count = kept;
}

static bool sounds_like_waiting(const char *name) {
    static const char *const words[] = {"wait", "idle", "steal", "retry", "spin", "blocked", "contend", "backoff"};
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        if (strcasestr(name, words[i]))
            return true;
    return false;
}

static void offer_budget(FILE *out, const char *key, double nanoseconds) {
    const double longest = 1e18;
    double budget = nanoseconds * HEADROOM + 1;
    fprintf(out, "    # %s: %s\n", key, format_duration((int64_t)(budget < longest ? budget : longest)).text);
}

static void offer_figures(FILE *out, const struct evidence *evidence, const struct subject *subject) {
    const struct point_totals *points = subject->points;
    if (subject->kind != ROW_PLOT)
        fprintf(out, "    # count: %" PRIu64 "\n", points ? points->count : subject->spans->wall.count);
    if (points && points->finite)
        fprintf(out, "    # min: %s\n    # max: %s\n", format_exact(points->min).text, format_exact(points->max).text);
    if (!points)
        offer_budget(out, "mean", span_totals_measure(subject->spans, MEASURE_MEAN));
    if (!points && !evidence->is_summary)
        offer_budget(out, "p99", span_totals_measure(subject->spans, MEASURE_P99));
}

static void write_section(FILE *out, const struct evidence *evidence, enum topic topic, entry_list *entries,
                          bool concurrent) {
    settle(entries);
    if (entries->count)
        fprintf(out, "\n%ss:\n", topic_names[topic]);
    for (size_t i = 0; i < entries->count; i++) {
        const struct entry *entry = &entries->items[i];
        write_key(out, entry->name);
        if (entry->subject && (entry->pattern || strpbrk(entry->name, "*?")))
            fprintf(out, "    pattern: %s\n", entry->pattern ? "true" : "false");
        if (entry->subject && concurrent && sounds_like_waiting(entry->name))
            fputs("    min_count: 0 # by its name, it depends on how threads are scheduled\n", out);
        else if (entry->subject && !entry->pattern && !entry->shared)
            offer_figures(out, evidence, entry->subject);
        free(entry->name);
    }
    entries->count = 0;
}

void check_write_rules(FILE *out, const struct evidence *evidence, const struct health *health) {
    const struct trace *trace = evidence->trace;
    fputs("# Rules for `zoneline check --rules`. Each name must occur at least once: delete those that need not.\n"
          "# The comments offer this run's counts and bounds, and twice its times.\n",
          out);
    if (health->wrapped || health->sample_rate > 1)
        fputs("\nallow_partial: true # the run was sampled, or its flight recorder wrapped\n", out);
    if (!evidence->is_summary && !(evidence->unfinished && evidence->mistakes))
        fprintf(out, "\n%s%s", evidence->unfinished ? "" : "unfinished: 0\n",
                evidence->mistakes ? "" : "mistakes: 0\n");
    if (evidence->memory.allocated.blocks && !evidence->memory.unfreed.blocks)
        fputs("leaked: 0\n", out);
    entry_list entries = {};
    size_t threads = 0;
    for (uint32_t track = 0; track < trace->tracks.count; track++) {
        threads += !track_is_usage(trace, track);
        if (*trace->tracks.items[track].name)
            ARRAY_PUSH(entries, generalise(trace->tracks.items[track].name, true));
    }
    write_section(out, evidence, TOPIC_THREAD, &entries, false);
    for (enum topic topic = TOPIC_ZONE; topic <= TOPIC_PLOT; topic++) {
        for (size_t i = 0; i < evidence->subjects.count; i++) {
            const struct subject *subject = &evidence->subjects.items[i];
            if (subject_topic(subject) != topic || subject_is_usage(evidence, subject) ||
                (subject->spans && !subject->spans->wall.count))
                continue;
            struct entry entry = generalise(subject_name(evidence, subject)->name, false);
            entry.subject = subject;
            ARRAY_PUSH(entries, entry);
        }
        write_section(out, evidence, topic, &entries, threads > 1);
    }
    free(entries.items);
}
