#include "http/reports.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "http/responses.h"
#include "os/tools/launch.h"

#define MAX_ANSWER_MB 64
#define FILTERS " section name domain process thread host rank from to "

/* A request can name these options alone, so it cannot make a command read or write any other file. */
static const struct offer {
    const char *command, *options, *switches;
} offers[] = {
    {"info", " section ", ""},
    {"stats", FILTERS "by kind sort top depth histogram ", " tree list messages "},
    {"tasks", FILTERS "sort top id ", " list "},
    {"flows", FILTERS "top id ", " by-text "},
    {"locks", FILTERS, ""},
    {"memory", FILTERS, ""},
    {"diff", " section fail-above ignore per ", ""},
    {},
};

typedef ARRAY(char *) word_list;

static bool is_among(const char *name, const char *names) {
    char *word = memory_format(" %s ", name);
    bool found = !strchr(name, ' ') && strstr(names, word);
    free(word);
    return found;
}

/* Returns the name of a parameter that is not offered, or null. */
static const char *add_options(word_list *words, const struct offer *offer, const struct http_request *request) {
    for (size_t i = 0; i < request->parameter_count; i++) {
        const char *name = request->parameters[i].name, *value = request->parameters[i].value;
        if (is_among(name, offer->switches))
            ARRAY_PUSH(*words, memory_format("--%s", name));
        else if (is_among(name, offer->options))
            ARRAY_PUSH(*words, memory_format("--%s=%s%s", name, value, is_among(name, " from to ") ? "ns" : ""));
        else
            return name;
    }
    return nullptr;
}

/* A command's last complaint is the one that ended it. */
static const char *cause_in(char *errors) {
    static const char prefix[] = "zoneline: ";
    const char *cause = "the command ended without an answer";
    for (char *line; (line = strsep(&errors, "\n"));)
        if (strncmp(line, prefix, strlen(prefix)) == 0)
            cause = line + strlen(prefix);
    return cause;
}

static struct http_response run(char *const *words, int client) {
    struct os_capture capture;
    int error = os_capture_self(words, (size_t)MAX_ANSWER_MB << 20, client, &capture);
    struct http_response response;
    if (error == EFBIG)
        response =
            http_failure(HTTP_UNPROCESSABLE, "the answer is larger than %d MB; choose a shorter span", MAX_ANSWER_MB);
    else if (error)
        response = http_failure(HTTP_UNPROCESSABLE, "cannot run zoneline %s: %s", words[1], strerror(error));
    else if (!capture.size || (capture.status != 0 && capture.status != 1)) /* 1 is a verdict */
        response = http_failure(HTTP_UNPROCESSABLE, "%s", cause_in(capture.errors));
    else
        return http_json(HTTP_OK, capture.output, capture.size);
    free(capture.output);
    return response;
}

struct http_response http_report(const struct report_inputs *inputs, const char *command,
                                 const struct http_request *request) {
    const struct offer *offer = offers;
    while (offer->command && strcmp(offer->command, command) != 0)
        offer++;
    bool compares = strcmp(command, "diff") == 0;
    if (!offer->command || (compares && !inputs->base))
        return http_failure(HTTP_NOT_FOUND, compares ? "the viewer was started without --base" : "no such report");
    word_list words = {};
    ARRAY_PUSH(words, memory_format("zoneline"));
    ARRAY_PUSH(words, memory_format("%s", command));
    ARRAY_PUSH(words, memory_format("--format=json"));
    const char *unknown = add_options(&words, offer, request);
    ARRAY_PUSH(words, memory_format("--"));
    if (compares)
        ARRAY_PUSH(words, memory_format("%s", inputs->base));
    for (size_t i = 0; i < inputs->count; i++)
        ARRAY_PUSH(words, memory_format("%s", inputs->paths[i]));
    ARRAY_PUSH(words, nullptr);
    struct http_response response = unknown ? http_failure(HTTP_BAD_REQUEST, "%s takes no '%s'", command, unknown)
                                            : run(words.items, request->socket);
    for (size_t i = 0; i < words.count; i++)
        free(words.items[i]);
    free(words.items);
    return response;
}
