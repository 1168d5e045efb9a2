/* Facts about the whole program: what pointers may point to, who calls whom, what code reads and writes,
 * and which values are still needed. Every answer errs on the side of "may". */
#ifndef LW_ANALYSES_PROGRAM_PROGRAM_H
#define LW_ANALYSES_PROGRAM_PROGRAM_H

#include "ir/ir.h"

typedef struct lw_program_facts lw_program_facts;

/* The facts live in `arena`, and grow there as questions are asked. */
lw_program_facts *lw_analyze_program(lw_arena *arena, const lw_program *program);
/* Why unseen code may use the program's external names: "solve has no source". Null if none can. */
const char *lw_what_is_missing(const lw_program_facts *facts);

/* ---- Objects ---- */

typedef enum {
    LW_OBJECT_VAR,
    LW_OBJECT_HEAP,     /* all that one call allocates; a call of an allocating wrapper counts as its own */
    LW_OBJECT_STRING,   /* string literals */
    LW_OBJECT_FUNCTION, /* the target of a function pointer */
    LW_OBJECT_OUTSIDE,  /* memory of code that we cannot see. It may be any object that escapes. */
} lw_object_kind;

typedef struct {
    uint32_t id; /* dense, from 0 */
    lw_object_kind kind;
    const char *name; /* for messages: "grid", "the malloc at heat.c:12" */
    const lw_var *var;
    const lw_function *function;
    const lw_expr *site;   /* HEAP: the call */
    const char *allocator; /* HEAP: the library function behind it */
    bool escapes; /* unseen code, a thread or a signal handler may hold its address, or an integer may */
    /* OUTSIDE: what a function that is never called would be given. It may be any object but a local
     * variable, and no run of the program meets it. */
    bool is_hypothetical;
} lw_object;

/* A set, ordered by id. Sets are never null, and belong to the facts. */
typedef LW_VEC(const lw_object *) lw_objects;

const lw_object *lw_object_of_var(lw_program_facts *facts, const lw_var *var);
/* Both take nodes of the program, or nodes that loopwright made on top of its variables. */
const lw_objects *lw_points_to(lw_program_facts *facts, const lw_expr *pointer);
const lw_objects *lw_objects_at(lw_program_facts *facts, const lw_expr *place);
/* These two know that the OUTSIDE object stands for everything that escapes. */
bool lw_objects_may_overlap(const lw_objects *a, const lw_objects *b);
bool lw_objects_may_include(const lw_objects *set, const lw_object *object);
/* Whether the pointer may have been moved backwards, as `malloc(n) - 1` is, and so lie outside its object.
 * It goes by the text: a subtraction, or an offset that holds one or is negated. */
bool lw_may_point_before(lw_program_facts *facts, const lw_expr *pointer);
/* The same, if one step may have taken it back by more than the size of a number. */
bool lw_may_point_far_before(lw_program_facts *facts, const lw_expr *pointer);
/* Whether no arithmetic has touched the pointer, so that it is neither before its object nor at its end. */
bool lw_points_inside(lw_program_facts *facts, const lw_expr *pointer);
/* Whether the pointer, unless it is null, is at the first byte of a variable or of a block of the heap. */
bool lw_points_to_start(lw_program_facts *facts, const lw_expr *pointer);
/* The variable that a place is, or is a member of; else null. */
const lw_var *lw_named_var(const lw_expr *place);

/* ---- Calls ---- */

/* The functions that a call may enter. `*open` tells if it may also enter one that we cannot name. */
const lw_functions *lw_callees(lw_program_facts *facts, const lw_expr *call, bool *open);
typedef struct {
    const lw_expr *call;
    const lw_stmt *stmt; /* the innermost one around it */
} lw_call_site;
typedef LW_VEC(lw_call_site) lw_call_sites;
/* The calls that may enter a function. `*open` tells if a library or unseen code may call it too. */
const lw_call_sites *lw_callers(lw_program_facts *facts, const lw_function *function, bool *open);
/* The program's functions that a call of the library may enter before it returns: qsort's comparison, the
 * handlers that exit runs, and for an unknown function all that unseen code may call. */
const lw_functions *lw_callbacks(lw_program_facts *facts, const lw_expr *call);
const lw_functions *lw_exit_handlers(lw_program_facts *facts);     /* given to atexit, and destructors */
const lw_functions *lw_escaped_functions(lw_program_facts *facts); /* that unseen code may call */
/* Whether some run may enter the function. */
bool lw_is_reachable(lw_program_facts *facts, const lw_function *function);
bool lw_is_recursive(lw_program_facts *facts, const lw_function *function);

/* ---- Effects ---- */

typedef enum {
    LW_EFFECT_IO,           /* streams, files, the environment */
    LW_EFFECT_HIDDEN_STATE, /* rand, strtok: each call depends on the one before */
    LW_EFFECT_TIMER,
    LW_EFFECT_EXIT, /* exit, abort, a failed assert, longjmp */
    LW_EFFECT_SETJMP,
    LW_EFFECT_ALLOCATES,
    LW_EFFECT_FREES,
    LW_EFFECT_SETS_ERRNO,  /* or the floating-point flags */
    LW_EFFECT_READS_ERRNO, /* likewise; perror does */
    LW_EFFECT_VOLATILE,
    LW_EFFECT_UNKNOWN, /* a function with no body and no entry in the library table, or an opaque node */
    LW_EFFECT_COUNT,
} lw_effect;

typedef struct {
    const char *what; /* "printf", "inline assembly"; null if the code has no such effect */
    lw_range at;      /* the innermost place, which may be in a called function */
} lw_cause;

/* What running some code may do, with all that it calls. The sets leave out locals and parameters that are
 * not address_taken, and the called functions' own. Freeing an object is not a write; realloc reads it. */
typedef struct {
    const lw_objects *reads, *writes;
    lw_cause causes[LW_EFFECT_COUNT];
} lw_effects;

const lw_effects *lw_effects_of_function(lw_program_facts *facts, const lw_function *function);
const lw_effects *lw_effects_of_stmt(lw_program_facts *facts, const lw_stmt *stmt);
const lw_effects *lw_effects_of_expr(lw_program_facts *facts, const lw_expr *expr);
/* Of the call alone, once its operands have been evaluated. */
const lw_effects *lw_effects_of_call(lw_program_facts *facts, const lw_expr *call);
/* The expressions that the statement itself evaluates, lengths of arrays and initialisers included, but
 * none of the statements within it. */
lw_exprs lw_own_exprs(lw_arena *arena, const lw_stmt *stmt);

/* ---- The C library ---- */

typedef struct {
    const char *name;
    unsigned effects; /* a bit for each lw_effect */
    /* A letter for each argument, the last one repeating: '-' is used as a value only, and what it points to
     * is 'r' read, 'w' written, or 'm' both. */
    const char *arguments;
    bool is_maths; /* its results depend on its arguments alone */
    int cost;      /* of a maths function, in additions */
} lw_library_function;

/* Null for a function that the program defines, or that the table lacks. Knows the __builtin_ names. */
const lw_library_function *lw_library_function_of(const lw_function *function);
/* The letter of an argument, counted from 0. */
char lw_argument_letter(const lw_library_function *function, size_t index);
/* Its `effects`, and those that only this program could see: lgamma sets signgam. */
unsigned lw_library_effects(const lw_program_facts *facts, const lw_library_function *function);

/* ---- Values ---- */

/* Whether the value that `var` holds when `stmt` ends normally may be read later. */
bool lw_is_live_after(lw_program_facts *facts, const lw_stmt *stmt, const lw_var *var);
/* The same, but later runs of `stmt` itself, which must always end normally, do not count as reading. */
bool lw_is_live_outside(lw_program_facts *facts, const lw_stmt *stmt, const lw_var *var);
/* Whether errno or the floating-point flags, as `stmt` leaves them, may be tested later. Code that we
 * cannot see is taken not to test them. */
bool lw_errno_is_live_after(lw_program_facts *facts, const lw_stmt *stmt);
/* Whether an integer expression has one value each time that it runs, through constant variables and through
 * parameters that get the same constant from every caller. */
bool lw_constant_value(lw_program_facts *facts, const lw_expr *expr, int64_t *value);
/* Whether anything but its initialiser may store to a variable that is static, or whose address is taken. */
bool lw_may_be_written(lw_program_facts *facts, const lw_var *var);
/* Whether an automatic variable keeps, all its life, the value that it gets on entry or where declared. */
bool lw_is_never_reassigned(lw_program_facts *facts, const lw_var *var);

/* ---- Mentions ---- */

/* The variable whose value the expression is; else null. */
const lw_var *lw_loaded_variable(const lw_expr *expr);
bool lw_mentions(const lw_expr *expr, const lw_var *var);
bool lw_stmt_mentions(const lw_stmt *stmt, const lw_var *var);
/* Whether the statement assigns the variable, or takes its address. */
bool lw_may_reassign(const lw_stmt *stmt, const lw_var *var);
/* The same, or whether it declares it. */
bool lw_may_assign(const lw_stmt *stmt, const lw_var *var);
/* The same, or whether it may write it through a pointer or in a call. */
bool lw_may_change(lw_program_facts *facts, const lw_stmt *stmt, const lw_var *var);

#endif
