/* The table of this instruction set and precision. */
#include "kernels/list.h"
#include "kernels/variant.h"
#include "kernels/wide/arithmetic.h"

#define QUOTED(name) #name
#define TEXT_OF(macro) QUOTED(macro)

extern const struct vector_code IN_SINGLE(vector_code);
extern const struct arithmetic IN_DOUBLE(arithmetic), JOIN(arithmetic_pair_, INSTRUCTIONS);

const struct vector_code VARIANT(vector_code) = {
    .name = TEXT_OF(INSTRUCTIONS),
    .lanes = LANES,
    .scalar_size = sizeof(scalar),
    .single = &IN_SINGLE(vector_code),
    .arithmetic = &IN_DOUBLE(arithmetic),
    .pair_arithmetic = &JOIN(arithmetic_pair_, INSTRUCTIONS),
    .kernels = (const struct kernel_type *const[]){EACH_KERNEL(KERNEL_ADDRESS) nullptr},
    .measure = VARIANT(measure),
    .sift = VARIANT(sift),
    .multiply = VARIANT(multiply),
    .symmetric = VARIANT(symmetric),
    .take_logarithms = IN_DOUBLE(take_logarithms),
    .weigh = IN_DOUBLE(weigh),
};
