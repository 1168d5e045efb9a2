/* The scalars that a shared loop leaves behind. */
#ifndef LW_RANKS_RESULTS_H
#define LW_RANKS_RESULTS_H

#include "lw_ranks.h"

/* MPI's minimum and maximum say nothing of those. */
bool lw_holds_nan(const lw_cell *cell);
/* Leaves a sum's or a product's earlier value on the first rank only, so that it counts once. */
void lw_start_cell(lw_cell *cell, lw_combination how);
void lw_combine_cell(lw_cell *cell, lw_combination how);

#endif
