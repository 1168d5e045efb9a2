/* The knobs that deal iterations out to threads: the mapping and the block. Setting either makes a region of
 * the loop. The limits on a block are the target's, and come from its writer. */
#include "advisors/settings/knobs.h"

#include <stdlib.h>

enum { LONGEST_SIDE = 1 << 20 };

static const char *unless_automatic(const char *value)
{
    return g_str_equal(value, LW_AUTOMATIC) ? NULL : value;
}

static const char *if_legal(lw_planner *planner, const lw_loop *loop, const char *mapping)
{
    return mapping && lw_attempt_of(planner, loop, mapping, NULL)->candidate ? mapping : NULL;
}

static const char *mapping_in_force(lw_planner *planner, const lw_loop *loop)
{
    const char *mapping = if_legal(planner, loop, lw_given(planner, loop, LW_KNOB_MAPPING));
    /* One thread is never the planner's first choice, but it may run a serial loop where its data are. */
    const lw_candidate *taken = lw_weighing_of(planner, loop)->choice.candidate;
    bool is_single = taken && taken->region.kernels.items[0].mapping == LW_MAPPING_SINGLE;
    return mapping || !is_single ? mapping : LW_MAPPING_BY_ONE;
}

/* A block that does not suit the mapping is left out. */
static const lw_attempt *attempt_with_block(lw_planner *planner, const lw_loop *loop, const char *mapping)
{
    const lw_attempt *both = lw_attempt_of(planner, loop, mapping, lw_given(planner, loop, LW_KNOB_BLOCK));
    return both->candidate ? both : lw_attempt_of(planner, loop, mapping, NULL);
}

const lw_attempt *lw_attempt_as_set(lw_planner *planner, lw_weighing *weighing)
{
    const lw_loop *loop = weighing->loop;
    const char *mapping = if_legal(planner, loop, lw_given(planner, loop, LW_KNOB_MAPPING));
    const lw_attempt *attempt = attempt_with_block(planner, loop, mapping);
    weighing->is_tuned =
        mapping || (attempt->candidate && attempt->candidate->region.kernels.items[0].block[0]);
    return attempt;
}

const char *lw_obstacle_to_region(const lw_inquiry *about)
{
    lw_planner *planner = about->planner;
    const lw_decision *decision = lw_decision_on(planner->plan, about->loop);
    if (!lw_may_leave_host(planner, about->loop))
        return planner->options.chosen.count
                   ? "The loop is not among those that were chosen; choose it first."
                   : "The loop, or one around or within it, was rejected; take that back first.";
    if (decision->region && !about->region && lw_weighing_of(planner, decision->region->loop)->is_pinned)
        return lw_format(about->arena,
                         "It is part of the kernel for the loop at %s, which was accepted or has "
                         "settings; take those back first.",
                         decision->region->loop->id);
    return NULL;
}

static lw_knob_value weighed(const lw_inquiry *about, const lw_attempt *attempt, const char *meaning)
{
    if (!attempt->candidate)
        return (lw_knob_value){.meaning = meaning, .refusal = attempt->refusal, .witness = attempt->witness};
    const char *obstacle = lw_obstacle_to_region(about);
    if (obstacle)
        return (lw_knob_value){.meaning = meaning, .refusal = obstacle};
    return (lw_knob_value){.meaning = meaning,
                           .seconds = lw_modelled_total(about->planner, attempt->candidate)};
}

/* ---- The mapping ---- */

static const char *mapping_meaning(lw_arena *arena, const lw_candidate *candidate)
{
    if (candidate->region.kernels.count > 1)
        return lw_format(arena, "%zu kernels, each for a part of the body", candidate->region.kernels.count);
    return lw_layout_text(arena, &candidate->region.kernels.items[0]);
}

static lw_knob_value weigh_mapping(const lw_inquiry *about, G_GNUC_UNUSED const char *name, const char *value)
{
    const lw_attempt *attempt = attempt_with_block(about->planner, about->loop, unless_automatic(value));
    if (unless_automatic(value))
        return weighed(about, attempt,
                       attempt->candidate ? mapping_meaning(about->arena, attempt->candidate)
                                          : "not possible");
    return (lw_knob_value){
        .meaning = "the fastest legal mapping, wherever it pays",
        .seconds = attempt->candidate ? lw_modelled_total(about->planner, attempt->candidate) : 0};
}

typedef struct {
    const char *value;
    double seconds;
} priced;

static int by_seconds(const void *first, const void *second, G_GNUC_UNUSED void *data)
{
    const priced *a = first, *b = second;
    return (a->seconds > b->seconds) - (a->seconds < b->seconds);
}

/* The fastest first. The order of the axes does not bear on a refusal, so each is shown once. */
static void offer_mappings(const lw_inquiry *about, lw_knob *knob)
{
    lw_strings values = lw_mapping_values(about->arena, about->planner, about->loop);
    GHashTable *refusals = lw_string_map(about->arena);
    LW_VEC(priced) offers = {0};
    LW_EACH(value, values) {
        const lw_attempt *attempt = attempt_with_block(about->planner, about->loop, *value);
        if (attempt->candidate || g_hash_table_add(refusals, (void *)attempt->refusal))
            LW_PUSH(about->arena, offers,
                    (priced){*value, attempt->candidate ? attempt->candidate->seconds : 0});
    }
    g_qsort_with_data(offers.items, (int)offers.count, sizeof(priced), by_seconds, NULL);
    LW_EACH(offer, offers)
        lw_offer(about, knob, offer->value);
}

static void list_mapping(const lw_inquiry *about, lw_knobs *knobs)
{
    const lw_decision *decision = lw_decision_on(about->planner->plan, about->loop);
    lw_knob knob = {
        .name = LW_KNOB_MAPPING,
        .meaning = "which loops become threads; neighbouring threads differ on the first",
        .value = about->region ? lw_mapping_value(about->arena, about->planner, about->region) : "none",
        .why = about->region && about->region->kernels.count == 1 ? about->region->kernels.items[0].why
                                                                  : decision->message,
        .form = "grid:X[,Y[,Z]], team:X, single or split"};
    offer_mappings(about, &knob);
    LW_PUSH(about->arena, *knobs, knob);
}

const lw_knob_kind lw_mapping_knob = {
    .lesson = LW_SETTING_MAPPING, .list = list_mapping, .weigh = weigh_mapping};

/* ---- The block ---- */

static bool read_block(const char *value, unsigned block[LW_MAX_AXES])
{
    g_auto(GStrv) sides = g_strsplit(value, "x", 0);
    size_t count = g_strv_length(sides);
    for (size_t axis = 0; axis < LW_MAX_AXES; axis++) {
        guint64 side = 1;
        if (axis < count && !g_ascii_string_to_unsigned(sides[axis], 10, 1, LONGEST_SIDE, &side, NULL))
            return false;
        block[axis] = (unsigned)side;
    }
    return count > 0 && count <= LW_MAX_AXES;
}

static const char *misfit(lw_arena *arena, const lw_kernel *kernel, const unsigned block[LW_MAX_AXES])
{
    if (kernel->mapping == LW_MAPPING_SINGLE)
        return "One thread runs the loop, so it has no block to shape; set the mapping first.";
    for (size_t axis = kernel->rank; axis < LW_MAX_AXES; axis++)
        if (block[axis] > 1)
            return lw_format(
                arena, "The kernel has %zu ax%s, so threads along %c would repeat each other's iterations.",
                kernel->rank, kernel->rank > 1 ? "es" : "is", "xyz"[axis]);
    return NULL;
}

lw_attempt lw_try_block(lw_planner *planner, const lw_attempt *mapped, const char *value)
{
    unsigned block[LW_MAX_AXES];
    if (!mapped->candidate)
        return *mapped;
    if (!read_block(value, block))
        return (lw_attempt){.refusal = "A block is one to three whole numbers above 0, such as 128 or 32x8."};
    LW_EACH(kernel, mapped->candidate->region.kernels) {
        const char *why = misfit(planner->ground->arena, kernel, block);
        if (why)
            return (lw_attempt){.refusal = why};
    }
    return lw_with_block(planner, mapped->candidate, block);
}

static lw_knob_value weigh_block(const lw_inquiry *about, G_GNUC_UNUSED const char *name, const char *value)
{
    const lw_attempt *attempt = lw_attempt_of(
        about->planner, about->loop, mapping_in_force(about->planner, about->loop), unless_automatic(value));
    if (!unless_automatic(value))
        return (lw_knob_value){.meaning = "shaped at each launch, from the sizes",
                               .seconds = lw_modelled_total(about->planner, attempt->candidate)};
    if (!attempt->candidate)
        return weighed(about, attempt, "not possible");
    const lw_kernel *kernel = &attempt->candidate->region.kernels.items[0];
    unsigned threads = kernel->block[0] * kernel->block[1] * kernel->block[2];
    return weighed(about, attempt,
                   lw_format(about->arena, "%u thread%s in each %s", threads, threads > 1 ? "s" : "",
                             kernel->mapping == LW_MAPPING_TEAMS ? "team" : "block"));
}

static void list_block(const lw_inquiry *about, lw_knobs *knobs)
{
    static const char *const usual[LW_MAX_AXES + 1][8] = {
        {NULL},
        {"32", "64", "128", "256", "512", "1024"},
        {"32x4", "32x8", "32x32", "16x16", "8x8", "64x4", "256"},
        {"32x4x2", "32x8", "32x8x4", "8x8x4", "256"},
    };
    const lw_candidate *candidate =
        attempt_with_block(about->planner, about->loop, mapping_in_force(about->planner, about->loop))
            ->candidate;
    if (!candidate)
        return;
    const lw_kernel *first = &candidate->region.kernels.items[0];
    size_t rank = LW_MAX_AXES;
    LW_EACH(kernel, candidate->region.kernels)
        rank = MIN(rank, kernel->rank);
    lw_knob knob = {.name = LW_KNOB_BLOCK,
                    .meaning = first->mapping == LW_MAPPING_TEAMS ? "the threads of a team"
                                                                  : "the threads of a block, along each axis",
                    .value = LW_AUTOMATIC,
                    .why = rank ? "The port shapes blocks of 32 to 256 threads from the sizes at each launch."
                                : "One thread runs the loop.",
                    .form = "X[xY[xZ]]"};
    if (first->block[0]) {
        knob.value = lw_given(about->planner, about->loop, LW_KNOB_BLOCK);
        knob.why = "The user set it.";
    }
    for (const char *const *value = usual[rank]; *value; value++)
        lw_offer(about, &knob, *value);
    LW_PUSH(about->arena, *knobs, knob);
}

const lw_knob_kind lw_block_knob = {.lesson = LW_SETTING_BLOCK, .list = list_block, .weigh = weigh_block};
