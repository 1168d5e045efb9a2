/* Short pieces of text about a loop, which every view words alike. */
#ifndef LW_UI_VIEWS_PHRASES_H
#define LW_UI_VIEWS_PHRASES_H

#include "analyses/loops/loops.h"

/* "heat.c:31:5" */
const char *lw_place_text(lw_arena *arena, lw_range range);
/* Where a reason points: its own place if that is in one of the user's files, or else the loop. */
lw_range lw_reason_place(const lw_loop *loop, const lw_reason *reason);
/* The loop's header as it is written, on one short line: "for (i = 0; i < n; i++)". */
const char *lw_loop_header(lw_arena *arena, const lw_loop *loop);
/* What a verdict means, in one plain sentence. */
const char *lw_verdict_meaning(lw_verdict verdict);
/* "i = 1 writes a[1], and then i = 2 reads it" */
const char *lw_witness_text(lw_arena *arena, const lw_witness *witness);

/* Whether one of the loop's reasons already spells the guard out. */
bool lw_reasons_name_guard(const lw_loop *loop, const lw_guard *guard);

/* The names of the scalars and scratch arrays of which each thread gets a copy. */
lw_strings lw_private_names(lw_arena *arena, const lw_loop *loop);

typedef struct {
    const char *name;
    lw_combine combine;
    bool is_atomic; /* an update of an array's elements, and not of one variable */
} lw_combined;
typedef LW_VEC(lw_combined) lw_combined_list;
/* What the iterations combine their results into. */
lw_combined_list lw_loop_reductions(lw_arena *arena, const lw_loop *loop);

#endif
