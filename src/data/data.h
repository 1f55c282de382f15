/* Where training and test points come from. */
#ifndef TEMPERED_DATA_DATA_H
#define TEMPERED_DATA_DATA_H

#include <mpi.h>
#include <stdint.h>

#include "base/param.h"
#include "base/random.h"
#include "spectrum/recipe.h"

static constexpr int CLASSES_MAX = 1000;

/** What analysis needs to know about the data. It is stored with the results. */
struct data_summary {
    uint64_t inputs; /**< the d of data from files, otherwise 0 */
    uint64_t test_points;
    uint64_t has_signal;            /**< 0 if every clean label is 0 */
    uint64_t train_hash, test_hash; /**< of the numbers read from files, however they were saved */
    uint64_t classes;               /**< 0 in regression */
};

struct data {
    const struct source *source;
    struct setting settings[PARAMS_MAX]; /**< follows source->params */
    uint64_t seed;
    bool classify;
    size_t components; /**< the most principal components of data from files that are wanted; 0 for its own inputs */
    struct place components_place;
    /* Set by data_open: */
    struct data_summary summary;
    size_t train_rows; /**< the largest n on offer */
    size_t held_bytes; /**< of rows from files, which a node holds once */
    double spread;     /**< the root mean square distance of those from their mean; otherwise 0 */
    size_t level_count;
    struct mode *levels; /**< what a spectrum's files hold; stored with the results */
    char *notes;         /**< lines for the user about how files were read, or nullptr */
    void *state;
    struct kept_sample *test; /**< the latest that data_whole_test drew */
};

/** The dimension of the inputs, and that of the source within them or 0. Points come in the source's own coordinates,
 *  followed by those of any noise off it. That is exact, and no method can tell it from data_rotate's version. */
struct space {
    size_t d, manifold;
};

static inline size_t space_own_d(struct space space) { return space.manifold ? space.manifold : space.d; }

/** `count` points as the rows of `x`, and their clean labels, or classes from 0. */
struct sample {
    size_t count, d;
    double *x, *y;
    size_t n; /**< the size of the training set that it is for */
};

/** Where the points lie, which decides how a kernel's spectrum is found. */
enum support {
    SUPPORT_SPHERE,
    SUPPORT_SOLID,    /**< they fill a region of R^d */
    SUPPORT_FILES,    /**< unknown */
    SUPPORT_FEATURES, /**< normal, with a given spectrum; there is no d */
};

/** A training or test set, point by point in any order. */
struct supply {
    const struct data *data;
    struct stream stream; /**< with the source's own dimension */
    size_t width;
    size_t *order; /**< of a file's rows; otherwise nullptr */
};

struct source {
    const char *name;
    const char *help;
    const struct param *params;
    enum support support;
    bool normal;     /**< its points are N(0, I/d) */
    bool classifies; /**< by default */
    bool (*open)(struct data *data, struct error *error);
    /** Optional, collective: gives the ranks of a node the `state` that only its first has opened. */
    void (*share)(struct data *data, MPI_Comm node);
    /** Optional: refuses settings that cannot serve this grid. */
    bool (*check)(const struct data *data, const struct setting *d, size_t n, size_t trials, struct error *error);
    /** Optional: the coordinates that a point gets for a fit of n points, if that is not d. */
    size_t (*width)(const struct data *data, size_t n);
    /** Optional: the least ridge at which those are true to the source, if that is not 0. */
    double (*least_ridge)(const struct data *data, size_t n);
    /** Optional: the rows that are a stream's first `count` points. The caller frees them. */
    size_t *(*order)(const struct data *data, struct stream stream, size_t count);
    void (*point)(const struct supply *supply, size_t index, double *x);
    /** `x` is the point, unless there is an order. */
    double (*label)(const struct supply *supply, size_t index, const double *x);
    /** In place of those three, if the points depend on n: fills `sample` with the first points of a stream. */
    void (*draw)(const struct data *data, struct stream stream, struct sample *sample);
    /** Optional: frees `state`. */
    void (*close)(void *state);
};

extern const struct source source_sphere, source_gaussian, source_cube, source_spectrum, source_table, source_mnist,
    source_cifar10, source_svhn;

/** Ends with nullptr. */
extern const struct source *const sources[];

static inline bool source_has_d(const struct source *source) {
    return source->support == SUPPORT_SPHERE || source->support == SUPPORT_SOLID;
}

bool data_open(struct data *data, struct error *error);

/** Collective. The same, with files read and held once on each node. It fails on all of a node's ranks or on none. */
bool data_open_shared(struct data *data, MPI_Comm comm, struct error *error);
void data_clear(struct data *data);

/** The size of its files; infinite for a folder. */
double data_file_bytes(const struct data *data);

/** Adds a line to data->notes. */
PRINTF_LIKE(2) void data_note(struct data *data, const char *format, ...);

/** The formula that labels the points of a source that has a d. */
const struct formula *data_target(const struct data *data);

/** The setting that is an axis of every model, or nullptr. */
const struct setting *data_manifolds(const struct data *data);

/** The deviation of each coordinate off the manifold. */
double data_off_manifold(const struct data *data);

/** The source whose laws the points obey: the data's own, unless noise off a manifold leaves them unknown. */
const struct source *data_law(const struct data *data, struct space space);

/** The dimension of the set on which the points lie; for files, an upper bound. */
size_t data_dimension(const struct data *data, struct space space);

/** Turns `count` rows of `width` coordinates into R^d, at random but the same in every trial. The caller frees them. */
double *data_rotate(const struct data *data, struct space space, const double *rows, size_t count, size_t width,
                    size_t stride);

/** About how far such a sample's labels are from the exact target at the exact points. */
double data_label_rounding(const struct data *data, struct space space, const struct sample *sample);

/** The spectrum of SUPPORT_FEATURES, whether its files were opened or their table was restored. */
struct recipe data_recipe(const struct data *data);

/** The coordinates of a point in a fit of n points. */
size_t data_width(const struct data *data, struct space space, size_t n);

/** The first `count` points of a trial's training set, or of the test set that all trials of n points share. */
struct sample data_train(const struct data *data, struct space space, size_t trial, size_t count);
struct sample data_test(const struct data *data, struct space space, size_t n, size_t count);

/** With its arrays unset. */
struct sample sample_new(size_t count, size_t d);
void sample_clear(struct sample *sample);

/** All of the test set. It is kept for the next task, and is valid until the next call. */
const struct sample *data_whole_test(const struct data *data, struct space space, size_t n);

/** A trial's first n training points. Not for a source that has `draw`. */
struct supply supply_start(const struct data *data, struct space space, size_t trial, size_t n);
void supply_clear(struct supply *supply);

static inline void supply_point(const struct supply *supply, size_t index, double *x) {
    supply->data->source->point(supply, index, x);
}

/** `scratch` has room for a point. */
double supply_label(const struct supply *supply, size_t index, double *scratch);

/** Fills `sample` with the points from `first` on. */
void supply_fill(const struct supply *supply, size_t first, struct sample *sample);

#endif
