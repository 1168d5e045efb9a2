/* Prints IR as CUDA C++ that means what the C meant. A source gathers one .cu file, and a printer one
 * function in it. What cannot be written exactly becomes the source's refusal; printing then goes on, and its
 * text is worthless. */
#ifndef LW_ADVISORS_WRITERS_CUDA_PRINTER_H
#define LW_ADVISORS_WRITERS_CUDA_PRINTER_H

#include "advisors/ids.h"
#include "advisors/writers/cuda/inspect.h"
#include "advisors/writers/port.h"
#include "advisors/writers/sources.h"
#include "analyses/loops/reasons.h"
#include "ir/tree.h"

typedef struct lw_cu_language lw_cu_language;

typedef struct lw_cu_source {
    lw_arena *arena;
    const lw_plan *plan;
    const char *space;   /* the namespace, in which the user's names hide CUDA's */
    const char *refusal; /* the first */
    GHashTable *names;   /* all that are declared in the namespace */
    GHashTable *records, *enumerators, *functions, *capitals;
    GHashTable *stand_ins;                             /* from a function to the variable for its address */
    GString *undefs, *tags, *constants, *types, *code; /* the file's parts, in order */
    bool spans_ranks;                                  /* see mpi/ranks.h */
    const struct lw_cu_cutting *cutting;               /* then, of the latest kernel */
    bool uses_float, uses_pairs, uses_search, uses_colours, uses_products;
    struct lw_cu_sweep *last_sweep; /* that has been written; see sweeps.c */
    const lw_loop *loop;            /* the region's that is being written */
    const lw_function *callee;      /* the innermost called function that is being printed, or null */
    GHashTable *marks;              /* from each cause, as text, to its mark; null if no causes are kept */
    LW_VEC(const lw_line_cause *) causes;

    /* All null in CUDA; see language.h. */
    const lw_cu_language *language, *kernel_language; /* its own, or that of its launchers' kernels */
    struct lw_cu_source *launchers;                   /* of a kernel's source; it keeps the marks */
    LW_VEC(struct lw_cu_source *) kernels; /* whose `space` names each, and whose `code` is all of it */
    struct lw_cu_language_state *state;
    /* The threads' own variables that go on a slab, because they need an address and the language gives them
     * none. A refusal that adds to these calls for another try. */
    GHashTable *addressed;
} lw_cu_source;

/* How tightly text binds, as in lw_precedence. */
enum {
    LW_CU_COMMA = 1,
    LW_CU_ASSIGNMENT = 2,
    LW_CU_CONDITIONAL = 3,
    LW_CU_SUM = 12,
    LW_CU_PRODUCT = 13,
    LW_CU_PREFIX = 14,
    LW_CU_POSTFIX = 15,
    LW_CU_PRIMARY = 16,
};

typedef struct {
    const char *text;
    int precedence;
} lw_cu_code;

typedef struct {
    const char *name;
    bool is_indirect; /* `name` points to the variable, or to its first element */
    bool is_const;    /* it is declared const although the variable is not */
} lw_cu_binding;

typedef struct lw_cu_printer lw_cu_printer;

/* What kernels, called functions and launchers do differently. Only `import` is required. */
typedef struct {
    /* Makes a parameter of a variable from outside, when it is first used. */
    lw_cu_binding (*import)(lw_cu_printer *printer, const lw_var *var);
    /* Likewise for lw_cu_flat_length. Null if it cannot. */
    const char *(*import_length)(lw_cu_printer *printer, const lw_type *array);
    /* Each may print a node in its own way, and otherwise returns null text or false. */
    lw_cu_code (*expr)(lw_cu_printer *printer, const lw_expr *expr);
    bool (*stmt)(lw_cu_printer *printer, const lw_stmt *stmt);
    bool (*declare)(lw_cu_printer *printer, const lw_var *var);
} lw_cu_dialect;

/* A helper, and the text that follows its name. */
typedef struct {
    const lw_var *helper;
    const char *suffix;
} lw_cu_detour;

/* Shared by a kernel and all that it calls. */
typedef struct {
    GHashTable *updates;     /* from assignments that must be atomic to their lw_update */
    GHashTable *bins;        /* from some of those to the helper that gathers them */
    GHashTable *detours;     /* from places to the lw_cu_detour that is printed for them; may be null */
    GHashTable *callees;     /* those already printed */
    lw_exprs nan_risks;      /* see lw_loop */
    const lw_var *alarm;     /* stands for the pointer to the flag that they and the loop's exits raise */
    const lw_var *heap;      /* the helper that pools the blocks which it allocates; may be null */
    lw_exprs doubtful_reads; /* the places that the loop's `watches` check */
    const lw_loop *loop;
    const lw_var *turn; /* if not null, the helper that makes the updates, in place of atomics */
    lw_slices slices;   /* with the kernel's own variables for their starts and lengths */
} lw_cu_context;

struct lw_cu_printer {
    lw_cu_source *source;
    lw_arena *arena;
    const lw_cu_dialect *dialect;
    void *owner; /* for the dialect */
    lw_cu_context *context;
    GString *out;
    GString *prologue; /* declarations that go before `out` */
    int depth;
    uint32_t line;           /* of the statement being printed */
    lw_range at;             /* of the innermost statement that is still open, or of the whole */
    const char *cause;       /* the mark of the lines that bring none of their own */
    GHashTable *outer_names; /* of the parameters and the prologue */
    lw_strings block_names;  /* of the open blocks */
    GHashTable *bindings;    /* from lw_var to lw_cu_binding */
    GHashTable *lengths;     /* from a type's variable_length to the name of its flat length */
    GHashTable *replaced;    /* from nodes to the text that is printed for them */
    GHashTable *marks;       /* from assignments to text that must run with them */
};

/* ---- source.c ---- */

lw_cu_source *lw_cu_new_source(lw_arena *arena, const lw_plan *plan, const char *space);
/* Where a kernel of these launchers is printed: in CUDA, among them. */
lw_cu_source *lw_cu_source_for_kernel(lw_cu_source *launchers, const char *name);
const char *lw_cu_source_text(lw_cu_source *source, const char *heading); /* with its marks */
lw_cu_printer *lw_cu_new_printer(lw_cu_source *source, const lw_cu_dialect *dialect, void *owner);
GString *lw_cu_new_text(lw_arena *arena);

/* Keeps the first reason given. Returns text that may stand for what could not be printed. */
lw_cu_code lw_cu_refuse(lw_cu_source *source, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Adds a line at the printer's depth, folded if it is long. A line that ends in { opens a block, and one that
 * starts with } closes one. */
void lw_cu_line(lw_cu_printer *printer, const char *format, ...) G_GNUC_PRINTF(2, 3);
void lw_cu_prologue_line(lw_cu_printer *printer, const char *text);
void lw_cu_append_line(GString *out, int depth, const char *text);
/* Any text as a string literal. */
const char *lw_cu_quote(lw_arena *arena, const char *bytes, size_t size);

/* ---- causes.c: a line's text may start with a mark, which says why the line is there ---- */

const char *lw_cu_mark_for(lw_cu_source *source, lw_line_cause cause);
/* For the code that the printer is at. `format` gives one sentence. */
const char *lw_cu_mark(const lw_cu_printer *printer, const char *lesson, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
const char *lw_cu_unmarked(const char *line);
/* The file without its marks, and with their causes in its lines. */
lw_port_file lw_cu_traced_file(const lw_cu_source *source, const char *path, const char *marked);

/* ---- names.c: each returns `wanted` if it is free, and otherwise something close ---- */

const char *lw_cu_identifier(lw_arena *arena, const char *text);        /* any text, made into one */
const char *lw_cu_name_from(lw_arena *arena, const char *text);         /* grid_u for `grid->u` */
const char *lw_cu_legal_name(lw_cu_source *source, const char *wanted); /* not reserved in C++ or CUDA */
const char *lw_cu_file_name(lw_cu_source *source, const char *wanted);
const char *lw_cu_outer_name(lw_cu_printer *printer, const char *wanted);
const char *lw_cu_block_name(lw_cu_printer *printer, const char *wanted);
bool lw_cu_is_visible(const lw_cu_printer *printer, const char *name);
/* A name from the namespace, qualified if a variable hides it. */
const char *lw_cu_qualified(const lw_cu_printer *printer, const char *name);
void lw_cu_bind(lw_cu_printer *printer, const lw_var *var, lw_cu_binding binding);
lw_cu_binding lw_cu_binding_of(lw_cu_printer *printer, const lw_var *var); /* imports it if need be */

/* Names a variable of one of the runtime's types, which the caller declares. Called functions that use it get
 * it as they would a global. */
const lw_var *lw_cu_add_helper(lw_cu_printer *printer, const char *type, const char *name);
const char *lw_cu_helper(lw_cu_printer *printer, const lw_var *helper); /* as a postfix expression */
/* From now on the helper and the suffix are printed for the place, in called functions too. */
void lw_cu_add_detour(lw_cu_printer *printer, const lw_expr *place, const lw_var *helper, const char *suffix);

/* ---- types.c ---- */

enum { LW_CU_RUNTIME_TYPE = INT_MIN }; /* the `align` of an opaque type that is printed as its name */

/* A declaration of `name`, or with an empty name the type alone. Outermost qualifiers are dropped. C++ has no
 * variable-length arrays, so a pointer to one becomes a pointer to its flat elements. */
const char *lw_cu_declaration(lw_cu_source *source, const lw_type *type, const char *name);
const char *lw_cu_type(lw_cu_source *source, const lw_type *type);
/* Makes sure that a record's members are declared. */
void lw_cu_complete(lw_cu_source *source, const lw_type *type);
/* The type of an indirect binding to `var`. */
const lw_type *lw_cu_indirect_type(lw_arena *arena, const lw_var *var);
bool lw_cu_is_variable_array(const lw_type *type);
const lw_type *lw_cu_flat_element(const lw_type *type); /* the outermost part that has a constant size */
/* How many flat elements a variable-length array holds. */
lw_cu_code lw_cu_flat_length(lw_cu_printer *printer, const lw_type *array);
/* Declares the flat lengths that are written within `range` for the type of `var`. */
void lw_cu_declare_lengths(lw_cu_printer *printer, const lw_var *var, lw_range range);

/* ---- expressions.c, values.c, calls.c, atomics.c ---- */

lw_cu_code lw_cu_print(lw_cu_printer *printer, const lw_expr *expr);
/* The text, in parentheses if it binds less tightly than `least`. */
const char *lw_cu_wrap(lw_arena *arena, lw_cu_code code, int least);
const char *lw_cu_expr(lw_cu_printer *printer, const lw_expr *expr, int least);
const char *lw_cu_test_text(lw_cu_printer *printer, const lw_expr *expr); /* as the test of an if or a loop */
const char *lw_cu_effect(lw_cu_printer *printer, const lw_expr *expr);    /* where its value is not used */
/* A value that is to be assigned to `type`, with a cast where C++ needs one. */
const char *lw_cu_converted(lw_cu_printer *printer, const lw_expr *value, const lw_type *type);
lw_cu_code lw_cu_prefixed(lw_arena *arena, const char *prefix, lw_cu_code code);
/* In another language than CUDA, this may leave the value as it is, with its own precedence. */
lw_cu_code lw_cu_cast(lw_cu_printer *printer, const lw_type *type, const lw_expr *value);
lw_cu_code lw_cu_address_of(lw_cu_printer *printer, const lw_expr *place);

lw_cu_code lw_cu_integer(lw_cu_printer *printer, const lw_expr *expr);
lw_cu_code lw_cu_real(lw_cu_printer *printer, const lw_expr *expr);
const char *lw_cu_initializer(lw_cu_printer *printer, const lw_type *type, const lw_expr *init);
const char *lw_cu_identity(lw_combine combine,
                           const lw_type *type); /* null if a copy starts at the old value */

lw_cu_code lw_cu_call(lw_cu_printer *printer, const lw_expr *call);
/* Chooses, by the pointer's value, among calls of each function that it may point to. */
typedef lw_cu_code lw_cu_caller(lw_cu_printer *printer, const lw_expr *call, const lw_function *function);
lw_cu_code lw_cu_call_through_pointer(lw_cu_printer *printer, const lw_expr *call, lw_cu_caller *print_call);
/* Whether rand_r, erand48 and their kin have this name, and keep the C library's constants. */
bool lw_cu_is_generator(const lw_cu_source *source, const char *name);
/* In heap.c: a malloc, calloc or free that goes to the context's heap; else null text. */
lw_cu_code lw_cu_pooled_call(lw_cu_printer *printer, const lw_expr *call);
/* Refuses a call of the program's own function if no copy of that could serve it. */
bool lw_cu_can_call(lw_cu_printer *printer, const lw_expr *call, const lw_function *function);
/* The host's address of a function. It reaches device code as a global would, whose id is past the program's.
 */
lw_cu_code lw_cu_function_address(lw_cu_printer *printer, const lw_function *function);
const char *lw_cu_combiner(lw_combine combine); /* the runtime's name for it */
lw_cu_code lw_cu_atomic(lw_cu_printer *printer, const lw_update *update);

/* ---- statements.c ---- */

/* CUDA sets aside a thread's local memory for every thread that the GPU can hold. */
enum { LW_CU_MOST_LOCAL_BYTES = 16 * 1024 };

void lw_cu_stmt(lw_cu_printer *printer, const lw_stmt *stmt);
/* A block's statements without its braces, or any other statement. */
void lw_cu_contents(lw_cu_printer *printer, const lw_stmt *stmt);
/* Defines a static variable whose value never changes in the function that uses it. False if it may change.
 */
bool lw_cu_define_constant(lw_cu_printer *printer, const lw_var *var, lw_cu_binding *binding);

#endif
