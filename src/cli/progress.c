#include "cli/progress.h"

#include "cli/terminal.h"
#include "os/os.h"

#include <stdio.h>
#include <unistd.h>

#define QUIET_SECONDS 0.5
#define REDRAW_SECONDS 0.1
#define BAR_WIDTH 24

static struct {
    const char *label; /* null while there is no bar */
    double began, next_draw;
    int drawn; /* columns */
} bar;

static double now(void) {
    return (double)zl_os_monotonic() / SECOND;
}

bool progress_begin(const char *label) {
    bar.label = terminal_columns(STDERR_FILENO) >= 60 ? label : nullptr;
    bar.began = now();
    bar.next_draw = bar.began + QUIET_SECONDS;
    return bar.label;
}

void progress_show(uint64_t done, uint64_t total) {
    double time = now();
    if (!bar.label || time < bar.next_draw || !done || done > total)
        return;
    bar.next_draw = time + REDRAW_SECONDS;
    double fraction = (double)done / (double)total, left = (time - bar.began) * (1 - fraction) / fraction;
    char line[128];
    snprintf(line, sizeof line, "%s [%-*.*s] %3.0f%%  %.0f s left", bar.label, BAR_WIDTH, (int)(fraction * BAR_WIDTH),
             "########################", fraction * 100, left + 0.5);
    bar.drawn = fprintf(stderr, "\r%-*s", bar.drawn, line) - 1;
}

void progress_of_walk(void *, uint64_t done, uint64_t total) {
    progress_show(done, total);
}

void progress_end(void) {
    if (bar.drawn > 0)
        fprintf(stderr, "\r%*s\r", bar.drawn, "");
    bar.label = nullptr;
    bar.drawn = 0;
}
