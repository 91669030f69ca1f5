/* Sites go into a dictionary in the shared memory before their ids are used, so the writer can look up any id that it
 * meets. Entries are found by content: processes, and plugins that are loaded again, share them. */
#include "runtime/sites.h"

#include "runtime/domains.h"
#include "runtime/made_sites.h"

#define MAX_PROBES 64
#define FULL UINT32_MAX

zl_site zl_plain_site;

static bool holds(const struct session *session, uint32_t id, zl_str bytes) {
    return id + 1 + wire_words(bytes.size) <= DICTIONARY_WORDS && session->dictionary[id] == bytes.size &&
           memcmp(&session->dictionary[id + 1], bytes.data, bytes.size) == 0;
}

static uint32_t append(struct session *session, zl_str bytes) {
    uint32_t words = 1 + (uint32_t)wire_words(bytes.size < EVENT_MAX_NAME ? bytes.size : EVENT_MAX_NAME);
    uint32_t used = session->dictionary_used;
    do {
        if (used >= DICTIONARY_WORDS - words)
            return FULL;
    } while (!atomic_compare_exchange_weak(&session->dictionary_used, &used, used + words));
    uint32_t id = used + 1;
    session->dictionary[id] = zl_text_copy((char *)&session->dictionary[id + 1], bytes, EVENT_MAX_NAME);
    return id;
}

static uint32_t put(struct session *session, zl_str bytes) {
    if (!bytes.size)
        return 0;
    uint64_t hash = wire_hash(bytes.data, bytes.size);
    uint32_t ours = 0;
    for (unsigned probe = 0; probe < MAX_PROBES; probe++) {
        _Atomic uint32_t *bucket = &session->dictionary_buckets[(hash + probe) % DICTIONARY_BUCKETS];
        uint32_t id = *bucket;
        if (!id) {
            ours = ours ? ours : append(session, bytes);
            if (ours == FULL || atomic_compare_exchange_strong(bucket, &id, ours))
                return ours;
        }
        if (id < DICTIONARY_WORDS && holds(session, id, bytes))
            return id;
    }
    return ours ? ours : append(session, bytes);
}

static zl_str from_chars(const char *text) {
    return (zl_str){text, text ? strlen(text) : 0};
}

static zl_str domain_of(const zl_site *site) {
    return from_chars(site->domain ? site->domain->name : nullptr);
}

static uint32_t put_site(struct session *session, const zl_site *site) {
    struct wire_site entry = {put(session, from_chars(site->name)),
                              put(session, domain_of(site)),
                              put(session, from_chars(site->file)),
                              put(session, from_chars(site->function)),
                              site->line,
                              site->color};
    if (entry.name == FULL || entry.domain == FULL || entry.file == FULL || entry.function == FULL)
        return 0;
    uint32_t id = put(session, (zl_str){(const char *)&entry, sizeof entry});
    return id == FULL ? 0 : id;
}

/* cache[1] keeps the id with its recording's serial, so that switching a domain costs no second look-up. */
uint32_t zl_site_in_recording(const struct recording *recording, zl_site *site) {
    uint64_t known = __atomic_load_n(&site->cache[1], __ATOMIC_ACQUIRE);
    if (known >> 32 != recording->serial) {
        known = (uint64_t)recording->serial << 32 | put_site(recording->session, site);
        __atomic_store_n(&site->cache[1], known, __ATOMIC_RELEASE);
    }
    return (uint32_t)known;
}

static uint32_t made_twin(const zl_site *site) {
    KEEP_ERRNO;
    const zl_str parts[SITE_PARTS] = {domain_of(site), from_chars(site->name), from_chars(site->function),
                                      from_chars(site->file)};
    zl_process_lock();
    const struct made_site *made = zl_made_site(parts, site->line, site->color);
    zl_process_unlock();
    return made ? made->id : 0;
}

uint64_t zl_site_resolve(const struct thread *thread, zl_site *site) {
    bool enabled = zl_domains_enabled(domain_of(site));
    uint32_t id = thread->backends ? made_twin(site) : zl_site_in_recording(thread->recording, site);
    uint32_t state = thread->state & ~(uint32_t)STATE_PAUSED;
    uint64_t cached = (uint64_t)event_op(EVENT_BEGIN, id) << 32 | state | (enabled ? 0 : SITE_OFF);
    if (id && state != STATE_STALE)
        __atomic_store_n(&site->cache[0], cached, __ATOMIC_RELEASE);
    return cached;
}
