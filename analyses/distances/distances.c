/* Compares the subscripts of two references, as polynomials in the indices and the invariants. */
#include "analyses/distances/distances.h"
#include "ir/print.h"
#include "ir/tree.h"

#include <stdlib.h>

enum { MOST_TERMS = 12, MOST_ROWS_APART = 4 };
static const int64_t largest_coefficient = INT32_MAX;

typedef struct {
    const lw_expr *factors[2]; /* the second is null if the first is */
    int64_t coefficient;
} term;

typedef struct {
    term terms[MOST_TERMS];
    size_t count;
    bool failed;
} polynomial;

/* ---- Polynomials ---- */

static bool same_factor(const lw_expr *a, const lw_expr *b)
{
    return a && b ? lw_same_expr(a, b) : a == b;
}

static void add_term(polynomial *sum, term more)
{
    size_t i = 0;
    for (; i < sum->count; i++) {
        const lw_expr *const *have = sum->terms[i].factors;
        if ((same_factor(have[0], more.factors[0]) && same_factor(have[1], more.factors[1])) ||
            (same_factor(have[0], more.factors[1]) && same_factor(have[1], more.factors[0])))
            break;
    }
    if (i < sum->count)
        more.coefficient += sum->terms[i].coefficient;
    if (i == MOST_TERMS || more.coefficient > largest_coefficient ||
        more.coefficient < -largest_coefficient) {
        sum->failed = true;
        return;
    }
    sum->count += i == sum->count;
    sum->terms[i] = more.coefficient ? more : sum->terms[--sum->count];
}

static polynomial plus(polynomial sum, const polynomial *more, int64_t times)
{
    sum.failed |= more->failed;
    for (size_t i = 0; i < more->count; i++) {
        term each = more->terms[i];
        each.coefficient *= times;
        add_term(&sum, each);
    }
    return sum;
}

static polynomial product(const polynomial *left, const polynomial *right)
{
    polynomial result = {.failed = left->failed || right->failed};
    for (const term *a = left->terms; a < left->terms + left->count; a++)
        for (const term *b = right->terms; b < right->terms + right->count; b++) {
            term both = {.coefficient = a->coefficient * b->coefficient};
            const lw_expr *factors[] = {a->factors[0], a->factors[1], b->factors[0], b->factors[1]};
            size_t count = 0;
            for (size_t i = 0; i < G_N_ELEMENTS(factors); i++)
                if (factors[i] && count++ < 2)
                    both.factors[count - 1] = factors[i];
            result.failed |= count > 2;
            add_term(&result, both);
        }
    return result;
}

/* Narrow unsigned arithmetic wraps round, so it is not that of polynomials. */
static bool is_exact(const lw_type *type)
{
    return type->kind == LW_TYPE_INT &&
           (type->is_signed ? type->size >= (int64_t)sizeof(int) : type->size == sizeof(int64_t));
}

static polynomial polynomial_of(const lw_expr *expr)
{
    polynomial result = {0};
    const lw_expr *const *operands = expr->operands.items;
    bool is_arithmetic = expr->kind == LW_EXPR_BINARY && is_exact(expr->type) &&
                         is_exact(operands[0]->type) &&
                         (expr->op == LW_OP_ADD || expr->op == LW_OP_SUB || expr->op == LW_OP_MUL);
    if (expr->kind == LW_EXPR_CAST && is_exact(expr->type) && is_exact(operands[0]->type) &&
        expr->type->size >= operands[0]->type->size)
        return polynomial_of(operands[0]);
    if (is_arithmetic) {
        polynomial left = polynomial_of(operands[0]), right = polynomial_of(operands[1]);
        return expr->op == LW_OP_MUL ? product(&left, &right)
                                     : plus(left, &right, expr->op == LW_OP_ADD ? 1 : -1);
    }
    add_term(&result, expr->kind == LW_EXPR_INT ? (term){.coefficient = expr->integer} : (term){{expr}, 1});
    return result;
}

static bool is_constant(const polynomial *sum, int64_t *value)
{
    *value = sum->count ? sum->terms[0].coefficient : 0;
    return !sum->failed && (!sum->count || (sum->count == 1 && !sum->terms[0].factors[0]));
}

static bool are_equal(const polynomial *a, const polynomial *b)
{
    polynomial difference = plus(*a, b, -1);
    return !difference.failed && !difference.count;
}

bool lw_constant_difference(const lw_expr *a, const lw_expr *b, int64_t *difference)
{
    polynomial other = polynomial_of(b), result = plus(polynomial_of(a), &other, -1);
    return is_constant(&result, difference);
}

static bool loads(const lw_expr *factor, const lw_var *var)
{
    return factor && var && factor->kind == LW_EXPR_LOAD && factor->operands.items[0]->kind == LW_EXPR_VAR &&
           factor->operands.items[0]->var == var;
}

/* Takes the terms that hold `var` out of `sum`, and returns what it is multiplied by. */
static polynomial take_multiplier(polynomial *sum, const lw_var *var)
{
    polynomial multiplier = {0}, rest = {.failed = sum->failed};
    for (const term *each = sum->terms; each < sum->terms + sum->count; each++) {
        if (loads(each->factors[0], var) || loads(each->factors[1], var))
            add_term(&multiplier, (term){{each->factors[loads(each->factors[0], var)]}, each->coefficient});
        else
            add_term(&rest, *each);
    }
    *sum = rest;
    return multiplier;
}

static bool is_invariant(const lw_plain_loop *loop, const polynomial *sum)
{
    for (const term *each = sum->terms; each < sum->terms + sum->count; each++)
        for (size_t i = 0; i < 2; i++)
            if (each->factors[i] && !lw_is_invariant(loop, each->factors[i]))
                return false;
    return !sum->failed;
}

/* ---- One dimension ---- */

typedef struct {
    const lw_plain_loop *loop;
    const lw_reference *references[2];
    const lw_var *inner;
    lw_meeting meeting;
} comparison;

/* by_outer * index + by_inner * (the index of the innermost loop around it) + rest */
typedef struct {
    polynomial by_outer, by_inner, rest;
    lw_plain_header inner;
} subscript;

static bool keeps_to_its_bounds(const lw_plain_loop *loop, const lw_plain_header *inner)
{
    LW_EACH(reference, loop->references)
        if (reference->is_write && reference->variable == inner->index &&
            lw_stmt_contains(inner->stmt, reference->loop) &&
            reference->place != inner->stmt->step->operands.items[0])
            return false;
    return lw_is_invariant(loop, inner->first) && lw_is_invariant(loop, inner->bound);
}

static const lw_stmt *loop_over(const comparison *pair, const lw_reference *reference,
                                lw_plain_header *header)
{
    for (const lw_stmt *stmt = reference->loop; stmt != lw_header_around(pair->loop, reference)->stmt;
         stmt = stmt->parent)
        if (lw_read_plain_header(stmt, header) && (!pair->inner || header->index == pair->inner))
            return stmt;
    return NULL;
}

static bool read_subscript(const comparison *pair, size_t side, const lw_expr *expr, subscript *found)
{
    found->rest = polynomial_of(expr);
    if (!loop_over(pair, pair->references[side], &found->inner))
        found->inner = (lw_plain_header){0};
    found->by_outer =
        take_multiplier(&found->rest, lw_header_around(pair->loop, pair->references[side])->index);
    found->by_inner = take_multiplier(&found->rest, found->inner.index);
    return is_invariant(pair->loop, &found->by_outer) && is_invariant(pair->loop, &found->by_inner) &&
           is_invariant(pair->loop, &found->rest);
}

static void learn_distance(lw_meeting *meeting, size_t level, int64_t offset, int64_t step)
{
    meeting->never |=
        offset % step || (meeting->is_known[level] && meeting->distance[level] != offset / step);
    meeting->is_known[level] = true;
    meeting->distance[level] = offset / step;
}

/* A flattened subscript, row * width + column, is two if the columns stay within one row's width. */
static void compare_flattened(comparison *pair, const subscript *a, const subscript *b,
                              const polynomial *offset)
{
    if (!keeps_to_its_bounds(pair->loop, &a->inner) || !keeps_to_its_bounds(pair->loop, &b->inner) ||
        !lw_same_expr(a->inner.first, b->inner.first) || !lw_same_expr(a->inner.bound, b->inner.bound) ||
        a->inner.includes_bound != b->inner.includes_bound)
        return;
    polynomial low = polynomial_of(a->inner.first), high = polynomial_of(a->inner.bound);
    polynomial spare = plus(plus(a->by_outer, &high, -1), &low, 1);
    for (int64_t rows = -MOST_ROWS_APART; rows <= MOST_ROWS_APART; rows++) {
        polynomial rest = plus(*offset, &a->by_outer, -rows);
        int64_t columns = 0, margin = 0;
        if (!is_constant(&rest, &columns) || llabs(columns) > MOST_ROWS_APART)
            continue;
        if (!is_constant(&spare, &margin))
            pair->meeting.proviso = "each row is long enough for the columns that are used";
        else if (margin - a->inner.includes_bound < llabs(columns))
            continue;
        learn_distance(&pair->meeting, 0, rows, 1);
        if (pair->inner)
            learn_distance(&pair->meeting, 1, columns, 1);
        return;
    }
}

static void find_pivot(comparison *pair, const subscript *moving, const lw_expr *fixed)
{
    int64_t step = 0;
    if (is_constant(&moving->by_outer, &step) && step == 1 && !moving->by_inner.count &&
        !moving->rest.count && lw_is_invariant(pair->loop, fixed))
        pair->meeting.pivot = fixed;
}

static void compare_subscripts(comparison *pair, const lw_expr *first, const lw_expr *second)
{
    subscript a, b;
    if (!read_subscript(pair, 0, first, &a) || !read_subscript(pair, 1, second, &b))
        return;
    find_pivot(pair, &a, second);
    find_pivot(pair, &b, first);
    if (!are_equal(&a.by_outer, &b.by_outer) || !are_equal(&a.by_inner, &b.by_inner))
        return;
    polynomial difference = plus(a.rest, &b.rest, -1);
    int64_t offset = 0, outer_step = 0, inner_step = 0;
    if (!is_constant(&a.by_inner, &inner_step))
        return;
    if (a.by_outer.count && inner_step == 1)
        compare_flattened(pair, &a, &b, &difference);
    else if (!is_constant(&difference, &offset) || !is_constant(&a.by_outer, &outer_step))
        return;
    else if (!outer_step && !inner_step)
        pair->meeting.never |= offset != 0;
    else if (!inner_step)
        learn_distance(&pair->meeting, 0, offset, outer_step);
    else if (!outer_step && pair->inner)
        learn_distance(&pair->meeting, 1, offset, inner_step);
}

/* ---- Whole places ---- */

/* Whether two places, or two pointers, differ only in their subscripts, which are then compared. */
static bool compare_places(comparison *pair, const lw_expr *a, const lw_expr *b)
{
    if (a->kind != b->kind)
        return false;
    if (a->kind == LW_EXPR_VAR)
        return a->var == b->var;
    if (a->type->kind == LW_TYPE_POINTER && !lw_is_place(a) && a->kind != LW_EXPR_DECAY) {
        if (lw_same_expr(a, b) && lw_is_invariant(pair->loop, a))
            return true;
        if (a->kind != LW_EXPR_LOAD || a->operands.items[0]->kind != LW_EXPR_INDEX)
            return false;
        pair->meeting.proviso = "no two rows share memory";
    }
    if (!a->operands.count || (a->kind == LW_EXPR_MEMBER && a->field != b->field) ||
        !compare_places(pair, a->operands.items[0], b->operands.items[0]))
        return false;
    if (a->kind == LW_EXPR_INDEX)
        compare_subscripts(pair, a->operands.items[1], b->operands.items[1]);
    return true;
}

static const lw_var *root_of(const lw_expr *place)
{
    while (place->kind != LW_EXPR_VAR && place->operands.count)
        place = place->operands.items[0];
    return place->kind == LW_EXPR_VAR ? place->var : NULL;
}

lw_meeting lw_meeting_of(const lw_plain_loop *loop, const lw_reference *first, const lw_reference *second,
                         const lw_var *inner)
{
    if (!lw_may_share_storage(first, second))
        return (lw_meeting){.never = true};
    if (!first->place || !second->place || first->variable)
        return (lw_meeting){0};
    comparison pair = {loop, {first, second}, inner, {0}};
    if (compare_places(&pair, first->place, second->place)) {
        pair.meeting.distance[0] *= loop->header.descends ? -1 : 1;
        return pair.meeting;
    }
    const lw_var *a = root_of(first->place), *b = root_of(second->place);
    if (!a || !b || a == b || lw_is_declared_within(loop, a) || lw_is_declared_within(loop, b))
        return (lw_meeting){0};
    return (lw_meeting){.never = true,
                        .proviso = lw_format(loop->arena, "%s and %s do not overlap", a->name, b->name)};
}

bool lw_is_same_iteration(const lw_meeting *meeting)
{
    return meeting->never || (meeting->is_known[0] && meeting->distance[0] == 0);
}
