/* A double is a whole number times a power of 2, and so has a residue. In K = L D L' a point is dependent just if its
 * pivot is 0, as K is positive semidefinite. Rounding off the sphere can only raise the rank. */
#include "solve/extended/rank.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/sums.h"

#define PRIME ((UINT64_C(1) << 60) - 93)

/* So many products fit a sum. */
static constexpr int RUN = 128;
static constexpr int LEAST_EXPONENT = DBL_MIN_EXP - 2 * DBL_MANT_DIG;
static constexpr int EXPONENTS = DBL_MAX_EXP - LEAST_EXPONENT;

__extension__ typedef unsigned __int128 wide;

static uint64_t times(uint64_t a, uint64_t b) { return (uint64_t)((wide)a * b % PRIME); }
static uint64_t minus(uint64_t a, uint64_t b) { return (a + PRIME - b) % PRIME; }

static uint64_t power(uint64_t base, uint64_t exponent) {
    uint64_t result = 1;
    for (; exponent > 0; exponent /= 2, base = times(base, base))
        result = exponent % 2 ? times(result, base) : result;
    return result;
}

static uint64_t dot(const uint64_t *a, const uint64_t *b, size_t count) {
    wide sum = 0;
    for (size_t first = 0; first < count; first += RUN, sum %= PRIME)
        for (size_t i = first; i < smaller(count, first + RUN); i++)
            sum += (wide)a[i] * b[i];
    return (uint64_t)sum;
}

/* The kernel is (offset + the product of two points' vectors)^degree. */
struct field {
    const struct system *system;
    uint64_t powers[EXPONENTS];
    uint64_t offset, degree;
    size_t length;
    uint64_t *weights, *point; /* of ReLU features */
};

static void set_residues(const struct field *field, const double *values, size_t count, uint64_t *out) {
    for (size_t i = 0; i < count; i++) {
        int exponent = 0;
        const double digits = ldexp(frexp(fabs(values[i]), &exponent), DBL_MANT_DIG);
        const uint64_t size = times((uint64_t)digits, field->powers[exponent - DBL_MANT_DIG - LEAST_EXPONENT]);
        out[i] = values[i] < 0 ? minus(0, size) : size;
    }
}

static void set_vector(const struct field *field, size_t point, uint64_t *out) {
    const size_t d = field->system->train->d;
    const double *x = field->system->train->x + point * d;
    set_residues(field, x, d, field->weights ? field->point : out);
    for (size_t j = 0; field->weights && j < field->length; j++) {
        const double *weights = field->system->features.weights + j * (d + 1);
        out[j] =
            sum_products(weights, x, d) + weights[d] > 0 ? dot(field->weights + j * (d + 1), field->point, d + 1) : 0;
    }
}

static uint64_t kernel_of(const struct field *field, const uint64_t *a, const uint64_t *b) {
    return power((field->offset + dot(a, b, field->length)) % PRIME, field->degree);
}

static struct field *field_new(const struct system *system) {
    const struct features *features = &system->features;
    const size_t d = system->train->d;
    const bool relu = features->kind == FEATURES_RANDOM;
    struct field *field = allocate(1, sizeof *field);
    field->system = system;
    field->degree = relu ? 1 : features->degree;
    field->length = relu ? (size_t)features->count : d;
    field->powers[0] = power((PRIME + 1) / 2, -LEAST_EXPONENT);
    for (size_t k = 1; k < EXPONENTS; k++)
        field->powers[k] = 2 * field->powers[k - 1] % PRIME;
    set_residues(field, &features->offset, 1, &field->offset);
    if (relu) {
        field->weights = allocate((field->length + 1) * (d + 1), sizeof(uint64_t));
        field->point = field->weights + field->length * (d + 1);
        field->point[d] = 1;
        set_residues(field, features->weights, field->length * (d + 1), field->weights);
    }
    return field;
}

bool rank_is_known(const struct system *system) {
    const struct features *features = &system->features;
    return features->kind == FEATURES_RANDOM ? features->activation == ACTIVATION_RELU : features->degree > 0;
}

size_t rank_find_basis(const struct system *system, size_t n, size_t most, size_t *points) {
    struct field *field = field_new(system);
    uint64_t *vectors = allocate(most * field->length, sizeof *vectors), *low = allocate(most * most / 2, sizeof *low);
    uint64_t *inverses = allocate(2 * most, sizeof *inverses), *solved = inverses + most;
    size_t rank = 0;
    for (size_t i = 0; i < n && rank < most; i++) {
        uint64_t *vector = vectors + rank * field->length, *row = low + (rank * rank - rank) / 2;
        set_vector(field, i, vector);
        for (size_t j = 0; j < rank; j++) {
            solved[j] =
                minus(kernel_of(field, vector, vectors + j * field->length), dot(low + (j * j - j) / 2, solved, j));
            row[j] = times(solved[j], inverses[j]);
        }
        const uint64_t pivot = minus(kernel_of(field, vector, vector), dot(row, solved, rank));
        if (pivot != 0) {
            inverses[rank] = power(pivot, PRIME - 2);
            points[rank++] = i;
        }
    }
    free(inverses);
    free(low);
    free(vectors);
    free(field->weights);
    free(field);
    return rank;
}
