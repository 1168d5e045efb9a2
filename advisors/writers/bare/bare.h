/* Bare kernels, which have no launcher and no host program around them: their caller compiles the text while
 * it runs, keeps the arrays, and passes the arguments that are listed here.
 *
 * Each subscript of a variable-length array has a stride of its own among the arguments. So what is proven of
 * `double (*a)[m][n]` serves for any strides at which no two of its elements meet. */
#ifndef LW_ADVISORS_WRITERS_BARE_BARE_H
#define LW_ADVISORS_WRITERS_BARE_BARE_H

#include "advisors/plan.h"

typedef enum {
    LW_BARE_VALUE,    /* the variable's, from before the loop */
    LW_BARE_STRIDE,   /* of the pointer's subscript `depth`, in its innermost elements */
    LW_BARE_RESULT,   /* the address at which its value is left */
    LW_BARE_PARTIALS, /* an lw_partials */
} lw_bare_role;

typedef struct {
    lw_bare_role role;
    const lw_var *var;
    int depth;
} lw_bare_parameter;

/* Its variable is null if none of the loop's pointers has that `variable_length`. */
lw_bare_parameter lw_bare_stride(const lw_loop *loop, const lw_expr *length);

typedef struct {
    const char *refusal; /* if not null, the rest is worthless */
    const char *text;
    const char *why; /* a sentence on how its iterations are dealt out */
    LW_VEC(lw_bare_parameter) parameters;
    /* The variables that hold the trips of each axis, and then of the loop that a team shares. */
    const lw_var *trips[LW_MAX_AXES], *team_trips;

    const lw_kernel *plan; /* in CUDA */
    bool takes_points;     /* likewise; see lw_points.cuh */
    int strip_axis;        /* if it has strips */
    bool has_deep_strips;

    bool is_divisible; /* on threads: whether parts of its loop may run side by side */
} lw_bare_kernel;

/* The switches that keep a plan for `loop` to what a bare CUDA kernel can do. */
lw_settings lw_bare_settings(lw_arena *arena, const lw_loop *loop);
/* The veto for such a plan. */
const char *lw_bare_refusal(lw_arena *arena, const lw_plan *plan, const lw_region *region);
/* Defines the kernel `name`, for a file that includes the runtime's headers. */
lw_bare_kernel lw_write_bare_cuda(lw_arena *arena, const lw_plan *plan, const lw_region *region,
                                  const char *name);

/* C for any counted loop of a plan for threads. The file must define lw_word, which has 8 bytes, and
 * LW_AS(type, word), which is the place of that type within one.
 *
 *     void name(const lw_word *arguments, long first, long end, lw_word *results)
 *
 * runs some of the iterations, and leaves a word for each LW_BARE_RESULT. Then
 *
 *     void name_end(const lw_word *arguments, const lw_word *results, long parts)
 *
 * combines those of all parts, if there are any. They lie one after another in the order of their iterations.
 * A loop that `runs_once` is written as its first iteration, which compiles far more quickly. */
lw_bare_kernel lw_write_bare_c(lw_arena *arena, const lw_plan *plan, const lw_loop *loop, bool runs_once,
                               const char *name);

#endif
