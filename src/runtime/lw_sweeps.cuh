/* Several sweeps of a stencil in one pass over memory; lw_sweeps.h says when.
 *
 * A Point is the loop's body. It has the type `value`, the constants `rank` and `reach`, `is_same(other)`,
 * and `value operator()(long row, long column, lw_near<value, reach> near)`, or in 3-D `value operator()(long
 * layer, long row, long column, lw_near_in_box<value> near)`. */
#ifndef LW_SWEEPS_CUH
#define LW_SWEEPS_CUH

#include "lw_sweep_offers.cuh"

/* A point sets its indices, though it may use them only to find its neighbours. */
#ifdef __CUDACC__
#pragma nv_diag_suppress 177, 550
#endif

template <class T> bool lw_same_bits(const T &a, const T &b)
{
    return memcmp((const void *)&a, (const void *)&b, sizeof a) == 0;
}

/* A store rounds its value. In registers the compiler would fuse one sweep's last multiplication with the
 * next one's additions, unless the value passes through something that it cannot see through. */
template <class T> __device__ T lw_as_if_stored(T value, unsigned zero)
{
#ifdef __CUDACC__
    typename lw_word<sizeof(T)>::type bits = 0;
    memcpy(&bits, &value, sizeof value);
    bits ^= (T)0.5 == 0 ? 0 : zero;
    memcpy(&value, &bits, sizeof value);
#endif
    (void)zero;
    return value;
}

/* `start` is an lw_pass that makes `depth` sweeps, which is at most `most`. */
template <int rank, int most, class First, class Second> struct lw_passes;

#include "lw_bands.cuh"
#include "lw_towers.cuh"

template <class Partner, class Point> struct lw_passes_of {
    static constexpr int rank = Point::rank;

    static bool can_start(const lw_sweep *)
    {
        return true;
    }

    static lw_pass *alone()
    {
        return lw_passes<rank, 1, Point, Point>::start;
    }

    static lw_pairing pairing()
    {
        typedef lw_passes<rank, LW_SWEEP_DEPTH, Partner, Point> forth;
        return {lw_passes_of<Partner, Partner>::alone(), forth::start,
                lw_passes<rank, LW_SWEEP_DEPTH, Point, Partner>::start, forth::depth, forth::reach};
    }
};

#endif
