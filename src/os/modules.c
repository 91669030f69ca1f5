/* Copies of the runtime find each other through ELF notes, which unlike symbols survive hidden visibility, RTLD_LOCAL
 * and stripping. */
#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "os/os.h"

static const char note_name[] = "Zoneline";

static const char *segment_start(const struct dl_phdr_info *module, const ElfW(Phdr) * segment) {
    return (const char *)(module->dlpi_addr + segment->p_vaddr); /* NOLINT(performance-no-int-to-ptr) */
}

static size_t padded(size_t size, size_t alignment) {
    return (size + alignment - 1) & ~(alignment - 1);
}

struct search {
    uint32_t type; /* 0 for a note with text, else the version of a published variable */
    const char *text;
    void *found;
};

static void *content_found(const struct search *search, const char *content, size_t size) {
    if (search->text)
        return size == strlen(search->text) + 1 && memcmp(content, search->text, size) == 0 ? (void *)content : nullptr;
    int32_t distance;
    memcpy(&distance, content, sizeof distance);
    return __atomic_load_n((void *const *)(const void *)(content + distance), __ATOMIC_ACQUIRE);
}

static void search_notes(struct search *search, const char *notes, size_t size, size_t alignment) {
    ElfW(Nhdr) note;
    for (size_t at = 0; !search->found && at + sizeof note <= size;) {
        memcpy(&note, notes + at, sizeof note);
        size_t content = padded(at + sizeof note + note.n_namesz, alignment);
        if (content + note.n_descsz <= size && note.n_type == search->type && note.n_namesz == sizeof note_name &&
            memcmp(notes + at + sizeof note, note_name, sizeof note_name) == 0)
            search->found = content_found(search, notes + content, note.n_descsz);
        at = padded(content + note.n_descsz, alignment);
    }
}

static int search_module(struct dl_phdr_info *module, size_t, void *context) {
    struct search *search = context;
    for (const ElfW(Phdr) *segment = module->dlpi_phdr; segment < module->dlpi_phdr + module->dlpi_phnum; segment++)
        if (segment->p_type == PT_NOTE)
            search_notes(search, segment_start(module, segment), segment->p_memsz, segment->p_align == 8 ? 8 : 4);
    return search->found != nullptr;
}

void *zl_os_find_published(uint32_t version) {
    struct search search = {version, nullptr, nullptr};
    dl_iterate_phdr(search_module, &search);
    return search.found;
}

bool zl_os_has_note(const char *text) {
    struct search search = {0, text, nullptr};
    dl_iterate_phdr(search_module, &search);
    return search.found != nullptr;
}

struct owner {
    const void *address;
    const char *name;
};

static int name_if_owner(struct dl_phdr_info *module, size_t, void *context) {
    struct owner *owner = context;
    for (const ElfW(Phdr) *segment = module->dlpi_phdr; segment < module->dlpi_phdr + module->dlpi_phnum; segment++)
        if (segment->p_type == PT_LOAD &&
            (uintptr_t)owner->address - (uintptr_t)segment_start(module, segment) < segment->p_memsz) {
            owner->name = module->dlpi_name;
            return 1;
        }
    return 0;
}

/* Empty for the executable. */
static const char *module_name(const void *address) {
    struct owner owner = {address, ""};
    dl_iterate_phdr(name_if_owner, &owner);
    return owner.name;
}

/* Naming dlopen would make the linker warn every statically linked program. */
static void *open_module(const char *path, int flags, const char **cause) {
    void *(*open)(const char *, int);
    void *symbol = dlsym(RTLD_DEFAULT, "dlopen");
    memcpy((void *)&open, (const void *)&symbol, sizeof symbol);
    void *module = symbol ? open(path, flags | RTLD_NODELETE) : nullptr;
    if (!module)
        *cause = symbol ? dlerror() : "a statically linked program cannot load plugins";
    return module;
}

void zl_os_pin_module_of(const void *address) {
    const char *name = module_name(address), *cause;
    if (*name)
        open_module(name, RTLD_LAZY | RTLD_NOLOAD, &cause);
}

void *zl_os_load_symbol(const char *path, const char *symbol, const char **cause) {
    void *module = open_module(path, RTLD_NOW, cause), *found = module ? dlsym(module, symbol) : nullptr;
    if (module && !found)
        *cause = dlerror();
    return found;
}

bool zl_os_module_folder(char *path, size_t size) {
    const char *name = module_name(note_name);
    ssize_t length = *name ? snprintf(path, size, "%s", name) : readlink("/proc/self/exe", path, size);
    char *slash = length > 0 && (size_t)length < size ? memrchr(path, '/', (size_t)length) : nullptr;
    if (slash)
        *slash = '\0';
    return slash != nullptr;
}
