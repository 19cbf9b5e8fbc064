/* The device seam on Vulkan 1.2. */
#include <stdlib.h>

#include "vulkan/vulkan_device.h"

/* The threads that a small GPU runs at once, for drivers that do not say. Too few cost submissions, and too many make
 * them long. A usual GPU has four times as many. */
enum { SMALL_DISCRETE_LANES = 16384, SMALL_INTEGRATED_LANES = 4096 };

static smk_status describe(int64_t index, smk_device_info *info, char *message) {
    smk_vk_physical physical;
    smk_status status = smk_vk_choose(index, &physical, message);
    if (status == SMK_OK)
        *info = physical.info;
    return status;
}

static void close_device(smk_device *base) {
    smk_vk_device *device = (smk_vk_device *)base;
    if (device->handle) {
        smk_vk_commands_destroy(device);
        smk_vk_pipelines_destroy(device);
        smk_vk_memory_destroy(device);
        if (!device->borrowed)
            device->vk->DestroyDevice(device->handle, NULL);
    }
    free(device);
}

static smk_status create_objects(smk_vk_device *device) {
    smk_device *base = &device->base;
    const smk_vk_physical *physical = &device->physical;
    base->info = physical->info;
    base->largest_block = physical->largest_buffer;
    if (base->largest_block > (size_t)physical->info.memory_bytes)
        base->largest_block = (size_t)physical->info.memory_bytes;
    base->lanes = physical->subgroup_size < 32 ? physical->subgroup_size : 32;
    base->hardware_lanes = physical->subgroup_size;
    base->widest_group = physical->widest_group;
    const bool is_discrete = physical->properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
    const uint32_t resident = physical->resident_lanes;
    base->working_lanes = resident ? resident : is_discrete ? SMALL_DISCRETE_LANES : SMALL_INTEGRATED_LANES;
    /* On a full device the spinning subgroups starve the working ones, and a sweep takes a hundred times as long. */
    base->polling_lanes = resident ? resident / 2 : 2 * base->working_lanes;
    base->has_watchdog = true;
    /* Vulkan shows the host a kernel's write only after a barrier and a wait. This driver is known to do it sooner. */
    base->posts_early = physical->properties12.driverID == VK_DRIVER_ID_NVIDIA_PROPRIETARY;
    base->loop_budget = physical->properties12.driverID == VK_DRIVER_ID_MESA_LLVMPIPE ? 65535 : 0;
    base->features = physical->features;
    /* A lender is not asked to enable these. */
    base->has_shared_atomic64 = physical->has_shared_atomic64 && !device->borrowed;
    smk_status status = smk_vk_commands_create(device);
    if (status == SMK_OK)
        status = smk_vk_pipelines_create(device);
    return status == SMK_OK ? smk_vk_memory_create(device) : status;
}

static smk_status create_queue(smk_vk_device *device, int64_t index) {
    char *message = device->base.message;
    device->vk = &smk_vk;
    smk_status status = smk_vk_choose(index, &device->physical, message);
    if (status == SMK_OK)
        status = smk_vk_create_device(&device->physical, &device->handle, message);
    if (status == SMK_OK)
        device->vk->GetDeviceQueue(device->handle, device->physical.queue_family, 0, &device->queue);
    return status;
}

static smk_status borrow_queue(smk_vk_device *device, const smk_vulkan_handles *lent) {
    char *message = device->base.message;
    const smk_device_info *info = &device->physical.info;
    if (!lent->get_instance_proc_addr || !lent->instance || !lent->physical_device || !lent->device || !lent->queue ||
        lent->queue_family == VK_QUEUE_FAMILY_IGNORED)
        return smk_report(message, SMK_ERROR_ARGUMENT, "one of the Vulkan handles is missing");
    if (!smk_vk_find_functions(lent->get_instance_proc_addr, lent->instance, &device->lent_functions))
        return smk_report(message, SMK_ERROR_UNAVAILABLE, "the Vulkan instance is older than 1.2");
    device->vk = &device->lent_functions;
    smk_status status =
        smk_vk_inspect(device->vk, lent->physical_device, lent->queue_family, &device->physical, message);
    if (status != SMK_OK)
        return status;
    if (info->unusable[0])
        return smk_report(message, SMK_ERROR_UNAVAILABLE, "%s %s", info->name, info->unusable);
    device->borrowed = true;
    device->handle = lent->device;
    device->queue = lent->queue;
    return SMK_OK;
}

/* Opens the device of this index, unless one is lent. */
static smk_status start(int64_t index, const smk_vulkan_handles *lent, smk_device **opened, char *message) {
    smk_vk_device *device = calloc(1, sizeof *device);
    if (!device)
        return smk_report(message, SMK_ERROR_NO_MEMORY, "out of host memory");
    device->base.ops = &smk_vulkan_ops;
    smk_status status = lent ? borrow_queue(device, lent) : create_queue(device, index);
    if (status == SMK_OK)
        status = create_objects(device);
    if (status == SMK_OK) {
        *opened = &device->base;
    } else {
        smk_report(message, status, "%s", device->base.message);
        close_device(&device->base);
    }
    return status;
}

static smk_status open_device(int64_t index, smk_device **opened, char *message) {
    return start(index, NULL, opened, message);
}

static smk_status adopt(const smk_handles *handles, smk_device **opened, char *message) {
    return start(0, &handles->vulkan, opened, message);
}

const smk_device_ops smk_vulkan_ops = {
    .count = smk_vk_count,
    .describe = describe,
    .open = open_device,
    .adopt = adopt,
    .close = close_device,
    .allocate = smk_vk_allocate,
    .release = smk_vk_release,
    .borrow = smk_vk_borrow,
    .upload = smk_vk_upload,
    .download = smk_vk_download,
    .launch = smk_vk_launch,
    .flush = smk_vk_flush,
    .wait = smk_vk_wait,
    .timer_start = smk_vk_timer_start,
    .timer_stop = smk_vk_timer_stop,
    .record = smk_vk_record,
    .finish = smk_vk_finish,
    .replay = smk_vk_replay,
    .forget = smk_vk_forget,
};
