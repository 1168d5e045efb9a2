/* The text of a .cu file: its parts, its lines and its comments. */
#include "advisors/writers/cuda/language.h"

#include <string.h>

static void free_text(void *text)
{
    g_string_free(text, true);
}

GString *lw_cu_new_text(lw_arena *arena)
{
    return lw_arena_adopt(arena, g_string_new(""), free_text);
}

lw_cu_source *lw_cu_new_source(lw_arena *arena, const lw_plan *plan, const char *space)
{
    lw_cu_source *source = LW_NEW(arena, lw_cu_source);
    *source = (lw_cu_source){
        .arena = arena,
        .plan = plan,
        .space = space,
        .names = lw_string_map(arena),
        .records = lw_pointer_map(arena),
        .enumerators = lw_string_map(arena),
        .functions = lw_string_map(arena),
        .stand_ins = lw_pointer_map(arena),
        .capitals = lw_string_map(arena),
        .undefs = lw_cu_new_text(arena),
        .tags = lw_cu_new_text(arena),
        .constants = lw_cu_new_text(arena),
        .types = lw_cu_new_text(arena),
        .code = lw_cu_new_text(arena),
    };
    return source;
}

lw_cu_source *lw_cu_source_for_kernel(lw_cu_source *launchers, const char *name)
{
    if (!launchers->kernel_language)
        return launchers;
    lw_cu_source *source = lw_cu_new_source(launchers->arena, launchers->plan, name);
    source->language = launchers->kernel_language;
    source->launchers = launchers;
    source->loop = launchers->loop;
    source->marks = launchers->marks;
    source->addressed = launchers->addressed;
    source->refusal = launchers->refusal;
    LW_PUSH(source->arena, launchers->kernels, source);
    return source;
}

const char *lw_cu_source_text(lw_cu_source *source, const char *heading)
{
    const char *frame = lw_cu_mark_for(
        source,
        (lw_line_cause){.lesson = LW_DECISION_ON_GPU,
                        .why = source->kernel_language
                                   ? "Launchers are C++, so they have a file of their own."
                                   : "Kernels are CUDA C++, so they have a file of their own, in which the "
                                     "program's names cannot clash with CUDA's."});
    const char *types = lw_cu_mark_for(
        source, (lw_line_cause){.lesson = LW_DECISION_ON_GPU,
                                .why = "The kernels use this type or constant, and do not include the "
                                       "program's headers, so it is declared again."});
    GString *out = g_string_assign(lw_cu_new_text(source->arena), frame);
    lw_append_comment(out, 0, heading);
    g_string_append_printf(out, "#include \"%s\"\n",
                           source->kernel_language ? source->kernel_language->header
                           : source->spans_ranks   ? "ranks/lw_ranks.cuh"
                                                   : "lw_kernel.cuh");
    if (source->last_sweep)
        g_string_append_printf(out, "#include \"%s\"\n",
                               source->kernel_language ? source->kernel_language->sweeps_header
                                                       : "lw_sweeps.cuh");
    g_string_append(out, source->uses_colours ? "#include \"lw_colours.cuh\"\n" : "");
    g_string_append(out, source->uses_pairs ? "#include \"lw_pairs.cuh\"\n" : "");
    if (source->uses_search)
        g_string_append_printf(out, "#include \"%s\"\n",
                               source->kernel_language ? source->kernel_language->search_header
                                                       : "lw_search.cuh");
    g_string_append(out, source->uses_products ? "#include \"lw_product.cuh\"\n\n" : "\n");
    if (source->undefs->len)
        g_string_append_printf(out, "/* The program's own names, which a header may have taken. */\n%s\n",
                               source->undefs->str);
    g_string_append_printf(out, "namespace %s {\n\n%s", source->space, types);
    if (source->constants->len)
        g_string_append_printf(out, "enum {\n%s};\n\n", source->constants->str);
    if (source->tags->len)
        g_string_append_printf(out, "%s\n", source->tags->str);
    g_string_append_printf(out, "%s%s%s} /* namespace %s */\n", source->types->str, source->code->str, frame,
                           source->space);
    return out->str;
}

lw_cu_printer *lw_cu_new_printer(lw_cu_source *source, const lw_cu_dialect *dialect, void *owner)
{
    lw_arena *arena = source->arena;
    lw_cu_printer *printer = LW_NEW(arena, lw_cu_printer);
    *printer = (lw_cu_printer){
        .source = source,
        .arena = arena,
        .dialect = dialect,
        .owner = owner,
        .out = lw_cu_new_text(arena),
        .prologue = lw_cu_new_text(arena),
        .depth = 1,
        .at = source->loop->stmt->origin.range,
        .cause = "",
        .outer_names = lw_string_map(arena),
        .bindings = lw_pointer_map(arena),
        .lengths = lw_pointer_map(arena),
        .replaced = lw_pointer_map(arena),
        .marks = lw_pointer_map(arena),
    };
    return printer;
}

lw_cu_code lw_cu_refuse(lw_cu_source *source, const char *format, ...)
{
    if (!source->refusal) {
        va_list arguments;
        va_start(arguments, format);
        source->refusal = lw_arena_adopt(source->arena, g_strdup_vprintf(format, arguments), g_free);
        va_end(arguments);
        if (source->callee)
            source->refusal = lw_format(source->arena, "in %s of %s, %s", source->callee->name,
                                        source->callee->origin.range.file->path, source->refusal);
    }
    if (source->launchers && !source->launchers->refusal)
        source->launchers->refusal = source->refusal;
    LW_EACH(kernel, source->kernels)
        (*kernel)->refusal = source->refusal;
    return (lw_cu_code){"0", LW_CU_PRIMARY};
}

/* The blank at which to fold: in the fewest brackets, and then the last that fits. 0 if there is none. */
static size_t fold_point(const char *text, size_t room)
{
    size_t best = 0;
    int nesting = 0, best_nesting = 0;
    bool quoted = false;
    for (size_t i = 0; text[i] && (i <= room || !best); i++) {
        if (quoted && text[i] == '\\')
            i++;
        else if (text[i] == '"')
            quoted = !quoted;
        else if (!quoted)
            nesting += (strchr("([{", text[i]) != NULL) - (strchr(")]}", text[i]) != NULL);
        bool follows_operator = i > room / 3 && text[i] == ' ' && strchr(",;+-*/&|?:=", text[i - 1]);
        if (!quoted && follows_operator && (!best || nesting <= best_nesting)) {
            best = i;
            best_nesting = nesting;
        }
    }
    return best;
}

void lw_cu_append_line(GString *out, int depth, const char *text)
{
    const char *mark = text;
    text = lw_cu_unmarked(text);
    g_string_append_len(out, mark, text - mark);
    int indent = *text ? depth * LW_INDENT : 0;
    const char *end = text + strlen(text);
    bool is_one_line = !strchr(text, '\n');
    while (is_one_line && indent < LW_WIDTH / 2 && indent + (end - text) > LW_WIDTH) {
        size_t point = fold_point(text, (size_t)(LW_WIDTH - indent));
        if (!point)
            break;
        g_string_append_printf(out, "%*s%.*s\n", indent, "", (int)point, text);
        text += point + 1;
        indent = (depth + 2) * LW_INDENT;
    }
    g_string_append_printf(out, "%*s%s\n", indent, "", text);
}

void lw_cu_line(lw_cu_printer *printer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    printer->depth -= *lw_cu_unmarked(text) == '}';
    g_string_append(printer->out, printer->cause);
    lw_cu_append_line(printer->out, printer->depth, text);
    printer->depth += g_str_has_suffix(text, "{");
}

void lw_cu_prologue_line(lw_cu_printer *printer, const char *text)
{
    g_string_append(printer->prologue, printer->cause);
    lw_cu_append_line(printer->prologue, 1, text);
}

const char *lw_cu_quote(lw_arena *arena, const char *bytes, size_t size)
{
    g_autoptr(GString) out = g_string_new("\"");
    for (size_t i = 0; i < size; i++) {
        if (!g_ascii_isprint(bytes[i]))
            g_string_append_printf(out, "\\%03o", (unsigned char)bytes[i]);
        else
            g_string_append_printf(out, "%s%c", strchr("\"\\?", bytes[i]) ? "\\" : "", bytes[i]);
    }
    return lw_format(arena, "%s\"", out->str);
}
