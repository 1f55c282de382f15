/* A balanced k-d tree over queries, each of which looks as far as some limit. */
#ifndef TEMPERED_SOLVE_LOCAL_TREE_H
#define TEMPERED_SOLVE_LOCAL_TREE_H

#include <stdint.h>

#include "base/memory.h"

/** Node 1 is the root, and node i has the children 2i and 2i + 1. */
struct tree {
    size_t count, d, depth;
    size_t *order;   /**< the queries, leaf by leaf */
    uint32_t *axes;  /**< that each node splits */
    float *boxes;    /**< for each node, d lower and d upper bounds of where its queries look */
    size_t room;     /**< for points at a time */
    uint32_t *lists; /**< of the points that have come down to each level */
};

struct tree tree_build(const float *queries, size_t count, size_t d, size_t leaf_size, size_t room);
void tree_clear(struct tree *tree);

/** Sets the boxes. The queries and their squared reaches are in the tree's order. */
void tree_reach(struct tree *tree, const float *queries, const float *limits);

/** Gets a leaf's places in the order, and ascending indices of points. */
typedef void tree_visitor(void *context, struct interval leaf, const uint32_t *points, size_t count);

/** Shows each leaf at least the points in its box. */
void tree_sort_down(struct tree *tree, const float *points, size_t count, tree_visitor *visit, void *context);

#endif
