/* The time of one kernel: a roofline with ceilings for arithmetic, for memory, for the cache's service of
 * each warp's accesses, for the steps that one thread takes in turn, and for atomics. */
#include "analyses/cost/model.h"

#include "analyses/loops/slicing.h"

#include <math.h>

enum { MOST_BYTES_IN_REGISTERS = 256 };
enum { WARP = 32, CACHE_LINE = 128, MOST_BODIES = 200, LARGEST_TEAM = 256, LEAST_TRIPS_PER_MEMBER = 4 };

enum { SECTOR = 32, TEAMS_ABREAST = 8, LARGEST_TEAM_ABREAST = 64 };

/* What one processor can hold at once. */
enum { RESIDENT_BLOCKS = 32, RESIDENT_THREADS = 2048 };

/* Instructions. */
static const double division_instructions = 12, maths_instructions = 1.2, thread_start_instructions = 20;
static const double team_join_instructions = 24, access_instructions = 2;
/* Cycles that one thread waits. */
static const double operation_latency = 4, division_latency = 130, near_load_latency = 40;
static const double cache_latency = 200, memory_latency = 450, team_join_latency = 300;
/* In a body this long, half the operations need not wait for the one before. */
static const double steps_that_overlap = 40;
/* Where the data end a loop, its longest run beside its mean. */
static const double longest_search = 2.5;
/* Each processor's share, in each cycle. */
static const double lines_served = 0.7, atomic_lines_served = 0.1;
/* Lines that a warp uses only a part of crowd the near cache, and some are fetched again. */
static const double scatter_penalty = 0.4;
/* How much faster than memory the shared cache is. */
static const double cache_speed_up = 1.7;
static const double half_bandwidth_occupancy = 0.1;
/* Limits overlap, but never wholly; this also ranks kernels that share their worst limit. */
static const double unhidden_share = 0.15;

typedef struct {
    lw_costs *costs;
    const lw_layout *layout;
    lw_path path;
    int bodies;
    double extents[3];
    double team_size; /* 1 without teams */
    double footprint;

    double operations, instruction_seconds, lines, thread_cycles;
    double atomics, atomic_lines, contended_seconds;
    double accesses, coalesced_accesses;
    double streamed_bytes;  /* if nothing stayed in the cache from one thread's use to a later launch's */
    double loads_in_flight; /* of one thread */
} kernel;

/* How a body's executions are spread over the threads. */
typedef struct {
    double iterations; /* in the original */
    double warp_steps; /* with those of threads that only repeat it */
    double thread_steps;
    const lw_loop *lane_loop; /* on which neighbouring threads differ; null if they do the same */
    double lanes;
    const lw_loop *serial_loop; /* the body's own loop, unless its iterations are shared out */
} spread;

static bool is_among(const lw_loops *loops, const lw_loop *loop)
{
    LW_EACH(each, *loops)
        if ((*each)->stmt == loop->stmt)
            return true;
    return false;
}

/* A piece stands for its whole loop, whose sizes and strides it shares. */
static const lw_loop *find_on_path(const kernel *state, const lw_loops *loops)
{
    for (size_t i = 0; i < state->path.depth; i++)
        if (is_among(loops, state->path.loops[i]) || (i == 0 && is_among(loops, state->layout->loop)))
            return state->path.loops[i];
    return NULL;
}

static spread spread_of(const kernel *state, double iterations)
{
    const lw_layout *layout = state->layout;
    const lw_loop *own = state->path.loops[state->path.depth - 1];
    spread body = {iterations, iterations, iterations, .lanes = 1, .serial_loop = own};
    for (size_t axis = 0; axis < layout->rank; axis++) {
        const lw_loop *loop = find_on_path(state, &layout->axes[axis]);
        if (loop)
            body.thread_steps /= fmax(lw_trips(state->costs, loop), 1);
        else
            body.warp_steps *= state->extents[axis];
        if (axis == 0 && !layout->team_loops.count) {
            body.lane_loop = loop;
            body.lanes = CLAMP(state->extents[0], 1, layout->block ? MIN(layout->block[0], WARP) : WARP);
        }
        if (loop == own)
            body.serial_loop = NULL;
    }
    const lw_loop *row_loop = layout->stages ? find_on_path(state, &layout->stages->row_loops) : NULL;
    if (row_loop)
        body.thread_steps /= fmax(lw_trips(state->costs, row_loop), 1);
    if (row_loop == own)
        body.serial_loop = NULL;
    const lw_loop *team_loop = find_on_path(state, &layout->team_loops);
    if (team_loop) {
        double trips = fmax(lw_trips(state->costs, team_loop), 1);
        body.lane_loop = team_loop;
        body.lanes = trips / ceil(trips / WARP);
        body.thread_steps /= trips / ceil(trips / state->team_size);
    }
    body.warp_steps /= body.lanes;
    return body;
}

static bool updates_place(const lw_loop *loop, const lw_expr *place)
{
    LW_EACH(update, loop->updates)
        if (update->assignment->operands.items[0] == place)
            return true;
    return false;
}

static bool is_atomic(const kernel *state, const lw_site *site)
{
    const lw_layout *layout = state->layout;
    for (size_t axis = 0; axis <= layout->rank; axis++)
        LW_EACH(loop, *(axis < layout->rank ? &layout->axes[axis] : &layout->team_loops))
            if (site->is_write && updates_place(*loop, site->place))
                return true;
    return false;
}

/* Updates of one cache line take turns, unless neighbouring threads make them together. */
static void add_atomic(kernel *state, const spread *body, const lw_site *site, double lines, bool together)
{
    lw_costs *costs = state->costs;
    const lw_array *array = lw_motion_along(costs, site, state->path.loops[0]).array;
    double bytes = array ? lw_bytes_touched(costs, state->path.loops[0], array) : 0;
    double addresses = fmax(bytes / (together ? lw_site_bytes(site) : CACHE_LINE), 1);
    state->atomics += body->iterations * site->times;
    state->atomic_lines += body->warp_steps * site->times * fmax(lines, body->lanes / 8);
    state->contended_seconds +=
        body->iterations * site->times / addresses * costs->machine->device_atomic_seconds;
}

static void add_instructions(kernel *state, double warp_steps, double doubles, double others)
{
    const lw_machine *machine = state->costs->machine;
    /* Most operations fuse in pairs, as the rates assume. */
    state->instruction_seconds += warp_steps * WARP *
                                  fmax(1.5 * doubles / machine->device_double_flops,
                                       1.5 * (doubles + others) / machine->device_float_flops);
}

static bool is_sliced_away(const lw_loop *loop, const lw_site *site)
{
    if (!lw_slicing_of(loop).store)
        return false;
    LW_EACH(access, loop->accesses)
        if (access->place == site->place)
            return false;
    return true;
}

static double lines_spanned(double lanes, double bytes)
{
    return CLAMP(ceil(lanes * bytes / CACHE_LINE), 1, lanes);
}

/* A warp holds a few members of each of several teams. */
static double lines_abreast(const lw_site *site, double down, double sideways)
{
    double members = (double)WARP / TEAMS_ABREAST;
    /* On a diagonal, each team's rows are nearly its neighbour's. */
    if (down > CACHE_LINE && fabs(down - sideways) <= lw_site_bytes(site))
        return members + TEAMS_ABREAST - 1;
    return fmax(lines_spanned(members, down) * lines_spanned(TEAMS_ABREAST, sideways),
                lw_site_bytes(site) / 4);
}

/* Adds the body's accesses, and returns the cycles that a thread waits for them in each step. */
static double add_sites(kernel *state, const spread *body, const lw_body *code)
{
    const lw_machine *machine = state->costs->machine;
    double far = state->footprint > machine->device_cache_bytes ? memory_latency : cache_latency;
    double latency = 0;
    state->loads_in_flight = fmax(state->loads_in_flight, CLAMP((double)code->sites.count / 3, 1, 4));
    LW_EACH(site, code->sites) {
        if (is_sliced_away(state->layout->loop, site))
            continue;
        if (lw_motion_along(state->costs, site, state->path.loops[0]).is_invariant)
            continue; /* the host passes it */
        lw_motion across = {0}, along = {.bytes = LW_PAGE_BYTES};
        if (body->lane_loop)
            across = lw_motion_in_stage(state->costs, site, body->lane_loop, state->layout->stages);
        if (body->serial_loop)
            along = lw_motion_along(state->costs, site, body->serial_loop);
        /* Each thread's copy of a scratch array lies apart, and what it stores there it must load again. */
        const lw_array *array = lw_motion_along(state->costs, site, state->path.loops[0]).array;
        bool is_scratch =
            array && array->role == LW_ARRAY_SCRATCH && !state->layout->team_loops.count &&
            lw_bytes_touched(state->costs, state->path.loops[0], array) > MOST_BYTES_IN_REGISTERS;
        if (is_scratch)
            across.bytes = along.bytes = LW_PAGE_BYTES;
        else if (body->serial_loop && !body->serial_loop->trips)
            along.bytes = lw_site_bytes(site); /* a search, of which the facts say nothing */
        double fewest = ceil(body->lanes * lw_site_bytes(site) / CACHE_LINE);
        double lines = lines_spanned(body->lanes, across.bytes), nearest = across.bytes;
        if (state->layout->is_abreast && body->lane_loop) {
            double sideways =
                lw_motion_in_stage(state->costs, site, state->path.loops[0], state->layout->stages).bytes;
            lines = lines_abreast(site, across.bytes, sideways);
            nearest = fmin(nearest, sideways);
            /* What a warp leaves of a line, the block's other warps use. */
            fewest = nearest <= lw_site_bytes(site) ? lines : fewest;
        }
        if (across.is_irregular)
            lines = fmax(lines / 2, 1);
        if (is_atomic(state, site))
            add_atomic(state, body, site, across.bytes == 0 ? body->lanes : lines,
                       across.bytes > 0 && lines <= fewest && !across.is_irregular);
        else if (along.bytes == 0)
            continue; /* it stays in a register */
        state->lines += body->warp_steps * site->times * (lines + scatter_penalty * fmax(lines - fewest, 0));
        add_instructions(state, body->warp_steps, 0, site->times * access_instructions);
        if (state->layout->stages &&
            !lw_follows_another_site(state->costs, code, site, state->path.loops[state->path.depth - 1]))
            state->streamed_bytes +=
                body->iterations * site->times * fmin(fmin(nearest, along.bytes), SECTOR);
        state->accesses += body->iterations * site->times;
        state->coalesced_accesses += lines <= fewest ? body->iterations * site->times : 0;
        bool is_near = body->serial_loop != body->lane_loop && along.bytes <= lw_site_bytes(site);
        latency = fmax(latency, (is_near ? near_load_latency + far / 8 : far) * (1 + 2 * is_scratch) + lines);
    }
    return latency;
}

/* A kernel lasts as long as its slowest thread. */
static double imbalance_of(const kernel *state)
{
    for (size_t i = 1; i < state->path.depth; i++)
        if (!state->path.loops[i]->trips)
            return longest_search;
    return 1;
}

static void add_loop(kernel *state, const lw_loop *loop, const lw_body *code, double runs)
{
    if (state->path.depth == LW_DEEPEST_PATH || ++state->bodies > MOST_BODIES)
        return;
    state->path.loops[state->path.depth++] = loop;
    spread body = spread_of(state, runs * lw_trips(state->costs, loop));
    const lw_operations *count = &code->operations;
    double slow = count->divisions * division_instructions + count->maths * maths_instructions;
    bool is_single_precision = count->floats > count->doubles;
    state->operations += body.iterations * lw_operation_count(count);
    add_instructions(state, body.warp_steps, count->doubles + (is_single_precision ? 0 : slow),
                     count->floats + count->integers + (is_single_precision ? slow : 0));
    double steps = count->doubles + count->floats + count->integers + 2 * count->maths;
    double overlap = 1 + fmin(steps / steps_that_overlap, 1);
    double cycles = (steps * operation_latency + count->divisions * division_latency) / overlap;
    state->thread_cycles +=
        body.thread_steps * imbalance_of(state) * (cycles + add_sites(state, &body, code));
    LW_EACH(inner, code->inner) {
        if (is_among(&state->layout->team_loops, inner->loop)) {
            add_instructions(state, body.warp_steps * inner->runs, 0, team_join_instructions);
            state->thread_cycles += body.thread_steps * inner->runs * team_join_latency;
        }
        add_loop(state, inner->loop, lw_body_of_loop(state->costs, inner->loop),
                 body.iterations * inner->runs);
    }
    state->path.depth--;
}

/* A warp, or more where the teams are too few to fill the device and have enough to share. */
static double team_size(const kernel *state, double teams)
{
    if (state->layout->block && state->layout->team_loops.count)
        return state->layout->block[0];
    double trips = 0;
    LW_EACH(loop, state->layout->team_loops)
        trips = fmax(trips, lw_trips(state->costs, *loop));
    double size = state->layout->team_loops.count ? WARP : 1;
    while (size < (state->layout->is_abreast ? LARGEST_TEAM_ABREAST : LARGEST_TEAM) &&
           teams * size < state->costs->machine->device_threads / 2 &&
           trips >= 2 * size * LEAST_TRIPS_PER_MEMBER)
        size *= 2;
    return size;
}

static double count_threads(kernel *state)
{
    const lw_layout *layout = state->layout;
    double threads = 1;
    for (size_t axis = 0; axis < layout->rank; axis++) {
        state->extents[axis] = 1;
        LW_EACH(loop, layout->axes[axis])
            state->extents[axis] = fmax(
                state->extents[axis], lw_trips(state->costs, *loop == layout->loop ? layout->whole : *loop));
        threads *= state->extents[axis];
    }
    if (lw_are_waves(layout->stages))
        threads = lw_points_in_wave(state->costs, layout->stages);
    state->team_size = team_size(state, threads);
    return threads * state->team_size;
}

/* What blocks of the user's choosing change. */
typedef struct {
    double blocks;
    double rows_in_warp; /* a warp's instructions serve so many runs of lanes along the first axis */
    double resident;     /* the share of the device's threads that can be at work at once */
} packing;

static packing packing_of(const kernel *state, double threads)
{
    const lw_layout *layout = state->layout;
    if (!layout->block)
        return (packing){INFINITY, 1, 1};
    if (layout->team_loops.count)
        return (packing){threads / state->team_size, 1, 1};
    double size = 1, blocks = 1;
    for (size_t axis = 0; axis < layout->rank; axis++) {
        size *= layout->block[axis];
        blocks *= ceil(state->extents[axis] / layout->block[axis]);
    }
    double warps = ceil(size / WARP), at_work = threads / blocks;
    return (packing){blocks, size / warps / MIN(layout->block[0], WARP),
                     fmin(RESIDENT_BLOCKS, floor(RESIDENT_THREADS / (warps * WARP))) * at_work /
                         RESIDENT_THREADS};
}

static bool hands_scalar_back(const lw_loop *loop)
{
    LW_EACH(scalar, loop->scalars)
        if ((*scalar)->role != LW_SCALAR_INDUCTION && ((*scalar)->live_out || !(*scalar)->var))
            return true;
    return false;
}

static double footprint_of(lw_costs *costs, const lw_layout *layout)
{
    double bytes = 0;
    LW_EACH(array, layout->whole->arrays)
        LW_EACH(used, layout->loop->arrays)
            if (g_str_equal((*array)->name, (*used)->name)) {
                bool goes_both_ways = (*used)->is_read && (*used)->is_written;
                bytes += lw_bytes_touched(costs, layout->whole, *array) * (goes_both_ways ? 2 : 1);
                break;
            }
    return bytes;
}

lw_device_cost lw_device_cost_of(lw_costs *costs, const lw_layout *layout)
{
    const lw_machine *machine = costs->machine;
    kernel state = {.costs = costs, .layout = layout, .footprint = footprint_of(costs, layout)};
    double threads = count_threads(&state);
    add_loop(&state, layout->whole,
             layout->count ? lw_body_of_piece(costs, layout->whole, layout->first, layout->count)
                           : lw_body_of_loop(costs, layout->whole),
             1);
    double launches = lw_stage_count(costs, layout->stages),
           passes = lw_are_waves(layout->stages) ? launches : 1;
    double bytes = passes > 1 ? fmax(state.streamed_bytes, state.footprint) : state.footprint;
    add_instructions(&state, passes * threads / WARP, 0, thread_start_instructions);

    /* A few threads go a warp to each processor, which then uses all its cache but a quarter of its units. */
    packing packed = packing_of(&state, threads);
    double busy = CLAMP(fmin(threads / (4 * WARP), packed.blocks), 1, machine->device_processors);
    double resident = packed.resident * machine->device_threads;
    double busy_cycles =
        CLAMP(fmin(threads / WARP, packed.blocks), 1, machine->device_processors) * machine->device_clock;
    bool is_cached = state.footprint < machine->device_cache_bytes / 2;
    /* Memory reaches its bandwidth only with many loads in flight. */
    double starvation =
        1 + half_bandwidth_occupancy * (machine->device_threads / (threads * state.loads_in_flight) +
                                        fmax(fmin(threads, machine->device_threads) / resident - 1, 0));
    bool is_awaited = hands_scalar_back(layout->loop);
    double last_launch = is_awaited ? machine->sync_seconds + machine->copy_seconds : machine->launch_seconds;
    lw_device_cost cost = {
        .is_awaited = is_awaited,
        .threads = threads,
        .operations = state.operations,
        .memory_bytes = bytes,
        .launch_seconds = last_launch + (launches - 1) * machine->launch_seconds,
        .arithmetic_seconds =
            state.instruction_seconds / packed.rows_in_warp * machine->device_processors / busy,
        .memory_seconds = bytes * starvation / machine->device_bandwidth / (is_cached ? cache_speed_up : 1),
        .cache_seconds = state.lines / lines_served / busy_cycles,
        .thread_seconds = passes * state.thread_cycles / machine->device_clock * fmax(threads / resident, 1),
        .atomics = state.atomics,
        .atomic_seconds =
            fmax(state.atomic_lines / atomic_lines_served / busy_cycles, state.contended_seconds),
        .coalesced_share = state.accesses > 0 ? state.coalesced_accesses / state.accesses : 1,
    };
    const double limits[] = {cost.arithmetic_seconds, cost.memory_seconds, cost.cache_seconds,
                             cost.thread_seconds, cost.atomic_seconds};
    double worst = 0, sum = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(limits); i++) {
        worst = fmax(worst, limits[i]);
        sum += limits[i];
    }
    cost.seconds = cost.launch_seconds + worst + unhidden_share * (sum - worst);
    return cost;
}
