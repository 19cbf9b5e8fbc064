/* Gathers commands into batches, orders them with barriers, submits, waits and times. Batch k, counting from 1,
 * raises the timeline semaphore to k. It ends before its trips pass SMK_SUBMISSION_TRIPS, since drivers reset a device
 * on which one submission lasts 2 s. */
#include <time.h>

#include "vulkan/vulkan_device.h"

/* A longer batch spares submissions, and keeps the device waiting longer for its first command. */
#define BATCH_COMMANDS 256

/* How long the host watches the semaphore before it sleeps on it. Waking takes 40 to 150 microseconds, which is
 * little only beside a wait of this length. */
#define NANOSECONDS_BEFORE_SLEEP 10000000

#define WRITES (VK_ACCESS_SHADER_WRITE_BIT | VK_ACCESS_TRANSFER_WRITE_BIT | VK_ACCESS_MEMORY_WRITE_BIT)

/* On a borrowed queue, the caller's work before and after a batch. */
#define ANY_STAGE VK_PIPELINE_STAGE_ALL_COMMANDS_BIT

static smk_status check(smk_vk_device *device, const char *action, VkResult result) {
    return smk_vk_check(device->base.message, action, result);
}

smk_status smk_vk_commands_create(smk_vk_device *device) {
    const VkCommandPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                          .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
                                          .queueFamilyIndex = device->physical.queue_family};
    const VkSemaphoreTypeCreateInfo timeline = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
                                                .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE};
    const VkSemaphoreCreateInfo semaphore = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, .pNext = &timeline};
    const VkQueryPoolCreateInfo queries = {
        .sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, .queryType = VK_QUERY_TYPE_TIMESTAMP, .queryCount = 2};
    device->last_stage = device->borrowed ? ANY_STAGE : VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT;
    VkResult result = device->vk->CreateCommandPool(device->handle, &pool, NULL, &device->command_pool);
    const VkCommandBufferAllocateInfo batches = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                                 .commandPool = device->command_pool,
                                                 .level = VK_COMMAND_BUFFER_LEVEL_PRIMARY,
                                                 .commandBufferCount = SMK_VK_BATCHES};
    if (result == VK_SUCCESS)
        result = device->vk->AllocateCommandBuffers(device->handle, &batches, device->batches);
    if (result == VK_SUCCESS)
        result = device->vk->CreateSemaphore(device->handle, &semaphore, NULL, &device->timeline);
    if (result == VK_SUCCESS)
        result = device->vk->CreateQueryPool(device->handle, &queries, NULL, &device->timestamps);
    return check(device, "set up its queue", result);
}

void smk_vk_commands_destroy(smk_vk_device *device) {
    device->vk->DestroyQueryPool(device->handle, device->timestamps, NULL);
    device->vk->DestroySemaphore(device->handle, device->timeline, NULL);
    device->vk->DestroyCommandPool(device->handle, device->command_pool, NULL);
}

static int64_t nanoseconds(void) {
    struct timespec now;
    (void)clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

/* A CPU device needs the core, so the host looks at it only once. */
static smk_status await_batch(smk_vk_device *device, uint64_t batch) {
    const int64_t deadline = device->physical.info.software ? 0 : nanoseconds() + NANOSECONDS_BEFORE_SLEEP;
    uint64_t finished = 0;
    VkResult result;
    do
        result = device->vk->GetSemaphoreCounterValue(device->handle, device->timeline, &finished);
    while (result == VK_SUCCESS && finished < batch && nanoseconds() < deadline);
    if (result == VK_SUCCESS && finished < batch) {
        const VkSemaphoreWaitInfo info = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO,
                                          .semaphoreCount = 1,
                                          .pSemaphores = &device->timeline,
                                          .pValues = &batch};
        result = device->vk->WaitSemaphores(device->handle, &info, UINT64_MAX);
    }
    return check(device, "finish its work", result);
}

static smk_status open_batch(smk_vk_device *device) {
    if (device->open)
        return SMK_OK;
    const VkCommandBufferBeginInfo info = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                           .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    VkCommandBuffer batch = device->batches[device->submitted % SMK_VK_BATCHES];
    smk_status status = SMK_OK;
    if (device->submitted >= SMK_VK_BATCHES)
        status = await_batch(device, device->submitted + 1 - SMK_VK_BATCHES);
    if (status == SMK_OK)
        status = check(device, "begin a command buffer", device->vk->BeginCommandBuffer(batch, &info));
    if (status == SMK_OK)
        device->open = batch;
    return status;
}

static VkAccessFlags accesses_of(VkPipelineStageFlags stage) {
    if (stage == ANY_STAGE)
        return VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT;
    if (stage == VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT)
        return VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT;
    return stage == VK_PIPELINE_STAGE_HOST_BIT ? VK_ACCESS_HOST_READ_BIT
                                               : VK_ACCESS_TRANSFER_READ_BIT | VK_ACCESS_TRANSFER_WRITE_BIT;
}

/* Each barrier names only the latest command's stage: the chain of barriers covers the earlier ones. */
static void barrier(const smk_vk_device *device, VkCommandBuffer commands, VkPipelineStageFlags before,
                    VkPipelineStageFlags after) {
    const VkMemoryBarrier memory = {.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                                    .srcAccessMask = accesses_of(before) & WRITES,
                                    .dstAccessMask = accesses_of(after)};
    device->vk->CmdPipelineBarrier(commands, before, after, 0, 1, &memory, 0, NULL, 0, NULL);
}

smk_status smk_vk_next_command(smk_vk_device *device, VkPipelineStageFlags stage, int64_t trips,
                               VkCommandBuffer *commands) {
    if (device->recording) {
        const smk_status status = smk_vk_next_recorded(device, trips, commands);
        if (status == SMK_OK)
            barrier(device, *commands, stage, stage);
        return status;
    }
    const bool fits = device->open_commands < BATCH_COMMANDS && device->open_trips + trips <= SMK_SUBMISSION_TRIPS;
    smk_status status = fits ? SMK_OK : smk_vk_flush(&device->base);
    if (status == SMK_OK)
        status = open_batch(device);
    if (status != SMK_OK)
        return status;
    *commands = device->open;
    barrier(device, *commands, device->last_stage, stage);
    device->last_stage = stage;
    device->open_commands++;
    device->open_trips += trips;
    return SMK_OK;
}

smk_status smk_vk_flush(smk_device *base) {
    smk_vk_device *device = (smk_vk_device *)base;
    VkCommandBuffer batch = device->open;
    if (!batch)
        return SMK_OK;
    if (device->open_commands > 0)
        barrier(device, batch, device->last_stage, VK_PIPELINE_STAGE_HOST_BIT);
    if (device->borrowed) {
        barrier(device, batch, device->last_stage, ANY_STAGE);
        device->last_stage = ANY_STAGE;
    }
    device->open = VK_NULL_HANDLE;
    device->open_commands = 0;
    device->open_trips = 0;

    const uint64_t number = device->submitted + 1;
    const VkTimelineSemaphoreSubmitInfo timeline = {.sType = VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO,
                                                    .signalSemaphoreValueCount = 1,
                                                    .pSignalSemaphoreValues = &number};
    const VkSubmitInfo info = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                               .pNext = &timeline,
                               .commandBufferCount = 1,
                               .pCommandBuffers = &batch,
                               .signalSemaphoreCount = 1,
                               .pSignalSemaphores = &device->timeline};
    VkResult result = device->vk->EndCommandBuffer(batch);
    if (result == VK_SUCCESS)
        result = device->vk->QueueSubmit(device->queue, 1, &info, VK_NULL_HANDLE);
    if (result == VK_SUCCESS)
        device->submitted = number;
    /* The batch may hold work that earlier calls were told had succeeded, so nothing on the device can be trusted. */
    smk_status status = check(device, "submit", result);
    return result == VK_SUCCESS ? status : SMK_ERROR_DEVICE_LOST;
}

smk_status smk_vk_wait(smk_device *base) {
    smk_vk_device *device = (smk_vk_device *)base;
    smk_status status = smk_vk_flush(base);
    if (status == SMK_OK)
        status = await_batch(device, device->submitted);
    if (status == SMK_OK)
        device->staged_bytes = 0;
    return status;
}

static smk_status write_timestamp(smk_vk_device *device, uint32_t query) {
    smk_status status = open_batch(device);
    if (status != SMK_OK)
        return status;
    if (query == 0)
        device->vk->CmdResetQueryPool(device->open, device->timestamps, 0, 2);
    device->vk->CmdWriteTimestamp(device->open, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, device->timestamps, query);
    return SMK_OK;
}

smk_status smk_vk_timer_start(smk_device *base) {
    return write_timestamp((smk_vk_device *)base, 0);
}

smk_status smk_vk_timer_stop(smk_device *base, double *seconds) {
    smk_vk_device *device = (smk_vk_device *)base;
    uint64_t ticks[2] = {0, 0};
    smk_status status = write_timestamp(device, 1);
    if (status == SMK_OK)
        status = smk_vk_wait(base);
    if (status == SMK_OK)
        status =
            check(device, "read its timestamps",
                  device->vk->GetQueryPoolResults(device->handle, device->timestamps, 0, 2, sizeof ticks, ticks,
                                                  sizeof ticks[0], VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT));
    const uint64_t valid = UINT64_MAX >> (64 - device->physical.timestamp_bits);
    *seconds = 1e-9 * device->physical.properties.limits.timestampPeriod * (double)((ticks[1] - ticks[0]) & valid);
    return status;
}
