/* A change: a task that may alter the session or write a file, and that tells the user how it went. */
#ifndef LW_UI_SCREEN_CHANGE_H
#define LW_UI_SCREEN_CHANGE_H

#include "ui/screen/state.h"

typedef struct lw_change lw_change;

struct lw_change {
    const char *activity;
    /* On the worker. If it fails, the user is shown the error, and `then` is not called. */
    bool (*make)(lw_engine *engine, lw_change *change, GError **error);
    void (*then)(lw_screen *screen, const lw_change *change); /* on the screen's thread; may be null */
    const char *name, *value;                                 /* for those two; may be null */
    const lw_view *view;                                      /* likewise */
    bool needs_loop, alters_plan;
    bool is_dispensable;       /* it stores nothing, so leaving need not wait for it */
    const char *failure_title; /* if set, an error gets a page of its own */

    /* These are set before `make`. */
    lw_arena *arena;
    const lw_loop *loop; /* the one that was selected; may be null */
    lw_tier tier;

    /* `make` may set these. */
    const char *message;
    const lw_loop *subject; /* to select */
    bool has_changed_target;
    const char *notice_title;
    lw_sheet *notice; /* see lw_change_page */
};

/* It copies `name` and `value`. */
void lw_start_change(lw_screen *screen, lw_change change);
/* A page that is shown when the change is done. */
lw_page *lw_change_page(lw_change *change, const char *title);

#endif
