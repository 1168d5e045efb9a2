/* A chart with a row for each iteration and a column for each element, in which arrows join the iterations
 * that must keep their order. */
#ifndef LW_UI_PICTURES_GRID_H
#define LW_UI_PICTURES_GRID_H

#include "ui/pictures/rehearsal.h"
#include "ui/views/page.h"

typedef struct {
    lw_rehearsed iteration; /* each of its sightings has a value */
    bool follows_gap;       /* iterations are left out above it */
} lw_grid_row;
typedef LW_VEC(lw_grid_row) lw_grid_rows;

/* Draws the rows, or if they do not fit, fewer, but at least `fewest`. False if it can draw nothing. */
bool lw_draw_grid(lw_page *page, lw_grid_rows rows, size_t fewest, int width);

#endif
