#include "data/levels_file.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/text.h"
#include "data/sheet.h"

enum { EIGENVALUE, MULTIPLICITY, COEFFICIENT, COLUMNS };
static const char *const names[COLUMNS] = {"eigenvalue", "multiplicity", "coefficient"};

/* The largest trace and energy that leave the equations room. */
static constexpr double LARGEST = 1e150;

static bool find_columns(const struct sheet *sheet, size_t needed, size_t *columns, struct error *error) {
    if (sheet->rows > LEVELS_MAX)
        return fail(error, in_file(sheet->path), "has %zu rows; the limit is %d", sheet->rows, LEVELS_MAX);
    for (size_t c = 0; c < COLUMNS; c++)
        if ((needed == COEFFICIENT && c != needed) || !sheet_find(sheet, names[c], &columns[c]))
            columns[c] = SIZE_MAX;
        else if (!sheet_check_numbers(sheet, &columns[c], 1, error))
            return false;
    if (columns[needed] == SIZE_MAX)
        return sheet_require_named(sheet, names[needed], &columns[needed], error);
    for (size_t c = needed; c < COLUMNS; c++)
        if (columns[c] == SIZE_MAX && !sheet_check_not_misspelt(sheet, names[c], names, COLUMNS, error))
            return false;
    return true;
}

static bool read_row(const struct sheet *sheet, const size_t *columns, size_t row, struct mode *level,
                     struct error *error) {
    const double *values = sheet->values + row * sheet->width;
    if (columns[EIGENVALUE] != SIZE_MAX)
        level->eigenvalue = values[columns[EIGENVALUE]] + 0.0; /* -0 hashes as 0 */
    if (columns[MULTIPLICITY] != SIZE_MAX)
        level->multiplicity = values[columns[MULTIPLICITY]];
    if (columns[COEFFICIENT] != SIZE_MAX)
        level->energy = pow(values[columns[COEFFICIENT]], 2);
    const struct place place = sheet_place(sheet, row);
    if (level->eigenvalue < 0)
        return fail(error, place, "the eigenvalue %g is negative; if that is rounding, make it 0", level->eigenvalue);
    if (level->multiplicity < 1 || level->multiplicity != floor(level->multiplicity))
        return fail(error, place, "multiplicity must be a whole number from 1, not %g", level->multiplicity);
    return (level->eigenvalue * level->multiplicity <= LARGEST && level->energy <= LARGEST) ||
           fail(error, place, "eigenvalue times multiplicity, and coefficient squared, can be at most %g", LARGEST);
}

bool levels_read(struct data *data, const char *path, bool coefficients_only, struct error *error) {
    const size_t needed = coefficients_only ? COEFFICIENT : EIGENVALUE;
    struct sheet sheet;
    size_t columns[COLUMNS] = {0};
    bool ok = sheet_read_text(path, names[needed], (const char *const[]){nullptr}, &sheet, error) &&
              find_columns(&sheet, needed, columns, error);
    if (ok && data->levels && data->level_count != sheet.rows)
        ok = fail(error, in_file(path), "has %zu coefficients for %zu rows of eigenvalues", sheet.rows,
                  data->level_count);
    if (ok && !data->levels) {
        data->levels = allocate(sheet.rows, sizeof *data->levels);
        for (; data->level_count < sheet.rows; data->level_count++)
            data->levels[data->level_count].multiplicity = 1;
    }
    for (size_t row = 0; ok && row < sheet.rows; row++)
        ok = read_row(&sheet, columns, row, &data->levels[row], error);
    sheet_clear(&sheet);
    return ok;
}
