#include "solve/krylov/integrate.h"

#include <math.h>
#include <stdlib.h>

#include "base/sums.h"
#include "solve/krylov/checkpoint.h"

/* A trace from random signs has so many standard errors within the tolerance. */
static constexpr double STANDARD_ERRORS = 4.0;

/* Sets the squared length of each column's weights, and adds a bound on their errors to `error`. */
static enum record_status weigh(struct equations *equations, double noise_gain, double *labels, size_t width,
                                double *squares, double *error) {
    const struct rows rows = equations->rows;
    const struct piece pieces[] = {{squares, width * sizeof *squares}, {error, sizeof *error}};
    if (checkpoint_recall(equations->checkpoint, pieces, COUNT_OF(pieces)))
        return RECORD_OK;
    double scales[CG_WIDTH_MAX]; /* kernel values far from every point would underflow when squared */
    for (size_t c = 0; c < width; c++)
        scales[c] = largest_size(labels + c * rows.count, rows.count);
    group_max(rows.group, scales, width);
    for (size_t at = 0; at < rows.count * width; at++)
        labels[at] = labels[at] == 0 ? 0 : labels[at] / scales[at / rows.count];
    struct cg cg = cg_start(equations, labels, width, nullptr);
    cg.gauge.noise_gain = noise_gain;
    const enum record_status status = largest_size(scales, width) > 0 ? cg_solve(equations, &cg) : RECORD_OK;
    const double *noise_scales = equations->scene->system->noise_scales;
    if (noise_scales)
        rows_sizes(rows, cg.weights, width, noise_scales, squares);
    for (size_t c = 0; c < width; c++) {
        const double size = scales[c] * (noise_scales ? squares[c] : cg.gauge.strands[c].wanted),
                     shortfall = scales[c] * cg.gauge.strands[c].shortfall;
        squares[c] = size * size * (double)rows.n;
        *error += shortfall * (2 * size + shortfall) * (double)rows.n;
    }
    if (status == RECORD_OK)
        checkpoint_note(equations->checkpoint, pieces, COUNT_OF(pieces));
    cg_clear(&cg);
    return status;
}

static enum record_status test_gains(struct equations *equations, double noise_gain, double *labels,
                                     struct solution *solution) {
    const struct scene *scene = equations->scene;
    const struct rows rows = equations->rows;
    enum record_status status = RECORD_OK;
    for (size_t first = 0; status == RECORD_OK && first < scene->test->count; first += CG_WIDTH_MAX) {
        const struct span points = span_part(cloud_span(scene->test), first, CG_WIDTH_MAX);
        gram_fill(scene->gram, (struct span){scene->train, rows.first, rows.count}, points, false, labels, rows.count);
        status =
            weigh(equations, noise_gain, labels, points.count, solution->noise_gain + first, &solution->gain_error);
    }
    solution->gain_error /= (double)scene->test->count;
    return status;
}

/* Columns `first` and on of the identity, or of a matrix of random signs. */
static void fill_probes(struct rows rows, size_t first, size_t width, bool random, double *labels) {
    double *uniform = allocate_doubles(rows.n, "signs");
    for (size_t c = 0; c < width; c++) {
        if (random)
            random_uniform((struct stream){.purpose = PURPOSE_SOLVER}, first + c, rows.n, uniform);
        for (size_t i = rows.first; i < rows.first + rows.count; i++)
            *labels++ = random ? copysign(1, uniform[i] - 0.5) : i == first + c;
    }
    free(uniform);
}

/* trace(inv(A)^2) is the mean of |inv(A) z|^2 over random signs z, or its sum over the identity's columns. The signs
 * are given up, with NaN, if they would take more solves. */
static enum record_status trace_square(struct equations *equations, double noise_gain, double *labels, bool random,
                                       double *trace) {
    const size_t n = equations->rows.n;
    double sum = 0, sum_of_squares = 0, squares[CG_WIDTH_MAX], error = 0, needed = (double)n;
    size_t done = 0;
    while ((double)done < needed && needed <= (double)n) {
        const size_t width = smaller(CG_WIDTH_MAX, n - done);
        fill_probes(equations->rows, done, width, random, labels);
        const enum record_status status = weigh(equations, noise_gain, labels, width, squares, &error);
        if (status != RECORD_OK)
            return status;
        sum += sum_values(squares, width);
        sum_of_squares += sum_squares(squares, width);
        done += width;
        if (random)
            needed = (sum_of_squares * (double)done / sum / sum - 1) *
                     pow(STANDARD_ERRORS / equations->scene->system->tolerance, 2);
    }
    *trace = !random ? sum : needed <= (double)n ? sum / (double)done : NAN;
    return RECORD_OK;
}

enum record_status integrate_noise(struct equations *equations, double noise_gain, struct solution *solution) {
    const size_t n = equations->rows.n;
    double *labels = rows_new(equations->rows, CG_WIDTH_MAX, nullptr, 0), trace = equations->ridge > 0 ? NAN : 0;
    enum record_status status = test_gains(equations, noise_gain, labels, solution);
    if (status == RECORD_OK && isnan(trace) && n > 4 * (size_t)CG_WIDTH_MAX)
        status = trace_square(equations, noise_gain, labels, true, &trace);
    if (status == RECORD_OK && isnan(trace))
        status = trace_square(equations, noise_gain, labels, false, &trace);
    solution->train_gain = equations->ridge * (equations->ridge * trace) / (double)n;
    free(labels);
    return status;
}

double integrate_columns(const struct system *system, const struct fit *fit) {
    const double n = (double)fit->n, signs = pow(STANDARD_ERRORS / system->tolerance, 2) / n;
    return (double)system->test->count + (fit->ridge > 0 ? CG_WIDTH_MAX + fmin(n, signs) : 0);
}
