/* A kernel as a compute shader: its file, what its threads combine, and its declaration for the launcher. */
#include "advisors/writers/vulkan/glsl.h"

#include "advisors/writers/cuda/methods.h"

#include <string.h>

/* Every device takes this much as push constants. More goes through a uniform buffer. */
enum { MOST_PUSHED_BYTES = 128, WORD = 8 };

lw_gl_shader *lw_gl_shader_of(lw_cu_source *source)
{
    lw_arena *arena = source->arena;
    if (!source->state) {
        source->state = LW_NEW(arena, lw_gl_shader);
        *source->state = (lw_gl_shader){.declared = lw_string_map(arena),
                                        .bundles = lw_cu_new_text(arena),
                                        .functions = lw_cu_new_text(arena),
                                        .aliases = lw_pointer_map(arena),
                                        .assigned = lw_string_map(arena)};
    }
    return source->state;
}

/* ---- Results ---- */

const char *lw_gl_cell(lw_cu_source *source, const lw_type *type, const char *pointer, const char *value)
{
    lw_cu_code place = {lw_format(source->arena, "%s.v", pointer), LW_CU_POSTFIX};
    if (!value)
        return lw_gl_from_stored(source, type, place).text;
    return lw_format(source->arena, "%s = %s", place.text,
                     lw_gl_to_stored(source, type, (lw_cu_code){value, LW_CU_ASSIGNMENT}).text);
}

static void declare_extreme(lw_cu_source *source, lw_cu_bundle *bundle)
{
    lw_arena *arena = source->arena;
    GString *out = lw_gl_shader_of(source)->bundles;
    lw_strings members = {0};
    LW_EACH(part, bundle->parts)
        LW_PUSH(arena, members, lw_format(arena, "lw_value_in(thread, own.%s)", part->result->name));
    g_string_append_printf(out, "%s lw_value_in(uint thread, %s own)\n{\n", bundle->payload, bundle->payload);
    lw_cu_append_line(out, 1,
                      lw_format(arena, "return %s(%s);", bundle->payload, lw_join(arena, &members, ", ")));
    bundle->type = lw_format(arena, "lw_extreme_%s", bundle->payload);
    g_string_append_printf(out, "}\nLW_EXTREME(%s, %s, %s)\n", bundle->type, bundle->key_type,
                           bundle->payload);
}

void lw_gl_bundle(lw_cu_kernel *kernel, lw_cu_bundle *bundle)
{
    lw_cu_source *source = kernel->printer->source;
    lw_arena *arena = source->arena;
    lw_gl_shader *shader = lw_gl_shader_of(source);
    shader->includes[LW_GL_REDUCTIONS] = true;
    LW_EACH(part, bundle->parts) {
        const lw_type *type = part->result->scalar->place->type;
        bool may_wrap = lw_gl_is_narrow(type) && !bundle->value &&
                        (part->result->scalar->combine == LW_COMBINE_SUM ||
                         part->result->scalar->combine == LW_COMBINE_PRODUCT);
        if (!lw_is_scalar(type) ||
            (may_wrap && (kernel->plan->mapping == LW_MAPPING_TEAMS || type->kind == LW_TYPE_BOOL)))
            lw_cu_refuse(source, "GLSL's threads cannot combine their values of %s; use an int or a double",
                         part->result->scalar->name);
    }
    bundle->size = lw_format(arena, "%zu", WORD * (bundle->parts.count + (bundle->value ? 2 : 0)));
    if (bundle->payload) {
        declare_extreme(source, bundle);
    } else if (bundle->value) {
        const char *value = lw_cu_type(source, bundle->parts.items[0].result->scalar->place->type);
        bundle->type = lw_format(arena, "lw_assigned_%s", value);
        if (g_hash_table_add(shader->declared, (char *)bundle->type))
            g_string_append_printf(shader->bundles, "LW_ASSIGNED(%s, %s)\n", bundle->type, value);
    } else if (g_hash_table_add(shader->declared, (char *)bundle->type)) {
        g_string_append_printf(shader->bundles, "LW_REDUCTION(%s)\n", bundle->type);
    }
}

void lw_gl_declare_sum(lw_cu_source *source, const lw_type *type)
{
    lw_gl_shader *shader = lw_gl_shader_of(source);
    const char *term = lw_cu_type(source, type);
    if (lw_gl_is_narrow(type))
        lw_cu_refuse(source, "GLSL's threads cannot combine sums that are narrower than an int");
    shader->includes[LW_GL_REDUCTIONS] = true;
    if (g_hash_table_add(shader->declared, (char *)term))
        g_string_append_printf(shader->bundles, "LW_REDUCTION(%s)\n", term);
}

const char *lw_gl_sums_type(lw_cu_source *source, const lw_type *type, size_t count)
{
    lw_gl_shader *shader = lw_gl_shader_of(source);
    const char *term = lw_cu_type(source, type),
               *name = lw_format(source->arena, "lw_sums_%s_%zu", term, count);
    lw_gl_declare_sum(source, type);
    shader->includes[LW_GL_ATOMICS] = true;
    shader->adds_reals |= type->kind == LW_TYPE_FLOAT;
    if (g_hash_table_add(shader->declared, (char *)name))
        g_string_append_printf(shader->bundles, "LW_OWN_SUMS(%s, %s, %zu)\n", name, term, count);
    return name;
}

/* ---- Parameters ---- */

typedef struct {
    const char *glsl, *host;
    int size;
} parameter_type;

static parameter_type type_of_parameter(lw_cu_source *source, const char *declaration)
{
    static const parameter_type types[] = {
        {"int", "int", 4},
        {"uint", "unsigned", 4},
        {"float", "float", 4},
        {"long", "long", 8},
        {"ulong", "unsigned long", 8},
        {"double", "double", 8},
        {"lw_part", "lw_part", 16},
        {"lw_slab", "lw_slab", 16},
        {"lw_partials", "lw_partials", 24},
        {"lw_neighbours", "lw_neighbours", 104},
        {"lw_positions", "lw_positions", 440},
    };
    g_autofree char *name = g_strndup(declaration, strcspn(declaration, " "));
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++)
        if (g_str_equal(types[i].glsl, name))
            return types[i];
    if (!g_str_has_suffix(name, "_ptr"))
        lw_cu_refuse(source, "a shader cannot be given a %s", name);
    return (parameter_type){.host = "void *", .size = WORD};
}

bool lw_gl_list_host_types(lw_cu_source *source, const lw_strings *parameters, lw_strings *types)
{
    int size = 0;
    LW_EACH(parameter, *parameters) {
        parameter_type type = type_of_parameter(source, *parameter);
        size += size % MIN(type.size, WORD) + type.size;
        LW_PUSH(source->arena, *types, type.host);
    }
    /* The runtime adds a last word, by which it learns of loops that were cut short. */
    return size <= MOST_PUSHED_BYTES - WORD;
}

/* ---- The two files ---- */

typedef struct {
    const lw_cu_kernel *kernel;
    const char *name, *comment;
    const lw_strings *parameters;
    bool is_first;
    GString *out;
} shader_file;

static bool adds_reals(const shader_file *file)
{
    return !file->is_first && file->kernel->printer->source->state->adds_reals;
}

static void declare_code(const shader_file *file)
{
    const lw_cu_printer *host = file->kernel->launcher->printer;
    const char *name = file->name, *folder = host->source->space + strlen("from_");
    GString *out = g_string_append(host->source->code, file->kernel->printer->cause);
    lw_append_comment(
        out, 0, lw_format(host->arena, "The SPIR-V that the Makefile makes of %s/%s.comp.", folder, name));
    g_string_append_printf(out,
                           "static const unsigned lw_code_of_%s[] = {\n#include \"%s/%s.comp.spv\"\n};\n",
                           name, folder, name);
    if (adds_reals(file))
        g_string_append_printf(
            out, "static const unsigned lw_adding_code_of_%s[] = {\n#include \"%s/adding/%s.comp.spv\"\n};\n",
            name, folder, name);
}

static void declare_to_launcher(const shader_file *file, const lw_strings *types)
{
    lw_arena *arena = file->kernel->printer->arena;
    const char *name = file->name;
    GString *out = file->kernel->launcher->printer->source->code;
    lw_cu_append_line(
        out, 0,
        lw_format(arena, "static lw_kernel<%s> %s = {{{%sLW_CODE(lw_code_of_%s)}}};",
                  lw_join(arena, types, ", "), name,
                  adds_reals(file) ? lw_format(arena, "LW_CODE(lw_adding_code_of_%s), ", name) : "", name));
    g_string_append_c(out, '\n');
}

static void append_includes(const shader_file *file)
{
    static const char *const files[] = {
        [LW_GL_ATOMICS] = "atomics",       [LW_GL_LIBC] = "libc",   [LW_GL_MATHS] = "maths",
        [LW_GL_REDUCTIONS] = "reductions", [LW_GL_PAIRS] = "pairs", [LW_GL_SEARCH] = "search"};
    lw_gl_shader shader = *file->kernel->printer->source->state;
    shader.includes[LW_GL_PAIRS] = file->kernel->pairs != NULL;
    shader.includes[LW_GL_SEARCH] = file->is_first && !file->kernel->pairs->tile;
    g_string_append(file->out, "#extension GL_GOOGLE_include_directive : require\n");
    if (file->kernel->plan->mapping == LW_MAPPING_TEAMS && !file->is_first)
        g_string_append(file->out, "#define LW_HAS_TEAMS\n");
    if (adds_reals(file))
        g_string_append(file->out, "#define LW_ADDS_REALS\n");
    g_string_append(file->out, "#include \"lw.glsl\"\n");
    for (size_t i = 0; i < LW_GL_LIBRARIES; i++)
        if (shader.includes[i])
            g_string_append_printf(file->out, "#include \"lw_%s.glsl\"\n", files[i]);
    g_string_append_c(file->out, '\n');
}

static void append_part(GString *out, const char *mark, const GString *part)
{
    if (part->len)
        g_string_append_printf(out, "%s%s\n", mark, part->str);
}

void lw_gl_append_variables(GString *out, const lw_cu_printer *printer)
{
    if (!printer->prologue->len)
        return;
    g_string_append_printf(out, "%s/* Each thread has its own. */\n", printer->cause);
    g_auto(GStrv) lines = g_strsplit(printer->prologue->str, "\n", 0);
    for (char **line = lines; *line; line++) {
        const char *text = lw_cu_unmarked(*line);
        g_string_append_printf(out, "%.*s%s\n", (int)(text - *line), *line,
                               text + MIN(strspn(text, " "), LW_INDENT));
    }
}

/* Arguments cannot be stored to, even by code that is never reached, so those that are get a copy. */
static void append_arguments(const shader_file *file, bool is_pushed, const char *ours)
{
    const lw_cu_printer *printer = file->kernel->printer;
    GString *copies = lw_cu_new_text(printer->arena);
    g_string_append_printf(file->out, "%slayout(%s, scalar) uniform lw_arguments {\n", printer->cause,
                           is_pushed ? "push_constant" : "binding = 0");
    LW_EACH(declaration, *file->parameters) {
        const char *name = strrchr(*declaration, ' ') + 1;
        bool is_copied = g_hash_table_contains(printer->source->state->assigned, name);
        g_string_append_printf(file->out, "    %.*s %s%s;\n", (int)strcspn(*declaration, " "), *declaration,
                               is_copied ? "lw_given_" : "", name);
        if (is_copied)
            g_string_append_printf(copies, "%s = lw_given_%s;\n", *declaration, name);
    }
    g_string_append_printf(file->out, "%s    int_ptr lw_cut_short;\n};\n%s\n", ours, copies->str);
}

/* Writes the file as far as its types, with those that the kernel has needed so far. Returns their mark. */
static const char *append_heading(const shader_file *file)
{
    const lw_cu_printer *printer = file->kernel->printer;
    const char *ours =
        lw_cu_mark(printer, LW_CAUSE_VULKAN, "A shader stands alone, so it declares all that it uses.");
    declare_code(file);
    g_string_append_printf(file->out, "%s#version 460\n", printer->cause);
    lw_append_comment(file->out, 0, file->comment);
    g_string_append(file->out, ours);
    append_includes(file);
    append_part(file->out, ours, printer->source->types);
    return ours;
}

void lw_gl_begin_file(const lw_cu_kernel *kernel, const char *comment)
{
    append_heading(&(shader_file){
        .kernel = kernel, .name = kernel->name, .comment = comment, .out = kernel->printer->source->code});
}

/* Likewise as far as its arguments. */
static void begin_file(const shader_file *file)
{
    const lw_cu_printer *printer = file->kernel->printer;
    const lw_gl_shader *shader = lw_gl_shader_of(printer->source);
    lw_strings types = {0};
    bool is_pushed = lw_gl_list_host_types(printer->source, file->parameters, &types);
    const char *ours = append_heading(file);
    declare_to_launcher(file, &types);
    append_part(file->out,
                lw_cu_mark(printer, LW_REASON_REDUCTION, "This defines how the threads combine such values."),
                shader->bundles);
    append_arguments(file, is_pushed, ours);
}

static void append_main(GString *out, const lw_cu_printer *printer, const char *body)
{
    g_string_append_printf(
        out, "%s%svoid main()\n{\n%s%s    lw_check_loops(lw_cut_short);\n%s}\n",
        printer->source->state->functions->str, printer->cause, body,
        lw_cu_mark(printer, LW_CAUSE_VULKAN, "Some devices end long loops in silence, and this notices."),
        printer->cause);
}

/* A thread that gives up must still meet the others where they combine their results. Returns main's body. */
static const char *set_nest_apart(const lw_cu_kernel *kernel)
{
    const lw_cu_printer *printer = kernel->printer;
    const char *frame = printer->cause, *text = printer->out->str;
    g_string_append_printf(printer->source->state->functions, "%svoid lw_iterations()\n{\n%.*s%s}\n\n", frame,
                           (int)kernel->nest_length, text, frame);
    return lw_format(printer->arena, "    lw_iterations();\n%s", text + kernel->nest_length);
}

void lw_gl_define(lw_cu_kernel *kernel, const char *comment)
{
    const lw_cu_printer *printer = kernel->printer;
    lw_cu_printer *host = kernel->launcher->printer;
    lw_cu_source *source = printer->source;
    bool gives_up = lw_gl_shader_of(source)->gives_up;
    if (gives_up && kernel->plan->mapping == LW_MAPPING_TEAMS)
        lw_cu_refuse(
            source,
            "a thread may stop the program, and in GLSL its team would wait for it for ever; make that "
            "test in a loop of its own");
    begin_file(&(shader_file){kernel, kernel->name, comment, &kernel->parameters, false, source->code});
    lw_gl_append_variables(source->code, printer);
    append_main(source->code, printer,
                gives_up && kernel->combined ? set_nest_apart(kernel) : printer->out->str);
    lw_cu_line(host, "%slw_use_shader(run, &%s.shader, &%s);",
               lw_cu_mark(host, LW_CAUSE_VULKAN,
                          "If the device lacks what this shader needs, the original loop runs."),
               lw_cu_qualified(host, kernel->name), kernel->geometry);
}

void lw_gl_define_first(lw_cu_kernel *kernel, const char *comment, const lw_strings *parameters,
                        const char *body)
{
    const char *name = kernel->pairs->first_kernel;
    GString *out = lw_cu_source_for_kernel(kernel->launcher->printer->source, name)->code;
    begin_file(&(shader_file){kernel, name, comment, parameters, true, out});
    append_main(out, kernel->printer, body);
}
