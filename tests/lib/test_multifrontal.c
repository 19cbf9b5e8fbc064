/* The multifrontal kernels, on trees of every shape. Refinement is off, so that it cannot hide a wrong factor. */
#include "fronts.h"

static const smk_direct_options UNREFINED = {sizeof UNREFINED, .max_refinements = -1};

static double *applied(const linear_system *s, bool transpose, const double *b, int64_t vectors) {
    smk_array *x = make_vector(s->dtype, s->host.rows * vectors, b);
    assert_ok((transpose ? smk_direct_plan_apply_transposed : smk_direct_plan_apply)(s->plan, x, x));
    double *found = vector_contents(x);
    smk_array_destroy(x);
    return found;
}

/* Several vectors get the bits that each gets alone. */
static void check_solves(const linear_system *s, double limit_in_eps) {
    enum { VECTORS = SMK_FRONT_VECTORS + 1 };
    const int64_t n = s->host.rows, last = (VECTORS - 1) * n;
    const double *b = random_right_sides(VECTORS * n);
    for (int transpose = 0; transpose < (info_of(s->plan).kind == SMK_LU ? 2 : 1); transpose++) {
        const double *x = applied(s, transpose, b, VECTORS);
        const triplets a = transpose ? transposed(s->host) : s->host;
        for (int64_t at = 0; at <= last; at += n) {
            const double error = backward_error(a, b + at, x + at);
            if (!(error <= limit_in_eps * (s->dtype == SMK_F32 ? 0x1p-23 : 0x1p-52)))
                fail_msg("the backward error is %g with %d rows, in vector %d", error, (int)n, (int)(at / n));
        }
        assert_memory_equal(applied(s, transpose, b + last, 1), x + last, (size_t)n * sizeof *x);
    }
}

static void check_all_kinds(triplets m, smk_dtype dtype) {
    for (size_t k = 0; k < COUNT(ALL_KINDS); k++) {
        linear_system s = analysed(suited_to(ALL_KINDS[k], m), dtype, (smk_analysis_options){.kind = ALL_KINDS[k]});
        assert_ok(smk_direct_plan_outcome(s.plan, &s.report));
        assert_int_equal(s.report.perturbed, 0);
        check_solves(&s, 8);
        assert_int_equal(determinant_of(s.plan, 0).negative, ALL_KINDS[k] == SMK_LDLT ? (m.rows + 2) / 3 : 0);
        system_destroy(&s);
    }
}

static void fronts_of_every_width(void **state) {
    (void)state;
    const int64_t sizes[] = {1, 2, SMK_FRONT_BLOCK, SMK_FRONT_BLOCK + 1, SMK_FRONT_TILE + 1, SMK_FRONT_SPAN + 1};
    for (size_t i = 0; i < COUNT(sizes); i++)
        check_all_kinds(bordered(1, sizes[i], 0), REAL);
    check_all_kinds(bordered(3, SMK_FRONT_BLOCK + 5, SMK_FRONT_TILE + 3), SMK_F32);
}

static void fronts_of_several_strips_and_spans(void **state) {
    (void)state;
    check_all_kinds(bordered(2, SMK_FRONT_STRIP + SMK_FRONT_TILE + 9, SMK_FRONT_SPAN + 7), REAL);
}

static void trees_of_every_shape(void **state) {
    (void)state;
    check_all_kinds(grid(20, SMK_F32), REAL);
    check_all_kinds(bordered(90, 9, 3), REAL); /* more children than two rounds of sums take */
    check_all_kinds(bordered(50, 1, 0), REAL);
    check_all_kinds(arrow(200, 77, SMK_F32), REAL);
    check_all_kinds(tridiagonal(150, SMK_F32), SMK_F32);
    for (int round = 0; round < 4; round++) {
        const int64_t n = 2 + random_size(8);
        check_all_kinds(random_system(n, 3 * n, round % 2, SMK_F32), all_dtypes[round / 2]);
    }
}

static void a_band_gets_a_shallow_tree(void **state) {
    (void)state;
    linear_system s = analysed(tridiagonal(3000, REAL), REAL, (smk_analysis_options){.kind = SMK_CHOLESKY});
    assert_ok(smk_direct_plan_outcome(s.plan, &s.report));
    assert_in_range(s.report.levels, 1, 60);
    check_solves(&s, 8);
    system_destroy(&s);
}

/* The updates of the teeth wait long for the comb's spine. */
/* The hub's row is cut into several of SpMV's tiles. The vectors differ in size, so no residual suits another. */
static void several_vectors_are_judged_as_each_is_alone(void **state) {
    (void)state;
    enum { VECTORS = 3, ROWS = 2500 };
    linear_system s =
        analysed(arrow(ROWS, 77, REAL), REAL, (smk_analysis_options){.kind = SMK_CHOLESKY, .direct = &UNREFINED});
    double *b = random_right_sides((int64_t)VECTORS * ROWS);
    for (int i = 0; i < VECTORS * ROWS; i++)
        b[i] *= 1 << 8 * (i / ROWS);
    double worst = 0;
    for (int64_t v = 0; v <= VECTORS; v++) {
        smk_array *x = v < VECTORS ? make_vector(REAL, ROWS, b + v * ROWS) : make_vector(REAL, v * ROWS, b);
        assert_ok(smk_direct_plan_solve(s.plan, x, x, &s.report));
        smk_array_destroy(x);
        worst = v < VECTORS ? fmax(worst, s.report.row_error) : worst;
    }
    assert_true(worst > 0 && s.report.row_error == worst);
    system_destroy(&s);
}

static void a_given_order_may_be_deep(void **state) {
    (void)state;
    enum { TEETH = 100, TOOTH = 9, SPINE = 9, N = TEETH * (TOOTH + SPINE) };
    triplets m = with_room(N, N, 5 * (int64_t)N * SPINE);
    int32_t *given = scratch(N, sizeof *given);
    for (int32_t i = 0; i < N; i++) {
        const int32_t in_spine = i - TEETH * TOOTH;
        add_entry(&m, i, given[i] = i, 8 * SPINE);
        for (int32_t j = in_spine < 0 ? i / TOOTH * TOOTH : i - (in_spine < 2 * SPINE ? in_spine : 2 * SPINE); j < i;
             j++)
            add_both(&m, i, j, random_entry());
        if (in_spine < 0)
            add_both(&m, i, TEETH * TOOTH + i / TOOTH * SPINE, random_entry());
    }
    linear_system s = analysed(m, REAL, (smk_analysis_options){.kind = SMK_CHOLESKY, .given = given});
    check_solves(&s, 8);
    system_destroy(&s);
}

static void zeros_on_the_diagonal_take_pivots_of_two(void **state) {
    (void)state;
    for (int d = 0; d < 2; d++) {
        linear_system s = analysed(saddle_point(14, 120), all_dtypes[d], (smk_analysis_options){.kind = SMK_LDLT});
        check_solves(&s, 64);
        const smk_determinant found = determinant_of(s.plan, 0);
        assert_int_equal(found.positive, 14 * 14);
        assert_int_equal(found.negative, 120);
        assert_int_equal(found.perturbed, 0);
        system_destroy(&s);
    }
}

/* By elimination with partial pivoting. */
static smk_determinant dense_determinant(triplets m) {
    const int64_t n = m.rows;
    long double(*a)[n] = scratch(n, sizeof *a);
    for (const triplet *e = m.at; e < m.at + m.nnz; e++)
        a[e->row][e->col] = e->value;
    smk_determinant found = {.sign = 1};
    for (int64_t k = 0; k < n; k++) {
        int64_t best = k;
        for (int64_t i = k; i < n; i++)
            best = fabsl(a[i][k]) > fabsl(a[best][k]) ? i : best;
        for (int64_t j = k; j < n; j++) {
            const long double kept = a[k][j];
            a[k][j] = a[best][j];
            a[best][j] = kept;
        }
        found.sign *= (best != k) != (a[k][k] < 0) ? -1 : 1;
        found.log_magnitude += (double)logl(fabsl(a[k][k]));
        for (int64_t i = k + 1; i < n; i++)
            for (int64_t j = k + 1; j < n; j++)
                a[i][j] -= a[i][k] / a[k][k] * a[k][j];
    }
    return found;
}

/* Nothing dominates, and a symmetric one has no diagonal, so every block pivots. */
static void dense_blocks_pivot_and_give_their_determinant(void **state) {
    (void)state;
    skip_without_f64();
    for (int round = 0; round < 12; round++) {
        const smk_direct_kind kind = round % 2 ? SMK_LDLT : SMK_LU;
        const int64_t n = 3 + random_below(70);
        triplets m = with_room(n, n, n * n);
        for (int64_t i = 0; i < n; i++)
            for (int64_t j = 0; j < (kind == SMK_LU ? n : i); j++)
                (kind == SMK_LU ? add_entry : add_both)(&m, i, j, ldexp(random_entry(), (int)(i % 5 + j % 5)));
        linear_system s = analysed(m, SMK_F64, (smk_analysis_options){.kind = kind, .direct = &UNREFINED});
        check_solves(&s, n <= SMK_FRONT_BLOCK ? 8 : 4096);
        const smk_determinant found = determinant_of(s.plan, 0), expected = dense_determinant(s.host);
        assert_true(found.sign == expected.sign);
        assert_true(fabs(found.log_magnitude - expected.log_magnitude) < 1e-9);
        system_destroy(&s);
    }
}

static void the_bits_do_not_depend_on_the_threads_or_the_run(void **state) {
    (void)state;
    const triplets m = grid(70, REAL);
    const double *b = random_right_sides(m.rows), *first = NULL;
    for (int64_t threads = 1; threads <= 3; threads += 2) {
        linear_system s = analysed(
            m, REAL, (smk_analysis_options){.kind = SMK_CHOLESKY, .order = SMK_ORDER_DISSECTION, .threads = threads});
        const double *x = applied(&s, false, b, 1);
        first = first ? first : x;
        assert_memory_equal(x, first, (size_t)m.rows * sizeof *x);
        assert_true(backward_error(s.host, b, x) <= f64_else(1e-15, 1e-6));
        system_destroy(&s);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        GUARDED_TEST(fronts_of_every_width),
        GUARDED_TEST(fronts_of_several_strips_and_spans),
        GUARDED_TEST(trees_of_every_shape),
        POOLED_TEST(a_band_gets_a_shallow_tree),
        GUARDED_TEST(several_vectors_are_judged_as_each_is_alone),
        GUARDED_TEST(a_given_order_may_be_deep),
        GUARDED_TEST(zeros_on_the_diagonal_take_pivots_of_two),
        POOLED_TEST(dense_blocks_pivot_and_give_their_determinant),
        POOLED_TEST(the_bits_do_not_depend_on_the_threads_or_the_run),
    };
    return RUN_ON_BACKENDS(tests);
}
