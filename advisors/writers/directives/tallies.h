/* What data regions would gain around each statement, and what they must leave out. */
#ifndef LW_ADVISORS_WRITERS_DIRECTIVES_TALLIES_H
#define LW_ADVISORS_WRITERS_DIRECTIVES_TALLIES_H

#include "advisors/writers/directives/touches.h"

typedef struct {
    GHashTable *uses;    /* from an object to how often kernels use it, counted up to 2 */
    GHashTable *updates; /* likewise, how often all of it would surely be copied for host code */
    GHashTable *lost;
} lw_tally;

typedef struct {
    lw_offload *offload;
    lw_arena *arena;
    lw_program_facts *facts;
    GHashTable *wanted;   /* the objects that may be held at all */
    GHashTable *written;  /* by kernels */
    GHashTable *measured; /* named somewhere by the C library's size, which may exceed the text's */

    GHashTable *tallies, *touches; /* by statement; the second has each stretch's lw_host_sections */
} lw_holder;

lw_holder *lw_new_holder(lw_offload *offload);
/* Notes a section that may be longer than the text says, so that regions hold as much. */
void lw_note_length(lw_holder *h, const lw_section *section, const lw_objects *objects);
lw_tally lw_tally_of(lw_holder *h, const lw_stmts *run);
/* Adds the statements and the functions through which a run may come to `stmt`. */
void lw_mark_ways_to(lw_program_facts *facts, const lw_stmt *stmt, GHashTable *marked);
bool lw_launches(const lw_holder *h, const void *stmt_or_function);
/* Code that gets its updates all at once. A branch gets its own, so that output on every hundredth step
 * copies only then. */
bool lw_is_stretch(const lw_holder *h, const lw_stmt *stmt);
/* What any other statement consists of. */
lw_stmts lw_parts_of(lw_arena *arena, const lw_stmt *stmt);
lw_exprs lw_header_of(lw_arena *arena, const lw_stmt *stmt);
/* The host evaluates a construct's clauses and bounds, so it must not find old values there. */
void lw_lose_what_clauses_load(const lw_holder *h, const lw_construct *construct, GHashTable *lost);
void lw_add_set(GHashTable *into, GHashTable *from);

/* In holding.c. An object of the heap may stand for many blocks. */
bool lw_is_one_block(const lw_holder *h, const lw_object *object);
/* In prefixes.c. If only the start of one of a region's arrays need be sent, adds the lines that do so within
 * the region, and returns true. */
bool lw_send_prefix(const lw_holder *h, const lw_stmts *run, const lw_host_sections *handles,
                    const lw_host_section *list, lw_pragma_lines *lines);
/* In updates.c. */
void lw_write_updates(const lw_holder *h, const lw_stmt *stmt, GHashTable *held);

#endif
