#include "spectrum/spectrum.h"

#include <stdlib.h>

#include "base/memory.h"

void spectrum_add(struct spectrum *spectrum, struct mode mode) {
    if (mode.eigenvalue == 0 || mode.multiplicity == 0) {
        spectrum->unlearnt += mode.energy;
        return;
    }
    spectrum->modes = reserve(spectrum->modes, &spectrum->capacity, spectrum->count + 1, sizeof mode);
    spectrum->modes[spectrum->count++] = mode;
}

static int compare_modes(const void *a, const void *b) {
    const struct mode *first = a, *second = b;
    if (first->eigenvalue != second->eigenvalue)
        return COMPARE(second->eigenvalue, first->eigenvalue);
    return first->energy != second->energy ? COMPARE(second->energy, first->energy)
                                           : COMPARE(second->multiplicity, first->multiplicity);
}

void spectrum_sort(struct spectrum *spectrum) {
    if (spectrum->count > 0)
        qsort(spectrum->modes, spectrum->count, sizeof *spectrum->modes, compare_modes);
}

void spectrum_clear(struct spectrum *spectrum) {
    free(spectrum->modes);
    *spectrum = (struct spectrum){0};
}
