/* The Vulkan target: the CUDA writer's ports, with GLSL for the kernels. */
#include "advisors/writers/vulkan/vulkan.h"

#include "advisors/methods.h"
#include "advisors/writers/cuda_files.h"
#include "advisors/writers/vulkan/glsl.h"
#include "advisors/writers/vulkan_files.h"

#include <string.h>

static const char *test_text(lw_cu_printer *printer, const lw_expr *expr)
{
    return lw_gl_truth(printer, expr).text;
}

static bool is_only_for_cuda(const char *name)
{
    if (g_str_has_suffix(name, ".cuh"))
        return !g_strv_contains((const char *[]){"lw_complex.cuh", "lw_launcher.cuh",
                                                 "lw_search_launches.cuh", "lw_sweep_offers.cuh", NULL},
                                name);
    return g_str_has_prefix(name, "cuda_") || g_str_has_prefix(name, "emulated_") || strstr(name, "graphs.");
}

static void add_files(lw_arena *arena, lw_port *port)
{
    lw_port shared = {0};
    lw_add_embedded_files(arena, &shared, lw_cuda_files_get_resource(), "/loopwright/runtime/", "runtime/");
    LW_EACH(file, shared.files)
        if (!is_only_for_cuda(file->path + strlen("runtime/")))
            LW_PUSH(arena, port->files, *file);
    lw_add_embedded_files(arena, port, lw_vulkan_files_get_resource(), "/loopwright/vulkan/", "");
    lw_add_embedded_files(arena, port, lw_vulkan_files_get_resource(), "/loopwright/vulkan-runtime/",
                          "runtime/vulkan/");
}

static const lw_cu_language glsl = {
    .target = "vulkan",
    .name = "GLSL",
    .header = "vulkan/lw_vulkan.hpp",
    .search_header = "vulkan/lw_search.hpp",
    .sweeps_header = "vulkan/lw_sweeps.hpp",
    .suffix = "cpp",
    .is_reserved = lw_gl_is_reserved,
    .declaration = lw_gl_declaration,
    .converted = lw_gl_converted,
    .cast = lw_gl_cast,
    .address_of = lw_gl_address_of,
    .initializer = lw_gl_initializer,
    .test_text = test_text,
    .effect = lw_gl_effect,
    .node = lw_gl_node,
    .stmt = lw_gl_stmt,
    .first_test = lw_gl_first_test,
    .declare = lw_gl_declare,
    .cell = lw_gl_cell,
    .atomic = lw_gl_atomic,
    .open_strips = lw_gl_open_strips,
    .bundle = lw_gl_bundle,
    .define = lw_gl_define,
    .define_first = lw_gl_define_first,
    .begin_point = lw_gl_begin_point,
    .define_point = lw_gl_define_point,
    .declare_sum = lw_gl_declare_sum,
    .sums_type = lw_gl_sums_type,
    .add_files = add_files,
};

/* The refinements whose code exists only in CUDA. */
static const char *lacking(const lw_kernel *kernel)
{
    if (kernel->product)
        return "tiled matrix products are written only in CUDA";
    if (kernel->loop->watches.count)
        return "a shader cannot check that a temporary is set before it is read; declare it in the loop";
    lw_kernel rest = *kernel;
    rest.has_thin_warps = false;
    rest.has_strips &= kernel->rank == 1;
    rest.row_entries = NULL;
    rest.sweep = NULL;
    rest.method = NULL;
    if (lw_is_refined(&rest) || lw_uses(kernel, ~(unsigned)(LW_SEARCHES | LW_GATHERS | LW_INVERTS_ROOTS |
                                                            LW_SUMS_APART | LW_SHARES_TILES)))
        return "that optimisation is written only in CUDA";
    return kernel->is_abreast
               ? "in GLSL all of a group's threads wait at one place, so teams cannot be abreast"
               : NULL;
}

static const char *refusal(lw_arena *arena, const lw_plan *plan, const lw_region *region)
{
    LW_EACH(kernel, region->kernels)
        if (lacking(kernel))
            return lacking(kernel);
    return lw_cu_refusal_in(&glsl, arena, plan, region);
}

static const lw_port *write_port(lw_arena *arena, const lw_plan *plan, GError **error)
{
    return lw_cu_write_in(&glsl, arena, plan, error);
}

const lw_target lw_vulkan_target = {
    .name = "vulkan", .has_kernels = true, .tests_sizes = true, .refusal = refusal, .write = write_port};
