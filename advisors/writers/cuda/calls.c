/* Calls in device code. The program's own functions are copied as __device__ functions, with a further
 * parameter for each global that they use. */
#include "advisors/writers/cuda/printer.h"

#include <string.h>

/* CUDA has these for double, and with an f for float. */
static const char maths[] =
    " acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc exp exp10 exp2 expm1 fabs"
    " fdim floor fma fmax fmin fmod frexp hypot ilogb j0 j1 jn ldexp lgamma llrint llround log log10 log1p"
    " log2 logb lrint lround modf nearbyint nextafter pow remainder remquo rint round scalbln scalbn sin"
    " sincos sinh sqrt tan tanh tgamma trunc y0 y1 yn ";
static const char complex_maths[] = " cabs carg ccos ccosh cexp cimag clog conj cpow creal csin csinh csqrt ";
static const char generators[] = " rand_r erand48 nrand48 jrand48 ";
static const char strings[] = " memcmp strcmp strlen strncmp ";
static const char others[] = " abs labs llabs memcpy memset ";
static const char builtins[] = " huge_val huge_valf nan nanf ";

/* What the macros of <math.h> expand to. The argument is $. */
static const struct {
    const char *name, *pattern;
} idioms[] = {
    {"isnan", "(int)(bool)isnan($)"},
    {"isinf", "lw_isinf($)"},
    {"isfinite", "(int)(bool)isfinite($)"},
    {"finite", "(int)(bool)isfinite($)"},
    {"isinf_sign", "lw_isinf($)"},
    {"isnormal", "lw_isnormal($)"},
    {"signbit", "(int)(bool)signbit($)"},
    {"inf", "__builtin_huge_val()"},
    {"inff", "__builtin_huge_valf()"},
    {"expect", "(long)($)"},
    {"popcount", "lw_popcount($)"},
    {"popcountl", "lw_popcount($)"},
    {"popcountll", "lw_popcount($)"},
    {"clz", "lw_clz($)"},
    {"clzl", "lw_clz($)"},
    {"clzll", "lw_clz($)"},
    {"ctz", "lw_ctz($)"},
    {"ctzl", "lw_ctz($)"},
    {"ctzll", "lw_ctz($)"},
};

typedef struct {
    const char *name;
    lw_vars globals;
    lw_strings parameters;
} callee;

static bool is_listed(const char *list, const char *name)
{
    g_autofree char *word = g_strdup_printf(" %s ", name);
    return strstr(list, word) != NULL;
}

static bool is_maths(const char *name)
{
    g_autofree char *stem = g_strndup(name, strlen(name) - 1);
    return is_listed(maths, name) || (g_str_has_suffix(name, "f") && is_listed(maths, stem));
}

/* C++ would choose an overload by the type of the argument as written. */
static const char *exact_argument(lw_cu_printer *printer, const lw_expr *argument)
{
    const lw_expr *written = argument;
    while (written->kind == LW_EXPR_CAST && written->is_implicit)
        written = written->operands.items[0];
    if (written->type->kind == LW_TYPE_POINTER || written->type->kind == LW_TYPE_COMPLEX ||
        lw_same_type(written->type, argument->type))
        return lw_cu_expr(printer, argument, LW_CU_ASSIGNMENT);
    return lw_cu_wrap(printer->arena, lw_cu_cast(printer, argument->type, written), LW_CU_ASSIGNMENT);
}

bool lw_cu_is_generator(const lw_cu_source *source, const char *name)
{
    LW_EACH(function, source->plan->program->functions)
        if (strcmp((*function)->name, "lcong48") == 0)
            return false;
    return is_listed(generators, name);
}

static lw_cu_code call_library(lw_cu_printer *printer, const lw_expr *call, const lw_function *function)
{
    lw_arena *arena = printer->arena;
    const char *name = function->name;
    bool is_builtin = g_str_has_prefix(name, "__builtin_");
    name += is_builtin ? strlen("__builtin_") : 0;

    lw_strings arguments = {0};
    for (size_t i = 1; i < call->operands.count; i++)
        LW_PUSH(arena, arguments, exact_argument(printer, call->operands.items[i]));
    for (size_t i = 0; i < G_N_ELEMENTS(idioms); i++)
        if (strcmp(name, idioms[i].name) == 0) {
            GString *text = g_string_assign(lw_cu_new_text(arena), idioms[i].pattern);
            g_string_replace(text, "$", arguments.count ? arguments.items[0] : "", 1);
            return (lw_cu_code){text->str, LW_CU_PREFIX};
        }
    if (is_builtin && is_listed(builtins, name))
        return (lw_cu_code){lw_format(arena, "%s(%s)", function->name, arguments.count ? "\"\"" : ""),
                            LW_CU_POSTFIX};
    g_autofree char *stem = g_strndup(name, strlen(name) - g_str_has_suffix(name, "f"));
    bool is_complex = is_listed(complex_maths, stem) && arguments.count > 0 &&
                      lw_operand(call, 1)->type->kind == LW_TYPE_COMPLEX;
    if (is_complex || is_listed(strings, name) || lw_cu_is_generator(printer->source, name))
        return (lw_cu_code){lw_format(arena, "lw_%s(%s)", stem, lw_join(arena, &arguments, ", ")),
                            LW_CU_POSTFIX};
    if (!is_maths(name) && !is_listed(others, name))
        return lw_cu_refuse(
            printer->source,
            "line %u calls %s, which CUDA does not have; write it as a function of the program, "
            "or move the call out of the loop",
            printer->line, name);
    /* Once the name is taken here, nothing that is declared later in the namespace can hide the library's. */
    void *meaning = NULL;
    bool is_taken = g_hash_table_lookup_extended(printer->source->names, name, NULL, &meaning) && meaning;
    if (!is_taken)
        g_hash_table_insert(printer->source->names, (char *)name, NULL);
    return (lw_cu_code){lw_format(arena, "%s%s(%s)", is_taken || lw_cu_is_visible(printer, name) ? "::" : "",
                                  name, lw_join(arena, &arguments, ", ")),
                        LW_CU_POSTFIX};
}

/* ---- The program's own functions ---- */

static bool passes_by_address(const lw_cu_context *context, const lw_var *var)
{
    return !lw_is_scalar(var->type) || lw_find_scalar(context->loop, var) ||
           lw_cu_array_of(context->loop, var, true);
}

static lw_cu_binding import_global(lw_cu_printer *printer, const lw_var *var)
{
    callee *self = printer->owner;
    lw_cu_binding binding = {0};
    if (lw_cu_define_constant(printer, var, &binding))
        return binding;
    binding.name = lw_cu_outer_name(printer, var->name);
    binding.is_indirect = passes_by_address(printer->context, var);
    const lw_type *type = binding.is_indirect ? lw_cu_indirect_type(printer->arena, var) : var->type;
    LW_PUSH(printer->arena, self->globals, var);
    LW_PUSH(printer->arena, self->parameters, lw_cu_declaration(printer->source, type, binding.name));
    return binding;
}

/* Kernels share a copy of a function unless they need it printed differently. */
static const char *define(lw_cu_printer *printer, const lw_function *function)
{
    lw_cu_source *source = printer->source;
    const callee *self = printer->owner;
    const char *parameters = lw_join(printer->arena, &self->parameters, ", ");
    const char *body = lw_format(printer->arena, "{\n%s%s%s}\n\n", printer->prologue->str, printer->out->str,
                                 printer->cause);
    char *key = lw_format(printer->arena, "%u %s %s", function->id, parameters, body);
    const char *name = g_hash_table_lookup(source->functions, key);
    if (name)
        return name;
    name = lw_cu_file_name(source, function->name);
    g_hash_table_insert(source->functions, key, (char *)name);
    const lw_range *at = &function->origin.range;
    const char *head = lw_cu_declaration(source, function->type->target,
                                         lw_format(printer->arena, "%s(%s)", name, parameters));
    g_string_append(source->code, printer->cause);
    lw_append_comment(source->code, 0,
                      lw_format(printer->arena, "From %s:%u.%s", at->file->path, at->line,
                                self->globals.count ? " The globals that it uses are passed to it." : ""));
    lw_cu_append_line(source->code, 0, lw_format(printer->arena, "static __device__ %s", head));
    g_string_append(source->code, body);
    return name;
}

static const callee *print_callee(lw_cu_printer *caller, const lw_function *function)
{
    static const lw_cu_dialect dialect = {.import = import_global};
    callee *self = g_hash_table_lookup(caller->context->callees, function);
    if (self)
        return self;
    self = LW_NEW(caller->arena, callee);
    g_hash_table_insert(caller->context->callees, (void *)function, self);

    lw_cu_printer *printer = lw_cu_new_printer(caller->source, &dialect, self);
    printer->context = caller->context;
    printer->line = function->origin.range.line;
    printer->at = function->origin.range;
    const lw_function *outer = printer->source->callee;
    printer->source->callee = function;
    printer->cause = lw_cu_mark(printer, LW_DECISION_CALLED_FROM_REGION,
                                "A kernel calls %s, so the device has its own copy of it.", function->name);
    LW_EACH(parameter, function->parameters) {
        const char *name = lw_cu_outer_name(printer, (*parameter)->name);
        lw_cu_bind(printer, *parameter, (lw_cu_binding){.name = name});
        LW_PUSH(printer->arena, self->parameters,
                lw_cu_declaration(printer->source, (*parameter)->type, name));
    }
    LW_EACH(parameter, function->parameters)
        lw_cu_declare_lengths(printer, *parameter,
                              (lw_range){function->origin.range.file, .end = UINT32_MAX});
    lw_cu_contents(printer, function->body);
    /* C lets a function end without a value that nobody uses; C++ does not. */
    const lw_stmts *body = &function->body->children;
    if (function->type->target->kind != LW_TYPE_VOID &&
        (!body->count || body->items[body->count - 1]->kind != LW_STMT_RETURN))
        lw_cu_line(printer, "return {};");
    self->name = define(printer, function);
    printer->source->callee = outer;
    return self;
}

static const char *pass_global(lw_cu_printer *printer, const lw_var *var)
{
    const lw_expr *place = lw_make_place(printer->arena, var);
    if (var->type->kind == LW_TYPE_ARRAY || !passes_by_address(printer->context, var))
        return lw_cu_expr(printer, place, LW_CU_ASSIGNMENT);
    return lw_cu_address_of(printer, place).text;
}

bool lw_cu_can_call(lw_cu_printer *printer, const lw_expr *call, const lw_function *function)
{
    if (lw_is_recursive(printer->source->plan->whole, function))
        lw_cu_refuse(
            printer->source,
            "%s is recursive, and a GPU thread's stack is too small to risk that; rewrite it as a loop",
            function->name);
    if (function->type->is_variadic || call->operands.count - 1 != function->parameters.count)
        lw_cu_refuse(printer->source,
                     "line %u calls %s with a varying number of arguments; give it a fixed list",
                     printer->line, function->name);
    for (size_t i = 0; i < function->parameters.count && !printer->source->refusal; i++) {
        const lw_expr *argument = call->operands.items[i + 1];
        const lw_type *type = function->parameters.items[i]->type;
        if (argument->type->kind != type->kind && !(lw_is_integer(argument->type) && lw_is_integer(type)))
            lw_cu_refuse(printer->source,
                         "line %u passes %s an argument of the wrong type; give it a prototype",
                         printer->line, function->name);
    }
    if (call->type->kind != LW_TYPE_VOID && !lw_same_type(call->type, function->type->target))
        lw_cu_refuse(printer->source, "line %u calls %s with the wrong result type; give it a prototype",
                     printer->line, function->name);
    return !printer->source->refusal;
}

static lw_cu_code call_own(lw_cu_printer *printer, const lw_expr *call, const lw_function *function)
{
    lw_arena *arena = printer->arena;
    if (!lw_cu_can_call(printer, call, function))
        return (lw_cu_code){"0", LW_CU_PRIMARY};
    lw_strings arguments = {0};
    for (size_t i = 0; i < function->parameters.count; i++)
        LW_PUSH(arena, arguments,
                lw_cu_converted(printer, lw_operand(call, i + 1), function->parameters.items[i]->type));
    const callee *target = print_callee(printer, function);
    LW_EACH(global, target->globals)
        LW_PUSH(arena, arguments, pass_global(printer, *global));
    return (lw_cu_code){
        lw_format(arena, "%s(%s)", lw_cu_qualified(printer, target->name), lw_join(arena, &arguments, ", ")),
        LW_CU_POSTFIX};
}

static lw_cu_code leave_out(lw_cu_printer *printer, const lw_expr *call, const lw_function *function)
{
    lw_arena *arena = printer->arena;
    const char *value = call->type->kind == LW_TYPE_VOID
                            ? "(void)0"
                            : lw_format(arena, "lw_nothing<%s>()", lw_cu_type(printer->source, call->type));
    LW_EACH(exit, printer->context->loop->exits)
        if (*exit == call)
            return (lw_cu_code){lw_format(arena, "(lw_give_up(%s), %s) /* the original loop will call %s */",
                                          lw_cu_binding_of(printer, printer->context->alarm).name, value,
                                          function->name),
                                LW_CU_PREFIX};
    return (lw_cu_code){lw_format(arena, "%s /* %s is never reached here */", value, function->name),
                        LW_CU_PREFIX};
}

static lw_cu_code call_function(lw_cu_printer *printer, const lw_expr *call, const lw_function *function)
{
    if (!function->body)
        return call_library(printer, call, function);
    if (!printer->context)
        return lw_cu_refuse(printer->source, "the loop's bounds call %s; keep the result in a variable",
                            function->name);
    return call_own(printer, call, function);
}

/* ---- Pointers to functions, which keep the host's addresses ---- */

static bool is_function(const lw_expr *expr, const void *function)
{
    return expr->kind == LW_EXPR_FUNCTION && expr->function == function;
}

/* A unit at whose end the function can be named, or null. */
static const lw_unit *unit_naming(const lw_program *program, const lw_function *function)
{
    LW_EACH(user, program->functions)
        if (!function->unit && (*user)->body && lw_any_in_stmt((*user)->body, is_function, function))
            return (*user)->unit;
    return function->unit;
}

lw_cu_code lw_cu_function_address(lw_cu_printer *printer, const lw_function *function)
{
    lw_cu_source *source = printer->source;
    const lw_program *program = source->plan->program;
    lw_var *var = g_hash_table_lookup(source->stand_ins, function);
    if (!var) {
        var = lw_make_var(source->arena, function->name, &lw_type_unsigned_long);
        var->id = program->var_count + function->id;
        var->storage = LW_STORAGE_GLOBAL;
        var->origin = function->origin;
        var->unit = unit_naming(program, function);
        g_hash_table_insert(source->stand_ins, (void *)function, var);
    }
    if (!var->unit || !printer->context)
        return lw_cu_refuse(source, "line %u needs the address of %s; call the function by its name",
                            printer->line, function->name);
    return (lw_cu_code){lw_format(printer->arena, "%s%s", source->language ? "" : "(void *)",
                                  lw_cu_binding_of(printer, var).name),
                        LW_CU_PREFIX};
}

/* Each target has its copy on the device, and the pointer chooses among them. */
lw_cu_code lw_cu_call_through_pointer(lw_cu_printer *printer, const lw_expr *call, lw_cu_caller *print_call)
{
    bool open = false;
    const lw_functions *targets = lw_callees(printer->source->plan->whole, call, &open);
    const lw_expr *pointer = lw_skip_casts(call->operands.items[0]);
    if (open || targets->count == 0 || lw_has_assignment(pointer) ||
        (pointer->kind != LW_EXPR_LOAD && pointer->kind != LW_EXPR_CONDITIONAL))
        return lw_cu_refuse(printer->source,
                            "line %u calls through a pointer that it also works out; keep that in a variable",
                            printer->line);
    lw_cu_code code = print_call(printer, call, targets->items[targets->count - 1]);
    for (size_t i = targets->count - 1; i-- > 0;) {
        const char *value = printer->source->language
                                ? lw_cu_cast(printer, &lw_type_unsigned_long, pointer).text
                                : lw_cu_expr(printer, pointer, LW_CU_PREFIX);
        const char *address = lw_cu_function_address(printer, targets->items[i]).text;
        code = (lw_cu_code){lw_format(printer->arena, "%s == %s ? %s : %s", value, address,
                                      print_call(printer, call, targets->items[i]).text, code.text),
                            LW_CU_CONDITIONAL};
    }
    return code;
}

lw_cu_code lw_cu_call(lw_cu_printer *printer, const lw_expr *call)
{
    const lw_function *function = lw_direct_callee(call);
    if (printer->context && lw_is_never_made(printer->context->loop, call))
        return leave_out(printer, call, function);
    lw_cu_code pooled = lw_cu_pooled_call(printer, call);
    if (pooled.text)
        return pooled;
    return function ? call_function(printer, call, function)
                    : lw_cu_call_through_pointer(printer, call, call_function);
}
