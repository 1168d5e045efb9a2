/* How many iterations a loop makes, from its test as a function of its counter. */
#include "analyses/loops/entry.h"
#include "analyses/loops/problem.h"
#include "analyses/loops/reasons.h"
#include "analyses/loops/walk.h"

#include "ir/print.h"
#include "ir/tree.h"

#include <math.h>

typedef struct {
    lw_walker *w;
    const lw_level *level;
    bool must_end; /* only the test can end the loop, and programs are taken to end */
    lw_term_list *in_range;
} counting;

/* The first counter for which a test fails, or less if that is 0. Null if it is not known. */
typedef struct {
    const lw_term *trips, *runs;
    bool is_exact;
} count;

static const lw_term *number(const counting *c, int64_t value)
{
    return lw_term_constant(c->w->terms, value);
}

static bool is_linear(const counting *c, const lw_term *term, const lw_term **slope, const lw_term **start)
{
    return lw_term_linear(term, lw_term_atom(c->level->counter), slope, start) &&
           (*slope)->depth < c->level->depth && (*start)->depth < c->level->depth && !lw_term_is(*slope, 0);
}

/* Whether `margin` is never negative, if need be by a guard. */
static bool ensure(const counting *c, const lw_term *margin, const lw_term *given)
{
    lw_walker *w = c->w;
    const lw_term *holds = lw_term_or(lw_term_not(given), lw_term_at_least(margin, number(c, 0)));
    if (lw_is_certain(w->facts->solver, w->nest ? w->nest->context : NULL, c->level->parent, w->state.path,
                      holds))
        return true;
    const lw_term *least = lw_term_bound(margin, false, 0, c->level->parent);
    if (!w->nest || !lw_is_computable(least) || least->most < 0)
        return false;
    const lw_stmt *exit = lw_leading_exit(c->level->stmt);
    const lw_expr *test = exit ? exit->expr : c->level->stmt->expr;
    if (w->recording)
        LW_PUSH(
            w->arena, w->nest->assumptions,
            (lw_need){.reason = LW_REASON_INDEX_WRAPS,
                      .condition = lw_term_at_least(least, number(c, 0)),
                      .text = lw_format(w->arena, "nothing in %s wraps round", lw_expr_text(w->arena, test)),
                      .cause = test});
    return true;
}

/* Whether a converted value stays within its type until the test fails. */
static bool stays_in_range(const counting *c, const lw_atom *wrap, const count *found)
{
    const lw_term *value = lw_term_unwrap(wrap->operands[0], wrap->type->size, c->level->depth - 1);
    const lw_term *slope = NULL, *start = NULL, *yes = number(c, 1);
    double least = 0, most = 0;
    lw_type_range(wrap->type, &least, &most);
    if (!is_linear(c, value, &slope, &start))
        return false;
    bool rises = slope->most > 0;
    const lw_term *last = lw_term_add(start, lw_term_mul(slope, found->trips));
    const lw_term *runs = lw_term_less(number(c, 0), found->trips);
    /* An index that climbs by one and passes its type's limit would never meet a bound that it had not met.
     */
    bool ends_first = c->must_end && lw_term_is(slope, 1);
    bool low_fits =
        isinf(least) || (ensure(c, lw_term_plus(start, -(int64_t)least), yes) &&
                         (slope->least >= 0 || ensure(c, lw_term_plus(last, -(int64_t)least), runs)));
    return low_fits && (isinf(most) || (ensure(c, lw_term_sub(number(c, (int64_t)most), start), yes) &&
                                        (!rises || ends_first ||
                                         ensure(c, lw_term_sub(number(c, (int64_t)most), last), runs))));
}

static bool never_wraps(const counting *c, const lw_term *term, const count *found)
{
    size_t known = c->in_range->count;
    LW_EACH(monomial, *term)
        for (int i = 0; i < monomial->degree; i++) {
            const lw_atom *atom = monomial->atoms[i];
            if (atom->kind != LW_ATOM_WRAP || atom->depth != c->level->depth)
                continue;
            if (!stays_in_range(c, atom, found)) {
                c->in_range->count = known;
                return false;
            }
            LW_PUSH(c->w->arena, *c->in_range, atom->term);
        }
    return true;
}

static const lw_atom *varying_wrap(const counting *c, const lw_term *term, int64_t coefficient)
{
    LW_EACH(monomial, *term) {
        const lw_atom *atom = monomial->atoms[0];
        if (monomial->degree == 1 && monomial->coefficient == coefficient && atom->kind == LW_ATOM_WRAP &&
            atom->depth == c->level->depth && !atom->type->is_signed &&
            lw_term_sub(term, lw_term_times(atom->term, coefficient))->depth < c->level->depth)
            return atom;
    }
    return NULL;
}

/* `for (u = n - 1; u < n; u--)` ends when its unsigned index falls below zero and comes back huge. */
static count count_to_wrap(const counting *c, const lw_term *margin)
{
    const lw_atom *index = varying_wrap(c, margin, -1);
    const lw_term *slope = NULL, *start = NULL;
    if (!index || !is_linear(c, index->operands[0], &slope, &start) || slope->count > 0 ||
        slope->constant > 0)
        return (count){0};
    const lw_term *largest = lw_term_add(margin, index->term), *first = lw_term_wrap(start, index->type);
    if (index->type->size < 8 &&
        !ensure(c, lw_term_sub(lw_term_plus(slope, (int64_t)index->term->most), largest), number(c, 1)))
        return (count){0};
    const lw_term *trips = lw_term_plus(lw_term_div(first, lw_term_times(slope, -1), &lw_type_long), 1);
    const lw_term *starts = lw_term_at_least(largest, first);
    const lw_term *positive =
        lw_term_at_least(lw_term_add(first, lw_term_mul(slope, c->level->counter)), number(c, 0));
    return (count){lw_term_select(starts, trips, number(c, 0), &lw_type_long), lw_term_and(starts, positive),
                   true};
}

static count count_while_nonnegative(const counting *c, const lw_term *margin)
{
    const lw_term *plain = lw_term_unwrap(margin, 1, c->level->depth - 1), *slope = NULL, *start = NULL;
    if (!is_linear(c, plain, &slope, &start))
        return (count){0};
    if (slope->least >= 0)
        return count_to_wrap(c, margin);
    const lw_term *step = lw_term_times(slope, -1), *forwards = lw_term_less(number(c, 0), step);
    if (!lw_term_is(forwards, 1) && !c->must_end)
        return (count){0};
    const lw_term *trips = lw_term_div(lw_term_add(start, step), step, &lw_type_long);
    count found = {lw_term_select(forwards, trips, number(c, 0), &lw_type_long),
                   lw_term_and(forwards, lw_term_at_least(plain, number(c, 0))), true};
    return never_wraps(c, margin, &found) ? found : (count){0};
}

/* Equality holds modulo 2^64 just when it holds, so `u != (size_t)-1` needs no guard. */
static count count_round(const counting *c, const lw_term *gap)
{
    const lw_term *plain = lw_term_unwrap(gap, 8, -1), *slope = NULL, *start = NULL;
    if (plain == gap || !is_linear(c, plain, &slope, &start) ||
        !(lw_term_is(slope, 1) || lw_term_is(slope, -1)))
        return (count){0};
    const lw_term *trips = lw_term_wrap(lw_term_times(start, -slope->constant), &lw_type_unsigned_long);
    return (count){trips, lw_term_less(c->level->counter, trips), true};
}

static count count_until_zero(const counting *c, const lw_term *gap)
{
    count round = count_round(c, gap);
    if (c->must_end && round.trips)
        return round;
    const lw_term *plain = lw_term_unwrap(gap, 1, c->level->depth - 1), *slope = NULL, *start = NULL;
    if (!c->must_end || !is_linear(c, plain, &slope, &start) || slope->count > 0)
        return (count){0};
    const lw_term *trips = lw_term_div(start, lw_term_times(slope, -1), &lw_type_long);
    count found = {trips, lw_term_less(c->level->counter, trips), true};
    if (plain == gap)
        return found;
    /* An index that may wrap can meet its bound the long way round. */
    bool is_unit = lw_term_is(slope, 1) || lw_term_is(slope, -1);
    return is_unit && ensure(c, trips, number(c, 1)) && never_wraps(c, gap, &found) ? found : (count){0};
}

static count count_while(const counting *c, const lw_term *test);

static count count_while_both(const counting *c, const lw_term *first, const lw_term *second)
{
    counting either = *c;
    either.must_end = false;
    count a = count_while(&either, first), b = count_while(&either, second);
    if (a.trips && b.trips)
        return (count){lw_term_min(a.trips, b.trips), lw_term_and(a.runs, b.runs), a.is_exact && b.is_exact};
    const lw_term *other = a.trips ? second : first;
    count found = a.trips ? a : b;
    if (!found.trips || other->depth >= c->level->depth)
        return (count){found.trips, found.runs, false};
    return (count){lw_term_select(other, found.trips, number(c, 0), &lw_type_long),
                   lw_term_and(other, found.runs), found.is_exact};
}

static count count_while(const counting *c, const lw_term *test)
{
    const lw_atom *atom = lw_term_atom(test);
    if (lw_term_is(test, 0))
        return (count){test, test, true};
    if (!atom || atom->depth < c->level->depth)
        return (count){0};
    if (atom->kind == LW_ATOM_AND)
        return count_while_both(c, atom->operands[0], atom->operands[1]);
    if (atom->kind == LW_ATOM_NONNEGATIVE)
        return count_while_nonnegative(c, atom->operands[0]);
    const lw_atom *zero = atom->kind == LW_ATOM_NOT ? lw_term_as(atom->operands[0], LW_ATOM_ZERO) : NULL;
    return zero ? count_until_zero(c, zero->operands[0]) : (count){0};
}

lw_term_list lw_count_trips(lw_walker *w, lw_level *level, const lw_term *test, bool has_exits)
{
    lw_term_list in_range = {0};
    counting c = {w, level, !has_exits, &in_range};
    count found = count_while(&c, test);
    if (!found.trips)
        return (lw_term_list){0};
    level->is_exact = found.is_exact && !has_exits;
    level->trips = found.trips;
    level->runs = found.runs;
    /* A do has one iteration more than its test has successes. So, for what the test itself touches, has any
     * loop whose path is left to say that the test succeeded. */
    if (level->stmt->kind == LW_STMT_DO || !level->is_exact) {
        level->trips = lw_term_plus(lw_term_max(found.trips, number(&c, 0)), 1);
        level->runs = lw_term_less(level->counter, level->trips);
    }
    return in_range;
}

static bool find_more_than_variables(const lw_expr *expr, void *found)
{
    bool is_plain = expr->kind == LW_EXPR_VAR || expr->kind == LW_EXPR_INT || expr->kind == LW_EXPR_LOAD ||
                    expr->kind == LW_EXPR_MEMBER || expr->kind == LW_EXPR_CAST ||
                    expr->kind == LW_EXPR_UNARY || expr->kind == LW_EXPR_BINARY ||
                    (expr->kind == LW_EXPR_DEREF && expr->type->kind == LW_TYPE_RECORD);
    *(bool *)found |= !is_plain || expr->type->kind == LW_TYPE_FLOAT;
    return true;
}

const lw_stmt *lw_leading_exit(const lw_stmt *loop)
{
    const lw_stmt *first = loop->body->children.count ? loop->body->children.items[0] : NULL;
    if (loop->kind == LW_STMT_DO || !first || first->kind != LW_STMT_IF || first->otherwise ||
        lw_unbraced(first->body)->kind != LW_STMT_BREAK)
        return NULL;
    bool reads_data = false;
    lw_walk_expr(first->expr, &(lw_visitor){.expr = find_more_than_variables, .data = &reads_data});
    return reads_data ? NULL : first;
}

/* ---- Bounds that are real numbers ---- */

/* Up to here a double holds every integer. */
static const int64_t largest_bound = INT64_C(1) << 52;

static const lw_term *real_is(lw_walker *w, const lw_term *a, lw_op op, const lw_term *b)
{
    const lw_expr *side = lw_make_expr(w->arena, LW_EXPR_FLOAT, &lw_type_double, NULL, NULL);
    return lw_term_truth(
        lw_apply_operation(w, lw_make_binary(w->arena, op, side, side), (const lw_term *[]){a, b}, 2));
}

static const lw_term *as_real(lw_walker *w, const lw_term *integer)
{
    return lw_convert_value(w, integer, &lw_type_long, &lw_type_double);
}

/* The least integer that is not below `limit`, or with `or_equal` is above it. No integer is below a NaN. */
static const lw_term *first_failing(lw_walker *w, const lw_term *limit, bool or_equal)
{
    const lw_atom *known = lw_term_as(limit, LW_ATOM_APPLY);
    if (known && known->source->kind == LW_EXPR_FLOAT && fabs(known->source->real) < (double)largest_bound)
        return lw_term_constant(
            w->terms, (int64_t)(or_equal ? floor(known->source->real) + 1 : ceil(known->source->real)));
    const lw_term *most = lw_term_constant(w->terms, largest_bound), *least = lw_term_times(most, -1);
    const lw_term *cut = lw_convert_value(w, limit, &lw_type_double, &lw_type_long);
    const lw_term *next =
        lw_term_add(cut, real_is(w, as_real(w, cut), or_equal ? LW_OP_LE : LW_OP_LT, limit));
    const lw_term *capped =
        lw_term_select(real_is(w, limit, LW_OP_LT, as_real(w, most)), next, most, &lw_type_long);
    return lw_term_select(real_is(w, limit, LW_OP_GT, as_real(w, least)), capped, least, &lw_type_long);
}

const lw_term *lw_real_bound(lw_walker *w, const lw_expr *test, const lw_term *a, const lw_term *b)
{
    if (test->op < LW_OP_LT || test->op > LW_OP_GE ||
        !lw_same_type(lw_operand(test, 0)->type, &lw_type_double))
        return NULL;
    bool is_turned = test->op == LW_OP_GT || test->op == LW_OP_GE;
    const lw_atom *index = lw_term_as(is_turned ? b : a, LW_ATOM_APPLY);
    const lw_term *limit = is_turned ? a : b;
    if (!index || index->source->kind != LW_EXPR_CAST || !lw_is_integer(lw_operand(index->source, 0)->type) ||
        limit->depth >= index->depth)
        return NULL;
    return lw_term_less(index->operands[0],
                        first_failing(w, limit, test->op == LW_OP_LE || test->op == LW_OP_GE));
}
