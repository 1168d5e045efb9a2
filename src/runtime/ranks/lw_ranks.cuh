/* The one header that the .cu files of a port for several GPUs include. */
#ifndef LW_RANKS_CUH
#define LW_RANKS_CUH

#include "lw_kernel.cuh"
#include "ranks/lw_ranks.h"

inline lw_offsets lw_offset(long bytes)
{
    return {bytes, bytes};
}

/* `curve` takes an iteration's number and returns lw_offsets. It must last until lw_end. */
template <class Curve> lw_dimension lw_curved(int axis, long trips, const Curve &curve)
{
    return {axis, trips, 0, [](const void *own, long nth) { return (*(const Curve *)own)(nth); }, &curve};
}

template <int N>
void lw_touches(lw_data *data, unsigned use, long low, long high, const lw_dimension (&dimensions)[N])
{
    lw_touches(data, use, low, high, dimensions, N);
}

template <class T> void lw_depends_on(lw_run *run, T value)
{
    lw_depends_on_bytes(run, &value, sizeof value);
}

#endif
