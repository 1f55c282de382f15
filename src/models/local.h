/* What the methods that average labels share: from a task to its queries, and from their means to outcomes. */
#ifndef TEMPERED_MODELS_LOCAL_H
#define TEMPERED_MODELS_LOCAL_H

#include "models/method.h"
#include "solve/local/smoother.h"

/** One trial of a task. The queries are the test points, and then the first training points, for train_mse. */
struct local {
    const struct task *task;
    const struct group *group;
    struct sink sink;
    size_t trial;
    struct labels labels;
    struct supply supply;
    struct sample queries;
    struct interval own; /**< the queries that this rank answers */
    double *means;       /**< queries.count x labels.width, by columns */
    struct spread *spreads;
    double since;
};

/** The sizes of a task, for its cost. */
struct local_outline {
    size_t n, d, queries, width;
    double dimension;
    double point_seconds, label_seconds; /**< to draw one point, and its row of labels */
    struct cost cost;                    /**< of all but the method's own work */
};

/** Without `trains` there are no queries at training points, for a fit that is known to interpolate. */
struct local_outline local_outline(const struct task *task, bool trains);

/** Collective. Calls `run_trial` for each of the task's trials. */
void local_run(const struct task *task, const struct group *group, struct sink sink, bool trains,
               void (*run_trial)(struct local *local));

static inline struct sample local_own_queries(const struct local *local) {
    const size_t d = local->queries.d;
    return (struct sample){local->own.count, d, .x = local->queries.x + local->own.first * d};
}

size_t local_n(const struct task *task, size_t index);

/** Collective, once each rank has set the means and spreads of its own queries for the task's fit `index`, or found
 *  that it cannot. */
void local_deliver(struct local *local, size_t index, enum solver_code solver, bool sound);

#endif
