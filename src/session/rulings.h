/* How the user's words are spelt in the store's entries, and how directives and entries make one list. */
#ifndef LW_SESSION_RULINGS_H
#define LW_SESSION_RULINGS_H

#include "session/choices.h"
#include "session/ledger.h"

extern const char lw_port_name[], lw_assume_name[], lw_assume_value[];
extern const char *const lw_port_values[]; /* by lw_choice */
const char *lw_entry_name_of(lw_arena *arena, lw_setting setting);

lw_word lw_word_in(const lw_ruling *ruling);
const char *lw_text_of_ruling(lw_arena *arena, const lw_ruling *ruling);
/* For a directive at `at`, which must outlive it. */
lw_ruling lw_ruling_for(lw_arena *arena, const lw_word *word, const lw_range *at);
lw_ruling *lw_ruling_on(const lw_rulings *rulings, const lw_loop *loop, const char *name); /* may be null */

/* A stored decision that a directive repeats is one with it, and one that it contradicts is set aside. */
lw_rulings lw_with_directives(lw_arena *arena, const lw_rulings *steered, const lw_rulings *stored);
const char *lw_overruled_by(lw_arena *arena, const lw_ruling *steered); /* a phrase */
/* Sets the entry's name and value from "rejected" or "NAME=VALUE". False for any other text,
 * and for the user's word on a guard, which needs a seal. */
bool lw_read_decision(lw_arena *arena, const char *text, lw_entry *entry);

#endif
