/* Fronts for a caller's ordering. They take its pivots in order, and their entries are copied to its pattern. */
#include <stdlib.h>

#include "direct/pattern.h"
#include "direct/whole.h"
#include "ordering/ordering.h"
#include "primitives/primitives.h"

/* The rough time of a large GPU for a level of the elimination entry by entry, where rows are short. */
#define SECONDS_A_LEVEL 2.8e-6

typedef struct {
    smk_direct_plan *plan;
    const smk_fixed_layout *given;
    smk_worker *worker;
    smk_analysis order;
    smk_fronts fronts;
    smk_front_layout layout;
} twin;

/* Cholesky's pattern holds all its fill if each row that has a column has that column's parent too. */
static bool is_closed_triangle(const smk_fixed_layout *f, int32_t *seen, int32_t *parent) {
    for (int32_t i = 0; i < f->n; i++) {
        for (int32_t k = f->row_ptr[i + 1] - 1; k >= f->row_ptr[i]; k--) {
            const int32_t j = f->cols[k];
            seen[j] = i;
            parent[j] = parent[j] < 0 && j < i ? i : parent[j];
            if (j < i && seen[parent[j]] != i)
                return false;
        }
    }
    return true;
}

/* LU's does if each row that has a column of L has that row of U too. Once a row of U has met an entry's mirror image,
 * the rest of it lies within a later row, and need not be looked at again (Eisenstat and Liu). */
static bool is_closed_square(const smk_fixed_layout *f, int32_t *seen, int32_t *diagonal, int32_t *end) {
    for (int32_t i = 0; i < f->n; i++) {
        for (int32_t k = f->row_ptr[i]; k < f->row_ptr[i + 1]; k++) {
            seen[f->cols[k]] = i;
            diagonal[i] = f->cols[k] == i ? k : diagonal[i];
        }
        end[i] = f->row_ptr[i + 1];
        for (int32_t k = f->row_ptr[i]; k < diagonal[i]; k++) {
            const int32_t j = f->cols[k], last = end[j];
            for (int32_t u = diagonal[j] + 1; u < last; u++) {
                if (seen[f->cols[u]] != i)
                    return false;
                end[j] = f->cols[u] == i ? u + 1 : end[j];
            }
        }
    }
    return true;
}

/* Otherwise the caller is owed incomplete factors. */
static bool holds_all_fill(const twin *self) {
    const smk_fixed_layout *f = self->given;
    int32_t *seen = smk_scratch_filled(self->worker, f->n, -1), *first = smk_scratch_filled(self->worker, f->n, -1);
    int32_t *second = SMK_SCRATCH(self->worker, int32_t, f->n);
    return smk_both_ok(f->context, self->worker) &&
           (self->plan->kind == SMK_LU ? is_closed_square(f, seen, first, second) : is_closed_triangle(f, seen, first));
}

static bool find_fronts(twin *self) {
    const smk_fixed_layout *f = self->given;
    int32_t *match = SMK_SCRATCH(self->worker, int32_t, f->n), *perm = SMK_SCRATCH(self->worker, int32_t, f->n);
    if (!smk_both_ok(f->context, self->worker))
        return false;
    for (int32_t i = 0; i < f->n; i++)
        match[f->rows.order[i]] = f->columns.order[i];
    const smk_order_options options = {
        .method = SMK_ORDER_GIVEN, .given = f->rows.order, .match = self->plan->kind == SMK_LU ? match : NULL};
    char message[SMK_MESSAGE_SIZE];
    const smk_status status = smk_analyse(self->worker, &(smk_pattern){f->n, false, f->a_ptr, f->a_cols}, &options,
                                          &self->order, perm, message);
    if (!SMK_REQUIRE(f->context, status == SMK_OK, status, "%s", message))
        return false;
    const smk_elimination elimination = {&self->order.rows, &self->order.tree, self->order.tree.order, NULL};
    smk_find_fronts(self->worker, &elimination, &self->fronts);
    if (smk_both_ok(f->context, self->worker))
        smk_lay_out_fronts(self->worker, &self->fronts, &self->layout);
    return smk_both_ok(f->context, self->worker);
}

/* The fronts come on top of the elimination's memory, so they may take only a share of the device's. */
static bool fits(twin *self) {
    smk_context *context = self->plan->context;
    const int64_t bytes = smk_multifrontal_admit(&self->plan->fronts, &self->fronts, &self->layout);
    if (!smk_ok(context)) {
        (void)smk_end(context);
        return false;
    }
    const bool is_modest = bytes + self->plan->info.bytes <= context->device->info.memory_bytes / 4;
    self->plan->info.bytes += is_modest ? bytes : 0;
    return is_modest;
}

static void make_moves(twin *self) {
    smk_direct_plan *plan = self->plan;
    smk_context *context = plan->context;
    const smk_factor_moves *to_pattern = &plan->to_pattern;
    const int32_t n = self->given->n;
    int32_t *position = SMK_SCRATCH(self->worker, int32_t, n);
    if (!smk_both_ok(context, self->worker))
        return;
    for (int32_t i = 0; i < n; i++)
        position[i] = self->given->rows.position[self->fronts.perm[i]];
    smk_array *front_of = smk_new_uploaded(context, SMK_I32, n, self->fronts.front_of);
    smk_array *row_places = smk_new_uploaded(context, SMK_I32, n, self->fronts.place);
    smk_array *in_f = smk_new_uploaded(context, SMK_I32, n, position);
    smk_array *f_places = smk_new_gathered(context, to_pattern->rows.index, row_places);
    smk_array *column_places = smk_new_gathered(context, to_pattern->columns.index, f_places);

    plan->positions =
        smk_multifrontal_locate(&plan->fronts, SMK_LOCATE_FACTORS, front_of, plan->filled, f_places, f_places);
    plan->to_fronts =
        (smk_factor_moves){.entries = {smk_multifrontal_locate(&plan->fronts, SMK_LOCATE_ENTRIES, front_of,
                                                               plan->views[0].a, row_places, column_places),
                                       smk_array_retain(to_pattern->entries.scale)},
                           .rows = {smk_new_gathered(context, in_f, to_pattern->rows.index),
                                    smk_new_gathered(context, in_f, to_pattern->rows.scale)},
                           .columns = {column_places, smk_array_retain(to_pattern->columns.scale)}};
    SMK_DESTROY_ARRAYS(front_of, row_places, in_f, f_places);
}

static int32_t count_levels(const smk_fixed_layout *f) {
    int32_t *level = smk_host_allocate(f->context, (size_t)f->n, sizeof *level);
    int32_t levels = 0;
    for (int32_t i = 0; level && i < f->n; i++) {
        for (int32_t k = f->row_ptr[i]; f->cols[k] < i; k++)
            level[i] = (int32_t)smk_max(level[i], level[f->cols[k]] + 1);
        levels = (int32_t)smk_max(levels, level[i] + 1);
    }
    free(level);
    return levels;
}

/* A caller who chooses a tier or a limit on spins asks for the elimination. */
void smk_add_fixed_fronts(smk_direct_plan *plan, const smk_fixed_layout *layout) {
    smk_context *context = plan->context;
    if (!smk_ok(context) || plan->options.tier != SMK_TIER_DEFAULT || plan->options.spin_limit != 0)
        return;
    const double seconds = SECONDS_A_LEVEL * count_levels(layout);
    if (seconds <= smk_predicted_seconds(&(smk_front_layout){.steps = 2}, 1))
        return;
    twin self = {.plan = plan, .given = layout, .worker = smk_team_create(0, smk_pieces(layout->row_ptr[layout->n]))};
    if (!smk_both_ok(context, self.worker))
        return;
    plan->fronts = (smk_multifrontal){.context = context,
                                      .kind = plan->kind == SMK_LU ? SMK_FRONT_LU : SMK_FRONT_CHOLESKY,
                                      .dtype = plan->values->dtype,
                                      .systems = 1,
                                      .is_in_order = true};
    if (find_fronts(&self) && smk_predicted_seconds(&self.layout, 1) < seconds && holds_all_fill(&self) &&
        fits(&self)) {
        smk_find_front_rows(self.worker, &self.order.rows, &self.fronts);
        if (smk_both_ok(context, self.worker)) {
            smk_multifrontal_build(&plan->fronts, &self.fronts, &self.layout);
            make_moves(&self);
        }
    }
    smk_team_destroy(self.worker);
}
