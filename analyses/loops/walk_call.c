/* Calls. The walk follows a function's body while its budget lasts, and otherwise goes by its effects. */
#include "analyses/loops/reasons.h"
#include "analyses/loops/walk.h"

#include "ir/tree.h"

#include <string.h>

enum { MOST_NESTED_CALLS = 8, MOST_STEPS = 60000, MOST_TARGETS = 12 };

typedef struct {
    const lw_expr *expr;
    const lw_term **arguments;
    size_t count;
} call;

static const struct {
    lw_effect effect;
    bool is_ordered;
    const char *id, *consequence;
} consequences[] = {
    {LW_EFFECT_IO, true, LW_REASON_INPUT_OUTPUT, "does input or output, which must happen in order"},
    {LW_EFFECT_HIDDEN_STATE, true, LW_REASON_HIDDEN_STATE, "keeps state from one call to the next"},
    {LW_EFFECT_READS_ERRNO, true, LW_REASON_HIDDEN_STATE, "reads an error state that earlier iterations set"},
    {LW_EFFECT_TIMER, true, LW_REASON_HIDDEN_STATE,
     "reads the clock, so it matters when each iteration runs"},
    {LW_EFFECT_VOLATILE, true, LW_REASON_HIDDEN_STATE, "is volatile, so its accesses must keep their order"},
    {LW_EFFECT_EXIT, true, LW_REASON_EARLY_EXIT,
     "does not come back, and later iterations must then not run"},
    {LW_EFFECT_SETJMP, false, LW_REASON_UNKNOWN_CONSTRUCT, "may return more than once"},
    {LW_EFFECT_UNKNOWN, false, LW_REASON_UNKNOWN_CALL,
     "is not among the files given, so it may read or write anything that it can reach"},
    {LW_EFFECT_ALLOCATES, false, LW_REASON_ALLOCATES, "allocates memory in each iteration"},
    {LW_EFFECT_FREES, false, LW_REASON_ALLOCATES, "frees memory in each iteration"},
};

static lw_reason reason_for(lw_walker *w, const lw_effects *effects, size_t consequence)
{
    lw_cause cause = effects->causes[consequences[consequence].effect];
    lw_witness *witness = LW_NEW(w->arena, lw_witness);
    witness->element = strcmp(cause.what, "__errno_location") == 0 ? "errno" : cause.what;
    return (lw_reason){consequences[consequence].id, cause.at,
                       lw_format(w->arena, "%s %s.", witness->element, consequences[consequence].consequence),
                       witness};
}

lw_reason lw_ordered_reason(lw_walker *w, const lw_effects *effects)
{
    size_t first = 0;
    while (!effects->causes[consequences[first].effect].what)
        first++;
    return reason_for(w, effects, first);
}

void lw_note_effects(lw_walker *w, const lw_effects *effects)
{
    if (!lw_is_modelling(w))
        return;
    w->nest->sets_errno |= effects->causes[LW_EFFECT_SETS_ERRNO].what != NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(consequences); i++) {
        if (!effects->causes[consequences[i].effect].what)
            continue;
        lw_reason reason = reason_for(w, effects, i);
        if (consequences[i].is_ordered)
            lw_note_ordered(w, reason.id, reason.at, reason.witness->element, reason.message);
        else
            lw_note_obstacle(w, reason.id, reason.at, reason.message);
    }
}

static lw_place bytes_at(const call *c, size_t argument, const lw_term *offset)
{
    return (lw_place){lw_term_add(c->arguments[argument], offset), c->expr->operands.items[argument + 1],
                      NULL};
}

/* The number variable whose bytes, all of them, an argument points to; or null. */
static const lw_var *whole_variable(const call *c, size_t argument, const lw_term *bytes)
{
    const lw_atom *address = lw_term_as(c->arguments[argument], LW_ATOM_ADDRESS);
    const lw_var *var = address ? address->key : NULL;
    bool is_number = var && lw_is_scalar(var->type) && var->type->kind != LW_TYPE_POINTER;
    return is_number && lw_term_is(bytes, var->type->size) ? var : NULL;
}

/* The bytes of memcpy, memmove and memset are the iterations of a loop of their own. Reading and writing
 * have one each, since memmove reads nothing that it has written. */
static void move_bytes(lw_walker *w, const call *c, bool has_source)
{
    const lw_level *outer = w->level;
    const lw_term *bytes = lw_term_unwrap(c->arguments[2], 8, -1);
    const lw_binding *before = w->state.bindings;
    const lw_var *source = has_source ? whole_variable(c, 1, bytes) : NULL;
    if (source) {
        lw_read_place(w, (lw_place){c->arguments[1], lw_make_place(w->facts->arena, source), NULL},
                      source->type, NULL);
    } else if (has_source) {
        w->level = lw_byte_level(w->arena, outer, bytes);
        lw_read_place(w, bytes_at(c, 1, w->level->counter), &lw_type_char, NULL);
    }
    const lw_var *filled = whole_variable(c, 0, bytes);
    if (filled) {
        w->level = outer;
        lw_write_place(w, (lw_place){c->arguments[0], lw_make_place(w->facts->arena, filled), NULL},
                       filled->type, lw_walk_unknown(w, filled->type, NULL), NULL);
        return;
    }
    w->level = lw_byte_level(w->arena, outer, bytes);
    lw_write_place(w, bytes_at(c, 0, w->level->counter), &lw_type_char,
                   lw_walk_unknown(w, &lw_type_char, NULL), NULL);
    w->level = outer;
    const lw_binding *changed = w->state.bindings;
    w->state.bindings = before;
    for (; changed != before; changed = changed->older) {
        lw_binding cell = *changed;
        cell.value = lw_walk_unknown(w, cell.type, NULL);
        lw_bind_cell(w, cell);
    }
}

/* A maths function reads or writes the one object that each pointer is to; others go on from there. */
static void use_pointer_arguments(lw_walker *w, const call *c, const lw_library_function *library)
{
    size_t letters = strlen(library->arguments);
    for (size_t i = 0; i < c->count && letters > 0; i++) {
        char use = library->arguments[MIN(i, letters - 1)];
        const lw_type *type = c->expr->operands.items[i + 1]->type;
        if (use == '-' || type->kind != LW_TYPE_POINTER)
            continue;
        const lw_type *target = library->is_maths ? type->target : &lw_type_char;
        lw_place place = bytes_at(c, i,
                                  library->is_maths ? lw_term_constant(w->terms, 0)
                                                    : lw_walk_unknown(w, &lw_type_long, NULL));
        if (use != 'w' || !library->is_maths)
            lw_read_place(w, place, target, NULL);
        if (use != 'r')
            lw_write_place(w, place, target, lw_walk_unknown(w, target, NULL), NULL);
    }
}

static bool takes_pointers(const call *c)
{
    for (size_t i = 0; i < c->count; i++)
        if (c->expr->operands.items[i + 1]->type->kind == LW_TYPE_POINTER)
            return true;
    return false;
}

static bool takes_functions(const call *c)
{
    for (size_t i = 0; i < c->count; i++) {
        const lw_type *type = c->expr->operands.items[i + 1]->type;
        if (type->kind == LW_TYPE_POINTER && type->target->kind == LW_TYPE_FUNCTION)
            return true;
    }
    return false;
}

static bool is_named(const lw_library_function *library, const char *const *names)
{
    return g_strv_contains(names, library->name);
}

static const lw_term *call_library(lw_walker *w, const call *c, const lw_library_function *library)
{
    static const char *const copies[] = {"memcpy", "memmove", NULL}, *const fills[] = {"memset", NULL};
    static const char *const magnitudes[] = {"abs", "labs", "llabs", NULL};
    const lw_term *block = lw_use_heap(w, c->expr, library->name, c->arguments);
    if (block)
        return block;
    lw_effects effects = {0};
    for (unsigned effect = 0; effect < LW_EFFECT_COUNT; effect++)
        if (lw_library_effects(w->facts->whole, library) & 1U << effect)
            effects.causes[effect] = (lw_cause){library->name, c->expr->origin.range};
    lw_note_effects(w, &effects);
    if (takes_functions(c))
        lw_note_obstacle(
            w, LW_REASON_UNKNOWN_CALL, c->expr->origin.range,
            lw_format(w->arena, "%s calls back into the program, which is not followed.", library->name));
    if (c->count == 3 && w->level && (is_named(library, copies) || is_named(library, fills))) {
        move_bytes(w, c, is_named(library, copies));
        return c->arguments[0];
    }
    use_pointer_arguments(w, c, library);
    if (c->count == 1 && is_named(library, magnitudes) && lw_is_integer(c->expr->operands.items[1]->type))
        return lw_term_max(c->arguments[0], lw_term_times(c->arguments[0], -1));
    if (library->is_maths && !takes_pointers(c) && c->count <= LW_MAX_OPERANDS && lw_direct_callee(c->expr))
        return lw_apply_operation(w, c->expr, c->arguments, c->count);
    return lw_walk_unknown(w, c->expr->type, c->expr);
}

static bool has_ordered_effect(const lw_effects *effects)
{
    for (size_t i = 0; i < G_N_ELEMENTS(consequences); i++)
        if (consequences[i].is_ordered && effects->causes[consequences[i].effect].what)
            return true;
    return false;
}

/* Null if the walk should follow the function. */
static const char *why_not_followed(lw_walker *w, const call *c, const lw_function *function)
{
    if (lw_is_recursive(w->facts->whole, function) && !(w->nest->only_measures && w->calls == 0))
        return "is recursive";
    if (function->type->is_variadic || function->parameters.count != c->count)
        return "takes other arguments than its parameters";
    if (w->calls >= MOST_NESTED_CALLS || w->steps > MOST_STEPS)
        return "is beyond the budget for following calls";
    lw_effects effects = *lw_effects_of_function(w->facts->whole, function);
    bool is_ordered = has_ordered_effect(&effects);
    /* Its messages may yet be ruled out, and its memory be the iteration's own. */
    effects.causes[LW_EFFECT_ALLOCATES].what = effects.causes[LW_EFFECT_FREES].what = NULL;
    return is_ordered && !w->nest->only_measures && (w->nest->ordered.id || !lw_may_be_ruled_out(&effects))
               ? "has side effects"
               : NULL;
}

static const lw_term *summarise(lw_walker *w, const call *c, const lw_function *function, const char *why)
{
    const lw_effects *effects = lw_effects_of_function(w->facts->whole, function);
    if (lw_is_modelling(w)) {
        lw_note_effects(w, effects);
        if (effects->writes->count > 0)
            lw_note_obstacle(w, w->steps > MOST_STEPS ? LW_REASON_BUDGET : LW_REASON_UNKNOWN_CALL,
                             c->expr->origin.range,
                             lw_format(w->arena, "%s %s, so it is not known which part of %s it writes.",
                                       function->name, why, effects->writes->items[0]->name));
        lw_read_somewhere(w, c->expr, effects->reads);
        w->nest->is_unportable = true;
    }
    return lw_walk_unknown(w, c->expr->type, c->expr);
}

/* Drops the bindings of a function that has returned, and keeps those that it made for its caller. */
static void leave_frame(lw_walker *w, const lw_binding *entry, const lw_function *function)
{
    g_autoptr(GPtrArray) kept = g_ptr_array_new();
    for (const lw_binding *each = w->state.bindings; each != entry; each = each->older)
        if (each->var != w->result && !(lw_is_automatic(each->var) && each->var->function == function))
            g_ptr_array_add(kept, (void *)each);
    w->state.bindings = entry;
    for (size_t i = kept->len; i-- > 0;)
        lw_bind_cell(w, *(const lw_binding *)kept->pdata[i]);
}

static void note_callee(lw_walker *w, const lw_function *function)
{
    LW_EACH(known, w->nest->callees)
        if (*known == function)
            return;
    LW_PUSH(w->arena, w->nest->callees, function);
}

static const lw_term *follow(lw_walker *w, const call *c, const lw_function *function)
{
    const lw_binding *entry = w->state.bindings;
    const lw_var *callers_result = w->result;
    const lw_type *type = function->type->target;
    w->calls++;
    w->result = lw_make_var(w->arena, function->name, type->kind == LW_TYPE_VOID ? &lw_type_int : type);
    lw_declare_local(w, w->result, NULL);
    for (size_t i = 0; i < c->count; i++) {
        const lw_var *parameter = function->parameters.items[i];
        lw_declare_local(
            w, parameter,
            lw_convert_value(w, c->arguments[i], c->expr->operands.items[i + 1]->type, parameter->type));
    }
    lw_run_stmt(w, function->body);
    lw_land(w, LW_STMT_RETURN, function->body);
    const lw_term *value =
        lw_look_up(w, w->state.bindings, (lw_binding){.var = w->result, .type = w->result->type}).value;
    leave_frame(w, entry, function);
    w->result = callers_result;
    w->calls--;
    if (w->recording)
        note_callee(w, function);
    return lw_same_type(type, c->expr->type) ? value : lw_walk_unknown(w, c->expr->type, c->expr);
}

static const lw_term *enter(lw_walker *w, const call *c, const lw_function *function)
{
    const lw_library_function *library = lw_library_function_of(function);
    lw_range at = c->expr->origin.range;
    if (library)
        return call_library(w, c, library);
    if (!function->body) {
        lw_note_effects(w, &(lw_effects){.causes[LW_EFFECT_UNKNOWN] = {function->name, at}});
        return lw_walk_unknown(w, c->expr->type, c->expr);
    }
    if (function->error) {
        lw_note_obstacle(w, LW_REASON_COMPILE_ERROR, at,
                         lw_format(w->arena, "%s did not compile: %s", function->name, function->error));
        return lw_walk_unknown(w, c->expr->type, c->expr);
    }
    const char *why = why_not_followed(w, c, function);
    return why ? summarise(w, c, function, why) : follow(w, c, function);
}

static const lw_term *enter_any(lw_walker *w, const call *c)
{
    bool open = false;
    const lw_functions *targets = lw_callees(w->facts->whole, c->expr, &open);
    if (open || targets->count == 0 || targets->count > MOST_TARGETS) {
        lw_note_obstacle(w, LW_REASON_UNKNOWN_CALL, c->expr->origin.range,
                         "This call goes through a pointer, and it is not known which function it enters.");
        return lw_walk_unknown(w, c->expr->type, c->expr);
    }
    lw_state rest = w->state, done = {0};
    LW_EACH(target, *targets) {
        bool is_last = target == &targets->items[targets->count - 1];
        const lw_term *taken =
            is_last ? lw_term_constant(w->terms, 1) : lw_walk_unknown(w, &lw_type_condition, NULL);
        w->state = rest;
        lw_assume(w, taken);
        enter(w, c, *target);
        lw_join_state(w, done);
        done = w->state;
        w->state = rest;
        lw_assume(w, lw_term_not(taken));
        rest = w->state;
    }
    w->state = done;
    return lw_walk_unknown(w, c->expr->type, c->expr);
}

/* A call that the walk would not follow is ruled out before its arguments are evaluated, since no kernel
 * needs those. */
static bool is_ruled_out(lw_walker *w, const call *c, const lw_function *function)
{
    if (!lw_is_modelling(w) || !function || (function->body && !why_not_followed(w, c, function)))
        return false;
    return lw_rule_out(w, c->expr, lw_effects_of_call(w->facts->whole, c->expr));
}

/* The argument has just been evaluated. a[i] and &a[i][0] are the same row. */
static void note_passed_row(lw_walker *w, const lw_expr *argument)
{
    while (argument->kind == LW_EXPR_CAST)
        argument = lw_operand(argument, 0);
    lw_place row = w->decayed;
    const lw_subscript *last = row.subscripts;
    if (argument->kind == LW_EXPR_ADDRESS && last && last->node == lw_operand(argument, 0) &&
        lw_term_is(last->index, 0)) {
        argument = lw_operand(last->node, 0);
        row.expr = argument->kind == LW_EXPR_DECAY ? lw_operand(argument, 0) : NULL;
        row.subscripts = last->outer;
    }
    if (argument->kind == LW_EXPR_DECAY && row.subscripts)
        LW_PUSH(w->arena, w->passed, row);
}

const lw_term *lw_evaluate_call(lw_walker *w, const lw_expr *expr)
{
    const lw_function *function = lw_direct_callee(expr);
    call c = {expr, LW_NEW_ARRAY(w->arena, const lw_term *, expr->operands.count), expr->operands.count - 1};
    if (is_ruled_out(w, &c, function))
        return lw_walk_unknown(w, expr->type, expr);
    if (!function)
        lw_evaluate(w, expr->operands.items[0]);
    size_t passed_before = w->passed.count;
    for (size_t i = 0; i < c.count; i++) {
        const lw_expr *argument = expr->operands.items[i + 1];
        c.arguments[i] = lw_evaluate(w, argument);
        note_passed_row(w, argument);
    }
    const lw_term *value = lw_walk_unknown(w, expr->type, expr);
    if (!w->nest)
        lw_forget_objects(w, lw_effects_of_expr(w->facts->whole, expr)->writes);
    else if (w->state.reachable)
        value = function ? enter(w, &c, function) : enter_any(w, &c);
    w->passed.count = passed_before;
    if (function && function->is_noreturn) {
        lw_note_effects(w, &(lw_effects){.causes[LW_EFFECT_EXIT] = {function->name, expr->origin.range}});
        w->state.reachable = false;
    }
    return value;
}
