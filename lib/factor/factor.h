/* Elimination on a fixed pattern, as steps. */
#ifndef SMK_FACTOR_FACTOR_H
#define SMK_FACTOR_FACTOR_H

#include "levels/levels.h"

struct smk_factor_plan {
    smk_factor_kind kind;
    smk_factor_options options;
    smk_matrix *a;
    smk_matrix *factors;  /* L and U, or L */
    smk_matrix *upper;    /* whose upper triangle holds the source lists: `factors` again, or L transposed */
    smk_array *work;      /* NULL for an LU that starts in place */
    bool starts_in_place; /* rows read A's values themselves: all are short, and there is no shift */
    double relative_shift;
    smk_array *diagonal;              /* of `factors` */
    smk_array *positions, *to_source; /* Cholesky: each entry of L in A, and in L transposed */
    uint32_t missing_row;             /* the first without a diagonal, where elimination stops, or SMK_NONE */

    smk_sweep sweep;
    smk_schedule schedule;
    smk_array *table_ptr, *table;
    smk_array *control;
    bool executed;

    smk_trsv_plan *forward, *backward;
};

/* analyse.c */

/* For a matrix that has been checked. NULL after a failure. Waits. */
smk_factor_plan *smk_analyse_factor(smk_context *context, smk_factor_kind kind, const smk_matrix *a,
                                    const smk_factor_options *options);

/* Its two steps, for a caller that may never eliminate. The first makes `factors`. The second does nothing if it has
 * been done, and after a failure leaves the plan as it was. */
smk_factor_plan *smk_lay_out_factor(smk_context *context, smk_factor_kind kind, const smk_matrix *a,
                                    const smk_factor_options *options);
void smk_schedule_factor(smk_context *context, smk_factor_plan *plan);

/* Frees what the second step made, but for `work`. */
void smk_drop_schedule(smk_context *context, smk_factor_plan *plan);

/* What the elimination's kernels are told of a plan. */
smk_params_eliminate smk_elimination_params(const smk_factor_plan *plan);

/* factor.c. None of these is for use while recording. */

void smk_eliminate(smk_context *context, smk_factor_plan *plan);

/* Has the eliminations that follow multiply the diagonal by 1 + shift. */
void smk_shift_relatively(smk_factor_plan *plan, double shift);

/* Waits, and fails with the breakdown, if any, as smk_factor_plan_outcome does. */
void smk_report_elimination(smk_context *context, const smk_factor_plan *plan, smk_outcome *outcome);

/* Analyses the two solves, unless that is done. Waits. */
void smk_analyse_solves(smk_context *context, smk_factor_plan *plan);

/* Enqueues x = (L U)^-1 b for `columns` vectors, after smk_analyse_solves; x may be b. */
void smk_apply_factors(smk_context *context, smk_factor_plan *plan, smk_address b, smk_address x, int64_t columns);

#endif
