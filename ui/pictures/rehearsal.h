/* Going through one iteration of a counted loop on paper, to see which elements it touches. What cannot be
 * worked out is left out or marked as unsure, so that all that a rehearsal reports is true. */
#ifndef LW_UI_PICTURES_REHEARSAL_H
#define LW_UI_PICTURES_REHEARSAL_H

#include "analyses/loops/loops.h"

/* A value to suppose for something that the loop does not change. */
typedef struct {
    const char *name; /* "n", "grid->rows" */
    int64_t value;
    bool is_used; /* set by a rehearsal that relied on it */
} lw_supposed;
typedef LW_VEC(lw_supposed) lw_suppositions;

typedef struct {
    lw_arena *arena;
    lw_program_facts *whole;
    const lw_loop *loop; /* it has `trips` */
    lw_suppositions supposed;
    lw_exprs watched; /* the places, or other expressions, to report on */
    /* Whether inner loops are followed through their first iterations. If not, their indices stay names. */
    bool unrolls;
} lw_rehearsal;

typedef struct {
    const lw_expr *watched;
    const lw_expr *value; /* for a place, the element: "x[3]". Null if it could not be worked out. */
    bool is_write;
    bool is_sure;   /* it happens, whatever the data */
    bool is_nested; /* in an inner loop */
} lw_sighting;

typedef struct {
    const char *label;             /* "i = 3"; null if the loop has no such iteration */
    bool has_number;               /* the index is a number, and no formula */
    LW_VEC(lw_sighting) sightings; /* in the order in which they happen */
} lw_rehearsed;

/* Iterations are counted from 0. A loop whose length is not known is taken to be long enough. */
lw_rehearsed lw_rehearse(lw_rehearsal *rehearsal, int64_t iteration);

#endif
