/* The assembly tree of a multifrontal factorisation. A front is a dense matrix whose first rows and columns, its
 * pivots, are eliminated. What is left, its update, is added to its parent. Results lie in the worker's scratch. */
#ifndef SMK_SYMBOLIC_FRONTS_H
#define SMK_SYMBOLIC_FRONTS_H

#include "symbolic/symbolic.h"

/* A front looks in each child for each of its entries. More children than this are summed in fronts without pivots. */
enum { SMK_MOST_CHILDREN = 8 };

typedef struct smk_front {
    int32_t first, pivots; /* it eliminates the columns first ... first + pivots - 1 */
    int32_t size;          /* its rows: the pivots, then those of its update, ascending */
    int32_t parent;        /* a later front, or -1 */
    int64_t rows;          /* where they start in `rows` */
} smk_front;

typedef struct smk_fronts {
    int32_t n, count;
    smk_front *front;
    int32_t *perm, *place; /* the graph's vertex of each column, and the inverse */
    int32_t *front_of;     /* each column */
    int32_t *rows;
    int64_t row_count;
} smk_fronts;

/* fronts.c */

/* Which rows are eliminated together, and in what order. */
typedef struct smk_elimination {
    const smk_graph *graph; /* that `tree` is of */
    const smk_tree *tree;
    const int32_t *perm;    /* the rows of the tree's nodes, one node after another */
    const int32_t *partner; /* NULL, or as in smk_order_options: partners are put where no even boundary parts them */
} smk_elimination;

/* Joins the nodes into relaxed supernodes. It sets all but `rows`, and each `size` is an upper bound so far. */
void smk_find_fronts(smk_worker *worker, const smk_elimination *elimination, smk_fronts *fronts);

/* structure.c */

/* Sets the rest, from the graph whose vertices are single rows. Takes time in proportion to the rows found. */
void smk_find_front_rows(smk_worker *worker, const smk_graph *graph, smk_fronts *fronts);

/* The place of a row among those of a front that has it. */
int32_t smk_place_in_front(const smk_fronts *fronts, const smk_front *front, int32_t row);

/* delay.c */

/* Moves each column that is marked in `unsafe` this many fronts up the tree. The rows must then be found again. */
void smk_delay_pivots(smk_worker *worker, const uint32_t *unsafe, const int32_t *partner, int32_t levels,
                      smk_fronts *fronts);

#endif
