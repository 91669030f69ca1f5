#include "collectors/threads.h"

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

struct given_name {
    struct key key;
    const struct key *_Atomic name; /* null once taken, since ids are reused */
};

THREAD_LOCAL struct collected_thread this_thread;
_Atomic uint32_t thread_names_given;

static pthread_key_t exit_key;
static bool has_exit_key;

/* Another destructor may still end the zones that are open, so their stack stays for as many rounds as there are. */
static void at_thread_exit(void *rounds) {
    static char round[PTHREAD_DESTRUCTOR_ITERATIONS];
    char *next = (rounds == &this_thread ? round : (char *)rounds) + 1;
    thread_check_name();
    if (this_thread.count && next < round + sizeof round - 1) {
        pthread_setspecific(exit_key, next);
        return;
    }
    free(this_thread.zones);
    free(this_thread.depths);
    this_thread = (struct collected_thread){.ignores_itt = this_thread.ignores_itt};
}

static void create_exit_key(void) {
    has_exit_key = pthread_key_create(&exit_key, at_thread_exit) == 0;
}

/* Returns the array with room for index `needed`, zeroed past the old items; or null. */
static void *grown(void *items, uint32_t *capacity, uint32_t needed, size_t item_size) {
    if (needed < *capacity)
        return items;
    size_t count = 2 * (size_t)needed + 16;
    char *larger = count <= INT32_MAX ? realloc(items, count * item_size) : nullptr;
    if (larger) {
        memset(larger + *capacity * item_size, 0, (count - *capacity) * item_size);
        *capacity = (uint32_t)count;
    }
    return larger;
}

bool thread_make_room(const struct domain *domain) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    /* An allocator may itself begin a task. */
    static THREAD_LOCAL volatile bool growing;
    if (growing)
        return false;
    growing = true;
    int error = errno;
    pthread_once(&once, create_exit_key);
    if (has_exit_key && !this_thread.zones)
        pthread_setspecific(exit_key, &this_thread);
    uint32_t capacity = this_thread.capacity, domains = this_thread.domains;
    this_thread.domains = 0;
    struct open_zone *zones = grown(this_thread.zones, &capacity, this_thread.count, sizeof *zones);
    this_thread.zones = zones ? zones : this_thread.zones;
    uint32_t *depths = grown(this_thread.depths, &domains, domain->index, sizeof *depths);
    this_thread.depths = depths ? depths : this_thread.depths;
    this_thread.capacity = capacity;
    this_thread.domains = domains;
    errno = error;
    growing = false;
    return zones && depths;
}

int thread_end_outer(const struct domain *domain) {
    if (domain->index >= this_thread.domains || !this_thread.depths[domain->index])
        return -1;
    struct open_zone *zone = &this_thread.zones[--this_thread.count];
    uint32_t inner = 0;
    for (; zone->domain != domain->index; zone--)
        inner++;
    memmove(zone, zone + 1, inner * sizeof *zone);
    zl_end_outer(inner);
    return (int)--this_thread.depths[domain->index];
}

static bool is_this_thread(uint32_t id) {
    return id == (uint32_t)gettid() || id == (uint32_t)pthread_self();
}

void thread_give_name(uint32_t id, zl_str name) {
    if (is_this_thread(id)) {
        thread_check_name();
        zl_thread_name(name);
        return;
    }
    struct given_name *given = REGISTER(struct given_name, .key = {.kind = ENTRY_THREAD_NAME, .number = id});
    if (given) {
        given->name = registry_text(name);
        thread_names_given++;
    }
}

void thread_take_name(void) {
    const uint32_t ids[] = {(uint32_t)pthread_self(), (uint32_t)gettid()};
    this_thread.names_seen = thread_names_given;
    for (size_t i = 0; i < sizeof ids / sizeof *ids; i++) {
        struct given_name *given = registry_find((struct key){.kind = ENTRY_THREAD_NAME, .number = ids[i]});
        const struct key *name = given ? atomic_exchange(&given->name, nullptr) : nullptr;
        if (name)
            zl_thread_name(name->text);
    }
}
