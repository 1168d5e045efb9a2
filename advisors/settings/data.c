/* The knob for a region's data. `copy` moves them at every launch. `keep:t` holds them on the device for the
 * whole of the loop over t, by moving there each host loop within it that uses them and by leaving out the
 * size tests. No result rests on it: host code still gets its hooks, and a hook inside is what refuses it. */
#include "advisors/residency.h"
#include "advisors/settings/knobs.h"
#include "ir/tree.h"

#include <string.h>

static const char copy_value[] = "copy", keep_prefix[] = "keep:";

typedef struct {
    const char *value;
    const lw_loop *loop;
} enclosure;
typedef LW_VEC(enclosure) enclosures;

/* From the innermost outwards. */
static enclosures enclosures_of(lw_arena *arena, lw_costs *costs, const lw_loop *loop)
{
    enclosures all = {0};
    GHashTable *taken = lw_string_map(arena);
    while ((loop = lw_outer_loop(costs, loop))) {
        const char *name = lw_distinct_name(arena, taken, lw_counter_name(loop));
        LW_PUSH(arena, all, (enclosure){lw_format(arena, "%s%s", keep_prefix, name), loop});
    }
    return all;
}

static const lw_loop *enclosure_named(lw_arena *arena, lw_costs *costs, const lw_loop *loop,
                                      const char *value)
{
    enclosures all = enclosures_of(arena, costs, loop);
    LW_EACH(each, all)
        if (g_str_equal(each->value, value))
            return each->loop;
    return NULL;
}

/* ---- Spans ---- */

typedef struct {
    lw_program_facts *whole;
    GHashTable *functions;
} call_walk;

static bool note_callees(const lw_expr *expr, void *data)
{
    call_walk *walk = data;
    bool open = false;
    if (expr->kind != LW_EXPR_CALL)
        return true;
    const lw_functions *lists[] = {lw_callees(walk->whole, expr, &open), lw_callbacks(walk->whole, expr)};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        LW_EACH(callee, *lists[i])
            if (g_hash_table_add(walk->functions, (void *)*callee))
                lw_walk_stmt((*callee)->body, &(lw_visitor){.expr = note_callees, .data = walk});
    return true;
}

static lw_span span_of(lw_arena *arena, const lw_plan *plan, const lw_loop *kept, const lw_loop *across)
{
    call_walk walk = {plan->whole, lw_pointer_map(arena)};
    lw_walk_stmt(across->stmt, &(lw_visitor){.expr = note_callees, .data = &walk});
    return (lw_span){kept, across, walk.functions};
}

static bool is_inside(const lw_span *span, const lw_stmt *stmt)
{
    return (stmt != span->across->stmt && lw_stmt_contains(span->across->stmt, stmt)) ||
           g_hash_table_contains(span->functions, stmt->function);
}

static const lw_array *array_among(const lw_loop *loop, const lw_objects *objects)
{
    LW_EACH(array, loop->arrays)
        if ((*array)->role != LW_ARRAY_SCRATCH && lw_objects_may_overlap((*array)->objects, objects))
            return *array;
    return NULL;
}

bool lw_is_kept_on_device(const lw_planner *planner, const lw_loop *loop)
{
    LW_EACH(span, planner->spans)
        LW_EACH(array, loop->arrays)
            if (is_inside(span, loop->stmt) && array_among(span->kept, (*array)->objects))
                return true;
    return false;
}

bool lw_note_data_setting(lw_planner *planner, const lw_loop *loop, const char *value)
{
    const lw_loop *across = enclosure_named(planner->arena, planner->costs, loop, value);
    if (across)
        LW_PUSH(planner->arena, planner->spans, span_of(planner->arena, planner->plan, loop, across));
    lw_weighing_of(planner, loop)->copies_data = g_str_equal(value, copy_value);
    return across || g_str_equal(value, copy_value);
}

/* ---- Refusals ---- */

/* Single values that the launcher reads, and tables that it follows, are not what the user means to keep. */
static bool is_bulk(const lw_array *array)
{
    const lw_type *type = array->is_storage && !array->table ? array->root->type : NULL;
    return array->role != LW_ARRAY_SCRATCH && (array->is_read || array->is_written) &&
           (!type || !lw_is_scalar(type));
}

static const char *why_not_kept(lw_arena *arena, const lw_plan *plan, const lw_span *span)
{
    g_autoptr(lw_arena) scratch = lw_arena_new();
    const lw_residency *residency = lw_plan_residency(scratch, plan);
    LW_EACH(array, span->kept->arrays)
        LW_EACH(object, *(*array)->objects) {
            const lw_class *class = g_hash_table_lookup(residency->class_of, *object);
            if (class && class->escape && is_bulk(*array))
                return lw_format(arena, "%s%s", class->escape,
                                 class->escape_at.file
                                     ? lw_format(scratch, " See %s:%u.", class->escape_at.file->path,
                                                 class->escape_at.line)
                                     : "");
        }
    LW_EACH(hook, residency->hooks) {
        const lw_array *array = hook->objects ? array_among(span->kept, hook->objects) : NULL;
        if (!array || !(is_inside(span, hook->stmt) || (hook->expr && hook->stmt == span->across->stmt)))
            continue;
        lw_range at = hook->at.file ? hook->at : hook->stmt->origin.range;
        return lw_format(
            arena, "Host code at %s:%u %s %s within the loop at line %u, so %s would be stale. %s",
            at.file->path, at.line, hook->use == LW_HOST_READS ? "reads" : "writes", array->name,
            lw_line_of(span->across), hook->use == LW_HOST_READS ? "the host's copy" : "the device's copy",
            "Move that out of the loop, or leave this automatic, which copies just what is needed.");
    }
    return NULL;
}

/* ---- The knob ---- */

static double total_seconds(const lw_plan *plan, const lw_loop *loop)
{
    const lw_choice *choice = &lw_weighing_of(plan->planner, loop)->choice;
    return choice->region ? lw_modelled_total(plan->planner, choice->candidate) : 0;
}

static lw_knob_value weigh_data(const lw_inquiry *about, const char *name, const char *value)
{
    const lw_loop *loop = about->loop;
    const lw_plan *plan = about->planner->plan;
    const lw_loop *across = enclosure_named(about->arena, about->planner->costs, loop, value);
    lw_knob_value result = {.meaning = "they stay on the device until host code needs them"};
    if (across)
        result.meaning = lw_format(about->arena, "its arrays stay on the device for the whole loop at %s:%u",
                                   across->stmt->origin.range.file->path, lw_line_of(across));
    else if (g_str_equal(value, copy_value))
        result.meaning = "its arrays go up before each run and come back after it";
    else if (!g_str_equal(value, LW_AUTOMATIC))
        return (lw_knob_value){.meaning = "not possible",
                               .refusal =
                                   "It takes copy, or keep:X with the index of a loop around this one."};

    g_autoptr(lw_arena) scratch = lw_arena_new();
    lw_plan_options options = about->planner->options;
    options.settings = lw_with_setting(scratch, &options.settings, (lw_setting){loop, name, value});
    if (g_strcmp0(lw_given(about->planner, loop, name), g_str_equal(value, LW_AUTOMATIC) ? NULL : value) != 0)
        plan = lw_plan_again(scratch, plan, options);
    if (across) {
        lw_span span = span_of(scratch, plan, loop, across);
        result.refusal = why_not_kept(about->arena, plan, &span);
    }
    result.seconds = result.refusal ? 0 : total_seconds(plan, loop);
    return result;
}

static void list_data(const lw_inquiry *about, lw_knobs *knobs)
{
    if (!about->region || !about->loop->arrays.count)
        return;
    lw_knob knob = {.name = LW_KNOB_DATA,
                    .meaning = "when the loop's arrays move between the host and the device",
                    .value = LW_AUTOMATIC,
                    .why = "They go up when a kernel needs them, and come back when host code does."};
    lw_offer(about, &knob, copy_value);
    enclosures all = enclosures_of(about->arena, about->planner->costs, about->loop);
    LW_EACH(each, all)
        lw_offer(about, &knob, each->value);
    LW_EACH(offer, knob.values)
        if (g_strcmp0(offer->value, lw_given(about->planner, about->loop, LW_KNOB_DATA)) == 0) {
            knob.value = offer->value;
            knob.why = "The user set it.";
        }
    LW_PUSH(about->arena, *knobs, knob);
}

const lw_knob_kind lw_data_knob = {.lesson = LW_SETTING_DATA, .list = list_data, .weigh = weigh_data};
