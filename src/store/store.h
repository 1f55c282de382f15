/* The results file; docs/results-file.md describes its layout.
 * A model's record for a cell and trial has the index cell * trials + trial, and its row of values at the test points
 * has the index fit * trials + trial. A row has study_sheets sheets, which are numbered through all the rows. */
#ifndef TEMPERED_STORE_STORE_H
#define TEMPERED_STORE_STORE_H

#include "job/shard.h"
#include "store/array.h"

static constexpr int STORE_FORMAT = 3;
static constexpr int FIELD_COUNT = 15;
enum point_kind { POINTS_MEAN_RESIDUAL, POINTS_NOISE_GAIN, POINTS_INIT_SPREAD, POINT_KINDS };

struct shelf {
    struct array fields[FIELD_COUNT], checksum, points[POINT_KINDS];
};

/** What a file says of how it came about. */
struct origin {
    const char *version; /**< of the program that computes its results */
    struct shard shard;
};

struct store {
    char *path;
    hid_t file;
    int format;
    const struct job *job;
    struct job *own_job; /**< `job`, if it was read from the file */
    struct origin origin;
    struct shelf *shelves; /**< one for each model */
    size_t *damaged;       /**< counts the reads of records that were sealed and no longer match their seals */
};

/** Opens for reading, without MPI, also while a run writes the file. nullptr if it is not a sound results file. */
struct store *store_open(const char *path, struct error *error);

/** Makes a file with every record missing, open for one writer. nullptr if it cannot be written. */
struct store *store_create(const char *path, const struct job *job, struct origin origin);

/** Collective. Opens through MPI-IO a file that was made for `job`. */
struct store *store_open_shared(const char *path, const struct job *job, MPI_Comm comm);

/** Collective if the store is shared. Accepts nullptr. Returns false if the file could not be completed. */
bool store_close(struct store *store);

/** Attributes that name a model's method and its kind. */
bool store_put_method(hid_t object, const struct model *model);

/** The room that the job's file takes on the disk. */
double store_bytes(const struct job *job, struct shard shard);

/** A record whose checksum does not match comes back as missing. */
bool store_read(const struct store *store, const struct model *model, size_t first, size_t count,
                struct record *records, struct error *error);

/** Writes and seals records at once, for a file that is not yet in its place. */
bool store_write(const struct store *store, const struct model *model, size_t first, size_t count,
                 const struct record *records);

/** The records of `count` fits and trials that lie together on disk, at every noise level. */
struct run_of_fits {
    const struct model *model;
    size_t first_row, count;      /**< the rows are first_row + i * step */
    const struct record *records; /**< by fit, and then by noise level */
};

/** A record counts once it is sealed, which must follow the sync of its figures and points. */
enum record_part { RECORD_FIGURES, RECORD_SEAL };

bool store_write_run(const struct store *store, const struct run_of_fits *run, enum record_part part);

/** A run steps through the ridges, or through all the rows of one (d, n). It cannot go on from their last to their
 * first. */
struct run_axis {
    size_t step, length;
};

struct run_axis store_run_axis(const struct store *store, const struct model *model);

size_t store_sheet_length(const struct job *job, enum point_kind kind);

/** Values that are 0 throughout are not stored; they read as 0, and writing them does nothing. */
bool store_has_points(const struct store *store, const struct model *model, enum point_kind kind);
bool store_read_points(const struct store *store, const struct model *model, enum point_kind kind, size_t first,
                       size_t sheets, float *values, struct error *error);
bool store_write_points(const struct store *store, const struct model *model, enum point_kind kind, size_t first,
                        size_t sheets, const float *values);

#endif
