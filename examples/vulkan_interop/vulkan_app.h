/* What an application that uses Vulkan has already: a device, a queue, and one buffer that the host can reach. */
#ifndef EXAMPLES_VULKAN_APP_H
#define EXAMPLES_VULKAN_APP_H

#include <sparsemark/vulkan.h>
#include <vulkan/vulkan.h>

typedef struct vulkan_app {
    smk_vulkan_handles handles;
    VkCommandPool pool;
    VkBuffer buffer;
    VkDeviceMemory memory;
    void *mapped;
} vulkan_app;

/* False where Vulkan has no device. Any other failure ends the program. */
bool vulkan_app_create(vulkan_app *app, VkDeviceSize buffer_bytes);
void vulkan_app_destroy(vulkan_app *app);

/* Submits a copy into the application's buffer, and waits for the queue. */
void vulkan_app_copy(const vulkan_app *app, VkBuffer from, VkBufferCopy region);

#endif
