#include "base/algebra.h"

#include <math.h>

#include "base/linalg.h"
#include "base/memory.h"

#define SIZE(count) (&(const int){(int)(count)})
#define STRIDE(count) SIZE(larger(count, 1))

static const char *form(struct operand a) { return a.transposed ? "T" : "N"; }

static void multiply(size_t rows, size_t columns, size_t depth, double scale, struct operand a, struct operand b,
                     double keep, double *out, size_t stride) {
    if (columns == 1 && depth > 0 && !b.transposed) /* dgemm would first copy a */
        dgemv_(form(a), SIZE(a.transposed ? depth : rows), SIZE(a.transposed ? rows : depth), &scale, a.values,
               STRIDE(a.stride), b.values, SIZE(1), &keep, out, SIZE(1), 1);
    else
        dgemm_(form(a), form(b), SIZE(rows), SIZE(columns), SIZE(depth), &scale, a.values, STRIDE(a.stride), b.values,
               STRIDE(b.stride), &keep, out, STRIDE(stride), 1, 1);
}

void algebra_multiply(size_t rows, size_t columns, size_t depth, double scale, struct operand a, struct operand b,
                      double keep, double *out) {
    multiply(rows, columns, depth, scale, a, b, keep, out, rows);
}

void algebra_add_product(size_t rows, size_t columns, size_t depth, double scale, struct operand a, struct operand b,
                         double *out, size_t stride) {
    multiply(rows, columns, depth, scale, a, b, 1, out, stride);
}

void algebra_add_square(size_t order, size_t depth, double scale, struct operand a, double *out, size_t stride) {
    dsyrk_("L", form(a), SIZE(order), SIZE(depth), &scale, a.values, STRIDE(a.stride), &(double){1}, out,
           STRIDE(stride), 1, 1);
}

size_t algebra_factor_leading(size_t order, double *matrix, size_t stride) {
    int failed = 0;
    dpotrf_("L", SIZE(order), matrix, STRIDE(stride), &failed, 1);
    size_t factored = failed ? (size_t)failed - 1 : order;
    while (factored > 0 && !isfinite(matrix[(factored - 1) * (stride + 1)]))
        factored--;
    return factored;
}

bool algebra_factor(size_t order, double *matrix) { return algebra_factor_leading(order, matrix, order) == order; }

static void divide(const char *side, size_t rows, size_t columns, struct operand triangle, double *b, size_t stride) {
    dtrsm_(side, "L", form(triangle), "N", SIZE(rows), SIZE(columns), &(double){1}, triangle.values,
           STRIDE(triangle.stride), b, STRIDE(stride), 1, 1, 1, 1);
}

void algebra_divide_left(size_t rows, size_t columns, struct operand triangle, double *b) {
    if (columns == 1)
        dtrsv_("L", form(triangle), "N", SIZE(rows), triangle.values, STRIDE(triangle.stride), b, SIZE(1), 1, 1, 1);
    else
        divide("L", rows, columns, triangle, b, rows);
}

void algebra_divide_right(size_t rows, size_t columns, struct operand triangle, double *b, size_t stride) {
    divide("R", rows, columns, triangle, b, stride);
}

void algebra_solve(size_t order, size_t columns, const double *factor, double *b) {
    algebra_divide_left(order, columns, plain(factor, order), b);
    algebra_divide_left(order, columns, flipped(factor, order), b);
}
