/* The files that operands stand for. */
#ifndef ZONELINE_CLI_PATHS_H
#define ZONELINE_CLI_PATHS_H

#include "base/error.h"
#include "base/memory.h"

typedef ARRAY(char *) path_list;

/* A folder stands for its .zlt files, with numbers in their names in rising order, and must have one. */
bool paths_add(path_list *list, const char *const *operands, size_t count, struct error *error);
/* For each input a path in the folder, with its name and that suffix. Makes the folder, unless two would be equal. */
bool paths_in_folder(path_list *list, const path_list *inputs, const char *folder, const char *suffix,
                     struct error *error);
void paths_free(path_list *list);

/* It is a folder, or ends in a slash. */
bool path_means_folder(const char *path);

#endif
