/* The extended solver: Cholesky's method in any precision, on the smaller side of the system. In double precision it is
 * what `dense` means for features. */
#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "solve/extended/rank.h"
#include "solve/extended/sides.h"

/* The rank costs about a solve in double-double, so that comes first if there is to be one. */
static void solve_if_singular(const struct engine *engine, const struct fit *fit) {
    const struct system *system = engine->map.system;
    const bool untried = is_primal(system, fit) && system->features.kind == FEATURES_NONE;
    if (fit->ridge > 0 || !rank_is_known(system) || !(untried || system->bits > BITS_DOUBLE || isinf(fit->rival)))
        return;
    const size_t most = (size_t)fmin((double)fit->n, system->features.count);
    size_t *points = allocate(most + 1, sizeof *points), *rank = points + most;
    if (engine->group->rank == 0)
        *rank = rank_find_basis(system, fit->n, most, points);
    group_share(engine->group, points, (most + 1) * sizeof *points);
    if (untried || *rank < most)
        primal_solve_on(engine, fit, points, *rank);
    free(points);
}

static void extended_solve(const struct system *system, const struct group *group, struct receiver receiver) {
    const struct engine engine = {map_start(system, has_own_features(system)), group, receiver,
                                  allocate(system->fit_count, sizeof(bool))};
    dual_solve(&engine);
    if (primal_largest(system) && has_own_features(system)) {
        primal_solve(&engine);
    } else if (primal_largest(system) && system->features.kind != FEATURES_NONE) {
        const struct engine on_basis = {map_start(system, true), group, receiver, engine.delivered};
        primal_solve(&on_basis);
        map_clear(&on_basis.map);
    }
    for (size_t i = 0; i < system->fit_count; i++) {
        if (!engine.delivered[i])
            solve_if_singular(&engine, &system->fits[i]);
        const struct solution failure = answer_failure(system, &system->fits[i]);
        if (!engine.delivered[i] && group->rank == 0)
            receiver.take(receiver.context, &failure, 1);
    }
    free(engine.delivered);
    map_clear(&engine.map);
}

const struct solver solver_extended = {.code = SOLVER_EXTENDED, .cost = extended_cost, .solve = extended_solve};
