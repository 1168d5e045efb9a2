/* The walk runs code on symbolic values. On a nest it follows calls and records what is touched, and how. On
 * a whole function it only notes the context of each loop. */
#ifndef LW_ANALYSES_LOOPS_WALK_H
#define LW_ANALYSES_LOOPS_WALK_H

#include "analyses/loops/model.h"

/* The value of a scalar variable, or of a part of a private array or struct. Bindings form a persistent
 * list, the latest first, so that branches share their past. */
struct lw_binding {
    const lw_var *var; /* null for a mark that forgets the variables among `objects` */
    int64_t offset;
    const lw_type *type;
    const lw_term *value;
    const lw_term *assigned; /* the condition under which this iteration of the nest has set it */
    const lw_objects *objects;
    int depth; /* of a mark */
    const lw_binding *older;
    int length;
};

typedef struct {
    bool reachable;
    const lw_binding *bindings;
    const lw_path *path;
} lw_state;

/* A break, continue, goto or return that has not landed yet. */
typedef struct {
    const lw_stmt *from;
    const lw_stmt *target; /* for a return, the function's body */
    lw_state state;
} lw_jump;

typedef struct {
    const lw_term *address;
    const lw_expr *expr;
    const lw_subscript *subscripts;
} lw_place;

/* A block of the iteration's own, and where the walk was when it was allocated. */
typedef struct {
    const lw_var *block;
    const lw_level *level;
    const lw_path *path;
} lw_allocation;

typedef struct {
    lw_loop_facts *facts;
    lw_arena *arena;
    lw_terms *terms;
    lw_nest *nest;        /* null when walking for contexts */
    GHashTable *contexts; /* where they go */
    lw_state state;
    const lw_level *level;
    bool recording;           /* false in the trial pass over a loop */
    const lw_stmt *stmt;      /* the current one of the nest's own function */
    const lw_stmt *innermost; /* the same, in whichever function the walk is */
    const lw_var *result;     /* holds what the function being followed returns; null outside calls */
    int calls;                /* how many are being followed */
    bool in_loop_test;
    long steps;
    unsigned checks;   /* so far: calls that became the nest's exits */
    unsigned stores;   /* so far, to shared memory */
    lw_state switched; /* on entering the innermost switch */
    const lw_term *selector;
    LW_VEC(lw_jump) jumps;
    const lw_path *ruled_out; /* the guards that keep messages and exits from being reached */
    LW_VEC(lw_allocation) unfreed;
    lw_place decayed;        /* the array that last became a pointer */
    LW_VEC(lw_place) passed; /* those that are arguments of the calls being followed */
    GHashTable *lengths;     /* from a variable_length to its term */
    GHashTable *copies;  /* from the term of a private struct's value to the binding that finds its parts */
    GHashTable *changed; /* from a loop to the cells that it has been seen to change */
    GHashTable *usages;  /* by variable */
} lw_walker;

static inline int lw_walk_depth(const lw_walker *w)
{
    return w->level ? w->level->depth : 0;
}

static inline bool lw_is_modelling(const lw_walker *w)
{
    return w->nest && w->recording;
}

/* ---- state.c ---- */

const lw_term *lw_walk_unknown(lw_walker *w, const lw_type *type, const lw_expr *source);
bool lw_is_private_var(const lw_walker *w, const lw_var *var);
/* Whether the variable's value is in the bindings, rather than in shared memory. */
bool lw_is_bound_var(const lw_walker *w, const lw_var *var);
/* The binding of a cell, made up if there is none. Only its var, offset and type need be set in `cell`. */
lw_binding lw_look_up(lw_walker *w, const lw_binding *bindings, lw_binding cell);
/* What the code before the loop says of a variable, in the context's terms; or null. */
const lw_term *lw_context_value(const lw_nest *nest, const lw_var *var);
void lw_bind_cell(lw_walker *w, lw_binding binding);
void lw_forget_objects(lw_walker *w, const lw_objects *objects);
bool lw_same_cell(const lw_binding *a, const lw_binding *b);
/* Whether a cell existed when `bindings` were current. */
bool lw_cell_exists(const lw_walker *w, const lw_binding *bindings, const lw_binding *cell);

void lw_assume(lw_walker *w, const lw_term *condition);
bool lw_path_has(const lw_path *path, const lw_term *condition);
/* Joins another way of getting here into the current state. Returns the condition that tells that control
 * came the other way. */
const lw_term *lw_join_state(lw_walker *w, lw_state other);

/* ---- walk_memory.c ---- */

/* `node` is the LOAD, ASSIGN or STEP, or null. */
const lw_term *lw_read_place(lw_walker *w, lw_place place, const lw_type *type, const lw_expr *node);
void lw_write_place(lw_walker *w, lw_place place, const lw_type *type, const lw_term *value,
                    const lw_expr *node);
lw_usage *lw_usage_of(lw_walker *w, const lw_var *var);
/* Records a read of whatever `objects` may be. */
void lw_read_somewhere(lw_walker *w, const lw_expr *cause, const lw_objects *objects);
void lw_note_ordered(lw_walker *w, const char *id, lw_range at, const char *what, const char *message);
void lw_note_obstacle(lw_walker *w, const char *id, lw_range at, const char *message);

/* ---- walk_expr.c and walk_call.c ---- */

const lw_term *lw_evaluate(lw_walker *w, const lw_expr *expr);
const lw_term *lw_evaluate_condition(lw_walker *w, const lw_expr *expr);
void lw_evaluate_and_drop(lw_walker *w, const lw_expr *expr);
const lw_term *lw_evaluate_call(lw_walker *w, const lw_expr *expr);
/* A pure operation, shaped like `model`, on at most LW_MAX_OPERANDS values. */
const lw_term *lw_apply_operation(lw_walker *w, const lw_expr *model, const lw_term *const *operands,
                                  size_t count);
const lw_term *lw_convert_value(lw_walker *w, const lw_term *value, const lw_type *from, const lw_type *to);
/* Starts a private variable's life, with `value` or else with its initialiser. */
void lw_declare_local(lw_walker *w, const lw_var *var, const lw_term *value);
/* Notes what is ordered or unknown among the effects of code that is not followed. */
void lw_note_effects(lw_walker *w, const lw_effects *effects);

/* The reason for the first of the effects that is ordered, as one must be. */
lw_reason lw_ordered_reason(lw_walker *w, const lw_effects *effects);
const lw_term *lw_address_of(lw_walker *w, const lw_var *var);

/* ---- lengths.c ---- */

/* Whether a variable length that is written in the function has its first value wherever it is in scope. */
bool lw_length_lasts(lw_loop_facts *facts, const lw_function *function, const lw_expr *length);

/* ---- resets.c ---- */

/* The one literal that an iteration leaves in a cell, unless it leaves `incoming` there; or null. */
const lw_term *lw_reset_value(const lw_term *outgoing, const lw_term *incoming);
/* Whether `start` is known to be the same number. The nest may be null. */
bool lw_starts_as(const lw_nest *nest, const lw_term *start, const lw_term *reset);

/* ---- walk_effects.c ---- */

/* Whether code prints, exits or draws random numbers, and has no other side effect. */
bool lw_may_be_ruled_out(const lw_effects *effects);
/* If such a call is never reached, be it under a new guard, ends the current path and returns true. */
bool lw_rule_out(lw_walker *w, const lw_expr *call, const lw_effects *effects);
/* The value of a malloc, a calloc or a free of the iteration's own memory. Null for any other call. */
const lw_term *lw_use_heap(lw_walker *w, const lw_expr *call, const char *name,
                           const lw_term *const *arguments);
/* The variable that stands for the block from lw_use_heap into which a pointer points; or null. */
const lw_var *lw_own_block(const lw_term *pointer);
/* At the end of the root's iteration. */
void lw_check_heap(lw_walker *w);

/* ---- walk_stmt.c, walk_loop.c and trips.c ---- */

void lw_run_stmt(lw_walker *w, const lw_stmt *stmt);
/* Joins into the current state the jumps that `kind` makes to `target`. */
void lw_land(lw_walker *w, lw_stmt_kind kind, const lw_stmt *target);
void lw_run_loop(lw_walker *w, const lw_stmt *stmt);
/* The `if (i >= n) break;` with which a body starts, and which is really part of the test; or null. */
const lw_stmt *lw_leading_exit(const lw_stmt *loop);
/* A test such as `i < 1e6` or `i <= sqrt(n)`, whose operands have the values a and b, as a comparison of
 * integers. Null for any other operation. */
const lw_term *lw_real_bound(lw_walker *w, const lw_expr *test, const lw_term *a, const lw_term *b);
/* Sets the level's trips, runs and is_exact from its test, which is a term in its counter. Returns the
 * conversions in the test that change no value for as long as the loop runs. */
lw_term_list lw_count_trips(lw_walker *w, lw_level *level, const lw_term *test, bool has_exits);

#endif
