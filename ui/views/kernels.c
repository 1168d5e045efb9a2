#include "ui/views/kernels.h"

#include "advisors/occupancy.h"
#include "advisors/wording.h"
#include "session/registers.h"
#include "session/standing.h"
#include "ui/charts/canvas.h"
#include "ui/text.h"
#include "ui/views/copies.h"
#include "ui/views/gains.h"
#include "ui/views/history.h"

#include <math.h>
#include <string.h>

enum { NAME_COLUMNS = 20, BAR_COLUMNS = 24, MOST_LISTED = 6, USUAL_BLOCK = 256, USUAL_TEAM_BLOCK = 128 };
/* A limit that takes this much of the chief one's time is explained too. */
static const double least_rival_share = 0.5;

/* Starts a section. Null, with the reason on the page, if the loop can have no kernel. */
static const lw_limits *start_section(lw_page *page, const char *title, const lw_plan *plan,
                                      const lw_loop *loop)
{
    const lw_limits *limits = lw_limits_of(page->arena, plan, loop);
    lw_page_heading(page, title);
    if (!limits)
        lw_page_say(page, LW_STYLE_PLAIN, "This loop has no kernel of its own. %s",
                    lw_decision_on(plan, loop)->message);
    else if (limits->loop != loop)
        lw_page_say(page, LW_STYLE_FAINT, "This is of the loop at %s, in whose kernel this one runs.",
                    limits->loop->id);
    else if (!limits->is_planned)
        lw_page_say(page, LW_STYLE_FAINT,
                    "The loop is not in the plan. This is how it would fare on %s alone.",
                    lw_destination_of(plan));
    return limits;
}

/* ---- The data's movement ---- */

static const lw_moved_data *data_of(const lw_movement *movement, const lw_array *array)
{
    LW_EACH(data, movement->data)
        LW_EACH(touch, data->kernels)
            if (touch->array == array)
                return data;
    return NULL;
}

/* How often the array moves one way, over the whole program. */
static const char *frequency_of(lw_arena *arena, const lw_kernel_touch *touch, const lw_moved_data *data,
                                bool up)
{
    if (!data)
        return (up ? !touch->array->is_overwritten : touch->writes) ? "once or more" : "-";
    if (data->escape)
        return (up ? !touch->array->is_overwritten : touch->writes) ? "at every launch" : "-";
    double times = up && data->starts_on_host;
    LW_EACH(host, data->hosts)
        times += (up ? host->sends_up : host->brings_down) ? host->times : 0;
    return times > 0 ? lw_times_text(arena, fmin(times, data->launches)) : "-";
}

static void describe_arrays(lw_page *page, const lw_kernel_touches *touches, const lw_movement *movement)
{
    lw_arena *arena = page->arena;
    lw_page_line(page, LW_STYLE_FAINT, "  %-16s %-7s %9s  %-19s %s", "array", "use", "in a run", "goes up",
                 "comes down");
    LW_EACH(touch, *touches) {
        const lw_moved_data *data = data_of(movement, touch->array);
        lw_page_line(page, LW_STYLE_CODE, "  %s ", lw_padded(arena, touch->array->name, 16));
        lw_page_span(page, LW_STYLE_PLAIN, "%-7s %9s  %s %s",
                     !touch->writes ? "read"
                     : touch->reads ? "changed"
                                    : "written",
                     lw_bytes_text(arena, touch->bytes),
                     lw_padded(arena, frequency_of(arena, touch, data, true), 19),
                     lw_fitted(arena, frequency_of(arena, touch, data, false), 19));
    }
}

static void describe_host_touch(lw_page *page, const lw_moved_data *data, const lw_host_touch *touch,
                                const lw_run *run)
{
    lw_arena *arena = page->arena;
    const char *effect = !touch->sends_up     ? "brings %s%s down"
                         : touch->brings_down ? "brings %s%s down, to go up again"
                                              : "changes %s%s, to go up again";
    lw_page_say(page, LW_STYLE_PLAIN, "  ");
    lw_page_span(page, touch->times > 1 ? LW_STYLE_CAUTION : LW_STYLE_STRONG, "%s", touch->site);
    lw_page_span(page, LW_STYLE_PLAIN, " %s, %s.",
                 lw_format(arena, effect, touch->is_partial ? "what it uses of " : "",
                           lw_fitted(arena, data->name, 40)),
                 lw_times_text(arena, touch->times));
    const char *copies = lw_copies_text(arena, run, touch->site);
    if (copies || (run && run->totals.count && !touch->sends_up))
        lw_page_span(page, LW_STYLE_GOOD, " Measured at that line: %s.", copies ? copies : "no copy");
}

static void describe_causes(lw_page *page, const lw_loop *loop, const lw_movement *movement,
                            const lw_run *run)
{
    size_t count = 0;
    LW_EACH(data, movement->data) {
        bool is_used = false;
        LW_EACH(touch, data->kernels)
            is_used |= touch->loop == loop;
        if (is_used && !count && (data->escape || data->hosts.count))
            lw_page_say(page, LW_STYLE_PLAIN, "The host code that forces copies:");
        if (is_used && data->escape && ++count)
            lw_page_say(page, LW_STYLE_BAD, "  %s", data->escape);
        LW_EACH(touch, data->hosts)
            if (is_used && count++ < 2 * MOST_LISTED)
                describe_host_touch(page, data, touch, run);
    }
    if (count > 2 * MOST_LISTED)
        lw_page_say(page, LW_STYLE_FAINT, "  `loopwright graph data` shows the other %zu.",
                    count - 2 * MOST_LISTED);
    if (!count)
        lw_page_say(page, LW_STYLE_GOOD, "No host code touches these arrays once they are on the GPU.");
}

void lw_describe_movement(lw_page *page, const lw_plan *plan, const lw_loop *loop, const lw_run *run)
{
    lw_arena *arena = page->arena;
    if (lw_is_for_threads(plan)) {
        lw_page_heading(page, "The data's movement");
        lw_page_say(page, LW_STYLE_PLAIN, "The CPU's threads share one memory, so nothing is copied.");
        return;
    }
    const lw_limits *limits = start_section(page, "The data's movement", plan, loop);
    if (!limits)
        return;
    lw_kernel_touches touches = lw_touches_of(arena, plan, limits->loop);
    if (!touches.count) {
        lw_page_say(page, LW_STYLE_PLAIN, "The loop uses no arrays, so only its scalars move.");
        return;
    }
    lw_movement movement = limits->is_planned ? lw_movement_of(arena, plan) : (lw_movement){0};
    describe_arrays(page, &touches, &movement);
    if (limits->is_planned)
        describe_causes(page, limits->loop, &movement, run);
    const char *copies = lw_copies_text(arena, run, lw_site_text(arena, limits->loop->stmt->origin.range));
    if (copies)
        lw_page_say(page, LW_STYLE_GOOD, "Measured at the loop's own launches: %s.", copies);
    if (lw_stayed_on_host(run, limits->loop))
        lw_page_say(page, LW_STYLE_CAUTION,
                    "In the measured run the loop stayed on the host, so what it writes went up afterwards.");
    const char *others = limits->is_planned ? lw_other_copies_text(arena, run, &movement) : NULL;
    if (others)
        lw_page_say(page, LW_STYLE_PLAIN, "%s", others);
    lw_page_say(page, LW_STYLE_FAINT, "%s%s [transfers]",
                limits->is_planned
                    ? "The counts are for the whole program, whose other loops may share a copy. "
                    : "",
                lw_copies_source(arena, run));
}

/* ---- Limits ---- */

static const struct {
    const char *name, *lesson;
} limit_kinds[] = {
    [LW_LIMIT_MEMORY] = {"memory bandwidth", "roofline"},
    [LW_LIMIT_ARITHMETIC] = {"arithmetic", "roofline"},
    [LW_LIMIT_LAUNCH] = {"launch overhead", "launch-overhead"},
    [LW_LIMIT_TRANSFERS] = {"transfers", "transfers"},
    [LW_LIMIT_FEW_THREADS] = {"too few threads", "occupancy"},
    [LW_LIMIT_LATENCY] = {"waiting for loads", "occupancy"},
    [LW_LIMIT_SCATTER] = {"uncoalesced access", "coalescing"},
    [LW_LIMIT_CACHE] = {"cache traffic", "shared-memory"},
    [LW_LIMIT_ATOMICS] = {"atomics", "atomics"},
};

const char *lw_limit_name(lw_limit_kind kind)
{
    return limit_kinds[kind].name;
}

static const char *limit_text(lw_arena *arena, const lw_limits *all, const lw_device_cost *cost,
                              lw_limit limit)
{
    const lw_machine *machine = all->machine;
    switch (limit.kind) {
    case LW_LIMIT_MEMORY:
        return lw_format(arena,
                         "A launch moves %s, and the device's memory gives %s a second. Only fewer bytes "
                         "would make it faster.",
                         lw_bytes_text(arena, cost->memory_bytes),
                         lw_bytes_text(arena, machine->device_bandwidth));
    case LW_LIMIT_ARITHMETIC:
        return lw_format(arena, "A launch does %s operations on %s. Divisions and maths calls cost the most.",
                         lw_count_text(arena, cost->operations), lw_bytes_text(arena, cost->memory_bytes));
    case LW_LIMIT_LAUNCH:
        return lw_format(arena,
                         "Each launch costs %s however little it does%s, and there are %s. More work in each "
                         "would hide that.",
                         lw_seconds_text(arena, limit.seconds),
                         limit.seconds > machine->launch_seconds ? ", since the host waits for a result" : "",
                         lw_count_text(arena, all->runs));
    case LW_LIMIT_TRANSFERS:
        return lw_format(
            arena,
            "Its share of the copies%s takes %s in all, against %s of kernels. Data that are used more often "
            "once they are on the GPU pay better.",
            all->measured_seconds > 0 ? "" : ", with the host's work to prepare them,",
            lw_seconds_text(arena, limit.seconds * fmax(all->runs, 1) * (double)all->kernels.count),
            lw_seconds_text(arena,
                            (all->measured_seconds > 0 ? all->measured_seconds : all->estimated_seconds) *
                                fmax(all->runs, 1)));
    case LW_LIMIT_FEW_THREADS:
        return lw_format(arena,
                         "The device holds %s threads at once, and the kernel has %s. It lasts as long as "
                         "one thread's steps do, one after another.",
                         lw_count_text(arena, machine->device_threads), lw_count_text(arena, cost->threads));
    case LW_LIMIT_LATENCY:
        return lw_format(
            arena,
            "Its %s threads fill the device, and each spends its time waiting for its own loads and results.",
            lw_count_text(arena, cost->threads));
    case LW_LIMIT_SCATTER:
        return lw_format(arena,
                         "In %s of the accesses neighbouring threads touch memory far apart, so the cache "
                         "serves a warp many times over.",
                         lw_share_text(arena, 1 - cost->coalesced_share));
    case LW_LIMIT_CACHE:
        return "The accesses are coalesced, but so many that the cache cannot serve them faster.";
    default:
        return "Threads update the same elements, and must take turns.";
    }
}

static void describe_divergence(lw_page *page, const lw_kernel_limits *kernel)
{
    lw_arena *arena = page->arena;
    lw_strings lines = {0};
    const lw_file *file = kernel->kernel->loop->stmt->origin.range.file;
    for (size_t i = 0; i < MIN(kernel->divergent.count, MOST_LISTED); i++) {
        lw_range at = kernel->divergent.items[i]->origin.range;
        LW_PUSH(arena, lines,
                at.file && at.file != file ? lw_site_text(arena, at) : lw_format(arena, "%u", at.line));
    }
    if (lines.count)
        lw_page_say(
            page, LW_STYLE_PLAIN,
            "Divergence: neighbouring threads may go different ways at line%s %s%s, and a warp then runs "
            "both. The estimate leaves that out. [divergence]",
            lines.count > 1 ? "s" : "", lw_join(arena, &lines, ", "),
            kernel->divergent.count > MOST_LISTED ? " and more" : "");
}

static void describe_kernel_limits(lw_page *page, const lw_limits *all, const lw_kernel_limits *kernel)
{
    lw_arena *arena = page->arena;
    const lw_limit *chief = kernel->limits.items;
    LW_EACH(limit, kernel->limits) {
        lw_page_line(page, limit == chief ? LW_STYLE_STRONG : LW_STYLE_PLAIN, "  %-*s", NAME_COLUMNS,
                     lw_limit_name(limit->kind));
        lw_page_span(page, limit == chief ? LW_STYLE_CAUTION : LW_STYLE_FAINT, "%s",
                     lw_bar(arena, limit->seconds / chief->seconds, BAR_COLUMNS));
        lw_page_span(page, LW_STYLE_PLAIN, " %7s  ", lw_seconds_text(arena, limit->seconds));
        lw_page_span(page, LW_STYLE_FAINT, "%s",
                     limit->kind == LW_LIMIT_TRANSFERS && all->measured_seconds > 0 ? "measured"
                                                                                    : "estimated");
    }
    LW_EACH(limit, kernel->limits)
        if (limit == chief || (limit == chief + 1 && limit->seconds >= least_rival_share * chief->seconds)) {
            lw_page_say(page, LW_STYLE_PLAIN, "%s", limit == chief ? "Chiefly " : "Then ");
            lw_page_span(page, LW_STYLE_STRONG, "%s", lw_limit_name(limit->kind));
            lw_page_span(page, LW_STYLE_PLAIN, ". %s [%s]", limit_text(arena, all, &kernel->cost, *limit),
                         limit_kinds[limit->kind].lesson);
        }
    describe_divergence(page, kernel);
}

static void describe_rounding(lw_page *page, const lw_loop *loop)
{
    LW_EACH(scalar, loop->scalars)
        if ((*scalar)->role == LW_SCALAR_REDUCTION && (*scalar)->combine == LW_COMBINE_SUM &&
            (*scalar)->place && (*scalar)->place->type->kind == LW_TYPE_FLOAT) {
            lw_page_say(page, LW_STYLE_PLAIN,
                        "The sum in %s is taken in another order, so its last digits may change. [rounding]",
                        (*scalar)->name);
            return;
        }
}

static void name_kernel(lw_page *page, const lw_limits *limits, size_t index)
{
    if (limits->kernels.count > 1)
        lw_page_say(page, LW_STYLE_STRONG, "Kernel %zu of %zu", index + 1, limits->kernels.count);
}

static void describe_thread_limits(lw_page *page, const lw_limits *all)
{
    static const char *const names[LW_LIMIT_ATOMICS + 1] = {[LW_LIMIT_MEMORY] = "memory bandwidth",
                                                            [LW_LIMIT_ARITHMETIC] = "the cores' work",
                                                            [LW_LIMIT_LAUNCH] = "starting threads",
                                                            [LW_LIMIT_ATOMICS] = "atomics"};
    lw_arena *arena = page->arena;
    const lw_kernel_limits *kernel = all->kernels.items;
    LW_EACH(limit, kernel->limits)
        if (names[limit->kind])
            lw_page_line(page, LW_STYLE_PLAIN, "  %-*s%s %7s  estimated", NAME_COLUMNS, names[limit->kind],
                         lw_bar(arena, limit->seconds / kernel->limits.items[0].seconds, BAR_COLUMNS),
                         lw_seconds_text(arena, limit->seconds));
    describe_rounding(page, all->loop);
    lw_page_say(page, LW_STYLE_FAINT,
                "Each bar is for one run on %.0f cores%s, which is estimated at %s. [cpu-threads]",
                kernel->cost.threads, all->basis == LW_SIZE_ASSUMED ? ", at assumed sizes" : "",
                lw_seconds_text(arena, all->estimated_seconds));
    if (all->measured_seconds > 0)
        lw_page_span(page, LW_STYLE_GOOD, " Measured in the latest timed port: %s.",
                     lw_seconds_text(arena, all->measured_seconds));
}

void lw_describe_limits(lw_page *page, const lw_plan *plan, const lw_loop *loop)
{
    lw_arena *arena = page->arena;
    if (lw_is_for_threads(plan)) {
        const lw_limits *shared = start_section(page, "What limits the threads", plan, loop);
        if (shared)
            describe_thread_limits(page, shared);
        return;
    }
    const lw_limits *limits = start_section(page, "What limits the kernel", plan, loop);
    if (!limits)
        return;
    for (size_t i = 0; i < limits->kernels.count; i++) {
        name_kernel(page, limits, i);
        describe_kernel_limits(page, limits, &limits->kernels.items[i]);
    }
    describe_rounding(page, limits->loop);
    lw_page_say(page, LW_STYLE_FAINT,
                "Each bar is for one launch on %s%s. Within a kernel the limits overlap, so a run is "
                "estimated at %s.",
                limits->machine->name, limits->basis == LW_SIZE_ASSUMED ? ", at assumed sizes" : "",
                lw_seconds_text(arena, limits->estimated_seconds));
    if (limits->measured_seconds > 0)
        lw_page_span(page, LW_STYLE_GOOD, " Measured in the latest timed port, without the launch: %s.",
                     lw_seconds_text(arena, limits->measured_seconds));
}

/* ---- Registers and occupancy ---- */

static double product_of(const char *shape)
{
    g_auto(GStrv) extents = g_strsplit(shape, "x", -1);
    double product = 1;
    for (char **extent = extents; *extent; extent++)
        product *= g_ascii_strtod(*extent, NULL);
    return product >= 1 ? fmin(product, 1e15) : 1;
}

/* The largest launch that the run recorded of each of the loop's kernels, in the order of their first. */
typedef LW_VEC(const lw_cupti_record *) launches;
static launches launches_of(lw_arena *arena, const lw_run *run, const lw_loop *loop)
{
    launches found = {0};
    const char *site = lw_site_text(arena, loop->stmt->origin.range);
    for (size_t i = 0; run && i < run->records.count; i++) {
        const lw_cupti_record *record = &run->records.items[i], **known = NULL;
        /* The runtime's own kernels are outside the namespaces of the user's files. */
        if (!g_str_equal(record->kind, "kernel") || !g_str_equal(record->site, site) ||
            !strstr(record->name, "from_"))
            continue;
        LW_EACH(each, found)
            known = g_str_equal((*each)->name, record->name) ? each : known;
        if (!known)
            LW_PUSH(arena, found, record);
        else if (product_of(record->grid) > product_of((*known)->grid))
            *known = record;
    }
    return found;
}

static void add_figure(lw_page *page, const char *name, const char *value, const char *source)
{
    lw_page_line(page, LW_STYLE_PLAIN, "  %-*s", NAME_COLUMNS, name);
    lw_page_span(page, LW_STYLE_STRONG, "%-14s ", value);
    lw_page_span(page, LW_STYLE_FAINT, "%s", source);
}

static void describe_share(lw_page *page, const lw_machine *machine, const lw_occupancy *held, double threads)
{
    lw_arena *arena = page->arena;
    lw_page_line(page, LW_STYLE_PLAIN, "  %-*s", NAME_COLUMNS, "occupancy");
    lw_page_span(page, LW_STYLE_STRONG, "%-4s ", lw_share_text(arena, held->share));
    lw_page_span(page, held->share < 0.5 ? LW_STYLE_CAUTION : LW_STYLE_GOOD, "%s",
                 lw_bar(arena, held->share, 9));
    lw_page_span(page, LW_STYLE_FAINT, " computed, at the most");
    lw_page_say(
        page, LW_STYLE_PLAIN,
        "A multiprocessor of %s holds %s of this kernel: its %d threads allow %d, its registers %d, its "
        "shared memory %d and its slots %d.",
        machine->name, lw_counted(arena, (size_t)held->blocks, "block"), held->most_threads, held->by_threads,
        held->by_registers, held->by_shared_memory, held->by_slots);
    if (threads < 0.8 * held->share * machine->device_threads)
        lw_page_span(page, LW_STYLE_CAUTION, " But the launch has only %s threads, enough for %s.",
                     lw_count_text(arena, threads), lw_share_text(arena, threads / machine->device_threads));
    lw_page_span(page, LW_STYLE_PLAIN, " [occupancy]");
}

/* `launch` is null, or is from `run`. */
static void describe_resources(lw_page *page, const lw_limits *all, const lw_kernel_limits *kernel,
                               lw_resources compiled, const lw_cupti_record *launch, const lw_run *run)
{
    lw_arena *arena = page->arena;
    const char *measured =
        launch ? lw_format(arena, "measured by CUPTI in run %" G_GINT64_FORMAT, run->number) : NULL;
    const char *told =
        compiled.registers ? lw_format(arena, "from nvcc, for %s", compiled.architecture) : NULL;
    const unsigned *set = kernel->kernel->block;
    double block = kernel->kernel->mapping == LW_MAPPING_SINGLE ? 1
                   : kernel->kernel->team_loops.count           ? USUAL_TEAM_BLOCK
                                                                : USUAL_BLOCK;
    const char *chosen = "the usual; a launch suits it to its size";
    if (set[0] && !kernel->kernel->team_loops.count) {
        block = set[0] * MAX(set[1], 1) * MAX(set[2], 1);
        chosen = "as you set it";
    } else if (launch) {
        block = product_of(launch->block);
        chosen = measured;
    }
    int registers = launch && launch->registers ? launch->registers : compiled.registers;
    add_figure(page, "registers a thread", lw_format(arena, "%d", registers),
               launch && launch->registers ? measured : told);
    if (told && registers != compiled.registers)
        add_figure(page, "", lw_format(arena, "%d", compiled.registers), told);
    add_figure(page, "threads a block", lw_format(arena, "%.0f", block), chosen);
    if (launch)
        add_figure(page, "blocks", lw_format(arena, "%.0f", product_of(launch->grid)), measured);
    add_figure(page, "shared memory", told ? lw_bytes_text(arena, compiled.shared_bytes) : "not recorded",
               told ? told : "taken to be none");
    if (told)
        add_figure(page, "spilled to memory", lw_bytes_text(arena, compiled.spilled_bytes), told);
    lw_occupancy held =
        lw_occupancy_of(all->machine, (int)fmin(block, 1 << 16), registers, compiled.shared_bytes);
    describe_share(page, all->machine, &held,
                   launch ? product_of(launch->grid) * product_of(launch->block) : kernel->cost.threads);
}

void lw_warn_of_other_port(lw_page *page, const lw_session *session, const lw_plan *plan, const lw_run *run)
{
    const lw_port *port = run ? lw_session_port(session, plan, NULL) : NULL;
    if (port && lw_standing_of(run, lw_source_hash(page->arena, session->program),
                               lw_port_hash(page->arena, port)) != LW_OF_THIS_PORT)
        lw_page_say(page, LW_STYLE_CAUTION,
                    "Run %" G_GINT64_FORMAT
                    " was of another port of these sources, whose kernels may have differed.",
                    run->number);
}

void lw_describe_occupancy(lw_page *page, const lw_session *session, const lw_plan *plan, const lw_loop *loop,
                           const lw_run *run, const char *store)
{
    lw_arena *arena = page->arena;
    if (!lw_writes_cuda(session)) {
        lw_page_heading(page, "Registers and occupancy");
        lw_page_say(
            page, LW_STYLE_PLAIN, "%s",
            lw_is_for_threads(plan) ? "These are a GPU's matters, and this port uses none."
            : session->target->has_kernels
                ? "A shader's registers are chosen by the driver, when the program runs. --target cuda "
                  "shows those of the same kernels under nvcc. [occupancy]"
                : "With directives the compiler makes the kernels and chooses their blocks. After a "
                  "run on a GPU, `loopwright runs timeline` has its kernels; --target cuda shows the "
                  "registers with no GPU. [occupancy]");
        return;
    }
    const lw_limits *limits = start_section(page, "Registers and occupancy", plan, loop);
    if (!limits)
        return;
    g_autoptr(GError) error = NULL;
    lw_resources_list compiled = {0};
    if (limits->is_planned && !lw_resources_of(arena, session, plan, limits->loop, store, &compiled, &error))
        lw_page_say(page, LW_STYLE_BAD, "%s", error->message);
    launches recorded = launches_of(arena, run, limits->loop);
    for (size_t i = 0; i < limits->kernels.count; i++) {
        lw_resources told = i < compiled.count ? compiled.items[i] : (lw_resources){0};
        const lw_cupti_record *launch = recorded.count == limits->kernels.count ? recorded.items[i] : NULL;
        name_kernel(page, limits, i);
        if (told.registers || (launch && launch->registers))
            describe_resources(page, limits, &limits->kernels.items[i], told, launch, run);
        else
            lw_page_say(
                page, LW_STYLE_PLAIN,
                "Only the compiler knows the registers%s. `loopwright kernels --compile INPUT` asks nvcc, "
                "and needs no GPU; a run on a GPU records them too. [occupancy]",
                limits->is_planned ? "" : ", once the loop is in the plan");
    }
    if (recorded.count == limits->kernels.count)
        lw_warn_of_other_port(page, session, plan, run);
}
