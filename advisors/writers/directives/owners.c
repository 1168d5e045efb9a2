/* Pointers that own their blocks. An owner is a variable or a member that is only ever given a new block or
 * null, or exchanged with other owners. No two owners hold the same block, so double buffers need no test. */
#include "advisors/writers/directives/pointers.h"
#include "ir/tree.h"

enum { DEEPEST_CALL = 6, LARGEST_RING = 16 };

/* The places that may exchange their values with the first. */
typedef struct {
    lw_arena *arena;
    const lw_plan *plan;
    int depth;
    lw_exprs places;
    bool failed, stores_null, stores_new;
    const lw_expr *place; /* whose stores are being read */
    const lw_stmt *stmt;
} ring;

static bool fill(ring *all, const lw_expr *place);

/* ---- New blocks ---- */

static bool is_null(const lw_expr *value)
{
    value = lw_skip_casts(value);
    return value->kind == LW_EXPR_INT && !value->integer;
}

static bool is_new(ring *all, const lw_expr *value);

static bool is_own_local(ring *all, const lw_expr *value)
{
    const lw_var *var = lw_loaded_variable(value);
    ring inner = {all->arena, all->plan, .depth = all->depth};
    if (!var || var->storage != LW_STORAGE_LOCAL || !fill(&inner, lw_operand(value, 0)))
        return false;
    all->stores_null |= inner.stores_null;
    return inner.places.count == 1 && (!var->init || is_new(all, var->init));
}

static bool read_result(const lw_stmt *stmt, void *data)
{
    ring *all = data;
    if (stmt->kind == LW_STMT_RETURN)
        all->failed |=
            !stmt->expr || !(is_new(all, stmt->expr) || is_own_local(all, lw_skip_casts(stmt->expr)));
    return !all->failed;
}

/* Or null. */
static bool is_new(ring *all, const lw_expr *value)
{
    static const char *const allocators[] = {"malloc", "calloc", "aligned_alloc", "memalign", "valloc", NULL};
    value = lw_skip_casts(value);
    all->stores_null |= is_null(value);
    const lw_function *callee = value->kind == LW_EXPR_CALL ? lw_direct_callee(value) : NULL;
    if (!callee || !callee->body)
        return callee ? g_strv_contains(allocators, callee->name) : is_null(value);
    ring inner = {all->arena, all->plan, all->depth + 1, .failed = all->depth > DEEPEST_CALL};
    lw_walk_stmt(callee->body, &(lw_visitor){.stmt = read_result, .data = &inner});
    all->stores_null |= inner.stores_null;
    return !inner.failed;
}

/* ---- Exchanges ---- */

typedef struct {
    const lw_expr *to, *from; /* places; both null unless the statement only copies one to the other */
} move;

static move move_in(lw_arena *arena, const lw_stmt *stmt)
{
    const lw_expr *to = NULL, *value = NULL;
    if (stmt->kind == LW_STMT_DECLARE && stmt->vars.count == 1 && lw_is_automatic(stmt->vars.items[0])) {
        to = lw_make_place(arena, stmt->vars.items[0]);
        value = stmt->vars.items[0]->init;
    } else if (stmt->kind == LW_STMT_EXPR && stmt->expr->kind == LW_EXPR_ASSIGN &&
               stmt->expr->op == LW_OP_NONE) {
        to = lw_operand(stmt->expr, 0);
        value = lw_operand(stmt->expr, 1);
    }
    value = value ? lw_skip_casts(value) : NULL;
    return value && value->kind == LW_EXPR_LOAD && value->type->kind == LW_TYPE_POINTER
               ? (move){to, lw_operand(value, 0)}
               : (move){0};
}

/* The places of `t = a; a = b; b = t;`, or of a longer chain, that starts at a statement of the block. */
static lw_exprs exchange_at(lw_arena *arena, const lw_stmt *block, size_t first)
{
    move start = move_in(arena, block->children.items[first]), last = start;
    lw_exprs places = {0};
    for (size_t i = first + 1; last.to && start.to->kind == LW_EXPR_VAR && i < block->children.count; i++) {
        move next = move_in(arena, block->children.items[i]);
        if (!next.to || !lw_same_expr(next.to, last.from) || lw_mentions(next.to, start.to->var))
            break;
        LW_EACH(known, places)
            if (lw_same_expr(*known, next.to))
                return (lw_exprs){0};
        LW_PUSH(arena, places, next.to);
        if (lw_same_expr(next.from, start.to))
            return places;
        last = next;
    }
    return (lw_exprs){0};
}

/* The exchange in which the statement stores to one of the places. */
static lw_exprs exchange_around(lw_arena *arena, const lw_stmt *stmt)
{
    const lw_stmts *siblings = &stmt->parent->children;
    for (size_t self = 0; self < siblings->count; self++)
        for (size_t back = 1; siblings->items[self] == stmt && back <= MIN(self, LARGEST_RING); back++) {
            lw_exprs places = exchange_at(arena, stmt->parent, self - back);
            if (places.count >= back)
                return places;
        }
    return (lw_exprs){0};
}

/* The places of `swap(&a, &b)`, where that function does nothing else. */
static lw_exprs exchange_by_call(lw_arena *arena, const lw_expr *call)
{
    const lw_function *callee = lw_direct_callee(call);
    lw_exprs places = {0};
    if (!callee || !callee->body || callee->parameters.count != 2 || call->operands.count != 3 ||
        callee->body->children.count < 3)
        return places;
    size_t first = callee->body->children.count - 3;
    const lw_stmt *top = callee->body->children.items[0];
    lw_exprs inner = exchange_at(arena, callee->body, first);
    bool has_more = first > 1 || (first && (top->vars.count != 1 || top->vars.items[0]->init));
    for (size_t i = 0; i < 2 && inner.count == 2 && !has_more; i++) {
        const lw_expr *argument = lw_skip_casts(lw_operand(call, i + 1));
        const lw_var *var =
            inner.items[i]->kind == LW_EXPR_DEREF ? lw_loaded_variable(lw_operand(inner.items[i], 0)) : NULL;
        if (var && var->storage == LW_STORAGE_PARAMETER && argument->kind == LW_EXPR_ADDRESS)
            LW_PUSH(arena, places, lw_operand(argument, 0));
    }
    return places.count == 2 ? places : (lw_exprs){0};
}

/* Two variables, or two members of one struct. */
static bool are_peers(const lw_expr *a, const lw_expr *b)
{
    return a->kind == b->kind &&
           (a->kind == LW_EXPR_VAR ||
            (a->kind == LW_EXPR_MEMBER && lw_same_expr(lw_operand(a, 0), lw_operand(b, 0)) &&
             !lw_operand(a, 0)->type->record->is_union));
}

static void add_place(ring *all, const lw_expr *place)
{
    LW_EACH(known, all->places)
        if (lw_same_holder(*known, place))
            return;
    LW_PUSH(all->arena, all->places, place);
}

static void join(ring *all, lw_exprs places)
{
    all->failed |= !places.count;
    LW_EACH(place, places) {
        all->failed |= !are_peers(places.items[0], *place);
        add_place(all, *place);
    }
}

/* ---- Every store ---- */

static bool is_address_of(const lw_expr *expr, const lw_expr *place)
{
    return expr->kind == LW_EXPR_ADDRESS && lw_same_holder(lw_operand(expr, 0), place);
}

/* A member may also be set by a braced list, or through a pointer of another type. */
static bool may_set_unseen(ring *all, const lw_expr *expr)
{
    lw_program_facts *facts = all->plan->whole;
    if (expr->kind == LW_EXPR_INIT) {
        const lw_objects *blocks = lw_points_to(facts, lw_make_load(all->arena, all->place));
        LW_EACH(operand, expr->operands)
            if ((*operand)->type->kind == LW_TYPE_POINTER &&
                lw_objects_may_overlap(lw_points_to(facts, *operand), blocks) && !is_new(all, *operand))
                return true;
    }
    return expr->kind == LW_EXPR_ASSIGN && expr->type->kind == LW_TYPE_POINTER &&
           (lw_operand(expr, 0)->kind == LW_EXPR_INDEX ||
            (lw_operand(expr, 0)->kind == LW_EXPR_DEREF &&
             !lw_loaded_variable(lw_operand(lw_operand(expr, 0), 0)))) &&
           lw_objects_may_overlap(lw_objects_at(facts, lw_operand(expr, 0)),
                                  lw_objects_at(facts, all->place));
}

static bool read_store(const lw_expr *expr, void *data)
{
    ring *all = data;
    if (expr->kind == LW_EXPR_CALL && expr->operands.count == 3 &&
        (is_address_of(lw_skip_casts(lw_operand(expr, 1)), all->place) ||
         is_address_of(lw_skip_casts(lw_operand(expr, 2)), all->place))) {
        join(all, exchange_by_call(all->arena, expr));
        return false;
    }
    all->failed |=
        is_address_of(expr, all->place) || (all->place->kind == LW_EXPR_MEMBER && may_set_unseen(all, expr));
    LW_EACH(operand, expr->operands)
        all->failed |= expr->kind == LW_EXPR_OPAQUE && lw_same_holder(*operand, all->place);
    if ((expr->kind != LW_EXPR_ASSIGN && expr->kind != LW_EXPR_STEP) ||
        !lw_same_holder(lw_operand(expr, 0), all->place))
        return !all->failed;
    if (expr->op == LW_OP_NONE && is_new(all, lw_operand(expr, 1)))
        all->stores_new = true;
    else
        join(all,
             all->stmt && all->stmt->expr == expr ? exchange_around(all->arena, all->stmt) : (lw_exprs){0});
    return !all->failed;
}

static bool note_statement(const lw_stmt *stmt, void *data)
{
    ring *all = data;
    all->stmt = stmt;
    return !all->failed;
}

/* It leaves out what variables start with. */
static bool fill(ring *all, const lw_expr *place)
{
    size_t next = all->places.count;
    all->failed |= !lw_same_holder(place, place);
    for (add_place(all, place); next < all->places.count && !all->failed; next++) {
        all->place = all->places.items[next];
        const lw_function *only = all->place->kind == LW_EXPR_VAR ? all->place->var->function : NULL;
        LW_EACH(holder, *lw_objects_at(all->plan->whole, all->place))
            all->failed |= (*holder)->escapes || (*holder)->kind == LW_OBJECT_OUTSIDE;
        LW_EACH(function, all->plan->program->functions)
            if (!only || *function == only)
                lw_walk_stmt((*function)->body, &(lw_visitor){note_statement, read_store, all});
        LW_EACH(global, all->plan->program->globals)
            if (!only)
                lw_walk_expr((*global)->init, &(lw_visitor){.expr = read_store, .data = all});
    }
    return !all->failed;
}

/* ---- What they start with ---- */

static bool differ(lw_arena *arena, const lw_plan *plan, const lw_expr *a, const lw_expr *b, int depth);

static bool are_unrelated(const lw_plan *plan, const lw_expr *a, const lw_expr *b)
{
    return !lw_objects_may_overlap(lw_points_to(plan->whole, a), lw_points_to(plan->whole, b));
}

static const lw_expr *argument_of(const lw_call_site *site, const lw_var *parameter)
{
    const lw_vars *parameters = &parameter->function->parameters;
    for (size_t i = 0; i < parameters->count && i + 1 < site->call->operands.count; i++)
        if (parameters->items[i] == parameter)
            return lw_operand(site->call, i + 1);
    return NULL;
}

static bool arguments_differ(const ring *all, const lw_var *a, const lw_var *b)
{
    bool open = false;
    LW_EACH(site, *lw_callers(all->plan->whole, a->function, &open)) {
        const lw_expr *first = argument_of(site, a), *second = argument_of(site, b);
        LW_EACH(argument, site->call->operands)
            if (lw_effects_of_expr(all->plan->whole, *argument)->writes->count)
                return false;
        if (!first || !second || !differ(all->arena, all->plan, first, second, all->depth + 1))
            return false;
    }
    return !open;
}

static bool start_apart(ring *all, const lw_var *a, const lw_var *b)
{
    bool a_is_given = a->storage == LW_STORAGE_PARAMETER, b_is_given = b->storage == LW_STORAGE_PARAMETER;
    bool a_borrows = a->init && !is_new(all, a->init), b_borrows = b->init && !is_new(all, b->init);
    if (a_borrows || b_borrows)
        return a_borrows && b_borrows && !all->stores_new && are_unrelated(all->plan, a->init, b->init) &&
               lw_is_automatic(a) == lw_is_automatic(b) &&
               (!lw_is_automatic(a) || a->declaration->parent == b->declaration->parent);
    if (a_is_given && b_is_given)
        return a->function == b->function && arguments_differ(all, a, b);
    return !(a_is_given || b_is_given) ||
           (a->function == b->function && lw_is_automatic(a) && lw_is_automatic(b));
}

static bool differ(lw_arena *arena, const lw_plan *plan, const lw_expr *a, const lw_expr *b, int depth)
{
    ring all = {arena, plan, .depth = depth};
    a = lw_skip_casts(a);
    b = lw_skip_casts(b);
    if (are_unrelated(plan, a, b))
        return true;
    if (depth > DEEPEST_CALL || a->kind != LW_EXPR_LOAD || b->kind != LW_EXPR_LOAD)
        return false;
    a = lw_operand(a, 0);
    b = lw_operand(b, 0);
    if (!are_peers(a, b) || lw_same_holder(a, b) || !fill(&all, a) || !fill(&all, b))
        return false;
    for (size_t i = 0; a->kind == LW_EXPR_VAR && i < all.places.count; i++)
        for (size_t j = 0; j < i; j++)
            if (!start_apart(&all, all.places.items[i]->var, all.places.items[j]->var))
                return false;
    return true;
}

bool lw_always_differ(const lw_plan *plan, const lw_expr *a, const lw_expr *b)
{
    g_autoptr(lw_arena) scratch = lw_arena_new();
    return differ(scratch, plan, a, b, 0);
}

bool lw_is_never_null(const lw_plan *plan, const lw_expr *pointer, const lw_stmt *at)
{
    g_autoptr(lw_arena) scratch = lw_arena_new();
    ring all = {scratch, .plan = plan};
    if (pointer->kind != LW_EXPR_LOAD || !fill(&all, lw_operand(pointer, 0)))
        return false;
    LW_EACH(place, all.places) {
        const lw_var *var = (*place)->kind == LW_EXPR_VAR ? (*place)->var : NULL;
        if (var && lw_is_automatic(var) &&
            (var->storage == LW_STORAGE_PARAMETER || var->function != at->function ||
             (var->init && !is_new(&all, var->init))))
            return false;
        if (!lw_has_been_set(plan, *place, at))
            return false;
    }
    return !all.stores_null;
}
