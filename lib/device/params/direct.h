#ifndef SMK_DEVICE_PARAMS_DIRECT_H
#define SMK_DEVICE_PARAMS_DIRECT_H

/* Both modes take the vectors of `from` one after another, in `tiles` workgroups each.
 *     SCATTER   to[index[i]] = scale[i] * from[i], unless the index is SMK_NONE
 *     GATHER    to[i] = scale[i] * from[index[i]] */
#define SMK_MOVE_SCATTER 0U
#define SMK_MOVE_GATHER 1U

struct smk_direct_move_params {
    smk_address from, to, index, scale;
    uint32_t size, tiles;
};

/* A norm is kept as a key: the upper 32 bits of the largest magnitude, the lowest set if any further bit is. */

/* Raises keys[v] to the norm of vector v of a result, which every mode but the first also writes to `result`. */
#define SMK_NORM_OF_A 0U
#define SMK_NORM_OF_ABS 1U
#define SMK_NORM_OF_SUM 2U

struct smk_direct_norm_params {
    smk_address a, b, result, keys;
    uint32_t size, tiles;
};

/* Raises keys[kind * vectors + v] for each vector v and each kind, to the largest over its rows i of
 *     NORM      |r[i]|
 *     ROWS      |r[i]| / (sums[i] * the norm in x_keys[v] + |b[i]|)
 *     ENTRIES   |r[i]| / (|products[i]| + |b[i]|)
 *     B, SUMS   |b[i]|, and sums[i]
 * Vector v is of the system v % systems, and each system has its own sums. */
#define SMK_ERROR_OF_NORM 0U
#define SMK_ERROR_OF_ROWS 1U
#define SMK_ERROR_OF_ENTRIES 2U
#define SMK_ERROR_B 3U
#define SMK_ERROR_SUMS 4U
#define SMK_ERROR_KINDS 5U

struct smk_direct_error_params {
    smk_address r, products, b, sums, x_keys, keys;
    uint32_t size, tiles, vectors, systems;
    uint32_t items; /* a thread's rows */
};

/*     EVENLY      result[i] = factor * a[i]
 *     AT_RANDOM   result[i] = factor * (|a[i]| + |b[i]|) * a weight that depends on the row alone */
#define SMK_WEIGH_EVENLY 0U
#define SMK_WEIGH_AT_RANDOM 1U

struct smk_direct_weigh_params {
    smk_address a, b, result;
    uint64_t factor_bits; /* a double */
    uint32_t size, tiles;
};

/* The keys are the norms of the vectors of doubles. */
#define SMK_CAST_TO_FACTORS 0U
#define SMK_CAST_FROM_FACTORS 1U

struct smk_direct_cast_params {
    smk_address doubles, narrow, keys;
    uint32_t size, tiles;
};

/* Words of `found`: the keys of the matrix and of its factor, and the complement of the first row that is too large. */
#define SMK_GROWTH_MATRIX 0U
#define SMK_GROWTH_FACTOR 1U
#define SMK_GROWTH_ROW 2U
#define SMK_GROWTH_WORDS 3U

#define SMK_GROWTH_OF_U 0U
#define SMK_GROWTH_OF_CHOLESKY 1U

struct smk_direct_growth_params {
    smk_address row_ptr, columns, values, found;
    uint64_t limit_bits; /* a double */
    uint32_t rows, nnz;
};

#endif
