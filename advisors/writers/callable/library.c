/* The files that turn a CUDA port into a library. */
#include "advisors/writers/callable/callable.h"

#include "advisors/writers/callable_files.h"
#include "advisors/writers/sources.h"

#include <string.h>

static const char *member_for(const lw_type *type)
{
    return type->kind == LW_TYPE_POINTER ? "pointer" : type->kind == LW_TYPE_FLOAT ? "real" : "integer";
}

static void write_call(lw_arena *arena, GString *out, const lw_callable *callable)
{
    const char *name = callable->function->name;
    const lw_type *result = callable->function->type->target;
    lw_strings types = {0}, values = {0};
    for (size_t i = 0; i < callable->wrapper->parameters.count; i++) {
        const lw_type *type = callable->wrapper->parameters.items[i]->type;
        LW_PUSH(arena, types, lw_passed_type(type));
        LW_PUSH(arena, values, lw_format(arena, "slots[%zu].%s", i + 1, member_for(type)));
    }
    g_string_append_printf(out, "\nvoid " LW_WRAPPER_PREFIX "%s(%s);\n", name,
                           types.count ? lw_join(arena, &types, ", ") : "void");
    if (result->kind != LW_TYPE_VOID)
        g_string_append_printf(out, "extern volatile %s lw_result_of_%s;\n", result->name, name);
    g_string_append_printf(out, "\nvoid lw_call_%s(lw_slot *slots)\n{\n    " LW_WRAPPER_PREFIX "%s(%s);\n",
                           name, name, lw_join(arena, &values, ", "));
    if (result->kind != LW_TYPE_VOID)
        g_string_append_printf(out, "    slots[0].%s = lw_result_of_%s;\n", member_for(result), name);
    g_string_append(out, "}\n");
}

const lw_port *lw_as_library(lw_arena *arena, const lw_port *port, const lw_plan *plan,
                             const lw_callables *callables)
{
    lw_port *library = LW_NEW(arena, lw_port);
    library->notes = port->notes;
    LW_EACH(each, port->files) {
        lw_port_file file = *each;
        if (strcmp(file.path, "Makefile") == 0) {
            file.text = lw_format(arena, "%s\ninclude runtime/callable/callable.mk\n", file.text);
            file.size = strlen(file.text);
        }
        if (strcmp(file.path, "README.md") != 0)
            LW_PUSH(arena, library->files, file);
    }
    g_autoptr(GString) calls = g_string_new("/* Each function, with its arguments in slots. */\n"
                                            "#include \"runtime/callable/lw_callable.h\"\n");
    LW_EACH(callable, callables->functions)
        write_call(arena, calls, callable);
    lw_add_port_file(arena, library, "calls.c", lw_strdup(arena, calls->str));
    lw_add_port_file(arena, library, "interface.json", lw_interface_text(arena, plan, callables));
    GResource *files = lw_callable_files_get_resource();
    lw_add_embedded_files(arena, library, files, "/loopwright/library/", "");
    lw_add_embedded_files(arena, library, files, "/loopwright/callable/", "runtime/callable/");
    return library;
}
