#include "trace/output.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/utf8.h"
#include "base/write_all.h"
#include "trace/column.h"
#include "trace/layout.h"

#define WRITE_AT (64u << 10)
#define RECORDS_AT (256u << 10)
#define INDEX_AT (64u << 10)

struct trace_output {
    int fd, failure;
    uint64_t written;
    uint64_t last_piece; /* offset of the newest piece of the index, or 0 */
    uint64_t sealed_size;
    struct column_codec codec;
    byte_array unwritten, record, records, index;
};

static uint64_t end_offset(const struct trace_output *output) {
    return output->written + output->unwritten.count;
}

static void write_out(struct trace_output *output) {
    if (!output->failure && !write_all(output->fd, output->unwritten.items, output->unwritten.count))
        output->failure = errno;
    output->written += output->unwritten.count;
    output->unwritten.count = 0;
}

/* Ends the block at `start` with the list, which is emptied. */
static void end_with_list(struct trace_output *output, size_t start, enum block_type type, byte_array *list) {
    column_put(&output->codec, &output->unwritten, list->items, list->count, COLUMN_REPETITIVE);
    ARRAY_EXTEND(output->unwritten, start + BLOCK_HEADER_SIZE + list->count / LIST_MAX_EXPANSION + 1);
    block_end(&output->unwritten, start, type);
    list->count = 0;
}

static void add_index_piece(struct trace_output *output) {
    uint64_t offset = end_offset(output);
    size_t start = block_begin(&output->unwritten);
    put_varint(&output->unwritten, output->last_piece);
    end_with_list(output, start, BLOCK_INDEX, &output->index);
    output->last_piece = offset;
}

/* Lists the block that was just added at `start`. */
static void index_block(struct trace_output *output, size_t start) {
    const uint8_t *block = output->unwritten.items + start;
    uint32_t type = load_u32(block), size = load_u32(block + 4);
    struct cursor payload = cursor_over(block + BLOCK_HEADER_SIZE, size);
    struct cursor summary = type == BLOCK_EVENTS ? get_sized(&payload) : cursor_over(nullptr, 0);
    put_varint(&output->index, type);
    put_varint(&output->index, size);
    put_sized(&output->index, summary.at, cursor_left(&summary));
}

static void limit_buffers(struct trace_output *output) {
    if (output->index.count >= INDEX_AT)
        add_index_piece(output);
    if (output->unwritten.count >= WRITE_AT)
        write_out(output);
}

static void add_records(struct trace_output *output) {
    if (!output->records.count)
        return;
    size_t start = block_begin(&output->unwritten);
    end_with_list(output, start, BLOCK_DESCRIPTIONS, &output->records);
    index_block(output, start);
    limit_buffers(output);
}

static void put_string(byte_array *record, const char *text) {
    size_t size = text ? strlen(text) : 0;
    if (size <= RECORD_MAX_STRING) {
        put_sized(record, text, size);
        return;
    }
    size = utf8_cut(text, RECORD_MAX_STRING);
    put_varint(record, size + strlen(UTF8_ELLIPSIS));
    put_bytes(record, text, size);
    put_bytes(record, UTF8_ELLIPSIS, strlen(UTF8_ELLIPSIS));
}

static void end_record(struct trace_output *output, enum record_type type) {
    put_varint(&output->records, type);
    put_sized(&output->records, output->record.items, output->record.count);
    output->record.count = 0;
    if (output->records.count >= RECORDS_AT)
        add_records(output);
}

void trace_output_run(struct trace_output *output, const struct trace_run *run) {
    byte_array *record = &output->record;
    put_varint(record, run->id);
    put_signed(record, run->wall_origin);
    put_signed(record, run->monotonic_origin);
    put_signed(record, run->start);
    put_signed(record, run->end);
    put_varint(record, (run->wrapped ? RUN_WRAPPED : 0) | (run->command_failed ? RUN_COMMAND_FAILED : 0));
    put_varint(record, run->lost_events);
    put_varint(record, run->unrecorded_processes);
    put_varint(record, run->damaged_streams);
    put_signed(record, run->rank);
    put_string(record, run->host);
    put_string(record, run->clock);
    put_string(record, run->command);
    put_string(record, run->snapshot_reason);
    put_string(record, run->boot);
    end_record(output, RECORD_RUN);
}

void trace_output_site(struct trace_output *output, uint32_t id, const struct trace_site *site) {
    byte_array *record = &output->record;
    put_varint(record, id);
    put_string(record, site->name);
    put_string(record, site->domain);
    put_string(record, site->file);
    put_string(record, site->function);
    put_varint(record, site->line);
    put_varint(record, site->color);
    end_record(output, RECORD_SITE);
}

void trace_output_process(struct trace_output *output, uint32_t id, const struct trace_process *process) {
    byte_array *record = &output->record;
    put_varint(record, id);
    put_signed(record, process->pid);
    put_signed(record, process->parent_pid);
    put_signed(record, process->start);
    put_signed(record, process->end);
    put_varint(record, process->ending);
    put_signed(record, process->status);
    put_varint(record, process->sample_rate);
    put_varint(record, (process->joined_late ? PROCESS_JOINED_LATE : 0) |
                           (process->inherited_open ? PROCESS_INHERITED_OPEN : 0) |
                           (process->host ? PROCESS_HAS_HOST : 0));
    put_string(record, process->name);
    put_string(record, process->command);
    if (process->host) {
        put_string(record, process->host);
        put_signed(record, process->rank);
    }
    end_record(output, RECORD_PROCESS);
}

void trace_output_track(struct trace_output *output, uint32_t id, const struct trace_track *track) {
    byte_array *record = &output->record;
    put_varint(record, id);
    put_varint(record, track->process);
    put_signed(record, track->tid);
    put_string(record, track->name);
    put_string(record, track->executor);
    end_record(output, RECORD_TRACK);
}

void trace_output_info(struct trace_output *output, const struct trace_info *info) {
    put_varint(&output->record, info->process);
    put_string(&output->record, info->key);
    put_string(&output->record, info->value);
    end_record(output, RECORD_INFO);
}

struct trace_output *trace_output_create(int fd, const struct trace_run *run) {
    struct trace_output *output = memory_zeroed(1, sizeof *output);
    output->fd = fd;
    uint8_t version[4];
    store_u32(version, FILE_VERSION);
    put_bytes(&output->unwritten, FILE_MAGIC, FILE_MAGIC_SIZE);
    put_bytes(&output->unwritten, version, sizeof version);
    if (run)
        trace_output_run(output, run);
    return output;
}

void trace_output_destroy(struct trace_output *output) {
    if (!output)
        return;
    column_codec_free(&output->codec);
    free(output->unwritten.items);
    free(output->record.items);
    free(output->records.items);
    free(output->index.items);
    free(output);
}

void trace_output_block(struct trace_output *output, struct trace_encoded block) {
    add_records(output);
    size_t start = output->unwritten.count;
    put_bytes(&output->unwritten, block.bytes, block.size);
    index_block(output, start);
    limit_buffers(output);
}

bool trace_output_flush(struct trace_output *output, struct error *error) {
    add_records(output);
    write_out(output);
    return !output->failure || error_set(error, "cannot write the trace: %s", strerror(output->failure));
}

bool trace_output_seal(struct trace_output *output, struct error *error) {
    add_records(output);
    if (end_offset(output) != output->sealed_size) {
        add_index_piece(output);
        uint64_t offset = end_offset(output);
        size_t start = block_begin(&output->unwritten);
        put_u64(&output->unwritten, output->last_piece);
        put_u64(&output->unwritten, offset);
        block_end(&output->unwritten, start, BLOCK_SEAL);
        index_block(output, start);
        output->sealed_size = end_offset(output);
    }
    return trace_output_flush(output, error);
}
