#ifndef SMK_DEVICE_PARAMS_PRIMITIVES_H
#define SMK_DEVICE_PARAMS_PRIMITIVES_H

#define SMK_COPY_WORDS 0U
#define SMK_COPY_QUADS 1U /* both addresses are multiples of 16 */

/* A thread moves four words, so a group moves SMK_TILE. */
struct smk_copy_params {
    smk_address from, to;
    uint64_t words;
};

/* to[i] = first + i * step */
struct smk_fill_params {
    smk_address to;
    uint64_t words;
    uint32_t first, step;
};

#define SMK_GATHER_VALUES 0U
#define SMK_GATHER_ENTRIES 1U /* an array of indices travels with the values */

/* to[i] = from[position[i]] */
struct smk_gather_params {
    smk_address position, from, to, from_index, to_index;
    uint32_t count;
};

#define SMK_CAST_NARROW 0U
#define SMK_CAST_WIDEN 1U

struct smk_cast_params {
    smk_address wide, narrow;
    smk_address fault; /* lowered to the first position whose index does not fit */
    uint32_t count;
};

/* An odd number of items, as in the scan. */
#define SMK_RANK_TILE 2304U
#define SMK_RANK_ITEMS (SMK_RANK_TILE / SMK_THREADS)
/* A tile reads this many of `sorted` at most, and past that searches them. Reading is quicker, but one group does it.
 */
#define SMK_RANK_MOST_COUNTED (32U * SMK_RANK_TILE)

/* ranks[q] = how many of sorted[0 ... sorted_count) are below q + bias, for q < count */
struct smk_rank_params {
    smk_address sorted, ranks;
    uint32_t sorted_count, count, bias;
};

/* An odd number of items, so that threads reading their own stretches of shared memory meet in no bank. */
#define SMK_SCAN_TILE 3840U
#define SMK_SCAN_ITEMS (SMK_SCAN_TILE / SMK_THREADS)
/* Each group adds up the sums of all before it, so more groups fill a larger device but repeat more work. */
#define SMK_SCAN_MAX_GROUPS 4096U

struct smk_scan_params {
    smk_address counts, offsets, group_sums;
    smk_address total; /* a second place for offsets[count], or 0 */
    uint32_t count, tiles_per_group;
};

/* A larger tile writes longer runs of each digit, and takes more shared memory: 41 KiB at 32 lanes. */
#define SMK_SORT_SUBGROUPS 8U
#define SMK_SORT_ITEMS 16U
#define SMK_SORT_DIGIT_BITS 8U

struct smk_sort_params {
    smk_address keys, values, sorted_keys, sorted_values; /* without values, each key carries its position */
    smk_address counts, offsets;                          /* digit-major: [digit * tiles + tile] */
    uint32_t count, tiles, shift, digit_bits;
};

#endif
