/* Nests that need another shape than a change of headers can give. shapes.c chooses it, and reshaping.c lays
 * the user's own statements out in it: first the axes' headers, and then the nest without them. */
#ifndef LW_ADVISORS_WRITERS_DIRECTIVES_SHAPES_H
#define LW_ADVISORS_WRITERS_DIRECTIVES_SHAPES_H

#include "advisors/writers/directives/offload.h"

/* An element that a variable stands in for while one thread runs a loop. A compiler leaves it in memory,
 * since on the device it cannot tell the arrays apart. */
typedef struct {
    const lw_loop *loop;
    const lw_expr *place;
    lw_exprs uses;
    bool needs_a_trip; /* without one it may not exist */
} lw_register;

typedef enum {
    LW_NO_BANDS,
    LW_BANDS_OF_SUMS,  /* a thread adds up several rows of a product, which share its loads */
    LW_BANDS_OF_TERMS, /* a thread adds up part of a column, and makes one atomic update */
} lw_banding;

typedef struct lw_shape {
    lw_loops lifted; /* every loop of every axis */
    LW_VEC(lw_register) registers;

    /* A band is a run of iterations of the first axis. Its thread runs `before`, then `step` for each trip of
     * the register's loop, and then `after`. The register's loop is null for terms. */
    lw_banding banding;
    int band;
    const char *first, *bound; /* of that axis, in the user's words */
    lw_register sum;
    lw_stmts before, after;
    const lw_stmt *step;
} lw_shape;

/* For axes that lie in no perfect nest. It fills in the construct's nest and its shape, or refuses. */
bool lw_lift_axes(lw_construct *construct, const lw_kernel *kernel);
/* Gives a construct that is otherwise complete the registers and the bands that would pay. */
void lw_improve_shape(lw_construct *construct);
bool lw_is_lifted(const lw_shape *shape, const lw_stmt *stmt);

/* The sentences that explain the shape, each after a space. */
const char *lw_shape_text(const lw_construct *construct);
/* Takes the user's nest out of its file. What is to stand in its place is added to the lines before it. */
void lw_reshape(lw_offload *offload, const lw_construct *construct, lw_pragma_lines *before);

#endif
