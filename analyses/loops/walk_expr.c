/* The values of expressions, and the addresses of places. */
#include "analyses/loops/problem.h"
#include "analyses/loops/reasons.h"
#include "analyses/loops/walk.h"

#include "ir/tree.h"

static const lw_type any_pointer = {.kind = LW_TYPE_POINTER, .size = 8, .align = 8, .target = &lw_type_char};

static const lw_term *constant(const lw_walker *w, int64_t value)
{
    return lw_term_constant(w->terms, value);
}

const lw_term *lw_apply_operation(lw_walker *w, const lw_expr *model, const lw_term *const *operands,
                                  size_t count)
{
    lw_atom atom = {.kind = LW_ATOM_APPLY, .type = model->type, .source = model};
    for (size_t i = 0; i < count; i++)
        atom.operands[i] = operands[i];
    return lw_term_of(w->terms, atom);
}

static const lw_expr *size_expr(lw_arena *arena, const lw_type *type)
{
    lw_expr *size = lw_make_expr(arena, LW_EXPR_SIZEOF, &lw_type_unsigned_long, NULL, NULL);
    size->operand_type = type;
    return type->size >= 0 ? lw_make_long(arena, type->size) : lw_make_cast(arena, &lw_type_long, size);
}

/* Null for an array of unstated length. */
static const lw_term *length_of(lw_walker *w, const lw_type *array)
{
    const lw_expr *written = array->variable_length;
    if (!written)
        return array->length >= 0 ? constant(w, array->length) : NULL;
    const lw_term *length = g_hash_table_lookup(w->lengths, written);
    if (length)
        return length;
    const lw_stmt *user = w->nest ? w->nest->original : w->stmt;
    if (user && lw_length_lasts(w->facts, user->function, written)) {
        bool recording = w->recording;
        w->recording = false;
        length = lw_evaluate(w, written);
        w->recording = recording;
        return length;
    }
    length = lw_apply_operation(
        w,
        lw_make_binary(w->arena, LW_OP_DIV, size_expr(w->arena, array), size_expr(w->arena, array->target)),
        NULL, 0);
    g_hash_table_insert(w->lengths, (void *)written, (void *)length);
    return length;
}

static const lw_term *size_of(lw_walker *w, const lw_type *type)
{
    if (type->size >= 0 || type->kind == LW_TYPE_VOID)
        return constant(w, type->kind == LW_TYPE_VOID ? 1 : type->size);
    const lw_term *length = type->kind == LW_TYPE_ARRAY ? length_of(w, type) : NULL;
    return length ? lw_term_mul(length, size_of(w, type->target)) : lw_walk_unknown(w, &lw_type_long, NULL);
}

static bool lies_within(lw_range inner, lw_range outer)
{
    return inner.file == outer.file && inner.begin >= outer.begin && inner.end <= outer.end;
}

/* Evaluates the array lengths that are written at `where`; a typedef's were evaluated earlier. */
static void evaluate_lengths(lw_walker *w, const lw_type *type, lw_range where)
{
    for (; type->kind == LW_TYPE_ARRAY || type->kind == LW_TYPE_POINTER; type = type->target)
        if (type->variable_length && lies_within(type->variable_length->origin.range, where))
            g_hash_table_insert(w->lengths, (void *)type->variable_length,
                                (void *)lw_evaluate(w, type->variable_length));
}

/* Addresses wrap at 64 bits as size_t does, so that conversion changes nothing in an index. */
static const lw_term *advance(lw_walker *w, const lw_term *pointer, const lw_type *type, const lw_term *index)
{
    return lw_term_add(pointer, lw_term_mul(lw_term_unwrap(index, 8, -1), size_of(w, type->target)));
}

const lw_term *lw_address_of(lw_walker *w, const lw_var *var)
{
    return lw_term_of(w->terms, (lw_atom){.kind = LW_ATOM_ADDRESS, .type = &any_pointer, .key = var});
}

static bool is_last_member(const lw_expr *place)
{
    if (place->kind != LW_EXPR_MEMBER)
        return false;
    const lw_record *record = lw_operand(place, 0)->type->record;
    return place->field == &record->fields.items[record->fields.count - 1];
}

static bool is_plainly_within(lw_walker *w, const lw_term *index, const lw_term *extent)
{
    const lw_term *low = lw_term_bound(index, false, 0, w->level);
    const lw_term *high = lw_term_bound(index, true, 0, w->level);
    return extent && low && high && low->least >= 0 && lw_term_sub(extent, high)->least > 0;
}

/* Old code runs off the end of a row on purpose, as in a[0][k], and off a struct's last member. Where the
 * text shows that, C's rule that a subscript stays within its array is not relied upon. */
static const lw_term *trusted_extent(lw_walker *w, const lw_place *array, const lw_term *index)
{
    const lw_term *extent = length_of(w, array->expr->type);
    if (!extent || (is_last_member(array->expr) && extent->most <= 1))
        return NULL;
    const lw_subscript *row = array->subscripts;
    if (row && row->node == array->expr && lw_term_is(row->index, 0) && index->depth > 0)
        return is_plainly_within(w, index, extent) ? extent : NULL;
    const lw_term *low = lw_term_bound(index, false, 0, w->level);
    const lw_term *high = lw_term_bound(index, true, 0, w->level);
    const lw_term *within = constant(w, 1);
    if (low && lw_term_resolve(low)->most < 0)
        within = lw_term_at_least(index, constant(w, 0));
    if (high && lw_term_resolve(lw_term_sub(high, extent))->least >= 0)
        within = lw_term_and(within, lw_term_less(index, extent));
    return lw_is_certain(w->facts->solver, w->nest->context, w->level, w->state.path, within) ? extent : NULL;
}

static lw_place place_of(lw_walker *w, const lw_expr *expr);

/* The array that a caller passed as this pointer, if the index stays within it; else null. */
static const lw_place *passed_array(lw_walker *w, const lw_type *type, const lw_term *address,
                                    const lw_term *index)
{
    LW_EACH(array, w->passed)
        if (array->address == address && type->target->size > 0 &&
            array->expr->type->target->size == type->target->size && array->expr->type->size > 0 &&
            is_plainly_within(w, index, length_of(w, array->expr->type)))
            return array;
    return NULL;
}

static lw_place element_of(lw_walker *w, const lw_expr *expr)
{
    const lw_expr *pointer = lw_operand(expr, 0);
    bool is_array = pointer->kind == LW_EXPR_DECAY && lw_operand(pointer, 0)->kind != LW_EXPR_STRING;
    lw_place whole =
        is_array ? place_of(w, lw_operand(pointer, 0)) : (lw_place){.address = lw_evaluate(w, pointer)};
    const lw_term *index = lw_evaluate(w, lw_operand(expr, 1));
    lw_place element = {advance(w, whole.address, pointer->type, index), expr, NULL};
    if (lw_is_modelling(w)) {
        const lw_place *passed = is_array ? NULL : passed_array(w, pointer->type, whole.address, index);
        if (passed)
            whole = *passed;
        lw_subscript *subscript = LW_NEW(w->arena, lw_subscript);
        *subscript = (lw_subscript){.node = expr,
                                    .index = index,
                                    .extent = is_array || passed ? trusted_extent(w, &whole, index) : NULL,
                                    .stride = size_of(w, pointer->type->target),
                                    .array = whole.address,
                                    .element = element.address,
                                    .outer = whole.subscripts};
        element.subscripts = subscript;
    }
    return element;
}

static lw_place place_of(lw_walker *w, const lw_expr *expr)
{
    switch (expr->kind) {
    case LW_EXPR_LITERAL:
        lw_declare_local(w, expr->var, NULL);
        return (lw_place){lw_address_of(w, expr->var), expr, NULL};
    case LW_EXPR_VAR:
        return (lw_place){lw_address_of(w, expr->var), expr, NULL};
    case LW_EXPR_DEREF:
        return (lw_place){lw_evaluate(w, lw_operand(expr, 0)), expr, NULL};
    case LW_EXPR_INDEX:
        return element_of(w, expr);
    case LW_EXPR_MEMBER: {
        lw_place record = place_of(w, lw_operand(expr, 0));
        return (lw_place){lw_term_plus(record.address, expr->field->offset), expr, record.subscripts};
    }
    case LW_EXPR_STRING:
        return (lw_place){
            lw_apply_operation(w, lw_make_expr(w->arena, LW_EXPR_DECAY, &any_pointer, expr, NULL), NULL, 0),
            expr, NULL};
    default: {
        /* A struct that is a value gets a variable, so that its members have places. */
        const lw_var *holder = lw_make_var(w->arena, "value", expr->type);
        lw_declare_local(w, holder, lw_evaluate(w, expr));
        return (lw_place){lw_address_of(w, holder), expr, NULL};
    }
    }
}

void lw_declare_local(lw_walker *w, const lw_var *var, const lw_term *value)
{
    const lw_term *yes = constant(w, 1);
    if (var->storage == LW_STORAGE_PARAMETER)
        evaluate_lengths(w, var->type, var->function->origin.range);
    bool in_first_clause = w->nest && var->declaration && var->declaration == w->nest->original->init;
    if (w->nest && !in_first_clause)
        g_hash_table_insert(w->nest->locals, (void *)var, (void *)w->level);
    const lw_expr *init = value ? NULL : var->init;
    if (lw_is_bound_var(w, var))
        lw_bind_cell(w, (lw_binding){.var = var,
                                     .type = var->type,
                                     .value = value ? value : lw_walk_unknown(w, var->type, NULL),
                                     .assigned = yes});
    if (!init)
        return;
    bool is_list = init->kind == LW_EXPR_INIT;
    for (size_t i = 0; i < (is_list ? init->operands.count : 1); i++) {
        const lw_expr *part = is_list ? lw_operand(init, i) : init;
        const lw_term *stored = lw_evaluate(w, part);
        lw_place place = {lw_term_plus(lw_address_of(w, var), is_list ? init->offsets[i] : 0),
                          lw_make_place(w->arena, var), NULL};
        if (lw_is_bound_var(w, var) || in_first_clause)
            lw_write_place(w, place, part->type, stored, NULL);
    }
}

static bool keeps_every_value(const lw_type *from, const lw_type *to)
{
    return from->kind == LW_TYPE_BOOL || (from->is_signed == to->is_signed && to->size >= from->size) ||
           (to->is_signed && to->size > from->size);
}

const lw_term *lw_convert_value(lw_walker *w, const lw_term *value, const lw_type *from, const lw_type *to)
{
    bool from_integer = lw_is_integer(from), from_pointer = from->kind == LW_TYPE_POINTER;
    if (lw_same_type(from, to) || to->kind == LW_TYPE_VOID || (from_pointer && to->kind == LW_TYPE_POINTER))
        return value;
    if (to->kind == LW_TYPE_BOOL && (from_integer || from_pointer))
        return lw_term_truth(value);
    if (to->kind == LW_TYPE_INT && from_integer && to->size <= 8 && from->size <= 8)
        return keeps_every_value(from, to) ? value : lw_term_wrap(value, to);
    if (to->kind == LW_TYPE_POINTER && lw_term_is(value, 0))
        return value;
    if (from_pointer || to->kind == LW_TYPE_POINTER)
        return lw_walk_unknown(w, to, NULL);
    lw_expr *model =
        lw_make_expr(w->arena, LW_EXPR_CAST, to, lw_make_expr(w->arena, LW_EXPR_INT, from, NULL, NULL), NULL);
    return lw_apply_operation(w, model, &value, 1);
}

/* Signed arithmetic is taken not to overflow, except with the huge factors of a hash or a generator. */
static const lw_term *result_in(const lw_walker *w, const lw_type *type, const lw_term *value)
{
    const int64_t huge = INT64_C(1) << (type->size < 8 ? 24 : 48);
    bool may_wrap = !type->is_signed || w->facts->overflow_wraps || value->count == 0;
    LW_EACH(monomial, *value)
        may_wrap |= monomial->coefficient > huge || monomial->coefficient < -huge;
    return may_wrap ? lw_term_wrap(value, type) : value;
}

static const lw_term *low_bits(const lw_term *value, int64_t modulus, const lw_type *type)
{
    const lw_term *divisor = lw_term_constant(value->table, modulus);
    const lw_term *rest = lw_term_mod(value, divisor, type);
    return rest->least >= 0 ? rest : lw_term_mod(lw_term_plus(rest, modulus), divisor, &lw_type_long);
}

static bool is_mask(const lw_term *term)
{
    return term->count == 0 && term->constant > 0 && term->constant < INT32_MAX &&
           (term->constant & (term->constant + 1)) == 0;
}

/* `2 * i | 1` is a sum, and `i ^ 1` is one with a remainder. Null for any other `|` or `^`. */
static const lw_term *with_bits(lw_op op, const lw_type *type, const lw_term *value, const lw_term *bits)
{
    const lw_atom *unknown = lw_term_as(value, LW_ATOM_UNKNOWN);
    bool may_alternate = op == LW_OP_BIT_XOR && lw_term_is(bits, 1) && unknown && !unknown->source;
    if (bits->count > 0 || bits->constant <= 0 || bits->constant > INT16_MAX ||
        (value->from_data && !may_alternate))
        return NULL;
    int64_t unit = lw_gcd(lw_term_content(value), value->constant), bit = bits->constant;
    if (bit < (unit & -unit))
        return lw_term_add(value, bits);
    if ((bit & (bit - 1)) != 0)
        return NULL;
    const lw_term *held = lw_term_sub(low_bits(value, 2 * bit, type), low_bits(value, bit, type));
    return lw_term_add(lw_term_add(value, bits), lw_term_times(held, op == LW_OP_BIT_XOR ? -2 : -1));
}

/* A value with the same lowest bit, in which each `^` is a sum. */
static const lw_term *with_same_parity(const lw_term *value)
{
    const lw_atom *atom = lw_term_as(value, LW_ATOM_APPLY);
    if (!atom || atom->source->kind != LW_EXPR_BINARY || atom->source->op != LW_OP_BIT_XOR ||
        atom->type->size > 8)
        return value;
    return lw_term_add(with_same_parity(atom->operands[0]), with_same_parity(atom->operands[1]));
}

/* `row << bits` is a row's offset, like `row * n`. */
static const lw_term *shifted_by_size(lw_walker *w, const lw_expr *model, const lw_term *a, const lw_term *b)
{
    if (a->depth <= b->depth || a->from_data || b->count == 0)
        return NULL;
    const lw_term *operands[] = {constant(w, 1), b};
    return result_in(w, model->type, lw_term_mul(a, lw_apply_operation(w, model, operands, 2)));
}

/* `k - k / n * n` is a remainder. */
static const lw_term *difference(const lw_term *a, const lw_term *b)
{
    LW_EACH(monomial, *b)
        for (int i = 0; i < monomial->degree; i++) {
            const lw_atom *quotient = monomial->atoms[i];
            if (quotient->kind == LW_ATOM_DIV && quotient->operands[0] == a &&
                lw_term_mul(quotient->term, quotient->operands[1]) == b)
                return lw_term_mod(a, quotient->operands[1], quotient->type);
        }
    return lw_term_sub(a, b);
}

/* Null if the operation has no model. */
static const lw_term *integer_operation(lw_walker *w, const lw_expr *model, const lw_term *a,
                                        const lw_term *b)
{
    lw_op op = model->op;
    const lw_type *type = model->type;
    bool small_shift = b->count == 0 && b->constant >= 0 && b->constant < 31;
    int64_t power = small_shift ? INT64_C(1) << b->constant : 0;
    switch (op) {
    case LW_OP_ADD:
        return result_in(w, type, lw_term_add(a, b));
    case LW_OP_SUB:
        return result_in(w, type, difference(a, b));
    case LW_OP_MUL:
        return result_in(w, type, lw_term_mul(a, b));
    case LW_OP_DIV:
        return lw_term_div(a, b, type);
    case LW_OP_MOD:
        return lw_term_mod(a, b, type);
    case LW_OP_SHL:
        return small_shift ? result_in(w, type, lw_term_times(a, power)) : shifted_by_size(w, model, a, b);
    case LW_OP_SHR:
        if (small_shift && a->least < 0)
            a = lw_term_sub(a, low_bits(a, power, type));
        return small_shift ? lw_term_div(a, lw_term_constant(a->table, power), type) : NULL;
    case LW_OP_BIT_AND:
        if (lw_term_is(b, 1))
            a = with_same_parity(a);
        if (is_mask(a) || is_mask(b))
            return is_mask(b) ? low_bits(a, b->constant + 1, type) : low_bits(b, a->constant + 1, type);
        return NULL;
    case LW_OP_BIT_OR:
    case LW_OP_BIT_XOR:
        return a->count == 0 ? with_bits(op, type, b, a) : with_bits(op, type, a, b);
    default:
        return NULL;
    }
}

static const lw_term *compare(lw_op op, const lw_term *a, const lw_term *b)
{
    switch (op) {
    case LW_OP_LT:
        return lw_term_less(a, b);
    case LW_OP_LE:
        return lw_term_at_least(b, a);
    case LW_OP_GT:
        return lw_term_less(b, a);
    case LW_OP_GE:
        return lw_term_at_least(a, b);
    case LW_OP_EQ:
        return lw_term_equal(a, b);
    default:
        return lw_term_not(lw_term_equal(a, b));
    }
}

static bool is_modelled(const lw_type *type)
{
    return (lw_is_integer(type) && type->size <= 8) || type->kind == LW_TYPE_POINTER;
}

/* An allocation in a loop is taken to succeed, since a port sets its memory aside before the loop. */
static bool is_null_test(lw_op op, const lw_term *pointer, const lw_term *other)
{
    return (op == LW_OP_EQ || op == LW_OP_NE) && lw_term_is(other, 0) && lw_own_block(pointer);
}

/* `model` is a BINARY whose operands have the values a and b. */
static const lw_term *operate(lw_walker *w, const lw_expr *model, const lw_term *a, const lw_term *b)
{
    const lw_type *left = lw_operand(model, 0)->type, *right = lw_operand(model, 1)->type;
    const lw_term *result = NULL, *both[] = {a, b};
    const lw_term *bounded = w->in_loop_test ? lw_real_bound(w, model, a, b) : NULL;
    if (bounded)
        return bounded;
    if (!is_modelled(left) || !is_modelled(right))
        return lw_apply_operation(w, model, both, 2);
    if (is_null_test(model->op, a, b) || is_null_test(model->op, b, a))
        result = constant(w, model->op == LW_OP_NE);
    else if (model->op >= LW_OP_LT && model->op <= LW_OP_NE)
        result = compare(model->op, lw_term_as_integer(a), lw_term_as_integer(b));
    else if (right->kind == LW_TYPE_POINTER)
        result = lw_term_div(lw_term_sub(lw_term_as_integer(a), lw_term_as_integer(b)),
                             size_of(w, left->target), &lw_type_long);
    else if (left->kind == LW_TYPE_POINTER)
        result = advance(w, a, left, model->op == LW_OP_ADD ? b : lw_term_times(b, -1));
    else
        result = integer_operation(w, model, a, b);
    return result ? result : lw_apply_operation(w, model, both, 2);
}

const lw_term *lw_evaluate_condition(lw_walker *w, const lw_expr *expr)
{
    if (w->nest && !w->in_loop_test)
        lw_recognise_comparison(w->facts->updates, expr);
    const lw_term *value = lw_evaluate(w, expr);
    if (lw_own_block(value))
        return constant(w, 1);
    return is_modelled(expr->type) ? lw_term_truth(value)
                                   : lw_convert_value(w, value, expr->type, &lw_type_condition);
}

static const lw_term *evaluate_logical(lw_walker *w, const lw_expr *expr)
{
    const lw_term *first = lw_evaluate_condition(w, lw_operand(expr, 0));
    const lw_term *goes_on = expr->op == LW_OP_AND ? first : lw_term_not(first);
    lw_state before = w->state;
    lw_assume(w, goes_on);
    const lw_term *second = lw_evaluate_condition(w, lw_operand(expr, 1));
    lw_state after = w->state;
    w->state = before;
    if (after.bindings != before.bindings || !after.reachable) {
        lw_assume(w, lw_term_not(goes_on));
        lw_join_state(w, after);
    }
    return expr->op == LW_OP_AND ? lw_term_and(first, second) : lw_term_or(first, second);
}

static const lw_term *evaluate_choice(lw_walker *w, const lw_expr *expr)
{
    const lw_term *test = lw_evaluate_condition(w, lw_operand(expr, 0));
    lw_state before = w->state;
    lw_assume(w, test);
    const lw_term *yes = lw_evaluate(w, lw_operand(expr, 1));
    lw_state after = w->state;
    w->state = before;
    lw_assume(w, lw_term_not(test));
    const lw_term *no = lw_evaluate(w, lw_operand(expr, 2));
    lw_join_state(w, after);
    return lw_term_select(test, yes, no, expr->type);
}

static const lw_term *evaluate_binary(lw_walker *w, const lw_expr *expr)
{
    if (expr->op == LW_OP_AND || expr->op == LW_OP_OR)
        return evaluate_logical(w, expr);
    if (expr->op == LW_OP_COMMA) {
        lw_evaluate_and_drop(w, lw_operand(expr, 0));
        return lw_evaluate(w, lw_operand(expr, 1));
    }
    if (w->nest && !w->in_loop_test)
        lw_recognise_comparison(w->facts->updates, expr);
    const lw_term *left = lw_evaluate(w, lw_operand(expr, 0));
    return operate(w, expr, left, lw_evaluate(w, lw_operand(expr, 1)));
}

static const lw_term *evaluate_unary(lw_walker *w, const lw_expr *expr)
{
    if (expr->op == LW_OP_NOT)
        return lw_term_not(lw_evaluate_condition(w, lw_operand(expr, 0)));
    const lw_term *value = lw_evaluate(w, lw_operand(expr, 0));
    if (!is_modelled(expr->type))
        return lw_apply_operation(w, expr, &value, 1);
    return result_in(w, expr->type,
                     lw_term_plus(lw_term_times(value, -1), expr->op == LW_OP_COMPLEMENT ? -1 : 0));
}

/* The value that `place op= amount` stores, computed in the type `wide`. */
static const lw_term *updated(lw_walker *w, const lw_expr *expr, const lw_term *old, const lw_type *wide,
                              const lw_expr *amount_expr, const lw_term *amount)
{
    const lw_type *type = lw_operand(expr, 0)->type;
    lw_expr *model = lw_make_expr(w->arena, LW_EXPR_BINARY, wide,
                                  lw_make_expr(w->arena, LW_EXPR_INT, wide, NULL, NULL), amount_expr);
    model->op = expr->op;
    return lw_convert_value(w, operate(w, model, lw_convert_value(w, old, type, wide), amount), wide, type);
}

static const lw_term *evaluate_assignment(lw_walker *w, const lw_expr *expr)
{
    lw_place place = place_of(w, lw_operand(expr, 0));
    const lw_type *type = place.expr->type;
    const lw_term *value = lw_evaluate(w, lw_operand(expr, 1));
    if (expr->op != LW_OP_NONE)
        value =
            updated(w, expr, lw_read_place(w, place, type, expr),
                    type->kind == LW_TYPE_POINTER ? type : expr->operand_type, lw_operand(expr, 1), value);
    lw_write_place(w, place, type, value, expr);
    bool is_cut = place.expr->kind == LW_EXPR_MEMBER && place.expr->field->bit_width > 0;
    return is_cut ? lw_walk_unknown(w, type, expr) : value;
}

static const lw_term *evaluate_step(lw_walker *w, const lw_expr *expr)
{
    lw_place place = place_of(w, lw_operand(expr, 0));
    const lw_type *type = place.expr->type;
    const lw_type *wide = lw_is_integer(type) && type->size < lw_type_int.size ? &lw_type_int : type;
    const lw_term *old = lw_read_place(w, place, type, expr);
    const lw_term *value = is_modelled(type)
                               ? updated(w, expr, old, wide, lw_make_long(w->arena, 1), constant(w, 1))
                               : lw_walk_unknown(w, type, expr);
    lw_write_place(w, place, type, value, expr);
    return expr->is_postfix ? old : value;
}

static const lw_term *evaluate_statements(lw_walker *w, const lw_expr *expr)
{
    const lw_stmts *body = &expr->body->children;
    LW_EACH(stmt, *body) {
        if (stmt == &body->items[body->count - 1] && (*stmt)->kind == LW_STMT_EXPR)
            return lw_evaluate(w, (*stmt)->expr);
        lw_run_stmt(w, *stmt);
    }
    return lw_walk_unknown(w, expr->type, expr);
}

static const lw_term *evaluate_opaque(lw_walker *w, const lw_expr *expr)
{
    if (lw_is_modelling(w))
        lw_note_obstacle(
            w, LW_REASON_UNKNOWN_CONSTRUCT, expr->origin.range,
            lw_format(w->arena, "The loop contains %s, which the analysis does not model.", expr->text));
    LW_EACH(each, expr->operands) {
        lw_state before = w->state;
        lw_assume(w, lw_walk_unknown(w, &lw_type_condition, NULL));
        if (lw_is_place(*each))
            place_of(w, *each);
        else
            lw_evaluate(w, *each);
        lw_join_state(w, before);
    }
    if (!w->nest)
        lw_forget_objects(w, lw_effects_of_expr(w->facts->whole, expr)->writes);
    return lw_walk_unknown(w, expr->type, expr);
}

const lw_term *lw_evaluate(lw_walker *w, const lw_expr *expr)
{
    if (!w->state.reachable)
        return constant(w, 0);
    w->steps++;
    switch (expr->kind) {
    case LW_EXPR_INT:
        if (!is_modelled(expr->type))
            return lw_apply_operation(w, expr, NULL, 0);
        return lw_is_integer(expr->type) && expr->integer < 0
                   ? lw_term_wrap(constant(w, expr->integer), expr->type)
                   : constant(w, expr->integer);
    case LW_EXPR_FLOAT:
    case LW_EXPR_FUNCTION:
        return lw_apply_operation(w, expr, NULL, 0);
    case LW_EXPR_LOAD:
        return lw_read_place(w, place_of(w, lw_operand(expr, 0)), expr->type, expr);
    case LW_EXPR_MEMBER:
        return lw_read_place(w, place_of(w, expr), expr->type, NULL);
    case LW_EXPR_ADDRESS:
    case LW_EXPR_DECAY:
        w->decayed = place_of(w, lw_operand(expr, 0));
        return w->decayed.address;
    case LW_EXPR_CAST:
        if (!expr->is_implicit)
            evaluate_lengths(w, expr->type, expr->origin.range);
        return lw_convert_value(w, lw_evaluate(w, lw_operand(expr, 0)), lw_operand(expr, 0)->type,
                                expr->type);
    case LW_EXPR_UNARY:
        return evaluate_unary(w, expr);
    case LW_EXPR_BINARY:
        return evaluate_binary(w, expr);
    case LW_EXPR_ASSIGN:
        return evaluate_assignment(w, expr);
    case LW_EXPR_STEP:
        return evaluate_step(w, expr);
    case LW_EXPR_CONDITIONAL:
        return evaluate_choice(w, expr);
    case LW_EXPR_CALL:
        return lw_evaluate_call(w, expr);
    case LW_EXPR_SIZEOF:
        evaluate_lengths(w, expr->operand_type, expr->origin.range);
        return size_of(w, expr->operand_type);
    case LW_EXPR_STATEMENTS:
        return evaluate_statements(w, expr);
    case LW_EXPR_OPAQUE:
        return evaluate_opaque(w, expr);
    case LW_EXPR_INIT:
        LW_EACH(each, expr->operands)
            lw_evaluate(w, *each);
        return lw_walk_unknown(w, expr->type, expr);
    default:
        place_of(w, expr);
        return lw_walk_unknown(w, expr->type, expr);
    }
}

void lw_evaluate_and_drop(lw_walker *w, const lw_expr *expr)
{
    if (expr->kind == LW_EXPR_BINARY && expr->op == LW_OP_COMMA) {
        lw_evaluate_and_drop(w, lw_operand(expr, 0));
        lw_evaluate_and_drop(w, lw_operand(expr, 1));
    } else if (expr->kind == LW_EXPR_CAST && expr->type->kind == LW_TYPE_VOID) {
        lw_evaluate_and_drop(w, lw_operand(expr, 0));
    } else {
        if (w->nest)
            lw_recognise_assignment(w->facts->updates, expr);
        lw_evaluate(w, expr);
    }
}
