/* Teams of less than a warp, for lw_narrow_teams. They are numbered as in lw_threads.cuh, but the teams of
 * one warp go their own ways, so each waits and combines among its own lanes. */
#ifndef LW_NARROW_CUH
#define LW_NARROW_CUH

__device__ inline unsigned lw_lanes_of_team()
{
    return ~0U >> (LW_WARP - blockDim.x) << threadIdx.y * blockDim.x % LW_WARP;
}

__device__ inline void lw_narrow_wait()
{
    if (blockDim.x > 1)
        __syncwarp(lw_lanes_of_team());
}

/* Every member gets the combination of the team's values. It also waits. */
template <class T, class Combine> __device__ T lw_narrow_reduce(T value, Combine combine)
{
    value = lw_warp_reduce(value, combine, blockDim.x, lw_lanes_of_team());
    lw_narrow_wait();
    return value;
}

#endif
