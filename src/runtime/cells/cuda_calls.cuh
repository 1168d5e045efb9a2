/* The emulation's CUDA on the host: memory, streams, events and launches. Each call finishes before it
 * returns. */
#ifndef LW_CELLS_CUDA_CALLS_CUH
#define LW_CELLS_CUDA_CALLS_CUH

#include "emulation.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <type_traits>

#define CUDART_VERSION 13000
/* Its loads and stores are not checked. */
#define LW_UNWATCHED __attribute__((no_sanitize_thread))

typedef lw_triple uint3;
struct dim3 {
    unsigned x, y, z;
    constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z)
    {
    }
    constexpr dim3(uint3 v) : x(v.x), y(v.y), z(v.z)
    {
    }
};

/* ---- Errors ---- */

#define LW_ERRORS(X)                                                                                         \
    X(cudaSuccess, 0, "no error")                                                                            \
    X(cudaErrorInvalidValue, 1, "invalid argument")                                                          \
    X(cudaErrorMemoryAllocation, 2, "out of memory")                                                         \
    X(cudaErrorInvalidConfiguration, 9, "invalid configuration argument")                                    \
    X(cudaErrorNoDevice, 100, "no CUDA-capable device is detected")                                          \
    X(cudaErrorInvalidDevice, 101, "invalid device ordinal")                                                 \
    X(cudaErrorNotReady, 600, "device not ready")
#define LW_ENUMERATOR(name, number, text) name = number,
#define LW_NAME(name, number, text) status == name ? #name:
#define LW_TEXT(name, number, text) status == name ? text:
typedef enum cudaError { LW_ERRORS(LW_ENUMERATOR) } cudaError_t;

inline const char *cudaGetErrorName(cudaError_t status)
{
    return LW_ERRORS(LW_NAME) "unrecognized error code";
}

inline const char *cudaGetErrorString(cudaError_t status)
{
    return LW_ERRORS(LW_TEXT) "unrecognized error code";
}

inline cudaError_t lw_status(bool succeeds, cudaError_t failure = cudaErrorInvalidValue)
{
    if (!succeeds)
        lw_cell_last_error = failure;
    return succeeds ? cudaSuccess : failure;
}

inline cudaError_t cudaPeekAtLastError()
{
    return (cudaError_t)lw_cell_last_error;
}

inline cudaError_t cudaGetLastError()
{
    cudaError_t status = cudaPeekAtLastError();
    lw_cell_last_error = cudaSuccess;
    return status;
}

/* ---- Streams and events ---- */

typedef struct lw_stream *cudaStream_t;
typedef struct lw_event *cudaEvent_t;
enum { cudaStreamDefault, cudaStreamNonBlocking };
enum { cudaEventDefault, cudaEventBlockingSync, cudaEventDisableTiming };
enum {
    cudaHostAllocDefault,
    cudaHostAllocPortable,
    cudaHostAllocMapped,
    cudaMemAttachGlobal = 1,
    cudaCpuDeviceId = -1
};
enum cudaFuncCache { cudaFuncCachePreferNone, cudaFuncCachePreferShared, cudaFuncCachePreferL1 };

#define LW_NOTHING_TO_DO(name)                                                                               \
    template <class... A> cudaError_t name(A...)                                                             \
    {                                                                                                        \
        return cudaSuccess;                                                                                  \
    }
LW_NOTHING_TO_DO(cudaStreamDestroy)
LW_NOTHING_TO_DO(cudaStreamSynchronize)
LW_NOTHING_TO_DO(cudaStreamQuery)
LW_NOTHING_TO_DO(cudaStreamWaitEvent)
LW_NOTHING_TO_DO(cudaEventDestroy)
LW_NOTHING_TO_DO(cudaEventRecord)
LW_NOTHING_TO_DO(cudaEventSynchronize)
LW_NOTHING_TO_DO(cudaEventQuery)
LW_NOTHING_TO_DO(cudaMemPrefetchAsync)
LW_NOTHING_TO_DO(cudaFuncSetCacheConfig)
LW_NOTHING_TO_DO(cudaProfilerStart)
LW_NOTHING_TO_DO(cudaProfilerStop)

inline cudaError_t cudaDeviceSynchronize()
{
    return cudaSuccess;
}

template <class T> cudaError_t lw_new_handle(T **handle, unsigned = 0)
{
    *handle = (T *)&lw_cell_last_error;
    return cudaSuccess;
}
#define cudaStreamCreate lw_new_handle<lw_stream>
#define cudaStreamCreateWithFlags lw_new_handle<lw_stream>
#define cudaEventCreate lw_new_handle<lw_event>
#define cudaEventCreateWithFlags lw_new_handle<lw_event>

inline cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t, cudaEvent_t)
{
    lw_cell_note_no_time();
    *milliseconds = NAN;
    return cudaSuccess;
}

/* ---- Memory ---- */

enum cudaMemcpyKind {
    cudaMemcpyHostToHost,
    cudaMemcpyHostToDevice,
    cudaMemcpyDeviceToHost,
    cudaMemcpyDeviceToDevice,
    cudaMemcpyDefault
};

template <class T>
cudaError_t lw_allocate(const char *name, lw_whereabouts where, T **pointer, size_t size, unsigned = 0)
{
    *pointer = (T *)lw_cell_allocate(name, size, where);
    return lw_status(*pointer, cudaErrorMemoryAllocation);
}
#define cudaMalloc(pointer, ...) lw_allocate(#pointer, LW_ON_DEVICE, pointer, __VA_ARGS__)
#define cudaMallocAsync(pointer, size, stream) cudaMalloc(pointer, size)
#define cudaMallocManaged(pointer, ...) lw_allocate(#pointer, LW_ON_BOTH, pointer, __VA_ARGS__)
#define cudaMallocHost cudaMallocManaged
#define cudaHostAlloc cudaMallocManaged
#define cudaMallocPitch(pointer, pitch, width, rows)                                                         \
    cudaMalloc(pointer, (*(pitch) = ((size_t)(width) + 511) / 512 * 512) * (rows))

inline cudaError_t cudaFree(void *block, cudaStream_t = 0)
{
    return lw_status(!block || lw_cell_free(block));
}
#define cudaFreeHost cudaFree
#define cudaFreeAsync cudaFree

inline cudaError_t cudaDeviceReset()
{
    lw_cell_free_all();
    return cudaSuccess;
}

inline bool lw_can_copy(const void *bytes, size_t size, bool must_be_on_device)
{
    lw_whereabouts where = lw_cell_locate(bytes, size);
    return !size || (bytes && where != LW_OUT_OF_BOUNDS && !(must_be_on_device && where == LW_ON_HOST));
}

LW_UNWATCHED inline cudaError_t cudaMemcpy(void *to, const void *from, size_t size, cudaMemcpyKind kind,
                                           cudaStream_t = 0)
{
    bool is_within = kind == cudaMemcpyDeviceToDevice;
    bool can = lw_can_copy(to, size, is_within || kind == cudaMemcpyHostToDevice) &&
               lw_can_copy(from, size, is_within || kind == cudaMemcpyDeviceToHost);
    if (can)
        memmove(to, from, size);
    return lw_status(can);
}

inline cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t size, cudaMemcpyKind kind,
                                   cudaStream_t = 0)
{
    return cudaMemcpy(to, from, size, kind);
}

inline cudaError_t cudaMemcpy2D(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width,
                                size_t rows, cudaMemcpyKind kind)
{
    cudaError_t status = lw_status(width <= to_pitch && width <= from_pitch);
    for (size_t row = 0; row < rows && status == cudaSuccess; row++)
        status = cudaMemcpy((char *)to + row * to_pitch, (const char *)from + row * from_pitch, width, kind);
    return status;
}

LW_UNWATCHED inline cudaError_t cudaMemset(void *to, int byte, size_t size, cudaStream_t = 0)
{
    bool can = lw_can_copy(to, size, true);
    if (can)
        memset(to, byte, size);
    return lw_status(can);
}
#define cudaMemsetAsync cudaMemset

template <class T> cudaError_t cudaGetSymbolAddress(void **address, const T &symbol)
{
    *address = (void *)&symbol;
    return cudaSuccess;
}

template <class T>
cudaError_t cudaMemcpyToSymbol(const T &symbol, const void *from, size_t size, size_t offset = 0,
                               cudaMemcpyKind = cudaMemcpyHostToDevice, cudaStream_t = 0)
{
    return offset + size > sizeof symbol
               ? lw_status(false)
               : cudaMemcpy((char *)&symbol + offset, from, size, cudaMemcpyDefault);
}

template <class T>
cudaError_t cudaMemcpyFromSymbol(void *to, const T &symbol, size_t size, size_t offset = 0,
                                 cudaMemcpyKind = cudaMemcpyDeviceToHost, cudaStream_t = 0)
{
    return offset + size > sizeof symbol ? lw_status(false)
                                         : cudaMemcpy(to, (char *)&symbol + offset, size, cudaMemcpyDefault);
}
#define cudaMemcpyToSymbolAsync cudaMemcpyToSymbol
#define cudaMemcpyFromSymbolAsync cudaMemcpyFromSymbol

/* ---- The device ---- */

struct cudaDeviceProp {
    char name[256] = "loopwright's emulation";
    size_t totalGlobalMem = (size_t)1 << 32, sharedMemPerBlock = 48 << 10, totalConstMem = 64 << 10;
    size_t sharedMemPerMultiprocessor = 48 << 10;
    int major = 7, minor = 5, multiProcessorCount = 2, warpSize = 32, regsPerBlock = 65536;
    int maxThreadsPerBlock = 1024, maxThreadsPerMultiProcessor = 1024;
    int maxThreadsDim[3] = {1024, 1024, 64}, maxGridSize[3] = {2147483647, 65535, 65535};
    int managedMemory = 1, unifiedAddressing = 1, canMapHostMemory = 1, concurrentKernels = 0;
    int asyncEngineCount = 0, l2CacheSize = 0, memoryBusWidth = 0;
};

/* Each stands for its own answer. */
enum cudaDeviceAttr {
    cudaDevAttrMultiProcessorCount = 2,
    cudaDevAttrComputeCapabilityMinor = 5,
    cudaDevAttrComputeCapabilityMajor = 7,
    cudaDevAttrWarpSize = 32,
    cudaDevAttrMaxThreadsPerBlock = 1024,
    cudaDevAttrMaxSharedMemoryPerBlock = 48 << 10,
};

inline cudaError_t cudaSetDevice(int device)
{
    return lw_status(device == 0, cudaErrorInvalidDevice);
}

template <class T> cudaError_t lw_answer(T *place, T answer, int device = 0)
{
    *place = answer;
    return cudaSetDevice(device);
}
#define cudaGetDevice(device) lw_answer(device, 0)
#define cudaGetDeviceCount(count) lw_answer(count, 1)
#define cudaRuntimeGetVersion(version) lw_answer(version, CUDART_VERSION)
#define cudaDriverGetVersion cudaRuntimeGetVersion
#define cudaGetDeviceProperties(properties, device) lw_answer(properties, cudaDeviceProp(), device)
#define cudaDeviceGetAttribute(value, attribute, device) lw_answer(value, (int)(attribute), device)

inline cudaError_t cudaMemGetInfo(size_t *free_bytes, size_t *total)
{
    return lw_answer(free_bytes, *total = cudaDeviceProp().totalGlobalMem);
}

template <class K>
cudaError_t cudaOccupancyMaxPotentialBlockSize(int *blocks, int *threads, K, size_t = 0, int = 0)
{
    *blocks = cudaDeviceProp().multiProcessorCount;
    return lw_answer(threads, 256);
}

/* ---- Launches ---- */

template <class T> void lw_check_argument(const char *kernel, int position, const T &argument)
{
    if constexpr (std::is_pointer_v<T> && std::is_convertible_v<T, const volatile void *>)
        lw_cell_check_argument(kernel, position, argument);
}

template <class K, class... A>
void lw_launch(const char *name, const lw_geometry &geometry, K kernel, A... arguments)
{
    const unsigned *blocks = geometry.blocks, *threads = geometry.threads;
    double size = (double)threads[0] * threads[1] * threads[2];
    bool fits = size >= 1 && size <= 1024 && threads[2] <= 64 && blocks[0] - 1 < 2147483647U &&
                blocks[1] - 1 < 65535 && blocks[2] - 1 < 65535;
    if (lw_status(fits, cudaErrorInvalidConfiguration) || lw_status(geometry.shared_bytes <= 48 << 10))
        return;
    int position = 0;
    (lw_check_argument(name, ++position, arguments), ...);
    auto thread = [=] { kernel(arguments...); };
    lw_cell_launch(
        name, &geometry, [](void *closure) { (*(decltype(thread) *)closure)(); }, &thread);
}

/* The arguments are converted once, on the host, to the kernel's own types where it has only one set. */
struct lw_take_address {
    template <class... P> auto operator()(void (*kernel)(P...)) const
    {
        return kernel;
    }
};

template <class Call, class... P> struct lw_typed_launch {
    const char *name;
    lw_geometry geometry;
    Call call;
    void operator()(P... arguments) const
    {
        lw_launch(name, geometry, call, arguments...);
    }
    template <class... A, class = std::enable_if_t<sizeof...(A) != sizeof...(P)>>
    void operator()(A... arguments) const
    {
        lw_launch(name, geometry, call, arguments...);
    }
};

template <class Call, class... P> lw_typed_launch<Call, P...> lw_launch_type(Call, void (*)(P...));

template <class Find, class Call> auto lw_launcher(const char *name, Find, Call call)
{
    return [=](dim3 blocks, dim3 threads, size_t shared_bytes = 0, cudaStream_t = 0) {
        lw_geometry geometry = {{blocks.x, blocks.y, blocks.z},
                                {threads.x, threads.y, threads.z},
                                false,
                                (unsigned)(shared_bytes < ~0U ? shared_bytes : ~0U),
                                {}};
        if constexpr (std::is_invocable_v<Find, lw_take_address>)
            return decltype(lw_launch_type(call, std::invoke_result_t<Find, lw_take_address>())){
                name, geometry, call};
        else
            return lw_typed_launch<Call>{name, geometry, call};
    };
}

/* The engine writes `LW_LAUNCH(kernel)(blocks, threads)` for `kernel<<<blocks, threads>>>`. */
#define LW_LAUNCH(...)                                                                                       \
    lw_launcher(                                                                                             \
        #__VA_ARGS__, [&](auto lw_take) -> decltype(lw_take(__VA_ARGS__)) { return nullptr; },               \
        [=](auto... lw_arguments) { __VA_ARGS__(lw_arguments...); })

#endif
