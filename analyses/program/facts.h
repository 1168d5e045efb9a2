/* What the files of this folder share. Nothing outside it includes this. */
#ifndef LW_ANALYSES_PROGRAM_FACTS_H
#define LW_ANALYSES_PROGRAM_FACTS_H

#include "analyses/program/solver.h"
#include "ir/tree.h"

typedef struct lw_instance lw_instance;

/* The nodes that stand for one variable or expression: one in each instance of its function. */
typedef struct lw_node_list {
    lw_node *node;
    struct lw_node_list *next;
} lw_node_list;

typedef enum { LW_NOT_ASKED, LW_VARYING, LW_CONSTANT } lw_constancy;

typedef struct {
    lw_object *object;
    lw_node_list *nodes;     /* its value if it is a plain pointer, and otherwise its address */
    int assignments;         /* to it or to a part of it, by name */
    const lw_expr *assigned; /* the right side of the last, if that is a plain `=` to the whole */
    lw_constancy constancy;
    int64_t value;
} lw_var_facts;

typedef struct {
    lw_call_site site;
    lw_functions callees, callbacks;
    bool is_open;
    const lw_effects *effects;
} lw_call_facts;

typedef struct {
    lw_storage_area *area;
    LW_VEC(lw_call_facts *) calls; /* that it makes */
    lw_call_sites callers;
    size_t size; /* in expressions */
    bool stores_pointers, calls_setjmp;
    bool is_cloned;      /* each direct call has its own instance */
    lw_instance *shared; /* the instance for all other calls */
    bool has_instance, is_reachable, is_recursive;
    bool escapes;         /* unseen code may call it */
    bool is_callback;     /* a known library function does */
    bool is_asynchronous; /* as a thread or a signal handler */
    const lw_effects *effects;
} lw_function_facts;

typedef struct {
    lw_node_list *nodes; /* a place's address, or a value */
    const lw_objects *objects;
    lw_call_facts *call;
} lw_expr_facts;

/* A pointer that the text moves backwards. */
typedef struct {
    const lw_node *pointer;
    lw_op op;
    const lw_expr *offset; /* null for a single step */
    int64_t element_size;
} lw_step_back;

struct lw_program_facts {
    lw_arena *arena;
    const lw_program *program;
    const char *missing; /* see lw_what_is_missing */
    bool calls_setjmp, reads_errno, watches_errno, reads_float_flags, names_signgam;

    /* By id. */
    lw_var_facts *vars;
    lw_function_facts *functions;
    lw_expr_facts *exprs;
    const lw_effects **stmt_effects;

    LW_VEC(lw_object *) objects;
    lw_object *outside, *hypothetical;
    GHashTable *made_vars; /* from a variable without an id to its object */
    GHashTable *sets;      /* equal sets are one */

    lw_solver solver;
    lw_storage_area *strings, *hypothetical_area;
    lw_node *files; /* points anywhere in one area that stands for all that they hold */
    LW_VEC(lw_step_back) steps_back;
    GHashTable *left_behind; /* the areas that those may take a pointer far from; made when first needed */
    LW_VEC(lw_instance *) unread; /* instances whose bodies have not yet been turned into rules */

    lw_functions escaped_functions, exit_handlers;
    const lw_effects *unseen_effects; /* of the escaped functions together */

    uint32_t *visits, search; /* for each point of each statement, the last search that came by */
};

static inline lw_function_facts *lw_facts_on(const lw_program_facts *facts, const lw_function *function)
{
    return &facts->functions[function->id];
}

/* ---- objects.c ---- */

lw_object *lw_new_object(lw_program_facts *facts, lw_object_kind kind, const char *name);
lw_object *lw_var_object(lw_program_facts *facts, const lw_var *var);
/* The set of the objects in `members`, which it sorts. They may repeat. */
const lw_objects *lw_make_set(lw_program_facts *facts, GPtrArray *members);
/* What a place lies in, or a pointer points to. Unlike the public answers, it may be empty. */
const lw_objects *lw_objects_behind(lw_program_facts *facts, const lw_expr *expr);

/* ---- flow.c, cloning.c ---- */

void lw_choose_clones(lw_program_facts *facts);
/* Solves the points-to problem, and with it finds the targets of calls. */
void lw_trace_pointers(lw_program_facts *facts);
/* Once that is done: the node of a place's address or of a value, which may be null. */
lw_node *lw_node_of(lw_program_facts *facts, const lw_expr *expr);

/* ---- calls.c ---- */

/* Adds a function unless it is there, and tells if it was not. */
bool lw_add_function(lw_arena *arena, lw_functions *set, const lw_function *function);
/* Lists the callers, finds recursion, and has each cycle summarised after all that it calls. */
void lw_close_call_graph(lw_program_facts *facts);
/* Whether the call may enter code that we know nothing about. */
bool lw_call_is_unknown(lw_program_facts *facts, const lw_expr *call);

/* ---- effects.c ---- */

/* Sets the effects of functions that call each other. With `with_unseen`, unseen code is among them. */
void lw_summarize(lw_program_facts *facts, const lw_functions *cycle, bool with_unseen);

/* ---- library.c ---- */

/* What a library function does with pointers. Unless it says otherwise, a result points outside. */
typedef enum {
    LW_USE_PLAIN,
    LW_USE_ALLOCATE,
    LW_USE_REALLOCATE,
    LW_USE_ALLOCATE_INTO, /* the first argument gets the new memory */
    LW_USE_RETURN_FIRST,  /* the result points into the first argument */
    LW_USE_COPY,          /* as memcpy */
    LW_USE_COPY_FORWARD,  /* as bcopy */
    LW_USE_SET_END,       /* as strtol */
    LW_USE_BYTES,         /* its buffer's bytes, which may be pointers, go to or come from a file */
    LW_USE_KEEP,          /* it holds on to its arguments */
    LW_USE_FORMAT,        /* as printf */
    LW_USE_ARGUMENT_LIST, /* it takes a va_list */
    LW_USE_SORT,
    LW_USE_SEARCH,
    LW_USE_AT_EXIT,
    LW_USE_EXIT,
    LW_USE_ASYNCHRONOUS, /* it keeps its arguments, and may call them at any time */
    LW_USE_OPEN,         /* callers look at errno only when it has failed, and so has set it */
    LW_USE_FLOAT_FLAGS,
} lw_pointer_use;

lw_pointer_use lw_pointer_use_of(const lw_function *function);

/* ---- liveness.c ---- */

/* Whether the node sets errno, or compares it with an error of the maths library. */
bool lw_watches_errno(const lw_expr *expr);

#endif
