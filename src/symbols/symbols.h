/* Finds a function's name and source line in an executable or library. It is a plugin, because loading libdw and the
 * C++ library would add to the start of every command. */
#ifndef ZONELINE_SYMBOLS_SYMBOLS_H
#define ZONELINE_SYMBOLS_SYMBOLS_H

#include <stdint.h>

#define SYMBOLS_PLUGIN "symbols.so"
#define SYMBOLS_ENTRY "zl_symbols"

/* The strings are to be freed, and null where unknown. */
struct symbol {
    char *name, *file;
    uint32_t line;
};

struct symbol_file;

/* For one thread at a time. */
struct symbols {
    /* Takes the descriptor over. The path leads to separate debug information. Null if it is no ELF file. */
    struct symbol_file *(*open)(const char *path, int fd);
    /* The function that starts at that offset in the file. */
    struct symbol (*find)(struct symbol_file *file, uint64_t offset);
    void (*close)(struct symbol_file *file);
};

#endif
