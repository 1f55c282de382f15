/* A YAML document as a tree whose nodes know where they were written. */
#ifndef TEMPERED_JOB_DOCUMENT_H
#define TEMPERED_JOB_DOCUMENT_H

#include "base/error.h"

enum node_kind { NODE_SCALAR, NODE_LIST, NODE_MAP };

/** An alias shares its anchor's node. A map's items alternate between scalar keys, all different, and values. */
struct node {
    enum node_kind kind;
    struct place place;
    char *text;        /**< of a scalar; empty for YAML's null */
    size_t start, end; /**< where a scalar stands in the file, in characters */
    size_t count, capacity;
    struct node **items;
    size_t weight; /**< the nodes below and including it, with aliases written out */
    struct node *older;
};

struct document {
    struct node *root;
    struct node *newest; /**< owns every node, through `older` */
};

/** `file` is borrowed by the nodes. Clear the document whether or not this succeeds. */
bool document_parse(struct document *document, const char *text, size_t size, const char *file, struct error *error);

/** Applies "a.b.c=YAML", making maps on the way. */
bool document_set(struct document *document, const char *assignment, struct error *error);
void document_clear(struct document *document);

/** The value of `key`, or nullptr. */
const struct node *node_get(const struct node *map, const char *key);

#endif
