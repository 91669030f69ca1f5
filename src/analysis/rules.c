/* Each function that reads a value starts at its first event and stops at its last. */
#include "analysis/rules.h"

#include "analysis/rule_keys.h"
#include "base/intern.h"
#include "base/utf8.h"
#include "base/yaml_reader.h"

#include <strings.h>

#define MAX_FILE_SIZE (64u << 20)

const char *const topic_names[TOPICS] = {"zone", "frame", "mark", "plot", "flow", "thread", "run"};

struct reading {
    struct yaml_reader yaml;
    struct rules *rules;
    struct intern_table keys; /* those seen so far; each map is a scope */
    ARRAY(unsigned) key_lines;
    uint32_t maps;
};

#define FAIL(reading, ...) yaml_reader_fail(&(reading)->yaml, yaml_reader_line(&(reading)->yaml), __VA_ARGS__)

static bool next(struct reading *reading) {
    return yaml_reader_next(&reading->yaml);
}

static bool at(const struct reading *reading, yaml_event_type_t type) {
    return yaml_reader_at(&reading->yaml, type);
}

static char *copy(const char *text) {
    return utf8_clean(text, strlen(text)); /* as the reader has cleaned the trace's names */
}

static void free_rule(struct rule *rule) {
    for (size_t i = 0; i < rule->demands.count; i++) {
        struct demand *demand = &rule->demands.items[i];
        for (size_t name = 0; name < demand->names.count; name++)
            free(demand->names.items[name]);
        free(demand->names.items);
    }
    free(rule->demands.items);
    free(rule->name);
    free(rule->domain);
}

void rules_free(struct rules *rules) {
    for (size_t i = 0; i < rules->list.count; i++)
        free_rule(&rules->list.items[i]);
    free(rules->list.items);
}

const struct demand *rule_demand(const struct rule *rule, enum demand_kind kind) {
    for (size_t i = 0; i < rule->demands.count; i++)
        if (rule->demands.items[i].kind == kind)
            return &rule->demands.items[i];
    return nullptr;
}

/* A name that matches nothing fails, unless the rule says that it may. */
static void add_rule(struct rules *rules, struct rule rule) {
    const struct demand *most = rule_demand(&rule, DEMAND_MAX_COUNT);
    if (rule.topic != TOPIC_RUN && !rule_demand(&rule, DEMAND_COUNT) && !rule_demand(&rule, DEMAND_MIN_COUNT) &&
        !(most && !most->limit)) {
        ARRAY_EXTEND(rule.demands, rule.demands.count + 1);
        memmove(rule.demands.items + 1, rule.demands.items, (rule.demands.count - 1) * sizeof *rule.demands.items);
        rule.demands.items[0] = (struct demand){DEMAND_MIN_COUNT, "present", rule.line, .limit = 1};
    }
    /* A generated file has very many rules. */
    rule.demands.capacity = rule.demands.count;
    rule.demands.items = memory_resize(rule.demands.items, rule.demands.count, sizeof *rule.demands.items);
    ARRAY_PUSH(rules->list, rule);
}

void rules_require_zone(struct rules *rules, const char *name) {
    add_rule(rules, (struct rule){.topic = TOPIC_ZONE, .name = copy(name), .match = MATCH_EXACT});
}

static bool is_new_key(struct reading *reading, uint32_t map, const char *key) {
    uint32_t number = intern(&reading->keys, map, key, strlen(key));
    if (number < reading->key_lines.count)
        return FAIL(reading, "duplicate key '%.80s'; the first is on line %u", key, reading->key_lines.items[number]);
    ARRAY_PUSH(reading->key_lines, yaml_reader_line(&reading->yaml));
    return true;
}

static const char *read_name(struct reading *reading) {
    const char *name = yaml_reader_text(&reading->yaml);
    if (name && (*name || !yaml_reader_at_bare(&reading->yaml)))
        return name;
    FAIL(reading, "expected a name; put one that has punctuation in quotes");
    return nullptr;
}

/* Takes one item as well as a list of them. */
static bool read_list(struct reading *reading, bool (*read_item)(struct reading *, void *), void *context) {
    if (!at(reading, YAML_SEQUENCE_START_EVENT))
        return read_item(reading, context);
    for (size_t count = 0; next(reading); count++) {
        if (at(reading, YAML_SEQUENCE_END_EVENT))
            return count || FAIL(reading, "the list is empty");
        if (!read_item(reading, context))
            break;
    }
    return false;
}

static bool read_listed_name(struct reading *reading, void *context) {
    struct demand *demand = context;
    const char *name = read_name(reading);
    if (name)
        ARRAY_PUSH(demand->names, copy(name));
    return name;
}

static bool read_text(struct reading *reading, const char *text, struct demand *demand, struct error *error) {
    bool wanted;
    if (yaml_reader_at_bare(&reading->yaml) && rule_key_read_truth(text, &wanted, error))
        return wanted || error_set(error, "give true, or the text that each zone must contain");
    ARRAY_PUSH(demand->names, copy(text));
    return true;
}

static bool read_scalar(struct reading *reading, const struct rule_key *key, struct rule *rule, struct demand *demand,
                        struct error *error) {
    const char *text = yaml_reader_text(&reading->yaml);
    bool truth = false;
    if (!text || yaml_reader_at_nothing(&reading->yaml))
        return error_set(error, text ? "it has no value" : "it takes a single value");
    switch (key->form) {
    case FORM_TEXT:
        return read_text(reading, text, demand, error);
    case FORM_ABSENT:
        return rule_key_read_truth(text, &truth, error) && (truth || error_set(error, "give true, or leave it out"));
    case FORM_DOMAIN:
        rule->domain = copy(text);
        return true;
    case FORM_PATTERN:
        if (!rule_key_read_truth(text, &truth, error))
            return false;
        rule->match = truth ? MATCH_PATTERN : MATCH_EXACT;
        return true;
    case FORM_PARTIAL:
        return rule_key_read_truth(text, &reading->rules->allow_partial, error);
    default:
        return rule_key_read_limit(key, text, demand, error);
    }
}

static bool read_entries(struct reading *reading, void *context);

static bool read_setting(struct reading *reading, uint32_t map, struct rule *rule) {
    struct error error;
    struct demand found = {.line = yaml_reader_line(&reading->yaml)}, *demand = &found;
    const char *typed = yaml_reader_text(&reading->yaml);
    const struct rule_key *key = typed ? rule_key_find(rule->topic, typed, &found, &error) : nullptr;
    if (!key)
        return FAIL(reading, "%s", typed ? error.message : "expected a key");
    if (!is_new_key(reading, map, found.key) || !next(reading))
        return false;
    if (key->form == FORM_SECTION)
        return yaml_reader_at_nothing(&reading->yaml)
                   ? yaml_reader_fail(&reading->yaml, found.line, "%s: the section is empty", found.key)
                   : read_list(reading, read_entries, &(enum topic){key->section});
    if (key->form <= FORM_ABSENT) {
        ARRAY_PUSH(rule->demands, found);
        demand = &rule->demands.items[rule->demands.count - 1];
    }
    if (key->form == FORM_NAMES)
        return read_list(reading, read_listed_name, demand);
    return read_scalar(reading, key, rule, demand, &error) ||
           yaml_reader_fail(&reading->yaml, found.line, "%s: %s", found.key, error.message);
}

static bool read_settings(struct reading *reading, struct rule *rule) {
    for (uint32_t map = reading->maps++; next(reading);) {
        if (at(reading, YAML_MAPPING_END_EVENT))
            return true;
        if (!read_setting(reading, map, rule))
            break;
    }
    return false;
}

static bool read_body(struct reading *reading, struct rule *rule) {
    if (at(reading, YAML_MAPPING_START_EVENT))
        return read_settings(reading, rule);
    const char *word = yaml_reader_text(&reading->yaml);
    if (word && strcasecmp(word, "absent") == 0)
        ARRAY_PUSH(rule->demands, (struct demand){DEMAND_COUNT, "absent", rule->line, .limit = 0});
    else if (!word || !(yaml_reader_at_nothing(&reading->yaml) || strcasecmp(word, "present") == 0))
        return FAIL(reading, "after '%.80s' write nothing, 'absent', or keys such as {count: 3}", rule->name);
    return true;
}

static bool is_consistent(struct reading *reading, const struct rule *rule) {
    const struct demand *least = rule_demand(rule, DEMAND_MIN_COUNT), *most = rule_demand(rule, DEMAND_MAX_COUNT);
    const struct demand *lowest = rule_demand(rule, DEMAND_LOWEST), *highest = rule_demand(rule, DEMAND_HIGHEST);
    const struct demand *exact = rule_demand(rule, DEMAND_COUNT);
    if (exact && (least || most))
        return yaml_reader_fail(&reading->yaml, exact->line, "%s cannot go with %s", exact->key,
                                (least ? least : most)->key);
    if (least && most && least->limit > most->limit)
        return yaml_reader_fail(&reading->yaml, least->line, "min_count is above max_count");
    return !lowest || !highest || lowest->real <= highest->real ||
           yaml_reader_fail(&reading->yaml, lowest->line, "min is above max");
}

static bool read_entry(struct reading *reading, enum topic topic, bool has_body) {
    const char *name = read_name(reading);
    if (!name)
        return false;
    struct rule rule = {.topic = topic, .name = copy(name), .line = yaml_reader_line(&reading->yaml)};
    bool read = !has_body || (next(reading) && read_body(reading, &rule) && is_consistent(reading, &rule));
    add_rule(reading->rules, rule);
    return read;
}

/* A name alone, or a map from names to their demands. */
static bool read_entries(struct reading *reading, void *context) {
    enum topic topic = *(const enum topic *)context;
    if (!at(reading, YAML_MAPPING_START_EVENT))
        return read_entry(reading, topic, false);
    for (uint32_t map = reading->maps++; next(reading);) {
        if (at(reading, YAML_MAPPING_END_EVENT))
            return true;
        const char *name = read_name(reading);
        if (!name || !is_new_key(reading, map, name) || !read_entry(reading, topic, true))
            break;
    }
    return false;
}

static bool read_document(struct reading *reading) {
    if (at(reading, YAML_STREAM_END_EVENT))
        return true;
    if (yaml_reader_at_nothing(&reading->yaml))
        return yaml_reader_finish(&reading->yaml);
    if (!at(reading, YAML_MAPPING_START_EVENT))
        return FAIL(reading, "expected a section, such as 'zones:'; a rules file is YAML");
    struct rule run = {.topic = TOPIC_RUN, .name = copy(""), .line = 1};
    bool read = read_settings(reading, &run) && yaml_reader_finish(&reading->yaml);
    if (run.demands.count)
        add_rule(reading->rules, run);
    else
        free_rule(&run);
    return read;
}

bool rules_read(struct rules *rules, const char *path, struct error *error) {
    struct reading reading = {.rules = rules};
    rules->path = path;
    bool read = yaml_reader_open(&reading.yaml, path, MAX_FILE_SIZE, error) && read_document(&reading);
    yaml_reader_close(&reading.yaml);
    intern_free(&reading.keys);
    free(reading.key_lines.items);
    return read;
}
