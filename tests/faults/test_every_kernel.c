/* The scenarios launch every kernel, on inputs of a few tiles. That makes this the program for compute-sanitizer. */
#include <string.h>

#include "injection.h"

/* Under a sanitizer a poll is slow, and so is the task that it waits for. Past this, the portable tier takes over. */
enum { SPIN_LIMIT = 200 };

static void run_scenarios(smk_dtype dtype, int32_t rows, bool hub) {
    fixture operands = {.context = context, .dtype = dtype, .rows = rows, .hub = hub, .spin_limit = SPIN_LIMIT};
    fixture_open(&operands);
    fixture_run_all(&operands);
    fixture_close(&operands);
    if (operands.failed_call)
        fail_msg("%s failed: %s", operands.failed_call, smk_context_message(context));
}

/* Only guarded memory shows a sanitizer where each array ends, and poison would hide what was never written. */
static void the_scenarios_launch_every_kernel(void **state) {
    (void)state;
    smk_context_set_poison(context, false);
    memset(was_launched, 0, sizeof was_launched);
    was_launched[smk_kernel_probe] = was_launched[smk_kernel_probe_progress] = true; /* in making the context */
    was_launched[smk_kernel_sort_count] = was_launched[smk_kernel_sort_scatter] = context->device->ops->sort_pairs;
    const smk_device_info *info = &context->device->info;
    was_launched[smk_kernel_tiling] = was_launched[smk_kernel_trsv_tiled] = was_launched[smk_kernel_trsv_folded] =
        info->backend == SMK_BACKEND_VULKAN && !info->software &&
        (REAL != SMK_F64 || !context->device->has_shared_atomic64);
    was_launched[smk_kernel_direct_cast] = REAL != SMK_F64;
    run_scenarios(REAL, SMK_SPMV_CAPACITY + 77, true);
    run_scenarios(SMK_F32, 301, false);
    for (smk_kernel kernel = 0; kernel < SMK_KERNEL_COUNT; kernel++)
        if (!was_launched[kernel])
            fail_msg("no scenario launches %s", smk_kernel_info_of(kernel, SMK_U32, 0).name);
}

int main(void) {
    const struct CMUnitTest tests[] = {GUARDED_TEST(the_scenarios_launch_every_kernel)};
    return RUN_ON_BACKENDS(tests);
}
