#include "theory/sampled.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/linalg.h"
#include "base/memory.h"
#include "base/sums.h"
#include "kernels/gram.h"

/* As shares of the largest eigenvalue: what rounding makes of 0, the least z that it leaves alone, and the least
 * eigenvalue before a gap. */
static constexpr double ROUNDING = 1e-14;
static constexpr double LEAST_Z = 1e-12;
static constexpr double BEFORE_GAP = 1e-9;

/* The half sample may learn modes for this share of its rows, and must agree with the whole on overfitting - 1 within
 * the second. */
static constexpr double MOST_LEARNT = 0.8;
static constexpr double AGREED = 0.07;
#define FEW_MODES 16

/* Reduces the matrix to tridiagonal form, and applies the same rotation to the labels. */
static void reduce(const struct kernel *kernel, const struct sample *sample, double *diagonal, double *beside,
                   double *labels) {
    const size_t count = sample->count;
    const int n = (int)count, one = 1, work_size = 64 * n;
    double *matrix = allocate_doubles(count * (count + 65), "the sample's Gram matrix");
    double *tau = matrix + count * count, *work = tau + count;
    struct cloud *cloud = cloud_new(kernel, sample->x, count, sample->d, nullptr);
    struct gram *gram = gram_new(kernel, vector_code(), cloud);
    const struct span points = {cloud, 0, count};
    gram_fill(gram, points, points, true, matrix, count);
    gram_free(gram);
    cloud_free(cloud);
    int info = 0;
    dsytrd_("L", &n, matrix, &n, diagonal, beside, tau, work, &work_size, &info, 1);
    dormtr_("L", "L", "T", &n, &one, matrix, &n, tau, labels, &n, work, &work_size, &info, 1, 1, 1);
    free(matrix);
}

/* The singular values of the shifted matrix's bidiagonal factor rotate the labels along, with no eigenvector formed. */
static void decompose(const struct kernel *kernel, const struct sample *sample, double *values) {
    const size_t count = sample->count;
    double *labels = memcpy(values + count, sample->y, count * sizeof *values);
    double *beside = allocate(5 * count, sizeof *beside), *work = beside + count;
    reduce(kernel, sample, values, beside, labels);
    const double shift = 1e-13 * sum_values(values, count);
    for (size_t i = 0; i < count; i++)
        values[i] += shift;
    const int n = (int)count, none = 0, one = 1;
    int info = !isfinite(shift + sum_squares(labels, count));
    if (info == 0)
        dpttrf_(&n, values, beside, &info);
    for (size_t i = 0; info == 0 && i < count; i++) {
        values[i] = sqrt(values[i]);
        beside[i] *= values[i];
    }
    if (info == 0)
        dbdsqr_("L", &n, &none, &none, &one, values, beside, nullptr, &one, nullptr, &one, labels, &n, work, &info, 1);
    for (size_t i = 0; i < count; i++) {
        values[i] = info ? NAN : fmax(0, values[i] * values[i] - shift);
        labels[i] = info ? NAN : labels[i] * labels[i];
    }
    free(beside);
}

void sampled_decompose(const struct kernel *kernel, const struct sample *sample, double *values) {
    struct sample half = *sample;
    half.count /= 2;
    values[SAMPLED_ARRAYS * sample->count - 1] = 0; /* spare if the count is odd */
    decompose(kernel, sample, values);
    decompose(kernel, &half, values + 2 * sample->count);
}

struct equation {
    const struct gram_spectrum *gram;
    double n, ridge;
};

/* The n that has the kappa of z, against the n that is asked for, in logarithms. */
static struct slope excess_samples(const void *context, double log_z) {
    const struct equation *equation = context;
    const struct gram_spectrum *gram = equation->gram;
    const double z = exp(log_z);
    double n = equation->ridge * (double)(gram->rows - gram->rank) / z, rate = n;
    for (size_t i = 0; i < gram->rank; i++) {
        const double inverse = 1 / (gram->eigenvalues[i] + z),
                     part = (gram->eigenvalues[i] + equation->ridge) * inverse;
        n += part;
        rate += part * z * inverse;
    }
    return (struct slope){log(n / equation->n), -rate / n};
}

static double solve(const struct gram_spectrum *gram, double n, double ridge) {
    if (ridge == 0 && n >= (double)gram->rank)
        return 0;
    const double high = log((gram->eigenvalues[0] + ridge) * (double)gram->rows) + 1;
    return exp(find_root(excess_samples, &(struct equation){gram, n, ridge}, high - log(n), log(DBL_MIN), high));
}

/* With w = z / (mu + z): sum L^2 = N var(w) / mean(w^2), and generalised cross-validation gives the bias. */
static struct learning learning_of(const struct gram_spectrum *gram, double n, double z) {
    const double rows = (double)gram->rows;
    double learnt = 0, learnt_squares = 0, squares = rows - (double)gram->rank;
    double residual = sum_values(gram->squares + gram->rank, gram->rows - gram->rank);
    for (size_t i = 0; i < gram->rank; i++) {
        const double part = gram->eigenvalues[i] / (gram->eigenvalues[i] + z), w = z / (gram->eigenvalues[i] + z);
        learnt += part;
        learnt_squares += part * part;
        squares += w * w;
        residual += gram->squares[i] * w * w;
    }
    const double sum_l2 = fmax(0, rows * learnt_squares - learnt * learnt) / squares;
    return (struct learning){log(z / (rows - learnt)), sum_l2 / fmax(0, n - sum_l2), residual / squares};
}

static struct gram_spectrum gram_spectrum_of(const double *values, size_t rows) {
    struct gram_spectrum gram = {rows, 0, values, values + rows};
    while (gram.rank < rows && values[gram.rank] > ROUNDING * values[0])
        gram.rank++;
    return gram;
}

/* The z at which both versions have learnt so many modes and agree; otherwise 0. */
static double z_if_agreed(const struct sampled *sampled, double modes) {
    struct learning learnings[VERSIONS];
    double zs[VERSIONS];
    for (size_t i = 0; i < VERSIONS; i++) {
        zs[i] = solve(&sampled->versions[i], modes, 0);
        learnings[i] = learning_of(&sampled->versions[i], modes, zs[i]);
    }
    const bool agreed = fabs(learnings[BEST].log_kappa - learnings[CHECK].log_kappa) < 2 * AGREED &&
                        fabs(learnings[CHECK].surplus / learnings[BEST].surplus - 1) < AGREED;
    return agreed && zs[BEST] > LEAST_Z * sampled->versions[BEST].eigenvalues[0] ? zs[BEST] : 0;
}

/* A few leading modes may differ by chance, so it takes three failures in a row to end the search. */
struct sampled sampled_from(const double *values, size_t rows, double rank) {
    struct sampled sampled = {{gram_spectrum_of(values, rows), gram_spectrum_of(values + 2 * rows, rows / 2)},
                              .least_z = INFINITY};
    const struct gram_spectrum *whole = &sampled.versions[BEST], *half = &sampled.versions[CHECK];
    const double most = floor(MOST_LEARNT * (double)half->rows);
    sampled.complete = rank <= most && (double)whole->rank == rank && (double)half->rank == rank &&
                       values[whole->rank - 1] > BEFORE_GAP * values[0];
    for (int step = (int)(4 * log2(fmax(most, 1))), failures = 0; step >= 0 && failures < 3 && half->rank > 0; step--) {
        const double modes = most * exp2(-step / 4.0), z = z_if_agreed(&sampled, modes);
        sampled.least_z = z > 0 ? z : sampled.least_z;
        failures = z > 0 || modes < FEW_MODES ? 0 : failures + 1;
    }
    return sampled;
}

double sampled_reach(const struct sampled *sampled, double ridge) {
    if (sampled->complete)
        return INFINITY;
    if (!(sampled->least_z > 0 && isfinite(sampled->least_z)))
        return 0;
    return floor(
        exp(excess_samples(&(struct equation){&sampled->versions[BEST], 1, ridge}, log(sampled->least_z)).value) +
        1e-6);
}

struct learning sampled_learning(const struct sampled *sampled, size_t version, double n, double ridge) {
    const struct gram_spectrum *gram = &sampled->versions[version];
    return n > sampled_reach(sampled, ridge) ? learning_absent : learning_of(gram, n, solve(gram, n, ridge));
}
