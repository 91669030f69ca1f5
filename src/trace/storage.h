/* The private part of an open trace, and the steps that fill it. */
#ifndef ZONELINE_TRACE_STORAGE_H
#define ZONELINE_TRACE_STORAGE_H

#include <sys/types.h>

#include "base/intern.h"
#include "trace/source.h"

struct stored_file {
    uint32_t holder; /* the first part of its merged file, or itself. Only that has the next four. */
    int fd;          /* -1 if it is opened anew for each block */
    dev_t device;
    ino_t inode;
    uint64_t size;
    uint64_t begin, end; /* of its whole blocks */
    bool has_run;
    ARRAY(uint32_t) sites; /* one more than the trace's id, for ids that are dense; the others are in a map */
    int64_t shift;         /* from the file's clock to the trace's, unless its map has several knots */
    uint64_t fingerprint;  /* of its descriptions and summaries */
};

struct trace_storage {
    ARRAY(struct stored_file) files;
    struct intern_table strings, site_contents;
    struct map names, infos;
    struct map sites, processes, tracks; /* from a file and its own id to the trace's */
    ARRAY(uint32_t) last_blocks;         /* while opening: one more than each track's latest block */
};

/* The trace's id for one of a file's sites, or MAP_NONE. */
static inline uint32_t storage_site(const struct trace_storage *storage, uint32_t file, uint64_t id) {
    const struct stored_file *stored = &storage->files.items[file];
    if (id < stored->sites.count && stored->sites.items[id])
        return stored->sites.items[id] - 1;
    return id ? map_get(&storage->sites, file, id) : 0;
}

/* Reads one file at a time, and opens it if need be. */
struct file_access {
    struct source source;
    uint32_t holder;
    int own_fd;
};

#define FILE_ACCESS_NONE ((struct file_access){.holder = UINT32_MAX, .own_fd = -1})

bool file_access_select(struct file_access *access, const struct trace *trace, uint32_t file, struct error *error);
void file_access_end(struct file_access *access);

/* Adds an empty file to the trace. */
void storage_add_file(struct trace *trace, const char *path);
/* Puts the file's label before the error, and returns false. */
bool blame_file(const struct trace_file *file, struct error *error);

/* Adds the descriptions and the list of blocks of the trace's last file, with times on that file's clock. Each further
 * part of it becomes another file. */
bool contents_load(struct trace *trace, struct source *source, struct error *error);

/* Reads the payload of a part block. Returns whether it is valid. */
bool part_get(struct cursor in, struct trace_file *file);

/* The last step of opening. */
bool placing_finish(struct trace *trace, bool one_path, struct error *error);

/* Adds the empty site and name. */
void descriptions_start(struct trace *trace);
/* Applies one block's records to the trace's last file. Returns what is wrong with them, or null. */
const char *descriptions_apply(struct trace *trace, struct cursor records);

#endif
