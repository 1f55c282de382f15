/* Principal components of data from files. */
#ifndef TEMPERED_DATA_COMPONENTS_H
#define TEMPERED_DATA_COMPONENTS_H

#include "data/pool.h"

/** Replaces every row's inputs by their first `count` components, about the mean of all training rows and along the
 *  axes of those. Each axis has its largest entry positive. `place` is where they were asked for. */
bool components_keep(struct pool *pool, size_t count, struct place place, struct error *error);

#endif
