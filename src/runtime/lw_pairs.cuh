/* What a .cu file with a pair loop includes, after lw_kernel.cuh: who meets whom. */
#ifndef LW_PAIRS_CUH
#define LW_PAIRS_CUH

#ifdef __CUDACC__
/* An index that only a tile's loads use, or a value that only one side of a pair needs, is left unused. */
#pragma nv_diag_suppress declared_but_not_referenced, set_but_not_used
#endif

#include "lw_direct_sum.cuh"
#include "lw_neighbours.h"

/* The first of the others that a thread has as own particles too, or would have if the outer loop went on
 * both ways. It takes every `step`th iteration of that loop, from `first` on. */
__device__ inline long lw_first_other(const lw_neighbours &neighbours, long first, long step)
{
    long other = first - (neighbours.shape.other_first - neighbours.shape.own_first);
    if (other >= step)
        return other - other / step * step;
    return other >= 0 ? other : other + ((-other - 1) / step + 1) * step;
}

/* The others that an own particle meets. Both are numbered from the shape's first. */
__device__ inline lw_part lw_others_of(const lw_pair_shape &shape, long own)
{
    long missing = shape.meeting == LW_MEETS_EARLIER ? shape.own_count - 1 - own : 0;
    return {shape.meeting == LW_MEETS_LATER ? own : 0, shape.other_count - missing};
}

/* The own particles that meet an other. */
__device__ inline lw_part lw_owns_of(const lw_pair_shape &shape, long other)
{
    long first = shape.meeting == LW_MEETS_EARLIER ? other + shape.own_count - shape.other_count : 0;
    bool is_cut = shape.meeting == LW_MEETS_LATER && other < shape.own_count;
    return {first > 0 ? first : 0, is_cut ? other + 1 : shape.own_count};
}

/* The iterations of a loop that a thread is to run, in order. A member of a team gets the same ones from a
 * list as it would from the whole loop, so that the team's sums round alike. */
struct lw_partners {
    const int *list; /* null for the whole loop */
    long place, end;
    int member, members;
    long number;

    __device__ bool next()
    {
        if (!list) {
            number = place;
            place += members;
            return number < end;
        }
        while (place < end) {
            number = list[place++];
            if (members == 1 || (int)number % members == member)
                return true;
        }
        return false;
    }
};

__device__ inline lw_partners lw_partners_in(const lw_lists &lists, long particle, lw_part whole, int member,
                                             int members)
{
    long row = particle - lists.skipped;
    int length = lists.lengths && whole.first < whole.end ? lists.lengths[row] : -1;
    if (length < 0)
        return {NULL, whole.first + member, whole.end, member, members, 0};
    return {lists.entries + row * lists.width, 0, length, member, members, 0};
}

/* `trips` are those of the inner loop in this iteration of the outer one. */
__device__ inline lw_partners lw_partners_of_own(const lw_neighbours &neighbours, long own, long trips,
                                                 int member = 0, int members = 1)
{
    lw_part others = lw_others_of(neighbours.shape, own);
    bool is_as_listed = others.end - others.first == trips;
    return lw_partners_in(is_as_listed ? neighbours.of_own : lw_lists(), own, {0, trips}, member, members);
}

__device__ inline lw_partners lw_partners_of_other(const lw_neighbours &neighbours, long other)
{
    return lw_partners_in(neighbours.of_other, other, lw_owns_of(neighbours.shape, other), 0, 1);
}

#endif
