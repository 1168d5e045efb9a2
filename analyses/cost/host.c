/* The time of a loop on one core, as an optimising compiler would leave it. An iteration takes as long as the
 * slowest of: issuing its operations, waiting for the iteration before, and fetching what misses the caches.
 */
#include "analyses/cost/model.h"
#include "analyses/loops/nests.h"
#include "ir/tree.h"

#include <math.h>

/* In cycles. */
static const double division_cycles = 4.5, maths_cycles = 1.2, branch_cycles = 1.5, loop_start_cycles = 6;
/* A walk down a column meets a new line and a new page at each step. Once it spans more pages than the
 * processor can remember, each step waits for the page tables. */
static const double column_step_cycles = 1.5, page_miss_cycles = 10, remembered_pages = 2000;
static const double gather_cycles = 2;
/* Of the baseline instruction set: no flags are assumed. */
static const double vector_bytes = 16;

typedef enum { ARITHMETIC, CHAIN, MEMORY, COLUMNS, LIMIT_COUNT } limit;

static const char *const limit_names[LIMIT_COUNT] = {
    [ARITHMETIC] = "arithmetic",
    [CHAIN] = "each step awaiting the last",
    [MEMORY] = "memory traffic",
    [COLUMNS] = "jumps from row to row",
};

/* One iteration, without the loops within it. */
typedef struct {
    double seconds;
    double cached_seconds; /* if all its data were at hand */
    double memory_bytes;
    limit limit;
} iteration_cost;

typedef struct {
    lw_host_cost run;
    iteration_cost own;
    double seconds_by_limit[LIMIT_COUNT];
    double correction; /* what its own measured time adds to a run */
} host_record;

/* ---- Operations ---- */

static double vector_width(lw_costs *costs, const lw_loop *loop, const lw_body *body)
{
    const lw_operations *operations = &body->operations;
    if (!lw_is_independent(loop) || body->inner.count || loop->updates.count ||
        lw_carried_latency(loop) > 0 || operations->branches > 0 || operations->maths > 0)
        return 1;
    double widest = sizeof(float);
    LW_EACH(site, body->sites) {
        if (lw_motion_along(costs, site, loop).bytes > lw_site_bytes(site))
            return 1;
        widest = fmax(widest, lw_site_bytes(site));
    }
    return fmax(vector_bytes / widest, 1);
}

static double issue_cycles(lw_costs *costs, const lw_loop *loop, const lw_body *body)
{
    const lw_operations *operations = &body->operations;
    double loads = operations->loads;
    LW_EACH(site, body->sites)
        loads -= lw_motion_along(costs, site, loop).is_invariant ? site->times : 0;
    double reals = operations->doubles + operations->floats;
    double all = reals + operations->integers + loads + operations->stores;
    double plain = fmax(fmax(reals / 2, loads / 2), fmax(operations->stores, all / 4));
    return fmax(plain, operations->divisions * division_cycles) + operations->branches * branch_cycles +
           (operations->maths + operations->library) * maths_cycles;
}

/* ---- Caches ---- */

static lw_path counted_nest_around(const lw_loop *loop)
{
    lw_path path = {0};
    for (const lw_loop *each = loop; each && each->trips && path.depth < LW_DEEPEST_PATH; each = each->parent)
        path.depth++;
    for (size_t i = path.depth; i-- > 0; loop = loop->parent)
        path.loops[i] = loop;
    return path;
}

/* The bytes that a site brings into a cache in each iteration. A line is fetched once in each run of the
 * outermost loop whose iterations fit. */
static double missed_bytes(lw_costs *costs, const lw_site *site, const lw_path *path, double capacity)
{
    const lw_loop *outermost = path->loops[0];
    if (lw_footprint_of(costs, outermost)->run_bytes <= capacity && lw_runs_of(costs, outermost).value > 1)
        return 0;
    size_t from = path->depth - 1;
    while (from > 0 && lw_footprint_of(costs, path->loops[from - 1])->iteration_bytes <= capacity)
        from--;
    double bytes = lw_site_span(costs, site, path, from);
    const lw_array *array = lw_motion_along(costs, site, path->loops[from]).array;
    if (array && !site->is_write)
        bytes = fmin(bytes, lw_bytes_touched(costs, path->loops[from], array));
    for (size_t i = from; i < path->depth; i++)
        bytes /= fmax(lw_trips(costs, path->loops[i]), 1);
    return bytes;
}

typedef struct {
    double from_shared, from_memory;
    double column_steps, pages, gathers;
} traffic;

static traffic traffic_of(lw_costs *costs, const lw_loop *loop, const lw_body *body)
{
    const lw_machine *machine = costs->machine;
    lw_path path = counted_nest_around(loop);
    traffic sum = {0};
    LW_EACH(site, body->sites) {
        lw_motion motion = lw_motion_along(costs, site, loop);
        if (motion.bytes == 0 || lw_follows_another_site(costs, body, site, loop))
            continue;
        /* A line that is written must also go back. */
        double times = fmin(site->times * 2, 1) * (motion.array->is_written ? 1.4 : 1);
        sum.from_shared += times * missed_bytes(costs, site, &path, machine->host_cache_bytes);
        sum.from_memory += times * missed_bytes(costs, site, &path, machine->host_shared_bytes);
        if (motion.is_irregular) {
            sum.gathers += site->times;
        } else if (motion.bytes > 4 * LW_LINE_BYTES) {
            sum.column_steps += site->times;
            sum.pages += lw_trips(costs, loop) * fmin(motion.bytes / LW_PAGE_BYTES, 1);
        }
    }
    return sum;
}

static iteration_cost cost_of_iteration(lw_costs *costs, const lw_loop *loop, const lw_body *body)
{
    const lw_machine *machine = costs->machine;
    traffic moved = traffic_of(costs, loop, body);
    double page_misses = pow(moved.pages, 2) / (pow(moved.pages, 2) + pow(remembered_pages, 2));
    double cycles = issue_cycles(costs, loop, body) / vector_width(costs, loop, body) +
                    moved.gathers * gather_cycles + (double)body->inner.count * loop_start_cycles;
    double seconds[LIMIT_COUNT] = {
        [ARITHMETIC] = cycles / machine->host_clock,
        [CHAIN] = lw_carried_latency(loop) * machine->host_add_seconds,
        [MEMORY] = fmax(moved.from_shared / machine->host_shared_bandwidth,
                        moved.from_memory / machine->host_bandwidth),
        [COLUMNS] =
            moved.column_steps * (column_step_cycles + page_misses * page_miss_cycles) / machine->host_clock,
    };
    iteration_cost cost = {.cached_seconds = fmax(seconds[ARITHMETIC], seconds[CHAIN]),
                           .memory_bytes = moved.from_memory};
    for (limit each = ARITHMETIC; each < LIMIT_COUNT; each++)
        if (seconds[each] > seconds[cost.limit])
            cost.limit = each;
    /* Computing and fetching overlap, but never wholly. */
    cost.seconds = hypot(cost.cached_seconds, seconds[MEMORY] + seconds[COLUMNS]);
    return cost;
}

/* ---- Runs ---- */

static void take_measured_time(lw_costs *costs, const lw_loop *loop, lw_host_cost *run)
{
    const lw_loop_measurement *seen = lw_measurement_of(costs, loop);
    if (seen && seen->host_seconds > 0)
        run->seconds = seen->host_seconds / fmax(lw_runs_of(costs, loop).value, 1);
}

static const host_record *record_of(lw_costs *costs, const lw_loop *loop)
{
    host_record *known = g_hash_table_lookup(costs->host_costs, loop);
    if (known)
        return known;
    /* A loop that recursion leads back to finds its record still empty. */
    known = LW_NEW(costs->arena, host_record);
    g_hash_table_insert(costs->host_costs, (void *)loop, known);

    const lw_body *body = lw_body_of_loop(costs, loop);
    lw_size trips = lw_mean_trips(costs, loop);
    host_record sum = {.own = cost_of_iteration(costs, loop, body)};
    sum.run = (lw_host_cost){.seconds = trips.value * sum.own.seconds,
                             .operations = trips.value * lw_operation_count(&body->operations),
                             .memory_bytes = trips.value * sum.own.memory_bytes,
                             .basis = trips.basis};
    sum.seconds_by_limit[sum.own.limit] = sum.run.seconds;
    LW_EACH(inner, body->inner) {
        const host_record *part = record_of(costs, inner->loop);
        double runs = trips.value * inner->runs;
        sum.run.seconds += runs * part->run.seconds;
        sum.run.operations += runs * part->run.operations;
        sum.run.memory_bytes += runs * part->run.memory_bytes;
        if (inner->runs > 0)
            sum.run.basis = lw_less_trusted(sum.run.basis, part->run.basis);
        for (limit each = ARITHMETIC; each < LIMIT_COUNT; each++)
            sum.seconds_by_limit[each] += runs * part->seconds_by_limit[each];
    }
    limit worst = ARITHMETIC;
    for (limit each = ARITHMETIC; each < LIMIT_COUNT; each++)
        if (sum.seconds_by_limit[each] > sum.seconds_by_limit[worst])
            worst = each;
    sum.run.limit = limit_names[worst];
    for (limit each = ARITHMETIC; each < LIMIT_COUNT; each++)
        sum.run.modelled_seconds += sum.seconds_by_limit[each];
    double unmeasured = sum.run.seconds;
    take_measured_time(costs, loop, &sum.run);
    sum.correction = sum.run.seconds - unmeasured;
    *known = sum;
    return known;
}

const lw_host_cost *lw_host_cost_of(lw_costs *costs, const lw_loop *loop)
{
    return &record_of(costs, loop)->run;
}

static double atomics_in(lw_costs *costs, const lw_loop *loop)
{
    lw_loops axis = {.items = &loop, .count = 1};
    lw_layout layout = {.loop = loop, .whole = loop, .axes = &axis, .rank = 1};
    double count = loop->updates.count && loop->trips ? lw_device_cost_of(costs, &layout).atomics : 0;
    LW_EACH(scalar, loop->scalars)
        if ((*scalar)->role == LW_SCALAR_REDUCTION && !(*scalar)->var)
            count += lw_trips(costs, loop);
    return count;
}

lw_device_cost lw_threads_cost_of(lw_costs *costs, const lw_loop *loop)
{
    /* An atomic update pulls its cache line from another core, so more cores do not hasten it. */
    enum { CYCLES_FOR_AN_ATOMIC = 40 };
    const lw_machine *machine = costs->machine;
    const lw_host_cost *serial = lw_host_cost_of(costs, loop);
    double cores = CLAMP(lw_trips(costs, loop), 1, machine->host_cores), atomics = atomics_in(costs, loop);
    lw_device_cost cost = {
        .threads = cores,
        .operations = serial->operations,
        .memory_bytes = serial->memory_bytes,
        .atomics = atomics,
        .launch_seconds = machine->host_fork_seconds,
        .arithmetic_seconds = serial->seconds / cores,
        .memory_seconds = fmin(serial->memory_bytes / machine->host_total_bandwidth, serial->seconds),
        .atomic_seconds = atomics * CYCLES_FOR_AN_ATOMIC / machine->host_clock,
        .coalesced_share = 1,
    };
    cost.seconds =
        cost.launch_seconds + fmax(fmax(cost.arithmetic_seconds, cost.memory_seconds), cost.atomic_seconds);
    return cost;
}

double lw_threaded_seconds(lw_costs *costs, const lw_loop *loop)
{
    return lw_threads_cost_of(costs, loop).seconds;
}

lw_size lw_program_seconds(lw_costs *costs)
{
    if (costs->program_seconds.value > 0)
        return costs->program_seconds;
    lw_size sum = {1 / costs->machine->host_clock, LW_SIZE_CONSTANT};
    LW_EACH(loop, *lw_all_loops(costs->loops)) {
        lw_size runs = lw_runs_of(costs, *loop);
        lw_size trips = lw_mean_trips(costs, *loop);
        const host_record *record = record_of(costs, *loop);
        sum.value += runs.value * (trips.value * record->own.seconds + record->correction);
        if (runs.value > 0)
            sum.basis = lw_less_trusted(sum.basis, trips.basis);
    }
    sum.value = fmax(sum.value, 1 / costs->machine->host_clock);
    return costs->program_seconds = sum;
}

/* ---- The time at sizes that only the run knows ---- */

/* Two digits are all that the model is good for, and the port shows this number. */
static const lw_expr *make_rounded(lw_arena *arena, double value)
{
    char *text = lw_alloc(arena, G_ASCII_DTOSTR_BUF_SIZE);
    lw_expr *number = lw_make_expr(arena, LW_EXPR_FLOAT, &lw_type_double, NULL, NULL);
    number->text = g_ascii_formatd(text, G_ASCII_DTOSTR_BUF_SIZE, "%.1e", fmin(value, G_MAXFLOAT));
    number->real = g_ascii_strtod(text, NULL);
    return number;
}

typedef struct {
    lw_costs *costs;
    const lw_loop *root;
    lw_exprs factors; /* the trips of the loops that lead to the one in hand */
    const lw_expr *sum;
    double negligible; /* seconds for a run of the root */
    double guessed;    /* likewise, of the loops whose trips are no factor */
} formula;

static double iteration_seconds(lw_costs *costs, const lw_loop *loop)
{
    const host_record *record = record_of(costs, loop);
    /* The real size may fit in the caches where the assumed one does not. */
    if (record->run.basis == LW_SIZE_ASSUMED)
        return sqrt(record->own.seconds * record->own.cached_seconds);
    return record->own.seconds;
}

static void add_term(formula *state, double seconds)
{
    lw_arena *arena = state->costs->arena;
    const lw_expr *term = make_rounded(arena, seconds);
    LW_EACH(factor, state->factors) {
        lw_expr *converted = lw_make_expr(arena, LW_EXPR_CAST, &lw_type_double, *factor, NULL);
        converted->is_implicit = true;
        term = lw_make_binary(arena, LW_OP_MUL, term, converted);
    }
    state->sum = state->sum ? lw_make_binary(arena, LW_OP_ADD, state->sum, term) : term;
}

/* `scale` is the constant part of how often the loop runs, and `runs` how often it does at the model's sizes.
 */
static void add_terms(formula *state, const lw_loop *loop, const lw_expr *trips, double scale, double runs)
{
    lw_costs *costs = state->costs;
    double iterations = runs * lw_trips(costs, loop), seconds = iteration_seconds(costs, loop);
    LW_PUSH(costs->arena, state->factors, trips);
    LW_EACH(inner, *lw_loops_within(costs, loop)) {
        bool is_uniform = false;
        const lw_expr *most = inner->loop->parent == loop && inner->loop->trips
                                  ? lw_most_trips(state->root, inner->loop, &is_uniform)
                                  : NULL;
        if (most) {
            add_terms(state, inner->loop, most, scale * inner->runs * (is_uniform ? 1 : 0.5),
                      iterations * inner->runs);
            continue;
        }
        const lw_host_cost *cost = lw_host_cost_of(costs, inner->loop);
        seconds += inner->runs * cost->seconds;
        state->guessed += cost->basis == LW_SIZE_CONSTANT ? 0 : iterations * inner->runs * cost->seconds;
    }
    if (!state->sum || iterations * seconds > state->negligible)
        add_term(state, scale * seconds);
    state->factors.count--;
}

static formula formula_of(lw_costs *costs, const lw_loop *loop)
{
    formula state = {
        .costs = costs, .root = loop, .negligible = 0.02 * lw_host_cost_of(costs, loop)->seconds};
    add_terms(&state, loop, loop->trips, 1, 1);
    return state;
}

const lw_expr *lw_host_seconds_expr(lw_costs *costs, const lw_loop *loop)
{
    return formula_of(costs, loop).sum;
}

bool lw_host_seconds_are_guessed(lw_costs *costs, const lw_loop *loop)
{
    const double least_iteration = 1e-6, guessed = formula_of(costs, loop).guessed;
    return 2 * guessed > lw_host_cost_of(costs, loop)->seconds &&
           guessed > least_iteration * lw_trips(costs, loop);
}

static double total_seconds(lw_costs *costs, const lw_loop *loop)
{
    return lw_runs_of(costs, loop).value * lw_host_cost_of(costs, loop)->seconds;
}

/* The loops of a very short run are not timed, and their modelled times may add up to more than the run. */
double lw_share_of(lw_costs *costs, const lw_loop *loop)
{
    if (costs->nest_seconds == 0) {
        costs->nest_seconds = 1 / costs->machine->host_clock;
        LW_EACH(each, *lw_all_loops(costs->loops))
            if (lw_driver_of(costs, *each) == *each &&
                !lw_is_recursive(costs->whole, (*each)->stmt->function))
                costs->nest_seconds += total_seconds(costs, *each);
    }
    return fmin(total_seconds(costs, loop) / fmax(lw_program_seconds(costs).value, costs->nest_seconds), 1);
}
