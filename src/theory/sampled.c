#include "theory/sampled.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/linalg.h"
#include "base/memory.h"
#include "base/sums.h"
#include "kernels/gram.h"

/* As shares of the largest eigenvalue: what rounding makes of 0, the least z that it leaves alone, and the least
 * eigenvalue before a gap. */
#define ROUNDING 1e-14
#define LEAST_Z 1e-12
#define BEFORE_GAP 1e-9

/* Reduces the matrix to tridiagonal form, and applies the same rotation to the labels. */
static void reduce(const struct kernel *kernel, const struct sample *sample, double *diagonal, double *beside,
                   double *labels) {
    const size_t count = sample->count;
    const int n = (int)count, one = 1, work_size = 64 * n;
    double *matrix = allocate_doubles(count * (count + 65), "the sample's Gram matrix");
    double *tau = matrix + count * count, *work = tau + count;
    struct cloud *cloud = cloud_new(kernel, sample->x, count, sample->d, NULL);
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
void sampled_decompose(const struct kernel *kernel, const struct sample *sample, double *values) {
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
        dbdsqr_("L", &n, &none, &none, &one, values, beside, NULL, &one, NULL, &one, labels, &n, work, &info, 1);
    for (size_t i = 0; i < count; i++) {
        values[i] = info ? NAN : fmax(0, values[i] * values[i] - shift);
        labels[i] = info ? NAN : labels[i] * labels[i];
    }
    free(beside);
}

struct equation {
    const struct sampled *sampled;
    double n, ridge;
};

/* The n that has the kappa of z, against the n that is asked for, in logarithms. */
static struct slope excess_samples(const void *context, double log_z) {
    const struct equation *equation = context;
    const struct sampled *sampled = equation->sampled;
    const double z = exp(log_z);
    double n = equation->ridge * (double)(sampled->rows - sampled->rank) / z, rate = n;
    for (size_t i = 0; i < sampled->rank; i++) {
        const double inverse = 1 / (sampled->eigenvalues[i] + z),
                     part = (sampled->eigenvalues[i] + equation->ridge) * inverse;
        n += part;
        rate += part * z * inverse;
    }
    return (struct slope){log(n / equation->n), -rate / n};
}

static double solve(const struct sampled *sampled, double n, double ridge) {
    const double high = log((sampled->eigenvalues[0] + ridge) * (double)sampled->rows) + 1;
    return exp(
        find_root(excess_samples, &(struct equation){sampled, n, ridge}, high - log(n), log(sampled->least_z), high));
}

/* Half of the rows must be to spare. */
struct sampled sampled_from(const double *values, size_t rows) {
    struct sampled sampled = {rows, rows, values, values + rows, LEAST_Z * values[0]};
    size_t rank = 0;
    while (rank < rows && values[rank] > ROUNDING * values[0])
        rank++;
    if (rank > 0 && 2 * rank <= rows && values[rank - 1] > BEFORE_GAP * values[0]) {
        sampled.rank = rank;
        sampled.least_z = 1e-100 * values[0];
    } else if (rank > 0) {
        sampled.least_z = fmax(sampled.least_z, solve(&sampled, (double)rows / 2, 0));
    }
    return sampled;
}

double sampled_reach(const struct sampled *sampled, double ridge) {
    if (!(sampled->least_z > 0))
        return 0;
    if (sampled->rank < sampled->rows)
        return INFINITY;
    return floor(exp(excess_samples(&(struct equation){sampled, 1, ridge}, log(sampled->least_z)).value) + 1e-6);
}

/* With w = z / (mu + z): sum L^2 = N var(w) / mean(w^2), and generalised cross-validation gives the bias. */
struct learning sampled_learning(const struct sampled *sampled, double n, double ridge) {
    if (n > sampled_reach(sampled, ridge))
        return learning_absent;
    const double rows = (double)sampled->rows, rank = (double)sampled->rank;
    const double z = ridge == 0 && n >= rank ? 0 : solve(sampled, n, ridge);
    double learnt = 0, learnt_squares = 0, squares = rows - rank, residual = 0;
    for (size_t i = 0; i < sampled->rows; i++) {
        const double eigenvalue = i < sampled->rank ? sampled->eigenvalues[i] : 0;
        const double part = eigenvalue > 0 ? eigenvalue / (eigenvalue + z) : 0,
                     w = eigenvalue > 0 ? z / (eigenvalue + z) : 1;
        learnt += part;
        learnt_squares += part * part;
        squares += i < sampled->rank ? w * w : 0;
        residual += sampled->squares[i] * w * w;
    }
    const double sum_l2 = fmax(0, rows * learnt_squares - learnt * learnt) / squares;
    return (struct learning){log(z / (rows - learnt)), sum_l2 / (n - sum_l2), residual / squares};
}
