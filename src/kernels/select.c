/* The run-time choice of vector code. */
#include <stdlib.h>
#include <string.h>

#include "kernels/kernel.h"

extern const struct vector_code vector_code_portable, vector_code_avx2, vector_code_avx512;

const struct vector_code *const *vector_codes(void) {
#ifdef __x86_64__
    static const struct vector_code *const codes[] = {&vector_code_avx512, &vector_code_avx2, &vector_code_portable,
                                                      NULL};
    if (__builtin_cpu_supports("avx512f"))
        return codes;
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") ? codes + 1 : codes + 2;
#else
    static const struct vector_code *const codes[] = {&vector_code_portable, NULL};
    return codes;
#endif
}

const struct vector_code *vector_code(void) {
    const struct vector_code *const *codes = vector_codes();
    const char *wanted = getenv("TEMPERED_VECTOR");
    for (size_t i = 0; wanted && codes[i]; i++)
        if (strcmp(codes[i]->name, wanted) == 0)
            return codes[i];
    return codes[0];
}
