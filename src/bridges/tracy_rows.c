/* Tracy keeps every row for ever, so a task or range takes one that an earlier one of its name has left. */
#include "tracy.h"
#include "words.h"

#ifdef TRACY_FIBERS
#define MAX_ROWS 8192
#else
#define MAX_ROWS 256
#endif
#define MAX_ROW_NAME 200

struct rows {
    pthread_mutex_t mutex;
    struct row *spare;
    unsigned count;
};

/* Past MAX_ROWS named ones, all names share as many again. */
static unsigned named_rows;
static struct rows shared_rows;

static void *make_rows(struct label *) {
    return zl_bridge_allocate(sizeof(struct rows));
}

static struct row *create_row(struct rows *rows, zl_str name) {
    char buffer[MAX_ROW_NAME], numbered[MAX_ROW_NAME + 16];
    struct words words = WORDS_IN(buffer), full = WORDS_IN(numbered);
    zl_bridge_add(&words, name);
    zl_bridge_format(&full, "%s #%u", words.data, ++rows->count);
    struct row *row = zl_bridge_allocate(sizeof *row + full.size + 1);
    if (row) {
        row->rows = rows;
        memcpy(row->name, full.data, full.size);
    }
    return row;
}

static bool may_add(const struct rows *rows) {
    if (rows == &shared_rows)
        return rows->count < MAX_ROWS;
    return __atomic_load_n(&named_rows, __ATOMIC_RELAXED) < MAX_ROWS &&
           __atomic_add_fetch(&named_rows, 1, __ATOMIC_RELAXED);
}

static struct row *take(struct rows *rows, zl_str name) {
    pthread_mutex_lock(&rows->mutex);
    struct row *row = rows->spare;
    if (row)
        rows->spare = row->next_spare;
    else if (may_add(rows))
        row = create_row(rows, name);
    pthread_mutex_unlock(&rows->mutex);
    return row;
}

struct row *zl_tracy_take_row(struct label *label) {
    struct label *qualified = zl_bridge_qualified(label);
    struct rows *rows = qualified ? label_handle(qualified, ROWS, make_rows) : nullptr;
    struct row *row = rows ? take(rows, (zl_str){qualified->name, qualified->size}) : nullptr;
    return row ? row : take(&shared_rows, str_of("other"));
}

void zl_tracy_return_row(struct row *row) {
    pthread_mutex_lock(&row->rows->mutex);
    row->next_spare = row->rows->spare;
    row->rows->spare = row;
    pthread_mutex_unlock(&row->rows->mutex);
}
