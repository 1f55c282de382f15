#include "solve/krylov/preconditioner.h"

#include <stdlib.h>

#include "solve/krylov/deflation.h"
#include "solve/krylov/nystrom.h"
#include "solve/krylov/vecchia.h"

struct preconditioner {
    bool sparse;
    struct nystrom nystrom;
    struct vecchia vecchia;
    struct deflation deflation;
};

struct preconditioner *preconditioner_new(const struct scene *scene, struct rows rows, double ridge,
                                          struct design design) {
    struct preconditioner *made = allocate(1, sizeof *made);
    made->sparse = design.neighbours > 0;
    if (made->sparse ? deflation_start(&made->deflation, scene, rows, ridge, design.deflated) &&
                           vecchia_start(&made->vecchia, scene, rows, ridge, design.neighbours, design.damping)
                     : nystrom_start(&made->nystrom, scene, rows, ridge, design.rank))
        return made;
    preconditioner_free(made);
    return nullptr;
}

void preconditioner_free(struct preconditioner *preconditioner) {
    if (!preconditioner)
        return;
    nystrom_clear(&preconditioner->nystrom);
    vecchia_clear(&preconditioner->vecchia);
    deflation_clear(&preconditioner->deflation);
    free(preconditioner);
}

bool preconditioner_settle(const struct preconditioner *preconditioner, struct product *product, size_t width,
                           double *weights, double *residuals) {
    if (preconditioner->sparse)
        deflation_settle(&preconditioner->deflation, product, width, weights, residuals);
    return preconditioner->sparse;
}

void preconditioner_apply(const struct preconditioner *preconditioner, struct product *product, const double *block,
                          size_t width, double *out) {
    if (preconditioner->sparse) {
        vecchia_apply(&preconditioner->vecchia, block, width, out);
        deflation_complete(&preconditioner->deflation, product, width, block, out);
    } else {
        nystrom_apply(&preconditioner->nystrom, block, width, out);
    }
}

struct part_cost preconditioner_cost(const struct system *system, size_t n, size_t width, struct design design,
                                     int ranks) {
    if (design.neighbours == 0)
        return nystrom_cost(system, n, width, design.rank, ranks);
    const struct part_cost a = vecchia_cost(system, n, width, design.neighbours, ranks),
                           b = deflation_cost(system, n, width, design.deflated, ranks);
    return (struct part_cost){a.build + b.build, a.apply + b.apply, a.bytes + b.bytes};
}
