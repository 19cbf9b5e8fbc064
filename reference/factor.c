#include "reference/factor.h"

#include "reference/triangle.h"

#include <stdlib.h>

/* Threads pay where a level has this many entries on average. */
enum { PARALLEL_LEVEL_ENTRIES = 1000 };

/* The parts of rows i and k in which entry p = (i, k) of L looks for common columns. `pivot` is row k's diagonal. */
static void parts_for(ref_factor_kind kind, const host_matrix *a, int64_t i, int32_t p, int32_t pivot, ref_span *own,
                      ref_span *other) {
    *own = ref_row(a, i);
    *other = ref_row(a, a->minor[p]);
    if (kind == REF_ILU0) {
        own->first = p + 1;
        other->first = pivot + 1;
    } else {
        own->end = p;
        other->end = pivot;
    }
}

int64_t ref_factor_work(ref_factor_kind kind, const host_matrix *a) {
    int64_t work = 0;
#pragma omp parallel for schedule(dynamic, 1024) reduction(+ : work) if (a->nnz > REF_PARALLEL_MIN)
    for (int64_t i = 0; i < a->rows; i++) {
        ref_span lower = ref_strict_part(a, i, false);
        for (int32_t p = lower.first; p < lower.end; p++) {
            ref_span own;
            ref_span other;
            parts_for(kind, a, i, p, ref_strict_part(a, a->minor[p], false).end, &own, &other);
            int32_t own_length = own.end - own.first;
            int32_t other_length = other.end - other.first;
            work += 1 + (own_length < other_length ? own_length : other_length);
        }
    }
    return work;
}

/* Each entry of L takes a division or a square root, and each update a multiplication and a subtraction. */
int64_t ref_factor_flops(ref_factor_kind kind, const host_matrix *factors) {
    int64_t flops = kind == REF_IC0 ? 2 * factors->nnz - factors->rows : 0; /* on IC(0)'s diagonal */
#pragma omp parallel for schedule(dynamic, 256) reduction(+ : flops) if (factors->nnz > REF_PARALLEL_MIN)
    for (int64_t i = 0; i < factors->rows; i++) {
        ref_span lower = ref_strict_part(factors, i, false);
        for (int32_t p = lower.first; p < lower.end; p++) {
            ref_span own;
            ref_span other;
            parts_for(kind, factors, i, p, ref_diagonal(factors, factors->minor[p]), &own, &other);
            for (flops++; ref_seek_common(factors, &own, factors, &other); own.first++, other.first++) {
                flops += 2;
            }
        }
    }
    return flops;
}

/* One pass over the steps of elimination, which computes either the values or, from finished values, their radii. */
typedef struct {
    ref_factor_kind kind;
    host_matrix *factors;
    int64_t rows;      /* those before the first missing diagonal */
    int32_t *diagonal; /* of each of them */
    ref_arithmetic arithmetic;
    double *radius;
    bool met_subnormals;
} elimination;

/* A double holds over twice the digits of a float, so rounding through it equals one operation on floats. */
static double rounded(elimination *self, double value) {
    if (value != 0 && fabs(value) < self->arithmetic.flushed) {
#pragma omp atomic write
        self->met_subnormals = true;
    }
    return host_round(self->factors->dtype, value);
}

static double value_of(elimination *self, int32_t k) {
    return rounded(self, ref_value(self->factors, k));
}

/* Both implementations round, in a sum of no more terms than the row has. Its other terms are at most twice the
 * magnitude of this one and the rest. */
static double rounding_of(const elimination *self, int64_t i, double magnitude) {
    ref_span row = ref_row(self->factors, i);
    return 4 * (ref_rounding_bound(&self->arithmetic, row.end - row.first) * magnitude +
                (double)self->arithmetic.underflow);
}

/* f[target] -= f[left] f[right], in row i. */
static void subtract(elimination *self, int64_t i, int32_t target, int32_t left, int32_t right) {
    double l = value_of(self, left);
    double u = value_of(self, right);
    if (!self->radius) {
        ref_set_value(self->factors, target, rounded(self, value_of(self, target) - rounded(self, l * u)));
        return;
    }
    double *radius = self->radius;
    double inherited = fabs(l) * radius[right] + radius[left] * (fabs(u) + radius[right]);
    radius[target] += inherited + rounding_of(self, i, fabs(l * u) + inherited);
}

/* Divides an entry of L by f[pivot]. With `pivot` as the target it takes the square root, and with -1 it only ends an
 * entry of U. */
static void finish(elimination *self, int64_t i, int32_t target, int32_t pivot) {
    double value = value_of(self, target);
    double divisor = pivot < 0 ? 1 : value_of(self, pivot);
    if (!self->radius) {
        ref_set_value(self->factors, target, rounded(self, pivot == target ? sqrt(value) : value / divisor));
        return;
    }
    double *radius = self->radius;
    double divisor_radius = pivot < 0 || pivot == target ? 0 : radius[pivot];
    double inherited = radius[target] + fabs(value) * divisor_radius;
    double spread = inherited + rounding_of(self, i, fabs(value * divisor) + inherited);
    double least_divisor = fabs(divisor) - divisor_radius;
    radius[target] = least_divisor > 0 ? spread / least_divisor + 2 * (double)self->arithmetic.underflow : INFINITY;
}

static void eliminate_row(elimination *self, int64_t i) {
    const host_matrix *f = self->factors;
    int32_t diagonal = self->diagonal[i];
    for (int32_t p = f->major[i]; p < diagonal; p++) {
        int32_t pivot = self->diagonal[f->minor[p]];
        ref_span own;
        ref_span other;
        parts_for(self->kind, f, i, p, pivot, &own, &other);
        if (self->kind == REF_ILU0) {
            finish(self, i, p, pivot);
            for (; ref_seek_common(f, &own, f, &other); own.first++, other.first++) {
                subtract(self, i, own.first, p, other.first);
            }
        } else {
            for (; ref_seek_common(f, &own, f, &other); own.first++, other.first++) {
                subtract(self, i, p, own.first, other.first);
            }
            finish(self, i, p, pivot);
            subtract(self, i, diagonal, p, p);
        }
    }
    for (int32_t p = diagonal; p < f->major[i + 1]; p++) {
        finish(self, i, p, self->kind == REF_IC0 ? diagonal : -1);
    }
}

static void eliminate_by_level(elimination *self, const ref_schedule *schedule) {
    const int32_t *level_ptr = schedule->level_ptr.values;
    const int32_t *level_rows = schedule->level_rows.values;
#pragma omp parallel
    for (int64_t level = 0; level < ref_level_count(schedule); level++) {
#pragma omp for
        for (int32_t k = level_ptr[level]; k < level_ptr[level + 1]; k++) {
            if (level_rows[k] < self->rows) {
                eliminate_row(self, level_rows[k]);
            }
        }
    }
}

static bool eliminate(elimination *self, const ref_schedule *schedule) {
    const host_matrix *f = self->factors;
    int64_t missing = ref_first_bad_diagonal(f, 0);
    self->rows = missing < 0 ? f->rows : missing;
    self->arithmetic = ref_arithmetic_of(f->dtype, true);
    self->diagonal = calloc((size_t)self->rows + 1, sizeof *self->diagonal);
    if (!self->diagonal) {
        return false;
    }
#pragma omp parallel for if (f->nnz > REF_PARALLEL_MIN)
    for (int64_t i = 0; i < self->rows; i++) {
        self->diagonal[i] = ref_diagonal(f, i);
    }
    if (f->nnz > REF_PARALLEL_MIN && f->nnz > PARALLEL_LEVEL_ENTRIES * ref_level_count(schedule)) {
        eliminate_by_level(self, schedule);
    } else {
        for (int64_t i = 0; i < self->rows; i++) {
            eliminate_row(self, i);
        }
    }
    free(self->diagonal);
    return true;
}

static bool copy_input(ref_factor_kind kind, const host_matrix *a, host_matrix *copy) {
    if (kind == REF_IC0) {
        return ref_copy_triangle(a, false, false, a->dtype, copy);
    }
    if (!ref_data_create(SMK_CSR, a->dtype, a->rows, a->cols, a->nnz, copy)) {
        return false;
    }
    ref_data_copy(copy, a);
    return true;
}

bool ref_factor(ref_factor_kind kind, const host_matrix *a, const ref_schedule *schedule, ref_factors *factors) {
    *factors = (ref_factors){0};
    elimination pass = {.kind = kind, .factors = &factors->matrix};
    if (!copy_input(kind, a, &factors->matrix) || !eliminate(&pass, schedule)) {
        host_matrix_free(&factors->matrix);
        return false;
    }
    factors->breakdown_row = ref_first_breakdown(kind, &factors->matrix);
    factors->met_subnormals = pass.met_subnormals;
    return true;
}

int64_t ref_first_breakdown(ref_factor_kind kind, const host_matrix *factors) {
    int64_t first = factors->rows;
#pragma omp parallel for reduction(min : first) if (factors->nnz > REF_PARALLEL_MIN)
    for (int64_t i = 0; i < factors->rows; i++) {
        int32_t diagonal = ref_diagonal(factors, i);
        double pivot = diagonal < 0 ? 0 : ref_value(factors, diagonal);
        bool sound = kind == REF_IC0 ? pivot > 0 : pivot != 0;
        for (int32_t k = factors->major[i]; k < factors->major[i + 1]; k++) {
            sound = sound && isfinite(ref_value(factors, k));
        }
        first = sound || first < i ? first : i;
    }
    return first < factors->rows ? first : -1;
}

double *ref_factor_radii(ref_factor_kind kind, const host_matrix *factors, const ref_schedule *schedule) {
    host_matrix view = *factors;
    elimination pass = {.kind = kind, .factors = &view, .radius = calloc((size_t)view.nnz + 1, sizeof(double))};
    if (pass.radius && !eliminate(&pass, schedule)) {
        free(pass.radius);
        return NULL;
    }
    return pass.radius;
}

bool ref_split_factors(ref_factor_kind kind, const host_matrix *factors, ref_triangle *lower, ref_triangle *upper) {
    *lower = (ref_triangle){.upper = false};
    *upper = (ref_triangle){.upper = true};
    return ref_copy_triangle(factors, false, kind == REF_ILU0, SMK_F64, &lower->matrix) &&
           (kind == REF_ILU0 ? ref_copy_triangle(factors, true, false, SMK_F64, &upper->matrix)
                             : ref_transpose_square(&lower->matrix, &upper->matrix));
}

/* Row j of `columns` is column j of U. A row of the factors is the start of A's, or all of it. */
static ref_worst worst_product(const host_matrix *a, const host_matrix *pattern, const host_matrix *lower,
                               const host_matrix *columns, const ref_arithmetic *arithmetic) {
    ref_worst worst = {0};
#pragma omp parallel for schedule(dynamic, 256) reduction(worst : worst) if (a->nnz > REF_PARALLEL_MIN)
    for (int64_t i = 0; i < a->rows; i++) {
        int32_t end = a->major[i] + (pattern->major[i + 1] - pattern->major[i]);
        for (int32_t k = a->major[i]; k < end; k++) {
            int32_t j = a->minor[k];
            ref_span row = ref_row(lower, i);
            ref_span column = ref_row(columns, j);
            double divisor = j <= i ? ref_value(columns, column.end - 1) : 0;
            ref_sum sum = {0};
            ref_sum_add(&sum, arithmetic, -1, ref_value(a, k));
            for (; ref_seek_common(lower, &row, columns, &column); row.first++, column.first++) {
                ref_sum_add(&sum, arithmetic, ref_value(lower, row.first), ref_value(columns, column.first));
            }
            ref_worst_note(&worst, ref_sum_value(&sum), ref_sum_bound(&sum, arithmetic, divisor), sum.magnitude, i, j);
        }
    }
    return worst;
}

ref_verdict ref_check_product(ref_factor_kind kind, const host_matrix *a, const host_matrix *factors,
                              const ref_arithmetic *arithmetic) {
    if (kind == REF_IC0) {
        ref_worst worst = worst_product(a, factors, factors, factors, arithmetic);
        return ref_worst_verdict(&worst, "L L' = A");
    }
    ref_triangle lower;
    ref_triangle upper;
    host_matrix columns = {0};
    ref_verdict verdict = ref_refusal("out of host memory in the check");
    if (ref_split_factors(kind, factors, &lower, &upper) && ref_transpose_square(&upper.matrix, &columns)) {
        ref_worst worst = worst_product(a, factors, &lower.matrix, &columns, arithmetic);
        verdict = ref_worst_verdict(&worst, "L U = A");
    }
    host_matrix_free(&lower.matrix);
    host_matrix_free(&upper.matrix);
    host_matrix_free(&columns);
    return verdict;
}
