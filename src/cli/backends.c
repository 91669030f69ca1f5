/* Plugins are only looked for, never loaded: Tracy's client would start and open its port. */
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "cli/command.h"
#include "cli/report.h"
#include "os/os.h"
#include "wire/plugins.h"

static struct report_request request;

static const struct poptOption options[] = {REPORT_OPTIONS(request, "table|csv|json"), POPT_TABLEEND};

static const struct column columns[] = {
    {.key = "name", .title = "Backend", .type = COLUMN_TEXT},
    {.key = "available", .title = "Available", .type = COLUMN_VALUE},
    {.key = "plugin", .title = "Plugin", .type = COLUMN_TEXT, .if_used = true, .spare = 1},
    {.key = "needs", .title = "Needs", .type = COLUMN_TEXT, .if_used = true},
};

static const struct bridge {
    const char *name, *needs;
} bridges[] = {
#define BRIDGE(name, needs) {name, needs},
    BRIDGES(BRIDGE)};

/* Adds the folder's plugins. Its name is escaped, because it is no pattern. */
static void find_in(const char *folder, const char *below, glob_t *found) {
    char path[2 * PATH_MAX], real[PATH_MAX], pattern[2 * PATH_MAX + 32], *at = pattern;
    snprintf(path, sizeof path, "%s%s", folder, below);
    if (!realpath(path, real))
        return;
    for (const char *letter = real; *letter; letter++) {
        if (strchr("*?[\\", *letter))
            *at++ = '\\';
        *at++ = *letter;
    }
    snprintf(at, 32, "/" BACKEND_PREFIX "?*.so");
    glob(pattern, found->gl_pathv ? GLOB_APPEND : 0, nullptr, found);
}

static struct cell name_in(const char *path) {
    const char *name = strrchr(path, '/') + strlen("/" BACKEND_PREFIX);
    return cell_bytes(name, strlen(name) - strlen(".so"));
}

static const char *first_named(const glob_t *found, struct cell name) {
    for (size_t i = 0; i < found->gl_pathc; i++) {
        struct cell other = name_in(found->gl_pathv[i]);
        if (other.size == name.size && memcmp(other.text, name.text, name.size) == 0)
            return found->gl_pathv[i];
    }
    return nullptr;
}

static bool is_bridge(const glob_t *found, const char *path) {
    for (size_t i = 0; i < sizeof bridges / sizeof *bridges; i++)
        if (first_named(found, cell_text(bridges[i].name)) == path)
            return true;
    return false;
}

static void list(struct report *report, const glob_t *found) {
    for (size_t i = 0; i < sizeof bridges / sizeof *bridges; i++) {
        struct cell name = cell_text(bridges[i].name);
        const char *path = first_named(found, name);
        report_row(report, (struct cell[]){name, cell_bool(path), cell_text(path),
                                           cell_text(path ? nullptr : bridges[i].needs)});
    }
    for (size_t i = 0; i < found->gl_pathc; i++) {
        const char *path = found->gl_pathv[i];
        if (first_named(found, name_in(path)) == path && !is_bridge(found, path))
            report_row(report, (struct cell[]){name_in(path), cell_bool(true), cell_text(path), cell_null()});
    }
}

static int run(const struct invocation *invocation) {
    if (invocation->operand_count)
        return usage_error(invocation, "it takes no operand");
    struct error error;
    static const char *const sections[] = {"backends", nullptr};
    struct report *report = report_create(&request, sections, &error);
    if (!report)
        return usage_error(invocation, "%s", error.message);

    glob_t found = {};
    char folder[PATH_MAX];
    const char *chosen = zl_os_getenv("ZONELINE_PLUGINS");
    if (chosen)
        find_in(chosen, "", &found);
    if (zl_os_module_folder(folder, sizeof folder)) {
        find_in(folder, "/../lib/zoneline", &found);
        find_in(folder, "/" ZONELINE_PLUGINS_FROM_BIN, &found);
    }
    report_begin(report, &(struct health){});
    report_section(report, &(struct section){.key = "backends", COLUMNS(columns)});
    list(report, &found);
    report_finish(report);
    report_destroy(report);
    globfree(&found);
    return STATUS_OK;
}

const struct command backends_command = {
    .name = "backends",
    .summary = "List the profilers that annotations can be sent to",
    .usage = "[OPTION]...",
    .description = "Name any of them in ZONELINE_BACKENDS. The list is of the plugins in Zoneline's\n"
                   "own folder and in the one that ZONELINE_PLUGINS names.",
    .options = options,
    .examples =
        (const struct example[]){
            {"See what is there", "zoneline backends"},
            {"Watch a program in Tracy", "ZONELINE_BACKENDS=tracy ./app"},
            {nullptr, nullptr},
        },
    .run = run,
};
