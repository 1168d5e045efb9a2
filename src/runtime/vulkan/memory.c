/* Device memory. Each block is a buffer of its own, and the rest of the runtime knows it by its device
 * address. */
#include "context.h"

#include "../device.h"

enum { ALIGNMENT = 256 };

static LW_LIST(lw_vk_buffer) buffers;

static bool allocate(lw_vk_buffer *made, const VkMemoryRequirements *needs, VkMemoryPropertyFlags properties)
{
    for (uint32_t k = 0; k < lw_vk.memory.memoryTypeCount; k++) {
        const VkMemoryType *type = &lw_vk.memory.memoryTypes[k];
        if (!(needs->memoryTypeBits >> k & 1) || (type->propertyFlags & properties) != properties ||
            needs->size > lw_vk.memory.memoryHeaps[type->heapIndex].size)
            continue;
        VkMemoryAllocateFlagsInfo flags = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                           .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
        VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &flags, needs->size, k};
        return lw_vk.AllocateMemory(lw_vk.device, &info, NULL, &made->memory) == VK_SUCCESS;
    }
    return false;
}

bool lw_vk_make_buffer(lw_vk_buffer *made, size_t size, VkMemoryPropertyFlags needed,
                       VkMemoryPropertyFlags wanted)
{
    VkBufferCreateInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                               .size = size,
                               .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                                        VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT |
                                        (needed & VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT
                                             ? VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT
                                             : VK_BUFFER_USAGE_STORAGE_BUFFER_BIT)};
    *made = (lw_vk_buffer){.size = size};
    if (size > lw_vk.most_block_bytes ||
        lw_vk.CreateBuffer(lw_vk.device, &info, NULL, &made->buffer) != VK_SUCCESS)
        return false;
    VkMemoryRequirements needs;
    lw_vk.GetBufferMemoryRequirements(lw_vk.device, made->buffer, &needs);
    if (!allocate(made, &needs, needed | wanted) && (!wanted || !allocate(made, &needs, needed))) {
        lw_vk.DestroyBuffer(lw_vk.device, made->buffer, NULL);
        return false;
    }
    lw_vk_check(lw_vk.BindBufferMemory(lw_vk.device, made->buffer, made->memory, 0), "bind memory");
    made->address = lw_vk.GetBufferDeviceAddress(
        lw_vk.device, &(VkBufferDeviceAddressInfo){.sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
                                                   .buffer = made->buffer});
    return true;
}

static lw_vk_buffer *find(const char *address)
{
    for (size_t k = 0; k < buffers.count; k++)
        if ((uintptr_t)address - buffers.items[k].address < buffers.items[k].size)
            return &buffers.items[k];
    lw_fatal("%p is in none of the device's buffers", (const void *)address);
}

VkBuffer lw_vk_buffer_at(const char *address, VkDeviceSize *offset)
{
    const lw_vk_buffer *found = find(address);
    *offset = (uintptr_t)address - found->address;
    return found->buffer;
}

char *lw_device_allocate(size_t size)
{
    lw_vk_buffer made;
    if (size > lw_vk.most_block_bytes || buffers.count + 1 >= lw_vk.limits.maxMemoryAllocationCount ||
        !lw_vk_make_buffer(&made, size + ALIGNMENT, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, 0))
        return NULL;
    LW_APPEND(buffers, made);
    return (char *)(uintptr_t)LW_ROUND_UP(made.address, ALIGNMENT);
}

void lw_device_free(char *block, size_t size)
{
    (void)size;
    lw_device_wait();
    lw_vk_buffer *found = find(block);
    lw_vk.DestroyBuffer(lw_vk.device, found->buffer, NULL);
    lw_vk.FreeMemory(lw_vk.device, found->memory, NULL);
    *found = buffers.items[--buffers.count];
}
