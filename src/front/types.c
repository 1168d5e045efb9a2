/* clang's types as lw_types. */
#include "front/lower.h"

#include "ir/print.h"
#include "ir/tree.h"

#include <inttypes.h>
#include <string.h>

static const struct {
    enum CXTypeKind clang_kind;
    lw_type_kind kind;
    const char *name;
    bool is_signed;
} basic_types[] = {
    {CXType_Void, LW_TYPE_VOID, "void", false},
    {CXType_Bool, LW_TYPE_BOOL, "_Bool", false},
    {CXType_Char_S, LW_TYPE_INT, "char", true},
    {CXType_Char_U, LW_TYPE_INT, "unsigned char", false}, /* char under -funsigned-char */
    {CXType_SChar, LW_TYPE_INT, "signed char", true},
    {CXType_UChar, LW_TYPE_INT, "unsigned char", false},
    {CXType_Short, LW_TYPE_INT, "short", true},
    {CXType_UShort, LW_TYPE_INT, "unsigned short", false},
    {CXType_Int, LW_TYPE_INT, "int", true},
    {CXType_UInt, LW_TYPE_INT, "unsigned int", false},
    {CXType_Long, LW_TYPE_INT, "long", true},
    {CXType_ULong, LW_TYPE_INT, "unsigned long", false},
    {CXType_LongLong, LW_TYPE_INT, "long long", true},
    {CXType_ULongLong, LW_TYPE_INT, "unsigned long long", false},
    {CXType_Float, LW_TYPE_FLOAT, "float", true},
    {CXType_Double, LW_TYPE_FLOAT, "double", true},
    {CXType_LongDouble, LW_TYPE_FLOAT, "long double", true},
};

lw_type *lw_copy_type(lw_lowering *l, const lw_type *model)
{
    lw_type_entry *entry = LW_NEW(l->arena, lw_type_entry);
    LW_PUSH(l->arena, l->image->types, entry);
    *entry = (lw_type_entry){*model, l->image->types.count};
    return &entry->type;
}

const lw_type *lw_pointer_type(lw_lowering *l, const lw_type *target)
{
    lw_type *pointer = g_hash_table_lookup(l->pointers, target);
    if (!pointer) {
        pointer = lw_copy_type(l, lw_pointer_to(l->arena, target));
        g_hash_table_insert(l->pointers, (lw_type *)target, pointer);
    }
    return pointer;
}

const lw_type *lw_decayed_type(lw_lowering *l, const lw_type *type)
{
    if (type->kind == LW_TYPE_ARRAY)
        return lw_pointer_type(l, type->target);
    return type->kind == LW_TYPE_FUNCTION ? lw_pointer_type(l, type) : type;
}

const lw_type *lw_value_type(lw_lowering *l, CXCursor cursor)
{
    return lw_decayed_type(l, lw_lower_type(l, clang_getCursorType(cursor)));
}

const lw_type *lw_qualified_like(lw_lowering *l, const lw_type *type, const lw_type *model)
{
    if (type->is_const >= model->is_const && type->is_volatile >= model->is_volatile)
        return type;
    lw_type *qualified = lw_copy_type(l, type);
    qualified->is_const |= model->is_const;
    qualified->is_volatile |= model->is_volatile;
    if (type->kind == LW_TYPE_ARRAY)
        qualified->target = lw_qualified_like(l, type->target, model);
    return qualified;
}

bool lw_is_variably_modified(const lw_type *type)
{
    for (; type->kind == LW_TYPE_ARRAY || type->kind == LW_TYPE_POINTER; type = type->target)
        if (type->variable_length)
            return true;
    return false;
}

/* ---- Records ---- */

const lw_field *lw_field_towards(const lw_type *type, const char *name)
{
    if (type->kind == LW_TYPE_RECORD)
        LW_EACH(field, type->record->fields)
            if (*field->name ? strcmp(field->name, name) == 0 : lw_field_towards(field->type, name) != NULL)
                return field;
    return NULL;
}

typedef struct {
    lw_lowering *l;
    lw_record *record;
} record_builder;

static enum CXVisitorResult add_field(CXCursor cursor, CXClientData data)
{
    record_builder *builder = data;
    lw_lowering *l = builder->l;
    int64_t bits = MAX(clang_Cursor_getOffsetOfField(cursor), 0);
    lw_field field = {.name = lw_cursor_name(l, cursor),
                      .type = lw_lower_type(l, clang_getCursorType(cursor)),
                      .offset = bits / 8,
                      .bit_offset = (int)(bits % 8),
                      .bit_width = MAX(clang_getFieldDeclBitWidth(cursor), 0)};
    bool is_padding = !*field.name && clang_Cursor_isBitField(cursor);
    if (!is_padding)
        LW_PUSH(l->arena, builder->record->fields, field);
    return CXVisit_Continue;
}

const char *lw_layout_of(lw_lowering *l, const lw_record *record)
{
    lw_record_entry *entry = (lw_record_entry *)record;
    if (entry->layout)
        return entry->layout;
    entry->layout = ""; /* after an error, a record may hold itself */
    g_autoptr(GString) text = g_string_new(record->name);
    g_string_append_printf(text, " %d %" PRId64, record->is_union, entry->size);
    LW_EACH(field, record->fields) {
        const lw_type *element = field->type;
        while (element->kind == LW_TYPE_ARRAY)
            element = element->target;
        g_string_append_printf(
            text, ";%s %" PRId64 " %d %d %s", lw_type_text(l->arena, field->type, field->name), field->offset,
            field->bit_offset, field->bit_width, element->record ? lw_layout_of(l, element->record) : "");
    }
    return entry->layout = lw_digest(l, text);
}

static void lower_record(lw_lowering *l, CXType type, lw_type *result)
{
    CXCursor declaration = clang_getTypeDeclaration(type);
    void *key = lw_cursor_key(clang_getCanonicalCursor(declaration));
    result->kind = LW_TYPE_RECORD;
    result->record = g_hash_table_lookup(l->records, key);
    if (result->record)
        return;
    lw_record_entry *entry = LW_NEW(l->arena, lw_record_entry);
    LW_PUSH(l->arena, l->image->records, entry);
    g_hash_table_insert(l->records, key, entry);
    entry->id = l->image->records.count;
    entry->record = (lw_record){.name = lw_cursor_name(l, declaration),
                                .is_union = declaration.kind == CXCursor_UnionDecl,
                                .is_complete = result->size >= 0};
    result->record = &entry->record;
    entry->size = result->size;
    if (entry->record.is_complete)
        clang_Type_visitFields(type, add_field, &(record_builder){l, &entry->record});
}

/* ---- Types that are known without their declarations ---- */

static void lower_signature(lw_lowering *l, CXType type, lw_type *result)
{
    result->kind = LW_TYPE_FUNCTION;
    result->size = -1;
    result->target = lw_lower_type(l, clang_getResultType(type));
    result->has_prototype = type.kind == CXType_FunctionProto;
    result->is_variadic = result->has_prototype && clang_isFunctionTypeVariadic(type);
    for (int i = 0; i < clang_getNumArgTypes(type); i++)
        LW_PUSH(l->arena, result->parameters,
                lw_decayed_type(l, lw_lower_type(l, clang_getArgType(type, i))));
}

static void lower_array(lw_lowering *l, CXType type, lw_type *result)
{
    result->kind = LW_TYPE_ARRAY;
    result->target = lw_qualified_like(l, lw_lower_type(l, clang_getArrayElementType(type)), result);
    if (result->is_restrict) {
        lw_type *element = lw_copy_type(l, result->target);
        element->is_restrict = true;
        result->target = element;
    }
    result->length = clang_getArraySize(type);
    if (type.kind == CXType_VariableArray)
        result->variable_length = lw_new_opaque(l, "array length", l->int_type, &(lw_origin){0});
}

static void lower_basic(lw_lowering *l, CXType type, lw_type *result)
{
    if (type.kind == CXType_Enum)
        type = clang_getCanonicalType(clang_getEnumDeclIntegerType(clang_getTypeDeclaration(type)));
    for (size_t i = 0; i < G_N_ELEMENTS(basic_types); i++)
        if (basic_types[i].clang_kind == type.kind) {
            result->kind = basic_types[i].kind;
            result->name = basic_types[i].name;
            result->is_signed = basic_types[i].is_signed;
            return;
        }
    result->name = type.kind == CXType_Invalid
                       ? "<error>"
                       : lw_take_string(l, clang_getTypeSpelling(clang_getUnqualifiedType(type)));
    result->is_volatile |= type.kind == CXType_Atomic;
}

/* libclang crashes when asked for the size of the placeholder types that it gives to built-in functions. */
static bool has_layout(CXType type)
{
    return type.kind != CXType_Invalid && type.kind != CXType_Unexposed && type.kind != CXType_Dependent &&
           type.kind != CXType_Overload && type.kind != CXType_Void;
}

const lw_type *lw_lower_type(lw_lowering *l, CXType type)
{
    type = clang_getCanonicalType(type);
    lw_type *result = g_hash_table_lookup(l->types, type.data[0]);
    if (result)
        return result;
    result =
        lw_copy_type(l, &(lw_type){.kind = LW_TYPE_OPAQUE,
                                   .size = has_layout(type) ? MAX(clang_Type_getSizeOf(type), -1) : -1,
                                   .align = has_layout(type) ? (int)MAX(clang_Type_getAlignOf(type), 1) : 1,
                                   .is_const = clang_isConstQualifiedType(type),
                                   .is_volatile = clang_isVolatileQualifiedType(type),
                                   .is_restrict = clang_isRestrictQualifiedType(type),
                                   .length = -1});
    /* Only a record is cached before its parts are known, so a cycle never meets a pointer with no target. */
    switch (type.kind) {
    case CXType_Pointer:
        result->kind = LW_TYPE_POINTER;
        result->target = lw_lower_type(l, clang_getPointeeType(type));
        break;
    case CXType_Complex:
        result->kind = LW_TYPE_COMPLEX;
        result->target = lw_lower_type(l, clang_getElementType(type));
        result->name = lw_format(l->arena, "_Complex %s", result->target->name);
        break;
    case CXType_ConstantArray:
    case CXType_IncompleteArray:
    case CXType_VariableArray:
        lower_array(l, type, result);
        break;
    case CXType_FunctionProto:
    case CXType_FunctionNoProto:
        lower_signature(l, type, result);
        break;
    case CXType_Record:
        g_hash_table_insert(l->types, type.data[0], result);
        lower_record(l, type, result);
        break;
    default:
        lower_basic(l, type, result);
    }
    g_hash_table_insert(l->types, type.data[0], result);
    return result;
}

/* ---- Variable lengths, which libclang shows only as children of what spells them ---- */

typedef struct {
    const CXCursor *sizes; /* the innermost dimension's is first */
    size_t count;
    lw_exprs *lengths;
} spelled_sizes;

static size_t count_sizes(CXType type)
{
    if (type.kind == CXType_Pointer)
        return count_sizes(clang_getPointeeType(type));
    CXType element = clang_getArrayElementType(type);
    return element.kind == CXType_Invalid ? 0 : (type.kind != CXType_IncompleteArray) + count_sizes(element);
}

static const lw_type *named_type(lw_lowering *l, CXType type, const lw_type *plain, spelled_sizes *spelled)
{
    if (type.kind == CXType_Elaborated)
        type = clang_Type_getNamedType(type);
    const lw_type *named = NULL;
    if (type.kind == CXType_Typedef)
        named = g_hash_table_lookup(l->typedefs, lw_cursor_key(clang_getTypeDeclaration(type)));
    else if (spelled->count == 1) { /* typeof(expression) */
        const lw_expr *operand = lw_lower_expr(l, spelled->sizes[0]);
        named = operand->type->kind == plain->kind && !lw_has_effects(operand) ? operand->type : NULL;
    }
    if (named)
        return lw_qualified_like(l, named, plain);
    lw_expr *unknown = lw_new_opaque(l, "array length", l->int_type, &(lw_origin){0});
    for (size_t i = 0; i < spelled->count; i++)
        lw_add_operand(l, unknown, lw_lower_expr(l, spelled->sizes[i]));
    LW_PUSH(l->arena, *spelled->lengths, unknown);
    return plain;
}

static const lw_type *with_lengths(lw_lowering *l, CXType type, const lw_type *plain, spelled_sizes *spelled)
{
    if (!lw_is_variably_modified(plain))
        return plain;
    CXType inner = type.kind == CXType_Pointer ? clang_getPointeeType(type) : clang_getArrayElementType(type);
    if (inner.kind == CXType_Invalid)
        return named_type(l, type, plain, spelled);
    lw_type *result = lw_copy_type(l, plain);
    /* An outermost length may be left to the initialiser, or be a prototype's `*`. */
    bool is_spelled = type.kind != CXType_Pointer && type.kind != CXType_IncompleteArray &&
                      spelled->count >= count_sizes(type);
    spelled->count -= is_spelled;
    if (is_spelled && plain->variable_length) {
        result->variable_length = lw_lower_value(l, spelled->sizes[spelled->count]);
        LW_PUSH(l->arena, *spelled->lengths, result->variable_length);
    }
    result->target = with_lengths(l, inner, plain->target, spelled);
    return result;
}

const lw_type *lw_written_type(lw_lowering *l, CXCursor cursor, CXType type, size_t others, lw_exprs *lengths)
{
    const lw_type *plain = lw_lower_type(l, type);
    if (!lw_is_variably_modified(plain))
        return plain;
    g_auto(lw_cursors) children;
    lw_expr_children(cursor, &children);
    spelled_sizes spelled = {children.items, children.count - MIN(others, children.count), lengths};
    return with_lengths(l, type, plain, &spelled);
}
