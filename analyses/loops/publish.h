/* A nest's model is some ten times the size of the facts drawn from it. So the facts are copied out to last,
 * and only the models used most lately are kept; another is built again when it is asked for. */
#ifndef LW_ANALYSES_LOOPS_PUBLISH_H
#define LW_ANALYSES_LOOPS_PUBLISH_H

#include "analyses/loops/model.h"
#include "analyses/loops/nests.h"

typedef struct {
    const lw_stmt *loop; /* null for the root */
    const lw_expr *most; /* see lw_most_trips */
    bool is_uniform, is_exact;
} lw_trip_bound;

/* How to build a loop's model, and the model while it is kept. */
struct lw_recipe {
    lw_loop_facts *facts;
    const lw_stmt *stmt;
    const lw_loop *whole_loop; /* of which this is a piece; or null */
    bool trusts_subscripts;
    const lw_var *counter;
    lw_slicing slicing;
    lw_loops pieces, slices;
    lw_nest *nest;
    /* What every plan asks of every counted loop, answered while the first model was at hand. */
    LW_VEC(lw_trip_bound) bounds;
    LW_VEC(lw_stride) strides; /* of each access, along the loop itself */
};

/* In nests.c. Fills in those answers. */
void lw_answer_in_advance(const lw_nest *nest);

/* ---- publish.c ---- */

/* Copies into the facts' arena. Equal expressions share their nodes. */
const lw_expr *lw_lasting_expr(lw_loop_facts *facts, const lw_expr *expr);
lw_loop *lw_lasting_loop(const lw_nest *nest);
/* The array of `loop` that a memory of its model is; null if it has none. */
const lw_array *lw_lasting_array(const lw_nest *nest, const lw_loop *loop, const lw_memory *memory);
/* Appends those of a model's guards that `to` lacks, as guards on the arrays of `loop`. */
void lw_add_lasting_guards(const lw_nest *nest, const lw_loop *loop, const lw_guards *guards, lw_guards *to);

/* ---- models.c ---- */

/* The facts of a loop statement, or of a piece of `whole_loop`. Its id and its family are left unset. */
lw_loop *lw_judge_loop(lw_loop_facts *facts, const lw_stmt *stmt, const lw_loop *whole_loop,
                       bool trusts_subscripts);
lw_loop *lw_judge_slice(const lw_loop *whole_loop, lw_slicing slicing); /* likewise */
/* The model of a counted loop. It stays valid while a few hundred others are used. The solver gets a new
 * budget for the questions that follow. */
lw_nest *lw_nest_of(const lw_loop *loop);
/* The context of a loop, which lasts as long as `holder`; null if nothing is known. */
const lw_context *lw_context_of(lw_loop_facts *facts, lw_arena *holder, const lw_stmt *loop);
/* For the end of the facts' life: the recipes may be gone already. */
void lw_drop_models(lw_loop_facts *facts);

#endif
