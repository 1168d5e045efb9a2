/* The ways in which people write an update that commutes with others: `s += x`, `m = fmax(m, x)`,
 * `if (x > m) { m = x; at = i; }`. Only the shape is judged here, not how else the target is used. */
#ifndef LW_ANALYSES_LOOPS_UPDATES_H
#define LW_ANALYSES_LOOPS_UPDATES_H

#include "analyses/loops/loops.h"

typedef struct lw_update_table lw_update_table;

typedef struct lw_update_form {
    /* NONE marks a near miss: it may well be a reduction, so it is no proof of a dependence. */
    lw_combine combine;
    const lw_expr *assignment;
    const lw_expr *old_value; /* see lw_update */
    bool is_tested;           /* it is an `if` around a plain assignment */
    bool cannot_be_atomic;
    const lw_expr *key; /* see lw_scalar */
    const lw_expr
        *opener; /* lets the first candidate in, as in `at < 0 || x > m` or `i == 0 || x > m`; or null */
    bool opener_is_sentinel; /* it reads nothing but what the update assigns */
    bool last_wins;
    lw_exprs nan_risks;       /* see lw_loop */
    lw_exprs companions;      /* the other assignments under that `if` */
    const lw_expr *candidate; /* of a tested extreme: what it is compared with */
    /* The opposite extreme in the `else` of that `if`. This is then an update only if lw_judge_rivals agrees.
     */
    const struct lw_update_form *rival;
} lw_update_form;

lw_update_table *lw_update_table_new(lw_arena *arena, const lw_program *program, lw_program_facts *whole);

/* Each looks for an update: in an expression whose value is dropped, and in an `if`. */
void lw_recognise_assignment(lw_update_table *table, const lw_expr *expr);
void lw_recognise_test(lw_update_table *table, const lw_stmt *stmt);

/* Marks the variables that a comparison or a negation reads, and that no update has claimed, as near misses.
 */
void lw_recognise_comparison(lw_update_table *table, const lw_expr *expr);

/* The update that a plain assignment is if `load`, in its right side, reads what it writes; or null. */
const lw_update_form *lw_update_through(lw_update_table *table, lw_arena *arena, const lw_expr *assignment,
                                        const lw_expr *load);

/* A variable whose updates pass through others, as in `t = s + x; s = t;`. */
typedef struct {
    lw_combine combine; /* NONE if the variable is used in any other way */
    lw_vars carriers;   /* the others */
    lw_exprs nodes;     /* all that read or write any of them */
    lw_exprs nan_risks;
} lw_relay;
/* Looks at the loop's own text only, once its updates have been recognised. */
lw_relay lw_find_relay(lw_update_table *table, const lw_stmt *loop, const lw_var *var);

/* The update found so far of which a node is the assignment, a companion, or a read of the old value. */
const lw_update_form *lw_update_at(const lw_update_table *table, const lw_expr *node);

/* The one statement within any braces, or else the block. It may be null. */
const lw_stmt *lw_unbraced(const lw_stmt *stmt);

/* The same for an `if`. */
const lw_update_form *lw_update_of_test(const lw_update_table *table, const lw_stmt *stmt);
/* Whether it concerns its target's value alone. */
bool lw_is_simple_update(const lw_update_form *form);
/* Whether two updates of one target may run in either order. Either may be null. */
bool lw_updates_commute(const lw_update_form *a, const lw_update_form *b);

#endif
