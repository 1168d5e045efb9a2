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

#include "lw_abreast.cuh"
#include "lw_combine.cuh"
#include "lw_complex.cuh"
#include "lw_library.cuh"
#include "lw_threads.cuh"

#include "lw_bins.cuh"

/* Starts a kernel, and does not wait for it. `where` lists the original's loops, "FILE:LINE FILE:LINE". */
#define LW_LAUNCH(run, where, kernel, geometry, ...)                                                         \
    do {                                                                                                     \
        lw_before_launch(run, where, #kernel);                                                               \
        LW_START_KERNEL(kernel, geometry, __VA_ARGS__);                                                      \
        lw_after_launch(run);                                                                                \
    } while (0)

/* ---- Typed forms of lw_launch.h ---- */

/* lw_element_of<T>::get() describes T, or if T is an array, its innermost elements. */
template <class T> struct lw_element_of {
    static constexpr lw_element get()
    {
        return {LW_BYTES, sizeof(T), 0};
    }
};
template <class T> struct lw_element_of<const T> : lw_element_of<T> {
};
template <class T, size_t N> struct lw_element_of<T[N]> : lw_element_of<T> {
};
template <class T, size_t N> struct lw_element_of<const T[N]> : lw_element_of<T> {
};

#define LW_NUMBER(type, kind)                                                                                \
    template <> struct lw_element_of<type> {                                                                 \
        static constexpr lw_element get()                                                                    \
        {                                                                                                    \
            return {kind, sizeof(type), 0};                                                                  \
        }                                                                                                    \
    }
LW_NUMBER(bool, LW_UNSIGNED);
LW_NUMBER(char, (char)-1 < 0 ? LW_SIGNED : LW_UNSIGNED);
LW_NUMBER(signed char, LW_SIGNED);
LW_NUMBER(unsigned char, LW_UNSIGNED);
LW_NUMBER(short, LW_SIGNED);
LW_NUMBER(unsigned short, LW_UNSIGNED);
LW_NUMBER(int, LW_SIGNED);
LW_NUMBER(unsigned, LW_UNSIGNED);
LW_NUMBER(long, LW_SIGNED);
LW_NUMBER(unsigned long, LW_UNSIGNED);
LW_NUMBER(long long, LW_SIGNED);
LW_NUMBER(unsigned long long, LW_UNSIGNED);
LW_NUMBER(float, LW_REAL);
LW_NUMBER(double, LW_REAL);
#undef LW_NUMBER

template <class T> struct lw_element_of<lw_complex<T>> : lw_element_of<T> {
};

/* An lw_field for a member, which may be nested or an array: LW_FIELD(struct body, pos.x). */
#define LW_FIELD(type, member)                                                                               \
    {                                                                                                        \
        "." #member, offsetof(type, member),                                                                 \
            sizeof(((type *)0)->member) / lw_element_of<__typeof__(((type *)0)->member)>::get().size,        \
            lw_element_of<__typeof__(((type *)0)->member)>::get()                                            \
    }

template <class T> lw_element lw_pointee(T *)
{
    return {lw_element_of<T>::get().kind, lw_element_of<T>::get().size, sizeof(T)};
}

inline lw_element lw_pointee(const void *)
{
    return {LW_BYTES, 1, 1};
}

inline lw_element lw_pointee(void *)
{
    return {LW_BYTES, 1, 1};
}

template <class T> lw_data *lw_use(lw_run *run, const char *name, T *base, unsigned use, int class_number)
{
    return lw_use_bytes(run, name, base, lw_pointee((T *)0), use, class_number);
}

/* T is what the rows hold: lw_rows<double>(m_data, "m[]", 0, 8, LW_READ, 2). */
template <class T>
lw_data *lw_rows(lw_data *table, const char *name, long offset, long stride, unsigned use, int class_number)
{
    return lw_rows_bytes(table, name, offset, stride, lw_pointee((T *)0), use, class_number);
}

/* Stands for the value of a call that is never reached. */
template <class T> __device__ T lw_nothing()
{
    return T();
}

template <class T> lw_cell *lw_result(lw_run *run, const char *name, T *host)
{
    return lw_result_bytes(run, name, host, {lw_element_of<T>::get().kind, sizeof(T), 0});
}

template <class T> lw_cell *lw_result(lw_run *run, const char *name, lw_complex<T> *host)
{
    return lw_result_bytes(run, name, host, {LW_REAL, sizeof *host, sizeof(T)});
}

template <class T, class U> void lw_final(lw_run *run, const char *name, T *host, U value)
{
    T converted = (T)value;
    lw_final_bytes(run, name, host, &converted, {lw_element_of<T>::get().kind, sizeof(T), 0});
}

/* A load in an entry expression: s->grid->n is lw_peek(run, &lw_peek(run, &s->grid)->n). */
template <class T> T lw_peek(lw_run *run, const T *address)
{
    T value;
    lw_peek_bytes(run, &value, address, sizeof value);
    return value;
}

/* Integer division in an entry expression. */
template <class T> bool lw_can_divide(lw_run *run, T a, T b)
{
    bool overflows = (T)-1 < (T)1 && b == (T)-1 && a == (T)(1ULL << (8 * sizeof(T) - 1));
    if (b == 0 || overflows)
        lw_cannot_evaluate(run);
    return b != 0 && !overflows;
}

inline long lw_least(long a, long b)
{
    return a < b ? a : b;
}

inline long lw_most(long a, long b)
{
    return a > b ? a : b;
}

template <class T, class U> auto lw_divide(lw_run *run, T a, U b) -> decltype(a / b)
{
    return lw_can_divide<decltype(a / b)>(run, a, b) ? a / b : 0;
}

template <class T, class U> auto lw_remainder(lw_run *run, T a, U b) -> decltype(a % b)
{
    return lw_can_divide<decltype(a % b)>(run, a, b) ? a % b : 0;
}

/* A device address that, like C's void *, converts to whichever pointer the kernel takes. */
struct lw_address {
    void *address;
    template <class T> __host__ __device__ operator T *() const
    {
        return (T *)address;
    }
};

inline lw_address lw_on_device(const lw_data *data)
{
    return {lw_device_base(data)};
}

inline lw_address lw_on_device(const lw_cell *cell)
{
    return {lw_device_cell(cell)};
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
