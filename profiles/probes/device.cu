/* Measures the GPU for `loopwright calibrate`, and prints a line for each figure. */
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cuda_occupancy.h>
#include <vector>

enum { REPEATS = 5, BLOCK = 256, CHAINS = 8, STEPS = 4096, SMALL_CALLS = 1000 };

static void check(cudaError_t status)
{
    if (status != cudaSuccess) {
        fprintf(stderr, "%s\n", cudaGetErrorString(status));
        exit(1);
    }
}

static double now()
{
    return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

/* Of one call, when `calls` of them are made and then waited for. */
template <typename Work> static double best_seconds(int calls, Work work)
{
    double best = 1e9;
    for (int i = 0; i < REPEATS; i++) {
        double start = now();
        for (int call = 0; call < calls; call++)
            work();
        check(cudaGetLastError());
        check(cudaDeviceSynchronize());
        best = std::min(best, (now() - start) / calls);
    }
    return best;
}

static void report(const char *name, double value)
{
    printf("%s\t%.6g\n", name, value);
}

static __global__ void do_nothing()
{
}

static __global__ void copy(double2 *to, const double2 *from, size_t count)
{
    size_t i = blockIdx.x * (size_t)blockDim.x + threadIdx.x;
    if (i < count)
        to[i] = from[i];
}

template <typename Real> static __global__ void multiply_and_add(Real *results, Real factor)
{
    Real values[CHAINS], sum = 0;
    for (int chain = 0; chain < CHAINS; chain++)
        values[chain] = threadIdx.x + chain;
#pragma unroll 16
    for (int step = 0; step < STEPS; step++)
        for (int chain = 0; chain < CHAINS; chain++)
            values[chain] = values[chain] * factor + factor;
    for (int chain = 0; chain < CHAINS; chain++)
        sum += values[chain];
    results[blockIdx.x * blockDim.x + threadIdx.x] = sum;
}

/* The compiler cannot see that `stride` is 0, so it does not combine a warp's additions. */
static __global__ void add_to_one_address(double *sum, int stride)
{
    atomicAdd(sum + stride * threadIdx.x, (double)threadIdx.x);
}

template <typename Real> static double flops(void *memory, int threads)
{
    double seconds =
        best_seconds(10, [=] { multiply_and_add<<<threads / BLOCK, BLOCK>>>((Real *)memory, (Real)0.5); });
    return 2.0 * threads * CHAINS * STEPS / seconds;
}

static void measure_calls(char *memory)
{
    double cell = 0;
    report("launch_seconds", best_seconds(SMALL_CALLS, [] { do_nothing<<<1, 32>>>(); }));
    report("sync_seconds", best_seconds(SMALL_CALLS, [] {
               do_nothing<<<1, 32>>>();
               check(cudaDeviceSynchronize());
           }));
    report("copy_seconds", best_seconds(SMALL_CALLS, [&] {
               check(cudaMemcpy(&cell, memory, sizeof cell, cudaMemcpyDeviceToHost));
           }));
}

/* From pageable memory, which is where a user's arrays are. */
static void measure_transfers(char *memory, size_t bytes)
{
    std::vector<char> host(bytes, 1);
    report("upload_bandwidth", bytes / best_seconds(1, [&] {
                                   check(cudaMemcpy(memory, host.data(), bytes, cudaMemcpyHostToDevice));
                               }));
    report("download_bandwidth", bytes / best_seconds(1, [&] {
                                     check(cudaMemcpy(host.data(), memory, bytes, cudaMemcpyDeviceToHost));
                                 }));
}

static void measure_kernels(char *memory, size_t bytes, int threads)
{
    size_t count = bytes / 2 / sizeof(double2);
    double2 *halves = (double2 *)memory;
    check(cudaMemset(memory, 0, bytes));
    report("device_bandwidth", bytes / best_seconds(10, [=] {
                                   copy<<<(count + BLOCK - 1) / BLOCK, BLOCK>>>(halves, halves + count,
                                                                                count);
                               }));
    report("device_double_flops", flops<double>(memory, threads));
    report("device_float_flops", flops<float>(memory, threads));
    report("device_atomic_seconds", best_seconds(2, [=] {
                                        add_to_one_address<<<threads / BLOCK, BLOCK>>>((double *)memory, 0);
                                    }) / threads);
}

/* The driver does not tell the grains; the toolkit's occupancy calculator does. */
static void report_processor(const cudaDeviceProp &device)
{
    report("processor_blocks", device.maxBlocksPerMultiProcessor);
    report("processor_registers", device.regsPerMultiprocessor);
    report("processor_shared_bytes", device.sharedMemPerMultiprocessor);
    cudaOccDeviceProp known(device);
    int value = 0;
    if (cudaOccSubPartitionsPerMultiprocessor(&value, &known) == CUDA_OCC_SUCCESS)
        report("processor_schedulers", value);
    if (cudaOccRegAllocationGranularity(&value, &known) == CUDA_OCC_SUCCESS)
        report("register_grain", value);
    if (cudaOccSMemAllocationGranularity(&value, &known) == CUDA_OCC_SUCCESS) {
        report("shared_grain_bytes", value);
        report("least_shared_bytes", value + device.reservedSharedMemPerBlock);
    }
}

int main()
{
    double start = now();
    check(cudaFree(nullptr));
    report("startup_seconds", now() - start);

    cudaDeviceProp device;
    int kilohertz = 0;
    size_t available = 0, installed = 0;
    check(cudaGetDeviceProperties(&device, 0));
    check(cudaDeviceGetAttribute(&kilohertz, cudaDevAttrClockRate, 0));
    check(cudaMemGetInfo(&available, &installed));
    int threads = device.multiProcessorCount * device.maxThreadsPerMultiProcessor;
    printf("name\t%s\n", device.name);
    report("device_processors", device.multiProcessorCount);
    report("device_clock", 1e3 * kilohertz);
    report("device_threads", threads);
    report("device_cache_bytes", device.l2CacheSize);
    report_processor(device);

    size_t bytes = std::min<size_t>(available / 2, 2UL << 30);
    char *memory = nullptr;
    check(cudaMalloc(&memory, bytes));
    measure_calls(memory);
    measure_transfers(memory, std::min<size_t>(bytes, 128 << 20));
    measure_kernels(memory, bytes, threads);
    check(cudaFree(memory));
    return 0;
}
