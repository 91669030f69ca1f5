#include "cli/paths.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "base/intern.h"

static const char *separator_after(const char *path) {
    return *path && path[strlen(path) - 1] == '/' ? "" : "/";
}

static int is_trace_name(const struct dirent *entry) {
    const char *extension = strrchr(entry->d_name, '.');
    return *entry->d_name != '.' && extension && strcasecmp(extension, ".zlt") == 0;
}

static bool add_folder(path_list *list, const char *folder, struct error *error) {
    struct dirent **entries;
    int count = scandir(folder, &entries, is_trace_name, versionsort);
    if (count < 0)
        return error_set(error, "%s: %s", folder, strerror(errno));
    for (int i = 0; i < count; i++) {
        ARRAY_PUSH(*list, memory_format("%s%s%s", folder, separator_after(folder), entries[i]->d_name));
        free(entries[i]);
    }
    free(entries);
    return count || error_set(error, "%s: the folder has no .zlt file", folder);
}

bool path_means_folder(const char *path) {
    struct stat facts;
    return !*separator_after(path) || (stat(path, &facts) == 0 && S_ISDIR(facts.st_mode));
}

bool paths_add(path_list *list, const char *const *operands, size_t count, struct error *error) {
    for (size_t i = 0; i < count; i++) {
        if (!path_means_folder(operands[i]))
            ARRAY_PUSH(*list, memory_format("%s", operands[i]));
        else if (!add_folder(list, operands[i], error))
            return false;
    }
    return true;
}

bool paths_in_folder(path_list *list, const path_list *inputs, const char *folder, const char *suffix,
                     struct error *error) {
    struct intern_table names = {};
    bool ok = true;
    for (size_t i = 0; ok && i < inputs->count; i++) {
        const char *name = basename(inputs->items[i]), *dot = strrchr(name, '.');
        size_t size = dot && dot > name ? (size_t)(dot - name) : strlen(name), first = intern(&names, 0, name, size);
        ARRAY_PUSH(*list, memory_format("%s%s%.*s%s", folder, separator_after(folder), (int)size, name, suffix));
        ok = first == i ||
             error_set(error, "%s and %s would both become %s", inputs->items[first], inputs->items[i], list->items[i]);
    }
    intern_free(&names);
    if (ok && mkdir(folder, 0777) != 0 && errno != EEXIST)
        return error_set(error, "cannot make the folder %s: %s", folder, strerror(errno));
    return ok;
}

void paths_free(path_list *list) {
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i]);
    free(list->items);
}
