#include "triplets.h"

static void check_scan(int64_t n) {
    uint32_t *counts = scratch(n, sizeof *counts);
    for (int64_t i = 0; i < n; i++)
        counts[i] = (uint32_t)random_bits();
    smk_array *in = make_array(SMK_U32, n, counts);
    smk_array *out = make_array(SMK_U32, n + 1, NULL);
    assert_ok(smk_exclusive_scan(in, out));
    const uint32_t *offsets = contents(out);
    uint32_t sum = 0;
    for (int64_t i = 0; i <= n; sum += counts[i++])
        assert_int_equal(offsets[i], sum);
    smk_array_destroy(in);
    smk_array_destroy(out);
}

static void scans_round_every_boundary(void **state) {
    (void)state;
    const int64_t boundaries[] = {2, SMK_THREADS, SMK_SCAN_TILE, 2 * (int64_t)SMK_SCAN_TILE};
    for (size_t i = 0; i < COUNT(boundaries); i++)
        for (int64_t n = boundaries[i] - 2; n <= boundaries[i] + 1; n++)
            check_scan(n);
    check_scan((int64_t)SMK_SCAN_TILE * (SMK_THREADS + 2));
    if (!is_guarded())
        check_scan((int64_t)SMK_SCAN_TILE * SMK_SCAN_MAX_GROUPS + 1);
}

static uint64_t key_at(const void *keys, int64_t i, smk_dtype dtype) {
    return dtype == SMK_U64 ? ((const uint64_t *)keys)[i] : ((const uint32_t *)keys)[i];
}

/* Values are positions, so ascending (key, value) pairs that carry their own keys are the one stable order. */
static void check_sort(int64_t n, smk_dtype dtype, int key_bits, uint64_t varying) {
    uint64_t *host_keys = scratch(n, sizeof *host_keys);
    uint32_t *positions = scratch(n, sizeof *positions);
    for (int64_t i = 0; i < n; i++) {
        host_keys[i] = random_bits() | ~varying;
        positions[i] = (uint32_t)i;
    }
    smk_array *arrays[] = {make_array(dtype, n, host_keys), make_array(SMK_U32, n, positions),
                           make_array(dtype, n, NULL), make_array(SMK_U32, n, NULL)};
    assert_ok(smk_sort_pairs(arrays[0], arrays[1], key_bits, arrays[2], arrays[3]));
    const void *keys = contents(arrays[2]);
    const uint32_t *values = contents(arrays[3]);
    const uint64_t mask = UINT64_MAX >> (64 - key_bits);
    for (int64_t i = 0; i < n; i++) {
        assert_in_range(values[i], 0, n - 1);
        assert_int_equal(key_at(keys, i, dtype), key_at(host_keys, values[i], dtype));
        const uint64_t previous = i ? key_at(keys, i - 1, dtype) & mask : 0;
        const uint64_t key = key_at(keys, i, dtype) & mask;
        assert_true(i == 0 || previous < key || (previous == key && values[i - 1] < values[i]));
    }
    assert_memory_equal(contents(arrays[0]), host_keys, (size_t)n * smk_dtype_size(dtype));
    for (size_t i = 0; i < COUNT(arrays); i++)
        smk_array_destroy(arrays[i]);
}

static void sorts_are_stable(void **state) {
    (void)state;
    check_sort(0, SMK_U64, 64, UINT64_MAX);
    check_sort(1, SMK_U32, 1, UINT64_MAX);
    for (int64_t lanes = 8; lanes <= 32; lanes *= 4)
        for (int64_t n = -1; n <= 1; n++)
            check_sort(lanes * SMK_SORT_SUBGROUPS * SMK_SORT_ITEMS + n, SMK_U32, 9, UINT64_MAX);
    const int widths[] = {1, 7, 8, 17, 32, 33, 44, 64};
    for (size_t i = 0; i < COUNT(widths); i++)
        check_sort(10000, widths[i] > 32 ? SMK_U64 : SMK_U32, widths[i], UINT64_MAX);
    check_sort(10000, SMK_U64, 64, 0);
    check_sort(100000, SMK_U64, 40, 0x0100010001U);
}

/* The fewer bits vary, the more the keys crowd into a few digits. */
static void random_lengths_and_skews(void **state) {
    (void)state;
    for (int trial = 0; trial < 12; trial++) {
        const int key_bits = 1 + (int)random_below(trial % 2 ? 64 : 32);
        uint64_t varying = UINT64_MAX;
        for (int i = 0; i < trial % 5; i++)
            varying &= random_bits();
        check_sort(random_size(15), trial % 2 ? SMK_U64 : SMK_U32, key_bits, varying);
        check_scan(random_size(17));
    }
}

static void indices_narrow_and_widen(void **state) {
    (void)state;
    enum { N = SMK_TILE + 3 };
    int64_t *indices = scratch(N, sizeof *indices);
    for (int64_t i = 0; i < N; i++)
        indices[i] = i ? random_below(INT32_MAX) : INT32_MAX;
    smk_array *wide = make_array(SMK_I64, N, indices);
    smk_array *narrow = make_array(SMK_I32, N, NULL);
    smk_array *again = make_array(SMK_I64, N, NULL);
    assert_ok(smk_narrow_indices(wide, narrow));
    assert_ok(smk_widen_indices(narrow, again));
    assert_memory_equal(contents(again), indices, N * sizeof *indices);

    assert_ok(smk_array_write(wide, N - 1, 1, &(int64_t){-1}));
    assert_status(smk_narrow_indices(wide, narrow), SMK_ERROR_INDEX, "is -1");
    assert_ok(smk_array_write(wide, 9, 1, &(int64_t){(int64_t)1 << 31}));
    assert_status(smk_narrow_indices(wide, narrow), SMK_ERROR_INDEX, "element 9 ");
    assert_ok(smk_array_write(wide, 7, 1, &(int64_t){((int64_t)1 << 32) + 1}));
    assert_status(smk_narrow_indices(wide, narrow), SMK_ERROR_INDEX, "element 7 of the indices is 4294967297");
    assert_int_not_equal(((int32_t *)contents(narrow))[7], 1);
    smk_array_destroy(wide);
    smk_array_destroy(narrow);
    smk_array_destroy(again);
}

static void mismatched_arrays_are_refused(void **state) {
    (void)state;
    smk_array *four = make_array(SMK_U32, 4, NULL);
    smk_array *other = make_array(SMK_U32, 4, NULL);
    smk_array *floats = make_array(SMK_F32, 5, NULL);
    assert_status(smk_exclusive_scan(four, other), SMK_ERROR_SHAPE, "must have 5");
    assert_status(smk_exclusive_scan(four, floats), SMK_ERROR_ARGUMENT, "must be u32");
    assert_status(smk_exclusive_scan(floats, four), SMK_ERROR_ARGUMENT, "not f32");
    assert_status(smk_sort_pairs(four, four, 33, other, other), SMK_ERROR_ARGUMENT, "33 bits");
    assert_status(smk_sort_pairs(four, four, 8, other, other), SMK_ERROR_ARGUMENT, "of its own");
    smk_array_destroy(four);
    smk_array_destroy(other);
    smk_array_destroy(floats);
}

int main(void) {
    const struct CMUnitTest tests[] = {TEST(scans_round_every_boundary), TEST(sorts_are_stable),
                                       TEST(random_lengths_and_skews), TEST(indices_narrow_and_widen),
                                       TEST(mismatched_arrays_are_refused)};
    return RUN_ON_BACKENDS(tests);
}
