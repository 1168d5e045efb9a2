/* Integer values that are the same in every run. */
#include "analyses/program/facts.h"

enum { DEEPEST_CHAIN = 16 }; /* of variables that are defined by one another */

static bool evaluate(lw_program_facts *facts, const lw_expr *expr, int depth, int64_t *value);

bool lw_is_never_reassigned(lw_program_facts *facts, const lw_var *var)
{
    if (!var->id || var->type->is_volatile || (var->function && var->function->error))
        return false;
    return var->type->is_const || (!var->address_taken && facts->vars[var->id].assignments == 0 &&
                                   (lw_is_automatic(var) || !lw_var_object(facts, var)->escapes));
}

bool lw_may_be_written(lw_program_facts *facts, const lw_var *var)
{
    const lw_type *element = var->type;
    while (element->kind == LW_TYPE_ARRAY && !element->is_const)
        element = element->target;
    if (element->is_const)
        return false;
    const lw_object *object = lw_object_of_var(facts, var);
    if (object->escapes || (var->storage == LW_STORAGE_GLOBAL && !facts->program->is_whole))
        return true;
    if (lw_is_automatic(var))
        return var->function->error ||
               lw_objects_may_include(lw_effects_of_stmt(facts, var->function->body)->writes, object);
    LW_EACH(function, facts->program->functions)
        if ((*function)->body &&
            ((*function)->error ||
             lw_objects_may_include(lw_effects_of_function(facts, *function)->writes, object)))
            return true;
    return false;
}

/* The bits as a value of the type. */
static int64_t wrap(uint64_t bits, const lw_type *type)
{
    if (type->kind == LW_TYPE_BOOL)
        return bits != 0;
    int unused = 64 - 8 * (int)type->size;
    return type->is_signed ? (int64_t)(bits << unused) >> unused : (int64_t)(bits << unused >> unused);
}

static bool parameter_value(lw_program_facts *facts, const lw_var *var, int depth, int64_t *value)
{
    bool open = false, is_first = true;
    const lw_call_sites *sites = lw_callers(facts, var->function, &open);
    size_t index = 0;
    while (index < var->function->parameters.count && var->function->parameters.items[index] != var)
        index++;
    LW_EACH(site, *sites) {
        int64_t given = 0;
        if (open || index + 1 >= site->call->operands.count ||
            !evaluate(facts, site->call->operands.items[index + 1], depth, &given) ||
            (!is_first && given != *value))
            return false;
        *value = given;
        is_first = false;
    }
    return !is_first;
}

static bool find_value(lw_program_facts *facts, const lw_var *var, int depth, int64_t *value)
{
    const lw_var_facts *known = &facts->vars[var->id];
    if (!lw_is_never_reassigned(facts, var)) {
        /* `int n; n = 100;` has no other value that may be read. */
        return var->storage == LW_STORAGE_LOCAL && !var->init && !var->address_taken &&
               !var->type->is_volatile && !var->function->error && known->assignments == 1 &&
               known->assigned && evaluate(facts, known->assigned, depth, value);
    }
    if (var->storage == LW_STORAGE_PARAMETER)
        return parameter_value(facts, var, depth, value);
    *value = 0;
    return var->init ? evaluate(facts, var->init, depth, value) : !lw_is_automatic(var) && var->unit;
}

static bool var_value(lw_program_facts *facts, const lw_var *var, int depth, int64_t *value)
{
    lw_var_facts *known = &facts->vars[var->id];
    if (!var->id || depth > DEEPEST_CHAIN)
        return false;
    if (known->constancy == LW_NOT_ASKED) {
        known->constancy = LW_VARYING; /* which is also the answer for one that depends on itself */
        if (find_value(facts, var, depth + 1, &known->value))
            known->constancy = LW_CONSTANT;
    }
    *value = known->value;
    return known->constancy == LW_CONSTANT;
}

static bool divide(lw_op op, int64_t a, int64_t b, bool is_signed, uint64_t *bits)
{
    if (b == 0 || (is_signed && a == INT64_MIN && b == -1))
        return false;
    if (is_signed)
        *bits = (uint64_t)(op == LW_OP_DIV ? a / b : a % b);
    else
        *bits = op == LW_OP_DIV ? (uint64_t)a / (uint64_t)b : (uint64_t)a % (uint64_t)b;
    return true;
}

static bool compare(lw_op op, int64_t a, int64_t b, bool is_signed)
{
    bool is_less = is_signed ? a < b : (uint64_t)a < (uint64_t)b;
    if (a == b)
        return op == LW_OP_EQ || op == LW_OP_LE || op == LW_OP_GE;
    return op == LW_OP_NE || (is_less ? op == LW_OP_LT || op == LW_OP_LE : op == LW_OP_GT || op == LW_OP_GE);
}

/* A unary operator ignores `b`. */
static bool operate(lw_op op, int64_t a, int64_t b, const lw_type *type, uint64_t *bits)
{
    uint64_t x = (uint64_t)a, y = (uint64_t)b;
    if (op == LW_OP_DIV || op == LW_OP_MOD)
        return divide(op, a, b, type->is_signed, bits);
    if (op == LW_OP_SHL || op == LW_OP_SHR) {
        if (b < 0 || b >= 8 * type->size)
            return false;
        uint64_t shifted_right = type->is_signed ? (uint64_t)(a >> b) : x >> b;
        *bits = op == LW_OP_SHL ? x << b : shifted_right;
        return true;
    }
    if (op >= LW_OP_LT && op <= LW_OP_NE) {
        *bits = compare(op, a, b, type->is_signed);
        return true;
    }
    const uint64_t results[] = {
        [LW_OP_NONE] = x,        [LW_OP_ADD] = x + y,    [LW_OP_SUB] = x - y,     [LW_OP_MUL] = x * y,
        [LW_OP_BIT_AND] = x & y, [LW_OP_BIT_OR] = x | y, [LW_OP_BIT_XOR] = x ^ y, [LW_OP_AND] = x && y,
        [LW_OP_OR] = x || y,     [LW_OP_COMMA] = y,      [LW_OP_NEGATE] = -x,     [LW_OP_NOT] = !x,
        [LW_OP_COMPLEMENT] = ~x,
    };
    *bits = results[op];
    return true;
}

static bool evaluate_bits(lw_program_facts *facts, const lw_expr *expr, int depth, uint64_t *bits)
{
    const lw_expr *const *operands = expr->operands.items;
    int64_t a = 0, b = 0;
    bool is_known = false;
    switch (expr->kind) {
    case LW_EXPR_INT:
        a = expr->integer;
        is_known = true;
        break;
    case LW_EXPR_LOAD:
        is_known = operands[0]->kind == LW_EXPR_VAR && var_value(facts, operands[0]->var, depth, &a);
        break;
    case LW_EXPR_CAST:
        is_known = evaluate(facts, operands[0], depth, &a);
        break;
    case LW_EXPR_CONDITIONAL:
        is_known = evaluate(facts, operands[0], depth, &b) && evaluate(facts, operands[b ? 1 : 2], depth, &a);
        break;
    case LW_EXPR_UNARY:
    case LW_EXPR_BINARY:
        return evaluate(facts, operands[0], depth, &a) &&
               (expr->kind == LW_EXPR_UNARY || evaluate(facts, operands[1], depth, &b)) &&
               operate(expr->op, a, b, operands[0]->type, bits);
    default:
        break;
    }
    *bits = (uint64_t)a;
    return is_known;
}

static bool evaluate(lw_program_facts *facts, const lw_expr *expr, int depth, int64_t *value)
{
    uint64_t bits = 0;
    if (!lw_is_integer(expr->type) || expr->type->size > 8 || !evaluate_bits(facts, expr, depth, &bits))
        return false;
    *value = wrap(bits, expr->type);
    return true;
}

bool lw_constant_value(lw_program_facts *facts, const lw_expr *expr, int64_t *value)
{
    return evaluate(facts, expr, 0, value);
}
