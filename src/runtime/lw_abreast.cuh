/* Teams abreast. Where a team's members walk down a column, neighbouring threads are made members of
 * different teams, so that together they read along a row:
 *
 *     for (long k = lw_abreast_number(); k < trips; k += lw_abreast_count())
 *         for (long j = lw_abreast_member(); j < inner_trips; j += lw_abreast_size())
 *
 * A team then has members in every warp of its block. Its wait is for all the block's threads that have not
 * finished, wherever in the kernel each of them waits, so the teams need not take the same branches. Such a
 * kernel must use no other kind of wait, and so no lw_grid_reduce. */
#ifndef LW_ABREAST_CUH
#define LW_ABREAST_CUH

#define LW_ABREAST_BOUNDS __launch_bounds__(LW_TEAMS_ABREAST *LW_MOST_MEMBERS_ABREAST)

__device__ inline long lw_abreast_number()
{
    return (long)blockIdx.x * blockDim.x + threadIdx.x;
}

__device__ inline long lw_abreast_count()
{
    return (long)gridDim.x * blockDim.x;
}

__device__ inline int lw_abreast_member()
{
    return (int)threadIdx.y;
}

__device__ inline int lw_abreast_size()
{
    return (int)blockDim.y;
}

/* Unlike __syncthreads, this barrier lets the threads of a warp arrive from different places. */
__device__ inline void lw_abreast_wait()
{
#ifdef __CUDACC__
    __barrier_sync(0);
#else
    lw_emulated_wait_for_unfinished();
#endif
}

/* Every member gets the combination of the team's values. It also waits. */
template <class T, class Combine> __device__ T lw_abreast_reduce(T value, Combine combine)
{
    enum { GATHERERS = 8 };
    __shared__ lw_array_of<T[LW_TEAMS_ABREAST], LW_MOST_MEMBERS_ABREAST> of_member;
    __shared__ lw_array_of<T[LW_TEAMS_ABREAST], GATHERERS> of_gatherer;
    unsigned team = threadIdx.x, member = threadIdx.y, members = blockDim.y;

    of_member[member][team] = value;
    lw_abreast_wait();
    if (member < GATHERERS) {
        for (unsigned other = member + GATHERERS; other < members; other += GATHERERS)
            value = combine(value, of_member[other][team]);
        of_gatherer[member][team] = value;
    }
    lw_abreast_wait();
    value = of_gatherer[0][team];
    for (unsigned other = 1; other < GATHERERS && other < members; other++)
        value = combine(value, of_gatherer[other][team]);
    return value;
}

#endif
