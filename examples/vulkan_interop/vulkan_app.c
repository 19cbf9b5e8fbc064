#include "vulkan_app.h"

#include <stdio.h>
#include <stdlib.h>

#define CHECK(call) check(call, #call)
static void check(VkResult result, const char *call) {
    if (result < VK_SUCCESS) {
        (void)fprintf(stderr, "%s returned %d\n", call, result);
        exit(EXIT_FAILURE);
    }
}

static void create_device(smk_vulkan_handles *handles) {
    VkQueueFamilyProperties families[16];
    uint32_t count = 16;
    vkGetPhysicalDeviceQueueFamilyProperties(handles->physical_device, &count, families);
    while (handles->queue_family + 1 < count && !(families[handles->queue_family].queueFlags & VK_QUEUE_COMPUTE_BIT))
        handles->queue_family++;

    /* The features that sparsemark/vulkan.h lists. Every Vulkan 1.3 device has the last two. */
    VkPhysicalDeviceVulkan13Features features13 = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
                                                   .subgroupSizeControl = VK_TRUE,
                                                   .computeFullSubgroups = VK_TRUE};
    const VkPhysicalDeviceVulkan12Features features12 = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
                                                         .pNext = &features13,
                                                         .bufferDeviceAddress = VK_TRUE,
                                                         .shaderBufferInt64Atomics = VK_TRUE,
                                                         .timelineSemaphore = VK_TRUE};
    const VkPhysicalDeviceFeatures features = {.shaderFloat64 = VK_TRUE, .shaderInt64 = VK_TRUE};
    const VkDeviceQueueCreateInfo queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                           .queueFamilyIndex = handles->queue_family,
                                           .queueCount = 1,
                                           .pQueuePriorities = &(float){1}};
    const VkDeviceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                     .pNext = &features12,
                                     .queueCreateInfoCount = 1,
                                     .pQueueCreateInfos = &queue,
                                     .pEnabledFeatures = &features};
    CHECK(vkCreateDevice(handles->physical_device, &info, NULL, &handles->device));
    vkGetDeviceQueue(handles->device, handles->queue_family, 0, &handles->queue);
}

static void create_buffer(vulkan_app *app, VkDeviceSize bytes) {
    VkDevice device = app->handles.device;
    const VkBufferCreateInfo buffer = {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                       .size = bytes,
                                       .usage = VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT |
                                                VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                                                VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    CHECK(vkCreateBuffer(device, &buffer, NULL, &app->buffer));

    VkMemoryRequirements needs;
    VkPhysicalDeviceMemoryProperties offers;
    vkGetBufferMemoryRequirements(device, app->buffer, &needs);
    vkGetPhysicalDeviceMemoryProperties(app->handles.physical_device, &offers);
    const VkMemoryAllocateFlagsInfo flags = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                             .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    VkMemoryAllocateInfo info = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, .pNext = &flags, .allocationSize = needs.size};
    /* Vulkan promises every buffer a coherent type. */
    while (!(needs.memoryTypeBits >> info.memoryTypeIndex & 1) ||
           !(offers.memoryTypes[info.memoryTypeIndex].propertyFlags & VK_MEMORY_PROPERTY_HOST_COHERENT_BIT))
        info.memoryTypeIndex++;
    CHECK(vkAllocateMemory(device, &info, NULL, &app->memory));
    CHECK(vkBindBufferMemory(device, app->buffer, app->memory, 0));
    CHECK(vkMapMemory(device, app->memory, 0, VK_WHOLE_SIZE, 0, &app->mapped));
}

bool vulkan_app_create(vulkan_app *app, VkDeviceSize buffer_bytes) {
    *app = (vulkan_app){.handles = {.size = sizeof app->handles, .get_instance_proc_addr = vkGetInstanceProcAddr}};
    smk_vulkan_handles *handles = &app->handles;
    const VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                           .apiVersion = VK_API_VERSION_1_3};
    const VkInstanceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                       .pApplicationInfo = &application};
    uint32_t count = 1;
    if (vkCreateInstance(&info, NULL, &handles->instance) != VK_SUCCESS)
        return false;
    if (vkEnumeratePhysicalDevices(handles->instance, &count, &handles->physical_device) < VK_SUCCESS || count == 0) {
        vkDestroyInstance(handles->instance, NULL);
        return false;
    }
    create_device(handles);
    create_buffer(app, buffer_bytes);
    const VkCommandPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                          .queueFamilyIndex = handles->queue_family};
    CHECK(vkCreateCommandPool(handles->device, &pool, NULL, &app->pool));
    return true;
}

void vulkan_app_destroy(vulkan_app *app) {
    VkDevice device = app->handles.device;
    vkDestroyCommandPool(device, app->pool, NULL);
    vkDestroyBuffer(device, app->buffer, NULL);
    vkFreeMemory(device, app->memory, NULL);
    vkDestroyDevice(device, NULL);
    vkDestroyInstance(app->handles.instance, NULL);
}

void vulkan_app_copy(const vulkan_app *app, VkBuffer from, VkBufferCopy region) {
    const VkCommandBufferAllocateInfo allocation = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, .commandPool = app->pool, .commandBufferCount = 1};
    const VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    const VkMemoryBarrier to_host = {.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                                     .srcAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
                                     .dstAccessMask = VK_ACCESS_HOST_READ_BIT};
    VkCommandBuffer commands;
    CHECK(vkAllocateCommandBuffers(app->handles.device, &allocation, &commands));
    CHECK(vkBeginCommandBuffer(commands, &begin));
    vkCmdCopyBuffer(commands, from, app->buffer, 1, &region);
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &to_host, 0, NULL,
                         0, NULL);
    CHECK(vkEndCommandBuffer(commands));
    const VkSubmitInfo submit = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands};
    CHECK(vkQueueSubmit(app->handles.queue, 1, &submit, VK_NULL_HANDLE));
    CHECK(vkQueueWaitIdle(app->handles.queue));
    vkFreeCommandBuffers(app->handles.device, app->pool, 1, &commands);
}
