/* Expressions and calls in the trace. */
#include "analyses/directives/trace.h"

#include "ir/tree.h"

#include <string.h>

static lw_value compute(lw_tracer *t, lw_op op, lw_value a, lw_value b)
{
    return lw_compute(&t->unknowns, op, a, b);
}

lw_value lw_size_in_trace(lw_tracer *t, const lw_type *type)
{
    if (type->size >= 0 || type->kind == LW_TYPE_VOID)
        return lw_known(type->kind == LW_TYPE_VOID ? 1 : type->size);
    if (type->kind != LW_TYPE_ARRAY || (!type->variable_length && type->length < 0))
        return lw_unknown(t);
    lw_value length = type->variable_length ? lw_peek(t, type->variable_length) : lw_known(type->length);
    return compute(t, LW_OP_MUL, length, lw_size_in_trace(t, type->target));
}

lw_value lw_peek(lw_tracer *t, const lw_expr *expr)
{
    bool was_quiet = t->is_quiet;
    t->is_quiet = true;
    lw_value value = lw_trace_expr(t, expr);
    t->is_quiet = was_quiet;
    return value;
}

lw_value lw_peek_place(lw_tracer *t, const lw_expr *place)
{
    bool was_quiet = t->is_quiet;
    t->is_quiet = true;
    lw_value address = lw_trace_place(t, place);
    t->is_quiet = was_quiet;
    return address;
}

/* ---- Places ---- */

static lw_value moved(lw_tracer *t, lw_op op, lw_value pointer, lw_value count, const lw_type *element)
{
    return compute(t, op, pointer, compute(t, LW_OP_MUL, count, lw_size_in_trace(t, element)));
}

lw_value lw_trace_place(lw_tracer *t, const lw_expr *place)
{
    switch (place->kind) {
    case LW_EXPR_VAR:
        return lw_home_of(t, place->var);
    case LW_EXPR_DEREF:
        return lw_trace_expr(t, lw_operand(place, 0));
    case LW_EXPR_INDEX: {
        lw_value pointer = lw_trace_expr(t, lw_operand(place, 0));
        return moved(t, LW_OP_ADD, pointer, lw_trace_expr(t, lw_operand(place, 1)), place->type);
    }
    case LW_EXPR_MEMBER:
        return compute(t, LW_OP_ADD, lw_trace_place(t, lw_operand(place, 0)), lw_known(place->field->offset));
    case LW_EXPR_LITERAL:
        lw_trace_definition(t, place->var, place->var->init);
        return lw_home_of(t, place->var);
    case LW_EXPR_STRING: {
        lw_block *text = lw_new_block(t);
        text->is_devices = true;
        return (lw_value){.block = text};
    }
    default:
        return lw_trace_expr(t, place);
    }
}

/* Pointers have other values on the device, which the runtime sees to, so their copies are not followed. */
static void note_use(lw_tracer *t, const lw_expr *place, lw_value address, bool is_write)
{
    if (t->is_quiet)
        return;
    const lw_objects *objects = lw_objects_at(t->c->input.whole, place);
    if (address.block && !address.block->var && !address.block->objects)
        ((lw_block *)address.block)->objects = objects;
    if (is_write && t->kernel && address.block && place->type->kind == LW_TYPE_POINTER)
        lw_change(t, address.block)->attached = UINT64_MAX;
    if (is_write && !address.block)
        lw_clobber(t, NULL, objects);
    lw_event event = {address.block,
                      objects,
                      lw_span_from(t, address, lw_size_in_trace(t, place->type)),
                      place,
                      place->origin.range,
                      .is_write = is_write};
    event.span.is_reached = !t->kernel;
    event.span.fields = lw_fields_of(place);
    if (place->type->kind != LW_TYPE_POINTER)
        lw_note_event(t, &event);
}

static lw_value read_place(lw_tracer *t, const lw_expr *place, lw_value address)
{
    note_use(t, place, address, false);
    return lw_load(t, address, place->type);
}

/* ---- Operators ---- */

static lw_value as_number(lw_tracer *t, lw_value value)
{
    lw_value start = lw_known(value.block ? (int64_t)value.block->id << 40 : 0);
    return compute(t, LW_OP_ADD, start, value);
}

lw_value lw_trace_test(lw_tracer *t, const lw_expr *expr)
{
    lw_value value = lw_trace_expr(t, expr);
    bool is_truth = true;
    for (int i = 0; i < LW_SAMPLES; i++)
        is_truth &= value.in[i] == 0 || value.in[i] == 1;
    return value.block ? lw_known(1) : is_truth ? value : compute(t, LW_OP_NE, value, lw_known(0));
}

static lw_value combine(lw_tracer *t, lw_op op, const lw_type *left, const lw_type *right, lw_value a,
                        lw_value b)
{
    bool compares = op >= LW_OP_LT && op <= LW_OP_NE;
    if (left->kind != LW_TYPE_POINTER)
        return lw_is_integer(left) && lw_is_integer(right) &&
                       !(a.block && !compares && op != LW_OP_ADD && op != LW_OP_SUB)
                   ? compute(t, op, compares ? as_number(t, a) : a, compares ? as_number(t, b) : b)
                   : lw_unknown(t);
    if (compares && a.block != b.block && (a.block || lw_is_known(&a)) && (b.block || lw_is_known(&b)))
        return compute(t, op, lw_known(a.block ? a.block->id : 0), lw_known(b.block ? b.block->id : 0));
    if (compares)
        return compute(t, op, as_number(t, a), as_number(t, b));
    if (right->kind != LW_TYPE_POINTER)
        return moved(t, op, a, b, left->target);
    return compute(t, LW_OP_DIV, compute(t, LW_OP_SUB, as_number(t, a), as_number(t, b)),
                   lw_size_in_trace(t, left->target));
}

/* Evaluates what only some runs do. */
static lw_value trace_if_reached(lw_tracer *t, const lw_expr *expr, bool is_test)
{
    lw_state skipped = t->is_quiet ? NULL : lw_copy_state(t->state);
    int outer = t->forked_at;
    t->forked_at = ++t->moments;
    lw_value value = is_test ? lw_trace_test(t, expr) : lw_trace_expr(t, expr);
    t->forked_at = outer;
    t->state = lw_join_states(t, t->state, skipped);
    return value;
}

static lw_value trace_logic(lw_tracer *t, const lw_expr *expr)
{
    lw_value a = lw_trace_test(t, lw_operand(expr, 0));
    if (lw_is_known(&a))
        return (a.in[0] != 0) == (expr->op == LW_OP_OR) ? a : lw_trace_test(t, lw_operand(expr, 1));
    lw_value b = trace_if_reached(t, lw_operand(expr, 1), true);
    return lw_is_known(&b) && (b.in[0] != 0) == (expr->op == LW_OP_OR) ? b : compute(t, expr->op, a, b);
}

static lw_value trace_conditional(lw_tracer *t, const lw_expr *expr)
{
    lw_value test = lw_trace_test(t, lw_operand(expr, 0));
    if (lw_truth_of(&test) != LW_PERHAPS)
        return lw_trace_expr(t, lw_operand(expr, test.in[0] ? 1 : 2));
    lw_value yes = trace_if_reached(t, lw_operand(expr, 1), false),
             no = trace_if_reached(t, lw_operand(expr, 2), false);
    if (expr->type->kind == LW_TYPE_POINTER && !yes.block != !no.block && lw_is_known(yes.block ? &no : &yes))
        return yes.block ? yes : no;
    return lw_select_value(&t->unknowns, &test, yes, no);
}

static lw_value trace_binary(lw_tracer *t, const lw_expr *expr)
{
    const lw_expr *left = lw_operand(expr, 0), *right = lw_operand(expr, 1);
    if (expr->op == LW_OP_AND || expr->op == LW_OP_OR)
        return trace_logic(t, expr);
    lw_value a = lw_trace_expr(t, left), b = lw_trace_expr(t, right);
    return expr->op == LW_OP_COMMA ? b : combine(t, expr->op, left->type, right->type, a, b);
}

static lw_value trace_unary(lw_tracer *t, const lw_expr *expr)
{
    const lw_expr *operand = lw_operand(expr, 0);
    if (expr->op == LW_OP_NOT)
        return compute(t, LW_OP_SUB, lw_known(1), lw_trace_test(t, operand));
    lw_value value = lw_trace_expr(t, operand);
    if (expr->op != LW_OP_NEGATE && expr->op != LW_OP_COMPLEMENT)
        return value;
    return compute(t, LW_OP_SUB, lw_known(expr->op == LW_OP_NEGATE ? 0 : -1), value);
}

static lw_value trace_assignment(lw_tracer *t, const lw_expr *expr)
{
    const lw_expr *place = lw_operand(expr, 0),
                  *source = expr->kind == LW_EXPR_ASSIGN ? lw_operand(expr, 1) : NULL;
    lw_value value = source ? lw_trace_expr(t, source) : lw_known(1), address = lw_trace_place(t, place),
             old = value;
    if (expr->op != LW_OP_NONE) {
        old = read_place(t, place, address);
        value = combine(t, expr->op, place->type, source ? source->type : &lw_type_int, old, value);
    }
    note_use(t, place, address, true);
    lw_store(t, address, place->type, value);
    return expr->is_postfix ? old : value;
}

static lw_value trace_cast(lw_tracer *t, const lw_expr *expr)
{
    const lw_expr *operand = lw_operand(expr, 0);
    if (expr->type->kind == LW_TYPE_BOOL)
        return lw_trace_test(t, operand);
    lw_value value = lw_trace_expr(t, operand);
    bool narrows = lw_is_integer(expr->type) && expr->type->size < 4 &&
                   !(lw_is_known(&value) && value.in[0] == (value.in[0] & 127));
    return narrows || expr->type->kind == LW_TYPE_FLOAT || operand->type->kind == LW_TYPE_FLOAT
               ? lw_unknown(t)
               : value;
}

void lw_trace_definition(lw_tracer *t, const lw_var *var, const lw_expr *init)
{
    lw_value address = lw_home_of(t, var);
    lw_block *block = (lw_block *)address.block;
    block->is_devices = t->kernel != NULL;
    block->has_size = true;
    block->size = lw_size_in_trace(t, var->type);
    if (t->state)
        g_hash_table_remove(t->state, block);
    LW_PUSH(t->arena, t->frame->locals, var);
    if (init && init->kind != LW_EXPR_INIT)
        lw_store(t, address, var->type, lw_trace_expr(t, init));
    for (size_t i = 0; init && init->kind == LW_EXPR_INIT && i < init->operands.count; i++)
        lw_store(t, compute(t, LW_OP_ADD, address, lw_known(init->offsets[i])), lw_operand(init, i)->type,
                 lw_trace_expr(t, lw_operand(init, i)));
}

/* ---- Calls ---- */

typedef struct {
    const lw_expr *expr;
    const char *name;
    lw_value *arguments;
    size_t count;
} call;

static bool is_named(const call *c, const char *names)
{
    const char *name = g_str_has_prefix(c->name, "__builtin_") ? c->name + strlen("__builtin_") : c->name;
    g_auto(GStrv) words = g_strsplit(names, " ", 0);
    return g_strv_contains((const char *const *)words, name);
}

static lw_value allocate(lw_tracer *t, const lw_expr *site, lw_value size)
{
    lw_block *block = lw_new_block(t);
    block->objects = lw_points_to(t->c->input.whole, site);
    block->has_size = true;
    block->size = size;
    return (lw_value){.block = block};
}

static lw_value size_of_block(lw_tracer *t, lw_value pointer)
{
    return pointer.block && pointer.block->has_size ? pointer.block->size : lw_unknown(t);
}

static void use_argument(lw_tracer *t, const call *c, size_t index, char letter, bool is_known)
{
    const lw_expr *argument = lw_operand(c->expr, index + 1);
    lw_value pointer = c->arguments[index];
    if (argument->type->kind != LW_TYPE_POINTER || letter == '-' || (!pointer.block && lw_is_known(&pointer)))
        return;
    lw_event event = {pointer.block,          lw_points_to(t->c->input.whole, argument),
                      lw_anywhere(),          lw_skip_casts(argument),
                      argument->origin.range, .may_not_read = !is_known || letter == 'm'};
    if (t->is_foreign ||
        g_regex_match_simple("^(acc_|omp_target_|cu[A-Zdbfs]|hip[A-Z])", c->name, G_REGEX_RAW, 0)) {
        lw_lose_track(t, pointer.block, event.objects);
        return;
    }
    if (c->count == 3 && is_named(c, "memcpy memmove memset"))
        event.span = lw_span_from(t, pointer, c->arguments[2]);
    if (c->count == 4 && is_named(c, "fwrite fread qsort")) {
        event.span = lw_span_from(t, pointer, compute(t, LW_OP_MUL, c->arguments[1], c->arguments[2]));
        event.may_not_read = false;
    }
    if (letter != 'w')
        lw_note_event(t, &event);
    if (letter == 'r' || argument->type->target->is_const)
        return;
    /* Code that cannot be seen may write, or may not. */
    bool was_unsure = t->is_unsure;
    t->is_unsure |= !is_known;
    event.is_write = true;
    lw_note_event(t, &event);
    lw_clobber(t, pointer.block, event.objects);
    t->is_unsure = was_unsure;
}

static lw_value call_library(lw_tracer *t, const call *c, const lw_library_function *library)
{
    if (c->count && is_named(c, "malloc realloc alloca aligned_alloc memalign valloc"))
        return allocate(t, c->expr, c->arguments[c->count - 1]);
    if (c->count == 2 && is_named(c, "calloc"))
        return allocate(t, c->expr, compute(t, LW_OP_MUL, c->arguments[0], c->arguments[1]));
    if (c->count == 3 && is_named(c, "posix_memalign")) {
        lw_store(t, c->arguments[0], lw_operand(c->expr, 1)->type,
                 allocate(t, lw_operand(c->expr, 1), c->arguments[2]));
        return lw_known(0);
    }
    if (c->count == 1 && is_named(c, "malloc_usable_size"))
        return size_of_block(t, c->arguments[0]);
    if (c->count && is_named(c, "free expect"))
        return c->arguments[0];
    for (size_t i = 0; i < c->count; i++)
        use_argument(t, c, i, library ? lw_argument_letter(library, i) : 'm', library != NULL);
    return lw_new_unknown(&t->unknowns, !is_named(c, "atoi atol atoll strtol strtoul strtoll strtoull"));
}

/* A call that is not followed may write whatever its effects say. */
static lw_value call_unfollowed(lw_tracer *t, const call *c, const lw_functions *callees)
{
    const lw_objects *writes = lw_effects_of_call(t->c->input.whole, c->expr)->writes;
    LW_EACH(callee, *callees)
        if ((*callee)->body && !t->kernel && lw_leads_to_directive(t, (*callee)->body))
            t->gave_up =
                lw_format(t->c->input.arena, "the call at line %u is recursive or goes through a pointer",
                          c->expr->origin.range.line);
    lw_clobber(t, NULL, writes);
    if (writes->count)
        lw_note_event(
            t, &(lw_event){NULL, writes, lw_anywhere(), c->expr, c->expr->origin.range, .is_write = true});
    return lw_unknown(t);
}

static lw_value trace_call(lw_tracer *t, const lw_expr *expr)
{
    bool is_open = false;
    const lw_function *function = lw_direct_callee(expr);
    call c = {expr, "", LW_NEW_ARRAY(t->arena, lw_value, expr->operands.count), expr->operands.count - 1};
    for (size_t i = 0; i < c.count; i++)
        c.arguments[i] = lw_trace_expr(t, lw_operand(expr, i + 1));
    if (t->is_quiet || !t->state)
        return lw_unknown(t);
    const lw_functions *callees = lw_callees(t->c->input.whole, expr, &is_open);
    function = !function && !is_open && callees->count == 1 ? callees->items[0] : function;
    bool is_active = false;
    for (const lw_frame *frame = t->frame; frame; frame = frame->caller)
        is_active |= frame->function == function;
    if (!function || is_active)
        return call_unfollowed(t, &c, callees);
    c.name = function->name;
    lw_value value = function->body ? lw_trace_function(t, function, expr, c.arguments, c.count)
                                    : call_library(t, &c, lw_library_function_of(function));
    if (function->is_noreturn)
        lw_free_state(g_steal_pointer(&t->state));
    return value;
}

/* ---- Any expression ---- */

static lw_value trace_opaque(lw_tracer *t, const lw_expr *expr)
{
    /* In a clause, a call is opaque. */
    if (expr->operands.count == 1 && g_strcmp0(expr->text, "malloc_usable_size") == 0)
        return size_of_block(t, lw_trace_expr(t, lw_operand(expr, 0)));
    if (!t->is_quiet && expr->kind == LW_EXPR_OPAQUE)
        lw_clobber(t, NULL, lw_effects_of_expr(t->c->input.whole, expr)->writes);
    if (!t->is_quiet && expr->kind == LW_EXPR_STATEMENTS)
        lw_trace_stmt(t, expr->body);
    return lw_unknown(t);
}

lw_value lw_trace_expr(lw_tracer *t, const lw_expr *expr)
{
    t->steps++;
    switch (expr->kind) {
    case LW_EXPR_INT:
        return lw_known(expr->integer);
    case LW_EXPR_LOAD:
        return read_place(t, lw_operand(expr, 0), lw_trace_place(t, lw_operand(expr, 0)));
    case LW_EXPR_ADDRESS:
    case LW_EXPR_DECAY:
        return lw_trace_place(t, lw_operand(expr, 0));
    case LW_EXPR_MEMBER:
        return lw_load(t, lw_trace_place(t, expr), expr->type);
    case LW_EXPR_CAST:
        return trace_cast(t, expr);
    case LW_EXPR_UNARY:
        return trace_unary(t, expr);
    case LW_EXPR_BINARY:
        return trace_binary(t, expr);
    case LW_EXPR_ASSIGN:
    case LW_EXPR_STEP:
        return trace_assignment(t, expr);
    case LW_EXPR_CONDITIONAL:
        return trace_conditional(t, expr);
    case LW_EXPR_CALL:
        return trace_call(t, expr);
    case LW_EXPR_SIZEOF:
        return lw_size_in_trace(t, expr->operand_type);
    default:
        return trace_opaque(t, expr);
    }
}
