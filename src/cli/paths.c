#include "cli/paths.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

static int is_trace_name(const struct dirent *entry) {
    const char *extension = strrchr(entry->d_name, '.');
    return *entry->d_name != '.' && extension && strcasecmp(extension, ".zlt") == 0;
}

static bool add_folder(path_list *list, const char *folder, struct error *error) {
    struct dirent **entries;
    int count = scandir(folder, &entries, is_trace_name, versionsort);
    if (count < 0)
        return error_set(error, "%s: %s", folder, strerror(errno));
    const char *slash = folder[strlen(folder) - 1] == '/' ? "" : "/";
    for (int i = 0; i < count; i++) {
        ARRAY_PUSH(*list, memory_format("%s%s%s", folder, slash, entries[i]->d_name));
        free(entries[i]);
    }
    free(entries);
    return count || error_set(error, "%s: the folder has no .zlt file", folder);
}

bool paths_add(path_list *list, const char *const *operands, size_t count, struct error *error) {
    for (size_t i = 0; i < count; i++) {
        struct stat facts;
        if (stat(operands[i], &facts) != 0 || !S_ISDIR(facts.st_mode))
            ARRAY_PUSH(*list, memory_format("%s", operands[i]));
        else if (!add_folder(list, operands[i], error))
            return false;
    }
    return true;
}

void paths_free(path_list *list) {
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i]);
    free(list->items);
}
