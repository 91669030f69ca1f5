#include "runtime/facts.h"

#include "runtime/stream.h"

struct fact {
    struct fact *next;
    struct kept_text key, value;
    uint32_t sent_to; /* the process's audience */
};

static zl_str as_str(const struct kept_text *kept) {
    return (zl_str){kept->data ? kept->data : "", kept->size};
}

/* The arena frees nothing, so capacity doubles: a text that changes for ever takes bounded memory. */
static void keep(struct kept_text *kept, zl_str text, size_t limit) {
    size_t size = text.size < limit ? text.size : limit;
    if (size > kept->capacity) {
        char *data = zl_process_allocate(2 * size);
        if (!data)
            return;
        kept->data = data;
        kept->capacity = (uint32_t)(2 * size);
    }
    kept->size = size ? (uint32_t)zl_text_copy(kept->data, text, limit) : 0;
}

static bool send_name(struct thread *thread, enum wire_kind kind, const struct kept_text *name) {
    return !name->size || zl_stream_emit(thread, kind, &(struct emission){.text = as_str(name)});
}

static bool send_process_facts(struct thread *thread) {
    for (struct fact *fact = zl_process->facts; fact; fact = fact->next) {
        if (fact->sent_to == thread->audience)
            continue;
        if (!zl_stream_emit(thread, WIRE_INFO,
                            &(struct emission){.name = as_str(&fact->key), .text = as_str(&fact->value)}))
            return false;
        fact->sent_to = thread->audience;
    }
    return send_name(thread, WIRE_PROCESS_NAME, &zl_process->name);
}

void zl_facts_send(struct thread *thread) {
    if (!thread->names_sent)
        thread->names_sent = send_name(thread, WIRE_THREAD_NAME, &thread->name) &&
                             send_name(thread, WIRE_EXECUTOR_NAME, &thread->executor);
    if (zl_process->facts_sent_to != thread->audience && send_process_facts(thread))
        zl_process->facts_sent_to = thread->audience;
}

static void name_thread(zl_str name, bool executor) {
    KEEP_ERRNO;
    struct thread *thread = zl_thread_lock();
    if (!thread)
        return;
    keep(executor ? &thread->executor : &thread->name, name, EVENT_MAX_NAME);
    thread->names_sent = false;
    zl_thread_unlock(thread);
}

void zl_thread_name(zl_str name) {
    name_thread(name, false);
}

void zl_executor_name(zl_str name) {
    name_thread(name, true);
}

static void send_process_facts_again(struct thread *thread) {
    zl_process->facts_sent_to = 0;
    zl_thread_unlock(thread);
}

void zl_process_name(zl_str name) {
    KEEP_ERRNO;
    struct thread *thread = zl_thread_lock();
    if (!thread)
        return;
    keep(&zl_process->name, name, EVENT_MAX_NAME);
    send_process_facts_again(thread);
}

static bool has_key(const struct fact *fact, zl_str key) {
    size_t size = key.size > EVENT_MAX_NAME ? zl_text_cut(key, EVENT_MAX_NAME) : key.size;
    return fact->key.size == size + (size < key.size ? ELLIPSIS_SIZE : 0) &&
           (!size || memcmp(fact->key.data, key.data, size) == 0);
}

void zl_info(zl_str key, zl_str value) {
    KEEP_ERRNO;
    struct thread *thread = zl_thread_lock();
    if (!thread)
        return;
    struct fact **link = &zl_process->facts;
    while (*link && !has_key(*link, key))
        link = &(*link)->next;
    struct fact *fact = *link ? *link : zl_process_allocate(sizeof *fact);
    if (fact) {
        keep(&fact->key, key, EVENT_MAX_NAME);
        keep(&fact->value, value, EVENT_MAX_TEXT);
        fact->sent_to = 0;
        __atomic_store_n(link, fact, __ATOMIC_RELEASE);
    }
    send_process_facts_again(thread);
}
