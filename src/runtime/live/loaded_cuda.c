/* On a GPU an attempt is a cubin, which the driver loads into the context that the runtime has made. The
 * driver's library is looked for only when it is needed, so that a machine with no GPU can build this. */
#include "loaded.h"

#include "support.h"

#include <cuda.h>
#include <dlfcn.h>
#include <stdio.h>

static CUdevice device;
static CUcontext context;
static CUmodule module;
static CUfunction function;
static char fault[512];

static void *entry_named(const char *name)
{
    static void *driver;
    driver = driver ? driver : dlopen("libcuda.so.1", RTLD_NOW);
    void *entry = driver ? dlsym(driver, name) : NULL;
    if (!entry)
        lw_fatal("CUDA's driver has no %s: %s", name, dlerror());
    return entry;
}

/* cuda.h turns some names into those of later versions. */
#define QUOTED(name) #name
#define ENTRY(name) (__extension__(__typeof__(name) *) entry_named(QUOTED(name)))

static bool succeeds(CUresult result, const char *call)
{
    const char *meaning = NULL;
    if (result == CUDA_SUCCESS)
        return true;
    ENTRY(cuGetErrorString)(result, &meaning);
    snprintf(fault, sizeof fault, "%s (error %d of %s)", meaning ? meaning : "CUDA failed", (int)result,
             call);
    return false;
}
#define DRIVER(name, ...) succeeds(ENTRY(name)(__VA_ARGS__), #name)

/* The program may launch from a thread that has made no call yet. */
static bool enter_context(void)
{
    return (context || (DRIVER(cuDeviceGet, &device, lw_set.device) &&
                        DRIVER(cuDevicePrimaryCtxRetain, &context, device))) &&
           DRIVER(cuCtxSetCurrent, context);
}

const char *lw_load_kernel(const char *path, const char *symbol)
{
    if (!enter_context() || (module && (lw_finish_loaded() || !DRIVER(cuModuleUnload, module))))
        return fault;
    module = NULL;
    return DRIVER(cuModuleLoad, &module, path) && DRIVER(cuModuleGetFunction, &function, module, symbol)
               ? NULL
               : fault;
}

const char *lw_start_loaded(const lw_kernel_launch *launch)
{
    const unsigned *blocks = launch->geometry.blocks, *threads = launch->geometry.threads;
    void *arguments[LW_MOST_ARGUMENTS];
    for (size_t k = 0; k < launch->count; k++)
        arguments[k] = (void *)(launch->arguments + launch->offsets[k]);
    return enter_context() &&
                   DRIVER(cuLaunchKernel, function, blocks[0], blocks[1], blocks[2], threads[0], threads[1],
                          threads[2], launch->geometry.shared_bytes, NULL, arguments, NULL)
               ? NULL
               : fault;
}

const char *lw_finish_loaded(void)
{
    return succeeds(ENTRY(cuCtxSynchronize)(), "cuCtxSynchronize") ? NULL : fault;
}

const char *lw_describe_architecture(char *text, size_t size)
{
    int major = 0, minor = 0;
    if (!enter_context() ||
        !DRIVER(cuDeviceGetAttribute, &major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device) ||
        !DRIVER(cuDeviceGetAttribute, &minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device))
        return fault;
    snprintf(text, size, "sm_%d%d", major, minor);
    return NULL;
}

int lw_registers_of_loaded(void)
{
    int count = 0;
    return DRIVER(cuFuncGetAttribute, &count, CU_FUNC_ATTRIBUTE_NUM_REGS, function) ? count : 0;
}

void lw_fence_memory(void)
{
}
