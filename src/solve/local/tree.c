#include "solve/local/tree.h"

#include <float.h>
#include <gsl/gsl_statistics_float.h>
#include <math.h>
#include <stdlib.h>

static constexpr int DEPTH_MAX = 32;
static constexpr int SPREAD_POINTS = 64;

static struct interval part_of(const struct tree *tree, size_t level, size_t index) {
    const size_t first = tree->count * index >> level;
    return (struct interval){first, (tree->count * (index + 1) >> level) - first};
}

static uint32_t widest_axis(const float *queries, size_t d, const size_t *order, size_t count) {
    uint32_t best = 0;
    double most = 0;
    for (uint32_t k = 0; k < d; k++) {
        double sum = 0, squares = 0, terms = 0;
        for (size_t i = 0; i < count; i += count / SPREAD_POINTS + 1, terms++) {
            const double value = queries[order[i] * d + k];
            sum += value;
            squares += value * value;
        }
        best = squares - sum * sum / terms > most ? k : best;
        most = fmax(most, squares - sum * sum / terms);
    }
    return best;
}

/* Puts the `half` least along the axis first. `values` has room for twice the count. */
static void split(const float *column, size_t d, size_t *order, size_t count, size_t half, float *values) {
    float *copy = values + count;
    for (size_t i = 0; i < count; i++)
        values[i] = copy[i] = column[order[i] * d];
    const float median = gsl_stats_float_select(copy, 1, count, half);
    for (size_t pass = 0, done = 0; pass < 2; pass++)
        for (size_t i = done; i < count && done < half; i++) {
            const float value = values[i];
            const size_t query = order[i];
            values[i] = values[done];
            order[i] = order[done];
            values[done] = value;
            order[done] = query;
            done += pass ? value == median : value < median;
        }
}

struct tree tree_build(const float *queries, size_t count, size_t d, size_t leaf_size, size_t room) {
    struct tree tree = {count, d, 0, allocate(count, sizeof(size_t)), .room = room};
    while (count >> tree.depth > leaf_size)
        tree.depth++;
    const size_t leaves = (size_t)1 << tree.depth;
    tree.axes = allocate(leaves, sizeof *tree.axes);
    tree.boxes = allocate(4 * leaves * d, sizeof *tree.boxes);
    tree.lists = allocate((tree.depth + 1) * room, sizeof *tree.lists);
    for (size_t i = 0; i < count; i++)
        tree.order[i] = i;
    for (size_t i = 0; i < room; i++)
        tree.lists[i] = (uint32_t)i;
    float *values = allocate(2 * count, sizeof *values);
    for (size_t level = 0; level < tree.depth; level++)
        for (size_t index = 0; index < (size_t)1 << level; index++) {
            const struct interval part = part_of(&tree, level, index);
            size_t *order = tree.order + part.first;
            const uint32_t axis = tree.axes[((size_t)1 << level) + index] = widest_axis(queries, d, order, part.count);
            split(queries + axis, d, order, part.count, part_of(&tree, level + 1, 2 * index).count, values);
        }
    free(values);
    return tree;
}

void tree_clear(struct tree *tree) {
    free(tree->order);
    free(tree->axes);
    free(tree->boxes);
    free(tree->lists);
}

static float *box_of(const struct tree *tree, size_t node) { return tree->boxes + 2 * node * tree->d; }
static float lower(float a, float b) { return a < b ? a : b; }
static float higher(float a, float b) { return a > b ? a : b; }

/* Rounding is monotonic, so it moves no bound past a point's coordinate. */
static void reach_from_leaf(const struct tree *tree, struct interval leaf, const float *queries, const float *limits,
                            float *box) {
    const size_t d = tree->d;
    for (size_t k = 0; k < d; k++) {
        box[k] = INFINITY;
        box[d + k] = -INFINITY;
    }
    for (size_t at = leaf.first; at < leaf.first + leaf.count; at++) {
        const float radius = sqrtf(limits[at]) * (1 + 2 * FLT_EPSILON);
        for (size_t k = 0; k < d; k++) {
            box[k] = lower(box[k], queries[at * d + k] - radius);
            box[d + k] = higher(box[d + k], queries[at * d + k] + radius);
        }
    }
}

void tree_reach(struct tree *tree, const float *queries, const float *limits) {
    const size_t leaves = (size_t)1 << tree->depth, d = tree->d;
    for (size_t leaf = 0; tree->depth > 0 && leaf < leaves; leaf++)
        reach_from_leaf(tree, part_of(tree, tree->depth, leaf), queries, limits, box_of(tree, leaves + leaf));
    for (size_t node = leaves; node-- > 2;) {
        float *box = box_of(tree, node);
        const float *left = box_of(tree, 2 * node), *right = box_of(tree, 2 * node + 1);
        for (size_t k = 0; k < d; k++) {
            box[k] = lower(left[k], right[k]);
            box[d + k] = higher(left[d + k], right[d + k]);
        }
    }
}

/* Along the axis that its parent splits, and without a branch. Returns how many it keeps. */
static size_t keep_within(const struct tree *tree, size_t node, const float *points, const uint32_t *from, size_t count,
                          uint32_t *to) {
    const size_t d = tree->d, axis = tree->axes[node / 2];
    const float *column = points + axis, low = box_of(tree, node)[axis], high = box_of(tree, node)[d + axis];
    size_t kept = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) {
        const uint32_t point = to[kept] = from[i];
        const float value = column[point * d];
        kept += (size_t)((value >= low) & (value <= high));
    }
    return kept;
}

/* From one leaf to the next, only the lists below their common ancestor change. */
void tree_sort_down(struct tree *tree, const float *points, size_t count, tree_visitor *visit, void *context) {
    const size_t depth = tree->depth, leaves = (size_t)1 << depth;
    size_t counts[DEPTH_MAX] = {count};
    for (size_t leaf = 0; leaf < leaves; leaf++) {
        for (size_t level = leaf ? depth - (size_t)__builtin_ctzll(leaf) : 1; level <= depth; level++) {
            uint32_t *list = tree->lists + level * tree->room;
            counts[level] = keep_within(tree, (leaves + leaf) >> (depth - level), points, list - tree->room,
                                        counts[level - 1], list);
        }
        visit(context, part_of(tree, depth, leaf), tree->lists + depth * tree->room, counts[depth]);
    }
}
