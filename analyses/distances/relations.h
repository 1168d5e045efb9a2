/* A loop nest's accesses and dependences in full, for an expert to read. They are worked out when asked for,
 * from the model behind the verdict, and no verdict or port rests on them. Text is in the user's names. A
 * loop whose index has no fixed integer step is spoken of by the number of its iteration, from 0, as `i#`. */
#ifndef LW_ANALYSES_DISTANCES_RELATIONS_H
#define LW_ANALYSES_DISTANCES_RELATIONS_H

#include "analyses/loops/loops.h"

/* ---- access_functions.c ---- */

typedef struct {
    const lw_expr *place;
    bool is_read, is_written;
    const char
        *function; /* the place in terms of the indices, "u[n * i + j]"; null if the loop computes more */
    lw_strings indices; /* of the loops around it, the outermost first */
    /* For each, how far it moves as that index grows by one: a number of elements of its type, "n", or "row"
     * if it goes through another pointer, or "?" if the distance varies with the index or the data. */
    lw_strings strides;
} lw_access_function;
typedef LW_VEC(lw_access_function) lw_access_functions;

/* In the order of evaluation, through calls too. Accesses that are written alike and mean the same are one.
 */
lw_access_functions lw_access_functions_of(lw_arena *arena, const lw_loop *loop);

/* ---- relations.c ---- */

/* One loop's part in the vectors. Each flag is set if some pair of the relation may be so. */
typedef struct {
    const char *index;
    bool is_later, is_same, is_earlier; /* the sink's iteration, against the source's */
    bool has_distance;
    int64_t distance; /* the sink's index less the source's, if that is always the same */
} lw_vector_entry;

/* The pairs of iterations in which `source`, and later `sink`, touch one element. */
typedef struct {
    const lw_expr *source, *sink;
    bool is_flow, is_anti, is_output; /* several, if a place is both read and written */
    LW_VEC(lw_vector_entry) vector;   /* for the loops around both, the outermost first */
    size_t carrier;                   /* the first of them in which the two iterations differ */
    const char *relation;             /* in isl's notation; null if it is too intricate */
    const char *doubt;                /* why it may hold pairs that never meet; null if it is exact */
    bool is_reorderable;              /* both are updates that commute */
    bool is_privatised;               /* the array is a work array, of which each iteration can have a copy */
} lw_dependence;

typedef struct {
    LW_VEC(lw_dependence) list; /* those that outer loops carry come first */
    bool is_cut_short;          /* by the budget */
    bool is_partial;            /* the loop does something that the model does not hold */
    bool rests_on_rows; /* some relation holds more pairs if a subscript runs past the end of its row */
} lw_dependences;

/* Between accesses to one array, in different iterations of the loop or of a loop within it. Two names count
 * as one array if the code before the loop shows how far apart they point. That other names, or two rows of a
 * table, do not overlap is the guards' business. Scalars are left out. */
lw_dependences lw_dependences_of(lw_arena *arena, const lw_loop *loop);

#endif
