#include "advisors/movement.h"

#include "advisors/planner.h"
#include "ir/tree.h"

#include <math.h>

const char *lw_site_text(lw_arena *arena, lw_range at)
{
    return lw_format(arena, "%s:%u", at.file->path, at.line);
}

lw_kernel_touches lw_touches_of(lw_arena *arena, const lw_plan *plan, const lw_loop *loop)
{
    lw_kernel_touches touches = {0};
    LW_EACH(each, loop->arrays) {
        const lw_array *array = *each;
        if ((array->role != LW_ARRAY_SCRATCH || array->live_out) && (array->is_read || array->is_written))
            LW_PUSH(arena, touches,
                    (lw_kernel_touch){loop, array, array->is_read && !array->is_overwritten,
                                      array->is_written,
                                      lw_bytes_touched(plan->planner->costs, loop, array)});
    }
    return touches;
}

static void add_region(lw_arena *arena, const lw_plan *plan, const lw_residency *residency,
                       const lw_loop *loop, lw_moved_data *by_class)
{
    lw_kernel_touches touches = lw_touches_of(arena, plan, loop);
    LW_EACH(touch, touches) {
        const lw_objects *objects = touch->array->objects;
        const lw_class *class =
            objects->count ? g_hash_table_lookup(residency->class_of, objects->items[0]) : NULL;
        if (!class)
            continue;
        lw_moved_data *data = &by_class[class->number];
        double bytes = touch->bytes;
        bool is_new = true;
        LW_EACH(earlier, data->kernels)
            if (earlier->loop == loop) {
                bytes += earlier->bytes;
                is_new = false;
            }
        if (!data->kernels.count || data->kernels.items[0].loop == loop)
            data->starts_on_host |= !touch->array->is_overwritten;
        data->bytes = fmax(data->bytes, bytes);
        data->launches += is_new ? lw_runs_of(plan->planner->costs, loop).value : 0;
        LW_PUSH(arena, data->kernels, *touch);
    }
}

static const char *site_of(lw_arena *arena, const lw_hook *hook)
{
    return lw_site_text(arena, hook->at.file ? hook->at : hook->stmt->origin.range);
}

static bool is_for(const lw_hook *hook, const lw_class *class)
{
    if (hook->kind == LW_HOOK_CLASS)
        return hook->class_number == class->number;
    return hook->objects && !class->escape && lw_objects_may_overlap(hook->objects, &class->objects);
}

static void add_hook(lw_arena *arena, const lw_plan *plan, const lw_hook *hook, lw_moved_data *data)
{
    const char *site = site_of(arena, hook);
    bool brings_down = false;
    LW_EACH(kernel, data->kernels)
        brings_down |= kernel->writes && hook->use != LW_HOST_OVERWRITES;
    if (!brings_down && hook->use == LW_HOST_READS)
        return;
    lw_host_touch *touch = NULL;
    LW_EACH(known, data->hosts)
        touch = g_str_equal(known->site, site) ? known : touch;
    if (!touch) {
        LW_PUSH(arena, data->hosts, (lw_host_touch){site, .is_partial = true});
        touch = &data->hosts.items[data->hosts.count - 1];
    }
    const lw_stmt *repeated = lw_is_loop(hook->stmt) && !hook->expr ? hook->stmt->parent : hook->stmt;
    double times = lw_runs_of_stmt(plan->planner->costs, repeated).value;
    if (touch->last != hook->stmt)
        touch->times = fmin(touch->times + times, data->launches);
    touch->last = hook->stmt;
    touch->sends_up |= hook->use != LW_HOST_READS;
    touch->brings_down |= brings_down;
    touch->is_partial &= hook->kind == LW_HOOK_RANGE;
}

lw_movement lw_movement_of(lw_arena *arena, const lw_plan *plan)
{
    const lw_residency *residency = lw_plan_residency(arena, plan);
    lw_moved_data *by_class = LW_NEW_ARRAY(arena, lw_moved_data, residency->classes.count);
    LW_EACH(class, residency->classes)
        by_class[class->number] = (lw_moved_data){.name = class->name, .escape = class->escape};
    /* The planner reaches loops roughly in the order in which they run. */
    LW_EACH(weighing, plan->planner->reached) {
        const lw_region *region = lw_decision_on(plan, (*weighing)->loop)->region;
        if (region && region->loop == (*weighing)->loop)
            add_region(arena, plan, residency, region->loop, by_class);
    }
    LW_EACH(hook, residency->hooks)
        LW_EACH(class, residency->classes)
            if (is_for(hook, class))
                add_hook(arena, plan, hook, &by_class[class->number]);
    lw_movement movement = {0};
    for (size_t i = 0; i < residency->classes.count; i++)
        if (by_class[i].kernels.count)
            LW_PUSH(arena, movement.data, by_class[i]);
    LW_EACH(hook, residency->hooks)
        if (hook->kind == LW_HOOK_TIMER)
            LW_PUSH(arena, movement.clocks, site_of(arena, hook));
    return movement;
}
