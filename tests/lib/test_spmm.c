/* The products with dense operands. Small whole numbers make every sum exact, whatever its order. */
#include <math.h>

#include "sparsemark/sddmm.h"
#include "vectors.h"

typedef struct dense {
    int64_t rows, cols;
    smk_layout layout;
    double *at;
} dense;

static dense whole_numbers(int64_t rows, int64_t cols, smk_layout layout) {
    const dense m = {rows, cols, layout, scratch(rows * cols, sizeof(double))};
    for (int64_t i = 0; i < rows * cols; i++)
        m.at[i] = (double)random_below(7) - 3;
    return m;
}

static double *element(dense m, int64_t row, int64_t col) {
    return &m.at[m.layout == SMK_BY_ROWS ? row * m.cols + col : col * m.rows + row];
}

static smk_array *upload_dense(dense m, smk_dtype dtype) {
    return upload_vector(m.at, m.rows * m.cols, dtype);
}

static triplets whole_triplets(int64_t rows, int64_t cols, int64_t nnz, int skew) {
    const triplets m = random_triplets(rows, cols, nnz, skew, SMK_F32);
    for (int64_t k = 0; k < m.nnz; k++)
        m.at[k].value = (double)random_below(5) - 2;
    return m;
}

static triplets with_row_lengths(int64_t rows, const int64_t *lengths, int64_t longest) {
    triplets m = with_room(rows, longest + 3, rows * longest);
    for (int64_t row = 0; row < rows; row++)
        for (int64_t k = 0; k < lengths[row]; k++)
            add_entry(&m, row, k + row % 3, (double)random_below(5) - 2);
    return m;
}

static dense expected_product(double alpha, triplets a, dense x, double beta, dense y) {
    const dense result = whole_numbers(y.rows, y.cols, y.layout);
    for (int64_t i = 0; i < y.rows * y.cols; i++)
        result.at[i] = beta * y.at[i];
    for (const triplet *e = a.at; e < a.at + a.nnz; e++)
        for (int64_t j = 0; j < x.cols; j++)
            *element(result, e->row, j) += alpha * e->value * *element(x, e->col, j);
    return result;
}

/* Once without a plan, and once with one that must see new values and ignore what Y holds. */
static void check_spmm(triplets m, smk_format format, smk_dtype dtype, smk_spmm_options options) {
    options.size = sizeof options;
    const triplets op = options.transpose ? transposed(m) : m;
    const dense x = whole_numbers(op.cols, options.columns, options.layout);
    const dense y = whole_numbers(op.rows, options.columns, options.layout);
    smk_matrix *a = upload(m, format, dtype);
    smk_array *arrays[] = {upload_dense(x, dtype), upload_dense(y, dtype)};
    assert_ok(smk_spmm(2, a, arrays[0], -3, arrays[1], &options));
    assert_vector(arrays[1], expected_product(2, op, x, -3, y).at, 0);

    smk_spmm_plan *plan;
    assert_ok(smk_spmm_plan_create(a, &options, &plan));
    double *values = read_vector(smk_matrix_values(a));
    for (int64_t k = 0; k < smk_matrix_nnz(a); k++)
        values[k] *= -4;
    smk_array *renewed = upload_vector(values, smk_matrix_nnz(a), dtype);
    assert_ok(smk_array_copy(renewed, smk_matrix_values(a)));
    smk_matrix_destroy(a);
    assert_ok(smk_array_fill_bytes(arrays[1], 0xFF));
    assert_ok(smk_spmm_plan_execute(plan, 1, arrays[0], 0, arrays[1]));
    assert_vector(arrays[1], expected_product(-4, op, x, 0, y).at, 0);
    smk_spmm_plan_destroy(plan);
    smk_array_destroy(renewed);
    smk_array_destroy(arrays[0]);
    smk_array_destroy(arrays[1]);
}

static void check_sddmm(triplets m, smk_format format, smk_dtype dtype, int64_t columns, smk_layout layout) {
    const smk_sddmm_options options = {sizeof options, columns, layout};
    const dense x = whole_numbers(m.rows, columns, layout);
    const dense y = whole_numbers(m.cols, columns, layout);
    m = canonical(m, dtype);
    smk_matrix *c = upload(m, format, dtype);
    smk_array *arrays[] = {upload_dense(x, dtype), upload_dense(y, dtype)};
    for (int beta = -3; beta <= 0; beta += 3) {
        if (beta == 0)
            assert_ok(smk_array_fill_bytes(smk_matrix_values(c), 0xFF));
        assert_ok(smk_sddmm(2, arrays[0], arrays[1], beta, c, &options));
        for (triplet *e = m.at; e < m.at + m.nnz; e++) {
            e->value *= beta;
            for (int64_t k = 0; k < columns; k++)
                e->value += 2 * *element(x, e->row, k) * *element(y, e->col, k);
        }
        const triplets stored = format == SMK_CSC ? canonical(transposed(m), dtype) : m;
        assert_vector(smk_matrix_values(c), packed_values(stored, SMK_F64), 0);
    }
    smk_matrix_destroy(c);
    smk_array_destroy(arrays[0]);
    smk_array_destroy(arrays[1]);
}

static void empty_shapes(void **state) {
    (void)state;
    const int64_t shapes[][2] = {{0, 0}, {0, 3}, {3, 0}, {5000, 7}};
    for (size_t i = 0; i < 3 * COUNT(shapes); i++) {
        const triplets m = with_room(shapes[i / 3][0], shapes[i / 3][1], 0);
        check_spmm(m, all_formats[i % 3], REAL, (smk_spmm_options){.columns = 3, .transpose = i % 2});
        check_sddmm(m, all_formats[i % 3], REAL, 3, SMK_BY_ROWS);
    }
}

static void every_number_of_columns_in_each_layout(void **state) {
    (void)state;
    const int64_t columns[] = {1, 2, 3, 5, 8, 16, 17, 32, 33, 64, 100, 128, 129, 300};
    for (size_t i = 0; i < 2 * COUNT(columns); i++) {
        const smk_layout layout = i % 2 ? SMK_BY_COLUMNS : SMK_BY_ROWS;
        const triplets m = whole_triplets(i % 3 ? 300 : 20, 400, 2500, 2);
        const smk_dtype dtype = i / 2 % 3 == 1 ? SMK_F32 : REAL;
        check_spmm(m, SMK_CSR, dtype, (smk_spmm_options){.columns = columns[i / 2], .layout = layout});
        check_sddmm(m, SMK_CSR, dtype, columns[i / 2], layout);
    }
}

static void every_format_and_its_transpose(void **state) {
    (void)state;
    for (int trial = 0; trial < 32; trial++) {
        const triplets m = whole_triplets(random_size(12), random_size(12), random_below(5000), trial % 5);
        const smk_format format = all_formats[trial % 4 < 3 ? trial % 4 : 2];
        const smk_spmm_options options = {
            .columns = trial / 8 % 2 ? 6 : 1, .layout = (smk_layout)(trial / 16), .transpose = trial / 4 % 2};
        check_spmm(trial % 4 == 3 ? canonical(m, REAL) : m, format, REAL, options);
        check_sddmm(m, format, REAL, options.columns, options.layout);
    }
}

static void rows_round_every_boundary(void **state) {
    (void)state;
    const int64_t team = SMK_SPMM_LONGEST_FOR_A_TEAM;
    const int64_t tile = SMK_SPMV_TILE;
    for (int64_t i = 0; i < 6; i++) {
        const int64_t nudge = i % 3 - 1;
        const int64_t lengths[] = {tile + nudge, 0,        team + nudge, 40 * tile, team + 1, team + 1,
                                   team + 1,     team + 1, team + 1,     team + 1,  team + 1, team + 1,
                                   team + 1,     team + 1, 2 * tile,     3};
        const triplets m = with_row_lengths(COUNT(lengths) - (size_t)i % 2, lengths, 40 * tile);
        check_spmm(m, SMK_CSR, REAL, (smk_spmm_options){.columns = 19, .layout = (smk_layout)(i / 3)});
        check_spmm(m, SMK_CSR, REAL, (smk_spmm_options){.columns = i / 3 ? 4 : 36});
    }
}

static triplets with_rows_up_to(int64_t longest) {
    int64_t lengths[200];
    for (size_t i = 0; i < COUNT(lengths); i++)
        lengths[i] = i % 50 == 7 ? longest : random_below(longest) * random_below(2);
    return with_row_lengths(COUNT(lengths), lengths, longest);
}

static void short_rows_in_every_shape_of_panel(void **state) {
    (void)state;
    const int64_t columns[] = {2, 4, 12, 20, 36, 128, 132, 300};
    for (size_t i = 0; i < 2 * COUNT(columns); i++)
        check_spmm(with_rows_up_to(i % 3 ? 5 : SMK_SPMV_SLACK), SMK_CSR, i % 2 ? SMK_F32 : REAL,
                   (smk_spmm_options){.columns = columns[i / 2]});
}

/* The longest row that counts as short grows with the mean. */
static void short_rows_of_a_denser_matrix(void **state) {
    (void)state;
    int64_t lengths[30];
    for (size_t i = 0; i < COUNT(lengths); i++)
        lengths[i] = i % 5 ? 70 : 170;
    check_spmm(with_row_lengths(COUNT(lengths), lengths, 170), SMK_CSR, REAL, (smk_spmm_options){.columns = 8});
    assert_string_equal(smk_context_algorithm(context), "row-split");
}

static void rows_that_span_more_of_x_than_the_cache_holds(void **state) {
    (void)state;
    const triplets m = TRIPLETS(3, 4000, {0, 0, 2}, {0, 9, 1}, {0, 3999, -1}, {2, 5, 1});
    check_spmm(m, SMK_CSR, REAL, (smk_spmm_options){.columns = 2052});
}

/* Fractions round, so another order of a sum would show. */
static void a_plan_changes_no_bit(void **state) {
    (void)state;
    for (int trial = 0; trial < 8; trial++) {
        const smk_spmm_options options = {sizeof options, .columns = trial % 2 ? 8 : 36};
        const smk_dtype dtype = trial / 2 % 2 ? SMK_F32 : REAL;
        const triplets m = with_rows_up_to(SMK_SPMV_SLACK + trial / 4);
        const dense x = whole_numbers(m.cols, options.columns, SMK_BY_ROWS);
        for (int64_t i = 0; i < x.rows * x.cols; i++)
            x.at[i] /= (double)(3 + i % 11);
        const int64_t length = m.rows * options.columns;
        smk_matrix *a = upload(m, SMK_CSR, dtype);
        smk_array *arrays[] = {upload_dense(x, dtype), make_array(dtype, length, NULL),
                               make_array(dtype, length, NULL)};
        smk_spmm_plan *plan;
        assert_ok(smk_spmm(0.3, a, arrays[0], 0, arrays[1], &options));
        assert_ok(smk_spmm_plan_create(a, &options, &plan));
        assert_ok(smk_spmm_plan_execute(plan, 0.3, arrays[0], 0, arrays[2]));
        assert_string_equal(smk_context_algorithm(context), trial / 4 ? "row-tiles" : "row-split");
        assert_memory_equal(read_vector(arrays[1]), read_vector(arrays[2]), (size_t)length * sizeof(double));
        smk_spmm_plan_destroy(plan);
        smk_matrix_destroy(a);
        for (size_t i = 0; i < COUNT(arrays); i++)
            smk_array_destroy(arrays[i]);
    }
}

static void a_sum_of_more_than_one_slab(void **state) {
    (void)state;
    check_sddmm(whole_triplets(3, 4, 9, 0), SMK_CSR, REAL, (int64_t)SMK_SDDMM_SLAB + 5, SMK_BY_ROWS);
    check_sddmm(whole_triplets(3, 4, 9, 0), SMK_CSR, REAL, (int64_t)9 * SMK_SDDMM_SLAB, SMK_BY_COLUMNS);
}

static void a_long_row_among_a_million_empty_ones(void **state) {
    (void)state;
    triplets m = with_room(1000000, 300000, 300001);
    for (int64_t col = 0; col < m.cols; col++)
        add_entry(&m, 333333, col, (double)random_below(5) - 2);
    add_entry(&m, m.rows - 1, 0, 1);
    check_spmm(m, SMK_CSR, REAL, (smk_spmm_options){.columns = 2});
    check_sddmm(m, SMK_CSR, REAL, 2, SMK_BY_ROWS);
}

static void nan_reaches_only_its_own_elements(void **state) {
    (void)state;
    const smk_spmm_options options = {sizeof options, .columns = 2};
    smk_matrix *a = upload(TRIPLETS(3, 2, {0, 0, 2}, {2, 1, 1}), SMK_CSR, REAL);
    smk_array *x = upload_vector((double[]){INFINITY, 3, 5, NAN}, 4, REAL);
    smk_array *y = make_array(REAL, 6, NULL);
    assert_ok(smk_spmm(1, a, x, 0, y, &options));
    const double *got = read_vector(y);
    assert_true(got[0] == INFINITY && got[1] == 6 && got[2] == 0 && got[3] == 0 && got[4] == 5 && isnan(got[5]));
    smk_matrix_destroy(a);
    smk_array_destroy(x);
    smk_array_destroy(y);
}

static void a_transposed_vector_product(void **state) {
    (void)state;
    const triplets m = whole_triplets(70, 900, 4000, 1);
    const dense x = whole_numbers(m.rows, 1, SMK_BY_ROWS);
    smk_array *arrays[] = {upload_dense(x, REAL), make_array(REAL, m.cols, NULL), make_array(REAL, m.cols, NULL)};
    for (size_t f = 0; f < COUNT(all_formats); f++) {
        smk_matrix *a = upload(m, all_formats[f], REAL);
        smk_spmv_plan *plan;
        assert_ok(smk_spmv_transposed(1, a, arrays[0], 0, arrays[1]));
        assert_ok(smk_spmv_transposed_plan_create(a, &plan));
        assert_ok(smk_spmv_plan_execute(plan, 1, arrays[0], 0, arrays[2]));
        for (int i = 1; i <= 2; i++) {
            assert_vector(arrays[i], times_vector(transposed(m), x.at), 0);
            assert_ok(smk_array_fill_bytes(arrays[i], 0xFF));
        }
        smk_spmv_plan_destroy(plan);
        smk_matrix_destroy(a);
    }
    for (size_t i = 0; i < COUNT(arrays); i++)
        smk_array_destroy(arrays[i]);
}

static void bad_operands_are_refused(void **state) {
    (void)state;
    const triplets m = TRIPLETS(2, 3, {1, 0, 1}, {0, 0, 1});
    smk_matrix *given[] = {upload(m, SMK_CSR, SMK_F32), upload(m, SMK_COO, SMK_F32), upload(m, SMK_CSR, SMK_I32)};
    smk_array *x = make_array(SMK_F32, 6, NULL);
    smk_array *y = make_array(SMK_F32, 4, NULL);
    smk_spmm_options options = {sizeof options, .columns = 2, .transpose = true};
    smk_spmm_plan *plan;
    assert_status(smk_spmm(1, given[0], x, 0, y, &options), SMK_ERROR_SHAPE, "x has 6 elements, but must have 4");
    assert_status(smk_spmm_plan_create(given[2], &options, &plan), SMK_ERROR_ARGUMENT, "A is i32");
    assert_null(plan);
    options.columns = -1;
    assert_status(smk_spmm(1, given[0], x, 0, y, &options), SMK_ERROR_SHAPE, "-1 columns");
    options.columns = INT64_MAX;
    assert_status(smk_spmm_plan_create(given[0], &options, &plan), SMK_ERROR_OVERFLOW, "limit");
    options.layout = (smk_layout)2;
    assert_status(smk_spmm(1, given[0], x, 0, y, &options), SMK_ERROR_ARGUMENT, "layout 2");

    const smk_sddmm_options sampling = {sizeof sampling, .columns = 2};
    assert_status(smk_sddmm(1, y, x, 0, given[1], &sampling), SMK_ERROR_ARGUMENT, "canonicalize it first");
    assert_status(smk_sddmm(1, y, y, 0, given[0], &sampling), SMK_ERROR_SHAPE, "y has 4 elements, but must have 6");
    assert_status(smk_sddmm(1, NULL, x, 0, given[0], &sampling), SMK_ERROR_ARGUMENT, "x is NULL");
    for (size_t i = 0; i < COUNT(given); i++)
        smk_matrix_destroy(given[i]);
    smk_array_destroy(x);
    smk_array_destroy(y);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        GUARDED_TEST(empty_shapes),
        GUARDED_TEST(every_number_of_columns_in_each_layout),
        GUARDED_TEST(every_format_and_its_transpose),
        GUARDED_TEST(rows_round_every_boundary),
        GUARDED_TEST(short_rows_in_every_shape_of_panel),
        GUARDED_TEST(short_rows_of_a_denser_matrix),
        POOLED_TEST(rows_that_span_more_of_x_than_the_cache_holds),
        TEST(a_plan_changes_no_bit),
        POOLED_TEST(a_sum_of_more_than_one_slab),
        POOLED_TEST(a_long_row_among_a_million_empty_ones),
        TEST(nan_reaches_only_its_own_elements),
        TEST(a_transposed_vector_product),
        TEST(bad_operands_are_refused),
    };
    return RUN_ON_BACKENDS(tests);
}
