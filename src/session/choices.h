/* The user's decisions on top of the advised plan. Each can be undone and redone. */
#ifndef LW_SESSION_CHOICES_H
#define LW_SESSION_CHOICES_H

#include "session/session.h"

typedef enum {
    LW_AS_ADVISED,
    LW_ACCEPTED, /* ported even if it is not expected to pay */
    LW_REJECTED, /* left on the host */
} lw_choice;

typedef struct lw_choices lw_choices;

/* They live as long as the session. */
lw_choices *lw_new_choices(const lw_session *session);

lw_choice lw_choice_on(const lw_choices *choices, const lw_loop *loop);
/* Fails, and changes nothing, if that would accept a loop that cannot be ported. */
bool lw_choose(lw_choices *choices, const lw_loop *loop, lw_choice choice, GError **error);

/* Each returns the loop whose choice it changed, or null if there was nothing to do. */
const lw_loop *lw_undo_choice(lw_choices *choices);
const lw_loop *lw_redo_choice(lw_choices *choices);

const lw_plan *lw_chosen_plan(const lw_choices *choices);
/* The options that give that plan. */
const lw_plan_options *lw_chosen_options(const lw_choices *choices);

#endif
