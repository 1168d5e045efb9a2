/* What the user has decided, and what applying it would do to their files. */
#ifndef LW_UI_VIEWS_DECISIONS_H
#define LW_UI_VIEWS_DECISIONS_H

#include "session/changes.h"
#include "session/choices.h"
#include "ui/views/page.h"

/* A line for each decision, with the reason for any that is set aside, and then what can be undone and
 * redone. */
void lw_describe_decisions(lw_page *page, const lw_choices *choices);
/* What a command says before it acts on them: how many it applies, and the warnings. It may be nothing. */
void lw_describe_decisions_in_force(lw_page *page, const lw_choices *choices);

/* A line for each file that is to be, or has been, edited, added or removed. A port's own folder has one
 * line. */
void lw_describe_file_changes(lw_page *page, const lw_changes *changes);
/* The edits to the user's own files, as one unified diff in their own bytes. Null on failure. */
const char *lw_diff_of_changes(lw_arena *arena, const lw_changes *changes, GError **error);

/* Where it matters: that the files hold an applied port, and that the profile is from before an edit. */
void lw_describe_provenance(lw_page *page, const lw_session *session);

#endif
