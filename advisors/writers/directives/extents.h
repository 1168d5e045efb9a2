/* How large the allocation is that a pointer starts, in terms of the variables that stand beside it. */
#ifndef LW_ADVISORS_WRITERS_DIRECTIVES_EXTENTS_H
#define LW_ADVISORS_WRITERS_DIRECTIVES_EXTENTS_H

#include "advisors/writers/directives/sums.h"
#include "analyses/program/program.h"

typedef struct {
    lw_sum bytes;
    bool may_be_null;
} lw_extent;

/* Follows the pointer back to its allocations, through assignments, callers and allocating functions. It
 * succeeds if they all have the same size, and that can be written just before `at`. */
bool lw_extent_of(lw_arena *arena, lw_program_facts *facts, const lw_expr *pointer, const lw_stmt *at,
                  lw_extent *extent);
/* Whether the pointer is null or starts a block of malloc's, whose size the C library can tell. */
bool lw_can_measure(lw_program_facts *facts, const lw_expr *pointer);
/* One term, or none if the size is not known. */
lw_sum lw_size_of_type(lw_arena *arena, const lw_type *type);

/* Whether the variable's name means it just before `at`; likewise for each variable of an expression. */
bool lw_is_visible(const lw_var *var, const lw_stmt *at);
bool lw_can_write_expr(const lw_expr *expr, const lw_stmt *at);
bool lw_mentions(const lw_expr *expr, const lw_var *var);
/* Whether the statement assigns or declares the variable, or takes its address. */
bool lw_may_assign(const lw_stmt *stmt, const lw_var *var);

#endif
