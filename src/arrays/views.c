/* Which elements a view reaches. Every view here has been checked against its base, so no sum overflows. */
#include "arrays/tasks.h"

#include <stdlib.h>

void lw_bc_array_of(const lw_bc_task *task, int slot, lw_bc_array *array, uint8_t axes[LW_BC_MAX_RANK])
{
    const int64_t *strides = task->slots[slot].strides;
    int end = task->rank + (slot == lw_bc_indexed_slot(task->op)), rank = 0;
    for (int axis = 0; axis < end; axis++) {
        if (!strides[axis] && axis < task->rank)
            continue;
        int place = rank++;
        for (; place > 0 && llabs(strides[axes[place - 1]]) < llabs(strides[axis]); place--)
            axes[place] = axes[place - 1];
        axes[place] = (uint8_t)axis;
    }
    array->rank = rank;
    array->offset = task->slots[slot].value.integer;
    for (int k = 0; k < rank; k++) {
        array->shape[k] = task->shape[axes[k]];
        array->strides[k] = strides[axes[k]];
    }
}

bool lw_bc_same_array(const lw_bc_array *a, const lw_bc_array *b)
{
    bool is_same = a->offset == b->offset && a->rank == b->rank;
    for (int k = 0; is_same && k < a->rank; k++)
        is_same = a->shape[k] == b->shape[k] && a->strides[k] == b->strides[k];
    return is_same;
}

typedef struct {
    int64_t low, high; /* both included */
} span;

/* Of the offsets, leaving out the axes whose strides are multiples of `period`. With 0 none is left out. */
static span span_of(const lw_bc_array *array, int64_t period)
{
    span all = {array->offset, array->offset};
    for (int k = 0; k < array->rank; k++)
        if (!period || array->strides[k] % period)
            *(array->strides[k] < 0 ? &all.low : &all.high) += (array->shape[k] - 1) * array->strides[k];
    return all;
}

/* Two columns of a matrix interleave, but their offsets differ modulo the length of a row. */
static bool differ_modulo(const lw_bc_array *a, const lw_bc_array *b, int64_t period)
{
    if (period < 2)
        return false;
    span one = span_of(a, period), other = span_of(b, period);
    int64_t start = ((other.low - one.low) % period + period) % period;
    return start > one.high - one.low && start + (other.high - other.low) < period;
}

bool lw_bc_may_overlap(const lw_bc_array *a, const lw_bc_array *b)
{
    span one = span_of(a, 0), other = span_of(b, 0);
    bool are_apart = one.high < other.low || other.high < one.low;
    for (int k = 0; !are_apart && k < a->rank + b->rank; k++)
        are_apart = differ_modulo(a, b, llabs(k < a->rank ? a->strides[k] : b->strides[k - a->rank]));
    return !are_apart;
}

bool lw_bc_may_repeat(const lw_bc_array *array)
{
    int64_t reach = 0;
    for (int k = array->rank; k-- > 0;) {
        if (array->shape[k] > 1 && llabs(array->strides[k]) <= reach)
            return true;
        reach += (array->shape[k] - 1) * llabs(array->strides[k]);
    }
    return false;
}

int64_t lw_bc_count_elements(const lw_bc_array *array)
{
    int64_t count = 1;
    for (int k = 0; k < array->rank; k++)
        count *= array->shape[k];
    return count;
}
