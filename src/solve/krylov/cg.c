/* The directions of a step are made orthonormal first, which keeps the method sound when columns converge or coincide
 * (Ji and Li, 2017), and lets the residual be replaced by the true one at any step. */
#include "solve/krylov/cg.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/algebra.h"
#include "base/sums.h"
#include "solve/krylov/checkpoint.h"

/* A direction that adds less than this to the others is dropped. */
static constexpr double DIRECTION_MIN = 1e-10;

/* Single precision makes the updated residual drift from the true one. It is replaced while it is still this many
 * times the drift, since a later replacement undoes steps; but only if the drift is above this share of the goal. */
static constexpr double DRIFT_RATIO = 10.0;
static constexpr double DRIFT_SHARE = 0.4;

/* Single precision is given up if the drift is this share of the last true residual, or after so many replacements. */
static constexpr double DRIFT_MAX = 0.02;
static constexpr int REPLACEMENTS_MAX = 6;

/* A solve has stalled if so many steps have not halved its residuals. As many before may raise them. */
static constexpr int STALL_STEPS = 50;
static constexpr int STEPS_MAX = 1000;

struct run {
    struct equations *equations;
    struct cg *cg;
    struct rows rows;
    size_t width;
    struct cloud *audited;
    double *residuals, *directions, *images, *spare; /* blocks; images = A directions */
    double *older, *newer;                           /* earlier weights */
    size_t direction_count, replacements, steps;
    bool confirmed;                                /* the residuals are true ones */
    double curvature[CG_WIDTH_MAX * CG_WIDTH_MAX]; /* the Cholesky factor of directions' images */
    double newer_residuals[CG_WIDTH_MAX], true_residuals[CG_WIDTH_MAX];
    double levels[STEPS_MAX + 1]; /* the mean logarithm of the residuals after each step */
};

struct cg cg_start(const struct equations *equations, const double *labels, size_t width,
                   const double *const *targets) {
    return (struct cg){labels, gauge_start(equations->scene->system, equations->rows, labels, width, targets),
                       .weights = rows_new(equations->rows, width, nullptr, 0)};
}

void cg_clear(struct cg *cg) {
    gauge_clear(&cg->gauge);
    free(cg->weights);
    free(cg->predictions);
}

/* Keeps, for each column, weights whose residual was a few times as large as now. */
static void remember(struct run *run) {
    const size_t count = run->rows.count, bytes = count * sizeof(double);
    for (size_t c = 0; c < run->width; c++) {
        struct strand *strand = &run->cg->gauge.strands[c];
        const bool fallen = EARLIER_RATIO * strand->residual < run->newer_residuals[c];
        if (fallen) {
            memcpy(run->older + c * count, run->newer + c * count, bytes);
            strand->earlier = run->newer_residuals[c];
        }
        if (fallen || strand->residual > run->newer_residuals[c]) {
            memcpy(run->newer + c * count, run->cg->weights + c * count, bytes);
            run->newer_residuals[c] = strand->residual;
        }
    }
}

static void take_stock(struct run *run) {
    struct gauge *gauge = &run->cg->gauge;
    double sizes[CG_WIDTH_MAX], level = 0;
    gauge_see_residuals(gauge, run->rows, run->residuals);
    gauge_see_weights(gauge, run->rows, run->residuals, run->cg->weights);
    rows_sizes(run->rows, run->cg->weights, run->width, run->equations->scene->lengths, sizes);
    for (size_t c = 0; c < run->width; c++) {
        struct strand *strand = &gauge->strands[c];
        strand->rounding = run->equations->rounding * sizes[c];
        level += strand->label > 0 ? log(strand->residual + strand->rounding) / (double)run->width : 0;
    }
    run->levels[run->steps] = level;
    remember(run);
}

static struct product *working(struct equations *equations) {
    return equations->uses_quick ? &equations->quick : &equations->exact;
}

/* The weights are 0 outside their leading depth x width block. */
static void find_residuals(const struct run *run, struct product *product, size_t depth, size_t width) {
    const size_t count = run->rows.count;
    if (depth > 0)
        product_apply_part(product, run->equations->ridge, run->cg->weights, (struct extent){width, depth, run->rows.n},
                           run->spare);
    for (size_t at = 0; at < count * run->width; at++)
        run->residuals[at] = run->cg->labels[at] - (depth > 0 && at < count * width ? run->spare[at] : 0);
}

static void accept_residuals(struct run *run, bool confirmed) {
    run->confirmed = confirmed;
    take_stock(run);
    for (size_t c = 0; c < run->width; c++)
        run->true_residuals[c] = run->cg->gauge.strands[c].residual;
}

static void give_up_quick(struct run *run) {
    struct equations *equations = run->equations;
    product_clear(&equations->quick);
    product_clear(&equations->exact);
    equations->exact = product_start(equations->scene, run->rows, false, equations->exact_store_bytes);
    equations->uses_quick = false;
    run->direction_count = 0;
}

static void replace_residuals(struct run *run) {
    if (run->confirmed)
        return;
    find_residuals(run, &run->equations->exact, run->rows.n, run->width);
    accept_residuals(run, true);
    if (run->equations->uses_quick && ++run->replacements > REPLACEMENTS_MAX)
        give_up_quick(run);
}

/* The difference between the true and the updated residuals, as the audited rows show it. */
static void measure_drift(const struct run *run, double *drifts) {
    const struct rows rows = run->rows;
    const size_t count = audited_count(rows.n), stride = gram_padded(count);
    const double *weights = run->cg->weights;
    double *sums = scene_expand(run->equations->scene, cloud_span(run->audited), rows, weights, run->width);
    for (size_t c = 0; c < run->width; c++) {
        drifts[c] = 0;
        for (size_t i = 0; i < count; i++) {
            const size_t own = audited_row(rows.n, i) - rows.first, at = own + c * rows.count;
            if (own < rows.count)
                drifts[c] += pow(run->cg->labels[at] - sums[i + c * stride] - run->equations->ridge * weights[at] -
                                     run->residuals[at],
                                 2) /
                             (double)count;
        }
    }
    group_sum(rows.group, drifts, run->width);
    for (size_t c = 0; c < run->width; c++)
        drifts[c] = sqrt(drifts[c]);
    free(sums);
}

static void mend_drift(struct run *run) {
    double drifts[CG_WIDTH_MAX];
    measure_drift(run, drifts);
    bool due = false, useless = false;
    for (size_t c = 0; c < run->width; c++) {
        const struct strand *strand = &run->cg->gauge.strands[c];
        if (drifts[c] <= DRIFT_SHARE * strand->goal)
            continue;
        due = due || strand->residual < DRIFT_RATIO * drifts[c];
        useless = useless || !(drifts[c] < DRIFT_MAX * run->true_residuals[c]);
    }
    if (useless)
        give_up_quick(run);
    if (due || useless)
        replace_residuals(run);
}

/* Returns false if A is not positive along the new directions. */
static bool step(struct run *run) {
    struct equations *equations = run->equations;
    const struct rows rows = run->rows;
    const size_t width = run->width, before = run->direction_count;
    double small[CG_WIDTH_MAX * CG_WIDTH_MAX], *fresh = run->spare;
    preconditioner_apply(equations->preconditioner, working(equations), run->residuals, width, fresh);
    rows_inner(rows, run->images, before, fresh, width, small);
    algebra_solve(before, width, run->curvature, small);
    algebra_multiply(rows.count, width, before, -1, plain(run->directions, rows.count), plain(small, before), 1, fresh);
    run->spare = run->directions;
    run->directions = fresh;
    const size_t count = run->direction_count = rows_orthonormalise(rows, fresh, width, DIRECTION_MIN);

    product_apply(working(equations), equations->ridge, fresh, count, run->images);
    rows_inner(rows, fresh, count, run->images, count, run->curvature);
    if (!group_all(rows.group, count > 0 && algebra_factor(count, run->curvature)))
        return false;
    rows_inner(rows, fresh, count, run->residuals, width, small);
    algebra_solve(count, width, run->curvature, small);
    algebra_multiply(rows.count, width, count, 1, plain(fresh, rows.count), plain(small, count), 1, run->cg->weights);
    algebra_multiply(rows.count, width, count, -1, plain(run->images, rows.count), plain(small, count), 1,
                     run->residuals);
    equations->used_quick = equations->used_quick || equations->uses_quick;
    run->confirmed = false;
    run->cg->iterations++;
    run->steps++;
    return true;
}

/* Asks the gauge, with the first `points` test points if it wants predictions. */
static enum finding look(struct run *run, size_t points) {
    struct cg *cg = run->cg;
    const struct scene *scene = run->equations->scene;
    const size_t width = run->width, count = run->rows.count * width;
    double *both = allocate_doubles(2 * count, "weights"), sizes[2 * CG_WIDTH_MAX];
    for (size_t at = 0; at < count; at++) {
        both[at] = cg->weights[at];
        both[count + at] = cg->weights[at] - run->older[at];
    }
    if (cg->gauge.strands->role == ROLE_WEIGHTS) {
        rows_sizes(run->rows, both, 2 * width, nullptr, sizes);
        for (size_t c = 0; c < width; c++) {
            cg->gauge.strands[c].wanted = sizes[c];
            cg->gauge.strands[c].change = sizes[width + c];
        }
    } else {
        free(cg->predictions);
        cg->predictions = scene_expand(scene, (struct span){scene->test, 0, points}, run->rows, both, 2 * width);
        gauge_see_predictions(&cg->gauge, points, cg->predictions);
    }
    free(both);
    return gauge_judge(&cg->gauge);
}

/* The dearer checks come only once the cheaper ones pass. */
static enum finding review(struct run *run) {
    const size_t points = run->equations->scene->test->count;
    const enum finding finding = gauge_foresee(&run->cg->gauge);
    if (finding != FINDING_ENOUGH)
        return finding;
    if ((points > larger(GLANCE_POINTS, run->rows.n / 50) && look(run, GLANCE_POINTS) == FINDING_MORE) ||
        look(run, points) == FINDING_MORE)
        return FINDING_MORE;
    replace_residuals(run);
    return gauge_judge(&run->cg->gauge);
}

static bool has_stalled(const struct run *run) {
    return run->cg->iterations >= STEPS_MAX ||
           (run->steps >= 2 * (size_t)STALL_STEPS &&
            !(run->levels[run->steps] < run->levels[run->steps - STALL_STEPS] - M_LN2));
}

/* Judged by the later half of the steps so far, as the first few often raise the residual. */
static bool is_outpaced(const struct run *run) {
    const double steps = (double)run->steps, patience = run->equations->patience;
    const double pace = (run->levels[run->steps / 2] - run->levels[run->steps]) / ceil(steps / 2);
    return steps > 2 * patience + 4 ||
           (steps >= fmax(4, patience / 6) && gauge_distance(&run->cg->gauge) > pace * patience);
}

/* A guess is far from the goal, so single precision does for its residual. A saved state may be near. */
static void begin(struct run *run) {
    struct equations *equations = run->equations;
    const struct cg *cg = run->cg;
    struct product *product = cg->iterations ? &equations->exact : working(equations);
    find_residuals(run, product, cg->iterations ? run->rows.n : cg->guessed, cg->iterations ? run->width : 1);
    const bool moved =
        preconditioner_settle(equations->preconditioner, product, run->width, cg->weights, run->residuals);
    accept_residuals(run, !moved && (product == &equations->exact || cg->guessed == 0));
}

static enum record_status iterate(struct run *run) {
    for (;;) {
        const enum finding finding = review(run);
        if (finding != FINDING_MORE)
            return finding == FINDING_ENOUGH ? RECORD_OK : RECORD_UNRESOLVED;
        if (has_stalled(run) || is_outpaced(run))
            return RECORD_UNCONVERGED;
        if (run->equations->uses_quick && !run->confirmed)
            mend_drift(run);
        if (step(run)) {
            take_stock(run);
            checkpoint_pass(run->equations->checkpoint, run->cg);
        } else if (run->equations->uses_quick) {
            give_up_quick(run);
            replace_residuals(run);
        } else {
            return RECORD_UNRESOLVED;
        }
    }
}

enum record_status cg_solve(struct equations *equations, struct cg *cg) {
    const struct rows rows = equations->rows;
    const size_t width = cg->gauge.width, count = rows.count * width;
    checkpoint_resume(equations->checkpoint, cg);
    double *blocks = allocate(6 * count, sizeof *blocks);
    struct run run = {equations,
                      cg,
                      rows,
                      width,
                      audited_cloud(equations->scene->system, rows.n, equations->scene->train),
                      blocks,
                      blocks + count,
                      blocks + 2 * count,
                      blocks + 3 * count,
                      blocks + 4 * count,
                      .newer = blocks + 5 * count};
    begin(&run);
    const enum record_status status = iterate(&run);
    cloud_free(run.audited);
    free(blocks);
    return status;
}
