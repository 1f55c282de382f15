#include "models/local.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/sums.h"
#include "models/score.h"

static struct labels labels_of(const struct task *task) {
    return labels_outline(&task->study->data, &task->model->axes[AXIS_NOISE], task->study->noise_draws, 0);
}

size_t local_n(const struct task *task, size_t index) {
    const struct position position = task_position(task, index);
    return (size_t)model_value(task->model, AXIS_N, &position);
}

static struct space space_of(const struct task *task) {
    const struct position position = task_position(task, 0);
    return model_space(task->model, &position);
}

struct local_outline local_outline(const struct task *task, bool trains) {
    const struct data *data = &task->study->data;
    const struct labels labels = labels_of(task);
    const size_t n = local_n(task, task->fit_count - 1), d = data_width(data, space_of(task), n),
                 queries = data->summary.test_points + (trains ? smaller(n, TRAINING_QUERIES) : 0);
    const bool files = data->source->support == SUPPORT_FILES;
    const double sheets = (double)(study_sheets(task->study, task->model) * (labels.outputs + 1));
    return (struct local_outline){
        n,
        d,
        queries,
        labels.width,
        .dimension = (double)larger(data_dimension(data, space_of(task)), 1),
        .point_seconds = files ? 3e-8 + 1.5e-9 * (double)d : 1e-8 + 2e-8 * (double)d,
        .label_seconds = 2e-8 * (double)labels.draws + 1e-9 * (double)labels.width,
        .cost = {.seconds =
                     (double)task->fit_count * (2e-5 + 2e-9 * (double)queries * ((double)labels.width + 3 * sheets)),
                 .bytes = sizeof(double) * ((double)queries * ((double)(2 * d + 2 * labels.width + 8) + sheets) +
                                            (files ? (double)data->train_rows : 0)),
                 .addressable = true}};
}

void local_run(const struct task *task, const struct group *group, struct sink sink, bool trains,
               void (*run_trial)(struct local *local)) {
    const struct data *data = &task->study->data;
    const struct space space = space_of(task);
    const size_t n = local_n(task, task->fit_count - 1), m = data->summary.test_points,
                 count = m + (trains ? smaller(n, TRAINING_QUERIES) : 0);
    const struct sample *test = data_whole_test(data, space, n);
    struct local local = {task,
                          group,
                          sink,
                          .labels = labels_of(task),
                          .queries = sample_new(count, test->d),
                          .own = group_part(group, group->rank, count),
                          .since = clock_seconds()};
    labels_open(&local.labels, space.d, test);
    memcpy(local.queries.x, test->x, m * test->d * sizeof *test->x);
    local.means = allocate_whole(count * local.labels.width, sizeof *local.means, "predictions");
    local.spreads = allocate(count, sizeof *local.spreads);
    for (local.trial = task->first_trial; local.trial < task->first_trial + task->trials; local.trial++) {
        local.supply = supply_start(data, space, local.trial, n);
        supply_fill(&local.supply, 0,
                    &(struct sample){count - m, test->d, local.queries.x + m * test->d, .y = local.queries.y + m});
        run_trial(&local);
        supply_clear(&local.supply);
    }
    free(local.spreads);
    free(local.means);
    sample_clear(&local.queries);
    labels_clear(&local.labels);
}

/* The leader gets every rank's own items of each of `columns` columns. An item is `doubles` numbers. */
static void gather(const struct local *local, void *items, size_t doubles, size_t columns) {
    const struct group *group = local->group;
    int *counts = group_layout(group, local->queries.count);
    for (int at = 0; at < 2 * group->size; at++)
        counts[at] *= (int)doubles;
    for (size_t c = 0; c < columns; c++) {
        double *column = (double *)items + c * local->queries.count * doubles;
        MPI_Gatherv(group->rank ? column + local->own.first * doubles : MPI_IN_PLACE, counts[group->rank], MPI_DOUBLE,
                    column, counts, counts + group->size, MPI_DOUBLE, 0, group->comm);
    }
    free(counts);
}

static void measure_training(const struct local *local, size_t n, struct solution *solution) {
    const size_t m = local->labels.test_count, stride = local->queries.count, count = smaller(n, stride - m);
    double *row = allocate(local->labels.width, sizeof *row);
    for (size_t i = 0; i < count; i++) {
        labels_fill_row(&local->labels, local->trial, i, local->queries.y[m + i], row, 1);
        for (size_t c = 0; c < local->labels.width; c++) {
            const double miss = local->means[m + i + c * stride] - row[c];
            solution->columns[c].train_mse += miss * miss / (double)count;
        }
        const struct spread spread = local->spreads[m + i];
        solution->train_gain += fmax(0, spread.squares - 2 * spread.own + 1) / (double)count;
    }
    free(row);
}

void local_deliver(struct local *local, size_t index, enum solver_code solver, bool sound) {
    const size_t m = local->labels.test_count, width = local->labels.width;
    sound = group_all(local->group, sound);
    gather(local, local->means, 1, width);
    gather(local, local->spreads, sizeof *local->spreads / sizeof(double), 1);
    if (local->group->rank != 0)
        return;
    const struct fit fit = {local_n(local->task, index), .tag = local->task->fits[index]};
    struct solution solution = {&fit,
                                solver,
                                PRECISION_DOUBLE,
                                NAN,
                                sound ? RECORD_OK : RECORD_UNRESOLVED,
                                .width = width,
                                .columns = allocate(width, sizeof *solution.columns),
                                .noise_gain = allocate_doubles(m, "gains")};
    for (size_t c = 0; c < width; c++)
        solution.columns[c].prediction = local->means + c * local->queries.count;
    for (size_t j = 0; j < m; j++)
        solution.noise_gain[j] = local->spreads[j].squares;
    measure_training(local, fit.n, &solution);
    const double now = clock_seconds();
    score_solution(&(struct scoring){local->task, local->trial, &local->labels, nullptr, local->sink}, &solution,
                   (now - local->since) * local->group->size, REASON_WEIGHTS);
    local->since = now;
    free(solution.noise_gain);
    free(solution.columns);
}
