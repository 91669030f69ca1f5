#include "cli/viewer.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/plugin_path.h"
#include "cli/run_files.h"
#include "cli/terminal.h"
#include "http/site.h"
#include "os/tools/launch.h"
#include "os/tools/tools.h"

/* JSON is imported once, not again for every report. */
static struct run_files files;

static struct trace *open_gathered(const char *const *, size_t, struct error *error) {
    return run_files_open(&files, error);
}

static const struct http_module *load_http(struct error *error) {
    const struct http_module *module = plugin_load(HTTP_MODULE_FILE, HTTP_MODULE_SYMBOL, error);
    if (!module)
        error_prefix(error, "cannot start the viewer");
    return module;
}

static void announce(const struct viewer_plan *plan, struct site *site, unsigned port) {
    char *url = memory_format("http://127.0.0.1:%u%s", port, site->token);
    char *ticket = memory_format("http://127.0.0.1:%u%s", port, site->ticket);
    if (plan->recorder < 0) {
        puts(url);
        fflush(stdout);
    } else {
        complain("the timeline is at %s", url);
    }
    bool opened = plan->open_browser && os_open_browser(ticket);
    if (!opened && zl_os_getenv("SSH_CONNECTION"))
        complain("to reach it from your own machine: ssh -N -L %u:127.0.0.1:%u %s", port, port, os_host_name());
    if (plan->recorder < 0 && isatty(STDERR_FILENO))
        complain("%s; Ctrl-C ends the viewer",
                 opened ? "opening it in your browser" : "open that address in a browser");
    free(ticket);
    free(url);
}

static bool listen_until_stopped(const struct viewer_plan *plan, struct site *site, struct error *error) {
    const struct http_module *http = load_http(error);
    if (!http || !site_prepare(site, error))
        return false;
    uint16_t port = plan->port;
    struct http_listener *listener = http->listen(&site->service, &port);
    if (!listener)
        return error_set(error, "cannot listen on port %u: %s", port, strerror(errno));
    announce(plan, site, port);
    os_await_stop(plan->recorder);
    api_interrupt(site->api);
    http->stop(listener);
    return true;
}

static bool serve_gathered(const struct viewer_plan *plan, struct error *error) {
    if (plan->base && files.paths.count > 1)
        return error_set(error, "--base compares one file; 'zoneline merge' makes one of several");
    os_defer_stop_signals();
    os_survive_failed_writes();
    struct api_source source = {plan->paths, plan->count, open_gathered, plan->base != nullptr};
    struct site site = {.api = api_open(&source, error)};
    if (!site.api)
        return false;
    path_list paths = {};
    for (size_t i = 0; i < files.paths.count; i++) {
        int import = files.imports.items[i];
        ARRAY_PUSH(paths, import >= 0 ? os_descriptor_path(import) : memory_format("%s", files.paths.items[i]));
        watched_files_add(&site.files, paths.items[i]);
    }
    site.reports = (struct report_inputs){(const char *const *)paths.items, paths.count, plan->base};
    bool served = listen_until_stopped(plan, &site, error);
    api_close(site.api);
    free(site.files.items);
    paths_free(&paths);
    return served;
}

bool viewer_serve(const struct viewer_plan *plan) {
    struct error error;
    os_hold_standard_descriptors();
    bool served = run_files_gather(&files, plan->paths, plan->count, &error) && serve_gathered(plan, &error);
    if (!served)
        complain("%s", error.message);
    run_files_free(&files);
    return served;
}
