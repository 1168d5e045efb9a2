/* Prints IR as GLSL that means what the C meant, within the frame that the CUDA writer gives a kernel.
 *
 * A pointer is a buffer reference, whose one member `v` is what it points to. Two kinds of value have another
 * type where they are stored in memory, an array or a struct: a pointer is a ulong there, and an integer
 * narrower than int has its own size there, and is an int elsewhere. */
#ifndef LW_ADVISORS_WRITERS_VULKAN_GLSL_H
#define LW_ADVISORS_WRITERS_VULKAN_GLSL_H

#include "advisors/writers/cuda/language.h"

/* The parts of src/runtime/vulkan that a shader may include. */
typedef enum {
    LW_GL_ATOMICS,
    LW_GL_LIBC,
    LW_GL_MATHS,
    LW_GL_REDUCTIONS,
    LW_GL_PAIRS,
    LW_GL_SEARCH,
    LW_GL_LIBRARIES
} lw_gl_library;

/* What one shader has needed so far. */
typedef struct lw_cu_language_state {
    GHashTable *declared; /* the names of its pointer types and bundles */
    GString *bundles, *functions;
    bool includes[LW_GL_LIBRARIES];
    bool adds_reals;          /* atomically, which some devices do in one step */
    bool gives_up;            /* a thread may return early */
    const lw_expr *statement; /* the expression that is being printed as a whole statement */
    GHashTable *aliases;      /* see lw_gl_alias */
    GHashTable *assigned;     /* the names of the variables that it stores to */
    size_t point_start;       /* in `functions`, of the sweep's point that is being printed */
} lw_gl_shader;

lw_gl_shader *lw_gl_shader_of(lw_cu_source *source);

/* ---- shader.c ---- */

const char *lw_gl_cell(lw_cu_source *source, const lw_type *type, const char *pointer, const char *value);
void lw_gl_declare_sum(lw_cu_source *source, const lw_type *type);
const char *lw_gl_sums_type(lw_cu_source *source, const lw_type *type, size_t count);
void lw_gl_bundle(lw_cu_kernel *kernel, lw_cu_bundle *bundle);
void lw_gl_define(lw_cu_kernel *kernel, const char *comment);
void lw_gl_define_first(lw_cu_kernel *kernel, const char *comment, const lw_strings *parameters,
                        const char *body);
/* Writes a kernel's file as far as its types, and declares its SPIR-V to the launcher. */
void lw_gl_begin_file(const lw_cu_kernel *kernel, const char *comment);
/* The prologue's lines, moved out to file scope. */
void lw_gl_append_variables(GString *out, const lw_cu_printer *printer);
/* Returns whether the parameters are few enough to be pushed. */
bool lw_gl_list_host_types(lw_cu_source *source, const lw_strings *parameters, lw_strings *types);

/* ---- sweeps.c ---- */

const char *lw_gl_begin_point(lw_cu_sweep *sweep);
void lw_gl_define_point(lw_cu_sweep *sweep, const char *comment);

/* ---- keywords.c ---- */

bool lw_gl_is_reserved(const char *name);

/* ---- types.c ---- */

const char *lw_gl_declaration(lw_cu_source *source, const lw_type *type, const char *name);
const char *lw_gl_stored_type(lw_cu_source *source, const lw_type *type);
bool lw_gl_is_narrow(const lw_type *type);
lw_cu_code lw_gl_to_stored(lw_cu_source *source, const lw_type *type, lw_cu_code value);
lw_cu_code lw_gl_from_stored(lw_cu_source *source, const lw_type *type, lw_cu_code stored);
/* `name(argument)`: a call or a conversion. */
lw_cu_code lw_gl_apply(lw_arena *arena, const char *name, lw_cu_code argument);

/* A member of a struct in GLSL. Those that only fill what GLSL cannot declare have no field. */
typedef struct {
    const char *name;
    const lw_type *type;
    int64_t offset;
    const lw_field *field;
} lw_gl_member;
typedef LW_VEC(lw_gl_member) lw_gl_members;
const lw_gl_members *lw_gl_members_of(lw_cu_source *source, const lw_type *record);

/* ---- constants.c ---- */

/* A literal, or an expression that GLSL would work out differently. Null text for any other. */
lw_cu_code lw_gl_constant(lw_cu_printer *printer, const lw_expr *expr);
const char *lw_gl_initializer(lw_cu_printer *printer, const lw_type *type, const lw_expr *init);

/* ---- places.c ---- */

lw_cu_code lw_gl_place(lw_cu_printer *printer, const lw_expr *place);
bool lw_gl_is_stored(lw_cu_printer *printer, const lw_expr *place);
lw_cu_code lw_gl_address_of(lw_cu_printer *printer, const lw_expr *place);
lw_cu_code lw_gl_decay(lw_cu_printer *printer, const lw_expr *expr);
/* A pointer plus or minus an integer, or minus a pointer. */
lw_cu_code lw_gl_pointer_sum(lw_cu_printer *printer, const lw_expr *expr);

/* ---- locals.c ---- */

/* All of a thread's own variable, or of an array or a member in it. GLSL has no pointers to those. */
typedef struct {
    const char *text; /* null if the pointer is to something else */
    const lw_type *type;
    const lw_var *root;
} lw_gl_local;
lw_gl_local lw_gl_local_behind(lw_cu_printer *printer, const lw_expr *pointer);
/* What a pointer parameter of the function that is being printed stands for; null if it is a real pointer. */
const lw_gl_local *lw_gl_alias(lw_cu_printer *printer, const lw_var *parameter);
const lw_var *lw_gl_own_variable_at(lw_cu_printer *printer,
                                    const lw_expr *place); /* null if it is in memory */
bool lw_gl_is_const(const lw_type *type);
void lw_gl_note_store(lw_cu_printer *printer, const lw_var *var);
/* Goes with a refusal. The next try has the variable in memory, if it can be there. */
void lw_gl_ask_for_address(lw_cu_printer *printer, const lw_var *var);
/* Does both. With no variable, `what` names the thing. */
lw_cu_code lw_gl_refuse_address(lw_cu_printer *printer, const lw_var *var, const char *what);
bool lw_gl_declare(lw_cu_printer *printer, const lw_var *var);

/* ---- expressions.c ---- */

lw_cu_code lw_gl_node(lw_cu_printer *printer, const lw_expr *expr);
lw_cu_code lw_gl_cast(lw_cu_printer *printer, const lw_type *type, const lw_expr *value);
const char *lw_gl_converted(lw_cu_printer *printer, const lw_expr *value, const lw_type *type);
/* An int, cut down to the values of a narrow type. */
lw_cu_code lw_gl_narrowed(lw_arena *arena, const lw_type *type, lw_cu_code value);
lw_cu_code lw_gl_truth(lw_cu_printer *printer, const lw_expr *expr); /* as a bool */
/* The function that gives an operator its meaning in C; null if it has that already. */
const char *lw_gl_function_for(lw_op op, const lw_type *type);
/* A test for lw_any_in_expr: without such a node, the compiler works an expression out. */
bool lw_gl_varies(const lw_expr *expr, const void *data);

/* ---- statements.c ---- */

/* An assignment or a step. Its value is the stored one. */
lw_cu_code lw_gl_write(lw_cu_printer *printer, const lw_expr *expr, bool is_used);
lw_cu_code lw_gl_atomic(lw_cu_printer *printer, const lw_update *update, const char *combiner,
                        const char *term, const char *value);
const char *lw_gl_effect(lw_cu_printer *printer, const lw_expr *expr);
void lw_gl_open_strips(lw_cu_printer *printer, char axis, const char *trips, const char *number);
bool lw_gl_stmt(lw_cu_printer *printer, const lw_stmt *stmt);
const char *lw_gl_first_test(lw_cu_printer *printer, const lw_stmt *loop);

/* ---- functions.c, library.c ---- */

lw_cu_kernel *lw_gl_kernel_of(lw_cu_printer *printer); /* also from within a called function */
/* Keeps a called function's later variables from hiding a name at file scope. */
void lw_gl_keep_in_view(lw_cu_printer *printer, const char *name);
lw_cu_code lw_gl_call(lw_cu_printer *printer, const lw_expr *call);
lw_cu_code lw_gl_call_library(lw_cu_printer *printer, const lw_expr *call, const lw_function *function);

#endif
