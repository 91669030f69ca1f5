#ifndef ZONELINE_CLI_PLUGIN_PATH_H
#define ZONELINE_CLI_PLUGIN_PATH_H

#include "base/error.h"

/* The absolute path of a file in ZONELINE_PLUGINS or else in <lib>/zoneline, to be freed; null if it is in neither. */
char *plugin_path(const char *file);
/* A symbol of that plugin, or null. */
const void *plugin_load(const char *file, const char *symbol, struct error *error);

#endif
