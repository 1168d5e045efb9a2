/* The estimate by which the host skips a launcher's call. It stands in a macro among the user's own, and
 * where their types may be unknown, so it uses neither their names nor their types. */
#include "advisors/writers/cuda/launcher.h"

#include "advisors/estimates.h"
#include "advisors/writers/cuda/inspect.h"
#include "ir/print.h"
#include "ir/tree.h"

#include <inttypes.h>

/* ---- What may be read ---- */

static const lw_expr *whole_of(const lw_expr *place)
{
    return place->kind == LW_EXPR_MEMBER ? whole_of(lw_operand(place, 0)) : place;
}

/* Whether every evaluation of `expr` reads the object `whole`, or a member of it. */
static bool always_reads(const lw_expr *expr, const lw_expr *whole)
{
    if (expr->kind == LW_EXPR_LOAD && lw_same_expr(whole_of(lw_operand(expr, 0)), whole))
        return true;
    bool may_stop = expr->kind == LW_EXPR_CONDITIONAL ||
                    (expr->kind == LW_EXPR_BINARY && (expr->op == LW_OP_AND || expr->op == LW_OP_OR));
    size_t count = expr->kind == LW_EXPR_SIZEOF ? 0 : may_stop ? 1 : expr->operands.count;
    for (size_t i = 0; i < count; i++)
        if (always_reads(lw_operand(expr, i), whole))
            return true;
    return false;
}

static bool header_reads(const lw_stmt *loop, const lw_expr *whole)
{
    const lw_stmt *init = loop->init;
    for (size_t i = 0; init && i < init->vars.count; i++)
        if (init->vars.items[i]->init && always_reads(init->vars.items[i]->init, whole))
            return true;
    return (init && init->expr && always_reads(init->expr, whole)) ||
           (loop->kind != LW_STMT_DO && loop->expr && always_reads(loop->expr, whole));
}

/* Where the loop's own header reads grid->rows, the estimate may read grid->columns. */
static bool may_fault(const lw_expr *expr, const void *loop)
{
    if (expr->kind != LW_EXPR_LOAD)
        return false;
    const lw_expr *whole = whole_of(lw_operand(expr, 0));
    return whole->kind != LW_EXPR_VAR && !header_reads(loop, whole);
}

/* ---- Its text ---- */

typedef struct {
    lw_arena *arena;
    const lw_cu_launcher *launcher;
    bool has_failed;
} writer;

static const char *value_text(writer *w, const lw_expr *expr);

static const char *fail(writer *w)
{
    w->has_failed = true;
    return "";
}

/* The macro's parameter for a variable; null unless the launcher is given it in that way. */
static const char *parameter_for(const writer *w, const lw_var *var, bool by_address)
{
    for (size_t k = 0; k < w->launcher->arguments.count; k++) {
        const lw_cu_argument *argument = &w->launcher->arguments.items[k];
        if (argument->var == var && !argument->array && argument->by_address == by_address)
            return lw_format(w->arena, "a%zu", k + 1);
    }
    return NULL;
}

static const char *type_text(writer *w, const lw_type *type)
{
    return type->kind == LW_TYPE_POINTER ? "void *" : lw_is_scalar(type) ? type->name : fail(w);
}

/* As LW_AT takes it: a pointer, and then an offset in bytes. */
static const char *address_text(writer *w, const lw_expr *place, int64_t offset)
{
    if (place->kind == LW_EXPR_MEMBER && !place->field->bit_width)
        return address_text(w, lw_operand(place, 0), offset + place->field->offset);
    if (place->kind == LW_EXPR_INDEX && place->type->size > 0)
        return lw_format(w->arena, "%s, %" PRId64 " + %" PRId64 " * (long)%s",
                         value_text(w, lw_operand(place, 0)), offset, place->type->size,
                         value_text(w, lw_operand(place, 1)));
    const char *base = place->kind == LW_EXPR_VAR     ? parameter_for(w, place->var, true)
                       : place->kind == LW_EXPR_DEREF ? value_text(w, lw_operand(place, 0))
                                                      : NULL;
    return base ? lw_format(w->arena, "%s, %" PRId64, base, offset) : fail(w);
}

static const char *load_text(writer *w, const lw_expr *load)
{
    const lw_expr *place = lw_operand(load, 0);
    const char *given = place->kind == LW_EXPR_VAR ? parameter_for(w, place->var, false) : NULL;
    if (given)
        return lw_format(w->arena, "(%s)", given);
    return lw_format(w->arena, "LW_AT(%s, %s)", type_text(w, load->type), address_text(w, place, 0));
}

static const char *binary_text(writer *w, const lw_expr *expr)
{
    const char *left = value_text(w, lw_operand(expr, 0)), *right = value_text(w, lw_operand(expr, 1));
    bool may_trap = lw_cu_is_unsafe_division(expr);
    if (lw_operand(expr, 0)->type->kind == LW_TYPE_POINTER || (may_trap && expr->op == LW_OP_MOD))
        return fail(w);
    return may_trap ? lw_format(w->arena, "lw_quotient(%s, %s)", left, right)
                    : lw_format(w->arena, "(%s %s %s)", left, lw_op_text(expr->op), right);
}

static const char *conditional_text(writer *w, const lw_expr *expr)
{
    const char *yes = value_text(w, lw_operand(expr, 1)), *no = value_text(w, lw_operand(expr, 2));
    if (expr->op != LW_OP_NONE)
        return lw_format(w->arena, "lw_%s(%s, %s)", expr->op == LW_OP_LT ? "lesser" : "greater", yes, no);
    return lw_format(w->arena, "(%s ? %s : %s)", value_text(w, lw_operand(expr, 0)), yes, no);
}

/* It binds as tightly as a cast does. */
static const char *value_text(writer *w, const lw_expr *expr)
{
    switch (expr->kind) {
    case LW_EXPR_INT:
        return lw_format(w->arena, expr->integer < 0 ? "(%" PRId64 ")" : "%" PRId64, expr->integer);
    case LW_EXPR_FLOAT:
        return lw_format(w->arena, "%.1e", expr->real);
    case LW_EXPR_LOAD:
        return load_text(w, expr);
    case LW_EXPR_DECAY:
        return lw_format(w->arena, "&LW_AT(char, %s)", address_text(w, lw_operand(expr, 0), 0));
    case LW_EXPR_CAST:
        if (expr->type->kind == LW_TYPE_POINTER)
            return value_text(w, lw_operand(expr, 0));
        return lw_format(w->arena, "(%s)%s", type_text(w, expr->type), value_text(w, lw_operand(expr, 0)));
    case LW_EXPR_UNARY:
        return lw_format(w->arena, "(%s%s)", lw_op_text(expr->op), value_text(w, lw_operand(expr, 0)));
    case LW_EXPR_BINARY:
        return binary_text(w, expr);
    case LW_EXPR_CONDITIONAL:
        return conditional_text(w, expr);
    default:
        return fail(w);
    }
}

const char *lw_cu_tiny_estimate(const lw_cu_launcher *launcher)
{
    const lw_region *region = launcher->region;
    lw_size runs = lw_runs_of(lw_costs_of(launcher->printer->source->plan), region->loop);
    bool may_repeat = runs.value > 1 || runs.basis == LW_SIZE_ASSUMED;
    if (!may_repeat || lw_any_in_expr(region->host_seconds, may_fault, region->loop->stmt))
        return NULL;
    writer w = {.arena = launcher->printer->arena, .launcher = launcher};
    const char *text = value_text(&w, region->host_seconds);
    return w.has_failed ? NULL : text;
}
