/* What an elimination needs of the pattern: the factors' own, the source lists, a schedule and the short rows' tables.
 */
#include "convert/convert.h"
#include "factor/factor.h"
#include "primitives/primitives.h"

/* The subgroups of short rows that poll at once: some levels' worth, and a few more. More have their loads done before
 * their turn comes, but crowd the cache with polls. Longer rows have work to do while they wait, so there all
 * take part. */
#define LEVELS_AHEAD 8
#define SPARE_POLLERS 512

/* The pattern of A's lower triangle with room for values, and where A has each entry. */
static smk_matrix *lower_triangle(smk_context *context, const smk_matrix *a, smk_array **positions) {
    smk_triangle triangle = smk_triangle_create(context, a, false);
    smk_array *lengths = smk_new_array(context, SMK_I32, a->majors);
    smk_params_lower_triangle params = {.row_ptr = smk_at(a->major),
                                        .col = smk_at(a->minor),
                                        .diagonal = smk_at(triangle.diagonal),
                                        .lengths = smk_at(lengths),
                                        .count = (uint32_t)a->majors};
    SMK_LAUNCH(context, lower_triangle, SMK_U32, SMK_TRIANGLE_COUNT, smk_groups(a->majors, SMK_THREADS), &params);
    smk_array *row_ptr = smk_new_offsets(context, lengths, true);
    const int64_t nnz = smk_receive(context);

    smk_array *rows = smk_expand_pointers(context, row_ptr, nnz);
    smk_array *col = smk_new_array(context, SMK_I32, nnz);
    *positions = smk_new_array(context, SMK_I32, nnz);
    params.lower_ptr = smk_at(row_ptr);
    params.lower_row = smk_at(rows);
    params.lower_col = smk_at(col);
    params.positions = smk_at(*positions);
    params.count = (uint32_t)nnz;
    SMK_LAUNCH(context, lower_triangle, SMK_U32, SMK_TRIANGLE_COPY, smk_groups(nnz, SMK_THREADS), &params);
    smk_triangle_destroy(&triangle);
    SMK_DESTROY_ARRAYS(lengths, rows);
    return smk_wrap_matrix(context, SMK_CSR, a->majors, a->majors, row_ptr, col,
                           smk_new_array(context, a->values->dtype, nnz));
}

/* Transposing a matrix whose values are their own positions tells where each entry goes. */
static smk_matrix *transpose_pattern(smk_context *context, const smk_matrix *l, smk_array **to_transpose) {
    const int64_t nnz = l->minor->length;
    smk_matrix *numbered = smk_wrap_matrix(context, SMK_CSR, l->majors, l->majors, smk_array_retain(l->major),
                                           smk_array_retain(l->minor), smk_new_filled(context, nnz, 0, 1));
    smk_matrix *transpose = numbered ? smk_rearrange(context, numbered, SMK_CSR, true) : NULL;
    smk_matrix_destroy(numbered);
    if (transpose) {
        *to_transpose = smk_invert_permutation(context, transpose->values);
        smk_array_destroy(transpose->values);
        transpose->values = smk_new_array(context, l->values->dtype, nnz);
    }
    return transpose;
}

static void lay_out_factors(smk_context *context, smk_factor_plan *plan) {
    const smk_matrix *a = plan->a;
    if (plan->kind == SMK_IC0) {
        plan->factors = lower_triangle(context, a, &plan->positions);
        plan->upper = plan->factors ? transpose_pattern(context, plan->factors, &plan->to_source) : NULL;
        plan->work = smk_array_retain(smk_matrix_values(plan->factors));
    } else {
        plan->factors =
            smk_wrap_matrix(context, SMK_CSR, a->majors, a->majors, smk_array_retain(a->major),
                            smk_array_retain(a->minor), smk_new_array(context, a->values->dtype, a->values->length));
        plan->upper = plan->factors ? smk_matrix_retain(plan->factors) : NULL;
    }
}

smk_params_eliminate smk_elimination_params(const smk_factor_plan *plan) {
    return (smk_params_eliminate){
        .sweep.end_task = (uint32_t)plan->sweep.tasks,
        .tasks = smk_at(plan->schedule.tasks),
        .slots = smk_at(plan->schedule.slots),
        .col = smk_at(plan->factors->minor),
        .table = smk_at(plan->table),
        .table_ptr = smk_at(plan->table_ptr),
        .row_ptr = smk_at(plan->a->major),
        .values = plan->starts_in_place ? smk_at(plan->a->values) : 0,
        .work = smk_at(plan->work),
        .source_begin = smk_at(plan->kind == SMK_IC0 ? plan->upper->major : plan->diagonal),
        .source_col = smk_at(plan->upper->minor),
        .published = smk_at(plan->upper->values),
        .to_source = smk_at(plan->to_source),
    };
}

/* Whether some row has more entries than a subgroup has lanes, and yet all can be short. That helps only a polling LU:
 * long rows take steps ahead of their turn in the portable tier, and publish Cholesky's multipliers sooner. */
static bool has_medium_rows(smk_context *context, const smk_factor_plan *plan, int64_t table_steps) {
    const uint32_t lanes = context->device->lanes;
    const uint32_t most = SMK_MEDIUM_ENTRIES * lanes;
    if (plan->kind != SMK_ILU0 || plan->sweep.tier != SMK_TIER_POLLING || table_steps < most)
        return false;
    smk_array *lengths = smk_row_lengths(context, plan->factors->major, NULL);
    const bool is_medium = smk_find_at_least(context, lengths, lanes + 1) != SMK_NONE &&
                           smk_find_at_least(context, lengths, most + 1) == SMK_NONE;
    smk_array_destroy(lengths);
    return is_medium;
}

/* Schedules the rows before the first without a diagonal: they depend on no later one. Returns their number. */
static int64_t schedule_rows(smk_context *context, smk_factor_plan *plan) {
    smk_triangle triangle = smk_triangle_create(context, plan->factors, false);
    plan->diagonal = smk_array_retain(triangle.diagonal);
    plan->missing_row = smk_read_word(context, triangle.control, SMK_CONTROL_MISSING_DIAGONAL);
    triangle.rows = smk_min(triangle.rows, plan->missing_row);

    /* The tables take up to a word an entry for every four steps, and must stay within one array. */
    const int64_t table_steps = 4 * (SMK_MAX_SIZE / smk_max(plan->factors->minor->length, 1));
    const bool is_medium = has_medium_rows(context, plan, table_steps);
    const int64_t short_row = (int64_t)context->device->lanes * (is_medium ? SMK_MEDIUM_ENTRIES : 1);
    const smk_params_eliminate lists = smk_elimination_params(plan);
    const smk_params_schedule_keys sources = {.source_begin = lists.source_begin,
                                              .source_end = smk_at(plan->upper->major) + sizeof(int32_t),
                                              .short_row = (uint32_t)smk_min(short_row, table_steps)};
    smk_array *levels = smk_find_levels(context, &triangle, &plan->sweep, &plan->sweep.levels);
    plan->schedule = smk_schedule_create(context, &triangle, levels, &sources, &plan->sweep);
    smk_sweep *sweep = &plan->sweep;
    if (sweep->long_trips == 0) {
        plan->starts_in_place = plan->options.shift == 0;
        if (is_medium) {
            sweep->kernel = smk_kernel_eliminate_medium;
            sweep->extra_trips = (SMK_MEDIUM_ENTRIES - 1) * sweep->task_trips;
        } else {
            sweep->variant += SMK_VARIANT_SHORT_ROWS;
            sweep->subgroups = LEVELS_AHEAD * sweep->tasks / smk_max(sweep->levels, 1) + SPARE_POLLERS;
        }
    }
    smk_triangle_destroy(&triangle);
    return triangle.rows;
}

static void tabulate(smk_context *context, smk_factor_plan *plan, int64_t rows) {
    const int64_t groups = smk_groups(plan->sweep.tasks * context->device->lanes, SMK_THREADS);
    smk_array *words = smk_new_array(context, SMK_U32, rows);
    smk_params_table_count params = smk_elimination_params(plan);
    params.table_ptr = smk_at(words);
    SMK_LAUNCH(context, table_count, SMK_U32, 0, groups, &params);
    plan->table_ptr = smk_new_offsets(context, words, true);
    plan->table = smk_new_array(context, SMK_U32, smk_receive(context));
    params = smk_elimination_params(plan);
    SMK_LAUNCH(context, table_fill, SMK_U32, plan->sweep.variant & SMK_VARIANT_CHOLESKY, groups, &params);
    smk_array_destroy(words);
}

smk_factor_plan *smk_lay_out_factor(smk_context *context, smk_factor_kind kind, const smk_matrix *a,
                                    const smk_factor_options *options) {
    smk_factor_plan *plan = smk_host_allocate(context, 1, sizeof *plan);
    if (!plan)
        return NULL;
    *plan = (smk_factor_plan){.kind = kind, .options = *options, .a = smk_matrix_retain(a)};
    plan->sweep = smk_sweep_create(context, smk_kernel_eliminate, a->values->dtype, options->tier, options->spin_limit);
    plan->sweep.variant = kind == SMK_IC0 ? SMK_VARIANT_CHOLESKY : SMK_VARIANT_LU;
    plan->sweep.task_trips *= 2; /* a short row divides once for each step */
    lay_out_factors(context, plan);
    context->algorithm = plan->sweep.tier == SMK_TIER_POLLING ? "polling" : "portable";
    if (smk_ok(context) && plan->factors && plan->upper)
        return plan;
    smk_factor_plan_destroy(plan);
    return NULL;
}

void smk_drop_schedule(smk_context *context, smk_factor_plan *plan) {
    smk_sweep_destroy(context, &plan->sweep);
    smk_schedule_destroy(&plan->schedule);
    SMK_DESTROY_ARRAYS(plan->diagonal, plan->table_ptr, plan->table, plan->control);
}

void smk_schedule_factor(smk_context *context, smk_factor_plan *plan) {
    if (!plan || plan->control || !smk_ok(context))
        return;
    smk_factor_plan made = *plan;
    const int64_t rows = schedule_rows(context, &made);
    tabulate(context, &made, rows);
    const bool has_long_rows = made.sweep.long_trips > 0;
    made.control = smk_new_filled(context, SMK_CONTROL_WORDS + (has_long_rows ? 2 * rows : 0), SMK_NONE, 0);
    if (made.kind == SMK_ILU0 && !made.starts_in_place)
        made.work = smk_new_array(context, made.a->values->dtype, made.a->values->length);
    context->algorithm = made.sweep.tier == SMK_TIER_POLLING ? "polling" : "portable";
    if (smk_ok(context))
        *plan = made;
    else
        smk_drop_schedule(context, &made);
}

smk_factor_plan *smk_analyse_factor(smk_context *context, smk_factor_kind kind, const smk_matrix *a,
                                    const smk_factor_options *options) {
    smk_factor_plan *plan = smk_lay_out_factor(context, kind, a, options);
    smk_schedule_factor(context, plan);
    if (smk_ok(context))
        return plan;
    smk_factor_plan_destroy(plan);
    return NULL;
}
