#include "advisors/residency/addresses.h"

#include "ir/print.h"

#include <inttypes.h>
#include <string.h>

enum {
    MOST_NODES = 48, /* of an address; a longer one would not be worth reading */
    SMALL_VAR = 256, /* bytes; such a variable is moved whole */
    SUM_PRECEDENCE = 12,
};

/* An expression, and where it was evaluated. */
typedef struct {
    const lw_expr *expr;
    const lw_frame *frame;
    size_t depth; /* the loops that were open */
} term;

/* One attempt to restate a term. */
typedef struct {
    lw_viewpoint *view;
    int nodes;
    size_t guard;               /* how many loops must run for the result to be safe */
    const lw_host_loop *ranged; /* whose index was replaced by its first value */
} attempt;

static term part(term whole, size_t index)
{
    whole.expr = whole.expr->operands.items[index];
    return whole;
}

static term here(const lw_viewpoint *view, const lw_expr *expr)
{
    return (term){expr, view->frame, view->loops.count};
}

/* ---- What stays the same ---- */

static bool note_changed_place(const lw_expr *expr, void *data)
{
    bool assigns = expr->kind == LW_EXPR_ASSIGN || expr->kind == LW_EXPR_STEP;
    const lw_var *var = assigns ? lw_named_var(expr->operands.items[0]) : NULL;
    if (var)
        g_hash_table_add(data, (void *)var);
    return true;
}

static bool note_declared(const lw_stmt *stmt, void *data)
{
    LW_EACH(var, stmt->vars)
        g_hash_table_add(data, (void *)*var);
    if (stmt->kind == LW_STMT_DECLARE)
        g_hash_table_add(data, (void *)stmt);
    return true;
}

void lw_start_viewpoint(lw_viewpoint *view, lw_keeper *keeper, lw_stretch stretch)
{
    *view = (lw_viewpoint){.keeper = keeper, .function = stretch.stmt->function, .is_sure = true};
    view->changing = lw_pointer_map(keeper->scratch);
    view->frame = lw_new_frame(view, view->function);
    lw_visitor visitor = {note_declared, note_changed_place, view->changing};
    if (stretch.expr) {
        view->effects = lw_effects_of_expr(keeper->facts, stretch.expr);
        lw_walk_expr(stretch.expr, &visitor);
    } else {
        view->effects = lw_effects_of_stmt(keeper->facts, stretch.stmt);
        lw_walk_stmt(stretch.stmt, &visitor);
    }
}

lw_frame *lw_new_frame(lw_viewpoint *view, const lw_function *function)
{
    lw_frame *frame = LW_NEW(view->keeper->scratch, lw_frame);
    *frame = (lw_frame){view->frame, function, lw_pointer_map(view->keeper->scratch)};
    return frame;
}

void lw_bind(lw_viewpoint *view, const lw_frame *frame, const lw_var *var, const lw_expr *value)
{
    if (!lw_is_scalar(var->type) || !lw_is_automatic(var) ||
        !lw_is_never_reassigned(view->keeper->facts, var))
        return;
    term *binding = LW_NEW(view->keeper->scratch, term);
    *binding = here(view, value);
    g_hash_table_insert(frame->bindings, (void *)var, binding);
}

static const term *binding_of(term load)
{
    const lw_expr *place = load.expr->operands.items[0];
    return place->kind == LW_EXPR_VAR ? g_hash_table_lookup(load.frame->bindings, place->var) : NULL;
}

static bool is_steady(const lw_viewpoint *view, const lw_expr *place)
{
    const lw_objects *objects = lw_objects_at(view->keeper->facts, place);
    const lw_var *var = lw_named_var(place);
    if (place->type->is_volatile || (var && g_hash_table_contains(view->changing, var)))
        return false;
    LW_EACH(object, *objects)
        if (!(*object)->is_hypothetical && lw_objects_may_include(view->effects->writes, *object))
            return false;
    return lw_classes_at_risk(view->keeper, objects, false, LW_ANY_TRAFFIC) == 0;
}

/* ---- Restating ---- */

static const lw_expr *restate_value(attempt *a, term t, bool is_linear);

static const lw_expr *rebuilt(const attempt *a, const lw_expr *model, const lw_expr *first,
                              const lw_expr *second)
{
    if (!first || (!second && model->operands.count > 1))
        return NULL;
    lw_expr *expr = lw_make_expr(a->view->keeper->scratch, model->kind, model->type, first, second);
    expr->op = model->op;
    expr->is_implicit = model->is_implicit;
    if (model->kind == LW_EXPR_MEMBER)
        expr->field = model->field;
    return expr;
}

/* A macro's or an enumerator's name may not be in scope, so a number is written out, with its type. */
static const lw_expr *make_number(const attempt *a, int64_t value, const lw_type *type)
{
    lw_arena *arena = a->view->keeper->scratch;
    if (value < -INT32_MAX || (value < 0 && !type->is_signed))
        return NULL;
    lw_expr *expr = lw_make_expr(arena, LW_EXPR_INT, type, NULL, NULL);
    expr->integer = value;
    expr->text = lw_format(arena, value < 0 ? "(%" PRId64 "%s%s)" : "%" PRId64 "%s%s", value,
                           !type->is_signed && type->size >= 4 ? "U" : "", type->size == 8 ? "L" : "");
    return expr;
}

static bool is_number(const lw_expr *expr, int64_t value)
{
    while (expr->kind == LW_EXPR_CAST && expr->type->kind == LW_TYPE_INT && expr->type->size >= 4)
        expr = expr->operands.items[0];
    return expr->kind == LW_EXPR_INT && expr->integer == value;
}

/* Putting a loop's first value in for its index leaves sums such as `k + 0` and `1 - 1`. */
static const lw_expr *tidied(const attempt *a, const lw_expr *sum)
{
    if (!sum || (sum->op != LW_OP_ADD && sum->op != LW_OP_SUB) || !lw_same_type(sum->type, &lw_type_int))
        return sum;
    const lw_expr *left = sum->operands.items[0], *right = sum->operands.items[1];
    int64_t value = 0;
    if (left->kind == LW_EXPR_INT && right->kind == LW_EXPR_INT &&
        lw_constant_value(a->view->keeper->facts, sum, &value))
        return make_number(a, value, sum->type);
    if (is_number(right, 0))
        return left;
    return sum->op == LW_OP_ADD && is_number(left, 0) ? right : sum;
}

static bool can_be_written(const lw_viewpoint *view, const char *name)
{
    return name && *name && !g_hash_table_contains(view->keeper->macro_names, name);
}

/* Whether the types that a called function knows are complete in the stretch too, and of the same sizes. */
static bool shares_types(const lw_viewpoint *view, const lw_frame *frame)
{
    lw_range callee = frame->function->origin.range, caller = view->function->origin.range;
    return !frame->caller || (frame->function->unit == view->function->unit &&
                              (callee.file == caller.file ? callee.begin < caller.begin
                                                          : caller.file == view->function->unit->file));
}

static const lw_expr *restate_place(attempt *a, term t)
{
    const lw_expr *place = t.expr;
    if (++a->nodes > MOST_NODES || (t.frame->caller && place->type->size < 0))
        return NULL;
    switch (place->kind) {
    case LW_EXPR_VAR: {
        const lw_var *var = place->var;
        bool is_declared_within =
            var->declaration && g_hash_table_contains(a->view->changing, var->declaration);
        return !t.frame->caller && !is_declared_within && can_be_written(a->view, var->name) ? place : NULL;
    }
    case LW_EXPR_DEREF: {
        const lw_expr *pointer = restate_value(a, part(t, 0), false);
        if (pointer && pointer->kind == LW_EXPR_ADDRESS)
            return pointer->operands.items[0];
        return rebuilt(a, place, pointer, NULL);
    }
    case LW_EXPR_INDEX:
        if (place->type->kind == LW_TYPE_RECORD && !shares_types(a->view, t.frame))
            return NULL;
        return rebuilt(a, place, restate_value(a, part(t, 0), false), restate_value(a, part(t, 1), false));
    case LW_EXPR_MEMBER:
        if (!can_be_written(a->view, place->field->name) || !shares_types(a->view, t.frame))
            return NULL;
        return rebuilt(a, place, restate_place(a, part(t, 0)), NULL);
    default:
        return NULL;
    }
}

/* The pointer that a restated place such as p->a.b goes through, as text; else null. */
static const char *pointer_behind(const lw_viewpoint *view, const lw_expr *place)
{
    while (place->kind == LW_EXPR_MEMBER)
        place = place->operands.items[0];
    return place->kind == LW_EXPR_DEREF ? lw_expr_text(view->keeper->scratch, place->operands.items[0])
                                        : NULL;
}

static bool is_known_valid(const lw_viewpoint *view, const char *pointer)
{
    LW_EACH(valid, view->valid)
        if (pointer && strcmp(*valid, pointer) == 0)
            return true;
    return false;
}

/* For something that may trap, and that the original evaluates on its way to the access. */
static bool dare(attempt *a)
{
    a->guard = MAX(a->guard, a->view->loops.count);
    return a->view->is_sure;
}

/* A value that takes the place of a variable, with the conversion that its assignment made. */
static const lw_expr *substitute(const attempt *a, const lw_expr *value, const lw_type *type)
{
    if (!value)
        return NULL;
    while (value->kind == LW_EXPR_CAST && value->is_implicit)
        value = value->operands.items[0];
    if (value->kind == LW_EXPR_INT && value->integer >= 0 && value->integer <= INT32_MAX &&
        type->kind == LW_TYPE_INT && type->size >= 4)
        return make_number(a, value->integer, type);
    if (lw_is_integer(type) && lw_is_integer(value->type) && !lw_same_type(value->type, type))
        return lw_make_expr(a->view->keeper->scratch, LW_EXPR_CAST, type, value, NULL);
    return lw_same_type(value->type, type) ? value : NULL;
}

static const lw_expr *restate_load(attempt *a, term t, bool is_linear)
{
    const lw_expr *place = t.expr->operands.items[0];
    for (size_t i = 0; i < t.depth && place->kind == LW_EXPR_VAR; i++) {
        const lw_host_loop *loop = &a->view->loops.items[i];
        if (loop->index == place->var && loop->frame == t.frame) {
            if (!is_linear || a->ranged)
                return NULL;
            a->ranged = loop;
            a->guard = MAX(a->guard, loop->guard);
            return loop->first;
        }
    }
    const term *binding = binding_of(t);
    if (binding)
        return substitute(a, restate_value(a, *binding, is_linear), place->type);
    const lw_expr *restated = is_steady(a->view, place) ? restate_place(a, part(t, 0)) : NULL;
    if (restated && !lw_named_var(restated) && !is_known_valid(a->view, pointer_behind(a->view, restated)) &&
        !dare(a))
        return NULL;
    return rebuilt(a, t.expr, restated, NULL);
}

static const lw_expr *restate_binary(attempt *a, term t, bool is_linear)
{
    const lw_expr *expr = t.expr, *right = lw_skip_casts(expr->operands.items[1]);
    bool divides = expr->op == LW_OP_DIV || expr->op == LW_OP_MOD;
    bool is_scaled = expr->type->kind == LW_TYPE_POINTER && t.frame->caller &&
                     (expr->type->target->size < 0 || expr->type->target->kind == LW_TYPE_RECORD);
    if (expr->op == LW_OP_AND || expr->op == LW_OP_OR || expr->op == LW_OP_COMMA || is_scaled ||
        (divides && !(right->kind == LW_EXPR_INT && right->integer > 0) && !dare(a)))
        return NULL;
    is_linear &= expr->op == LW_OP_ADD || expr->op == LW_OP_SUB;
    const lw_expr *first = restate_value(a, part(t, 0), is_linear);
    return rebuilt(a, expr, first, restate_value(a, part(t, 1), is_linear && expr->op == LW_OP_ADD));
}

static const lw_expr *restate_cast(attempt *a, term t, bool is_linear)
{
    const lw_type *to = t.expr->type, *from = t.expr->operands.items[0]->type;
    if (to->kind == LW_TYPE_POINTER)
        return lw_same_type(to, from) && to->target->size >= 0 ? restate_value(a, part(t, 0), false) : NULL;
    if (!lw_is_integer(from))
        return NULL;
    return rebuilt(a, t.expr, restate_value(a, part(t, 0), is_linear && to->size >= from->size), NULL);
}

/* With `is_linear`, the value may be some loop's index plus what does not change. */
static const lw_expr *restate_value(attempt *a, term t, bool is_linear)
{
    const lw_expr *expr = t.expr;
    if (++a->nodes > MOST_NODES || expr->type->size > 8 ||
        !(lw_is_integer(expr->type) || expr->type->kind == LW_TYPE_POINTER))
        return NULL;
    switch (expr->kind) {
    case LW_EXPR_INT:
        return make_number(a, expr->integer, expr->type);
    case LW_EXPR_LOAD:
        return restate_load(a, t, is_linear);
    case LW_EXPR_ADDRESS:
    case LW_EXPR_DECAY:
        return rebuilt(a, expr, restate_place(a, part(t, 0)), NULL);
    case LW_EXPR_CAST:
        return restate_cast(a, t, is_linear);
    case LW_EXPR_UNARY:
        return rebuilt(a, expr, restate_value(a, part(t, 0), false), NULL);
    case LW_EXPR_BINARY:
        return tidied(a, restate_binary(a, t, is_linear));
    default:
        return NULL;
    }
}

void lw_note_access(lw_viewpoint *view, const lw_expr *place)
{
    if (!view->is_sure || view->loops.count > 0 || place->kind != LW_EXPR_MEMBER)
        return;
    attempt a = {.view = view};
    const lw_expr *restated = restate_place(&a, here(view, place));
    const char *pointer = restated ? pointer_behind(view, restated) : NULL;
    if (pointer && !is_known_valid(view, pointer))
        LW_PUSH(view->keeper->scratch, view->valid, pointer);
}

/* ---- Loops ---- */

/* The variable that the step adds one to, or null. */
static const lw_var *stepped_var(const lw_expr *step)
{
    bool adds_one = step && step->op == LW_OP_ADD &&
                    (step->kind == LW_EXPR_STEP ||
                     (step->kind == LW_EXPR_ASSIGN && is_number(step->operands.items[1], 1)));
    const lw_expr *place = adds_one ? step->operands.items[0] : NULL;
    return place && place->kind == LW_EXPR_VAR ? place->var : NULL;
}

static const lw_expr *initial_value(const lw_stmt *init, const lw_var *var)
{
    if (init && init->kind == LW_STMT_DECLARE && init->vars.count == 1 && init->vars.items[0] == var)
        return var->init;
    const lw_expr *expr = init && init->kind == LW_STMT_EXPR ? init->expr : NULL;
    bool sets_it = expr && expr->kind == LW_EXPR_ASSIGN && expr->op == LW_OP_NONE &&
                   expr->operands.items[0]->kind == LW_EXPR_VAR && expr->operands.items[0]->var == var;
    return sets_it ? expr->operands.items[1] : NULL;
}

static bool is_upper_bound(const lw_expr *test, const lw_var *var)
{
    if (!test || test->kind != LW_EXPR_BINARY || (test->op != LW_OP_LT && test->op != LW_OP_LE))
        return false;
    const lw_expr *left = test->operands.items[0];
    left = left->kind == LW_EXPR_CAST && left->is_implicit ? left->operands.items[0] : left;
    return left->kind == LW_EXPR_LOAD && left->operands.items[0]->kind == LW_EXPR_VAR &&
           left->operands.items[0]->var == var;
}

static bool body_may_change(const lw_viewpoint *view, const lw_stmt *body, const lw_var *var)
{
    lw_program_facts *facts = view->keeper->facts;
    g_autoptr(GHashTable) changed = g_hash_table_new(NULL, NULL);
    lw_walk_stmt(body, &(lw_visitor){note_declared, note_changed_place, changed});
    return g_hash_table_contains(changed, var) ||
           lw_objects_may_include(lw_effects_of_stmt(facts, body)->writes, lw_object_of_var(facts, var));
}

/* An integer as an operand of a subtraction that must not wrap. */
static const char *wide_text(lw_arena *arena, const lw_expr *value, bool is_subtracted)
{
    while (value->kind == LW_EXPR_CAST && value->is_implicit)
        value = value->operands.items[0];
    if (!value->type->is_signed && value->type->size == 4)
        value = lw_make_expr(arena, LW_EXPR_CAST, &lw_type_long, value, NULL);
    bool is_loose = lw_precedence(value) < SUM_PRECEDENCE + is_subtracted;
    return lw_format(arena, is_loose ? "(%s)" : "%s", lw_expr_text(arena, value));
}

lw_host_loop lw_count_host_loop(lw_viewpoint *view, const lw_stmt *loop)
{
    lw_arena *arena = view->keeper->scratch;
    const lw_var *index = stepped_var(loop->step);
    const lw_expr *start = index ? initial_value(loop->init, index) : NULL;
    if (!start || !lw_is_integer(index->type) || index->type->size < 4 || index->type->is_volatile ||
        !is_upper_bound(loop->expr, index) || body_may_change(view, loop->body, index))
        return (lw_host_loop){0};
    attempt a = {.view = view};
    const lw_expr *first = substitute(&a, restate_value(&a, here(view, start), false), index->type);
    const lw_expr *bound = restate_value(&a, here(view, loop->expr->operands.items[1]), false);
    if (!first || !bound)
        return (lw_host_loop){0};
    const char *trips = wide_text(arena, bound, false);
    bool is_inclusive = loop->expr->op == LW_OP_LE;
    if (!is_number(first, is_inclusive))
        trips =
            lw_format(arena, "%s - %s%s", trips, wide_text(arena, first, true), is_inclusive ? " + 1" : "");
    if (strchr(trips, ' '))
        trips = lw_format(arena, "(%s)", trips);
    const char *test = lw_expr_text(arena, lw_make_binary(arena, loop->expr->op, first, bound));
    return (lw_host_loop){view->frame, index, first, test, trips, a.guard};
}

/* ---- Hooks ---- */

/* Sets `*condition` to the test that the outermost `guard` loops run, or to null. False if there is none. */
static bool condition_for(const lw_viewpoint *view, size_t guard, const char **condition)
{
    *condition = NULL;
    for (size_t i = 0; i < guard; i++) {
        const char *test = view->loops.items[i].test;
        if (!test)
            return false;
        if (!*condition || strcmp(*condition, test) != 0)
            *condition = *condition ? lw_format(view->keeper->scratch, "%s && %s", *condition, test) : test;
    }
    return true;
}

/* The variable, or the loaded pointer, from which a place or a pointer is reached without leaving its object.
 */
static term origin_of(term t)
{
    for (;;) {
        const lw_expr *expr = t.expr;
        bool passes_on =
            expr->kind == LW_EXPR_DEREF || expr->kind == LW_EXPR_INDEX || expr->kind == LW_EXPR_ADDRESS ||
            expr->kind == LW_EXPR_DECAY || (expr->kind == LW_EXPR_MEMBER && lw_is_place(expr)) ||
            ((expr->kind == LW_EXPR_CAST || (expr->kind == LW_EXPR_BINARY && expr->op != LW_OP_COMMA)) &&
             expr->operands.items[0]->type->kind == LW_TYPE_POINTER);
        if (passes_on)
            t = part(t, 0);
        else if (expr->kind == LW_EXPR_LOAD && binding_of(t))
            t = *binding_of(t);
        else
            return t;
    }
}

static const char *address_text(lw_arena *arena, const lw_expr *place)
{
    bool is_first = place->kind == LW_EXPR_INDEX && is_number(place->operands.items[1], 0);
    if (place->kind == LW_EXPR_DEREF || is_first)
        return lw_expr_text(arena, place->operands.items[0]);
    return lw_format(arena, place->type->kind == LW_TYPE_ARRAY ? "%s" : "&%s", lw_expr_text(arena, place));
}

static void locate_allocation(lw_viewpoint *view, const lw_expr *access, lw_need *need)
{
    lw_program_facts *facts = view->keeper->facts;
    attempt a = {.view = view};
    term origin = origin_of(here(view, access));
    const lw_expr *found = NULL;
    need->hook.kind = LW_HOOK_CLASS;
    if (origin.expr->kind == LW_EXPR_VAR)
        found = origin.expr->var->is_register ? NULL : restate_place(&a, origin);
    else if (origin.expr->type->kind == LW_TYPE_POINTER && lw_points_inside(facts, origin.expr))
        found = restate_value(&a, origin, false);
    if (!found || !condition_for(view, a.guard, &need->hook.condition))
        return;
    need->hook.kind = LW_HOOK_ALLOCATION;
    need->allocation = need->hook.address = found->kind == LW_EXPR_VAR
                                                ? address_text(view->keeper->scratch, found)
                                                : lw_expr_text(view->keeper->scratch, found);
    need->allocation_condition = need->hook.condition;
    const lw_expr *place = found->kind == LW_EXPR_LOAD ? found->operands.items[0] : found;
    if (place->kind == LW_EXPR_VAR && (place == found || lw_is_never_reassigned(facts, place->var)))
        need->anchor = place->var;
}

static const char *size_text(lw_arena *arena, const lw_expr *place)
{
    if (place->type->kind == LW_TYPE_FLOAT || place->type->kind == LW_TYPE_INT)
        return lw_format(arena, "sizeof(%s)", place->type->name);
    return lw_format(arena, "sizeof(%s)", lw_expr_text(arena, place));
}

/* `is_dense` tells if the access covers every byte of the range. */
static void set_range(attempt *a, const char *address, const char *bytes, bool is_dense, lw_need *need,
                      lw_host_use use)
{
    const lw_viewpoint *view = a->view;
    const char *condition = NULL;
    if (!condition_for(view, a->guard, &condition))
        return;
    need->hook.kind = LW_HOOK_RANGE;
    need->hook.condition = condition;
    need->hook.address = address;
    need->hook.bytes = bytes;
    if (is_dense && view->is_sure && view->loops.count == (a->ranged ? 1 : 0))
        need->hook.use = use;
}

/* Tries the place as it is, where its subscript may run with one loop. */
static bool locate_exactly(lw_viewpoint *view, const lw_expr *place, bool is_dense, lw_need *need,
                           lw_host_use use)
{
    lw_arena *arena = view->keeper->scratch;
    attempt a = {.view = view};
    term t = here(view, place);
    const lw_expr *found = restate_place(&a, t);
    if (!found && place->kind == LW_EXPR_INDEX && place->type->size > 0 &&
        (place->type->kind != LW_TYPE_RECORD || shares_types(view, t.frame))) {
        a = (attempt){.view = view};
        const lw_expr *base = restate_value(&a, part(t, 0), false);
        found = rebuilt(&a, place, base, restate_value(&a, part(t, 1), true));
    }
    bool is_bit_field = place->kind == LW_EXPR_MEMBER && place->field->bit_width > 0;
    if (!found || is_bit_field || (place->type->kind == LW_TYPE_RECORD && !shares_types(view, t.frame)))
        return false;
    const char *size = size_text(arena, found);
    set_range(&a, address_text(arena, found),
              a.ranged ? lw_format(arena, "%s * %s", a.ranged->trips, size) : size, is_dense, need, use);
    return true;
}

/* Until a range is found, an overwrite is only a write. Returns the use that was asked for. */
static lw_host_use start_locating(lw_viewpoint *view, const lw_expr *access, lw_need *need)
{
    lw_host_use use = need->hook.use;
    need->hook.use = MIN(use, LW_HOST_WRITES);
    locate_allocation(view, access, need);
    return use;
}

void lw_locate_place(lw_viewpoint *view, const lw_expr *place, lw_need *need)
{
    lw_host_use use = start_locating(view, place, need);
    const lw_var *var = lw_named_var(place);
    if (var && (var->is_register || var->type->size <= SMALL_VAR))
        return;
    /* p[i].x lies within p[i]. */
    for (bool is_dense = true; !locate_exactly(view, place, is_dense, need, use); is_dense = false) {
        if (place->kind != LW_EXPR_MEMBER)
            return;
        place = place->operands.items[0];
    }
}

void lw_locate_buffer(lw_viewpoint *view, const lw_expr *pointer, const lw_expr *size, const lw_expr *count,
                      lw_need *need)
{
    lw_arena *arena = view->keeper->scratch;
    lw_host_use use = start_locating(view, pointer, need);
    attempt a = {.view = view};
    while (pointer->kind == LW_EXPR_CAST && pointer->operands.items[0]->type->kind == LW_TYPE_POINTER)
        pointer = pointer->operands.items[0];
    const lw_expr *first = size ? restate_value(&a, here(view, pointer), false) : NULL;
    const lw_expr *bytes = first ? restate_value(&a, here(view, size), false) : NULL;
    if (bytes && count) {
        const lw_expr *times = restate_value(&a, here(view, count), false);
        bytes = times ? lw_make_binary(arena, LW_OP_MUL, substitute(&a, bytes, &lw_type_unsigned_long), times)
                      : NULL;
    }
    if (bytes)
        set_range(&a, lw_expr_text(arena, first), lw_expr_text(arena, bytes), true, need, use);
}
