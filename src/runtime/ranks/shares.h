/* Which rank holds what of an allocation. Every rank keeps the same books for all of them, so none ever has
 * to ask. A byte that no rank owns is valid on every host. */
#ifndef LW_RANKS_SHARES_H
#define LW_RANKS_SHARES_H

#include "allocations.h"
#include "sets.h"

typedef struct {
    lw_intervals owned;   /* it wrote these last, and the hosts have not had them since */
    lw_intervals present; /* valid on its device */
} lw_holding;

typedef struct lw_share {
    lw_interval window;  /* the part that this rank's mirror covers */
    size_t place_in_run; /* for runs.c */
    lw_holding ranks[];
} lw_share;

lw_share *lw_share_of(lw_allocation *allocation);
/* Makes this rank's mirror cover the range. That may move it. */
void lw_widen_window(lw_allocation *allocation, lw_interval range);
/* No rank's device has these bytes any more. */
void lw_drop_copies(lw_allocation *allocation, const lw_intervals *bytes);
void lw_note_writer(lw_allocation *allocation, int rank, const lw_intervals *bytes);

/* For lw_rank_hooks. */
void lw_leave_on_hosts(lw_allocation *allocation, lw_interval range);
void lw_gather(lw_allocation *allocation, lw_interval range, void *to);
void lw_copy_shares(lw_allocation *target, uintptr_t to, lw_allocation *source, lw_interval from);
void lw_fill_shares(lw_allocation *target, lw_interval range, int byte);
void lw_forget_share(lw_allocation *allocation);

#endif
