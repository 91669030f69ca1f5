/* Has the dynamic loader put a module into the programs that this process starts. */
#ifndef ZONELINE_CLI_PRELOAD_H
#define ZONELINE_CLI_PRELOAD_H

/* The path is absolute. Returns false after a complaint. */
bool preload_add(const char *path);

#endif
