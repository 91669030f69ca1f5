#include "cli/record_functions.h"

#include <stdlib.h>

#include "base/units.h"
#include "cli/collectors.h"
#include "cli/plugin_path.h"
#include "cli/recorder.h"
#include "cli/terminal.h"
#include "writer/functions.h"

static int wanted;
static const char **chosen, **skipped, *least_duration;

const struct poptOption function_options[] = {
    {"functions", '\0', POPT_ARG_NONE, &wanted, 0, "also record each call in code built with -finstrument-functions",
     nullptr},
    {"only-function", '\0', POPT_ARG_ARGV, &chosen, 0, "keep only functions of this name; may be repeated", "PATTERN"},
    {"skip-function", '\0', POPT_ARG_ARGV, &skipped, 0, "leave out functions of this name; may be repeated", "PATTERN"},
    {"least-duration", '\0', POPT_ARG_STRING, &least_duration, 0, "leave out calls that are shorter", "TIME"},
    POPT_TABLEEND,
};

bool record_functions_wanted(void) {
    return wanted || chosen || skipped || least_duration;
}

static const struct symbols *load_symbols(void) {
    struct error error;
    const struct symbols *symbols = plugin_load(SYMBOLS_PLUGIN, SYMBOLS_ENTRY, &error);
    if (!symbols)
        complain("--functions: %s", error.message);
    return symbols;
}

static void add_patterns(struct functions *functions, const char *const *texts, bool skips) {
    for (; texts && *texts; texts++)
        ARRAY_PUSH(functions->patterns, (struct function_pattern){.text = *texts, .skips = skips});
}

int record_functions(const struct invocation *invocation, struct writer_settings settings, const char *output) {
    int64_t least = 0;
    struct error error;
    if (least_duration && !parse_duration(least_duration, &least, &error))
        return usage_error(invocation, "--least-duration: %s", error.message);
    const struct symbols *symbols = collector_inject(COLLECTOR_FUNCTIONS) ? load_symbols() : nullptr;
    if (!symbols)
        return RECORDER_FAILED;
    struct functions functions;
    functions_start(&functions, symbols);
    functions.least_duration = least;
    add_patterns(&functions, chosen, false);
    add_patterns(&functions, skipped, true);
    settings.functions = &functions;
    int status = recorder_launch(&settings, output, invocation->operands);
    functions_free(&functions);
    return status;
}
