/* A plan's life, and refactorisation: F = the permuted and scaled A, then its factors. */
#include "direct/direct.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "direct/pattern.h"
#include "primitives/primitives.h"
#include "spmv/spmv.h"

/* Rounding in the residual alone can reach tens of eps where rows are long. */
#define DEFAULT_TOLERANCE_IN_EPS 128

static const smk_direct_report NO_REPORT = {.size = sizeof NO_REPORT,
                                            .row = -1,
                                            .growth = NAN,
                                            .backward_error = NAN,
                                            .row_error = NAN,
                                            .condition = NAN,
                                            .system = -1};

double smk_direct_epsilon(const smk_direct_plan *plan) {
    return smk_type_of(plan->values->dtype)->epsilon;
}

static void read_options(smk_direct_plan *plan, const smk_direct_options *theirs, int64_t refinements) {
    smk_direct_options *ours = &plan->options;
    (void)SMK_REQUIRE(plan->context, smk_read_options(ours, sizeof *ours, theirs), SMK_ERROR_ARGUMENT,
                      "the options' size is not set");
    (void)SMK_REQUIRE(plan->context, ours->tolerance >= 0 && ours->growth_limit >= 0, SMK_ERROR_ARGUMENT,
                      "the tolerance is %g and the growth limit %g, but each must be at least 0", ours->tolerance,
                      ours->growth_limit);
    if (ours->tolerance == 0)
        ours->tolerance = DEFAULT_TOLERANCE_IN_EPS * smk_direct_epsilon(plan);
    if (ours->growth_limit == 0)
        ours->growth_limit = 1 / sqrt(smk_direct_epsilon(plan));
    if (ours->max_refinements == 0)
        ours->max_refinements = refinements;
}

smk_direct_plan *smk_new_direct_plan(const smk_matrix *a, const smk_array *values, const smk_direct_options *options,
                                     int64_t refinements) {
    smk_direct_plan *plan = smk_host_allocate(a->context, 1, sizeof *plan);
    if (!plan)
        return NULL;
    *plan = (smk_direct_plan){.context = a->context,
                              .values = smk_array_retain(values),
                              .n = a->majors,
                              .systems = values == a->values ? 1 : values->length / a->values->length,
                              .report = NO_REPORT};
    read_options(plan, options, refinements);
    return plan;
}

smk_status smk_end_with_direct_plan(smk_context *context, smk_direct_plan *made, smk_direct_plan **plan) {
    if (smk_ok(context))
        *plan = made;
    else
        smk_direct_plan_destroy(made);
    return smk_end(context);
}

static bool read_ordering(const smk_matrix *a, const smk_ordering *theirs, smk_ordering *ours) {
    smk_context *context = a->context;
    return smk_check_spmv_matrix(a) &&
           SMK_REQUIRE(context, smk_read_options(ours, sizeof *ours, theirs) && theirs, SMK_ERROR_ARGUMENT,
                       "the ordering is NULL, or its size is not set") &&
           SMK_REQUIRE(context, ours->kind == SMK_LU || ours->kind == SMK_CHOLESKY, SMK_ERROR_ARGUMENT,
                       "the ordering's kind, %d, is unknown or has no fixed pivots", (int)ours->kind) &&
           SMK_REQUIRE(context, a->majors == ours->n && a->minors == ours->n, SMK_ERROR_SHAPE,
                       "the matrix is %" PRId64 " x %" PRId64
                       ", but must be square and of the ordering's size, %" PRId64,
                       a->majors, a->minors, ours->n) &&
           SMK_REQUIRE(context, ours->kind == SMK_LU || !(ours->col_perm || ours->col_scale || ours->u_ptr),
                       SMK_ERROR_ARGUMENT, "Cholesky takes no col_perm, no col_scale and no pattern of U");
}

smk_status smk_direct_plan_create(const smk_matrix *a, const smk_ordering *ordering, const smk_direct_options *options,
                                  smk_direct_plan **plan) {
    if (plan)
        *plan = NULL;
    if (!a)
        return SMK_ERROR_ARGUMENT;
    smk_context *context = a->context;
    smk_ordering given;
    if (!SMK_REQUIRE(context, plan, SMK_ERROR_ARGUMENT, "the place for the plan is NULL") ||
        !read_ordering(a, ordering, &given))
        return smk_end(context);
    smk_direct_plan *made = smk_new_direct_plan(a, a->values, options, SMK_USUAL_REFINEMENTS);
    if (!made)
        return smk_end(context);
    made->kind = given.kind;
    made->views[0].a = smk_matrix_retain(a);
    smk_fixed_layout layout = smk_direct_lay_out(made, a, &given);
    const smk_factor_options how = {
        .size = sizeof how, .tier = made->options.tier, .spin_limit = made->options.spin_limit};
    if (smk_ok(context)) {
        made->elimination = smk_lay_out_factor(context, given.kind == SMK_LU ? SMK_ILU0 : SMK_IC0, made->filled, &how);
        const int64_t entries = made->filled->values->length;
        made->info = (smk_direct_info){.kind = made->kind,
                                       .systems = 1,
                                       .entries = entries,
                                       .bytes = 2 * entries * (int64_t)smk_dtype_size(a->values->dtype)};
    }
    smk_add_fixed_fronts(made, &layout);
    smk_free_fixed_layout(&layout);
    if (!made->positions)
        smk_schedule_factor(context, made->elimination);
    return smk_end_with_direct_plan(context, made, plan);
}

void smk_free_factor_moves(smk_factor_moves *moves) {
    SMK_DESTROY_ARRAYS(moves->entries.index, moves->entries.scale, moves->rows.index, moves->rows.scale,
                       moves->columns.index, moves->columns.scale);
    *moves = (smk_factor_moves){0};
}

/* The values go last, since they keep the context. */
void smk_direct_plan_destroy(smk_direct_plan *plan) {
    if (!plan)
        return;
    for (size_t i = 0; i < SMK_COUNT(plan->views); i++)
        smk_direct_free_view(&plan->views[i]);
    smk_multifrontal_free(&plan->fronts);
    smk_factor_plan_destroy(plan->elimination);
    smk_matrix_destroy(plan->filled);
    smk_free_factor_moves(&plan->to_pattern);
    smk_free_factor_moves(&plan->to_fronts);
    SMK_DESTROY_ARRAYS(plan->positions, plan->values);
    free(plan);
}

smk_status smk_direct_plan_info(const smk_direct_plan *plan, smk_direct_info *info) {
    if (!plan)
        return SMK_ERROR_ARGUMENT;
    smk_direct_info ours = plan->info;
    ours.has_factors = plan->stage != SMK_UNFACTORED;
    (void)SMK_REQUIRE(plan->context, smk_write_info(info, &ours, sizeof ours) == SMK_OK, SMK_ERROR_ARGUMENT,
                      "the info is NULL, or its size is not set");
    return smk_end(plan->context);
}

const smk_matrix *smk_direct_plan_factors(const smk_direct_plan *plan) {
    return plan && plan->elimination ? plan->elimination->factors : NULL;
}

void smk_direct_refactor(smk_direct_plan *plan, const smk_array *values) {
    smk_context *context = plan->context;
    plan->by_fronts = !plan->elimination || plan->positions;
    if (plan->elimination)
        smk_direct_move(&plan->to_pattern.entries, SMK_MOVE_SCATTER, smk_at(values), smk_at(plan->filled->values), 1);
    if (plan->by_fronts)
        smk_multifrontal_factor(&plan->fronts, values, plan->to_fronts.entries.index, plan->to_fronts.entries.scale);
    else
        smk_eliminate(context, plan->elimination);
    if (plan->positions)
        smk_gather(context, plan->positions, plan->fronts.factors, plan->elimination->factors->values, NULL, NULL);
    plan->stage = smk_ok(context) ? SMK_FACTORED : SMK_UNFACTORED;
    plan->report = NO_REPORT;
    for (size_t i = 0; i < SMK_COUNT(plan->views); i++) {
        plan->views[i].condition = NAN;
        plan->views[i].is_regular = false;
    }
}

smk_status smk_direct_plan_refactor(smk_direct_plan *plan) {
    if (!plan)
        return SMK_ERROR_ARGUMENT;
    smk_direct_refactor(plan, plan->values);
    return smk_end(plan->context);
}

bool smk_direct_check_factored(const smk_direct_plan *plan) {
    return SMK_REQUIRE(plan->context, plan->stage != SMK_UNFACTORED, SMK_ERROR_ARGUMENT,
                       "there are no factors yet: call smk_direct_plan_refactor first");
}

bool smk_direct_check_fronts(const smk_direct_plan *plan, const char *what) {
    return SMK_REQUIRE(plan->context, !plan->elimination, SMK_ERROR_ARGUMENT,
                       "%s needs a plan from smk_direct_plan_analyse", what);
}
