#include "solve/exact_noise.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/sums.h"

size_t exact_noise_panel(int ranks) { return 256 * (size_t)(ranks / group_rows(ranks)); }

static struct matrix *panel_new(const struct matrix *factor, size_t n) {
    return matrix_new(factor->group, n, exact_noise_panel(factor->group->size), factor->block, sizeof(double));
}

/* This rank's part of it. Scales the column. */
static double column_square(struct matrix *panel, size_t column, size_t n, const double *scales) {
    double *values = (double *)panel->values + column * panel->stride;
    const size_t count = matrix_rows_before(panel, n);
    for (size_t i = 0; scales && i < count; i++)
        values[i] *= scales[matrix_row(panel, i)];
    return sum_squares(values, count);
}

void exact_noise_gains(const struct matrix *factor, struct gram *gram, const struct cloud *train,
                       const struct cloud *test, const double *scales, struct solution *solutions, size_t count) {
    const size_t largest = solutions[count - 1].fit->n;
    struct matrix *forward = panel_new(factor, largest), *back = panel_new(factor, largest);
    for (size_t first = 0; first < test->count; first += forward->columns) {
        const size_t width = smaller(forward->columns, test->count - first);
        matrix_fill(forward, gram, (struct span){train, 0, largest}, (struct span){test, first, width}, false);
        matrix_solve(factor, largest, false, forward, width);
        for (size_t s = 0; s < count; s++) {
            const size_t n = solutions[s].fit->n;
            matrix_copy(back, forward, n, false);
            matrix_solve(factor, n, true, back, width);
            for (size_t j = 0; j < matrix_columns_before(back, width); j++)
                solutions[s].noise_gain[first + matrix_column(back, j)] = column_square(back, j, n, scales);
        }
    }
    for (size_t s = 0; s < count; s++)
        group_sum(factor->group, solutions[s].noise_gain, test->count);
    matrix_free(forward);
    matrix_free(back);
}

/* Columns first, first + 1, ... of the identity, times `scale`. */
static void set_identity(struct matrix *panel, size_t first, size_t width, double scale) {
    for (size_t j = 0; j < matrix_columns_before(panel, width); j++) {
        double *values = (double *)panel->values + j * panel->stride;
        const size_t column = first + matrix_column(panel, j), i = matrix_rows_before(panel, column);
        memset(values, 0, matrix_rows_before(panel, first + width) * sizeof *values);
        if (matrix_row(panel, i) == column)
            values[i] = scale;
    }
}

/* B = inv(L) inv(L') has the eigenvalues of inv(A), and unlike inv(A) its leading blocks belong to the smaller n.
 * So one pass over B's upper triangle gives every trace. */
void exact_train_gains(const struct matrix *factor, struct solution *solutions, size_t count) {
    const size_t largest = solutions[count - 1].fit->n;
    const double ridge = solutions[0].fit->ridge;
    if (ridge == 0)
        return;
    struct matrix *panel = panel_new(factor, largest);
    double *added = allocate(largest, sizeof *added); /* what column j adds to the sum of squares */
    for (size_t first = 0; first < largest; first += panel->columns) {
        const size_t width = smaller(panel->columns, largest - first);
        set_identity(panel, first, width, ridge);
        matrix_solve(factor, first + width, true, panel, width);
        matrix_solve(factor, first + width, false, panel, width);
        for (size_t j = 0; j < matrix_columns_before(panel, width); j++) {
            const double *values = (double *)panel->values + j * panel->stride;
            const size_t column = first + matrix_column(panel, j);
            added[column] = sum_squares(values, matrix_rows_before(panel, column)) +
                            sum_squares(values, matrix_rows_before(panel, column + 1));
        }
    }
    group_sum(factor->group, added, largest);
    for (size_t s = 0; s < count; s++)
        solutions[s].train_gain = mean(added, solutions[s].fit->n);
    free(added);
    matrix_free(panel);
}
