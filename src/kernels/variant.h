/* The members of this build's vector_code; kernel.h describes them. */
#ifndef TEMPERED_KERNELS_VARIANT_H
#define TEMPERED_KERNELS_VARIANT_H

#include "kernels/gram.h"
#include "kernels/real.h"

/* A block of work keeps STRIP vectors for each of a few columns in registers. */
enum { STRIP = REGISTERS / 8 };

void VARIANT(measure)(const struct kernel *kernel, struct span rows, struct span columns, struct tile *tile);
size_t VARIANT(sift)(const struct kernel *kernel, const struct tile *tile, size_t column, float limit,
                     struct candidate *out);
void VARIANT(multiply)(const struct tile *tile, size_t depth, struct sheaf weights, struct sheaf out, size_t width);
void VARIANT(symmetric)(struct gram *gram, struct symmetric *product);
void IN_DOUBLE(take_logarithms)(const struct tile *tile, double factor);
void IN_DOUBLE(weigh)(const struct tile *tile, struct balance balance);

/** The transposed tile times weights, still to be summed over the lanes: adds to vector j + c * tile->columns of
 *  `lanes` for each column j of the tile, of which there is a multiple of STRIP, and each column c of the weights. */
void VARIANT(multiply_transposed)(const struct tile *tile, struct sheaf weights, scalar *lanes, size_t width);

#endif
