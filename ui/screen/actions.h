/* What the user can do. One table drives the keys, the `:` commands, the tabs, the menu of views, the key bar
 * and the help. */
#ifndef LW_UI_SCREEN_ACTIONS_H
#define LW_UI_SCREEN_ACTIONS_H

#include "ui/screen/state.h"

enum {
    /* Where the key bar shows it. */
    LW_IN_LOOPS = 1 << LW_PANE_LOOPS,
    LW_IN_SOURCE = 1 << LW_PANE_SOURCE,
    LW_IN_DETAIL = 1 << LW_PANE_DETAIL,
    LW_IN_OVERLAY = 1 << LW_PANE_OVERLAY,
    LW_WHILE_BUSY = 1 << LW_PANE_COUNT,
    LW_PLAIN = LW_WHILE_BUSY << 1, /* a novice's key bar has only these */

    LW_EARLY = LW_PLAIN << 1, /* it is on before the first analysis ends */
    LW_TAB = LW_PLAIN << 2,   /* its view is one of the detail pane's */
    LW_SHY = LW_PLAIN << 3,   /* the key bar leaves it out while it is off */
    LW_UNAPPLIED =
        LW_PLAIN << 4, /* it is off while the files are shown as they were before an applied port */
};

typedef struct {
    const char *name; /* the command, and the word in the key bar; null in a row that heads a group */
    int keys[2];
    const char *help;
    unsigned flags;
    lw_tier tier; /* the lowest that has it */
    void (*run)(lw_screen *screen);
    const lw_view *view;                              /* which it opens, if it has no `run` */
    const lw_view *only_in;                           /* may be null */
    const char *(*obstacle)(const lw_screen *screen); /* why it is off, or null if it is on */
    const char *command; /* of the command line, that does the same; may be null */
} lw_action;

/* It ends with a row that has no help. */
extern const lw_action lw_actions[];

/* Why the action is off, or null. */
const char *lw_why_off(const lw_screen *screen, const lw_action *action);
/* Runs the action of that name, or says why not. */
void lw_run_command(lw_screen *screen, const char *text);
void lw_handle_event(lw_screen *screen, lw_event event);

#endif
