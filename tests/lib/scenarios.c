/* Between them, the scenarios call every public function that can fail, besides those that open a device or borrow
 * memory.
 */
#include <stdlib.h>

#include "device/kernels.h"
#include "fixture.h"

static const smk_drop_options SMALL = {sizeof SMALL, .small = true, .tolerance = 0.5};

static void arrays(fixture *self) {
    smk_array *array = NULL;
    double seconds = 0;
    if (CALL(smk_array_create(self->context, self->dtype, self->rows, NULL, &array)) &&
        CALL(smk_array_fill_bytes(array, 0)) && CALL(smk_array_copy(self->b, array)) &&
        CALL(smk_array_write(array, 0, 1, self->host.values)))
        fixture_observe(self, array);
    smk_array_destroy(array);
    if (CALL(smk_timer_start(self->context)) && CALL(smk_flush(self->context)))
        CALL(smk_timer_stop(self->context, &seconds));
    CALL(smk_measure_handover(self->context, 2, &seconds));
    CALL(smk_memory_trim(self->context));
    CALL(smk_synchronize(self->context));
}

static void matrices(fixture *self) {
    MAKE(smk_matrix_create(self->context, &self->host, &made));
    int64_t *indices = calloc((size_t)self->host.nnz, sizeof *indices);
    smk_array *wide = NULL;
    if (CALL(smk_matrix_read(self->coo, SMK_I64, indices, indices, NULL)) &&
        CALL(smk_array_create(self->context, SMK_I64, self->host.nnz, indices, &wide)))
        MAKE(smk_matrix_from_arrays(SMK_COO, self->rows, self->rows, wide, wide, smk_matrix_values(self->coo), &made));
    smk_array_destroy(wide);
    free(indices);
}

static void primitives(fixture *self) {
    const int64_t nnz = self->host.nnz;
    const smk_array *cols = smk_matrix_minor(self->csr);
    enum { SUMS, KEYS, SORTED_KEYS, VALUES, WIDE, ARRAYS };
    const smk_dtype dtypes[ARRAYS] = {SMK_I32, SMK_U32, SMK_U32, SMK_I32, SMK_I64};
    smk_array *made[ARRAYS] = {NULL};
    for (int i = 0; i < ARRAYS; i++)
        CALL(smk_array_create(self->context, dtypes[i], nnz + (i == SUMS), i == KEYS ? self->host.minor : NULL,
                              &made[i]));
    if (!self->failed_call && CALL(smk_exclusive_scan(cols, made[SUMS])) &&
        CALL(smk_sort_pairs(made[KEYS], cols, 12, made[SORTED_KEYS], made[VALUES])) &&
        CALL(smk_widen_indices(made[VALUES], made[WIDE])) && CALL(smk_narrow_indices(made[WIDE], made[VALUES])))
        for (int i = 0; i < ARRAYS; i++)
            fixture_observe(self, made[i]);
    for (int i = 0; i < ARRAYS; i++)
        smk_array_destroy(made[i]);
}

static void canonicalize(fixture *self) {
    MAKE(smk_canonicalize(self->coo, &made));
    MAKE(smk_canonicalize(self->csr, &made));
}

static void convert(fixture *self) {
    MAKE(smk_convert(self->coo, SMK_CSC, &made));
    MAKE(smk_convert(self->csr, SMK_COO, &made));
}

static void transpose(fixture *self) {
    MAKE(smk_transpose(self->csr, &made));
    MAKE(smk_transpose(self->coo, &made));
}

static void drop(fixture *self) {
    MAKE(smk_drop(self->coo, &SMALL, &made));
}

static void merge(fixture *self) {
    MAKE(smk_merge(SMK_MUL, self->csr, self->csr, &SMALL, &made));
    MAKE(smk_merge(SMK_DIV, self->coo, self->coo, NULL, &made));
}

static void merge_plan(fixture *self) {
    smk_merge_plan *plan = NULL;
    smk_matrix *sum = NULL;
    if (CALL(smk_merge_plan_create(SMK_ADD, self->coo, self->coo, &plan, &sum)) && CALL(smk_merge_plan_execute(plan)))
        fixture_observe_matrix(self, sum);
    smk_merge_plan_destroy(plan);
    smk_matrix_destroy(sum);
}

static void spmv(fixture *self) {
    smk_spmv_plan *plan = NULL;
    if (CALL(smk_spmv(2, self->csr, self->b, 0, self->x)))
        fixture_observe(self, self->x);
    if (CALL(smk_spmv_plan_create(self->csr, &plan)) && CALL(smk_spmv_plan_execute(plan, 3, self->b, 0, self->x)))
        fixture_observe(self, self->x);
    smk_spmv_plan_destroy(plan);
}

static void columns(fixture *self) {
    const int64_t n = self->rows;
    const smk_array *r = self->permutation;
    smk_column_log *log = NULL;
    smk_array *w = NULL;
    if (CALL(smk_column_log_create(self->context, &log)) &&
        CALL(smk_array_create(self->context, self->dtype, n, NULL, &w)) &&
        CALL(smk_column_permute(log, self->b, r, 0, n, w)) && CALL(smk_column_clear(log, w, r, 0, 2)) &&
        CALL(smk_column_scatter(log, w, r, 1, n - 1, self->b)) &&
        CALL(smk_column_axpy(log, w, r, 0, n, self->b, (smk_scalar){.value = 3})) &&
        CALL(smk_column_divide_pivot(log, w, r, 1, n - 1, (smk_scalar){.array = w})) &&
        CALL(smk_column_gather_clear(log, w, r, 0, n, self->x)) && CALL(smk_column_log_check(log)))
        fixture_observe(self, self->x);
    smk_array_destroy(w);
    smk_column_log_destroy(log);
}

static void levels(fixture *self) {
    const smk_levels_options options = {sizeof options, .tier = self->tier, .spin_limit = self->spin_limit};
    smk_array *made[3] = {NULL};
    const bool found = CALL(smk_levels(self->csr, &options, &made[0], &made[1], &made[2]));
    for (int i = 0; i < 3; i++) {
        if (found)
            fixture_observe(self, made[i]);
        smk_array_destroy(made[i]);
    }
}

static void trsv(fixture *self) {
    const smk_trsv_options options = {sizeof options, .upper = true, .tier = self->tier,
                                      .spin_limit = self->spin_limit};
    if (CALL(smk_trsv(self->csr, &options, self->b, self->x, NULL)))
        fixture_observe(self, self->x);
}

static void trsv_plan(fixture *self) {
    const smk_trsv_options options = {sizeof options, .tier = self->tier, .spin_limit = self->spin_limit};
    smk_trsv_plan *plan = NULL;
    if (CALL(smk_trsv_plan_create(self->csr, &options, &plan)) && CALL(smk_trsv_plan_execute(plan, self->b, self->x)) &&
        CALL(smk_trsv_plan_outcome(plan, NULL)))
        fixture_observe(self, self->x);
    smk_trsv_plan_destroy(plan);
}

/* Where a scenario has two kinds of factors, each tier takes one, and the scenario before or after has them the other
 * way. */
static bool polls(const fixture *self) {
    return self->tier == SMK_TIER_POLLING;
}

static void factor(fixture *self) {
    const smk_factor_options options = {sizeof options, 0.5, self->tier, self->spin_limit};
    MAKE(smk_factor(polls(self) ? SMK_ILU0 : SMK_IC0, self->csr, &options, &made, NULL));
}

static void factor_plan(fixture *self) {
    const smk_factor_options options = {sizeof options, 0, self->tier, self->spin_limit};
    smk_factor_plan *plan = NULL;
    smk_matrix *factors = NULL;
    if (CALL(smk_factor_plan_create(polls(self) ? SMK_IC0 : SMK_ILU0, self->csr, &options, &plan, &factors)) &&
        CALL(smk_factor_plan_execute(plan)) && CALL(smk_factor_plan_outcome(plan, NULL)) &&
        CALL(smk_factor_plan_apply(plan, self->b, self->x)))
        fixture_observe(self, self->x);
    smk_matrix_destroy(factors);
    smk_factor_plan_destroy(plan);
}

enum { FULL_ROWS = 40 };

static void factor_full_matrix(fixture *self, int32_t n) {
    int32_t row_ptr[FULL_ROWS + 1] = {0};
    int32_t cols[FULL_ROWS * FULL_ROWS];
    float narrow[FULL_ROWS * FULL_ROWS];
    double wide[FULL_ROWS * FULL_ROWS];
    for (int32_t k = 0; k < n * n; k++) {
        cols[k] = k % n;
        wide[k] = narrow[k] = k / n == k % n ? FULL_ROWS : -1;
        row_ptr[k / n + 1] = k + 1;
    }
    const void *values = self->dtype == SMK_F32 ? (void *)narrow : wide;
    const smk_host_matrix host = {sizeof host, SMK_CSR,        self->dtype, SMK_I32, n,
                                  n,           (int64_t)n * n, row_ptr,     cols,    values};
    const smk_factor_options options = {sizeof options, 0, self->tier, self->spin_limit};
    smk_matrix *a = NULL;
    smk_array *b = NULL;
    smk_array *x = NULL;
    smk_factor_plan *plan = NULL;
    if (CALL(smk_matrix_create(self->context, &host, &a)) &&
        CALL(smk_array_create(self->context, self->dtype, n, values, &b)) &&
        CALL(smk_array_create(self->context, self->dtype, n, values, &x)) &&
        CALL(smk_factor_plan_create(SMK_ILU0, a, &options, &plan, NULL)) && CALL(smk_factor_plan_execute(plan)) &&
        CALL(smk_factor_plan_apply(plan, b, x)))
        fixture_observe(self, x);
    smk_factor_plan_destroy(plan);
    smk_array_destroy(b);
    smk_array_destroy(x);
    smk_matrix_destroy(a);
}

/* On any device, the rows of one of these have more entries than a subgroup has lanes, but not three times as many. */
static void full_rows(fixture *self) {
    factor_full_matrix(self, 12);
    if (fixture_succeeded(self))
        factor_full_matrix(self, FULL_ROWS);
}

static void direct_plan(fixture *self) {
    const smk_direct_options options = {sizeof options, .tier = self->tier, .spin_limit = self->spin_limit};
    smk_ordering ordering = self->ordering;
    if (!polls(self)) {
        ordering.kind = SMK_CHOLESKY;
        ordering.u_ptr = ordering.u_rows = NULL;
    }
    smk_direct_plan *plan = NULL;
    if (CALL(smk_direct_plan_create(self->csr, &ordering, &options, &plan)) && CALL(smk_direct_plan_refactor(plan)) &&
        CALL(smk_direct_plan_outcome(plan, NULL)) && CALL(smk_direct_plan_solve(plan, self->b, self->x, NULL))) {
        fixture_observe(self, self->x);
        if (CALL(smk_direct_plan_apply(plan, self->b, self->x)))
            fixture_observe(self, self->x);
    }
    smk_direct_plan_destroy(plan);
}

static smk_status finds_breakdown(smk_direct_plan *plan) {
    const smk_status status = smk_direct_plan_outcome(plan, NULL);
    if (status == SMK_OK)
        return SMK_INACCURATE;
    return status == SMK_NOT_POSITIVE_DEFINITE ? SMK_OK : status;
}

/* A dense matrix of more than one block, whose fixed pivots are taken by fronts. Zeros then make the plan analyse its
 * elimination. */
static void fixed_fronts(fixture *self) {
    enum { N = SMK_FRONT_BLOCK + 8 };
    int32_t ptr[N + 1] = {0}, cols[N * N], l_ptr[N + 1] = {0}, l_rows[N * N];
    float narrow[N * N];
    double wide[N * N];
    for (int32_t i = 0; i < N; i++) {
        ptr[i + 1] = ptr[i];
        l_ptr[i + 1] = l_ptr[i];
        for (int32_t j = 0; j < N; j++) {
            wide[ptr[i + 1]] = narrow[ptr[i + 1]] = i == j ? N : 1;
            cols[ptr[i + 1]++] = j;
            if (j > i)
                l_rows[l_ptr[i + 1]++] = j;
        }
    }
    const void *values = self->dtype == SMK_F32 ? (void *)narrow : wide;
    const smk_host_matrix host = {sizeof host, SMK_CSR, self->dtype, SMK_I32, N, N, ptr[N], ptr, cols, values};
    const smk_ordering ordering = {sizeof ordering, SMK_CHOLESKY, N, .l_ptr = l_ptr, .l_rows = l_rows};
    smk_matrix *a = NULL;
    smk_direct_plan *plan = NULL;
    if (CALL(smk_matrix_create(self->context, &host, &a)) && CALL(smk_direct_plan_create(a, &ordering, NULL, &plan)) &&
        CALL(smk_direct_plan_refactor(plan)) && CALL(smk_direct_plan_outcome(plan, NULL)))
        fixture_observe_matrix(self, smk_direct_plan_factors(plan));
    if (fixture_succeeded(self) && CALL(smk_array_fill_bytes(smk_matrix_values(a), 0)) &&
        CALL(smk_direct_plan_refactor(plan)))
        CALL(finds_breakdown(plan));
    smk_direct_plan_destroy(plan);
    smk_matrix_destroy(a);
}

static void solve(fixture *self) {
    const smk_analysis_options options = {.size = sizeof options, .stored = SMK_STORED_LOWER, .threads = 1};
    if (CALL(smk_solve(self->csr, &options, self->b, self->x, NULL)))
        fixture_observe(self, self->x);
}

static void analysed_plan(fixture *self) {
    const smk_analysis_options options = {
        .size = sizeof options, .kind = SMK_LU, .threads = 1, .factor_dtype = SMK_F32};
    smk_determinant determinant = {.size = sizeof determinant};
    smk_direct_plan *plan = NULL;
    if (CALL(smk_direct_plan_analyse(self->csr, &options, &plan)) && CALL(smk_direct_plan_refactor(plan)) &&
        CALL(smk_direct_plan_determinant(plan, 0, &determinant)) &&
        CALL(smk_direct_plan_apply_transposed(plan, self->b, self->x)) &&
        CALL(smk_direct_plan_solve_transposed(plan, self->b, self->x, NULL)))
        fixture_observe(self, self->x);
    smk_direct_plan_destroy(plan);
}

static smk_krylov_options krylov_options(const fixture *self, smk_preconditioner preconditioner) {
    return (smk_krylov_options){sizeof(smk_krylov_options), preconditioner, .tolerance = 1e-2, .tier = self->tier,
                                .spin_limit = self->spin_limit};
}

static void bicgstab(fixture *self) {
    const smk_krylov_options options = krylov_options(self, SMK_PRECONDITIONER_JACOBI);
    if (CALL(smk_krylov(SMK_BICGSTAB, self->csr, &options, self->b, self->b, self->x, NULL)))
        fixture_observe(self, self->x);
}

/* The factors are exact, so one iteration is enough. */
static void krylov_plan(fixture *self) {
    smk_krylov_options options = krylov_options(self, polls(self) ? SMK_PRECONDITIONER_ILU0 : SMK_PRECONDITIONER_IC0);
    options.max_iterations = 1;
    smk_krylov_plan *plan = NULL;
    if (CALL(smk_krylov_plan_create(polls(self) ? SMK_GMRES : SMK_CG, self->csr, &options, &plan)) &&
        CALL(smk_krylov_plan_setup(plan)) && CALL(smk_krylov_plan_precondition(plan, self->b, self->x)) &&
        CALL(smk_krylov_plan_solve(plan, self->b, NULL, self->x, NULL)))
        fixture_observe(self, self->x);
    smk_krylov_plan_destroy(plan);
}

const scenario scenarios[] = {
    {"arrays", arrays, SMK_TIER_DEFAULT},
    {"matrices", matrices, SMK_TIER_DEFAULT},
    {"primitives", primitives, SMK_TIER_DEFAULT},
    {"canonicalize", canonicalize, SMK_TIER_DEFAULT},
    {"convert", convert, SMK_TIER_DEFAULT},
    {"transpose", transpose, SMK_TIER_DEFAULT},
    {"drop", drop, SMK_TIER_DEFAULT},
    {"merge", merge, SMK_TIER_DEFAULT},
    {"merge_plan", merge_plan, SMK_TIER_DEFAULT},
    {"spmv", spmv, SMK_TIER_DEFAULT},
    {"columns", columns, SMK_TIER_DEFAULT},
    {"solve", solve, SMK_TIER_DEFAULT},
    {"analysed_plan", analysed_plan, SMK_TIER_DEFAULT},
    {"bicgstab", bicgstab, SMK_TIER_DEFAULT},
    {"polling levels", levels, SMK_TIER_POLLING},
    {"portable levels", levels, SMK_TIER_PORTABLE},
    {"polling trsv", trsv, SMK_TIER_POLLING},
    {"portable trsv", trsv, SMK_TIER_PORTABLE},
    {"polling trsv_plan", trsv_plan, SMK_TIER_POLLING},
    {"portable trsv_plan", trsv_plan, SMK_TIER_PORTABLE},
    {"polling factor", factor, SMK_TIER_POLLING},
    {"portable factor", factor, SMK_TIER_PORTABLE},
    {"polling factor_plan", factor_plan, SMK_TIER_POLLING},
    {"portable factor_plan", factor_plan, SMK_TIER_PORTABLE},
    {"fixed_fronts", fixed_fronts, SMK_TIER_DEFAULT},
    {"polling full_rows", full_rows, SMK_TIER_POLLING},
    {"polling direct_plan", direct_plan, SMK_TIER_POLLING},
    {"portable direct_plan", direct_plan, SMK_TIER_PORTABLE},
    {"polling krylov_plan", krylov_plan, SMK_TIER_POLLING},
    {"portable krylov_plan", krylov_plan, SMK_TIER_PORTABLE},
    {0},
};
