/* Reads, hashes and compresses every file under a folder, and prints how small it would get. It writes no file.
 *
 *     walk -> paths -> readers -> pieces -> packers
 *
 *     $ zoneline record -o demo.zlt demo /usr/include && zoneline stats demo.zlt
 */
#include "queue.h"

#include <errno.h>
#include <fts.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>
#include <zoneline/zoneline.h>
#include <zstd.h>

enum { READERS = 2, PACKERS = 4, PIECE_SIZE = 256 * 1024, LEVEL = 3 };

struct piece {
    zl_range in_flight; /* starts on a reader and ends on a packer */
    size_t size;
    char bytes[PIECE_SIZE];
};

static struct queue paths = QUEUE("queued paths"), pieces = QUEUE("queued pieces");
static atomic_size_t files_read, bytes_read, bytes_packed, failures;
static _Atomic uint64_t checksum;

static void *must(void *memory) {
    if (!memory) {
        fputs("demo: out of memory\n", stderr);
        _Exit(1);
    }
    return memory;
}

static void complain(const char *path, int error) {
    char line[1024];
    snprintf(line, sizeof line, "cannot read %s: %s", path, strerror(error));
    ZL_LOG(ZL_WARNING, line);
    fprintf(stderr, "demo: %s\n", line);
    failures++;
}

static void walk(char *folder) {
    ZL_FUNCTION();
    ZL_TEXT(folder);
    char *roots[] = {folder, nullptr};
    FTS *tree = fts_open(roots, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, nullptr);
    if (!tree) {
        complain(folder, errno);
        return;
    }
    for (FTSENT *entry = fts_read(tree); entry; entry = fts_read(tree)) {
        if (entry->fts_info == FTS_F)
            queue_push(&paths, must(strdup(entry->fts_path)));
        else if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR || entry->fts_info == FTS_NS)
            complain(entry->fts_path, entry->fts_errno);
    }
    fts_close(tree);
}

static void read_file(const char *path) {
    ZL_ZONE("read file");
    ZL_TEXT(path);
    FILE *file = fopen(path, "rb");
    if (!file) {
        complain(path, errno);
        return;
    }
    size_t total = 0;
    while (!feof(file) && !ferror(file)) {
        struct piece *piece = must(malloc(sizeof *piece));
        piece->size = fread(piece->bytes, 1, PIECE_SIZE, file);
        if (ferror(file))
            complain(path, errno);
        if (piece->size == 0) {
            free(piece);
            break;
        }
        total += piece->size;
        piece->in_flight = ZL_RANGE_START("piece in flight");
        queue_push(&pieces, piece);
    }
    ZL_VALUE(total);
    files_read++;
    bytes_read += total;
    fclose(file);
}

static void pack(const struct piece *piece, ZSTD_CCtx *compressor, void *packed) {
    ZL_FUNCTION();
    ZL_ARG("bytes", piece->size);

    ZL_BEGIN("hash");
    checksum += XXH3_64bits(piece->bytes, piece->size);

    ZL_NEXT("compress");
    size_t size =
        ZSTD_compressCCtx(compressor, packed, ZSTD_COMPRESSBOUND(PIECE_SIZE), piece->bytes, piece->size, LEVEL);
    if (ZSTD_isError(size)) {
        ZL_LOG(ZL_ERROR, ZSTD_getErrorName(size));
        size = piece->size;
        failures++;
    }
    ZL_TEXTF("%zu to %zu bytes", piece->size, size);
    ZL_END();

    ZL_PLOT("compression ratio", (double)piece->size / (double)size);
    bytes_packed += size;
}

static void *reader(void *name) {
    ZL_THREAD_NAME((const char *)name);
    for (char *path = queue_pop(&paths); path; path = queue_pop(&paths)) {
        read_file(path);
        free(path);
    }
    return nullptr;
}

static void *packer(void *name) {
    ZL_THREAD_NAME((const char *)name);
    ZSTD_CCtx *compressor = must(ZSTD_createCCtx());
    void *packed = must(malloc(ZSTD_COMPRESSBOUND(PIECE_SIZE)));
    for (struct piece *piece = queue_pop(&pieces); piece; piece = queue_pop(&pieces)) {
        pack(piece, compressor, packed);
        ZL_RANGE_END(piece->in_flight);
        free(piece);
    }
    free(packed);
    ZSTD_freeCCtx(compressor);
    return nullptr;
}

struct worker {
    pthread_t thread;
    char name[32];
};

static void start_stage(struct worker *workers, int count, const char *role, void *(*work)(void *)) {
    for (int i = 0; i < count; i++) {
        snprintf(workers[i].name, sizeof workers[i].name, "%s %d", role, i + 1);
        int error = pthread_create(&workers[i].thread, nullptr, work, workers[i].name);
        if (error) {
            fprintf(stderr, "demo: cannot start a thread: %s\n", strerror(error));
            _Exit(1);
        }
    }
}

static void finish_stage(struct worker *workers, int count, struct queue *input) {
    queue_close(input);
    for (int i = 0; i < count; i++)
        pthread_join(workers[i].thread, nullptr);
}

int main(int argc, char **argv) {
    if (argc != 2) {
        fputs("usage: demo FOLDER\n", stderr);
        return 2;
    }
    ZL_THREAD_NAME("walker");
    ZL_INFO("zstd", ZSTD_versionString());

    struct worker readers[READERS], packers[PACKERS];
    start_stage(readers, READERS, "reader", reader);
    start_stage(packers, PACKERS, "packer", packer);
    walk(argv[1]);
    ZL_MARK("all files found");
    finish_stage(readers, READERS, &paths);
    ZL_MARK("all files read");
    finish_stage(packers, PACKERS, &pieces);

    char summary[160];
    snprintf(summary, sizeof summary, "%zu files, %zu bytes, %zu compressed, checksum %016llx", files_read, bytes_read,
             bytes_packed, (unsigned long long)checksum);
    ZL_MESSAGE(summary);
    puts(summary);
    return failures ? 1 : 0;
}
