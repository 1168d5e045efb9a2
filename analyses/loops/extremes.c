/* Updates that are a test around plain assignments: `if (x > m) { m = x; at = i; }`, the same turned round as
 * `if (x <= m) continue;`, one extreme in the `else` of the other, and `if (!found && x > 0) found = 1;`. */
#include "analyses/loops/matching.h"

#include "ir/tree.h"

/* A test, and the statements that it alone decides on. */
typedef struct {
    const lw_expr *test;
    bool is_negated; /* they run when it fails */
    lw_stmts body;
    lw_exprs assignments;
    const lw_update_form *rival; /* the extreme that is all of the `else`; or null */
} branch;

/* ---- Finding the branch ---- */

static bool does_nothing(const lw_stmt *stmt)
{
    stmt = lw_unbraced(stmt);
    return !stmt || stmt->kind == LW_STMT_EMPTY || (stmt->kind == LW_STMT_BLOCK && !stmt->children.count);
}

/* Whether `jump`, the body of the `if`, skips some statements that follow that `if`, and nothing else. */
static bool find_skipped(lw_update_table *table, const lw_stmt *test, const lw_stmt *jump, lw_stmts *skipped)
{
    const lw_stmt *block = test->parent;
    LW_EACH(sibling, block->children) {
        if (*sibling == jump->target)
            return (*sibling)->id > test->id;
        if ((*sibling)->id > test->id)
            LW_PUSH(table->arena, *skipped, *sibling);
    }
    if (jump->kind == LW_STMT_RETURN)
        return !jump->expr && block == test->function->body;
    return jump->kind == LW_STMT_CONTINUE && block == jump->target->body;
}

static bool find_branch(lw_update_table *table, const lw_stmt *stmt, branch *found);

static const lw_update_form *find_rival(lw_update_table *table, const lw_stmt *otherwise)
{
    const lw_stmt *stmt = lw_unbraced(otherwise);
    branch inner;
    if (stmt->kind != LW_STMT_IF || stmt->otherwise || !lw_has_no_effect(table, stmt->expr) ||
        !find_branch(table, stmt, &inner) || inner.is_negated)
        return NULL;
    lw_recognise_test(table, stmt);
    const lw_update_form *form = lw_update_of_test(table, stmt);
    return form && form->candidate && !form->opener && form->nan_risks.count == 0 ? form : NULL;
}

static bool find_branch(lw_update_table *table, const lw_stmt *stmt, branch *found)
{
    const lw_stmt *body = lw_unbraced(stmt->body);
    bool jumps = body->kind == LW_STMT_CONTINUE || body->kind == LW_STMT_GOTO || body->kind == LW_STMT_RETURN;
    *found = (branch){.test = stmt->expr, .is_negated = jumps || does_nothing(body)};
    const lw_stmt *decided = found->is_negated ? stmt->otherwise : body;
    if (decided)
        LW_PUSH(table->arena, found->body, decided);
    if (jumps)
        return find_skipped(table, stmt, body, &found->body);
    if (found->is_negated || does_nothing(stmt->otherwise))
        return true;
    found->rival = find_rival(table, stmt->otherwise);
    return found->rival != NULL;
}

static bool collect_assignments(lw_update_table *table, const lw_expr *expr, lw_exprs *found)
{
    if (expr->kind == LW_EXPR_BINARY && expr->op == LW_OP_COMMA)
        return collect_assignments(table, lw_operand(expr, 0), found) &&
               collect_assignments(table, lw_operand(expr, 1), found);
    LW_PUSH(table->arena, *found, expr);
    return expr->kind == LW_EXPR_ASSIGN && expr->op == LW_OP_NONE &&
           lw_has_no_effect(table, lw_operand(expr, 0)) && lw_has_no_effect(table, lw_operand(expr, 1));
}

static bool only_assigns(lw_update_table *table, const lw_stmt *stmt, lw_exprs *found)
{
    LW_EACH(child, stmt->children)
        if (!only_assigns(table, *child, found))
            return false;
    LW_EACH(var, stmt->vars)
        if (!lw_is_automatic(*var) || stmt->lengths.count > 0 ||
            ((*var)->init && !lw_has_no_effect(table, (*var)->init)))
            return false;
    return stmt->kind == LW_STMT_BLOCK || stmt->kind == LW_STMT_EMPTY || stmt->kind == LW_STMT_DECLARE ||
           (stmt->kind == LW_STMT_EXPR && collect_assignments(table, stmt->expr, found));
}

/* ---- Matching its test ---- */

static bool is_naming(lw_update_table *table, const lw_expr *expr)
{
    return expr->kind == LW_EXPR_ASSIGN && expr->op == LW_OP_NONE &&
           lw_operand(expr, 0)->kind == LW_EXPR_VAR && lw_has_no_effect(table, lw_operand(expr, 1));
}

/* A side such as `(t = fabs(x))` stands for t. */
static const lw_expr *compared_value(lw_update_table *table, const lw_expr *side)
{
    return is_naming(table, side) ? lw_make_load(table->arena, lw_operand(side, 0)) : side;
}

/* Whether `candidate` is `key` with `value` wherever that has the old value. */
static bool is_key_of(lw_match *m, const lw_expr *key, const lw_expr *candidate, const lw_expr *value)
{
    if (lw_is_old_value(m, lw_skip_widening(key)))
        return lw_same_expr(lw_skip_widening(candidate), value) && lw_take_old_value(m, key);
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

static bool leads_by(lw_match *m, const lw_ordering *order, const lw_expr *value, lw_update_form *form)
{
    for (int is_max = 0; is_max < 2; is_max++) {
        const lw_expr *old = is_max ? order->smaller : order->larger;
        const lw_expr *candidate = compared_value(m->table, is_max ? order->larger : order->smaller);
        m->old_values.count = 0;
        if (lw_has_no_effect(m->table, old) && lw_has_no_effect(m->table, candidate) &&
            is_key_of(m, old, candidate, value) && m->old_values.count > 0) {
            form->combine = is_max ? LW_COMBINE_MAX : LW_COMBINE_MIN;
            form->key = lw_is_old_value(m, old) ? NULL : old;
            form->last_wins = order->or_equal;
            form->candidate = candidate;
            return true;
        }
    }
    m->old_values.count = 0;
    return false;
}

static bool is_constant(const lw_expr *expr, int64_t value)
{
    return lw_skip_casts(expr)->kind == LW_EXPR_INT && lw_skip_casts(expr)->integer == value;
}

/* A flag that is raised only while it is down, or lowered only while it is up. */
static bool is_flag(lw_match *m, const lw_expr *test, bool is_negated, const lw_expr *value,
                    lw_update_form *form)
{
    if (test->kind == LW_EXPR_BINARY && (test->op == LW_OP_EQ || test->op == LW_OP_NE) &&
        is_constant(lw_operand(test, 1), 0))
        return is_flag(m, lw_operand(test, 0), is_negated != (test->op == LW_OP_EQ), value, form);
    form->combine = is_negated ? LW_COMBINE_OR : LW_COMBINE_AND;
    return lw_is_integer(m->target->type) && is_constant(value, is_negated) && lw_take_old_value(m, test);
}

/* Whether one conjunct of the test compares the target with the value that it is about to get. Whether the
 * conjuncts after that one run depends on the target, so they must do nothing. */
static bool leads(lw_match *m, const lw_expr *test, bool is_negated, const lw_expr *value,
                  lw_update_form *form)
{
    lw_ordering order;
    if (test->kind == LW_EXPR_UNARY && test->op == LW_OP_NOT)
        return leads(m, lw_operand(test, 0), !is_negated, value, form);
    if (test->kind == LW_EXPR_BINARY && test->op == (is_negated ? LW_OP_OR : LW_OP_AND))
        return (lw_has_no_effect(m->table, lw_operand(test, 1)) &&
                leads(m, lw_operand(test, 0), is_negated, value, form)) ||
               leads(m, lw_operand(test, 1), is_negated, value, form);
    if (test->kind == LW_EXPR_BINARY && test->op == LW_OP_OR && !is_negated && !form->opener &&
        m->target->kind == LW_EXPR_VAR && lw_has_no_effect(m->table, test) &&
        lw_read_ordering(lw_operand(test, 1), &order) && leads_by(m, &order, value, form)) {
        form->opener = lw_operand(test, 0);
        return true;
    }
    if (!lw_read_ordering(test, &order))
        return form->companions.count == 0 && is_flag(m, test, is_negated, value, form);
    if (is_negated)
        order = (lw_ordering){order.smaller, order.larger, !order.or_equal};
    if (!leads_by(m, &order, value, form))
        return false;
    const lw_expr *candidate = form->combine == LW_COMBINE_MAX ? order.larger : order.smaller;
    if (is_negated && candidate->type->kind == LW_TYPE_FLOAT)
        LW_PUSH(m->table->arena, m->nan_risks, candidate);
    return true;
}

typedef struct {
    const branch *found;
    lw_exprs reads; /* of what the branch assigns */
    lw_arena *arena;
    bool reads_more;
} opener_search;

static bool sort_read(const lw_expr *expr, void *data)
{
    opener_search *search = data;
    LW_EACH(each, search->found->assignments)
        if (expr->kind == LW_EXPR_LOAD && lw_operand(expr, 0)->kind == LW_EXPR_VAR &&
            lw_same_expr(lw_operand(expr, 0), lw_operand(*each, 0))) {
            LW_PUSH(search->arena, search->reads, expr);
            return false;
        }
    search->reads_more |= expr->kind == LW_EXPR_LOAD || expr->kind == LW_EXPR_CALL;
    return true;
}

static void read_opener(lw_match *m, const branch *found, lw_update_form *form)
{
    opener_search search = {.found = found, .arena = m->table->arena};
    lw_walk_expr(form->opener, &(lw_visitor){.expr = sort_read, .data = &search});
    form->opener_is_sentinel = !search.reads_more;
    for (size_t i = 0; form->opener_is_sentinel && i < search.reads.count; i++)
        LW_PUSH(m->table->arena, m->old_values, search.reads.items[i]);
}

static const lw_type *compared_type(const lw_update_form *form)
{
    return (form->key ? form->key : lw_operand(form->assignment, 0))->type;
}

/* Whether a value that passes the first test must fail the rival's while the extremes are in order. One that
 * equals both may pass both, which shows only in what is set with the rival. */
static bool excludes(const lw_match *m, const lw_update_form *form, const lw_update_form *rival)
{
    return form->candidate && !form->opener && m->nan_risks.count == 0 && form->combine != rival->combine &&
           lw_same_expr(form->candidate, rival->candidate) &&
           lw_same_type(compared_type(form), compared_type(rival)) &&
           compared_type(form)->kind != LW_TYPE_POINTER &&
           (!form->last_wins || !rival->last_wins || lw_is_simple_update(rival));
}

static bool recognise_leader(lw_update_table *table, const branch *found, const lw_expr *leader)
{
    lw_match m = {.table = table, .target = lw_operand(leader, 0)};
    lw_update_form form = {.assignment = leader, .is_tested = true, .rival = found->rival};
    LW_EACH(other, found->assignments)
        if (*other != leader)
            LW_PUSH(table->arena, form.companions, *other);
    const lw_expr *value = lw_operand(leader, 1);
    bool is_bit_field = m.target->kind == LW_EXPR_MEMBER && m.target->field->bit_width > 0;
    if (is_bit_field ||
        !leads(&m, found->test, found->is_negated,
               form.companions.count ? lw_skip_widening(value) : lw_skip_monotone(value), &form) ||
        (form.opener && found->is_negated) || (form.rival && !excludes(&m, &form, form.rival)) ||
        ((form.key || form.opener) && lw_skip_monotone(value) != lw_skip_widening(value)))
        return false;
    form.cannot_be_atomic = !lw_is_simple_update(&form);
    if (form.opener)
        read_opener(&m, found, &form);
    bool is_set = false;
    LW_EACH(each, found->assignments) {
        g_hash_table_add(table->seen, (void *)*each);
        /* What a later companion reads of the target is the new value. */
        if (is_set)
            lw_take_old_values(&m, lw_operand(*each, 1));
        is_set |= *each == leader;
    }
    lw_record_form(&m, form);
    return true;
}

/* ---- Near misses ---- */

static const lw_expr *without_magnitude(const lw_expr *expr)
{
    expr = lw_skip_casts(expr);
    bool is_unary_call = expr->kind == LW_EXPR_CALL && expr->operands.count == 2;
    return is_unary_call ? lw_skip_casts(lw_operand(expr, 1)) : expr;
}

static void collect_compared(lw_match *m, const lw_expr *expr)
{
    bool compares = expr->kind == LW_EXPR_BINARY && expr->op >= LW_OP_LT && expr->op <= LW_OP_NE;
    if (expr->kind == LW_EXPR_LOAD ||
        (expr->kind == LW_EXPR_CAST && lw_skip_casts(expr)->kind == LW_EXPR_LOAD))
        LW_PUSH(m->table->arena, m->old_values, lw_skip_casts(expr));
    for (size_t i = 0; compares && i < 2; i++) {
        const lw_expr *side = without_magnitude(lw_operand(expr, i)),
                      *other = lw_skip_casts(lw_operand(expr, 1 - i));
        bool is_gap = side->kind == LW_EXPR_BINARY && side->op == LW_OP_SUB &&
                      (is_constant(other, 0) || (other->kind == LW_EXPR_FLOAT && other->real == 0));
        for (size_t part = 0; part < (is_gap ? 2 : 1); part++)
            collect_compared(m, is_gap ? lw_operand(side, part) : side);
    }
}

static void mark_compared(lw_update_table *table, const lw_expr *expr, bool only_variables)
{
    static const lw_update_form near_miss;
    lw_match m = {.table = table};
    collect_compared(&m, expr);
    LW_EACH(load, m.old_values)
        if (!lw_update_at(table, *load) && (!only_variables || lw_operand(*load, 0)->kind == LW_EXPR_VAR))
            g_hash_table_insert(table->forms, (void *)*load, (void *)&near_miss);
}

void lw_recognise_comparison(lw_update_table *table, const lw_expr *expr)
{
    bool may_compare = expr->kind != LW_EXPR_BINARY || (expr->op >= LW_OP_LT && expr->op <= LW_OP_NE);
    if (may_compare && expr->kind != LW_EXPR_ASSIGN && expr->kind != LW_EXPR_STEP && expr->id &&
        g_hash_table_add(table->seen, (void *)expr))
        mark_compared(table, expr, true);
}

static bool only_chooses(lw_update_table *table, const lw_stmt *stmt)
{
    lw_exprs assignments = {0};
    if (!stmt || stmt->kind == LW_STMT_CONTINUE)
        return true;
    LW_EACH(child, stmt->children)
        if (!only_chooses(table, *child))
            return false;
    if (stmt->kind == LW_STMT_IF || stmt->kind == LW_STMT_FOR)
        return only_chooses(table, stmt->body) && only_chooses(table, stmt->otherwise);
    return stmt->kind == LW_STMT_BLOCK || only_assigns(table, stmt, &assignments);
}

static bool mark_comparison(const lw_expr *expr, void *table)
{
    if (expr->kind == LW_EXPR_BINARY)
        mark_compared(table, expr, false);
    return true;
}

void lw_recognise_test(lw_update_table *table, const lw_stmt *stmt)
{
    branch found;
    if (!g_hash_table_add(table->seen, (void *)stmt))
        return;
    bool fits = find_branch(table, stmt, &found);
    LW_EACH(part, found.body)
        fits = fits && only_assigns(table, *part, &found.assignments);
    LW_EACH(leader, found.assignments)
        if (fits && recognise_leader(table, &found, *leader)) {
            g_hash_table_insert(table->forms, (void *)stmt, (void *)lw_update_at(table, *leader));
            return;
        }
    /* A test that only chooses among values may be an extreme, written in a way that is not recognised. */
    if (only_chooses(table, stmt))
        lw_walk_expr(stmt->expr, &(lw_visitor){.expr = mark_comparison, .data = table});
}
