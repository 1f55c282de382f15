/* The number type that kernels are written in. A `real` holds LANES numbers, each a `scalar` in memory. Kernels use
 * only the real_ functions, never operators, so that each precision is one header. VARIANT(name) is the name that
 * something has in this build.
 *
 * real_spread loads one scalar into every lane, and real_decay is exp(a) for a <= 0. */
#ifndef TEMPERED_KERNELS_REAL_H
#define TEMPERED_KERNELS_REAL_H

#define INLINE [[gnu::always_inline]] static inline
#define UNROLLED _Pragma("GCC unroll 16")

#if defined(VECTOR_MULTI)
#include "kernels/wide/multi.h"
#elif defined(VECTOR_PAIR)
#include "kernels/wide/pair.h"
#else
#include "kernels/hardware.h"
#endif

#endif
