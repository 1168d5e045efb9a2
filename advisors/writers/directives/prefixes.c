/* Lists in compressed rows are often given room for the worst case. If kernels only read such a list, and
 * only below `start[...]`, then a data region need send no more of it than the largest start. */
#include "advisors/writers/directives/tallies.h"
#include "ir/tree.h"

/* The pointer `start`, if the place is `list[k]` within `for (...; k < start[...]; ...)`; else null. */
static const lw_expr *bounding_pointer(const lw_holder *h, const lw_loop *root, const lw_access *access)
{
    const lw_expr *place = access->place;
    const lw_var *index = place->kind == LW_EXPR_INDEX ? lw_loaded_variable(lw_operand(place, 1)) : NULL;
    if (!index || !lw_points_to_start(h->facts, lw_operand(place, 0)))
        return NULL;
    for (const lw_stmt *inner = access->stmt; inner != root->stmt; inner = inner->parent) {
        const lw_stmt *loop = inner->parent;
        const lw_expr *test = loop->kind == LW_STMT_FOR && loop->body == inner ? loop->expr : NULL;
        if (!test || test->op != LW_OP_LT || lw_loaded_variable(lw_operand(test, 0)) != index)
            continue;
        const lw_expr *bound = lw_operand(test, 1);
        bool is_element = bound->kind == LW_EXPR_LOAD && lw_operand(bound, 0)->kind == LW_EXPR_INDEX;
        return is_element && !lw_may_change(h->facts, inner, index) && !lw_has_way_in(inner)
                   ? lw_operand(lw_operand(bound, 0), 0)
                   : NULL;
    }
    return NULL;
}

static bool is_sole_block(const lw_holder *h, const lw_host_section *handle)
{
    return handle->section.kind == LW_WHOLE_COUNTED && !handle->section.may_be_null &&
           !lw_needs_alias(&handle->section) && handle->objects->count == 1 &&
           lw_is_one_block(h, handle->objects->items[0]);
}

static bool is_pointer_into(const lw_holder *h, const lw_expr *pointer, const lw_host_section *handle)
{
    const lw_objects *objects = lw_points_to(h->facts, pointer);
    return objects->count == 1 && objects->items[0] == handle->objects->items[0] &&
           lw_same_type(pointer->type->target, handle->section.pointer->type->target);
}

static bool bounds_every_use(const lw_holder *h, const lw_host_section *starts, const lw_host_section *list)
{
    LW_EACH(construct, h->offload->constructs) {
        const lw_loop *loop = (*construct)->region->loop;
        LW_EACH(access, loop->accesses) {
            if (!lw_objects_may_overlap(access->array->objects, list->objects))
                continue;
            const lw_expr *pointer = bounding_pointer(h, loop, access);
            if (!pointer || !is_pointer_into(h, pointer, starts) ||
                !is_pointer_into(h, lw_operand(access->place, 0), list))
                return false;
        }
    }
    return true;
}

/* Room that is reckoned from the number of rows is a guess. A list whose length has a name is full. */
static bool is_sized_by_rows(lw_arena *arena, lw_sum list, lw_sum starts)
{
    lw_sum rows = lw_leading_terms(arena, starts), each;
    return rows.count == 1 && lw_divide_sum(arena, lw_leading_terms(arena, list), rows, &each) &&
           lw_degree_of(rows);
}

static bool is_written_by(const lw_holder *h, const lw_stmts *run, const lw_objects *objects)
{
    LW_EACH(stmt, *run)
        if (lw_objects_may_overlap(lw_effects_of_stmt(h->facts, *stmt)->writes, objects))
            return true;
    return false;
}

static const lw_host_section *starts_of(const lw_holder *h, const lw_stmts *run,
                                        const lw_host_sections *handles, const lw_host_section *list)
{
    if (!is_sole_block(h, list) || lw_has_any(h->written, list->objects))
        return NULL;
    LW_EACH(starts, *handles)
        if (is_sole_block(h, starts) && starts->objects->items[0] != list->objects->items[0] &&
            starts->section.pointer->type->target->kind == LW_TYPE_INT &&
            starts->section.pointer->type->target->is_signed &&
            is_sized_by_rows(h->arena, list->section.count, starts->section.count) &&
            !is_written_by(h, run, starts->objects) && bounds_every_use(h, starts, list))
            return starts;
    return NULL;
}

bool lw_send_prefix(const lw_holder *h, const lw_stmts *run, const lw_host_sections *handles,
                    const lw_host_section *list, lw_pragma_lines *lines)
{
    lw_arena *arena = h->arena;
    const lw_host_section *starts = starts_of(h, run, handles, list);
    if (!starts)
        return false;
    const char *start = starts->section.name, *name = list->section.name;
    const lw_line_cause *why = lw_cause_at(
        arena, "data-region",
        lw_format(arena, "The loops read %s only below the largest value in %s, so the rest is not sent.",
                  name, start),
        NULL, run->items[0]->origin.range);
    const char *room = lw_sum_text(arena, list->section.count);
    lw_strings section = {0};
    LW_PUSH(arena, section, lw_format(arena, "%s[0:lw_used]", name));
    lw_add_comment(arena, lines, why);
    lw_add_line(arena, lines, why,
                "{\nlong lw_used = 0, lw_row;\nfor (lw_row = 0; lw_row < %s; lw_row++)\n"
                "    lw_used = %s[lw_row] > lw_used ? %s[lw_row] : lw_used;\n"
                "lw_used = lw_used < %s ? lw_used : %s;\n%s\n}",
                lw_sum_text(arena, starts->section.count), start, start, room, room,
                lw_update_directive(h->offload, false, &section, "lw_used > 0"));
    return true;
}
