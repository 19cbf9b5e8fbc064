/* From a matrix to its assembly tree: pivots and scales, then an order, then the fronts. */
#include "direct/analysis.h"

#include <math.h>

#include "ordering/ordering.h"

/* Under this many steps, finding a second order costs more than its shallower tree could save. */
enum { DEEP_TREE = 24 };

/* Pivots are delayed while the growth is past this share of its limit, which leaves room for values that change. Each
 * round delays them twice as far, and costs a factorisation. */
#define DELAYING_GROWTH (1.0 / 64)
enum { MOST_ROUNDS = 8 };

/* Cholesky is blind to scale. Only narrower factors need it, for their range. */
static void scale_by_diagonal(smk_direct_analysis *self, const double *diagonal) {
    int32_t *exponents = smk_scratch_filled(self->worker, self->whole->n, 0);
    for (int32_t i = 0; exponents && i < self->whole->n; i++)
        exponents[i] = isnormal(diagonal[i]) ? -ilogb(diagonal[i]) / 2 : 0;
    self->matching.row_exponent = self->matching.column_exponent = exponents;
}

static void choose_pivots(smk_direct_analysis *self) {
    const smk_direct_plan *plan = self->plan;
    const smk_whole *whole = self->whole;
    if (plan->kind == SMK_CHOLESKY && plan->fronts.dtype == plan->values->dtype)
        return;
    double *diagonal = SMK_SCRATCH(self->worker, double, whole->n);
    for (int32_t i = 0; diagonal && i < whole->n; i++)
        diagonal[i] = smk_whole_entry(whole, i, i);
    if (diagonal && plan->kind == SMK_CHOLESKY) {
        scale_by_diagonal(self, diagonal);
        return;
    }
    const int32_t largest = -ilogb(smk_type_of(plan->values->dtype)->smallest_normal);
    smk_match(self->worker, whole->n, whole->row_ptr, whole->columns, whole->values, largest, &self->matching);
    if (plan->kind == SMK_LDLT) {
        int32_t *partner = smk_pair_rows(self->worker, whole->n, diagonal, &self->matching);
        self->partner = self->options->given ? NULL : partner;
        self->matching.column = NULL;
    }
}

/* An order, with fronts that have no rows yet. */
typedef struct {
    smk_analysis order;
    smk_fronts fronts;
    smk_front_layout layout;
} candidate;

static bool find_fronts(const smk_direct_analysis *self, const int32_t *perm, candidate *found) {
    smk_context *context = self->plan->context;
    const bool is_given = self->options->given != NULL;
    const smk_elimination elimination = {is_given ? &found->order.rows : &found->order.graph, &found->order.tree,
                                         is_given ? found->order.tree.order : perm, self->partner};
    if (smk_both_ok(context, self->worker))
        smk_find_fronts(self->worker, &elimination, &found->fronts);
    if (smk_both_ok(context, self->worker))
        smk_lay_out_fronts(self->worker, &found->fronts, &found->layout);
    return smk_both_ok(context, self->worker);
}

/* Minimum degree makes a path of a band matrix's tree, with little work and nothing to do side by side. */
static bool choose_candidate(const smk_direct_analysis *self, candidate *chosen) {
    smk_context *context = self->plan->context;
    const smk_whole *whole = self->whole;
    const smk_order_options options = {.method = self->options->order,
                                       .given = self->options->given,
                                       .match = self->matching.column,
                                       .partner = self->partner};
    int32_t *perm = SMK_SCRATCH(self->worker, int32_t, whole->n);
    if (!smk_both_ok(context, self->worker))
        return false;
    char message[SMK_MESSAGE_SIZE];
    const smk_status status = smk_analyse(self->worker, &(smk_pattern){whole->n, false, whole->row_ptr, whole->columns},
                                          &options, &chosen->order, perm, message);
    if (!SMK_REQUIRE(context, status == SMK_OK, status, "%s", message) || !find_fronts(self, perm, chosen))
        return false;
    if (options.method != SMK_ORDER_DEFAULT || chosen->order.method != SMK_ORDER_MINIMUM_DEGREE ||
        chosen->layout.steps < DEEP_TREE)
        return true;
    candidate dissected = {.order = chosen->order};
    smk_dissect_instead(self->worker, &dissected.order, perm);
    if (!find_fronts(self, perm, &dissected))
        return false;
    if (smk_predicted_seconds(&dissected.layout, self->plan->systems) <
        smk_predicted_seconds(&chosen->layout, self->plan->systems))
        *chosen = dissected;
    return true;
}

static void discard(smk_direct_plan *plan) {
    smk_multifrontal_free(&plan->fronts);
    smk_free_factor_moves(&plan->to_fronts);
    plan->stage = SMK_UNFACTORED;
}

/* Takes the fronts to the device. Until it is known that they fit, nothing is spent on their rows. */
static void build(smk_direct_analysis *self, const smk_graph *graph, int64_t systems) {
    smk_direct_plan *plan = self->plan;
    discard(plan);
    plan->fronts.systems = plan->systems;
    plan->info.bytes = smk_multifrontal_admit(&plan->fronts, &self->fronts, &self->layout);
    plan->info.flops = (double)plan->fronts.sides * self->layout.flops;
    plan->fronts.systems = systems;
    if (smk_ok(plan->context))
        smk_find_front_rows(self->worker, graph, &self->fronts);
    if (!smk_both_ok(plan->context, self->worker))
        return;
    smk_multifrontal_build(&plan->fronts, &self->fronts, &self->layout);
    smk_make_front_moves(self);
}

/* Factors A's own values. Returns the marks of the pivots to delay, or NULL. A breakdown is for a later call to report.
 */
static const uint32_t *find_unsafe_pivots(const smk_direct_analysis *self) {
    smk_direct_plan *plan = self->plan;
    smk_context *context = plan->context;
    if (!smk_ok(context))
        return NULL;
    smk_direct_refactor(plan, self->values);
    smk_direct_judge(plan);
    if (context->status >= SMK_MISSING_DIAGONAL)
        (void)smk_end(context);
    if (!(plan->report.growth > DELAYING_GROWTH * plan->options.growth_limit))
        return NULL;
    uint32_t *unsafe = SMK_SCRATCH(self->worker, uint32_t, plan->n);
    (void)smk_both_ok(context, self->worker);
    smk_download(context, plan->fronts.unsafe, 0, plan->n, unsafe);
    for (int64_t j = 0; smk_ok(context) && j < plan->n; j++)
        if (unsafe[j])
            return unsafe;
    return NULL;
}

static int64_t padded_entries(const smk_fronts *fronts) {
    int64_t entries = 0;
    for (const smk_front *front = fronts->front; front < fronts->front + fronts->count; front++)
        entries += (int64_t)front->pivots * front->size - (int64_t)front->pivots * (front->pivots - 1) / 2;
    return entries;
}

/* Returns the entries that this adds to each side. */
static int64_t delay_pivots(smk_direct_analysis *self, const smk_graph *graph) {
    smk_context *context = self->plan->context;
    const int64_t before = padded_entries(&self->fronts);
    const uint32_t *unsafe;
    for (int round = 0; (unsafe = find_unsafe_pivots(self)) && round < MOST_ROUNDS; round++) {
        smk_delay_pivots(self->worker, unsafe, self->partner, 1 << round, &self->fronts);
        if (smk_both_ok(context, self->worker))
            smk_lay_out_fronts(self->worker, &self->fronts, &self->layout);
        if (smk_both_ok(context, self->worker))
            build(self, graph, 1);
    }
    return smk_max(0, padded_entries(&self->fronts) - before);
}

void smk_analyse_fronts(smk_direct_analysis *self) {
    smk_direct_plan *plan = self->plan;
    candidate chosen;
    choose_pivots(self);
    if (!choose_candidate(self, &chosen))
        return;
    self->fronts = chosen.fronts;
    self->layout = chosen.layout;
    int64_t entries = chosen.order.tree.entries;
    if (plan->kind != SMK_CHOLESKY) {
        build(self, &chosen.order.rows, 1);
        entries += delay_pivots(self, &chosen.order.rows);
    }
    if (smk_ok(plan->context) && (plan->kind == SMK_CHOLESKY || plan->values != self->values))
        build(self, &chosen.order.rows, plan->systems);
    plan->info.kind = plan->kind;
    plan->info.systems = plan->systems;
    plan->info.entries = plan->kind == SMK_LU ? 2 * entries - plan->n : entries;
}
