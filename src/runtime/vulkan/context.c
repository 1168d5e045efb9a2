/* Chooses a device and opens it. With LW_EMULATED, as for `make emulated`, only a CPU device will do. */
#include "context.h"

#include "../device.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_DEVICES = 32, MOST_FAMILIES = 32, LEAST_GROUP = 256 };
enum { FIRST_SOUND_MESA = 26 }; /* that has been tried */

#ifdef LW_EMULATED
const bool lw_device_is_emulated = true;
const unsigned lw_device_blocks = 61;
#else
const bool lw_device_is_emulated = false;
const unsigned lw_device_blocks = 1024;
#endif

lw_vulkan lw_vk;

typedef struct {
    VkPhysicalDeviceFeatures2 core;
    VkPhysicalDeviceVulkan11Features of_1_1;
    VkPhysicalDeviceVulkan12Features of_1_2;
    VkPhysicalDeviceShaderAtomicFloatFeaturesEXT adds;
} feature_set;

#define FEATURE(place, name, what)                                                                           \
    {                                                                                                        \
        offsetof(feature_set, place.name), #name, "the device lacks " what " (" #name ")"                    \
    }
static const struct {
    size_t offset;
    const char *name, *lack;
} features[] = {
    [LW_DOUBLES] = FEATURE(core.features, shaderFloat64, "doubles"),
    [LW_INT8] = FEATURE(of_1_2, shaderInt8, "8-bit integers"),
    [LW_INT16] = FEATURE(core.features, shaderInt16, "16-bit integers"),
    [LW_STORED_INT8] = FEATURE(of_1_2, storageBuffer8BitAccess, "8-bit loads and stores"),
    [LW_STORED_INT16] = FEATURE(of_1_1, storageBuffer16BitAccess, "16-bit loads and stores"),
    [LW_LONG_ATOMICS] = FEATURE(of_1_2, shaderBufferInt64Atomics, "64-bit atomics"),
    [LW_FLOAT_ADDS] = FEATURE(adds, shaderBufferFloat32AtomicAdd, "atomic sums of floats"),
    [LW_DOUBLE_ADDS] = FEATURE(adds, shaderBufferFloat64AtomicAdd, "atomic sums of doubles"),
    [LW_MEMORY_MODEL] = FEATURE(of_1_2, vulkanMemoryModel, "the memory model that teams need"),
    [LW_DEVICE_SCOPE] = FEATURE(of_1_2, vulkanMemoryModelDeviceScope, "atomics across the whole device"),
    /* Every shader needs these. */
    [LW_FEATURES] = FEATURE(core.features, shaderInt64, "64-bit integers"),
    FEATURE(of_1_2, bufferDeviceAddress, "pointers"),
    FEATURE(of_1_2, scalarBlockLayout, "C's layout of structs"),
};
enum { ALL_FEATURES = sizeof features / sizeof *features };

const char *lw_vk_lack_of(lw_feature feature)
{
    return features[feature].lack;
}

static VkBool32 *flag_in(feature_set *set, size_t feature)
{
    return (VkBool32 *)((char *)set + features[feature].offset);
}

static void chain(feature_set *set, bool has_adds)
{
    *set = (feature_set){
        .core = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, .pNext = &set->of_1_1},
        .of_1_1 = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES, .pNext = &set->of_1_2},
        .of_1_2 = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
                   .pNext = has_adds ? &set->adds : NULL},
        .adds = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_FEATURES_EXT},
    };
}

static bool is_withheld(const char *name)
{
    const char *list = getenv("LW_VULKAN_WITHOUT");
    return list && strstr(list, name);
}

/* ---- Choosing ---- */

typedef struct {
    VkPhysicalDevice handle;
    VkPhysicalDeviceProperties properties;
    uint32_t family, timestamp_bits;
    bool has_adds;
    bool has[ALL_FEATURES];
} candidate;

static bool has_extension(VkPhysicalDevice handle, const char *name)
{
    uint32_t count = 0;
    lw_vk.EnumerateDeviceExtensionProperties(handle, NULL, &count, NULL);
    VkExtensionProperties *extensions = lw_zeroed((count + 1) * sizeof *extensions);
    lw_vk.EnumerateDeviceExtensionProperties(handle, NULL, &count, extensions);
    bool found = false;
    for (uint32_t k = 0; k < count; k++)
        found |= strcmp(extensions[k].extensionName, name) == 0;
    lw_release(extensions);
    return found;
}

static bool find_queue(candidate *device)
{
    VkQueueFamilyProperties families[MOST_FAMILIES];
    uint32_t count = MOST_FAMILIES;
    lw_vk.GetPhysicalDeviceQueueFamilyProperties(device->handle, &count, families);
    for (device->family = 0; device->family < count; device->family++)
        if (families[device->family].queueFlags & VK_QUEUE_COMPUTE_BIT) {
            device->timestamp_bits = families[device->family].timestampValidBits;
            return true;
        }
    return false;
}

/* Returns why no shader could run on it, or null. */
static const char *examine(candidate *device)
{
    if (device->properties.apiVersion < VK_API_VERSION_1_2)
        return "the device lacks Vulkan 1.2";
    if (!find_queue(device) || device->properties.limits.maxComputeWorkGroupInvocations < LEAST_GROUP)
        return "the device cannot run groups of 256 threads";
    feature_set set;
    device->has_adds = has_extension(device->handle, VK_EXT_SHADER_ATOMIC_FLOAT_EXTENSION_NAME);
    chain(&set, device->has_adds);
    lw_vk.GetPhysicalDeviceFeatures2(device->handle, &set.core);
    for (size_t k = 0; k < ALL_FEATURES; k++) {
        device->has[k] = *flag_in(&set, k) && !is_withheld(features[k].name);
        if (k >= LW_FEATURES && !device->has[k])
            return features[k].lack;
    }
    /* Alone, the first would forbid the atomics of all other shaders. */
    device->has[LW_MEMORY_MODEL] = device->has[LW_DEVICE_SCOPE] =
        device->has[LW_MEMORY_MODEL] && device->has[LW_DEVICE_SCOPE];
    return NULL;
}

static int rank_of(const candidate *device)
{
    VkPhysicalDeviceType type = device->properties.deviceType;
    return type == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU ? 3 : type == VK_PHYSICAL_DEVICE_TYPE_CPU ? 1 : 2;
}

static bool is_wanted(const candidate *device, uint32_t number, const char *wanted)
{
    if (lw_device_is_emulated)
        return device->properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
    if (!wanted)
        return true;
    char *end = NULL;
    unsigned long named = strtoul(wanted, &end, 10);
    return !*end && named < MOST_DEVICES ? named == number
                                         : strcasestr(device->properties.deviceName, wanted) != NULL;
}

static const char *choose(VkInstance instance, candidate *best)
{
    const char *wanted = getenv("LW_VULKAN_DEVICE");
    wanted = wanted && *wanted ? wanted : NULL;
    lw_vk.was_named = wanted != NULL;
    VkPhysicalDevice handles[MOST_DEVICES];
    uint32_t count = MOST_DEVICES;
    if (lw_vk.EnumeratePhysicalDevices(instance, &count, handles) < 0)
        count = 0;
    const char *why = lw_device_is_emulated ? "Vulkan has no CPU device; install Mesa's lavapipe"
                      : count               ? "no Vulkan device matches LW_VULKAN_DEVICE"
                                            : "Vulkan finds no device";
    for (uint32_t k = 0; k < count; k++) {
        candidate device = {.handle = handles[k]};
        lw_vk.GetPhysicalDeviceProperties(device.handle, &device.properties);
        if (!is_wanted(&device, k, wanted))
            continue;
        const char *lack = examine(&device);
        why = lack ? lack : why;
        if (!lack && (!best->handle || rank_of(&device) > rank_of(best)))
            *best = device;
    }
    return best->handle ? NULL : why;
}

/* ---- Opening ---- */

static const char *load(void)
{
    void *library = dlopen("libvulkan.so.1", RTLD_NOW);
    if (!library)
        return "libvulkan.so.1 was not found; install Vulkan's loader and a driver";
    bool is_whole = true;
#define LW_CALL(name) is_whole &= (*(void **)&lw_vk.name = dlsym(library, "vk" #name)) != NULL;
    LW_VULKAN_CALLS(LW_CALL)
#undef LW_CALL
    return is_whole ? NULL : "libvulkan.so.1 is older than Vulkan 1.2";
}

static bool create_device(const candidate *device)
{
    feature_set set;
    chain(&set, device->has_adds);
    for (size_t k = 0; k < ALL_FEATURES; k++)
        *flag_in(&set, k) = device->has[k];
    VkDeviceQueueCreateInfo queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                     .queueFamilyIndex = device->family,
                                     .queueCount = 1,
                                     .pQueuePriorities = &(float){1}};
    VkDeviceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                               .pNext = &set.core,
                               .queueCreateInfoCount = 1,
                               .pQueueCreateInfos = &queue,
                               .enabledExtensionCount = device->has_adds,
                               .ppEnabledExtensionNames =
                                   (const char *[]){VK_EXT_SHADER_ATOMIC_FLOAT_EXTENSION_NAME}};
    if (lw_vk.CreateDevice(device->handle, &info, NULL, &lw_vk.device) != VK_SUCCESS)
        return false;
    lw_vk.GetDeviceQueue(lw_vk.device, device->family, 0, &lw_vk.queue);
    return true;
}

static void describe(const candidate *device)
{
    lw_vk.properties.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES;
    VkPhysicalDeviceVulkan11Properties of_1_1 = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES, .pNext = &lw_vk.properties};
    VkPhysicalDeviceProperties2 all = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                       .pNext = &of_1_1};
    lw_vk.GetPhysicalDeviceProperties2(device->handle, &all);
    lw_vk.most_block_bytes = of_1_1.maxMemoryAllocationSize;
    lw_vk.GetPhysicalDeviceMemoryProperties(device->handle, &lw_vk.memory);
    memcpy(lw_vk.has, device->has, sizeof lw_vk.has);
    lw_vk.limits = device->properties.limits;
    lw_vk.is_mesa = strstr(lw_vk.properties.driverInfo, "Mesa") != NULL;
    lw_vk.miscompares =
        lw_vk.is_mesa && VK_API_VERSION_MAJOR(device->properties.driverVersion) < FIRST_SOUND_MESA;
    lw_vk.family = device->family;
    lw_vk.timestamp_bits = device->timestamp_bits;
    lw_vk.is_cpu = device->properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
}

static const char *open_best(candidate *best)
{
    const char *why = load();
    if (why)
        return why;
    VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                     .apiVersion = VK_API_VERSION_1_2};
    VkInstanceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                 .pApplicationInfo = &application};
    VkInstance instance = VK_NULL_HANDLE;
    if (lw_vk.CreateInstance(&info, NULL, &instance) != VK_SUCCESS)
        return "Vulkan finds no driver";
    why = choose(instance, best);
    if (why)
        return why;
    describe(best);
    return create_device(best) && lw_vk_open_commands() ? NULL : "the Vulkan device could not be opened";
}

bool lw_device_open(char *text, size_t size)
{
    candidate best = {0};
    lw_vk.load_time = lw_now();
    const char *why = open_best(&best);
    snprintf(text, size, "%s%s", !why && lw_vk.is_cpu ? "the CPU, as " : "",
             why ? why : best.properties.deviceName);
    return !why;
}
