/* Finds the local arrays that kernels use only as work space. The runtime need not know of them, so their
 * addresses stay in their functions, and the C compiler treats the original loops as it did before. */
#include "advisors/residency/keeper.h"

static bool is_work_space(const lw_kernel *kernel, const lw_array *array)
{
    return array->is_storage && !array->table && lw_is_automatic(array->root) &&
           array->root->type->size > 0 && array->root->type->kind == LW_TYPE_ARRAY &&
           array->role == LW_ARRAY_SCRATCH && !array->live_out && !array->is_scratch_by_guard &&
           lw_axis_of(kernel, kernel->loop->stmt) >= 0;
}

static void rule_out(GHashTable *found, const lw_array *array)
{
    for (size_t i = 0; array && array->objects && i < array->objects->count; i++)
        g_hash_table_remove(found, array->objects->items[i]->var);
}

static void rule_out_guarded(GHashTable *found, const lw_guards *guards)
{
    LW_EACH(guard, *guards) {
        rule_out(found, guard->first);
        rule_out(found, guard->second);
    }
}

void lw_find_work_arrays(lw_keeper *keeper)
{
    GHashTable *found = keeper->result->work_arrays;
    LW_EACH(region, keeper->plan->regions)
        LW_EACH(kernel, (*region)->kernels)
            LW_EACH(array, kernel->loop->arrays)
                if (is_work_space(kernel, *array))
                    g_hash_table_add(found, (void *)(*array)->root);
    LW_EACH(region, keeper->plan->regions) {
        rule_out_guarded(found, &(*region)->guards);
        rule_out_guarded(found, &(*region)->assumed);
        LW_EACH(kernel, (*region)->kernels)
            LW_EACH(array, kernel->loop->arrays)
                if (!is_work_space(kernel, *array))
                    rule_out(found, *array);
    }
}
