#include "base/blas.h"

#include <math.h>
#include <stdlib.h>

#include "base/algebra.h"
#include "base/clock.h"
#include "base/memory.h"

/* nullptr unless that library is linked. */
[[gnu::weak]] void openblas_set_num_threads(int threads);
[[gnu::weak]] char *openblas_get_config(void);
[[gnu::weak]] void MKL_Set_Num_Threads(int threads);
[[gnu::weak]] void bli_thread_set_num_threads(long threads);

static constexpr int TRIED_ORDER = 192;
static constexpr int TRIES = 4;
static constexpr double SLOW_SHARE = 0.2;

void blas_keep_to_one_thread(void) {
    if (openblas_set_num_threads)
        openblas_set_num_threads(1);
    if (MKL_Set_Num_Threads)
        MKL_Set_Num_Threads(1);
    if (bli_thread_set_num_threads)
        bli_thread_set_num_threads(1);
}

/* Beside another BLAS, OpenBLAS may be there only because GSL wants one. */
const char *blas_name(void) {
    return MKL_Set_Num_Threads          ? "MKL"
           : bli_thread_set_num_threads ? "BLIS"
           : openblas_get_config        ? openblas_get_config()
                                        : "an unknown BLAS";
}

bool blas_is_slow(double expected_rate) {
    if (openblas_get_config || MKL_Set_Num_Threads || bli_thread_set_num_threads)
        return false;
    const size_t order = TRIED_ORDER, size = order * order;
    double *a = allocate(2 * size, sizeof *a), best = INFINITY;
    for (size_t i = 0; i < size; i++)
        a[i] = 1;
    for (int try = 0; try < TRIES; try++) {
        const double start = clock_seconds();
        algebra_multiply(order, order, order, 1, plain(a, order), plain(a, order), 0, a + size);
        best = fmin(best, clock_seconds() - start);
    }
    free(a);
    return 2 * (double)(size * order) / best < SLOW_SHARE * expected_rate;
}
