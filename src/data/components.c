#include "data/components.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/algebra.h"
#include "base/linalg.h"
#include "base/memory.h"
#include "base/sums.h"
#include "base/twins.h"

static constexpr int INPUTS_MAX = 20000;
static constexpr int BLOCK = 512;

/* Eigenvalues tie within the first share of their own size and the second of the largest. */
static constexpr double TIE = 1e-9;
static constexpr double TIE_OF_LARGEST = 1e-13;

/* An input has no part in a space of axes if its square there is below this over d. */
static constexpr double NO_PART = 1e-6;

struct frame {
    size_t d, count;
    double *centre, *axes; /* d x d, of which `count` columns are wanted */
    double *block;         /* centred rows */
};

/* Returns how many rows it takes. */
static size_t centre_block(const struct frame *frame, const struct rows *rows, size_t first) {
    const size_t count = smaller(BLOCK, rows->count - first), d = frame->d;
    for (size_t i = 0; i < count; i++) {
        double *x = frame->block + i * d;
        rows_inputs(rows, first + i, d, x);
#pragma omp simd
        for (size_t k = 0; k < d; k++)
            x[k] -= frame->centre[k];
    }
    return count;
}

/* Its lower triangle, after setting the centre. The caller frees it. */
static double *scatter_of(const struct frame *frame, const struct rows *rows) {
    const size_t d = frame->d;
    const double share = 1 / (double)rows->count;
    for (size_t i = 0; i < rows->count; i++) {
        rows_inputs(rows, i, d, frame->block);
#pragma omp simd
        for (size_t k = 0; k < d; k++)
            frame->centre[k] += share * frame->block[k];
    }
    double *scatter = allocate(d * d, sizeof *scatter);
    for (size_t first = 0; first < rows->count; first += BLOCK)
        algebra_add_square(d, centre_block(frame, rows, first), -1, plain(frame->block, d), scatter, d);
    return scatter;
}

static void orient(double *axis, size_t d) {
    const double most = largest_size(axis, d);
    size_t first = 0;
    while (fabs(axis[first]) < most * (1 - 1e-9)) /* so that rounding does not choose between equal entries */
        first++;
    const double sign = copysign(1, axis[first]);
    for (size_t k = 0; k < d; k++)
        axis[k] *= sign;
}

/* Rotates the first of `count` axes with each of the others, until only it has a part in input k. */
static void gather_input(double *axes, size_t count, size_t d, size_t k) {
    for (double *other = axes + d; other < axes + count * d; other += d) {
        const double length = hypot(axes[k], other[k]), cosine = length > 0 ? axes[k] / length : 1,
                     sine = length > 0 ? other[k] / length : 0;
#pragma omp simd
        for (size_t i = 0; i < d; i++) {
            const double first = axes[i];
            axes[i] = cosine * first + sine * other[i];
            other[i] = cosine * other[i] - sine * first;
        }
    }
}

/* Any rotation of axes that tie would do, and rounding would choose it. These follow the inputs in their order. */
static void settle_tie(const struct frame *frame, size_t first, size_t end) {
    const size_t d = frame->d;
    for (size_t k = 0; k < d && first + 1 < end && first < frame->count; k++) {
        double square = 0;
        for (size_t c = first; c < end; c++)
            square += frame->axes[k + c * d] * frame->axes[k + c * d];
        if (square * (double)d < NO_PART)
            continue;
        gather_input(frame->axes + first * d, end - first, d, k);
        first++;
    }
}

/* The scatter is negated, so that its least eigenvalues are the wanted ones, in order. */
static bool find_axes(const struct frame *frame, const struct rows *rows) {
    const int d = (int)frame->d, one = 1, work_size = 96 * d, int_size = 10 * d;
    double *scatter = scatter_of(frame, rows), *work = allocate((size_t)work_size + frame->d, sizeof *work),
           *values = work + work_size, zero = 0;
    int *ints = allocate((size_t)int_size + 2 * frame->d, sizeof *ints), found = 0, info = 0;
    if (isfinite(sum_values(scatter, frame->d * frame->d)))
        dsyevr_("V", "A", "L", &d, scatter, &d, &zero, &zero, &one, &d, &zero, &found, values, frame->axes, &d,
                ints + int_size, work, &work_size, ints, &int_size, &info, 1, 1, 1);
    const bool ok = info == 0 && found == d;
    for (size_t first = 0, end = 1; ok && first < frame->count; first = end++) {
        while (end < frame->d && values[end] - values[end - 1] <= -TIE * values[end] - TIE_OF_LARGEST * values[0])
            end++;
        settle_tie(frame, first, end);
    }
    for (size_t c = 0; ok && c < frame->count; c++)
        orient(frame->axes + c * frame->d, frame->d);
    free(ints);
    free(work);
    free(scatter);
    return ok;
}

/* The BLAS rounds a row by its place in a block, and repeated rows must stay equal. */
static void project(const struct frame *frame, struct rows *rows) {
    const size_t d = frame->d, width = frame->count + 1, stride = rows_row_bytes(rows);
    double *values = allocate(rows->count * width, sizeof *values);
    for (size_t first = 0; first < rows->count; first += BLOCK)
        algebra_add_product(frame->count, centre_block(frame, rows, first), d, 1, flipped(frame->axes, d),
                            plain(frame->block, d), values + first * width, width);
    size_t *twins = twins_find(rows->values, rows->count, stride, stride / rows->width * d);
    for (size_t i = 0; i < rows->count; i++) {
        memmove(values + i * width, values + twins[i] * width, frame->count * sizeof *values);
        values[i * width + frame->count] = rows_label(rows, i);
    }
    free(twins);
    free(rows->values);
    *rows = (struct rows){rows->count, width, values, false};
}

bool components_keep(struct pool *pool, size_t count, struct place place, struct error *error) {
    const size_t d = pool->train.width - 1;
    if (count > d)
        return fail(error, place, "d = %zu, but the data has only %zu inputs", count, d);
    if (d > INPUTS_MAX)
        return fail(error, place, "principal components are found for up to %d inputs, not %zu; remove grid.d",
                    INPUTS_MAX, d);
    double *space = allocate((1 + d + BLOCK) * d, sizeof *space);
    const struct frame frame = {d, count, space, space + d, space + (1 + d) * d};
    const bool ok = find_axes(&frame, &pool->train);
    if (ok) {
        project(&frame, &pool->train);
        project(&frame, &pool->test);
    }
    free(space);
    return ok || fail(error, place, "the inputs are too large for their principal components to be found");
}
