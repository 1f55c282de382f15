/* Products in multiple precision, by dgemm (after Ozaki, Ogita, Oishi and Rump, 2012).
 *
 * Each row of a and each column of b is cut into digits below its largest number. The digits are so short that sums of
 * their products are exact in doubles. Level t gathers the products of digits p and t - p, counted from the top. */
#define VECTOR_MULTI 1 /* its only precision */

#include <limits.h>
#include <stdlib.h>

#include "kernels/wide/members.h"

/* A level has at most TERMS terms, and so SPARE digits more than one holds its carries. */
enum { DIGIT = 20, TERMS = 1 << (DBL_MANT_DIG - 2 * DIGIT), SPARE = 3, DIGITS_MAX = ROOM / DIGIT + 2 + SPARE };
static constexpr int NAILS = 32 - DIGIT;
static constexpr int PANEL = 96;
static constexpr int NOT_FINITE = INT_MAX;

struct cut {
    double *digits; /* a matrix like the block for each digit, one after the other */
    long tops[PANEL];
};

struct scratch {
    size_t digits;
    struct cut a, b;
    double *levels;
    mpz_t whole;
    mpfr_t part;
};

static long top_of_row(struct block a, size_t i) {
    long top = INT_MIN;
    for (size_t k = 0; k < a.columns; k++) {
        const scalar *number = block_at(a, i, k);
        if (abs(number->kind) == MPFR_REGULAR_KIND)
            top = number->exponent > top ? number->exponent : top;
        else if (number->kind != 0)
            return NOT_FINITE;
    }
    return top;
}

/* The digit that starts at a bit of the limbs, which may lie outside them. */
static uint32_t digit_at(const scalar *number, long bit) {
    if (abs(number->kind) != MPFR_REGULAR_KIND || bit <= -DIGIT || bit >= BITS)
        return 0;
    const mp_limb_t *limb = number->limbs + bit / GMP_NUMB_BITS;
    const long offset = bit % GMP_NUMB_BITS, next = GMP_NUMB_BITS - offset;
    const mp_limb_t low = bit < 0 ? *limb << -bit : *limb >> offset,
                    high = next < DIGIT && bit + next < BITS ? limb[1] << next : 0;
    return (uint32_t)((low | high) % (1U << DIGIT));
}

static void cut_rows(size_t count, struct cut *cut, struct block a, double sign, bool top_first) {
    for (size_t i = 0; i < a.rows; i++)
        cut->tops[i] = top_of_row(a, i);
    for (size_t k = 0; k < a.columns; k++)
        for (size_t p = 0; p < count; p++) {
            double *out = cut->digits + ((top_first ? p : count - 1 - p) * a.columns + k) * a.rows;
            for (size_t i = 0; i < a.rows; i++) {
                const scalar *number = block_at(a, i, k);
                const long bit = cut->tops[i] - number->exponent + BITS - (long)(p + 1) * DIGIT;
                out[i] = (number->kind < 0 ? -sign : sign) * digit_at(number, bit);
            }
        }
}

/* Sets `whole` to the sum of the levels, which are `step` apart, in units of the last. Returns false if that would
 * be negative with this sign. */
static bool join_levels(struct scratch *scratch, const double *levels, size_t step, int64_t sign) {
    const size_t count = scratch->digits;
    uint32_t digits[DIGITS_MAX];
    int64_t carry = 0;
    for (size_t p = 0; p < count + SPARE; p++) {
        carry += p < count ? sign * (int64_t)levels[(count - 1 - p) * step] : 0;
        digits[p] = (uint32_t)((uint64_t)carry % (1U << DIGIT));
        carry = (carry - digits[p]) / (1 << DIGIT);
    }
    if (carry == 0)
        mpz_import(scratch->whole, count + SPARE, -1, sizeof *digits, 0, NAILS, digits);
    return carry == 0;
}

static void add_panel(struct scratch *scratch, struct block out, size_t depth) {
    const size_t count = scratch->digits, plane = out.rows * out.columns;
    for (size_t t = 0; t < count; t++)
        algebra_multiply(out.rows, out.columns, (t + 1) * depth, 1, plain(scratch->a.digits, out.rows),
                         flipped(scratch->b.digits + (count - 1 - t) * out.columns * depth, out.columns), 0,
                         scratch->levels + t * plane);
    for (size_t at = 0; at < plane; at++) {
        const long a = scratch->a.tops[at % out.rows], b = scratch->b.tops[at / out.rows];
        if (!join_levels(scratch, scratch->levels + at, plane, 1) &&
            join_levels(scratch, scratch->levels + at, plane, -1))
            mpz_neg(scratch->whole, scratch->whole);
        mpfr_set_z_2exp(scratch->part, scratch->whole, a + b - (long)(count + 1) * DIGIT, MPFR_RNDN);
        if (a == NOT_FINITE || b == NOT_FINITE)
            mpfr_set_nan(scratch->part);
        scalar *number = block_at(out, at % out.rows, at / out.rows);
        mpfr_t view;
        mpfr_add(view, multi_view(view, number), scratch->part, MPFR_RNDN);
        multi_close(view, number);
    }
}

void VARIANT(block_multiply)(struct block out, double sign, struct block a, struct block b) {
    const size_t count = (size_t)BITS / DIGIT + 2, step = TERMS / count;
    const size_t rows = smaller(PANEL, out.rows), columns = smaller(PANEL, out.columns),
                 terms = count * smaller(step, a.columns);
    struct scratch scratch = {count, .a.digits = allocate_doubles(rows * terms, "digits"),
                              .b.digits = allocate_doubles(columns * terms, "digits"),
                              .levels = allocate_doubles(count * rows * columns, "digits")};
    mpz_init(scratch.whole);
    mpfr_init2(scratch.part, BITS);
    for (size_t k = 0; k < a.columns; k += step)
        for (size_t j = 0; j < out.columns; j += PANEL) {
            const size_t depth = smaller(step, a.columns - k), width = smaller(PANEL, out.columns - j);
            cut_rows(count, &scratch.b, block_flipped(block_part(b, k, j, depth, width)), 1, false);
            for (size_t i = 0; i < out.rows; i += PANEL) {
                const size_t height = smaller(PANEL, out.rows - i);
                if (j == 0 || out.rows > PANEL)
                    cut_rows(count, &scratch.a, block_part(a, i, k, height, depth), sign, true);
                add_panel(&scratch, block_part(out, i, j, height, width), depth);
            }
        }
    mpfr_clear(scratch.part);
    mpz_clear(scratch.whole);
    free(scratch.levels);
    free(scratch.b.digits);
    free(scratch.a.digits);
}
