/* A sweep's point as a shader that ends in lw_sweeps.glsl. One that has a partner starts as a copy of the
 * partner's, so that it can make the two by turns. */
#include "advisors/writers/vulkan/glsl.h"

#include "analyses/memory/sweeps.h"

#include <inttypes.h>

/* The two share their types and their file scope. */
static void follow(lw_cu_printer *printer, const lw_cu_printer *earlier)
{
    lw_cu_source *source = printer->source;
    source->state = earlier->source->state;
    source->types = earlier->source->types;
    source->names = earlier->source->names;
    source->records = earlier->source->records;
    printer->outer_names = earlier->outer_names;
}

const char *lw_gl_begin_point(lw_cu_sweep *sweep)
{
    lw_cu_printer *printer = sweep->point->printer;
    if (sweep->partner != sweep)
        follow(printer, sweep->partner->point->printer);
    lw_gl_shader *shader = lw_gl_shader_of(printer->source);
    shader->point_start = shader->functions->len;
    return lw_gl_stored_type(printer->source, sweep->point->plan->sweep->type);
}

/* Called functions find the point's values at file scope, so it copies them there first. */
static void add_point(const lw_cu_sweep *sweep, const char *type, const char *comment)
{
    const lw_cu_kernel *point = sweep->point;
    const lw_cu_printer *printer = point->printer;
    lw_gl_shader *shader = lw_gl_shader_of(printer->source);
    GString *head = g_string_assign(lw_cu_new_text(printer->arena), printer->cause);
    lw_append_comment(head, 0, comment);
    g_string_append_printf(head, "struct %s {\n", point->name);
    LW_EACH(parameter, point->parameters)
        g_string_append_printf(head, "    %s;\n", *parameter);
    g_string_append(head, "    long lw_end;\n};\n");
    LW_EACH(parameter, point->parameters)
        g_string_append_printf(head, "%s;\n", *parameter);
    lw_gl_append_variables(head, printer);
    bool is_box = point->plan->rank == 3;
    g_string_append_printf(head, "%s%s %s(%sint down, int across) { return lw_near(%s, across); }\n\n",
                           printer->cause, type, sweep->near->name, is_box ? "int deep, " : "",
                           is_box ? "deep, down" : "down, 0");
    GString *out = g_string_insert(shader->functions, (gssize)shader->point_start, head->str);
    g_string_append_printf(out, "%s%s lw_point_at(%s lw_self, %s)\n{\n", printer->cause, type, point->name,
                           sweep->coordinates);
    LW_EACH(name, point->parameter_names)
        g_string_append_printf(out, "    %s = lw_self.%s;\n", *name, *name);
    g_string_append_printf(out, "%s%s}\n\n", printer->out->str, printer->cause);
}

static void declare_to_launcher(const lw_cu_sweep *sweep, int reach, bool has_corners)
{
    const lw_cu_kernel *point = sweep->point;
    lw_cu_printer *host = point->launcher->printer;
    lw_arena *arena = host->arena;
    lw_strings arguments = {0};
    LW_PUSH(arena, arguments,
            lw_format(arena, "%s, %zu, %d, %s", lw_cu_type(host->source, point->plan->sweep->type),
                      point->plan->rank, reach, has_corners ? "true" : "false"));
    lw_gl_list_host_types(point->printer->source, &point->parameters, &arguments);
    GString *out = host->source->code;
    lw_cu_append_line(
        out, 0,
        lw_format(arena, "struct %s : lw_shader_point<%s> {", point->name, lw_join(arena, &arguments, ", ")));
    g_string_append_printf(
        out,
        "    using lw_shader_point::lw_shader_point;\n    typedef %s partner;\n    static lw_shader "
        "*shader()\n    {\n"
        "        static lw_shader passes = {{LW_CODE(lw_code_of_%s)}};\n        return &passes;\n    "
        "}\n};\n\n",
        sweep->partner->point->name, point->name);
    lw_cu_line(host, "%slw_expect_sweep(run);",
               lw_cu_mark(host, LW_OPTIMISATION_TIME_BLOCKS, "This run may hand its sweep to the runtime."));
}

void lw_gl_define_point(lw_cu_sweep *sweep, const char *comment)
{
    const lw_cu_kernel *point = sweep->point, *partner = sweep->partner->point;
    const lw_sweep *own = point->plan->sweep, *other = partner->plan->sweep;
    lw_cu_source *source = point->printer->source;
    const char *type = lw_gl_stored_type(source, own->type), *cause = point->printer->cause;
    int reach = MAX(MAX(own->reach, other->reach), 1);
    bool has_corners = own->rank == 2 && (own->has_corners || other->has_corners);
    add_point(sweep, type, comment);
    lw_gl_begin_file(point, lw_format(source->arena, "Several sweeps in one pass, for the loop at %s.",
                                      point->launcher->where));
    g_string_append_printf(source->code, "%s%s lw_near(int deep, int down, int across);\n\n%s", cause, type,
                           lw_gl_shader_of(source)->functions->str);
    g_string_append_printf(
        source->code,
        "%s#define LW_VALUE %s\n#define LW_VALUE_SIZE %" PRId64 "\n#define LW_RANK %zu\n#define LW_REACH %d\n"
        "#define LW_HAS_CORNERS %s\n#define LW_HAS_TWO_KINDS %s\n#define LW_EARLIER %s\n#define LW_LATER %s\n"
        "#include \"lw_sweeps.glsl\"\n",
        cause, type, own->type->size, own->rank, reach, has_corners ? "true" : "false",
        partner != point ? "true" : "false", partner->name, point->name);
    declare_to_launcher(sweep, reach, has_corners);
}
