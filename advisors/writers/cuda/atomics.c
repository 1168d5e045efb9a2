/* Updates of memory that several threads may make at once. */
#include "advisors/writers/cuda/language.h"

#include "ir/print.h"

const char *lw_cu_combiner(lw_combine combine)
{
    static const char *const names[] = {
        [LW_COMBINE_NONE] = "lw_latest()",     [LW_COMBINE_SUM] = "lw_sum()",
        [LW_COMBINE_PRODUCT] = "lw_product()", [LW_COMBINE_MIN] = "lw_min()",
        [LW_COMBINE_MAX] = "lw_max()",         [LW_COMBINE_AND] = "lw_and()",
        [LW_COMBINE_OR] = "lw_or()",           [LW_COMBINE_BIT_AND] = "lw_bit_and()",
        [LW_COMBINE_BIT_OR] = "lw_bit_or()",   [LW_COMBINE_BIT_XOR] = "lw_bit_xor()",
    };
    return names[combine];
}

static lw_combine combine_of(lw_op op)
{
    switch (op) {
    case LW_OP_ADD:
    case LW_OP_SUB:
        return LW_COMBINE_SUM;
    case LW_OP_MUL:
        return LW_COMBINE_PRODUCT;
    case LW_OP_BIT_AND:
        return LW_COMBINE_BIT_AND;
    case LW_OP_BIT_OR:
        return LW_COMBINE_BIT_OR;
    case LW_OP_BIT_XOR:
        return LW_COMBINE_BIT_XOR;
    default:
        return LW_COMBINE_NONE;
    }
}

/* The term that `place op= term` combines into the place, or null if that would compute something else. */
static const char *term_of(lw_cu_printer *printer, const lw_type *place, lw_op op, const lw_expr *term)
{
    bool is_alike =
        lw_same_type(place, term->type) || (place->kind == LW_TYPE_INT && lw_is_integer(term->type));
    if (!is_alike || combine_of(op) == LW_COMBINE_NONE)
        return NULL;
    if (op != LW_OP_SUB)
        return lw_cu_expr(printer, term, LW_CU_ASSIGNMENT);
    return lw_cu_prefixed(printer->arena, "-", lw_cu_cast(printer, place, term)).text;
}

static const char *plain_term(lw_cu_printer *printer, const lw_update *update, lw_combine *combine)
{
    const lw_expr *write = update->assignment;
    const lw_type *type = write->operands.items[0]->type;
    *combine = write->op == LW_OP_NONE ? update->combine : combine_of(write->op);
    if (write->kind == LW_EXPR_STEP)
        return write->op == LW_OP_ADD ? "1" : "-1";
    const lw_expr *value = write->operands.items[1];
    if (write->op != LW_OP_NONE)
        return term_of(printer, type, write->op, value);
    if (!update->old_value)
        return lw_cu_expr(printer, value, LW_CU_ASSIGNMENT);
    if (value->kind != LW_EXPR_BINARY || combine_of(value->op) != update->combine)
        return NULL;
    if (value->operands.items[0] == update->old_value)
        return term_of(printer, type, value->op, value->operands.items[1]);
    if (value->operands.items[1] == update->old_value && value->op != LW_OP_SUB)
        return term_of(printer, type, value->op, value->operands.items[0]);
    return NULL;
}

/* Loads of the same place, which a macro such as MAX repeats, all stand for the old value. */
typedef struct {
    lw_cu_printer *printer;
    const lw_expr *old_value;
} replacement;

static bool replace_old_value(const lw_expr *expr, void *data)
{
    const replacement *r = data;
    if (lw_same_expr(expr, r->old_value))
        g_hash_table_insert(r->printer->replaced, (void *)expr, "lw_old");
    return true;
}

static const char *new_value(lw_cu_printer *printer, const lw_update *update)
{
    const lw_expr *write = update->assignment, *value = write->operands.items[1];
    if (update->old_value)
        lw_walk_expr(value, &(lw_visitor){.expr = replace_old_value,
                                          .data = &(replacement){printer, update->old_value}});
    if (write->op == LW_OP_NONE)
        return lw_cu_expr(printer, value, LW_CU_COMMA);
    return lw_format(printer->arena, "lw_old %s %s", lw_op_text(write->op),
                     lw_cu_expr(printer, value, LW_CU_PREFIX));
}

static bool stores_when_repeated(const lw_expr *expr, const void *data)
{
    const lw_cu_source *source = data;
    return lw_cu_may_store(source->plan->whole, expr);
}

lw_cu_code lw_cu_atomic(lw_cu_printer *printer, const lw_update *update)
{
    const lw_expr *place = update->assignment->operands.items[0];
    if ((place->kind == LW_EXPR_MEMBER && place->field->bit_width) || place->type->kind == LW_TYPE_POINTER)
        return lw_cu_refuse(
            printer->source,
            "line %u would need an atomic update of a bit-field or a pointer; use a whole integer",
            printer->line);
    const lw_cu_language *language = printer->source->language;
    const char *address =
        language ? NULL : lw_cu_wrap(printer->arena, lw_cu_address_of(printer, place), LW_CU_ASSIGNMENT);
    printer->cause = lw_cu_mark(printer, LW_CAUSE_ATOMIC,
                                "Several threads may update %s at once, so each update is atomic.",
                                lw_expr_text(printer->arena, place));
    const char *turn = printer->context->turn ? lw_cu_helper(printer, printer->context->turn) : NULL;
    if (turn)
        printer->cause = lw_cu_mark(printer, LW_OPTIMISATION_COLOURING,
                                    "No other thread of this launch updates the same %s.",
                                    lw_expr_text(printer->arena, place));
    lw_combine combine = LW_COMBINE_NONE;
    const char *term = plain_term(printer, update, &combine);
    if (term && language)
        return language->atomic(printer, update, lw_cu_combiner(combine), term, NULL);
    const lw_var *bins =
        printer->context->bins ? g_hash_table_lookup(printer->context->bins, update->assignment) : NULL;
    if (term && bins && combine == LW_COMBINE_SUM)
        return (lw_cu_code){
            lw_format(printer->arena, "%s.add(%s, %s)", lw_cu_helper(printer, bins), address, term),
            LW_CU_POSTFIX};
    if (term)
        return (lw_cu_code){lw_format(printer->arena, "%s%s(%s, %s, %s)", turn ? turn : "",
                                      turn ? ".combine" : "lw_atomic", address, lw_cu_combiner(combine),
                                      term),
                            LW_CU_POSTFIX};
    if (lw_any_in_expr(update->assignment->operands.items[1], stores_when_repeated, printer->source))
        return lw_cu_refuse(printer->source,
                            "the atomic update at line %u may have to be repeated, but it has side effects; "
                            "compute its term in a statement before it",
                            printer->line);
    if (language)
        return language->atomic(printer, update, NULL, NULL, new_value(printer, update));
    return (lw_cu_code){lw_format(printer->arena, "%s%s(%s, [&](%s) { return %s; })", turn ? turn : "",
                                  turn ? ".update" : "lw_atomic_update", address,
                                  lw_cu_declaration(printer->source, place->type, "lw_old"),
                                  new_value(printer, update)),
                        LW_CU_POSTFIX};
}
