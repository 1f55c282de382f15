/* Reading the results of a file as those of a job that extends the file's own. */
#ifndef TEMPERED_STORE_SLAB_H
#define TEMPERED_STORE_SLAB_H

#include "store/store.h"

/** The cells of one (d, n), which are consecutive both in the file and in the job. */
struct slab {
    const struct store *from;
    const struct job *job;
    const struct model *old, *model;
    size_t old_first, first; /**< cells */
    size_t rows;             /**< trials of fits */
    struct record *records;  /**< what the file has for them, laid out for the job: `rows` for each noise level */
};

typedef bool slab_visitor(const struct slab *slab, void *context, struct error *error);

/** A record comes as missing if the program of this `version` should compute it again. */
bool each_slab(const struct store *from, const struct job *job, const char *version, slab_visitor *visit, void *context,
               struct error *error);

#endif
