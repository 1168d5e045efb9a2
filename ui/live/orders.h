/* What the user can tell a live session to do, and what it says back. The screen and the dialogue share
 * these. */
#ifndef LW_UI_LIVE_ORDERS_H
#define LW_UI_LIVE_ORDERS_H

#include "ui/command.h"
#include "ui/live/live.h"
#include "ui/views/page.h"

#include <jansson.h>

/* One event, for people and for programs. */
typedef struct {
    lw_page page;
    json_t *record; /* docs/live.md gives the format */
} lw_reply;

typedef struct {
    lw_live *live;
    void (*tell)(void *self, const lw_reply *reply);
    /* Around the editor's run; may be null. */
    void (*lend_terminal)(void *self, bool lends);
    void *self;
    int columns, rows; /* that a heat map may take */
    bool is_over;
    lw_exit status;
} lw_desk;

/* Does what a line says. False if that was refused, which has then been told. */
bool lw_obey(lw_desk *desk, const char *line);
/* Tries the draft if it has been saved since the last attempt. False if it has not. */
bool lw_try_saved(lw_desk *desk);
/* Tells where the program is held, and how attempt 0 went. */
void lw_tell_hold(lw_desk *desk);

/* ---- replies.c ---- */

/* The arena frees it. */
lw_reply lw_new_reply(lw_arena *arena, const char *event);
void lw_add_field(lw_reply *reply, const char *key, json_t *value);
void lw_warn_of_unchanged(lw_page *page, const lw_live *live);
void lw_describe_hold(lw_reply *reply, const lw_live *live);
void lw_describe_attempt(lw_reply *reply, const lw_live *live, const lw_attempt *attempt);
void lw_describe_attempts(lw_reply *reply, const lw_live *live);
void lw_describe_ending(lw_reply *reply, const lw_live *live);
void lw_describe_kernels(lw_reply *reply, const lw_live_kernels *kernels);

/* ---- arrays.c. `words` are the command's operands. ---- */

void lw_describe_arrays(lw_reply *reply, const lw_live *live);
bool lw_show_numbers(lw_reply *reply, lw_live *live, char **words, GError **error);
bool lw_show_heat_map(lw_reply *reply, const lw_desk *desk, char **words, GError **error);

/* ---- The two ways to hold a session. `request` has no kernel yet if the screen is to ask for one. ---- */

lw_exit lw_hold_dialogue(const lw_live_request *request, bool as_json, GError **error);
/* The terminal is open, and is closed. */
lw_exit lw_hold_on_screen(lw_live_request request, const lw_live_kernels *kernels, GError **error);

#endif
