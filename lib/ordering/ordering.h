/* Fill-reducing orders of a graph. order[k] is the vertex that is eliminated k-th. */
#ifndef SMK_ORDERING_ORDERING_H
#define SMK_ORDERING_ORDERING_H

#include <stdatomic.h>

#include "host/graph.h"
#include "ordering/input.h"
#include "sparsemark/ordering.h"
#include "symbolic/symbolic.h"

/* minimum_degree.c */

/* Orders the first `interior` vertices. The others are a halo, which counts in the degrees and is never eliminated;
 * their lists need hold only interior vertices. */
void smk_minimum_degree(smk_worker *worker, const smk_graph *graph, int32_t interior, int32_t *order);

/* dissection.c */

typedef struct smk_dissection {
    const smk_graph *graph;
    int32_t *order;
    atomic_bool abandoned; /* set it to have the tasks end early, and leave no order */
} smk_dissection;

/* Spawns the work. The order is there after smk_finish_tasks. */
void smk_begin_dissection(smk_worker *worker, smk_dissection *dissection);

/* compress.c */

/* Merges the vertices that have the same neighbours, themselves included, in place of `graph`. Returns the new vertex
 * of each old one, or NULL if too few would merge to pay for the copy, and none were. */
int32_t *smk_compress(smk_worker *worker, smk_graph *graph);

/* choose.c */

/* Orders by `method`, which is not SMK_ORDER_GIVEN, and returns the one that was used. Sets `dissected` if it found
 * that order, even in vain. The trees lie in scratch. */
smk_order_method smk_choose_order(smk_worker *worker, const smk_graph *graph, smk_order_method method, smk_tree *tree,
                                  smk_tree *dissected);

/* order.c */

/* It lies in the worker's scratch. */
typedef struct smk_analysis {
    smk_graph rows;     /* the graph of A + A', with A's columns matched */
    smk_graph graph;    /* whose vertices are single rows, pairs of partners, or rows with one pattern */
    int32_t *vertex_of; /* each row; NULL where each is its own */
    const int32_t *partner;
    smk_order_method method;
    smk_tree tree;
    smk_tree dissected; /* or zeros, if dissection was not needed */
} smk_analysis;

/* Checks the options, and orders into `perm`. */
smk_status smk_analyse(smk_worker *worker, const smk_pattern *a, const smk_order_options *options,
                       smk_analysis *analysis, int32_t *perm, char *message);

/* Changes an analysis by minimum degree to one by dissection. What it pointed to stays as it was. */
void smk_dissect_instead(smk_worker *worker, smk_analysis *analysis, int32_t *perm);

/* Completes a caller's options, and checks the report's size. */
smk_status smk_read_order_options(const smk_order_options *theirs, const smk_order_report *report,
                                  smk_order_options *ours, char *message);

/* `report` may be NULL. */
void smk_write_order_report(const smk_analysis *analysis, smk_order_report *report);

#endif
