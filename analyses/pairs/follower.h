/* Follows one iteration of a pair loop with meanings in place of values. */
#ifndef LW_ANALYSES_PAIRS_FOLLOWER_H
#define LW_ANALYSES_PAIRS_FOLLOWER_H

#include "analyses/pairs/meanings.h"
#include "analyses/pairs/pairs.h"

/* What is known at one point of the code. */
typedef struct {
    bool is_reached;
    bool is_conditional; /* some pair of two different particles may not come here */
    lw_reach reach;
    lw_slots slots; /* of the nest's own variables. The list is never changed in place. */
} lw_path;

/* Where the paths that jump to one place gather. */
typedef struct lw_landing {
    const lw_stmt *target; /* a loop, or for returns a function's body */
    lw_path path;
    const lw_meaning *result;
    int jumps;
    struct lw_landing *outer;
} lw_landing;

typedef struct {
    lw_arena *arena;
    lw_program_facts *whole;
    lw_pairs *pairs; /* its reach takes in that of each lasting effect so far */
    lw_path path;
    lw_landing *landings;
    int jumps, calls, steps;
    bool is_in_pair, has_effects, is_lost;
    bool is_repeating;                  /* it is asking again about an expression that it has just followed */
    const lw_meaning *first, *trips;    /* of the inner loop */
    const lw_pair_stores *known_stores; /* from an earlier following, or null */
    GHashTable *doubtful_loads;
    GHashTable *seen_loads; /* the nest's LOAD nodes that have been followed */
} lw_follower;

/* ---- pairs.c ---- */

/* Whether evaluating it may change any variable or memory. */
bool lw_sets_anything(lw_program_facts *whole, const lw_expr *expr);

/* The `term` of `place += term`, `place = place - term` and their like; null for any other write. */
const lw_expr *lw_term_added_by(const lw_expr *write, bool *subtracts);
/* The statement of the loop's own body that is just that write, and sets nothing else; or null. */
const lw_stmt *lw_statement_that_is(const lw_pairs *pairs, const lw_loop *loop, const lw_expr *write);

/* ---- following.c ---- */

void lw_follow_nest(lw_follower *follower);
const lw_meaning *lw_follow_expr(lw_follower *follower, const lw_expr *expr);

/* ---- cells.c: the places that values are loaded from and stored to ---- */

/* A part of one of the nest's own variables if it has a `var`, and otherwise shared memory with a formula. */
const lw_meaning *lw_follow_place(lw_follower *follower, const lw_expr *place);
const lw_meaning *lw_address_of_cell(lw_follower *follower, const lw_expr *expr, const lw_meaning *cell);
const lw_meaning *lw_load_cell(lw_follower *follower, const lw_expr *place, const lw_meaning *cell);
void lw_store_cell(lw_follower *follower, const lw_expr *write, const lw_type *type, const lw_meaning *cell,
                   const lw_meaning *value);
const lw_meaning *lw_cell_of(lw_follower *follower, const lw_var *var, int64_t offset);
/* Like lw_store_cell, but it does not count as an effect. */
void lw_set_cell(lw_follower *follower, const lw_type *type, const lw_meaning *cell, const lw_meaning *value);
bool lw_is_nests_own(const lw_follower *follower, const lw_var *var);
/* What holds after either of two paths. */
lw_slots lw_either_slots(lw_arena *arena, const lw_path *a, const lw_path *b);

#endif
