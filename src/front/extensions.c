/* Expressions that libclang shows only in part: GNU extensions, built-in functions, _Generic and sizeof.
 * What cannot be recovered becomes an opaque node that keeps its operands. */
#include "front/lower.h"

#include "ir/tree.h"

#include <string.h>

const lw_expr *lw_lower_unmodelled(lw_lowering *l, CXCursor cursor, const char *name, const lw_origin *origin)
{
    g_auto(lw_cursors) children;
    lw_expr_children(cursor, &children);
    lw_expr *expr = lw_new_opaque(l, name, lw_value_type(l, cursor), origin);
    for (size_t i = 0; i < children.count; i++)
        lw_add_operand(l, expr, lw_lower_expr(l, children.items[i]));
    return expr;
}

/* The children of `a ?: b` are a, a as the test, a as the result, and b. */
static const lw_expr *lower_short_conditional(lw_lowering *l, CXCursor cursor, const CXCursor *children,
                                              const lw_origin *origin)
{
    enum { MOST_REPEATED_NODES = 64 };
    size_t before = l->image->exprs.count;
    const lw_expr *test = lw_lower_value(l, children[0]);
    bool can_repeat = l->image->exprs.count - before <= MOST_REPEATED_NODES && !lw_has_effects(test);
    lw_expr *expr = lw_new_expr(l, LW_EXPR_CONDITIONAL, lw_value_type(l, cursor), origin);
    lw_add_operand(l, expr, test);
    lw_add_operand(l, expr,
                   can_repeat ? lw_convert(l, lw_lower_value(l, children[0]), expr->type)
                              : lw_new_opaque(l, "?: with no middle operand", expr->type, &test->origin));
    lw_add_operand(l, expr, lw_convert(l, lw_lower_value(l, children[3]), expr->type));
    /* The value that is not modelled may point to whatever the test does. */
    if (!can_repeat && lw_holds_pointers(test->type)) {
        lw_expr *exposed = lw_wrap_expr(l, LW_EXPR_OPAQUE, test->type, test);
        exposed->text = expr->operands.items[1]->text;
        expr->operands.items[0] = exposed;
    }
    return expr;
}

const lw_expr *lw_lower_unexposed(lw_lowering *l, CXCursor cursor, const lw_origin *origin)
{
    g_auto(lw_cursors) children;
    lw_expr_children(cursor, &children);
    if (children.count == 4 && lw_cursor_key(children.items[0]) == lw_cursor_key(children.items[1]))
        return lower_short_conditional(l, cursor, children.items, origin);

    const char *text = lw_spelled_text(origin);
    const char *name = lw_format(l->arena, "%.*s", (int)(lw_skip_token(text) - text), text);
    int64_t choice = 0;
    if (strcmp(name, "__builtin_choose_expr") == 0 && children.count == 3 &&
        lw_evaluate_integer(children.items[0], &choice))
        return lw_lower_expr(l, children.items[choice ? 1 : 2]);
    const char *const constants[] = {"__builtin_offsetof", "__builtin_types_compatible_p", NULL};
    const lw_expr *constant = g_strv_contains(constants, name) ? lw_fold(l, cursor, origin) : NULL;
    if (constant)
        return constant;
    if (strcmp(name, "__builtin_va_arg") == 0)
        return lw_lower_unmodelled(l, cursor, "va_arg", origin);
    return lw_lower_unmodelled(l, cursor, g_str_has_prefix(name, "__") ? name : "unusual expression", origin);
}

/* libclang does not say which association is chosen, but only one may have the result's type. */
const lw_expr *lw_lower_generic(lw_lowering *l, CXCursor cursor, const lw_origin *origin)
{
    g_auto(lw_cursors) children;
    lw_expr_children(cursor, &children);
    lw_exprs candidates = {0};
    bool are_constants = true;
    for (size_t i = 1; i < children.count; i++)
        if (clang_equalTypes(clang_getCursorType(cursor), clang_getCursorType(children.items[i]))) {
            const lw_expr *candidate = lw_lower_expr(l, children.items[i]);
            are_constants &= !lw_has_effects(candidate);
            LW_PUSH(l->arena, candidates, candidate);
        }
    if (candidates.count == 1)
        return candidates.items[0];
    const lw_expr *constant = are_constants ? lw_fold(l, cursor, origin) : NULL;
    if (constant)
        return constant;
    lw_expr *expr = lw_new_opaque(l, "_Generic", lw_value_type(l, cursor), origin);
    LW_EACH(candidate, candidates)
        lw_add_operand(l, expr, *candidate);
    return expr;
}

/* The type that sizeof names, if it is a typedef; libclang does not give any other. */
static const lw_type *named_operand(lw_lowering *l, CXCursor cursor, const lw_origin *origin)
{
    g_auto(lw_cursors) children;
    lw_children(cursor, &children);
    const lw_range *range = &origin->range;
    if (!children.count || children.items[0].kind != CXCursor_TypeRef || origin->from_macro ||
        memchr(lw_spelled_text(origin), '[', range->end - range->begin))
        return NULL;
    return g_hash_table_lookup(l->typedefs, lw_cursor_key(clang_getCursorReferenced(children.items[0])));
}

const lw_expr *lw_lower_sizeof(lw_lowering *l, CXCursor cursor, const lw_origin *origin)
{
    const lw_expr *constant = lw_fold(l, cursor, origin);
    if (constant)
        return constant;
    const lw_type *type = named_operand(l, cursor, origin);
    lw_expr *expr = lw_new_opaque(l, "size of a variable-length array", lw_value_type(l, cursor), origin);
    g_auto(lw_cursors) children;
    lw_expr_children(cursor, &children);
    for (size_t i = 0; !type && i < children.count; i++) {
        const lw_expr *operand = lw_lower_expr(l, children.items[i]);
        if (operand->type->kind == LW_TYPE_ARRAY && children.count == 1 && !lw_has_effects(operand))
            type = operand->type;
        else
            lw_add_operand(l, expr, lw_as_value(l, operand));
    }
    if (type) {
        expr->kind = LW_EXPR_SIZEOF;
        expr->text = NULL;
        expr->operand_type = type;
    }
    return expr;
}

const lw_expr *lw_lower_builtin(lw_lowering *l, CXCursor call, const lw_cursors *children,
                                const lw_origin *origin)
{
    static const char *const constants[] = {"inf", "inff", "infl", "huge_val",   "huge_valf",     "huge_vall",
                                            "nan", "nanf", "nanl", "constant_p", "classify_type", NULL};
    const char *name = lw_cursor_name(l, call);
    if (!g_str_has_prefix(name, "__builtin_"))
        return NULL;
    name += strlen("__builtin_");
    if (g_strv_contains(constants, name))
        return lw_fold(l, call, origin);
    if (strcmp(name, "expect") == 0 && children->count == 3 &&
        !lw_has_effects(lw_lower_value(l, children->items[2]))) {
        lw_expr *value = (lw_expr *)lw_lower_value(l, children->items[1]);
        value->origin.exact &= !value->origin.from_macro;
        return value;
    }
    return NULL;
}
