#include "cli/check.h"
#include "cli/run_files.h"

#include "analysis/inspection.h"
#include "base/text_file.h"
#include "cli/progress.h"
#include "convert/chrome_import.h"
#include "os/os.h"
#include "trace/layout.h"

#include <errno.h>
#include <sys/stat.h>

/* A pipe can only be a summary, and is not looked into. Whatever is not text is for the trace reader to explain. */
static bool is_summary(const char *path, const struct stat *facts) {
    FILE *file = S_ISREG(facts->st_mode) ? fopen(path, "re") : nullptr;
    if (!file)
        return S_ISFIFO(facts->st_mode);
    char start[256];
    size_t size = fread(start, 1, sizeof start, file);
    fclose(file);
    return size && *start != *FILE_MAGIC &&
           (text_is_utf16(start, size) || (!memchr(start, '\0', size) && !chrome_import_recognises(path)));
}

int64_t modification_time(const struct stat *facts) {
    return facts->st_mtim.tv_sec * SECOND + facts->st_mtim.tv_nsec;
}

static void check_age(struct check *check, const char *path, int64_t recorded) {
    if (check->freshness && recorded < check->not_before)
        FINDINGS_FAIL(&check->findings, REASON_STALE, "%s is stale: it was recorded %s before %s", path,
                      format_duration(check->not_before - (recorded > 0 ? recorded : 0)).text, check->freshness);
}

static bool read_summaries(struct check *check, const char *const *paths, size_t count) {
    struct error error;
    for (size_t i = 0; i < count; i++) {
        if (!tracy_summary_add(&check->summary, paths[i], &error)) {
            FINDINGS_FAIL(&check->findings, REASON_BAD_CSV, "%s", error.message);
            return false;
        }
    }
    tracy_summary_evidence(&check->summary, &check->rules, &check->evidence);
    return true;
}

static bool inspect(struct check *check, struct error *error) {
    struct inspection inspection;
    evidence_init(&check->evidence, check->trace, &check->rules);
    struct visitor visitor = inspection_begin(&inspection, &check->evidence, &check->rules, check->for_init);
    visitor.progress = progress_begin("Reading") ? progress_of_walk : nullptr;
    bool whole = pair_events(check->trace, WHOLE_TRACE, &visitor, error);
    progress_end();
    inspection_finish(&inspection);
    return whole;
}

/* A trace's age is that of its recording, which copying it or restoring it from a cache does not change. */
static int64_t recording_time(const struct trace_file *file) {
    struct stat facts;
    if (trace_run_is_undated(&file->run) && stat(file->path, &facts) == 0)
        return modification_time(&facts);
    return file->run.wall_origin;
}

static bool read_traces(struct check *check, const char *const *paths, size_t count) {
    struct error error;
    check->trace = open_traces(paths, count, &error);
    if (!check->trace || !inspect(check, &error)) {
        FINDINGS_FAIL(&check->findings, REASON_DAMAGED_INPUT, "%s", error.message);
        return false;
    }
    for (size_t i = 0; i < check->trace->files.count; i++)
        check_age(check, trace_file_label(&check->trace->files.items[i]).text,
                  recording_time(&check->trace->files.items[i]));
    if (!check->command.words)
        findings_add_endings(&check->findings, check->trace);
    health_add(&check->health, check->trace);
    findings_add_losses(&check->findings, &check->health);
    return true;
}

bool check_read_input(struct check *check, const char *const *paths, size_t count) {
    struct findings *findings = &check->findings;
    size_t summaries = 0;
    for (size_t i = 0; i < count; i++) {
        struct stat facts;
        if (stat(paths[i], &facts) != 0) {
            FINDINGS_FAIL(findings, REASON_MISSING_INPUT, "%s: %s", paths[i], strerror(errno));
        } else if (S_ISREG(facts.st_mode) && !facts.st_size) {
            FINDINGS_FAIL(findings, REASON_EMPTY_INPUT, "%s: the file is empty", paths[i]);
        } else if (is_summary(paths[i], &facts)) {
            summaries++;
            check_age(check, paths[i], modification_time(&facts));
        }
    }
    if (findings->errors || !(summaries == count ? read_summaries : read_traces)(check, paths, count))
        return false;
    if (evidence_has_annotations(&check->evidence))
        return true;
    if (summaries)
        FINDINGS_FAIL(findings, REASON_NO_ANNOTATIONS, "%s has no zones: was the program built with TRACY_ENABLE?",
                      paths[0]);
    else if (check->trace->processes.count)
        FINDINGS_FAIL(findings, REASON_NO_ANNOTATIONS, "%s is empty: the program has Zoneline, but ran no annotation",
                      paths[0]);
    else if (!check->trace->truncated)
        FINDINGS_FAIL(findings, REASON_NO_ANNOTATIONS,
                      "%s is empty: no program that ran was built with annotations on (define ZONELINE_ENABLE, or link "
                      "zoneline::zoneline)",
                      paths[0]);
    return false;
}
