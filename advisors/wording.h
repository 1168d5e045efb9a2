/* Quantities, loops and layouts in words, as the planner's reasons and all the views give them. */
#ifndef LW_ADVISORS_WORDING_H
#define LW_ADVISORS_WORDING_H

#include "advisors/plan.h"

const char *lw_seconds_text(lw_arena *arena, double seconds); /* "3.1 ms" */
const char *lw_bytes_text(lw_arena *arena, double bytes);     /* "64 MB" */
const char *lw_count_text(lw_arena *arena, double count);     /* "1.2 million" */
const char *lw_index_name(const lw_loop *loop);
uint32_t lw_line_of(const lw_loop *loop);
const char *lw_counter_name(const lw_loop *loop); /* one word, even for a loop with no index */
const char *lw_layout_text(lw_arena *arena, const lw_kernel *kernel);  /* a phrase */
const char *lw_sharing_text(lw_arena *arena, const lw_kernel *kernel); /* among the host's threads */

#endif
