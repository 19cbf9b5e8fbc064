/* A front has one or two sides: L, and for LU the transpose of U. On each side it keeps, column by column,
 *
 *     panel      size x pivots: the factor, below the diagonal blocks. For the solves, its transpose lies above them,
 *                and the transpose of the other side's inverse in each
 *     inverses   after the panel, for each diagonal block: the inverse of the other side's triangle, with its pivoting
 *     update     a lower triangle, packed, until the parent has taken it. A side's updates start with a zero
 *
 * Pivots are chosen within a diagonal block, and no row or column outside it moves. A symmetric matrix becomes L S L',
 * where S has the signs of `pivots`. In a batch, each array has its systems one after another, each with its sides. */
#ifndef SMK_DEVICE_PARAMS_MULTIFRONTAL_H
#define SMK_DEVICE_PARAMS_MULTIFRONTAL_H

#define SMK_FRONT_THREADS 128U

/* The columns of a diagonal block, one for each bit of a word. */
#define SMK_FRONT_BLOCK 32U

/* A block updates only the rest of its strip at once, and the strip the later columns. A wider one passes over those
 * less often, and does more of the work in products that are too thin to be fast. */
#define SMK_FRONT_STRIP 256U

/* The rows that a workgroup solves with a diagonal block, on all sides, and the side of a tile of an update. */
#define SMK_FRONT_TILE 64U

/* The most children of a front. */
#define SMK_FRONT_CHILDREN 8U

/* The modes of a solve are sums of these. A small front has one workgroup of few threads, of which more run at once. */
#define SMK_SOLVE_SEVERAL 1U
#define SMK_SOLVE_SMALL 2U
#define SMK_SOLVE_THREADS 256U
#define SMK_SMALL_THREADS 64U
#define SMK_SOLVE_THREADS_IN(mode) (((mode)&SMK_SOLVE_SMALL) != 0U ? SMK_SMALL_THREADS : SMK_SOLVE_THREADS)

/* The columns that one launch of a solve takes. Every workgroup repeats their triangle, which saves launches. */
#define SMK_FRONT_SPAN (SMK_SOLVE_THREADS / 2U)

/* The entries of a column below the pivots that a thread loads together. */
#define SMK_SOLVE_BATCH 16U

/* The vectors that a workgroup takes with SMK_SOLVE_SEVERAL, reading the factors once for all. */
#define SMK_FRONT_VECTORS 4U

/* Words of `findings` for each system: norm keys as in direct.h, the complement of the first column whose pivot is not
 * positive, and the number of perturbed pivots. */
#define SMK_FOUND_MATRIX 0U
#define SMK_FOUND_SIDE 1U
#define SMK_FOUND_FAILURE 3U
#define SMK_FOUND_PERTURBED 4U
#define SMK_FOUND_WORDS 5U

/* The modes of front_factor. The last is added where every front fits in one block, and saves half of the registers. */
#define SMK_FRONT_LU 0U
#define SMK_FRONT_CHOLESKY 1U
#define SMK_FRONT_LDLT 2U
#define SMK_FRONT_ALL_WHOLE 3U

/* What all kernels know of the tree; kernels/multifrontal/records.kernel has the records. A child's map has an element
 * for each row of its parent: its place in the child's update, or SMK_NONE. A launch has `task_count` workgroups for
 * each side, system or set of vectors. */
struct smk_front_tree {
    smk_address fronts, families, tasks, factors, pivots;
    uint32_t task_count, n, sides, factor_stride, is_signed, systems;
};

/* A pivot under `tiny` times the matrix's largest entry becomes `replacement` times that. A pivot that gives a
 * multiplier past `safe` sets the words of `unsafe` for its row and its column. In order, no pivot is
 * searched for or replaced, and the factors of the diagonal blocks are kept after the sides, SMK_FRONT_BLOCK for each
 * row. */
struct smk_front_factor_params {
    SMK_STRUCT(smk_front_tree) tree;
    smk_address updates, findings, unsafe;
    uint64_t tiny_bits, replacement_bits, safe_bits;
    uint32_t update_stride, is_in_order;
};

/* factors[targets[i]] = scales[i] * values[i], unless the target is SMK_NONE. In the second mode the values and the
 * scales are doubles. */
#define SMK_LOAD_ALIKE 0U
#define SMK_LOAD_WIDE 1U

struct smk_front_load_params {
    smk_address values, scales, targets, factors, findings;
    uint32_t size, tiles, system_stride;
};

/* The pattern's row r and column c are row_places[r] and column_places[c] among the fronts'. Its places are either
 * front_load's targets, or where L and U are once they are made in order, U having the diagonal. There, an entry that
 * no front has is given the place of a zero. */
#define SMK_LOCATE_ENTRIES 0U
#define SMK_LOCATE_FACTORS 1U

struct smk_front_locate_params {
    smk_address fronts, rows, front_of;
    smk_address row_ptr, columns, row_places, column_places, places;
    uint32_t n, entries, sides, factor_stride;
};

/* The forward pass goes from x to y, and the backward pass from y to x. `carried` has an element for each of `rows`,
 * for what a front subtracts from later ones. Vectors lie one after another, each with all its systems. */
struct smk_front_solve_params {
    SMK_STRUCT(smk_front_tree) tree;
    smk_address rows, x, y, carried;
    uint32_t vectors, carried_stride, side;
};

#endif
