/* The actions that change the user's own files. Each shows the change, and asks, before it makes it. */
#ifndef LW_UI_SCREEN_APPLYING_H
#define LW_UI_SCREEN_APPLYING_H

#include "ui/screen/change.h"

/* Why the files cannot be decided on, edited or run as they are shown. */
extern const char lw_while_applied[];

void lw_offer_to_apply_port(lw_screen *screen);
void lw_offer_to_write_decisions(lw_screen *screen);
void lw_offer_to_revert(lw_screen *screen);

/* The two halves of a change that offers `changes`, which may be null after a failure. */
bool lw_prepare_offer(lw_engine *engine, lw_change *change, const lw_changes *changes, GError **error);
void lw_put_offer(lw_screen *screen, const lw_change *change);

#endif
