/* The rows that a source has read from files. Test rows are the same in all trials; each trial takes its own random
 * training rows. */
#ifndef TEMPERED_DATA_POOL_H
#define TEMPERED_DATA_POOL_H

#include "data/data.h"

/** Each row holds its inputs and then its label. */
struct rows {
    size_t count, width;
    void *values;
    bool pixels; /**< they are bytes, and an input of 255 stands for 1; otherwise they are doubles */
};

static inline size_t rows_row_bytes(const struct rows *rows) {
    return rows->width * (rows->pixels ? 1 : sizeof(double));
}
static inline char *rows_at(const struct rows *rows, size_t i) {
    return (char *)rows->values + i * rows_row_bytes(rows);
}

/** The first `count` of a row's inputs. */
void rows_inputs(const struct rows *rows, size_t i, size_t count, double *x);
double rows_label(const struct rows *rows, size_t i);

struct pool {
    struct rows train, test; /**< there are no test rows yet if they are to be held out */
    size_t classes;          /**< that the labels count, or 0 */
    bool shared;             /**< the values belong to the node */
};

/** The data owns it. */
struct pool *pool_new(struct data *data);

/** Completes the opening of data whose rows are read. `origin` names the file that test rows come from. */
bool pool_finish(struct data *data, const struct setting *test_points, const char *origin, struct error *error);

void pool_share(struct data *data, MPI_Comm node);
size_t *pool_order(const struct data *data, struct stream stream, size_t count);
void pool_point(const struct supply *supply, size_t index, double *x);
double pool_label(const struct supply *supply, size_t index, const double *x);
void pool_close(void *state);

/** The members of struct source that all such sources share. */
#define POOL_MEMBERS \
    .support = SUPPORT_FILES, .share = pool_share, .order = pool_order, .point = pool_point, .label = pool_label, \
    .close = pool_close

#define PARAM_TEST_ROWS \
    {"test_points", PARAM_COUNT, .help = "test rows to use (all of test, or 2000 of train)", .most = 1e8}

#endif
