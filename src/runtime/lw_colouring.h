/* Colouring, as far as the host is concerned. lw_colours.cuh has the kernels' side and an example.
 *
 * No two iterations of one colour update the same element, so with a launch for each colour no update need be
 * atomic, and each element gets its terms in the same order on every run. */
#ifndef LW_COLOURING_H
#define LW_COLOURING_H

#include "lw_launch.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    int has_changed, most_updates;
} lw_dry_findings;

/* One launch. */
typedef struct {
    lw_geometry geometry;
    long count;
    const int *iterations; /* null for all, in order */

    /* In a dry run, each iteration notes the addresses of its updates in a row of the table. Otherwise null.
     */
    const void **table;
    int *lengths, width;
    lw_dry_findings *findings;
} lw_turn_plan;

/* Make it static, and leave it zero. */
typedef struct {
    struct lw_colouring_state *state;
} lw_colouring;

/* These come after lw_ready. The second is false when every iteration has run. */
void lw_begin_turns(lw_colouring *colouring, long trips, lw_geometry geometry);
bool lw_next_turn(lw_colouring *colouring, lw_turn_plan *turn);

#ifdef __cplusplus
}
#endif

#endif
