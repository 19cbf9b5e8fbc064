/* The assignment of least cost by shortest augmenting paths (Duff and Koster), where an entry costs -log2 |a|. The dual
 * variables u and v keep cost - u[i] - v[j] at 0 on the matching and at least 0 elsewhere, so they are the scales. */
#include "symbolic/matching.h"

#include <math.h>

/* A reduced cost up to this is zero but for rounding. */
#define TIGHT 1e-10

typedef struct {
    int32_t n;
    const int32_t *ptr, *index;
    double *cost, *u, *v;
    int32_t *column, *row; /* the matching, both ways, with -1 for none */

    /* Of the search under way, for each column. */
    double *distance;
    int32_t *from;  /* the row that it was reached from */
    int32_t *place; /* in the heap, or one of the states below */
    int32_t *heap, *reached;
    int32_t heap_size, reached_count;
} assignment;

/* A search that fails has reached only columns from which no later one can succeed. */
enum { UNREACHED = -1, SETTLED = -2, DEAD_END = -3 };

static double reduced_cost(const assignment *self, int32_t i, int32_t k) {
    return self->cost[k] - self->u[i] - self->v[self->index[k]];
}

/* No cost is a NaN, which spares a call of fmin for each entry. */
static double lesser(double a, double b) {
    return a < b ? a : b;
}

/* Scales each row, and then each column, to a largest entry of 1. */
static void equilibrate(const assignment *self) {
    for (int32_t j = 0; j < self->n; j++)
        self->v[j] = INFINITY;
    for (int32_t i = 0; i < self->n; i++) {
        double least = INFINITY;
        for (int32_t k = self->ptr[i]; k < self->ptr[i + 1]; k++)
            least = lesser(least, self->cost[k]);
        self->u[i] = isfinite(least) ? least : 0;
        for (int32_t k = self->ptr[i]; k < self->ptr[i + 1]; k++)
            self->v[self->index[k]] = lesser(self->v[self->index[k]], self->cost[k] - self->u[i]);
    }
    for (int32_t j = 0; j < self->n; j++)
        self->v[j] = isfinite(self->v[j]) ? self->v[j] : 0;
}

static void match_tight_entries(const assignment *self, bool only_diagonal) {
    for (int32_t i = 0; i < self->n; i++)
        for (int32_t k = self->ptr[i]; k < self->ptr[i + 1] && self->column[i] < 0; k++) {
            const int32_t j = self->index[k];
            if ((j == i || !only_diagonal) && self->row[j] < 0 && reduced_cost(self, i, k) <= TIGHT) {
                self->column[i] = j;
                self->row[j] = i;
            }
        }
}

static void put(const assignment *self, int32_t at, int32_t j) {
    self->heap[at] = j;
    self->place[j] = at;
}

static void sift_up(const assignment *self, int32_t at, int32_t j) {
    for (; at > 0 && self->distance[self->heap[(at - 1) / 2]] > self->distance[j]; at = (at - 1) / 2)
        put(self, at, self->heap[(at - 1) / 2]);
    put(self, at, j);
}

static int32_t settle_nearest(assignment *self) {
    const int32_t nearest = self->heap[0], last = self->heap[--self->heap_size];
    int32_t at = 0;
    for (int64_t child; (child = 2 * (int64_t)at + 1) < self->heap_size; at = (int32_t)child) {
        child +=
            child + 1 < self->heap_size && self->distance[self->heap[child + 1]] < self->distance[self->heap[child]];
        if (self->distance[self->heap[child]] >= self->distance[last])
            break;
        put(self, at, self->heap[child]);
    }
    put(self, at, last);
    self->place[nearest] = SETTLED;
    return nearest;
}

typedef struct {
    int32_t column, row;
    double length;
} path_end;

static void scan_row(assignment *self, int32_t i, double so_far, path_end *best) {
    for (int32_t k = self->ptr[i]; k < self->ptr[i + 1]; k++) {
        const int32_t j = self->index[k];
        const double slack = reduced_cost(self, i, k), length = so_far + (slack > TIGHT ? slack : 0);
        if (length >= best->length || self->place[j] < UNREACHED)
            continue;
        if (self->row[j] < 0) {
            *best = (path_end){j, i, length};
        } else if (self->place[j] == UNREACHED || length < self->distance[j]) {
            if (self->place[j] == UNREACHED) {
                self->reached[self->reached_count++] = j;
                self->place[j] = self->heap_size++;
            }
            self->distance[j] = length;
            self->from[j] = i;
            sift_up(self, self->place[j], j);
        }
    }
}

/* Dijkstra's search from an unmatched row to the nearest unmatched column. */
static void augment(assignment *self, int32_t start) {
    path_end best = {-1, -1, INFINITY};
    self->heap_size = self->reached_count = 0;
    scan_row(self, start, 0, &best);
    while (self->heap_size > 0 && self->distance[self->heap[0]] < best.length) {
        const int32_t j = settle_nearest(self);
        scan_row(self, self->row[j], self->distance[j], &best);
    }
    for (int32_t r = 0; r < self->reached_count; r++) {
        const int32_t j = self->reached[r];
        if (best.column >= 0 && self->place[j] == SETTLED) {
            self->u[self->row[j]] += best.length - self->distance[j];
            self->v[j] -= best.length - self->distance[j];
        }
        self->place[j] = best.column >= 0 ? UNREACHED : DEAD_END;
    }
    if (best.column < 0)
        return;
    self->u[start] += best.length;
    self->from[best.column] = best.row;
    for (int32_t j = best.column, next; j >= 0; j = next) {
        const int32_t i = self->row[j] = self->from[j];
        next = self->column[i];
        self->column[i] = j;
    }
}

/* Gives each unmatched row its own column if that is free, and otherwise any. Returns how many there were. */
static int32_t complete(const assignment *self) {
    int32_t unmatched = 0;
    for (int32_t i = 0; i < self->n; i++) {
        unmatched += self->column[i] < 0;
        if (self->column[i] < 0 && self->row[i] < 0)
            self->column[i] = self->row[i] = i;
    }
    for (int32_t i = 0, j = 0; i < self->n; i++)
        if (self->column[i] < 0) {
            while (self->row[j] >= 0)
                j++;
            self->column[i] = j;
            self->row[j] = i;
        }
    return unmatched;
}

/* Rounds the scales, with the rows' and the columns' about equally far from 1. Returns whether none was clamped. */
static bool round_scales(const assignment *self, int32_t largest, const smk_matching *matching) {
    double low = INFINITY, high = -INFINITY;
    for (int32_t i = 0; i < self->n; i++) {
        low = fmin(low, fmin(self->u[i], -self->v[i]));
        high = fmax(high, fmax(self->u[i], -self->v[i]));
    }
    const double middle = round((low + high) / 2);
    for (int32_t i = 0; i < self->n; i++) {
        matching->row_exponent[i] = (int32_t)fmax(-largest, fmin(round(self->u[i] - middle), largest));
        matching->column_exponent[i] = (int32_t)fmax(-largest, fmin(round(self->v[i] + middle), largest));
    }
    return (high - low) / 2 < largest;
}

void smk_match(smk_worker *worker, int32_t n, const int32_t *row_ptr, const int32_t *columns, const double *values,
               int32_t largest_exponent, smk_matching *matching) {
    *matching = (smk_matching){.column = smk_scratch_filled(worker, n, -1),
                               .row_exponent = SMK_SCRATCH(worker, int32_t, n),
                               .column_exponent = SMK_SCRATCH(worker, int32_t, n)};
    const smk_arena mark = worker->scratch;
    assignment self = {.n = n,
                       .ptr = row_ptr,
                       .index = columns,
                       .cost = SMK_SCRATCH(worker, double, row_ptr[n]),
                       .u = SMK_SCRATCH(worker, double, n),
                       .v = SMK_SCRATCH(worker, double, n),
                       .column = matching->column,
                       .row = smk_scratch_filled(worker, n, -1),
                       .distance = SMK_SCRATCH(worker, double, n),
                       .from = SMK_SCRATCH(worker, int32_t, n),
                       .place = smk_scratch_filled(worker, n, UNREACHED),
                       .heap = SMK_SCRATCH(worker, int32_t, n),
                       .reached = SMK_SCRATCH(worker, int32_t, n)};
    if (smk_failed(worker))
        return;
    for (int32_t k = 0; k < row_ptr[n]; k++)
        self.cost[k] = isfinite(values[k]) && values[k] != 0 ? -log2(fabs(values[k])) : INFINITY;
    equilibrate(&self);
    match_tight_entries(&self, true);
    match_tight_entries(&self, false);
    for (int32_t i = 0; i < n; i++)
        if (self.column[i] < 0)
            augment(&self, i);
    matching->unmatched = complete(&self);
    if (matching->unmatched > 0 || !round_scales(&self, largest_exponent, matching)) {
        equilibrate(&self);
        (void)round_scales(&self, largest_exponent, matching);
    }
    smk_arena_release(&worker->scratch, mark);
}
