#include "labels.h"

#include "store.h"
#include "words.h"

#define BUCKETS 16384
#define MAX_NAME 4096

static const zl_domain no_domain = {""};
static const zl_site no_site = {{0, 0}, "", "", "", &no_domain, 0, 0};
static struct label out_of_memory = {.site = &no_site, .name = "", .lasting = true};

/* Chains only grow, so they are read without the lock. */
static struct label *buckets[BUCKETS];
static pthread_mutex_t adding = PTHREAD_MUTEX_INITIALIZER, making = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static unsigned dynamic_labels;

static struct label **bucket_of(const zl_site *site, zl_str name) {
    uint64_t hash = (uintptr_t)site ^ name.size, word;
    size_t at = 0;
    for (; at + sizeof word <= name.size; at += sizeof word) {
        memcpy(&word, name.data + at, sizeof word);
        hash = (hash ^ word) * 0x9e3779b97f4a7c15u;
        hash ^= hash >> 32;
    }
    for (word = 0; at < name.size; at++)
        word = word << 8 | (unsigned char)name.data[at];
    hash = (hash ^ word) * 0x9e3779b97f4a7c15u;
    return &buckets[((hash ^ hash >> 32) * 0x9e3779b97f4a7c15u >> 40) % BUCKETS];
}

static struct label *find(struct label **bucket, const zl_site *site, zl_str name) {
    struct label *label = __atomic_load_n(bucket, __ATOMIC_ACQUIRE);
    while (label && (label->site != site || label->size != name.size || memcmp(label->name, name.data, name.size) != 0))
        label = label->next;
    return label;
}

static struct label *create(const zl_site *site, zl_str name, bool dynamic) {
    struct label *label = zl_bridge_allocate(sizeof *label + name.size + 1);
    if (!label)
        return &out_of_memory;
    *label = (struct label){
        .site = site, .name = memcpy(label + 1, name.data, name.size), .size = (uint32_t)name.size, .dynamic = dynamic};
    return label;
}

static __attribute__((noinline)) struct label *add(struct label **bucket, const zl_site *site, zl_str name,
                                                   bool dynamic) {
    if (dynamic && __atomic_load_n(&dynamic_labels, __ATOMIC_RELAXED) >= MAX_DYNAMIC_LABELS)
        return create(site, name, true);
    pthread_mutex_lock(&adding);
    struct label *label = find(bucket, site, name);
    if (!label && (label = create(site, name, dynamic)) != &out_of_memory) {
        label->lasting = true;
        label->next = *bucket;
        __atomic_store_n(bucket, label, __ATOMIC_RELEASE);
        __atomic_fetch_add(&dynamic_labels, dynamic, __ATOMIC_RELAXED);
    }
    pthread_mutex_unlock(&adding);
    return label;
}

static __attribute__((noinline)) struct label *shortened(const zl_site *site, zl_str name, bool dynamic) {
    char buffer[MAX_NAME + 1];
    struct words words = WORDS_IN(buffer);
    zl_bridge_add(&words, name);
    return zl_bridge_label(site, words_str(&words), dynamic);
}

struct label *zl_bridge_label(const zl_site *site, zl_str name, bool dynamic) {
    if (UNLIKELY(name.size > MAX_NAME))
        return shortened(site, name, dynamic);
    site = site ? site : &no_site;
    name.data = name.data ? name.data : "";
    struct label **bucket = bucket_of(site, name), *label = find(bucket, site, name);
    return label ? label : add(bucket, site, name, dynamic);
}

struct label *zl_bridge_site_label(const zl_event *event) {
    struct label *label = zl_bridge_label(event->site, str_of(event->site->name), false);
    __atomic_store_n(event->site_data, label, __ATOMIC_RELEASE);
    return label;
}

void zl_bridge_free_label(struct label *label) {
    zl_bridge_release(label, sizeof *label + label->size + 1);
}

struct label *zl_bridge_qualified(struct label *label) {
    struct label *qualified = __atomic_load_n(&label->qualified, __ATOMIC_ACQUIRE);
    if (qualified)
        return qualified;
    char buffer[MAX_NAME + 1];
    struct words words = WORDS_IN(buffer);
    if (*label->site->domain->name)
        zl_bridge_format(&words, "%s/", label->site->domain->name);
    zl_bridge_add(&words, (zl_str){label->name, label->size});
    qualified = zl_bridge_label(nullptr, words_str(&words), !label->lasting);
    if (!qualified->lasting) {
        zl_bridge_free_label(qualified);
        return nullptr;
    }
    __atomic_store_n(&label->qualified, qualified, __ATOMIC_RELEASE);
    return qualified;
}

void *zl_bridge_make_handle(struct label *label, int index, void *(*make)(struct label *label)) {
    if (!label->lasting)
        return nullptr;
    pthread_mutex_lock(&making);
    void *handle = label->handles[index] ? label->handles[index] : make(label);
    __atomic_store_n(&label->handles[index], handle, __ATOMIC_RELEASE);
    pthread_mutex_unlock(&making);
    return handle;
}
