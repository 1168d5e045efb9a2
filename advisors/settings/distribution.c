/* The knob that says along which of a loop's axes the ranks of a port for several GPUs divide its arrays. */
#include "advisors/settings/knobs.h"

#include "advisors/wording.h"
#include "analyses/loops/nests.h"

static const char name[] = "distribute";

static bool is_even(const lw_kernel *kernel, size_t axis)
{
    bool is_uniform = true;
    LW_EACH(loop, kernel->axes[axis])
        if (is_uniform && *loop != kernel->loop && !lw_most_trips(kernel->loop, *loop, &is_uniform))
            return false;
    return is_uniform;
}

/* A bit for each axis that the text names. With a refusal, 0. */
static unsigned axes_in(lw_arena *arena, const lw_region *region, const char *text, const char **refusal)
{
    const lw_kernel *kernel = region->kernels.items;
    g_auto(GStrv) words = g_strsplit(text, ",", 0);
    unsigned axes = 0;
    for (char **word = words; *word; word++) {
        size_t axis = 0;
        while (axis < kernel->rank && !g_str_equal(lw_counter_name(kernel->axes[axis].items[0]), *word))
            axis++;
        if (axis == kernel->rank || kernel->mapping == LW_MAPPING_SINGLE || !is_even(kernel, axis)) {
            *refusal =
                axis < kernel->rank && !is_even(kernel, axis)
                    ? lw_format(arena, "The loop over %s is not always equally long, so it cannot be cut.",
                                *word)
                    : lw_format(arena,
                                "`%s` is not the index of a loop that the mapping shares among threads.",
                                *word);
            return 0;
        }
        axes |= 1U << axis;
    }
    return axes;
}

unsigned lw_distributed_axes(lw_planner *planner, const lw_region *region)
{
    const char *text = lw_given(planner, region->loop, name), *refusal = NULL;
    return text ? axes_in(planner->arena, region, text, &refusal) : 0;
}

/* Other targets take the setting and do nothing with it, so that one source serves them all. */
static void list_distribution(const lw_inquiry *about, lw_knobs *knobs)
{
    const char *given = lw_given(about->planner, about->loop, name);
    if (!about->region || (!given && !about->planner->options.on_ranks))
        return;
    const lw_kernel *kernel = about->region->kernels.items;
    lw_knob knob = {.name = name,
                    .meaning = "along which loops several GPUs divide its arrays",
                    .value = about->region->distributed ? given : LW_AUTOMATIC,
                    .why = about->region->distributed
                               ? "The user set it."
                               : "Slabs lie together in memory, and so do their halos."};
    const char *value = NULL;
    for (size_t axis = kernel->rank; axis-- > 0;) {
        const char *index = lw_counter_name(kernel->axes[axis].items[0]);
        value = value ? lw_format(about->arena, "%s,%s", value, index) : index;
        lw_offer(about, &knob, value);
    }
    LW_PUSH(about->arena, *knobs, knob);
}

static lw_knob_value weigh_distribution(const lw_inquiry *about, G_GNUC_UNUSED const char *knob,
                                        const char *value)
{
    lw_knob_value result = {.meaning = "in slabs, unless they would be thin"};
    if (!g_str_equal(value, LW_AUTOMATIC))
        result.meaning = axes_in(about->arena, about->region, value, &result.refusal)
                             ? lw_format(about->arena, "in boxes that are cut evenly along %s", value)
                             : "not possible";
    return result;
}

const lw_knob_kind lw_distribution_knob = {
    .lesson = LW_CAUSE_HALOS, .list = list_distribution, .weigh = weigh_distribution};
