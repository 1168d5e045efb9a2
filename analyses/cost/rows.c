/* Tables of pointers whose rows are allocated one by one. A port must find and pack each such row, which can
 * cost far more than copying its bytes. */
#include "analyses/cost/model.h"
#include "ir/tree.h"

#include <math.h>

static bool note_allocation(const lw_expr *expr, void *data)
{
    lw_costs *costs = data;
    if (expr->kind == LW_EXPR_CALL && expr->type->kind == LW_TYPE_POINTER)
        LW_EACH(object, *lw_points_to(costs->whole, expr))
            if ((*object)->kind == LW_OBJECT_HEAP)
                g_hash_table_add(costs->piecemeal, (void *)*object);
    return true;
}

static bool is_allocated_in_a_loop(lw_costs *costs, const lw_object *object)
{
    if (!costs->piecemeal) {
        costs->piecemeal = lw_pointer_map(costs->arena);
        LW_EACH(loop, *lw_all_loops(costs->loops))
            if (!(*loop)->parent)
                lw_walk_stmt((*loop)->stmt, &(lw_visitor){NULL, note_allocation, costs});
    }
    return g_hash_table_contains(costs->piecemeal, object);
}

double lw_rows_touched(lw_costs *costs, const lw_loop *loop, const lw_array *array)
{
    if (!array->table || array->base)
        return 0;
    LW_EACH(object, *array->objects)
        if (is_allocated_in_a_loop(costs, *object))
            return lw_bytes_touched(costs, loop, array->table) /
                   fmax(fabs((double)array->slot_stride), sizeof(void *));
    return 0;
}
