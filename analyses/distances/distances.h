/* What source-to-source transformations need to know of a plain loop: each thing that each statement reads
 * and writes, and how many iterations apart two references meet. Unlike the facts behind a verdict, these
 * exist for loops that print or draw random numbers too. Every answer errs on the side of "may meet". */
#ifndef LW_ANALYSES_DISTANCES_DISTANCES_H
#define LW_ANALYSES_DISTANCES_DISTANCES_H

#include "analyses/program/program.h"

/* for (index = first; index < bound; index++), or with <=, over a signed index. */
typedef struct {
    const lw_stmt *stmt;
    const lw_var *index;
    const lw_expr *first, *bound;
    bool includes_bound;
    bool descends; /* it has > or >=, and --. Only a plain loop's own header may. */
} lw_plain_header;

bool lw_read_plain_header(const lw_stmt *stmt, lw_plain_header *header);

typedef struct {
    const lw_expr *place;      /* null for what a called function touches */
    const lw_var *variable;    /* if the place is a whole variable that nothing can point to */
    const lw_objects *objects; /* otherwise */
    const lw_stmt *loop;       /* the innermost around it */
    size_t statement;          /* of the body */
    bool is_write;
    bool is_conditional; /* some iterations may not reach it */
} lw_reference;
typedef LW_VEC(lw_reference) lw_references;

/* Of any statement that could stand in a plain loop. */
lw_references lw_references_of(lw_arena *arena, lw_program_facts *whole, const lw_stmt *stmt);

/* A loop with a plain header and fixed bounds, which only its header steps and nothing leaves early. It does
 * nothing that is not understood, though it may do input and output or call rand. */
typedef struct {
    lw_arena *arena;
    lw_program_facts *whole;
    lw_plain_header header;
    lw_stmts statements;      /* its body's */
    lw_references references; /* in the order of evaluation; an initialiser is a write */
    lw_plain_header joined;   /* of the second loop, if this stands for two; otherwise empty */
} lw_plain_loop;

const lw_plain_loop *lw_plain_loop_of(lw_arena *arena, lw_program_facts *whole,
                                      const lw_stmt *stmt); /* or null */

/* One loop with the statements of both, which follow each other. Null unless they go over the same values. */
const lw_plain_loop *lw_joined_loops(const lw_plain_loop *first, const lw_plain_loop *second);
/* The header of the loop that a reference stands in. */
const lw_plain_header *lw_header_around(const lw_plain_loop *loop, const lw_reference *reference);

/* The call that makes a statement's place in the order matter, such as "printf"; null if there is none. */
const char *lw_ordered_effect(const lw_plain_loop *loop, size_t statement);
/* Whether an expression has no effects, and one value all through the loop. */
bool lw_is_invariant(const lw_plain_loop *loop, const lw_expr *expr);
bool lw_is_declared_within(const lw_plain_loop *loop, const lw_var *var);
/* Whether the statements from `first` to before `end` always set a variable before any of them reads it. */
bool lw_is_set_before_use(const lw_plain_loop *loop, const lw_var *var, size_t first, size_t end);
bool lw_may_share_storage(const lw_reference *a, const lw_reference *b);

/* When two references touch one element. */
typedef struct {
    bool never;
    /* The second's iteration less the first's, of the loop and of the inner loop that was asked about. */
    bool is_known[2];
    int64_t distance[2];
    /* If not null, they meet only while the index of one of them equals this invariant. */
    const lw_expr *pivot;
    /* If not null, the answer rests on this, which is likely but not proven: "x and y do not overlap". */
    const char *proviso;
} lw_meeting;

/* `inner` is null, or the index of a loop around both. */
lw_meeting lw_meeting_of(const lw_plain_loop *loop, const lw_reference *first, const lw_reference *second,
                         const lw_var *inner);
bool lw_is_same_iteration(const lw_meeting *meeting); /* or never */
/* Whether `a - b` is a constant, taking each variable to have one value in both. */
bool lw_constant_difference(const lw_expr *a, const lw_expr *b, int64_t *difference);

#endif
