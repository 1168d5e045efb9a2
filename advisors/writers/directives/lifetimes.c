/* Looks back from a statement for the one that surely set a pointer, and for any that may have freed it. */
#include "advisors/writers/directives/pointers.h"
#include "ir/tree.h"

enum { MOST_STEPS = 2000 };

typedef struct {
    const lw_plan *plan;
    const lw_expr *place;
    const lw_objects *objects;
    bool null_will_do;
    int *steps; /* the functions that have been entered, either way */
} inquiry;

bool lw_same_holder(const lw_expr *a, const lw_expr *b)
{
    return a->kind == b->kind &&
           (a->kind == LW_EXPR_VAR ? a->var == b->var : a->kind == LW_EXPR_MEMBER && a->field == b->field);
}

static bool may_go_on(const inquiry *ask)
{
    return ++*ask->steps < MOST_STEPS;
}

/* ---- Setting ---- */

static bool surely_sets(const inquiry *ask, const lw_stmt *stmt);

static bool call_sets(const inquiry *ask, const lw_expr *call)
{
    const lw_function *callee = lw_direct_callee(call);
    lw_program_facts *facts = ask->plan->whole;
    bool returns_it =
        ask->place->kind == LW_EXPR_MEMBER && lw_same_type(call->type, lw_operand(ask->place, 0)->type);
    if (!returns_it &&
        !lw_objects_may_overlap(lw_effects_of_call(facts, call)->writes, lw_objects_at(facts, ask->place)))
        return false;
    for (size_t i = 1; i < call->operands.count; i++) {
        const lw_expr *argument = lw_skip_casts(lw_operand(call, i));
        if (argument->kind != LW_EXPR_ADDRESS || !lw_same_holder(lw_operand(argument, 0), ask->place))
            continue;
        if (!callee || !callee->body || i > callee->parameters.count)
            return callee && g_str_equal(callee->name, "posix_memalign");
        g_autoptr(lw_arena) scratch = lw_arena_new();
        const lw_expr *parameter =
            lw_make_load(scratch, lw_make_place(scratch, callee->parameters.items[i - 1]));
        inquiry inner = *ask;
        inner.place = lw_make_expr(scratch, LW_EXPR_DEREF, ask->place->type, parameter, NULL);
        return may_go_on(ask) && !lw_is_recursive(facts, callee) && surely_sets(&inner, callee->body);
    }
    return callee && callee->body && may_go_on(ask) && !lw_is_recursive(facts, callee) &&
           surely_sets(ask, callee->body);
}

static bool expr_sets(const inquiry *ask, const lw_expr *expr)
{
    bool is_lazy = expr->kind == LW_EXPR_CONDITIONAL || expr->op == LW_OP_AND || expr->op == LW_OP_OR;
    if (expr->kind == LW_EXPR_ASSIGN && expr->op == LW_OP_NONE &&
        (lw_same_holder(lw_operand(expr, 0), ask->place) || lw_same_expr(lw_operand(expr, 0), ask->place)))
        return true;
    for (size_t i = 0; i < (is_lazy ? 1 : expr->operands.count); i++)
        if (expr_sets(ask, lw_operand(expr, i)))
            return true;
    return expr->kind == LW_EXPR_CALL && call_sets(ask, expr);
}

/* Whether the statement ends the program, or with `by_return` its function. */
static bool leaves(const lw_stmt *stmt, bool by_return)
{
    while (stmt->children.count)
        stmt = stmt->children.items[stmt->children.count - 1];
    const lw_function *callee =
        stmt->kind == LW_STMT_EXPR && stmt->expr->kind == LW_EXPR_CALL ? lw_direct_callee(stmt->expr) : NULL;
    return (callee && callee->is_noreturn) || (by_return && stmt->kind == LW_STMT_RETURN);
}

/* `return NULL` hands the caller no struct whose members could be unset. */
static bool find_way_out(const lw_stmt *stmt, void *data)
{
    bool gives_null = stmt->expr && stmt->expr->type->kind == LW_TYPE_POINTER &&
                      lw_skip_casts(stmt->expr)->kind == LW_EXPR_INT;
    *(bool *)data |= stmt->kind == LW_STMT_GOTO || (stmt->kind == LW_STMT_RETURN && !gives_null);
    return true;
}
static bool block_sets(const inquiry *ask, const lw_stmt *block)
{
    bool may_skip = false;
    for (size_t i = 0; i < block->children.count && !may_skip; i++) {
        if (surely_sets(ask, block->children.items[i]))
            return true;
        lw_walk_stmt(block->children.items[i], &(lw_visitor){.stmt = find_way_out, .data = &may_skip});
    }
    return false;
}

/* A braced list leaves no member unset, but a struct that is copied or returned may have some. */
static bool is_listed_struct(const inquiry *ask, const lw_expr *value)
{
    const lw_expr *place = value->kind == LW_EXPR_LOAD ? lw_operand(value, 0) : NULL;
    if (place && (place->kind == LW_EXPR_VAR || place->kind == LW_EXPR_LITERAL) && place->var->init)
        value = place->var->init;
    return ask->null_will_do && ask->place->kind == LW_EXPR_MEMBER && value->kind == LW_EXPR_INIT;
}

static bool initialiser_sets(const inquiry *ask, const lw_var *var)
{
    return var == lw_named_var(ask->place) &&
           (ask->place->kind == LW_EXPR_VAR || is_listed_struct(ask, var->init));
}

static bool surely_sets(const inquiry *ask, const lw_stmt *stmt)
{
    LW_EACH(var, stmt->vars)
        if ((*var)->init && lw_is_automatic(*var) &&
            (initialiser_sets(ask, *var) || expr_sets(ask, (*var)->init)))
            return true;
    if (stmt->kind == LW_STMT_RETURN && stmt->expr && is_listed_struct(ask, stmt->expr) &&
        lw_same_type(stmt->expr->type, lw_operand(ask->place, 0)->type))
        return true;
    if (stmt->kind == LW_STMT_BLOCK)
        return block_sets(ask, stmt);
    if (stmt->expr && stmt->kind != LW_STMT_DO && expr_sets(ask, stmt->expr))
        return true;
    return stmt->kind == LW_STMT_IF && stmt->otherwise &&
           (leaves(stmt->body, false) || surely_sets(ask, stmt->body)) &&
           (leaves(stmt->otherwise, false) || surely_sets(ask, stmt->otherwise));
}

/* ---- Freeing ---- */

typedef struct {
    const inquiry *ask;
    bool is_in_callee, found;
} free_search;

static bool find_free(const lw_expr *expr, void *data);

static bool can_come_back(const lw_stmt *stmt, void *data)
{
    free_search *search = data;
    return !search->found &&
           !(stmt->parent && stmt->parent->kind == LW_STMT_IF && leaves(stmt, !search->is_in_callee));
}

static bool may_free(const inquiry *ask, const lw_stmt *stmt, bool is_in_callee)
{
    free_search search = {ask, is_in_callee, false};
    if (lw_effects_of_stmt(ask->plan->whole, stmt)->causes[LW_EFFECT_FREES].what)
        lw_walk_stmt(stmt, &(lw_visitor){can_come_back, find_free, &search});
    return search.found;
}

static bool find_free(const lw_expr *expr, void *data)
{
    free_search *search = data;
    lw_program_facts *facts = search->ask->plan->whole;
    bool open = false;
    if (expr->kind != LW_EXPR_CALL || !lw_effects_of_call(facts, expr)->causes[LW_EFFECT_FREES].what)
        return !search->found;
    LW_EACH(callee, *lw_callees(facts, expr, &open))
        search->found |=
            (*callee)->body
                ? !may_go_on(search->ask) || lw_is_recursive(facts, *callee) ||
                      may_free(search->ask, (*callee)->body, true)
                : expr->operands.count > 1 &&
                      lw_objects_may_overlap(lw_points_to(facts, lw_operand(expr, 1)), search->ask->objects);
    return !search->found;
}

bool lw_may_free(const lw_plan *plan, const lw_objects *objects, const lw_stmt *stmt)
{
    return may_free(&(inquiry){plan, .objects = objects, .steps = &(int){0}}, stmt, true);
}

static bool freed_before(const inquiry *ask, const lw_stmt *stmt)
{
    const lw_function *function = stmt->function;
    bool open = false;
    for (; stmt->parent; stmt = stmt->parent) {
        if ((lw_is_loop(stmt->parent) || lw_first_label(function)) && may_free(ask, stmt->parent, false))
            return true;
        LW_EACH(sibling, stmt->parent->children)
            if ((*sibling)->id < stmt->id && may_free(ask, *sibling, false))
                return true;
    }
    LW_EACH(site, *lw_callers(ask->plan->whole, function, &open))
        if (!site->stmt || !may_go_on(ask) || freed_before(ask, site->stmt))
            return true;
    return (open && function != ask->plan->program->main) ||
           (!lw_is_entered_once(ask->plan, function) && may_free(ask, function->body, true));
}

bool lw_may_have_been_freed(const lw_plan *plan, const lw_objects *objects, const lw_stmt *stmt)
{
    return freed_before(&(inquiry){plan, .objects = objects, .steps = &(int){0}}, stmt);
}

/* ---- Looking back ---- */

bool lw_starts_as_zeros(const lw_object *object)
{
    return object->kind == LW_OBJECT_VAR
               ? !lw_is_automatic(object->var) || object->var->init
               : object->kind == LW_OBJECT_HEAP && g_str_equal(object->allocator, "calloc");
}

static bool starts_as_null(const inquiry *ask)
{
    LW_EACH(holder, *lw_objects_at(ask->plan->whole, ask->place))
        if (!lw_starts_as_zeros(*holder))
            return false;
    return ask->null_will_do;
}

static bool holds_at(const inquiry *ask, const lw_stmt *at);

static bool holds_at_call(const inquiry *ask, const lw_function *function, const lw_call_site *site)
{
    inquiry outer = *ask;
    for (size_t i = 0; i < function->parameters.count && i + 1 < site->call->operands.count; i++) {
        const lw_expr *argument = lw_skip_casts(lw_operand(site->call, i + 1));
        if (ask->place->kind != LW_EXPR_VAR || ask->place->var != function->parameters.items[i])
            continue;
        if (argument->kind != LW_EXPR_LOAD ||
            !lw_same_holder(lw_operand(argument, 0), lw_operand(argument, 0)))
            return argument->kind != LW_EXPR_LOAD;
        outer.place = lw_operand(argument, 0);
        outer.objects = lw_points_to(ask->plan->whole, argument);
    }
    return holds_at(&outer, site->stmt);
}

static bool holds_on_entry(const inquiry *ask, const lw_function *function)
{
    bool open = false;
    const lw_call_sites *sites = lw_callers(ask->plan->whole, function, &open);
    if (ask->place->kind == LW_EXPR_VAR && ask->place->var->storage == LW_STORAGE_LOCAL)
        return false;
    if (function == ask->plan->program->main)
        return starts_as_null(ask);
    LW_EACH(site, *sites)
        if (!site->stmt || !may_go_on(ask) ||
            (lw_is_reachable(ask->plan->whole, site->stmt->function) && !holds_at_call(ask, function, site)))
            return false;
    return !open;
}

static bool is_assignment(const inquiry *ask, const lw_stmt *stmt)
{
    return stmt->kind == LW_STMT_EXPR && stmt->expr->kind == LW_EXPR_ASSIGN &&
           lw_same_expr(lw_operand(stmt->expr, 0), ask->place);
}

static bool holds_at(const inquiry *ask, const lw_stmt *at)
{
    bool is_straight = true; /* no jump can land between here and `at` */
    const lw_stmt *label = lw_first_label(at->function);
    if (label && label->id < at->id && may_free(ask, at->function->body, false))
        return false;
    for (const lw_stmt *parent; (parent = at->parent); at = parent) {
        for (size_t i = parent->children.count; i-- > 0;) {
            const lw_stmt *earlier = parent->children.items[i];
            if (earlier->id >= at->id)
                continue;
            if (may_free(ask, earlier, false))
                return is_straight && is_assignment(ask, earlier);
            if (is_straight && surely_sets(ask, earlier))
                return true;
            is_straight &= !lw_is_label(earlier);
        }
        if (lw_is_loop(parent) && may_free(ask, parent, false))
            return false;
        if (is_straight && parent->kind == LW_STMT_IF && expr_sets(ask, parent->expr))
            return true;
        is_straight = parent->kind == LW_STMT_SWITCH || (is_straight && !lw_is_label(parent));
    }
    return holds_on_entry(ask, at->function);
}

static bool look_back(const lw_plan *plan, const lw_expr *place, const lw_stmt *at, bool null_will_do)
{
    g_autoptr(lw_arena) scratch = lw_arena_new();
    int steps = 0;
    return holds_at(&(inquiry){plan, place, lw_points_to(plan->whole, lw_make_load(scratch, place)),
                               null_will_do, &steps},
                    at);
}

bool lw_is_usable(const lw_plan *plan, const lw_expr *pointer, const lw_stmt *at)
{
    if (pointer->kind != LW_EXPR_LOAD)
        return true;
    const lw_expr *place = lw_operand(pointer, 0), *whole = place;
    while (whole->kind == LW_EXPR_MEMBER)
        whole = lw_operand(whole, 0);
    return look_back(plan, place, at, true) &&
           (whole->kind != LW_EXPR_DEREF || lw_is_usable(plan, lw_operand(whole, 0), at));
}

bool lw_has_been_set(const lw_plan *plan, const lw_expr *place, const lw_stmt *at)
{
    return look_back(plan, place, at, false);
}
