/* A session: one program of the user's, taken through every stage from its files to a port. */
#ifndef LW_SESSION_SESSION_H
#define LW_SESSION_SESSION_H

#include "advisors/writers/port.h"
#include "base/progress.h"
#include "front/front.h"

/* What is known once a stage has run. LW_STAGE_PLAN is zero, so that a request runs them all by default. */
typedef enum { LW_STAGE_PLAN, LW_STAGE_IR, LW_STAGE_EFFECTS, LW_STAGE_LOOPS } lw_stage;

typedef struct lw_choices lw_choices;

/* What one session hands to the next: the parsed files, so that only those that changed are parsed again, and
 * any decisions that the store would not take. It is in memory, and must outlive its sessions. */
typedef struct lw_cache lw_cache;
lw_cache *lw_new_cache(lw_arena *arena);

typedef struct {
    lw_input input;
    const char *store;      /* read if it exists, and created by the first decision */
    const char *target;     /* null for the default */
    lw_strings assumed;     /* loops, as lw_find_loop takes them, that the user vouches for */
    lw_strings functions;   /* if there are any, the port is a library of these */
    bool trusts_directives; /* they vouch for the loops that their directives call independent too */
    bool ignores_decisions; /* none is read from the store, and none is saved there */
    bool reads_originals;   /* of files that hold an applied port, unless they were edited since */
    bool is_startup_paid;   /* plans and ports take the device to be running already, as in a long run */
    lw_stage last_stage;
    const struct lw_plugins *plugins; /* may be null */
    lw_cache *cache;                  /* may be null */
    lw_progress watcher;              /* if it cancels, lw_open_session fails */
} lw_request;

/* A field is null if the request stopped before its stage. */
typedef struct {
    lw_arena *arena;
    const lw_program *program;
    lw_program_facts *whole;
    const lw_loop_facts *loops;
    const struct lw_callables *callables; /* null unless the request has functions */
    const lw_target *target;
    const lw_machine *machine;       /* from the store; null if none was calibrated */
    const lw_measurements *measured; /* likewise */
    const lw_plan *advised;          /* what pays, with the user's assumptions and no other decision */
    lw_choices *choices;             /* see choices.h; lw_chosen_plan gives the plan to show and to port */
    const lw_request *request;
    const struct lw_plugin_findings *plugin_findings; /* null if there are no plug-ins */
    const char *store_trouble;                        /* why the store could not be read; null if it could */
    const char *applied_port; /* the folder of one that the files on disk hold; or null */
    bool has_originals;       /* the program is those files as they were before it */
} lw_session;

/* Errors in the user's files are in the program's errors, and do not fail it. The session lives in `arena`.
 */
lw_session *lw_open_session(lw_arena *arena, const lw_request *request, GError **error);

/* A copy of a file, with `text` in place of the bytes `replaces`. */
const lw_file *lw_edited_file(lw_arena *arena, lw_range replaces, const char *text, GError **error);
/* The program as it would be with that edit. It touches no file, and has none
 * of the user's decisions. It must not outlive `session`. */
lw_session *lw_session_with_edit(lw_arena *arena, const lw_session *session, lw_range replaces,
                                 const char *text, GError **error);

/* Another plan for the session's target. The options' `refusal` is ignored. */
const lw_plan *lw_session_plan(const lw_session *session, lw_plan_options options);
/* The port of a plan, in memory. lw_save_port writes it. */
const lw_port *lw_session_port(const lw_session *session, const lw_plan *plan, GError **error);

/* The loop with this id, or the outermost one that starts at FILE:LINE. FILE is any path to the file, or the
 * end of its path if no other file's ends so. */
const lw_loop *lw_find_loop(const lw_session *session, const char *place, GError **error);

#endif
