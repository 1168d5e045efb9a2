/* How the levels of a nest's model are spoken of, for the parts of relations.h. */
#ifndef LW_ANALYSES_DISTANCES_COORDINATES_H
#define LW_ANALYSES_DISTANCES_COORDINATES_H

#include "analyses/loops/model.h"

typedef struct {
    const lw_level *level;
    const char *name;
    const lw_term *value; /* in terms of the counters */
    int64_t step;         /* from one iteration to the next; never 0 */
} lw_coordinate;
typedef LW_VEC(lw_coordinate) lw_coordinates;

/* Null if the analysis stopped early, at an exit, a side effect or something that it did not understand. */
lw_nest *lw_whole_model_of(const lw_loop *loop);

/* Of a level and of those around it, the outermost first. */
lw_coordinates lw_coordinates_of(lw_arena *arena, const lw_level *level);

#endif
