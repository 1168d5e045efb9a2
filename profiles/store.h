/* The store: a folder with one SQLite database of runs, profiles and devices, and the inputs of those runs.
 * Each change is one transaction, so a process that is killed leaves it as it was or as it was to be. */
#ifndef LW_PROFILES_STORE_H
#define LW_PROFILES_STORE_H

#include "base/arena.h"

typedef struct lw_store lw_store;

bool lw_store_exists(const char *folder);
/* The real path of the folder that holds the store. Paths in the store start there, so both can be moved. */
const char *lw_store_home(lw_arena *arena, const char *folder);
/* Creates the store if there is none, and brings an older one up to date. It is closed with the arena. */
lw_store *lw_open_store(lw_arena *arena, const char *folder, GError **error);

/* The same for one who only reads: no file is made or changed. If there is no store, it reads as empty. */
lw_store *lw_read_store(lw_arena *arena, const char *folder, GError **error);

/* How a program was run. */
typedef struct {
    lw_strings arguments;
    const char *input; /* a file that holds its standard input; null if it had none */
} lw_invocation;

/* `subject` names what was run: a port's folder, or a program's first file. False with no error if nothing is
 * remembered of it. */
bool lw_recall_invocation(lw_store *store, const char *subject, lw_invocation *invocation, GError **error);
/* The store takes a copy of the input. */
bool lw_remember_invocation(lw_store *store, const char *subject, const lw_invocation *invocation,
                            GError **error);

#endif
