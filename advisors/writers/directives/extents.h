/* How large the allocation is that a pointer starts, in terms of the variables that stand beside it. */
#ifndef LW_ADVISORS_WRITERS_DIRECTIVES_EXTENTS_H
#define LW_ADVISORS_WRITERS_DIRECTIVES_EXTENTS_H

#include "advisors/writers/directives/scopes.h"
#include "advisors/writers/directives/sums.h"

typedef struct {
    lw_sum bytes;
    lw_sum spelling; /* the same, as the user would write it: with macros, and in the fewest terms */
    bool may_be_null;
} lw_extent;

/* Follows the pointer back to its allocations, through assignments, callers and allocating functions. It
 * succeeds if they all have the same size, and that can be written just before `at`. */
bool lw_extent_of(lw_arena *arena, const lw_plan *plan, const lw_expr *pointer, const lw_stmt *at,
                  lw_extent *extent);
/* Whether the pointer is null or starts a block of malloc's, whose size the C library can tell. */
bool lw_can_measure(lw_program_facts *facts, const lw_expr *pointer);
/* The statement whose call makes an object of the heap; null if that goes through a pointer. */
const lw_stmt *lw_allocating_statement(lw_program_facts *facts, const lw_object *object);
/* One term, or none if the size is not known. */
lw_sum lw_size_of_type(lw_arena *arena, const lw_type *type);

bool lw_can_write_sum(lw_sum sum, const lw_stmt *at);

#endif
