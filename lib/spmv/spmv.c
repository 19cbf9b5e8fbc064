/* y = alpha A x + beta y: partition once; then multiply tile by tile, and add the carries of any rows that were cut.
 * device/params/spmv.h describes the tiles. */
#include "spmv/spmv.h"

#include <stdlib.h>

#include "vector/vector.h"

/* What a mesh's longest row is likely to be. */
enum { LONGEST_OVER_MEAN = 3 };

static void cut(smk_context *context, smk_spmv_plan *plan, bool waits) {
    const smk_matrix *a = plan->rows.csr;
    smk_array *tally = waits ? smk_new_filled(context, 1, 0, 0) : NULL;
    plan->tiles = smk_groups(a->values->length + smk_groups(a->majors, SMK_SPMV_ROWS_PER_STEP),
                             (int64_t)SMK_SPMV_CAPACITY - plan->slack);
    plan->boundaries = smk_new_array(context, SMK_U32, 4 * (plan->tiles + 1));
    plan->carries = smk_new_array(context, a->values->dtype, plan->tiles);
    const smk_params_spmv_partition params = {.row_ptr = smk_at(a->major),
                                              .boundaries = smk_at(plan->boundaries),
                                              .tally = smk_at(tally),
                                              .mailbox = waits ? smk_open_mailbox(context) : 0,
                                              .rows = (uint32_t)a->majors,
                                              .nnz = (uint32_t)a->values->length,
                                              .tiles = (uint32_t)plan->tiles,
                                              .slack = (uint32_t)plan->slack};
    SMK_LAUNCH(context, spmv_partition, SMK_U32, 0, smk_groups(plan->tiles + 1, SMK_SPMV_THREADS), &params);
    plan->may_be_cut = waits ? smk_receive(context) != 0 : plan->tiles > 1 && a->minors > plan->slack;
    smk_array_destroy(tally);
}

smk_spmv_plan *smk_partition(smk_context *context, const smk_matrix *a, bool transposed, bool waits, int64_t slack) {
    smk_spmv_plan *plan = smk_host_allocate(context, 1, sizeof *plan);
    if (!plan)
        return NULL;
    plan->slack = slack;
    plan->rows = smk_view_rows(context, a, transposed);
    if (waits && !a->canonical) /* the first may wait, which no product of a plan does */
        smk_refresh_view(context, &plan->rows, NULL);
    if (plan->rows.csr)
        cut(context, plan, waits);
    context->algorithm = "row-tiles";
    if (smk_ok(context))
        return plan;
    smk_spmv_plan_destroy(plan);
    return NULL;
}

/* A small product takes little longer than the launch that adds carries, which cutting no row spares. */
smk_spmv_plan *smk_new_spmv_plan(smk_context *context, const smk_matrix *a) {
    const int64_t nnz = a->values->length;
    const int64_t longest = nnz <= SMK_SPMV_FEW_ENTRIES ? LONGEST_OVER_MEAN * nnz / smk_max(a->majors, 1) : 0;
    return smk_partition(context, a, false, true, smk_min(smk_max(longest, SMK_SPMV_SLACK), SMK_SPMV_MOST_SLACK));
}

static void multiply(const smk_spmv_plan *plan, smk_product product, int64_t vectors, const smk_array *carries) {
    const smk_matrix *a = plan->rows.csr;
    smk_context *context = a->context;
    const smk_dtype dtype = a->values->dtype;
    const smk_array *values = product.values ? product.values : a->values;
    const smk_params_spmv_tiles params = {.row_ptr = smk_at(a->major),
                                          .columns = smk_at(product.runs ? product.runs : a->minor),
                                          .values = smk_at(values),
                                          .boundaries = smk_at(plan->boundaries),
                                          .carries = smk_at(carries),
                                          .x = product.x,
                                          .z = product.beta == 0 ? 0 : product.z,
                                          .y = product.y,
                                          .scales = smk_at(product.scales),
                                          .skip = product.skip,
                                          .alpha = smk_bits_of(dtype, product.alpha),
                                          .beta = smk_bits_of(dtype, product.beta),
                                          .rows = (uint32_t)a->majors,
                                          .tiles = (uint32_t)plan->tiles,
                                          .run = product.runs ? (uint32_t)(values->length / product.runs->length) : 1,
                                          .vectors = (uint32_t)vectors};
    const uint32_t plain = vectors > 1 ? SMK_SPMV_SEVERAL : SMK_SPMV_PLAIN;
    const uint32_t mode = product.runs ? SMK_SPMV_RUNS : values->dtype == dtype ? plain : SMK_SPMV_NARROW;
    SMK_LAUNCH(context, spmv_tiles, dtype, mode, plan->tiles * vectors, &params);
    if (plan->may_be_cut)
        SMK_LAUNCH(context, spmv_carries, dtype, 0, smk_groups(plan->tiles, SMK_SPMV_THREADS) * vectors, &params);
}

void smk_multiply(const smk_spmv_plan *plan, smk_product product) {
    if (plan)
        multiply(plan, product, 1, plan->carries);
}

void smk_multiply_several(const smk_spmv_plan *plan, smk_product product, int64_t vectors) {
    if (!plan)
        return;
    const smk_matrix *a = plan->rows.csr;
    smk_array *carries = smk_new_array(a->context, a->values->dtype, plan->may_be_cut ? plan->tiles * vectors : 0);
    multiply(plan, product, vectors, carries);
    smk_array_destroy(carries);
}

static void apply(void *plan, smk_address x, smk_address y, smk_address skip) {
    smk_multiply(plan, (smk_product){.alpha = 1, .x = x, .y = y, .skip = skip});
}

static void residual(void *plan, smk_address b, smk_address x, smk_address r) {
    smk_multiply(plan, (smk_product){.alpha = -1, .x = x, .beta = 1, .z = b, .y = r});
}

smk_operator smk_spmv_operator(smk_spmv_plan *plan) {
    return (smk_operator){.state = plan, .apply = apply, .residual = residual};
}

bool smk_check_spmv_matrix(const smk_matrix *a) {
    const smk_dtype dtype = a->values->dtype;
    return SMK_REQUIRE(a->context, a->format == SMK_CSR && smk_is_in(dtype, SMK_REALS), SMK_ERROR_ARGUMENT,
                       "A is %s %s, but must be %s csr", smk_dtype_name(dtype), smk_format_name(a->format),
                       smk_names_in(SMK_REALS).text);
}

bool smk_check_dense_operands(const smk_spmv_plan *plan, const smk_array *x, const smk_array *y, int64_t columns) {
    const smk_matrix *a = plan->rows.csr;
    smk_context *context = a->context;
    return smk_check_input(context, "x", x, a->values->dtype, a->minors * columns) &&
           smk_check_output(context, "y", y, a->values->dtype, a->majors * columns) &&
           SMK_REQUIRE(context, y != x && y != plan->rows.given, SMK_ERROR_ARGUMENT,
                       "y may be neither x nor A's values");
}

static smk_status create_plan(const smk_matrix *a, bool transposed, smk_spmv_plan **plan) {
    if (plan)
        *plan = NULL;
    if (!a)
        return SMK_ERROR_ARGUMENT;
    if (SMK_REQUIRE(a->context, plan, SMK_ERROR_ARGUMENT, "the place for the plan is NULL") &&
        smk_check_reals("A", a->values))
        *plan = smk_partition(a->context, a, transposed, true, SMK_SPMV_SLACK);
    return smk_end(a->context);
}

smk_status smk_spmv_plan_create(const smk_matrix *a, smk_spmv_plan **plan) {
    return create_plan(a, false, plan);
}

smk_status smk_spmv_transposed_plan_create(const smk_matrix *a, smk_spmv_plan **plan) {
    return create_plan(a, true, plan);
}

smk_status smk_spmv_plan_execute(smk_spmv_plan *plan, double alpha, const smk_array *x, double beta, smk_array *y) {
    if (!plan)
        return SMK_ERROR_ARGUMENT;
    smk_context *context = plan->rows.csr->context;
    if (smk_check_dense_operands(plan, x, y, 1)) {
        smk_refresh_view(context, &plan->rows, NULL);
        smk_multiply(plan, (smk_product){.alpha = alpha, .beta = beta, .x = smk_at(x), .z = smk_at(y), .y = smk_at(y)});
    }
    context->algorithm = "row-tiles";
    return smk_end(context);
}

void smk_spmv_plan_destroy(smk_spmv_plan *plan) {
    if (!plan)
        return;
    SMK_DESTROY_ARRAYS(plan->boundaries, plan->carries);
    smk_row_view_destroy(&plan->rows);
    free(plan);
}

static smk_status multiply_once(double alpha, const smk_matrix *a, bool transposed, const smk_array *x, double beta,
                                smk_array *y) {
    if (!a)
        return SMK_ERROR_ARGUMENT;
    smk_spmv_plan *plan =
        smk_check_reals("A", a->values) ? smk_partition(a->context, a, transposed, false, SMK_SPMV_SLACK) : NULL;
    const smk_status status = plan ? smk_spmv_plan_execute(plan, alpha, x, beta, y) : smk_end(a->context);
    smk_spmv_plan_destroy(plan);
    return status;
}

smk_status smk_spmv(double alpha, const smk_matrix *a, const smk_array *x, double beta, smk_array *y) {
    return multiply_once(alpha, a, false, x, beta, y);
}

smk_status smk_spmv_transposed(double alpha, const smk_matrix *a, const smk_array *x, double beta, smk_array *y) {
    return multiply_once(alpha, a, true, x, beta, y);
}
