/* Names in a .cu file. The user's are kept unless C++ or CUDA has reserved them, or they would hide another:
 * variables from many scopes and files meet in one parameter list. */
#include "advisors/writers/cuda/language.h"

#include <string.h>

/* C++'s keywords, CUDA's variables, the lower-case macros of the headers, and what our own text calls. */
static const char reserved[] =
    " alignas alignof and and_eq asm bitand bitor bool catch char8_t char16_t char32_t class co_await"
    " co_return co_yield compl concept const_cast consteval constexpr constinit decltype delete dynamic_cast"
    " explicit export false friend inline mutable namespace new noexcept not not_eq nullptr operator or or_eq"
    " private protected public reinterpret_cast requires restrict static_assert static_cast template this"
    " thread_local throw true try typeid typename typeof using virtual wchar_t xor xor_eq"
    " threadIdx blockIdx blockDim gridDim warpSize dim3 size_t"
    " alloca assert errno linux math_errhandling offsetof stderr stdin stdout unix memcpy ";

const char *lw_cu_identifier(lw_arena *arena, const char *text)
{
    char *name = lw_format(arena, "%s%s", g_ascii_isdigit(*text) ? "_" : "", text);
    return g_strcanon(name, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS, '_');
}

const char *lw_cu_name_from(lw_arena *arena, const char *text)
{
    g_auto(GStrv) words = g_strsplit(lw_cu_identifier(arena, text), "_", 0);
    lw_strings kept = {0};
    for (char **word = words; *word; word++)
        if (**word)
            LW_PUSH(arena, kept, *word);
    return lw_join(arena, &kept, "_");
}

static bool is_reserved(const char *name)
{
    g_autofree char *word = g_strdup_printf(" %s ", name);
    return strstr(reserved, word) || g_str_has_prefix(name, "cuda") || g_str_has_prefix(name, "__");
}

/* Headers define thousands of macros, but in capitals, so such names are simply undefined. */
static void protect_from_macros(lw_cu_source *source, const char *name)
{
    bool looks_like_macro =
        g_ascii_isupper(name[0]) && (g_ascii_isupper(name[1]) || name[1] == '_') && name[2];
    if (looks_like_macro && g_hash_table_add(source->capitals, (char *)name))
        g_string_append_printf(source->undefs, "#undef %s\n", name);
}

const char *lw_cu_legal_name(lw_cu_source *source, const char *wanted)
{
    const char *name = lw_cu_identifier(source->arena, *wanted ? wanted : "unnamed");
    if (g_ascii_strncasecmp(name, "lw_", 3) == 0)
        return lw_format(source->arena, "my_%s", name);
    if (source->language ? source->language->is_reserved(name) : is_reserved(name)) {
        const char *marked = lw_format(source->arena, "%s_", name);
        /* GLSL reserves some beginnings, whatever follows them. */
        bool needs_prefix = source->language && source->language->is_reserved(marked);
        return needs_prefix ? lw_format(source->arena, "my_%s", marked) : marked;
    }
    protect_from_macros(source, name);
    return name;
}

/* Two underscores in a row are reserved. */
static const char *numbered(lw_arena *arena, const char *stem, int number)
{
    return lw_format(arena, g_str_has_suffix(stem, "_") ? "%s%d" : "%s_%d", stem, number);
}

const char *lw_cu_file_name(lw_cu_source *source, const char *wanted)
{
    const char *stem = lw_cu_legal_name(source, wanted), *name = stem;
    for (int n = 2; g_hash_table_contains(source->names, name); n++)
        name = numbered(source->arena, stem, n);
    g_hash_table_add(source->names, (char *)name);
    return name;
}

bool lw_cu_is_visible(const lw_cu_printer *printer, const char *name)
{
    LW_EACH(other, printer->block_names)
        if (strcmp(*other, name) == 0)
            return true;
    return g_hash_table_contains(printer->outer_names, name);
}

static const char *unused_name(lw_cu_printer *printer, const char *wanted)
{
    const char *stem = lw_cu_legal_name(printer->source, wanted), *name = stem;
    for (int n = 2; lw_cu_is_visible(printer, name); n++)
        name = numbered(printer->arena, stem, n);
    return name;
}

const char *lw_cu_outer_name(lw_cu_printer *printer, const char *wanted)
{
    const char *name = unused_name(printer, wanted);
    g_hash_table_add(printer->outer_names, (char *)name);
    return name;
}

const char *lw_cu_block_name(lw_cu_printer *printer, const char *wanted)
{
    const char *name = unused_name(printer, wanted);
    LW_PUSH(printer->arena, printer->block_names, name);
    return name;
}

const char *lw_cu_qualified(const lw_cu_printer *printer, const char *name)
{
    return lw_cu_is_visible(printer, name) ? lw_format(printer->arena, "%s::%s", printer->source->space, name)
                                           : name;
}

void lw_cu_bind(lw_cu_printer *printer, const lw_var *var, lw_cu_binding binding)
{
    lw_cu_binding *kept = LW_NEW(printer->arena, lw_cu_binding);
    *kept = binding;
    g_hash_table_insert(printer->bindings, (void *)var, kept);
}

lw_cu_binding lw_cu_binding_of(lw_cu_printer *printer, const lw_var *var)
{
    const lw_cu_binding *known = g_hash_table_lookup(printer->bindings, var);
    if (known)
        return *known;
    lw_cu_binding binding = printer->dialect->import(printer, var);
    lw_cu_bind(printer, var, binding);
    return binding;
}

const lw_var *lw_cu_add_helper(lw_cu_printer *printer, const char *type, const char *name)
{
    lw_type *opaque = LW_NEW(printer->arena, lw_type);
    *opaque = (lw_type){.kind = LW_TYPE_OPAQUE, .name = type, .align = LW_CU_RUNTIME_TYPE};
    const lw_var *helper = lw_make_var(printer->arena, lw_cu_outer_name(printer, name), opaque);
    lw_cu_bind(printer, helper, (lw_cu_binding){.name = helper->name});
    return helper;
}

const char *lw_cu_helper(lw_cu_printer *printer, const lw_var *helper)
{
    return lw_cu_expr(printer, lw_make_place(printer->arena, helper), LW_CU_POSTFIX);
}

void lw_cu_add_detour(lw_cu_printer *printer, const lw_expr *place, const lw_var *helper, const char *suffix)
{
    lw_cu_context *context = printer->context;
    lw_cu_detour *detour = LW_NEW(printer->arena, lw_cu_detour);
    *detour = (lw_cu_detour){helper, suffix};
    context->detours = context->detours ? context->detours : lw_pointer_map(printer->arena);
    g_hash_table_insert(context->detours, (void *)place, detour);
}
