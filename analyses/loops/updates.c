#include "analyses/loops/updates.h"

#include "ir/tree.h"

#include <string.h>

struct lw_update_table {
    lw_arena *arena;
    lw_program_facts *whole;
    GHashTable *forms; /* by node */
    GHashTable *seen;  /* expressions and statements */
};

/* An update being matched. */
typedef struct {
    lw_update_table *table;
    const lw_expr *target;
    lw_exprs old_values;
} match;

/* A comparison turned so that it reads `larger > smaller`, or `>=`. */
typedef struct {
    const lw_expr *larger, *smaller;
    bool or_equal;
} ordering;

lw_update_table *lw_update_table_new(lw_arena *arena, lw_program_facts *whole)
{
    lw_update_table *table = LW_NEW(arena, lw_update_table);
    *table = (lw_update_table){arena, whole, lw_pointer_map(arena), lw_pointer_map(arena)};
    return table;
}

const lw_update_form *lw_update_at(const lw_update_table *table, const lw_expr *node)
{
    return g_hash_table_lookup(table->forms, node);
}

bool lw_updates_commute(const lw_update_form *a, const lw_update_form *b)
{
    return a && b && a->combine != LW_COMBINE_NONE &&
           (a == b ||
            (a->combine == b->combine && !a->key && !b->key && !a->companions.count && !b->companions.count));
}

static bool has_no_effect(lw_update_table *table, const lw_expr *expr)
{
    if (expr->kind == LW_EXPR_ASSIGN || expr->kind == LW_EXPR_STEP || expr->kind == LW_EXPR_STATEMENTS ||
        expr->kind == LW_EXPR_OPAQUE)
        return false;
    if (expr->kind == LW_EXPR_CALL && lw_effects_of_expr(table->whole, expr)->writes->count > 0)
        return false;
    LW_EACH(each, expr->operands)
        if (!has_no_effect(table, *each))
            return false;
    return true;
}

static bool holds_every_value(const lw_type *wide, const lw_type *narrow)
{
    if (wide->kind == LW_TYPE_FLOAT)
        return narrow->kind == LW_TYPE_FLOAT ? wide->size >= narrow->size
                                             : lw_is_integer(narrow) && narrow->size < wide->size;
    return wide->kind == LW_TYPE_INT && lw_is_integer(narrow) &&
           (wide->is_signed == narrow->is_signed ? wide->size >= narrow->size
                                                 : wide->is_signed && wide->size > narrow->size);
}

static const lw_expr *skip_widening(const lw_expr *expr)
{
    while (expr->kind == LW_EXPR_CAST && holds_every_value(expr->type, lw_operand(expr, 0)->type))
        expr = lw_operand(expr, 0);
    return expr;
}

static bool is_old_value(const match *m, const lw_expr *expr)
{
    return expr->kind == LW_EXPR_LOAD && lw_same_expr(lw_operand(expr, 0), m->target);
}

static bool take_old_value(match *m, const lw_expr *expr)
{
    expr = skip_widening(expr);
    if (!is_old_value(m, expr))
        return false;
    LW_PUSH(m->table->arena, m->old_values, expr);
    return true;
}

static lw_combine combine_of(lw_op op, const lw_type *type)
{
    switch (op) {
    case LW_OP_ADD:
    case LW_OP_SUB:
        return LW_COMBINE_SUM;
    case LW_OP_DIV:
        return type->kind == LW_TYPE_FLOAT ? LW_COMBINE_PRODUCT : LW_COMBINE_NONE;
    case LW_OP_MUL:
        return LW_COMBINE_PRODUCT;
    case LW_OP_AND:
        return LW_COMBINE_AND;
    case LW_OP_OR:
        return LW_COMBINE_OR;
    case LW_OP_BIT_AND:
        return LW_COMBINE_BIT_AND;
    case LW_OP_BIT_OR:
        return LW_COMBINE_BIT_OR;
    case LW_OP_BIT_XOR:
        return LW_COMBINE_BIT_XOR;
    default:
        return LW_COMBINE_NONE;
    }
}

/* Whether arithmetic in `computed` and a store to `stored` commute. Integers wrap, which does no harm; but a
 * real cut to an integer, or anything squeezed into a _Bool, depends on the order. */
static bool stores_faithfully(const lw_type *stored, const lw_type *computed, lw_combine combine)
{
    if (combine == LW_COMBINE_AND || combine == LW_COMBINE_OR)
        return lw_is_integer(stored);
    if (stored->kind == LW_TYPE_BOOL)
        return combine == LW_COMBINE_BIT_AND || combine == LW_COMBINE_BIT_OR;
    return stored->kind == computed->kind && stored->kind != LW_TYPE_POINTER &&
           (stored->kind != LW_TYPE_INT || computed->size >= stored->size);
}

/* Finds the old value in a chain of one operation, as in `a + s - b`. */
static bool take_from_chain(match *m, const lw_expr *expr, lw_combine combine)
{
    bool is_logical = combine == LW_COMBINE_AND || combine == LW_COMBINE_OR;
    if (expr->kind == LW_EXPR_CAST && stores_faithfully(m->target->type, expr->type, combine) &&
        (!is_logical || holds_every_value(expr->type, lw_operand(expr, 0)->type)))
        return take_from_chain(m, lw_operand(expr, 0), combine);
    if (take_old_value(m, expr))
        return true;
    if (expr->kind != LW_EXPR_BINARY || combine_of(expr->op, expr->type) != combine ||
        !stores_faithfully(m->target->type, expr->type, combine))
        return false;
    if (is_logical && !has_no_effect(m->table, expr))
        return false;
    bool commutes = expr->op != LW_OP_SUB && expr->op != LW_OP_DIV;
    return take_from_chain(m, lw_operand(expr, 0), combine) ||
           (commutes && take_from_chain(m, lw_operand(expr, 1), combine));
}

static bool read_ordering(const lw_expr *test, ordering *found)
{
    if (test->kind != LW_EXPR_BINARY || test->op < LW_OP_LT || test->op > LW_OP_GE)
        return false;
    bool left_is_larger = test->op == LW_OP_GT || test->op == LW_OP_GE;
    *found = (ordering){skip_widening(lw_operand(test, left_is_larger ? 0 : 1)),
                        skip_widening(lw_operand(test, left_is_larger ? 1 : 0)),
                        test->op == LW_OP_LE || test->op == LW_OP_GE};
    return true;
}

static lw_combine extreme_of_choice(const lw_expr *test, const lw_expr *yes, const lw_expr *no)
{
    ordering order;
    if (!yes || !no || !read_ordering(test, &order))
        return LW_COMBINE_NONE;
    yes = skip_widening(yes);
    no = skip_widening(no);
    if (lw_same_expr(yes, order.larger) && lw_same_expr(no, order.smaller))
        return LW_COMBINE_MAX;
    return lw_same_expr(yes, order.smaller) && lw_same_expr(no, order.larger) ? LW_COMBINE_MIN
                                                                              : LW_COMBINE_NONE;
}

static const lw_stmt *unbraced(const lw_stmt *stmt)
{
    while (stmt && stmt->kind == LW_STMT_BLOCK && stmt->children.count == 1)
        stmt = stmt->children.items[0];
    return stmt;
}

static const lw_expr *returned(const lw_stmt *stmt)
{
    stmt = unbraced(stmt);
    return stmt && stmt->kind == LW_STMT_RETURN ? stmt->expr : NULL;
}

static bool compares_parameters(const lw_function *function, const lw_expr *test)
{
    ordering order;
    if (!read_ordering(test, &order) || lw_same_expr(order.larger, order.smaller))
        return false;
    const lw_expr *sides[] = {order.larger, order.smaller};
    for (int i = 0; i < 2; i++)
        if (sides[i]->kind != LW_EXPR_LOAD || lw_operand(sides[i], 0)->kind != LW_EXPR_VAR ||
            lw_operand(sides[i], 0)->var->storage != LW_STORAGE_PARAMETER ||
            !lw_same_type(sides[i]->type, function->type->target))
            return false;
    return true;
}

/* fmax and fmin, and the functions that people write in their place. */
static lw_combine extreme_of_function(const lw_function *function)
{
    const lw_library_function *library = function ? lw_library_function_of(function) : NULL;
    if (library && (g_str_has_prefix(library->name, "fmax") || g_str_has_prefix(library->name, "fmin")))
        return g_str_has_prefix(library->name, "fmax") ? LW_COMBINE_MAX : LW_COMBINE_MIN;
    if (!function || !function->body || function->parameters.count != 2 || !function->body->children.count)
        return LW_COMBINE_NONE;
    const lw_stmts *body = &function->body->children;
    const lw_stmt *first = body->items[0];
    const lw_expr *choice = returned(first);
    if (choice && choice->kind == LW_EXPR_CONDITIONAL && compares_parameters(function, lw_operand(choice, 0)))
        return extreme_of_choice(lw_operand(choice, 0), lw_operand(choice, 1), lw_operand(choice, 2));
    if (first->kind != LW_STMT_IF || !compares_parameters(function, first->expr))
        return LW_COMBINE_NONE;
    const lw_stmt *otherwise = first->otherwise || body->count < 2 ? first->otherwise : body->items[1];
    return extreme_of_choice(first->expr, returned(first->body), returned(otherwise));
}

/* Rounding to a narrower real, or cutting to an integer, keeps the order of values. */
static const lw_expr *skip_monotone(const lw_expr *expr)
{
    expr = skip_widening(expr);
    if (expr->kind == LW_EXPR_CAST && lw_operand(expr, 0)->type->kind == LW_TYPE_FLOAT &&
        expr->type->kind != LW_TYPE_BOOL)
        return skip_widening(lw_operand(expr, 0));
    return expr;
}

/* Finds the old value in nested extremes of one direction. `*combine` is NONE until the first is met. */
static bool take_from_extreme(match *m, const lw_expr *expr, lw_combine *combine)
{
    if (*combine != LW_COMBINE_NONE && take_old_value(m, expr))
        return true;
    expr = skip_widening(expr);
    lw_combine found = LW_COMBINE_NONE;
    if (expr->kind == LW_EXPR_CALL && expr->operands.count == 3)
        found = extreme_of_function(lw_direct_callee(expr));
    else if (expr->kind == LW_EXPR_CONDITIONAL && has_no_effect(m->table, expr))
        found = extreme_of_choice(lw_operand(expr, 0), lw_operand(expr, 1), lw_operand(expr, 2));
    if (found == LW_COMBINE_NONE || (*combine != LW_COMBINE_NONE && *combine != found))
        return false;
    *combine = found;
    if (!take_from_extreme(m, lw_operand(expr, 1), combine) &&
        !take_from_extreme(m, lw_operand(expr, 2), combine))
        return false;
    const lw_expr *test = lw_operand(expr, 0);
    return expr->kind == LW_EXPR_CALL || take_from_extreme(m, lw_operand(test, 0), combine) ||
           take_from_extreme(m, lw_operand(test, 1), combine);
}

static void record(const match *m, lw_update_form form)
{
    lw_update_form *kept = LW_NEW(m->table->arena, lw_update_form);
    *kept = form;
    if (form.assignment)
        g_hash_table_insert(m->table->forms, (void *)form.assignment, kept);
    LW_EACH(node, m->old_values)
        g_hash_table_insert(m->table->forms, (void *)*node, kept);
    LW_EACH(node, form.companions)
        g_hash_table_insert(m->table->forms, (void *)*node, kept);
}

static const lw_expr *skip_conversion_to_target(const lw_expr *value)
{
    return value->kind == LW_EXPR_CAST && lw_is_integer(value->type) && value->type->kind != LW_TYPE_BOOL &&
                   lw_is_integer(lw_operand(value, 0)->type) &&
                   lw_operand(value, 0)->kind == LW_EXPR_CONDITIONAL &&
                   holds_every_value(value->type, skip_widening(lw_operand(lw_operand(value, 0), 1))->type) &&
                   holds_every_value(value->type, skip_widening(lw_operand(lw_operand(value, 0), 2))->type)
               ? lw_operand(value, 0)
               : skip_monotone(value);
}

/* The same operation in both arms, or in one with the old value in the other: `s = c ? s + x : s`. */
static bool take_from_either_arm(match *m, const lw_expr *choice, lw_combine *combine)
{
    for (size_t arm = 1; arm <= 2 && *combine == LW_COMBINE_NONE; arm++) {
        const lw_expr *value = lw_skip_casts(lw_operand(choice, arm));
        if (value->kind == LW_EXPR_BINARY)
            *combine = combine_of(value->op, value->type);
    }
    return *combine != LW_COMBINE_NONE && take_from_chain(m, lw_operand(choice, 1), *combine) &&
           take_from_chain(m, lw_operand(choice, 2), *combine);
}

static bool collect_old_value(const lw_expr *expr, void *data)
{
    return !take_old_value(data, expr);
}

static void recognise_plain(match *m, const lw_expr *assignment)
{
    const lw_expr *value = lw_operand(assignment, 1), *inner = lw_skip_casts(value);
    lw_update_form form = {.assignment = assignment};
    bool found = false;
    if (inner->kind == LW_EXPR_BINARY) {
        form.combine = combine_of(inner->op, inner->type);
        bool is_logical = form.combine == LW_COMBINE_AND || form.combine == LW_COMBINE_OR;
        found =
            form.combine != LW_COMBINE_NONE && take_from_chain(m, is_logical ? inner : value, form.combine);
    } else {
        found = take_from_extreme(m, skip_conversion_to_target(value), &form.combine);
        if (!found && value->kind == LW_EXPR_CONDITIONAL) {
            m->old_values.count = 0;
            form = (lw_update_form){.assignment = assignment, .cannot_be_atomic = true};
            found = take_from_either_arm(m, value, &form.combine);
        }
    }
    if (found) {
        form.old_value = m->old_values.items[0];
        record(m, form);
    } else if ((inner->kind == LW_EXPR_CALL && inner->operands.count > 2) ||
               inner->kind == LW_EXPR_CONDITIONAL) {
        /* A choice or a call may hide a reduction that these patterns miss. */
        lw_walk_expr(value, &(lw_visitor){.expr = collect_old_value, .data = m});
        record(m, (lw_update_form){.assignment = assignment});
    }
}

void lw_recognise_assignment(lw_update_table *table, const lw_expr *expr)
{
    if ((expr->kind != LW_EXPR_ASSIGN && expr->kind != LW_EXPR_STEP) ||
        !g_hash_table_add(table->seen, (void *)expr))
        return;
    match m = {.table = table, .target = lw_operand(expr, 0)};
    if (m.target->kind == LW_EXPR_MEMBER && m.target->field->bit_width > 0)
        return;
    if (expr->op == LW_OP_NONE) {
        if (has_no_effect(table, m.target))
            recognise_plain(&m, expr);
        return;
    }
    const lw_type *computed = expr->kind == LW_EXPR_STEP ? expr->type : expr->operand_type;
    lw_combine combine = combine_of(expr->op, computed);
    if (combine != LW_COMBINE_NONE && stores_faithfully(m.target->type, computed, combine))
        record(&m, (lw_update_form){.combine = combine, .assignment = expr});
}

/* Whether `candidate` is `key` with `value` wherever that has the old value. */
static bool is_key_of(match *m, const lw_expr *key, const lw_expr *candidate, const lw_expr *value)
{
    if (is_old_value(m, skip_widening(key)))
        return lw_same_expr(skip_widening(candidate), value) && take_old_value(m, key);
    if (key->operands.count == 0)
        return lw_same_expr(key, candidate);
    if (key->kind != candidate->kind || key->op != candidate->op ||
        key->operands.count != candidate->operands.count || !lw_same_type(key->type, candidate->type) ||
        (key->kind == LW_EXPR_MEMBER && key->field != candidate->field))
        return false;
    for (size_t i = 0; i < key->operands.count; i++)
        if (!is_key_of(m, lw_operand(key, i), lw_operand(candidate, i), value))
            return false;
    return true;
}

static bool leads_by(match *m, const ordering *order, const lw_expr *value, lw_update_form *form)
{
    for (int is_max = 0; is_max < 2; is_max++) {
        const lw_expr *old = is_max ? order->smaller : order->larger;
        m->old_values.count = 0;
        if (is_key_of(m, old, is_max ? order->larger : order->smaller, value) && m->old_values.count > 0) {
            form->combine = is_max ? LW_COMBINE_MAX : LW_COMBINE_MIN;
            form->key = is_old_value(m, old) ? NULL : old;
            form->last_wins = order->or_equal;
            return true;
        }
    }
    m->old_values.count = 0;
    return false;
}

/* Whether one conjunct of the test compares the target with the value that it is about to get. */
static bool leads(match *m, const lw_expr *test, const lw_expr *value, lw_update_form *form)
{
    ordering order;
    if (test->kind == LW_EXPR_BINARY && test->op == LW_OP_AND)
        return leads(m, lw_operand(test, 0), value, form) || leads(m, lw_operand(test, 1), value, form);
    return read_ordering(test, &order) && leads_by(m, &order, value, form);
}

static bool collect_assignments(lw_update_table *table, const lw_expr *expr, lw_exprs *found)
{
    if (expr->kind == LW_EXPR_BINARY && expr->op == LW_OP_COMMA)
        return collect_assignments(table, lw_operand(expr, 0), found) &&
               collect_assignments(table, lw_operand(expr, 1), found);
    LW_PUSH(table->arena, *found, expr);
    return expr->kind == LW_EXPR_ASSIGN && expr->op == LW_OP_NONE &&
           has_no_effect(table, lw_operand(expr, 0)) && has_no_effect(table, lw_operand(expr, 1));
}

static bool only_assigns(lw_update_table *table, const lw_stmt *stmt, lw_exprs *found)
{
    LW_EACH(child, stmt->children)
        if (!only_assigns(table, *child, found))
            return false;
    return stmt->kind == LW_STMT_BLOCK || stmt->kind == LW_STMT_EMPTY ||
           (stmt->kind == LW_STMT_EXPR && collect_assignments(table, stmt->expr, found));
}

static bool recognise_leader(lw_update_table *table, const lw_stmt *stmt, const lw_exprs *assignments,
                             const lw_expr *leader)
{
    match m = {.table = table, .target = lw_operand(leader, 0)};
    lw_update_form form = {.assignment = leader, .is_tested = true};
    const lw_expr *value = lw_operand(leader, 1);
    if (!leads(&m, stmt->expr, assignments->count == 1 ? skip_monotone(value) : skip_widening(value),
               &form) ||
        (form.key && skip_monotone(value) != skip_widening(value)))
        return false;
    LW_EACH(other, *assignments)
        if (*other != leader)
            LW_PUSH(table->arena, form.companions, *other);
    form.cannot_be_atomic = form.key || form.companions.count > 0;
    LW_EACH(other, *assignments)
        g_hash_table_add(table->seen, (void *)*other);
    record(&m, form);
    return true;
}

static bool only_chooses(lw_update_table *table, const lw_stmt *stmt)
{
    lw_exprs assignments = {0};
    stmt = unbraced(stmt);
    if (stmt && stmt->kind == LW_STMT_IF)
        return only_chooses(table, stmt->body) && only_chooses(table, stmt->otherwise);
    return !stmt || stmt->kind == LW_STMT_CONTINUE || only_assigns(table, stmt, &assignments);
}

static bool collect_compared(const lw_expr *expr, void *data)
{
    match *m = data;
    bool compares = expr->kind == LW_EXPR_BINARY && expr->op >= LW_OP_LT && expr->op <= LW_OP_NE;
    for (size_t side = 0; compares && side < 2; side++)
        if (skip_widening(lw_operand(expr, side))->kind == LW_EXPR_LOAD)
            LW_PUSH(m->table->arena, m->old_values, skip_widening(lw_operand(expr, side)));
    return true;
}

void lw_recognise_test(lw_update_table *table, const lw_stmt *stmt)
{
    lw_exprs assignments = {0};
    if (!g_hash_table_add(table->seen, (void *)stmt) || !only_chooses(table, stmt) ||
        !has_no_effect(table, stmt->expr))
        return;
    if (!stmt->otherwise && only_assigns(table, stmt->body, &assignments))
        LW_EACH(leader, assignments)
            if (recognise_leader(table, stmt, &assignments, *leader))
                return;
    /* A test that only chooses among values may be an extreme, written in a way that is not recognised. */
    match m = {.table = table};
    lw_walk_expr(stmt->expr, &(lw_visitor){.expr = collect_compared, .data = &m});
    record(&m, (lw_update_form){0});
}
