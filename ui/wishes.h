/* The options with which a command line chooses what is ported, on top of the stored decisions. */
#ifndef LW_UI_WISHES_H
#define LW_UI_WISHES_H

#include "ui/input.h"

typedef struct {
    gboolean all;
    char **chosen, **dropped, **settings;
} lw_wishes;

void lw_clear_wishes(lw_wishes *wishes);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(lw_wishes, lw_clear_wishes)

/* `entries`, and then the options that fill in `wishes`, for lw_parse_input. */
const GOptionEntry *lw_with_wish_options(lw_arena *arena, const GOptionEntry *entries, lw_wishes *wishes);
bool lw_has_wishes(const lw_wishes *wishes);
/* Fails if a loop that is named cannot be ported, or a setting is refused. */
const lw_plan *lw_wished_plan(const lw_session *session, const lw_wishes *wishes, GError **error);

#endif
