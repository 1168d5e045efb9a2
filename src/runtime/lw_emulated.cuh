/* As much of CUDA C++ as a port uses, for an ordinary C++ compiler. */
#ifndef LW_EMULATED_CUH
#define LW_EMULATED_CUH

#include "emulated_threads.h"

#define __global__
#define __device__
#define __host__
#define __constant__
#define __shared__ static /* blocks run one at a time */
#define __forceinline__ inline
#define __launch_bounds__(...)

#define threadIdx lw_emulated.thread
#define blockIdx lw_emulated.block
#define blockDim lw_emulated.threads
#define gridDim lw_emulated.blocks

#define __syncthreads() lw_emulated_wait_for_block()
#define __syncwarp(...) lw_emulated_wait_for_warp()

template <class T> T lw_exchange(T value, int bits, unsigned = ~0U)
{
    static_assert(sizeof(T) <= LW_EXCHANGE_LIMIT, "too large a value for a reduction");
    lw_emulated_exchange(&value, sizeof value, (unsigned)bits);
    return value;
}

template <class T> T lw_fetch(const T *place)
{
    return *place;
}

#define lw_arrives_last lw_emulated_arrives_last

template <class... Parameters>
void lw_emulate_kernel(void (*kernel)(Parameters...), const lw_geometry &geometry,
                       typename lw_as_declared<Parameters>::type... arguments)
{
    auto thread = [=] { kernel(arguments...); };
    lw_emulate(
        &geometry, [](void *closure) { (*(decltype(thread) *)closure)(); }, &thread);
}

#define LW_START_KERNEL(kernel, geometry, ...) lw_emulate_kernel(kernel, geometry, ##__VA_ARGS__)

#endif
