#include "ui/views/internals.h"

#include "ir/print.h"
#include "ui/text.h"

static void describe_objects(lw_page *page, const char *label, const lw_objects *objects)
{
    lw_strings names = {0};
    LW_EACH(object, *objects)
        LW_PUSH(page->arena, names, (*object)->name);
    if (names.count)
        lw_page_say(page, LW_STYLE_PLAIN, "    %s %s", label, lw_join(page->arena, &names, ", "));
}

void lw_describe_effects(lw_page *page, lw_program_facts *facts, const lw_function *function)
{
    static const char *const phrases[LW_EFFECT_COUNT] = {
        [LW_EFFECT_IO] = "does input or output",
        [LW_EFFECT_HIDDEN_STATE] = "changes hidden state",
        [LW_EFFECT_TIMER] = "reads a clock",
        [LW_EFFECT_EXIT] = "may not return",
        [LW_EFFECT_SETJMP] = "may return twice",
        [LW_EFFECT_ALLOCATES] = "allocates",
        [LW_EFFECT_FREES] = "frees",
        [LW_EFFECT_SETS_ERRNO] = "may set errno",
        [LW_EFFECT_READS_ERRNO] = "reads errno",
        [LW_EFFECT_VOLATILE] = "touches volatile memory",
        [LW_EFFECT_UNKNOWN] = "does something unknown",
    };
    const lw_effects *effects = lw_effects_of_function(facts, function);
    lw_page_line(page, LW_STYLE_HEADING, "%s%s", function->name,
                 lw_is_recursive(facts, function) ? " (recursive)" : "");
    describe_objects(page, "reads", effects->reads);
    describe_objects(page, "writes", effects->writes);
    for (lw_effect effect = 0; effect < LW_EFFECT_COUNT; effect++)
        if (effects->causes[effect].what)
            lw_page_say(page, LW_STYLE_PLAIN, "    %s: %s, line %u", phrases[effect],
                        effects->causes[effect].what, effects->causes[effect].at.line);
}

static const char *role_text(lw_arena *arena, const lw_scalar *scalar)
{
    switch (scalar->role) {
    case LW_SCALAR_INDUCTION:
        return lw_format(arena, "induction, %s",
                         scalar->value ? lw_expr_text(arena, scalar->value) : "set once");
    case LW_SCALAR_PRIVATE:
        return "private";
    case LW_SCALAR_REDUCTION:
        return lw_format(arena, "%s reduction", lw_combine_name(scalar->combine));
    case LW_SCALAR_COMPANION:
        return lw_format(arena, "follows %s", scalar->leader->name);
    case LW_SCALAR_CARRIED:
        break;
    }
    return "carried to a later iteration";
}

static void describe_accesses(lw_page *page, const lw_loop *loop, const lw_array *array, bool writes)
{
    GHashTable *seen = lw_string_map(page->arena);
    lw_strings places = {0};
    LW_EACH(access, loop->accesses) {
        if (access->array != array || access->is_write != writes)
            continue;
        char *text = lw_format(page->arena, "%s%s", lw_expr_text(page->arena, access->place),
                               access->is_conditional ? " (sometimes)" : "");
        if (g_hash_table_add(seen, text))
            LW_PUSH(page->arena, places, text);
    }
    if (places.count)
        lw_page_say(page, LW_STYLE_PLAIN, "      %s %s", writes ? "writes" : "reads",
                    lw_join(page->arena, &places, ", "));
}

static void describe_array(lw_page *page, const lw_loop *loop, const lw_array *array)
{
    lw_arena *arena = page->arena;
    const char *bounds = array->low ? lw_format(arena, "bytes %s to %s", lw_expr_text(arena, array->low),
                                                lw_expr_text(arena, array->high))
                                    : "bounds unknown";
    lw_page_say(page, LW_STYLE_PLAIN, "    array %s: %s%s%s", array->name, bounds,
                array->role == LW_ARRAY_SCRATCH ? ", scratch" : "",
                array->is_overwritten ? ", wholly overwritten" : "");
    describe_accesses(page, loop, array, true);
    describe_accesses(page, loop, array, false);
}

void lw_describe_model(lw_page *page, const lw_loop *loop)
{
    lw_arena *arena = page->arena;
    lw_page_say(page, LW_STYLE_PLAIN, "    trips: %s",
                loop->trips ? lw_expr_text(arena, loop->trips) : "not counted");
    LW_EACH(scalar, loop->scalars)
        lw_page_say(page, LW_STYLE_PLAIN, "    scalar %s: %s%s", (*scalar)->name, role_text(arena, *scalar),
                    (*scalar)->live_out ? "; used after the loop" : "");
    LW_EACH(array, loop->arrays)
        describe_array(page, loop, *array);
    LW_EACH(update, loop->updates)
        lw_page_say(page, LW_STYLE_PLAIN, "    atomic %s: %s", lw_combine_name(update->combine),
                    lw_expr_text(arena, update->assignment));
    LW_EACH(callee, loop->callees)
        lw_page_say(page, LW_STYLE_PLAIN, "    calls %s", (*callee)->name);
}

static const char *loop_ids(lw_arena *arena, const lw_loops *loops)
{
    lw_strings ids = {0};
    LW_EACH(loop, *loops)
        LW_PUSH(arena, ids, (*loop)->id);
    return lw_join(arena, &ids, ", ");
}

void lw_describe_region(lw_page *page, const lw_region *region)
{
    static const char *const mappings[] = {
        [LW_MAPPING_GRID] = "a grid", [LW_MAPPING_TEAMS] = "teams", [LW_MAPPING_SINGLE] = "one thread"};
    lw_arena *arena = page->arena;
    LW_EACH(guard, region->guards)
        lw_page_say(page, LW_STYLE_PLAIN, "    guard: %s", guard->text);
    if (region->host_seconds)
        lw_page_say(page, LW_STYLE_PLAIN, "    seconds on the host: %s",
                    lw_expr_text(arena, region->host_seconds));
    LW_EACH(kernel, region->kernels) {
        lw_page_say(page, LW_STYLE_PLAIN, "    kernel on %s", mappings[kernel->mapping]);
        for (size_t axis = 0; axis < kernel->rank; axis++)
            lw_page_say(page, LW_STYLE_PLAIN, "      axis %zu: %s, extent %s", axis,
                        loop_ids(arena, &kernel->axes[axis]),
                        kernel->extents[axis] ? lw_expr_text(arena, kernel->extents[axis])
                                              : "set by the data");
        if (kernel->team_loops.count)
            lw_page_say(page, LW_STYLE_PLAIN, "      each team shares %s",
                        loop_ids(arena, &kernel->team_loops));
    }
}
