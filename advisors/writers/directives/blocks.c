/* Arrays that start inside their blocks, as those with a margin before them do. Where nothing else gives such
 * an array a length, the port notes the blocks as they are allocated, and files/lw_blocks.h looks the pointer
 * up. */
#include "advisors/writers/directives/offload.h"
#include "advisors/writers/directives/pointers.h"
#include "ir/tree.h"

enum { DEEPEST_CALL = 8 };

/* The list is searched at each launch and never shrinks, so it must stay short. */
static bool is_outside_loops(lw_program_facts *facts, const lw_stmt *stmt, int depth)
{
    const lw_function *function = stmt->function;
    bool open = false;
    for (; stmt; stmt = stmt->parent)
        if (lw_is_loop(stmt))
            return false;
    if (depth > DEEPEST_CALL || lw_first_label(function))
        return false;
    LW_EACH(site, *lw_callers(facts, function, &open))
        if (!site->stmt || !is_outside_loops(facts, site->stmt, depth + 1))
            return false;
    return !open || !function->address_taken;
}

/* The call of the C library that returns the object's blocks, within any wrappers; null if there is none. */
static const lw_call_site *allocation_of(const lw_plan *plan, const lw_object *object)
{
    bool open = false;
    LW_EACH(function, plan->program->functions)
        if (object->kind == LW_OBJECT_HEAP && !(*function)->body &&
            g_str_equal((*function)->name, object->allocator))
            LW_EACH(site, *lw_callers(plan->whole, *function, &open))
                if (site->call->type->kind == LW_TYPE_POINTER &&
                    lw_objects_may_include(lw_points_to(plan->whole, site->call), object))
                    return site;
    return NULL;
}

static bool can_note(const lw_plan *plan, const lw_object *object)
{
    const lw_call_site *site = allocation_of(plan, object);
    return site && site->stmt && site->call->origin.exact &&
           site->call->origin.range.file == site->stmt->function->unit->file &&
           lw_can_measure(plan->whole, site->call) && is_outside_loops(plan->whole, site->stmt, 0);
}

lw_section lw_located_section(lw_arena *arena, const lw_plan *plan, const lw_expr *pointer, const lw_stmt *at)
{
    lw_section section = {.pointer = pointer, .name = lw_entry_text(arena, pointer)};
    const lw_type *element = pointer->type->target;
    const lw_objects *objects = lw_points_to(plan->whole, pointer);
    if (pointer->kind != LW_EXPR_LOAD || element->size <= 0 || element->kind == LW_TYPE_VOID ||
        !objects->count || !lw_can_write_expr(pointer, at) || lw_may_point_before(plan->whole, pointer))
        return section;
    LW_EACH(object, *objects)
        if (!can_note(plan, *object))
            return section;
    section.is_located = lw_is_usable(plan, pointer, at);
    section.kind = section.is_located ? LW_WHOLE_MEASURED : LW_NO_SECTION;
    return section;
}

void lw_note_blocks(lw_offload *offload, const lw_section *section, const lw_stmt *at)
{
    g_hash_table_add(offload->block_files, (void *)at->origin.range.file);
    LW_EACH(object, *lw_points_to(offload->plan->whole, section->pointer)) {
        const lw_range *call = &allocation_of(offload->plan, *object)->call->origin.range;
        if (!g_hash_table_add(offload->marked, lw_format(offload->arena, "%p %u noted",
                                                         (const void *)call->file, call->begin)))
            continue;
        const lw_line_cause *why = lw_cause_at(
            offload->arena, "data-region",
            "An array starts inside this block, so its data clauses must look the block up.", NULL, *call);
        g_hash_table_add(offload->block_files, (void *)call->file);
        lw_edit_source(offload->sources, call->file,
                       (lw_edit){call->begin, call->begin, "LW_NOTED(", INT_MAX}, why);
        lw_edit_source(offload->sources, call->file, (lw_edit){call->end, call->end, ")", INT_MIN}, why);
    }
}
