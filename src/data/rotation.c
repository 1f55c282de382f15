/* The product of reflections that turns the first coordinates into a uniformly random frame (Stewart, 1980). */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/sums.h"
#include "data/data.h"

double *data_rotate(const struct data *data, struct space space, const double *rows, size_t count, size_t width,
                    size_t stride) {
    const size_t d = space.manifold ? space.d : width;
    double *out = allocate(count * d, sizeof *out), *mirror = allocate(d, sizeof *mirror);
    for (size_t i = 0; i < count; i++)
        memcpy(out + i * d, rows + i * stride, width * sizeof *out);
    for (size_t k = space.manifold; k-- > 0;) {
        const size_t length = d - k;
        random_normal((struct stream){data->seed, PURPOSE_ROTATION, d, 0}, k, length, mirror);
        const double sign = copysign(1, mirror[0]);
        mirror[0] += sign * sqrt(sum_squares(mirror, length));
        const double scale = 2 / sum_squares(mirror, length);
        for (size_t i = 0; i < count; i++) {
            double *x = out + i * d + k;
            x[0] *= -sign;
            const double along = scale * sum_products(x, mirror, length);
            for (size_t j = 0; j < length; j++)
                x[j] -= along * mirror[j];
        }
    }
    free(mirror);
    return out;
}
