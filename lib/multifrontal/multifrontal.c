/* The assembly tree on the device: the records of kernels/multifrontal/records.kernel, and the storage. */
#include "multifrontal/multifrontal.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    uint32_t pivots, size, first, rows;
    uint32_t panel, update, family, children;
} front_record;

typedef struct {
    uint32_t update, size, rows, unused;
} child_record;

enum { RECORD_WORDS = sizeof(child_record) / sizeof(uint32_t) };
_Static_assert(SMK_MOST_CHILDREN == SMK_FRONT_CHILDREN, "the kernels look in every child");

/* At most the words of all families. Each is padded to whole records. */
static int64_t family_words(const smk_fronts *fronts) {
    int64_t words = 0;
    for (const smk_front *child = fronts->front; child < fronts->front + fronts->count; child++)
        words += child->parent >= 0 ? 2 * RECORD_WORDS + fronts->front[child->parent].size : 0;
    return words;
}

/* After the sides: a row of its diagonal block for each row of F, and a zero. */
static int64_t block_elements(const smk_multifrontal *self) {
    return self->is_in_order ? self->n * SMK_FRONT_BLOCK + 1 : 0;
}

int64_t smk_multifrontal_admit(smk_multifrontal *self, const smk_fronts *fronts, const smk_front_layout *layout) {
    smk_context *context = self->context;
    self->n = fronts->n;
    self->sides = self->kind == SMK_FRONT_LU ? 2 : 1;
    self->factor_stride = layout->factor_stride;
    self->update_stride = layout->update_stride;
    const double copies = (double)(self->systems * self->sides), width = (double)smk_dtype_size(self->dtype);
    const double factors = copies * (double)self->factor_stride + (double)block_elements(self);
    const double updates = copies * (double)self->update_stride;
    const double longest = fmax(factors, updates), bytes = width * (factors + updates);
    const smk_device *device = context->device;
    (void)SMK_REQUIRE(
        context, longest <= SMK_MAX_SIZE && family_words(fronts) <= SMK_MAX_SIZE, SMK_ERROR_OVERFLOW,
        "the factors would have %.3g entries and need %.3g more on the way, past the limit of %d for each", factors,
        updates, SMK_MAX_SIZE);
    return SMK_REQUIRE(context, bytes <= device->info.memory_bytes && width * longest <= device->largest_block,
                       SMK_ERROR_NO_MEMORY,
                       "the factors would take %.3g GB, with %.3g in one piece, but the device has %.3g, in pieces of "
                       "up to %.3g",
                       1e-9 * bytes, 1e-9 * width * longest, 1e-9 * (double)device->info.memory_bytes,
                       1e-9 * fmin((double)device->info.memory_bytes, (double)device->largest_block))
               ? (int64_t)bytes
               : 0;
}

/* Both lists of rows ascend, and the parent's holds the child's. */
static void fill_map(const smk_fronts *fronts, const smk_front *child, uint32_t *map) {
    const smk_front *parent = &fronts->front[child->parent];
    const int32_t *own = fronts->rows + child->rows + child->pivots, *theirs = fronts->rows + parent->rows;
    for (int32_t row = 0, i = 0; row < parent->size; row++)
        map[row] = i < child->size - child->pivots && own[i] == theirs[row] ? (uint32_t)i++ : SMK_NONE;
}

/* Children come before their parents. `placed` counts those of each front that have their record. */
static void fill_records(const smk_fronts *fronts, const smk_front_layout *layout, front_record *records,
                         uint8_t *placed, child_record *families) {
    uint32_t family = 0;
    for (int32_t f = 0; f < fronts->count; f++) {
        const smk_front *front = &fronts->front[f];
        const uint32_t children = records[f].children;
        records[f] = (front_record){front->pivots,    front->size,       front->first, front->rows,
                                    layout->panel[f], layout->update[f], family,       children};
        family += children + (uint32_t)smk_groups((int64_t)children * front->size, RECORD_WORDS);
        if (front->parent >= 0)
            records[front->parent].children++;
    }
    for (int32_t f = 0; f < fronts->count; f++) {
        const smk_front *front = &fronts->front[f];
        if (front->parent < 0)
            continue;
        const front_record *parent = &records[front->parent];
        const uint32_t c = placed[front->parent]++;
        families[parent->family + c] =
            (child_record){layout->update[f], front->size - front->pivots, front->rows + front->pivots, 0};
        fill_map(fronts, front, (uint32_t *)&families[parent->family + parent->children] + (size_t)c * parent->size);
    }
}

static void upload_tree(smk_multifrontal *self, const smk_fronts *fronts, const smk_front_layout *layout) {
    smk_context *context = self->context;
    const int64_t count = fronts->count, words = family_words(fronts);
    front_record *records = smk_host_allocate(context, (size_t)count, sizeof *records);
    uint8_t *placed = smk_host_allocate(context, (size_t)count, sizeof *placed);
    child_record *families = smk_host_allocate(context, (size_t)smk_groups(words, RECORD_WORDS), sizeof *families);
    if (records && placed && families)
        fill_records(fronts, layout, records, placed, families);
    self->fronts = smk_new_uploaded(context, SMK_U32, count * (int64_t)(sizeof *records / sizeof(uint32_t)), records);
    self->families = smk_new_uploaded(context, SMK_U32, words, families);
    self->rows = smk_new_uploaded(context, SMK_I32, fronts->row_count, fronts->rows);
    free(records);
    free(placed);
    free(families);
}

void smk_multifrontal_build(smk_multifrontal *self, const smk_fronts *fronts, const smk_front_layout *layout) {
    smk_context *context = self->context;
    self->factors =
        smk_new_array(context, self->dtype, self->systems * self->sides * self->factor_stride + block_elements(self));
    self->updates = smk_new_array(context, self->dtype, self->systems * self->sides * self->update_stride);
    smk_fill(context, self->updates, 0, 0);
    self->pivots = smk_new_array(context, self->dtype, self->systems * self->n);
    self->findings = smk_new_array(context, SMK_U32, self->systems * SMK_FOUND_WORDS);
    self->unsafe = smk_new_filled(context, self->n, 0, 0);
    upload_tree(self, fronts, layout);
    smk_schedule_factorisation(context, fronts, layout, self->sides, &self->factoring);
    smk_schedule_forward(context, fronts, &self->forward);
    smk_schedule_backward(context, fronts, &self->backward);
}

void smk_multifrontal_free(smk_multifrontal *self) {
    smk_forget(self->context, &self->sequence);
    for (size_t i = 0; i < SMK_COUNT(self->substitutions); i++)
        smk_free_substitution(self->context, &self->substitutions[i]);
    SMK_DESTROY_ARRAYS(self->fronts, self->families, self->rows, self->factors, self->updates, self->pivots,
                       self->findings, self->unsafe, self->factoring.tasks, self->forward.tasks, self->backward.tasks);
    free(self->factoring.launch);
    free(self->forward.launch);
    free(self->backward.launch);
    *self = (smk_multifrontal){
        .context = self->context, .kind = self->kind, .dtype = self->dtype, .systems = self->systems};
}

uint32_t smk_multifrontal_target(const smk_fronts *fronts, const smk_front_layout *layout, int32_t i, int32_t j) {
    const int32_t column = i < j ? i : j, row = i < j ? j : i, f = fronts->front_of[column];
    const smk_front *front = &fronts->front[f];
    return (uint32_t)((i < j ? layout->factor_stride : 0) + layout->panel[f] +
                      (int64_t)(column - front->first) * front->size + smk_place_in_front(fronts, front, row));
}

smk_array *smk_multifrontal_locate(const smk_multifrontal *self, uint32_t mode, const smk_array *front_of,
                                   const smk_matrix *pattern, const smk_array *row_places,
                                   const smk_array *column_places) {
    const int64_t entries = pattern->values->length;
    smk_array *places = smk_new_array(self->context, SMK_I32, entries);
    const smk_params_front_locate params = {.fronts = smk_at(self->fronts),
                                            .rows = smk_at(self->rows),
                                            .front_of = smk_at(front_of),
                                            .row_ptr = smk_at(pattern->major),
                                            .columns = smk_at(pattern->minor),
                                            .row_places = smk_at(row_places),
                                            .column_places = smk_at(column_places),
                                            .places = smk_at(places),
                                            .n = (uint32_t)self->n,
                                            .entries = (uint32_t)entries,
                                            .sides = (uint32_t)self->sides,
                                            .factor_stride = (uint32_t)self->factor_stride};
    SMK_LAUNCH(self->context, front_locate, SMK_U32, mode, smk_groups(entries, SMK_THREADS), &params);
    return places;
}

struct smk_front_tree smk_describe_tree(const smk_multifrontal *self, const smk_task_list *list, smk_task_range range) {
    return (struct smk_front_tree){.fronts = smk_at(self->fronts),
                                   .families = smk_at(self->families),
                                   .tasks = smk_at(list->tasks) + (uint64_t)range.first * 4 * sizeof(uint32_t),
                                   .factors = smk_at(self->factors),
                                   .pivots = smk_at(self->pivots),
                                   .task_count = (uint32_t)range.count,
                                   .n = (uint32_t)self->n,
                                   .sides = (uint32_t)self->sides,
                                   .factor_stride = (uint32_t)self->factor_stride,
                                   .is_signed = self->kind == SMK_FRONT_LDLT,
                                   .systems = (uint32_t)self->systems};
}
