/* Calls of the C library. GLSL's own functions serve only where they are exact. The others are those of
 * src/runtime/vulkan, which work in double precision, also for floats. */
#include "advisors/writers/vulkan/glsl.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

typedef enum {
    EXACT,      /* for floats and doubles alike */
    IN_DOUBLES, /* for floats too */
    AS_NAMED,   /* there is no form with an f */
} reach;

typedef struct {
    const char *name, *glsl;
    reach reach;
    bool is_in_maths;
} entry;

static const entry entries[] = {
    {"fabs", "abs", EXACT, false},
    {"floor", "floor", EXACT, false},
    {"ceil", "ceil", EXACT, false},
    {"trunc", "lw_trunc", EXACT, false},
    {"rint", "lw_rint", EXACT, false},
    {"nearbyint", "lw_rint", EXACT, false},
    {"round", "lw_round", EXACT, false},
    {"lround", "lw_round", EXACT, false},
    {"llround", "lw_round", EXACT, false},
    {"lrint", "lw_rint", EXACT, false},
    {"llrint", "lw_rint", EXACT, false},
    {"fmin", "lw_fmin", EXACT, false},
    {"fmax", "lw_fmax", EXACT, false},
    {"fdim", "lw_fdim", EXACT, false},
    {"copysign", "lw_copysign", EXACT, false},
    {"isnan", "isnan", EXACT, false},
    {"isinf", "lw_isinf", EXACT, false},
    {"isinf_sign", "lw_isinf", AS_NAMED, false},
    {"isfinite", "lw_isfinite", AS_NAMED, false},
    {"finite", "lw_isfinite", EXACT, false},
    {"signbit", "lw_signbit", EXACT, false},
    {"sqrt", "sqrt", AS_NAMED, false},
    {"sqrtf", "lw_sqrtf", AS_NAMED, false},
    {"scalbn", "lw_ldexp", IN_DOUBLES, true},
    {"abs", "abs", AS_NAMED, false},
    {"labs", "abs", AS_NAMED, false},
    {"llabs", "abs", AS_NAMED, false},
    {"popcount", "lw_popcount", AS_NAMED, false},
    {"popcountl", "lw_popcount", AS_NAMED, false},
    {"popcountll", "lw_popcount", AS_NAMED, false},
    {"clz", "lw_clz", AS_NAMED, false},
    {"clzl", "lw_clz", AS_NAMED, false},
    {"clzll", "lw_clz", AS_NAMED, false},
    {"ctz", "lw_ctz", AS_NAMED, false},
    {"ctzl", "lw_ctz", AS_NAMED, false},
    {"ctzll", "lw_ctz", AS_NAMED, false},
};

/* lw_maths.glsl has each of these with lw_ before its name. */
static const char *const supplied[] = {
    "acos", "acosh", "asinh", "atanh", "erf",  "erfc",  "exp10", "asin",      "atan",  "atan2",
    "cbrt", "cos",   "cosh",  "exp",   "exp2", "expm1", "fmod",  "remainder", "hypot", "ldexp",
    "log",  "log10", "log1p", "log2",  "pow",  "sin",   "sinh",  "tan",       "tanh",  NULL};

static entry entry_for(lw_arena *arena, const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(entries); i++)
        if (g_str_equal(entries[i].name, name))
            return entries[i];
    return g_strv_contains(supplied, name) ? (entry){name, lw_format(arena, "lw_%s", name), IN_DOUBLES, true}
                                           : (entry){0};
}

static entry find(lw_arena *arena, const char *name)
{
    entry found = entry_for(arena, name);
    if (found.name || !g_str_has_suffix(name, "f"))
        return found;
    found = entry_for(arena, lw_format(arena, "%.*s", (int)strlen(name) - 1, name));
    return found.reach == AS_NAMED ? (entry){0} : found;
}

static lw_cu_code print_builtin(lw_cu_printer *printer, const lw_expr *call, const char *name)
{
    bool is_nan = g_strv_contains((const char *[]){"nan", "nanf", NULL}, name);
    if (is_nan || g_strv_contains((const char *[]){"inf", "inff", "huge_val", "huge_valf", NULL}, name))
        return lw_gl_constant(
            printer, &(lw_expr){.kind = LW_EXPR_FLOAT, .type = call->type, .real = is_nan ? NAN : INFINITY});
    return g_str_equal(name, "expect") ? lw_gl_cast(printer, call->type, lw_operand(call, 1))
                                       : (lw_cu_code){0};
}

/* ---- Functions that take pointers; see lw_libc.glsl ---- */

static bool is_constant(const lw_expr *expr, int64_t value)
{
    expr = lw_skip_casts(expr);
    return expr->kind == LW_EXPR_INT && expr->integer == value;
}

/* Clearing all of a thread's own array needs no address, so the array can stay in registers. */
static bool print_clearing(lw_cu_printer *printer, const lw_expr *call)
{
    lw_arena *arena = printer->arena;
    const lw_expr *pointer = lw_skip_casts(lw_operand(call, 1));
    if (lw_gl_shader_of(printer->source)->statement != call || pointer->type->kind != LW_TYPE_POINTER ||
        lw_has_assignment(call) || !is_constant(lw_operand(call, 2), 0))
        return false;
    lw_gl_local local = lw_gl_local_behind(printer, pointer);
    if (!local.text || lw_gl_is_const(pointer->type->target) ||
        !is_constant(lw_operand(call, 3), local.type->size))
        return false;
    lw_gl_note_store(printer, local.root);
    int depth = printer->depth;
    for (; local.type->kind == LW_TYPE_ARRAY; local.type = local.type->target) {
        const char *k = lw_format(arena, "lw_k%d", printer->depth - depth);
        lw_cu_line(printer, "for (int %s = 0; %s < %" PRId64 "; %s++) {", k, k, local.type->length, k);
        local.text = lw_format(arena, "%s[%s]", local.text, k);
    }
    lw_cu_code zero = {lw_gl_initializer(printer, local.type, NULL), LW_CU_ASSIGNMENT};
    lw_cu_line(printer, "%s = %s;", local.text, lw_gl_to_stored(printer->source, local.type, zero).text);
    while (printer->depth > depth)
        lw_cu_line(printer, "}");
    return true;
}

static lw_cu_code call_with_pointers(lw_cu_printer *printer, const lw_expr *call, const char *name)
{
    lw_arena *arena = printer->arena;
    if (g_str_equal(name, "memset") && call->operands.count == 4 && print_clearing(printer, call))
        return (lw_cu_code){"", LW_CU_PRIMARY};
    lw_gl_shader_of(printer->source)->includes[LW_GL_LIBC] = true;
    bool is_generator = lw_cu_is_generator(printer->source, name) && call->operands.count == 2;
    lw_gl_local state = is_generator ? lw_gl_local_behind(printer, lw_operand(call, 1)) : (lw_gl_local){0};
    bool is_seed = state.text && lw_is_scalar(state.type);
    if (is_seed || (state.text && state.type->length == 3)) {
        lw_gl_note_store(printer, state.root);
        return (lw_cu_code){lw_format(arena, "lw_%s(%s)", name, state.text), LW_CU_POSTFIX};
    }
    lw_strings arguments = {0};
    for (size_t i = 1; i < call->operands.count; i++)
        LW_PUSH(arena, arguments, lw_cu_expr(printer, lw_operand(call, i), LW_CU_ASSIGNMENT));
    return (lw_cu_code){
        lw_format(arena, "lw_%s%s(%s)", name, is_generator ? "_at" : "", lw_join(arena, &arguments, ", ")),
        LW_CU_POSTFIX};
}

/* ---- Any ---- */

lw_cu_code lw_gl_call_library(lw_cu_printer *printer, const lw_expr *call, const lw_function *function)
{
    lw_arena *arena = printer->arena;
    const char *name = function->name;
    if (g_str_has_prefix(name, "__builtin_")) {
        name += strlen("__builtin_");
        lw_cu_code code = print_builtin(printer, call, name);
        if (code.text)
            return code;
    }
    if (g_str_equal(name, "memset") || g_str_equal(name, "memcpy") ||
        lw_cu_is_generator(printer->source, name))
        return call_with_pointers(printer, call, name);
    entry found = find(arena, name);
    if (!found.name)
        return lw_cu_refuse(printer->source,
                            "line %u calls %s, which shaders do not have; write it as a function of "
                            "the program, or move the call out of the loop",
                            printer->line, name);
    lw_gl_shader_of(printer->source)->includes[LW_GL_MATHS] |= found.is_in_maths;
    lw_strings arguments = {0};
    for (size_t i = 1; i < call->operands.count; i++) {
        const lw_expr *argument = lw_operand(call, i);
        bool widens = found.reach == IN_DOUBLES && argument->type->kind == LW_TYPE_FLOAT;
        LW_PUSH(arena, arguments,
                lw_gl_converted(printer, argument, widens ? &lw_type_double : argument->type));
    }
    lw_cu_code code = {lw_format(arena, "%s(%s)", found.glsl, lw_join(arena, &arguments, ", ")),
                       LW_CU_POSTFIX};
    bool has_its_type = found.reach == IN_DOUBLES
                            ? lw_same_type(call->type, &lw_type_double)
                            : call->operands.count > 1 && lw_same_type(call->type, lw_operand(call, 1)->type);
    return has_its_type ? code : lw_gl_apply(arena, lw_cu_type(printer->source, call->type), code);
}
