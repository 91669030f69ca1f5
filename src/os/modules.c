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
    uint32_t version;
    void *found;
};

static void search_notes(struct search *search, const char *notes, size_t size, size_t alignment) {
    ElfW(Nhdr) note;
    for (size_t at = 0; !search->found && at + sizeof note <= size;) {
        memcpy(&note, notes + at, sizeof note);
        size_t content = padded(at + sizeof note + note.n_namesz, alignment);
        if (content + note.n_descsz <= size && note.n_type == search->version && note.n_namesz == sizeof note_name &&
            memcmp(notes + at + sizeof note, note_name, sizeof note_name) == 0) {
            int32_t distance;
            memcpy(&distance, notes + content, sizeof distance);
            search->found =
                __atomic_load_n((void *const *)(const void *)(notes + content + distance), __ATOMIC_ACQUIRE);
        }
        at = padded(content + note.n_descsz, alignment);
    }
}

static int search_module(struct dl_phdr_info *module, size_t size, void *context) {
    (void)size;
    struct search *search = context;
    for (const ElfW(Phdr) *segment = module->dlpi_phdr; segment < module->dlpi_phdr + module->dlpi_phnum; segment++)
        if (segment->p_type == PT_NOTE)
            search_notes(search, segment_start(module, segment), segment->p_memsz, segment->p_align == 8 ? 8 : 4);
    return search->found != NULL;
}

void *zl_os_find_published(uint32_t version) {
    struct search search = {version, NULL};
    dl_iterate_phdr(search_module, &search);
    return search.found;
}

static int name_if_ours(struct dl_phdr_info *module, size_t size, void *name) {
    (void)size;
    for (const ElfW(Phdr) *segment = module->dlpi_phdr; segment < module->dlpi_phdr + module->dlpi_phnum; segment++)
        if (segment->p_type == PT_LOAD &&
            (uintptr_t)note_name - (uintptr_t)segment_start(module, segment) < segment->p_memsz) {
            *(const char **)name = module->dlpi_name;
            return 1;
        }
    return 0;
}

/* Empty for the executable. */
static const char *module_name(void) {
    const char *name = "";
    dl_iterate_phdr(name_if_ours, (void *)&name);
    return name;
}

void zl_os_pin_module(void) {
    const char *name = module_name();
    if (!*name)
        return;
    /* Naming dlopen would make the linker warn every statically linked program. */
    void *(*open_module)(const char *, int);
    void *symbol = dlsym(RTLD_DEFAULT, "dlopen");
    memcpy((void *)&open_module, (const void *)&symbol, sizeof symbol);
    if (symbol)
        open_module(name, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

bool zl_os_module_folder(char *path, size_t size) {
    const char *name = module_name();
    ssize_t length = *name ? snprintf(path, size, "%s", name) : readlink("/proc/self/exe", path, size);
    char *slash = length > 0 && (size_t)length < size ? memrchr(path, '/', (size_t)length) : NULL;
    if (slash)
        *slash = '\0';
    return slash != NULL;
}
