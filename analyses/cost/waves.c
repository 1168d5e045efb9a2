/* The sizes of a nest that runs in stages, and how its accesses move from one thread of a wave to the next.
 */
#include "analyses/cost/model.h"

#include <math.h>

static double places_in_row(lw_costs *costs, const lw_stages *stages)
{
    double places = 0;
    LW_EACH(stretch, stages->row)
        places += stretch->loop ? lw_trips(costs, stretch->loop) : 1;
    return fmax(places, 1);
}

double lw_stage_count(lw_costs *costs, const lw_stages *stages)
{
    double count = 1;
    if (!stages || lw_typical_value(costs, stages->loops[0].loop, stages->count, &count))
        return fmax(count, 1);
    count = places_in_row(costs, stages);
    for (size_t i = 0; i < stages->rank; i++)
        count += stages->loops[i].delay * fmax(lw_trips(costs, stages->loops[i].loop) - 1, 0);
    return count;
}

double lw_points_in_wave(lw_costs *costs, const lw_stages *stages)
{
    double points = places_in_row(costs, stages);
    for (size_t i = 0; i < stages->rank; i++)
        points *= lw_trips(costs, stages->loops[i].loop);
    return fmax(points / lw_stage_count(costs, stages), 1);
}

lw_motion lw_motion_in_stage(lw_costs *costs, const lw_site *site, const lw_loop *loop,
                             const lw_stages *stages)
{
    lw_motion motion = lw_motion_along(costs, site, loop);
    for (size_t i = 0; stages && i < stages->rank; i++)
        LW_EACH(row_loop, stages->row_loops)
            if (stages->loops[i].loop == loop)
                motion.bytes += stages->loops[i].delay * lw_motion_along(costs, site, *row_loop).bytes;
    return motion;
}
