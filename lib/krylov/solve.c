/* What the methods share: cycles of iterations, each between two true residuals, and the host's looks at them. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "krylov/krylov.h"

/* The iterations between two of the host's looks. The device runs one batch while the host looks at the one before. A
 * longer batch spares submissions, and wastes more past the end: its launches, and any solves with factors. */
enum { BATCH = 4, BATCH_WITH_FACTORS = 1, SCALAR_WORDS = 2 * SMK_KRYLOV_SCALARS };
_Static_assert(BATCH < SMK_KRYLOV_RING, "the history must hold a batch");
_Static_assert((int)SCALAR_WORDS <= SMK_PARCEL_WORDS, "the scalars must fit a parcel");

/* The host's copy of where a solve stands. */
typedef struct progress {
    smk_krylov_report *report;
    uint32_t stop;
    double b_norm;
} progress;

/* Waits for the scalars that were sent. */
static void look(smk_krylov_plan *plan, progress *seen) {
    smk_krylov_report *report = seen->report;
    double scalars[SMK_KRYLOV_SCALARS];
    uint32_t words[SCALAR_WORDS];
    smk_receive_parcel(plan->context, SCALAR_WORDS, words);
    if (!smk_ok(plan->context))
        return;
    memcpy(scalars, words, sizeof scalars);
    const int64_t iterations = (int64_t)scalars[SMK_KRYLOV_ITERATIONS];
    memcpy(&seen->stop, &scalars[SMK_KRYLOV_STOP], sizeof seen->stop);
    seen->b_norm = scalars[SMK_KRYLOV_B_NORM];
    for (int64_t k = smk_min(report->iterations + 1, iterations); k <= iterations; k++) {
        report->residual = seen->b_norm == 0 ? 0 : scalars[SMK_KRYLOV_HISTORY + k % SMK_KRYLOV_RING];
        if (report->history && k < report->history_length)
            report->history[k] = report->residual;
    }
    report->iterations = iterations;
}

/* r = b - A x, scaled. Waits. */
static void take_true_residual(smk_krylov_plan *plan, smk_address b, progress *seen) {
    smk_multiply(plan->product, (smk_product){.alpha = -1, .x = plan->x, .beta = 1, .z = b, .y = plan->r});
    SMK_VECTORS(plan, krylov_scale, .coefficients = smk_scalar_at(plan, SMK_KRYLOV_SCALE), .w = plan->r, .u = b,
                .z = smk_z(plan));
    SMK_SCALARS(plan, START);
    smk_send_parcel(plan->context, plan->scalars, SCALAR_WORDS);
    look(plan, seen);
}

/* The batch that starts at iteration `first` of a cycle of `length`, which may be none. */
static void enqueue_batch(smk_krylov_plan *plan, int64_t first, int64_t batch, int64_t length) {
    for (int64_t k = first; k < smk_min(first + batch, length); k++)
        plan->method->iterate(plan, k);
}

/* Iterates until the device stops or the cycle is full, and brings x up to date. */
static void run_cycle(smk_krylov_plan *plan, progress *seen) {
    const smk_krylov_report *report = seen->report;
    const int64_t first = report->iterations;
    const int64_t length = smk_min(plan->cycle, plan->options.max_iterations - first);
    const int64_t batch = plan->factors ? BATCH_WITH_FACTORS : BATCH;
    plan->skip = smk_scalar_at(plan, SMK_KRYLOV_STOP);
    if (plan->method->begin)
        plan->method->begin(plan);
    enqueue_batch(plan, 0, batch, length);
    for (int64_t done = 0; done < length && seen->stop == SMK_STOP_RUNNING && smk_ok(plan->context); done += batch) {
        smk_send_parcel(plan->context, plan->scalars, SCALAR_WORDS);
        enqueue_batch(plan, done + batch, batch, length);
        look(plan, seen);
    }
    plan->skip = 0;
    if (plan->method->finish && report->iterations > first)
        plan->method->finish(plan, report->iterations - first);
}

static void give_up(smk_krylov_plan *plan, const smk_krylov_report *report, smk_status status, const char *cause) {
    smk_fail(plan->context, status, "%s %s: after %" PRId64 " iteration%s the relative residual is %.3g, not %.3g",
             plan->method->name, cause, report->iterations, report->iterations == 1 ? "" : "s", report->residual,
             plan->options.tolerance);
}

/* Fails unless another cycle is worth running, after one that began at `before` and ended with `stop`. */
static void judge_cycle(smk_krylov_plan *plan, const smk_krylov_report *before, const smk_krylov_report *now,
                        uint32_t stop) {
    /* BiCGSTAB's residual rises and falls, so after a breakdown it starts again for as long as it can take a step. */
    const bool may_rise = stop == SMK_STOP_BREAKDOWN && !plan->method->has_basis;
    const bool stalled = now->iterations == before->iterations || (now->residual >= before->residual && !may_rise);
    if (!isfinite(now->residual) || stop == SMK_STOP_NOT_FINITE)
        give_up(plan, now, SMK_NOT_FINITE, "met an infinity or a NaN");
    else if (stop == SMK_STOP_INDEFINITE)
        give_up(plan, now, SMK_NOT_POSITIVE_DEFINITE, "needs a positive definite matrix and preconditioner");
    else if (now->iterations >= plan->options.max_iterations)
        give_up(plan, now, SMK_NOT_CONVERGED, "ran out of iterations");
    else if (stalled && stop == SMK_STOP_BREAKDOWN)
        give_up(plan, now, SMK_BREAKDOWN, "broke down");
    else if (stalled)
        give_up(plan, now, SMK_NOT_CONVERGED, "stagnated");
}

void smk_iterate(smk_krylov_plan *plan, const smk_array *b, smk_array *x, smk_krylov_report *report) {
    progress seen = {.report = report};
    plan->x = smk_at(x);
    smk_launch_vectors(plan, smk_kernel_krylov_dot, SMK_DOT_MAGNITUDES, 1, (smk_vector_step){.u = smk_at(b)});
    SMK_SCALARS(plan, SCALE);
    take_true_residual(plan, smk_at(b), &seen);
    if (seen.b_norm == 0)
        smk_fill(plan->context, x, 0, 0);
    if (!isfinite(report->residual))
        smk_fail(plan->context, SMK_NOT_FINITE, "b - A x has an infinity or a NaN before the first iteration");

    while (smk_ok(plan->context) && report->residual > plan->options.tolerance) {
        const smk_krylov_report before = *report;
        run_cycle(plan, &seen);
        const uint32_t stop = seen.stop;
        take_true_residual(plan, smk_at(b), &seen);
        if (!(report->residual <= plan->options.tolerance))
            judge_cycle(plan, &before, report, stop);
    }
}
