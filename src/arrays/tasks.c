/* Checks an instruction, and lays all its operands along one set of axes. */
#include "arrays/engine.h"

#include <inttypes.h>

/* More than any memory holds, and few enough that no position overflows. */
static const double most_elements = 0x1p60;

typedef struct {
    const lw_bc_instruction *instruction;
    const lw_bc_operand *const *operands;
    const char *name;
    lw_bc_task *task;
} reading;

int lw_bc_indexed_slot(lw_bc_op op)
{
    return op == LW_BC_GATHER ? 1 : lw_bc_scatters(op) ? 0 : -1;
}

lw_bc_type lw_bc_type_of_input(lw_bc_op op, lw_bc_type type, int slot)
{
    if (op == LW_BC_WHERE && slot == 1)
        return LW_BC_BOOL;
    return slot >= 2 && lw_bc_indexed_slot(op) >= 0 ? LW_BC_INT64 : type;
}

static char *shape_text(int rank, const int64_t *shape)
{
    GString *text = g_string_new("(");
    for (int axis = 0; axis < rank; axis++)
        g_string_append_printf(text, "%s%" PRId64, axis ? ", " : "", shape[axis]);
    return g_string_free(g_string_append_c(text, ')'), false);
}

static bool refuse_shape(const reading *r, int slot, int rank, const int64_t *wanted)
{
    g_autofree char *has = shape_text(r->operands[slot]->rank, r->operands[slot]->shape);
    g_autofree char *needs = shape_text(rank, wanted);
    return lw_bc_fail("shape-mismatch", "operand %d of %s has the shape %s, which does not suit %s", slot,
                      r->name, has, needs);
}

/* ---- One operand ---- */

bool lw_bc_check_base(const lw_bc_engine *engine, const lw_bc_base *base)
{
    if (!base || base->engine != engine)
        return lw_bc_fail("unknown-base", "that is not a base of this engine; make one with lw_bc_new_base");
    return !base->is_freed || lw_bc_fail("freed-base", "the base has been freed; free it after its last use");
}

static bool check_view(const reading *r, int slot)
{
    const lw_bc_operand *view = r->operands[slot];
    if (view->rank < 0 || view->rank > LW_BC_MAX_RANK)
        return lw_bc_fail("bad-rank", "operand %d of %s has %d axes, and a view may have 0 to %d", slot,
                          r->name, view->rank, LW_BC_MAX_RANK);
    int64_t ends[2] = {view->offset, view->offset}, reach = 0;
    bool is_empty = false, overflows = false;
    for (int axis = 0; axis < view->rank; axis++) {
        if (view->shape[axis] < 0)
            return lw_bc_fail("bad-shape", "operand %d of %s has the negative extent %" PRId64, slot, r->name,
                              view->shape[axis]);
        is_empty |= view->shape[axis] == 0;
        overflows |= __builtin_mul_overflow(view->shape[axis] - 1, view->strides[axis], &reach) ||
                     __builtin_add_overflow(ends[reach > 0], reach, &ends[reach > 0]);
    }
    if (is_empty || (!overflows && ends[0] >= 0 && ends[1] < view->base->count))
        return true;
    if (overflows)
        return lw_bc_fail("view-outside-base",
                          "operand %d of %s reaches beyond any memory; check its strides", slot, r->name);
    return lw_bc_fail("view-outside-base",
                      "operand %d of %s reaches element %" PRId64 " of a base that has %" PRId64
                      "; check its offset, extents and strides",
                      slot, r->name, ends[ends[0] >= 0], view->base->count);
}

static bool check_operand(const lw_bc_engine *engine, const reading *r, int slot)
{
    lw_bc_op op = r->instruction->op;
    const lw_bc_operand *operand = r->operands[slot];
    if (operand->base)
        return lw_bc_check_base(engine, operand->base) && check_view(r, slot);
    if (slot == 0 || (lw_bc_family_of(op) != LW_BC_ELEMENTWISE && !(slot == 1 && lw_bc_scatters(op))))
        return lw_bc_fail("needs-view", "operand %d of %s must be a view, and not a constant", slot, r->name);
    return lw_bc_type_name(operand->type) ||
           lw_bc_fail("unknown-type", "the constant that is operand %d of %s has no valid type", slot,
                      r->name);
}

/* Lays an operand's axes along the task's `axes`, from the last back. One that is -1 is left to the caller.
 */
static bool lay(const reading *r, int slot, const int *axes, int count, bool may_broadcast)
{
    const lw_bc_operand *operand = r->operands[slot];
    lw_bc_task *task = r->task;
    task->slots[slot] = (lw_bc_slot){operand->base, {.integer = operand->offset}, {0}};
    if (!operand->base) {
        task->slots[slot].value = lw_bc_word_of(operand, lw_bc_type_of_input(task->op, task->type, slot));
        return true;
    }
    bool fits = may_broadcast || operand->rank == count;
    for (int own = operand->rank - 1, k = count - 1; own >= 0; own--, k--) {
        int64_t extent = operand->shape[own];
        int axis = k >= 0 && k < LW_BC_MAX_RANK ? axes[k] : LW_BC_NONE;
        if (axis == LW_BC_NONE || extent != task->shape[axis])
            fits &= (k >= 0 && axis == LW_BC_NONE) || (may_broadcast && extent == 1);
        else if (extent > 1)
            task->slots[slot].strides[axis] = operand->strides[own];
    }
    if (fits)
        return true;
    int64_t wanted[LW_BC_MAX_AXES];
    for (int k = 0; k < count; k++)
        wanted[k] = axes[k] < 0 ? 1 : task->shape[axes[k]];
    return refuse_shape(r, slot, count, wanted);
}

/* ---- Each family ---- */

static const int in_order[LW_BC_MAX_AXES] = {0, 1, 2, 3, 4, 5, 6, 7, 8};

static void take_shape(const reading *r, int slot)
{
    r->task->rank = r->operands[slot]->rank;
    for (int axis = 0; axis < r->task->rank; axis++)
        r->task->shape[axis] = r->operands[slot]->shape[axis];
}

static bool take_axes(const reading *r, bool needs_one)
{
    unsigned flags = lw_bc_indexed_slot(r->task->op) >= 0 ? LW_BC_UNCHECKED : 0;
    unsigned axes = r->task->active = r->instruction->axes & ~flags;
    if (axes >> r->task->rank)
        return lw_bc_fail("bad-axis", "%s names the axis %d of a view that has %d", r->name,
                          g_bit_nth_msf(axes, -1), r->task->rank);
    return !needs_one || __builtin_popcount(axes) == 1 ||
           lw_bc_fail("bad-axis", "%s goes along exactly one axis", r->name);
}

static bool lay_elementwise(const reading *r)
{
    take_shape(r, 0);
    for (int slot = 0; slot < r->task->count; slot++)
        if (!lay(r, slot, in_order, r->task->rank, true))
            return false;
    return true;
}

static bool lay_reduction(const reading *r)
{
    lw_bc_task *task = r->task;
    take_shape(r, 1);
    if (!take_axes(r, false))
        return false;
    bool keeps_axes = r->operands[0]->rank == task->rank, fits = true;
    int axes[LW_BC_MAX_RANK], count = 0;
    int64_t wanted[LW_BC_MAX_RANK];
    for (int axis = 0; axis < task->rank; axis++) {
        bool is_reduced = task->active >> axis & 1U;
        if (is_reduced && !keeps_axes)
            continue;
        fits &= !is_reduced || r->operands[0]->shape[axis] == 1;
        wanted[count] = is_reduced ? 1 : task->shape[axis];
        axes[count++] = is_reduced ? -1 : axis;
    }
    return (fits || refuse_shape(r, 0, count, wanted)) && lay(r, 0, axes, count, false) &&
           lay(r, 1, in_order, task->rank, false);
}

static bool lay_scan(const reading *r)
{
    take_shape(r, 0);
    return take_axes(r, true) && lay(r, 0, in_order, r->task->rank, false) &&
           lay(r, 1, in_order, r->task->rank, false);
}

static bool lay_indexed(const reading *r)
{
    lw_bc_task *task = r->task;
    int indexed = lw_bc_indexed_slot(task->op), axes[LW_BC_MAX_RANK] = {0};
    const lw_bc_operand *array = r->operands[indexed], *values = r->operands[1], *index = r->operands[2];
    take_shape(r, 0);
    if (!take_axes(r, true))
        return false;
    if (lw_bc_is_real(index->base->type) || index->base->type == LW_BC_BOOL)
        return lw_bc_fail("bad-type", "the index of %s must be of an integer type", r->name);
    int along = g_bit_nth_lsf(task->active, -1), from_end = task->rank - along;
    if (array->rank != task->rank || (indexed == 0 && index->rank != task->rank))
        return refuse_shape(r, indexed ? 1 : 2, task->rank, task->shape);
    if (indexed == 0) {
        bool values_decide = index->shape[along] == 1 && values->base && values->rank >= from_end;
        task->shape[along] = values_decide ? values->shape[values->rank - from_end] : index->shape[along];
    }
    for (int axis = 0; axis < task->rank; axis++)
        axes[axis] = axis == along ? -1 : axis;
    for (int slot = 0; slot < 3; slot++)
        if (!lay(r, slot, slot == indexed ? axes : in_order, task->rank, slot > 0))
            return false;
    task->shape[task->rank] = array->shape[along];
    task->slots[indexed].strides[task->rank] = array->shape[along] > 1 ? array->strides[along] : 0;
    task->slots[task->count++] = (lw_bc_slot){.value.integer = array->shape[along]};
    task->active = indexed ? 0 : task->active;
    return true;
}

static bool lay_product(const reading *r)
{
    lw_bc_task *task = r->task;
    for (int slot = 0; slot < 3; slot++)
        if (r->operands[slot]->rank < 2)
            return lw_bc_fail("bad-rank",
                              "operand %d of matmul needs two axes or more; give a vector one of extent 1",
                              slot);
    take_shape(r, 0);
    int rank = task->rank++, left[LW_BC_MAX_RANK], right[LW_BC_MAX_RANK];
    const lw_bc_operand *a = r->operands[1], *b = r->operands[2];
    task->shape[rank] = a->shape[a->rank - 1];
    task->active = 1U << rank;
    for (int axis = 0; axis < rank; axis++) {
        left[axis] = axis == rank - 1 ? rank : axis;
        right[axis] = axis == rank - 2 ? rank : axis;
    }
    if (a->shape[a->rank - 2] != task->shape[rank - 2])
        return refuse_shape(r, 1, 2, (int64_t[]){task->shape[rank - 2], task->shape[rank]});
    if (b->shape[b->rank - 2] != task->shape[rank] || b->shape[b->rank - 1] != task->shape[rank - 1])
        return refuse_shape(r, 2, 2, (int64_t[]){task->shape[rank], task->shape[rank - 1]});
    return lay(r, 0, in_order, rank, false) && lay(r, 1, left, rank, true) && lay(r, 2, right, rank, true);
}

/* ---- The whole ---- */

/* A reduction over no elements sets its output to the identity. */
static bool settle_empty_axes(const reading *r, lw_bc_family family)
{
    lw_bc_task *task = r->task;
    lw_bc_op op = task->op;
    bool is_empty = false;
    for (int axis = 0; axis < task->rank; axis++)
        is_empty |= task->active >> axis & 1U && !task->shape[axis];
    if (!is_empty || (family != LW_BC_REDUCTION && family != LW_BC_PRODUCT))
        return true;
    if (op == LW_BC_MIN || op == LW_BC_MAX || op == LW_BC_ARGMIN || op == LW_BC_ARGMAX)
        return lw_bc_fail("empty-reduction", "%s over an axis with no elements has no value", r->name);
    for (int axis = 0; axis < task->rank; axis++)
        task->shape[axis] = task->active >> axis & 1U ? 1 : task->shape[axis];
    task->slots[1] = (lw_bc_slot){.value.integer = op == LW_BC_PROD || op == LW_BC_ALL};
    task->op = LW_BC_COPY;
    task->type = LW_BC_BOOL;
    task->count = 2;
    return true;
}

static void drop_single_axes(lw_bc_task *task)
{
    int kept = 0, end = task->rank + (lw_bc_indexed_slot(task->op) >= 0);
    unsigned active = 0;
    task->elements = 1;
    for (int axis = 0; axis < end; axis++) {
        if (task->shape[axis] == 1 && axis < task->rank)
            continue;
        task->elements *= axis < task->rank ? (double)task->shape[axis] : 1;
        active |= (task->active >> axis & 1U) << kept;
        task->shape[kept] = task->shape[axis];
        for (int slot = 0; kept != axis && slot < task->count; slot++)
            task->slots[slot].strides[kept] = task->slots[slot].strides[axis];
        kept++;
    }
    task->rank -= end - kept;
    task->active = active;
}

static bool check_output(const reading *r)
{
    const lw_bc_task *task = r->task;
    lw_bc_array output;
    uint8_t axes[LW_BC_MAX_RANK];
    if (task->elements > most_elements)
        return lw_bc_fail("bad-shape", "%s would go over %.3g elements, which is too many", r->name,
                          task->elements);
    if (lw_bc_indexed_slot(task->op) >= 0 && !task->shape[task->rank])
        return lw_bc_fail("index-out-of-range", "%s indexes an axis that has no elements", r->name);
    lw_bc_array_of(task, 0, &output, axes);
    bool repeats = lw_bc_may_repeat(&output);
    for (int axis = 0; axis < task->rank; axis++)
        repeats |= !task->slots[0].strides[axis] &&
                   (!(task->active >> axis & 1U) || lw_bc_family_of(task->op) == LW_BC_SCAN);
    return !repeats ||
           lw_bc_fail("overlapping-output",
                      "two elements of the output of %s may be the same; each of its strides must be "
                      "longer than all that the shorter ones span",
                      r->name);
}

bool lw_bc_make_task(const lw_bc_engine *engine, const lw_bc_instruction *instruction, lw_bc_task *task)
{
    static bool (*const layers[])(const reading *r) = {lay_elementwise, lay_reduction, lay_scan, lay_indexed,
                                                       lay_product};
    reading r = {instruction, instruction->operands, lw_bc_op_name(instruction->op), task};
    lw_bc_family family = lw_bc_family_of(instruction->op);
    task->op = instruction->op;
    task->type = instruction->type;
    task->count = lw_bc_operand_count(task->op);
    task->active = 0;
    if (!lw_bc_type_name(task->type))
        return lw_bc_fail("unknown-type", "%s has no valid type", r.name);
    if (!lw_bc_takes_type(task->op, task->type))
        return lw_bc_fail("bad-type", "%s does not compute in %s; give it another type", r.name,
                          lw_bc_type_name(task->type));
    if (instruction->axes && (family == LW_BC_ELEMENTWISE || family == LW_BC_PRODUCT))
        return lw_bc_fail("bad-axis", "%s takes no axes", r.name);
    for (int slot = 0; slot < task->count; slot++)
        if (!check_operand(engine, &r, slot))
            return false;
    if (!layers[family](&r) || !settle_empty_axes(&r, family))
        return false;
    drop_single_axes(task);
    return task->elements == 0 || check_output(&r);
}
