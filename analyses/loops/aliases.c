/* Updates that show only once the pointers are known: `r->x = a->x + b->x`, called as `add(&t, &t, &v[i])`.
 */
#include "analyses/loops/judge.h"

#include "ir/tree.h"

static bool contains(const lw_expr *whole, const lw_expr *part)
{
    LW_EACH(operand, whole->operands)
        if (contains(*operand, part))
            return true;
    return whole == part;
}

/* The read, in a write's own right side, of the cell that it writes; or null. */
static lw_touch *own_read(const lw_nest *nest, const lw_touch *write)
{
    for (size_t i = write->order; i-- > 0 && !nest->touches.items[i]->is_write;) {
        lw_touch *read = nest->touches.items[i];
        if (read->node && !read->update && lw_touch_same_cell(read, write))
            return contains(write->node, read->node) ? read : NULL;
    }
    return NULL;
}

/* The statement is printed once, so it must be an update wherever the loop comes to it. */
static void consider(lw_nest *nest, const lw_touch *first)
{
    const lw_expr *assignment = first->node;
    const lw_touch *model = own_read(nest, first);
    const lw_update_form *form =
        model ? lw_update_through(nest->facts->updates, nest->arena, assignment, model->node) : NULL;
    lw_touches found = {0};
    if (!form || g_hash_table_contains(nest->variable_writes, assignment))
        return;
    LW_EACH(write, nest->touches) {
        if ((*write)->node != assignment)
            continue;
        lw_touch *read = (*write)->base ? own_read(nest, *write) : NULL;
        if (!read || read->node != model->node)
            return;
        LW_PUSH(nest->arena, found, read);
        LW_PUSH(nest->arena, found, *write);
    }
    LW_EACH(touch, found)
        (*touch)->update = form;
}

void lw_find_aliased_updates(lw_nest *nest)
{
    LW_EACH(touch, nest->touches)
        if ((*touch)->is_write && (*touch)->in_callee && !(*touch)->update && (*touch)->node &&
            (*touch)->base)
            consider(nest, *touch);
}
