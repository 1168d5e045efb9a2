#include "driver.h"

#include <dlfcn.h>
#include <stdio.h>

static __thread char fault[512];

void *lw_driver_entry(const char *name)
{
    static void *driver;
    driver = driver ? driver : dlopen("libcuda.so.1", RTLD_NOW);
    void *entry = driver ? dlsym(driver, name) : NULL;
    if (!entry)
        snprintf(fault, sizeof fault, "CUDA's driver is missing or too old (%s)", dlerror());
    return entry;
}

bool lw_driver_succeeds(CUresult result, const char *call)
{
    if (result == CUDA_SUCCESS)
        return true;
    const char *meaning = NULL;
    __typeof__(cuGetErrorString) *explain = NULL;
    *(void **)&explain = lw_driver_entry("cuGetErrorString");
    if (explain)
        explain(result, &meaning);
    snprintf(fault, sizeof fault, "%s (error %d of %s)", meaning ? meaning : "CUDA failed", (int)result,
             call);
    return false;
}

const char *lw_driver_fault(void)
{
    return fault;
}

bool lw_enter_context(int device)
{
    static CUcontext context;
    CUdevice handle = 0;
    return (context || (LW_DRIVER(cuDeviceGet, &handle, device) &&
                        LW_DRIVER(cuDevicePrimaryCtxRetain, &context, handle))) &&
           LW_DRIVER(cuCtxSetCurrent, context);
}

bool lw_wait_for_context(void)
{
    return LW_DRIVER(cuCtxSynchronize);
}

bool lw_name_architecture(int device, char *text, size_t size)
{
    int major = 0, minor = 0;
    CUdevice handle = 0;
    return LW_DRIVER(cuDeviceGet, &handle, device) &&
           LW_DRIVER(cuDeviceGetAttribute, &major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, handle) &&
           LW_DRIVER(cuDeviceGetAttribute, &minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, handle) &&
           snprintf(text, size, "sm_%d%d", major, minor) > 0;
}
