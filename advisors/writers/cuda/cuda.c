/* From a plan to a CUDA port: the kernels, the edits that call them, and the folder around both. */
#include "advisors/writers/cuda/cuda.h"

#include "advisors/ids.h"
#include "advisors/planner.h"
#include "advisors/settings.h"
#include "advisors/writers/cuda/host.h"
#include "advisors/writers/cuda/language.h"
#include "base/error.h"

#include "advisors/writers/cuda_files.h"
#include "src/runtime/check/files.h"

#include <string.h>

/* ---- What cannot be written ---- */

static const lw_cu_source *try_region(const lw_cu_language *language, bool spans_ranks, lw_arena *arena,
                                      const lw_plan *plan, const lw_region *region)
{
    GHashTable *addressed = language ? lw_pointer_map(arena) : NULL;
    for (guint known = 0;; known = g_hash_table_size(addressed)) {
        lw_cu_source *source = lw_cu_new_source(arena, plan, "trial");
        source->kernel_language = language;
        source->addressed = addressed;
        source->spans_ranks = spans_ranks;
        lw_cu_write_region(source, region, "trial", NULL);
        if (!source->refusal || !addressed || g_hash_table_size(addressed) == known)
            return source;
    }
}

static const char *refusal_in(const lw_cu_language *language, bool spans_ranks, lw_arena *arena,
                              const lw_plan *plan, const lw_region *region)
{
    const char *why = lw_why_not_editable(plan, region->loop);
    if (why)
        return why;
    g_autoptr(lw_arena) trial = lw_arena_new();
    const lw_cu_source *source = try_region(language, spans_ranks, trial, plan, region);
    return source->refusal ? lw_strdup(arena, source->refusal) : NULL;
}

const char *lw_cu_refusal_in(const lw_cu_language *language, lw_arena *arena, const lw_plan *plan,
                             const lw_region *region)
{
    return refusal_in(language, false, arena, plan, region);
}

const char *lw_cu_refusal_on_ranks(lw_arena *arena, const lw_plan *plan, const lw_region *region)
{
    return refusal_in(NULL, true, arena, plan, region);
}

lw_cu_cutting lw_cu_cutting_of(lw_arena *arena, const lw_plan *plan, const lw_region *region)
{
    return *try_region(NULL, true, arena, plan, region)->cutting;
}

/* ---- The port ---- */

typedef struct {
    lw_arena *arena;
    const lw_cu_language *language;
    const lw_target *target; /* CUDA's, if there is a language */
    const lw_plan *plan;
    const lw_residency *residency;
    lw_setting_effects settings;
    lw_port *port;
    lw_cu_host *host;
    GHashTable *names; /* of launchers and of kernel files */
    lw_strings kernel_files;
    bool uses_float;
} writing;

static const char *unique_name(writing *w, const char *wanted)
{
    char *name = lw_strdup(w->arena, wanted);
    for (int n = 2; !g_hash_table_add(w->names, name); n++)
        name = lw_format(w->arena, "%s_%d", wanted, n);
    return name;
}

static lw_cu_source *start_kernel_file(writing *w, const lw_unit *unit)
{
    g_autofree char *stem = g_path_get_basename(unit->file->path);
    stem[strcspn(stem, ".")] = '\0';
    const char *name = unique_name(w, lw_cu_identifier(w->arena, *stem ? stem : "kernels"));
    LW_PUSH(w->arena, w->kernel_files, name);
    lw_cu_source *source = lw_cu_new_source(w->arena, w->plan, lw_format(w->arena, "from_%s", name));
    source->marks = lw_string_map(w->arena);
    source->kernel_language = w->language;
    source->spans_ranks = w->target->spans_ranks;
    return source;
}

static const char *heading_of(const writing *w, const lw_unit *unit)
{
    GString *text = lw_cu_new_text(w->arena);
    g_string_printf(text,
                    w->language ? "Launchers for the loops of %s."
                                : "Kernels for the loops of %s, each followed by its launcher.",
                    unit->file->path);
    LW_EACH(effect, w->settings) {
        const lw_setting *setting = &effect->setting;
        bool bears_on_all = g_str_equal(effect->lesson, LW_SETTING_TYPICAL_SIZE);
        if (effect->is_in_force && (bears_on_all || setting->loop->stmt->function->unit == unit))
            g_string_append_printf(text, " The user set %s=%s at %s. %s", setting->name, setting->value,
                                   lw_site_of(w->arena, setting->loop), effect->message);
    }
    return text->str;
}

static bool write_kernels(writing *w, const lw_unit *unit, GError **error)
{
    lw_cu_source *source = NULL;
    LW_EACH(region, w->plan->regions) {
        const lw_stmt *loop = (*region)->loop->stmt;
        if (loop->function->unit != unit)
            continue;
        source = source ? source : start_kernel_file(w, unit);
        const char *name =
            unique_name(w, lw_format(w->arena, "%s_%u", lw_cu_identifier(w->arena, loop->function->name),
                                     loop->origin.range.line));
        if (w->language)
            source->addressed = try_region(w->language, false, w->arena, w->plan, *region)->addressed;
        const lw_cu_launcher *launcher = lw_cu_write_region(source, *region, name, w->residency);
        if (source->refusal)
            return lw_fail(error, "the loop at %s cannot be written in %s: %s", launcher->where,
                           w->language ? w->language->name : "CUDA", source->refusal);
        lw_cu_call_launcher(w->host, launcher);
        if (launcher->note)
            LW_PUSH(w->arena, w->port->notes, launcher->note);
    }
    if (!source)
        return true;
    w->uses_float |= source->uses_float;
    const char *stem = w->kernel_files.items[w->kernel_files.count - 1];
    LW_EACH(kernel, source->kernels) {
        w->uses_float |= (*kernel)->uses_float;
        const char *shader = lw_format(w->arena, "kernels/%s/%s.comp", stem, (*kernel)->space);
        LW_PUSH(w->arena, w->port->files, lw_cu_traced_file(source, shader, (*kernel)->code->str));
    }
    const char *path = lw_format(w->arena, "kernels/%s.%s", stem, w->language ? w->language->suffix : "cu");
    LW_PUSH(w->arena, w->port->files,
            lw_cu_traced_file(source, path, lw_cu_source_text(source, heading_of(w, unit))));
    return true;
}

static const char *kernel_settings(const writing *w)
{
    bool tests_sizes = false;
    LW_EACH(region, w->plan->regions)
        tests_sizes |= (*region)->host_seconds != NULL;
    const char *start = "";
    if (w->plan->regions.count && lw_startup_seconds(w->plan->planner) == 0)
        start = "\n# The GPU's start-up is taken as paid, so it comes before main.\n"
                "LW_CFLAGS += -DLW_STARTUP_PAID\n";
    else if (w->plan->regions.count && !tests_sizes)
        start = "\n# No launcher tests its size, so the GPU may start with the program.\n"
                "LW_CFLAGS += -DLW_ALWAYS_WANTED\n";
    return lw_format(w->arena, "# The files in kernels/.\nKERNELS = %s\n%s%s",
                     lw_join(w->arena, &w->kernel_files, " "), start,
                     w->target->spans_ranks ? "\ninclude runtime/ranks/ranks.mk\n" : "");
}

static void add_notes(writing *w)
{
    GHashTable *seen = lw_string_map(w->arena);
    LW_EACH(class, w->residency->classes)
        if (class->escape)
            LW_PUSH(w->arena, w->port->notes, class->escape);
    LW_EACH(hook, w->residency->hooks) {
        lw_range at = hook->at.file ? hook->at : hook->stmt->origin.range;
        char *note = lw_format(w->arena, "%s:%u: %s", at.file->path, at.line, hook->why);
        if (hook->why && hook->kind != LW_HOOK_TIMER && !lw_is_callers_model(w->plan, hook->stmt) &&
            g_hash_table_add(seen, note))
            LW_PUSH(w->arena, w->port->notes, note);
    }
    if (!w->plan->program->main)
        LW_PUSH(w->arena, w->port->notes,
                "The files have no single main, so the port cannot be linked; port one program's files "
                "together.");
}

static void add_cuda_files(lw_arena *arena, lw_port *port)
{
    lw_add_embedded_files(arena, port, lw_cuda_files_get_resource(), "/loopwright/cuda/", "");
    lw_add_embedded_files(arena, port, lw_cuda_files_get_resource(), "/loopwright/runtime/", "runtime/");
}

static lw_port *write_in(const lw_cu_language *language, const lw_target *target, lw_arena *arena,
                         const lw_plan *plan, GError **error)
{
    if (!plan->program->units.count) {
        lw_fail(error, "no file could be read, so there is nothing to port");
        return NULL;
    }
    lw_sources *sources = lw_gather_sources(arena, plan->program);
    writing w = {.arena = arena,
                 .language = language,
                 .target = target,
                 .plan = plan,
                 .residency = lw_plan_residency(arena, plan),
                 .settings = lw_effects_of_settings(arena, plan),
                 .port = LW_NEW(arena, lw_port),
                 .host = lw_cu_new_host(sources),
                 .names = lw_string_map(arena)};
    LW_EACH(unit, plan->program->units)
        if (!write_kernels(&w, *unit, error))
            return NULL;
    lw_cu_add_residency(w.host, plan, w.residency);
    lw_add_port_file(arena, w.port, "lw_port.h", lw_cu_finish_host(w.host));
    if (!lw_add_sources(sources, w.port, error))
        return NULL;
    lw_add_port_file(arena, w.port, "kernels.mk", kernel_settings(&w));
    lw_add_manifest(sources, w.port, plan, language ? language->target : target->name, w.uses_float);
    (language ? language->add_files : add_cuda_files)(arena, w.port);
    lw_add_embedded_files(arena, w.port, lw_check_files_get_resource(), "/loopwright/check/", "check/");
    add_notes(&w);
    return w.port;
}

const lw_port *lw_cu_write_in(const lw_cu_language *language, lw_arena *arena, const lw_plan *plan,
                              GError **error)
{
    return write_in(language, &lw_cuda_target, arena, plan, error);
}

lw_port *lw_cu_write_for(const lw_target *target, lw_arena *arena, const lw_plan *plan, GError **error)
{
    return write_in(NULL, target, arena, plan, error);
}

static const char *refusal(lw_arena *arena, const lw_plan *plan, const lw_region *region)
{
    return lw_cu_refusal_in(NULL, arena, plan, region);
}

static const lw_port *write_port(lw_arena *arena, const lw_plan *plan, GError **error)
{
    return lw_cu_write_for(&lw_cuda_target, arena, plan, error);
}

const lw_target lw_cuda_target = {
    .name = "cuda", .has_kernels = true, .tests_sizes = true, .refusal = refusal, .write = write_port};
