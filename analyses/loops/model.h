/* The model of one loop nest, which the walk builds and the tests read, and what all nests share. */
#ifndef LW_ANALYSES_LOOPS_MODEL_H
#define LW_ANALYSES_LOOPS_MODEL_H

#include "analyses/loops/loops.h"
#include "analyses/loops/slicing.h"
#include "analyses/loops/terms.h"
#include "analyses/loops/updates.h"

typedef struct lw_solver lw_solver;
typedef struct lw_binding lw_binding;

struct lw_loop_facts {
    lw_arena *arena;
    const lw_program *program;
    lw_program_facts *whole;
    bool overflow_wraps; /* some unit is compiled with -fwrapv */
    lw_solver *solver;
    lw_update_table *updates;
    GHashTable *wild_labels;      /* from each function to the set of labels that the walk cannot follow */
    GHashTable *lasting_lengths;  /* see lw_length_lasts */
    struct lw_contexts *contexts; /* those used last */
    GHashTable *by_stmt;
    lw_loops loops;
    GQueue models;                     /* of lw_nest */
    GHashTable *nodes, *pointer_types; /* that the facts share */
};

/* The conditions under which control reaches a point, the latest first. Null is "always". */
typedef struct lw_path {
    const lw_term *condition;
    const struct lw_path *older;
    int length;
} lw_path;

/* What the function's earlier code says about the moment when a loop starts. Its terms have their own
 * table, and are all fixed as far as the loop is concerned. */
typedef struct {
    lw_terms *terms;
    const lw_binding *bindings;
    const lw_path *path;
    const lw_level *level;
} lw_context;

typedef struct lw_subscript {
    const lw_expr *node; /* the INDEX */
    const lw_term *index;
    const lw_term *extent; /* the declared length, below which C obliges the index to stay; or null */
    const lw_term *stride;
    const lw_term *array, *element; /* their addresses */
    const struct lw_subscript *outer;
} lw_subscript;

typedef struct lw_memory lw_memory;

/* One read or write of memory, at one point of the walk. */
typedef struct {
    const lw_expr *place;
    const lw_expr *node; /* the LOAD, ASSIGN or STEP, or null */
    const lw_stmt *stmt; /* in the loop's own function */
    const lw_type *type;
    const lw_atom *base;   /* null if the walk lost track of the pointer */
    const lw_term *offset; /* in bytes */
    const lw_objects *objects;
    const lw_subscript *subscripts;
    const lw_level *level;
    const lw_path *path;
    const lw_update_form *update; /* that it is part of */
    size_t order;                 /* later in the text is greater */
    bool is_write;
    bool is_pure;     /* the walk took it that the loop never changes what is read */
    bool before_loop; /* in the for's first clause */
    bool in_callee;
    bool is_private; /* each iteration has its own */
    lw_memory *memory;
    bool is_cell; /* a use of one of the loop's scalars */
} lw_touch;
typedef LW_VEC(lw_touch *) lw_touches;

/* An lw_array and how it is touched. */
struct lw_memory {
    lw_array array;
    const lw_atom *base; /* one of the pointers to it */
    lw_memory *table;
    bool has_rows; /* there are several such pointers, or one that varies */
    bool is_private;
    bool may_point_far_before;
    lw_touches touches;
    const lw_term *low, *high;
};

typedef enum {
    LW_NOT_EXPOSED,
    LW_PERHAPS_EXPOSED,
    LW_EXPOSED, /* some read may see a value from before the iteration */
} lw_exposure;

/* Where the walk was when it read or wrote a variable. */
typedef struct {
    const lw_expr *node; /* the place that is read, or the write as in lw_usage */
    const lw_level *level;
    const lw_path *path;
    const lw_term *assigned; /* of a read: the condition under which its own iteration has set the variable */
} lw_occasion;
typedef LW_VEC(lw_occasion) lw_occasions;

/* How the nest uses one scalar variable from outside. */
typedef struct {
    const lw_var *var;
    lw_exposure exposure;
    lw_occasions exposed_reads; /* those that are as exposed as that */
    lw_occasions settings;
    bool is_input;       /* its value from before the loop statement is used */
    bool has_plain_read; /* one that is not part of an update of itself */
    lw_exprs writes;
    LW_VEC(const lw_level *) write_levels;
    const lw_update_form *update; /* that its first write is part of */
    bool has_mixed_writes;        /* they are not all updates that commute */
    bool accumulates;             /* some update of it is a sum or the like */
    bool steers;                  /* what it brings into an iteration decides a store or a sum */
    lw_exprs reads;
    bool is_suspect; /* some read is nearly part of an update */
    bool is_regular; /* it moves by steps that the counters alone decide */
    bool always_assigned;
    const lw_term *initial;       /* what the first clause sets it to, or null */
    const lw_term *value, *final; /* if it has a closed form */
} lw_usage;

/* A guard before it has an expression. */
typedef struct {
    const char *reason; /* its id */
    lw_guard_kind kind;
    const lw_term *condition;
    const lw_expr *test; /* in its place, an entry expression */
    const char *text;    /* if the condition would not speak for itself */
    const lw_memory *first, *second;
    bool same_is_safe;
    bool is_mirror; /* see lw_find_mirrors */
    const lw_type *element_type;
    const lw_expr *cause; /* the access or the test that needs it */
} lw_need;
typedef LW_VEC(lw_need) lw_needs;

typedef struct lw_nest {
    lw_loop_facts *facts;
    lw_arena *arena;
    const lw_stmt *stmt;       /* the loop, or a piece of it */
    const lw_stmt *original;   /* the program's own statement */
    const lw_context *context; /* null if nothing is known */
    lw_slicing slicing;
    GHashTable *clobbered; /* the places whose loads turned out not to be pure */
    bool only_measures;    /* see reaches.c */

    lw_terms *terms;
    const lw_level *root;
    LW_VEC(const lw_level *) levels;
    lw_touches touches;
    LW_VEC(const lw_atom *) pointers; /* all that are loaded from outside */
    LW_VEC(lw_usage *) usages;
    GHashTable *locals;          /* from each variable declared inside to the level of its declaration */
    GHashTable *variable_writes; /* the assignments that have set a variable, or private memory */
    lw_functions callees;
    lw_needs assumptions; /* on which the model itself rests */
    lw_reason ordered;    /* the first exit or side effect; its id is null if there is none */
    lw_reason avoided;    /* the first that an assumption keeps from happening */
    lw_reason obstacle;   /* the first thing that was not understood */
    lw_exprs exits;       /* see lw_loop */
    const lw_term *test;
    lw_block_requests blocks;
    bool pools_blocks, may_leak;
    lw_exprs loose_openers; /* of extremes: those that may hold again later */
    bool sets_errno;
    bool uses_foreign_local; /* of a piece: one that another piece declares */
    bool is_unportable;      /* it can be judged, but the facts do not say enough to rewrite it */

    LW_VEC(lw_memory *) memories;
    GHashTable *memory_of; /* from a base atom */

    /* What keeps the memories apart from each other and from the variables, with the assumptions. It is all
     * that is needed if `is_separated`. */
    lw_needs separations;
    lw_needs neighbours; /* memories that may overlap, but were shown not to clash in the root's own order */
    bool is_separated;
    lw_touches listed; /* one for each of the loop's accesses */
    struct lw_recipe *recipe;
    GList use;     /* its place among the kept models */
    lw_loop *loop; /* the facts, in the nest's arena */
} lw_nest;

static inline bool lw_exprs_hold(const lw_exprs *list, const lw_expr *expr)
{
    LW_EACH(each, *list)
        if (*each == expr)
            return true;
    return false;
}

/* The context of each loop in a function. It is reference-counted, and the nests share it. */
typedef struct lw_contexts {
    const lw_function *function;
    lw_arena *arena;
    GHashTable *by_loop;
    bool is_complete; /* the walk was made, so a loop with no context cannot be reached */
} lw_contexts;

/* Fills in `by_loop`. */
void lw_find_contexts(lw_loop_facts *facts, lw_contexts *contexts);
/* Fills in a nest of which the fields up to `only_measures` are set, as far as `is_unportable`. */
void lw_walk_nest(lw_nest *nest);
/* The context's term in the nest's table, made of the variables that hold its parts where possible. */
const lw_term *lw_import_term(const lw_nest *nest, const lw_term *term);

/* Groups the touches into memories. */
void lw_find_memories(lw_nest *nest);
/* The memory from which the atom loads an integer. Null if it is any other atom, or null. */
const lw_memory *lw_indexed_memory(const lw_nest *nest, const lw_atom *atom);
bool lw_is_varying_index(const lw_atom *atom, const void *nest); /* a test for lw_term_find */
/* Works out the bounds of each memory, and fills in its array. */
void lw_find_footprints(lw_nest *nest);
/* Whether the write comes before the read, at the same address, whenever the read happens. */
bool lw_plainly_covers(const lw_touch *write, const lw_touch *read);
bool lw_path_implies(const lw_path *path, const lw_path *other); /* because it extends the other */
/* If the context shows that two memories lie in one allocation, how far the second's base is past the
 * first's; else null. */
const lw_term *lw_displacement(const lw_nest *nest, const lw_memory *first, const lw_memory *second);

/* Whether it is the `do ... while (0)` that wraps a macro. */
bool lw_runs_once(const lw_stmt *loop);
lw_level *lw_new_level(lw_arena *arena, lw_terms *terms, const lw_level *parent, const lw_stmt *loop);
/* A level whose counter goes through so many bytes. */
const lw_level *lw_byte_level(lw_arena *arena, const lw_level *parent, const lw_term *bytes);
const lw_level *lw_level_of(const lw_nest *nest, const lw_stmt *loop); /* null if it never runs */
bool lw_level_contains(const lw_level *outer, const lw_level *inner);
/* Whether a value may differ between two iterations of the nest's root, at the same point of each. */
bool lw_moves_with_root(const lw_term *term);

#endif
