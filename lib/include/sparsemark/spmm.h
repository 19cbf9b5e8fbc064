/* Y = alpha A X + beta Y, or the same with A^T, for a sparse A of f32 or f64 in any format, and dense X and Y.
 *
 * X and Y are separate arrays of A's type, to which alpha and beta are rounded. Where beta is 0, Y is not read. The
 * order of each sum depends only on the pattern, the options and the device: the same input gives the same bits, with
 * or without a plan. spmv.h says what each format and the transpose cost.
 */
#ifndef SPARSEMARK_SPMM_H
#define SPARSEMARK_SPMM_H

#include "sparsemark/types.h"

/* How a dense matrix lies in its array, with no gaps: row after row, as in C and NumPy, or column after column, as in
 * Fortran and the solvers. By rows is the faster. */
typedef enum smk_layout { SMK_BY_ROWS = 0, SMK_BY_COLUMNS } smk_layout;

typedef struct smk_spmm_options {
    size_t size;
    int64_t columns;   /* of X and Y; default 1 */
    smk_layout layout; /* of both */
    bool transpose;    /* multiply by A^T */
} smk_spmm_options;

typedef struct smk_spmm_plan smk_spmm_plan;

/* Cuts the pattern into tiles of equal work, and finds whether its rows are short enough to do without. Waits. */
SMK_API smk_status smk_spmm_plan_create(const smk_matrix *a, const smk_spmm_options *options, smk_spmm_plan **plan);

/* Enqueues a product with the values that the matrix holds by then. */
SMK_API smk_status smk_spmm_plan_execute(smk_spmm_plan *plan, double alpha, const smk_array *x, double beta,
                                         smk_array *y);

SMK_API void smk_spmm_plan_destroy(smk_spmm_plan *plan);

/* Enqueues the cutting and the product. Waits only if A is not canonical. */
SMK_API smk_status smk_spmm(double alpha, const smk_matrix *a, const smk_array *x, double beta, smk_array *y,
                            const smk_spmm_options *options);

#endif
