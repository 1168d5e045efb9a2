#include "ir/tree.h"

#include <string.h>

#define ARITHMETIC(type_kind, c_type, signedness)                                                            \
    {                                                                                                        \
        .kind = (type_kind), .name = #c_type, .size = sizeof(c_type), .align = _Alignof(c_type),             \
        .is_signed = (signedness), .length = -1                                                              \
    }

const lw_type lw_type_int = ARITHMETIC(LW_TYPE_INT, int, true);
const lw_type lw_type_long = ARITHMETIC(LW_TYPE_INT, long, true);
const lw_type lw_type_unsigned_long = ARITHMETIC(LW_TYPE_INT, unsigned long, false);
const lw_type lw_type_char = ARITHMETIC(LW_TYPE_INT, char, (char)-1 < 0);
const lw_type lw_type_double = ARITHMETIC(LW_TYPE_FLOAT, double, true);

/* ---- Types ---- */

static bool same_signature(const lw_type *a, const lw_type *b)
{
    if (a->has_prototype != b->has_prototype || a->is_variadic != b->is_variadic ||
        a->parameters.count != b->parameters.count)
        return false;
    for (size_t i = 0; i < a->parameters.count; i++)
        if (!lw_same_type(a->parameters.items[i], b->parameters.items[i]))
            return false;
    return lw_same_type(a->target, b->target);
}

bool lw_same_type(const lw_type *a, const lw_type *b)
{
    if (a == b)
        return true;
    if (!a || !b || a->kind != b->kind)
        return false;
    switch (a->kind) {
    case LW_TYPE_VOID:
    case LW_TYPE_BOOL:
        return true;
    case LW_TYPE_INT:
        return a->size == b->size && a->is_signed == b->is_signed;
    case LW_TYPE_FLOAT:
    case LW_TYPE_OPAQUE:
        return g_strcmp0(a->name, b->name) == 0;
    case LW_TYPE_COMPLEX:
    case LW_TYPE_POINTER:
        return lw_same_type(a->target, b->target);
    case LW_TYPE_ARRAY:
        return a->length == b->length && lw_same_expr(a->variable_length, b->variable_length) &&
               lw_same_type(a->target, b->target);
    case LW_TYPE_RECORD:
        return a->record == b->record;
    case LW_TYPE_FUNCTION:
        return same_signature(a, b);
    }
    return false;
}

bool lw_is_integer(const lw_type *type)
{
    return type->kind == LW_TYPE_INT || type->kind == LW_TYPE_BOOL;
}

bool lw_is_scalar(const lw_type *type)
{
    return lw_is_integer(type) || type->kind == LW_TYPE_FLOAT || type->kind == LW_TYPE_POINTER;
}

bool lw_holds_pointers(const lw_type *type)
{
    while (type->kind == LW_TYPE_ARRAY)
        type = type->target;
    if (type->kind != LW_TYPE_RECORD)
        return type->kind == LW_TYPE_POINTER || type->kind == LW_TYPE_OPAQUE;
    LW_EACH(field, type->record->fields)
        if (lw_holds_pointers(field->type))
            return true;
    return !type->record->is_complete;
}

const lw_type *lw_pointer_to(lw_arena *arena, const lw_type *target)
{
    lw_type *type = LW_NEW(arena, lw_type);
    *type = (lw_type){.kind = LW_TYPE_POINTER,
                      .size = sizeof(void *),
                      .align = _Alignof(void *),
                      .target = target,
                      .length = -1};
    return type;
}

/* ---- Questions about nodes ---- */

bool lw_is_label(const lw_stmt *stmt)
{
    return stmt->kind == LW_STMT_LABEL || stmt->kind == LW_STMT_CASE || stmt->kind == LW_STMT_DEFAULT;
}

bool lw_is_loop(const lw_stmt *stmt)
{
    return stmt->kind == LW_STMT_FOR || stmt->kind == LW_STMT_WHILE || stmt->kind == LW_STMT_DO;
}

bool lw_is_place(const lw_expr *expr)
{
    while (expr->kind == LW_EXPR_MEMBER)
        expr = expr->operands.items[0];
    return expr->kind <= LW_EXPR_LITERAL;
}

bool lw_is_automatic(const lw_var *var)
{
    return var->storage == LW_STORAGE_LOCAL || var->storage == LW_STORAGE_PARAMETER;
}

bool lw_stmt_contains(const lw_stmt *outer, const lw_stmt *inner)
{
    while (inner && inner != outer)
        inner = inner->parent;
    return inner != NULL;
}

const lw_function *lw_direct_callee(const lw_expr *call)
{
    const lw_expr *callee = call->operands.items[0];
    return callee->kind == LW_EXPR_FUNCTION ? callee->function : NULL;
}

const lw_expr *lw_skip_casts(const lw_expr *expr)
{
    while (expr->kind == LW_EXPR_CAST)
        expr = expr->operands.items[0];
    return expr;
}

/* Compares what two nodes of one kind hold besides their operands. */
static bool same_payload(const lw_expr *a, const lw_expr *b)
{
    switch (a->kind) {
    case LW_EXPR_VAR:
    case LW_EXPR_LITERAL:
        return a->var == b->var;
    case LW_EXPR_MEMBER:
        return a->field == b->field;
    case LW_EXPR_STRING:
        return a->type->size == b->type->size && memcmp(a->text, b->text, a->type->size) == 0;
    case LW_EXPR_INT:
    case LW_EXPR_FLOAT: /* by its bits, so that 0.0 and -0.0 differ */
        return a->integer == b->integer && lw_same_type(a->type, b->type);
    case LW_EXPR_FUNCTION:
        return a->function == b->function;
    case LW_EXPR_CAST:
        return lw_same_type(a->type, b->type);
    case LW_EXPR_STEP:
        return a->is_postfix == b->is_postfix;
    case LW_EXPR_SIZEOF:
        return lw_same_type(a->operand_type, b->operand_type);
    case LW_EXPR_INIT:
        return lw_same_type(a->type, b->type) &&
               (!a->operands.count ||
                memcmp(a->offsets, b->offsets, a->operands.count * sizeof(int64_t)) == 0);
    case LW_EXPR_STATEMENTS:
    case LW_EXPR_OPAQUE:
        return false;
    default:
        return true;
    }
}

bool lw_same_expr(const lw_expr *a, const lw_expr *b)
{
    if (a == b)
        return true;
    if (!a || !b || a->kind != b->kind || a->op != b->op || a->operands.count != b->operands.count ||
        !same_payload(a, b))
        return false;
    for (size_t i = 0; i < a->operands.count; i++)
        if (!lw_same_expr(a->operands.items[i], b->operands.items[i]))
            return false;
    return true;
}

/* ---- Walking ---- */

void lw_walk_expr(const lw_expr *expr, const lw_visitor *visitor)
{
    if (!expr || (visitor->expr && !visitor->expr(expr, visitor->data)))
        return;
    if (expr->kind == LW_EXPR_STATEMENTS)
        lw_walk_stmt(expr->body, visitor);
    if (expr->kind == LW_EXPR_LITERAL)
        lw_walk_expr(expr->var->init, visitor);
    LW_EACH(operand, expr->operands)
        lw_walk_expr(*operand, visitor);
}

static void walk_declaration(const lw_stmt *stmt, const lw_visitor *visitor)
{
    LW_EACH(length, stmt->lengths)
        lw_walk_expr(*length, visitor);
    LW_EACH(var, stmt->vars)
        lw_walk_expr((*var)->init, visitor);
}

void lw_walk_stmt(const lw_stmt *stmt, const lw_visitor *visitor)
{
    if (!stmt || (visitor->stmt && !visitor->stmt(stmt, visitor->data)))
        return;
    if (stmt->kind == LW_STMT_DECLARE)
        walk_declaration(stmt, visitor);
    if (stmt->kind == LW_STMT_DO) {
        lw_walk_stmt(stmt->body, visitor);
        lw_walk_expr(stmt->expr, visitor);
        return;
    }
    lw_walk_stmt(stmt->init, visitor);
    lw_walk_expr(stmt->expr, visitor);
    lw_walk_expr(stmt->step, visitor);
    lw_walk_stmt(stmt->body, visitor);
    lw_walk_stmt(stmt->otherwise, visitor);
    LW_EACH(child, stmt->children)
        lw_walk_stmt(*child, visitor);
}

typedef struct {
    lw_expr_test *test;
    const void *data;
    bool found;
} search;

static bool try_node(const lw_expr *expr, void *data)
{
    search *s = data;
    s->found = s->found || s->test(expr, s->data);
    return !s->found;
}

bool lw_any_in_expr(const lw_expr *expr, lw_expr_test *test, const void *data)
{
    search s = {test, data, false};
    lw_walk_expr(expr, &(lw_visitor){.expr = try_node, .data = &s});
    return s.found;
}

bool lw_any_in_stmt(const lw_stmt *stmt, lw_expr_test *test, const void *data)
{
    search s = {test, data, false};
    lw_walk_stmt(stmt, &(lw_visitor){.expr = try_node, .data = &s});
    return s.found;
}

bool lw_is_assignment(const lw_expr *expr)
{
    return expr->kind == LW_EXPR_ASSIGN || expr->kind == LW_EXPR_STEP;
}

static bool is_assignment(const lw_expr *expr, G_GNUC_UNUSED const void *data)
{
    return lw_is_assignment(expr);
}

bool lw_has_assignment(const lw_expr *expr)
{
    return lw_any_in_expr(expr, is_assignment, NULL);
}

static bool is_effect(const lw_expr *expr, G_GNUC_UNUSED const void *data)
{
    return lw_is_assignment(expr) || expr->kind == LW_EXPR_CALL || expr->kind == LW_EXPR_STATEMENTS ||
           expr->kind == LW_EXPR_OPAQUE || (expr->kind == LW_EXPR_LOAD && expr->type->is_volatile);
}

bool lw_has_effects(const lw_expr *expr)
{
    return lw_any_in_expr(expr, is_effect, NULL);
}

/* ---- Making nodes ---- */

lw_var *lw_make_var(lw_arena *arena, const char *name, const lw_type *type)
{
    lw_var *var = LW_NEW(arena, lw_var);
    var->name = name;
    var->type = type;
    return var;
}

lw_expr *lw_make_expr(lw_arena *arena, lw_expr_kind kind, const lw_type *type, const lw_expr *first,
                      const lw_expr *second)
{
    lw_expr *expr = LW_NEW(arena, lw_expr);
    expr->kind = kind;
    expr->type = type;
    if (first)
        LW_PUSH(arena, expr->operands, first);
    if (second)
        LW_PUSH(arena, expr->operands, second);
    return expr;
}

const lw_expr *lw_make_long(lw_arena *arena, int64_t value)
{
    lw_expr *expr = lw_make_expr(arena, LW_EXPR_INT, &lw_type_long, NULL, NULL);
    expr->integer = value;
    return expr;
}

const lw_expr *lw_make_place(lw_arena *arena, const lw_var *var)
{
    lw_expr *expr = lw_make_expr(arena, LW_EXPR_VAR, var->type, NULL, NULL);
    expr->var = var;
    return expr;
}

const lw_expr *lw_make_load(lw_arena *arena, const lw_expr *place)
{
    return lw_make_expr(arena, LW_EXPR_LOAD, place->type, place, NULL);
}

const lw_expr *lw_make_cast(lw_arena *arena, const lw_type *type, const lw_expr *value)
{
    return lw_same_type(type, value->type) ? value : lw_make_expr(arena, LW_EXPR_CAST, type, value, NULL);
}

const lw_expr *lw_make_binary(lw_arena *arena, lw_op op, const lw_expr *left, const lw_expr *right)
{
    bool is_test = op >= LW_OP_LT && op <= LW_OP_OR;
    lw_expr *expr = lw_make_expr(arena, LW_EXPR_BINARY, is_test ? &lw_type_int : left->type, left, right);
    expr->op = op;
    return expr;
}

const lw_expr *lw_make_conditional(lw_arena *arena, const lw_expr *test, const lw_expr *yes,
                                   const lw_expr *no)
{
    return lw_make_extreme(arena, LW_OP_NONE, test, yes, no);
}

const lw_expr *lw_make_extreme(lw_arena *arena, lw_op op, const lw_expr *test, const lw_expr *yes,
                               const lw_expr *no)
{
    lw_expr *expr = lw_make_expr(arena, LW_EXPR_CONDITIONAL, yes->type, test, yes);
    LW_PUSH(arena, expr->operands, no);
    expr->op = op;
    return expr;
}

static const lw_var *last_named(const lw_vars *vars, const char *name, const lw_var *otherwise)
{
    LW_EACH(var, *vars)
        if (strcmp((*var)->name, name) == 0)
            otherwise = *var;
    return otherwise;
}

const lw_var *lw_local_named(const lw_stmt *stmt, const char *name)
{
    for (const lw_stmt *scope = stmt->parent; scope; scope = scope->parent) {
        const lw_var *found = scope->init ? last_named(&scope->init->vars, name, NULL) : NULL;
        LW_EACH(child, scope->children)
            if ((*child)->id < stmt->id)
                found = last_named(&(*child)->vars, name, found);
        if (found)
            return found;
    }
    return last_named(&stmt->function->parameters, name, NULL);
}
