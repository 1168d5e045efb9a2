/* What fusion has decided, before any statement is rewritten. */
#ifndef LW_ADVISORS_FUSION_GROUPS_H
#define LW_ADVISORS_FUSION_GROUPS_H

#include "advisors/fusion/fusion.h"

typedef struct lw_group lw_group;
typedef LW_VEC(lw_group *) lw_groups;

/* Loops that become one, or any other statement. */
struct lw_group {
    lw_stmts parts;
    lw_group *parent; /* null in the outermost block */
    lw_groups body;
    size_t rival; /* see lw_fused */
    const char *why_apart;
};

lw_groups lw_group_loops(lw_arena *arena, lw_program_facts *whole, const lw_stmts *statements,
                         const lw_fusion_options *options);

/* The pointer variable that a chain of subscripts starts from; null if the place is anything else. */
const lw_var *lw_subscripted_var(const lw_expr *place);

#endif
