/* The Vulkan device, and what it can do. The loader is opened at run time, so that a port also runs where
 * there is none. */
#ifndef LW_VULKAN_CONTEXT_H
#define LW_VULKAN_CONTEXT_H

#define VK_NO_PROTOTYPES
#include <vulkan/vulkan_core.h>

#include "../support.h"
#include "lw_vulkan.h"

/* clang-format off */
#define LW_VULKAN_CALLS(X)                                                                                   \
    X(CreateInstance) X(EnumeratePhysicalDevices) X(EnumerateDeviceExtensionProperties)                      \
    X(GetPhysicalDeviceProperties) X(GetPhysicalDeviceProperties2) X(GetPhysicalDeviceFeatures2)             \
    X(GetPhysicalDeviceMemoryProperties) X(GetPhysicalDeviceQueueFamilyProperties) X(CreateDevice)           \
    X(GetDeviceQueue) X(CreateBuffer) X(DestroyBuffer) X(GetBufferMemoryRequirements) X(AllocateMemory)      \
    X(FreeMemory) X(BindBufferMemory) X(MapMemory) X(GetBufferDeviceAddress) X(CreateCommandPool)            \
    X(AllocateCommandBuffers) X(BeginCommandBuffer) X(EndCommandBuffer) X(QueueSubmit) X(CreateFence)        \
    X(WaitForFences) X(GetFenceStatus) X(ResetFences) X(CreateQueryPool) X(GetQueryPoolResults)              \
    X(CreateShaderModule) X(CreateDescriptorSetLayout) X(CreateDescriptorPool) X(AllocateDescriptorSets)     \
    X(UpdateDescriptorSets) X(CreatePipelineLayout) X(CreateComputePipelines) X(CmdPipelineBarrier)          \
    X(CmdCopyBuffer) X(CmdFillBuffer) X(CmdBindPipeline) X(CmdBindDescriptorSets) X(CmdPushConstants)        \
    X(CmdDispatch) X(CmdResetQueryPool) X(CmdWriteTimestamp)
/* clang-format on */

/* What a shader may need, and a device lack. */
typedef enum {
    LW_DOUBLES,
    LW_INT8,
    LW_INT16,
    LW_STORED_INT8,
    LW_STORED_INT16,
    LW_LONG_ATOMICS,
    LW_FLOAT_ADDS,
    LW_DOUBLE_ADDS,
    LW_MEMORY_MODEL,
    LW_DEVICE_SCOPE,
    LW_FEATURES
} lw_feature;

typedef struct {
#define LW_CALL(name) PFN_vk##name name;
    LW_VULKAN_CALLS(LW_CALL)
#undef LW_CALL
    VkDevice device;
    VkQueue queue;
    double load_time; /* by lw_now */
    uint32_t family, timestamp_bits;
    VkPhysicalDeviceLimits limits;
    VkDeviceSize most_block_bytes;
    VkPhysicalDeviceMemoryProperties memory;
    VkPhysicalDeviceVulkan12Properties properties;
    bool has[LW_FEATURES];
    bool is_mesa;
    bool miscompares;       /* it may; see hide_widening */
    bool is_cpu, was_named; /* by LW_VULKAN_DEVICE */
} lw_vulkan;
extern lw_vulkan lw_vk;

/* ---- context.c ---- */

/* Why a shader that needs the feature cannot run. */
const char *lw_vk_lack_of(lw_feature feature);

/* ---- records.c ---- */

/* What one command does. */
typedef struct {
    const char *site, *kind, *name;
    size_t bytes;
    lw_geometry geometry; /* of a kernel */
} lw_vk_work;

bool lw_vk_open_records(void); /* false if none are wanted */
void lw_vk_record(const lw_vk_work *work, double start, double seconds);

/* ---- commands.c ---- */

bool lw_vk_open_commands(void);
/* Stops the program unless the result is a success. */
void lw_vk_check(VkResult result, const char *action);
/* The command buffer for one more command, which will follow all before it. `size` bytes are copied to the
 * staging buffer for it, at `*offset`. */
VkCommandBuffer lw_vk_next_command(const void *bytes, size_t size, size_t *offset);
VkBuffer lw_vk_staging_buffer(void);
enum { LW_VK_MOST_ARGUMENT_BYTES = 16384 };
void lw_vk_record_dispatch(VkCommandBuffer commands, const lw_geometry *geometry);

/* ---- memory.c ---- */

typedef struct {
    VkBuffer buffer;
    VkDeviceMemory memory;
    VkDeviceAddress address;
    size_t size;
} lw_vk_buffer;

/* Its memory has all of the `needed` properties, and if it can the `wanted` ones. False if there is no room.
 */
bool lw_vk_make_buffer(lw_vk_buffer *made, size_t size, VkMemoryPropertyFlags needed,
                       VkMemoryPropertyFlags wanted);
/* The buffer that holds a device address, and the offset in it. */
VkBuffer lw_vk_buffer_at(const char *address, VkDeviceSize *offset);

/* The Makefile makes this of probe.comp. */
extern const lw_code lw_vk_probe;

/* ---- shaders.c ---- */

/* Whether the device can run it in groups of that size. */
bool lw_vk_can_compile(lw_shader *shader, const unsigned *threads);
void lw_vk_dispatch(const lw_shader *shader, const lw_geometry *geometry, const void *arguments, size_t size);

/* ---- passes.c ---- */

/* For shaders whose stores cannot be taken back; 0 on a GPU. Once it is raised, the check stops the program.
 */
VkDeviceAddress lw_vk_lasting_alarm(void);
void lw_vk_check_lasting_alarm(void);

/* ---- spirv.c ---- */

bool lw_vk_needs(lw_code code, lw_feature feature);
/* A copy, for lw_release, that forbids the driver to regroup reals or to assume that they are finite. With
 * `fuses`, a product that is added at once becomes a fused multiply-add. */
lw_code lw_vk_with_c_arithmetic(lw_code code, bool fuses);

#endif
