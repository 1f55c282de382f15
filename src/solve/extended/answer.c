#include "solve/extended/answer.h"

#include <math.h>
#include <stdlib.h>

#include "solve/evidence.h"

struct solution answer_failure(const struct system *system, const struct fit *fit) {
    const int bits = system->bits;
    return (struct solution){fit, bits == BITS_DOUBLE ? SOLVER_DENSE : SOLVER_EXTENDED,
                             bits == BITS_DOUBLE ? PRECISION_DOUBLE
                             : bits == BITS_PAIR ? PRECISION_PAIR
                                                 : PRECISION_MULTI,
                             NAN, .status = RECORD_UNRESOLVED};
}

struct answer answer_start(const struct system *system, const struct fit *fit, struct block weights) {
    const size_t width = answer_width(system), m = system->test->count;
    struct answer answer = {answer_failure(system, fit), weights, allocate(m * width, sizeof(double))};
    answer.solution.columns = allocate(width, sizeof *answer.solution.columns);
    answer.solution.noise_gain = allocate(system->exact ? m : 0, sizeof(double));
    for (size_t c = 0; c < width; c++)
        answer.solution.columns[c].prediction = answer.predictions + c * m;
    return answer;
}

void answer_clear(struct answer *answer) {
    free(answer->solution.columns);
    free(answer->solution.noise_gain);
    free(answer->weights.values);
    free(answer->predictions);
}

bool answer_audit(const struct engine *engine, struct equations equations, struct solution *solution) {
    const struct map *map = &engine->map;
    const size_t order = equations.solved.columns, width = equations.solved.rows;
    double *labels = allocate_doubles((2 * order + AUDITED_ROWS) * width, "weights"), *alpha = labels + order * width,
           *residuals = alpha + order * width;
    map->arithmetic->narrow(labels, order, block_flipped(equations.labels), 0);
    map->arithmetic->narrow(alpha, order, block_flipped(equations.solved), BITS_DOUBLE - map->system->bits);
    map->arithmetic->narrow(residuals, AUDITED_ROWS, block_flipped(equations.residuals), 0);
    const struct evidence evidence = {
        .order = order,
        .width = width,
        .probes = map->system->width,
        .scaled = true,
        .ridge = solution->fit->ridge,
        .lengths = equations.lengths,
        .rounding = map_rounding(map),
        .labels = labels,
        .label_stride = order,
        .alpha = alpha,
        .residuals = residuals,
    };
    evidence_weigh(&evidence, solution);
    free(labels);
    return group_all(engine->group, solution->status == RECORD_OK);
}

void answer_each_test(const struct engine *engine, const struct block *anchors,
                      void (*visit)(void *context, struct block rows, size_t first), void *context) {
    const struct map *map = &engine->map;
    const struct sample *test = map->system->test;
    const size_t m = test->count, ranks = (size_t)engine->group->size, share = (m + ranks - 1) / ranks;
    const size_t start = share * (size_t)engine->group->rank, end = smaller(m, start + share);
    const size_t height =
        map_panel(fmax(anchors ? (double)anchors->rows : 0, map->by_features ? map->system->features.count : 0));
    for (size_t done = 0; done < share; done += height) {
        const size_t first = smaller(end, start + done);
        const struct block rows = map_rows(map, anchors, test->x + first * test->d, smaller(height, end - first));
        visit(context, rows, first);
        free(rows.values);
    }
}

struct predictor {
    const struct map *map;
    const struct answer *answers;
    size_t count;
};

static void predict(void *context, struct block rows, size_t first) {
    const struct predictor *predictor = context;
    const struct map *map = predictor->map;
    const struct block sums = block_new(map->size, rows.rows, answer_width(map->system));
    for (const struct answer *answer = predictor->answers; answer < predictor->answers + predictor->count; answer++) {
        map->arithmetic->multiply(block_zero(sums), 1, block_columns(rows, 0, answer->weights.columns),
                                  block_flipped(answer->weights));
        map->arithmetic->narrow(answer->predictions + first, map->system->test->count, sums, 0);
    }
    free(sums.values);
}

void answer_deliver(const struct engine *engine, const struct block *anchors, struct answer *answers, size_t count) {
    const struct system *system = engine->map.system;
    const size_t m = system->test->count;
    answer_each_test(engine, engine->map.by_features ? nullptr : anchors, predict,
                     &(struct predictor){&engine->map, answers, count});
    struct solution *solutions = allocate(count, sizeof *solutions);
    for (size_t s = 0; s < count; s++) {
        group_sum(engine->group, answers[s].predictions, m * answer_width(system));
        group_sum(engine->group, answers[s].solution.noise_gain, system->exact ? m : 0);
        solutions[s] = answers[s].solution;
        engine->delivered[solutions[s].fit - system->fits] = true;
    }
    if (engine->group->rank == 0)
        engine->receiver.take(engine->receiver.context, solutions, count);
    for (size_t s = 0; s < count; s++)
        answer_clear(&answers[s]);
    free(solutions);
}
