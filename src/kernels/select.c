/* The run-time choice of vector code. */
#include <stdlib.h>
#include <string.h>

#include "kernels/kernel.h"

const struct vector_code *const *vector_codes(void) {
#ifdef __x86_64__
    static const struct vector_code *const codes[] = {&vector_code_avx512, &vector_code_avx2, &vector_code_portable,
                                                      nullptr};
    if (__builtin_cpu_supports("avx512f"))
        return codes;
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") ? codes + 1 : codes + 2;
#else
    static const struct vector_code *const codes[] = {&vector_code_portable, nullptr};
    return codes;
#endif
}

static const struct vector_code *const *chosen;

const struct vector_code *vector_code(void) {
    if (chosen)
        return *chosen;
    const char *wanted = getenv("TEMPERED_VECTOR");
    chosen = vector_codes();
    for (const struct vector_code *const *code = chosen; wanted && *code; code++)
        chosen = strcmp((*code)->name, wanted) == 0 ? code : chosen;
    return *chosen;
}

void vector_code_limit(size_t lanes) {
    while (vector_code()->lanes > lanes)
        chosen++;
}

const struct kernel_type *kernel_type_among(const struct kernel_type *const *kernels, const struct kernel_type *type) {
    while (*kernels && strcmp((*kernels)->name, type->name) != 0)
        kernels++;
    return *kernels ? *kernels : type;
}
