/* inputs/speed/jacobi3d.c by hand, in MPI and CUDA, as the peer for ranks.py. A rank has a slab of planes
 * with a halo plane at each end. It sweeps its two faces first, and sends them through pinned memory while it
 * sweeps the rest. It prints the energy, and to stderr the seconds of a step. */
#include <mpi.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

enum { STRIP = 4, BLOCK_X = 64, BLOCK_Y = 4, BLOCKS_AT_ONCE = 6, WARM_STEPS = 4 };

static void check(cudaError_t status)
{
    if (status != cudaSuccess) {
        fprintf(stderr, "jacobi3d_ranks: %s\n", cudaGetErrorString(status));
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
}

__global__ void fill(int n, int first, double *u, double *v)
{
    int k = blockIdx.x * blockDim.x + threadIdx.x, j = blockIdx.y, i = blockIdx.z;
    long at = ((long)i * n + j) * n + k;
    if (k < n)
        u[at] = v[at] = ((first + i) * 7 + j * 13 + k * 3) % 19;
}

/* A thread walks a few planes, and keeps its column in registers. A whole strip has no branch. */
template <int planes> __device__ void walk(int n, const double *__restrict__ u, double *__restrict__ v)
{
    const int plane = n * n;
    double below = u[-plane], here = u[0];
#pragma unroll
    for (int s = 0; s < planes; s++, u += plane, v += plane) {
        double above = u[plane];
        *v = (1.0 / 6) * (below + above + u[-n] + u[n] + u[-1] + u[1]);
        below = here;
        here = above;
    }
}

__global__ void __launch_bounds__(BLOCK_X *BLOCK_Y, BLOCKS_AT_ONCE)
    sweep(int n, int first, int end, const double *__restrict__ u, double *__restrict__ v)
{
    int k = blockIdx.x * BLOCK_X + threadIdx.x, j = 1 + blockIdx.y * BLOCK_Y + threadIdx.y;
    int i = first + blockIdx.z * STRIP;
    if (k < 1 || k >= n - 1 || j >= n - 1)
        return;
    long plane = (long)n * n, at = i * plane + j * n + k;
    if (i + STRIP <= end)
        walk<STRIP>(n, u + at, v + at);
    else
        for (; i < end; i++, at += plane)
            walk<1>(n, u + at, v + at);
}

struct slab {
    int n, planes, neighbours[2];
    long plane;
    double *u, *v, *staged;
    cudaStream_t faces, bulk;
};

static void start_sweep(const slab &s, int first, int end, cudaStream_t stream)
{
    dim3 grid((s.n + BLOCK_X - 1) / BLOCK_X, (s.n - 3) / BLOCK_Y + 1, (end - first + STRIP - 1) / STRIP);
    if (first < end)
        sweep<<<grid, dim3(BLOCK_X, BLOCK_Y), 0, stream>>>(s.n, first, end, s.u, s.v);
}

static void step(slab &s)
{
    const int own[] = {1, s.planes}, halo[] = {0, s.planes + 1};
    const bool has[] = {s.neighbours[0] != MPI_PROC_NULL, s.neighbours[1] != MPI_PROC_NULL};
    size_t bytes = s.plane * sizeof(double);
    for (int side = 0; side < 2; side++)
        if (has[side]) {
            start_sweep(s, own[side], own[side] + 1, s.faces);
            check(cudaMemcpyAsync(s.staged + side * s.plane, s.v + own[side] * s.plane, bytes,
                                  cudaMemcpyDefault, s.faces));
        }
    start_sweep(s, 1 + has[0], s.planes + 1 - has[1], s.bulk);
    check(cudaStreamSynchronize(s.faces));
    MPI_Request requests[4];
    for (int side = 0; side < 2; side++) {
        MPI_Irecv(s.staged + (2 + side) * s.plane, s.plane, MPI_DOUBLE, s.neighbours[side], 0, MPI_COMM_WORLD,
                  &requests[side]);
        MPI_Isend(s.staged + side * s.plane, s.plane, MPI_DOUBLE, s.neighbours[side], 0, MPI_COMM_WORLD,
                  &requests[2 + side]);
    }
    MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
    for (int side = 0; side < 2; side++)
        if (has[side])
            check(cudaMemcpyAsync(s.v + halo[side] * s.plane, s.staged + (2 + side) * s.plane, bytes,
                                  cudaMemcpyDefault, s.faces));
    check(cudaDeviceSynchronize());
    std::swap(s.u, s.v);
}

/* The cube's first and last planes are the outer ranks' halos. */
static double energy_of(const slab &s)
{
    double energy = 0;
    for (int i = s.neighbours[0] != MPI_PROC_NULL; i <= s.planes + (s.neighbours[1] == MPI_PROC_NULL); i++) {
        check(cudaMemcpy(s.staged, s.u + i * s.plane, s.plane * sizeof(double), cudaMemcpyDefault));
        for (long at = 0; at < s.plane; at++)
            energy += s.staged[at] * s.staged[at];
    }
    MPI_Allreduce(MPI_IN_PLACE, &energy, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return energy;
}

int main(int argc, char **argv)
{
    int rank = 0, ranks = 0, devices = 0, lowest = 0, highest = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    int n = argc > 2 ? atoi(argv[1]) : 0, sweeps = argc > 2 ? atoi(argv[2]) : 0;
    if (n - 2 < ranks || sweeps <= WARM_STEPS) {
        fprintf(stderr, "give a side with a plane for each rank, and more than %d sweeps\n", WARM_STEPS);
        MPI_Abort(MPI_COMM_WORLD, 2);
    }
    check(cudaGetDeviceCount(&devices));
    check(cudaSetDevice(rank % devices));
    int first = (n - 2) * rank / ranks;
    slab s = {n,
              (n - 2) * (rank + 1) / ranks - first,
              {rank > 0 ? rank - 1 : MPI_PROC_NULL, rank < ranks - 1 ? rank + 1 : MPI_PROC_NULL},
              (long)n * n};
    check(cudaMalloc(&s.u, (s.planes + 2) * s.plane * sizeof(double)));
    check(cudaMalloc(&s.v, (s.planes + 2) * s.plane * sizeof(double)));
    check(cudaMallocHost(&s.staged, 4 * s.plane * sizeof(double)));
    check(cudaDeviceGetStreamPriorityRange(&lowest, &highest));
    check(cudaStreamCreateWithPriority(&s.faces, cudaStreamNonBlocking, highest));
    check(cudaStreamCreateWithPriority(&s.bulk, cudaStreamNonBlocking, lowest));
    fill<<<dim3((n + BLOCK_X - 1) / BLOCK_X, n, s.planes + 2), dim3(BLOCK_X), 0, s.bulk>>>(n, first, s.u,
                                                                                           s.v);
    check(cudaDeviceSynchronize());

    for (int k = 0; k < WARM_STEPS; k++)
        step(s);
    MPI_Barrier(MPI_COMM_WORLD);
    double start = MPI_Wtime();
    for (int k = WARM_STEPS; k < sweeps; k++)
        step(s);
    MPI_Barrier(MPI_COMM_WORLD);
    double seconds = MPI_Wtime() - start, energy = energy_of(s);
    if (rank == 0) {
        printf("%.8e\n", energy);
        fprintf(stderr, "a step takes %.9f\n", seconds / (sweeps - WARM_STEPS));
    }
    MPI_Finalize();
}
