#include "advisors/variants.h"

#include "advisors/settings/knobs.h"

enum { MOST_MAPPINGS = 3, MOST_BLOCKS = 5, MOST_BLOCKS_OF_OTHER_LAYOUT = 2 };

/* The model is seldom further out than this between two mappings of one nest. */
static const double most_slowdown = 4;

typedef struct {
    lw_arena *arena;
    const lw_plan *plan;
    const lw_loop *loop;
    size_t room;
} lister;

typedef LW_VEC(lw_knob_value) values;

static bool has_same_regions(const lw_plan *a, const lw_plan *b)
{
    bool same = a->regions.count == b->regions.count;
    for (size_t i = 0; same && i < a->regions.count; i++)
        same = a->regions.items[i]->loop == b->regions.items[i]->loop;
    return same;
}

/* `variant` has all but its plan. */
static void add(lister *state, lw_plan_variants *list, lw_plan_variant variant)
{
    if (!state->room)
        return;
    state->room--;
    lw_plan_options options = *lw_options_of(state->plan);
    LW_EACH(setting, variant.settings)
        options.settings = lw_with_setting(state->arena, &options.settings, *setting);
    variant.plan = lw_plan_again(state->arena, state->plan, options);
    if (has_same_regions(state->plan, variant.plan))
        LW_PUSH(state->arena, *list, variant);
}

static lw_settings and_setting(const lister *state, const lw_settings *settings, const char *name,
                               const char *value)
{
    lw_settings all = {0};
    LW_EACH(each, *settings)
        if (!g_str_equal(each->name, name))
            LW_PUSH(state->arena, all, *each);
    LW_PUSH(state->arena, all, (lw_setting){state->loop, name, value});
    return all;
}

static int by_estimate(const void *first, const void *second, G_GNUC_UNUSED void *data)
{
    const lw_knob_value *a = first, *b = second;
    return (a->seconds > b->seconds) - (a->seconds < b->seconds);
}

/* The legal values that would change something, the fastest by the model first. */
static values other_values(const lister *state, const lw_knob *knob, size_t most)
{
    values others = {0};
    double present = 0;
    LW_EACH(value, knob->values)
        present = value->is_current ? value->seconds : present;
    LW_EACH(value, knob->values)
        if (!value->refusal && !value->is_current && !g_str_equal(value->value, knob->value) &&
            !g_str_equal(value->value, LW_MAPPING_BY_ONE) && value->seconds <= most_slowdown * present)
            LW_PUSH(state->arena, others, *value);
    g_qsort_with_data(others.items, (int)others.count, sizeof *others.items, by_estimate, NULL);
    others.count = MIN(others.count, most);
    return others;
}

static void add_blocks(lister *state, lw_plan_variants *list, lw_plan_variant layout, size_t most)
{
    lw_knobs knobs = state->room ? lw_knobs_of(state->arena, layout.plan, state->loop) : (lw_knobs){0};
    LW_EACH(knob, knobs) {
        values blocks =
            g_str_equal(knob->name, LW_KNOB_BLOCK) ? other_values(state, knob, most) : (values){0};
        LW_EACH(block, blocks)
            add(state, list,
                (lw_plan_variant){and_setting(state, &layout.settings, knob->name, block->value),
                                  block->meaning, true, NULL});
    }
}

static void add_layouts(lister *state, lw_plan_variants *list, const lw_knob *knob)
{
    bool is_mapping = g_str_equal(knob->name, LW_KNOB_MAPPING);
    if (!is_mapping && !lw_is_switch(&(lw_setting){.name = knob->name}))
        return;
    values others = other_values(state, knob, MOST_MAPPINGS);
    LW_EACH(value, others) {
        lw_settings settings = and_setting(state, &(lw_settings){0}, knob->name, value->value);
        if (is_mapping && lw_given(state->plan->planner, state->loop, LW_KNOB_BLOCK))
            settings = and_setting(state, &settings, LW_KNOB_BLOCK, LW_AUTOMATIC);
        add(state, list,
            (lw_plan_variant){.settings = settings, .meaning = is_mapping ? value->meaning : knob->meaning});
    }
}

lw_plan_variants lw_variants_of(lw_arena *arena, const lw_plan *plan, const lw_loop *loop, size_t most)
{
    lister state = {arena, plan, loop, most - most / 3};
    lw_plan_variants layouts = {0}, all = {0};
    lw_knobs knobs = lw_knobs_of(arena, plan, loop);
    LW_EACH(knob, knobs)
        add_layouts(&state, &layouts, knob);
    state.room += most / 3;
    add_blocks(&state, &all, (lw_plan_variant){.plan = plan}, MOST_BLOCKS);
    LW_EACH(layout, layouts) {
        LW_PUSH(arena, all, *layout);
        add_blocks(&state, &all, *layout, MOST_BLOCKS_OF_OTHER_LAYOUT);
    }
    return all;
}
