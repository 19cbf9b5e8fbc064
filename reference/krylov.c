#include "reference/krylov.h"

#include "reference/triangle.h"

#include <stdlib.h>

/* The disturbed run errs by up to this many roundings in each result. */
static const double ROUNDINGS = 16;

/* The share by which it may stray from the other. One step of BiCGSTAB can magnify a difference many times. */
static const double AGREEMENT[] = {[REF_CG] = 2e-3, [REF_BICGSTAB] = 1e-4, [REF_GMRES] = 2e-3, [REF_MINRES] = 2e-3};

enum { X, B, R, Z, P, Q, T, BASIS };

typedef struct {
    const ref_krylov_problem *problem;
    int64_t n;
    double noise;
    uint64_t draws;
    double *vectors, b_norm;
    double rho, alpha, omega;
    double *triangle, *cosines, *sines, *g, *y; /* GMRES's */
} run;

static double *vector(const run *self, int64_t which) {
    return self->vectors + which * self->n;
}

static double disturbed(run *self, double x) {
    if (self->noise == 0) {
        return x;
    }
    self->draws = self->draws * 6364136223846793005U + 1442695040888963407U;
    x += x * self->noise * (double)(int64_t)self->draws * 0x1p-63;
    return host_round(self->problem->a->dtype, x);
}

/* The disturbed run sums backwards. A long sum rounds by more than the disturbances of its terms, so in one order both
 * runs would make the same error, and agree on what follows from it. */
static double dot(const run *self, const double *u, const double *v) {
    double sum = 0;
    for (int64_t step = 0; step < self->n; step++) {
        int64_t i = self->noise == 0 ? step : self->n - 1 - step;
        sum += u[i] * v[i];
    }
    return sum;
}

/* w = u + c v */
static void add(run *self, double *w, const double *u, double c, const double *v) {
    for (int64_t i = 0; i < self->n; i++) {
        w[i] = disturbed(self, u[i] + c * v[i]);
    }
}

static void scale(run *self, double *w, double c, const double *v) {
    for (int64_t i = 0; i < self->n; i++) {
        w[i] = disturbed(self, c * v[i]);
    }
}

static double row_times(run *self, const host_matrix *a, ref_span span, const double *x) {
    double sum = 0;
    for (int32_t k = span.first; k < span.end; k++) {
        sum += disturbed(self, ref_value(a, k) * x[a->minor[k]]);
    }
    return sum;
}

static void multiply(run *self, double *y, const double *x) {
    for (int64_t i = 0; i < self->n; i++) {
        y[i] = row_times(self, self->problem->a, ref_row(self->problem->a, i), x);
    }
}

static void substitute(run *self, const ref_triangle *t, double *x) {
    for (int64_t step = 0; step < self->n; step++) {
        int64_t i = t->upper ? self->n - 1 - step : step;
        ref_span others = ref_row(&t->matrix, i);
        double pivot = ref_value(&t->matrix, t->upper ? others.first++ : --others.end);
        x[i] = disturbed(self, (x[i] - row_times(self, &t->matrix, others, x)) / pivot);
    }
}

/* Returns z = M^-1 v. */
static double *precondition(run *self, const double *v) {
    const ref_krylov_problem *problem = self->problem;
    double *z = vector(self, Z);
    for (int64_t i = 0; i < self->n; i++) {
        z[i] = problem->jacobi ? disturbed(self, v[i] / ref_value(problem->a, ref_diagonal(problem->a, i))) : v[i];
    }
    if (problem->lower) {
        substitute(self, problem->lower, z);
        substitute(self, problem->upper, z);
    }
    return z;
}

/* r = b - A x. Returns its norm. */
static double take_residual(run *self, double *r, const double *x) {
    multiply(self, r, x);
    add(self, r, vector(self, B), -1, r);
    return sqrt(dot(self, r, r));
}

/* Each method takes iteration k, counting from 0, and returns the iterate, or NULL where it cannot go on. */

static const double *step_cg(run *self, int64_t k) {
    double *x = vector(self, X);
    double *r = vector(self, R);
    double *p = vector(self, P);
    double *q = vector(self, Q);
    const double *z = precondition(self, r);
    double rho = dot(self, r, z);
    add(self, p, z, k ? rho / self->rho : 0, p);
    multiply(self, q, p);
    double curvature = dot(self, p, q);
    add(self, x, x, rho / curvature, p);
    add(self, r, r, -rho / curvature, q);
    self->rho = rho;
    return rho > 0 && curvature > 0 ? x : NULL;
}

/* Conjugate residuals, whose iterates are those of MINRES. */
static const double *step_minres(run *self, int64_t k) {
    double *x = vector(self, X);
    double *r = vector(self, R);
    double *p = vector(self, P);
    double *q = vector(self, Q);
    double *t = vector(self, T);
    const double *z = precondition(self, r);
    multiply(self, t, z);
    double rho = dot(self, z, t);
    add(self, p, z, k ? rho / self->rho : 0, p);
    add(self, q, t, k ? rho / self->rho : 0, q);
    double alpha = rho / dot(self, q, precondition(self, q));
    add(self, x, x, alpha, p);
    add(self, r, r, -alpha, q);
    self->rho = rho;
    return rho != 0 ? x : NULL;
}

static const double *step_bicgstab(run *self, int64_t k) {
    double *x = vector(self, X);
    double *r = vector(self, R);
    double *p = vector(self, P);
    double *v = vector(self, Q);
    double *t = vector(self, T);
    const double *shadow = vector(self, B);
    double rho = dot(self, shadow, r);
    add(self, p, p, -self->omega, v);
    add(self, p, r, k ? rho / self->rho * self->alpha / self->omega : 0, p);
    const double *y = precondition(self, p);
    multiply(self, v, y);
    self->alpha = rho / dot(self, shadow, v);
    add(self, x, x, self->alpha, y);
    add(self, r, r, -self->alpha, v);
    const double *z = precondition(self, r);
    multiply(self, t, z);
    double square = dot(self, t, t);
    self->omega = square > 0 ? dot(self, t, r) / square : 0;
    add(self, x, x, self->omega, z);
    add(self, r, r, -self->omega, t);
    self->rho = rho;
    return rho != 0 ? x : NULL;
}

/* Extends the basis by modified Gram-Schmidt, and the triangle by column j. */
static void extend_basis(run *self, int64_t j) {
    double *h = self->triangle + j * self->problem->restart;
    double *w = vector(self, BASIS + j + 1);
    multiply(self, w, precondition(self, vector(self, BASIS + j)));
    for (int64_t i = 0; i <= j; i++) {
        h[i] = dot(self, w, vector(self, BASIS + i));
        add(self, w, w, -h[i], vector(self, BASIS + i));
    }
    double below = sqrt(dot(self, w, w));
    scale(self, w, 1 / below, w);
    for (int64_t i = 0; i < j; i++) {
        double rotated = self->cosines[i] * h[i] + self->sines[i] * h[i + 1];
        h[i + 1] = self->cosines[i] * h[i + 1] - self->sines[i] * h[i];
        h[i] = rotated;
    }
    double length = hypot(h[j], below);
    self->cosines[j] = h[j] / length;
    self->sines[j] = below / length;
    h[j] = length;
    self->g[j + 1] = -self->sines[j] * self->g[j];
    self->g[j] *= self->cosines[j];
}

static const double *step_gmres(run *self, int64_t k) {
    int64_t restart = self->problem->restart;
    int64_t j = k % restart;
    double *start = vector(self, X);
    double *iterate = vector(self, P);
    if (j == 0) {
        scale(self, start, 1, iterate);
        self->g[0] = take_residual(self, vector(self, R), start);
        scale(self, vector(self, BASIS), 1 / self->g[0], vector(self, R));
    }
    extend_basis(self, j);
    double *sum = vector(self, Q);
    memset(sum, 0, (size_t)self->n * sizeof *sum);
    for (int64_t i = j; i >= 0; i--) {
        double left = self->g[i];
        for (int64_t later = i + 1; later <= j; later++) {
            left -= self->triangle[later * restart + i] * self->y[later];
        }
        self->y[i] = left / self->triangle[i * restart + i];
        add(self, sum, sum, self->y[i], vector(self, BASIS + i));
    }
    add(self, iterate, start, 1, precondition(self, sum));
    return iterate;
}

static int64_t basis_size(const ref_krylov_problem *problem, int64_t limit) {
    return problem->method == REF_GMRES ? (limit < problem->restart ? limit : problem->restart) + 1 : 0;
}

/* `memory` is zeros: the vectors, and then GMRES's small arrays. */
static void start_run(run *self, const ref_krylov_problem *problem, int64_t basis, double noise, double *memory) {
    int64_t m = problem->restart;
    *self = (run){.problem = problem, .n = problem->a->rows, .noise = noise, .vectors = memory};
    self->cosines = vector(self, BASIS + basis);
    self->sines = self->cosines + m + 1;
    self->g = self->sines + m + 1;
    self->y = self->g + m + 1;
    self->triangle = self->y + m + 1;
    double magnitudes = 0;
    for (int64_t i = 0; i < self->n; i++) {
        magnitudes += fabs(ref_value(problem->b, i));
    }
    for (int64_t i = 0; i < self->n; i++) {
        vector(self, R)[i] = vector(self, B)[i] = ref_value(problem->b, i) / magnitudes;
    }
    self->b_norm = sqrt(dot(self, vector(self, B), vector(self, B)));
}

/* The relative residual after iteration k, or NaN. */
static double advance(run *self, int64_t k) {
    static const double *(*const steps[])(run *, int64_t) = {step_cg, step_bicgstab, step_gmres, step_minres};
    const double *x = steps[self->problem->method](self, k);
    return x ? take_residual(self, vector(self, T), x) / self->b_norm : NAN;
}

int64_t ref_krylov_history(const ref_krylov_problem *problem, int64_t limit, double tolerance, double *residuals,
                           bool *converges) {
    int64_t basis = basis_size(problem, limit);
    int64_t length = (BASIS + basis) * problem->a->rows + (problem->restart + 4) * (problem->restart + 1);
    double *memory = calloc(2 * (size_t)length, sizeof *memory);
    if (!memory) {
        return 0;
    }
    run plain;
    run noisy;
    start_run(&plain, problem, basis, 0, memory);
    start_run(&noisy, problem, basis, ROUNDINGS * ref_arithmetic_of(problem->a->dtype, false).unit, memory + length);
    int64_t count = 1;
    residuals[0] = 1;
    double latest = 1;
    for (int64_t k = 0; k < limit && latest >= tolerance; k++) {
        latest = advance(&plain, k);
        double other = count > k ? advance(&noisy, k) : NAN;
        double margin = AGREEMENT[problem->method] * latest;
        /* BiCGSTAB stands still where it is about to break down, and two runs that do so agree only in that. */
        bool stalls = problem->method == REF_BICGSTAB && fabs(latest - residuals[count - 1]) <= margin;
        if ((fabs(latest - other) <= margin && !stalls) || (latest < tolerance && other < tolerance)) {
            residuals[count++] = latest;
        }
    }
    *converges = latest < tolerance;
    free(memory);
    return count;
}
