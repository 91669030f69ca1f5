/* ITT's counters become plots. Counters of one domain and name are one counter. */
#include <stdatomic.h>

#include "collectors/itt.h"

/* NOLINTBEGIN(misc-unused-parameters): ITT fixes the signatures */
#pragma GCC diagnostic ignored "-Wunused-parameter"

/* The start of every counter's handle, also of those that the program made before it loaded us. */
struct counter_handle {
    const char *name;
    const void *wide_name;
    const char *domain;
    const void *wide_domain;
    int type;
};

struct counter_entry {
    struct key key;
    struct counter_handle handle;
};

/* Keyed by the domain and the name. Integers are held as such, and reals as a double's bits. */
struct counter_total {
    struct key key;
    _Atomic uint64_t value;
};

struct number_type itt_number_type(__itt_metadata_type type) {
    static const struct number_type types[] = {
        [__itt_metadata_u64] = {VALUE_UNSIGNED, 8}, [__itt_metadata_s64] = {VALUE_SIGNED, 8},
        [__itt_metadata_u32] = {VALUE_UNSIGNED, 4}, [__itt_metadata_s32] = {VALUE_SIGNED, 4},
        [__itt_metadata_u16] = {VALUE_UNSIGNED, 2}, [__itt_metadata_s16] = {VALUE_SIGNED, 2},
        [__itt_metadata_float] = {VALUE_REAL, 4},   [__itt_metadata_double] = {VALUE_REAL, 8}};
    return (size_t)type < sizeof types / sizeof *types ? types[type] : types[__itt_metadata_unknown];
}

static __itt_counter counter_create_typed(const char *name, const char *domain_name, __itt_metadata_type type) {
    const struct domain *domain = domain_named(ENTRY_ITT_DOMAIN, text_of(domain_name));
    const struct key *text = registry_text(text_of(name));
    struct counter_entry *entry =
        text ? REGISTER(struct counter_entry, {ENTRY_ITT_COUNTER, domain, type, text->text},
                        {.name = text->text.data, .domain = domain->key.text.data, .type = (int)type})
             : nullptr;
    return entry ? (__itt_counter)&entry->handle : nullptr;
}

static __itt_counter counter_create(const char *name, const char *domain) {
    return counter_create_typed(name, domain, __itt_metadata_u64);
}

static __itt_counter counter_create_v3(const __itt_domain *domain, const char *name, __itt_metadata_type type) {
    return counter_create_typed(name, domain ? domain->nameA : nullptr, type);
}

/* Sets the counter to `*set`, or else adds `delta` to it. */
static void update(const struct counter_handle *counter, const void *set, int64_t delta) {
    if (!counter || inside_runtime())
        return;
    struct domain *domain = domain_named(ENTRY_ITT_DOMAIN, text_of(counter->domain));
    struct counter_total *total =
        REGISTER(struct counter_total, .key = {ENTRY_ITT_TOTAL, domain, 0, text_of(counter->name)});
    struct number_type type = itt_number_type((__itt_metadata_type)counter->type);
    type = type.size ? type : itt_number_type(__itt_metadata_u64);
    if (!total)
        return;
    struct value value = value_read(type, set);
    for (uint64_t before = total->value;;) {
        if (!set) {
            /* A count that goes below zero is shown so, not as 1.8e19. */
            value = (struct value){type.kind == VALUE_REAL ? VALUE_REAL : VALUE_SIGNED, .natural = before};
            if (value.kind == VALUE_REAL)
                value.real += (double)delta;
            else
                value.natural += (uint64_t)delta;
        }
        if (atomic_compare_exchange_weak(&total->value, &before, value.natural))
            break;
    }
    zl_plot(domain_site(domain), total->key.text, value_as_real(value));
}

static void counter_set_value(__itt_counter counter, void *value) {
    if (value)
        update((void *)counter, value, 0);
}

static void counter_set_value_ex(__itt_counter counter, __itt_clock_domain *clock, unsigned long long time,
                                 void *value) {
    counter_set_value(counter, value);
}

static void counter_inc_delta(__itt_counter counter, unsigned long long delta) {
    update((void *)counter, nullptr, (int64_t)delta);
}

static void counter_dec_delta(__itt_counter counter, unsigned long long delta) {
    counter_inc_delta(counter, -delta);
}

static void counter_inc(__itt_counter counter) {
    counter_inc_delta(counter, 1);
}

static void counter_dec(__itt_counter counter) {
    counter_dec_delta(counter, 1);
}

static void counter_inc_delta_v3(const __itt_domain *domain, __itt_string_handle *name, unsigned long long delta) {
    update(&(struct counter_handle){.name = itt_text(name).data, .domain = domain ? domain->nameA : nullptr}, nullptr,
           (int64_t)delta);
}

static void counter_dec_delta_v3(const __itt_domain *domain, __itt_string_handle *name, unsigned long long delta) {
    counter_inc_delta_v3(domain, name, -delta);
}

static void counter_inc_v3(const __itt_domain *domain, __itt_string_handle *name) {
    counter_inc_delta_v3(domain, name, 1);
}

static void counter_dec_v3(const __itt_domain *domain, __itt_string_handle *name) {
    counter_dec_delta_v3(domain, name, 1);
}

const struct itt_binding itt_counter_bindings[] = {
    ITT_BIND(counter_create),
    ITT_BIND(counter_create_typed),
    ITT_BIND(counter_create_v3),
    ITT_BIND(counter_set_value),
    {"counter_set_value_v3", (void (*)(void))counter_set_value},
    ITT_BIND(counter_set_value_ex),
    ITT_BIND(counter_inc),
    ITT_BIND(counter_dec),
    ITT_BIND(counter_inc_delta),
    ITT_BIND(counter_dec_delta),
    ITT_BIND(counter_inc_v3),
    ITT_BIND(counter_dec_v3),
    ITT_BIND(counter_inc_delta_v3),
    ITT_BIND(counter_dec_delta_v3),
    {nullptr, nullptr},
};

/* NOLINTEND(misc-unused-parameters) */
