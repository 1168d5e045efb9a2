/* Deep copies, for the arrays that no data clause can name: rows behind a table, and what pointers in structs
 * lead to. The port gets files/lw_deep_copy.h, which moves them. rows.c reads a loop's needs, and groups.c
 * keeps the data on the device between loops. */
#ifndef LW_ADVISORS_WRITERS_DIRECTIVES_DEEP_H
#define LW_ADVISORS_WRITERS_DIRECTIVES_DEEP_H

#include "advisors/writers/directives/draft.h"
#include "advisors/writers/directives/tallies.h"

/* ---- rows.c ---- */

/* Finds the loop's arrays that need a deep copy, with those that may share memory with them or with the
 * objects in `also`, which may be null. */
void lw_choose_deep_arrays(lw_construct *construct, GHashTable *also);
bool lw_is_deep(const lw_construct *construct, const lw_array *array);
/* Completes the datum of such an array, or refuses. */
bool lw_read_deep_datum(lw_construct *construct, lw_datum *datum);
/* Declares the construct's paths, and returns whether it had any to declare. They are worked out, and then
 * sent, only if the condition is null or holds. */
bool lw_declare_paths(lw_draft *d, const char *condition);
void lw_attach_paths(lw_draft *d, const char *condition);
/* Adds to the bytes that the construct copies, as far as its bounds tell them. */
void lw_count_row_copies(lw_draft *d, const lw_datum *datum);
const char *lw_rows_test(const lw_draft *d, const lw_guard *guard);

/* ---- groups.c ---- */

/* Objects that move together. */
typedef struct lw_deep_group {
    int number;
    GHashTable *objects;
    GHashTable *users; /* the statements and the functions that may reach a loop which sends it */
    bool has_rows;     /* and not only single pointers */
    bool is_held;      /* it stays on the device after a loop */
} lw_deep_group;

/* It may replace constructs, by ones that make deep copies of more. */
void lw_find_groups(lw_offload *offload);
lw_deep_group *lw_group_of(const lw_offload *offload, const lw_array *array);
/* Decides which groups are held, given the objects that must not be. Their own join those. */
void lw_hold_groups(lw_holder *h, GHashTable *barred);
bool lw_keeps_deep_copies(const lw_holder *h, const lw_stmts *run);
/* Before host code, the calls that bring back what it needs. */
void lw_write_fetches(const lw_holder *h, const lw_stmt *stmt);
/* Those that release a construct's groups: the ones that are not held, unless `all`. */
void lw_release_groups(const lw_draft *d, bool all, lw_pragma_lines *lines);

#endif
