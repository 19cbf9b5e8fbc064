/* The direct solvers. A routine's kind is an smk_direct_kind, with FRONTS added where the library is to order. */
#include "harness/peers/library/job.h"
#include "sparsemark/suitesparse.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

enum { FRONTS = 1 << 8 };

typedef struct {
    smk_direct_plan *plan;
    smk_array *x;
    smk_direct_report report;
    smk_status solved;
} solver;

static void destroy_solver(void *handle) {
    solver *self = handle;
    smk_direct_plan_destroy(self->plan);
    smk_array_destroy(self->x);
    free(self);
}

static smk_status create_solver(library_job *job) {
    solver *self = job->plan = allocate(1, sizeof *self);
    const smk_array *b = job->operands[DIRECT_B].array;
    self->report.size = sizeof self->report;
    return smk_array_create(job->context, smk_array_dtype(b), smk_array_length(b), NULL, &self->x);
}

/* Fixed pivots have no transposed solve. */
static bool has_fronts(const library_job *job) {
    return job->kind & FRONTS || job->options.transpose;
}

/* Factors past the library's limit are refused beforehand, which is no wrong answer. */
static smk_status analyse_fronts(library_job *job, solver *self) {
    smk_analysis_options options = {.size = sizeof options,
                                    .kind = (smk_direct_kind)(job->kind & ~FRONTS),
                                    .batch = job->options.batch ? job->operands[DIRECT_BATCH].array : NULL};
    smk_status status = smk_direct_plan_analyse(job->operands[DIRECT_A].matrix, &options, &self->plan);
    return status == SMK_ERROR_OVERFLOW ? SMK_ERROR_UNSUPPORTED : status;
}

static smk_status analyse(library_job *job, solver *self, bool from_scratch) {
    if (has_fronts(job)) {
        return analyse_fronts(job, self);
    }
    const smk_peer_data *const *operands = job->problem->operands;
    const smk_matrix *a = job->operands[DIRECT_A].matrix;
    smk_direct_options direct = {.size = sizeof direct, .tier = job->tier};
    if (from_scratch || job->problem->operand_count <= DIRECT_ROW_PERM) {
        smk_suitesparse_options options = {.size = sizeof options, .direct = &direct};
        return smk_suitesparse_plan_create((smk_direct_kind)job->kind, a, &options, &self->plan, job->message);
    }
    smk_ordering ordering = {.size = sizeof ordering,
                             .kind = (smk_direct_kind)job->kind,
                             .n = operands[DIRECT_A]->rows,
                             .row_perm = operands[DIRECT_ROW_PERM]->values,
                             .l_ptr = operands[DIRECT_L]->major,
                             .l_rows = operands[DIRECT_L]->minor};
    double *scales = allocate((size_t)ordering.n, sizeof *scales);
    if (ordering.kind == SMK_LU) {
        for (int64_t i = 0; i < ordering.n; i++) {
            scales[i] = exp2(((const int32_t *)operands[DIRECT_ROW_SCALE]->values)[i]);
        }
        ordering.row_scale = scales;
        ordering.col_perm = operands[DIRECT_COL_PERM]->values;
        ordering.u_ptr = operands[DIRECT_U]->major;
        ordering.u_rows = operands[DIRECT_U]->minor;
    }
    smk_status status = smk_direct_plan_create(a, &ordering, &direct, &self->plan);
    free(scales);
    return status;
}

/* The condition number, times eps, from which the flag SMK_SINGULAR is fair. */
static const double NEARLY_SINGULAR = 1e-3;

/* A sweep gives the reference's condition number. A solution that is fairly flagged as singular is checked like any
 * other, and a type narrower than the reference's is excused for any flag on a matrix that is singular in it. */
static smk_status solve(library_job *job, solver *self) {
    double condition = job->options.condition;
    smk_dtype dtype = smk_array_dtype(self->x);
    double epsilon = host_type(dtype)->epsilon;
    self->solved = (job->options.transpose ? smk_direct_plan_solve_transposed : smk_direct_plan_solve)(
        self->plan, job->operands[DIRECT_B].array, self->x, &self->report);
    if (self->solved < SMK_MISSING_DIAGONAL) {
        return self->solved;
    }
    if (self->solved == SMK_SINGULAR && condition * epsilon >= NEARLY_SINGULAR) {
        return SMK_OK;
    }
    if (epsilon > DBL_EPSILON && condition * epsilon >= 1) {
        snprintf(job->message, SMK_MESSAGE_SIZE, "a condition number of %.2g is past %s, and is flagged as %s",
                 condition, smk_dtype_name(dtype), smk_status_name(self->solved));
        return SMK_ERROR_UNSUPPORTED;
    }
    if (self->report.row >= 0) {
        snprintf(job->message, SMK_MESSAGE_SIZE, "%s broke down at row %" PRId64 ", counting from 1", job->problem->op,
                 self->report.row + 1);
    }
    return self->solved;
}

static smk_status describe_fronts(const solver *self, smk_peer_answer *reply) {
    static const char *const algorithms[] = {
        [SMK_LU] = "multifrontal LU", [SMK_CHOLESKY] = "multifrontal Cholesky", [SMK_LDLT] = "multifrontal LDLT"};
    smk_direct_info info = {.size = sizeof info};
    smk_determinant determinant = {.size = sizeof determinant};
    TRY(smk_direct_plan_info(self->plan, &info));
    reply->algorithm = algorithms[info.kind];
    reply->metric(reply, "own_factor_nnz", (double)info.entries);
    reply->metric(reply, "factor_bytes", (double)info.bytes);
    reply->metric(reply, "perturbed_pivots", (double)self->report.perturbed);
    if (info.kind == SMK_LDLT) {
        TRY(smk_direct_plan_determinant(self->plan, 0, &determinant));
        reply->metric(reply, "negative_eigenvalues", (double)determinant.negative);
    }
    return SMK_OK;
}

static smk_status read_solution(library_job *job, smk_peer_answer *reply) {
    const solver *self = job->plan;
    if (has_fronts(job)) {
        TRY(describe_fronts(self, reply));
    }
    reply->metric(reply, "levels", (double)self->report.levels);
    reply->metric(reply, "timed_out", self->report.timed_out);
    reply->metric(reply, "pivot_growth", self->report.growth);
    reply->metric(reply, "refinements", (double)self->report.refinements);
    reply->metric(reply, "reported_backward_error", self->report.backward_error);
    reply->metric(reply, "flagged_singular", self->solved == SMK_SINGULAR);
    return read_array(self->x, job->problem->operands[DIRECT_B], reply);
}

static smk_status read_unrefined(library_job *job, smk_peer_answer *reply) {
    const solver *self = job->plan;
    smk_array *x = NULL;
    TRY(smk_array_create(job->context, smk_array_dtype(self->x), smk_array_length(self->x), NULL, &x));
    smk_status status = smk_direct_plan_apply(self->plan, job->operands[DIRECT_B].array, x);
    if (status == SMK_OK) {
        status = read_array(x, job->problem->operands[DIRECT_B], reply);
    }
    smk_array_destroy(x);
    return status;
}

static smk_status query_solve(library_job *job, smk_peer_answer *reply) {
    TRY(read_solution(job, reply));
    return read_unrefined(job, reply);
}

static smk_status set_up_factorisation(library_job *job, smk_peer_phase phase) {
    return phase == SMK_PEER_EXECUTE ? SMK_OK : create_solver(job);
}

/* An analysis may leave the factors of its trial. */
static bool is_factored(const solver *self) {
    smk_direct_info info = {.size = sizeof info};
    return smk_direct_plan_info(self->plan, &info) == SMK_OK && info.has_factors;
}

static smk_status call_factorisation(library_job *job, smk_peer_phase phase) {
    solver *self = job->plan;
    if (phase != SMK_PEER_EXECUTE) {
        TRY(analyse(job, self, phase == SMK_PEER_TOTAL));
    }
    if (phase == SMK_PEER_EXECUTE || (phase == SMK_PEER_TOTAL && !is_factored(self))) {
        TRY(smk_direct_plan_refactor(self->plan));
    }
    return phase == SMK_PEER_TOTAL ? solve(job, self) : SMK_OK;
}

/* A refactorisation is checked by solving with it. */
static smk_status query_factorisation(library_job *job, smk_peer_answer *reply) {
    solver *self = job->plan;
    if (job->latest_phase == SMK_PEER_EXECUTE) {
        TRY(solve(job, self));
    }
    TRY(read_solution(job, reply));
    if (job->kind == SMK_CHOLESKY && !has_fronts(job)) {
        int64_t bytes = 0;
        TRY(read_matrix(smk_direct_plan_factors(self->plan), reply, &bytes));
    }
    return read_unrefined(job, reply);
}

/* The first solve analyses the triangles, so it is not one to time. */
static smk_status set_up_solve(library_job *job, smk_peer_phase phase) {
    (void)phase;
    if (!job->plan) {
        TRY(create_solver(job));
        TRY(analyse(job, job->plan, false));
        TRY(call_factorisation(job, SMK_PEER_EXECUTE));
        TRY(solve(job, job->plan));
    }
    return smk_array_fill_bytes(((solver *)job->plan)->x, POISON_BYTE);
}

static smk_status call_solve(library_job *job, smk_peer_phase phase) {
    (void)phase;
    return solve(job, job->plan);
}

static smk_status call_application(library_job *job, smk_peer_phase phase) {
    (void)phase;
    const solver *self = job->plan;
    return smk_direct_plan_apply(self->plan, job->operands[DIRECT_B].array, self->x);
}

static const library_calls application = {set_up_solve, call_application, read_solution, destroy_solver,
                                          .keeps_plan = true};
static const library_calls factorisation = {set_up_factorisation, call_factorisation, query_factorisation,
                                            .destroy_plan = destroy_solver};
static const library_calls solution = {set_up_solve, call_solve, query_solve, destroy_solver, .keeps_plan = true};

const library_routine direct_routines[] = {
    {"lu", &factorisation, SMK_LU},
    {"lu_solve", &solution, SMK_LU},
    {"cholesky", &factorisation, SMK_CHOLESKY},
    {"cholesky_solve", &solution, SMK_CHOLESKY},
    {"lu_unordered", &factorisation, FRONTS | SMK_LU},
    {"lu_solve_unordered", &solution, FRONTS | SMK_LU},
    {"lu_solve_16", &solution, FRONTS | SMK_LU},
    {"lu_apply", &application, FRONTS | SMK_LU},
    {"lu_apply_16", &application, FRONTS | SMK_LU},
    {"lu_batch", &factorisation, FRONTS | SMK_LU},
    {"cholesky_unordered", &factorisation, FRONTS | SMK_CHOLESKY},
    {"cholesky_solve_unordered", &solution, FRONTS | SMK_CHOLESKY},
    {"cholesky_solve_16", &solution, FRONTS | SMK_CHOLESKY},
    {"cholesky_apply", &application, FRONTS | SMK_CHOLESKY},
    {"cholesky_apply_16", &application, FRONTS | SMK_CHOLESKY},
    {"ldlt", &factorisation, FRONTS | SMK_LDLT},
    {"ldlt_solve", &solution, FRONTS | SMK_LDLT},
    {"ldlt_solve_16", &solution, FRONTS | SMK_LDLT},
    {"ldlt_apply", &application, FRONTS | SMK_LDLT},
    {"ldlt_apply_16", &application, FRONTS | SMK_LDLT},
    {"solve", &factorisation, FRONTS | SMK_ANY_KIND},
    {0},
};
