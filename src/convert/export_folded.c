/* Folded stacks, for flame graphs: each call path and its self time in nanoseconds. */
#include <stdlib.h>

#include "analysis/call_tree.h"
#include "convert/export_stream.h"

/* The format has no escapes: a semicolon ends a frame, a line break ends the stack, and flamegraph.pl takes a last word
 * that is a number for a second count. */
static void make_frame(struct buffer *out, const void *context, uint32_t id) {
    const struct trace_name *name = &((const struct trace *)context)->names.items[id];
    size_t start = out->count;
    buffer_text(out, name->domain);
    buffer_text(out, *name->domain ? ":" : "");
    buffer_text(out, *name->name ? name->name : "(unnamed)");
    for (size_t i = start; i < out->count; i++)
        if (out->items[i] == ';')
            out->items[i] = ':';
        else if ((unsigned char)out->items[i] < ' ' || out->items[i] == 0x7f)
            out->items[i] = ' ';
    size_t last = out->count - 1;
    while (last > start && strchr("0123456789.", out->items[last]))
        last--;
    if (out->items[last] == ' ')
        out->items[last] = '_';
}

bool export_folded(struct export_job *job) {
    const struct trace *trace = job->filter->trace;
    struct call_tree tree = {.filter = job->filter};
    struct export_stream stream = {.job = job};
    struct snippets frames = {};
    ARRAY(uint32_t) path = {};
    bool whole = export_pair_events(job, call_tree_visitor(&tree));
    call_tree_flush(&tree);
    for (uint32_t leaf = 0; whole && leaf < tree.nodes.count; leaf++) {
        if (tree.nodes.items[leaf].totals.self == 0)
            continue;
        for (uint32_t node = leaf; node != NO_ROW; node = tree.nodes.items[node].parent)
            ARRAY_PUSH(path, trace->site_names.items[tree.nodes.items[node].key.site]);
        while (path.count) {
            buffer_snippet(&stream.buffer, &frames, path.items[--path.count], make_frame, trace);
            buffer_text(&stream.buffer, path.count ? ";" : " ");
        }
        buffer_unsigned(&stream.buffer, tree.nodes.items[leaf].totals.self);
        buffer_text(&stream.buffer, "\n");
        stream_pass_on(&stream);
    }
    free(path.items);
    snippets_free(&frames);
    call_tree_free(&tree);
    return stream_close(&stream, whole);
}
