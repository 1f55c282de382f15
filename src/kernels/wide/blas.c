/* Products and triangles in double precision. */
#include "kernels/wide/members.h"

static struct operand operand_of(struct block a) { return (struct operand){block_at(a, 0, 0), a.stride, a.flipped}; }

void VARIANT(block_multiply)(struct block out, double sign, struct block a, struct block b) {
    algebra_add_product(out.rows, out.columns, a.columns, sign, operand_of(a), operand_of(b), block_at(out, 0, 0),
                        out.stride);
}

void VARIANT(add_square)(struct block out, double sign, struct block a) {
    algebra_add_square(out.rows, a.columns, sign, operand_of(a), block_at(out, 0, 0), out.stride);
}

size_t VARIANT(factor)(struct block a) { return algebra_factor_leading(a.rows, block_at(a, 0, 0), a.stride); }

void VARIANT(divide)(struct block b, struct block triangle) {
    algebra_divide_right(b.rows, b.columns, operand_of(triangle), block_at(b, 0, 0), b.stride);
}
