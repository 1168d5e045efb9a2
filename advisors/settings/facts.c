/* The knobs that take the user's word: that a guard always holds, and what a size usually is. */
#include "advisors/settings/knobs.h"

#include <math.h>
#include <string.h>

static const char assume_value[] = "assume";
static const double largest_size = 1e15;

/* ---- Guards ---- */

static const char *guard_name(lw_arena *arena, const lw_guard *guard)
{
    switch (guard->kind) {
    case LW_GUARD_DISJOINT:
        return lw_format(arena, "apart:%s,%s", guard->first->name, guard->second->name);
    case LW_GUARD_DISTINCT_ROWS:
        return lw_format(arena, "rows-apart:%s", guard->first->name);
    case LW_GUARD_NO_REPEATS:
        return lw_format(arena, "no-repeats:%s", guard->first->name);
    case LW_GUARD_ASCENDING:
        return lw_format(arena, "ascending:%s", guard->first->name);
    default:
        return lw_format(arena, "holds:%s", guard->text);
    }
}

/* "holds:m>=n", but "holds:p-does-not-point-at-n". */
static const char *without_spaces(lw_arena *arena, const char *text)
{
    char *name = lw_strdup(arena, text), *end = name;
    for (const char *c = text; *c; c++)
        if (*c != ' ')
            *end++ = *c;
        else if (g_ascii_isalnum(c[-1]) && g_ascii_isalnum(c[1]))
            *end++ = '-';
    *end = '\0';
    return name;
}

/* Two arrays that may also be one are a weaker promise, which must not pass for the stronger when the mapping
 * or the code changes. */
static const char *knob_name(lw_arena *arena, const lw_guard *guard)
{
    bool may_be_same = guard->kind == LW_GUARD_DISJOINT && guard->same_is_safe;
    return without_spaces(arena,
                          lw_format(arena, "%s%s", may_be_same ? "same-or-" : "", guard_name(arena, guard)));
}

static const lw_guards *all_guards(lw_planner *planner, const lw_loop *loop)
{
    return &lw_weighing_of(planner, loop)->choice.candidate->region.guards;
}

/* The pieces of a split loop may each have a guard of one name. */
static const char *refutation(lw_arena *arena, lw_planner *planner, const lw_loop *loop, const char *name)
{
    const char *why = NULL;
    LW_EACH(guard, *all_guards(planner, loop))
        if (!why && g_str_equal(knob_name(arena, guard), name))
            why = lw_refute_guard(arena, planner->plan->whole, loop, guard);
    return why;
}

static bool is_assumed(lw_arena *arena, lw_planner *planner, const lw_loop *loop, const char *name)
{
    return g_strcmp0(lw_given(planner, loop, name), assume_value) == 0 &&
           !refutation(arena, planner, loop, name);
}

void lw_assume_guards(lw_planner *planner, lw_region *region)
{
    lw_arena *arena = planner->arena;
    if (!lw_weighing_of(planner, region->loop)->settings.count)
        return;
    region->guards = (lw_guards){0};
    LW_EACH(guard, *all_guards(planner, region->loop)) {
        bool assumed = is_assumed(arena, planner, region->loop, knob_name(arena, guard));
        LW_PUSH(arena, *(assumed ? &region->assumed : &region->guards), *guard);
    }
}

static void list_guards(const lw_inquiry *about, lw_knobs *knobs)
{
    if (!about->region)
        return;
    GHashTable *seen = lw_string_map(about->arena);
    LW_EACH(guard, *all_guards(about->planner, about->loop)) {
        const char *name = knob_name(about->arena, guard);
        if (!g_hash_table_add(seen, (void *)name))
            continue;
        bool assumed = is_assumed(about->arena, about->planner, about->loop, name);
        lw_knob knob = {.name = name,
                        .meaning = lw_format(about->arena, "whether to check that %s", guard->text),
                        .value = assumed ? assume_value : LW_AUTOMATIC,
                        .why = assumed ? "The user vouched for it. It is not proven."
                                       : "It is not proven, so the port checks it before each run."};
        lw_offer(about, &knob, assume_value);
        LW_PUSH(about->arena, *knobs, knob);
    }
}

static lw_knob_value weigh_guard(const lw_inquiry *about, const char *name, const char *value)
{
    if (g_str_equal(value, LW_AUTOMATIC))
        return (lw_knob_value){.meaning = "checked before each run; if it fails, the original loop runs"};
    if (!g_str_equal(value, assume_value))
        return (lw_knob_value){.meaning = "not possible", .refusal = "A guard takes assume or auto."};
    const char *text = NULL;
    LW_EACH(guard, *all_guards(about->planner, about->loop))
        text = g_str_equal(knob_name(about->arena, guard), name) ? guard->text : text;
    return (lw_knob_value){.meaning = lw_format(about->arena, "assumed, and not proven: %s", text),
                           .refusal = refutation(about->arena, about->planner, about->loop, name)};
}

const lw_knob_kind lw_guard_knobs = {
    .lesson = LW_SETTING_ASSUMED_GUARD, .is_fact = true, .list = list_guards, .weigh = weigh_guard};

/* ---- Sizes ---- */

bool lw_is_size(const lw_setting *setting)
{
    return g_str_has_prefix(setting->name, LW_KNOB_SIZE);
}

/* 0 if it is not one. */
static double size_in(const char *value)
{
    char *end = NULL;
    double size = g_ascii_strtod(value, &end);
    return g_ascii_isdigit(*value) && !*end && size >= 1 && size <= largest_size && size == floor(size) ? size
                                                                                                        : 0;
}

void lw_give_size(lw_costs *costs, const lw_setting *setting)
{
    if (lw_is_size(setting) && size_in(setting->value) > 0)
        lw_give_unknown(costs, setting->loop, setting->name + strlen(LW_KNOB_SIZE), size_in(setting->value));
}

/* The last setting of the same variable, on any loop, is the one that counts. */
static const lw_setting *giver_of(const lw_planner *planner, const char *name, double value)
{
    const lw_setting *giver = NULL;
    LW_EACH(setting, planner->options.settings)
        if (g_str_equal(setting->name, name) && size_in(setting->value) == value)
            giver = setting;
    return giver;
}

static void list_sizes(const lw_inquiry *about, lw_knobs *knobs)
{
    lw_arena *arena = about->arena;
    lw_unknowns unknowns = lw_unknowns_of(arena, about->planner->costs, about->loop);
    LW_EACH(unknown, unknowns) {
        lw_knob knob = {.name = lw_format(arena, LW_KNOB_SIZE "%s", unknown->name),
                        .meaning =
                            lw_format(arena, "the usual value of %s, for the estimates", unknown->name),
                        .value = unknown->value > 0 ? lw_format(arena, "%.0f", unknown->value) : LW_AUTOMATIC,
                        .why = "Only a run knows it, so this is a guess; `loopwright profile` measures it.",
                        .form = "a whole number, such as 4096 or 1e8"};
        const lw_setting *giver = giver_of(about->planner, knob.name, unknown->value);
        if (giver)
            knob.why = lw_format(arena, "The user gave it, at %s.", giver->loop->id);
        LW_PUSH(arena, *knobs, knob);
    }
}

static lw_knob_value weigh_size(const lw_inquiry *about, const char *name, const char *value)
{
    if (g_str_equal(value, LW_AUTOMATIC))
        return (lw_knob_value){.meaning = "guessed from its default and from the loops that use it"};
    if (size_in(value) == 0)
        return (lw_knob_value){.meaning = "not possible",
                               .refusal = "A size is a whole number from 1 to 1e15."};
    const char *variable = name + strlen(LW_KNOB_SIZE);
    lw_knob_value result = {
        .meaning = lw_format(about->arena, "the estimates take %s to be %.0f; no result depends on that",
                             variable, size_in(value))};
    if (g_strcmp0(lw_given(about->planner, about->loop, name), value) != 0)
        return result;
    lw_unknowns unknowns = lw_unknowns_of(about->arena, about->planner->costs, about->loop);
    LW_EACH(unknown, unknowns)
        if (g_str_equal(unknown->name, variable) && unknown->value != size_in(value))
            result.refusal =
                lw_format(about->arena, "A later setting makes %s %.0f.", variable, unknown->value);
    return result;
}

const lw_knob_kind lw_size_knobs = {
    .lesson = LW_SETTING_TYPICAL_SIZE, .is_fact = true, .list = list_sizes, .weigh = weigh_size};
