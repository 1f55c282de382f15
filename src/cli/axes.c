#include "cli/axes.h"

#include <math.h>
#include <string.h>

static void print_position(struct table *table, const struct axes *axes, const struct model *model,
                           const struct position *position, bool curve) {
    table_text(table, "model", model->name);
    for (size_t i = 0, axis = 0; i < axes->count; i++) {
        const bool found = axes_find(model, axes->names[i], &axis);
        const struct value *value = found ? &model->axes[axis].values[position->at[axis]] : nullptr;
        if (curve && found && axis == AXIS_N)
            continue;
        if (curve && value && value->formula)
            table_right(table, axes->names[i], value->text);
        else
            table_setting(table, axes->names[i], found ? model_value(model, axis, position) : NAN);
    }
}

void print_cell_position(struct table *table, const struct axes *axes, const struct model *model,
                         const struct position *position) {
    print_position(table, axes, model, position, false);
}

void print_curve_position(struct table *table, const struct axes *axes, const struct model *model,
                          const struct position *position) {
    print_position(table, axes, model, position, true);
}

const char *exponent_column(const struct axes *axes) {
    for (size_t i = 0; i < axes->count; i++)
        if (strcmp(axes->names[i], "exponent") == 0)
            return "decay_exponent";
    return "exponent";
}
