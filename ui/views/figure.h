/* A number that knows how it was come by. Whatever is worked out from figures rests on the weakest of them,
 * so nothing passes for a measurement unless all that went into it was measured. */
#ifndef LW_UI_VIEWS_FIGURE_H
#define LW_UI_VIEWS_FIGURE_H

#include "advisors/estimates.h"

/* The weakest first. */
typedef enum {
    LW_BASIS_GUESSED, /* estimated, from sizes that are only assumed */
    LW_BASIS_ESTIMATED,
    LW_BASIS_OTHER_PORT, /* measured, but on a port that is not the one in hand */
    LW_BASIS_MEASURED,
} lw_basis;

typedef enum { LW_FIGURE_SECONDS, LW_FIGURE_SPEEDUP, LW_FIGURE_SHARE } lw_figure_kind;

typedef struct {
    double value;
    lw_figure_kind kind;
    lw_basis basis;
} lw_figure;

lw_figure lw_seconds(double value, lw_basis basis);
lw_figure lw_figure_sum(lw_figure a, lw_figure b);
/* a / b, or 0 if b is. */
lw_figure lw_figure_ratio(lw_figure a, lw_figure b, lw_figure_kind kind);

/* "3.1 ms" if it was measured, and "~3.1 ms" if not. */
const char *lw_figure_text(lw_arena *arena, lw_figure figure);
const char *lw_basis_name(lw_basis basis); /* "estimated" */

/* That of a time on the host whose sizes have this basis. */
lw_basis lw_basis_of_sizes(lw_size_basis sizes);

/* Whether the plan's measurements were made before an edit. */
bool lw_has_older_profile(const lw_plan *plan);
extern const char lw_older_profile_note[]; /* sentences that say so */

/* One loop's totals over a run of the program. */
typedef struct {
    lw_figure host, share;
    /* Zero unless it could be a region. If they were measured it was by CUPTI, on the device alone: the
     * host's time for launching, and for staging the copies, is in neither. */
    lw_figure kernels, transfers;
    lw_figure speedup;
} lw_loop_figures;

lw_loop_figures lw_figures_of(const lw_plan *plan, const lw_loop *loop);
/* The whole program's time as it is, and as the plan would make it. The latter is always an estimate. */
lw_figure lw_original_seconds(const lw_plan *plan);
lw_figure lw_ported_seconds(const lw_plan *plan);

#endif
