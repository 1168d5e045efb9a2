#include "arrays/formulas.h"

#include <math.h>
#include <stdlib.h>

typedef const lw_expr *value;

#define NUMBER(type_kind, c_type, signedness)                                                                \
    {                                                                                                        \
        .kind = (type_kind), .name = #c_type, .size = sizeof(c_type), .align = _Alignof(c_type),             \
        .is_signed = (signedness), .length = -1                                                              \
    }
static const lw_type c_types[LW_BC_TYPE_COUNT] = {NUMBER(LW_TYPE_BOOL, _Bool, false),
                                                  NUMBER(LW_TYPE_INT, signed char, true),
                                                  NUMBER(LW_TYPE_INT, short, true),
                                                  NUMBER(LW_TYPE_INT, int, true),
                                                  NUMBER(LW_TYPE_INT, long, true),
                                                  NUMBER(LW_TYPE_INT, unsigned char, false),
                                                  NUMBER(LW_TYPE_INT, unsigned short, false),
                                                  NUMBER(LW_TYPE_INT, unsigned int, false),
                                                  NUMBER(LW_TYPE_INT, unsigned long, false),
                                                  NUMBER(LW_TYPE_FLOAT, float, true),
                                                  NUMBER(LW_TYPE_FLOAT, double, true)};

const lw_type *lw_bc_c_type(lw_bc_type type)
{
    return &c_types[type];
}

/* ---- Small pieces ---- */

static bool is_real(const lw_type *type)
{
    return type->kind == LW_TYPE_FLOAT;
}

static const lw_type *promoted(const lw_type *type)
{
    return type->size < lw_type_int.size ? &lw_type_int : type;
}

/* The type in which sums and products wrap round. */
static const lw_type *wrapping(const lw_type *type)
{
    return is_real(type) ? type : &c_types[type->size > lw_type_int.size ? LW_BC_UINT64 : LW_BC_UINT32];
}

static value cast(const lw_bc_formula *f, const lw_type *type, value x)
{
    return lw_make_cast(f->arena, type, x);
}

static value number(const lw_bc_formula *f, const lw_type *type, double x)
{
    return is_real(type) ? lw_make_real(f->arena, type, x)
                         : lw_make_integer(f->arena, promoted(type), (int64_t)x);
}

/* The right side is converted to the left's promoted type. */
static value op(const lw_bc_formula *f, value a, lw_op how, value b)
{
    const lw_type *type = promoted(a->type);
    return lw_make_binary(f->arena, how, cast(f, type, a), cast(f, type, b));
}

static value against(const lw_bc_formula *f, value a, lw_op how, double b)
{
    return op(f, a, how, number(f, a->type, b));
}

static value wrapped(const lw_bc_formula *f, value a, lw_op how, value b)
{
    return op(f, cast(f, wrapping(a->type), a), how, b);
}

static value choose(const lw_bc_formula *f, value test, value yes, value no)
{
    const lw_type *type = promoted(yes->type);
    return lw_make_conditional(f->arena, test, cast(f, type, yes), cast(f, type, no));
}

static value call(const lw_bc_formula *f, const char *name, value a, value b)
{
    return lw_make_library_call(
        f->arena, a->type->size == sizeof(float) ? lw_format(f->arena, "%sf", name) : name, a->type, a, b);
}

static value is_nan(const lw_bc_formula *f, value x)
{
    return op(f, x, LW_OP_NE, x);
}

static value negated(const lw_bc_formula *f, value x)
{
    return is_real(x->type) ? lw_make_unary(f->arena, LW_OP_NEGATE, x)
                            : op(f, number(f, wrapping(x->type), 0), LW_OP_SUB, x);
}

static void add(const lw_bc_formula *f, const lw_stmt *stmt)
{
    LW_PUSH(f->arena, *f->statements, stmt);
}

static const lw_var *declare(const lw_bc_formula *f, const char *name, value x)
{
    lw_var *var = lw_make_var(f->arena, name, x->type);
    var->init = x;
    add(f, lw_make_declaration(f->arena, var));
    return var;
}

static value let(const lw_bc_formula *f, const char *name, value x)
{
    return x->kind == LW_EXPR_LOAD ? x : lw_make_value(f->arena, declare(f, name, x));
}

static const lw_stmt *assign(const lw_bc_formula *f, const lw_var *var, lw_op how, value x)
{
    return lw_make_assignment(f->arena, lw_make_place(f->arena, var), how, x);
}

static const lw_stmt *both(const lw_bc_formula *f, const lw_stmt *first, const lw_stmt *second)
{
    lw_stmts two = {0};
    LW_PUSH(f->arena, two, first);
    LW_PUSH(f->arena, two, second);
    return lw_make_block(f->arena, two);
}

/* ---- Conversions ---- */

/* C leaves a real that does not fit undefined, and processors differ. This is what NumPy gives on x86-64. */
const lw_expr *lw_bc_convert(const lw_bc_formula *f, const lw_expr *x, const lw_type *type)
{
    if (!is_real(x->type) || type->kind != LW_TYPE_INT)
        return cast(f, type, x);
    x = let(f, "real", x);
    bool is_narrow = type->size < lw_type_int.size || lw_same_type(type, &lw_type_int);
    const lw_type *through = is_narrow ? &lw_type_int : &lw_type_long;
    value whole =
        choose(f, against(f, call(f, "fabs", x, NULL), LW_OP_LT, is_narrow ? 0x1p31 : 0x1p63),
               cast(f, through, x), lw_make_integer(f->arena, through, is_narrow ? INT32_MIN : INT64_MIN));
    if (!lw_same_type(type, &lw_type_unsigned_long))
        return cast(f, type, whole);
    return choose(f, against(f, x, LW_OP_GE, 0x1p63),
                  choose(f, against(f, x, LW_OP_LT, 0x1p64), cast(f, type, x), number(f, type, 0)), whole);
}

/* ---- Division ---- */

static value signs_differ(const lw_bc_formula *f, value rest, value b)
{
    return op(f, against(f, rest, LW_OP_NE, 0), LW_OP_AND,
              op(f, against(f, rest, LW_OP_LT, 0), LW_OP_NE, against(f, b, LW_OP_LT, 0)));
}

/* Dividing by 0 gives 0, and the least integer by -1 gives itself. */
static value divide_integers(const lw_bc_formula *f, lw_bc_op kind, value a, value b)
{
    bool is_signed = a->type->is_signed;
    value is_zero = against(f, b, LW_OP_EQ, 0), zero = number(f, a->type, 0);
    value traps = is_signed ? op(f, is_zero, LW_OP_OR, against(f, b, LW_OP_EQ, -1)) : is_zero;
    value by = let(f, "by", choose(f, traps, number(f, a->type, 1), b));
    value rest = op(f, a, LW_OP_MOD, by), quotient = op(f, a, LW_OP_DIV, by);
    if (kind == LW_BC_FMOD || !is_signed)
        return kind == LW_BC_FLOOR_DIVIDE ? choose(f, is_zero, zero, quotient) : rest;
    rest = let(f, "rest", rest);
    if (kind == LW_BC_REMAINDER)
        return choose(f, signs_differ(f, rest, by), op(f, rest, LW_OP_ADD, by), rest);
    return choose(f, traps, choose(f, is_zero, zero, negated(f, a)),
                  op(f, quotient, LW_OP_SUB, signs_differ(f, rest, by)));
}

/* The quotient comes from the exact remainder, so that the two always agree. */
static value divide_reals(const lw_bc_formula *f, lw_bc_op kind, value a, value b)
{
    if (kind == LW_BC_FMOD)
        return call(f, "fmod", a, b);
    value rest = let(f, "rest", call(f, "fmod", a, b)), zero = number(f, a->type, 0);
    if (kind == LW_BC_REMAINDER)
        return choose(f, against(f, rest, LW_OP_EQ, 0), call(f, "copysign", zero, b),
                      choose(f, signs_differ(f, rest, b), op(f, rest, LW_OP_ADD, b), rest));
    value near =
        let(f, "near",
            op(f, op(f, op(f, a, LW_OP_SUB, rest), LW_OP_DIV, b), LW_OP_SUB, signs_differ(f, rest, b)));
    value whole = let(f, "whole", call(f, "floor", near, NULL)), plain = op(f, a, LW_OP_DIV, b);
    value rounded = choose(f, against(f, op(f, near, LW_OP_SUB, whole), LW_OP_GT, 0.5),
                           against(f, whole, LW_OP_ADD, 1), whole);
    return choose(f, against(f, b, LW_OP_EQ, 0), plain,
                  choose(f, against(f, near, LW_OP_EQ, 0), call(f, "copysign", zero, plain), rounded));
}

/* ---- Powers ---- */

static value whole_power(const lw_bc_formula *f, value x, int exponent)
{
    if (exponent < 2)
        return exponent ? x : number(f, x->type, 1);
    value root = let(f, "power", whole_power(f, x, exponent / 2)), square = wrapped(f, root, LW_OP_MUL, root);
    return exponent % 2 ? op(f, square, LW_OP_MUL, x) : square;
}

/* Products and a root are many times quicker than pow, and as good to a few units in the last place. */
static value fixed_power(const lw_bc_formula *f, value x, int halves)
{
    if (halves == 1)
        return call(f, "sqrt", x, NULL);
    value power = whole_power(f, x, abs(halves) / 2);
    if (halves % 2)
        power = choose(f, against(f, x, LW_OP_EQ, -HUGE_VAL), number(f, x->type, HUGE_VAL),
                       call(f, "fabs", op(f, power, LW_OP_MUL, call(f, "sqrt", x, NULL)), NULL));
    return halves < 0 ? op(f, number(f, x->type, 1), LW_OP_DIV, power) : power;
}

static value integer_power(const lw_bc_formula *f, value x, value exponent)
{
    const lw_type *type = wrapping(x->type);
    const lw_var *power = declare(f, "power", number(f, type, 1)),
                 *factor = declare(f, "factor", cast(f, type, x));
    const lw_var *bits = declare(f, "bits", cast(f, type, exponent));
    value left = lw_make_value(f->arena, bits), result = lw_make_value(f->arena, power);
    value by = lw_make_value(f->arena, factor);
    lw_stmt *loop = LW_NEW(f->arena, lw_stmt);
    *loop = (lw_stmt){
        .kind = LW_STMT_WHILE,
        .expr = against(f, left, LW_OP_NE, 0),
        .body =
            both(f, lw_make_if(f->arena, against(f, left, LW_OP_BIT_AND, 1), assign(f, power, LW_OP_MUL, by)),
                 both(f, assign(f, factor, LW_OP_MUL, by), assign(f, bits, LW_OP_SHR, number(f, type, 1))))};
    add(f, loop);
    if (!x->type->is_signed)
        return result;
    value is_unit = op(f, against(f, x, LW_OP_EQ, 1), LW_OP_OR, against(f, x, LW_OP_EQ, -1));
    return choose(f, op(f, against(f, exponent, LW_OP_GE, 0), LW_OP_OR, is_unit), result, number(f, type, 0));
}

/* ---- Element by element ---- */

static value shifted(const lw_bc_formula *f, lw_bc_op kind, value a, value b)
{
    value fits = against(f, cast(f, &lw_type_unsigned_long, b), LW_OP_LT, 8 * (double)a->type->size);
    if (kind == LW_BC_LEFT_SHIFT)
        return choose(f, fits, wrapped(f, a, LW_OP_SHL, b), number(f, a->type, 0));
    return choose(f, fits, op(f, a, LW_OP_SHR, b),
                  lw_make_unary(f->arena, LW_OP_NEGATE, against(f, a, LW_OP_LT, 0)));
}

static value extreme(const lw_bc_formula *f, lw_bc_op kind, value a, value b)
{
    value wins = op(f, a, kind == LW_BC_MINIMUM || kind == LW_BC_FMIN ? LW_OP_LE : LW_OP_GE, b);
    return choose(f, is_real(a->type) ? op(f, wins, LW_OP_OR, is_nan(f, kind >= LW_BC_FMIN ? b : a)) : wins,
                  a, b);
}

static value sign_of(const lw_bc_formula *f, value x)
{
    value sign = op(f, against(f, x, LW_OP_GT, 0), LW_OP_SUB, against(f, x, LW_OP_LT, 0));
    return is_real(x->type) ? choose(f, is_nan(f, x), x, sign) : sign;
}

static value of_one(const lw_bc_formula *f, lw_bc_op kind, value x)
{
    bool real = is_real(x->type);
    const char *name = lw_bc_op_name(kind);
    switch (kind) {
    case LW_BC_COPY:
    case LW_BC_IOTA:
        return x;
    case LW_BC_NEGATIVE:
        return negated(f, x);
    case LW_BC_ABSOLUTE:
        return real ? call(f, "fabs", x, NULL) : choose(f, against(f, x, LW_OP_LT, 0), negated(f, x), x);
    case LW_BC_SIGN:
        return sign_of(f, x);
    case LW_BC_SQUARE:
        return wrapped(f, x, LW_OP_MUL, x);
    case LW_BC_INVERT:
        return x->type->kind == LW_TYPE_BOOL
                   ? against(f, x, LW_OP_EQ, 0)
                   : lw_make_unary(f->arena, LW_OP_COMPLEMENT, cast(f, promoted(x->type), x));
    case LW_BC_LOGICAL_NOT:
        return against(f, x, LW_OP_EQ, 0);
    case LW_BC_ISNAN:
        return is_nan(f, x);
    case LW_BC_ISINF:
    case LW_BC_ISFINITE:
        return real
                   ? against(f, call(f, "fabs", x, NULL), kind == LW_BC_ISINF ? LW_OP_EQ : LW_OP_LT, HUGE_VAL)
                   : number(f, &lw_type_int, kind == LW_BC_ISFINITE);
    case LW_BC_SIGNBIT:
        return against(f, call(f, "copysign", number(f, x->type, 1), x), LW_OP_LT, 0);
    default:
        return call(f, g_str_has_prefix(name, "arc") ? lw_format(f->arena, "a%s", name + 3) : name, x, NULL);
    }
}

static value of_two(const lw_bc_formula *f, lw_bc_op kind, value a, value b)
{
    static const lw_op operators[LW_BC_WHERE] = {[LW_BC_ADD] = LW_OP_ADD,
                                                 [LW_BC_SUBTRACT] = LW_OP_SUB,
                                                 [LW_BC_MULTIPLY] = LW_OP_MUL,
                                                 [LW_BC_DIVIDE] = LW_OP_DIV,
                                                 [LW_BC_BITWISE_AND] = LW_OP_BIT_AND,
                                                 [LW_BC_BITWISE_OR] = LW_OP_BIT_OR,
                                                 [LW_BC_BITWISE_XOR] = LW_OP_BIT_XOR,
                                                 [LW_BC_LOGICAL_AND] = LW_OP_BIT_AND,
                                                 [LW_BC_LOGICAL_OR] = LW_OP_BIT_OR,
                                                 [LW_BC_LOGICAL_XOR] = LW_OP_BIT_XOR,
                                                 [LW_BC_EQUAL] = LW_OP_EQ,
                                                 [LW_BC_NOT_EQUAL] = LW_OP_NE,
                                                 [LW_BC_LESS] = LW_OP_LT,
                                                 [LW_BC_LESS_EQUAL] = LW_OP_LE,
                                                 [LW_BC_GREATER] = LW_OP_GT,
                                                 [LW_BC_GREATER_EQUAL] = LW_OP_GE};
    bool real = is_real(a->type);
    if (kind <= LW_BC_DIVIDE)
        return wrapped(f, a, operators[kind], b);
    if (kind <= LW_BC_FMOD)
        return real ? divide_reals(f, kind, a, b) : divide_integers(f, kind, a, b);
    if (kind == LW_BC_POWER)
        return f->task->has_exponent ? fixed_power(f, a, f->task->halves)
               : real                ? call(f, "pow", a, b)
                                     : integer_power(f, a, b);
    if (kind <= LW_BC_FMAX)
        return extreme(f, kind, a, b);
    if (kind <= LW_BC_COPYSIGN)
        return call(f, kind == LW_BC_ARCTAN2 ? "atan2" : lw_bc_op_name(kind), a, b);
    if (kind == LW_BC_LEFT_SHIFT || kind == LW_BC_RIGHT_SHIFT)
        return shifted(f, kind, a, b);
    if (kind >= LW_BC_LOGICAL_AND && kind <= LW_BC_LOGICAL_XOR)
        return op(f, against(f, a, LW_OP_NE, 0), operators[kind], against(f, b, LW_OP_NE, 0));
    return op(f, a, operators[kind], b);
}

const lw_expr *lw_bc_apply(const lw_bc_formula *f, const lw_expr *const *inputs)
{
    lw_bc_op kind = f->task->op;
    bool is_test = (kind >= LW_BC_LOGICAL_NOT && kind <= LW_BC_SIGNBIT) ||
                   (kind >= LW_BC_LOGICAL_AND && kind <= LW_BC_GREATER_EQUAL);
    if (kind == LW_BC_ADD_PRODUCT)
        return cast(f, &c_types[f->task->type],
                    wrapped(f, inputs[1], LW_OP_ADD, wrapped(f, inputs[2], LW_OP_MUL, inputs[3])));
    value result = kind == LW_BC_WHERE                      ? choose(f, inputs[1], inputs[2], inputs[3])
                   : kind < LW_BC_ADD || kind == LW_BC_IOTA ? of_one(f, kind, inputs[1])
                                                            : of_two(f, kind, inputs[1], inputs[2]);
    return cast(f, &c_types[is_test ? LW_BC_BOOL : f->task->type], result);
}

/* ---- Indices ---- */

const lw_expr *lw_bc_resolve_index(const lw_bc_formula *f, const lw_expr *index, const lw_expr *extent,
                                   const lw_expr **is_in_range)
{
    value place =
        let(f, "k", choose(f, against(f, index, LW_OP_LT, 0), op(f, index, LW_OP_ADD, extent), index));
    *is_in_range = op(f, cast(f, &lw_type_unsigned_long, place), LW_OP_LT, extent);
    return place;
}

void lw_bc_add_to(const lw_bc_formula *f, const lw_expr *place, const lw_expr *term)
{
    if (lw_same_type(place->type, term->type)) {
        add(f, lw_make_assignment(f->arena, place,
                                  term->type->kind == LW_TYPE_BOOL ? LW_OP_BIT_OR : LW_OP_ADD, term));
        return;
    }
    value old = lw_bc_convert(f, lw_make_load(f->arena, place), term->type);
    value sum = cast(f, term->type, wrapped(f, old, LW_OP_ADD, term));
    add(f, lw_make_assignment(f->arena, place, LW_OP_NONE, lw_bc_convert(f, sum, place->type)));
}

/* ---- Totals ---- */

static void add_total(const lw_bc_formula *f, lw_bc_totals *totals, const char *name, value start)
{
    lw_var *var = lw_make_var(f->arena, name, start->type);
    var->init = start;
    totals->vars[totals->count++] = var;
}

static value worst(const lw_bc_formula *f, const lw_type *type, bool wants_least)
{
    if (is_real(type))
        return number(f, type, wants_least ? HUGE_VAL : -HUGE_VAL);
    int64_t most = (int64_t)(UINT64_MAX >> (64 - 8 * type->size + type->is_signed));
    return lw_make_integer(f->arena, type, wants_least ? most : type->is_signed ? -most - 1 : 0);
}

/* A sum of floats is made in doubles, which is at least as accurate as NumPy's sum by halves. */
lw_bc_totals lw_bc_new_totals(const lw_bc_formula *f)
{
    lw_bc_op kind = f->task->op;
    const lw_type *type = &c_types[f->task->type];
    const lw_type *exact = type->kind == LW_TYPE_BOOL ? &lw_type_unsigned_long : wrapping(type);
    bool finds_place = lw_bc_finds_place(kind);
    lw_bc_totals totals = {0};
    if (kind == LW_BC_SUM || kind == LW_BC_MATMUL) {
        add_total(f, &totals, "sum", number(f, is_real(type) ? &lw_type_double : exact, 0));
    } else if (kind == LW_BC_CUMSUM) {
        add_total(f, &totals, "sum", number(f, exact, -0.0));
    } else if (kind == LW_BC_PROD || kind == LW_BC_CUMPROD) {
        add_total(f, &totals, "product", number(f, exact, 1));
    } else if (kind == LW_BC_MIN || kind == LW_BC_MAX || finds_place) {
        add_total(f, &totals, "best", worst(f, promoted(type), kind == LW_BC_MIN || kind == LW_BC_ARGMIN));
        if (finds_place)
            add_total(f, &totals, "at", number(f, &lw_type_long, 0));
        if (is_real(type))
            add_total(f, &totals, finds_place ? "first_nan" : "has_nan",
                      finds_place ? worst(f, &lw_type_long, true) : number(f, &lw_type_int, 0));
    } else {
        add_total(f, &totals, "found", number(f, &lw_type_int, 0));
    }
    return totals;
}

/* `position` is null if the place is not wanted. */
static const lw_stmt *keep_if_better(const lw_bc_formula *f, const lw_bc_totals *totals, value x,
                                     value position)
{
    const lw_var *best = totals->vars[0];
    lw_op wins = f->task->op == LW_BC_MIN || f->task->op == LW_BC_ARGMIN ? LW_OP_LT : LW_OP_GT;
    const lw_stmt *keep = assign(f, best, LW_OP_NONE, x);
    return lw_make_if(f->arena, op(f, x, wins, lw_make_value(f->arena, best)),
                      position ? both(f, keep, assign(f, totals->vars[1], LW_OP_NONE, position)) : keep);
}

static const lw_stmt *keep_if_earlier(const lw_bc_formula *f, const lw_var *first, value position)
{
    return lw_make_if(f->arena, op(f, position, LW_OP_LT, lw_make_value(f->arena, first)),
                      assign(f, first, LW_OP_NONE, position));
}

static void accumulate_extreme(const lw_bc_formula *f, const lw_bc_totals *totals, value x, value position)
{
    bool finds_place = lw_bc_finds_place(f->task->op);
    const lw_var *nan = totals->vars[totals->count - 1];
    x = let(f, "x", cast(f, totals->vars[0]->type, x));
    add(f, keep_if_better(f, totals, x, finds_place ? position : NULL));
    if (is_real(x->type))
        add(f, finds_place ? lw_make_if(f->arena, is_nan(f, x), keep_if_earlier(f, nan, position))
                           : assign(f, nan, LW_OP_BIT_OR, is_nan(f, x)));
}

void lw_bc_merge_places(const lw_bc_formula *f, const lw_bc_totals *whole, const lw_bc_totals *part)
{
    add(f, keep_if_better(f, whole, lw_make_value(f->arena, part->vars[0]),
                          lw_make_value(f->arena, part->vars[1])));
    if (is_real(whole->vars[0]->type))
        add(f, keep_if_earlier(f, whole->vars[2], lw_make_value(f->arena, part->vars[2])));
}

void lw_bc_accumulate(const lw_bc_formula *f, const lw_bc_totals *totals, const lw_expr *const *inputs,
                      const lw_expr *position)
{
    const lw_var *total = totals->vars[0];
    lw_bc_op kind = f->task->op;
    value x = inputs[1], is_in_range = NULL;
    if (kind == LW_BC_SUM || kind == LW_BC_CUMSUM) {
        add(f, assign(f, total, LW_OP_ADD, x));
    } else if (kind == LW_BC_MATMUL) {
        add(f, assign(f, total, LW_OP_ADD, op(f, cast(f, total->type, x), LW_OP_MUL, inputs[2])));
    } else if (kind == LW_BC_PROD || kind == LW_BC_CUMPROD) {
        add(f, assign(f, total, LW_OP_MUL, x));
    } else if (kind == LW_BC_ANY || kind == LW_BC_ALL) {
        add(f, assign(f, total, LW_OP_BIT_OR, against(f, x, kind == LW_BC_ANY ? LW_OP_NE : LW_OP_EQ, 0)));
    } else if (kind == LW_BC_CHECK_INDEX) {
        lw_bc_resolve_index(f, x, inputs[2], &is_in_range);
        add(f, assign(f, total, LW_OP_BIT_OR, lw_make_unary(f->arena, LW_OP_NOT, is_in_range)));
    } else {
        accumulate_extreme(f, totals, x, position);
    }
}

const lw_expr *lw_bc_conclude(const lw_bc_formula *f, const lw_expr *const *totals)
{
    lw_bc_op kind = f->task->op;
    const lw_type *type = &c_types[f->task->type];
    if (lw_bc_finds_place(kind))
        return !is_real(type) ? totals[1]
                              : choose(f, op(f, totals[2], LW_OP_LT, worst(f, &lw_type_long, true)),
                                       totals[2], totals[1]);
    if (kind == LW_BC_ANY || kind == LW_BC_ALL || kind == LW_BC_CHECK_INDEX)
        return against(f, totals[0], kind == LW_BC_ALL ? LW_OP_EQ : LW_OP_NE, 0);
    if ((kind == LW_BC_MIN || kind == LW_BC_MAX) && is_real(type))
        return choose(f, totals[1], number(f, type, NAN), totals[0]);
    return cast(f, type, totals[0]);
}
