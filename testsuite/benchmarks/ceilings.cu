/* For speed.py: the bytes that this GPU copies in a second, reads and writes counted, and the operations that
 * cuBLAS makes in a second on large matrices of doubles and of floats. Each is the median of a few runs. */
#include <algorithm>
#include <cublas_v2.h>
#include <stdio.h>

constexpr int order = 8192, threads = 256, runs = 5;
constexpr long elements = (long)order * order;

__global__ void copy(double2 *to, const double2 *from)
{
    long k = (long)blockIdx.x * threads + threadIdx.x;
    to[k] = from[k];
}

/* Zeros would draw less power than real data, and so run at a higher clock. */
template <class T> __global__ void fill(T *numbers)
{
    long k = (long)blockIdx.x * threads + threadIdx.x;
    numbers[k] = (T)sin((double)k);
}

template <class Work> static double seconds_of(Work work)
{
    cudaEvent_t start, end;
    cudaEventCreate(&start);
    cudaEventCreate(&end);
    float milliseconds[runs] = {};
    work();
    for (float &each : milliseconds) {
        cudaEventRecord(start);
        work();
        cudaEventRecord(end);
        cudaEventSynchronize(end);
        cudaEventElapsedTime(&each, start, end);
    }
    std::sort(milliseconds, milliseconds + runs);
    return milliseconds[runs / 2] / 1e3;
}

template <class T, class Gemm> static bool print_gemm(cublasHandle_t handle, Gemm gemm, T *a, T *c)
{
    const T one = 1, zero = 0;
    bool is_well = true;
    fill<<<2 * elements / threads, threads>>>(a);
    double seconds = seconds_of([&] {
        is_well &= gemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, order, order, order, &one, a, order, a + elements,
                        order, &zero, c, order) == CUBLAS_STATUS_SUCCESS;
    });
    printf("gemm%zu %g\n", sizeof(T), 2.0 * order * elements / seconds);
    return is_well;
}

int main()
{
    double2 *from, *to;
    cublasHandle_t handle;
    if (cudaMalloc(&from, elements * sizeof *from) || cudaMalloc(&to, elements * sizeof *to) ||
        cublasCreate(&handle))
        return 1;
    fill<<<2 * elements / threads, threads>>>((double *)from);
    printf("copy %g\n", 2 * elements * sizeof *from /
                            seconds_of([&] { copy<<<elements / threads, threads>>>(to, from); }));
    bool is_well = print_gemm(handle, cublasDgemm, (double *)from, (double *)to) &&
                   print_gemm(handle, cublasSgemm, (float *)from, (float *)to);
    return !is_well || cudaDeviceSynchronize();
}
