/* What a .cu file with a coloured loop includes, after lw_kernel.cuh. A loop and the heart of its port:
 *
 *     for (e = 0; e < n; e++)
 *         load[node[e]] += part[e];
 *
 * In the launcher, after lw_ready:
 *
 *     static lw_colouring colouring;
 *     for (lw_turn turn = lw_turns_of(&colouring, trips, geometry); lw_next_turn(&colouring, &turn.plan);)
 *         LW_LAUNCH(run, "f.c:1", f, turn.plan.geometry, turn, load, node, part);
 *
 * In the kernel:
 *
 *     for (long place = lw_first_x(); place < turn.plan.count; place += lw_step_x()) {
 *         int e = turn.take(place);
 *         turn.combine(&load[node[e]], lw_sum(), part[e]);
 *     }
 */
#ifndef LW_COLOURS_CUH
#define LW_COLOURS_CUH

#include "lw_colouring.h"

struct lw_turn {
    lw_turn_plan plan;
    long iteration;

    __device__ bool is_dry() const
    {
        return plan.table != NULL;
    }

    /* Starts on the iteration at that place, and returns its number. */
    __device__ long take(long place)
    {
        iteration = plan.iterations ? plan.iterations[place] : place;
        if (is_dry())
            plan.lengths[iteration] = 0;
        return iteration;
    }

    __device__ void note(const void *address) const
    {
        int length = ++plan.lengths[iteration];
        if (length > plan.width) {
            lw_atomic(&plan.findings->most_updates, lw_max(), length);
            return;
        }
        const void *&noted = plan.table[iteration * plan.width + length - 1];
        if (noted != address)
            lw_atomic(&plan.findings->has_changed, lw_bit_or(), 1);
        noted = address;
    }

    /* These take the places of lw_atomic_update and lw_atomic. */
    template <class T, class Update> __device__ void update(T *place, Update change) const
    {
        if (is_dry())
            note(place);
        else
            *place = (T)change(*place);
    }

    template <class T, class Combine, class U> __device__ void combine(T *place, Combine by, U value) const
    {
        update(place, [=](T old) { return by(old, (T)value); });
    }
};

inline lw_turn lw_turns_of(lw_colouring *colouring, long trips, lw_geometry geometry)
{
    lw_begin_turns(colouring, trips, geometry);
    return {};
}

#endif
