#include "solve/krylov/scene.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "base/sums.h"

struct scene *scene_new(const struct system *system, const struct group *group) {
    const struct sample *train = system->train, *test = system->test;
    const struct kernel *kernel = system->kernel;
    struct scene *scene = allocate(1, sizeof *scene);
    *scene = (struct scene){system, group, .train = cloud_new(kernel, train->x, train->count, train->d, nullptr)};
    scene->test = cloud_new(kernel, test->x, test->count, test->d, scene->train);
    scene->gram = gram_new(kernel, vector_code(), scene->train);
    scene->lengths = rounding_lengths(scene->gram, scene->train);
    const bool single = scene_has_single(kernel);
    scene->quick_gram = single ? gram_new(kernel, vector_code()->single, scene->train) : scene->gram;
    scene->quick_train = single ? cloud_rounded(&scene->quick_gram->kernel, scene->train, scene->train) : scene->train;
    return scene;
}

void scene_free(struct scene *scene) {
    if (scene->quick_gram != scene->gram) {
        gram_free(scene->quick_gram);
        cloud_free(scene->quick_train);
    }
    free(scene->lengths);
    gram_free(scene->gram);
    cloud_free(scene->test);
    cloud_free(scene->train);
    free(scene);
}

double scene_bytes(const struct system *system) {
    return cloud_bytes(system->kernel->type, 2 * system->train->count + system->test->count, system->train->d);
}

double *scene_expand(const struct scene *scene, struct span queries, struct rows rows, const double *block,
                     size_t width) {
    const size_t count = gram_padded(queries.count) * width;
    double *sums = allocate_doubles(count, "predictions");
    gram_expand(scene->gram, queries, (struct span){scene->train, rows.first, rows.count},
                &(struct expansion){rows.count, width, block, sums}, 1, 0, 1);
    group_sum(scene->group, sums, count);
    return sums;
}

double scene_rounding(const struct scene *scene, size_t n) {
    double rounding = rounding_of_kernel(scene->system, scene->lengths, n) * sqrt(sum_squares(scene->lengths, n));
    group_share(scene->group, &rounding, sizeof rounding);
    return rounding;
}

double scene_least_variance(const struct scene *scene, size_t point) {
    return 64 * DBL_EPSILON * scene->lengths[point] * scene->lengths[point];
}
