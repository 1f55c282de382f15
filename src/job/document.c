/* libyaml's own document loader has no limits and no merge keys, so the tree is built from its events. */
#include "job/document.h"

#include <stdlib.h>
#include <string.h>
#include <yaml.h>

#include "base/memory.h"
#include "base/text.h"

static constexpr int DEPTH_MAX = 32;
static constexpr int KEYS_MAX = 2000;
static constexpr int ANCHORS_MAX = 1000;
static constexpr int ALIASED_NODES_MAX = 1000000;

struct anchor {
    char *name;
    struct node *node;
};

struct loader {
    struct document *document;
    const char *text, *file;
    bool numbered; /* lines mean something to the user */
    yaml_parser_t parser;
    struct node *open[DEPTH_MAX];
    size_t depth;
    struct anchor anchors[ANCHORS_MAX];
    size_t anchor_count, aliased;
    struct node *root;
    struct error *error;
};

static struct node *node_new(struct document *document, enum node_kind kind, struct place place, const char *text) {
    struct node *node = allocate(1, sizeof *node);
    *node =
        (struct node){.kind = kind, .place = place, .text = text_copy(text), .weight = 1, .older = document->newest};
    document->newest = node;
    return node;
}

static void node_append(struct node *parent, struct node *item) {
    parent->items = reserve(parent->items, &parent->capacity, parent->count + 1, sizeof(struct node *));
    parent->items[parent->count++] = item;
    parent->weight += item->weight;
}

/* The index of the key among the items, or their count. */
static size_t find_key(const struct node *map, const char *key) {
    size_t i = 0;
    while (i < map->count && strcmp(map->items[i]->text, key) != 0)
        i += 2;
    return i;
}

const struct node *node_get(const struct node *map, const char *key) {
    const size_t i = find_key(map, key);
    return i < map->count ? map->items[i + 1] : nullptr;
}

static struct place place_of(const struct loader *loader, size_t line) {
    return (struct place){loader->file, loader->numbered ? line + 1 : 0};
}

static bool add_key(struct node *map, struct node *key, struct error *error) {
    if (key->kind != NODE_SCALAR)
        return fail(error, key->place, "a key must be a name");
    const size_t earlier = find_key(map, key->text);
    if (earlier < map->count)
        return fail(error, key->place, "the key '%.80s' is repeated (first in line %zu)", key->text,
                    larger(map->items[earlier]->place.line, 1));
    if (map->count / 2 >= KEYS_MAX)
        return fail(error, key->place, "more than %d keys in one map", KEYS_MAX);
    node_append(map, key);
    return true;
}

static bool attach(struct loader *loader, struct node *node) {
    if (loader->depth == 0) {
        if (loader->root && (node->kind != NODE_SCALAR || node->text[0]))
            return fail(loader->error, node->place, "a second YAML document; a file holds one job");
        loader->root = loader->root ? loader->root : node;
        return true;
    }
    struct node *parent = loader->open[loader->depth - 1];
    if (parent->kind == NODE_MAP && parent->count % 2 == 0)
        return add_key(parent, node, loader->error);
    node_append(parent, node);
    return true;
}

/* "<<: *defaults" lends its keys to the map, unless the map has them. */
static bool merge_keys(struct node *map, struct error *error) {
    const size_t at = find_key(map, "<<");
    if (at == map->count)
        return true;
    struct node *lent = map->items[at + 1];
    map->count -= 2;
    memmove(map->items + at, map->items + at + 2, (map->count - at) * sizeof(struct node *));
    const bool several = lent->kind == NODE_LIST;
    for (size_t i = 0; i < (several ? lent->count : 1); i++) {
        const struct node *lender = several ? lent->items[i] : lent;
        if (lender->kind != NODE_MAP)
            return fail(error, map->place, "'<<' needs a map to merge");
        for (size_t k = 0; k < lender->count; k += 2)
            if (!node_get(map, lender->items[k]->text)) {
                if (!add_key(map, lender->items[k], error))
                    return false;
                node_append(map, lender->items[k + 1]);
            }
    }
    return true;
}

static bool remember(struct loader *loader, const yaml_char_t *name, struct node *node) {
    if (!name)
        return true;
    if (loader->anchor_count == ANCHORS_MAX)
        return fail(loader->error, node->place, "more than %d anchors", ANCHORS_MAX);
    loader->anchors[loader->anchor_count++] = (struct anchor){text_copy((const char *)name), node};
    return true;
}

static bool take_alias(struct loader *loader, const char *name, struct place place) {
    size_t i = loader->anchor_count;
    while (i > 0 && strcmp(loader->anchors[i - 1].name, name) != 0)
        i--;
    if (i == 0)
        return fail(loader->error, place, "the alias *%.80s has no anchor", name);
    struct node *node = loader->anchors[i - 1].node;
    for (size_t level = 0; level < loader->depth; level++)
        if (loader->open[level] == node)
            return fail(loader->error, place, "the alias *%.80s stands inside its own anchor", name);
    loader->aliased += node->weight;
    if (loader->aliased > ALIASED_NODES_MAX)
        return fail(loader->error, place, "aliases expand to more than %d values", ALIASED_NODES_MAX);
    return attach(loader, node);
}

static bool take_scalar(struct loader *loader, const yaml_event_t *event, struct place place) {
    const char *text = (const char *)event->data.scalar.value;
    if (event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE && (strcmp(text, "~") == 0 || strcmp(text, "null") == 0))
        text = "";
    struct node *node = node_new(loader->document, NODE_SCALAR, place, text);
    node->start = event->start_mark.index;
    node->end = event->end_mark.index;
    return remember(loader, event->data.scalar.anchor, node) && attach(loader, node);
}

static bool open_node(struct loader *loader, enum node_kind kind, const yaml_char_t *anchor, struct place place) {
    if (loader->depth == DEPTH_MAX)
        return fail(loader->error, place, "nested more than %d deep", DEPTH_MAX);
    struct node *node = loader->open[loader->depth++] = node_new(loader->document, kind, place, "");
    return remember(loader, anchor, node);
}

static bool close_node(struct loader *loader) {
    if (loader->depth == 0)
        die("libyaml ended a node that it had not begun");
    struct node *node = loader->open[--loader->depth];
    return (node->kind != NODE_MAP || merge_keys(node, loader->error)) && attach(loader, node);
}

static bool take_event(struct loader *loader, const yaml_event_t *event) {
    const struct place place = place_of(loader, event->start_mark.line);
    switch (event->type) {
    case YAML_ALIAS_EVENT:
        return take_alias(loader, (const char *)event->data.alias.anchor, place);
    case YAML_SCALAR_EVENT:
        return take_scalar(loader, event, place);
    case YAML_SEQUENCE_START_EVENT:
        return open_node(loader, NODE_LIST, event->data.sequence_start.anchor, place);
    case YAML_MAPPING_START_EVENT:
        return open_node(loader, NODE_MAP, event->data.mapping_start.anchor, place);
    case YAML_SEQUENCE_END_EVENT:
    case YAML_MAPPING_END_EVENT:
        return close_node(loader);
    default:
        return true;
    }
}

static void explain_syntax(const struct loader *loader) {
    const yaml_parser_t *parser = &loader->parser;
    if (parser->error == YAML_READER_ERROR) {
        size_t line = 0;
        for (size_t at = 0; at < parser->problem_offset && loader->text[at]; at++)
            line += loader->text[at] == '\n';
        error_set(loader->error, place_of(loader, line), "not UTF-8 text: %s", parser->problem);
        return;
    }
    error_set(loader->error, place_of(loader, parser->problem_mark.line), "not valid YAML: %s", parser->problem);
    if (parser->context && loader->numbered)
        error_append(loader->error, " (%s from line %zu)", parser->context, parser->context_mark.line + 1);
    if (parser->buffer.pointer < parser->buffer.last && *parser->buffer.pointer == '\t')
        error_append(loader->error, "; indent with spaces, not tabs");
    else if (strstr(loader->text, "\xC2\xA0"))
        error_append(loader->error, "; the text has no-break spaces, which YAML does not take for spaces");
}

static struct node *load(struct document *document, const char *text, size_t size, struct place start,
                         struct error *error) {
    struct loader *loader = allocate(1, sizeof *loader);
    *loader = (struct loader){
        .document = document, .text = text, .file = start.file, .numbered = start.line > 0, .error = error};
    yaml_parser_initialize(&loader->parser);
    yaml_parser_set_input_string(&loader->parser, (const unsigned char *)text, size);
    bool ok = true;
    for (bool ended = false; ok && !ended;) {
        yaml_event_t event;
        if (!yaml_parser_parse(&loader->parser, &event)) {
            explain_syntax(loader);
            ok = false;
            break;
        }
        ok = take_event(loader, &event);
        ended = event.type == YAML_STREAM_END_EVENT;
        yaml_event_delete(&event);
    }
    struct node *root = loader->root ? loader->root : node_new(document, NODE_SCALAR, start, "");
    yaml_parser_delete(&loader->parser);
    for (size_t i = 0; i < loader->anchor_count; i++)
        free(loader->anchors[i].name);
    free(loader);
    return ok ? root : nullptr;
}

bool document_parse(struct document *document, const char *text, size_t size, const char *file, struct error *error) {
    *document = (struct document){0};
    document->root = load(document, text, size, (struct place){file, 1}, error);
    return document->root != nullptr;
}

bool document_set(struct document *document, const char *assignment, struct error *error) {
    const struct place place = in_file("--set");
    const char *equals = strchr(assignment, '=');
    if (!equals || equals == assignment)
        return fail(error, place, "'%.200s' is not KEY=VALUE, as in grid.n=[100,200]", assignment);
    struct node *value = load(document, equals + 1, strlen(equals + 1), place, error);
    if (!value)
        return false;
    struct node **slot = &document->root;
    for (const char *at = assignment; at < equals; at += strcspn(at, ".=") + 1) {
        if ((*slot)->kind != NODE_MAP)
            return fail(error, place, "'%.*s' holds no keys; set it whole", (int)(at - assignment) - (at > assignment),
                        assignment);
        struct node *map = node_new(document, NODE_MAP, (*slot)->place, ""); /* a copy, as aliases may share the map */
        for (size_t i = 0; i < (*slot)->count; i++)
            node_append(map, (*slot)->items[i]);
        *slot = map;
        char *key = text_format("%.*s", (int)strcspn(at, ".="), at);
        const size_t found = find_key(map, key);
        if (found + 1 >= map->count) {
            node_append(map, node_new(document, NODE_SCALAR, place, key));
            node_append(map, node_new(document, NODE_MAP, place, ""));
        }
        free(key);
        slot = &map->items[found + 1];
    }
    *slot = value;
    return true;
}

void document_clear(struct document *document) {
    for (struct node *node = document->newest, *older = nullptr; node; node = older) {
        older = node->older;
        free(node->text);
        free(node->items);
        free(node);
    }
    *document = (struct document){0};
}
