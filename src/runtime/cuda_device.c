/* The back end for a GPU, by default the first that CUDA_VISIBLE_DEVICES leaves, with all work in the default
 * stream. */
#include "device.h"

#include "cuda_copies.h"
#include "lw_graphs.h"
#include "startup.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { RING_SIZE = 1 << 20, RING_LIMIT = 64 << 10 };

const bool lw_device_is_emulated = false;
const unsigned lw_device_blocks = 1024;

static const char *last_kernel;
static cudaEvent_t kernel_start, kernel_end;
static void *ring; /* pinned, so that a small upload need not wait for the kernels before it */
static size_t ring_used;
static cudaGraphExec_t graph;
static void (*profiler_mark)(const char *where);

/* A kernel's fault is reported by whichever call next waits for it. */
static void check(cudaError_t error, const char *action)
{
    if (error == cudaSuccess)
        return;
    if (error == cudaErrorNoKernelImageForDevice || error == cudaErrorUnsupportedPtxVersion)
        lw_fatal("this GPU cannot run the kernels as they were built (%s); build the port again on this "
                 "machine, or "
                 "run it on the host with LW_DEVICE=none",
                 cudaGetErrorString(error));
    lw_fatal("CUDA could not %s: %s. The last kernel was that of %s; `make emulated` or LW_CHECK=1 may show "
             "more, and "
             "LW_DEVICE=none runs the original loops",
             action, cudaGetErrorString(error), last_kernel ? last_kernel : "no loop");
}

static void find_profiler(void)
{
    const char *path = getenv("CUDA_INJECTION64_PATH");
    void *library = path ? dlopen(path, RTLD_NOW | RTLD_NOLOAD) : NULL;
    if (library)
        *(void **)&profiler_mark = dlsym(library, "lw_cupti_mark");
}

bool lw_device_open(char *text, size_t size)
{
    /* Otherwise each kernel is loaded at its first launch, within the program's own timing. */
    if (lw_set.start == LW_START_EARLY)
        setenv("CUDA_MODULE_LOADING", "EAGER", 0);

    struct cudaDeviceProp properties;
    int count = 0;
    /* The first call starts the driver, and the next two make the context. */
    cudaError_t error = cudaGetDeviceCount(&count);
    if (error == cudaSuccess && !lw_start_is_abandoned())
        error = cudaSetDevice(lw_set.device %= LW_MAX(count, 1));
    if (error == cudaSuccess && !lw_start_is_abandoned())
        error = cudaFree(NULL);
    if (lw_start_is_abandoned()) {
        snprintf(text, size, "the program ended before it had started");
        return false;
    }
    if (error == cudaSuccess)
        error = cudaGetDeviceProperties(&properties, 0);
    if (error == cudaSuccess)
        error = cudaEventCreate(&kernel_start);
    if (error == cudaSuccess)
        error = cudaEventCreate(&kernel_end);
    if (error == cudaSuccess)
        error = cudaHostAlloc(&ring, RING_SIZE, cudaHostAllocDefault);
    snprintf(text, size, "%s", error == cudaSuccess ? properties.name : cudaGetErrorString(error));
    if (error != cudaSuccess)
        return false;
    find_profiler();
    if (!lw_start_is_abandoned())
        lw_start_copiers();
    return true;
}

char *lw_device_allocate(size_t size)
{
    void *block;
    cudaError_t error = cudaMalloc(&block, size);
    if (error == cudaErrorMemoryAllocation) {
        (void)cudaGetLastError();
        return NULL;
    }
    check(error, "allocate memory");
    return block;
}

void lw_device_free(char *block, size_t size)
{
    (void)size;
    lw_device_wait();
    check(cudaFree(block), "free memory");
}

void lw_device_upload(char *device, const void *host, size_t size)
{
    lw_release_held();
    if (lw_suits_copiers(size)) {
        lw_device_wait();
        check(lw_copy_in_parallel(device, host, size, cudaMemcpyHostToDevice), "copy to the device");
    } else if (size <= RING_LIMIT) {
        if (ring_used + size > RING_SIZE)
            lw_device_wait();
        const void *staged = memcpy((char *)ring + ring_used, host, size);
        ring_used += LW_ROUND_UP(size, 64);
        check(cudaMemcpyAsync(device, staged, size, cudaMemcpyHostToDevice, 0), "copy to the device");
    } else {
        check(cudaMemcpy(device, host, size, cudaMemcpyHostToDevice), "copy to the device");
    }
}

void lw_device_download(void *host, const char *device, size_t size)
{
    lw_release_held();
    if (lw_suits_copiers(size)) {
        lw_device_wait();
        check(lw_copy_in_parallel(host, device, size, cudaMemcpyDeviceToHost), "copy from the device");
    } else {
        check(cudaMemcpy(host, device, size, cudaMemcpyDeviceToHost), "copy from the device");
    }
}

void lw_device_copy(char *to, const char *from, size_t size)
{
    lw_release_held();
    check(cudaMemcpyAsync(to, from, size, cudaMemcpyDeviceToDevice, 0), "copy within the device");
}

void lw_device_fill(char *to, int byte, size_t size)
{
    lw_release_held();
    check(cudaMemsetAsync(to, byte, size, 0), "fill memory");
}

void lw_device_copy_rows(char *to, size_t to_pitch, const char *from, size_t from_pitch, size_t width,
                         size_t rows)
{
    check(rows == 1 ? cudaMemcpyAsync(to, from, width, cudaMemcpyDefault, 0)
                    : cudaMemcpy2DAsync(to, to_pitch, from, from_pitch, width, rows, cudaMemcpyDefault, 0),
          "copy a halo");
}

char *lw_device_resize_staging(char *old, size_t size)
{
    void *pinned = NULL;
    check(cudaFreeHost(old), "free pinned memory");
    return cudaHostAlloc(&pinned, size, cudaHostAllocDefault) == cudaSuccess ? pinned : NULL;
}

void lw_device_before_kernel(const char *where, bool is_timed)
{
    last_kernel = where;
    if (is_timed)
        check(cudaEventRecord(kernel_start, 0), "time a kernel");
}

double lw_device_after_kernel(bool is_timed)
{
    float milliseconds = 0;
    check(cudaGetLastError(), "launch a kernel");
    if (is_timed) {
        check(cudaEventRecord(kernel_end, 0), "time a kernel");
        check(cudaEventSynchronize(kernel_end), "finish a kernel");
        check(cudaEventElapsedTime(&milliseconds, kernel_start, kernel_end), "time a kernel");
    }
    return milliseconds / 1e3;
}

/* Makes the launch a node that follows `last`, if there is one yet, and leaves it there. */
static cudaError_t add_node(cudaGraph_t chain, cudaGraphNode_t *last, const lw_kernel_launch *launch)
{
    const unsigned *blocks = launch->geometry.blocks, *threads = launch->geometry.threads;
    void *arguments[LW_MOST_ARGUMENTS];
    for (size_t k = 0; k < launch->count; k++)
        arguments[k] = (void *)(launch->arguments + launch->offsets[k]);
    struct cudaKernelNodeParams node = {.gridDim = {blocks[0], blocks[1], blocks[2]},
                                        .blockDim = {threads[0], threads[1], threads[2]},
                                        .sharedMemBytes = launch->geometry.shared_bytes,
                                        .kernelParams = arguments};
    memcpy((void *)&node.func, (const void *)&launch->kernel, sizeof node.func);
    cudaGraphNode_t before = *last;
    return cudaGraphAddKernelNode(last, chain, &before, before != NULL, &node);
}

bool lw_device_make_graph(const lw_kernel_launch *launches, size_t count)
{
    cudaGraph_t chain = NULL;
    cudaGraphNode_t last = NULL;
    if (graph)
        check(cudaGraphExecDestroy(graph), "free a graph");
    graph = NULL;
    cudaError_t error = cudaGraphCreate(&chain, 0);
    for (size_t k = 0; k < count && error == cudaSuccess; k++)
        error = add_node(chain, &last, &launches[k]);
    if (error == cudaSuccess)
        error = cudaGraphInstantiateWithFlags(&graph, chain, 0);
    if (chain)
        check(cudaGraphDestroy(chain), "free a graph");
    (void)cudaGetLastError(); /* with no graph, the kernels are launched one by one */
    return error == cudaSuccess;
}

void lw_device_start_graph(void)
{
    check(cudaGraphLaunch(graph, 0), "launch a graph of kernels");
}

bool lw_device_is_profiled(void)
{
    return profiler_mark != NULL;
}

void lw_device_wait(void)
{
    lw_release_held();
    check(cudaStreamSynchronize(0), "finish its kernels");
    ring_used = 0;
}

void lw_device_mark(const char *where)
{
    if (profiler_mark)
        profiler_mark(where);
}
