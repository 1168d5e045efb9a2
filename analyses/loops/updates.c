/* Updates that are one assignment. */
#include "analyses/loops/matching.h"

#include "ir/tree.h"

#include <string.h>

lw_update_table *lw_update_table_new(lw_arena *arena, const lw_program *program, lw_program_facts *whole)
{
    lw_update_table *table = LW_NEW(arena, lw_update_table);
    *table = (lw_update_table){
        arena, program, whole, lw_pointer_map(arena), lw_pointer_map(arena), lw_pointer_map(arena)};
    return table;
}

const lw_update_form *lw_update_at(const lw_update_table *table, const lw_expr *node)
{
    return g_hash_table_lookup(table->forms, node);
}

const lw_update_form *lw_update_of_test(const lw_update_table *table, const lw_stmt *stmt)
{
    return g_hash_table_lookup(table->forms, stmt);
}

bool lw_is_simple_update(const lw_update_form *form)
{
    return !form->key && !form->opener && form->companions.count == 0;
}

bool lw_updates_commute(const lw_update_form *a, const lw_update_form *b)
{
    return a && b && a->combine != LW_COMBINE_NONE &&
           (a == b || (a->combine == b->combine && lw_is_simple_update(a) && lw_is_simple_update(b)));
}

bool lw_has_no_effect(lw_update_table *table, const lw_expr *expr)
{
    if (expr->kind == LW_EXPR_ASSIGN || expr->kind == LW_EXPR_STEP || expr->kind == LW_EXPR_STATEMENTS ||
        expr->kind == LW_EXPR_OPAQUE)
        return false;
    if (expr->kind == LW_EXPR_CALL && lw_effects_of_expr(table->whole, expr)->writes->count > 0)
        return false;
    LW_EACH(each, expr->operands)
        if (!lw_has_no_effect(table, *each))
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

/* fabs of a float is a double that a float can hold. */
static const lw_type *narrowest_type(const lw_expr *expr)
{
    const lw_library_function *library =
        expr->kind == LW_EXPR_CALL ? lw_library_function_of(lw_direct_callee(expr)) : NULL;
    if (!library || !g_str_equal(library->name, "fabs") || expr->operands.count != 2)
        return expr->type;
    const lw_type *argument = lw_skip_widening(lw_operand(expr, 1))->type;
    return argument->kind == LW_TYPE_FLOAT ? argument : expr->type;
}

const lw_expr *lw_skip_widening(const lw_expr *expr)
{
    while (expr->kind == LW_EXPR_CAST && holds_every_value(expr->type, narrowest_type(lw_operand(expr, 0))))
        expr = lw_operand(expr, 0);
    return expr;
}

bool lw_is_old_value(const lw_match *m, const lw_expr *expr)
{
    return expr->kind == LW_EXPR_LOAD && lw_same_expr(lw_operand(expr, 0), m->target);
}

bool lw_take_old_value(lw_match *m, const lw_expr *expr)
{
    expr = lw_skip_widening(expr);
    if (!lw_is_old_value(m, expr))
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
        return type->kind == LW_TYPE_FLOAT || type->kind == LW_TYPE_COMPLEX ? LW_COMBINE_PRODUCT
                                                                            : LW_COMBINE_NONE;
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

const lw_stmt *lw_unbraced(const lw_stmt *stmt)
{
    while (stmt && stmt->kind == LW_STMT_BLOCK && stmt->children.count == 1)
        stmt = stmt->children.items[0];
    return stmt;
}

static const lw_expr *returned(const lw_stmt *stmt)
{
    stmt = lw_unbraced(stmt);
    return stmt && stmt->kind == LW_STMT_RETURN ? stmt->expr : NULL;
}

/* What the function that a call names returns, if it does nothing else; or null. */
static const lw_expr *formula_of(const lw_expr *call)
{
    const lw_function *function = call->kind == LW_EXPR_CALL ? lw_direct_callee(call) : NULL;
    bool fits = function && function->parameters.count + 1 == call->operands.count;
    return fits ? returned(function->body) : NULL;
}

static bool is_fused_add(const lw_expr *expr)
{
    const lw_library_function *library =
        expr->kind == LW_EXPR_CALL ? lw_library_function_of(lw_direct_callee(expr)) : NULL;
    return library && expr->operands.count == 4 && g_str_has_prefix(library->name, "fma");
}

static bool take_from_chain(lw_match *m, const lw_expr *expr, lw_combine combine);

/* Whether the function's result is this parameter, used once, combined with something else. */
static bool passes_through(const lw_match *m, const lw_expr *formula, const lw_var *parameter,
                           lw_combine combine)
{
    lw_match all = {.table = m->table, .target = lw_make_place(m->table->arena, parameter)}, chain = all;
    lw_take_old_values(&all, formula);
    return all.old_values.count == 1 && lw_same_type(parameter->type, m->target->type) &&
           !parameter->address_taken && !lw_is_recursive(m->table->whole, parameter->function) &&
           lw_has_no_effect(m->table, formula) && take_from_chain(&chain, formula, combine);
}

static bool take_from_call(lw_match *m, const lw_expr *call, lw_combine combine)
{
    if (is_fused_add(call))
        return combine == LW_COMBINE_SUM && stores_faithfully(m->target->type, call->type, combine) &&
               take_from_chain(m, lw_operand(call, 3), combine);
    const lw_expr *formula = formula_of(call);
    for (size_t i = 1; formula && i < call->operands.count; i++)
        if (passes_through(m, formula, lw_direct_callee(call)->parameters.items[i - 1], combine) &&
            take_from_chain(m, lw_operand(call, i), combine))
            return true;
    return false;
}

/* Finds the old value in a chain of one operation, as in `a + s - b`. */
static bool take_from_chain(lw_match *m, const lw_expr *expr, lw_combine combine)
{
    bool is_logical = combine == LW_COMBINE_AND || combine == LW_COMBINE_OR;
    if (expr->kind == LW_EXPR_CAST && stores_faithfully(m->target->type, expr->type, combine) &&
        (!is_logical || holds_every_value(expr->type, lw_operand(expr, 0)->type)))
        return take_from_chain(m, lw_operand(expr, 0), combine);
    if (lw_take_old_value(m, expr))
        return true;
    if (expr->kind == LW_EXPR_CALL)
        return !is_logical && take_from_call(m, expr, combine);
    if (expr->kind != LW_EXPR_BINARY || combine_of(expr->op, expr->type) != combine ||
        !stores_faithfully(m->target->type, expr->type, combine))
        return false;
    if (is_logical && !lw_has_no_effect(m->table, expr))
        return false;
    bool commutes = expr->op != LW_OP_SUB && expr->op != LW_OP_DIV;
    return take_from_chain(m, lw_operand(expr, 0), combine) ||
           (commutes && take_from_chain(m, lw_operand(expr, 1), combine));
}

bool lw_read_ordering(const lw_expr *test, lw_ordering *found)
{
    if (test->kind != LW_EXPR_BINARY || test->op < LW_OP_LT || test->op > LW_OP_GE)
        return false;
    bool left_is_larger = test->op == LW_OP_GT || test->op == LW_OP_GE;
    *found = (lw_ordering){lw_skip_widening(lw_operand(test, left_is_larger ? 0 : 1)),
                           lw_skip_widening(lw_operand(test, left_is_larger ? 1 : 0)),
                           test->op == LW_OP_LE || test->op == LW_OP_GE};
    return true;
}

lw_combine lw_extreme_of_choice(const lw_expr *choice)
{
    const lw_expr *yes = lw_operand(choice, 1), *no = lw_operand(choice, 2);
    lw_ordering order;
    if (!yes || !no || !lw_read_ordering(lw_operand(choice, 0), &order))
        return LW_COMBINE_NONE;
    yes = lw_skip_widening(yes);
    no = lw_skip_widening(no);
    if (lw_same_expr(yes, order.larger) && lw_same_expr(no, order.smaller))
        return LW_COMBINE_MAX;
    return lw_same_expr(yes, order.smaller) && lw_same_expr(no, order.larger) ? LW_COMBINE_MIN
                                                                              : LW_COMBINE_NONE;
}

const lw_expr *lw_skip_monotone(const lw_expr *expr)
{
    expr = lw_skip_widening(expr);
    if (expr->kind == LW_EXPR_CAST && lw_operand(expr, 0)->type->kind == LW_TYPE_FLOAT &&
        expr->type->kind != LW_TYPE_BOOL)
        return lw_skip_widening(lw_operand(expr, 0));
    return expr;
}

/* Finds the old value in nested extremes of one direction. `*combine` is NONE until the first is met. */
static bool take_from_extreme(lw_match *m, const lw_expr *expr, lw_combine *combine)
{
    if (*combine != LW_COMBINE_NONE && lw_take_old_value(m, expr))
        return true;
    expr = lw_skip_widening(expr);
    lw_selector found = {0};
    lw_named_choice named;
    bool is_named = lw_read_named_choice(m->table, expr, &named);
    if (is_named)
        found = named.selector;
    else if (expr->kind == LW_EXPR_CALL && expr->operands.count == 3)
        found = lw_selector_of(lw_direct_callee(expr));
    else if (expr->kind == LW_EXPR_CONDITIONAL && lw_has_no_effect(m->table, expr))
        found = (lw_selector){lw_extreme_of_choice(expr), 1};
    if (found.combine == LW_COMBINE_NONE || (*combine != LW_COMBINE_NONE && *combine != found.combine))
        return false;
    *combine = found.combine;
    const lw_expr *const *sides = is_named ? named.values : expr->operands.items + 1;
    size_t side = take_from_extreme(m, sides[0], combine) ? 1 : 2;
    if (side == 2 && !take_from_extreme(m, sides[1], combine))
        return false;
    if (expr->type->kind == LW_TYPE_FLOAT && side == found.must_win)
        LW_PUSH(m->table->arena, m->nan_risks, is_named ? named.choice : expr);
    m->has_names |= is_named;
    if (expr->kind != LW_EXPR_CONDITIONAL)
        return true;
    const lw_expr *test = lw_operand(expr, 0);
    return take_from_extreme(m, lw_operand(test, 0), combine) ||
           take_from_extreme(m, lw_operand(test, 1), combine);
}

void lw_record_form(const lw_match *m, lw_update_form form)
{
    lw_update_form *kept = LW_NEW(m->table->arena, lw_update_form);
    *kept = form;
    kept->nan_risks = m->nan_risks;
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
                   holds_every_value(value->type,
                                     lw_skip_widening(lw_operand(lw_operand(value, 0), 1))->type) &&
                   holds_every_value(value->type, lw_skip_widening(lw_operand(lw_operand(value, 0), 2))->type)
               ? lw_operand(value, 0)
               : lw_skip_monotone(value);
}

/* The same operation in both arms, or in one with the old value in the other: `s = c ? s + x : s`. */
static bool take_from_either_arm(lw_match *m, const lw_expr *choice, lw_combine *combine)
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
    return !lw_take_old_value(data, expr);
}

void lw_take_old_values(lw_match *m, const lw_expr *expr)
{
    lw_walk_expr(expr, &(lw_visitor){.expr = collect_old_value, .data = m});
}

/* The operation that a value's outermost node would apply to an old value within it. */
static lw_combine outermost_combine(const lw_expr *value)
{
    const lw_expr *inner = lw_skip_casts(value);
    if (inner->kind == LW_EXPR_BINARY)
        return combine_of(inner->op, inner->type);
    if (is_fused_add(inner))
        return LW_COMBINE_SUM;
    const lw_expr *formula = formula_of(inner);
    return formula && formula->kind == LW_EXPR_BINARY ? combine_of(formula->op, formula->type)
                                                      : LW_COMBINE_NONE;
}

bool lw_match_value(lw_match *m, const lw_expr *value, lw_update_form *form)
{
    form->combine = outermost_combine(value);
    bool is_logical = form->combine == LW_COMBINE_AND || form->combine == LW_COMBINE_OR;
    if (form->combine != LW_COMBINE_NONE)
        return take_from_chain(m, is_logical ? lw_skip_casts(value) : value, form->combine);
    if (take_from_extreme(m, skip_conversion_to_target(value), &form->combine)) {
        form->cannot_be_atomic = m->has_names;
        return true;
    }
    m->old_values.count = m->nan_risks.count = 0;
    form->combine = LW_COMBINE_NONE;
    form->cannot_be_atomic = true;
    return value->kind == LW_EXPR_CONDITIONAL && take_from_either_arm(m, value, &form->combine);
}

static bool find_choice(const lw_expr *expr, void *found)
{
    *(bool *)found |= expr->kind == LW_EXPR_CONDITIONAL || expr->kind == LW_EXPR_CALL;
    return true;
}

static bool find_branch(const lw_stmt *stmt, void *found)
{
    *(bool *)found |= stmt->kind == LW_STMT_IF || stmt->kind == LW_STMT_SWITCH || lw_is_loop(stmt);
    return true;
}

/* Whether the function reads more than once a parameter that is given the old value. */
static bool reads_twice(const lw_match *m, const lw_expr *call)
{
    const lw_function *function = lw_direct_callee(call);
    for (size_t i = 0; i < function->parameters.count; i++) {
        lw_match reads = {.table = m->table,
                          .target = lw_make_place(m->table->arena, function->parameters.items[i])};
        lw_walk_stmt(function->body, &(lw_visitor){.expr = collect_old_value, .data = &reads});
        if (reads.old_values.count > 1 && lw_is_old_value(m, lw_skip_casts(lw_operand(call, i + 1))))
            return true;
    }
    return false;
}

/* As in `sum = (sum + x) % p`. */
static bool is_modular(const lw_match *m, const lw_expr *value)
{
    if (value->kind != LW_EXPR_BINARY || value->op != LW_OP_MOD)
        return false;
    lw_match trial = {.table = m->table, .target = m->target};
    const lw_expr *whole = lw_operand(value, 0);
    return whole->kind == LW_EXPR_BINARY && (whole->op == LW_OP_ADD || whole->op == LW_OP_MUL) &&
           lw_skip_casts(lw_operand(whole, 1))->kind != LW_EXPR_INT &&
           lw_skip_casts(lw_operand(whole, 0))->kind != LW_EXPR_INT &&
           take_from_chain(&trial, whole, combine_of(whole->op, whole->type));
}

/* A choice, a call or a remainder may hide a reduction that the patterns miss. Other arithmetic does not. */
static bool may_hide_reduction(const lw_match *m, const lw_expr *value)
{
    bool chooses = false;
    if (value->kind == LW_EXPR_STATEMENTS || (value->kind == LW_EXPR_BINARY && value->op == LW_OP_COMMA)) {
        lw_walk_expr(value, &(lw_visitor){find_branch, find_choice, &chooses});
        return chooses;
    }
    if (value->kind != LW_EXPR_CALL || value->operands.count <= 2)
        return value->kind == LW_EXPR_CONDITIONAL || is_modular(m, value);
    const lw_library_function *library = lw_library_function_of(lw_direct_callee(value));
    if (library)
        return g_str_has_prefix(library->name, "hypot") || lw_selector_of(lw_direct_callee(value)).combine;
    const lw_function *function = lw_direct_callee(value);
    if (!function || !function->body || !lw_is_scalar(value->type) ||
        function->parameters.count + 1 != value->operands.count)
        return true;
    lw_walk_stmt(function->body, &(lw_visitor){find_branch, find_choice, &chooses});
    return chooses || (!formula_of(value) && !reads_twice(m, value));
}

static void recognise_plain(lw_match *m, const lw_expr *assignment)
{
    const lw_expr *value = lw_operand(assignment, 1);
    lw_update_form form = {.assignment = assignment};
    if (lw_match_value(m, value, &form)) {
        form.old_value = m->old_values.items[0];
        lw_record_form(m, form);
    } else if (!lw_is_old_value(m, value) && lw_match_member_sums(m, value)) {
        lw_record_form(m, (lw_update_form){
                              .combine = LW_COMBINE_SUM, .assignment = assignment, .cannot_be_atomic = true});
    } else if (may_hide_reduction(m, lw_skip_casts(value)) || lw_is_old_value(m, value)) {
        lw_take_old_values(m, value);
        lw_record_form(m, (lw_update_form){.assignment = assignment});
    }
}

const lw_update_form *lw_update_through(lw_update_table *table, lw_arena *arena, const lw_expr *assignment,
                                        const lw_expr *load)
{
    /* Only an assignment whose value is dropped has been seen. */
    if (assignment->kind != LW_EXPR_ASSIGN || assignment->op != LW_OP_NONE || load->kind != LW_EXPR_LOAD ||
        !g_hash_table_contains(table->seen, assignment) ||
        !lw_has_no_effect(table, lw_operand(assignment, 0)) ||
        !lw_has_no_effect(table, lw_operand(assignment, 1)))
        return NULL;
    lw_match m = {.table = table, .target = lw_operand(load, 0)};
    lw_update_form *form = LW_NEW(arena, lw_update_form);
    *form = (lw_update_form){.assignment = assignment, .old_value = load};
    bool fits = lw_match_value(&m, lw_operand(assignment, 1), form) && m.old_values.count == 1 &&
                m.old_values.items[0] == load && m.nan_risks.count == 0;
    return fits ? form : NULL;
}

void lw_recognise_assignment(lw_update_table *table, const lw_expr *expr)
{
    bool is_sequence = expr->kind == LW_EXPR_BINARY && expr->op == LW_OP_COMMA;
    bool branches = expr->kind == LW_EXPR_CONDITIONAL ||
                    (expr->kind == LW_EXPR_BINARY && (expr->op == LW_OP_AND || expr->op == LW_OP_OR));
    for (size_t i = branches;
         (branches || is_sequence || expr->kind == LW_EXPR_CAST) && i < expr->operands.count; i++)
        lw_recognise_assignment(table, lw_operand(expr, i));
    if ((expr->kind != LW_EXPR_ASSIGN && expr->kind != LW_EXPR_STEP) ||
        !g_hash_table_add(table->seen, (void *)expr))
        return;
    lw_match m = {.table = table, .target = lw_operand(expr, 0)};
    if (m.target->kind == LW_EXPR_MEMBER && m.target->field->bit_width > 0)
        return;
    if (expr->op == LW_OP_NONE) {
        if (lw_has_no_effect(table, m.target))
            recognise_plain(&m, expr);
        return;
    }
    const lw_type *computed = expr->kind == LW_EXPR_STEP ? expr->type : expr->operand_type;
    lw_combine combine = combine_of(expr->op, computed);
    if (combine != LW_COMBINE_NONE && stores_faithfully(m.target->type, computed, combine))
        lw_record_form(&m, (lw_update_form){.combine = combine, .assignment = expr});
}
