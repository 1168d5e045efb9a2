/* One program's history of decisions: which of the store's histories it is, and what it comes to for the
 * loops that the program has now. A store that fails stops nothing: moves wait in memory until it takes them.
 */
#ifndef LW_SESSION_LEDGER_H
#define LW_SESSION_LEDGER_H

#include "session/fingerprints.h"

/* The moves that no store has taken. They may pass from one session to the next. */
typedef struct {
    lw_arena *arena;
    lw_moves moves;
    const char *reason;
} lw_backlog;

typedef struct {
    const lw_session *session;
    const char *store; /* its folder; null if nothing is to be read or saved */
    lw_backlog *backlog;
    const char *anchor; /* the file with main, from the folder that holds the store */
    const char *former; /* the anchor that the store still has, if the program has been moved */
    lw_loop_finder *finder;
    lw_arena *loaded;    /* holds `steps`, until the next reading or move */
    lw_steps steps;      /* the backlog's among them */
    const char *trouble; /* why the store could not be read; null if it could */
    const char *stray;   /* a sentence on decisions that may have been this program's; or null */
} lw_ledger;

/* It lives in the session's arena, and has been read. */
lw_ledger *lw_open_ledger(const lw_session *session, const char *store, lw_backlog *backlog);
/* Saves the backlog if it can, and reads the store again. */
void lw_sync_ledger(lw_ledger *ledger);
/* Makes the move, and syncs. */
void lw_record_move(lw_ledger *ledger, const lw_move *move);

/* The last word on one subject and name. */
typedef struct {
    lw_entry entry;
    const lw_loop *loop;       /* null if it is lost */
    const char *why_aside;     /* null if it is to be applied */
    const lw_range *directive; /* that states it; null if only the store does */
    bool is_stored;
} lw_ruling;
typedef LW_VEC(lw_ruling) lw_rulings;

/* What `steps` come to, oldest first, in the session's arena. */
lw_rulings lw_rulings_after(const lw_ledger *ledger, const lw_steps *steps);
/* An entry for a new step. A null value takes the decision back. */
lw_entry lw_new_entry(const lw_ledger *ledger, const lw_loop *loop, const char *name, const char *value);
/* The loop's id, or where it was. `loop` may be null. */
const char *lw_place_of_entry(const lw_ledger *ledger, const lw_entry *entry, const lw_loop *loop);

/* In choices.c. The session must have its `advised`. */
lw_choices *lw_open_choices(lw_session *session, lw_ledger *ledger);

#endif
