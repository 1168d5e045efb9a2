/* A temporary folder in which loopwright builds and runs programs.
 *
 * While one is open, an interrupt or a request to end is passed on to the running program, whose step then
 * fails. When the workshop's arena is freed, the folder is removed and the signal takes its usual course. */
#ifndef LW_PROFILES_WORKSHOP_H
#define LW_PROFILES_WORKSHOP_H

#include "base/arena.h"

typedef struct _GResource GResource; /* GIO's header is slow to compile */

typedef struct {
    lw_arena *arena;
    const char *folder;
} lw_workshop;

lw_workshop *lw_open_workshop(lw_arena *arena, GError **error);
const char *lw_workshop_path(const lw_workshop *workshop, const char *name);
/* `name` is within the workshop. Its folders are made as needed. */
bool lw_workshop_write(const lw_workshop *workshop, const char *name, const char *bytes, size_t size,
                       GError **error);
/* Writes each file under /loopwright/NAME/ in `resource` into the workshop's folder NAME. */
bool lw_workshop_unpack(const lw_workshop *workshop, GResource *resource, const char *name, GError **error);

/* Runs a command in `folder`, or if that is null in ours. It shares our standard streams. Returns its exit
 * status, or -1 with an error if it could not start or was ended by a signal. */
int lw_run_aloud(const lw_workshop *workshop, const char *folder, const lw_strings *command, GError **error);
/* The same with no input. Returns all that it printed, or if it failed null, with that in the error. */
const char *lw_run_quietly(const lw_workshop *workshop, const char *folder, const lw_strings *command,
                           GError **error);

/* Appends words, up to a null. */
void lw_add_words(lw_arena *arena, lw_strings *command, ...) G_GNUC_NULL_TERMINATED;

#endif
