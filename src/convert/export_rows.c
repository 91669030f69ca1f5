#include "convert/export_rows.h"

#include "analysis/rows.h"
#include "convert/export_walk.h"

struct rows {
    const struct filter *filter;
    row_writer *write;
    void *context;
    struct export_fields arguments;
};

static struct export_field text_field(const char *text, size_t size) {
    return (struct export_field){.key = size ? "text" : nullptr, .type = FIELD_TEXT, .natural = size, .text = text};
}

static void pass_on(struct rows *rows, struct export_row *row) {
    row->arguments = &rows->arguments;
    rows->write(rows->context, row);
    fields_clear(&rows->arguments);
}

static void on_span_end(void *context, const struct span *span, struct export_span *kept, const struct place *place) {
    struct rows *rows = context;
    const struct zone_data *data = kept->data;
    if (kept->changed) {
        fields_add_color(&rows->arguments, data->color);
        fields_add_arguments(&rows->arguments, rows->filter->trace, data);
    }
    pass_on(rows,
            &(struct export_row){
                .kind = row_kind_names[span->kind],
                .span = span,
                .id = kept->id,
                .parent = kept->parent,
                .task = place->task && span->kind == SPAN_ZONE ? place->task->id : 0,
                .site = span->site,
                .track = span->track,
                .time = span->start,
                .value = {.key = data->has_value ? "value" : nullptr, .type = FIELD_SIGNED, .integer = data->value},
                .text = text_field(data->text.items, data->text.count),
            });
}

static struct export_row event_row(struct rows *rows, const struct trace_event *event, uint64_t zone,
                                   const struct place *place) {
    fields_add_event(&rows->arguments, event);
    return (struct export_row){.kind = export_kind_name(event->kind),
                               .parent = zone,
                               .task = place->task ? place->task->id : 0,
                               .site = event->site,
                               .track = place->track,
                               .time = event->time};
}

static void on_event(void *context, const struct trace_event *event, uint64_t zone, const struct place *place) {
    struct export_row row = event_row(context, event, zone, place);
    if (event->kind == EVENT_FRAME)
        row.kind = "frame_boundary";
    if (event->kind == EVENT_PLOT)
        row.value = (struct export_field){.key = "value", .type = FIELD_REAL, .natural = event->operands[0]};
    if (event->kind == EVENT_MESSAGE)
        row.text = text_field(event->text, event->text_size);
    pass_on(context, &row);
}

static void on_task_event(void *context, const struct trace_event *event, struct task *task, const struct task *,
                          uint64_t zone, const struct place *place) {
    struct rows *rows = context;
    if (!event || !filter_track(rows->filter, place->track) || !filter_site(rows->filter, task->site))
        return;
    struct export_row row = event_row(rows, event, zone, place);
    row.task = task->id;
    row.site = task->site;
    if (event->kind == EVENT_TASK_SUSPEND) {
        const char *reason = rows->filter->trace->sites.items[event->site].name;
        row.text = text_field(reason, strlen(reason));
    }
    pass_on(rows, &row);
}

bool export_rows(struct export_job *job, row_writer *write, void *context) {
    struct rows rows = {.filter = job->filter, .write = write, .context = context};
    struct export_walk walk;
    struct selection selection;
    bool whole =
        selection_init(&selection, job, false) &&
        export_walk(&walk, job, &selection,
                    (struct export_sink){
                        .context = &rows, .span_end = on_span_end, .event = on_event, .task_event = on_task_event});
    selection_free(&selection);
    fields_free(&rows.arguments);
    return whole;
}
