/* From a plan to a port in OpenACC or OpenMP: the edited files, and the folder around them. */
#include "advisors/writers/directives/directives.h"

#include "advisors/writers/directives/deep.h"
#include "advisors/writers/directives/thresholds.h"
#include "base/error.h"
#include "ir/tree.h"

#include "advisors/writers/directive_files.h"
#include "src/runtime/check/files.h"

static const lw_target *const targets[] = {&lw_openacc_target, &lw_openmp_target, &lw_threads_target};

static const char *refusal(lw_arena *arena, const lw_plan *plan, const lw_region *region, lw_dialect dialect)
{
    LW_EACH(kernel, region->kernels)
        if (kernel->product)
            return "directives cannot make a product by tiles";
    g_autoptr(lw_arena) trial = lw_arena_new();
    const char *why = lw_new_construct(trial, plan, dialect, region, NULL)->refusal;
    return why ? lw_strdup(arena, why) : NULL;
}

static const lw_loop *calling_region(const lw_plan *plan, const lw_function *function)
{
    LW_EACH(region, plan->regions)
        LW_EACH(callee, (*region)->loop->callees)
            if (*callee == function)
                return (*region)->loop;
    return NULL;
}

static bool find_constructs(lw_offload *offload, GError **error)
{
    lw_arena *arena = offload->arena;
    LW_EACH(region, offload->plan->regions) {
        const lw_loop *loop = (*region)->loop, *caller = calling_region(offload->plan, loop->stmt->function);
        lw_construct *construct = lw_new_construct(arena, offload->plan, offload->dialect, *region, NULL);
        if (construct->refusal)
            return lw_fail(error, "the loop at %s cannot be written in %s: %s", loop->id,
                           targets[offload->dialect]->name, construct->refusal);
        if (caller) {
            LW_PUSH(arena, offload->port->notes,
                    lw_format(arena, "%s gets no directive, because the loop at %s calls its function.",
                              loop->id, caller->id));
            continue;
        }
        LW_PUSH(arena, offload->constructs, construct);
        lw_mark_ways_to(offload->plan->whole, loop->stmt, offload->launching);
        g_hash_table_insert(offload->construct_at, (void *)loop->stmt, construct);
    }
    return true;
}

static void declare_measuring(lw_offload *offload)
{
    LW_EACH(unit, offload->plan->program->units) {
        if (!g_hash_table_contains(offload->measuring, *unit))
            continue;
        lw_pragma_lines lines = {0};
        const lw_line_cause *why = lw_cause_at(
            offload->arena, "data-region",
            "Data clauses ask the C library for a length that the text does not give.", NULL, (lw_range){0});
        lw_add_comment(offload->arena, &lines, why);
        lw_add_line(offload->arena, &lines, why,
                    "extern __SIZE_TYPE__ malloc_usable_size(void *block);\n"
                    "#define LW_LENGTH(p) (malloc_usable_size((void *)(p)) / sizeof *(p))");
        lw_put_lines_on_top(offload, (*unit)->file, &lines);
    }
}

/* A header has each directive in both dialects. */
static const char *header_text(const lw_offload *offload, const char *name)
{
    lw_arena *arena = offload->arena;
    g_autoptr(GBytes) bytes = g_resource_lookup_data(
        lw_directive_files_get_resource(), lw_format(arena, "/loopwright/headers/%s", name), 0, NULL);
    g_autoptr(GRegex) other =
        g_regex_new(offload->dialect == LW_OPENACC ? "^#pragma omp .*\n" : "^#pragma acc .*\n",
                    G_REGEX_MULTILINE, 0, NULL);
    g_autofree char *own = g_regex_replace_literal(other, g_bytes_get_data(bytes, NULL), -1, 0, "", 0, NULL);
    g_autoptr(GString) text = g_string_new(own);
    g_string_replace(text, "LW_GROUPS = 1", lw_format(arena, "LW_GROUPS = %zu", offload->groups.count), 1);
    return lw_strdup(arena, text->str);
}

/* It goes beside each file that uses it, so the user's own build needs no new flag. */
static void add_header(lw_offload *offload, const char *name, GHashTable *users, const char *why)
{
    lw_arena *arena = offload->arena;
    LW_EACH(file, offload->sources->files) {
        if (!g_hash_table_contains(users, *file))
            continue;
        lw_pragma_lines lines = {0};
        lw_add_line(arena, &lines, lw_cause_at(arena, "directives", why, NULL, (lw_range){0}),
                    "#include \"%s\"", name);
        lw_put_lines_on_top(offload, *file, &lines);
        g_autofree char *folder =
            g_path_get_dirname(lw_format(arena, "src/%s", lw_source_path(offload->sources, *file)));
        char *path = lw_format(arena, "%s/%s", folder, name);
        if (g_hash_table_add(offload->marked, path))
            lw_add_port_file(arena, offload->port, path, header_text(offload, name));
    }
}

static bool find_float(const lw_expr *expr, void *data)
{
    *(bool *)data |= expr->type->kind == LW_TYPE_FLOAT && expr->type->size == sizeof(float);
    return true;
}

static bool uses_float(const lw_offload *offload)
{
    bool found = false;
    lw_visitor visitor = {.expr = find_float, .data = &found};
    LW_EACH(construct, offload->constructs) {
        lw_walk_stmt((*construct)->region->loop->stmt, &visitor);
        LW_EACH(callee, (*construct)->region->loop->callees)
            lw_walk_stmt((*callee)->body, &visitor);
    }
    return found;
}

static const lw_port *write_port(lw_arena *arena, const lw_plan *plan, lw_dialect dialect, GError **error)
{
    if (!plan->program->units.count) {
        lw_fail(error, "no file could be read, so there is nothing to port");
        return NULL;
    }
    lw_offload offload = {.arena = arena,
                          .plan = plan,
                          .dialect = dialect,
                          .sources = lw_gather_sources(arena, plan->program),
                          .port = LW_NEW(arena, lw_port),
                          .construct_at = lw_pointer_map(arena),
                          .declared = lw_pointer_map(arena),
                          .written = lw_pointer_map(arena),
                          .held = lw_pointer_map(arena),
                          .measuring = lw_pointer_map(arena),
                          .deep_files = lw_pointer_map(arena),
                          .launching = lw_pointer_map(arena),
                          .testing_files = lw_pointer_map(arena),
                          .flag_files = lw_pointer_map(arena),
                          .block_files = lw_pointer_map(arena),
                          .located = lw_pointer_map(arena),
                          .index_files = lw_pointer_map(arena),
                          .sharing_files = lw_pointer_map(arena),
                          .marked = lw_string_map(arena)};
    if (!find_constructs(&offload, error) || !lw_silence_directives(&offload, error))
        return NULL;
    if (dialect != LW_HOST_THREADS) {
        lw_find_groups(&offload);
        lw_write_routines(&offload);
        lw_write_data_regions(&offload);
        lw_merge_clearings(&offload);
    }
    LW_EACH(construct, offload.constructs)
        lw_write_construct(&offload, *construct);
    declare_measuring(&offload);
    lw_declare_sharing(&offload);
    add_header(&offload, "lw_deep_copy.h", offload.deep_files, "Some loops need deep copies.");
    add_header(&offload, "lw_indices.h", offload.index_files, "Some guards test arrays of indices.");
    add_header(&offload, "lw_blocks.h", offload.block_files, "Some arrays start inside their blocks.");
    lw_declare_size_tests(&offload);
    if (!lw_add_sources(offload.sources, offload.port, error))
        return NULL;
    const char *name = targets[dialect]->name;
    lw_add_port_file(arena, offload.port, "target.mk", lw_format(arena, "TARGET = %s\n", name));
    lw_add_manifest(offload.sources, offload.port, plan, name, uses_float(&offload));
    lw_add_embedded_files(arena, offload.port, lw_directive_files_get_resource(), "/loopwright/directives/",
                          "");
    lw_add_embedded_files(arena, offload.port, lw_directive_files_get_resource(), "/loopwright/emulation/",
                          "emulation/");
    if (dialect != LW_HOST_THREADS)
        lw_add_embedded_files(arena, offload.port, lw_directive_files_get_resource(), "/loopwright/gomp/",
                              "emulation/");
    lw_add_embedded_files(arena, offload.port, lw_check_files_get_resource(), "/loopwright/check/", "check/");
    return offload.port;
}

/* A launch and the wait for its end, as measured with GCC 12 on an H200. */
#define LAUNCH_SECONDS 30e-6

#define TARGET(word, text, dialect)                                                                          \
    static const char *word##_refusal(lw_arena *arena, const lw_plan *plan, const lw_region *region)         \
    {                                                                                                        \
        return refusal(arena, plan, region, dialect);                                                        \
    }                                                                                                        \
    static const lw_port *word##_port(lw_arena *arena, const lw_plan *plan, GError **error)                  \
    {                                                                                                        \
        return write_port(arena, plan, dialect, error);                                                      \
    }                                                                                                        \
    const lw_target lw_##word##_target = {.name = (text),                                                    \
                                          .on_threads = (dialect) == LW_HOST_THREADS,                        \
                                          .tests_sizes = true,                                               \
                                          .launch_seconds =                                                  \
                                              (dialect) == LW_HOST_THREADS ? 0 : LAUNCH_SECONDS,             \
                                          .refusal = word##_refusal,                                         \
                                          .write = word##_port}

TARGET(openacc, "openacc", LW_OPENACC);
TARGET(openmp, "openmp", LW_OPENMP);
TARGET(threads, "openmp-threads", LW_HOST_THREADS);
