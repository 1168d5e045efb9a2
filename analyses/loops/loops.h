/* Facts about loops: a verdict on each with its reasons, and all that a writer needs to run its iterations
 * side by side. The facts take in the functions that a loop calls.
 *
 * An "entry expression" is IR that the analysis made. It has no side effects, and is to be evaluated just
 * before the loop statement, even before a for's first clause. It may load through a pointer, or divide,
 * where the original would not have: whoever evaluates one must survive that, and then run the original. */
#ifndef LW_ANALYSES_LOOPS_LOOPS_H
#define LW_ANALYSES_LOOPS_LOOPS_H

#include "analyses/program/program.h"
#include "base/progress.h"

typedef struct lw_loop lw_loop;
typedef LW_VEC(const lw_loop *) lw_loops;

typedef enum { LW_PARALLEL, LW_REDUCTION, LW_GUARDED, LW_SERIAL, LW_UNKNOWN } lw_verdict;
const char *lw_verdict_name(lw_verdict verdict);

/* What orders two iterations. For a call or an exit, `element` names it and there may be no places. */
typedef struct {
    const char *first_iteration, *second_iteration; /* "i = 1" */
    const char *element;                            /* "a[1]" */
    const char *given;                              /* the sizes for which it happens, "n = 3"; or null */
    const lw_expr *first, *second;                  /* the two places */
    bool first_writes, second_writes;
} lw_witness;

typedef struct {
    const char *id; /* has a lesson */
    lw_range at;
    const char *message;
    const lw_witness *witness; /* every reason of a serial verdict has one */
} lw_reason;

/* ---- Scalars ---- */

typedef enum {
    LW_COMBINE_NONE,
    LW_COMBINE_SUM,
    LW_COMBINE_PRODUCT,
    LW_COMBINE_MIN,
    LW_COMBINE_MAX,
    LW_COMBINE_AND,
    LW_COMBINE_OR,
    LW_COMBINE_BIT_AND,
    LW_COMBINE_BIT_OR,
    LW_COMBINE_BIT_XOR,
} lw_combine;
const char *lw_combine_name(lw_combine combine);

typedef enum {
    LW_SCALAR_INDUCTION, /* has a closed form; so has one that only the for's first clause sets */
    LW_SCALAR_PRIVATE,   /* no iteration reads another's value */
    /* Each thread may run the updates as written on its own copy, and the copies be combined. A copy starts
     * at the identity, or for MIN, MAX, AND and OR at the value from before the loop. */
    LW_SCALAR_REDUCTION,
    LW_SCALAR_COMPANION, /* set whenever its leader finds a new extreme, as an argmax's index is */
    LW_SCALAR_CARRIED,   /* passes a value to a later iteration */
} lw_scalar_role;

/* A variable from outside the loop's body that the loop assigns, or one fixed cell that it reduces into
 * (`*total`, `st->hi`, `y[i]` in a loop over j). Such a cell is among the arrays too, but its uses are not
 * among their accesses. It may be a struct of numbers, each of which is a SUM. */
typedef struct lw_scalar {
    const char *name;
    const lw_var *var;    /* null for a cell */
    const lw_expr *place; /* an entry expression */
    lw_exprs uses;        /* of a cell: the places that denote it, all in the loop's own function */
    lw_exprs writes;      /* the ASSIGN and STEP nodes that set it; they may be in called functions */
    lw_scalar_role role;
    bool live_out;
    bool may_be_untouched; /* of a cell: an iteration may run without using it, so it may not even exist */
    /* INDUCTION: entry expressions of the scalar's type. `value` also reads the loop's `counter`, and is what
     * the scalar holds when that iteration starts: before the test of a for or while, which may change it.
     * `final` is what it holds after the loop; it is null if the loop has no `trips`. */
    const lw_expr *value, *final;
    /* In the other roles: an entry expression for what the for's first clause sets it to, which then counts
     * as its value from before the loop. Null if the clause leaves it alone. */
    const lw_expr *initial;
    bool always_assigned; /* PRIVATE: every iteration sets it, so the last one's value stays */
    lw_combine combine;
    /* MIN and MAX: if not null, what is compared in the scalar's stead, as `fabs(x[p])` is for p. */
    const lw_expr *key;
    bool last_wins; /* MIN and MAX: on a tie the later iteration's value stays */

    const struct lw_scalar *leader;
} lw_scalar;

/* ---- Arrays ---- */

typedef enum {
    LW_ARRAY_SHARED,
    LW_ARRAY_SCRATCH, /* each iteration writes what it reads of it, so each thread can have a copy */
} lw_array_role;

/* The memory that a loop reaches through one path. A path starts at a variable from outside the loop: at its
 * own storage (an array, a struct, or a scalar whose address the loop uses), or at what it points to. A
 * pointer loaded from that memory leads to a further array, whose `table` is the former. Every pointer
 * from outside that the loop loads has an array, even if it is only compared. */
typedef struct lw_array {
    const char *name;   /* "a", "grid->u", "m[]" */
    const lw_var *root; /* null if the analysis lost track of the pointer */
    bool is_storage;    /* the root's own storage */
    const struct lw_array *table;
    int64_t slot_offset, slot_stride; /* the pointers stand at offset + k * stride bytes from table's base */
    const lw_expr *base; /* an entry expression; null if iterations load different pointers from the table */
    const lw_type *type; /* of the pointer */
    const lw_objects *objects;
    bool may_point_before; /* see lw_may_point_before */
    bool is_read, is_written;
    bool may_be_unused;       /* it has accesses, but all are under conditions, so its pointer may be junk */
    bool is_updated_in_place; /* it is written, and what it held before may be read */
    bool stores_pointers;
    /* Entry expressions of type long, or both null: every access lies within these byte offsets from the
     * base, or from each row's own, the high one excluded. The bounds may be wider than the allocation. */
    const lw_expr *low, *high;
    bool bounds_are_reached; /* if the loop runs and low < high, the bytes at low and high - 1 are accessed */
    bool is_overwritten;     /* then all bytes between are written, and none is read before */
    /* Null unless the pointer may lie far before its array, and the bounds are not reached. An entry
     * expression of type long: the offset of a byte that the loop accesses if it runs, or else one that is
     * too large for any. */
    const lw_expr *sample;
    /* For an array such as x in x[column[k]]: each access lies from `low` to
     * `high` bytes past `stride` times one of the numbers in `indices`. Otherwise `indices` is null. */
    struct {
        const struct lw_array *indices;
        int64_t stride;
        const lw_expr *low, *high;
    } gather;
    lw_array_role role;
    bool is_scratch_by_guard; /* it is so only if one of the loop's guards holds */
    bool live_out; /* SCRATCH: every iteration writes the same elements, and the last one's must stay */
} lw_array;

typedef struct {
    const lw_expr *place; /* for memcpy and the like, the pointer argument */
    const lw_array *array;
    const lw_stmt *stmt; /* the innermost statement of the loop's own function that leads to it */
    bool is_write, is_conditional;
    bool is_invariant; /* the same address in every iteration, which the loop never writes */
} lw_access;

/* An update of shared memory that commutes with the others there, and must be atomic. `old_value` is the LOAD
 * of the same element in the right side. It is null for `+=` and `++`, and for the plain assignment in
 * `if (x > a[k]) a[k] = x`, whose test may stay as it is. */
typedef struct {
    const lw_expr *assignment; /* the ASSIGN or STEP; its value is not used */
    lw_combine combine;
    const lw_expr *old_value; /* see below */
} lw_update;

/* A malloc or calloc whose block is freed in the same iteration. Each thread can use one block again and
 * again. */
typedef struct {
    const lw_expr *call;
    const lw_expr *size; /* an entry expression, in bytes */
} lw_block_request;
typedef LW_VEC(lw_block_request) lw_block_requests;
enum { LW_MOST_POOLED_BLOCKS = 32 };

/* A subscript that must be from `start` to before `start + length`, both of which are entry expressions of
 * type long. If it `moves`, that range is `length` higher in each iteration. */
typedef struct {
    const lw_expr *subscript, *start, *length;
    bool moves;
} lw_slice;
typedef LW_VEC(lw_slice) lw_slices;

/* A private scalar or a work array of which only a run can show that no iteration reads what it has not set.
 * Nothing else uses the variable. */
typedef struct {
    const lw_var *var;
    const lw_type *type; /* of every access: a number of 4 or 8 bytes */
    lw_exprs reads;      /* the places, which may be in called functions */
    bool is_reused; /* a later run of the loop, in which the check fails, may read what this one leaves */
} lw_watched_var;

/* ---- Guards ---- */

typedef enum {
    LW_GUARD_CONDITION, /* `condition` is true */
    /* No byte is in both `first` and `second`, going by their bounds, or by their whole allocations where
     * they have none; of an array with rows, every row within its table's bounds counts. */
    LW_GUARD_DISJOINT,
    LW_GUARD_DISTINCT_ROWS, /* no byte is in two rows of `first`, in the same sense */
    LW_GUARD_NO_REPEATS,    /* the integers within the bounds of `first` all differ */
    LW_GUARD_ASCENDING,     /* they never decrease */
    LW_GUARD_WATCHED,       /* one of the loop's `exits`, `slices` or `watches`, which only a run can show */
} lw_guard_kind;

typedef struct {
    lw_guard_kind kind;
    const char *text;         /* "next and prev do not overlap" */
    const lw_expr *condition; /* an entry expression */
    const lw_array *first, *second;
    bool same_is_safe; /* DISJOINT: it also holds if the two bases are equal */
    bool hides_code;   /* CONDITION: if it fails, the loop runs code of which the facts say nothing */
    const lw_type *element_type; /* NO_REPEATS and ASCENDING */
} lw_guard;
typedef LW_VEC(lw_guard) lw_guards;

/* ---- Loops ---- */

struct lw_loop {
    const char *id; /* "heat.c:31:5", with "#2" and so on after it where one place has several */
    const lw_stmt *stmt;
    const lw_loop *parent; /* in the same function */
    lw_loops children;

    bool is_unreachable; /* the function's earlier code keeps every run from it */
    lw_verdict verdict;
    LW_VEC(lw_reason) reasons; /* the one that matters most is first */
    lw_guards guards;
    /* What the user has vouched for, so that a loop whose verdict is unknown may be ported; or null. */
    const char *assumption;
    lw_strings assumed_scratch; /* the arrays that are work arrays only by that */

    /* If the loop is counted, these are set and the lists below are complete, whatever the verdict:
     * it has no exit but its test, no ordered side effect, and nothing that was not understood. */
    const lw_expr *trips;   /* an entry expression of type long; zero or less if the body never runs */
    const lw_var *counter;  /* a long that numbers the iterations from 0 */
    const lw_scalar *index; /* the induction variable that the test reads */
    LW_VEC(const lw_scalar *) scalars;
    LW_VEC(const lw_array *) arrays; /* a table stands before its rows */
    LW_VEC(lw_access) accesses;
    LW_VEC(lw_update) updates;
    lw_block_requests blocks;
    /* Some are allocated in a called function or an inner loop, so one call may stand for several. There are
     * then at most LW_MOST_POOLED_BLOCKS, and each is surely freed before its request comes round again. */
    bool pools_blocks;
    /* In `m = m > x ? m : x` a NaN takes the extreme's place, and the next value the NaN's. The reductions
     * and updates are right in any order only as long as none of these expressions is a NaN. */
    lw_exprs nan_risks;
    /* It has a minimum and a maximum of which one is in the `else` of the other. Copies of them must start at
     * the values from before the loop, and any guard on those is this loop's alone. */
    bool has_rivals;
    /* Calls from which control can only go on to stop the program. The other facts take it that none is
     * reached. */
    lw_exprs exits;
    lw_slices slices;               /* only the verdict rests on these, and no other fact */
    LW_VEC(lw_watched_var) watches; /* there are none unless the loop is independent */
    lw_vars inputs;       /* scalar variables from outside whose earlier values are used, pointers included */
    lw_functions callees; /* with bodies, each after those that it calls */
    bool sets_live_errno; /* a maths call in it may set errno, and later code may look */

    struct lw_recipe *recipe; /* the analysis's own, for the questions in nests.h */
    const lw_loop *unassumed; /* likewise */
};

typedef struct lw_loop_facts lw_loop_facts;

/* Decides every loop in the user's files. The facts live in `arena`. Null if `progress` cancels. */
lw_loop_facts *lw_analyze_loops(lw_arena *arena, const lw_program *program, lw_program_facts *whole,
                                const lw_progress *progress);
const lw_loops *lw_all_loops(const lw_loop_facts *facts); /* in source order, parents first */
const lw_loop *lw_loop_of(const lw_loop_facts *facts, const lw_stmt *stmt); /* null if it is not listed */

/* Whether the loop is counted, and its verdict or an assumption lets its iterations run side by side. */
bool lw_is_independent(const lw_loop *loop);
bool lw_is_watched(const lw_loop *loop, const lw_var *var);
/* Whether a call in a counted loop, or in its callees, is one that is never reached while the guards hold. */
bool lw_is_never_made(const lw_loop *loop, const lw_expr *call);

/* Takes the user's word that the subscripts which left the verdict unknown never clash. The verdict stays.
 * Fails, and changes nothing, if anything else is in the way. */
bool lw_assume_independent(lw_loop_facts *facts, const lw_loop *loop, GError **error);
/* Gives the loop the facts that it had before any assumption. */
void lw_retract_assumption(lw_loop_facts *facts, const lw_loop *loop);

#endif
