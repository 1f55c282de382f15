/* Joining the results of one job that was run in parts. */
#ifndef TEMPERED_STORE_MERGE_H
#define TEMPERED_STORE_MERGE_H

#include "store/output.h"

/** The files that are to be joined. What the output already holds is joined with them. */
struct parts {
    char *const *paths;
    size_t count;
    bool partial; /**< they may leave results missing */
};

/** Writes nothing unless the parts agree. If it succeeds, `error` names what is missing, or is empty. */
bool merge_parts(struct parts parts, const struct output *output, struct error *error);

#endif
