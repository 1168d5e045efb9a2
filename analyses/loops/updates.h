/* The ways in which people write an update that commutes with others: `s += x`, `m = fmax(m, x)`,
 * `if (x > m) { m = x; at = i; }`. Only the shape is judged here, not how else the target is used. */
#ifndef LW_ANALYSES_LOOPS_UPDATES_H
#define LW_ANALYSES_LOOPS_UPDATES_H

#include "analyses/loops/loops.h"

typedef struct lw_update_table lw_update_table;

typedef struct {
    /* NONE marks a near miss: it may well be a reduction, so it is no proof of a dependence. */
    lw_combine combine;
    const lw_expr *assignment;
    const lw_expr *old_value; /* see lw_update */
    bool is_tested;           /* it is an `if` around a plain assignment */
    bool cannot_be_atomic;
    const lw_expr *key; /* see lw_scalar */
    bool last_wins;
    lw_exprs companions; /* the other assignments under that `if` */
} lw_update_form;

lw_update_table *lw_update_table_new(lw_arena *arena, lw_program_facts *whole);

/* Each looks for an update: in an expression whose value is dropped, and in an `if`. */
void lw_recognise_assignment(lw_update_table *table, const lw_expr *expr);
void lw_recognise_test(lw_update_table *table, const lw_stmt *stmt);

/* The update found so far of which a node is the assignment, a companion, or a read of the old value. */
const lw_update_form *lw_update_at(const lw_update_table *table, const lw_expr *node);

/* Whether two updates of one target may run in either order. Either may be null. */
bool lw_updates_commute(const lw_update_form *a, const lw_update_form *b);

#endif
