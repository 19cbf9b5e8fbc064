/* Y = alpha A X + beta Y: SpMV's partition; then multiply tile by tile and panel by panel, and add the carries of any
 * rows that were cut. A plan whose rows are all short may do without the tiles. device/params/spmm.h describes the
 * panels. */
#include "spmm/spmm.h"

#include <inttypes.h>
#include <stdlib.h>

#include "spmv/spmv.h"
#include "vector/vector.h"

/* The bytes of a row of X that a team reads in one access, where it can: a cache line. */
#define LINE_BYTES 128

/* What a workgroup takes over a tile, with each team's rows one after another. */
#define TILE_TRIPS 256

/* A mesh's longest row is seldom over this many halves of its mean. Tiles leave such rows whole, up to a mean past
 * which that would leave too much of their room unused. */
enum { LONGEST_IN_HALF_MEANS = 5, LONGEST_MEAN = 128 };

struct smk_spmm_plan {
    smk_spmv_plan *tiling;
    smk_spmm_options options;
    uint32_t mode, log_width;
    int64_t panels;
    smk_array *carries;
    smk_packet_survey rows;
};

bool smk_check_dense_shape(smk_context *context, const smk_matrix *a, int64_t *columns, smk_layout layout) {
    const int64_t longest = smk_max(smk_max(a->majors, a->minors), 1);
    *columns = *columns ? *columns : 1;
    return SMK_REQUIRE(context, layout == SMK_BY_ROWS || layout == SMK_BY_COLUMNS, SMK_ERROR_ARGUMENT,
                       "layout %d is unknown", (int)layout) &&
           SMK_REQUIRE(context, *columns > 0, SMK_ERROR_SHAPE, "there cannot be %" PRId64 " columns", *columns) &&
           SMK_REQUIRE(context, *columns <= SMK_MAX_SIZE / longest, SMK_ERROR_OVERFLOW,
                       "%" PRId64 " x %" PRId64 " is past a dense operand's limit of 2^31 - 1 elements", longest,
                       *columns);
}

/* By rows, a team is as wide as a cache line before its members take more columns each. By columns, they first take
 * all that they can, and teams are as wide as leaves one for each row of an average tile. */
static void shape_panels(smk_spmm_plan *plan) {
    const smk_matrix *a = plan->tiling->rows.csr;
    const int64_t columns = plan->options.columns;
    const int64_t line = LINE_BYTES / (int64_t)smk_dtype_size(a->values->dtype);
    int64_t width = 1;
    while (plan->options.layout == SMK_BY_ROWS && width < smk_min(columns, line))
        width *= 2;
    while (plan->mode + 1 < SMK_SPMM_MODES && width << plan->mode < columns)
        plan->mode++;
    const int64_t widest = plan->options.layout == SMK_BY_ROWS
                               ? 2 * line
                               : smk_min(SMK_THREADS * plan->tiling->tiles / smk_max(a->majors, 1), 2 * line);
    while (2 * width <= widest && width << plan->mode < columns)
        width *= 2;
    plan->log_width = (uint32_t)__builtin_ctzll((uint64_t)width);
    plan->panels = smk_groups(columns, width << plan->mode);
}

static int64_t slack_for(const smk_matrix *a, const smk_spmm_options *options) {
    const int64_t rows = options->transpose ? smk_matrix_cols(a) : smk_matrix_rows(a);
    const int64_t mean = a->values->length / smk_max(rows, 1);
    return smk_max(mean <= LONGEST_MEAN ? LONGEST_IN_HALF_MEANS * mean / 2 : 0, SMK_SPMV_SLACK);
}

static smk_spmm_plan *new_plan(const smk_matrix *a, const smk_spmm_options *options, bool waits) {
    smk_context *context = a->context;
    smk_spmm_plan *plan = smk_host_allocate(context, 1, sizeof *plan);
    if (!plan)
        return NULL;
    plan->options = *options;
    const bool may_have_packets = options->layout == SMK_BY_ROWS && options->columns > 1;
    const int64_t slack = may_have_packets ? slack_for(a, options) : SMK_SPMV_SLACK;
    plan->tiling = smk_partition(context, a, options->transpose, waits, slack);
    if (plan->tiling && SMK_REQUIRE(context, plan->tiling->tiles * options->columns <= SMK_MAX_SIZE, SMK_ERROR_OVERFLOW,
                                    "%" PRId64 " columns are too many for a matrix of this size", options->columns)) {
        shape_panels(plan);
        if (plan->tiling->may_be_cut)
            plan->carries = smk_new_array(context, a->values->dtype, plan->tiling->tiles * options->columns);
        if (waits && may_have_packets)
            plan->rows = smk_survey_for_packets(plan->tiling->rows.csr, options->columns, slack);
    }
    if (smk_ok(context))
        return plan;
    smk_spmm_plan_destroy(plan);
    return NULL;
}

static void add_carries(const smk_spmm_plan *plan, const smk_params_spmm_carries *params) {
    const smk_matrix *a = plan->tiling->rows.csr;
    const int64_t teams = SMK_THREADS >> plan->log_width;
    const int64_t groups = smk_groups(plan->tiling->tiles, teams) * plan->panels;
    const int64_t piece = (int64_t)SMK_SPMV_CAPACITY - plan->tiling->slack;
    const int64_t most_pieces = smk_min(a->minors, a->values->length) / piece;
    SMK_LAUNCH_LONG(a->context, spmm_carries, a->values->dtype, plan->mode, groups, params,
                    smk_trips_of(a->context, groups * SMK_THREADS, SMK_SPMM_MOST_CARRIES_FOR_A_TEAM + teams) +
                        most_pieces / teams);
}

static void multiply(const smk_spmm_plan *plan, double alpha, const smk_array *x, double beta, smk_array *y) {
    const smk_matrix *a = plan->tiling->rows.csr;
    smk_context *context = a->context;
    const smk_params_spmm_tiles params = {.row_ptr = smk_at(a->major),
                                          .columns = smk_at(a->minor),
                                          .values = smk_at(a->values),
                                          .boundaries = smk_at(plan->tiling->boundaries),
                                          .carries = smk_at(plan->carries),
                                          .x = smk_at(x),
                                          .y = smk_at(y),
                                          .alpha = smk_bits_of(y->dtype, alpha),
                                          .beta = smk_bits_of(y->dtype, beta),
                                          .reads_y = beta != 0,
                                          .rows = (uint32_t)a->majors,
                                          .x_rows = (uint32_t)a->minors,
                                          .dense_columns = (uint32_t)plan->options.columns,
                                          .by_columns = plan->options.layout == SMK_BY_COLUMNS,
                                          .tiles = (uint32_t)plan->tiling->tiles,
                                          .panels = (uint32_t)plan->panels,
                                          .log_width = plan->log_width,
                                          .short_row = (uint32_t)plan->tiling->slack};
    const int64_t groups = plan->tiling->tiles * plan->panels;
    smk_refresh_view(context, &plan->tiling->rows, NULL);
    const bool in_packets = !params.by_columns && smk_columns_in_unit(params.dense_columns, x, y) > 1;
    const bool splits_rows = in_packets && plan->rows.are_short;
    if (splits_rows)
        smk_split_rows(a, plan->rows, params);
    else if (in_packets)
        smk_split_entries(a, TILE_TRIPS, params);
    else
        SMK_LAUNCH_LONG(context, spmm_tiles, y->dtype, plan->mode, groups, &params,
                        smk_trips_of(context, groups * SMK_THREADS, TILE_TRIPS));
    if (plan->carries && !splits_rows)
        add_carries(plan, &params);
    context->algorithm = splits_rows ? "row-split" : "row-tiles";
}

static bool read_options(const smk_matrix *a, const smk_spmm_options *theirs, smk_spmm_options *ours) {
    return SMK_REQUIRE(a->context, smk_read_options(ours, sizeof *ours, theirs), SMK_ERROR_ARGUMENT,
                       "the options' size is not set") &&
           smk_check_reals("A", a->values) && smk_check_dense_shape(a->context, a, &ours->columns, ours->layout);
}

smk_status smk_spmm_plan_create(const smk_matrix *a, const smk_spmm_options *options, smk_spmm_plan **plan) {
    smk_spmm_options chosen;
    if (plan)
        *plan = NULL;
    if (!a)
        return SMK_ERROR_ARGUMENT;
    if (SMK_REQUIRE(a->context, plan, SMK_ERROR_ARGUMENT, "the place for the plan is NULL") &&
        read_options(a, options, &chosen))
        *plan = new_plan(a, &chosen, true);
    return smk_end(a->context);
}

smk_status smk_spmm_plan_execute(smk_spmm_plan *plan, double alpha, const smk_array *x, double beta, smk_array *y) {
    if (!plan)
        return SMK_ERROR_ARGUMENT;
    if (plan->options.columns == 1)
        return smk_spmv_plan_execute(plan->tiling, alpha, x, beta, y);
    if (smk_check_dense_operands(plan->tiling, x, y, plan->options.columns))
        multiply(plan, alpha, x, beta, y);
    return smk_end(plan->tiling->rows.csr->context);
}

void smk_spmm_plan_destroy(smk_spmm_plan *plan) {
    if (!plan)
        return;
    smk_array_destroy(plan->carries);
    smk_spmv_plan_destroy(plan->tiling);
    free(plan);
}

smk_status smk_spmm(double alpha, const smk_matrix *a, const smk_array *x, double beta, smk_array *y,
                    const smk_spmm_options *options) {
    smk_spmm_options chosen;
    if (!a)
        return SMK_ERROR_ARGUMENT;
    smk_spmm_plan *plan = read_options(a, options, &chosen) ? new_plan(a, &chosen, false) : NULL;
    const smk_status status = plan ? smk_spmm_plan_execute(plan, alpha, x, beta, y) : smk_end(a->context);
    smk_spmm_plan_destroy(plan);
    return status;
}
