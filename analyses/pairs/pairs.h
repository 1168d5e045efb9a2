/* Pair loops: nests in which each particle meets every other, or every later or earlier one. They are known
 * by what their values mean, through variables, small arrays, structs and called functions. */
#ifndef LW_ANALYSES_PAIRS_PAIRS_H
#define LW_ANALYSES_PAIRS_PAIRS_H

#include "analyses/loops/loops.h"
#include "analyses/pairs/reach.h"

/* Which of the other particles an own one meets. From one own particle to the next, the first of the later
 * ones drops out, or one more earlier one comes at the end. */
typedef enum { LW_MEETS_ALL, LW_MEETS_LATER, LW_MEETS_EARLIER } lw_meeting;

/* A store to memory that the iterations share. */
typedef struct {
    const lw_expr *write; /* the ASSIGN, STEP or CALL */
    const lw_expr *place; /* a formula; null if there is none */
} lw_pair_store;
typedef LW_VEC(lw_pair_store) lw_pair_stores;

/* A store in the inner loop to one of the nest's own variables, whose value outlasts the pair. */
typedef struct {
    const lw_expr *write;
    const lw_var *var;
    int64_t offset; /* in bytes; negative if it is not known */
} lw_local_store;

/* A real that every pair loads in the nest's own text, and that is one particle's alone. */
typedef struct {
    const lw_expr *load, *formula;
} lw_pair_load;
typedef LW_VEC(lw_pair_load) lw_pair_loads;

typedef struct lw_pairs {
    lw_program_facts *whole;
    const lw_loop *outer, *inner; /* both count up by one */
    const lw_var *own, *other;    /* the stand-ins for their indices */
    lw_meeting meeting;
    bool passes_itself; /* the later or the earlier ones plainly take in the own one */
    /* Formulas of type long in neither index. The last two are for the longest run of the inner loop. */
    const lw_expr *own_first, *other_first, *other_count;
    /* An iteration of the inner loop does nothing that lasts unless its pair is within this, if it has a
     * rank.
     */
    lw_reach reach;
    /* The loads of reals in its positions that the nest makes only under a condition. */
    lw_exprs doubtful_loads;
    bool has_gaps; /* it subtracts something of the one particle from something of the other */
    lw_pair_loads loads, own_loads; /* the first are the other particle's */
    GHashTable *steady_loads;       /* the LOAD nodes of memory that the nest never writes */
    lw_pair_stores stores;
    LW_VEC(lw_local_store) local_stores;
    lw_guards guards; /* entry expressions of `outer`, on which all this rests */
} lw_pairs;

/* Null if the two are no pair loop. `outer` must be independent, and `inner` one of its children. */
const lw_pairs *lw_find_pairs(lw_arena *arena, lw_program_facts *whole, const lw_loop *outer,
                              const lw_loop *inner);

/* Whether the inner loop stands directly in the outer one's body. */
bool lw_is_directly_nested(const lw_pairs *pairs);

/* Whether two places are in different members of some kind of struct, and so never overlap. */
bool lw_are_different_members(const lw_expr *first, const lw_expr *second);
/* Whether the loop reads an element that it may write, other than to update it. Work arrays do not count.
 * With `only_atomically`, only the loop's `updates` count as updating. */
bool lw_reads_its_results(const lw_loop *loop, bool only_atomically);
/* That rests on these guards, which keep apart the arrays that the loop's own allow to be the same. */
void lw_keep_results_apart(lw_arena *arena, const lw_loop *loop, lw_guards *guards);
lw_guard lw_guard_apart(lw_arena *arena, const lw_array *first, const lw_array *second);

/* By how much an integer formula grows when the variable does by one; LW_NOT_LINEAR if that varies. */
enum { LW_NOT_LINEAR = 1 << 20 };
int64_t lw_slope_of(const lw_expr *formula, const lw_var *var);
/* An entry expression for the loop's index in its first iteration. */
const lw_expr *lw_first_index(lw_arena *arena, const lw_loop *loop);

#endif
