#include "ir/print.h"

#include "ir/tree.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { COMMA = 1, ASSIGNMENT = 2, CONDITIONAL = 3, PREFIX = 14, POSTFIX = 15, PRIMARY = 16 };

static const struct {
    const char *text;
    int precedence;
} operators[] = {
    [LW_OP_NONE] = {"", PRIMARY},
    [LW_OP_ADD] = {"+", 12},
    [LW_OP_SUB] = {"-", 12},
    [LW_OP_MUL] = {"*", 13},
    [LW_OP_DIV] = {"/", 13},
    [LW_OP_MOD] = {"%", 13},
    [LW_OP_SHL] = {"<<", 11},
    [LW_OP_SHR] = {">>", 11},
    [LW_OP_BIT_AND] = {"&", 8},
    [LW_OP_BIT_OR] = {"|", 6},
    [LW_OP_BIT_XOR] = {"^", 7},
    [LW_OP_LT] = {"<", 10},
    [LW_OP_LE] = {"<=", 10},
    [LW_OP_GT] = {">", 10},
    [LW_OP_GE] = {">=", 10},
    [LW_OP_EQ] = {"==", 9},
    [LW_OP_NE] = {"!=", 9},
    [LW_OP_AND] = {"&&", 5},
    [LW_OP_OR] = {"||", 4},
    [LW_OP_COMMA] = {",", COMMA},
    [LW_OP_NEGATE] = {"-", PREFIX},
    [LW_OP_NOT] = {"!", PREFIX},
    [LW_OP_COMPLEMENT] = {"~", PREFIX},
};

const char *lw_op_text(lw_op op)
{
    return operators[op].text;
}

/* The first node under those that are not written. */
static const lw_expr *written(const lw_expr *expr)
{
    while (expr->kind == LW_EXPR_LOAD || expr->kind == LW_EXPR_DECAY ||
           (expr->kind == LW_EXPR_CAST && expr->is_implicit))
        expr = expr->operands.items[0];
    return expr;
}

int lw_precedence(const lw_expr *expr)
{
    expr = written(expr);
    switch (expr->kind) {
    case LW_EXPR_INT:
        return !expr->text && expr->type->is_signed && expr->integer < 0 ? PREFIX : PRIMARY;
    case LW_EXPR_FLOAT:
        return !expr->text && signbit(expr->real) ? PREFIX : PRIMARY;
    case LW_EXPR_INDEX:
    case LW_EXPR_MEMBER:
    case LW_EXPR_CALL:
    case LW_EXPR_LITERAL:
        return POSTFIX;
    case LW_EXPR_STEP:
        return expr->is_postfix ? POSTFIX : PREFIX;
    case LW_EXPR_DEREF:
    case LW_EXPR_ADDRESS:
    case LW_EXPR_CAST:
    case LW_EXPR_UNARY:
    case LW_EXPR_SIZEOF:
        return PREFIX;
    case LW_EXPR_BINARY:
        return operators[expr->op].precedence;
    case LW_EXPR_ASSIGN:
        return ASSIGNMENT;
    case LW_EXPR_CONDITIONAL:
        return CONDITIONAL;
    default:
        return PRIMARY;
    }
}

/* ---- Expressions ---- */

static void print_expr(lw_arena *arena, GString *out, const lw_expr *expr, int least_precedence);

static void print_list(lw_arena *arena, GString *out, const lw_expr *expr, size_t first, const char *brackets)
{
    g_string_append_c(out, brackets[0]);
    for (size_t i = first; i < expr->operands.count; i++) {
        g_string_append(out, i > first ? ", " : "");
        print_expr(arena, out, expr->operands.items[i], ASSIGNMENT);
    }
    g_string_append_c(out, brackets[1]);
}

static void print_real(GString *out, double value)
{
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    if (g_ascii_strtod(g_ascii_formatd(digits, sizeof digits, "%.15g", value), NULL) != value)
        g_ascii_dtostr(digits, sizeof digits, value);
    g_string_append_printf(out, "%s%s", digits, strpbrk(digits, ".en") ? "" : ".0");
}

static void print_string(GString *out, const lw_expr *string)
{
    const char *end = string->text + string->type->size;
    while (end > string->text && !end[-1])
        end--;
    g_string_append_c(out, '"');
    for (const char *part = string->text; part < end; part += strlen(part) + 1) {
        g_autofree char *escaped = g_strescape(part, NULL);
        g_string_append_printf(out, "%s%s", part > string->text ? "\\000" : "", escaped);
    }
    g_string_append_c(out, '"');
}

static void print_member(lw_arena *arena, GString *out, const lw_expr *expr)
{
    const lw_expr *base = expr->operands.items[0];
    while (base->kind == LW_EXPR_MEMBER && !*base->field->name)
        base = base->operands.items[0];
    bool arrow = base->kind == LW_EXPR_DEREF;
    print_expr(arena, out, arrow ? base->operands.items[0] : base, POSTFIX);
    g_string_append_printf(out, "%s%s", arrow ? "->" : ".", expr->field->name);
}

static void print_prefixed(lw_arena *arena, GString *out, const char *prefix, const lw_expr *operand)
{
    g_string_append(out, prefix);
    size_t start = out->len;
    print_expr(arena, out, operand, PREFIX);
    if (out->str[start] == '-' && out->str[start - 1] == '-')
        g_string_insert_c(out, (gssize)start, ' ');
}

static void print_operation(lw_arena *arena, GString *out, const lw_expr *expr)
{
    int precedence = lw_precedence(expr);
    bool assigns = expr->kind == LW_EXPR_ASSIGN;
    print_expr(arena, out, expr->operands.items[0], assigns ? PREFIX : precedence);
    g_string_append_printf(out, "%s%s%s ", expr->op == LW_OP_COMMA ? "" : " ", lw_op_text(expr->op),
                           assigns ? "=" : "");
    print_expr(arena, out, expr->operands.items[1], assigns ? precedence : precedence + 1);
}

static void print_leaf(lw_arena *arena, GString *out, const lw_expr *expr)
{
    if (expr->kind == LW_EXPR_STRING)
        print_string(out, expr);
    else if (expr->kind == LW_EXPR_VAR)
        g_string_append(out, expr->var->name);
    else if (expr->kind == LW_EXPR_FUNCTION)
        g_string_append(out, expr->function->name);
    else if (expr->kind == LW_EXPR_SIZEOF)
        g_string_append_printf(out, "sizeof(%s)", lw_type_text(arena, expr->operand_type, ""));
    else if (expr->kind == LW_EXPR_STATEMENTS)
        g_string_append(out, "({ ... })");
    else if (expr->text)
        g_string_append(out, expr->text);
    else if (expr->kind == LW_EXPR_FLOAT)
        print_real(out, expr->real);
    else if (expr->type->is_signed)
        g_string_append_printf(out, "%" PRId64, expr->integer);
    else
        g_string_append_printf(out, "%" PRIu64, (uint64_t)expr->integer);
}

static void print_bare(lw_arena *arena, GString *out, const lw_expr *expr)
{
    const lw_expr *const *operands = expr->operands.items;
    const char *step = expr->op == LW_OP_ADD ? "++" : "--";
    switch (expr->kind) {
    case LW_EXPR_DEREF:
    case LW_EXPR_ADDRESS:
        print_prefixed(arena, out, expr->kind == LW_EXPR_DEREF ? "*" : "&", operands[0]);
        break;
    case LW_EXPR_UNARY:
        print_prefixed(arena, out, lw_op_text(expr->op), operands[0]);
        break;
    case LW_EXPR_CAST:
        print_prefixed(arena, out, lw_format(arena, "(%s)", lw_type_text(arena, expr->type, "")),
                       operands[0]);
        break;
    case LW_EXPR_INDEX:
        print_expr(arena, out, operands[0], POSTFIX);
        print_list(arena, out, expr, 1, "[]");
        break;
    case LW_EXPR_CALL:
        print_expr(arena, out, operands[0], POSTFIX);
        print_list(arena, out, expr, 1, "()");
        break;
    case LW_EXPR_MEMBER:
        print_member(arena, out, expr);
        break;
    case LW_EXPR_LITERAL:
        g_string_append_printf(out, "(%s)", lw_type_text(arena, expr->type, ""));
        print_expr(arena, out, expr->var->init, COMMA);
        break;
    case LW_EXPR_INIT:
        print_list(arena, out, expr, 0, "{}");
        break;
    case LW_EXPR_OPAQUE:
        g_string_append(out, expr->text);
        print_list(arena, out, expr, 0, "()");
        break;
    case LW_EXPR_BINARY:
    case LW_EXPR_ASSIGN:
        print_operation(arena, out, expr);
        break;
    case LW_EXPR_STEP:
        g_string_append(out, expr->is_postfix ? "" : step);
        print_expr(arena, out, operands[0], lw_precedence(expr));
        g_string_append(out, expr->is_postfix ? step : "");
        break;
    case LW_EXPR_CONDITIONAL:
        print_expr(arena, out, operands[0], CONDITIONAL + 1);
        g_string_append(out, " ? ");
        print_expr(arena, out, operands[1], ASSIGNMENT);
        g_string_append(out, " : ");
        print_expr(arena, out, operands[2], CONDITIONAL);
        break;
    default:
        print_leaf(arena, out, expr);
    }
}

static void print_expr(lw_arena *arena, GString *out, const lw_expr *expr, int least_precedence)
{
    bool parenthesise = lw_precedence(expr) < least_precedence;
    g_string_append(out, parenthesise ? "(" : "");
    print_bare(arena, out, written(expr));
    g_string_append(out, parenthesise ? ")" : "");
}

const char *lw_expr_text(lw_arena *arena, const lw_expr *expr)
{
    g_autoptr(GString) out = g_string_new("");
    print_expr(arena, out, expr, COMMA);
    return lw_strdup(arena, out->str);
}

/* ---- Types ---- */

static const char *qualifiers(lw_arena *arena, const lw_type *type)
{
    return lw_format(arena, "%s%s%s", type->is_const ? "const " : "", type->is_volatile ? "volatile " : "",
                     type->is_restrict ? "restrict " : "");
}

static const char *parameters_text(lw_arena *arena, const lw_type *type)
{
    g_autoptr(GString) out = g_string_new(type->has_prototype && !type->parameters.count ? "void" : "");
    LW_EACH(parameter, type->parameters)
        g_string_append_printf(out, "%s%s", out->len ? ", " : "", lw_type_text(arena, *parameter, ""));
    return lw_format(arena, "%s%s", out->str, type->is_variadic && type->has_prototype ? ", ..." : "");
}

static const char *length_text(lw_arena *arena, const lw_type *type)
{
    if (type->variable_length)
        return lw_expr_text(arena, type->variable_length);
    return type->length < 0 ? "" : lw_format(arena, "%" PRId64, type->length);
}

static const char *base_text(lw_arena *arena, const lw_type *type)
{
    if (type->kind == LW_TYPE_RECORD)
        return lw_format(arena, "%s %s", type->record->is_union ? "union" : "struct",
                         *type->record->name ? type->record->name : "{...}");
    return type->name ? type->name : lw_format(arena, "_Complex %s", type->target->name);
}

const char *lw_type_text(lw_arena *arena, const lw_type *type, const char *name)
{
    for (;; type = type->target) {
        if (type->kind == LW_TYPE_POINTER) {
            name = g_strchomp(lw_format(arena, "*%s%s", qualifiers(arena, type), name));
            if (type->target->kind == LW_TYPE_ARRAY || type->target->kind == LW_TYPE_FUNCTION)
                name = lw_format(arena, "(%s)", name);
        } else if (type->kind == LW_TYPE_ARRAY)
            name = lw_format(arena, "%s[%s]", name, length_text(arena, type));
        else if (type->kind == LW_TYPE_FUNCTION)
            name = lw_format(arena, "%s(%s)", name, parameters_text(arena, type));
        else
            return lw_format(arena, "%s%s%s%s", qualifiers(arena, type), base_text(arena, type),
                             *name && *name != '[' ? " " : "", name);
    }
}
