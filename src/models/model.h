/* A model is a method with settings. Its cells are all combinations of its axes' values, numbered row-major. */
#ifndef TEMPERED_MODELS_MODEL_H
#define TEMPERED_MODELS_MODEL_H

#include "base/param.h"
#include "data/data.h"
#include "kernels/kernel.h"
#include "solve/solver.h"

enum { AXIS_D, AXIS_N, AXIS_NOISE, AXIS_RIDGE, AXIS_PARAMS, AXES_MAX = AXIS_PARAMS + PARAMS_MAX };

/** One of a method's kinds, such as a kernel or an activation. */
struct method_kind {
    const char *name, *help;
    const struct param *params;
    const struct kernel_type *kernel; /**< if it is one */
    size_t code;                      /**< for the method's own use */
};

/** Every parameter is an axis, most of them of one value. */
struct model {
    char *name;
    struct place place;
    const struct method *method;
    struct method_kind kind;
    size_t init_draws;           /**< 0 if the method has no randomness of its own */
    const struct solver *solver; /**< nullptr lets the planner choose */
    bool own_ridge;              /**< it replaces the grid's ridge axis */
    bool has_manifold;           /**< its last axis is the data's manifold_d */
    size_t axis_count;
    struct setting axes[AXES_MAX];
};

/** A cell, as an index along each axis. */
struct position {
    size_t at[AXES_MAX];
};

void model_clear(struct model *model);

size_t model_cells(const struct model *model);

/** How far apart two cells are that are neighbours along `axis`. */
size_t model_stride(const struct model *model, size_t axis);

struct position model_position(const struct model *model, size_t cell);
size_t model_cell(const struct model *model, const struct position *position);

/** The number that an axis takes in a cell; a formula is evaluated at the cell's n and d. */
double model_value(const struct model *model, size_t axis, const struct position *position);

struct space model_space(const struct model *model, const struct position *position);

/** The end of the axes that are the model's own. */
static inline size_t model_own_axes(const struct model *model) { return model->axis_count - model->has_manifold; }

/** The kernel of a cell, with its formulas evaluated at any n. For other methods it has only the numbers. */
struct kernel model_kernel(const struct model *model, const struct position *position, double n);

/** Whether the kernel depends on n: in some cell, or in this one. */
bool model_kernel_uses_n(const struct model *model);
bool model_kernel_follows_n(const struct model *model, const struct position *position);

/** How many different kernels its cells have, counting each d. */
size_t model_kernels(const struct model *model);

/** Finds an axis by its parameter's name. */
bool model_find_axis(const struct model *model, const char *name, size_t *axis);

/** Cells that differ only in noise come from one fit. Fits are numbered like cells, without that axis. */
size_t model_fits(const struct model *model);
size_t model_fit_of(const struct model *model, size_t cell);
size_t model_cell_of(const struct model *model, size_t fit, size_t noise);

bool model_has_noise(const struct model *model);

#endif
