/* Building a copy of the user's program with probes in its loops. The copy is in a workshop, and the user's
 * files are not touched. */
#ifndef LW_SESSION_INSTRUMENT_H
#define LW_SESSION_INSTRUMENT_H

#include "profiles/checker.h"
#include "rewrite/edits.h"
#include "session/session.h"

typedef struct {
    const lw_session *session;
    const lw_workshop *workshop;
    const char
        *probe; /* of those in profiles/probes: NAME.h is included in each unit, and NAME.c is linked */
    lw_strings compile_flags, link_flags; /* they follow the user's */
    /* If not null, gives text that goes before a unit's own. */
    const char *(*prelude)(const lw_unit *unit, void *data);
    void *data;
    bool is_slow;      /* so its arguments are remembered apart from the usual ones */
    GHashTable *edits; /* from lw_file to lw_edits */
} lw_instrumented;

/* Whether a block can be put round a statement: no macro hides its ends, and nothing jumps into it. */
bool lw_can_enclose(const lw_stmt *stmt);
/* Puts it in a block that starts with `opening`. Enclose outer statements first. Lines keep their numbers. */
void lw_enclose(lw_instrumented *copy, const lw_stmt *stmt, const char *opening);
void lw_insert_after(lw_instrumented *copy, const lw_stmt *stmt, const char *text);

/* Builds the copy as the workshop's file "program", and runs it in a scratch copy of the working folder.
 * Returns the probe's report: a vector of fields for each line. */
typedef LW_VEC(char **) lw_probe_report;
bool lw_run_instrumented(const lw_instrumented *copy, lw_store *store, lw_run_options *options,
                         lw_probe_report *report, GError **error);

/* Whether a line of a report has this key, and this many fields after it. */
bool lw_report_line_is(char **line, const char *key, guint fields);

#endif
