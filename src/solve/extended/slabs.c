#include "solve/extended/slabs.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/sums.h"

size_t slabs_height(int bits, int ranks) { return bits > BITS_DOUBLE ? 96 : ranks > 1 ? 256 : 8192; }

static int owner(const struct slabs *slabs, size_t slab) { return (int)(slab % (size_t)slabs->group->size); }

struct slabs slabs_start(const struct map *map, const struct group *group, size_t order) {
    const size_t height = smaller(slabs_height(map->system->bits, group->size), larger(order, 1)),
                 count = (order + height - 1) / height;
    const struct slabs slabs = {map,
                                group,
                                height,
                                count,
                                allocate(count, sizeof(struct block)),
                                block_new(map->size, height, group->size > 1 ? order : 0)};
    for (size_t k = 0; k < count; k++) {
        const size_t end = smaller(order, (k + 1) * height);
        char *values = owner(&slabs, k) == group->rank ? allocate(height * end, map->size) : nullptr;
        slabs.own[k] = (struct block){values, map->size, end - k * height, end, height, false};
    }
    return slabs;
}

void slabs_clear(struct slabs *slabs) {
    for (size_t k = 0; k < slabs->count; k++)
        free(slabs->own[k].values);
    free(slabs->own);
    free(slabs->visitor.values);
}

/* Of a slab that ends at the diagonal. */
static struct block left_of(struct block slab) { return block_columns(slab, 0, slab.columns - slab.rows); }
static struct block corner_of(struct block slab) { return block_columns(slab, slab.columns - slab.rows, slab.rows); }

/* What lies within the leading block. */
static struct block within(const struct slabs *slabs, struct block slab, size_t k, size_t order) {
    const size_t end = smaller(order, (k + 1) * slabs->height);
    return block_part(slab, 0, 0, end - k * slabs->height, end);
}

/* Collective. Gives every rank a slab. */
static struct block visit(const struct slabs *slabs, size_t k, size_t order) {
    const struct block slab = within(slabs, slabs->own[k].values ? slabs->own[k] : slabs->visitor, k, order);
    group_broadcast(slabs->group, owner(slabs, k), slab.values, slab.stride * slab.columns * slab.size);
    return slab;
}

void slabs_add_square(struct slabs *slabs, struct block rows) {
    const struct arithmetic *arithmetic = slabs->map->arithmetic;
    for (size_t k = (size_t)slabs->group->rank; k < slabs->count; k += (size_t)slabs->group->size) {
        const struct block slab = slabs->own[k], own = block_rows(rows, k * slabs->height, slab.rows);
        arithmetic->multiply(left_of(slab), 1, own, block_flipped(block_rows(rows, 0, k * slabs->height)));
        arithmetic->add_square(corner_of(slab), 1, own);
    }
}

double *slabs_lengths(const struct slabs *slabs, size_t order) {
    double *lengths = allocate(order, sizeof *lengths);
    for (size_t k = (size_t)slabs->group->rank; k < slabs->count; k += (size_t)slabs->group->size)
        slabs->map->arithmetic->narrow(lengths + k * slabs->height, 1, block_diagonal(corner_of(slabs->own[k])), 0);
    group_sum(slabs->group, lengths, order);
    for (size_t i = 0; i < order; i++)
        lengths[i] = sqrt(lengths[i]);
    return lengths;
}

/* Sets the entries of slab i, which is one of this rank's, above slab k's corner or in its own. Returns them. */
static struct block fill(const struct slabs *slabs, struct origin origin, struct block slab, size_t i, size_t k) {
    const size_t row = i * slabs->height, column = k * slabs->height;
    const struct block out = block_columns(slab, column, i == k ? slab.rows : slabs->height);
    if (origin.held)
        block_copy(out, block_columns(origin.held->own[i], column, out.columns));
    else
        map_kernel(slabs->map, out, block_rows(origin.points, row, out.rows),
                   block_rows(origin.points, column, out.columns));
    if (i == k) {
        const struct block added = map_block(slabs->map, 1, out.rows, plain(origin.diagonal + row, 1));
        slabs->map->arithmetic->add(block_diagonal(out), 1, added);
        free(added.values);
    }
    return out;
}

/* Finishes the entries of slab i below the corner of `pivot`, which is slab k. Most of the work on a corner is done two
 * steps before it is needed, when its rank has a slab fewer to work on than the rank before. */
static void advance(const struct slabs *slabs, struct origin origin, struct block slab, size_t i, struct block pivot,
                    size_t k) {
    const struct arithmetic *arithmetic = slabs->map->arithmetic;
    const struct block entries = fill(slabs, origin, slab, i, k);
    arithmetic->multiply(entries, -1, block_columns(slab, 0, k * slabs->height), block_flipped(left_of(pivot)));
    arithmetic->divide(entries, block_flipped(corner_of(pivot)));
    if (i == k + 2 || i == 1)
        arithmetic->add_square(fill(slabs, origin, slab, i, i), -1, block_columns(slab, 0, pivot.columns));
    else if (i == k + 1)
        arithmetic->add_square(corner_of(slab), -1, entries);
}

size_t slabs_factor(struct slabs *slabs, struct origin origin, size_t order) {
    for (size_t k = 0; k * slabs->height < order; k++) {
        size_t factored = 0;
        if (slabs->own[k].values) {
            const struct block slab = within(slabs, slabs->own[k], k, order);
            factored = slabs->map->arithmetic->factor(k == 0 ? fill(slabs, origin, slab, 0, 0) : corner_of(slab));
        }
        group_broadcast(slabs->group, owner(slabs, k), &factored, sizeof factored);
        if (factored < slabs->height)
            return k * slabs->height + factored;
        const struct block pivot = visit(slabs, k, order);
        for (size_t i = k + 1; i * slabs->height < order; i++)
            if (slabs->own[i].values)
                advance(slabs, origin, within(slabs, slabs->own[i], i, order), i, pivot, k);
    }
    return order;
}

void slabs_forward(const struct slabs *slabs, struct block b) {
    const struct arithmetic *arithmetic = slabs->map->arithmetic;
    for (size_t k = 0; k * slabs->height < b.columns; k++) {
        const struct block slab = visit(slabs, k, b.columns), part = block_columns(b, k * slabs->height, slab.rows);
        arithmetic->multiply(part, -1, block_columns(b, 0, k * slabs->height), block_flipped(left_of(slab)));
        arithmetic->divide(part, block_flipped(corner_of(slab)));
    }
}

void slabs_back(const struct slabs *slabs, struct block b) {
    const struct arithmetic *arithmetic = slabs->map->arithmetic;
    for (size_t k = (b.columns + slabs->height - 1) / slabs->height; k-- > 0;) {
        const struct block slab = visit(slabs, k, b.columns), part = block_columns(b, k * slabs->height, slab.rows);
        arithmetic->divide(part, corner_of(slab));
        arithmetic->multiply(block_columns(b, 0, k * slabs->height), -1, part, left_of(slab));
    }
}

/* From the rows of inv(L) inv(L'), as in exact_noise.c. */
double *slabs_inverse_squares(const struct slabs *slabs, size_t order, double ridge) {
    const struct map *map = slabs->map;
    const size_t height = map_panel((double)order), step = height * (size_t)slabs->group->size;
    double *added = allocate(order, sizeof *added), *row = allocate_doubles(order, "a row");
    for (size_t start = 0; ridge > 0 && start < order; start += step) {
        const size_t end = smaller(order, start + step),
                     first = smaller(end, start + height * (size_t)slabs->group->rank);
        const struct block rows = map_zeros(map, smaller(height, end - first), end);
        map->arithmetic->widen(block_diagonal(block_columns(rows, first, rows.rows)), plain(&ridge, 0));
        slabs_back(slabs, rows);
        slabs_forward(slabs, rows);
        for (size_t i = 0, j = first; i < rows.rows; i++, j++) {
            map->arithmetic->narrow(row, 1, block_part(rows, i, 0, 1, j + 1), 0);
            added[j] = sum_squares(row, j) + sum_squares(row, j + 1);
        }
        free(rows.values);
    }
    group_sum(slabs->group, added, order);
    free(row);
    return added;
}
