/* All that the screen knows. Actions change it, and layout.c draws it. */
#ifndef LW_UI_SCREEN_STATE_H
#define LW_UI_SCREEN_STATE_H

#include "ui/screen/job.h"
#include "ui/screen/loop_pane.h"
#include "ui/screen/pager.h"
#include "ui/screen/source_pane.h"
#include "ui/views/tier.h"

/* An overlay fills the terminal while it is open. */
typedef enum { LW_PANE_LOOPS, LW_PANE_SOURCE, LW_PANE_REASON, LW_PANE_OVERLAY, LW_PANE_COUNT } lw_pane;

typedef struct lw_screen lw_screen;

/* A question on the bottom line. Esc drops it. */
typedef struct {
    const char *label; /* null if none is being asked */
    void (*answer)(lw_screen *screen, const char *text);
    bool is_live; /* answered at each key, and with nothing on Esc */
    GString *text;
} lw_prompt;

struct lw_screen {
    lw_arena *arena; /* the session's */
    const lw_request *request;
    const lw_session *session;
    lw_choices *choices;
    lw_tier tier;

    lw_pane focus;               /* of the three that are under any overlay */
    lw_box boxes[LW_PANE_COUNT]; /* where each pane's contents were last drawn */
    lw_loop_pane loops;
    lw_source_pane source;
    lw_pager reason, overlay;
    struct {
        const lw_loop *loop;
        const lw_plan *plan;
        lw_tier tier;
    } described;         /* what `reason` holds */
    bool overlay_is_job; /* the overlay follows the job's output */
    lw_prompt prompt;
    const char *message; /* shown until the next key */
    lw_style message_style;

    const char *folder;    /* for the port; null until the user has named one */
    const char *arguments; /* for the user's program, as typed; null until then */
    lw_job job;
    bool is_done;
};

void lw_tell(lw_screen *screen, lw_style style, const char *format, ...) G_GNUC_PRINTF(3, 4);
void lw_ask(lw_screen *screen, lw_prompt prompt, const char *initial_text);

void lw_key_to_prompt(lw_screen *screen, int key);

/* Opens an empty overlay, in place of any that is open, and returns its page. */
lw_page *lw_open_overlay(lw_screen *screen, const char *title);
lw_pane lw_active_pane(const lw_screen *screen);
lw_scroll *lw_scroll_of(lw_screen *screen, lw_pane pane);

#endif
