#include "ui/pictures/rehearsal.h"

#include "ir/print.h"
#include "ir/tree.h"
#include "ui/pictures/algebra.h"

#include <inttypes.h>

enum { MOST_STEPS = 20000, MOST_INNER_TRIPS = 5, DEEPEST_CALL = 6 };

/* A value is an expression in terms of what held before the loop, or null if it is not known. */
typedef struct {
    lw_rehearsal *rehearsal;
    lw_arena *arena;
    lw_rehearsed seen;
    GHashTable *values;  /* of each variable that the loop may change */
    GHashTable *locals;  /* the variables that come to life within the iteration */
    bool is_before_loop; /* an entry expression is being worked out */
    int doubts;          /* how many conditions around this point were not decided */
    const lw_stmt *jump; /* a break, continue or return that is under way */
    lw_stmts risked;     /* those that may have been taken */
    const lw_expr *result;
    int steps, calls, inner_loops;
    bool is_lost; /* nothing more can be said */
} actor;

static const lw_expr *value_of(actor *a, const lw_expr *expr);
static void perform(actor *a, const lw_stmt *stmt);

/* ---- Variables ---- */

static void set(actor *a, const lw_var *var, const lw_expr *value)
{
    g_hash_table_insert(a->values, (void *)var, var->address_taken ? NULL : (void *)value);
}

static void declare(actor *a, const lw_var *var, const lw_expr *value)
{
    g_hash_table_add(a->locals, (void *)var);
    set(a, var, lw_is_scalar(var->type) ? value : NULL);
}

static const lw_var *variable_set_by(const lw_expr *expr)
{
    bool sets = expr && (expr->kind == LW_EXPR_ASSIGN || expr->kind == LW_EXPR_STEP);
    return sets && expr->operands.items[0]->kind == LW_EXPR_VAR ? expr->operands.items[0]->var : NULL;
}

static bool may_enter_program(const lw_expr *expr)
{
    return expr->kind == LW_EXPR_CALL && (!lw_direct_callee(expr) || lw_direct_callee(expr)->body);
}

static bool forget_effect(const lw_expr *expr, void *data)
{
    actor *a = data;
    if (variable_set_by(expr))
        set(a, variable_set_by(expr), NULL);
    if (may_enter_program(expr))
        LW_EACH(scalar, a->rehearsal->loop->scalars)
            if ((*scalar)->var && !lw_is_automatic((*scalar)->var))
                set(a, (*scalar)->var, NULL);
    return true;
}

/* Drops the values that the code may change. */
static void forget_stmt(actor *a, const lw_stmt *stmt)
{
    lw_walk_stmt(stmt, &(lw_visitor){.expr = forget_effect, .data = a});
}

static void forget_expr(actor *a, const lw_expr *expr)
{
    lw_walk_expr(expr, &(lw_visitor){.expr = forget_effect, .data = a});
}

/* ---- Places ---- */

static bool is_watched(const actor *a, const lw_expr *expr)
{
    LW_EACH(each, a->rehearsal->watched)
        if (*each == expr)
            return true;
    return false;
}

static void note(actor *a, const lw_expr *expr, const lw_expr *value, bool is_write)
{
    if (!a->is_before_loop && !a->is_lost && is_watched(a, expr))
        LW_PUSH(a->arena, a->seen.sightings,
                (lw_sighting){expr, value, is_write, !a->doubts && !a->risked.count, a->inner_loops > 0});
}

static const lw_expr *with_operands_worked_out(actor *a, const lw_expr *expr)
{
    lw_exprs operands = {0};
    LW_EACH(operand, expr->operands)
        LW_PUSH(a->arena, operands, value_of(a, *operand));
    return lw_rebuilt(a->arena, a->rehearsal->whole, expr, operands);
}

/* Whether the place holds all through the loop what it held before. */
static bool is_fixed(const actor *a, const lw_expr *place)
{
    const lw_loop *loop = a->rehearsal->loop;
    if (place->kind == LW_EXPR_VAR) {
        LW_EACH(array, loop->arrays)
            if ((*array)->is_storage && (*array)->root == place->var && (*array)->is_written)
                return false;
        return true;
    }
    bool is_listed = false;
    LW_EACH(access, loop->accesses) {
        if (access->place == place && access->array->is_written && !access->is_invariant)
            return false;
        is_listed |= access->place == place;
    }
    return is_listed;
}

static bool is_changed_by_loop(const actor *a, const lw_expr *place)
{
    LW_EACH(scalar, a->rehearsal->loop->scalars)
        if (place->kind == LW_EXPR_VAR && (*scalar)->var == place->var)
            return true;
    return false;
}

/* Something that may change a variable, or let control in from elsewhere. */
typedef struct {
    const lw_var *var;
    bool is_found;
} disturbance;

static bool note_label(const lw_stmt *stmt, void *data)
{
    lw_stmt_kind kind = stmt->kind;
    ((disturbance *)data)->is_found |=
        kind == LW_STMT_LABEL || kind == LW_STMT_CASE || kind == LW_STMT_DEFAULT || kind == LW_STMT_OPAQUE;
    return true;
}

static bool note_change(const lw_expr *expr, void *data)
{
    disturbance *d = data;
    d->is_found |= variable_set_by(expr) == d->var;
    return true;
}

/* The number that the statements just before the loop give a variable; or null. */
static const lw_expr *starting_value(const actor *a, const lw_var *var)
{
    const lw_stmt *loop = a->rehearsal->loop->stmt;
    const lw_expr *given = NULL;
    if (!lw_is_automatic(var) || var->address_taken)
        return NULL;
    for (size_t i = 0; loop->parent->kind == LW_STMT_BLOCK && loop->parent->children.items[i] != loop; i++) {
        const lw_stmt *stmt = loop->parent->children.items[i];
        disturbance d = {.var = var};
        lw_walk_stmt(stmt, &(lw_visitor){note_label, note_change, &d});
        if (d.is_found)
            given = NULL;
        if (stmt->kind == LW_STMT_EXPR && variable_set_by(stmt->expr) == var && stmt->expr->op == LW_OP_NONE)
            given = stmt->expr->operands.items[1];
        else if (stmt == var->declaration && !d.is_found)
            given = var->init;
    }
    int64_t value = 0;
    bool is_known = given && lw_constant_value(a->rehearsal->whole, given, &value);
    return is_known ? lw_number_of_type(a->arena, var->type, value) : NULL;
}

/* Beside an iteration, the name of a variable that the loop changes would not be read as its starting value.
 */
static const lw_expr *earlier_value(actor *a, const lw_expr *place)
{
    const lw_expr *load = lw_make_load(a->arena, place);
    int64_t value = 0;
    if (lw_constant_value(a->rehearsal->whole, load, &value))
        return lw_number_of_type(a->arena, place->type, value);
    if (is_changed_by_loop(a, place))
        return starting_value(a, place->var);
    if (!lw_is_integer(place->type) || !a->rehearsal->supposed.count)
        return load;
    const char *name = lw_expr_text(a->arena, place);
    LW_EACH(supposed, a->rehearsal->supposed)
        if (g_str_equal(supposed->name, name)) {
            supposed->is_used = true;
            return lw_number_of_type(a->arena, place->type, supposed->value);
        }
    return load;
}

static const lw_expr *fetch(actor *a, const lw_expr *place, const lw_expr *element)
{
    note(a, place, element, false);
    void *value = NULL;
    bool is_followed =
        place->kind == LW_EXPR_VAR && (!a->is_before_loop || place->var == a->rehearsal->loop->counter);
    if (is_followed && g_hash_table_lookup_extended(a->values, place->var, NULL, &value))
        return value;
    return element && (a->is_before_loop || is_fixed(a, place)) ? earlier_value(a, element) : NULL;
}

/* `old op operand`, worked out in one type and stored in another. */
static const lw_expr *combined(actor *a, const lw_expr *update, const lw_expr *old, const lw_expr *operand)
{
    const lw_type *stored = update->operands.items[0]->type;
    const lw_type *type = update->kind == LW_EXPR_ASSIGN ? update->operand_type : stored;
    if (!old || !operand || !(lw_is_integer(type) || type->kind == LW_TYPE_POINTER))
        return NULL;
    const lw_expr *result = lw_make_binary(a->arena, update->op, lw_make_cast(a->arena, type, old), operand);
    result = lw_rebuilt(a->arena, a->rehearsal->whole, result, result->operands);
    if (!result)
        return NULL;
    const lw_expr *cast = lw_make_expr(a->arena, LW_EXPR_CAST, stored, result, NULL);
    return lw_rebuilt(a->arena, a->rehearsal->whole, cast, cast->operands);
}

static const lw_expr *store(actor *a, const lw_expr *update)
{
    const lw_expr *place = update->operands.items[0], *old = NULL;
    const lw_expr *value =
        update->kind == LW_EXPR_STEP ? lw_make_long(a->arena, 1) : value_of(a, update->operands.items[1]);
    const lw_expr *element = value_of(a, place);
    if (update->op != LW_OP_NONE) {
        old = fetch(a, place, element);
        value = combined(a, update, old, value);
    }
    note(a, place, element, true);
    if (place->kind == LW_EXPR_VAR)
        set(a, place->var, lw_is_scalar(place->type) ? value : NULL);
    return update->is_postfix ? old : value;
}

/* ---- Expressions ---- */

static const lw_expr *perhaps(actor *a, const lw_expr *expr)
{
    a->doubts++;
    const lw_expr *value = value_of(a, expr);
    a->doubts--;
    forget_expr(a, expr);
    return value;
}

/* ?:, && and ||, which may skip an operand. */
static const lw_expr *choose(actor *a, const lw_expr *expr)
{
    const lw_expr *test = value_of(a, expr->operands.items[0]);
    int64_t truth = 0;
    bool is_decided = lw_is_number(test, &truth);
    if (is_decided && expr->kind == LW_EXPR_CONDITIONAL)
        return value_of(a, expr->operands.items[truth ? 1 : 2]);
    if (is_decided && (truth != 0) == (expr->op == LW_OP_OR))
        return lw_number_of_type(a->arena, expr->type, truth != 0);
    lw_exprs operands = {0};
    LW_PUSH(a->arena, operands, test);
    for (size_t i = 1; i < expr->operands.count; i++)
        LW_PUSH(a->arena, operands, (is_decided ? value_of : perhaps)(a, expr->operands.items[i]));
    return lw_rebuilt(a->arena, a->rehearsal->whole, expr, operands);
}

/* Ends the jumps that land at `target`, which is null for a return. Returns whether one may have been taken.
 */
static bool land(actor *a, lw_stmt_kind kind, const lw_stmt *target, size_t first_risk)
{
    size_t kept = first_risk, count = a->risked.count;
    for (size_t i = first_risk; i < count; i++)
        if (a->risked.items[i]->kind != kind || (target && a->risked.items[i]->target != target))
            a->risked.items[kept++] = a->risked.items[i];
    a->risked.count = kept;
    if (a->jump && a->jump->kind == kind)
        a->jump = NULL;
    return kept < count;
}

static const lw_expr *call(actor *a, const lw_expr *expr)
{
    if (!may_enter_program(expr))
        return with_operands_worked_out(a, expr);
    const lw_function *callee = lw_direct_callee(expr);
    if (!callee || callee->parameters.count + 1 != expr->operands.count || a->calls == DEEPEST_CALL ||
        lw_is_recursive(a->rehearsal->whole, callee)) {
        a->is_lost = true;
        return NULL;
    }
    lw_exprs arguments = {0};
    for (size_t i = 1; i < expr->operands.count; i++)
        LW_PUSH(a->arena, arguments, value_of(a, expr->operands.items[i]));
    for (size_t i = 0; i < arguments.count; i++)
        declare(a, callee->parameters.items[i], arguments.items[i]);
    size_t first_risk = a->risked.count;
    a->calls++;
    perform(a, callee->body);
    a->calls--;
    const lw_expr *result = a->jump ? a->result : NULL;
    if (!land(a, LW_STMT_RETURN, NULL, first_risk))
        return result;
    forget_stmt(a, callee->body);
    return NULL;
}

static const lw_expr *work_out(actor *a, const lw_expr *expr)
{
    switch (expr->kind) {
    case LW_EXPR_INT:
        return lw_number_of_type(a->arena, expr->type, expr->integer);
    case LW_EXPR_FLOAT:
    case LW_EXPR_FUNCTION:
    case LW_EXPR_STRING:
        return expr;
    case LW_EXPR_VAR:
        return g_hash_table_contains(a->locals, expr->var) ? NULL : expr;
    case LW_EXPR_LOAD:
        return fetch(a, expr->operands.items[0], value_of(a, expr->operands.items[0]));
    case LW_EXPR_ASSIGN:
    case LW_EXPR_STEP:
        return store(a, expr);
    case LW_EXPR_CONDITIONAL:
        return choose(a, expr);
    case LW_EXPR_CALL:
        return call(a, expr);
    case LW_EXPR_BINARY:
        return expr->op == LW_OP_AND || expr->op == LW_OP_OR ? choose(a, expr)
                                                             : with_operands_worked_out(a, expr);
    case LW_EXPR_STATEMENTS:
    case LW_EXPR_OPAQUE:
        a->is_lost = true;
        return NULL;
    case LW_EXPR_LITERAL:
    case LW_EXPR_INIT:
    case LW_EXPR_SIZEOF:
        forget_expr(a, expr);
        return NULL;
    default:
        return with_operands_worked_out(a, expr);
    }
}

/* Of a place, this is the element that it denotes. */
static const lw_expr *value_of(actor *a, const lw_expr *expr)
{
    a->is_lost |= ++a->steps > MOST_STEPS;
    if (!expr || a->is_lost)
        return NULL;
    const lw_expr *value = work_out(a, expr);
    if (!lw_is_place(expr))
        note(a, expr, value, false);
    return value;
}

/* ---- Statements ---- */

static void risk_jump(actor *a)
{
    if (a->jump)
        LW_PUSH(a->arena, a->risked, a->jump);
    a->jump = NULL;
}

static void perform_perhaps(actor *a, const lw_stmt *stmt)
{
    a->doubts++;
    perform(a, stmt);
    a->doubts--;
    risk_jump(a);
    forget_stmt(a, stmt);
}

static void branch(actor *a, const lw_stmt *stmt)
{
    int64_t truth = 0;
    if (lw_is_number(value_of(a, stmt->expr), &truth)) {
        perform(a, truth ? stmt->body : stmt->otherwise);
        return;
    }
    perform_perhaps(a, stmt->body);
    perform_perhaps(a, stmt->otherwise);
}

static void unroll(actor *a, const lw_stmt *loop)
{
    size_t first_risk = a->risked.count;
    for (int trip = 0; trip < MOST_INNER_TRIPS && !a->jump && !a->is_lost; trip++) {
        int64_t truth = 1;
        bool is_tested = loop->expr && (trip > 0 || loop->kind != LW_STMT_DO);
        if ((is_tested && !lw_is_number(value_of(a, loop->expr), &truth)) || !truth)
            return;
        perform(a, loop->body);
        if (land(a, LW_STMT_CONTINUE, loop, first_risk))
            forget_stmt(a, loop->body);
        if (!a->jump)
            value_of(a, loop->step);
    }
}

/* One pass that stands for them all. */
static void summarise(actor *a, const lw_stmt *loop)
{
    size_t first_risk = a->risked.count;
    const lw_var *index = variable_set_by(loop->step);
    forget_stmt(a, loop);
    if (index && lw_is_integer(index->type))
        set(a, index,
            lw_make_load(a->arena, lw_make_place(a->arena, lw_make_var(a->arena, index->name, index->type))));
    perform(a, loop->body);
    risk_jump(a);
    land(a, LW_STMT_CONTINUE, loop, first_risk);
}

typedef struct {
    actor *a;
    bool has_interest;
} survey;

static bool survey_expr(const lw_expr *expr, void *data)
{
    survey *s = data;
    s->has_interest |= is_watched(s->a, expr) || may_enter_program(expr);
    return true;
}

static bool survey_stmt(const lw_stmt *stmt, void *data)
{
    survey *s = data;
    s->a->is_lost |= stmt->kind == LW_STMT_GOTO;
    if (stmt->kind == LW_STMT_RETURN)
        LW_PUSH(s->a->arena, s->a->risked, stmt);
    return true;
}

/* Only the first iterations are followed, so a later one may take any return that is in the loop. */
static void repeat(actor *a, const lw_stmt *loop)
{
    size_t first_risk = a->risked.count;
    survey s = {.a = a};
    perform(a, loop->init);
    lw_walk_stmt(loop, &(lw_visitor){survey_stmt, survey_expr, &s});
    a->inner_loops++;
    if (s.has_interest)
        (a->rehearsal->unrolls ? unroll : summarise)(a, loop);
    a->inner_loops--;
    land(a, LW_STMT_BREAK, loop, first_risk);
    forget_stmt(a, loop);
}

static void perform(actor *a, const lw_stmt *stmt)
{
    if (!stmt || a->jump || a->is_lost || stmt->kind == LW_STMT_EMPTY)
        return;
    if (lw_is_loop(stmt)) {
        repeat(a, stmt);
    } else if (stmt->kind == LW_STMT_EXPR) {
        value_of(a, stmt->expr);
    } else if (stmt->kind == LW_STMT_DECLARE) {
        LW_EACH(var, stmt->vars)
            if (lw_is_automatic(*var))
                declare(a, *var, value_of(a, (*var)->init));
    } else if (stmt->kind == LW_STMT_BLOCK) {
        LW_EACH(child, stmt->children)
            perform(a, *child);
    } else if (stmt->kind == LW_STMT_IF) {
        branch(a, stmt);
    } else if (stmt->kind == LW_STMT_BREAK || stmt->kind == LW_STMT_CONTINUE ||
               stmt->kind == LW_STMT_RETURN) {
        a->result = value_of(a, stmt->expr);
        a->jump = stmt;
    } else {
        a->is_lost = true;
    }
}

/* ---- The iteration ---- */

static bool begin_iteration(actor *a, int64_t iteration)
{
    const lw_loop *loop = a->rehearsal->loop;
    int64_t number = 0;
    set(a, loop->counter, lw_make_long(a->arena, iteration));
    if (lw_is_number(value_of(a, loop->trips), &number) && iteration >= number)
        return false;
    a->seen.label = lw_format(a->arena, "iteration %" PRId64, iteration + 1);
    LW_EACH(each, loop->scalars) {
        const lw_scalar *scalar = *each;
        const lw_expr *value = scalar->role == LW_SCALAR_INDUCTION ? value_of(a, scalar->value) : NULL;
        if (scalar->var)
            set(a, scalar->var, value);
        if (scalar == loop->index && value) {
            a->seen.label = lw_format(a->arena, "%s = %s", scalar->name, lw_expr_text(a->arena, value));
            a->seen.has_number = lw_is_number(value, &number);
        }
    }
    return true;
}

lw_rehearsed lw_rehearse(lw_rehearsal *rehearsal, int64_t iteration)
{
    lw_arena *arena = rehearsal->arena;
    const lw_stmt *stmt = rehearsal->loop->stmt;
    actor a = {rehearsal, arena, .values = lw_pointer_map(arena), .locals = lw_pointer_map(arena),
               .is_before_loop = true};
    if (!begin_iteration(&a, iteration))
        return a.seen;
    a.is_before_loop = false;
    if (stmt->kind != LW_STMT_DO)
        value_of(&a, stmt->expr);
    perform(&a, stmt->body);
    return a.seen;
}
