#include "kernels/cloud.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/sums.h"

static void lift_points(struct cloud *cloud, struct lift lift) {
    const size_t d = cloud->d;
    const double *points = cloud->points;
    double *directions = allocate_doubles(cloud->count * (d + 1), "lifted points");
    double *lengths = cloud->lengths = allocate(cloud->count + LANES_MAX, sizeof *lengths);
    for (size_t i = 0; i < cloud->count; i++) {
        double *direction = directions + i * (d + 1);
        for (size_t k = 0; k < d; k++)
            direction[k] = lift.scale * points[i * d + k];
        direction[d] = lift.extra;
        const double length = lengths[i] = sqrt(sum_squares(direction, d + 1));
        for (size_t k = 0; k <= d; k++)
            direction[k] = length > 0 ? direction[k] / length : k == d; /* any direction serves length 0 */
    }
    free(cloud->own_points);
    cloud->points = cloud->own_points = directions;
    cloud->d++;
}

static void transpose_points(struct cloud *cloud, size_t size) {
    const size_t d = cloud->d, stride = cloud->stride = gram_stride(cloud->count + LANES_MAX);
    char *coordinates = cloud->coordinates = memset(allocate_aligned(stride * d, size, "points"), 0, stride * d * size);
    for (size_t i = 0; i < cloud->count; i++)
        for (size_t k = 0; k < d; k++)
            memcpy(coordinates + (i + k * stride) * size, (const char *)cloud->points + (i * d + k) * size, size);
}

static double *mean_point(const double *points, size_t count, size_t d) {
    double *centre = allocate(d, sizeof *centre);
    for (size_t i = 0; i < count; i++)
        for (size_t k = 0; k < d; k++)
            centre[k] += points[i * d + k] * (1 / (double)count);
    return centre;
}

static void centre_points(struct cloud *cloud, const struct cloud *partner) {
    const size_t d = cloud->d;
    const double *points = cloud->points;
    cloud->centre = partner ? memcpy(allocate(d, sizeof(double)), partner->centre, d * sizeof(double))
                            : mean_point(points, cloud->count, d);
    double *centred = cloud->centred = allocate_whole(cloud->count * d, sizeof *centred, "centred points");
    double *squares = cloud->squares = allocate(cloud->count + LANES_MAX, sizeof *squares);
    for (size_t i = 0; i < cloud->count; i++) {
        for (size_t k = 0; k < d; k++)
            centred[i * d + k] = points[i * d + k] - cloud->centre[k];
        squares[i] = sum_squares(centred + i * d, d);
    }
}

static struct cloud *lay_out(const struct kernel *kernel, struct cloud outline, const struct cloud *partner) {
    struct cloud *cloud = memcpy(allocate(1, sizeof *cloud), &outline, sizeof outline);
    if (kernel->type->geometry == GEOMETRY_ANGLE)
        lift_points(cloud, kernel->type->lift(kernel));
    if (cloud->d <= LOW_D_MAX)
        transpose_points(cloud, sizeof(double));
    else if (kernel->type->geometry != GEOMETRY_DOT)
        centre_points(cloud, partner);
    return cloud;
}

struct cloud *cloud_new(const struct kernel *kernel, const double *x, size_t count, size_t d,
                        const struct cloud *partner) {
    return lay_out(kernel, (struct cloud){.count = count, .d = d, .points = x}, partner);
}

struct cloud *cloud_of_rows(const struct kernel *kernel, const double *x, size_t d, const uint32_t *rows, size_t count,
                            const struct cloud *partner) {
    double *copy = allocate_doubles(count * d, "points");
    for (size_t i = 0; i < count; i++)
        memcpy(copy + i * d, x + rows[i] * d, d * sizeof *x);
    return lay_out(kernel, (struct cloud){.count = count, .d = d, .points = copy, .own_points = copy}, partner);
}

/* Takes `centre` from each row of d, unless it is nullptr. */
static float *rounded(const double *values, size_t count, size_t d, const double *centre) {
    float *singles = allocate(count * d + LANES_MAX, sizeof *singles);
    prefer_huge_pages(singles, count * d * sizeof *singles);
    for (size_t i = 0; i < count; i++)
        for (size_t k = 0; k < d; k++)
            singles[i * d + k] = (float)(values[i * d + k] - (centre ? centre[k] : 0));
    return singles;
}

struct cloud *cloud_rounded(const struct kernel *kernel, const struct cloud *cloud, const struct cloud *partner) {
    const size_t count = cloud->count, d = cloud->d;
    /* Points far from the origin would lose the digits that their distances are made of. */
    const bool movable = kernel->type->geometry == GEOMETRY_DISTANCE;
    double *centre = movable && !cloud->centred ? mean_point(partner->points, partner->count, d) : nullptr;
    struct cloud *single = allocate(1, sizeof *single);
    *single =
        (struct cloud){.count = count,
                       .d = d,
                       .own_points = movable && cloud->centred ? nullptr : rounded(cloud->points, count, d, centre),
                       .lengths = cloud->lengths ? rounded(cloud->lengths, count, 1, nullptr) : nullptr,
                       .centred = cloud->centred ? rounded(cloud->centred, count, d, nullptr) : nullptr,
                       .squares = cloud->squares ? rounded(cloud->squares, count, 1, nullptr) : nullptr};
    single->points = single->own_points ? single->own_points : single->centred;
    if (cloud->coordinates && single->own_points)
        transpose_points(single, sizeof(float));
    free(centre);
    return single;
}

void cloud_free(struct cloud *cloud) {
    if (!cloud)
        return;
    free(cloud->own_points);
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
