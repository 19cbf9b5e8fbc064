/* What a factorisation came to: breakdowns, pivot growth, and the determinant. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "direct/direct.h"

static int64_t row_of_a(const smk_direct_plan *plan, int64_t row) {
    return smk_read_word(plan->context, (plan->elimination ? plan->to_pattern : plan->to_fronts).rows.index, row);
}

static void measure_growth(smk_direct_plan *plan) {
    smk_context *context = plan->context;
    const smk_matrix *factors = plan->elimination->factors;
    const smk_dtype dtype = factors->values->dtype;
    smk_array *found = smk_new_filled(context, SMK_GROWTH_WORDS, 0, 0);
    smk_direct_norm(SMK_NORM_OF_A, plan->filled->values, NULL, NULL, 1, found, SMK_GROWTH_MATRIX);
    const smk_params_direct_growth params = {.row_ptr = smk_at(factors->major),
                                             .columns = smk_at(factors->minor),
                                             .values = smk_at(factors->values),
                                             .found = smk_at(found),
                                             .limit_bits = smk_bits_of(SMK_F64, plan->options.growth_limit),
                                             .rows = (uint32_t)factors->majors,
                                             .nnz = (uint32_t)factors->values->length};
    SMK_LAUNCH(context, direct_growth, dtype, plan->kind == SMK_LU ? SMK_GROWTH_OF_U : SMK_GROWTH_OF_CHOLESKY,
               smk_groups(params.nnz, SMK_TILE), &params);
    uint32_t words[SMK_GROWTH_WORDS] = {0};
    smk_download(context, found, 0, SMK_GROWTH_WORDS, words);
    smk_array_destroy(found);

    const double largest = smk_direct_value_of(dtype, words[SMK_GROWTH_FACTOR]);
    const double ratio = params.nnz ? largest / smk_direct_value_of(dtype, words[SMK_GROWTH_MATRIX]) : 0;
    plan->report.growth = plan->kind == SMK_LU ? ratio : ratio * largest;
    if (words[SMK_GROWTH_ROW] != 0)
        plan->report.row = row_of_a(plan, ~words[SMK_GROWTH_ROW]);
}

static const char *describe_breakdown(smk_status status) {
    if (status == SMK_ZERO_PIVOT)
        return "the pivot is zero, so the matrix is singular or its values need another ordering";
    if (status == SMK_NOT_POSITIVE_DEFINITE)
        return "the pivot is not positive, so the matrix is not positive definite";
    return "the matrix or its factors have an infinity or a NaN";
}

static void fail_at(smk_direct_plan *plan, smk_status status, int64_t row) {
    plan->report.row = row_of_a(plan, row);
    smk_fail(plan->context, status, "row %" PRId64 ": %s", plan->report.row, describe_breakdown(status));
}

static bool are_fronts_sound(const smk_direct_plan *plan) {
    uint32_t found[SMK_FOUND_WORDS] = {0};
    smk_download(plan->context, plan->fronts.findings, 0, SMK_FOUND_WORDS, found);
    for (uint32_t key = SMK_FOUND_MATRIX; key < SMK_FOUND_FAILURE; key++)
        if (!isfinite(smk_direct_value_of(plan->fronts.dtype, found[key])))
            return false;
    return found[SMK_FOUND_FAILURE] == 0 && found[SMK_FOUND_PERTURBED] == 0;
}

/* Fronts round in their own way and take independent pivots in their own order. So after a breakdown or a tiny pivot,
 * the elimination decides, and finds the first row in F's order. */
static void judge_fixed(smk_direct_plan *plan) {
    smk_context *context = plan->context;
    if (plan->by_fronts && are_fronts_sound(plan)) {
        plan->report.levels = plan->fronts.factoring.launches / 2;
        measure_growth(plan);
        return;
    }
    smk_schedule_factor(context, plan->elimination);
    if (plan->by_fronts && smk_ok(context))
        smk_eliminate(context, plan->elimination);
    if (!smk_ok(context))
        return;
    plan->by_fronts = false;
    smk_outcome outcome = {.size = sizeof outcome, .row = -1};
    smk_report_elimination(context, plan->elimination, &outcome);
    plan->report.levels = outcome.levels;
    plan->report.timed_out = outcome.timed_out;
    if (outcome.row >= 0) /* takes the breakdown back, to name its row as A numbers it */
        fail_at(plan, smk_end(context), outcome.row);
    if (smk_ok(context))
        measure_growth(plan);
}

/* Returns the system's growth. A matrix that is not finite comes first, since that makes any pivot fail. */
static double judge_system(smk_direct_plan *plan, const uint32_t *found) {
    const smk_dtype dtype = plan->fronts.dtype;
    const double matrix = smk_direct_value_of(dtype, found[SMK_FOUND_MATRIX]);
    const double l = smk_direct_value_of(dtype, found[SMK_FOUND_SIDE]);
    const double u = smk_direct_value_of(dtype, found[SMK_FOUND_SIDE + plan->fronts.sides - 1]);
    if (isfinite(matrix) && found[SMK_FOUND_FAILURE] != 0)
        fail_at(plan, SMK_NOT_POSITIVE_DEFINITE, ~found[SMK_FOUND_FAILURE]);
    else if (!isfinite(matrix) || !isfinite(l) || !isfinite(u))
        smk_fail(plan->context, SMK_NOT_FINITE, "%s", describe_breakdown(SMK_NOT_FINITE));
    return matrix > 0 ? l / matrix * u : 0;
}

static void judge_fronts(smk_direct_plan *plan) {
    smk_context *context = plan->context;
    smk_direct_report *report = &plan->report;
    uint32_t *found = smk_host_allocate(context, (size_t)plan->fronts.findings->length, sizeof *found);
    smk_download(context, plan->fronts.findings, 0, plan->fronts.findings->length, found);
    report->levels = plan->fronts.factoring.launches / 2;
    report->growth = 0;
    report->perturbed = 0;
    for (int64_t s = 0; smk_ok(context) && s < plan->fronts.systems; s++) {
        const double growth = judge_system(plan, found + s * SMK_FOUND_WORDS);
        report->perturbed += found[s * SMK_FOUND_WORDS + SMK_FOUND_PERTURBED];
        if (!smk_ok(context) || growth > report->growth) {
            report->growth = smk_ok(context) ? growth : NAN;
            report->system = s;
        }
    }
    free(found);
}

void smk_direct_judge(smk_direct_plan *plan) {
    if (!smk_direct_check_factored(plan) || plan->stage == SMK_JUDGED)
        return;
    (plan->elimination ? judge_fixed : judge_fronts)(plan);
    if (smk_ok(plan->context))
        plan->stage = SMK_JUDGED;
}

void smk_direct_fail_unsafe(const smk_direct_plan *plan) {
    const smk_direct_report *report = &plan->report;
    if (report->row >= 0)
        smk_fail(plan->context, SMK_UNSAFE_PIVOTS,
                 "row %" PRId64
                 ": the pivot growth is %.3g, past the limit of %.3g, so these values need another ordering",
                 report->row, report->growth, plan->options.growth_limit);
    else if (!plan->elimination && report->growth > plan->options.growth_limit)
        smk_fail(plan->context, SMK_UNSAFE_PIVOTS,
                 "the pivot growth is %.3g, past the limit of %.3g, so these values need another analysis",
                 report->growth, plan->options.growth_limit);
}

smk_status smk_direct_end(const smk_direct_plan *plan, const smk_direct_report *ours, smk_direct_report *theirs) {
    smk_context *context = plan->context;
    smk_direct_report report = *ours;
    report.system = plan->systems > 1 && context->status >= SMK_MISSING_DIAGONAL ? report.system : -1;
    if (report.system >= 0) {
        char cause[SMK_MESSAGE_SIZE];
        memcpy(cause, context->message, sizeof cause);
        smk_fail(context, smk_end(context), "system %" PRId64 ": %s", report.system, cause);
    }
    if (theirs && smk_write_info(theirs, &report, sizeof report) != SMK_OK)
        smk_fail(context, SMK_ERROR_ARGUMENT, "the report's size is not set");
    return smk_end(context);
}

smk_status smk_direct_plan_outcome(smk_direct_plan *plan, smk_direct_report *report) {
    if (!plan)
        return SMK_ERROR_ARGUMENT;
    smk_direct_judge(plan);
    smk_direct_fail_unsafe(plan);
    return smk_direct_end(plan, &plan->report, report);
}

static smk_determinant determinant_of(const smk_direct_plan *plan, int64_t system) {
    smk_context *context = plan->context;
    const smk_multifrontal *fronts = &plan->fronts;
    void *pivots = smk_host_allocate(context, (size_t)plan->n, smk_dtype_size(fronts->dtype));
    smk_download(context, fronts->pivots, system * plan->n, plan->n, pivots);
    const uint32_t perturbed = smk_read_word(context, fronts->findings, system * SMK_FOUND_WORDS + SMK_FOUND_PERTURBED);
    double product = 1;
    int64_t exponent = -plan->scale_exponent, negative = 0;
    for (int64_t i = 0; smk_ok(context) && i < plan->n; i++) {
        const double pivot = smk_get_value(fronts->dtype, pivots, i);
        int own, carried;
        product = frexp(product * frexp(fabs(pivot), &own), &carried);
        exponent += own + carried;
        negative += pivot < 0;
    }
    free(pivots);
    const bool is_symmetric = plan->kind != SMK_LU;
    return (smk_determinant){.sign = negative % 2 ? -plan->matching_sign : plan->matching_sign,
                             .log_magnitude = (log2(product) + (double)exponent) * M_LN2,
                             .positive = is_symmetric ? plan->n - negative : 0,
                             .negative = is_symmetric ? negative : 0,
                             .perturbed = perturbed};
}

smk_status smk_direct_plan_determinant(smk_direct_plan *plan, int64_t system, smk_determinant *determinant) {
    if (!plan)
        return SMK_ERROR_ARGUMENT;
    smk_context *context = plan->context;
    if (smk_direct_check_fronts(plan, "a determinant") &&
        SMK_REQUIRE(context, system >= 0 && system < plan->systems, SMK_ERROR_INDEX,
                    "there is no system %" PRId64 " among %" PRId64, system, plan->systems))
        smk_direct_judge(plan);
    if (smk_ok(context)) {
        const smk_determinant ours = determinant_of(plan, system);
        (void)SMK_REQUIRE(context, smk_write_info(determinant, &ours, sizeof ours) == SMK_OK, SMK_ERROR_ARGUMENT,
                          "the determinant is NULL, or its size is not set");
    }
    return smk_direct_end(plan, &plan->report, NULL);
}
