/* The program's own functions in a shader. The kernel's variables are at file scope, so a function names the
 * globals that it uses directly. Where it is given a pointer to a caller's own variable, it is copied with an
 * inout parameter in that place. */
#include "advisors/writers/vulkan/glsl.h"

#include <string.h>

typedef struct {
    lw_cu_printer *kernel;
} callee;

static lw_cu_binding import_global(lw_cu_printer *printer, const lw_var *var);
static const lw_cu_dialect dialect = {.import = import_global};

static lw_cu_printer *kernel_printer(lw_cu_printer *printer)
{
    return printer->dialect == &dialect ? ((const callee *)printer->owner)->kernel : printer;
}

lw_cu_kernel *lw_gl_kernel_of(lw_cu_printer *printer)
{
    return kernel_printer(printer)->owner;
}

void lw_gl_keep_in_view(lw_cu_printer *printer, const char *name)
{
    void *is_ours = NULL;
    g_hash_table_lookup_extended(printer->outer_names, name, NULL, &is_ours);
    if (printer->dialect != &dialect || is_ours == printer)
        return;
    if (lw_cu_is_visible(printer, name))
        lw_cu_refuse(printer->source, "two things would be called %s in GLSL; rename one of them", name);
    g_hash_table_insert(printer->outer_names, (char *)name, printer);
}

static lw_cu_binding import_global(lw_cu_printer *printer, const lw_var *var)
{
    lw_cu_binding binding = {0};
    if (lw_cu_define_constant(printer, var, &binding))
        return binding;
    lw_cu_printer *kernel = kernel_printer(printer);
    binding = lw_cu_binding_of(kernel, var);
    if (!g_hash_table_contains(kernel->outer_names, binding.name))
        lw_cu_refuse(printer->source,
                     "the loop counts with the global %s, which a called function reads; pass it instead",
                     var->name);
    lw_gl_keep_in_view(printer, binding.name);
    return binding;
}

/* ---- Definitions ---- */

/* How one call passes a parameter. */
typedef struct {
    lw_gl_local local; /* the caller's variable that it stands for, if it has text */
    bool is_written;
} passing;

static const char *declare_parameter(lw_cu_printer *printer, const lw_var *parameter, const passing *how)
{
    const char *name = lw_cu_outer_name(printer, parameter->name);
    lw_cu_bind(printer, parameter, (lw_cu_binding){.name = name});
    GHashTable *aliases = lw_gl_shader_of(printer->source)->aliases;
    if (how->local.text) {
        lw_gl_local *alias = LW_NEW(printer->arena, lw_gl_local);
        const lw_gl_local *outer = lw_gl_alias(printer, how->local.root);
        *alias = (lw_gl_local){name, how->local.type, outer ? outer->root : how->local.root};
        g_hash_table_insert(aliases, (void *)parameter, alias);
    } else
        g_hash_table_remove(aliases, parameter);
    return lw_format(
        printer->arena, "%s%s", how->is_written ? "inout " : "",
        lw_cu_declaration(printer->source, how->local.text ? how->local.type : parameter->type, name));
}

static const char *print_function(lw_cu_printer *kernel, const lw_function *function, const passing *passings)
{
    lw_arena *arena = kernel->arena;
    lw_cu_source *source = kernel->source;
    const lw_range *at = &function->origin.range;
    const lw_type *result = function->type->target;
    lw_cu_printer *printer = lw_cu_new_printer(source, &dialect, &(callee){kernel});
    printer->context = kernel->context;
    printer->at = *at;
    printer->line = at->line;
    const lw_function *outer = source->callee;
    source->callee = function;
    const char *cause = printer->cause =
        lw_cu_mark(printer, LW_DECISION_CALLED_FROM_REGION,
                   "The kernel calls %s, so its shader has a copy of it.", function->name);
    lw_strings parameters = {0};
    for (size_t i = 0; i < function->parameters.count; i++)
        LW_PUSH(arena, parameters, declare_parameter(printer, function->parameters.items[i], &passings[i]));
    LW_EACH(parameter, function->parameters)
        lw_cu_declare_lengths(printer, *parameter, (lw_range){at->file, .end = UINT32_MAX});
    lw_cu_contents(printer, function->body);
    const lw_stmts *body = &function->body->children;
    bool returns = body->count && body->items[body->count - 1]->kind == LW_STMT_RETURN;
    if (result->kind != LW_TYPE_VOID && !returns)
        lw_cu_line(printer, "return %s;", lw_gl_initializer(printer, result, NULL));
    source->callee = outer;

    const char *name = lw_cu_outer_name(kernel, function->name);
    GString *out = g_string_append(lw_gl_shader_of(source)->functions, cause);
    lw_append_comment(out, 0, lw_format(arena, "From %s:%u.", at->file->path, at->line));
    lw_cu_append_line(out, 0,
                      lw_format(arena, "%s(%s)", lw_cu_declaration(source, result, name),
                                lw_join(arena, &parameters, ", ")));
    g_string_append_printf(out, "{\n%s%s%s}\n\n", printer->prologue->str, printer->out->str, cause);
    return name;
}

/* ---- Calls ---- */

/* An inout parameter is a copy, so nothing else may reach the variable during the call. */
static void check_apart(lw_cu_printer *printer, const lw_function *function, const passing *passings)
{
    for (size_t i = 0; i < function->parameters.count; i++) {
        const lw_var *root = passings[i].local.root;
        if (!passings[i].local.text)
            continue;
        bool is_shared = !lw_is_automatic(root) && !root->function;
        for (size_t j = 0; j < i; j++)
            is_shared |= passings[j].local.root == root && (passings[i].is_written || passings[j].is_written);
        if (!is_shared)
            continue;
        lw_gl_ask_for_address(printer, root);
        lw_cu_refuse(printer->source,
                     "at line %u, %s could reach %s in two ways, and GLSL passes copies; pass it a copy",
                     printer->line, function->name, root->name);
    }
}

static lw_cu_code call_own(lw_cu_printer *printer, const lw_expr *call, const lw_function *function)
{
    lw_arena *arena = printer->arena;
    lw_cu_source *source = printer->source;
    size_t count = function->parameters.count;
    passing *passings = lw_alloc(arena, (count + 1) * sizeof *passings);
    lw_strings arguments = {0};
    char *key = lw_format(arena, "%u", function->id);
    for (size_t i = 0; i < count; i++) {
        const lw_expr *argument = lw_operand(call, i + 1);
        const lw_type *type = function->parameters.items[i]->type;
        bool is_alike = type->kind == LW_TYPE_POINTER && lw_same_type(type->target, argument->type->target);
        lw_gl_local local = is_alike ? lw_gl_local_behind(printer, argument) : (lw_gl_local){0};
        if (local.text) {
            passings[i] =
                (passing){local, !lw_gl_is_const(type->target) && lw_cu_may_store(source->plan->whole, call)};
            key = lw_format(arena, "%s %zu %s %d", key, i, lw_cu_type(source, local.type),
                            passings[i].is_written);
        }
        if (passings[i].is_written)
            lw_gl_note_store(printer, local.root);
        LW_PUSH(arena, arguments, local.text ? local.text : lw_gl_converted(printer, argument, type));
    }
    check_apart(printer, function, passings);
    const char *name = g_hash_table_lookup(source->functions, key);
    if (!name) {
        name = print_function(kernel_printer(printer), function, passings);
        g_hash_table_insert(source->functions, key, (char *)name);
    }
    lw_gl_keep_in_view(printer, name);
    return (lw_cu_code){lw_format(arena, "%s(%s)", name, lw_join(arena, &arguments, ", ")), LW_CU_POSTFIX};
}

static lw_cu_code call_function(lw_cu_printer *printer, const lw_expr *call, const lw_function *function)
{
    if (!function->body)
        return lw_gl_call_library(printer, call, function);
    return lw_cu_can_call(printer, call, function) ? call_own(printer, call, function)
                                                   : (lw_cu_code){"0", LW_CU_PRIMARY};
}

lw_cu_code lw_gl_call(lw_cu_printer *printer, const lw_expr *call)
{
    const lw_function *function = lw_direct_callee(call);
    const lw_loop *loop = printer->context->loop;
    LW_EACH(exit, loop->exits)
        if (*exit == call)
            return lw_cu_refuse(printer->source,
                                "line %u may stop the program within an expression; use an if",
                                printer->line);
    if (lw_is_never_made(loop, call)) {
        const char *value =
            call->type->kind == LW_TYPE_VOID ? "0" : lw_gl_initializer(printer, call->type, NULL);
        return (lw_cu_code){
            lw_format(printer->arena, "%s /* %s is never reached here */", value, function->name),
            LW_CU_PREFIX};
    }
    return function ? call_function(printer, call, function)
                    : lw_cu_call_through_pointer(printer, call, call_function);
}
