/* The records of each stage, laid out for an expert and for `loopwright dump`. */
#ifndef LW_UI_VIEWS_INTERNALS_H
#define LW_UI_VIEWS_INTERNALS_H

#include "advisors/plan.h"
#include "ui/views/page.h"

/* What a function may read, write and do, with all that it calls. */
void lw_describe_effects(lw_page *page, lw_program_facts *facts, const lw_function *function);
/* A loop's trip count, scalars, arrays and accesses. */
void lw_describe_model(lw_page *page, const lw_loop *loop);
/* A region's kernels, with their axes, and its guards. */
void lw_describe_region(lw_page *page, const lw_region *region);

/* The expert's view of one loop, under headings: its model, its access functions, its dependences with their
 * relations and vectors, and the cost model's terms. */
void lw_describe_internals(lw_page *page, const lw_plan *plan, const lw_loop *loop);

#endif
