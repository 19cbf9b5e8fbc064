/* The graph of a matrix plus its transpose. A symmetric pattern is only copied, which threads can share. */
#include <stdlib.h>

#include "device/device.h"
#include "ordering/input.h"

typedef struct {
    const smk_pattern *a;
    smk_graph *graph;
    int32_t pieces;
    int64_t edges[SMK_MAX_PIECES], mirrored[SMK_MAX_PIECES];
} job;

static inline bool line_has(const smk_pattern *a, int32_t line, int32_t wanted) {
    int32_t at = a->ptr[line], length = a->ptr[line + 1] - at;
    for (int32_t half; (half = length / 2) > 0; length -= half)
        at += a->index[at + half] <= wanted ? half : 0;
    return length > 0 && a->index[at] == wanted;
}

/* Copies lines without their diagonal, and counts the entries before it, until one of those has no mirror image. */
static void copy_piece(smk_worker *worker, void *data, int32_t piece) {
    (void)worker;
    job *j = data;
    const smk_pattern a = *j->a;
    const smk_graph g = *j->graph;
    int64_t edges = 0, mirrored = 0;
    j->mirrored[piece] = -1;
    const int32_t last = smk_piece_start(a.n, j->pieces, piece + 1);
    for (int32_t i = smk_piece_start(a.n, j->pieces, piece); i < last; i++) {
        int32_t at = g.begin[i] = a.ptr[i], e = at;
        const int32_t end = a.ptr[i + 1];
        for (; e < end && a.index[e] < i; e++, mirrored++) {
            if (!line_has(&a, a.index[e], i))
                return;
            g.adjacent[at++] = a.index[e];
        }
        for (e += e < end && a.index[e] == i; e < end; e++)
            g.adjacent[at++] = a.index[e];
        g.end[i] = at;
        g.weight[i] = 1;
        edges += smk_degree(&g, i);
    }
    j->edges[piece] = edges;
    j->mirrored[piece] = mirrored;
}

static bool copy_if_symmetric(smk_worker *worker, job *j) {
    const smk_arena mark = worker->scratch;
    j->graph->adjacent = SMK_SCRATCH(worker, int32_t, j->a->ptr[j->a->n]);
    smk_for(worker, j->pieces, copy_piece, j);
    int64_t unmirrored = 0;
    bool whole = true;
    for (int32_t p = 0; p < j->pieces; p++) {
        whole &= j->mirrored[p] >= 0;
        unmirrored += j->edges[p] - 2 * j->mirrored[p];
    }
    if (whole && unmirrored == 0)
        return true;
    smk_arena_release(&worker->scratch, mark);
    return false;
}

static int ascending(const void *a, const void *b) {
    return *(const int32_t *)a - *(const int32_t *)b;
}

/* The length up to which sorting by insertion beats the library's calls of a function. */
enum { SHORT_LIST = 64 };

static void sort(int32_t *list, int32_t length) {
    for (int32_t i = 1; i < length; i++) {
        const int32_t item = list[i];
        if (length > SHORT_LIST && list[i - 1] > item) {
            qsort(list, (size_t)length, sizeof *list, ascending);
            return;
        }
        int32_t at = i;
        for (; at > 0 && list[at - 1] > item; at--)
            list[at] = list[at - 1];
        list[at] = item;
    }
}

static void tidy_piece(smk_worker *worker, void *data, int32_t piece) {
    (void)worker;
    job *j = data;
    const smk_graph g = *j->graph;
    int64_t edges = 0;
    const int32_t last = smk_piece_start(g.n, j->pieces, piece + 1);
    for (int32_t v = smk_piece_start(g.n, j->pieces, piece); v < last; v++) {
        int32_t *list = g.adjacent + g.begin[v], kept = 0;
        sort(list, smk_degree(&g, v));
        for (int32_t e = 0; e < smk_degree(&g, v); e++)
            if (kept == 0 || list[kept - 1] != list[e])
                list[kept++] = list[e];
        g.end[v] = g.begin[v] + kept;
        g.weight[v] = 1;
        edges += kept;
    }
    j->edges[piece] = edges;
}

/* Gives each entry off the diagonal a place in both its lists, and fills the places unless `adjacent` is NULL. */
static void scatter(const smk_pattern *a, const int32_t *column_place, int32_t *end, int32_t *adjacent) {
    const int32_t *line_place = a->by_column ? column_place : NULL, *index_place = a->by_column ? NULL : column_place;
    for (int32_t i = 0; i < a->n; i++) {
        const int32_t v = line_place ? line_place[i] : i;
        for (int32_t e = a->ptr[i], last = a->ptr[i + 1]; e < last; e++) {
            const int32_t u = index_place ? index_place[a->index[e]] : a->index[e];
            if (u == v)
                continue;
            if (adjacent) {
                adjacent[end[u]] = v;
                adjacent[end[v]] = u;
            }
            end[u]++;
            end[v]++;
        }
    }
}

static void add_transpose(smk_worker *worker, job *j, const int32_t *column_place) {
    smk_graph *g = j->graph;
    g->adjacent = SMK_SCRATCH(worker, int32_t, 2 * (int64_t)j->a->ptr[g->n]);
    if (smk_failed(worker))
        return;
    for (int32_t v = 0; v < g->n; v++)
        g->end[v] = 0;
    scatter(j->a, column_place, g->end, NULL);
    for (int32_t v = 0, at = 0; v < g->n; v++) {
        g->begin[v] = at;
        at += g->end[v];
        g->end[v] = g->begin[v];
    }
    scatter(j->a, column_place, g->end, g->adjacent);
    smk_for(worker, j->pieces, tidy_piece, j);
}

static bool moves_columns(const int32_t *column_place, int32_t n) {
    for (int32_t j = 0; column_place && j < n; j++)
        if (column_place[j] != j)
            return true;
    return false;
}

smk_status smk_graph_of(smk_worker *worker, const smk_pattern *a, const int32_t *column_place, smk_graph *graph,
                        char *message) {
    const int32_t n = a->n, entries = a->ptr[n];
    *graph = (smk_graph){.n = n,
                         .rows = n,
                         .begin = SMK_SCRATCH(worker, int32_t, n),
                         .end = SMK_SCRATCH(worker, int32_t, n),
                         .weight = SMK_SCRATCH(worker, int32_t, n)};
    job j = {.a = a, .graph = graph, .pieces = smk_pieces(entries)};
    if (moves_columns(column_place, n) || entries > SMK_MAX_EDGES || !copy_if_symmetric(worker, &j)) {
        if (entries > SMK_MAX_EDGES / 2)
            return smk_report(message, SMK_ERROR_OVERFLOW,
                              "a matrix of %d entries and its transpose may together have more than %d", entries,
                              SMK_MAX_EDGES);
        add_transpose(worker, &j, column_place);
    }
    for (int32_t p = 0; p < j.pieces; p++)
        graph->edges += j.edges[p];
    return smk_memory_status(worker, message);
}
