/* The algebra of a statement that adds products to a real: `s += alpha * a * b - c * d / n`. Nothing here
 * knows addresses. */
#ifndef LW_ANALYSES_PRODUCTS_ACCUMULATION_H
#define LW_ANALYSES_PRODUCTS_ACCUMULATION_H

#include "analyses/products/products.h"

typedef LW_VEC(lw_scale) lw_factors;

/* What is added, as the factors that it comes to once the loop's temporaries are replaced by their values. */
typedef struct {
    const lw_expr *node;
    lw_factors factors;
    bool is_negated;
} lw_addend;

typedef struct {
    const lw_stmt *stmt;
    const lw_expr *target;
    LW_VEC(lw_addend) addends; /* each has two factors or more */
    bool subtracts;            /* any of them */
} lw_accumulation;

/* Reads a statement of the counted loop `loop`. False if it is anything else. */
bool lw_read_accumulation(lw_arena *arena, const lw_loop *loop, const lw_stmt *stmt, lw_accumulation *result);
/* If a function does nothing but start a variable at 0, run a loop and return the variable: the loop, and in
 * `*total` the variable. Otherwise null. */
const lw_stmt *lw_summing_loop_of(const lw_function *function, const lw_var **total);
/* The place whose value a factor is, also through a function that only fetches it; or null. */
const lw_expr *lw_place_of_factor(const lw_expr *factor);
/* Whether the loop declares or assigns the variable. */
bool lw_is_set_within(const lw_loop *loop, const lw_var *var);

#endif
