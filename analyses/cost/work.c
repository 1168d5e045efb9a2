/* Counts the operations, the memory accesses and the inner loops of a loop's body or of a function. */
#include "analyses/cost/model.h"
#include "ir/tree.h"

#include <math.h>

/* A call graph can unfold exponentially, so a body takes only so much from the functions that it calls. */
enum { MOST_BORROWED_SITES = 160, MOST_BORROWED_LOOPS = 48 };

/* In additions. */
enum { IO_COST = 400, LIBRARY_COST = 25, DIVISION_LATENCY = 6, MULTIPLICATION_LATENCY = 2 };

static const double branch_odds = 0.5;

typedef struct {
    lw_costs *costs;
    lw_body *body;
    double times;
} counter;

static void count_stmt(counter at, const lw_stmt *stmt);
static void count_expr(counter at, const lw_expr *expr);

static counter scaled(counter at, double odds)
{
    at.times *= odds;
    return at;
}

static bool is_in_memory(const lw_expr *place)
{
    while (place->kind == LW_EXPR_MEMBER)
        place = place->operands.items[0];
    return place->kind == LW_EXPR_DEREF || place->kind == LW_EXPR_INDEX;
}

static void count_access(counter at, const lw_expr *place, bool is_write)
{
    if (!is_in_memory(place))
        return;
    *(is_write ? &at.body->operations.stores : &at.body->operations.loads) += at.times;
    LW_PUSH(at.costs->arena, at.body->sites, (lw_site){place, at.times, is_write});
}

static void count_operator(counter at, lw_op op, const lw_type *type, const lw_expr *right)
{
    lw_operations *operations = &at.body->operations;
    bool divides = op == LW_OP_DIV || op == LW_OP_MOD;
    if (op == LW_OP_NONE || op == LW_OP_COMMA)
        return;
    if (divides && (type->kind == LW_TYPE_FLOAT || lw_skip_casts(right)->kind != LW_EXPR_INT))
        operations->divisions += at.times;
    else if (type->kind == LW_TYPE_COMPLEX)
        operations->doubles += 4 * at.times;
    else if (type->kind != LW_TYPE_FLOAT)
        operations->integers += (divides ? 4 : 1) * at.times;
    else
        *(type->size == sizeof(float) ? &operations->floats : &operations->doubles) += at.times;
}

/* Compilers turn the arithmetic of subscripts into pointer steps, so only their loads count. */
static void count_address(counter at, const lw_expr *place)
{
    double integers = at.body->operations.integers;
    LW_EACH(operand, place->operands)
        count_expr(at, *operand);
    at.body->operations.integers = integers;
}

static void borrow(counter at, const lw_body *callee)
{
    lw_operations *to = &at.body->operations;
    const lw_operations *from = &callee->operations;
    to->doubles += at.times * from->doubles;
    to->floats += at.times * from->floats;
    to->integers += at.times * from->integers;
    to->divisions += at.times * from->divisions;
    to->maths += at.times * from->maths;
    to->library += at.times * from->library;
    to->loads += at.times * from->loads;
    to->stores += at.times * from->stores;
    to->branches += at.times * from->branches;
    for (size_t i = 0; i < callee->sites.count && at.body->sites.count < MOST_BORROWED_SITES; i++) {
        lw_site site = callee->sites.items[i];
        site.times *= at.times;
        LW_PUSH(at.costs->arena, at.body->sites, site);
    }
    for (size_t i = 0; i < callee->inner.count && at.body->inner.count < MOST_BORROWED_LOOPS; i++) {
        lw_inner_loop inner = callee->inner.items[i];
        inner.runs *= at.times;
        LW_PUSH(at.costs->arena, at.body->inner, inner);
    }
}

static void count_library_call(counter at, const lw_function *function)
{
    const lw_library_function *known = lw_library_function_of(function);
    lw_operations *operations = &at.body->operations;
    if (known && known->is_maths && g_str_has_prefix(known->name, "sqrt"))
        operations->divisions += at.times;
    else if (known && known->is_maths)
        *(known->cost <= 2 ? &operations->doubles : &operations->maths) += at.times * known->cost;
    else
        operations->library +=
            at.times * (known && known->effects & 1U << LW_EFFECT_IO ? IO_COST : LIBRARY_COST);
}

static void count_call(counter at, const lw_expr *call)
{
    bool open = false;
    const lw_functions *callees = lw_callees(at.costs->whole, call, &open);
    LW_EACH(callee, *callees) {
        counter share = scaled(at, 1.0 / (double)callees->count);
        if ((*callee)->body) {
            LW_PUSH(at.costs->arena, at.body->calls, *callee);
            borrow(share, lw_body_of_function(at.costs, *callee));
        } else {
            count_library_call(share, *callee);
        }
    }
}

static void count_expr(counter at, const lw_expr *expr)
{
    if (!expr)
        return;
    const lw_expr *const *operands = expr->operands.items;
    switch (expr->kind) {
    case LW_EXPR_INDEX:
    case LW_EXPR_DEREF:
        count_address(at, expr);
        return;
    case LW_EXPR_CONDITIONAL:
        count_expr(at, operands[0]);
        count_expr(scaled(at, branch_odds), operands[1]);
        count_expr(scaled(at, 1 - branch_odds), operands[2]);
        return;
    case LW_EXPR_STATEMENTS:
        count_stmt(at, expr->body);
        return;
    case LW_EXPR_LOAD:
        count_access(at, operands[0], false);
        break;
    case LW_EXPR_ASSIGN:
        if (expr->op != LW_OP_NONE) {
            count_access(at, operands[0], false);
            count_operator(at, expr->op, operands[1]->type, operands[1]);
        }
        count_access(at, operands[0], true);
        break;
    case LW_EXPR_STEP:
        count_access(at, operands[0], false);
        count_access(at, operands[0], true);
        count_operator(at, expr->op, expr->type, expr);
        break;
    case LW_EXPR_UNARY:
    case LW_EXPR_BINARY:
        count_operator(at, expr->op, operands[0]->type, operands[expr->operands.count - 1]);
        break;
    case LW_EXPR_CALL:
        count_call(at, expr);
        break;
    default:
        break;
    }
    LW_EACH(operand, expr->operands)
        count_expr(at, *operand);
}

/* Of a statement such as `if (step % 100 == 0)`, the 100. Of any other, 1. */
static double period_of(lw_costs *costs, const lw_stmt *stmt)
{
    if (stmt->kind != LW_STMT_IF || stmt->otherwise ||
        (stmt->expr->op != LW_OP_EQ && stmt->expr->op != LW_OP_NOT))
        return 1;
    const lw_expr *tested = lw_skip_casts(stmt->expr->operands.items[0]);
    int64_t period = 0;
    bool is_periodic = tested->kind == LW_EXPR_BINARY && tested->op == LW_OP_MOD &&
                       lw_constant_value(costs->whole, tested->operands.items[1], &period);
    return is_periodic && period > 1 ? (double)period : 1;
}

double lw_odds_of(lw_costs *costs, const lw_stmt *stmt)
{
    bool is_branch = stmt->kind == LW_STMT_IF || stmt->kind == LW_STMT_SWITCH;
    return is_branch ? fmin(branch_odds, 1 / period_of(costs, stmt)) : 1;
}

static void count_iteration(counter at, const lw_stmt *loop)
{
    count_expr(at, loop->expr);
    count_expr(at, loop->step);
    count_stmt(at, loop->body);
}

static void count_stmt(counter at, const lw_stmt *stmt)
{
    if (!stmt)
        return;
    if (lw_is_loop(stmt)) {
        const lw_loop *loop = lw_loop_of(at.costs->loops, stmt);
        count_stmt(at, stmt->init);
        if (loop)
            LW_PUSH(at.costs->arena, at.body->inner, (lw_inner_loop){loop, at.times});
        else
            count_iteration(at, stmt);
        return;
    }
    count_expr(at, stmt->expr);
    if (stmt->kind == LW_STMT_DECLARE)
        LW_EACH(var, stmt->vars)
            count_expr(at, lw_is_automatic(*var) ? (*var)->init : NULL);
    if (stmt->kind == LW_STMT_IF || stmt->kind == LW_STMT_SWITCH) {
        at.body->operations.branches += at.times;
        at = scaled(at, lw_odds_of(at.costs, stmt));
    }
    count_stmt(at, stmt->body);
    count_stmt(at, stmt->otherwise);
    LW_EACH(child, stmt->children)
        count_stmt(at, *child);
}

/* A profile tells how often the conditions let an iteration reach each inner loop. One in a called function
 * may have other callers, so its count is only a limit. */
static void take_measured_runs(lw_costs *costs, const lw_loop *loop, lw_body *body)
{
    const lw_loop_measurement *outer = lw_measurement_of(costs, loop);
    if (!outer || outer->iterations <= 0)
        return;
    LW_EACH(inner, body->inner) {
        const lw_loop_measurement *seen = lw_measurement_of(costs, inner->loop);
        if (seen)
            inner->runs =
                fmin(seen->runs / outer->iterations, inner->loop->parent == loop ? INFINITY : inner->runs);
    }
}

const lw_body *lw_body_of_loop(lw_costs *costs, const lw_loop *loop)
{
    lw_body *body = g_hash_table_lookup(costs->bodies, loop);
    if (!body) {
        body = LW_NEW(costs->arena, lw_body);
        count_iteration((counter){costs, body, 1}, loop->stmt);
        take_measured_runs(costs, loop, body);
        g_hash_table_insert(costs->bodies, (void *)loop, body);
    }
    return body;
}

const lw_body *lw_body_of_function(lw_costs *costs, const lw_function *function)
{
    lw_body *body = g_hash_table_lookup(costs->bodies, function);
    if (!body) {
        /* A recursive call finds the body still empty, and so costs nothing. */
        body = LW_NEW(costs->arena, lw_body);
        g_hash_table_insert(costs->bodies, (void *)function, body);
        lw_body counted = {0};
        count_stmt((counter){costs, &counted, 1}, function->body);
        *body = counted;
    }
    return body;
}

const lw_body *lw_body_of_piece(lw_costs *costs, const lw_loop *loop, size_t first, size_t count)
{
    lw_body *body = LW_NEW(costs->arena, lw_body);
    for (size_t i = first; i < first + count; i++)
        count_stmt((counter){costs, body, 1}, loop->stmt->body->children.items[i]);
    take_measured_runs(costs, loop, body);
    return body;
}

const lw_inner_loops *lw_loops_within(lw_costs *costs, const lw_loop *loop)
{
    return &lw_body_of_loop(costs, loop)->inner;
}

const lw_functions *lw_calls_of_function(lw_costs *costs, const lw_function *function)
{
    return &lw_body_of_function(costs, function)->calls;
}

const lw_functions *lw_calls_of_loop(lw_costs *costs, const lw_loop *loop)
{
    return &lw_body_of_loop(costs, loop)->calls;
}

double lw_operation_count(const lw_operations *operations)
{
    return operations->doubles + operations->floats + operations->integers + operations->divisions +
           operations->maths;
}

/* ---- Chains from one iteration to the next ---- */

typedef struct {
    const lw_loop *loop;
    const lw_expr *target; /* of the assignment in hand */
    double longest;
} chain_search;

static const lw_var *root_of(const lw_expr *expr)
{
    while (expr->kind != LW_EXPR_VAR && expr->operands.count)
        expr = expr->operands.items[0];
    return expr->kind == LW_EXPR_VAR ? expr->var : NULL;
}

static bool comes_from_earlier_iteration(const chain_search *search, const lw_expr *place)
{
    if (place->kind != LW_EXPR_VAR)
        return root_of(place) == root_of(search->target) && !lw_same_expr(place, search->target);
    LW_EACH(scalar, search->loop->scalars)
        if ((*scalar)->var == place->var)
            return (*scalar)->role == LW_SCALAR_CARRIED;
    return false;
}

static double latency_of(const lw_expr *expr)
{
    if (expr->kind == LW_EXPR_CALL)
        return 2 * DIVISION_LATENCY;
    if (expr->kind != LW_EXPR_BINARY && expr->kind != LW_EXPR_ASSIGN)
        return 0;
    if (expr->op == LW_OP_DIV || expr->op == LW_OP_MOD)
        return DIVISION_LATENCY;
    if (expr->op == LW_OP_NONE)
        return 0;
    return (expr->op == LW_OP_MUL ? MULTIPLICATION_LATENCY : 1) * (lw_is_integer(expr->type) ? 0.5 : 1);
}

/* The longest way from a value of an earlier iteration to the result; negative if there is none. */
static double way_through(const chain_search *search, const lw_expr *expr)
{
    if (expr->kind == LW_EXPR_LOAD)
        return comes_from_earlier_iteration(search, expr->operands.items[0]) ? 0 : -1;
    double longest = -1;
    LW_EACH(operand, expr->operands)
        longest = fmax(longest, way_through(search, *operand));
    return longest < 0 ? longest : longest + latency_of(expr);
}

static bool is_own_statement(const lw_stmt *stmt, void *data)
{
    (void)data;
    return !lw_is_loop(stmt);
}

static bool measure_assignment(const lw_expr *expr, void *data)
{
    chain_search *search = data;
    if (expr->kind != LW_EXPR_ASSIGN)
        return true;
    search->target = expr->operands.items[0];
    search->longest = fmax(search->longest, way_through(search, expr));
    return false;
}

double lw_carried_latency(const lw_loop *loop)
{
    chain_search search = {.loop = loop};
    LW_EACH(scalar, loop->scalars) {
        bool accumulates = (*scalar)->role == LW_SCALAR_REDUCTION || (*scalar)->role == LW_SCALAR_CARRIED;
        if (accumulates && (*scalar)->place && (*scalar)->place->type->kind == LW_TYPE_FLOAT)
            search.longest = 1;
    }
    if (loop->verdict == LW_SERIAL)
        lw_walk_stmt(loop->stmt->body, &(lw_visitor){is_own_statement, measure_assignment, &search});
    return search.longest;
}
