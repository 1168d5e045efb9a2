/* Types as GLSL. Its scalar layout is C's but for the padding at a struct's end, which is written out. */
#include "advisors/writers/vulkan/glsl.h"

#include "ir/print.h"

#include <inttypes.h>

typedef struct {
    const char *name;
    lw_gl_members members;
} record_state;

bool lw_gl_is_narrow(const lw_type *type)
{
    return lw_is_integer(type) && type->size < lw_type_int.size;
}

lw_cu_code lw_gl_apply(lw_arena *arena, const char *name, lw_cu_code argument)
{
    return (lw_cu_code){lw_format(arena, "%s(%s)", name, lw_cu_wrap(arena, argument, LW_CU_ASSIGNMENT)),
                        LW_CU_POSTFIX};
}

/* Null for a type that GLSL lacks. */
static const char *scalar_name(const lw_type *type)
{
    static const char *const integers[][2] = {[1] = {"uint8_t", "int8_t"},
                                              [2] = {"uint16_t", "int16_t"},
                                              [4] = {"uint", "int"},
                                              [8] = {"ulong", "long"}};
    if (type->kind == LW_TYPE_POINTER)
        return "ulong";
    if (!lw_is_scalar(type) || type->size > lw_type_long.size)
        return NULL;
    if (type->kind == LW_TYPE_FLOAT)
        return type->size == 4 ? "float" : type->size == 8 ? "double" : NULL;
    return integers[type->size][type->kind == LW_TYPE_INT && type->is_signed];
}

/* ---- Records ---- */

static const lw_type *innermost(const lw_type *type)
{
    return type->kind == LW_TYPE_ARRAY ? innermost(type->target) : type;
}

static int64_t natural_alignment(const lw_type *type)
{
    type = innermost(type);
    return lw_is_scalar(type) ? type->size : MIN(MAX(type->align, 1), lw_type_long.size);
}

static bool can_declare(const lw_type *type)
{
    const lw_type *element = innermost(type);
    return type->size > 0 && type->size <= INT32_MAX &&
           (element->kind == LW_TYPE_RECORD || scalar_name(element));
}

static void fill_up_to(lw_arena *arena, const lw_type *record, lw_gl_members *members, int64_t from,
                       int64_t to)
{
    if (from >= to)
        return;
    bool in_words = (from | to | record->align) % lw_type_int.size == 0;
    const lw_type *unit = in_words ? &lw_type_int : &lw_type_char;
    lw_type *type = LW_NEW(arena, lw_type);
    *type = (lw_type){
        .kind = LW_TYPE_ARRAY, .size = to - from, .target = unit, .length = (to - from) / unit->size};
    LW_PUSH(arena, *members, (lw_gl_member){lw_format(arena, "lw_gap_%" PRId64, from), type, from, NULL});
}

static lw_gl_members list_members(lw_cu_source *source, const lw_type *type)
{
    lw_arena *arena = source->arena;
    lw_gl_members members = {0};
    int64_t end = 0;
    bool skipped = false;
    LW_EACH(field, type->record->fields) {
        int64_t alignment = natural_alignment(field->type);
        if (type->record->is_union || field->bit_width || !can_declare(field->type) ||
            field->offset % alignment || alignment > type->align) {
            skipped = true;
            continue;
        }
        /* A struct's own alignment may be less in GLSL, so the gap before one is filled too. */
        if (skipped || field->offset - end >= alignment || !lw_is_scalar(innermost(field->type)))
            fill_up_to(arena, type, &members, end, field->offset);
        const char *name = *field->name ? lw_cu_legal_name(source, field->name)
                                        : lw_format(arena, "lw_unnamed_%" PRId64, field->offset);
        LW_PUSH(arena, members, (lw_gl_member){name, field->type, field->offset, field});
        end = field->offset + field->type->size;
        skipped = false;
    }
    fill_up_to(arena, type, &members, end, type->size);
    return members;
}

static const char *stored_declaration(lw_cu_source *source, const lw_type *type, const char *name);

static const record_state *state_of(lw_cu_source *source, const lw_type *type)
{
    record_state *state = g_hash_table_lookup(source->records, type->record);
    if (state)
        return state;
    lw_arena *arena = source->arena;
    state = LW_NEW(arena, record_state);
    const char *stem = lw_format(
        arena, "struct_%s", *type->record->name ? lw_cu_identifier(arena, type->record->name) : "unnamed");
    state->name = stem;
    for (int n = 2; !g_hash_table_add(source->names, (char *)state->name); n++)
        state->name = lw_format(arena, "%s_%d", stem, n);
    state->members = list_members(source, type);
    g_hash_table_insert(source->records, (void *)type->record, state);

    g_autoptr(GString) out = g_string_new("");
    LW_EACH(member, state->members)
        g_string_append_printf(out, "    %s;\n", stored_declaration(source, member->type, member->name));
    g_string_append_printf(source->types, "struct %s {\n%s};\n", state->name, out->str);
    return state;
}

const lw_gl_members *lw_gl_members_of(lw_cu_source *source, const lw_type *record)
{
    return &state_of(source, record)->members;
}

/* ---- Declarations ---- */

static const char *element_name(lw_cu_source *source, const lw_type *type)
{
    if (!can_declare(type))
        return lw_cu_refuse(source,
                            "it uses the type %s, which GLSL lacks; use doubles, integers or structs of them",
                            lw_type_text(source->arena, type, ""))
            .text;
    type = innermost(type);
    source->uses_float |= type->kind == LW_TYPE_FLOAT && type->size == 4;
    return type->kind == LW_TYPE_RECORD ? state_of(source, type)->name : scalar_name(type);
}

static const char *stored_declaration(lw_cu_source *source, const lw_type *type, const char *name)
{
    const char *text = lw_format(source->arena, "%s%s%s", element_name(source, type), *name ? " " : "", name);
    for (; type->kind == LW_TYPE_ARRAY; type = type->target)
        text = lw_format(source->arena, "%s[%" PRId64 "]", text, type->length);
    return text;
}

const char *lw_gl_stored_type(lw_cu_source *source, const lw_type *type)
{
    return stored_declaration(source, type, "");
}

/* lw.glsl has the pointers to scalars. */
static const char *pointer_name(lw_cu_source *source, const lw_type *target)
{
    lw_arena *arena = source->arena;
    if (target->kind == LW_TYPE_VOID || target->kind == LW_TYPE_FUNCTION || target->size < 0)
        return "void_ptr";
    const char *name = element_name(source, target);
    for (const lw_type *array = target; array->kind == LW_TYPE_ARRAY; array = array->target)
        name = lw_format(arena, "%s_%" PRId64, name, array->length);
    name = lw_format(arena, "%s_ptr", name);
    if (!lw_is_scalar(target) && g_hash_table_add(lw_gl_shader_of(source)->declared, (char *)name))
        g_string_append_printf(source->types, "LW_POINTER(%s, %s, %" PRId64 ");\n", name,
                               stored_declaration(source, target, "v"), natural_alignment(target));
    return name;
}

const char *lw_gl_declaration(lw_cu_source *source, const lw_type *type, const char *name)
{
    const char *word = type->kind == LW_TYPE_POINTER ? pointer_name(source, lw_cu_flat_element(type->target))
                       : type->kind == LW_TYPE_VOID  ? "void"
                       : lw_gl_is_narrow(type)       ? "int"
                                                     : NULL;
    return word ? lw_format(source->arena, "%s%s%s", word, *name ? " " : "", name)
                : stored_declaration(source, type, name);
}

static bool is_stored_otherwise(const lw_type *type)
{
    return type->kind == LW_TYPE_POINTER || lw_gl_is_narrow(type);
}

lw_cu_code lw_gl_to_stored(lw_cu_source *source, const lw_type *type, lw_cu_code value)
{
    return is_stored_otherwise(type) ? lw_gl_apply(source->arena, scalar_name(type), value) : value;
}

lw_cu_code lw_gl_from_stored(lw_cu_source *source, const lw_type *type, lw_cu_code stored)
{
    return is_stored_otherwise(type) ? lw_gl_apply(source->arena, lw_cu_type(source, type), stored) : stored;
}
