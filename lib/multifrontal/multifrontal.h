/* Multifrontal factorisation and solves, as steps. device/params/multifrontal.h describes the storage.
 *
 * Time is counted in steps. A front starts when its children have ended, and takes a step for each of its diagonal
 * blocks: one launch factors the blocks of all fronts that are under way, and one updates what follows them. No
 * workgroup waits for another, and every sum has a fixed order. */
#ifndef SMK_MULTIFRONTAL_MULTIFRONTAL_H
#define SMK_MULTIFRONTAL_MULTIFRONTAL_H

#include "core/core.h"
#include "symbolic/fronts.h"

/* layout.c */

/* When each front is factored, and where it is stored. Sizes are in elements, for one side of one system. */
typedef struct smk_front_layout {
    int32_t *start;
    int64_t *panel, *update;
    int32_t steps;
    int64_t factor_stride, update_stride;
    double flops; /* of one side */
} smk_front_layout;

static inline int32_t smk_steps_of(const smk_front *front, int32_t columns_a_step) {
    return front->pivots > 0 ? (front->pivots - 1) / columns_a_step + 1 : 1;
}

/* Gives each front the earliest start after its children's ends. Returns the end of the last. */
int32_t smk_start_after_children(const smk_fronts *fronts, int32_t columns_a_step, int32_t *start);

/* The arrays lie in the worker's scratch. The fronts' sizes may be upper bounds. */
void smk_lay_out_fronts(smk_worker *worker, const smk_fronts *fronts, smk_front_layout *layout);

/* What a large GPU takes to factor, roughly. It only weighs a deep tree against more work. */
double smk_predicted_seconds(const smk_front_layout *layout, int64_t systems);

/* schedule.c */

typedef struct smk_task_range {
    int64_t first, count;
    int64_t trips; /* of a thread in the longest task */
} smk_task_range;

/* Each launch has two adjacent ranges of tasks. The second are those of small fronts, which the kernel can also take in
 * a mode of their own. */
typedef struct smk_task_list {
    smk_array *tasks;
    int64_t launches;
    smk_task_range (*launch)[2];
} smk_task_list;

/* Even launches are of front_factor and odd ones of front_update, but the last is of front_mirror. */
void smk_schedule_factorisation(smk_context *context, const smk_fronts *fronts, const smk_front_layout *layout,
                                int64_t sides, smk_task_list *list);
void smk_schedule_forward(smk_context *context, const smk_fronts *fronts, smk_task_list *list);
void smk_schedule_backward(smk_context *context, const smk_fronts *fronts, smk_task_list *list);

/* A launch's two ranges, where each task has so many workgroups. The first takes over the second's tasks, unless those
 * are the only ones or would fill the device. */
void smk_share_tasks(const smk_context *context, const smk_task_range given[2], int64_t copies,
                     smk_task_range shared[2]);

/* multifrontal.c */

/* The vectors of a solve, and its launches, which hold their addresses. */
typedef struct smk_substitution {
    int64_t vectors;
    smk_array *x, *y, *carried;
    smk_sequence *sequences[2]; /* with F, and with its transpose */
} smk_substitution;

typedef struct smk_multifrontal {
    /* The caller sets these. */
    smk_context *context;
    uint32_t kind; /* a mode of front_factor */
    smk_dtype dtype;
    int64_t systems;
    bool is_in_order; /* one system's pivots are taken as they come, none is replaced, and all entries are kept */

    int64_t n, sides, factor_stride, update_stride;
    smk_array *fronts, *families, *rows;
    smk_array *factors, *updates, *pivots, *findings;
    smk_array *unsafe; /* for each column: whether a factorisation has found its pivot too small for the rows below */
    smk_task_list factoring, forward, backward;
    smk_sequence *sequence;
    smk_substitution substitutions[2]; /* for one vector, and for several */
} smk_multifrontal;

/* Sets the sizes, and refuses factors that the device cannot hold. Returns the bytes that they take. */
int64_t smk_multifrontal_admit(smk_multifrontal *self, const smk_fronts *fronts, const smk_front_layout *layout);

/* Makes the rest, from fronts that have their rows. Waits. */
void smk_multifrontal_build(smk_multifrontal *self, const smk_fronts *fronts, const smk_front_layout *layout);

/* Keeps only what the caller set. */
void smk_multifrontal_free(smk_multifrontal *self);

/* Where entry (i, j) of F lies among the factors. A symmetric matrix has only those with i >= j. */
uint32_t smk_multifrontal_target(const smk_fronts *fronts, const smk_front_layout *layout, int32_t i, int32_t j);

/* The places among the factors of a CSR pattern's entries, as device/params/multifrontal.h has them for front_locate.
 */
smk_array *smk_multifrontal_locate(const smk_multifrontal *self, uint32_t mode, const smk_array *front_of,
                                   const smk_matrix *pattern, const smk_array *row_places,
                                   const smk_array *column_places);

struct smk_front_tree smk_describe_tree(const smk_multifrontal *self, const smk_task_list *list, smk_task_range range);

/* factor.c */

/* Enqueues the factorisation of the F whose entry at targets[k] is scales[k] * values[k], for each system. The values
 * and scales are of the factors' type, or of f64. */
void smk_multifrontal_factor(smk_multifrontal *self, const smk_array *values, const smk_array *targets,
                             const smk_array *scales);

/* substitute.c */

/* The place for solving with some of `vectors` at a time, or NULL. */
smk_substitution *smk_prepare_substitution(smk_multifrontal *self, int64_t vectors);
void smk_free_substitution(smk_context *context, smk_substitution *substitution);

/* Enqueues x = F^-1 x, or the same with the transpose. */
void smk_substitute(const smk_multifrontal *self, smk_substitution *substitution, bool transposed);

#endif
