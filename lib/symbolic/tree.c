/* The elimination tree (Liu) and the column counts (Gilbert, Ng and Peyton). */
#include "symbolic/symbolic.h"

/* The graph with its vertices numbered as `order` has them. Vertex k's earlier neighbours are adjacent[ptr[k] ...
 * middle[k]), and its later ones the rest of its list. Threads make it, so that the steps that cannot be shared read
 * half of the edges each, and read them in turn. */
typedef struct {
    const smk_graph *graph;
    const int32_t *order;
    int32_t pieces;
    int32_t *place, *weight, *ptr, *middle, *adjacent;
} renumbered;

static void renumber_piece(smk_worker *worker, void *data, int32_t piece) {
    (void)worker;
    const renumbered r = *(const renumbered *)data;
    const smk_graph g = *r.graph;
    const int32_t last = smk_piece_start(g.n, r.pieces, piece + 1);
    for (int32_t k = smk_piece_start(g.n, r.pieces, piece); k < last; k++) {
        const int32_t v = r.order[k];
        int32_t low = r.ptr[k], high = r.ptr[k + 1] - 1;
        for (int32_t e = g.begin[v], end = g.end[v]; e < end; e++) {
            const int32_t j = r.place[g.adjacent[e]];
            r.adjacent[low] = r.adjacent[high] = j; /* which spares a branch: a later step overwrites the wrong one */
            low += j < k;
            high -= j > k;
        }
        r.middle[k] = low;
        r.weight[k] = g.weight[v];
    }
}

static renumbered renumber(smk_worker *worker, const smk_graph *graph, const int32_t *order) {
    const int32_t n = graph->n;
    renumbered r = {.graph = graph,
                    .order = order,
                    .pieces = smk_graph_pieces(graph),
                    .place = SMK_SCRATCH(worker, int32_t, n),
                    .weight = SMK_SCRATCH(worker, int32_t, n),
                    .ptr = SMK_SCRATCH(worker, int32_t, n + 1LL),
                    .middle = SMK_SCRATCH(worker, int32_t, n),
                    .adjacent = SMK_SCRATCH(worker, int32_t, graph->edges)};
    if (smk_failed(worker))
        return r;
    r.ptr[0] = 0;
    for (int32_t k = 0; k < n; k++) {
        r.place[order[k]] = k;
        r.ptr[k + 1] = r.ptr[k] + smk_degree(graph, order[k]);
    }
    smk_for(worker, r.pieces, renumber_piece, &r);
    return r;
}

static void find_parents(const renumbered *r, int32_t *ancestor, int32_t *parent) {
    for (int32_t k = 0; k < r->graph->n; k++) {
        parent[k] = -1;
        ancestor[k] = k;
        for (int32_t e = r->ptr[k], end = r->middle[k]; e < end; e++) {
            for (int32_t j = r->adjacent[e], above; j < k; j = above) {
                above = ancestor[j];
                ancestor[j] = k;
                if (above == j) {
                    parent[j] = k;
                    break;
                }
            }
        }
    }
}

/* Numbers the nodes in postorder, keeping the order of siblings. A parent comes after its children already. */
static void find_postorder(int32_t n, const int32_t *parent, int32_t *size, int32_t *number) {
    for (int32_t k = 0; k < n; k++)
        size[k] = 1;
    for (int32_t k = 0; k < n; k++)
        if (parent[k] >= 0)
            size[parent[k]] += size[k];
    /* Once a node has its number, `size` holds the end of the numbers that its children have yet to share. */
    for (int32_t k = n - 1, roots_end = n; k >= 0; k--) {
        int32_t *end = parent[k] >= 0 ? &size[parent[k]] : &roots_end;
        number[k] = *end - 1;
        *end -= size[k];
        size[k] = number[k];
    }
}

static int32_t find_root(int32_t *ancestor, int32_t j) {
    while (ancestor[j] != j)
        j = ancestor[j] = ancestor[ancestor[j]];
    return j;
}

/* Row i of L is the union of the paths from its earlier neighbours up to i. So its weight is added at each of those,
 * and taken off where two in a row meet and above i. A column's count is then the sum over its subtree. */
static void find_counts(const renumbered *r, int32_t *ancestor, int32_t *latest, smk_tree *tree) {
    int32_t *count = tree->count;
    for (int32_t j = 0; j < r->graph->n; j++) {
        ancestor[j] = j;
        latest[j] = -1;
        count[j] = 0;
    }
    for (int32_t j = 0; j < r->graph->n; j++) {
        const int32_t k = r->place[tree->order[j]];
        int64_t sum = latest[k] < 0 ? r->weight[k] : 0;
        for (int32_t e = r->middle[k], end = r->ptr[k + 1]; e < end; e++) {
            const int32_t i = r->adjacent[e];
            sum += r->weight[i];
            if (latest[i] >= 0)
                count[find_root(ancestor, latest[i])] -= r->weight[i];
            latest[i] = j;
        }
        count[j] += (int32_t)sum;
        if (tree->parent[j] >= 0) {
            count[tree->parent[j]] += count[j] - r->weight[k];
            ancestor[j] = tree->parent[j];
        }
    }
}

static void add_up(const smk_graph *g, smk_tree *tree) {
    for (int32_t j = 0; j < g->n; j++) {
        for (int32_t count = tree->count[j], last = count - g->weight[tree->order[j]]; count > last; count--) {
            tree->entries += count;
            tree->flops += (double)count * count;
        }
        if (tree->count[j] > tree->longest_column)
            tree->longest_column = tree->count[j];
    }
}

void smk_find_tree(smk_worker *worker, const smk_graph *graph, const int32_t *order, smk_tree *tree) {
    const int32_t n = graph->n;
    *tree = (smk_tree){.order = SMK_SCRATCH(worker, int32_t, n),
                       .parent = SMK_SCRATCH(worker, int32_t, n),
                       .count = SMK_SCRATCH(worker, int32_t, n)};
    const smk_arena mark = worker->scratch;
    const renumbered r = renumber(worker, graph, order);
    int32_t *parent = SMK_SCRATCH(worker, int32_t, n);
    int32_t *spare = SMK_SCRATCH(worker, int32_t, n), *number = SMK_SCRATCH(worker, int32_t, n);
    if (smk_failed(worker))
        return;
    find_parents(&r, spare, parent);
    find_postorder(n, parent, spare, number);
    for (int32_t k = 0; k < n; k++) {
        tree->order[number[k]] = order[k];
        tree->parent[number[k]] = parent[k] < 0 ? -1 : number[parent[k]];
    }
    find_counts(&r, spare, number, tree);
    add_up(graph, tree);
    smk_arena_release(&worker->scratch, mark);
}
