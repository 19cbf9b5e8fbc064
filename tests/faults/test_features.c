/* A device that lacks a feature loses the kernels that need it, and keeps the rest. */
#include <string.h>

#include "injection.h"
#include "triplets.h"

#ifdef SMK_WITH_VULKAN
#include "vulkan/vulkan_device.h"
#endif

static const char *missing_name;
static int refusals;

static bool expect_success_or_refusal(fixture *self, const char *call) {
    const char *message = smk_context_message(self->context);
    if (self->status != SMK_OK && (self->status != SMK_ERROR_UNSUPPORTED || !strstr(message, missing_name)))
        fail_msg("%s without %s: %s", call, missing_name, message);
    refusals += self->status != SMK_OK;
    return false;
}

/* Every scenario is refused by name or gives the results of the whole device. Those in `kept` and `lost` must do the
 * one or the other, and without `kept` all must be kept. */
static void check_without(uint32_t feature, const char *name, smk_dtype dtype, const char *kept, const char *lost) {
    fixture operands = {.context = context, .dtype = dtype, .rows = 3, .judge = expect_success_or_refusal};
    const uint32_t features = context->device->features;
    missing_name = name;
    fixture_open(&operands);
    for (const scenario *chosen = scenarios; chosen; chosen = next_scenario(chosen)) {
        refusals = 0;
        operands.failed_call = NULL;
        context->device->features &= ~feature;
        const uint64_t digest = fixture_run(&operands, chosen);
        context->device->features = features;
        if (refusals ? !kept || strstr(kept, chosen->name) : strstr(lost, chosen->name) != NULL)
            fail_msg("without %s, %s is %s", name, chosen->name, refusals ? "lost" : "kept");
        if (!refusals)
            assert_int_equal(digest, fixture_run(&operands, chosen));
    }
    fixture_close(&operands);
}

static void each_feature_costs_only_its_operations(void **state) {
    (void)state;
    check_without(SMK_FLOAT64 | SMK_ATOMIC64 | SMK_LARGE_SHARED, "what an Apple GPU lacks", SMK_F32, NULL, "");
    check_without(SMK_COLLECTIVES, "subgroup", SMK_F32, "matrices, columns", "merge, spmv");
    if (REAL != SMK_F64)
        return;
    check_without(SMK_FLOAT64, "shaderFloat64", SMK_F64, "primitives, polling levels", "spmv, merge, bicgstab");
    check_without(SMK_ATOMIC64, "shaderBufferInt64Atomics", SMK_F64, "merge, bicgstab", "polling trsv, polling factor");
}

static void a_launch_needs_a_type_and_mode_that_were_built(void **state) {
    (void)state;
    const smk_params_spmv_tiles params = {0};
    SMK_LAUNCH(context, spmv_tiles, SMK_I32, 0, 1, &params);
    assert_status(smk_end(context), SMK_ERROR_ARGUMENT, "spmv_tiles is not built for i32 in mode 0");
    SMK_LAUNCH(context, spmv_tiles, SMK_F32, 4, 1, &params);
    assert_status(smk_end(context), SMK_ERROR_ARGUMENT, "spmv_tiles is not built for f32 in mode 4");
    SMK_LAUNCH(context, spmv_tiles, smk_type_of(99)->word, 0, 1, &params);
    assert_status(smk_end(context), SMK_ERROR_ARGUMENT, "spmv_tiles is not built for unknown");
}

#ifdef SMK_WITH_VULKAN
static void skip_unless_vulkan(void) {
    if (context->device->info.backend != SMK_BACKEND_VULKAN)
        skip();
}

/* A shader starts with its capabilities. The numbers are the SPIR-V specification's. */
static uint32_t features_in(smk_vk_shader shader) {
    enum { HEADER_WORDS = 5, OP_CAPABILITY = 2 << 16 | 17 };
    enum { SHADER = 1, FLOAT64 = 10, INT64, INT64_ATOMICS, GROUP = 61, VOTE, ARITHMETIC, BALLOT, SHUFFLE, RELATIVE };
    enum { ADDRESSES = 5347 };
    uint32_t features = 0;
    for (const uint32_t *at = shader.words + HEADER_WORDS; at[0] == OP_CAPABILITY; at += 2) {
        if (at[1] == FLOAT64)
            features |= SMK_FLOAT64;
        else if (at[1] == INT64_ATOMICS)
            features |= SMK_ATOMIC64;
        else if (at[1] == VOTE || at[1] == ARITHMETIC || at[1] == SHUFFLE || at[1] == RELATIVE)
            features |= SMK_COLLECTIVES;
        else
            assert_in_set(at[1], ((LargestIntegralType[]){SHADER, INT64, GROUP, BALLOT, ADDRESSES}), 5);
    }
    return features;
}

static void each_kernel_declares_what_its_shaders_use(void **state) {
    (void)state;
    skip_unless_vulkan();
    for (smk_kernel kernel = 0; kernel < SMK_KERNEL_COUNT; kernel++) {
        for (int dtype = 0; dtype < SMK_DTYPE_END; dtype++) {
            const smk_kernel_info info = smk_kernel_info_of(kernel, dtype, 0);
            const smk_vk_shader shader = smk_vk_shader_for(info.needs, kernel, dtype);
            assert_int_equal(shader.words != NULL, smk_is_in(dtype, info.types));
            if (shader.words && features_in(shader) != (info.needs & ~SMK_LARGE_SHARED))
                fail_msg("%s in %s declares %u, but uses %u", info.name, smk_dtype_name(dtype), info.needs,
                         features_in(shader));
            if (shader.words && smk_type_of(dtype)->bytes <= sizeof(float) && info.needs & ~SMK_COLLECTIVES)
                fail_msg("%s in %s needs more than an Apple GPU has", info.name, smk_dtype_name(dtype));
        }
    }
}

static PFN_vkGetPhysicalDeviceFeatures2 real_features;

static void features_without_f64_or_atomics(VkPhysicalDevice device, VkPhysicalDeviceFeatures2 *features) {
    real_features(device, features);
    features->features.shaderFloat64 = VK_FALSE;
    ((VkPhysicalDeviceVulkan12Features *)features->pNext)->shaderBufferInt64Atomics = VK_FALSE;
}

/* The features are then not enabled either, so the validation layer would see a shader that used them. */
static void a_driver_without_f64_refuses_only_f64(void **state) {
    (void)state;
    skip_unless_vulkan();
    const smk_context_options options = {.size = sizeof options, .backend = SMK_BACKEND_VULKAN};
    smk_context *whole = context;
    real_features = smk_vk.GetPhysicalDeviceFeatures2;
    smk_vk.GetPhysicalDeviceFeatures2 = features_without_f64_or_atomics;
    const smk_status status = smk_context_create(&options, &context, NULL);
    smk_vk.GetPhysicalDeviceFeatures2 = real_features;
    assert_int_equal(status, SMK_OK);
    assert_int_equal(context->device->features & (SMK_FLOAT64 | SMK_ATOMIC64), 0);

    const triplets m = TRIPLETS(2, 2, {1, 0, 3}, {0, 1, 4});
    smk_matrix *reals = upload(m, SMK_CSR, SMK_F64);
    smk_matrix *integers = upload(m, SMK_COO, SMK_I32);
    smk_matrix *made;
    assert_status(smk_merge(SMK_ADD, reals, reals, NULL, &made), SMK_ERROR_UNSUPPORTED, "shaderFloat64");
    assert_ok(smk_merge(SMK_ADD, integers, integers, NULL, &made));
    assert_matrix(made, TRIPLETS(2, 2, {1, 0, 6}, {0, 1, 8}));
    smk_matrix_destroy(made);
    smk_matrix *singles = upload(m, SMK_CSR, SMK_F32);
    assert_ok(smk_merge(SMK_MUL, singles, singles, NULL, &made));
    assert_matrix(made, TRIPLETS(2, 2, {1, 0, 9}, {0, 1, 16}));
    smk_matrix_destroy(made);
    smk_matrix_destroy(singles);
    assert_ok(smk_transpose(reals, &made));
    assert_matrix(made, transposed(m));
    smk_matrix_destroy(made);
    smk_matrix_destroy(reals);
    smk_matrix_destroy(integers);
    smk_context_destroy(context);
    context = whole;
}

enum { LARGEST_BUFFER = 64 << 20 };
static PFN_vkGetPhysicalDeviceProperties2 real_properties;

static void properties_with_small_buffers(VkPhysicalDevice device, VkPhysicalDeviceProperties2 *properties) {
    real_properties(device, properties);
    VkPhysicalDeviceMaintenance4PropertiesKHR *limits = properties->pNext;
    if (limits->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_4_PROPERTIES_KHR)
        limits->maxBufferSize = LARGEST_BUFFER;
}

static void no_array_is_larger_than_the_largest_buffer(void **state) {
    (void)state;
    skip_unless_vulkan();
    if (((const smk_vk_device *)context->device)->physical.properties.apiVersion < VK_API_VERSION_1_3)
        skip(); /* it need not have such a limit */
    const smk_context_options options = {.size = sizeof options, .backend = SMK_BACKEND_VULKAN};
    smk_context *limited;
    real_properties = smk_vk.GetPhysicalDeviceProperties2;
    smk_vk.GetPhysicalDeviceProperties2 = properties_with_small_buffers;
    const smk_status status = smk_context_create(&options, &limited, NULL);
    smk_vk.GetPhysicalDeviceProperties2 = real_properties;
    assert_int_equal(status, SMK_OK);
    smk_array *array;
    assert_int_equal(smk_array_create(limited, SMK_F32, LARGEST_BUFFER / 4 + 1, NULL, &array), SMK_ERROR_NO_MEMORY);
    assert_int_equal(smk_array_create(limited, SMK_F32, LARGEST_BUFFER / 4, NULL, &array), SMK_OK);
    smk_array_destroy(array);
    smk_context_destroy(limited);
}

static VkDriverId posed_driver;

static void properties_with_smaller_allocations(VkPhysicalDevice device, VkPhysicalDeviceProperties2 *properties) {
    properties_with_small_buffers(device, properties);
    const VkStructureType asked = ((const VkBaseOutStructure *)properties->pNext)->sType;
    if (asked == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES)
        ((VkPhysicalDeviceVulkan11Properties *)properties->pNext)->maxMemoryAllocationSize = LARGEST_BUFFER / 2;
    if (asked == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES)
        ((VkPhysicalDeviceVulkan12Properties *)properties->pNext)->driverID = posed_driver;
}

static uint64_t largest_buffer_of(VkDriverId driver) {
    smk_vk_physical physical;
    posed_driver = driver;
    real_properties = smk_vk.GetPhysicalDeviceProperties2;
    smk_vk.GetPhysicalDeviceProperties2 = properties_with_smaller_allocations;
    const smk_status status = smk_vk_choose(0, &physical, NULL);
    smk_vk.GetPhysicalDeviceProperties2 = real_properties;
    assert_int_equal(status, SMK_OK);
    return physical.largest_buffer;
}

static void only_nvidia_s_driver_is_asked_for_more_than_its_largest_allocation(void **state) {
    (void)state;
    skip_unless_vulkan();
    if (((const smk_vk_device *)context->device)->physical.properties.apiVersion < VK_API_VERSION_1_3)
        skip();
    assert_int_equal(largest_buffer_of(VK_DRIVER_ID_MESA_RADV), LARGEST_BUFFER / 2);
    assert_int_equal(largest_buffer_of(VK_DRIVER_ID_NVIDIA_PROPRIETARY), LARGEST_BUFFER);
}
#endif

int main(void) {
    const struct CMUnitTest tests[] = {
        POOLED_TEST(each_feature_costs_only_its_operations),
        POOLED_TEST(a_launch_needs_a_type_and_mode_that_were_built),
#ifdef SMK_WITH_VULKAN
        POOLED_TEST(each_kernel_declares_what_its_shaders_use),
        POOLED_TEST(a_driver_without_f64_refuses_only_f64),
        POOLED_TEST(no_array_is_larger_than_the_largest_buffer),
        POOLED_TEST(only_nvidia_s_driver_is_asked_for_more_than_its_largest_allocation),
#endif
    };
    return RUN_ON_BACKENDS(tests);
}
