#include "analyses/pairs/meanings.h"

#include "analyses/pairs/radii.h"
#include "analyses/program/program.h"
#include "ir/tree.h"

#include <math.h>
#include <string.h>

/* A gap may be moved by one period a few times, but by any number of them only once: a second such move could
 * bring back a gap that the first had rounded away. */
enum { ONE_PERIOD = 1, ANY_PERIODS = 8, MOST_MOVES = 15, MOST_NODES = 64, FARTHEST_THRESHOLD = 2 };

const lw_meaning lw_no_meaning = {0};

/* ---- Formulas ---- */

bool lw_is_fixed(const lw_meaning *value)
{
    return value->formula && !value->varies;
}

/* A stand-in's load has one of these as its text, which every copy of a formula keeps. */
static const char own_mark[] = "own", other_mark[] = "other";

const lw_meaning *lw_index_meaning(lw_arena *arena, const lw_var *stand_in, unsigned varies)
{
    lw_expr *load = lw_make_expr(arena, LW_EXPR_LOAD, stand_in->type, lw_make_place(arena, stand_in), NULL);
    load->text = varies == LW_BY_OWN ? own_mark : other_mark;
    lw_meaning *value = LW_NEW(arena, lw_meaning);
    *value = (lw_meaning){.formula = load, .varies = varies, .nodes = 1};
    return value;
}

unsigned lw_indices_in(const lw_expr *formula)
{
    unsigned varies = formula->text == own_mark ? LW_BY_OWN : formula->text == other_mark ? LW_BY_OTHER : 0;
    LW_EACH(operand, formula->operands)
        varies |= lw_indices_in(*operand);
    return varies;
}

bool lw_is_whole_constant(const lw_meaning *value, int64_t *number)
{
    if (!value->formula || value->formula->kind != LW_EXPR_INT)
        return false;
    *number = value->formula->integer;
    return *number > INT32_MIN && *number <= INT32_MAX && (*number >= 0 || value->formula->type->is_signed);
}

const lw_meaning *lw_whole_constant(lw_arena *arena, const lw_type *type, int64_t number)
{
    lw_expr *constant = lw_make_expr(arena, LW_EXPR_INT, type, NULL, NULL);
    constant->integer = number;
    lw_meaning *value = LW_NEW(arena, lw_meaning);
    *value = (lw_meaning){.formula = constant, .nodes = 1};
    return value;
}

lw_meaning *lw_formula_like(lw_arena *arena, const lw_expr *expr, const lw_meaning *const *operands,
                            size_t count)
{
    lw_meaning *value = LW_NEW(arena, lw_meaning);
    lw_expr *formula = LW_NEW(arena, lw_expr);
    *formula = *expr;
    formula->id = 0;
    formula->operands = (lw_exprs){0};
    bool is_whole = true;
    value->nodes = 1;
    for (size_t i = 0; i < count; i++) {
        is_whole &= operands[i]->formula != NULL;
        value->varies |= operands[i]->varies;
        value->nodes += operands[i]->nodes;
        LW_PUSH(arena, formula->operands, operands[i]->formula);
    }
    if (is_whole && value->nodes <= MOST_NODES)
        value->formula = formula;
    else
        *value = lw_no_meaning;
    return value;
}

static const lw_expr *real(lw_arena *arena, double number)
{
    lw_expr *constant = lw_make_expr(arena, LW_EXPR_FLOAT, &lw_type_double, NULL, NULL);
    constant->real = number;
    return constant;
}

double lw_real_constant(const lw_expr *expr)
{
    if (expr->kind == LW_EXPR_CAST && expr->type->kind == LW_TYPE_FLOAT) {
        double given = lw_real_constant(lw_operand(expr, 0));
        return expr->type->size < lw_type_double.size ? (float)given : given;
    }
    if (expr->kind == LW_EXPR_UNARY && expr->op == LW_OP_NEGATE &&
        (expr->type->kind == LW_TYPE_FLOAT || expr->type->is_signed))
        return -lw_real_constant(lw_operand(expr, 0));
    if (expr->kind == LW_EXPR_BINARY && expr->op == LW_OP_DIV && lw_same_type(expr->type, &lw_type_double))
        return lw_real_constant(lw_operand(expr, 0)) / lw_real_constant(lw_operand(expr, 1));
    if (expr->kind == LW_EXPR_INT && (expr->integer >= 0 || expr->type->is_signed))
        return (double)expr->integer;
    return expr->kind == LW_EXPR_FLOAT && expr->type->kind == LW_TYPE_FLOAT ? expr->real : NAN;
}

static double real_constant(const lw_meaning *value)
{
    return value->formula ? lw_real_constant(value->formula) : NAN;
}

static bool fold(const lw_expr *expr, int64_t a, int64_t b, int64_t *result)
{
    const int64_t results[] = {
        [LW_OP_ADD] = a + b, [LW_OP_SUB] = a - b,  [LW_OP_MUL] = a * b, [LW_OP_LT] = (a < b),
        [LW_OP_LE] = a <= b, [LW_OP_GT] = (a > b), [LW_OP_GE] = a >= b, [LW_OP_EQ] = a == b,
        [LW_OP_NE] = a != b, [LW_OP_NEGATE] = -a};
    bool is_known = (expr->op >= LW_OP_ADD && expr->op <= LW_OP_MUL) ||
                    (expr->op >= LW_OP_LT && expr->op <= LW_OP_NE) || expr->op == LW_OP_NEGATE;
    if (expr->kind != LW_EXPR_CAST && !is_known)
        return false;
    *result = expr->kind == LW_EXPR_CAST ? a : results[expr->op];
    return expr->type->kind == LW_TYPE_INT && *result <= INT8_MAX &&
           *result >= (expr->type->is_signed ? INT8_MIN : 0);
}

/* ---- Gaps ---- */

static void take_meaning(lw_meaning *value, const lw_meaning *from, lw_meaning_kind kind)
{
    value->kind = kind;
    value->reach = from->reach;
    value->moves = from->moves;
    value->unit = from->unit;
    value->measure = from->measure;
    value->limit = from->limit;
    value->squared_scale = from->squared_scale;
}

static void need_size(lw_arena *arena, lw_meaning *value, const lw_meaning *size)
{
    double constant = real_constant(size);
    if (!(constant >= 0 && isfinite((float)constant)))
        value->reach.sizes = lw_with_formula(arena, value->reach.sizes, size->formula);
}

static const lw_expr *in_doubles(lw_arena *arena, lw_op op, const lw_expr *a, const lw_expr *b)
{
    return lw_make_binary(arena, op, lw_make_cast(arena, &lw_type_double, a),
                          lw_make_cast(arena, &lw_type_double, b));
}

static void need_inverse(lw_arena *arena, lw_meaning *value, const lw_meaning *divisor)
{
    if (!(real_constant(divisor) > 0))
        value->reach.sizes = lw_with_formula(arena, value->reach.sizes,
                                             in_doubles(arena, LW_OP_DIV, real(arena, 1), divisor->formula));
}

static const lw_expr *without_sign(const lw_expr *formula)
{
    return formula->kind == LW_EXPR_UNARY && formula->op == LW_OP_NEGATE ? lw_operand(formula, 0) : formula;
}

/* Any fixed amount is one of itself. */
static bool as_multiple(const lw_meaning *value, lw_meaning *multiple)
{
    if (value->kind == LW_MEANS_MULTIPLE)
        *multiple = *value;
    else if (value->formula && !value->varies && value->formula->type->kind == LW_TYPE_FLOAT)
        *multiple =
            (lw_meaning){.kind = LW_MEANS_MULTIPLE,
                         .unit = fabs(real_constant(value)) == 1 ? NULL : without_sign(value->formula),
                         .moves = ONE_PERIOD};
    else
        return false;
    return true;
}

static void move_gap(lw_arena *arena, lw_meaning *value, const lw_meaning *gap, const lw_meaning *by)
{
    lw_meaning multiple;
    if (!as_multiple(by, &multiple) || gap->moves + multiple.moves > MOST_MOVES)
        return;
    multiple.reach = lw_reach_of_first(arena, &gap->reach, &multiple.reach);
    multiple.reach.coordinates[0].period = multiple.unit ? multiple.unit : real(arena, 1);
    value->reach = lw_reach_of_either(arena, &gap->reach, &multiple.reach);
    value->kind = value->reach.rank ? LW_MEANS_GAP : LW_MEANS_NOTHING;
    value->moves = gap->moves + multiple.moves;
}

const lw_meaning *lw_moved_until(lw_arena *arena, const lw_meaning *once, const lw_meaning *threshold)
{
    const lw_expr *period = once->reach.coordinates[0].period;
    if (once->kind != LW_MEANS_GAP || !period || !lw_is_fixed(threshold) || once->moves >= ANY_PERIODS)
        return &lw_no_meaning;
    lw_meaning *value = LW_NEW(arena, lw_meaning);
    take_meaning(value, once, LW_MEANS_GAP);
    /* The turns, each of which rounds, are few as long as the threshold is near the box. */
    const lw_expr *room = lw_make_binary(arena, LW_OP_MUL, lw_make_cast(arena, &lw_type_double, period),
                                         real(arena, FARTHEST_THRESHOLD));
    const lw_expr *bound = lw_make_cast(arena, &lw_type_double, without_sign(threshold->formula));
    value->reach.sizes = lw_with_formula(arena, value->reach.sizes, bound);
    value->reach.sizes =
        lw_with_formula(arena, value->reach.sizes, lw_make_binary(arena, LW_OP_SUB, room, bound));
    return value;
}

/* ---- Arithmetic on reals ---- */

static bool is_number(const lw_meaning *value)
{
    return (value->kind == LW_MEANS_NUMBER || value->kind == LW_MEANS_GAP) && value->moves < ANY_PERIODS;
}

static bool is_length(const lw_meaning *value)
{
    return value->kind == LW_MEANS_LENGTH || (value->kind == LW_MEANS_GAP && value->is_absolute);
}

static bool is_distance(const lw_meaning *value)
{
    return value->kind == LW_MEANS_GAP || value->kind == LW_MEANS_LENGTH ||
           (value->kind == LW_MEANS_NUMBER && value->squared_scale);
}

static bool is_scaled_gap(const lw_meaning *value)
{
    return value->kind == LW_MEANS_NUMBER && value->unit && value->squared_scale;
}

static bool are_same(const lw_meaning *a, const lw_meaning *b)
{
    return a == b || (a->formula && b->formula && lw_same_expr(a->formula, b->formula));
}

static bool are_same_or_null(const lw_expr *a, const lw_expr *b)
{
    return a == b || (a && b && lw_same_expr(a, b));
}

/* The root of the sum of their squares, or the sum itself. */
static void join_distances(lw_arena *arena, lw_meaning *value, lw_meaning_kind kind, const lw_meaning *a,
                           const lw_meaning *b)
{
    if (!are_same_or_null(a->squared_scale, b->squared_scale))
        return;
    take_meaning(value, a, kind);
    value->reach = lw_reach_of_both(arena, &a->reach, &b->reach);
}

static void add_limit(lw_arena *arena, lw_meaning *value, const lw_meaning *a, const lw_expr *limit)
{
    if (a->squared_scale)
        limit = in_doubles(arena, LW_OP_MUL,
                           a->kind == LW_MEANS_SQUARE ? limit : in_doubles(arena, LW_OP_MUL, limit, limit),
                           a->squared_scale);
    bool is_squared = a->kind == LW_MEANS_SQUARE || a->squared_scale;
    lw_exprs *limits = is_squared ? &value->reach.squared_limits : &value->reach.limits;
    if (!lw_indices_in(limit))
        *limits = lw_with_formula(arena, *limits, limit);
    else if (!lw_take_radius(arena, &value->reach,
                             is_squared ? limit : in_doubles(arena, LW_OP_MUL, limit, limit), true))
        value->kind = LW_MEANS_NOTHING;
}

/* The value has to do with whether the square or the length `a` is below `b`. */
static void take_limit(lw_arena *arena, lw_meaning *value, lw_meaning_kind kind, const lw_meaning *a,
                       const lw_meaning *b)
{
    take_meaning(value, a, b->formula || b->choices.count ? kind : LW_MEANS_NOTHING);
    value->measure = a;
    value->limit = b;
    LW_EACH(choice, b->choices)
        add_limit(arena, value, a, *choice);
    if (b->formula && !b->choices.count)
        add_limit(arena, value, a, b->formula);
}

/* `r - h[i] - h[j]`, or `r - h < skin`. The terms of the first limit stay, and no fixed part may be negative,
 * so that a sum which cancels cannot hide a rounding. */
static void widen_limit(lw_arena *arena, lw_meaning *value, lw_meaning_kind kind, const lw_meaning *a,
                        const lw_meaning *more)
{
    if (!a->limit->formula || !more->formula)
        return;
    lw_meaning *sum = LW_NEW(arena, lw_meaning);
    *sum = (lw_meaning){.formula = in_doubles(arena, LW_OP_ADD, a->limit->formula, more->formula),
                        .varies = a->limit->varies | more->varies};
    take_limit(arena, value, kind, a->measure, sum);
    value->reach = lw_reach_of_first(arena, &value->reach, &a->reach);
    if (lw_is_fixed(a->limit))
        need_size(arena, value, a->limit);
    if (lw_is_fixed(more))
        need_size(arena, value, more);
}

static const lw_expr *inverse_of(lw_arena *arena, const lw_expr *formula)
{
    bool is_inverse = formula->kind == LW_EXPR_BINARY && formula->op == LW_OP_DIV &&
                      lw_real_constant(lw_operand(formula, 0)) == 1;
    return is_inverse ? lw_operand(formula, 1) : in_doubles(arena, LW_OP_DIV, real(arena, 1), formula);
}

/* Multiplies or divides a distance, or its square, by `b`, which has a formula. */
static void scale(lw_arena *arena, lw_meaning *value, lw_op op, const lw_meaning *a, const lw_meaning *b)
{
    take_meaning(value, a, a->kind == LW_MEANS_GAP ? LW_MEANS_NUMBER : a->kind);
    const lw_expr *by =
        a->kind == LW_MEANS_SQUARE ? b->formula : in_doubles(arena, LW_OP_MUL, b->formula, b->formula);
    if (op == LW_OP_DIV && !a->squared_scale)
        value->squared_scale = by;
    else
        value->squared_scale = in_doubles(arena, op == LW_OP_DIV ? LW_OP_MUL : LW_OP_DIV,
                                          a->squared_scale ? a->squared_scale : real(arena, 1), by);
    value->unit = a->kind != LW_MEANS_GAP ? NULL
                  : op == LW_OP_DIV       ? b->formula
                                          : inverse_of(arena, b->formula);
    if (b->varies)
        value->kind = op == LW_OP_DIV && lw_take_radius(arena, &value->reach, b->formula, false)
                          ? value->kind
                          : LW_MEANS_NOTHING;
    else if (op == LW_OP_DIV)
        need_inverse(arena, value, b);
    else
        need_size(arena, value, b);
}

/* `d = gap / box; d -= rint(d);` */
static void move_scaled_gap(lw_arena *arena, lw_meaning *value, const lw_meaning *scaled,
                            const lw_meaning *whole)
{
    lw_meaning periods = *whole;
    periods.unit = scaled->unit;
    move_gap(arena, value, scaled, &periods);
    value->kind = value->kind ? LW_MEANS_NUMBER : LW_MEANS_NOTHING;
    value->unit = scaled->unit;
    value->squared_scale = scaled->squared_scale;
}

/* ---- Terms that are zero beyond the reach ---- */

/* Gives the value the meaning of `local` times or over `by`, as long as that is sure to be finite. */
static void keep_local(lw_arena *arena, lw_meaning *value, lw_op op, const lw_meaning *local,
                       const lw_meaning *by)
{
    lw_reach reach = local->reach;
    bool is_measure = !by->squared_scale && (by->kind == LW_MEANS_SQUARE || by->kind == LW_MEANS_LENGTH);
    if (op == LW_OP_DIV && is_measure) {
        /* A pair that is beyond the reach along the divisor's own coordinates makes it positive. */
        reach = lw_reach_of_either(arena, &reach, &by->reach);
    } else if (is_measure || (op == LW_OP_MUL && by->kind == LW_MEANS_GAP)) {
        reach = lw_reach_of_first(arena, &reach, &by->reach);
    } else if (op == LW_OP_MUL && by->kind == LW_MEANS_LOCAL) {
        reach = lw_reach_of_either(arena, &reach, &by->reach);
    } else if (by->formula && by->varies != (LW_BY_OWN | LW_BY_OTHER)) {
        const lw_expr *factor =
            op == LW_OP_DIV ? in_doubles(arena, LW_OP_DIV, real(arena, 1), by->formula) : by->formula;
        lw_exprs *list = by->varies == LW_BY_OTHER ? &reach.other_factors : &reach.own_factors;
        if (by->varies)
            *list = lw_with_formula(arena, *list, factor);
        else if (!isfinite(lw_real_constant(factor)))
            lw_need_finite(arena, &reach, factor);
    } else {
        return;
    }
    value->kind = reach.rank ? LW_MEANS_LOCAL : LW_MEANS_NOTHING;
    value->reach = reach;
}

/* ---- The operators. These try the operands in one order. ---- */

static void add(lw_arena *arena, lw_meaning *value, lw_op op, bool is_swapped, const lw_meaning *a,
                const lw_meaning *b)
{
    bool is_measure = a->kind == LW_MEANS_SQUARE || a->kind == LW_MEANS_LENGTH;
    if (op == LW_OP_SUB && a->formula && b->formula && a->varies == LW_BY_OWN && b->varies == LW_BY_OTHER) {
        value->kind = LW_MEANS_GAP;
        value->reach = (lw_reach){.rank = 1, .coordinates = {{a->formula, b->formula, NULL}}};
    } else if (a->kind == LW_MEANS_GAP) {
        move_gap(arena, value, a, b);
    } else if (is_scaled_gap(a) && b->kind == LW_MEANS_MULTIPLE && !b->unit) {
        move_scaled_gap(arena, value, a, b);
    } else if (op == LW_OP_ADD ? a->kind == LW_MEANS_SHORTFALL : a->kind == LW_MEANS_EXCESS) {
        lw_meaning_kind kind = op == LW_OP_SUB && !is_swapped ? LW_MEANS_EXCESS : LW_MEANS_SHORTFALL;
        widen_limit(arena, value, kind, a, b);
    } else if (op == LW_OP_ADD && a->kind == LW_MEANS_SQUARE && b->kind == LW_MEANS_SQUARE) {
        join_distances(arena, value, LW_MEANS_SQUARE, a, b);
    } else if (a->kind == LW_MEANS_LOCAL && b->kind == LW_MEANS_LOCAL) {
        value->reach = lw_reach_of_either(arena, &a->reach, &b->reach);
        value->kind = value->reach.rank ? LW_MEANS_LOCAL : LW_MEANS_NOTHING;
    } else if (op == LW_OP_SUB && is_measure) {
        take_limit(arena, value, is_swapped ? LW_MEANS_SHORTFALL : LW_MEANS_EXCESS, a, b);
    } else if (lw_is_fixed(b) && (a->kind == LW_MEANS_NUMBER || is_measure)) {
        take_meaning(value, a, a->kind);
        value->squared_scale = is_measure ? a->squared_scale : NULL;
        need_size(arena, value, b);
    }
}

static void multiply(lw_arena *arena, lw_meaning *value, lw_op op, const lw_meaning *a, const lw_meaning *b)
{
    if (a->kind == LW_MEANS_LOCAL) {
        keep_local(arena, value, op, a, b);
    } else if (op == LW_OP_MUL && is_distance(a) && are_same(a, b)) {
        take_meaning(value, a, LW_MEANS_SQUARE);
    } else if (op == LW_OP_MUL && is_scaled_gap(a) && are_same_or_null(a->unit, b->formula)) {
        take_meaning(value, a, LW_MEANS_GAP);
        value->unit = value->squared_scale = NULL;
    } else if ((is_distance(a) || a->kind == LW_MEANS_SQUARE) &&
               (lw_is_fixed(b) ||
                (b->formula && (a->kind == LW_MEANS_SQUARE || a->kind == LW_MEANS_LENGTH)))) {
        scale(arena, value, op, a, b);
    } else if (op == LW_OP_MUL && a->kind == LW_MEANS_MULTIPLE && !a->unit && lw_is_fixed(b)) {
        take_meaning(value, a, LW_MEANS_MULTIPLE);
        value->unit = without_sign(b->formula);
    }
}

static void compare(lw_arena *arena, lw_meaning *value, bool is_less, const lw_meaning *a,
                    const lw_meaning *b)
{
    lw_meaning_kind kind = is_less != (a->kind == LW_MEANS_SHORTFALL) ? LW_MEANS_NEAR : LW_MEANS_FAR;
    if (a->kind == LW_MEANS_SQUARE || is_length(a)) {
        take_limit(arena, value, kind, a, b);
    } else if (a->kind == LW_MEANS_EXCESS && real_constant(b) <= 0) {
        take_meaning(value, a, kind);
    } else if (a->kind == LW_MEANS_EXCESS) {
        widen_limit(arena, value, kind, a, b);
    } else if (a->kind == LW_MEANS_SHORTFALL && lw_is_fixed(b) && !(real_constant(b) < 0)) {
        take_meaning(value, a, kind);
        need_size(arena, value, b);
    }
}

/* The test of a histogram's bin, `(int)(r / width) < bins`. One bin more covers `<=` too. */
static void compare_bin(lw_arena *arena, lw_meaning *value, bool is_less, const lw_meaning *bin,
                        const lw_meaning *bins)
{
    if (bin->kind != LW_MEANS_BIN || !lw_is_fixed(bins))
        return;
    lw_meaning *beyond = LW_NEW(arena, lw_meaning);
    beyond->formula = in_doubles(arena, LW_OP_ADD, bins->formula, real(arena, 1));
    take_limit(arena, value, is_less ? LW_MEANS_NEAR : LW_MEANS_FAR, bin, beyond);
}

static void combine(lw_arena *arena, lw_meaning *value, lw_op op, const lw_meaning *const *operands)
{
    for (int swaps = 0; swaps < 2 && !value->kind; swaps++) {
        const lw_meaning *a = operands[swaps], *b = operands[!swaps];
        if (op == LW_OP_ADD || op == LW_OP_SUB)
            add(arena, value, op, swaps, a, b);
        else if (op == LW_OP_MUL || (op == LW_OP_DIV && !swaps))
            multiply(arena, value, op, a, b);
        else if (op >= LW_OP_LT && op <= LW_OP_GE)
            compare(arena, value, (op <= LW_OP_LE) != swaps, a, b);
    }
}

/* `names` are those of the functions for doubles, with a blank on each side of each. */
static bool is_one_of(const char *function, const char *names)
{
    g_autofree char *word = g_strdup_printf(" %s ", function);
    g_autofree char *stem = g_strdup_printf(" %.*s ", (int)strlen(function) - 1, function);
    return strstr(names, word) || (g_str_has_suffix(function, "f") && strstr(names, stem));
}

static const lw_meaning *either_gap(lw_arena *arena, const lw_meaning *a, const lw_meaning *b)
{
    lw_meaning *value = LW_NEW(arena, lw_meaning);
    value->reach = lw_reach_of_either(arena, &a->reach, &b->reach);
    value->kind = value->reach.rank ? LW_MEANS_GAP : LW_MEANS_NOTHING;
    value->moves = MAX(a->moves, b->moves);
    value->is_absolute = a->is_absolute && b->is_absolute;
    return value;
}

static void call(lw_arena *arena, lw_meaning *value, const char *name, const lw_meaning *a,
                 const lw_meaning *b)
{
    /* The host must be able to work out a formula too. */
    if (!is_one_of(name, " sqrt cbrt pow fabs fmin fmax "))
        value->formula = NULL;
    if (is_one_of(name, " fabs ") && a->kind == LW_MEANS_GAP) {
        take_meaning(value, a, LW_MEANS_GAP);
        value->is_absolute = true;
    } else if (is_one_of(name, " sqrt ") && a->kind == LW_MEANS_SQUARE) {
        take_meaning(value, a, LW_MEANS_LENGTH);
    } else if (is_one_of(name, " pow ") && is_distance(a) && real_constant(b) == 2) {
        take_meaning(value, a, LW_MEANS_SQUARE);
    } else if (is_one_of(name, " hypot ") && is_distance(a) && is_distance(b)) {
        join_distances(arena, value, LW_MEANS_LENGTH, a, b);
    } else if (is_one_of(name, " pow ") && a->kind == LW_MEANS_LOCAL && real_constant(b) > 0) {
        take_meaning(value, a, LW_MEANS_LOCAL);
    } else if (is_one_of(name, " fmax ") && (real_constant(a) == 0 ? b : a)->kind == LW_MEANS_SHORTFALL &&
               (real_constant(a) == 0 || real_constant(b) == 0)) {
        take_meaning(value, real_constant(a) == 0 ? b : a, LW_MEANS_LOCAL);
    } else if (is_one_of(name, " fmin ") && a->kind == LW_MEANS_GAP && b->kind == LW_MEANS_GAP) {
        *value = *either_gap(arena, a, b);
    } else if (is_one_of(name, " floor trunc ") && a->kind == LW_MEANS_LENGTH) {
        take_meaning(value, a, LW_MEANS_BIN);
    } else if (is_one_of(name, " rint nearbyint round floor ceil trunc ") && is_number(a)) {
        *value = (lw_meaning){.kind = LW_MEANS_MULTIPLE, .reach = a->reach, .moves = ANY_PERIODS};
    } else if (is_one_of(name, " remainder fmod ") && a->kind == LW_MEANS_GAP && is_number(a) &&
               lw_is_fixed(b)) {
        move_gap(arena, value, a, b);
    } else if (is_one_of(name, " copysign ") && lw_is_fixed(a)) {
        as_multiple(a, value);
    }
}

static bool keeps_bin(const lw_type *from, const lw_type *to)
{
    if (to->kind != LW_TYPE_INT || to->size < lw_type_int.size)
        return false;
    return from->kind == LW_TYPE_FLOAT || to->size > from->size || (to->size == from->size && !to->is_signed);
}

static void convert(lw_meaning *value, const lw_type *from, const lw_type *to, const lw_meaning *old)
{
    bool is_test = old->kind == LW_MEANS_NEAR || old->kind == LW_MEANS_FAR ||
                   (old->kind == LW_MEANS_LOCAL && lw_is_integer(from));
    if (lw_is_integer(from) && to->kind == LW_TYPE_FLOAT && !lw_is_fixed(old)) {
        value->kind = LW_MEANS_MULTIPLE;
        value->moves = from->kind == LW_TYPE_BOOL ? ONE_PERIOD : ANY_PERIODS;
    } else if ((from->kind == LW_TYPE_FLOAT && to->kind == LW_TYPE_FLOAT) || (is_test && lw_is_integer(to))) {
        take_meaning(value, old, old->kind);
        value->is_absolute = old->is_absolute;
    } else if ((old->kind == LW_MEANS_LENGTH || old->kind == LW_MEANS_BIN) && keeps_bin(from, to)) {
        take_meaning(value, old, LW_MEANS_BIN);
    }
}

/* What arithmetic makes of one value's choices, with fixed numbers beside it. */
static lw_exprs choices_of(lw_arena *arena, const lw_expr *expr, const lw_meaning *const *operands,
                           size_t count)
{
    const lw_meaning *chosen = NULL, *each_time[2];
    lw_exprs choices = {0};
    if (expr->type->kind != LW_TYPE_FLOAT || expr->kind == LW_EXPR_CALL)
        return choices;
    for (size_t i = 0; i < count; i++) {
        chosen = chosen || lw_is_fixed(operands[i]) ? chosen : operands[i];
        if (!lw_is_fixed(operands[i]) && !are_same(chosen, operands[i]))
            return choices;
    }
    for (size_t k = 0; chosen && k < chosen->choices.count; k++) {
        const lw_meaning choice = {.formula = chosen->choices.items[k]};
        for (size_t i = 0; i < count; i++)
            each_time[i] = lw_is_fixed(operands[i]) ? operands[i] : &choice;
        const lw_expr *formula = lw_formula_like(arena, expr, each_time, count)->formula;
        if (!formula)
            return (lw_exprs){0};
        LW_PUSH(arena, choices, formula);
    }
    return choices;
}

const lw_meaning *lw_meaning_of(lw_arena *arena, const lw_expr *expr, const lw_meaning *const *operands,
                                size_t count)
{
    const lw_meaning *first = operands[0], *last = operands[count - 1];
    const lw_type *given = lw_operand(expr, 0)->type;
    int64_t a = 0, b = 0, folded = 0;
    if (lw_is_whole_constant(first, &a) && lw_is_whole_constant(last, &b) && fold(expr, a, b, &folded))
        return lw_whole_constant(arena, expr->type, folded);
    if (expr->kind == LW_EXPR_CAST && expr->type->kind != LW_TYPE_POINTER && lw_same_type(given, expr->type))
        return first;

    lw_meaning *value = lw_formula_like(arena, expr, operands, count);
    if (expr->kind == LW_EXPR_CAST)
        convert(value, given, expr->type, first);
    else if (expr->kind == LW_EXPR_CALL && count > 1)
        call(arena, value, lw_library_function_of(lw_direct_callee(expr))->name, operands[1], last);
    else if (expr->kind == LW_EXPR_BINARY && given->kind == LW_TYPE_FLOAT)
        combine(arena, value, expr->op, operands);
    else if (expr->kind == LW_EXPR_BINARY && expr->op >= LW_OP_LT && expr->op <= LW_OP_GE)
        for (int swaps = 0; swaps < 2; swaps++)
            compare_bin(arena, value, (expr->op <= LW_OP_LE) != swaps, operands[swaps], operands[!swaps]);
    else if (expr->op == LW_OP_NEGATE && (first->kind == LW_MEANS_GAP || first->kind == LW_MEANS_MULTIPLE ||
                                          first->kind == LW_MEANS_LOCAL))
        take_meaning(value, first, first->kind);
    value->choices = choices_of(arena, expr, operands, count);
    value->reach.is_single |= expr->type->kind == LW_TYPE_FLOAT && expr->type->size < lw_type_double.size;
    return value;
}

/* ---- Where paths meet ---- */

static const lw_meaning *either_multiple(lw_arena *arena, const lw_meaning *a, const lw_meaning *b)
{
    lw_meaning first, second;
    if (!as_multiple(a, &first) || !as_multiple(b, &second))
        return &lw_no_meaning;
    if (real_constant(a) == 0)
        first.unit = second.unit;
    if (real_constant(b) == 0)
        second.unit = first.unit;
    if (!are_same_or_null(first.unit, second.unit))
        return &lw_no_meaning;
    lw_meaning *value = LW_NEW(arena, lw_meaning);
    take_meaning(value, first.moves > second.moves ? &first : &second, LW_MEANS_MULTIPLE);
    value->reach = lw_reach_of_either(arena, &first.reach, &second.reach);
    return value;
}

/* Null unless the first is zero beyond some reach, and the second is either so too, or arises only within
 * one. */
static const lw_meaning *either_local(lw_arena *arena, const lw_meaning *a, const lw_reach *around_a,
                                      const lw_meaning *b, const lw_reach *around_b)
{
    const lw_reach *reach = b->kind == LW_MEANS_LOCAL ? &b->reach : around_b;
    bool is_zero = real_constant(a) == 0;
    if (a->kind != LW_MEANS_LOCAL &&
        !(is_zero && (b->kind == LW_MEANS_LOCAL || reach->rank > around_a->rank)))
        return NULL;
    lw_meaning *value = LW_NEW(arena, lw_meaning);
    value->reach = is_zero ? *reach : lw_reach_of_either(arena, &a->reach, reach);
    value->kind = LW_MEANS_LOCAL;
    return value->reach.rank ? value : NULL;
}

static bool add_choices(lw_arena *arena, lw_exprs *choices, const lw_meaning *value)
{
    bool is_one = value->formula && !value->choices.count && value->formula->type->kind == LW_TYPE_FLOAT;
    if (is_one)
        *choices = lw_with_formula(arena, *choices, value->formula);
    LW_EACH(choice, value->choices)
        *choices = lw_with_formula(arena, *choices, *choice);
    return (is_one || value->choices.count) && choices->count <= LW_MOST_CHOICES;
}

const lw_meaning *lw_either_meaning(lw_arena *arena, const lw_meaning *a, const lw_reach *around_a,
                                    const lw_meaning *b, const lw_reach *around_b)
{
    if (are_same(a, b))
        return a;
    if (a->kind == LW_MEANS_GAP && b->kind == LW_MEANS_GAP)
        return either_gap(arena, a, b);
    const lw_meaning *local = either_local(arena, a, around_a, b, around_b);
    local = local ? local : either_local(arena, b, around_b, a, around_a);
    lw_meaning *value = LW_NEW(arena, lw_meaning);
    *value = *(local ? local : either_multiple(arena, a, b));
    if (!add_choices(arena, &value->choices, a) || !add_choices(arena, &value->choices, b))
        value->choices = (lw_exprs){0};
    return value;
}
