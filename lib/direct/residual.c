/* r = b - A x, and the backward errors of x: |r| over |A| |x| + |b|, in norm, row by row, and entry by entry. */
#include <math.h>
#include <stdlib.h>

#include "direct/direct.h"
#include "spmv/spmv.h"

/* Up to this many elements, a thread judges one. A thread that takes several is slower, but spares atomics. */
#define FEW_ELEMENTS (1 << 17)

/* Rows of keys, with one in each for every vector. A's entries have only their first. */
enum { NORM_ENTRY, NORM_X, NORM_D, ERRORS, KEY_ROWS = ERRORS + SMK_ERROR_KINDS };

static smk_address key_row(const smk_residual *self, int row) {
    return smk_at(self->keys) + (uint64_t)(row * self->vectors) * sizeof(uint32_t);
}

void smk_residual_open(smk_residual *self, smk_direct_plan *plan, const smk_array *b) {
    smk_context *context = plan->context;
    *self = (smk_residual){.plan = plan, .b = b, .vectors = b->length / plan->n};
    const smk_direct_view *view = smk_direct_view_of(plan);
    smk_direct_refresh_view(plan);
    self->sums = smk_new_array(context, b->dtype, smk_direct_length(plan));
    self->r = smk_new_array(context, b->dtype, b->length);
    self->products = smk_new_array(context, b->dtype, b->length);
    self->keys = smk_new_filled(context, KEY_ROWS * self->vectors, 0, 0);
    self->read = smk_host_allocate(context, (size_t)(KEY_ROWS * self->vectors), sizeof *self->read);
    smk_direct_norm(SMK_NORM_OF_ABS, smk_matrix_values(view->a), NULL, smk_matrix_values(view->magnitudes), 1,
                    self->keys, NORM_ENTRY);
    smk_multiply(view->times_magnitudes, (smk_product){.alpha = 1, .x = smk_at(view->ones), .y = smk_at(self->sums)});
}

void smk_residual_close(smk_residual *self) {
    SMK_DESTROY_ARRAYS(self->sums, self->r, self->products, self->keys);
    free(self->read);
}

static void multiply_each(const smk_residual *self, const smk_spmv_plan *by, smk_product product) {
    smk_multiply_several(by, product, self->vectors / self->plan->systems);
}

static void clear_keys(const smk_residual *self) {
    smk_fill_words(self->plan->context, key_row(self, NORM_X), (KEY_ROWS - NORM_X) * self->vectors, 0, 0);
}

void smk_residual_weigh_terms(const smk_residual *self, const smk_array *x) {
    smk_direct_norm(SMK_NORM_OF_ABS, x, NULL, self->r, self->vectors, self->keys, NORM_X * self->vectors);
    multiply_each(self, smk_direct_view_of(self->plan)->times_magnitudes,
                  (smk_product){.alpha = 1, .x = smk_at(self->r), .y = smk_at(self->products)});
}

/* Waits. */
static void read_errors(const smk_residual *self, const smk_array *b) {
    const int64_t n = self->plan->n;
    const int64_t items = n * self->vectors <= FEW_ELEMENTS ? 1 : SMK_ITEMS;
    const int64_t tiles = smk_groups(n, items * SMK_THREADS);
    const smk_params_direct_error params = {.r = smk_at(self->r),
                                            .products = smk_at(self->products),
                                            .b = smk_at(b),
                                            .sums = smk_at(self->sums),
                                            .x_keys = key_row(self, NORM_X),
                                            .keys = key_row(self, ERRORS),
                                            .size = (uint32_t)n,
                                            .tiles = (uint32_t)tiles,
                                            .vectors = (uint32_t)self->vectors,
                                            .systems = (uint32_t)self->plan->systems,
                                            .items = (uint32_t)items};
    SMK_LAUNCH(self->plan->context, direct_error, self->b->dtype, 0, tiles * self->vectors, &params);
    if (self->read && KEY_ROWS * self->vectors <= SMK_SHORT_WORDS)
        smk_read_words(self->plan->context, self->keys, 0, KEY_ROWS * self->vectors, self->read);
    else
        smk_download(self->plan->context, self->keys, 0, KEY_ROWS * self->vectors, self->read);
}

static long double figure_of(const smk_residual *self, int row, int64_t vector) {
    return smk_direct_value_of(self->b->dtype, self->read[row * self->vectors + vector]);
}

/* The larger of `worst` and a ratio in which 0 / 0 is 0. What is not finite makes it infinite. */
static double worse(double worst, long double above, long double below) {
    if (!isfinite(above) || !isfinite(below))
        return INFINITY;
    return above == 0 ? worst : fmax(worst, (double)(above / below));
}

smk_quality smk_residual_assess(const smk_residual *self, const smk_array *x) {
    smk_residual_weigh_terms(self, x);
    multiply_each(self, smk_direct_view_of(self->plan)->times_a,
                  (smk_product){.alpha = -1, .beta = 1, .x = smk_at(x), .z = smk_at(self->b), .y = smk_at(self->r)});
    read_errors(self, self->b);
    smk_quality found = {0};
    for (int64_t v = 0; smk_ok(self->plan->context) && v < self->vectors; v++) {
        /* Where the row sums overflow, the largest entry stands in for |A|, which can only overstate the error. */
        const int64_t system = v % self->plan->systems;
        const long double sums = figure_of(self, ERRORS + SMK_ERROR_SUMS, v);
        const long double a = isinf(sums) ? figure_of(self, NORM_ENTRY, 0) : sums;
        const smk_quality before = found;
        const long double r = figure_of(self, ERRORS + SMK_ERROR_OF_NORM, v);
        const long double b = figure_of(self, ERRORS + SMK_ERROR_B, v);
        found.of_norm = worse(found.of_norm, r, a * figure_of(self, NORM_X, v) + b);
        found.of_rows = worse(found.of_rows, figure_of(self, ERRORS + SMK_ERROR_OF_ROWS, v), 1);
        found.of_entries = worse(found.of_entries, figure_of(self, ERRORS + SMK_ERROR_OF_ENTRIES, v), 1);
        found.rows_system = found.of_rows > before.of_rows ? system : found.rows_system;
        found.entries_system = found.of_entries > before.of_entries ? system : found.entries_system;
        found.residual = worse(found.residual, r, b);
        found.correction = worse(found.correction, figure_of(self, NORM_D, v), figure_of(self, NORM_X, v));
    }
    /* A key overstates a subnormal norm, and no row's error is below the error in norm. */
    if (isfinite(found.of_norm))
        found.of_norm = fmin(found.of_norm, found.of_rows);
    return found;
}

void smk_residual_correct(const smk_residual *self, const smk_array *x, smk_array *corrected) {
    clear_keys(self);
    smk_direct_apply(self->plan, self->r, self->r);
    smk_direct_norm(SMK_NORM_OF_A, self->r, NULL, NULL, self->vectors, self->keys, NORM_D * self->vectors);
    smk_direct_norm(SMK_NORM_OF_SUM, x, self->r, corrected, self->vectors, self->keys, NORM_X * self->vectors);
}

double smk_residual_largest_ratio(const smk_residual *self, const smk_array *x, int64_t *system) {
    clear_keys(self);
    read_errors(self, x);
    double largest = 0;
    for (int64_t v = 0; smk_ok(self->plan->context) && v < self->vectors; v++)
        if (figure_of(self, ERRORS + SMK_ERROR_OF_ENTRIES, v) > largest) {
            largest = (double)figure_of(self, ERRORS + SMK_ERROR_OF_ENTRIES, v);
            *system = v % self->plan->systems;
        }
    return largest;
}
