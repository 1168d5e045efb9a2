/* The whole tree as text: a line for each statement, and expressions as nested lists that hide nothing.
 * A line number ends in a colon if the statement's range is exact, and in a tilde if not. */
#include "ir/print.h"

#include <inttypes.h>

typedef struct {
    lw_arena *arena;
    GString *out;
    int depth;
} dumper;

static const char *const expr_names[] = {
    [LW_EXPR_DEREF] = "deref",     [LW_EXPR_INDEX] = "index", [LW_EXPR_MEMBER] = "member",
    [LW_EXPR_LITERAL] = "literal", [LW_EXPR_LOAD] = "load",   [LW_EXPR_ADDRESS] = "address",
    [LW_EXPR_DECAY] = "decay",     [LW_EXPR_CAST] = "cast",   [LW_EXPR_CONDITIONAL] = "?:",
    [LW_EXPR_CALL] = "call",       [LW_EXPR_INIT] = "init",   [LW_EXPR_STATEMENTS] = "statements",
    [LW_EXPR_OPAQUE] = "opaque",
};

static const char *const stmt_names[] = {
    [LW_STMT_EMPTY] = "empty",   [LW_STMT_EXPR] = "expr",       [LW_STMT_DECLARE] = "declare",
    [LW_STMT_BLOCK] = "block",   [LW_STMT_IF] = "if",           [LW_STMT_FOR] = "for",
    [LW_STMT_WHILE] = "while",   [LW_STMT_DO] = "do",           [LW_STMT_SWITCH] = "switch",
    [LW_STMT_CASE] = "case",     [LW_STMT_DEFAULT] = "default", [LW_STMT_LABEL] = "label",
    [LW_STMT_GOTO] = "goto",     [LW_STMT_BREAK] = "break",     [LW_STMT_CONTINUE] = "continue",
    [LW_STMT_RETURN] = "return", [LW_STMT_OPAQUE] = "opaque",
};

static void dump_stmt(dumper *d, const lw_stmt *stmt);

/* What follows the opening parenthesis; null for a leaf, which is written as in C. */
static const char *head(dumper *d, const lw_expr *expr)
{
    const char *name = expr_names[expr->kind];
    switch (expr->kind) {
    case LW_EXPR_UNARY:
    case LW_EXPR_BINARY:
        return lw_op_text(expr->op);
    case LW_EXPR_ASSIGN:
        return expr->op == LW_OP_NONE ? "="
                                      : lw_format(d->arena, "%s=<%s>", lw_op_text(expr->op),
                                                  lw_type_text(d->arena, expr->operand_type, ""));
    case LW_EXPR_STEP:
        return lw_format(d->arena, "%s%s", expr->is_postfix ? "post" : "pre",
                         expr->op == LW_OP_ADD ? "++" : "--");
    case LW_EXPR_CAST:
    case LW_EXPR_LITERAL:
        return lw_format(d->arena, "%s<%s>", name, lw_type_text(d->arena, expr->type, ""));
    case LW_EXPR_MEMBER:
        return lw_format(d->arena, ".%s", expr->field->name);
    case LW_EXPR_OPAQUE:
        return lw_format(d->arena, "%s<%s>", name, expr->text);
    default:
        return name;
    }
}

static void dump_expr(dumper *d, const char *before, const lw_expr *expr)
{
    if (!expr)
        return;
    const char *name = head(d, expr);
    g_string_append_printf(d->out, "%s%s%s", before, name ? "(" : "",
                           name ? name : lw_expr_text(d->arena, expr));
    if (expr->kind == LW_EXPR_LITERAL)
        dump_expr(d, " ", expr->var->init);
    if (expr->kind == LW_EXPR_STATEMENTS)
        dump_stmt(d, expr->body);
    for (size_t i = 0; i < expr->operands.count; i++)
        dump_expr(d,
                  expr->kind == LW_EXPR_INIT ? lw_format(d->arena, " %" PRId64 ":", expr->offsets[i]) : " ",
                  expr->operands.items[i]);
    g_string_append(d->out, name ? ")" : "");
}

static void dump_var(dumper *d, const lw_var *var)
{
    g_string_append_printf(d->out, " {%s", lw_type_text(d->arena, var->type, var->name));
    dump_expr(d, " = ", var->init);
    g_string_append_c(d->out, '}');
}

static void dump_stmt(dumper *d, const lw_stmt *stmt)
{
    if (!stmt)
        return;
    d->depth++;
    g_string_append_printf(d->out, "\n%*s%" PRIu32 "%c %s", 2 * d->depth, "", stmt->origin.range.line,
                           stmt->origin.exact ? ':' : '~', stmt_names[stmt->kind]);
    if (stmt->text)
        g_string_append_printf(d->out, " %s", stmt->text);
    if (stmt->kind == LW_STMT_CASE)
        g_string_append_printf(d->out, " %" PRId64 "..%" PRId64, stmt->low, stmt->high);
    if (stmt->target)
        g_string_append_printf(d->out, " -> %" PRIu32, stmt->target->origin.range.line);
    LW_EACH(var, stmt->vars)
        dump_var(d, *var);
    dump_expr(d, " ", stmt->expr);
    dump_expr(d, " step ", stmt->step);
    dump_stmt(d, stmt->init);
    dump_stmt(d, stmt->body);
    dump_stmt(d, stmt->otherwise);
    LW_EACH(child, stmt->children)
        dump_stmt(d, *child);
    d->depth--;
}

void lw_dump_program(const lw_program *program, GString *out)
{
    g_autoptr(lw_arena) arena = lw_arena_new();
    dumper d = {arena, out, 0};
    LW_EACH(var, program->globals) {
        g_string_append(out, !(*var)->unit                          ? "extern"
                             : (*var)->storage == LW_STORAGE_STATIC ? "static"
                                                                    : "global");
        dump_var(&d, *var);
        g_string_append_c(out, '\n');
    }
    LW_EACH(each, program->functions) {
        const lw_function *function = *each;
        g_string_append_printf(out, "%s %s", function->body ? "function" : "extern",
                               lw_type_text(arena, function->type, function->name));
        LW_EACH(parameter, function->parameters)
            dump_var(&d, *parameter);
        if (function->error)
            g_string_append_printf(out, " error: %s", function->error);
        dump_stmt(&d, function->body);
        g_string_append_c(out, '\n');
    }
}
