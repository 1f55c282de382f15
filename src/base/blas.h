/* What differs between one BLAS and another. */
#ifndef TEMPERED_BASE_BLAS_H
#define TEMPERED_BASE_BLAS_H

void blas_keep_to_one_thread(void);

const char *blas_name(void);

/** Whether it is an unknown one that multiplies far below this many operations a second. The library is chosen when
 *  the program starts, so configure cannot tell. */
bool blas_is_slow(double expected_rate);

#endif
