#include "writer/functions.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <unistd.h>

#include "wire/functions.h"

void functions_start(struct functions *functions, const struct symbols *symbols) {
    *functions = (struct functions){.symbols = symbols, .classes = memory_zeroed(EVENT_MAX_SITE + 1, 1)};
}

static void close_file(const struct functions *functions, struct open_file *file) {
    if (file->symbols)
        functions->symbols->close(file->symbols);
    free(file->path);
    free(file->stamp);
    *file = (struct open_file){};
}

void functions_close_files(struct functions *functions) {
    for (size_t i = 0; i < OPEN_SYMBOL_FILES; i++)
        close_file(functions, &functions->files[i]);
}

void functions_free(struct functions *functions) {
    functions_close_files(functions);
    free(functions->patterns.items);
    free(functions->classes);
    free(functions->unnamed_in);
}

static bool has_stamp(const struct stat *file, const char *stamp) {
    return S_ISREG(file->st_mode) && strcmp(file_stamp(file).text, stamp) == 0;
}

/* No names are better than those of another build. */
static struct symbol_file *open_if_unchanged(const struct functions *functions, const char *path, const char *stamp) {
    struct stat file;
    int fd = stat(path, &file) == 0 && has_stamp(&file, stamp) ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
    if (fd >= 0 && fstat(fd, &file) == 0 && has_stamp(&file, stamp))
        return functions->symbols->open(path, fd);
    if (fd >= 0)
        close(fd);
    return nullptr;
}

static struct symbol_file *symbols_of(struct functions *functions, const char *path, const char *stamp) {
    struct open_file *file = functions->files;
    for (; file < functions->files + OPEN_SYMBOL_FILES; file++)
        if (file->path && strcmp(file->stamp, stamp) == 0 && strcmp(file->path, path) == 0)
            return file->symbols;
    file = &functions->files[functions->files_opened++ % OPEN_SYMBOL_FILES];
    close_file(functions, file);
    *file = (struct open_file){memory_format("%s", path), memory_format("%s", stamp),
                               open_if_unchanged(functions, path, stamp)};
    return file->symbols;
}

/* A pattern need not spell out the parameters. */
static bool matches(const char *pattern, const char *name) {
    char *any_parameters = memory_format("%s(*", pattern);
    bool found = strcmp(pattern, name) == 0 || fnmatch(pattern, name, 0) == 0 || fnmatch(any_parameters, name, 0) == 0;
    free(any_parameters);
    return found;
}

static enum site_class classify(struct functions *functions, const char *name) {
    bool any_chosen = false, chosen = false, skipped = false;
    for (size_t i = 0; i < functions->patterns.count; i++) {
        struct function_pattern *pattern = &functions->patterns.items[i];
        any_chosen |= !pattern->skips;
        if (matches(pattern->text, name))
            pattern->matched = *(pattern->skips ? &skipped : &chosen) = true;
    }
    return skipped || (any_chosen && !chosen) ? SKIPPED_FUNCTION : KEPT_FUNCTION;
}

static char *name_by_offset(struct functions *functions, const struct trace_site *site) {
    if (!functions->unnamed++)
        functions->unnamed_in = memory_format("%s", site->file);
    const char *slash = strrchr(site->file, '/');
    return memory_format("%s%s%s", slash ? slash + 1 : "", slash ? "+" : "", site->name);
}

static void replace(const char **text, char *with) {
    free((char *)*text);
    *text = with;
}

void functions_describe(struct functions *functions, uint32_t id, struct trace_site *site) {
    if (strcmp(site->domain, FUNCTIONS_DOMAIN) != 0 ||
        strncmp(site->function, FILE_STAMP_PREFIX, sizeof FILE_STAMP_PREFIX - 1) != 0)
        return;
    struct symbol_file *file = symbols_of(functions, site->file, site->function);
    struct symbol symbol = file ? functions->symbols->find(file, strtoull(site->name, nullptr, 16)) : (struct symbol){};
    replace(&site->name, symbol.name ? symbol.name : name_by_offset(functions, site));
    replace(&site->function, memory_format("%s", site->name));
    if (symbol.file)
        replace(&site->file, symbol.file);
    site->line = symbol.line;
    functions->seen++;
    functions->classes[id & EVENT_MAX_SITE] = (uint8_t)classify(functions, site->name);
}
