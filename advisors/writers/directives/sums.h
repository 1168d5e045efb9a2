/* Integer expressions as sums of products, so that sizes can be compared, divided and printed tidily. Their
 * arithmetic is that of long, and is taken not to overflow. Estimates are sums too, with factors that need
 * not be whole; those are neither divided nor printed here. */
#ifndef LW_ADVISORS_WRITERS_DIRECTIVES_SUMS_H
#define LW_ADVISORS_WRITERS_DIRECTIVES_SUMS_H

#include "ir/ir.h"

typedef struct {
    long double factor; /* which holds any long exactly */
    lw_exprs atoms;     /* what could not be taken apart; none in the constant term */
} lw_product;
typedef LW_VEC(lw_product) lw_sum; /* no two terms have the same atoms, and no factor is 0 */
typedef LW_VEC(lw_sum) lw_sums;

lw_sum lw_sum_of(lw_arena *arena, const lw_expr *expr);
lw_sum lw_constant_sum(lw_arena *arena, long double value);
lw_sum lw_add_sums(lw_arena *arena, lw_sum a, long double times, lw_sum b); /* a + times * b */
lw_sum lw_multiply_sums(lw_arena *arena, lw_sum a, lw_sum b);
/* `divisor` is one term. False if it does not divide every term. */
bool lw_divide_sum(lw_arena *arena, lw_sum sum, lw_sum divisor, lw_sum *quotient);
/* The same, but rounded down or up where it does not; `sum` must then not be negative. */
lw_sum lw_round_quotient(lw_arena *arena, lw_sum sum, lw_sum divisor, bool up);
lw_sum lw_replace_atom(lw_arena *arena, lw_sum sum, const lw_expr *atom, lw_sum value);

/* The sum in terms of `name`, whose value is `meaning`, as far as that can be done. */
lw_sum lw_express_in(lw_arena *arena, lw_sum sum, lw_sum meaning, const lw_expr *name);
/* The simplest sum that is positive just when this one is. */
lw_sum lw_in_lowest_terms(lw_arena *arena, lw_sum sum);

bool lw_same_sum(lw_arena *arena, lw_sum a, lw_sum b);
size_t lw_degree_of(lw_sum sum);
/* The terms that matter at large sizes: of (n - 2) * (n - 2), only n * n. */
lw_sum lw_leading_terms(lw_arena *arena, lw_sum sum);
/* Whether each term of `a` is outweighed by one of `b`, when every atom is at least 1. */
bool lw_never_exceeds(lw_arena *arena, lw_sum a, lw_sum b);
/* Whether `sum` is sure to be positive when all of `given` are. */
bool lw_is_positive(lw_arena *arena, lw_sum sum, const lw_sums *given);

/* C text. The second is the condition that the sum is positive, as "n > 2". */
const char *lw_sum_text(lw_arena *arena, lw_sum sum);
const char *lw_positive_text(lw_arena *arena, lw_sum sum);
/* Of an entry expression. Unlike lw_expr_text, it keeps the conversions that the value depends on. */
const char *lw_entry_text(lw_arena *arena, const lw_expr *expr);

#endif
