#include "gpu.h"

#include "process.h"

#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { GPU_FOUND, NO_DRIVER, NO_DEVICE };
enum { NAME_BYTES = 256 };

const char lw_ways_without_gpu[] =
    "To check its results here, on the CPU, add --emulated (for make, EMULATED=1).\n"
    "To time it, copy the port's folder to a machine with a GPU, run `make check ARGS=...` there, and\n"
    "give the results.json that it writes to `loopwright import`.";

static int ask_cuda(char *name)
{
    void *driver = dlopen("libcuda.so.1", RTLD_NOW);
    if (!driver)
        return NO_DRIVER;
    int (*start)(unsigned) = __extension__(__typeof__(start)) dlsym(driver, "cuInit");
    int (*count_devices)(int *) = __extension__(__typeof__(count_devices)) dlsym(driver, "cuDeviceGetCount");
    int (*get_name)(char *, int, int) = __extension__(__typeof__(get_name)) dlsym(driver, "cuDeviceGetName");
    int count = 0;
    if (!start || !count_devices || start(0) != 0 || count_devices(&count) != 0 || count <= 0)
        return NO_DEVICE;
    if (get_name)
        get_name(name, NAME_BYTES - 1, 0);
    return GPU_FOUND;
}

/* Every port builds the checker, so it does without Vulkan's headers. These are their layouts and numbers. */
typedef struct {
    uint32_t type;
    const void *next;
    uint32_t flags;
    const void *application_layers_and_extensions[5];
} instance_request;

typedef struct {
    uint32_t versions_and_vendor[4], type;
    char name[NAME_BYTES];
    uint64_t limits[128];
} device_properties;

enum { INSTANCE_REQUEST = 1, DEVICE_IS_CPU = 4, MOST_DEVICES = 32 };

static int ask_vulkan(char *name)
{
    void *loader = dlopen("libvulkan.so.1", RTLD_NOW), *instance = NULL, *devices[MOST_DEVICES];
    if (!loader)
        return NO_DRIVER;
    int (*start)(const instance_request *, const void *, void **) =
        __extension__(__typeof__(start)) dlsym(loader, "vkCreateInstance");
    int (*list)(void *, uint32_t *, void **) =
        __extension__(__typeof__(list)) dlsym(loader, "vkEnumeratePhysicalDevices");
    void (*describe)(void *, device_properties *) =
        __extension__(__typeof__(describe)) dlsym(loader, "vkGetPhysicalDeviceProperties");
    uint32_t count = MOST_DEVICES;
    if (!start || !list || !describe ||
        start(&(instance_request){.type = INSTANCE_REQUEST}, NULL, &instance) != 0 ||
        list(instance, &count, devices) < 0)
        return NO_DRIVER;
    const char *wanted = getenv("LW_VULKAN_DEVICE");
    for (uint32_t k = 0; k < count; k++) {
        device_properties device;
        describe(devices[k], &device);
        if (device.type != DEVICE_IS_CPU || (wanted && *wanted)) {
            memcpy(name, device.name, NAME_BYTES - 1);
            return GPU_FOUND;
        }
    }
    return NO_DEVICE;
}

/* A child asks, because a process that has started the driver should not fork. */
static lw_gpu find(int (*ask_driver)(char *name), const char *no_driver, const char *no_device)
{
    char *name = mmap(NULL, NAME_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (name == MAP_FAILED)
        lw_give_up("out of memory");
    int status = 0;
    pid_t child = fork();
    if (child == 0)
        _exit(ask_driver(name));
    if (child > 0 && waitpid(child, &status, 0) == child && WIFEXITED(status) &&
        WEXITSTATUS(status) == GPU_FOUND)
        return (lw_gpu){.name = *name ? name : "a GPU"};
    lw_exit_if_interrupted();
    return (lw_gpu){.why_none = WEXITSTATUS(status) == NO_DRIVER ? no_driver : no_device};
}

lw_gpu lw_find_gpu(void)
{
    return find(ask_cuda, "this machine has no NVIDIA driver", "the NVIDIA driver offers no device");
}

lw_gpu lw_find_vulkan_gpu(void)
{
    return find(ask_vulkan, "this machine has no Vulkan driver", "Vulkan offers no device but the CPU");
}
