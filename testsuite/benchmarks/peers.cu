/* For goals.py: product.c and sparse.c of inputs/speed, with the timed loop left to cuBLAS or cuSPARSE. After
 * the program's name it takes that program's arguments. It prints the same, and to stderr the seconds in the
 * library. */
#define ANYWHERE __host__ __device__
#include "../inputs/speed/sparse.h"

#include <cublas_v2.h>
#include <cusparse.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <utility>
#include <vector>

#define MUST(call)                                                                                           \
    do {                                                                                                     \
        if (int status = (call)) {                                                                           \
            fprintf(stderr, "%s failed with %d\n", #call, status);                                           \
            exit(1);                                                                                         \
        }                                                                                                    \
    } while (0)

constexpr int threads = 256;
static const double one = 1, zero = 0;

template <class T> static T *allocate(long count)
{
    T *block;
    MUST(cudaMalloc(&block, count * sizeof(T)));
    return block;
}

static std::vector<double> fetch(const double *numbers, long count)
{
    std::vector<double> copy(count);
    MUST(cudaMemcpy(copy.data(), numbers, count * sizeof(double), cudaMemcpyDeviceToHost));
    return copy;
}

/* Makes `to` from `from` so many times, with the two changing places. One call beforehand loads the library.
 */
template <class Step> static void time_steps(int count, double *&from, double *&to, Step step)
{
    cudaEvent_t start, end;
    float milliseconds = 0;
    MUST(cudaEventCreate(&start));
    MUST(cudaEventCreate(&end));
    step();
    MUST(cudaEventRecord(start));
    for (int k = 0; k < count; k++) {
        step();
        std::swap(from, to);
    }
    MUST(cudaEventRecord(end));
    MUST(cudaEventSynchronize(end));
    MUST(cudaEventElapsedTime(&milliseconds, start, end));
    fprintf(stderr, "%g\n", milliseconds / 1e3);
}

__global__ void fill_dense(int n, double *a, double *b)
{
    int i = blockIdx.x;
    for (int j = threadIdx.x; j < n; j += threads) {
        a[(long)i * n + j] = (1 + (i * 7 + j * 13) % 19) / (10.0 * n);
        b[(long)i * n + j] = (1 + (i + 3 * j) % 11) / 6.0;
    }
}

static double product(int n, int products)
{
    long count = (long)n * n;
    double *a = allocate<double>(count), *b = allocate<double>(count), *c = allocate<double>(count),
           total = 0;
    cublasHandle_t handle;
    MUST(cublasCreate(&handle));
    fill_dense<<<n, threads>>>(n, a, b);
    time_steps(products, b, c, [&] {
        MUST(cublasDgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, b, n, a, n, &zero, c, n));
    });
    std::vector<double> result = fetch(b, count);
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            total += result[(long)i * n + j] * (1 + (i + 2 * j) % 5);
    return total;
}

__global__ void fill_sparse(int side, int width, int *start, int *column, double *value, double *x)
{
    int i = blockIdx.x * threads + threadIdx.x, n = side * side * side;
    if (i <= n)
        start[i] = i * width;
    if (i < n)
        x[i] = 1 + i % 7;
    for (int k = 0; i < n && k < width; k++) {
        column[i * width + k] = column_of(side, width, i, k);
        value[i * width + k] = value_of(width, i, k);
    }
}

static double sparse(int side, int width, int products)
{
    int n = side * side * side, *start = allocate<int>(n + 1), *column = allocate<int>(n * width);
    double *value = allocate<double>(n * width), *x = allocate<double>(n), *y = allocate<double>(n),
           total = 0;
    fill_sparse<<<n / threads + 1, threads>>>(side, width, start, column, value, x);

    cusparseHandle_t handle;
    cusparseSpMatDescr_t matrix;
    cusparseDnVecDescr_t from, to;
    size_t bytes = 0;
    MUST(cusparseCreate(&handle));
    MUST(cusparseCreateCsr(&matrix, n, n, n * width, start, column, value, CUSPARSE_INDEX_32I,
                           CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F));
    MUST(cusparseCreateDnVec(&from, n, x, CUDA_R_64F));
    MUST(cusparseCreateDnVec(&to, n, y, CUDA_R_64F));
    auto call = [&](auto function, auto last) {
        MUST(function(handle, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix, from, &zero, to, CUDA_R_64F,
                      CUSPARSE_SPMV_ALG_DEFAULT, last));
    };
    call(cusparseSpMV_bufferSize, &bytes);
    char *buffer = allocate<char>(bytes + 1);
    call(cusparseSpMV_preprocess, buffer);
    time_steps(products, x, y, [&] {
        MUST(cusparseDnVecSetValues(from, x));
        MUST(cusparseDnVecSetValues(to, y));
        call(cusparseSpMV, buffer);
    });
    std::vector<double> result = fetch(x, n);
    for (int i = 0; i < n; i++)
        total += result[i] * (1 + i % 5);
    return total;
}

int main(int argc, char **argv)
{
    if (argc == 4 && strcmp(argv[1], "product") == 0)
        printf("%.8e\n", product(atoi(argv[2]), atoi(argv[3])));
    else if (argc == 5 && strcmp(argv[1], "sparse") == 0)
        printf("%.8e\n", sparse(atoi(argv[2]), atoi(argv[3]), atoi(argv[4])));
    else
        return fputs("usage: peers product ORDER PRODUCTS | sparse SIDE 7|27 PRODUCTS\n", stderr), 2;
    return 0;
}
