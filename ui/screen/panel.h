/* Views, and the panels that show them. A panel asks for its sheet again whenever the loop, the tier, its
 * width or the plan has changed, and goes on showing the one before until that comes. */
#ifndef LW_UI_SCREEN_PANEL_H
#define LW_UI_SCREEN_PANEL_H

#include "advisors/plan.h"
#include "ui/screen/pager.h"
#include "ui/screen/worker.h"
#include "ui/views/tier.h"

typedef struct lw_view lw_view;

typedef struct {
    lw_engine *engine;       /* null unless the view is written by the worker */
    const lw_plan *plan;     /* likewise */
    const lw_loop *loop;     /* the selected one; null likewise, and if there is none */
    const lw_screen *screen; /* null unless the view is written at once */
    const char *argument;    /* what the view was opened with; never null */
    const char *moves;       /* the keys so far of a view that zooms and pans; never null */
    const lw_view *view;
    lw_tier tier;
    int width;
} lw_query;

typedef enum {
    LW_OF_PROGRAM,
    LW_OF_LOOP,
    LW_OF_SCREEN, /* it needs no session, and is written at once */
} lw_subject;

struct lw_view {
    const char *name; /* for `:` */
    const char *title;
    lw_subject subject;
    void (*write)(lw_sheet *sheet, const lw_query *query);
    /* What Enter does with an item, and its word in the key bar; null if nothing. */
    void (*choose)(lw_screen *screen, const lw_item *item);
    const char *verb;
    bool is_prose; /* for a novice, its terms are explained */
};

/* All zeros is an empty one. */
typedef struct {
    const lw_view *view;
    char *argument, *moves;
    char *title;      /* null for the view's */
    lw_sheet *notice; /* in place of a view's sheet */
    lw_pager pager;

    char *topic, *shown; /* what the sheet is about, and all that it was written from */
    guint awaited;       /* the number of the request that is out, or 0 */
    gint64 stale_since;  /* 0 unless the sheet is about another topic than the one wanted */
} lw_panel;

void lw_clear_panel(lw_screen *screen, lw_panel *panel);
void lw_update_panel(lw_screen *screen, lw_panel *panel, int width);
/* Null if there is none, or if it is from a sheet that is about to be replaced by another topic's. */
const lw_item *lw_panel_item(const lw_panel *panel);

/* ---- Overlays: panels that fill the terminal, each over the one before ---- */

/* If the view is open already, what is over it is closed. `argument` may be null. */
lw_panel *lw_open_view(lw_screen *screen, const lw_view *view, const char *argument);
/* Takes the sheet. */
void lw_open_notice(lw_screen *screen, const char *title, lw_sheet *sheet);
void lw_close_overlay(lw_screen *screen);
void lw_close_overlays(lw_screen *screen);
/* Null if none is open. */
lw_panel *lw_top_overlay(const lw_screen *screen);

#endif
