/* The OpenMP and OpenACC directives of a program, as records beside its tree. The tree itself is the serial
 * program, which is what a compiler that ignores them sees. */
#ifndef LW_IR_DIRECTIVES_H
#define LW_IR_DIRECTIVES_H

#include "ir/ir.h"

/* What a directive's name is made of: `target teams distribute` has three parts. */
typedef enum {
    LW_PART_THREADS = 1 << 0, /* OpenMP's parallel */
    LW_PART_FOR = 1 << 1,
    LW_PART_SIMD = 1 << 2,
    LW_PART_DEVICE = 1 << 3, /* its statement runs on the device: target, and OpenACC's compute constructs */
    LW_PART_TEAMS = 1 << 4,  /* OpenACC's parallel too */
    LW_PART_DISTRIBUTE = 1 << 5,
    LW_PART_LOOP = 1 << 6,
    LW_PART_KERNELS = 1 << 7,
    LW_PART_DATA = 1 << 8,
    LW_PART_ENTER = 1 << 9,
    LW_PART_EXIT = 1 << 10,
    LW_PART_UPDATE = 1 << 11,
    LW_PART_CRITICAL = 1 << 12,
    LW_PART_ATOMIC = 1 << 13,
    LW_PART_ORDERED = 1 << 14,
    LW_PART_SINGLE = 1 << 15,
    LW_PART_MASTER = 1 << 16,
    LW_PART_BARRIER = 1 << 17,
    LW_PART_DECLARE = 1 << 18, /* its variables are on the device for good */
    LW_PART_THREADPRIVATE = 1 << 19,
    LW_PART_REQUIRES = 1 << 20,
    LW_PART_OTHER_BLOCK = 1 << 21, /* not modelled, and has a statement: task, sections */
    LW_PART_OTHER = 1 << 22,       /* not modelled, and stands alone: cancel, scan */
    LW_PART_INERT = 1 << 23,       /* changes no result: routine, flush */
    LW_PART_WAIT = 1 << 24,        /* OpenACC's */

    LW_PARTS_OF_LOOPS = LW_PART_FOR | LW_PART_SIMD | LW_PART_DISTRIBUTE | LW_PART_LOOP,
    LW_PARTS_OF_DATA =
        LW_PART_DEVICE | LW_PART_DATA | LW_PART_ENTER | LW_PART_EXIT | LW_PART_UPDATE | LW_PART_DECLARE,
    LW_PARTS_THAT_EXCLUDE = LW_PART_CRITICAL | LW_PART_ATOMIC | LW_PART_ORDERED,
    LW_PARTS_WITH_STATEMENTS = LW_PARTS_OF_LOOPS | LW_PARTS_THAT_EXCLUDE | LW_PART_THREADS | LW_PART_DEVICE |
                               LW_PART_TEAMS | LW_PART_DATA | LW_PART_SINGLE | LW_PART_MASTER |
                               LW_PART_OTHER_BLOCK,
} lw_part;

typedef enum {
    LW_CLAUSE_OTHER, /* known by its name alone */
    LW_CLAUSE_VALUE, /* if, collapse, safelen, num_threads */
    LW_CLAUSE_SHARED,
    LW_CLAUSE_PRIVATE,
    LW_CLAUSE_FIRSTPRIVATE,
    LW_CLAUSE_LASTPRIVATE,
    LW_CLAUSE_LINEAR,
    LW_CLAUSE_REDUCTION,
    LW_CLAUSE_DATA,
    LW_CLAUSE_DEVICE_POINTER,
} lw_clause_kind;

/* What a data clause does. One with neither direction only allocates or releases. */
typedef enum {
    LW_MOVES_IN = 1 << 0,
    LW_MOVES_OUT = 1 << 1,
    LW_MOVES_ALWAYS = 1 << 2,
    LW_MUST_BE_PRESENT = 1 << 3,
    LW_DELETES = 1 << 4, /* whatever the count of references */
} lw_motion;

/* One entry of a clause's list: `x`, `g->u[0:n]`. Its expressions have no ids and no origins, and what could
 * not be understood in them is opaque. */
typedef struct {
    const char *text;
    const lw_var *var;    /* that it starts at */
    const lw_expr *place; /* what it names, less any section */
    bool is_section;
    bool has_rows;                /* the section has further dimensions */
    const lw_expr *first, *count; /* of the first dimension; null where left out */
} lw_item;

typedef struct {
    lw_clause_kind kind;
    const char *name;
    const char *argument; /* all between its parentheses; empty if it has none */
    const char *modifier; /* what stands before a list's colon; or empty */
    unsigned motion;
    const lw_expr *value;
    LW_VEC(lw_item) items;
} lw_clause;

typedef struct lw_directive {
    bool is_openacc;
    unsigned parts;   /* none if its name is not known */
    const char *name; /* "omp parallel for" */
    /* From the # to the end of the last clause; or if a macro makes it, the macro's line. */
    lw_range at;
    bool from_macro;
    LW_VEC(lw_clause) clauses; /* `critical(x)`, `wait(x)` and the like count as clauses of those names */

    const lw_unit *unit;
    const lw_stmt *within;            /* the innermost statement around it; null at file scope */
    const lw_stmt *stmt;              /* the one that follows it there, or null */
    const struct lw_directive *outer; /* the innermost one whose statement holds it */

    const char *fault; /* why it was not understood, as a sentence; or null */
    bool is_wrong;     /* no compiler would take it as it was meant */
} lw_directive;
typedef LW_VEC(const lw_directive *) lw_directive_list;

typedef struct {
    lw_directive_list all;        /* in source order */
    GHashTable *before;           /* from a statement to the list of those that stand just before it */
    GHashTable *closing;          /* from a block to the list of those after its last statement */
    LW_VEC(lw_diagnostic) errors; /* of the units that could not be preprocessed */
} lw_directives;

lw_directive_list lw_directives_before(const lw_directives *directives, const lw_stmt *stmt);
lw_directive_list lw_directives_closing(const lw_directives *directives, const lw_stmt *block);
/* The innermost directive whose statement is `stmt` or holds it; or null. */
const lw_directive *lw_directive_around(const lw_directives *directives, const lw_stmt *stmt);
/* The directive itself if it has one of `parts`, or else the innermost such around it; or null. */
const lw_directive *lw_enclosing(const lw_directive *directive, unsigned parts);
/* Whether it applies to `stmt`, and does not just stand before it. */
bool lw_has_statement(const lw_directive *directive);

const lw_clause *lw_clause_named(const lw_directive *directive, const char *name); /* may be null */
/* The entry for a variable in a clause of that kind, or null. `clause` may be null. */
const lw_item *lw_item_for(const lw_directive *directive, lw_clause_kind kind, const lw_var *var,
                           const lw_clause **clause);

#endif
