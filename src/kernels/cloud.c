#include "kernels/cloud.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/sums.h"

static void lift_points(struct cloud *cloud, struct lift lift) {
    const size_t d = cloud->d;
    cloud->directions = allocate_doubles(cloud->count * (d + 1), "lifted points");
    cloud->lengths = allocate(cloud->count + LANES_MAX, sizeof *cloud->lengths);
    for (size_t i = 0; i < cloud->count; i++) {
        double *direction = cloud->directions + i * (d + 1);
        for (size_t k = 0; k < d; k++)
            direction[k] = lift.scale * cloud->points[i * d + k];
        direction[d] = lift.extra;
        const double length = cloud->lengths[i] = sqrt(sum_squares(direction, d + 1));
        for (size_t k = 0; k <= d; k++)
            direction[k] = length > 0 ? direction[k] / length : k == d; /* any direction serves length 0 */
    }
    cloud->points = cloud->directions;
    cloud->d++;
}

static void transpose_points(struct cloud *cloud) {
    cloud->stride = cloud->count + LANES_MAX;
    cloud->coordinates = allocate(cloud->stride * cloud->d, sizeof *cloud->coordinates);
    for (size_t i = 0; i < cloud->count; i++)
        for (size_t k = 0; k < cloud->d; k++)
            cloud->coordinates[i + k * cloud->stride] = cloud->points[i * cloud->d + k];
}

static void centre_points(struct cloud *cloud, const struct cloud *partner) {
    const size_t d = cloud->d;
    cloud->centre = allocate(d, sizeof *cloud->centre);
    if (partner)
        memcpy(cloud->centre, partner->centre, d * sizeof *cloud->centre);
    for (size_t i = 0; !partner && i < cloud->count; i++)
        for (size_t k = 0; k < d; k++)
            cloud->centre[k] += cloud->points[i * d + k] * (1 / (double)cloud->count);
    cloud->centred = allocate_doubles(cloud->count * d, "centred points");
    cloud->squares = allocate_doubles(cloud->count, "squared norms");
    for (size_t i = 0; i < cloud->count; i++) {
        for (size_t k = 0; k < d; k++)
            cloud->centred[i * d + k] = cloud->points[i * d + k] - cloud->centre[k];
        cloud->squares[i] = sum_squares(cloud->centred + i * d, d);
    }
}

struct cloud *cloud_new(const struct kernel *kernel, const double *x, size_t count, size_t d,
                        const struct cloud *partner) {
    struct cloud *cloud = allocate(1, sizeof *cloud);
    *cloud = (struct cloud){.count = count, .d = d, .points = x};
    if (kernel->type->geometry == GEOMETRY_ANGLE)
        lift_points(cloud, kernel->type->lift(kernel));
    if (cloud->d <= LOW_D_MAX)
        transpose_points(cloud);
    else if (kernel->type->geometry != GEOMETRY_DOT)
        centre_points(cloud, partner);
    return cloud;
}

void cloud_free(struct cloud *cloud) {
    if (!cloud)
        return;
    free(cloud->directions);
    free(cloud->lengths);
    free(cloud->coordinates);
    free(cloud->centre);
    free(cloud->centred);
    free(cloud->squares);
    free(cloud);
}

double cloud_bytes(const struct kernel_type *type, size_t count, size_t d) {
    return (type->geometry == GEOMETRY_ANGLE ? 2 : 1) * (double)count * (double)(d + 2) * sizeof(double);
}
