/* What `make check` records about a port. */
#include "advisors/settings.h"
#include "advisors/writers/sources.h"

const char *lw_site_of(lw_arena *arena, const lw_loop *loop)
{
    const lw_range *at = &loop->stmt->origin.range;
    char *where = lw_format(arena, "%s:%u", at->file->path, at->line);
    for (char *c = where; *c; c++)
        if (g_ascii_iscntrl(*c))
            *c = '?';
    return where;
}

static void add_field(GString *out, const char *key, const char *value)
{
    g_string_append_printf(out, "%s\t", key);
    for (; *value; value++)
        g_string_append_c(out, g_ascii_iscntrl(*value) ? '?' : *value);
}

/* A compiler names a kernel after its function, and the line of its directive as #line has numbered it. */
static void add_directives(lw_arena *arena, GString *out, const lw_port_file *file)
{
    g_autoptr(GRegex) construct =
        g_regex_new("^\\s*#pragma (acc (parallel|serial)|omp (parallel|target(?! (data|update|enter|exit))))",
                    G_REGEX_RAW, 0, NULL);
    g_autoptr(GHashTable) listed = g_hash_table_new(NULL, NULL);
    guint64 number = 1;
    LW_EACH(line, file->lines) {
        g_autofree char *text = g_strndup(line->text, line->length);
        const lw_loop *loop = line->cause ? line->cause->loop : NULL;
        if (loop && g_regex_match(construct, text, 0, NULL) && g_hash_table_add(listed, (void *)loop)) {
            add_field(out, "\ndirective", lw_site_of(arena, loop));
            add_field(out, "", loop->stmt->function->name);
            g_string_append_printf(out, "\t%" G_GUINT64_FORMAT, number);
        }
        number = g_str_has_prefix(g_strchug(text), "#line ")
                     ? g_ascii_strtoull(text + strlen("#line "), NULL, 10)
                     : number + 1;
    }
}

void lw_add_manifest(const lw_sources *sources, lw_port *port, const lw_plan *plan, const char *target,
                     bool uses_float)
{
    lw_arena *arena = sources->arena;
    lw_setting_effects settings = lw_effects_of_settings(arena, plan);
    const lw_program *program = plan->program;
    const lw_unit *unit = program->main ? program->main->unit : program->units.items[0];
    g_autoptr(GString) out = g_string_new("format\t1");
    add_field(out, "\ntarget", target);
    add_field(out, "\nname", unit->file->path);
    add_field(out, "\nprecision", uses_float ? "single" : "double");
    add_field(out, "\nflags", lw_build_line(arena, program, unit));
    add_field(out, "\nsource", lw_source_hash(arena, program));
    if (program->main && program->main->type->target->kind == LW_TYPE_VOID)
        add_field(out, "\nmain", "void");
    LW_EACH(file, sources->files) {
        add_field(out, "\ncopied", (*file)->path);
        add_field(out, "", lw_source_path(sources, *file));
    }
    LW_EACH(region, plan->regions) {
        add_field(out, "\nregion", (*region)->loop->id);
        add_field(out, "", lw_site_of(arena, (*region)->loop));
        LW_EACH(guard, (*region)->assumed) {
            add_field(out, "\nassumed", lw_site_of(arena, (*region)->loop));
            add_field(out, "", guard->text);
        }
        LW_EACH(extent, (*region)->extents) {
            add_field(out, "\nassumed", lw_site_of(arena, (*region)->loop));
            add_field(out, "", extent->text);
        }
    }
    LW_EACH(file, port->files)
        if (file->original)
            add_directives(arena, out, file);
    LW_EACH(effect, settings)
        if (effect->is_in_force && !effect->is_fact)
            add_field(out, "\ntuned", effect->setting.loop->id);
    LW_EACH(loop, *lw_all_loops(plan->loops))
        if ((*loop)->assumption && lw_decision_on(plan, *loop)->region)
            add_field(out, "\nassumed", lw_site_of(arena, *loop));
    lw_add_port_file(arena, port, "check/manifest", lw_format(arena, "%s\n", out->str));
}
