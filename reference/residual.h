/* How nearly A X = B holds, for a CSR matrix and dense X and B of floats. Residuals are formed in long double.
 * docs/checks.md derives the bounds. */
#ifndef REFERENCE_RESIDUAL_H
#define REFERENCE_RESIDUAL_H

#include "reference/compare.h"

#include <math.h>

/* The arithmetic that a result was computed in. */
typedef struct {
    double unit;           /* the relative error of one rounding, with that of the check's own long double */
    long double underflow; /* the absolute error of one rounding. As a subnormal double it would be slow to load */
    double flushed;        /* an operand below this may count as zero */
    double largest;
} ref_arithmetic;

ref_arithmetic ref_arithmetic_of(int dtype, bool flushes_subnormals);

/* The relative error of `terms` products, summed in any order and then divided, with or without fused operations. */
static inline double ref_rounding_bound(const ref_arithmetic *arithmetic, int64_t terms) {
    return (double)(terms + 3) * arithmetic->unit;
}

/* A sum of products, and what its rounding error depends on. It starts as zeros. */
typedef struct {
    long double value;     /* of the products of finite factors */
    long double magnitude; /* the sum of their magnitudes */
    long double droppable; /* the same, of those with a factor that may count as zero */
    double nonfinite;      /* the sum of the other products, so 0 if there are none */
    int64_t terms;
} ref_sum;

static inline void ref_sum_add(ref_sum *sum, const ref_arithmetic *arithmetic, double left, double right) {
    sum->terms++;
    if (!isfinite(left) || !isfinite(right)) {
        sum->nonfinite += left * right;
        return;
    }
    long double product = (long double)left * right;
    sum->value += product;
    sum->magnitude += fabsl(product);
    if (fabs(left) < arithmetic->flushed || fabs(right) < arithmetic->flushed) {
        sum->droppable += fabsl(product);
    }
}

static inline long double ref_sum_value(const ref_sum *sum) {
    return sum->nonfinite == 0 ? sum->value : sum->nonfinite;
}

/* How far from zero rounding can leave a residual `sum`, one of whose factors was found by dividing by `divisor`. */
static inline long double ref_sum_bound(const ref_sum *sum, const ref_arithmetic *arithmetic, double divisor) {
    return ref_rounding_bound(arithmetic, sum->terms) * sum->magnitude + sum->droppable +
           2 * arithmetic->underflow * ((long double)sum->terms + fabs(divisor));
}

/* The place that uses most of its bound. It starts as zeros. */
typedef struct {
    double share;            /* the residual over its bound; more than 1 fails */
    double error, tolerance; /* the residual and its bound, both over the magnitude */
    int64_t row, col;
} ref_worst;

/* A residual that is NaN counts as infinite. */
void ref_worst_note(ref_worst *worst, long double residual, long double bound, long double magnitude, int64_t row,
                    int64_t col);

/* Of equals the first place stays, so the outcome does not depend on the threads. */
void ref_worst_merge(ref_worst *worst, const ref_worst *other);
#pragma omp declare reduction(worst:ref_worst : ref_worst_merge(&omp_out, &omp_in))

/* `what` names the equation in a failure's reason. */
ref_verdict ref_worst_verdict(const ref_worst *worst, const char *what);

/* A failure with an infinite error. */
__attribute__((format(printf, 1, 2))) ref_verdict ref_refusal(const char *format, ...);

/* Neither a pass nor a failure: `measured`, with the reason why the checks cannot tell. A failure stays as it is. */
__attribute__((format(printf, 2, 3))) ref_verdict ref_undecided(ref_verdict measured, const char *format, ...);

/* Passes a dense result of this type and shape. */
ref_verdict ref_check_dense(const host_matrix *actual, int dtype, int64_t rows, int64_t cols);

/* Whether each finite value lies within its radius of the expected one. `expected` and `actual` have one shape and
 * pattern, and a radius that is not finite allows anything. */
ref_verdict ref_check_agreement(const host_matrix *expected, const double *radius, const host_matrix *actual);

/* The values whose radius reaches the largest finite one, so that agreement says nothing of them. */
int64_t ref_count_unbounded(const host_matrix *expected, const double *radius);

/* The largest magnitude. It is infinite if a value is NaN. */
double ref_largest(const host_matrix *data);

/* Each is the largest over the columns, with R = B - A X. They are infinite where R is not finite, and 0/0 is 0. */
typedef struct {
    double componentwise; /* max |r_i| / (|A| |x| + |b|)_i */
    double normwise;      /* |r| / (|A| |x| + |b|), in the infinity norm */
    double relative;      /* |r| / |b|, in the 2-norm, with what the check's own rounding may hide */
    double rowwise;       /* normwise, with each row of A and b by itself, so that no large row hides the others */
} ref_backward_error;

ref_backward_error ref_measure_residual(const host_matrix *a, const host_matrix *x, const host_matrix *b);

#endif
