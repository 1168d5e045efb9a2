/* What is remembered of one user, in a store under $XDG_STATE_HOME/loopwright. Nothing here fails: where that
 * store cannot be used, what is set lasts as long as the arena. */
#ifndef LW_PROFILES_PREFERENCES_H
#define LW_PROFILES_PREFERENCES_H

#include "base/arena.h"

typedef struct lw_preferences lw_preferences;

/* Reads them all, and creates no file. */
lw_preferences *lw_load_preferences(lw_arena *arena);

/* Null if it is not set. The names in use are "tier", and those of lw_note_met. */
const char *lw_preference(const lw_preferences *preferences, const char *name);
/* Saves it at once. A null value unsets it. */
void lw_set_preference(lw_preferences *preferences, const char *name, const char *value);

/* `kind` is "lesson" or "step". */
bool lw_has_met(const lw_preferences *preferences, const char *kind, const char *id);
void lw_note_met(lw_preferences *preferences, const char *kind, const char *id);
void lw_forget_met(lw_preferences *preferences, const char *kind);

/* Why the last change was not saved; null if it was. */
const char *lw_preferences_trouble(const lw_preferences *preferences);

#endif
