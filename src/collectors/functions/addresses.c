#include "collectors/functions/addresses.h"

#include <inttypes.h>
#include <string.h>

#include "os/collecting/collecting.h"
#include "wire/functions.h"

#define MAX_ADDRESSES (1u << 20)
#define MAX_MODULES (1u << 12)

struct known_address *_Atomic address_buckets[ADDRESS_BUCKETS];

/* Only what is touched takes memory. */
static struct known_address addresses[MAX_ADDRESSES];
static _Atomic size_t addresses_used;

/* A run of code in one file. Its entry is used again when the same file comes back to the same place. */
struct module {
    uintptr_t start, end;
    uint64_t file_offset;
    const zl_site *names; /* holds its path and stamp */
    _Atomic enum { BEING_WRITTEN, MAPPED, IN_DOUBT } state;
};

static struct module modules[MAX_MODULES];
static _Atomic size_t modules_used;

static size_t at_most(size_t count, size_t limit) {
    return count < limit ? count : limit;
}

static zl_site *make_site(const char *name, const char *stamp, const char *path) {
    return zl_site_create(ZL_I_STR(FUNCTIONS_DOMAIN), ZL_I_STR(name), ZL_I_STR(stamp), ZL_I_STR(path), 0, 0);
}

static void *learn_module(const struct os_mapping *mapping) {
    struct stat file;
    if (stat(mapping->path, &file) != 0)
        file = (struct stat){};
    const zl_site *names = make_site("", file_stamp(&file).text, mapping->path);
    struct module *module = modules, *end = modules + at_most(modules_used, MAX_MODULES);
    while (module < end && (module->state == BEING_WRITTEN || module->names != names ||
                            module->start != mapping->start || module->end != mapping->end))
        module++;
    if (module == end) {
        size_t index = names ? modules_used++ : MAX_MODULES;
        if (index >= MAX_MODULES)
            return nullptr;
        module = &modules[index];
        module->start = mapping->start;
        module->end = mapping->end;
        module->file_offset = mapping->file_offset;
        module->names = names;
    }
    module->state = MAPPED;
    return module;
}

static const struct module *module_of(uintptr_t address) {
    for (const struct module *module = modules; module < modules + at_most(modules_used, MAX_MODULES); module++)
        if (module->state == MAPPED && address >= module->start && address < module->end)
            return module;
    return os_find_mapping(address, learn_module);
}

/* Threads that race may add an address twice, which does no harm. */
static struct known_address *add_address(uintptr_t address) {
    size_t index = addresses_used++;
    if (index >= MAX_ADDRESSES)
        return nullptr;
    struct known_address *known = &addresses[index];
    known->address = address;
    known->next = *address_bucket(address);
    while (!atomic_compare_exchange_weak(address_bucket(address), &known->next, known)) {
    }
    return known;
}

zl_site *address_learn(uintptr_t address) {
    static const zl_domain domain = {FUNCTIONS_DOMAIN};
    static zl_site unknown = {.name = "(unknown function)", .domain = &domain};
    const struct module *module = module_of(address);
    char name[24];
    snprintf(name, sizeof name, "0x%" PRIx64, module ? address - module->start + module->file_offset : address);
    zl_site *site =
        make_site(name, module ? module->names->function : FILE_STAMP_PREFIX, module ? module->names->file : "");
    struct known_address *known = address_find(address);
    if (known || (known = add_address(address)))
        known->site = site;
    return site ? site : &unknown;
}

void addresses_forget(void) {
    for (size_t i = 0; i < at_most(modules_used, MAX_MODULES); i++)
        if (modules[i].state == MAPPED)
            modules[i].state = IN_DOUBT;
    for (size_t i = 0; i < at_most(addresses_used, MAX_ADDRESSES); i++)
        atomic_store_explicit(&addresses[i].site, nullptr, memory_order_relaxed);
}
