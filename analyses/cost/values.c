/* Works out, from the text of the program, the values that bounds take in a given iteration. It follows
 * constants, the indices of the loops around, variables and members that get one value, and arguments. */
#include "analyses/cost/model.h"
#include "ir/tree.h"

#include <math.h>

enum { MOST_LOOK_UPS = 64 };
/* An input that is assumed to be this small, such as a radius or a count of steps, keeps its default. */
enum { LARGEST_MINOR_INPUT = 100 };

typedef struct {
    lw_costs *costs;
    int *look_ups;
    const lw_moment *around;
    const lw_moment *own; /* the moment whose counter the expression may read */
    lw_guesses *guesses;
    bool is_exact; /* a value must be the only one, and not merely typical */
} evaluation;

/* for (index = start; index < bound; index += step), in either direction. */
typedef struct {
    const lw_var *index;
    const lw_expr *start, *bound;
    double step;
} header;

static bool evaluate(evaluation at, const lw_expr *expr, double *value);

static const lw_var *var_of(const lw_expr *expr)
{
    expr = lw_skip_casts(expr);
    if (expr->kind == LW_EXPR_LOAD)
        expr = expr->operands.items[0];
    return expr->kind == LW_EXPR_VAR ? expr->var : NULL;
}

static const lw_expr *value_given_to(const lw_var *index, const lw_expr *expr)
{
    if (expr->kind == LW_EXPR_BINARY && expr->op == LW_OP_COMMA) {
        const lw_expr *later = value_given_to(index, lw_operand(expr, 1));
        return later ? later : value_given_to(index, lw_operand(expr, 0));
    }
    return expr->kind == LW_EXPR_ASSIGN && var_of(lw_operand(expr, 0)) == index ? lw_operand(expr, 1) : NULL;
}

static const lw_expr *start_of(const lw_stmt *init, const lw_var *index)
{
    LW_EACH(var, init->vars)
        if (*var == index)
            return index->init;
    return init->expr ? value_given_to(index, init->expr) : NULL;
}

static double step_of(const lw_expr *step, const lw_var *index)
{
    if (!step->operands.count || var_of(step->operands.items[0]) != index ||
        (step->op != LW_OP_ADD && step->op != LW_OP_SUB))
        return 0;
    double sign = step->op == LW_OP_ADD ? 1 : -1;
    if (step->kind == LW_EXPR_STEP)
        return sign;
    const lw_expr *amount = lw_skip_casts(step->operands.items[1]);
    return amount->kind == LW_EXPR_INT ? sign * (double)amount->integer : 0;
}

static bool read_header(const lw_stmt *stmt, header *found)
{
    const lw_expr *test = stmt->expr;
    if (!stmt->init || !stmt->step || !test || test->kind != LW_EXPR_BINARY || test->op < LW_OP_LT ||
        test->op > LW_OP_GE)
        return false;
    found->index = var_of(test->operands.items[0]);
    if (!found->index)
        return false;
    found->bound = test->operands.items[1];
    found->start = start_of(stmt->init, found->index);
    found->step = step_of(stmt->step, found->index);
    return found->start && found->step != 0;
}

bool lw_has_bound(const lw_loop *loop)
{
    header unused;
    return loop->trips || read_header(loop->stmt, &unused);
}

static bool starts_a_loop_within(const lw_loop *loop, const lw_var *index)
{
    LW_EACH(each, loop->children) {
        const lw_loop *inner = *each;
        const lw_expr *start = inner->stmt->init && inner->index && inner->index->var
                                   ? start_of(inner->stmt->init, inner->index->var)
                                   : NULL;
        if ((start && var_of(start) == index) || starts_a_loop_within(inner, index))
            return true;
    }
    return false;
}

bool lw_steps_by_given_tiles(lw_costs *costs, const lw_loop *loop)
{
    const lw_expr *step = loop->stmt->step;
    const lw_var *index =
        step && step->kind == LW_EXPR_ASSIGN && step->op == LW_OP_ADD ? var_of(lw_operand(step, 0)) : NULL;
    double side = 0;
    return index && starts_a_loop_within(loop, index) &&
           !lw_typical_value(costs, loop, lw_operand(step, 1), &side);
}

static bool trips_at(evaluation at, const lw_loop *loop, double *trips)
{
    header found;
    double start = 0, bound = 0;
    if (loop->trips) {
        if (!evaluate(at, loop->trips, trips))
            return false;
    } else if (read_header(loop->stmt, &found) && evaluate(at, found.start, &start) &&
               evaluate(at, found.bound, &bound)) {
        lw_op op = loop->stmt->expr->op;
        *trips = ceil((bound - start) / found.step) + (op == LW_OP_LE || op == LW_OP_GE);
    } else {
        return false;
    }
    *trips = fmax(*trips, 0);
    return true;
}

bool lw_trips_at(lw_costs *costs, const lw_loop *loop, const lw_moment *around, lw_guesses *guesses,
                 double *trips)
{
    int look_ups = 0;
    return trips_at((evaluation){costs, &look_ups, around, .guesses = guesses}, loop, trips);
}

/* Evaluates halfway through `loop`, which may be null, and through the loops around it. */
static bool evaluate_halfway(evaluation at, const lw_loop *loop, const lw_expr *expr, double *value)
{
    lw_path outwards = {0};
    for (; loop && outwards.depth < LW_DEEPEST_PATH; loop = loop->parent)
        outwards.loops[outwards.depth++] = loop;
    lw_moment moments[LW_DEEPEST_PATH];
    at.around = at.own = NULL;
    size_t met = at.guesses ? at.guesses->met.count : 0;
    for (size_t i = outwards.depth; i-- > 0;) {
        double trips = 0;
        bool is_known = trips_at(at, outwards.loops[i], &trips);
        moments[i] = (lw_moment){outwards.loops[i], is_known ? floor(trips / 2) : NAN, at.around};
        at.around = &moments[i];
    }
    if (at.guesses)
        at.guesses->met.count = met; /* the inputs of those loops are not the expression's */
    return evaluate(at, expr, value);
}

bool lw_typical_value(lw_costs *costs, const lw_loop *loop, const lw_expr *expr, double *value)
{
    int look_ups = 0;
    return evaluate_halfway((evaluation){costs, .look_ups = &look_ups}, loop->parent, expr, value);
}

bool lw_probed_value(lw_costs *costs, const lw_loop *loop, const lw_expr *expr, double counter, double *value)
{
    int look_ups = 0;
    lw_guesses guesses = {.probe = 1000};
    return evaluate(
        (evaluation){costs, &look_ups, .own = &(lw_moment){loop, counter, NULL}, .guesses = &guesses}, expr,
        value);
}

/* The largest argument that any caller passes, if all are known. */
static bool evaluate_parameter(evaluation at, const lw_var *parameter, double *value)
{
    const lw_vars *parameters = &parameter->function->parameters;
    size_t position = 0;
    while (position < parameters->count && parameters->items[position] != parameter)
        position++;
    bool open = false;
    const lw_call_sites *callers = lw_callers(at.costs->whole, parameter->function, &open);
    *value = -INFINITY;
    LW_EACH(site, *callers) {
        if (site->stmt && !lw_is_reachable(at.costs->whole, site->stmt->function) && !open)
            continue;
        double argument = 0;
        if (position + 1 >= site->call->operands.count ||
            !evaluate_halfway(at, at.is_exact ? NULL : lw_loop_around(at.costs, site->stmt),
                              site->call->operands.items[position + 1], &argument) ||
            (at.is_exact && isfinite(*value) && argument != *value))
            return false;
        *value = fmax(*value, argument);
    }
    return isfinite(*value) && !open;
}

/* Whether `var` is an index of the moment's loop; `*value` is then NAN if it is not known. */
static bool evaluate_index(evaluation at, const lw_moment *moment, const lw_var *var, double *value)
{
    at.around = moment->outer;
    at.own = moment;
    LW_EACH(scalar, moment->loop->scalars)
        if ((*scalar)->var == var && (*scalar)->role == LW_SCALAR_INDUCTION && (*scalar)->value) {
            if (!evaluate(at, (*scalar)->value, value))
                *value = NAN;
            return true;
        }
    header found;
    if (!read_header(moment->loop->stmt, &found) || found.index != var)
        return false;
    *value = evaluate(at, found.start, value) ? *value + found.step * moment->counter : NAN;
    return true;
}

static bool evaluate_definition(evaluation at, const lw_var *var, double *value)
{
    if (!var->id || !lw_is_automatic(var) || ++*at.look_ups > MOST_LOOK_UPS ||
        !lw_is_never_reassigned(at.costs->whole, var))
        return false;
    if (var->storage == LW_STORAGE_PARAMETER)
        return evaluate_parameter(at, var, value);
    return var->init && evaluate(at, var->init, value);
}

/* A zero is taken for what the member holds until it is set. */
static double only_value_of(lw_costs *costs, const lw_field *member)
{
    const lw_exprs *stored = lw_values_stored_in(costs, member);
    double only = NAN;
    for (size_t k = 0; stored && k < stored->count; k++) {
        int look_ups = 0;
        double value = 0;
        if (!evaluate((evaluation){costs, &look_ups, .is_exact = true}, stored->items[k], &value) ||
            (value != 0 && !isnan(only) && value != only))
            return NAN;
        only = value != 0 ? value : only;
    }
    return only;
}

static bool evaluate_member(lw_costs *costs, const lw_expr *place, double *value)
{
    if (place->kind != LW_EXPR_MEMBER)
        return false;
    double *known = g_hash_table_lookup(costs->members, place->field);
    if (!known) {
        known = LW_NEW(costs->arena, double);
        *known = NAN; /* which is also the answer for one that depends on itself */
        g_hash_table_insert(costs->members, (void *)place->field, known);
        *known = only_value_of(costs, place->field);
    }
    *value = *known;
    return !isnan(*known);
}

static double default_in(const lw_expr *init)
{
    init = lw_skip_casts(init);
    if (init->kind == LW_EXPR_CONDITIONAL)
        return fmax(default_in(init->operands.items[1]), default_in(init->operands.items[2]));
    return init->kind == LW_EXPR_INT ? (double)init->integer : 0;
}

const void *lw_input_at(const lw_expr *place)
{
    return place->kind == LW_EXPR_VAR ? (const void *)place->var : (const void *)place->field;
}

double lw_guess_of(const lw_costs *costs, const lw_expr *place)
{
    const double *given = g_hash_table_lookup(costs->given_inputs, lw_input_at(place));
    if (given)
        return *given;
    const double *assumed = g_hash_table_lookup(costs->assumed_inputs, lw_input_at(place));
    double by_default = place->kind == LW_EXPR_VAR && place->var->init ? default_in(place->var->init) : 0;
    bool is_small = !assumed || *assumed <= LARGEST_MINOR_INPUT;
    double value = is_small && by_default > 1 ? by_default : fmax(assumed ? *assumed : 0, by_default);
    return value > 1 ? value : 0;
}

static bool guess_input(evaluation at, const lw_expr *place, double *value)
{
    if (!at.guesses || (place->kind != LW_EXPR_VAR && place->kind != LW_EXPR_MEMBER))
        return false;
    /* The count of arguments decides between a default and an argument, and is no size. */
    if (place->kind == LW_EXPR_VAR && place->var->storage == LW_STORAGE_PARAMETER &&
        place->var->function == at.costs->program->main)
        return false;
    if (at.guesses->probe > 0) {
        LW_PUSH(at.costs->arena, at.guesses->met, place);
        *value = at.guesses->probe;
        return true;
    }
    at.guesses->is_guided |= g_hash_table_contains(at.costs->given_inputs, lw_input_at(place));
    *value = lw_guess_of(at.costs, place);
    return *value > 0;
}

static bool evaluate_load(evaluation at, const lw_expr *load, double *value)
{
    const lw_var *var = var_of(load);
    if (var && at.own && var == at.own->loop->counter) {
        *value = at.own->counter;
        return true;
    }
    for (const lw_moment *moment = at.around; var && moment; moment = moment->outer)
        if (evaluate_index(at, moment, var, value))
            return true;
    int64_t constant = 0;
    if (lw_is_integer(load->type) && lw_constant_value(at.costs->whole, load, &constant)) {
        *value = (double)constant;
        return true;
    }
    const lw_expr *place = lw_operand(load, 0);
    return (var && evaluate_definition(at, var, value)) || evaluate_member(at.costs, place, value) ||
           guess_input(at, place, value);
}

static bool evaluate_extreme(evaluation at, const lw_expr *call, double *value)
{
    const lw_function *callee = lw_direct_callee(call);
    bool is_least = callee && g_str_has_prefix(callee->name, "fmin");
    double a = 0, b = 0;
    if (!callee || !(is_least || g_str_has_prefix(callee->name, "fmax")) || call->operands.count != 3 ||
        !evaluate(at, lw_operand(call, 1), &a) || !evaluate(at, lw_operand(call, 2), &b))
        return false;
    *value = is_least ? fmin(a, b) : fmax(a, b);
    return true;
}

static double apply(lw_op op, double left, double right)
{
    switch (op) {
    case LW_OP_ADD:
        return left + right;
    case LW_OP_SUB:
        return left - right;
    case LW_OP_MUL:
        return left * right;
    case LW_OP_DIV:
        return right != 0 ? left / right : NAN;
    case LW_OP_MOD:
        return fmod(left, right);
    case LW_OP_SHL:
        return left * exp2(right);
    case LW_OP_SHR:
        return floor(left / exp2(right));
    case LW_OP_LT:
        return left < right;
    case LW_OP_LE:
        return left <= right;
    case LW_OP_GT:
        return left > right;
    case LW_OP_GE:
        return left >= right;
    case LW_OP_EQ:
        return left == right;
    case LW_OP_NE:
        return left != right;
    case LW_OP_AND:
        return left != 0 && right != 0;
    case LW_OP_OR:
        return left != 0 || right != 0;
    case LW_OP_NEGATE:
        return -left;
    case LW_OP_NOT:
        return left == 0;
    default:
        return NAN;
    }
}

static bool evaluate(evaluation at, const lw_expr *expr, double *value)
{
    const lw_expr *const *operands = expr->operands.items;
    double left = 0, right = 0;
    switch (expr->kind) {
    case LW_EXPR_INT:
        *value = (double)expr->integer;
        return true;
    case LW_EXPR_FLOAT:
        *value = expr->real;
        break;
    case LW_EXPR_LOAD:
        if (!evaluate_load(at, expr, value))
            return false;
        break;
    case LW_EXPR_CAST:
        if (!evaluate(at, operands[0], value))
            return false;
        break;
    case LW_EXPR_CONDITIONAL:
        return evaluate(at, operands[0], &left) && evaluate(at, operands[left != 0 ? 1 : 2], value);
    case LW_EXPR_UNARY:
    case LW_EXPR_BINARY:
        if (!evaluate(at, operands[0], &left) ||
            (expr->kind == LW_EXPR_BINARY && !evaluate(at, operands[1], &right)))
            return false;
        *value = apply(expr->op, left, right);
        break;
    case LW_EXPR_CALL:
        if (!evaluate_extreme(at, expr, value))
            return false;
        break;
    default:
        return false;
    }
    if (lw_is_integer(expr->type))
        *value = trunc(*value);
    return isfinite(*value);
}
