#include "job/shard.h"

#include <stdlib.h>

#include "base/memory.h"

/* Trials go round the shards so many times, and then in runs of twice the length, so that many make few batches. */
static constexpr int ROUNDS = 16;

/* A family is the fits that one task takes in each trial. They are numbered through all the models. */
struct numbering {
    size_t first, steps[AXES_MAX];
};

struct deal {
    const struct job *job;
    size_t shards;
    size_t stride; /* between a family's turns; it has no factor in common with `shards`, so each gets as many */
    struct numbering models[];
};

static bool are_coprime(size_t a, size_t b) {
    while (b > 0) {
        const size_t rest = a % b;
        a = b;
        b = rest;
    }
    return a == 1;
}

struct deal *deal_new(const struct job *job, size_t shards) {
    struct deal *deal = allocate(1, sizeof *deal + job->model_count * sizeof *deal->models);
    *deal = (struct deal){.job = job, .shards = shards};
    for (size_t i = 0; i < job->model_count; i++) {
        const struct model *model = &job->models[i];
        size_t families = 1;
        for (size_t axis = model->axis_count; axis-- > 0;)
            if (axis != AXIS_NOISE && !model->method->shares(&job->study, model, axis)) {
                deal->models[i].steps[axis] = families;
                families *= model->axes[axis].count;
            }
        deal->models[i].first = deal->stride;
        deal->stride += families;
    }
    while (!are_coprime(deal->stride, shards))
        deal->stride++;
    return deal;
}

void deal_free(struct deal *deal) { free(deal); }

size_t deal_shard(const struct deal *deal, const struct model *model, size_t fit, size_t trial) {
    const struct numbering *numbering = &deal->models[model - deal->job->models];
    const struct position position = model_position(model, model_cell_of(model, fit, 0));
    size_t family = numbering->first, length = 1;
    for (size_t axis = 0; axis < model->axis_count; axis++)
        family += position.at[axis] * numbering->steps[axis];
    for (; trial >= ROUNDS * deal->shards * length; length *= 2)
        trial -= ROUNDS * deal->shards * length;
    return (trial / length % deal->shards * deal->stride + family) % deal->shards;
}
