/* The few calls of CUDA's library that lessons make, on the runtime's emulation. All arrays lie in its device
 * memory, where it reports races. */
#ifndef EMULATION_CUH
#define EMULATION_CUH

#include "driver.h"
#include "lw_emulated.cuh"

extern "C" {
#include "emulated_races.h"
}

void *allocate(size_t size)
{
    static uintptr_t next = lw_reserve_device_memory().low;
    assert(next);
    void *memory = (void *)next;
    next += (size + 255) / 256 * 256;
    return memory;
}

struct dim3 {
    unsigned x, y, z;
    dim3(unsigned across = 1, unsigned down = 1, unsigned deep = 1) : x(across), y(down), z(deep)
    {
    }
};

static lw_geometry geometry_of(dim3 blocks, dim3 threads)
{
    lw_geometry geometry = {};
    memcpy(geometry.blocks, &blocks, sizeof blocks);
    memcpy(geometry.threads, &threads, sizeof threads);
    return geometry;
}

enum cudaMemcpyKind { cudaMemcpyHostToDevice, cudaMemcpyDeviceToHost };

template <class T> void cudaMalloc(T **place, size_t size)
{
    *place = (T *)allocate(size);
}

#define cudaMemcpy(to, from, size, kind) ((void)(kind), memcpy(to, from, size))
#define cudaFree(memory) ((void)(memory))
#define cudaDeviceSynchronize() ((void)0)

template <class T> T atomicAdd(T *place, T term)
{
    T old, sum;
    lw_emulated_atomic_copy(&old, place, sizeof old);
    sum = old + term;
    lw_emulated_atomic_copy(place, &sum, sizeof sum);
    return old;
}

#endif
