/* Starts one kernel. On a device it does what a port's launcher would, with the runtime's geometries. */
#include "arrays/engine.h"
#include "runtime/run.h"

/* The most that a block leaves for lw_grid_reduce: an extreme, its iteration and its companions. */
enum { MOST_PARTIAL_BYTES = 64, ARRIVALS_BYTES = 64 };
enum { FEW_TEAMS = 256, LONG_WALK = 32 };
enum { FIRST_RUNS_TIMED = 4, RUNS_TO_A_TIMING = 32 };

/* A few queries against many points are a few teams, each alone on its multiprocessor. */
static lw_geometry teams_of(const lw_bc_device *device, const lw_bc_kernel *kernel, long teams,
                            long inner_trips)
{
    lw_geometry usual = lw_teams(teams, inner_trips);
    unsigned members = usual.threads[0];
    while (teams <= FEW_TEAMS && inner_trips >= (long)members * LONG_WALK &&
           2 * members <= device->most_threads(kernel))
        members *= 2;
    return members > usual.threads[0] ? lw_teams_of(teams, members) : usual;
}

static lw_geometry geometry_of(const lw_bc_device *device, const lw_bc_kernel *kernel,
                               const lw_bc_word *values)
{
    long trips[3];
    for (int axis = 0; axis < 3; axis++)
        trips[axis] = kernel->trips[axis] == LW_BC_NO_VARIABLE ? 1 : values[kernel->trips[axis]].integer;
    switch (kernel->layout) {
    case LW_BC_SINGLE:
        return lw_single();
    case LW_BC_STRIPS:
    case LW_BC_DEEP_STRIPS:
        return lw_grid_of_strips(trips[0], trips[1], trips[2], kernel->strip_axis,
                                 kernel->layout == LW_BC_STRIPS ? LW_STRIP_ROWS : LW_DEEP_STRIP_ROWS);
    case LW_BC_THIN_WARPS:
        return lw_thin_grid(trips[0]);
    case LW_BC_TEAMS:
        return teams_of(device, kernel, trips[0], trips[1]);
    case LW_BC_TEAMS_ABREAST:
        return lw_teams_abreast(trips[0], trips[1]);
    default:
        return lw_grid(trips[0], trips[1], trips[2]);
    }
}

/* Kernels run one after another, and each leaves its count of arrivals at zero, so all use the same places.
 */
static bool find_partials(lw_bc_engine *engine, guint number, lw_partials *partials)
{
    if (number == engine->meeting_places->len) {
        lw_bc_base *base = lw_bc_new_base(
            engine, LW_BC_UINT8, ARRIVALS_BYTES + (int64_t)engine->device->most_blocks * MOST_PARTIAL_BYTES);
        char *place = lw_bc_place(base, LW_BC_DEVICE, LW_BC_OVERWRITE);
        if (!place || !engine->device->copy(place, &(unsigned){0}, sizeof(unsigned), LW_BC_DEVICE)) {
            lw_bc_free(engine, base);
            return false;
        }
        g_ptr_array_add(engine->meeting_places, place);
    }
    char *place = engine->meeting_places->pdata[number];
    *partials = (lw_partials){.values = place + ARRIVALS_BYTES, .arrivals = (unsigned *)place};
    return true;
}

static bool launch_on_device(lw_bc_engine *engine, lw_bc_kernel *kernel, const lw_bc_word *values,
                             double *seconds)
{
    void **arguments = g_newa(void *, kernel->arguments.count + 1);
    lw_partials *partials = g_newa(lw_partials, kernel->result_count + 1);
    guint meetings = 0;
    for (size_t i = 0; i < kernel->arguments.count; i++) {
        int number = kernel->arguments.items[i];
        if (number == LW_BC_PARTIALS && !find_partials(engine, meetings, &partials[meetings]))
            return false;
        arguments[i] = number == LW_BC_PARTIALS ? (void *)&partials[meetings++] : (void *)&values[number];
    }
    lw_geometry geometry = geometry_of(engine->device, kernel, values);
    if (meetings)
        lw_limit_blocks(&geometry, engine->device->most_blocks);
    if (kernel->takes_points && !lw_give_each_point_a_thread(&geometry))
        return lw_bc_fail("bad-shape",
                          "no grid of the GPU has a thread for each element; work in smaller pieces");
    return engine->device->launch(kernel, &geometry, arguments, seconds);
}

/* Timing a launch on a GPU costs the host as much as the launch, so a step that repeats is only sampled. */
bool lw_bc_launch(lw_bc_engine *engine, lw_bc_step *step, const lw_bc_word *values)
{
    lw_bc_kernel *kernel = step->kernel;
    bool is_timed = kernel->layout == LW_BC_ON_HOST || step->runs <= FIRST_RUNS_TIMED ||
                    step->runs % RUNS_TO_A_TIMING == 0;
    engine->counters.launches++;
    kernel->launches++;
    kernel->work += step->work;
    kernel->timed_work += is_timed ? step->work : 0;
    if (kernel->layout != LW_BC_ON_HOST)
        return launch_on_device(engine, kernel, values, is_timed ? &step->seconds : NULL);
    lw_bc_word *arguments = g_newa(lw_bc_word, kernel->arguments.count + 1);
    for (size_t i = 0; i < kernel->arguments.count; i++)
        arguments[i] = values[kernel->arguments.items[i]];
    double start = lw_bc_now();
    lw_bc_run_on_host(kernel, arguments, values[kernel->trips[0]].integer, step->work);
    step->seconds = lw_bc_now() - start;
    kernel->seconds += step->seconds;
    return true;
}
