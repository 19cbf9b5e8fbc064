#include "support.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

smk_context *context;

static bool guarded;
static uint64_t random_state;
static void **scratch_blocks;
static size_t scratch_count;

void check_status(smk_status status, smk_status expected, const char *words, const char *file, int line) {
    const char *message = status == SMK_OK ? "" : smk_context_message(context);
    if (status == expected && strstr(message, words))
        return;
    print_error("expected %s \"%s\", got %s \"%s\"\n", smk_status_name(expected), words, smk_status_name(status),
                message);
    _fail(file, line);
}

int check_memory(void **state) {
    (void)state;
    while (scratch_count > 0)
        free(scratch_blocks[--scratch_count]);
    random_state = 0;
    smk_memory_info memory = {.size = sizeof memory};
    assert_ok(smk_synchronize(context));
    assert_ok(smk_memory_query(context, &memory));
    assert_int_equal(memory.used_bytes, 0);
    return 0;
}

bool is_chosen(smk_backend backend) {
    const char *only = getenv("SPARSEMARK_TEST_BACKEND");
    return !only || strcmp(only, smk_backend_name(backend)) == 0;
}

int run_on_backends(const struct CMUnitTest *tests, size_t count) {
    int failures = 0;
    int runs = 0;
    for (smk_backend backend = SMK_BACKEND_VULKAN; backend <= SMK_BACKEND_CUDA; backend++) {
        char message[SMK_MESSAGE_SIZE];
        int64_t devices;
        if (!is_chosen(backend))
            continue;
        if (smk_device_count(backend, &devices, message) != SMK_OK) {
            printf("[  SKIPPED ] %zu test(s) on %s: %s\n", count, smk_backend_name(backend), message);
            continue;
        }
        for (int pass = 0; pass < 2; pass++, runs++) {
            guarded = pass == 1;
            const smk_context_options options = {.size = sizeof options, .backend = backend, .guard_memory = guarded};
            if (smk_context_create(&options, &context, message) != SMK_OK) {
                printf("%s: %s\n", smk_backend_name(backend), message);
                return EXIT_FAILURE;
            }
            printf("%s, %s memory\n", smk_backend_name(backend), guarded ? "guarded" : "pooled");
            smk_context_set_poison(context, true);
            failures += _cmocka_run_group_tests(smk_backend_name(backend), tests, count, NULL, NULL);
            smk_context_destroy(context);
        }
    }
    free((void *)scratch_blocks);
    if (runs == 0)
        return EXIT_SKIPPED;
    return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}

bool is_guarded(void) {
    return guarded;
}

/* SplitMix64 */
uint64_t random_bits(void) {
    uint64_t z = random_state += 0x9E3779B97F4A7C15U;
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9U;
    z = (z ^ z >> 27) * 0x94D049BB133111EBU;
    return z ^ z >> 31;
}

int64_t random_below(int64_t limit) {
    return (int64_t)(random_bits() % (uint64_t)limit);
}

void *scratch(int64_t count, size_t size) {
    void **blocks = realloc((void *)scratch_blocks, (scratch_count + 1) * sizeof *blocks);
    void *block = calloc((size_t)count + 1, size);
    if (!blocks || !block)
        abort();
    scratch_blocks = blocks;
    return scratch_blocks[scratch_count++] = block;
}

smk_array *make_array(smk_dtype dtype, int64_t length, const void *host) {
    smk_array *array;
    assert_ok(smk_array_create(context, dtype, length, host, &array));
    return array;
}

void *contents(const smk_array *array) {
    void *host = scratch(smk_array_length(array), smk_dtype_size(smk_array_dtype(array)));
    assert_ok(smk_array_read(array, 0, smk_array_length(array), host));
    return host;
}
