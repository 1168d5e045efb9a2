/* The targets that a plan can be written for. */
#include "advisors/writers/cuda/cuda.h"
#include "advisors/writers/directives/directives.h"
#include "advisors/writers/mpi/cuda_mpi.h"
#include "advisors/writers/vulkan/vulkan.h"

#include "advisors/planner.h"
#include "base/error.h"

#include <string.h>

static const lw_target *const targets[] = {&lw_cuda_target,    &lw_openacc_target, &lw_openmp_target,
                                           &lw_threads_target, &lw_vulkan_target,  &lw_mpi_target};

const lw_target *lw_target_at(size_t index)
{
    return index < G_N_ELEMENTS(targets) ? targets[index] : NULL;
}

const lw_target *lw_find_target(const char *name, GError **error)
{
    g_autoptr(GString) names = g_string_new("");
    for (size_t i = 0; i < G_N_ELEMENTS(targets); i++) {
        if (strcmp(targets[i]->name, name) == 0)
            return targets[i];
        g_string_append_printf(names, "%s%s", i ? ", " : "", targets[i]->name);
    }
    lw_fail(error, "there is no target '%s'; the targets are: %s", name, names->str);
    return NULL;
}

lw_plan_options lw_options_for(const lw_plan *plan, const lw_target *target)
{
    /* The groundwork keeps what was measured, for later plans too. */
    lw_arena *arena = plan->planner->ground->arena;
    lw_plan_options options = *lw_options_of(plan);
    if (options.measured && options.refusal != target->refusal) {
        lw_measurements *on_host = LW_NEW(arena, lw_measurements);
        on_host->program_seconds = options.measured->program_seconds;
        on_host->is_older = options.measured->is_older;
        LW_EACH(each, options.measured->loops) {
            lw_loop_measurement seen = *each;
            seen.kernel_seconds = seen.transfer_seconds = 0;
            LW_PUSH(arena, on_host->loops, seen);
        }
        options.measured = on_host;
    }
    options.refusal = target->refusal;
    options.launch_seconds = target->launch_seconds;
    options.on_threads = target->on_threads;
    options.on_ranks = target->spans_ranks;
    options.ignores_sizes = !target->tests_sizes;
    return options;
}
