/* Says where an access goes in terms that hold at the start of the stretch of code around it, which may be
 * some loops and calls away. Nothing that comes back reads memory that the original would not have read, that
 * the stretch may change, or that the device may own. */
#ifndef LW_ADVISORS_RESIDENCY_ADDRESSES_H
#define LW_ADVISORS_RESIDENCY_ADDRESSES_H

#include "advisors/residency/keeper.h"

/* One call that the stretch makes, or with no caller the stretch itself. */
typedef struct lw_frame {
    const struct lw_frame *caller;
    const lw_function *function;
    GHashTable *bindings; /* from variables that are set only once to how */
} lw_frame;

/* A loop around the access. Unless `index` is null, it counts by one from `first` while `test` holds. */
typedef struct {
    const lw_frame *frame;
    const lw_var *index;
    const lw_expr *first;
    const char *test, *trips;
    size_t guard; /* how many loops around it must run for those to be safe to evaluate */
} lw_host_loop;

typedef struct {
    lw_keeper *keeper;
    const lw_function *function;
    const lw_effects *effects; /* of the stretch */
    GHashTable *changing;      /* the variables that it assigns or declares, and its declarations */
    lw_strings valid;          /* pointers that it is sure to dereference */

    /* At the access: */
    const lw_frame *frame;
    LW_VEC(lw_host_loop) loops;
    bool is_sure; /* it happens whenever each of those loops runs at all */
} lw_viewpoint;

void lw_start_viewpoint(lw_viewpoint *view, lw_keeper *keeper, lw_stretch stretch);
lw_frame *lw_new_frame(lw_viewpoint *view, const lw_function *function);
/* Notes that a variable of `frame` gets a value that is computed in the frame in hand. */
void lw_bind(lw_viewpoint *view, const lw_frame *frame, const lw_var *var, const lw_expr *value);
/* For a `for` whose first clause has just run. */
lw_host_loop lw_count_host_loop(lw_viewpoint *view, const lw_stmt *loop);
void lw_note_access(lw_viewpoint *view, const lw_expr *place);

/* Each fills in the need's hook and allocation as finely as it can. The hook comes as an overwrite if the
 * access is one, and stays so only if it is sure to cover the whole range. */
void lw_locate_place(lw_viewpoint *view, const lw_expr *place, lw_need *need);
/* The length is `size` times `count`. Either may be null: the first if the length is not known. */
void lw_locate_buffer(lw_viewpoint *view, const lw_expr *pointer, const lw_expr *size, const lw_expr *count,
                      lw_need *need);

#endif
