/* L U = A or L L' = A on a fixed pattern: load the values, then one sweep in which each row awaits its sources. */
#include "factor/factor.h"

#include <math.h>
#include <stdlib.h>

#include "trsv/trsv.h"

static void load_values(smk_context *context, const smk_factor_plan *plan) {
    const smk_dtype dtype = plan->factors->values->dtype;
    const int64_t nnz = plan->factors->values->length;
    const uint32_t copying = plan->positions ? SMK_LOAD_GATHERED : SMK_LOAD_DIRECT;
    const int64_t rows = smk_min(plan->a->majors, plan->missing_row);
    smk_params_factor_load params = {.values = smk_at(plan->a->values),
                                     .positions = smk_at(plan->positions),
                                     .work = smk_at(plan->work),
                                     .published = smk_at(plan->upper->values),
                                     .control = smk_at(plan->control),
                                     .diagonal = smk_at(plan->diagonal),
                                     .change = smk_bits_of(dtype, plan->options.shift),
                                     .count = (uint32_t)nnz,
                                     .control_words = (uint32_t)plan->control->length};
    if (nnz > 0)
        SMK_LAUNCH(context, factor_load, dtype, plan->starts_in_place ? SMK_LOAD_NOTHING : copying,
                   smk_groups(smk_max(nnz, plan->control->length), SMK_TILE), &params);
    params.count = (uint32_t)rows;
    if (plan->options.shift != 0)
        SMK_LAUNCH(context, factor_load, dtype, SMK_LOAD_SHIFT, smk_groups(rows, SMK_TILE), &params);
    params.change = smk_bits_of(dtype, 1 + plan->relative_shift);
    if (plan->relative_shift != 0)
        SMK_LAUNCH(context, factor_load, dtype, SMK_LOAD_SCALE, smk_groups(rows, SMK_TILE), &params);
}

void smk_eliminate(smk_context *context, smk_factor_plan *plan) {
    smk_params_eliminate params = smk_elimination_params(plan);
    load_values(context, plan);
    smk_sweep_run(context, &plan->sweep, 1, &params.sweep, plan->control);
    plan->executed = smk_ok(context);
}

void smk_shift_relatively(smk_factor_plan *plan, double shift) {
    plan->relative_shift = shift;
    if (shift != 0 && plan->starts_in_place) {
        if (!plan->work)
            plan->work = smk_new_array(plan->a->context, plan->a->values->dtype, plan->a->values->length);
        plan->starts_in_place = !plan->work;
        smk_forget(plan->a->context, &plan->sweep.sequence); /* whose launches read A itself */
    }
}

static bool check_executed(const smk_factor_plan *plan) {
    return SMK_REQUIRE(plan->a->context, plan->executed, SMK_ERROR_ARGUMENT, "the plan has not been executed");
}

void smk_report_elimination(smk_context *context, const smk_factor_plan *plan, smk_outcome *outcome) {
    if (check_executed(plan))
        smk_sweep_report(context, &plan->sweep, plan->control, plan->missing_row,
                         plan->kind == SMK_IC0 ? SMK_NOT_POSITIVE_DEFINITE : SMK_ZERO_PIVOT, outcome);
}

void smk_analyse_solves(smk_context *context, smk_factor_plan *plan) {
    const smk_trsv_options lower = {
        .unit = plan->kind == SMK_ILU0, .tier = plan->options.tier, .spin_limit = plan->options.spin_limit};
    const smk_trsv_options upper = {.upper = true, .tier = lower.tier, .spin_limit = lower.spin_limit};
    if (!plan->forward)
        plan->forward = smk_analyse_triangle(context, plan->factors, &lower);
    if (!plan->backward)
        plan->backward = smk_analyse_triangle(context, plan->upper, &upper);
}

void smk_apply_factors(smk_context *context, smk_factor_plan *plan, smk_address b, smk_address x, int64_t columns) {
    if (!smk_ok(context))
        return;
    smk_solve_triangle(context, plan->forward, b, x, columns);
    smk_solve_triangle(context, plan->backward, x, x, columns);
}

smk_status smk_factor_plan_create(smk_factor_kind kind, const smk_matrix *a, const smk_factor_options *options,
                                  smk_factor_plan **plan, smk_matrix **factors) {
    if (plan)
        *plan = NULL;
    if (factors)
        *factors = NULL;
    if (!a)
        return SMK_ERROR_ARGUMENT;
    smk_context *context = a->context;
    smk_factor_options chosen;
    if (!SMK_REQUIRE(context, plan && smk_read_options(&chosen, sizeof chosen, options), SMK_ERROR_ARGUMENT,
                     "the place for the plan is NULL, or the options' size is not set") ||
        !SMK_REQUIRE(context, kind == SMK_ILU0 || kind == SMK_IC0, SMK_ERROR_ARGUMENT, "factorisation %d is unknown",
                     (int)kind) ||
        !SMK_REQUIRE(context, isfinite(chosen.shift), SMK_ERROR_ARGUMENT, "the shift is not finite") ||
        !smk_check_square(a, true))
        return smk_end(context);
    *plan = smk_analyse_factor(context, kind, a, &chosen);
    return *plan && factors ? smk_end_with_matrix(context, smk_matrix_retain((*plan)->factors), factors)
                            : smk_end(context);
}

smk_status smk_factor_plan_execute(smk_factor_plan *plan) {
    if (!plan)
        return SMK_ERROR_ARGUMENT;
    smk_eliminate(plan->a->context, plan);
    return smk_end(plan->a->context);
}

smk_status smk_factor_plan_outcome(smk_factor_plan *plan, smk_outcome *outcome) {
    if (!plan)
        return SMK_ERROR_ARGUMENT;
    smk_report_elimination(plan->a->context, plan, outcome);
    return smk_end(plan->a->context);
}

smk_status smk_factor_plan_apply(smk_factor_plan *plan, const smk_array *b, smk_array *x) {
    if (!plan)
        return SMK_ERROR_ARGUMENT;
    smk_context *context = plan->a->context;
    const int64_t columns = check_executed(plan) ? smk_check_vectors(plan->factors, b, x) : 0;
    smk_analyse_solves(context, plan);
    smk_apply_factors(context, plan, smk_at(b), smk_at(x), columns);
    return smk_end(context);
}

void smk_factor_plan_destroy(smk_factor_plan *plan) {
    if (!plan)
        return;
    smk_trsv_plan_destroy(plan->forward);
    smk_trsv_plan_destroy(plan->backward);
    smk_drop_schedule(plan->a->context, plan);
    SMK_DESTROY_ARRAYS(plan->work, plan->positions, plan->to_source);
    smk_matrix_destroy(plan->factors);
    smk_matrix_destroy(plan->upper);
    smk_matrix_destroy(plan->a);
    free(plan);
}

smk_status smk_factor(smk_factor_kind kind, const smk_matrix *a, const smk_factor_options *options,
                      smk_matrix **factors, smk_outcome *outcome) {
    if (!smk_begin_with_matrix(a, factors))
        return SMK_ERROR_ARGUMENT;
    smk_factor_plan *plan;
    const smk_status status = smk_factor_plan_create(kind, a, options, &plan, NULL);
    if (!plan)
        return status;
    smk_eliminate(a->context, plan);
    smk_report_elimination(a->context, plan, outcome);
    smk_matrix *made = smk_matrix_retain(plan->factors);
    smk_factor_plan_destroy(plan);
    return smk_end_with_matrix(a->context, made, factors);
}
