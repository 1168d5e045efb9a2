/* Cutting a nest's iterations into a box for each rank. */
#ifndef LW_RANKS_BOXES_H
#define LW_RANKS_BOXES_H

#include "lw_ranks.h"

typedef struct {
    long extents[LW_AXES];
    int parts[LW_AXES]; /* their product is the number of ranks */
} lw_cuts;

lw_cuts lw_choose_cuts(const long extents[LW_AXES], bool evenly);
lw_box lw_box_of(const lw_cuts *cuts, int rank);
bool lw_is_empty_box(const lw_box *box);

/* The box less `margin` iterations at each side that may face another rank. False if little would be left. */
bool lw_find_interior(const lw_cuts *cuts, const lw_box *box, long margin, lw_box *interior);
/* Puts the rest of the box in up to LW_MOST_FACES boxes, and returns their number. */
enum { LW_MOST_FACES = 2 * LW_AXES };
int lw_find_faces(lw_box box, const lw_box *interior, lw_box *faces);

#endif
