/* What the files that turn libclang's cursors into an image share. All of it runs in the child process. */
#ifndef LW_FRONT_LOWER_H
#define LW_FRONT_LOWER_H

#include "front/image.h"
#include "front/jobs.h"
#include "front/scan.h"

#include <clang-c/Index.h>

typedef struct {
    lw_file_entry entry;
    const char *contents; /* a system header's too */
    size_t size;
    GHashTable *macro_end_by_begin, *macro_ends;  /* the offsets of macro invocations */
    GHashTable *semicolon_ends;                   /* of those whose definition ends in a semicolon */
    uint32_t first_included_at, last_included_at; /* the offsets in the unit's own file that lead here */
} lw_source;

/* The state of the function whose body is being lowered. */
typedef struct {
    lw_function *function;
    CXCursor cursor;
    lw_stmt *parent;
    const lw_stmt *break_target, *continue_target, *switch_target;
    GHashTable *labels, *gotos, *for_parts;
} lw_body_state;

typedef struct {
    lw_arena *arena;
    const lw_job *job;
    CXTranslationUnit tu;
    lw_image *image;
    GHashTable *sources;                    /* by CXFile */
    GHashTable *types, *pointers, *records; /* by clang's type, by target, and by declaration */
    GHashTable *locals, *typedefs;          /* by declaration */
    GHashTable *globals, *functions;        /* by name */
    GHashTable *exposed;                    /* the names that attributes give */
    const lw_type *int_type;
    lw_body_state body;
    int depth;
    bool too_deep;
    bool has_single_constants; /* -fsingle-precision-constant */
} lw_lowering;

/* ---- cursors.c ---- */

/* A cursor's children. Declare it with g_auto, and do not copy it. */
typedef struct {
    CXCursor *items;
    size_t count, capacity;
    CXCursor first_few[4];
} lw_cursors;
void lw_cursors_clear(lw_cursors *cursors);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(lw_cursors, lw_cursors_clear)
void lw_children(CXCursor cursor, lw_cursors *children);
void lw_expr_children(CXCursor cursor, lw_cursors *children); /* those that are expressions */
/* A key that is the same for every cursor on one declaration or statement. */
void *lw_cursor_key(CXCursor cursor);
const char *lw_take_string(lw_lowering *l, CXString string);
const char *lw_digest(lw_lowering *l, const GString *text);
const char *lw_cursor_name(lw_lowering *l, CXCursor cursor);
/* A declaration with macros expanded; a function's body is included only if asked for. */
const char *lw_declaration_text(lw_lowering *l, CXCursor cursor, bool with_body);
bool lw_evaluate_integer(CXCursor cursor, int64_t *value);
/* Counts `levels` of nesting, unless that would pass the limit. The caller takes them off `depth` again. */
bool lw_descend(lw_lowering *l, int levels);

/* ---- origins.c ---- */

lw_source *lw_source_of(lw_lowering *l, CXFile file); /* null for null */
void lw_note_macro_use(lw_lowering *l, CXCursor expansion);
/* `exact` is only a candidate until lw_settle_exactness has seen the node's neighbours. */
lw_origin lw_origin_of(lw_lowering *l, CXCursor cursor);
/* The text from a node's first token on, where it is spelled; empty if the token was pasted together. */
const char *lw_spelled_text(const lw_origin *origin);
bool lw_ends_in_macro(const lw_range *range);
void lw_take_semicolon(lw_origin *origin);

/* ---- exact.c ---- */

void lw_settle_exactness(lw_function *function);

/* ---- types.c ---- */

lw_type *lw_copy_type(lw_lowering *l, const lw_type *model);
const lw_type *lw_lower_type(lw_lowering *l, CXType type);
/* The type that a declaration or cast spells, with its variable lengths, which are also added to `lengths`.
 * The last `others` of the cursor's child expressions are no part of the type. */
const lw_type *lw_written_type(lw_lowering *l, CXCursor cursor, CXType type, size_t others,
                               lw_exprs *lengths);
const lw_type *lw_pointer_type(lw_lowering *l, const lw_type *target);
const lw_type *lw_decayed_type(lw_lowering *l, const lw_type *type);
/* The type of an expression that is not a place. */
const lw_type *lw_value_type(lw_lowering *l, CXCursor cursor);
const lw_type *lw_qualified_like(lw_lowering *l, const lw_type *type, const lw_type *model);
bool lw_is_variably_modified(const lw_type *type);
const char *lw_layout_of(lw_lowering *l, const lw_record *record); /* fills in its entry's `layout` */
/* The field of that name, or the anonymous member that holds it; null if there is neither. */
const lw_field *lw_field_towards(const lw_type *type, const char *name);

/* ---- symbols.c ---- */

lw_var *lw_new_var(lw_lowering *l, const char *name, const lw_type *type, lw_storage storage);
lw_var *lw_var_of(lw_lowering *l, CXCursor declaration);
lw_function_entry *lw_function_of(lw_lowering *l, CXCursor declaration);
/* `stmt` is the DECLARE that holds it, or null at file scope. */
void lw_lower_declaration(lw_lowering *l, CXCursor cursor, lw_stmt *stmt);
void lw_mark_exposed(lw_lowering *l); /* once every declaration is lowered */

/* ---- exprs.c ---- */

lw_expr *lw_new_expr(lw_lowering *l, lw_expr_kind kind, const lw_type *type, const lw_origin *origin);
void lw_add_operand(lw_lowering *l, lw_expr *expr, const lw_expr *operand);
lw_expr *lw_wrap_expr(lw_lowering *l, lw_expr_kind kind, const lw_type *type, const lw_expr *operand);
lw_expr *lw_new_opaque(lw_lowering *l, const char *name, const lw_type *type, const lw_origin *origin);
const lw_expr *lw_lower_expr(lw_lowering *l, CXCursor cursor); /* a place stays a place */
const lw_expr *lw_as_value(lw_lowering *l, const lw_expr *expr);
const lw_expr *lw_lower_value(lw_lowering *l, CXCursor cursor);
const lw_expr *lw_convert(lw_lowering *l, const lw_expr *value, const lw_type *type);

/* ---- constants.c ---- */

/* The value of a constant expression, or null. */
const lw_expr *lw_fold(lw_lowering *l, CXCursor cursor, const lw_origin *origin);
const lw_expr *lw_lower_string(lw_lowering *l, CXCursor cursor, const lw_origin *origin);

/* ---- extensions.c ---- */

const lw_expr *lw_lower_unmodelled(lw_lowering *l, CXCursor cursor, const char *name,
                                   const lw_origin *origin);
const lw_expr *lw_lower_unexposed(lw_lowering *l, CXCursor cursor, const lw_origin *origin);
const lw_expr *lw_lower_generic(lw_lowering *l, CXCursor cursor, const lw_origin *origin);
const lw_expr *lw_lower_sizeof(lw_lowering *l, CXCursor cursor, const lw_origin *origin);
/* What a call to a compiler's built-in function comes to, or null if it stays a call. */
const lw_expr *lw_lower_builtin(lw_lowering *l, CXCursor call, const lw_cursors *children,
                                const lw_origin *origin);

/* ---- initialisers.c ---- */

const lw_expr *lw_lower_initialiser(lw_lowering *l, CXCursor cursor, const lw_type *type);

/* ---- stmts.c and for_parts.c ---- */

const lw_stmt *lw_lower_stmt(lw_lowering *l, CXCursor cursor);
/* Lowers the body of l->body.function. `lengths` are evaluated on entry. */
void lw_lower_body(lw_lowering *l, CXCursor cursor, lw_exprs lengths);

enum { LW_FOR_INIT = 1, LW_FOR_TEST = 2, LW_FOR_STEP = 4 };
/* Which parts the header of a `for` has, given that it has `count`; -1 if that cannot be told. */
int lw_for_parts(lw_lowering *l, CXCursor loop, size_t count);

/* ---- diagnostics.c ---- */

bool lw_misses_header(lw_lowering *l);
/* Records the compiler's errors, and marks the functions that they may touch. */
void lw_collect_errors(lw_lowering *l);
void lw_report_too_deep(lw_lowering *l, const lw_origin *origin, const char *name);

#endif
