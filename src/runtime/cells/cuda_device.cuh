/* The emulation's CUDA within kernels: qualifiers, vectors, barriers, warps, atomics and intrinsics. */
#ifndef LW_CELLS_CUDA_DEVICE_CUH
#define LW_CELLS_CUDA_DEVICE_CUH

#include "cuda_calls.cuh"

#define __global__
#define __device__
#define __host__
#define __constant__
#define __managed__
#define __shared__ static /* blocks run one at a time */
#define __forceinline__ inline
#define __launch_bounds__(...)
#define __align__(bytes) __attribute__((aligned(bytes)))

static const uint3 &threadIdx = lw_emulated.thread, &blockIdx = lw_emulated.block;
static const uint3 &blockDim = lw_emulated.threads, &gridDim = lw_emulated.blocks;
static const int warpSize = 32;

/* ---- Vectors ---- */

#define LW_VECTOR(name, members, parameters, ...)                                                            \
    struct name {                                                                                            \
        members;                                                                                             \
    };                                                                                                       \
    inline name make_##name parameters                                                                       \
    {                                                                                                        \
        return {__VA_ARGS__};                                                                                \
    }
#define LW_EVEN_VECTORS(name, T)                                                                             \
    LW_VECTOR(name##2, alignas(2 * sizeof(T)) T x; T y, (T x, T y), x, y)                                    \
    LW_VECTOR(name##4, alignas(sizeof(T) < 4 ? 4 * sizeof(T) : 16) T x; T y; T z;                            \
              T w, (T x, T y, T z, T w), x, y, z, w)
#define LW_VECTORS(name, T)                                                                                  \
    LW_EVEN_VECTORS(name, T)                                                                                 \
    LW_VECTOR(name##3, T x; T y; T z, (T x, T y, T z), x, y, z)
LW_VECTORS(float, float)
LW_VECTORS(double, double)
LW_VECTORS(int, int)
LW_VECTORS(short, short)
LW_VECTORS(ushort, unsigned short)
LW_VECTORS(char, signed char)
LW_VECTORS(uchar, unsigned char)
LW_EVEN_VECTORS(uint, unsigned)

/* ---- Barriers and warps ---- */

#define LW_FUNCTION(head, ...)                                                                               \
    LW_UNWATCHED inline head                                                                                 \
    {                                                                                                        \
        return __VA_ARGS__;                                                                                  \
    }
LW_FUNCTION(uint3 make_uint3(unsigned x, unsigned y, unsigned z), {x, y, z})
LW_FUNCTION(void __syncthreads(), lw_emulated_wait_for_unfinished())
LW_FUNCTION(int __syncthreads_count(int holds), lw_cell_count_in_block(holds))
LW_FUNCTION(int __syncthreads_or(int holds), lw_cell_count_in_block(holds) > 0)
LW_FUNCTION(int __syncthreads_and(int holds), lw_cell_count_in_block(!holds) == 0)
LW_FUNCTION(void __syncwarp(unsigned = ~0U), lw_emulated_wait_for_warp())
LW_FUNCTION(void __threadfence(), (void)0)
LW_FUNCTION(void __threadfence_block(), (void)0)
LW_FUNCTION(void __threadfence_system(), (void)0)
LW_FUNCTION(unsigned lw_thread_in_block(),
            (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x)
LW_FUNCTION(int lw_lane(), (int)(lw_thread_in_block() % warpSize))

/* `source` counts within the lane's own part of the warp. A lane that has none keeps its value. */
template <class T> LW_UNWATCHED T lw_shuffle(T value, int source, int width)
{
    static_assert(sizeof value <= sizeof(unsigned long long), "a shuffle takes a number");
    unsigned long long offer = 0;
    unsigned lanes;
    memcpy(&offer, &value, sizeof value);
    const unsigned long long *offers = lw_cell_gather(offer, &lanes);
    if (source >= 0 && source < width)
        memcpy(&value, offers + lw_lane() / width * width + source, sizeof value);
    return value;
}

#define LW_SHUFFLE(name, source)                                                                             \
    template <class T> T name(unsigned, T value, int by, int width = warpSize)                               \
    {                                                                                                        \
        return lw_shuffle(value, source, width);                                                             \
    }
LW_SHUFFLE(__shfl_sync, by &(width - 1))
LW_SHUFFLE(__shfl_up_sync, lw_lane() % width - by)
LW_SHUFFLE(__shfl_down_sync, lw_lane() % width + by)
LW_SHUFFLE(__shfl_xor_sync, lw_lane() % width ^ by)

LW_UNWATCHED inline unsigned __ballot_sync(unsigned mask, int holds)
{
    unsigned lanes, votes = 0;
    const unsigned long long *offers = lw_cell_gather(holds != 0, &lanes);
    for (int lane = 0; lane < warpSize; lane++)
        votes |= (unsigned)(offers[lane] & 1) << lane;
    return votes & lanes & mask;
}
LW_FUNCTION(int __any_sync(unsigned mask, int holds), __ballot_sync(mask, holds) != 0)
LW_FUNCTION(int __all_sync(unsigned mask, int holds), __ballot_sync(mask, !holds) == 0)

/* ---- Atomics, which the race check does not see ---- */

#define LW_ATOMIC(name, ...)                                                                                 \
    template <class T> LW_UNWATCHED T name(T *place, std::decay_t<T> value)                                  \
    {                                                                                                        \
        lw_cell_check_atomic(place, sizeof *place);                                                          \
        T old = *place;                                                                                      \
        *place = __VA_ARGS__;                                                                                \
        return old;                                                                                          \
    }
LW_ATOMIC(atomicAdd, old + value)
LW_ATOMIC(atomicSub, old - value)
LW_ATOMIC(atomicExch, value)
LW_ATOMIC(atomicMin, value < old ? value : old)
LW_ATOMIC(atomicMax, value > old ? value : old)
LW_ATOMIC(atomicAnd, old &value)
LW_ATOMIC(atomicOr, old | value)
LW_ATOMIC(atomicXor, old ^ value)
LW_ATOMIC(atomicInc, old >= value ? 0 : old + 1)
LW_ATOMIC(atomicDec, old == 0 || old > value ? value : old - 1)

template <class T> LW_UNWATCHED T atomicCAS(T *place, std::decay_t<T> expected, std::decay_t<T> value)
{
    lw_cell_check_atomic(place, sizeof *place);
    T old = *place;
    *place = old == expected ? value : old;
    return old;
}

/* ---- Intrinsics ---- */

/* Neither is chosen over std::min or std::max. */
template <class A, class B, class = std::enable_if_t<std::is_arithmetic_v<A>>> auto min(A a, B b)
{
    return a < b || b != b ? a : b;
}

template <class A, class B, class = std::enable_if_t<std::is_arithmetic_v<A>>> auto max(A a, B b)
{
    return a > b || b != b ? a : b;
}

template <class T> T __ldg(const T *place)
{
    return *place;
}

LW_FUNCTION(float rsqrtf(float x), 1 / sqrtf(x))
LW_FUNCTION(double rsqrt(double x), 1 / sqrt(x))
LW_FUNCTION(float __fdividef(float x, float y), x / y)
LW_FUNCTION(float __saturatef(float x), fminf(fmaxf(x, 0), 1))
LW_FUNCTION(float __fmaf_rn(float x, float y, float z), fmaf(x, y, z))
LW_FUNCTION(int __mul24(int x, int y), x *y)
LW_FUNCTION(unsigned __umul24(unsigned x, unsigned y), x *y)
LW_FUNCTION(int __popc(unsigned x), __builtin_popcount(x))
LW_FUNCTION(int __popcll(unsigned long long x), __builtin_popcountll(x))
LW_FUNCTION(int __ffs(int x), __builtin_ffs(x))
LW_FUNCTION(int __clz(int x), x ? __builtin_clz((unsigned)x) : 32)
LW_FUNCTION(int __float_as_int(float x), __builtin_bit_cast(int, x))
LW_FUNCTION(unsigned __float_as_uint(float x), __builtin_bit_cast(unsigned, x))
LW_FUNCTION(float __int_as_float(int x), __builtin_bit_cast(float, x))
LW_FUNCTION(float __uint_as_float(unsigned x), __builtin_bit_cast(float, x))
LW_FUNCTION(long long __double_as_longlong(double x), __builtin_bit_cast(long long, x))
LW_FUNCTION(double __longlong_as_double(long long x), __builtin_bit_cast(double, x))
/* glibc declares these names, and does not export them. */
#define __expf expf
#define __logf logf
#define __log2f log2f
#define __sinf sinf
#define __cosf cosf
#define __tanf tanf
#define __powf powf
#define __sincosf sincosf

/* As much of it as stands for a block's barrier. */
namespace cooperative_groups
{
struct thread_block {
    LW_FUNCTION(void sync() const, __syncthreads())
    LW_FUNCTION(unsigned thread_rank() const, lw_thread_in_block())
    LW_FUNCTION(unsigned size() const, blockDim.x *blockDim.y *blockDim.z)
    LW_FUNCTION(dim3 group_index() const, blockIdx)
    LW_FUNCTION(dim3 thread_index() const, threadIdx)
};
LW_FUNCTION(thread_block this_thread_block(), {})
LW_FUNCTION(void sync(const thread_block &block), block.sync())
} // namespace cooperative_groups

#endif
