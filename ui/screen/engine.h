/* What the worker holds: the session, and what has been worked out from it. Only tasks may call these. */
#ifndef LW_UI_SCREEN_ENGINE_H
#define LW_UI_SCREEN_ENGINE_H

#include "profiles/preferences.h"
#include "session/changes.h"
#include "session/history.h"
#include "ui/screen/snapshot.h"
#include "ui/screen/worker.h"

#include <stdatomic.h>

/* How far the analysis has come. This is the one part that the screen's thread may touch. */
typedef struct {
    const char *_Atomic activity; /* a string literal; null while there is no analysis */
    atomic_size_t done, total;
    atomic_bool is_cancelled;
} lw_gauge;

struct lw_engine {
    lw_arena *arena; /* holds the engine, and lasts from one analysis to the next */
    lw_request request;
    lw_preferences *preferences;
    lw_gauge gauge;

    lw_session *session; /* null until an analysis has succeeded */
    const char *source_hash;
    guint64 stamp; /* of the files, when they were read */
    lw_listings *listings;
    const lw_port *port;
    const lw_changes *offered; /* to the user, who has not answered yet */
};

lw_engine *lw_new_engine(const lw_request *request);
void lw_free_engine(lw_engine *engine);

/* Reads and analyses the files as they are now. If that fails or is cancelled, the session before stays. */
bool lw_analyse(lw_engine *engine, GError **error);
/* Likewise, for another target, which stays only if the analysis succeeds. */
bool lw_analyse_for(lw_engine *engine, const char *target, GError **error);
/* Whether one of the files has been written since it was read. */
bool lw_files_have_changed(const lw_engine *engine);
/* To be called after each change to the session or its plan. */
lw_snapshot *lw_publish(lw_engine *engine);

const lw_plan *lw_engine_plan(const lw_engine *engine);
/* The port of that plan. Fails if the plan has no loop. */
const lw_port *lw_engine_port(lw_engine *engine, GError **error);

#endif
