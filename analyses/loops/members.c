/* Sums of structs, member by member: `total = add(total, v[i])`. The function is run on labels, which say for
 * each byte of a value whether it is a byte of the old total, with or without something added. */
#include "analyses/loops/matching.h"

#include "ir/tree.h"

#include <string.h>

enum { MOST_BYTES = 128, MOST_NESTED_CALLS = 4 };

/* For each byte, 1 + its offset in the old value, or 0 if it does not depend on that. */
typedef struct {
    uint8_t of[MOST_BYTES];
} labels;

typedef struct {
    const lw_match *m;
    GHashTable *variables; /* those that have held a part of the old value, to their labels */
    lw_arena *arena;
    int calls;
} frame;

static bool has_only_numbers(const lw_type *type)
{
    if (type->kind != LW_TYPE_RECORD)
        return (type->kind == LW_TYPE_INT || type->kind == LW_TYPE_FLOAT) && !type->is_volatile &&
               (type->size == 4 || type->size == 8);
    LW_EACH(field, type->record->fields)
        if (field->bit_width || !*field->name || !has_only_numbers(field->type))
            return false;
    return !type->record->is_union && type->record->fields.count > 0 && type->size <= MOST_BYTES;
}

/* The variable of which a place is a member, however deep, or which it is; else null. */
static const lw_var *owner_of(const lw_expr *place, int64_t *offset)
{
    for (*offset = 0; place->kind == LW_EXPR_MEMBER; place = lw_operand(place, 0))
        *offset += place->field->offset;
    return place->kind == LW_EXPR_VAR ? place->var : NULL;
}

typedef struct {
    const frame *f;
    bool is_found;
} mention_search;

static bool find_mention(const lw_expr *expr, void *data)
{
    mention_search *search = data;
    search->is_found |= expr->kind == LW_EXPR_VAR && g_hash_table_contains(search->f->variables, expr->var);
    return true;
}

static bool is_unlabelled(const labels *value)
{
    return memcmp(value, &(labels){0}, sizeof *value) == 0;
}

static bool store(frame *f, const lw_var *var, int64_t offset, const lw_type *type, const labels *value)
{
    labels *held = g_hash_table_lookup(f->variables, var);
    if (!held && is_unlabelled(value))
        return true;
    if (var->address_taken || !has_only_numbers(var->type))
        return false;
    if (!held)
        g_hash_table_insert(f->variables, (void *)var, held = LW_NEW(f->arena, labels));
    memcpy(held->of + offset, value->of, (size_t)type->size);
    return true;
}

static bool evaluate(frame *f, const lw_expr *expr, labels *value);

/* The result takes the left side's labels. */
static bool add(lw_op op, labels *left, const labels *right)
{
    if (is_unlabelled(right))
        return op == LW_OP_ADD || op == LW_OP_SUB || is_unlabelled(left);
    bool fits = op == LW_OP_ADD && is_unlabelled(left);
    *left = *right;
    return fits;
}

static bool assign(frame *f, const lw_expr *expr)
{
    int64_t offset = 0;
    const lw_var *var = expr->kind == LW_EXPR_ASSIGN ? owner_of(lw_operand(expr, 0), &offset) : NULL;
    labels value, old;
    if (!var || !lw_is_automatic(var) || !evaluate(f, lw_operand(expr, 1), &value))
        return false;
    if (expr->op == LW_OP_NONE)
        return store(f, var, offset, expr->type, &value);
    return evaluate(f, lw_operand(expr, 0), &old) && add(expr->op, &old, &value) &&
           (is_unlabelled(&old) || lw_same_type(expr->type, expr->operand_type)) &&
           store(f, var, offset, expr->type, &old);
}

static bool run(frame *f, const lw_stmt *stmt)
{
    LW_EACH(var, stmt->vars) {
        labels value = {0};
        if (!lw_is_automatic(*var) || ((*var)->init && !evaluate(f, (*var)->init, &value)) ||
            !store(f, *var, 0, (*var)->type, &value))
            return false;
    }
    return stmt->kind == LW_STMT_EXPR ? assign(f, stmt->expr)
                                      : stmt->kind == LW_STMT_DECLARE && stmt->lengths.count == 0;
}

static bool evaluate_call(frame *f, const lw_expr *call, labels *value)
{
    const lw_function *function = lw_direct_callee(call);
    if (!function || !function->body || function->error || f->calls >= MOST_NESTED_CALLS ||
        function->parameters.count + 1 != call->operands.count)
        return false;
    frame callee = {f->m, lw_pointer_map(f->arena), f->arena, f->calls + 1};
    for (size_t i = 0; i < function->parameters.count; i++) {
        const lw_var *parameter = function->parameters.items[i];
        if (!lw_same_type(parameter->type, lw_operand(call, i + 1)->type) ||
            !evaluate(f, lw_operand(call, i + 1), value) ||
            !store(&callee, parameter, 0, parameter->type, value))
            return false;
    }
    LW_EACH(stmt, function->body->children) {
        if ((*stmt)->kind == LW_STMT_RETURN)
            return (*stmt)->expr && lw_same_type((*stmt)->expr->type, call->type) &&
                   evaluate(&callee, (*stmt)->expr, value);
        if (!run(&callee, *stmt))
            return false;
    }
    return false;
}

static bool evaluate_list(frame *f, const lw_expr *list, labels *value)
{
    if (!has_only_numbers(list->type))
        return false;
    for (size_t i = 0; i < list->operands.count; i++) {
        labels part;
        if (!evaluate(f, lw_operand(list, i), &part))
            return false;
        memcpy(value->of + list->offsets[i], part.of, (size_t)lw_operand(list, i)->type->size);
    }
    return true;
}

/* Outside the called functions, the old value is a load of the target. */
static bool depends_on_old(const frame *f, const lw_expr *expr)
{
    mention_search search = {f, false};
    lw_match reads = {.table = f->m->table, .target = f->m->target};
    if (f->calls == 0)
        lw_take_old_values(&reads, expr);
    else
        lw_walk_expr(expr, &(lw_visitor){.expr = find_mention, .data = &search});
    return search.is_found || reads.old_values.count > 0;
}

/* False if the old value is used in any way but to add to it. */
static bool evaluate(frame *f, const lw_expr *expr, labels *value)
{
    labels other;
    *value = (labels){0};
    if (!depends_on_old(f, expr))
        return f->calls == 0 || lw_has_no_effect(f->m->table, expr);
    if (f->calls == 0 && lw_is_old_value(f->m, expr)) {
        for (int i = 0; i < expr->type->size; i++)
            value->of[i] = (uint8_t)(i + 1);
        return true;
    }
    switch (expr->kind) {
    case LW_EXPR_VAR:
        *value = *(labels *)g_hash_table_lookup(f->variables, expr->var);
        return true;
    case LW_EXPR_MEMBER:
        if (!has_only_numbers(lw_operand(expr, 0)->type) || !evaluate(f, lw_operand(expr, 0), &other))
            return false;
        memcpy(value->of, other.of + expr->field->offset, (size_t)expr->type->size);
        return true;
    case LW_EXPR_LOAD:
        return evaluate(f, lw_operand(expr, 0), value);
    case LW_EXPR_LITERAL:
        return evaluate(f, expr->var->init, value);
    case LW_EXPR_INIT:
        return evaluate_list(f, expr, value);
    case LW_EXPR_CALL:
        return evaluate_call(f, expr, value);
    case LW_EXPR_CAST:
    case LW_EXPR_UNARY:
        return evaluate(f, lw_operand(expr, 0), value) && is_unlabelled(value);
    case LW_EXPR_BINARY:
        return evaluate(f, lw_operand(expr, 0), value) && evaluate(f, lw_operand(expr, 1), &other) &&
               add(expr->op, value, &other) && (is_unlabelled(value) || has_only_numbers(expr->type));
    default:
        return false;
    }
}

static bool keeps_its_place(const lw_type *type, int64_t offset, const labels *value)
{
    if (type->kind != LW_TYPE_RECORD)
        return value->of[offset] == offset + 1;
    LW_EACH(field, type->record->fields)
        if (!keeps_its_place(field->type, offset + field->offset, value))
            return false;
    return true;
}

bool lw_match_member_sums(lw_match *m, const lw_expr *value)
{
    const lw_type *type = m->target->type;
    if (type->kind != LW_TYPE_RECORD || !has_only_numbers(type))
        return false;
    g_autoptr(lw_arena) arena = lw_arena_new();
    labels result;
    if (!evaluate(&(frame){.m = m, .arena = arena}, value, &result) || !keeps_its_place(type, 0, &result))
        return false;
    lw_take_old_values(m, value);
    return true;
}
