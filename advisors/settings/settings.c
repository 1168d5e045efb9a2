/* The table of knobs, and what is the same for them all. */
#include "advisors/settings/knobs.h"

#include "base/error.h"

#include <string.h>

static const lw_knob_kind *const kinds[] = {&lw_mapping_knob, &lw_block_knob,        &lw_switch_knobs,
                                            &lw_data_knob,    &lw_distribution_knob, &lw_guard_knobs,
                                            &lw_extent_knobs, &lw_size_knobs};

const char *lw_given(lw_planner *planner, const lw_loop *loop, const char *name)
{
    LW_EACH(setting, lw_weighing_of(planner, loop)->settings)
        if (g_str_equal(setting->name, name) && !g_str_equal(setting->value, LW_AUTOMATIC))
            return setting->value;
    return NULL;
}

void lw_offer(const lw_inquiry *about, lw_knob *knob, const char *value)
{
    LW_EACH(known, knob->values)
        if (g_str_equal(known->value, value))
            return;
    LW_PUSH(about->arena, knob->values, (lw_knob_value){.value = value});
}

const char *lw_distinct_name(lw_arena *arena, GHashTable *taken, const char *name)
{
    const char *free_name = name;
    for (int n = 2; g_hash_table_contains(taken, free_name); n++)
        free_name = lw_format(arena, "%s#%d", name, n);
    g_hash_table_add(taken, (void *)free_name);
    return free_name;
}

static lw_inquiry inquiry_on(lw_arena *arena, const lw_plan *plan, const lw_loop *loop)
{
    return (lw_inquiry){arena, plan->planner, loop, lw_weighing_of(plan->planner, loop)->choice.region};
}

/* ---- Listing ---- */

/* The automatic value, then those that may be chosen, then those that are refused. */
static void weigh_values(const lw_inquiry *about, const lw_knob_kind *kind, lw_knob *knob)
{
    lw_knob listed = {0};
    const char *given = lw_given(about->planner, about->loop, knob->name);
    lw_offer(about, &listed, LW_AUTOMATIC);
    LW_EACH(value, knob->values)
        lw_offer(about, &listed, value->value);
    if (given)
        lw_offer(about, &listed, given);
    LW_EACH(value, listed.values) {
        const char *text = value->value;
        *value = kind->weigh(about, knob->name, text);
        value->value = text;
        knob->is_set |= given && g_str_equal(text, given) && !value->refusal;
    }
    knob->values.count = 0;
    for (int refused = 0; refused < 2; refused++)
        LW_EACH(value, listed.values) {
            value->is_current = g_str_equal(value->value, given && knob->is_set ? given : LW_AUTOMATIC);
            if ((value->refusal != NULL) == refused)
                LW_PUSH(about->arena, knob->values, *value);
        }
}

lw_knobs lw_knobs_of(lw_arena *arena, const lw_plan *plan, const lw_loop *loop)
{
    lw_inquiry about = inquiry_on(arena, plan, loop);
    lw_knobs knobs = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        size_t first = knobs.count;
        kinds[i]->list(&about, &knobs);
        for (size_t k = first; k < knobs.count; k++) {
            if (!knobs.items[k].lesson)
                knobs.items[k].lesson = kinds[i]->lesson;
            knobs.items[k].is_fact = kinds[i]->is_fact;
            weigh_values(&about, kinds[i], &knobs.items[k]);
        }
    }
    return knobs;
}

/* ---- Checking ---- */

static lw_setting_effect effect_of(lw_arena *arena, const lw_plan *plan, lw_setting setting)
{
    lw_inquiry about = inquiry_on(arena, plan, setting.loop);
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        lw_knobs knobs = {0};
        kinds[i]->list(&about, &knobs);
        LW_EACH(knob, knobs) {
            g_string_append_printf(names, "%s%s", names->len ? ", " : "", knob->name);
            if (!g_str_equal(knob->name, setting.name))
                continue;
            lw_knob_value value = kinds[i]->weigh(&about, setting.name, setting.value);
            const char *meaning = value.refusal ? value.refusal
                                                : lw_format(arena, "%c%s.", g_ascii_toupper(value.meaning[0]),
                                                            value.meaning + 1);
            return (lw_setting_effect){setting, kinds[i]->is_fact, kinds[i]->lesson, meaning, !value.refusal};
        }
    }
    return (lw_setting_effect){
        .setting = setting,
        .lesson = LW_SETTING_MAPPING,
        .message = lw_format(arena, "As the plan stands, the loop has no setting `%s`; it has %s.",
                             setting.name, names->str)};
}

bool lw_check_setting(const lw_plan *plan, lw_setting setting, GError **error)
{
    if (g_str_equal(setting.value, LW_AUTOMATIC) && lw_given(plan->planner, setting.loop, setting.name))
        return true;
    g_autoptr(lw_arena) arena = lw_arena_new();
    lw_setting_effect effect = effect_of(arena, plan, setting);
    return effect.is_in_force || lw_fail(error, "%s=%s is refused for the loop at %s. %s", setting.name,
                                         setting.value, setting.loop->id, effect.message);
}

lw_setting_effects lw_effects_of_settings(lw_arena *arena, const lw_plan *plan)
{
    lw_setting_effects effects = {0};
    LW_EACH(setting, plan->planner->options.settings) {
        lw_setting_effect effect = effect_of(arena, plan, *setting);
        if (effect.is_in_force && !effect.is_fact && !lw_is_switch(setting) &&
            !inquiry_on(arena, plan, setting->loop).region) {
            effect.is_in_force = false;
            effect.message = lw_decision_on(plan, setting->loop)->message;
        } else if (effect.is_in_force && lw_is_on_in_vain(plan, setting)) {
            effect.is_in_force = false;
            effect.message = "No kernel of this loop has it. It is not legal there, or this target lacks it.";
        }
        LW_PUSH(arena, effects, effect);
    }
    return effects;
}

/* ---- Lists of settings ---- */

lw_settings lw_with_setting(lw_arena *arena, const lw_settings *settings, lw_setting setting)
{
    lw_settings result = {0};
    LW_EACH(each, *settings)
        if (each->loop != setting.loop || !g_str_equal(each->name, setting.name))
            LW_PUSH(arena, result, *each);
    if (!g_str_equal(setting.value, LW_AUTOMATIC))
        LW_PUSH(arena, result,
                (lw_setting){setting.loop, lw_strdup(arena, setting.name), lw_strdup(arena, setting.value)});
    return result;
}

bool lw_parse_setting(lw_arena *arena, const lw_loop *loop, const char *text, lw_setting *setting,
                      GError **error)
{
    /* The name of a guard may hold a comparison, and no value holds an equals sign. */
    const char *equals = strrchr(text, '=');
    if (!equals || equals == text || !equals[1])
        return lw_fail(error, "`%s` is not NAME=VALUE, such as block=128", text);
    *setting = (lw_setting){loop, lw_format(arena, "%.*s", (int)(equals - text), text),
                            lw_strdup(arena, equals + 1)};
    return true;
}
