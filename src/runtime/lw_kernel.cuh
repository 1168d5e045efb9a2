/* The one header that a port's .cu files include. The same text builds with nvcc and, for the emulation,
 * with any C++14 compiler. A loop and its port:
 *
 *     for (i = 1; i < n - 1; i++) {
 *         next[i] = (prev[i - 1] + prev[i + 1]) / 2;
 *         change += fabs(next[i] - prev[i]);
 *     }
 *
 *     __global__ void heat_31(long trips, const double *prev, double *next, double *total, lw_partials
 * partials)
 *     {
 *         double change = lw_is_first_thread() ? *total : 0;
 *         for (long k = lw_first_x(); k < trips; k += lw_step_x()) {
 *             int i = 1 + k;
 *             next[i] = (prev[i - 1] + prev[i + 1]) / 2;
 *             change += fabs(next[i] - prev[i]);
 *         }
 *         if (lw_grid_reduce(change, lw_sum(), partials))
 *             *total = change;
 *     }
 *
 *     extern "C" int lw_heat_31(int n, const double *prev, double *next, double *change, int *i)
 *     {
 *         static lw_site site = {"heat.c:31"};
 *         lw_run *run = lw_begin(&site);
 *         long trips = n - 2L;
 *         lw_trips(run, trips);
 *         lw_expect(run, 2e-9 * trips, trips, 1);
 *         if (lw_leaves_early(run))
 *             return 0;
 *
 *         lw_data *prev_data = lw_use(run, "prev", prev, LW_READ, 0);
 *         lw_bounds(prev_data, 0, 8L * n, LW_REACHED);
 *         lw_data *next_data = lw_use(run, "next", next, LW_READ | LW_WRITE, 0);
 *         lw_bounds(next_data, 8, 8L * (n - 1), LW_REACHED | LW_OVERWRITTEN);
 *         lw_guard_disjoint(next_data, prev_data, false, "next and prev do not overlap");
 *         lw_cell *total = lw_result(run, "change", change);
 *         lw_final(run, "i", i, n - 1);
 *
 *         lw_geometry grid = lw_grid(trips, 1, 1);
 *         lw_reorders(run, &grid);
 *         const lw_partials *partials = lw_partials_for(run, sizeof(double), &grid);
 *         if (!lw_ready(run))
 *             return 0;
 *         LW_LAUNCH(run, "heat.c:31", heat_31, grid, trips, lw_on_device(prev_data), lw_on_device(next_data),
 *                   lw_on_device(total), *partials);
 *         return lw_end(run);
 *     }
 */
#ifndef LW_KERNEL_CUH
#define LW_KERNEL_CUH

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "lw_launch.h"

#ifdef __CUDACC__
#define LW_START_KERNEL(kernel, geometry, ...)                                                               \
    kernel<<<dim3((geometry).blocks[0], (geometry).blocks[1], (geometry).blocks[2]),                         \
             dim3((geometry).threads[0], (geometry).threads[1], (geometry).threads[2]),                      \
             (geometry).shared_bytes>>>(__VA_ARGS__)
#else
#include "lw_emulated.cuh"
#endif

#include "lw_combine.cuh"
#include "lw_complex.cuh"
#include "lw_graphs.cuh"
#include "lw_launcher.cuh"
#include "lw_library.cuh"
#include "lw_threads.cuh"

#include "lw_abreast.cuh"
#include "lw_bins.cuh"
#include "lw_blocks.cuh"
#include "lw_narrow.cuh"
#include "lw_points.cuh"
#include "lw_turning.cuh"

/* Stands for the value of a call that is never reached. */
template <class T> __device__ T lw_nothing()
{
    return T();
}

/* In a kernel: the copy of a scratch array for lw_thread_number(), or for lw_team_number(). */
__device__ inline lw_address lw_copy_in(lw_slab slab, long owner)
{
    return {slab.base + owner * slab.stride};
}

/* ---- C's meaning, where C++ has another ----
 *
 * C++ picks a maths function by its arguments' types, so a kernel converts them as C's prototype would:
 * sqrt((double)x). These are the functions whose results differ even then. */

template <class T> __host__ __device__ int lw_isinf(T x)
{
    return isinf(x) ? (x < 0 ? -1 : 1) : 0;
}

template <class T> __host__ __device__ int lw_isnormal(T x)
{
    return isfinite(x) &&
           fabs((double)x) >= (sizeof x == 4 ? 1.17549435082228751e-38 : 2.2250738585072014e-308);
}

#endif
