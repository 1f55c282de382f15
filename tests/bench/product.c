/* Times one product of the Laplace Gram matrix of N points on the sphere in R^D with WIDTH columns, on one core, in
 * double and in single precision. With SHARES, it times one of so many equal shares and scales that up.
 * usage: bench-product N D WIDTH [SHARES [KERNEL]]     (`make bench-product` builds it) */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/blas.h"
#include "base/clock.h"
#include "base/random.h"
#include "base/sums.h"
#include "kernels/gram.h"

static double best_seconds(const struct kernel *kernel, const struct vector_code *code, struct symmetric product) {
    struct gram *gram = gram_new(kernel, code, product.points.cloud);
    double best = INFINITY;
    for (int repeat = 0; repeat < 3; repeat++) {
        const double start = clock_seconds();
        code->symmetric(gram, &product);
        best = fmin(best, clock_seconds() - start);
    }
    gram_free(gram);
    return best * (double)product.shares;
}

int main(int argc, char **argv) {
    if (argc < 4) {
        fputs("usage: bench-product N D WIDTH [SHARES [KERNEL]]\n", stderr);
        return STATUS_BAD_INPUT;
    }
    blas_keep_to_one_thread();
    const size_t n = strtoull(argv[1], nullptr, 10), d = strtoull(argv[2], nullptr, 10),
                 width = strtoull(argv[3], nullptr, 10);
    const struct kernel_type *const *type = vector_code()->kernels;
    while (type[1] && strcmp((*type)->name, argc > 5 ? argv[5] : "laplace") != 0)
        type++;
    const struct kernel kernel = {.type = *type, .params = {1, 2.5, 0.1}};
    double *x = allocate_doubles(n * d, "points"), *weights = allocate_doubles(2 * n * width, "weights");
    random_normal((struct stream){.seed = 1, .purpose = PURPOSE_TRAIN}, 0, n * d, x);
    random_normal((struct stream){.seed = 1, .purpose = PURPOSE_TRAIN}, 1, n * width, weights);
    for (double *point = x; point < x + n * d; point += d) {
        const double length = sqrt(sum_squares(point, d));
        for (size_t k = 0; k < d; k++)
            point[k] /= length;
    }
    struct cloud *cloud = cloud_new(&kernel, x, n, d, nullptr), *single = cloud_rounded(&kernel, cloud, cloud);
    struct symmetric product = {cloud_span(cloud),
                                width,
                                n,
                                n,
                                weights,
                                weights + n * width,
                                .shares = argc > 4 ? strtoull(argv[4], nullptr, 10) : 1};
    printf("double %.6g\n", best_seconds(&kernel, vector_code(), product));
    product.points = cloud_span(single);
    printf("single %.6g\n", best_seconds(&kernel, vector_code()->single, product));
    cloud_free(single);
    cloud_free(cloud);
    free(weights);
    free(x);
    return STATUS_DONE;
}
