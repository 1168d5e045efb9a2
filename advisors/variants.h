/* The other legal ways to run a plan's regions that are worth timing. They come from the knobs of settings.h,
 * so whatever an expert may set is tried. */
#ifndef LW_ADVISORS_VARIANTS_H
#define LW_ADVISORS_VARIANTS_H

#include "advisors/settings.h"

typedef struct {
    lw_settings settings; /* of one loop, on top of the plan's */
    const char *meaning;  /* a phrase */
    /* It differs only in its blocks from the last before it that is not so, or else from the plan. */
    bool is_block;
    const lw_plan *plan; /* which has the same regions */
} lw_plan_variant;
typedef LW_VEC(lw_plan_variant) lw_plan_variants;

/* At most `most`, the likeliest first. Each costs a plan, which must not outlive `plan`. */
lw_plan_variants lw_variants_of(lw_arena *arena, const lw_plan *plan, const lw_loop *loop, size_t most);

#endif
