/* LU's pivots and patterns, from one factorisation by KLU. Block triangular form is off, so that L U is all of A. */
#include "companion.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include <btf.h>
#include <klu.h>

/* KLU's own default keeps the most sparsity, and leaves the rest to refinement, which takes all of a double's digits.
 */
static const double TOLERANCES[] = {0.001, 0.1, 1};

/* The search for a matching gives up after this many passes over A. A matching ignores the values, so it has to
 * promise this gain to be worth the pivots that will leave it. */
enum { MATCHING_PASSES = 1000, MATCHING_GAIN = 2 };

typedef struct factorisation {
    const smk_request *request;
    int32_t *col_ptr, *rows;
    double *values; /* scaled */
    klu_common common;
    klu_symbolic *symbolic;
    klu_numeric *numeric;
} factorisation;

/* A power of two brings each row's largest entry to between 1 and 2, if the type has such a power. */
static double scale_for(double largest, int most) {
    const int exponent = largest > 0 ? ilogb(largest) : 0;
    return ldexp(1, exponent > most ? -most : exponent < -most ? most : -exponent);
}

/* Leaves the values by columns, scaled. `next` has where each column's next entry goes. */
static smk_status place_rows(factorisation *self, int32_t *next) {
    const smk_request *request = self->request;
    const int most = -ilogb(smk_type_of(request->dtype)->smallest_normal);
    for (int32_t i = 0; i < request->n; i++) {
        double largest = 0;
        for (int32_t k = request->row_ptr[i]; k < request->row_ptr[i + 1]; k++) {
            const double value = smk_get_value(request->dtype, request->values, k);
            if (!isfinite(value))
                return smk_refuse(request->message, SMK_NOT_FINITE, "row %" PRId32 ", column %" PRId32 " is %g", i,
                                  request->cols[k], value);
            largest = fabs(value) > largest ? fabs(value) : largest;
            self->rows[next[request->cols[k]]] = i;
            self->values[next[request->cols[k]]++] = value;
        }
        request->found->row_scale[i] = scale_for(largest, most);
    }
    for (int32_t k = 0; k < request->nnz; k++)
        self->values[k] *= request->found->row_scale[self->rows[k]];
    return SMK_OK;
}

/* Filling a column takes col_ptr[j + 1] from the column's start to its end. */
static smk_status arrange_by_columns(factorisation *self) {
    const smk_request *request = self->request;
    for (int32_t k = 0; k < request->nnz; k++)
        self->col_ptr[request->cols[k] + 2]++;
    for (int32_t j = 0; j < request->n; j++)
        self->col_ptr[j + 2] += self->col_ptr[j + 1];
    return place_rows(self, self->col_ptr + 1);
}

static smk_status explain_failure(const factorisation *self) {
    char *message = self->request->message;
    if (self->common.status == KLU_SINGULAR)
        return smk_refuse(message, SMK_SINGULAR, "the matrix is singular: column %d, counting from 0, has no pivot",
                          (int)self->common.singular_col);
    if (self->common.status == KLU_TOO_LARGE)
        return smk_refuse(message, SMK_ERROR_OVERFLOW, "the factors are too large for 32-bit indices");
    return smk_refuse_for_memory(message);
}

static bool stores_diagonal(const smk_request *request) {
    int32_t found = 0;
    for (int32_t i = 0; i < request->n; i++) {
        for (int32_t k = request->row_ptr[i]; k < request->row_ptr[i + 1]; k++)
            found += request->cols[k] == i;
    }
    return found == request->n;
}

static void renumber(int32_t *indices, int32_t count, const int32_t *new_names) {
    for (int32_t k = 0; k < count; k++)
        indices[k] = new_names[indices[k]];
}

/* KLU orders A + A', which predicts the factors poorly if the pivots cannot lie on the diagonal. So this also orders A
 * with its rows matched to columns, and keeps that if it promises far less work. `work` has room for 7 n. */
static void try_matching(factorisation *self, int32_t *work) {
    const int32_t n = self->request->n;
    int32_t *match = work + 5 * (int64_t)n;
    int32_t *inverse = match + n;
    double effort = 0;
    if (btf_maxtrans(n, n, self->col_ptr, self->rows, MATCHING_PASSES, &effort, match, work) < n)
        return;
    for (int32_t i = 0; i < n; i++)
        inverse[match[i]] = i;
    renumber(self->rows, self->request->nnz, match);
    klu_symbolic *matched = klu_analyze(n, self->col_ptr, self->rows, &self->common);
    renumber(self->rows, self->request->nnz, inverse);
    if (matched && MATCHING_GAIN * matched->est_flops < self->symbolic->est_flops) {
        renumber(matched->P, n, inverse);
        klu_free_symbolic(&self->symbolic, &self->common);
        self->symbolic = matched;
    } else {
        klu_free_symbolic(&matched, &self->common);
    }
}

static smk_status analyse(factorisation *self) {
    const smk_request *request = self->request;
    self->symbolic = klu_analyze(request->n, self->col_ptr, self->rows, &self->common);
    if (!self->symbolic)
        return explain_failure(self);
    if (!stores_diagonal(request)) {
        int32_t *work = smk_allocate(7 * (int64_t)request->n, sizeof *work);
        if (!work)
            return smk_refuse_for_memory(request->message);
        try_matching(self, work);
        free(work);
    }
    return smk_admit(request, self->symbolic->lnz + self->symbolic->unz - request->n, self->symbolic->est_flops / 2);
}

static bool factor(factorisation *self, double tolerance) {
    klu_free_numeric(&self->numeric, &self->common);
    self->common.tol = tolerance;
    self->numeric = klu_factor(self->col_ptr, self->rows, self->values, self->symbolic, &self->common);
    return self->numeric != NULL;
}

/* Stays well under the library's limit of 1 / sqrt(eps), to leave room for the values to drift. */
static bool is_safe(factorisation *self) {
    const double epsilon = smk_type_of(self->request->dtype)->epsilon;
    klu_rgrowth(self->col_ptr, self->rows, self->values, self->symbolic, self->numeric, &self->common);
    return self->common.rgrowth > cbrt(epsilon);
}

static bool choose_pivots(factorisation *self) {
    const double given = self->request->options.pivot_tolerance;
    if (given > 0)
        return factor(self, given);
    const size_t last = sizeof TOLERANCES / sizeof TOLERANCES[0] - 1;
    for (size_t i = smk_type_of(self->request->dtype)->epsilon > DBL_EPSILON; i < last; i++) {
        if (factor(self, TOLERANCES[i]) ? is_safe(self) : self->common.status != KLU_SINGULAR)
            return self->numeric != NULL;
    }
    return factor(self, TOLERANCES[last]);
}

/* KLU extracts a pattern only together with its values. */
static smk_status extract(factorisation *self) {
    smk_found_ordering *found = self->request->found;
    const int64_t lnz = self->numeric->lnz;
    const int64_t unz = self->numeric->unz;
    found->l_rows = smk_allocate(lnz, sizeof(int32_t));
    found->u_rows = smk_allocate(unz, sizeof(int32_t));
    double *values = smk_allocate(lnz + unz, sizeof *values);
    const bool extracted =
        found->l_rows && found->u_rows && values &&
        klu_extract(self->numeric, self->symbolic, found->l_ptr, found->l_rows, values, found->u_ptr, found->u_rows,
                    values + lnz, NULL, NULL, NULL, found->row_perm, found->col_perm, NULL, NULL, &self->common);
    free(values);
    return extracted ? SMK_OK : smk_refuse_for_memory(self->request->message);
}

static smk_status order(factorisation *self) {
    const smk_request *request = self->request;
    smk_status status = arrange_by_columns(self);
    if (status != SMK_OK)
        return status;
    status = analyse(self);
    if (status != SMK_OK)
        return status;
    if (!choose_pivots(self))
        return explain_failure(self);
    klu_flops(self->symbolic, self->numeric, &self->common);
    status = smk_admit(request, (double)self->numeric->lnz + self->numeric->unz - request->n, self->common.flops / 2);
    return status == SMK_OK ? extract(self) : status;
}

smk_status smk_order_by_klu(const smk_request *request) {
    factorisation self = {.request = request,
                          .col_ptr = smk_allocate((int64_t)request->n + 2, sizeof(int32_t)),
                          .rows = smk_allocate(request->nnz, sizeof(int32_t)),
                          .values = smk_allocate(request->nnz, sizeof(double))};
    klu_defaults(&self.common);
    self.common.btf = 0;
    self.common.scale = -1; /* no scaling, and no second check of the indices */
    const smk_status status =
        self.col_ptr && self.rows && self.values ? order(&self) : smk_refuse_for_memory(request->message);
    klu_free_numeric(&self.numeric, &self.common);
    klu_free_symbolic(&self.symbolic, &self.common);
    free(self.col_ptr);
    free(self.rows);
    free(self.values);
    return status;
}
