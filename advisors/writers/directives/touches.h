/* How host code reaches the arrays that a data region may hold. */
#ifndef LW_ADVISORS_WRITERS_DIRECTIVES_TOUCHES_H
#define LW_ADVISORS_WRITERS_DIRECTIVES_TOUCHES_H

#include "advisors/writers/directives/offload.h"

/* The pointers, as they stand before a run of statements, from which all of its accesses to `wanted` derive,
 * in the functions that it calls too. Objects that it frees, or reaches in another way, are added to `lost`.
 */
lw_exprs lw_roots_of(const lw_offload *offload, const lw_stmts *run, GHashTable *wanted, GHashTable *lost);

typedef struct {
    lw_section section;
    const lw_objects *objects;
    bool reads, writes; /* a write that may leave a byte alone reads too */
} lw_host_section;
typedef LW_VEC(lw_host_section) lw_host_sections;

/* Sections that cover all that a statement which launches nothing does to `wanted`, but for the objects that
 * are added to `lost`. */
lw_host_sections lw_sections_touched(const lw_offload *offload, const lw_stmt *stmt, GHashTable *wanted,
                                     GHashTable *lost);

/* Adds to `lost` the objects that a call may allocate. Their pointers mean nothing before it. */
void lw_lose_new_blocks(const lw_offload *offload, const lw_expr *call, const lw_stmt *at, GHashTable *wanted,
                        GHashTable *lost);

/* Whether control may enter the statement other than at its start, or leave it other than at its end. */
bool lw_has_jumps_across(const lw_stmt *stmt);
bool lw_has_way_in(const lw_stmt *stmt); /* the first of those */
void lw_add_objects(GHashTable *set, const lw_objects *objects);

#endif
