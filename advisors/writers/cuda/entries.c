/* Prints entry expressions in a launcher. They may load and divide where the original would not have, so both
 * go through the runtime. */
#include "advisors/writers/cuda/launcher.h"

#include "advisors/writers/cuda/inspect.h"
#include "ir/print.h"
#include "ir/tree.h"

static const char *name_of_load(const lw_cu_launcher *launcher, const lw_expr *load)
{
    LW_EACH(known, launcher->loads)
        if (lw_same_expr(known->load, load))
            return known->name;
    return NULL;
}

static const char *declare(lw_cu_printer *printer, const lw_type *type, const char *wanted, const char *value)
{
    const char *name = lw_cu_outer_name(printer, wanted);
    lw_cu_line(printer, "%s = %s;", lw_cu_declaration(printer->source, type, name), value);
    return name;
}

/* Sizes recur in every bound, so each is loaded once, at the first place that always needs it. */
static lw_cu_code print_load(lw_cu_launcher *launcher, const lw_expr *load)
{
    lw_cu_printer *printer = launcher->printer;
    const lw_expr *place = load->operands.items[0];
    if (place->kind == LW_EXPR_VAR && !lw_cu_is_in_memory(launcher, place->var))
        return (lw_cu_code){0};
    if (place->kind == LW_EXPR_MEMBER && place->field->bit_width)
        return lw_cu_refuse(printer->source,
                            "its bounds read the bit-field %s; copy that to a variable first",
                            place->field->name);
    const char *name = name_of_load(launcher, load);
    if (name)
        return (lw_cu_code){name, LW_CU_PRIMARY};
    const char *value = lw_format(printer->arena, "lw_peek(run, %s)", lw_cu_address_of(printer, place).text);
    if (load->type->kind != LW_TYPE_INT || launcher->condition || printer->depth > 1)
        return (lw_cu_code){value, LW_CU_POSTFIX};
    name = declare(printer, load->type, lw_cu_name_from(printer->arena, lw_expr_text(printer->arena, load)),
                   value);
    LW_PUSH(printer->arena, launcher->loads, {load, name});
    return (lw_cu_code){name, LW_CU_PRIMARY};
}

static lw_cu_code print_call(lw_cu_printer *printer, const char *opening, const lw_expr *first,
                             const lw_expr *second)
{
    const char *left = lw_cu_expr(printer, first, LW_CU_ASSIGNMENT);
    return (lw_cu_code){
        lw_format(printer->arena, "%s%s, %s)", opening, left, lw_cu_expr(printer, second, LW_CU_ASSIGNMENT)),
        LW_CU_POSTFIX};
}

/* Some of its operands may not be evaluated. */
static lw_cu_code print_condition(lw_cu_launcher *launcher, const lw_expr *expr)
{
    if (launcher->condition)
        return (lw_cu_code){0};
    launcher->condition = expr;
    lw_cu_code code = lw_cu_print(launcher->printer, expr);
    launcher->condition = NULL;
    return code;
}

lw_cu_code lw_cu_print_entry(lw_cu_printer *printer, const lw_expr *expr)
{
    lw_cu_launcher *launcher = printer->owner;
    bool is_binary = expr->kind == LW_EXPR_BINARY;
    if (expr->kind == LW_EXPR_LOAD)
        return print_load(launcher, expr);
    if (expr->kind == LW_EXPR_CONDITIONAL && expr->op != LW_OP_NONE)
        return print_call(printer, expr->op == LW_OP_LT ? "lw_least(" : "lw_most(", expr->operands.items[1],
                          expr->operands.items[2]);
    if (expr->kind == LW_EXPR_CONDITIONAL || (is_binary && (expr->op == LW_OP_AND || expr->op == LW_OP_OR)))
        return print_condition(launcher, expr);
    if (lw_cu_is_unsafe_division(expr))
        return print_call(printer, expr->op == LW_OP_DIV ? "lw_divide(run, " : "lw_remainder(run, ",
                          lw_operand(expr, 0), lw_operand(expr, 1));
    return (lw_cu_code){0};
}

const char *lw_cu_evaluate(lw_cu_launcher *launcher, const char *name, const lw_expr *expr)
{
    const char *value = lw_cu_converted(launcher->printer, expr, expr->type);
    return name_of_load(launcher, expr) ? value : declare(launcher->printer, expr->type, name, value);
}
