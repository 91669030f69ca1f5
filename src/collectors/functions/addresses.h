/* Gives each function's address a site. It takes no lock and no memory from the heap, as it runs in signal handlers,
 * in allocators and after a fork. */
#ifndef ZONELINE_COLLECTORS_FUNCTIONS_ADDRESSES_H
#define ZONELINE_COLLECTORS_FUNCTIONS_ADDRESSES_H

#include <stdatomic.h>
#include <zoneline/zoneline.h>

#define ADDRESS_BUCKETS (1u << 16)

struct known_address {
    uintptr_t address;
    zl_site *_Atomic site; /* null once it is forgotten */
    struct known_address *next;
};

extern __attribute__((visibility("hidden"))) struct known_address *_Atomic address_buckets[ADDRESS_BUCKETS];

/* Neighbours in the code are neighbours here, which keeps a program's hot functions in few cache lines. */
static inline struct known_address *_Atomic *address_bucket(uintptr_t address) {
    return &address_buckets[((address >> 4) + (address >> 20)) % ADDRESS_BUCKETS];
}

static inline struct known_address *address_find(uintptr_t address) {
    struct known_address *known = *address_bucket(address);
    while (known && __builtin_expect(known->address != address, 0))
        known = known->next;
    return known;
}

/* Null unless it has been learnt. */
static inline zl_site *address_site(uintptr_t address) {
    const struct known_address *known = address_find(address);
    return known ? known->site : nullptr;
}

/* Never null. It may change errno. */
zl_site *address_learn(uintptr_t address);

/* Has every address looked up again at its next use. */
void addresses_forget(void);

#endif
