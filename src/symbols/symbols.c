/* libdw's own look-ups by address search the whole symbol table each time, and need a section that Clang leaves out. So
 * symbols and compilation units are indexed here. */
#include "symbols/symbols.h"

#include <elfutils/libdwfl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/map.h"
#include "base/memory.h"
#include "base/order.h"

char *__cxa_demangle(const char *name, char *buffer, size_t *size, int *status);

struct unit_range {
    Dwarf_Addr start, end;
    Dwarf_Die unit;
};

struct symbol_file {
    Dwfl *session;
    Dwfl_Module *module;
    struct map symbols; /* indexes, by address */
    ARRAY(struct unit_range) ranges;
    Dwarf_Addr debug_bias;
};

/* Global symbols come last in the table, and so win over local aliases. An undefined one has an address where an
 * executable at a fixed address stands in for a library's function. */
static void index_symbols(struct symbol_file *file) {
    for (int index = 1, count = dwfl_module_getsymtab(file->module); index < count; index++) {
        GElf_Sym symbol;
        GElf_Addr address;
        const char *name = dwfl_module_getsym_info(file->module, index, &symbol, &address, nullptr, nullptr, nullptr);
        if (name && *name && GELF_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_value)
            map_put(&file->symbols, 0, address, (uint32_t)index);
    }
}

static int by_start(const void *a, const void *b) {
    return ORDER(((const struct unit_range *)a)->start, ((const struct unit_range *)b)->start);
}

static int against_range(const void *address, const void *item) {
    const struct unit_range *range = item;
    return (*(const Dwarf_Addr *)address >= range->end) - (*(const Dwarf_Addr *)address < range->start);
}

/* The linker moves the ranges of code that it has discarded to 0. */
static void index_units(struct symbol_file *file) {
    for (Dwarf_Die *unit = nullptr; (unit = dwfl_module_nextcu(file->module, unit, &file->debug_bias));) {
        Dwarf_Addr base, start, end;
        for (ptrdiff_t at = 0; (at = dwarf_ranges(unit, at, &base, &start, &end)) > 0;)
            if (start && start < end)
                ARRAY_PUSH(file->ranges, (struct unit_range){start, end, *unit});
    }
    ARRAY_SORT(file->ranges, by_start);
}

static void close_file(struct symbol_file *file) {
    dwfl_end(file->session);
    map_free(&file->symbols);
    free(file->ranges.items);
    free(file);
}

static struct symbol_file *open_file(const char *path, int fd) {
    static const Dwfl_Callbacks callbacks = {.find_elf = dwfl_build_id_find_elf,
                                             .find_debuginfo = dwfl_standard_find_debuginfo};
    struct symbol_file *file = memory_zeroed(1, sizeof *file);
    file->session = dwfl_begin(&callbacks);
    file->module = file->session ? dwfl_report_elf(file->session, path, path, fd, 0, true) : nullptr;
    if (!file->module) {
        close(fd);
        close_file(file);
        return nullptr;
    }
    dwfl_report_end(file->session, nullptr, nullptr);
    index_symbols(file);
    index_units(file);
    return file;
}

/* 0 if that part of the file is not loaded. */
static GElf_Addr address_of(const struct symbol_file *file, uint64_t offset) {
    GElf_Addr bias;
    GElf_Phdr segment;
    Elf *elf = dwfl_module_getelf(file->module, &bias);
    for (int i = 0; elf && gelf_getphdr(elf, i, &segment); i++)
        if (segment.p_type == PT_LOAD && offset - segment.p_offset < segment.p_filesz)
            return offset - segment.p_offset + segment.p_vaddr + bias;
    return 0;
}

static char *name_at(const struct symbol_file *file, GElf_Addr address) {
    uint32_t index = map_get(&file->symbols, 0, address);
    if (index == MAP_NONE)
        return nullptr;
    const char *versioned =
        dwfl_module_getsym_info(file->module, (int)index, &(GElf_Sym){}, &address, nullptr, nullptr, nullptr);
    char *name = memory_copy_text(versioned, strcspn(versioned, "@"));
    char *demangled = strncmp(name, "_Z", 2) == 0 ? __cxa_demangle(name, nullptr, nullptr, nullptr) : nullptr;
    if (!demangled)
        return name;
    free(name);
    return demangled;
}

static struct symbol find(struct symbol_file *file, uint64_t offset) {
    GElf_Addr address = address_of(file, offset), in_debug = address - file->debug_bias;
    struct symbol symbol = {name_at(file, address), nullptr, 0};
    struct unit_range *range =
        file->ranges.count ? bsearch(&in_debug, file->ranges.items, file->ranges.count, sizeof *range, against_range)
                           : nullptr;
    Dwarf_Line *line = range ? dwarf_getsrc_die(&range->unit, in_debug) : nullptr;
    const char *source = line ? dwarf_linesrc(line, nullptr, nullptr) : nullptr;
    int number;
    if (source && dwarf_lineno(line, &number) == 0) {
        symbol.file = memory_copy_text(source, strlen(source));
        symbol.line = (uint32_t)number;
    }
    return symbol;
}

__attribute__((visibility("default"))) const struct symbols zl_symbols = {open_file, find, close_file};
