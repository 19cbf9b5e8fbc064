/* SpMV walks a path through the entries and the rows, cut into tiles of equal length. A boundary that falls near the
 * start of a row moves back to it, so only long rows are cut. kernels/spmv/boundary.kernel has its fields. */
#ifndef SMK_DEVICE_PARAMS_SPMV_H
#define SMK_DEVICE_PARAMS_SPMV_H

/* More items a thread put more loads in flight, and cost registers and shared memory. */
#define SMK_SPMV_THREADS 128U
#define SMK_SPMV_ITEMS 8U
#define SMK_SPMV_CAPACITY (SMK_SPMV_THREADS * SMK_SPMV_ITEMS)

/* How far a boundary may move, and so the longest row that is never cut. More leaves more of a tile's room unused. */
#define SMK_SPMV_SLACK 64U
#define SMK_SPMV_TILE (SMK_SPMV_CAPACITY - SMK_SPMV_SLACK)

/* A matrix of up to this many entries leaves a GPU's room unused anyway, so a solver's plan for it may take more slack.
 */
#define SMK_SPMV_FEW_ENTRIES (1U << 21)
#define SMK_SPMV_MOST_SLACK (SMK_SPMV_CAPACITY / 2U)

/* The rows that count as one entry. More fills tiles of short rows better, and slows tiles of empty ones. */
#define SMK_SPMV_ROWS_PER_STEP 2U

/* A sum that would take its team more steps than this goes to the whole subgroup, which takes such sums in turn. */
#define SMK_SPMV_TEAM_STEPS 32U

struct smk_spmv_partition_params {
    smk_address row_ptr, boundaries;
    smk_address tally, mailbox; /* a word that starts as zero, and where to post; or 0 */
    uint32_t rows, nnz, tiles, slack;
};

/* The values are of the kernel's type; or they are f32; or they are f32, and rows are made of runs of `run` adjacent
 * columns, of which `columns` has only the first. Or they are plain, A is square, and x, z, y and the carries hold
 * `vectors` vectors each, one after another. */
#define SMK_SPMV_PLAIN 0U
#define SMK_SPMV_NARROW 1U
#define SMK_SPMV_RUNS 2U
#define SMK_SPMV_SEVERAL 3U
#define SMK_SPMV_LONGEST_RUN 16U

struct smk_spmv_params {
    smk_address row_ptr, columns, values;
    smk_address boundaries, carries;
    smk_address x, z, y;  /* y = alpha A x + beta z */
    smk_address scales;   /* 0, or a vector by which that y is multiplied */
    smk_address skip;     /* a word that cancels the product unless it is zero, or 0 */
    uint64_t alpha, beta; /* as the bits of values */
    uint32_t rows, tiles, run, vectors;
};

#endif
