/* What the recognisers of updates share. */
#ifndef LW_ANALYSES_LOOPS_MATCHING_H
#define LW_ANALYSES_LOOPS_MATCHING_H

#include "analyses/loops/updates.h"

struct lw_update_table {
    lw_arena *arena;
    const lw_program *program;
    lw_program_facts *whole;
    GHashTable *forms; /* by node */
    GHashTable *seen;  /* expressions and statements */
    GHashTable *names; /* from a variable to whether only named choices use it */
};

/* An update being matched. */
typedef struct {
    lw_update_table *table;
    const lw_expr *target;
    lw_exprs old_values;
    lw_exprs nan_risks;
    bool has_names; /* the old value passes through a named choice */
} lw_match;

/* A comparison turned so that it reads `larger > smaller`, or `>=`. */
typedef struct {
    const lw_expr *larger, *smaller;
    bool or_equal;
} lw_ordering;

bool lw_read_ordering(const lw_expr *test, lw_ordering *found);
bool lw_has_no_effect(lw_update_table *table, const lw_expr *expr);
const lw_expr *lw_skip_widening(const lw_expr *expr);
/* Rounding to a narrower real, or cutting to an integer, also keeps the order of values. */
const lw_expr *lw_skip_monotone(const lw_expr *expr);

bool lw_is_old_value(const lw_match *m, const lw_expr *expr);
/* fmax and fmin, and the functions that people write in their place. */
typedef struct {
    lw_combine combine; /* NONE for any other function */
    size_t must_win;    /* the argument, from 1, that is the result only if a comparison holds; 0 if none */
} lw_selector;
lw_selector lw_selector_of(const lw_function *function);
/* Of a conditional such as `a > b ? a : b`; NONE for any other. */
lw_combine lw_extreme_of_choice(const lw_expr *choice);

/* The macros that do the same through two temporaries. */
typedef struct {
    const lw_var *names[2];
    const lw_expr *values[2];
    const lw_expr *choice;
    lw_selector selector;
} lw_named_choice;
bool lw_read_named_choice(lw_update_table *table, const lw_expr *expr, lw_named_choice *found);

/* Adds the expression to the match's old values, if it is one. */
bool lw_take_old_value(lw_match *m, const lw_expr *expr);
/* Adds all those within an expression. */
void lw_take_old_values(lw_match *m, const lw_expr *expr);
/* Whether `value` is the target combined with something else. If so, sets the form's combine. */
bool lw_match_value(lw_match *m, const lw_expr *value, lw_update_form *form);
/* Whether `value` is the target, a struct, with something added to each member. */
bool lw_match_member_sums(lw_match *m, const lw_expr *value);
/* Enters the form under its assignments and the match's old values. */
void lw_record_form(const lw_match *m, lw_update_form form);

#endif
