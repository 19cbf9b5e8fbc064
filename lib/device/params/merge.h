/* A merge walks one path through A's entries, B's entries and the row ends, cut into tiles of equal length. COO has no
 * row ends, and compares both indices. Each thread's stretch of the path is a record of four words:
 *
 *     x, y   bit s is set if step s takes an entry of A, of B; a step with neither ends a row or is unused
 *     z      where the stretch starts in A (low half) and in B (high half), from the start of the tile
 *     w      where it starts in C, likewise
 *
 * A plan keeps the records as its tape, and replays them without comparing any indices.
 */
#ifndef SMK_DEVICE_PARAMS_MERGE_H
#define SMK_DEVICE_PARAMS_MERGE_H

#define SMK_MERGE_THREADS 128U
/* Odd, to spread threads over the shared-memory banks. A longer stretch shortens the tape and the look back, and leaves
 * room for fewer groups; COO's tile must fit in 32 KiB. */
#define SMK_MERGE_STRETCH 19U
/* One short of the threads' reach, since a tile grows by one rather than part a matching pair. */
#define SMK_MERGE_TILE (SMK_MERGE_THREADS * SMK_MERGE_STRETCH - 1U)
/* In shared memory an item of the path takes one slot, and the rows have two more bounds than ends. */
#define SMK_MERGE_SLOTS (SMK_MERGE_THREADS * SMK_MERGE_STRETCH + 2U)

/* COO's tiles are first sought among samples. Closer ones shorten the search that follows, and crowd the cache. */
#define SMK_MERGE_SPACING 512U

#define SMK_MERGE_COMPRESSED 0U
#define SMK_MERGE_COO 1U
#define SMK_MERGE_COO_INTERSECTION 2U /* the same pass, tuned for fewer results */

#define SMK_RULE_ADD 0U
#define SMK_RULE_SUB 1U
#define SMK_RULE_MUL 2U
#define SMK_RULE_DIV 3U

/* sums[0] is 0, and sums[tiles + 1] the latest ticket. sums[t + 1] is SMK_NONE, then this plus tile t's number of
 * results, and in the end the number up to and with that tile, which stops short of this. */
#define SMK_MERGE_COUNTED 0xFFFF0000U

struct smk_merge_partition_params {
    smk_address a_major, a_minor, b_major, b_minor;
    smk_address splits; /* four words at each tile boundary: the row, the position in A, the position in B, 0 */
    smk_address sums;
    uint32_t majors, a_nnz, b_nnz, tiles;
};

struct smk_merge_params {
    smk_address a_major, a_minor, a_values, b_major, b_minor, b_values;
    smk_address c_major, c_minor, c_values; /* 0 only counts */
    smk_address splits, sums;
    smk_address tape; /* or 0 */
    smk_address nnz;  /* the mailbox */
    uint32_t tiles, rule;
    uint32_t room;       /* C's length. A tile that would end past it only counts */
    uint32_t spin_limit; /* looks at uncounted tiles before a group counts them itself */
};

/* Both numbers come as bits, so that no compiler can work the answer out. */
struct smk_probe_params {
    smk_address flushed;
    uint64_t subnormal, one;
};

#endif
