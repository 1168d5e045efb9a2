/* Changing the user's own files. A change is first listed, so that the user can be asked. It is then made
 * whole or not at all, and the store keeps what it replaced, so that any later run can undo it. */
#ifndef LW_SESSION_CHANGES_H
#define LW_SESSION_CHANGES_H

#include "advisors/advice.h"
#include "session/session.h"

typedef struct {
    const char *path;           /* absolute */
    const char *shown;          /* as the user would write it */
    const char *before, *after; /* null where the file does not exist */
    size_t before_size, after_size;
    unsigned mode; /* the permissions that it is to have; 0 for those that it has, or the usual ones */
    bool is_users; /* one of the user's own sources, and not a file that a port adds */
} lw_file_change;

typedef struct {
    const char *title; /* "the rewrite `split-loop` of heat.c:20:5" */
    LW_VEC(lw_file_change) files;
    lw_strings notes;          /* for afterwards: how to build the changed tree */
    gint64 undoes;             /* the number of the stored change that this takes back, or 0 */
    const char *folder;        /* that a port adds, or null; undoing also removes what was built there */
    const lw_program *program; /* that they were worked out from; may be null */
} lw_changes;

/* These touch no file. */

lw_file_change lw_change_of_file(const lw_file *file, const char *text, size_t size);

/* The rewrite that a piece of advice offers at `place`, as a loop's id names one. It must have a replacement.
 */
const lw_changes *lw_changes_for_advice(const lw_session *session, const char *place, const lw_advice *advice,
                                        GError **error);
/* A port's edits made in the user's files, and the rest of it in a new folder beside them. */
const lw_changes *lw_changes_for_port(const lw_session *session, const lw_port *port, GError **error);
/* What takes back the latest change that was made through the store in `folder`. Fails if there is none, or
 * if one of its files has been edited since. */
const lw_changes *lw_changes_to_undo(lw_arena *arena, const char *folder, GError **error);
/* The same, but each file that has been edited is kept under another name. */
const lw_changes *lw_changes_to_force_undo(lw_arena *arena, const char *folder, GError **error);

/* Fails, and changes nothing, if a file is no longer as `before` has it, or cannot be written, or if the
 * store in `folder` cannot take the earlier bytes. Sessions on those files are then out of date. */
bool lw_make_changes(const lw_changes *changes, const char *folder, GError **error);

#endif
