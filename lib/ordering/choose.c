/* Orders a graph by minimum degree, by dissection, or by the better of the two.
 *
 * Both see only the graph's core. A vertex with at most one neighbour makes no fill, and goes first. A dense one would
 * make minimum degree quadratic and belongs in the top separator anyway, so it goes last. */
#include <math.h>

#include "ordering/ordering.h"

enum { FIRST, CORE, LAST };

typedef struct {
    const smk_graph *graph;
    uint8_t *place; /* of each vertex */
    int32_t counts[3];
    smk_graph core;
    int32_t *vertices; /* of the core; NULL if it is the whole graph */
} problem;

static void find_core(smk_worker *worker, problem *p) {
    const smk_graph *g = p->graph;
    const double dense = 10 * sqrt(g->n);
    p->core = *g;
    p->place = SMK_SCRATCH(worker, uint8_t, g->n);
    if (!p->place)
        return;
    int32_t first = 0, last = 0;
    for (int32_t v = 0; v < g->n; v++) {
        const int32_t degree = smk_degree(g, v);
        p->place[v] = degree <= 1 ? FIRST : degree > dense ? LAST : CORE;
        first += degree <= 1;
        last += degree > dense;
    }
    p->counts[FIRST] = first;
    p->counts[LAST] = last;
    if (first + last > 0)
        p->vertices = smk_induce(worker, g, p->place, CORE, &worker->scratch, &p->core);
}

/* `order` has the core's own order in its middle. Fills in the rest, and finds its tree. */
static void evaluate(smk_worker *worker, const problem *p, int32_t *order, smk_tree *tree) {
    if (smk_failed(worker))
        return;
    if (p->vertices) {
        int32_t at[3] = {0, p->counts[FIRST], p->graph->n - p->counts[LAST]};
        for (int32_t k = at[CORE]; k < at[LAST]; k++)
            order[k] = p->vertices[order[k]];
        for (int32_t v = 0; v < p->graph->n; v++)
            if (p->place[v] != CORE)
                order[at[p->place[v]]++] = v;
    }
    smk_find_tree(worker, p->graph, order, tree);
}

static void by_minimum_degree(smk_worker *worker, const problem *p, smk_tree *tree) {
    int32_t *order = SMK_SCRATCH(worker, int32_t, p->graph->n);
    if (order)
        smk_minimum_degree(worker, &p->core, p->core.n, order + p->counts[FIRST]);
    evaluate(worker, p, order, tree);
}

/* Flops for each edge below which dissection could not win back its own time. */
enum { CHEAP_FLOPS = 200 };

static bool is_cheap(const smk_graph *graph, const smk_tree *tree) {
    return tree->flops < CHEAP_FLOPS * (double)(graph->edges + graph->n);
}

/* Whether the degrees are as even as a mesh's, and the graph so large that dissection usually wins. */
static bool is_large_mesh(const smk_graph *g) {
    if (g->n < 20000 || (double)g->edges < 3.5 * g->n)
        return false;
    double squares = 0;
    for (int32_t v = 0; v < g->n; v++)
        squares += (double)smk_degree(g, v) * smk_degree(g, v);
    return squares * g->n < 1.25 * (double)g->edges * (double)g->edges;
}

/* Whether a mesh is a strip or a rod, on which minimum degree may still win. A square's longest column has more than
 * the square root of its rows. */
static bool is_thin(const smk_graph *graph, const smk_tree *tree) {
    const double vertices = (double)tree->longest_column * graph->n / graph->rows;
    return vertices * vertices < graph->n;
}

/* From this many edges, dissection starts beside minimum degree in case it is needed. */
enum { EAGER_EDGES = 200000 };

smk_order_method smk_choose_order(smk_worker *worker, const smk_graph *graph, smk_order_method method, smk_tree *tree,
                                  smk_tree *dissected) {
    problem p = {.graph = graph};
    find_core(worker, &p);
    int32_t *order = SMK_SCRATCH(worker, int32_t, graph->n);
    if (smk_failed(worker))
        return method;
    if (method == SMK_ORDER_MINIMUM_DEGREE) {
        by_minimum_degree(worker, &p, tree);
        return method;
    }

    smk_dissection dissection = {.graph = &p.core, .order = order + p.counts[FIRST]};
    const bool dissection_first = method == SMK_ORDER_DISSECTION || is_large_mesh(&p.core);
    const bool eager = dissection_first || p.core.edges >= EAGER_EDGES;
    if (eager)
        smk_begin_dissection(worker, &dissection);
    if (!dissection_first) {
        by_minimum_degree(worker, &p, tree);
        if (smk_failed(worker) || is_cheap(graph, tree)) {
            atomic_store(&dissection.abandoned, true);
            smk_finish_tasks(worker);
            return SMK_ORDER_MINIMUM_DEGREE;
        }
    }
    if (!eager)
        smk_begin_dissection(worker, &dissection);
    smk_finish_tasks(worker);
    evaluate(worker, &p, order, dissected);

    const bool compare = !dissection_first || (method == SMK_ORDER_DEFAULT && is_thin(graph, dissected));
    if (compare && dissection_first)
        by_minimum_degree(worker, &p, tree);
    if (compare && tree->flops < dissected->flops)
        return SMK_ORDER_MINIMUM_DEGREE;
    *tree = *dissected;
    return SMK_ORDER_DISSECTION;
}
