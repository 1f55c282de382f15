/* Which cells of a job a figure shows, and how it tells them apart. A facet is the model or one of the job's axes. */
#ifndef TEMPERED_ANALYSIS_PLOT_FACETS_H
#define TEMPERED_ANALYSIS_PLOT_FACETS_H

#include "analysis/axes.h"

/** The model comes first, so axis a of the grid is facet FACET_AXES + a. The last place of a key tells apart the
 *  parts of one cell. */
enum { FACET_MODEL, FACET_AXES, FACET_PART = FACET_AXES + JOB_AXES_MAX, FACETS_MAX };

static constexpr int FACET_D = FACET_AXES + AXIS_D;
static constexpr int FACET_N = FACET_AXES + AXIS_N;
static constexpr int FACET_NOISE = FACET_AXES + AXIS_NOISE;
static constexpr int FACET_RIDGE = FACET_AXES + AXIS_RIDGE;
static constexpr int NO_FACET = FACETS_MAX;

enum role { ROLE_PANEL, ROLE_SERIES, ROLE_X, ROLE_Y, ROLE_IGNORED };

struct facet {
    const char *name;
    size_t count;
    struct value *values; /**< those of all models; their texts are borrowed */
    bool *chosen;
    bool free; /**< some model has several chosen values on it */
    enum role role;
};

struct facets {
    const struct job *job;
    const char *file; /**< for messages */
    size_t count;
    struct facet items[FACETS_MAX];
};

/** A place on each facet, counted from 1; 0 where the model lacks the axis. */
struct key {
    size_t at[FACETS_MAX];
};

/** Each of the `choices` is "FACET=VALUE,VALUE,...". Clear the facets whether or not this succeeds. */
bool facets_choose(struct facets *facets, const struct job *job, const char *file, char *const *choices, size_t count,
                   struct error *error);
void facets_clear(struct facets *facets);

bool facets_find(const struct facets *facets, const char *name, size_t *facet, struct error *error);

/** False if the cell is not chosen on some facet other than `except`, which may be NO_FACET. */
bool facets_key(const struct facets *facets, const struct model *model, const struct position *position, size_t except,
                struct key *key);

/** Whether the model has a chosen value on every facet. */
bool facets_want(const struct facets *facets, const struct model *model);

/** The key with only the places on free facets that have this role. */
struct key facets_part(const struct facets *facets, const struct key *key, enum role role);

/** A value as people write it. The caller frees it. */
char *facet_text(const struct facet *facet, size_t at);

/** "d = 5, noise = 1", for the facets that the key has a place on. The caller frees it. */
char *facets_label(const struct facets *facets, const struct key *key);

int key_compare(const struct key *a, const struct key *b);

#endif
