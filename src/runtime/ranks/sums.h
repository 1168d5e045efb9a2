/* Arrays that a shared loop only adds to, as in the assembly of finite elements. Each byte has one keeper:
 * the first rank that may touch it. Any other starts from zero there, and afterwards sends the keeper its
 * sum. */
#ifndef LW_RANKS_SUMS_H
#define LW_RANKS_SUMS_H

#include "run.h"
#include "sets.h"

/* Each has a set for every rank. */
typedef struct {
    const lw_data *data;
    lw_intervals *kept, *lent;
} lw_sum_shares;

/* Takes `touched`, which is from lw_zeroed and has room for two sets for every rank. */
lw_sum_shares lw_share_sums(const lw_data *data, lw_intervals *touched);
void lw_forget_sums(lw_sum_shares *shares);

void lw_start_sums(const lw_sum_shares *shares); /* once the rank has sent what it owned of the bytes */
void lw_finish_sums(const lw_sum_shares *shares);

#endif
