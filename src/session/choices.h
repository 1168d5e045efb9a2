/* The user's decisions on top of the advised plan, which lw_open_session reads from the store. Each is saved
 * in the store as it is made, and can be undone and redone, also by a later run. One whose loop has changed,
 * or that is no longer legal, is set aside: it is kept and not applied, and comes back if its loop does.
 * Directives in the source are decisions too, and hold against the store's.
 *
 * A change plans again, which takes long in a large program and grows the session's facts. So one thread at a
 * time may make a change, or put any other question to the session. */
#ifndef LW_SESSION_CHOICES_H
#define LW_SESSION_CHOICES_H

#include "session/session.h"

typedef enum {
    LW_AS_ADVISED,
    LW_ACCEPTED, /* ported even if it is not expected to pay */
    LW_REJECTED, /* left on the host */
} lw_choice;

/* ---- Reading. These do no work, and what they return never changes and lasts as long as the session. ----
 */

typedef enum { LW_WORD_ACCEPT, LW_WORD_REJECT, LW_WORD_ASSUME, LW_WORD_SET } lw_word_kind;

/* One thing that the user says of a loop. Only LW_WORD_SET has the setting's name and value. */
typedef struct {
    lw_word_kind kind;
    lw_setting setting;
} lw_word;

/* Whether the two cannot both hold. */
bool lw_words_clash(const lw_word *a, const lw_word *b);

typedef struct {
    const lw_loop *loop;   /* null if it has changed or gone */
    const char *place;     /* the loop's id, or else where it was: "heat.c:31, in step" */
    const char *text;      /* "accepted", "rejected", "assumed independent", "block=128" */
    const char *why_aside; /* a phrase; null if it is applied */
    lw_word word;
    bool is_in_source; /* a directive states it, and the store may too */
} lw_stored_decision;
typedef LW_VEC(lw_stored_decision) lw_stored_decisions;

const lw_stored_decisions *lw_list_decisions(const lw_choices *choices); /* directives, then oldest first */
lw_choice lw_choice_on(const lw_choices *choices, const lw_loop *loop);
const lw_plan *lw_chosen_plan(const lw_choices *choices);
/* The options that give that plan. */
const lw_plan_options *lw_chosen_options(const lw_choices *choices);
/* What undoing and redoing would act on: "accept heat.c:31:5". Null if there is nothing. */
const char *lw_next_undo(const lw_choices *choices);
const char *lw_next_redo(const lw_choices *choices);
/* Sentences for the user: what is wrong with the store, and last, one for each decision that is set aside. */
const lw_strings *lw_choices_warnings(const lw_choices *choices);
/* The program holds an applied port. Decisions on the loops that it changed are set aside with no warning. */
bool lw_awaits_originals(const lw_choices *choices);
/* Why the store could not be read, which is among those too; null if it could. */
const char *lw_store_trouble(const lw_choices *choices);
/* Why some changes are not in the store; null if all are. They hold for this session, and for later ones that
 * have its lw_cache, and are saved with the next change that can be. */
const char *lw_unsaved_reason(const lw_choices *choices);

/* ---- Changing. Each is one step of the history. If one fails, nothing has changed. ---- */

/* Fails if that would accept a loop that cannot be ported. */
bool lw_choose(lw_choices *choices, const lw_loop *loop, lw_choice choice, GError **error);
/* The same for several loops at once. The others of `nest` are left as advised. */
bool lw_choose_in_nest(lw_choices *choices, const lw_loops *nest, const lw_loops *accepted,
                       const lw_loops *rejected, GError **error);
/* Gives the user's word that an unknown loop is independent, or takes it back. The loop's facts and the
 * session's `advised` change with it, so earlier plans must not be used again. */
bool lw_choose_assumption(lw_choices *choices, const lw_loop *loop, bool is_assumed, GError **error);
/* See advisors/settings.h. */
bool lw_decide_setting(lw_choices *choices, lw_setting setting, GError **error);
/* Takes back all decisions on a loop, or on the whole program if it is null. Fails if there are none. */
bool lw_clear_decisions(lw_choices *choices, const lw_loop *loop, GError **error);
/* The same for those that are set aside. */
bool lw_forget_set_aside(lw_choices *choices, GError **error);

/* Each does nothing if lw_next_undo, or lw_next_redo, is null. They return the step's loop; null if it has
 * several, or its loop is gone. */
const lw_loop *lw_undo_choice(lw_choices *choices);
const lw_loop *lw_redo_choice(lw_choices *choices);

/* Takes in what has been stored since the session opened: profiles, runs, a device, and the decisions of
 * other processes. Nothing is parsed again. The session's `advised` may change. */
void lw_refresh_choices(lw_choices *choices);

/* The plan for `wishes` from a command line, on top of the decisions. Where they clash, the wishes win. */
const lw_plan *lw_plan_with_wishes(const lw_choices *choices, const lw_plan_options *wishes);

#endif
