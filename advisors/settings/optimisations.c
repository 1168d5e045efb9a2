/* A switch for each optimisation that the planner applies by itself. It bears on the loop and those within
 * it, and unlike a mapping does not make a region of the loop. */
#include "advisors/methods.h"
#include "advisors/settings/knobs.h"
#include "analyses/loops/slicing.h"
#include "analyses/memory/sweeps.h"
#include "ir/tree.h"

static const char on[] = "on", off[] = "off";

typedef struct {
    const char *name; /* of the knob, and the id of its advice */
    const char *meaning;
    const char *reason;                     /* for the advice */
    bool (*is_in)(const lw_kernel *kernel); /* null for a method */
} optimisation;

static bool has_waves(const lw_kernel *kernel)
{
    return lw_are_waves(kernel->stages);
}

static bool has_pivots(const lw_kernel *kernel)
{
    return kernel->stages && !lw_are_waves(kernel->stages);
}

static bool is_abreast(const lw_kernel *kernel)
{
    return kernel->is_abreast;
}

static bool has_product(const lw_kernel *kernel)
{
    return kernel->product;
}

static bool is_slice(const lw_kernel *kernel)
{
    return lw_slicing_of(kernel->loop).store;
}

static bool has_strips(const lw_kernel *kernel)
{
    return kernel->has_strips;
}

static bool has_thin_warps(const lw_kernel *kernel)
{
    return kernel->has_thin_warps;
}

static bool has_bins(const lw_kernel *kernel)
{
    return kernel->has_bins;
}

static bool has_time_blocks(const lw_kernel *kernel)
{
    return kernel->sweep;
}

static bool has_turned_tiles(const lw_kernel *kernel)
{
    return kernel->turning;
}

static bool has_narrow_teams(const lw_kernel *kernel)
{
    return kernel->row_entries;
}

static const optimisation optimisations[] = {
    {LW_OPTIMISATION_WAVES, "whether dependent iterations run in waves, with a launch for each",
     "Each iteration needs earlier ones, but only those of earlier waves, so the port runs a whole wave at "
     "once. "
     "Every element is read and written in the source's order.",
     has_waves},
    {LW_OPTIMISATION_PIVOTS, "whether the loops are cut at the one iteration that the others depend on",
     "The iterations depend on just one of them, so the port runs those before it, then that one, then those "
     "after it. Every element is read and written in the source's order.",
     has_pivots},
    {LW_OPTIMISATION_FISSION, "whether a store from an inner loop gets a kernel of its own",
     "One store in an inner loop suits other threads than the rest of the nest does, so the port runs the "
     "nest twice: "
     "once for that store, and once for the rest.",
     is_slice},
    {LW_OPTIMISATION_STRIPS, "whether a thread takes several points",
     "One point loads too little to keep the memory busy, or much of what the next row's loads. On a large "
     "grid the port gives each thread a strip of four or eight.",
     has_strips},
    {LW_OPTIMISATION_THIN_WARPS, "whether a small grid gets warps of only a few threads",
     "Each thread has a long walk through memory of its own. Where such threads are few, the port spreads "
     "them over "
     "more warps, each of which then waits for less.",
     has_thin_warps},
    {LW_OPTIMISATION_BINS, "whether each block gathers a small array's sums in shared memory",
     "Many threads add to the same elements, and would wait in line. If the array is small, the port gives "
     "each block its own copy, and adds that to the array once.",
     has_bins},
    {LW_OPTIMISATION_TIME_BLOCKS, "whether several sweeps of a stencil share one pass over memory",
     "Each sweep would fetch the whole grid. While sweeps go to and fro between two arrays, the port makes "
     "several in one pass, and keeps the steps between in registers.",
     has_time_blocks},
    {LW_OPTIMISATION_TURNING, "whether loads down a column go through a tile in shared memory",
     "Neighbouring threads read down a column, where each would fetch a line of memory for one element. The "
     "port fetches a square along its rows into shared memory, and reads the columns there.",
     has_turned_tiles},
    {LW_OPTIMISATION_NARROW, "whether short sparse rows get teams of less than a warp",
     "The data decide how long the rows are, and a warp would stand mostly idle on a short one. At each "
     "launch the port fits the teams to the rows' lengths.",
     has_narrow_teams},
    {LW_OPTIMISATION_ABREAST, "whether neighbouring threads belong to different teams",
     "A team's members walk down a column, where each would fetch a line of memory for one element. The port "
     "puts neighbouring teams side by side in each warp, so that they read along a row together.",
     is_abreast},
    {LW_OPTIMISATION_PRODUCT, "whether a matrix product's sums are made beforehand, in tiles",
     "The nest multiplies two matrices, and a plain kernel would load two elements for each multiplication. "
     "The port makes the sums first, in tiles that share their loads. It adds the terms in another order.",
     has_product},
    {LW_OPTIMISATION_NEIGHBOURS, "whether a pair loop with a cut-off looks only at neighbours",
     "The loop's own test shows that distant pairs do nothing. The port sorts the particles into cells, and "
     "lists each one's neighbours in the source's order. It times that, with and without a skin, against the "
     "direct sum.",
     NULL},
    {LW_OPTIMISATION_GATHER, "whether each particle gathers its own updates, with no atomics",
     "Many threads would add to one particle's sums. The port leaves them to that particle's own thread or "
     "team, "
     "and so works a pair out twice if it updates both particles.",
     NULL},
    {LW_OPTIMISATION_PAIR_TILES, "whether a block's teams share their loads of the other particles",
     "Every team reads all the particles. The port has each block load them once, a tile at a time, into "
     "shared memory.",
     NULL},
    {LW_OPTIMISATION_INVERSE_ROOT, "whether a pair's division by a root becomes a product",
     "A root and a division are most of the arithmetic of a pair. The port takes one inverse root in their "
     "place, which rounds differently.",
     NULL},
    {LW_OPTIMISATION_COLOURING, "whether colours take the place of atomic updates",
     "Atomic sums round differently on every run. The port launches together only iterations that update no "
     "element in common, so that every run gives the same bits.",
     NULL},
};

static const optimisation *optimisation_named(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(optimisations); i++)
        if (g_str_equal(optimisations[i].name, name))
            return &optimisations[i];
    return NULL;
}

static bool is_in_kernel(const optimisation *wanted, const lw_kernel *kernel)
{
    return wanted->is_in ? wanted->is_in(kernel) : lw_uses(kernel, lw_method_named(wanted->name));
}

static bool is_in_region(const optimisation *wanted, const lw_region *region)
{
    if (region)
        LW_EACH(kernel, region->kernels)
            if (is_in_kernel(wanted, kernel))
                return true;
    return false;
}

static bool is_set_to(lw_planner *planner, const lw_loop *loop, const char *name, const char *value)
{
    const char *given = NULL;
    for (; loop && !given; loop = loop->parent)
        given = lw_given(planner, loop, name);
    return given && g_str_equal(given, value);
}

/* ---- For the planner ---- */

bool lw_is_switch(const lw_setting *setting)
{
    return optimisation_named(setting->name);
}

bool lw_is_on_in_vain(const lw_plan *plan, const lw_setting *setting)
{
    const optimisation *wanted = optimisation_named(setting->name);
    if (!wanted || !g_str_equal(setting->value, on))
        return false;
    LW_EACH(region, plan->regions) {
        const lw_stmt *own = setting->loop->stmt, *ported = (*region)->loop->stmt;
        if ((lw_stmt_contains(own, ported) || lw_stmt_contains(ported, own)) && is_in_region(wanted, *region))
            return false;
    }
    return true;
}

bool lw_heeds_switch(lw_planner *planner, const lw_loop *loop, const char *name, bool *is_wished)
{
    *is_wished |= is_set_to(planner, loop, name, on);
    return !is_set_to(planner, loop, name, off);
}

bool lw_is_wished_for(lw_planner *planner, const lw_loop *loop, const char *name)
{
    return is_set_to(planner, loop, name, on);
}

bool lw_heeds_switches(lw_planner *planner, const lw_loop *loop, const lw_kernel *kernel, bool *is_wished)
{
    for (size_t i = 0; i < G_N_ELEMENTS(optimisations); i++)
        if (is_in_kernel(&optimisations[i], kernel) &&
            !lw_heeds_switch(planner, loop, optimisations[i].name, is_wished))
            return false;
    return true;
}

void lw_advise_of_optimisations(lw_arena *arena, const lw_region *region, lw_advices *advices)
{
    for (const optimisation *each = optimisations; each < optimisations + G_N_ELEMENTS(optimisations); each++)
        if (is_in_region(each, region))
            LW_PUSH(arena, *advices,
                    (lw_advice){.id = each->name,
                                .message =
                                    lw_format(arena, "%s The source needs no change; %s=off turns this off.",
                                              each->reason, each->name)});
}

/* ---- The knobs ---- */

static lw_knob_value weigh_switch(const lw_inquiry *about, const char *name, const char *value)
{
    if (g_str_equal(value, LW_AUTOMATIC))
        return (lw_knob_value){.meaning = "wherever it is legal and estimated to be faster"};
    if (g_str_equal(value, on))
        return (lw_knob_value){.meaning = "wherever it is legal"};
    if (g_str_equal(value, off))
        return (lw_knob_value){.meaning = "never"};
    return (lw_knob_value){.meaning = "not possible",
                           .refusal = lw_format(about->arena, "%s is on, off or auto.", name)};
}

/* Those that the planner leaves out of a small loop, and that the user may still turn on. */
static bool could_be_used(const lw_inquiry *about, const optimisation *wanted)
{
    const lw_kernel *kernel =
        about->region && about->region->kernels.count == 1 ? about->region->kernels.items : NULL;
    if (!kernel || kernel->stages || kernel->product || lw_is_for_threads(about->planner->plan))
        return false;
    if (wanted->is_in == has_narrow_teams)
        return lw_row_entries_of(kernel);
    if (wanted->is_in == has_turned_tiles)
        return lw_turned_grids(about->arena, about->loop).count;
    if (wanted->is_in != has_time_blocks || kernel->mapping != LW_MAPPING_GRID ||
        lw_runs_of(about->planner->costs, about->loop).value <= 1)
        return false;
    const lw_sweep *sweep = lw_find_sweep(about->arena, kernel->loop, kernel->axes, kernel->rank);
    return sweep && sweep->reach > 0;
}

static bool may_apply(const lw_inquiry *about, const optimisation *wanted)
{
    if (is_in_region(wanted, about->region) || lw_given(about->planner, about->loop, wanted->name) ||
        could_be_used(about, wanted))
        return true;
    if (!wanted->is_in && about->region)
        return lw_methods_that_suit(about->planner, about->loop) & lw_method_named(wanted->name);
    return wanted->is_in == is_abreast && about->region && about->region->kernels.items[0].team_loops.count;
}

static void list_switches(const lw_inquiry *about, lw_knobs *knobs)
{
    for (const optimisation *each = optimisations; each < optimisations + G_N_ELEMENTS(optimisations);
         each++) {
        if (!may_apply(about, each))
            continue;
        bool is_used = is_in_region(each, about->region);
        lw_knob knob = {
            .name = each->name,
            .meaning = each->meaning,
            .lesson = each->name,
            .value = is_used ? on : off,
            .why = is_used                                                   ? each->reason
                   : is_set_to(about->planner, about->loop, each->name, off) ? "The user turned it off."
                   : could_be_used(about, each) ? "It is legal here, but not expected to gain."
                                                : "It is not legal here, or not estimated to be faster."};
        lw_offer(about, &knob, on);
        lw_offer(about, &knob, off);
        LW_PUSH(about->arena, *knobs, knob);
    }
}

const lw_knob_kind lw_switch_knobs = {
    .lesson = LW_SETTING_MAPPING, .list = list_switches, .weigh = weigh_switch};
