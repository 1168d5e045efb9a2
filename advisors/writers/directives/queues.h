/* OpenACC launches that do not wait for their kernels.
 *
 * A span is a host loop whose usual trip only launches kernels on data that a region around it holds. Those
 * join one queue, in order, and touch nothing of the host's. So the host must wait only at the span's end,
 * and before whatever within it uses the device in another way, reads a clock or may end the program. */
#ifndef LW_ADVISORS_WRITERS_DIRECTIVES_QUEUES_H
#define LW_ADVISORS_WRITERS_DIRECTIVES_QUEUES_H

#include "advisors/writers/directives/draft.h"
#include "advisors/writers/directives/tallies.h"

/* Whether the statement would make a span that pays, if `held` is held around it. */
bool lw_can_be_span(lw_holder *h, const lw_stmt *stmt, const lw_held *held);
/* Makes it one. Functions must be visited after their callers. */
void lw_write_span(lw_holder *h, const lw_stmt *loop, const lw_held *held);

/* Each adds a wait to `lines` if one is needed before the stretch, or the construct. The second returns
 * whether the launch is to join the queue instead. */
void lw_wait_for_stretch(const lw_holder *h, const lw_stmt *stmt, lw_pragma_lines *lines);
bool lw_queue_or_wait(const lw_draft *d, const lw_data_clauses *clauses, lw_pragma_lines *lines);

#endif
