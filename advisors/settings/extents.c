/* The knob by which the user says how many elements an array has, where the loop's text does not. */
#include "advisors/settings/knobs.h"

#include "analyses/loops/nests.h"
#include "ir/tree.h"

static const char prefix[] = "extent:";

static bool has_open_extent(const lw_array *array)
{
    return !array->low && array->base && !array->is_storage && array->type->target->size > 0 &&
           (array->is_read || array->is_written);
}

static const lw_var *variable_named(const lw_program *program, const lw_stmt *loop, const char *name)
{
    const lw_var *found = lw_local_named(loop, name);
    LW_EACH(global, program->globals)
        if (!found && !(*global)->function && g_str_equal((*global)->name, name) &&
            ((*global)->unit == loop->function->unit || (*global)->storage == LW_STORAGE_GLOBAL))
            found = *global;
    return found;
}

static const lw_expr *factor_in(lw_arena *arena, const lw_plan *plan, const lw_loop *loop, const char *word)
{
    gint64 number = 0;
    if (g_ascii_string_to_signed(word, 10, 0, G_MAXINT64 / 1024, &number, NULL))
        return lw_make_long(arena, number);
    const lw_var *var = variable_named(plan->program, loop->stmt, word);
    if (!var || !lw_is_integer(var->type) || lw_find_scalar(loop, var))
        return NULL;
    return lw_make_cast(arena, &lw_type_long, lw_make_load(arena, lw_make_place(arena, var)));
}

/* An entry expression for a sum of products; null if the text is none. */
static const lw_expr *count_in(lw_arena *arena, const lw_plan *plan, const lw_loop *loop, const char *text)
{
    const lw_expr *sum = NULL;
    g_auto(GStrv) terms = g_strsplit(text, "+", 0);
    for (char **term = terms; *term; term++) {
        const lw_expr *product = NULL;
        g_auto(GStrv) words = g_strsplit(*term, "*", 0);
        for (char **word = words; *word; word++) {
            const lw_expr *factor = factor_in(arena, plan, loop, *word);
            if (!factor)
                return NULL;
            product = product ? lw_make_binary(arena, LW_OP_MUL, product, factor) : factor;
        }
        if (!product)
            return NULL;
        sum = sum ? lw_make_binary(arena, LW_OP_ADD, sum, product) : product;
    }
    return sum;
}

static const char *given_for(lw_arena *arena, lw_planner *planner, const lw_loop *loop, const lw_array *array)
{
    const char *text = lw_given(planner, loop, lw_format(arena, "%s%s", prefix, array->name));
    return has_open_extent(array) && text && count_in(arena, planner->plan, loop, text) ? text : NULL;
}

void lw_assume_extents(lw_planner *planner, lw_region *region)
{
    lw_arena *arena = planner->arena;
    if (!lw_weighing_of(planner, region->loop)->settings.count)
        return;
    LW_EACH(array, region->loop->arrays) {
        const char *text = given_for(arena, planner, region->loop, *array);
        if (text)
            LW_PUSH(arena, region->extents,
                    {*array,
                     lw_make_binary(arena, LW_OP_MUL, lw_make_long(arena, (*array)->type->target->size),
                                    count_in(arena, planner->plan, region->loop, text)),
                     lw_format(arena, "%s has %s elements", (*array)->name, text)});
    }
}

static void list_extents(const lw_inquiry *about, lw_knobs *knobs)
{
    LW_EACH(array, about->loop->arrays) {
        const char *name = lw_format(about->arena, "%s%s", prefix, (*array)->name);
        if (!has_open_extent(*array) || (!about->region && !lw_given(about->planner, about->loop, name)))
            continue;
        const char *given = given_for(about->arena, about->planner, about->loop, *array);
        LW_PUSH(about->arena, *knobs,
                (lw_knob){
                    .name = name,
                    .meaning =
                        lw_format(about->arena, "how many elements of %s the loop may touch", (*array)->name),
                    .value = given ? given : LW_AUTOMATIC,
                    .why = given
                               ? "The user vouched for it. It is not proven."
                               : "The data decide which are touched, so the port takes the whole allocation.",
                    .form = "a count, such as n or 3*nx*ny+1"});
    }
}

static lw_knob_value weigh_extent(const lw_inquiry *about, const char *name, const char *value)
{
    if (g_str_equal(value, LW_AUTOMATIC))
        return (lw_knob_value){.meaning =
                                   "its whole allocation; if that is not known, the original loop runs"};
    if (!count_in(about->arena, about->planner->plan, about->loop, value))
        return (lw_knob_value){.meaning = "not possible",
                               .refusal = "An extent is made with + and * of whole numbers, and of integer "
                                          "variables that the loop can see and does not set."};
    return (lw_knob_value){.meaning = lw_format(about->arena, "assumed, and not proven: %s has %s elements",
                                                name + sizeof prefix - 1, value)};
}

const lw_knob_kind lw_extent_knobs = {
    .lesson = LW_SETTING_ASSUMED_GUARD, .is_fact = true, .list = list_extents, .weigh = weigh_extent};
