/* Fusion: loops that go over the same values become one, and an array that then only carries a value from one
 * statement to another within an iteration becomes a scalar. Whether that is legal is asked here alone, for
 * the advice on C and for batches of array operations. */
#ifndef LW_ADVISORS_FUSION_FUSION_H
#define LW_ADVISORS_FUSION_FUSION_H

#include "analyses/distances/distances.h"

/* ---- Two loops ---- */

typedef struct {
    const lw_plain_loop *joined; /* null if their headers or their effects forbid it */
    bool is_legal;
    const lw_reference *head,
        *tail;                    /* if it is not: one in each loop that may meet in different iterations */
    const char *proviso;          /* what it rests on that is not proven; see lw_meeting */
    const lw_reference *unproven; /* then, the second loop's reference that needs it */
    const lw_expr *shared;        /* a place that both use in the same iteration; may be null */
} lw_fusibility;

/* If the loops meet only within an iteration, the fused one is as independent as they are. */
lw_fusibility lw_fusibility_of(const lw_plain_loop *first, const lw_plain_loop *second);

/* ---- A block ---- */

typedef struct {
    lw_vars temporaries; /* pointers to memory that nothing else reaches, and that is not needed afterwards */
    lw_stmts alone;      /* loops that must stay as they are */
    size_t most_loops;   /* in one */
    double (*trips)(const lw_expr *bound, void *data); /* an estimate, which only orders the choices */
    void *data;
} lw_fusion_options;

typedef struct {
    const lw_stmt *stmt; /* new, and not linked */
    lw_stmts parts;      /* what it was made of: loops, or one other statement */
    /* Of a loop but the first: the earlier one that came nearest to joining it, and what kept them apart. */
    size_t rival;
    const char *why_apart;
} lw_fused;

typedef LW_VEC(lw_fused) lw_fusion; /* in an order in which they may run */

/* Fuses the loops among some statements of one block, and then those within them. The heaviest flows of data
 * are served first, and statements change places as far as their dependences allow. The statements must be
 * plain in the sense of distances.h, with each loop's index declared in its header. Nothing is taken on
 * trust: a proviso counts as an obstacle. */
lw_fusion lw_fuse(lw_arena *arena, lw_program_facts *whole, const lw_stmts *statements,
                  const lw_fusion_options *options);

#endif
