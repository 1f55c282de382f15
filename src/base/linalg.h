/* Prototypes of the BLAS, LAPACK, BLACS and ScaLAPACK routines in use; ScaLAPACK has no C header.
 * Routines written in Fortran take the length of each character argument at the end. */
#ifndef TEMPERED_BASE_LINALG_H
#define TEMPERED_BASE_LINALG_H

#include <mpi.h>
#include <stddef.h>

void dgemm_(const char *trans_a, const char *trans_b, const int *m, const int *n, const int *k, const double *alpha,
            const double *a, const int *lda, const double *b, const int *ldb, const double *beta, double *c,
            const int *ldc, size_t, size_t);
void sgemm_(const char *trans_a, const char *trans_b, const int *m, const int *n, const int *k, const float *alpha,
            const float *a, const int *lda, const float *b, const int *ldb, const float *beta, float *c, const int *ldc,
            size_t, size_t);
void dsyrk_(const char *uplo, const char *trans, const int *n, const int *k, const double *alpha, const double *a,
            const int *lda, const double *beta, double *c, const int *ldc, size_t, size_t);
void dtrsm_(const char *side, const char *uplo, const char *trans, const char *diag, const int *m, const int *n,
            const double *alpha, const double *a, const int *lda, double *b, const int *ldb, size_t, size_t, size_t,
            size_t);
void dpotrf_(const char *uplo, const int *n, double *a, const int *lda, int *info, size_t);
void strsm_(const char *side, const char *uplo, const char *trans, const char *diag, const int *m, const int *n,
            const float *alpha, const float *a, const int *lda, float *b, const int *ldb, size_t, size_t, size_t,
            size_t);
void spotrf_(const char *uplo, const int *n, float *a, const int *lda, int *info, size_t);
void dpstrf_(const char *uplo, const int *n, double *a, const int *lda, int *pivots, int *rank, const double *tolerance,
             double *work, int *info, size_t);
void dgemv_(const char *trans, const int *m, const int *n, const double *alpha, const double *a, const int *lda,
            const double *x, const int *x_step, const double *beta, double *y, const int *y_step, size_t);
void dtrsv_(const char *uplo, const char *trans, const char *diag, const int *n, const double *a, const int *lda,
            double *x, const int *step, size_t, size_t, size_t);
void dgesv_(const int *n, const int *columns, double *a, const int *lda, int *pivots, double *b, const int *ldb,
            int *info);
void dsytrd_(const char *uplo, const int *n, double *a, const int *lda, double *diagonal, double *beside, double *tau,
             double *work, const int *work_size, int *info, size_t);
void dormtr_(const char *side, const char *uplo, const char *trans, const int *m, const int *n, const double *a,
             const int *lda, const double *tau, double *c, const int *ldc, double *work, const int *work_size,
             int *info, size_t, size_t, size_t);
void dstev_(const char *job, const int *n, double *diagonal, double *beside, double *vectors, const int *ldz,
            double *work, int *info, size_t);
void dsyevr_(const char *job, const char *range, const char *uplo, const int *n, double *a, const int *lda,
             const double *low, const double *high, const int *first, const int *last, const double *tolerance,
             int *found, double *values, double *vectors, const int *ldz, int *support, double *work,
             const int *work_size, int *int_work, const int *int_work_size, int *info, size_t, size_t, size_t);
void dpttrf_(const int *n, double *diagonal, double *beside, int *info);
void dbdsqr_(const char *uplo, const int *n, const int *vt_columns, const int *u_rows, const int *c_columns,
             double *diagonal, double *beside, double *vt, const int *ldvt, double *u, const int *ldu, double *c,
             const int *ldc, double *work, int *info, size_t);

int Csys2blacs_handle(MPI_Comm comm);
void Cfree_blacs_system_handle(int handle);
void Cblacs_gridinit(int *context, const char *order, int rows, int columns);
void Cblacs_gridinfo(int context, int *rows, int *columns, int *row, int *column);
void Cblacs_gridexit(int context);

/** PBLAS asks this for the width of the panels that it works in, and lets a program supply its own. */
int pilaenv_(const int *context, const char *precision);

void descinit_(int *descriptor, const int *m, const int *n, const int *row_block, const int *column_block,
               const int *first_row, const int *first_column, const int *context, const int *stride, int *info);
void pdpotrf_(const char *uplo, const int *n, double *a, const int *ia, const int *ja, const int *desc_a, int *info,
              size_t);
void pdtrsm_(const char *side, const char *uplo, const char *trans, const char *diag, const int *m, const int *n,
             const double *alpha, const double *a, const int *ia, const int *ja, const int *desc_a, double *b,
             const int *ib, const int *jb, const int *desc_b);
void pspotrf_(const char *uplo, const int *n, float *a, const int *ia, const int *ja, const int *desc_a, int *info,
              size_t);
void pstrsm_(const char *side, const char *uplo, const char *trans, const char *diag, const int *m, const int *n,
             const float *alpha, const float *a, const int *ia, const int *ja, const int *desc_a, float *b,
             const int *ib, const int *jb, const int *desc_b);

#endif
