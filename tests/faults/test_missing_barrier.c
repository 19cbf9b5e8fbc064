/* Synchronisation validation earns trust by failing. It sees what copies touch, but not what kernels do, since they
 * reach memory through device addresses. */
#include <stdlib.h>
#include <string.h>

#include "support.h"
#include "vulkan/vulkan_device.h"

static PFN_vkCmdPipelineBarrier real_barrier;

static void empty_barrier(VkCommandBuffer commands, VkPipelineStageFlags before, VkPipelineStageFlags after,
                          VkDependencyFlags flags, uint32_t count, const VkMemoryBarrier *memory, uint32_t buffer_count,
                          const VkBufferMemoryBarrier *buffers, uint32_t image_count,
                          const VkImageMemoryBarrier *images) {
    (void)count;
    real_barrier(commands, before, after, flags, 0, memory, buffer_count, buffers, image_count, images);
}

static void a_missing_barrier_between_copies_is_an_error(void **state) {
    (void)state;
    float value = 1;
    smk_array *array = make_array(SMK_F32, 1, &value);
    real_barrier = smk_vk.CmdPipelineBarrier;
    smk_vk.CmdPipelineBarrier = empty_barrier;
    const smk_status status = smk_array_read(array, 0, 1, &value);
    smk_vk.CmdPipelineBarrier = real_barrier;
    assert_status(status, SMK_ERROR_DEVICE, "SYNC-HAZARD-READ-AFTER-WRITE");
    smk_array_destroy(array);
}

int main(void) {
    const struct CMUnitTest tests[] = {TEST(a_missing_barrier_between_copies_is_an_error)};
    const char *validation = getenv("SPARSEMARK_VULKAN_VALIDATION");
    if (!validation || strcmp(validation, "1") != 0 || !is_chosen(SMK_BACKEND_VULKAN)) {
        print_message("[  SKIPPED ] this needs Vulkan, and SPARSEMARK_VULKAN_VALIDATION=1\n");
        return EXIT_SKIPPED;
    }
    setenv("SPARSEMARK_TEST_BACKEND", "vulkan", true);
    return RUN_ON_BACKENDS(tests);
}
