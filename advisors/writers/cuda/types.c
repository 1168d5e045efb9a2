/* Types as C++. Enumerations become integers, records are declared again with the host's layout, and
 * variable-length arrays are flattened. */
#include "advisors/writers/cuda/language.h"

#include "ir/print.h"

#include <inttypes.h>
#include <string.h>

typedef struct {
    const char *name;
    bool is_defined;
} record_state;

bool lw_cu_is_variable_array(const lw_type *type)
{
    return type->kind == LW_TYPE_ARRAY && (type->variable_length || lw_cu_is_variable_array(type->target));
}

const lw_type *lw_cu_flat_element(const lw_type *type)
{
    return lw_cu_is_variable_array(type) ? lw_cu_flat_element(type->target) : type;
}

const lw_type *lw_cu_indirect_type(lw_arena *arena, const lw_var *var)
{
    return lw_pointer_to(arena, var->type->kind == LW_TYPE_ARRAY ? var->type->target : var->type);
}

/* Null for a type that the device lacks. */
static const char *arithmetic_name(const lw_type *type)
{
    if (type->kind == LW_TYPE_VOID || type->kind == LW_TYPE_BOOL)
        return type->kind == LW_TYPE_VOID ? "void" : "bool";
    if (type->kind == LW_TYPE_FLOAT)
        return type->size == 4 ? "float" : type->size == 8 ? "double" : NULL;
    if (type->kind == LW_TYPE_COMPLEX && type->target->kind == LW_TYPE_FLOAT)
        return type->size == 8 ? "lw_complex<float>" : type->size == 16 ? "lw_complex<double>" : NULL;
    if (type->kind != LW_TYPE_INT)
        return NULL;
    switch (type->size) {
    case 1:
        return !type->is_signed                     ? "unsigned char"
               : g_strcmp0(type->name, "char") == 0 ? "char"
                                                    : "signed char";
    case 2:
        return type->is_signed ? "short" : "unsigned short";
    case 4:
        return type->is_signed ? "int" : "unsigned";
    case 8:
        return type->is_signed ? "long" : "unsigned long";
    default:
        return NULL;
    }
}

static const char *keyword_of(const lw_record *record)
{
    return record->is_union ? "union" : "struct";
}

static record_state *state_of(lw_cu_source *source, const lw_record *record)
{
    record_state *state = g_hash_table_lookup(source->records, record);
    if (!state) {
        state = LW_NEW(source->arena, record_state);
        state->name = lw_cu_file_name(source, record->name);
        g_hash_table_insert(source->records, (void *)record, state);
        g_string_append_printf(source->tags, "%s %s;\n", keyword_of(record), state->name);
    }
    return state;
}

static const char *base_name(lw_cu_source *source, const lw_type *type)
{
    if (type->kind == LW_TYPE_RECORD)
        return lw_format(source->arena, "%s %s", keyword_of(type->record),
                         state_of(source, type->record)->name);
    if (type->kind == LW_TYPE_FUNCTION)
        return "void";
    const char *name = type->align == LW_CU_RUNTIME_TYPE ? type->name : arithmetic_name(type);
    if (!name)
        return lw_cu_refuse(source,
                            "it uses the type %s, which the GPU lacks; use double or a 64-bit integer if "
                            "that is enough",
                            lw_type_text(source->arena, type, ""))
            .text;
    const lw_type *real = type->kind == LW_TYPE_COMPLEX ? type->target : type;
    source->uses_float |= real->kind == LW_TYPE_FLOAT && real->size == 4;
    return name;
}

static bool is_const(const lw_type *type)
{
    return type->is_const || (type->kind == LW_TYPE_ARRAY && is_const(type->target));
}

/* Only what a pointer points to keeps its const. */
static const char *declare(lw_cu_source *source, const lw_type *type, const char *inner, bool constant)
{
    lw_arena *arena = source->arena;
    if (type->kind == LW_TYPE_POINTER) {
        const lw_type *target = lw_cu_flat_element(type->target);
        inner = lw_format(arena, "*%s%s", constant ? "const " : "", inner);
        return declare(source, target,
                       target->kind == LW_TYPE_ARRAY ? lw_format(arena, "(%s)", inner) : inner,
                       is_const(type->target));
    }
    if (type->kind == LW_TYPE_ARRAY) {
        lw_cu_complete(source, type);
        const char *length = type->length < 0 ? "" : lw_format(arena, "%" PRId64, type->length);
        return declare(source, type->target, lw_format(arena, "%s[%s]", inner, length), constant);
    }
    return lw_format(arena, "%s%s%s%s", constant ? "const " : "", base_name(source, type), *inner ? " " : "",
                     inner);
}

const char *lw_cu_declaration(lw_cu_source *source, const lw_type *type, const char *name)
{
    if (source->language)
        return source->language->declaration(source, type, name);
    lw_cu_complete(source, type);
    return declare(source, type, name, false);
}

const char *lw_cu_type(lw_cu_source *source, const lw_type *type)
{
    return lw_cu_declaration(source, type, "");
}

/* ---- Records ---- */

static bool can_declare(const lw_type *type)
{
    if (type->kind == LW_TYPE_POINTER || type->kind == LW_TYPE_ARRAY)
        return can_declare(type->target);
    return type->kind == LW_TYPE_RECORD || type->kind == LW_TYPE_FUNCTION || arithmetic_name(type);
}

static int64_t round_up(int64_t value, int64_t unit)
{
    return (value + unit - 1) / unit * unit;
}

static int64_t alignment_of(const lw_type *type)
{
    return type->kind == LW_TYPE_ARRAY     ? alignment_of(type->target)
           : type->kind == LW_TYPE_COMPLEX ? type->target->size
           : lw_is_scalar(type)            ? type->size
                                           : MAX(type->align, 1);
}

/* Whether declaring the members one after another gives the host's layout. */
static bool has_plain_layout(const lw_type *type)
{
    int64_t end = 0, alignment = 1; /* `end` is in bits */
    LW_EACH(field, type->record->fields) {
        int64_t unit = 8 * alignment_of(field->type);
        int64_t width = field->bit_width ? field->bit_width : 8 * MAX(field->type->size, 0);
        int64_t start = type->record->is_union ? 0 : end;
        if (!field->bit_width || start / unit != (start + width - 1) / unit)
            start = round_up(start, unit);
        if (start != 8 * field->offset + field->bit_offset)
            return false;
        end = MAX(end, start + width);
        alignment = MAX(alignment, unit / 8);
    }
    return type->size > 0 && alignment == type->align && round_up(end, 8 * alignment) == 8 * type->size;
}

static void append_members(lw_cu_source *source, GString *out, const lw_type *type, int depth);

static void append_member(lw_cu_source *source, GString *out, const lw_field *field, int depth)
{
    lw_arena *arena = source->arena;
    const lw_type *type = field->type;
    const char *name = *field->name ? lw_cu_legal_name(source, field->name) : "";
    const char *text = NULL;
    if (!*name && type->kind == LW_TYPE_RECORD) {
        if (!has_plain_layout(type))
            lw_cu_refuse(source,
                         "it uses a packed struct or union that has no name; give that member a name");
        lw_cu_append_line(out, depth, lw_format(arena, "%s {", keyword_of(type->record)));
        append_members(source, out, type, depth + 1);
        text = "}";
    } else if (!can_declare(type))
        text = lw_format(arena, "alignas(%d) char %s[%" PRId64 "]", type->align, name, MAX(type->size, 0));
    else if (field->bit_width)
        text = lw_format(arena, "%s : %d", lw_cu_declaration(source, type, name), field->bit_width);
    else
        text = lw_cu_declaration(source, type, name);
    lw_cu_append_line(out, depth, lw_format(arena, "%s;", text));
}

static void append_members(lw_cu_source *source, GString *out, const lw_type *type, int depth)
{
    bool is_plain = has_plain_layout(type);
    int64_t end = 0;
    LW_EACH(field, type->record->fields) {
        if (!is_plain && (field->bit_width || !can_declare(field->type)))
            lw_cu_refuse(source, "the layout of %s cannot be repeated on the GPU; use plain members in it",
                         lw_type_text(source->arena, type, ""));
        if (!is_plain && field->offset > end)
            g_string_append_printf(out, "    char lw_gap_%" PRId64 "[%" PRId64 "];\n", end,
                                   field->offset - end);
        append_member(source, out, field, depth);
        end = field->offset + field->type->size;
    }
}

static void append_assertion(lw_cu_source *source, GString *out, const lw_type *type)
{
    const char *name = base_name(source, type);
    g_string_append_printf(out, "static_assert(sizeof(%s) == %" PRId64, name, type->size);
    LW_EACH(field, type->record->fields)
        if (field->offset > 0 && *field->name && !field->bit_width)
            g_string_append_printf(out, " &&\n              __builtin_offsetof(%s, %s) == %" PRId64, name,
                                   lw_cu_legal_name(source, field->name), field->offset);
    g_string_append(out, ",\n              \"the layout must be that of the host's code\");\n\n");
}

void lw_cu_complete(lw_cu_source *source, const lw_type *type)
{
    while (type->kind == LW_TYPE_ARRAY)
        type = type->target;
    if (type->kind != LW_TYPE_RECORD || state_of(source, type->record)->is_defined)
        return;
    state_of(source, type->record)->is_defined = true;
    if (type->size <= 0) {
        lw_cu_refuse(source, "it uses %s, which has no members; C++ gives that another size, so add one",
                     lw_type_text(source->arena, type, ""));
        return;
    }
    g_autoptr(GString) out = g_string_new("");
    g_string_append_printf(out, "%s {\n", base_name(source, type));
    append_members(source, out, type, 1);
    if (has_plain_layout(type))
        g_string_append(out, "};\n");
    else
        g_string_append_printf(out, "} __attribute__((packed, aligned(%d)));\n", type->align);
    append_assertion(source, out, type);
    g_string_append(source->types, out->str);
}

/* ---- Variable lengths ---- */

static lw_cu_code times_inner_length(lw_cu_printer *printer, const lw_type *array, lw_cu_code length)
{
    lw_arena *arena = printer->arena;
    if (!lw_cu_is_variable_array(array->target))
        return length;
    const char *inner = lw_cu_wrap(arena, lw_cu_flat_length(printer, array->target), LW_CU_PRODUCT);
    return (lw_cu_code){lw_format(arena, "%s * %s", inner, lw_cu_wrap(arena, length, LW_CU_PREFIX)),
                        LW_CU_PRODUCT};
}

lw_cu_code lw_cu_flat_length(lw_cu_printer *printer, const lw_type *array)
{
    if (!array->variable_length) {
        lw_cu_code length = {lw_format(printer->arena, "%" PRId64, array->length), LW_CU_PRIMARY};
        return times_inner_length(printer, array, length);
    }
    const char *name = g_hash_table_lookup(printer->lengths, array->variable_length);
    if (!name && printer->dialect->import_length)
        name = printer->dialect->import_length(printer, array);
    if (!name)
        return lw_cu_refuse(printer->source,
                            "the length of the type %s at line %u is kept in no variable's type; declare a "
                            "pointer of that type before the loop, and use it",
                            lw_type_text(printer->arena, array, ""), printer->line);
    g_hash_table_insert(printer->lengths, (void *)array->variable_length, (char *)name);
    return (lw_cu_code){name, LW_CU_PRIMARY};
}

static void declare_lengths(lw_cu_printer *printer, const lw_type *type, const char *stem, lw_range range)
{
    if (type->kind != LW_TYPE_POINTER && type->kind != LW_TYPE_ARRAY)
        return;
    declare_lengths(printer, type->target, stem, range);
    const lw_expr *length = type->variable_length;
    if (!length || length->origin.range.file != range.file || length->origin.range.begin < range.begin ||
        length->origin.range.end > range.end)
        return;
    lw_cu_code flat =
        times_inner_length(printer, type,
                           printer->source->language ? lw_cu_cast(printer, &lw_type_long, length)
                                                     : lw_cu_print(printer, length));
    const char *name =
        lw_cu_block_name(printer, lw_format(printer->arena, "%s_%s", stem,
                                            lw_cu_is_variable_array(type->target) ? "plane" : "row"));
    lw_cu_line(printer, "const long %s = %s;", name, lw_cu_wrap(printer->arena, flat, LW_CU_ASSIGNMENT));
    g_hash_table_insert(printer->lengths, (void *)length, (char *)name);
}

void lw_cu_declare_lengths(lw_cu_printer *printer, const lw_var *var, lw_range range)
{
    declare_lengths(printer, var->type, var->name, range);
}
