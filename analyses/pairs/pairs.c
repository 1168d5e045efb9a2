#include "analyses/loops/nests.h"
#include "analyses/pairs/follower.h"
#include "ir/tree.h"

/* ---- The shape of the nest ---- */

static bool loads(const lw_expr *expr, const lw_var *var)
{
    return expr->kind == LW_EXPR_LOAD && lw_operand(expr, 0)->kind == LW_EXPR_VAR &&
           lw_operand(expr, 0)->var == var;
}

/* Works out what a constant has made plain, so that a port's text stays short. */
static const lw_expr *simplified(lw_arena *arena, const lw_expr *expr)
{
    if (expr->kind != LW_EXPR_CAST && expr->kind != LW_EXPR_BINARY)
        return expr;
    const lw_meaning first = {.formula = lw_operand(expr, 0)},
                     last = {.formula = lw_operand(expr, expr->operands.count - 1)};
    const lw_meaning *value =
        lw_meaning_of(arena, expr, (const lw_meaning *[]){&first, &last}, expr->operands.count);
    int64_t number = 1;
    if (lw_is_whole_constant(value, &number))
        return value->formula;
    bool adds = expr->op == LW_OP_ADD || expr->op == LW_OP_SUB;
    return adds && lw_is_whole_constant(&last, &number) && !number
               ? lw_make_cast(arena, expr->type, first.formula)
               : expr;
}

/* The formula with `value` in place of a variable. */
static const lw_expr *with_value(lw_arena *arena, const lw_expr *formula, const lw_var *var,
                                 const lw_expr *value)
{
    if (loads(formula, var))
        return simplified(arena, lw_make_cast(arena, formula->type, value));
    lw_expr *copy = LW_NEW(arena, lw_expr);
    *copy = *formula;
    copy->operands = (lw_exprs){0};
    bool differs = false;
    LW_EACH(operand, formula->operands) {
        LW_PUSH(arena, copy->operands, with_value(arena, *operand, var, value));
        differs |= copy->operands.items[copy->operands.count - 1] != *operand;
    }
    return differs ? simplified(arena, copy) : formula;
}

int64_t lw_slope_of(const lw_expr *formula, const lw_var *var)
{
    if (loads(formula, var))
        return 1;
    int64_t slopes[2] = {0};
    bool is_flat = true;
    for (size_t i = 0; i < formula->operands.count; i++) {
        int64_t slope = slopes[MIN(i, 1)] = lw_slope_of(lw_operand(formula, i), var);
        is_flat &= !slope;
        if (slope >= LW_NOT_LINEAR || slope <= -LW_NOT_LINEAR)
            return LW_NOT_LINEAR;
    }
    if (is_flat)
        return 0;
    if (formula->type->kind != LW_TYPE_INT || formula->type->size < lw_type_int.size)
        return LW_NOT_LINEAR;
    if (formula->kind == LW_EXPR_CAST)
        return slopes[0];
    if (formula->kind == LW_EXPR_UNARY)
        return formula->op == LW_OP_NEGATE ? -slopes[0] : LW_NOT_LINEAR;
    if (formula->kind == LW_EXPR_BINARY && (formula->op == LW_OP_ADD || formula->op == LW_OP_SUB))
        return formula->op == LW_OP_ADD ? slopes[0] + slopes[1] : slopes[0] - slopes[1];
    for (size_t side = 0; formula->kind == LW_EXPR_BINARY && formula->op == LW_OP_MUL && side < 2; side++) {
        const lw_expr *factor = lw_operand(formula, side);
        if (factor->kind == LW_EXPR_CAST && factor->type->size >= lw_type_int.size)
            factor = lw_operand(factor, 0);
        if (factor->kind == LW_EXPR_INT && factor->integer >= 0 && factor->integer < LW_NOT_LINEAR)
            return MIN(factor->integer * slopes[!side], LW_NOT_LINEAR);
    }
    return LW_NOT_LINEAR;
}

const lw_expr *lw_first_index(lw_arena *arena, const lw_loop *loop)
{
    const lw_expr *first = with_value(arena, loop->index->value, loop->counter, lw_make_long(arena, 0));
    return simplified(arena, lw_make_cast(arena, &lw_type_long, first));
}

static bool counts_up_by_one(const lw_loop *loop)
{
    return loop->trips && loop->stmt->kind != LW_STMT_DO && loop->index && loop->index->var &&
           !loop->assumption && lw_slope_of(loop->index->value, loop->counter) == 1;
}

/* The formula's value for particle 0; NAN unless that is a small constant. */
static double at_origin(lw_arena *arena, const lw_pairs *pairs, const lw_meaning *value)
{
    return lw_real_constant(with_value(arena, value->formula, pairs->own, lw_make_long(arena, 0)));
}

static bool take_shape(lw_arena *arena, lw_pairs *pairs, const lw_meaning *first, const lw_meaning *trips)
{
    if (!trips || !first->formula || !trips->formula)
        return false;
    int64_t moves = lw_slope_of(first->formula, pairs->own), grows = lw_slope_of(trips->formula, pairs->own);
    const lw_expr *widest = pairs->own_first = lw_first_index(arena, pairs->outer);
    if (moves == 1 && grows == -1) {
        pairs->meeting = LW_MEETS_LATER;
        pairs->passes_itself = at_origin(arena, pairs, first) <= 0;
    } else if (moves == 0 && grows == 1) {
        pairs->meeting = LW_MEETS_EARLIER;
        pairs->passes_itself = at_origin(arena, pairs, first) + at_origin(arena, pairs, trips) > 0;
        const lw_expr *last = lw_make_binary(arena, LW_OP_SUB, pairs->outer->trips, lw_make_long(arena, 1));
        widest = lw_make_binary(arena, LW_OP_ADD, widest, last);
    } else if (moves || grows) {
        return false;
    }
    pairs->other_first = with_value(arena, first->formula, pairs->own, widest);
    pairs->other_count = with_value(arena, trips->formula, pairs->own, widest);
    return true;
}

bool lw_is_directly_nested(const lw_pairs *pairs)
{
    const lw_stmt *body = pairs->outer->stmt->body, *inner = pairs->inner->stmt;
    return inner == body || (inner->parent == body && body->kind == LW_STMT_BLOCK);
}

/* ---- What it rests on ---- */

bool lw_sets_anything(lw_program_facts *whole, const lw_expr *expr)
{
    return lw_has_assignment(expr) || (expr && lw_effects_of_expr(whole, expr)->writes->count);
}

static bool is_old_value(const lw_expr *expr, const lw_expr *write)
{
    return expr->kind == LW_EXPR_LOAD && lw_same_expr(lw_operand(expr, 0), lw_operand(write, 0));
}

const lw_expr *lw_term_added_by(const lw_expr *write, bool *subtracts)
{
    if (write->kind != LW_EXPR_ASSIGN)
        return NULL;
    const lw_expr *value = lw_operand(write, 1);
    lw_op op = write->op == LW_OP_NONE && value->kind == LW_EXPR_BINARY ? value->op : write->op;
    *subtracts = op == LW_OP_SUB;
    if (op != LW_OP_ADD && op != LW_OP_SUB)
        return NULL;
    if (write->op != LW_OP_NONE)
        return value;
    if (is_old_value(lw_operand(value, 0), write))
        return lw_operand(value, 1);
    return op == LW_OP_ADD && is_old_value(lw_operand(value, 1), write) ? lw_operand(value, 0) : NULL;
}

typedef struct {
    const lw_expr *write;
    const lw_stmt *found;
} statement_search;

static bool find_statement(const lw_stmt *stmt, void *data)
{
    statement_search *search = data;
    if (stmt->kind == LW_STMT_EXPR && stmt->expr == search->write && stmt->parent->init != stmt)
        search->found = stmt;
    return true;
}

const lw_stmt *lw_statement_that_is(const lw_pairs *pairs, const lw_loop *loop, const lw_expr *write)
{
    statement_search search = {write, NULL};
    LW_EACH(operand, write->operands)
        if (lw_sets_anything(pairs->whole, *operand))
            return NULL;
    lw_walk_stmt(loop->stmt->body, &(lw_visitor){.stmt = find_statement, .data = &search});
    return search.found;
}

/* The inner loop's trips and inductions may rest on conditions of its own. */
static bool take_guards(lw_arena *arena, lw_pairs *pairs)
{
    lw_guards inner = {0};
    if (!lw_one_thread_is_legal(pairs->inner, &inner))
        return false;
    bool has_conditions = false;
    LW_EACH(guard, inner)
        has_conditions |= guard->kind == LW_GUARD_CONDITION;
    inner = (lw_guards){0};
    if (has_conditions && !lw_inner_is_independent(pairs->outer, pairs->inner, &inner))
        return false;
    LW_EACH(guard, inner)
        LW_PUSH(arena, pairs->guards, *guard);
    lw_keep_results_apart(arena, pairs->outer, &pairs->guards);
    return true;
}

static bool note_if_doubtful(const lw_expr *expr, void *data)
{
    lw_follower *follower = data;
    if (g_hash_table_contains(follower->doubtful_loads, expr))
        LW_PUSH(follower->arena, follower->pairs->doubtful_loads, expr);
    return true;
}

static void note_doubtful_loads(lw_follower *follower)
{
    const lw_reach *reach = &follower->pairs->reach;
    const lw_visitor visitor = {.expr = note_if_doubtful, .data = follower};
    for (size_t i = 0; i < reach->rank; i++) {
        lw_walk_expr(reach->coordinates[i].own, &visitor);
        lw_walk_expr(reach->coordinates[i].other, &visitor);
    }
    const lw_exprs *lists[] = {&reach->own_factors, &reach->other_factors, &reach->own_radii,
                               &reach->other_radii};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        LW_EACH(formula, *lists[i])
            lw_walk_expr(*formula, &visitor);
}

static lw_follower followed(lw_arena *arena, lw_pairs blank, const lw_pair_stores *known_stores)
{
    lw_follower follower = {.arena = arena,
                            .whole = blank.whole,
                            .pairs = LW_NEW(arena, lw_pairs),
                            .known_stores = known_stores,
                            .doubtful_loads = lw_pointer_map(arena),
                            .seen_loads = lw_pointer_map(arena)};
    *follower.pairs = blank;
    follower.pairs->steady_loads = lw_pointer_map(arena);
    lw_follow_nest(&follower);
    return follower;
}

const lw_pairs *lw_find_pairs(lw_arena *arena, lw_program_facts *whole, const lw_loop *outer,
                              const lw_loop *inner)
{
    /* Only a run of every iteration can show that a watched variable passes nothing on. */
    if (!counts_up_by_one(outer) || !counts_up_by_one(inner) || outer->watches.count || inner->watches.count)
        return NULL;
    lw_pairs blank = {.whole = whole,
                      .outer = outer,
                      .inner = inner,
                      .own = lw_make_var(arena, outer->index->name, outer->index->var->type),
                      .other = lw_make_var(arena, inner->index->name, inner->index->var->type)};
    lw_follower follower = followed(arena, blank, NULL);
    if (!follower.is_lost && outer->callees.count)
        follower = followed(arena, blank, &follower.pairs->stores);
    if (follower.is_lost || !take_shape(arena, follower.pairs, follower.first, follower.trips) ||
        !take_guards(arena, follower.pairs))
        return NULL;
    note_doubtful_loads(&follower);
    return follower.pairs;
}
