#include "cli/origin.h"

#include <inttypes.h>
#include <stdio.h>

struct cell *name_cells(struct cell *cells, const struct trace *trace, uint32_t site) {
    *cells++ = cell_text(trace->sites.items[site].name);
    *cells++ = cell_text(trace->sites.items[site].domain);
    return cells;
}

struct cell *zone_cells(struct cell *cells, const struct trace *trace, uint32_t site) {
    *cells++ = cell_if(site, cell_text(trace->sites.items[site].name));
    *cells++ = cell_text(site ? trace->sites.items[site].name : "(no zone)");
    *cells++ = cell_if(site, cell_text(trace->sites.items[site].domain));
    return cells;
}

static struct cell label(char *text, size_t size, const char *name, int64_t id) {
    snprintf(text, size, *name ? "%.64s (%" PRId64 ")" : "%s%" PRId64, name, id);
    return cell_text(text);
}

/* Pids repeat from host to host. */
static struct cell process_label(const struct trace *trace, uint32_t process, struct origin_text *text) {
    const struct trace_process *described = &trace->processes.items[process];
    char *out = text->process;
    if (described->rank >= 0 && trace->process_ranks.items[process] == process)
        snprintf(out, sizeof text->process, "%.64s (rank %d)", described->name, described->rank);
    else if (trace->host_count > 1)
        snprintf(out, sizeof text->process, "%.64s (%" PRId64 " on %.64s)", described->name, described->pid,
                 described->host);
    else
        label(out, sizeof text->process, described->name, described->pid);
    return cell_text(out + (*out == ' '));
}

struct cell *process_cells(struct cell *cells, const struct trace *trace, uint32_t process, struct origin_text *text) {
    const struct trace_process *described = &trace->processes.items[process];
    *cells++ = cell_signed(described->pid);
    *cells++ = cell_text(described->name);
    *cells++ = cell_text(described->host);
    *cells++ = cell_if(described->rank >= 0, cell_signed(described->rank));
    *cells++ = trace->processes.count > 1 ? process_label(trace, process, text) : cell_null();
    return cells;
}

struct cell *thread_cells(struct cell *cells, const struct trace *trace, uint32_t track, struct origin_text *text) {
    const struct trace_track *described = &trace->tracks.items[track];
    cells = process_cells(cells, trace, described->process, text);
    *cells++ = cell_signed(described->tid);
    *cells++ = cell_text(described->name);
    *cells++ = label(text->thread, sizeof text->thread, described->name, described->tid);
    return cells;
}

struct cell *source_cells(struct cell *cells, const struct trace *trace, uint32_t site, struct origin_text *text) {
    const struct trace_site *described = &trace->sites.items[site];
    const char *slash = strrchr(described->file, '/');
    snprintf(text->source, sizeof text->source, "%.128s:%u", slash ? slash + 1 : described->file, described->line);
    *cells++ = cell_text(described->file);
    *cells++ = cell_if(described->line, cell_unsigned(described->line));
    *cells++ = cell_text(described->function);
    *cells++ = cell_if(*described->file, cell_text(text->source));
    return cells;
}

void hide_columns(struct column *columns, size_t count) {
    for (size_t i = 0; i < count; i++)
        columns[i].key = columns[i].title = nullptr;
}
