/* The product of a CSR matrix and a vector, as steps. */
#ifndef SMK_SPMV_SPMV_H
#define SMK_SPMV_SPMV_H

#include "convert/convert.h"
#include "core/operator.h"

struct smk_spmv_plan {
    smk_row_view rows;
    int64_t tiles, slack;
    smk_array *boundaries, *carries;
    bool may_be_cut;
};

/* y = alpha A x + beta z. z may be y, and is not read where beta is 0. x may not be y. */
typedef struct smk_product {
    double alpha, beta;
    smk_address x, z, y;
    smk_address skip;        /* 0, or a word on the device: unless it is zero by then, nothing is done */
    const smk_array *scales; /* NULL, or a vector by which y is then multiplied */

    /* These may stand in for the matrix's own arrays, as device/params/spmv.h describes. The values are f32 or of A's
     * type, and runs need them to be f32. */
    const smk_array *values, *runs;
} smk_product;

/* Requires a CSR matrix of reals. */
bool smk_check_spmv_matrix(const smk_matrix *a);

/* A solver's plan for a matrix that passes that check, or NULL. Waits. smk_spmv_plan_destroy frees it. */
smk_spmv_plan *smk_new_spmv_plan(smk_context *context, const smk_matrix *a);

/* The same for reals in any format, or their transpose. No row of up to `slack` entries is cut. Only a plan that
 * `waits` learns whether any is. */
smk_spmv_plan *smk_partition(smk_context *context, const smk_matrix *a, bool transposed, bool waits, int64_t slack);

/* Requires an x and a y of this many columns that the plan's matrix can multiply. */
bool smk_check_dense_operands(const smk_spmv_plan *plan, const smk_array *x, const smk_array *y, int64_t columns);

/* Only launches kernels, so it may be recorded. It does not refresh the plan's view, which CSR does not need. Does
 * nothing with a NULL plan. */
void smk_multiply(const smk_spmv_plan *plan, smk_product product);

/* The same, to the bit, for a square matrix with its own values, where x, z and y hold vectors one after another. */
void smk_multiply_several(const smk_spmv_plan *plan, smk_product product, int64_t vectors);

/* The matrix as an operator, for as long as the plan lives. */
smk_operator smk_spmv_operator(smk_spmv_plan *plan);

#endif
