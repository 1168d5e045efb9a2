/* Standard C's expressions. The types of places and pointers are derived from their operands, not asked of
 * libclang, which shows array parameters undecayed and variable lengths not at all. */
#include "front/lower.h"

#include "ir/tree.h"

#include <string.h>

/* ---- Making nodes ---- */

lw_expr *lw_new_expr(lw_lowering *l, lw_expr_kind kind, const lw_type *type, const lw_origin *origin)
{
    lw_expr *expr = lw_make_expr(l->arena, kind, type, NULL, NULL);
    LW_PUSH(l->arena, l->image->exprs, expr);
    expr->id = l->image->exprs.count;
    expr->origin = *origin;
    return expr;
}

void lw_add_operand(lw_lowering *l, lw_expr *expr, const lw_expr *operand)
{
    LW_PUSH(l->arena, expr->operands, operand);
    if (expr->kind != LW_EXPR_ADDRESS && expr->kind != LW_EXPR_DECAY && expr->kind != LW_EXPR_OPAQUE)
        return;
    while (operand->kind == LW_EXPR_MEMBER)
        operand = operand->operands.items[0];
    if (operand->kind == LW_EXPR_VAR || operand->kind == LW_EXPR_LITERAL)
        ((lw_var *)operand->var)->address_taken = true;
}

static lw_expr *node(lw_lowering *l, lw_expr_kind kind, const lw_type *type, const lw_origin *origin,
                     const lw_expr *first, const lw_expr *second)
{
    lw_expr *expr = lw_new_expr(l, kind, type, origin);
    lw_add_operand(l, expr, first);
    if (second)
        lw_add_operand(l, expr, second);
    return expr;
}

lw_expr *lw_wrap_expr(lw_lowering *l, lw_expr_kind kind, const lw_type *type, const lw_expr *operand)
{
    lw_expr *expr = node(l, kind, type, &operand->origin, operand, NULL);
    expr->is_implicit = kind == LW_EXPR_CAST || kind == LW_EXPR_DEREF;
    return expr;
}

lw_expr *lw_new_opaque(lw_lowering *l, const char *name, const lw_type *type, const lw_origin *origin)
{
    lw_expr *expr = lw_new_expr(l, LW_EXPR_OPAQUE, type, origin);
    expr->text = name;
    return expr;
}

static const lw_expr *opaque_of(lw_lowering *l, const char *name, CXCursor cursor, const lw_origin *origin,
                                const lw_expr *first, const lw_expr *second)
{
    lw_expr *expr = node(l, LW_EXPR_OPAQUE, lw_value_type(l, cursor), origin, first, second);
    expr->text = name;
    return expr;
}

/* ---- Places, values and conversions ---- */

const lw_expr *lw_as_value(lw_lowering *l, const lw_expr *expr)
{
    if (expr->type->kind == LW_TYPE_ARRAY)
        return lw_wrap_expr(l, LW_EXPR_DECAY, lw_decayed_type(l, expr->type), expr);
    return lw_is_place(expr) ? lw_wrap_expr(l, LW_EXPR_LOAD, expr->type, expr) : expr;
}

const lw_expr *lw_lower_value(lw_lowering *l, CXCursor cursor)
{
    return lw_as_value(l, lw_lower_expr(l, cursor));
}

/* A place that is not modelled is whatever an opaque pointer points to. */
static const lw_expr *lower_place(lw_lowering *l, CXCursor cursor)
{
    const lw_expr *expr = lw_lower_expr(l, cursor);
    if (lw_is_place(expr) || expr->kind == LW_EXPR_FUNCTION)
        return expr;
    lw_expr *pointer = lw_wrap_expr(l, LW_EXPR_OPAQUE, lw_pointer_type(l, expr->type), expr);
    pointer->text = expr->kind == LW_EXPR_OPAQUE ? expr->text : "unusual assignment";
    return lw_wrap_expr(l, LW_EXPR_DEREF, expr->type, pointer);
}

const lw_expr *lw_convert(lw_lowering *l, const lw_expr *value, const lw_type *type)
{
    if (!lw_is_variably_modified(type))
        return lw_same_type(value->type, type) ? value : lw_wrap_expr(l, LW_EXPR_CAST, type, value);
    /* Lengths that are written alike may differ, having been evaluated at different times. */
    if (value->kind == LW_EXPR_CAST && value->is_implicit)
        value = value->operands.items[0];
    return value->type->target == type->target ? value : lw_wrap_expr(l, LW_EXPR_CAST, type, value);
}

static bool is_pointer(const lw_expr *expr)
{
    return expr->type->kind == LW_TYPE_POINTER;
}

/* libclang shows one as an unexposed expression that stands just where its only child does. */
static bool is_implicit_cast(CXCursor cursor, const lw_cursors *children)
{
    return cursor.kind == CXCursor_UnexposedExpr && children->count == 1 &&
           clang_getCursorType(cursor).kind != CXType_Dependent &&
           clang_equalLocations(clang_getCursorLocation(cursor), clang_getCursorLocation(children->items[0]));
}

static const lw_expr *lower_implicit_cast(lw_lowering *l, CXCursor cursor, CXCursor child)
{
    const lw_expr *operand = lw_lower_expr(l, child);
    if (operand->kind == LW_EXPR_STRING && clang_getCursorType(cursor).kind == CXType_ConstantArray)
        return operand; /* __func__ */
    const lw_type *type = lw_value_type(l, cursor);
    operand = lw_as_value(l, operand);
    bool keeps_lengths = lw_is_variably_modified(type) && is_pointer(operand) &&
                         operand->type->target->kind == type->target->kind;
    bool only_decays = operand->kind == LW_EXPR_FUNCTION && child.kind != CXCursor_UnexposedExpr;
    return keeps_lengths || only_decays ? operand : lw_convert(l, operand, type);
}

static const lw_expr *lower_cast(lw_lowering *l, CXCursor cursor, CXCursor child, const lw_origin *origin)
{
    lw_exprs lengths = {0};
    const lw_type *type = lw_written_type(l, cursor, clang_getCursorType(cursor), 1, &lengths);
    const lw_expr *cast =
        node(l, LW_EXPR_CAST, lw_decayed_type(l, type), origin, lw_lower_value(l, child), NULL);
    LW_EACH(length, lengths)
        if (lw_has_effects(*length)) {
            lw_expr *both = node(l, LW_EXPR_BINARY, cast->type, origin, *length, cast);
            both->op = LW_OP_COMMA;
            cast = both;
        }
    return cast;
}

/* ---- Names, members and elements ---- */

static const lw_expr *lower_name(lw_lowering *l, CXCursor cursor, const lw_origin *origin)
{
    CXCursor declaration = clang_getCursorReferenced(cursor);
    if (declaration.kind == CXCursor_VarDecl || declaration.kind == CXCursor_ParmDecl) {
        const lw_var *var = lw_var_of(l, declaration);
        lw_expr *expr = lw_new_expr(l, LW_EXPR_VAR, var->type, origin);
        expr->var = var;
        return expr;
    }
    if (declaration.kind == CXCursor_FunctionDecl) {
        lw_function_entry *entry = lw_function_of(l, declaration);
        const lw_type *type = lw_lower_type(l, clang_getCursorType(declaration));
        lw_expr *expr = lw_new_expr(l, LW_EXPR_FUNCTION, lw_pointer_type(l, type), origin);
        expr->function = &entry->function;
        entry->uses_as_value++;
        return expr;
    }
    lw_expr *constant = (lw_expr *)lw_fold(l, cursor, origin);
    if (!constant)
        return lw_new_opaque(l, "unknown name", lw_value_type(l, cursor), origin);
    constant->text = lw_cursor_name(l, declaration);
    return constant;
}

/* libclang may leave out the anonymous members on the way to a field, so they are searched too. */
static const lw_expr *select_member(lw_lowering *l, const lw_expr *base, const char *name,
                                    const lw_origin *origin)
{
    const lw_field *field = lw_field_towards(base->type, name);
    if (!field)
        return NULL;
    lw_expr *member =
        node(l, LW_EXPR_MEMBER, lw_qualified_like(l, field->type, base->type), origin, base, NULL);
    member->field = field;
    if (*field->name)
        return member;
    member->origin.exact = false;
    return select_member(l, member, name, origin);
}

static const lw_expr *lower_member(lw_lowering *l, CXCursor cursor, CXCursor child, const lw_origin *origin)
{
    const lw_expr *base = lw_lower_expr(l, child);
    if (is_pointer(base)) {
        base = lw_wrap_expr(l, LW_EXPR_DEREF, base->type->target, lw_as_value(l, base));
        ((lw_expr *)base)->origin.exact = false;
    }
    const char *name = lw_cursor_name(l, clang_getCursorReferenced(cursor));
    if (!*name)
        return base;
    const lw_expr *member = select_member(l, base, name, origin);
    return member ? member : opaque_of(l, "unknown member", cursor, origin, base, NULL);
}

static const lw_expr *lower_index(lw_lowering *l, CXCursor cursor, const CXCursor *children,
                                  const lw_origin *origin)
{
    const lw_expr *left = lw_lower_expr(l, children[0]);
    const lw_expr *right = lw_lower_value(l, children[1]);
    if (left->type->kind == LW_TYPE_OPAQUE && !is_pointer(right))
        return opaque_of(l, "vector element", cursor, origin, left, right);
    left = lw_as_value(l, left);
    const lw_expr *pointer = is_pointer(left) ? left : right;
    if (!is_pointer(pointer))
        return opaque_of(l, "unusual subscript", cursor, origin, left, right);
    return node(l, LW_EXPR_INDEX, pointer->type->target, origin, pointer, pointer == left ? right : left);
}

static const lw_expr *lower_literal(lw_lowering *l, CXCursor cursor, CXCursor list, const lw_origin *origin)
{
    lw_exprs lengths = {0};
    const lw_type *type = lw_written_type(l, cursor, clang_getCursorType(cursor), 1, &lengths);
    LW_EACH(length, lengths)
        if (lw_has_effects(*length))
            return lw_lower_unmodelled(l, cursor, "array length with a side effect", origin);
    lw_var *var = lw_new_var(l, "", type, l->body.function ? LW_STORAGE_LOCAL : LW_STORAGE_STATIC);
    var->origin = *origin;
    var->declaration = l->body.parent;
    var->init = lw_lower_initialiser(l, list, type);
    lw_expr *expr = lw_new_expr(l, LW_EXPR_LITERAL, type, origin);
    expr->var = var;
    return expr;
}

/* ---- Operators ---- */

static const lw_expr *lower_indirection(lw_lowering *l, CXCursor cursor, CXCursor child,
                                        const lw_origin *origin)
{
    const lw_expr *pointer = lw_lower_value(l, child);
    if (!is_pointer(pointer))
        return opaque_of(l, "unusual indirection", cursor, origin, pointer, NULL);
    if (pointer->type->target->kind == LW_TYPE_FUNCTION)
        return pointer;
    return node(l, LW_EXPR_DEREF, pointer->type->target, origin, pointer, NULL);
}

static const lw_expr *lower_address(lw_lowering *l, CXCursor cursor, CXCursor child, const lw_origin *origin)
{
    const lw_type *type = lw_value_type(l, cursor);
    if (type->kind == LW_TYPE_POINTER && type->target->kind == LW_TYPE_FUNCTION)
        return lw_lower_value(l, child);
    const lw_expr *place = lower_place(l, child);
    return node(l, LW_EXPR_ADDRESS, lw_pointer_type(l, place->type), origin, place, NULL);
}

static const lw_expr *lower_unary(lw_lowering *l, CXCursor cursor, CXCursor child, const lw_origin *origin)
{
    enum CXUnaryOperatorKind kind = clang_getCursorUnaryOperatorKind(cursor);
    lw_expr *expr = NULL;
    switch (kind) {
    case CXUnaryOperator_PostInc:
    case CXUnaryOperator_PostDec:
    case CXUnaryOperator_PreInc:
    case CXUnaryOperator_PreDec: {
        const lw_expr *place = lower_place(l, child);
        expr = node(l, LW_EXPR_STEP, place->type, origin, place, NULL);
        expr->op = kind == CXUnaryOperator_PostInc || kind == CXUnaryOperator_PreInc ? LW_OP_ADD : LW_OP_SUB;
        expr->is_postfix = kind == CXUnaryOperator_PostInc || kind == CXUnaryOperator_PostDec;
        return expr;
    }
    case CXUnaryOperator_Minus:
    case CXUnaryOperator_Not:
    case CXUnaryOperator_LNot:
        expr = node(l, LW_EXPR_UNARY, lw_value_type(l, cursor), origin, lw_lower_value(l, child), NULL);
        expr->op = kind == CXUnaryOperator_Minus ? LW_OP_NEGATE
                   : kind == CXUnaryOperator_Not ? LW_OP_COMPLEMENT
                                                 : LW_OP_NOT;
        return expr;
    case CXUnaryOperator_AddrOf:
        return lower_address(l, cursor, child, origin);
    case CXUnaryOperator_Deref:
        return lower_indirection(l, cursor, child, origin);
    case CXUnaryOperator_Plus:
        return lw_lower_value(l, child);
    case CXUnaryOperator_Extension:
        return lw_lower_expr(l, child);
    default:
        return lw_lower_unmodelled(l, cursor, kind == CXUnaryOperator_Real ? "__real__" : "__imag__", origin);
    }
}

static const lw_op binary_ops[CXBinaryOperator_Comma + 1] = {
    [CXBinaryOperator_Mul] = LW_OP_MUL,     [CXBinaryOperator_MulAssign] = LW_OP_MUL,
    [CXBinaryOperator_Div] = LW_OP_DIV,     [CXBinaryOperator_DivAssign] = LW_OP_DIV,
    [CXBinaryOperator_Rem] = LW_OP_MOD,     [CXBinaryOperator_RemAssign] = LW_OP_MOD,
    [CXBinaryOperator_Add] = LW_OP_ADD,     [CXBinaryOperator_AddAssign] = LW_OP_ADD,
    [CXBinaryOperator_Sub] = LW_OP_SUB,     [CXBinaryOperator_SubAssign] = LW_OP_SUB,
    [CXBinaryOperator_Shl] = LW_OP_SHL,     [CXBinaryOperator_ShlAssign] = LW_OP_SHL,
    [CXBinaryOperator_Shr] = LW_OP_SHR,     [CXBinaryOperator_ShrAssign] = LW_OP_SHR,
    [CXBinaryOperator_And] = LW_OP_BIT_AND, [CXBinaryOperator_AndAssign] = LW_OP_BIT_AND,
    [CXBinaryOperator_Xor] = LW_OP_BIT_XOR, [CXBinaryOperator_XorAssign] = LW_OP_BIT_XOR,
    [CXBinaryOperator_Or] = LW_OP_BIT_OR,   [CXBinaryOperator_OrAssign] = LW_OP_BIT_OR,
    [CXBinaryOperator_LT] = LW_OP_LT,       [CXBinaryOperator_GT] = LW_OP_GT,
    [CXBinaryOperator_LE] = LW_OP_LE,       [CXBinaryOperator_GE] = LW_OP_GE,
    [CXBinaryOperator_EQ] = LW_OP_EQ,       [CXBinaryOperator_NE] = LW_OP_NE,
    [CXBinaryOperator_LAnd] = LW_OP_AND,    [CXBinaryOperator_LOr] = LW_OP_OR,
    [CXBinaryOperator_Comma] = LW_OP_COMMA,
};

/* clang converts the right side of a compound assignment to the type of the operation, with these exceptions.
 */
static const lw_type *operation_type(lw_lowering *l, lw_op op, const lw_type *left, const lw_type *right)
{
    if (op == LW_OP_SHL || op == LW_OP_SHR)
        return left->size < l->int_type->size ? l->int_type : left;
    if (left->kind == LW_TYPE_POINTER || (left->kind == LW_TYPE_COMPLEX && left->size >= 2 * right->size))
        return left;
    return right;
}

static const lw_expr *lower_assignment(lw_lowering *l, lw_op op, const CXCursor *children,
                                       const lw_origin *origin)
{
    const lw_expr *place = lower_place(l, children[0]);
    const lw_expr *value = lw_lower_value(l, children[1]);
    if (op == LW_OP_NONE)
        value = lw_convert(l, value, place->type);
    lw_expr *expr = node(l, LW_EXPR_ASSIGN, place->type, origin, place, value);
    expr->op = op;
    expr->operand_type = op == LW_OP_NONE ? place->type : operation_type(l, op, place->type, value->type);
    return expr;
}

static const lw_expr *lower_binary(lw_lowering *l, CXCursor cursor, const CXCursor *children,
                                   const lw_origin *origin)
{
    enum CXBinaryOperatorKind kind = clang_getCursorBinaryOperatorKind(cursor);
    lw_op op = binary_ops[kind];
    if (kind == CXBinaryOperator_Assign || cursor.kind == CXCursor_CompoundAssignOperator)
        return lower_assignment(l, op, children, origin);
    const lw_expr *left = lw_lower_value(l, children[0]);
    const lw_expr *right = lw_lower_value(l, children[1]);
    const lw_type *type = op == LW_OP_COMMA ? right->type : lw_value_type(l, cursor);
    bool swap = op == LW_OP_ADD && is_pointer(right);
    lw_expr *expr = node(l, LW_EXPR_BINARY, type, origin, swap ? right : left, swap ? left : right);
    expr->op = op;
    if (op != LW_OP_COMMA && type->kind == LW_TYPE_POINTER)
        expr->type = expr->operands.items[0]->type;
    return expr;
}

static const lw_expr *lower_conditional(lw_lowering *l, CXCursor cursor, const CXCursor *children,
                                        const lw_origin *origin)
{
    lw_expr *expr = lw_new_expr(l, LW_EXPR_CONDITIONAL, lw_value_type(l, cursor), origin);
    for (size_t i = 0; i < 3; i++)
        lw_add_operand(l, expr, lw_lower_value(l, children[i]));
    if (lw_is_variably_modified(expr->type))
        expr->type = expr->operands.items[expr->operands.items[1]->kind == LW_EXPR_CAST ? 2 : 1]->type;
    return expr;
}

static const lw_expr *lower_call(lw_lowering *l, CXCursor cursor, const lw_cursors *children,
                                 const lw_origin *origin)
{
    const lw_expr *builtin = lw_lower_builtin(l, cursor, children, origin);
    if (builtin)
        return builtin;
    lw_expr *call = lw_new_expr(l, LW_EXPR_CALL, lw_value_type(l, cursor), origin);
    for (size_t i = 0; i < children->count; i++)
        lw_add_operand(l, call, lw_lower_value(l, children->items[i]));
    /* clang casts an old-style function to the type that its arguments give it. */
    const lw_expr *callee = call->operands.items[0];
    if (callee->kind == LW_EXPR_CAST && callee->is_implicit)
        call->operands.items[0] = callee->operands.items[0];
    if (lw_direct_callee(call))
        ((lw_function_entry *)lw_direct_callee(call))->uses_as_value--;
    return call;
}

static const lw_expr *lower_statements(lw_lowering *l, CXCursor cursor, const lw_origin *origin)
{
    g_auto(lw_cursors) children;
    lw_children(cursor, &children);
    if (children.count != 1 || !l->body.function)
        return lw_new_opaque(l, "statement expression", lw_value_type(l, cursor), origin);
    lw_expr *expr = lw_new_expr(l, LW_EXPR_STATEMENTS, lw_value_type(l, cursor), origin);
    expr->body = lw_lower_stmt(l, children.items[0]);
    return expr;
}

static const lw_expr *lower_imaginary(lw_lowering *l, CXCursor cursor, const lw_origin *origin)
{
    g_auto(lw_cursors) children;
    lw_children(cursor, &children);
    const lw_expr *part = children.count == 1 ? lw_fold(l, children.items[0], origin) : NULL;
    if (!part || part->kind != LW_EXPR_FLOAT)
        return lw_new_opaque(l, "imaginary constant", lw_value_type(l, cursor), origin);
    lw_expr *constant = lw_new_expr(l, LW_EXPR_FLOAT, lw_value_type(l, cursor), origin);
    constant->real = part->real;
    constant->text = part->real == 1 ? "I" : lw_format(l->arena, "%gi", part->real);
    return constant;
}

/* ---- Dispatch ---- */

/* Errors can leave a node with fewer children than its kind has. */
static size_t least_children(enum CXCursorKind kind)
{
    switch (kind) {
    case CXCursor_ConditionalOperator:
        return 3;
    case CXCursor_BinaryOperator:
    case CXCursor_CompoundAssignOperator:
    case CXCursor_ArraySubscriptExpr:
        return 2;
    case CXCursor_UnaryOperator:
    case CXCursor_MemberRefExpr:
    case CXCursor_CallExpr:
    case CXCursor_CStyleCastExpr:
    case CXCursor_CompoundLiteralExpr:
        return 1;
    default:
        return 0;
    }
}

static const lw_expr *lower_written(lw_lowering *l, CXCursor cursor, const lw_cursors *children,
                                    const lw_origin *origin)
{
    const CXCursor *items = children->items;
    switch (children->count < least_children(cursor.kind) ? CXCursor_InvalidCode : cursor.kind) {
    case CXCursor_DeclRefExpr:
        return lower_name(l, cursor, origin);
    case CXCursor_IntegerLiteral:
    case CXCursor_FloatingLiteral:
    case CXCursor_CharacterLiteral:
    case CXCursor_CXXBoolLiteralExpr: {
        const lw_expr *constant = lw_fold(l, cursor, origin);
        return constant ? constant : lw_lower_unmodelled(l, cursor, "unusual constant", origin);
    }
    case CXCursor_StringLiteral:
        return lw_lower_string(l, cursor, origin);
    case CXCursor_MemberRefExpr:
        return lower_member(l, cursor, items[0], origin);
    case CXCursor_ArraySubscriptExpr:
        return lower_index(l, cursor, items, origin);
    case CXCursor_UnaryOperator:
        return lower_unary(l, cursor, items[0], origin);
    case CXCursor_BinaryOperator:
    case CXCursor_CompoundAssignOperator:
        return lower_binary(l, cursor, items, origin);
    case CXCursor_ConditionalOperator:
        return lower_conditional(l, cursor, items, origin);
    case CXCursor_CallExpr:
        return lower_call(l, cursor, children, origin);
    case CXCursor_CStyleCastExpr:
        return lower_cast(l, cursor, items[children->count - 1], origin);
    case CXCursor_CompoundLiteralExpr:
        return lower_literal(l, cursor, items[children->count - 1], origin);
    case CXCursor_StmtExpr:
        return lower_statements(l, cursor, origin);
    case CXCursor_UnaryExpr:
        return lw_lower_sizeof(l, cursor, origin);
    case CXCursor_GenericSelectionExpr:
        return lw_lower_generic(l, cursor, origin);
    case CXCursor_UnexposedExpr:
        return lw_lower_unexposed(l, cursor, origin);
    case CXCursor_ImaginaryLiteral:
        return lower_imaginary(l, cursor, origin);
    case CXCursor_AddrLabelExpr:
        return lw_new_opaque(l, "address of a label", lw_value_type(l, cursor), origin);
    default:
        return lw_lower_unmodelled(l, cursor, "unusual expression", origin);
    }
}

const lw_expr *lw_lower_expr(lw_lowering *l, CXCursor cursor)
{
    int levels = cursor.kind == CXCursor_MemberRefExpr ? 2 : 1;
    if (!lw_descend(l, levels))
        return lw_new_opaque(l, "deep nesting", l->int_type, &(lw_origin){0});
    g_auto(lw_cursors) children;
    lw_expr_children(cursor, &children);
    const lw_expr *expr = NULL;
    if (cursor.kind == CXCursor_ParenExpr && children.count == 1)
        expr = lw_lower_expr(l, children.items[0]);
    else if (is_implicit_cast(cursor, &children))
        expr = lower_implicit_cast(l, cursor, children.items[0]);
    else {
        lw_origin origin = lw_origin_of(l, cursor);
        expr = lower_written(l, cursor, &children, &origin);
    }
    l->depth -= levels;
    return expr;
}
