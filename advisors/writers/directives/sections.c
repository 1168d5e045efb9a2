/* Array sections: the parts of memory that data clauses name. */
#include "advisors/writers/directives/offload.h"

#include "advisors/writers/directives/pointers.h"
#include "ir/print.h"
#include "ir/tree.h"

#include <string.h>

bool lw_is_member_pointer(const lw_expr *pointer)
{
    return pointer->kind == LW_EXPR_LOAD && lw_operand(pointer, 0)->kind == LW_EXPR_MEMBER;
}

bool lw_needs_alias(const lw_section *section)
{
    return section->is_located || lw_is_member_pointer(section->pointer);
}

bool lw_can_name_pointer(const lw_expr *pointer)
{
    if (pointer->kind != LW_EXPR_LOAD && pointer->kind != LW_EXPR_DECAY && pointer->kind != LW_EXPR_ADDRESS)
        return false;
    const lw_expr *place = lw_operand(pointer, 0);
    if (!lw_is_member_pointer(pointer))
        return place->kind == LW_EXPR_VAR;
    while (place->kind == LW_EXPR_MEMBER && !lw_operand(place, 0)->type->record->is_union)
        place = lw_operand(place, 0);
    return place->kind == LW_EXPR_VAR ||
           (place->kind == LW_EXPR_DEREF && lw_loaded_variable(lw_operand(place, 0)));
}

static lw_sum element_size(lw_arena *arena, const lw_expr *pointer)
{
    return lw_size_of_type(arena, pointer->type->target);
}

static lw_section start_section(lw_arena *arena, const lw_expr *pointer)
{
    const lw_expr *named = pointer->kind == LW_EXPR_ADDRESS ? lw_operand(pointer, 0) : pointer;
    return (lw_section){.pointer = pointer, .name = lw_expr_text(arena, named)};
}

/* ---- Whole allocations ---- */

lw_section lw_measured_section(lw_arena *arena, const lw_plan *plan, const lw_expr *pointer,
                               const lw_stmt *at)
{
    lw_section section = start_section(arena, pointer);
    const lw_type *element = pointer->type->target;
    bool has_size = (element->size > 0 && element->kind != LW_TYPE_VOID) || element->kind == LW_TYPE_ARRAY;
    if (has_size && lw_can_write_expr(pointer, at) && lw_can_measure(plan->whole, pointer) &&
        lw_is_usable(plan, pointer, at))
        section.kind = LW_WHOLE_MEASURED;
    return section;
}

/* The lengths of a variable-length array's rows are those that their variables had when it was declared. */
static bool has_steady_size(const lw_plan *plan, lw_sum size)
{
    LW_EACH(term, size)
        LW_EACH(atom, term->atoms)
            if (!lw_loaded_variable(*atom) || !lw_is_automatic(lw_operand(*atom, 0)->var) ||
                !lw_is_never_reassigned(plan->whole, lw_operand(*atom, 0)->var))
                return false;
    return size.count == 1;
}

lw_section lw_whole_section(lw_arena *arena, const lw_plan *plan, const lw_expr *pointer, const lw_stmt *at)
{
    lw_section section = start_section(arena, pointer);
    lw_sum size = element_size(arena, pointer);
    lw_extent extent;
    if (!lw_can_write_expr(pointer, at))
        return section;
    if (pointer->kind != LW_EXPR_LOAD) {
        const lw_var *var = lw_operand(pointer, 0)->var;
        /* Where an array is only declared, its type may have no length. */
        bool is_complete = var->type->kind != LW_TYPE_ARRAY || var->storage != LW_STORAGE_GLOBAL;
        section.count = lw_constant_sum(arena, var->type->kind == LW_TYPE_ARRAY ? var->type->length : 1);
        section.kind = is_complete             ? LW_WHOLE_VARIABLE
                       : var->type->length > 0 ? LW_WHOLE_COUNTED
                                               : LW_NO_SECTION;
        return section;
    }
    if (!has_steady_size(plan, size) || !lw_extent_of(arena, plan, pointer, at, &extent) ||
        !lw_divide_sum(arena, extent.bytes, size, &section.count))
        return lw_measured_section(arena, plan, pointer, at);
    if (lw_divide_sum(arena, extent.spelling, size, &extent.spelling))
        section.count_text = lw_sum_text(arena, extent.spelling);
    section.kind = lw_is_usable(plan, pointer, at) ? LW_WHOLE_COUNTED : LW_NO_SECTION;
    section.may_be_null = extent.may_be_null;
    return section;
}

/* ---- What a loop touches ---- */

static void add_positive(lw_arena *arena, lw_sums *positives, lw_sum sum)
{
    if (!lw_is_positive(arena, sum, positives))
        LW_PUSH(arena, *positives, sum);
}

/* Bounds often have the form `m > 0 ? high : low`, for an inner loop that may not run. */
const lw_expr *lw_strip_emptiness(lw_arena *arena, const lw_expr *high, lw_sum low, lw_sums *positives)
{
    while (high->kind == LW_EXPR_CONDITIONAL &&
           lw_same_sum(arena, lw_sum_of(arena, lw_operand(high, 2)), low)) {
        lw_exprs tests = {0};
        LW_PUSH(arena, tests, lw_operand(high, 0));
        for (size_t i = 0; i < tests.count; i++)
            if (tests.items[i]->op == LW_OP_AND) {
                LW_PUSH(arena, tests, lw_operand(tests.items[i], 0));
                LW_PUSH(arena, tests, lw_operand(tests.items[i], 1));
            } else if (tests.items[i]->op != LW_OP_GT || !lw_operand(tests.items[i], 0)->type->is_signed) {
                return high;
            }
        LW_EACH(test, tests)
            if ((*test)->op == LW_OP_GT)
                add_positive(arena, positives,
                             lw_add_sums(arena, lw_sum_of(arena, lw_operand(*test, 0)), -1,
                                         lw_sum_of(arena, lw_operand(*test, 1))));
        high = lw_operand(high, 1);
    }
    return high;
}

lw_section lw_exact_section(lw_arena *arena, const lw_loop *loop, const lw_array *array)
{
    const lw_expr *pointer = lw_skip_casts(array->base);
    lw_section section = start_section(arena, pointer);
    lw_sum size = element_size(arena, pointer), end;
    if (!array->low || !array->bounds_are_reached || pointer->kind == LW_EXPR_ADDRESS || size.count != 1)
        return section;
    lw_sum low = lw_sum_of(arena, array->low), one = lw_constant_sum(arena, 1);
    add_positive(arena, &section.positives, lw_sum_of(arena, loop->trips));
    lw_sum high = lw_sum_of(arena, lw_strip_emptiness(arena, array->high, low, &section.positives));
    add_positive(arena, &section.positives, lw_add_sums(arena, high, -1, low));

    section.is_rounded =
        !lw_divide_sum(arena, low, size, &section.first) || !lw_divide_sum(arena, high, size, &end);
    if (section.is_rounded) {
        /* C's division rounds a negative number up. */
        if (!lw_is_positive(arena, lw_add_sums(arena, low, 1, one), &section.positives))
            return section;
        section.first = lw_round_quotient(arena, low, size, false);
        end = lw_round_quotient(arena, high, size, true);
    }
    section.count = lw_add_sums(arena, end, -1, section.first);
    bool can_write = lw_can_write_expr(pointer, loop->stmt) && lw_can_write_sum(section.first, loop->stmt) &&
                     lw_can_write_sum(section.count, loop->stmt);
    LW_EACH(positive, section.positives)
        can_write &= lw_can_write_sum(*positive, loop->stmt);
    section.kind = can_write ? LW_EXACT : LW_NO_SECTION;
    return section;
}

/* ---- Text ---- */

static const char *count_text(lw_arena *arena, const lw_section *section)
{
    if (section->kind == LW_WHOLE_MEASURED)
        return lw_format(arena, "LW_LENGTH(%s)", section->name);
    const char *count = section->count_text ? section->count_text : lw_sum_text(arena, section->count);
    /* clang 19 crashes on `?:` in the section of a data region. */
    return section->may_be_null
               ? lw_format(arena, strchr(count, ' ') ? "!!%s * (%s)" : "!!%s * %s", section->name, count)
               : count;
}

const char *lw_section_text(lw_arena *arena, const lw_section *section)
{
    if (section->kind == LW_WHOLE_VARIABLE)
        return section->name;
    if (section->is_located)
        return lw_format(arena, "%s[LW_FIRST(%s):LW_COUNT(%s)]", section->name, section->name, section->name);
    return lw_format(arena, "%s[%s:%s]", section->name, lw_sum_text(arena, section->first),
                     count_text(arena, section));
}

static const char *edge_text(lw_arena *arena, const lw_section *section, bool is_end, bool as_bytes)
{
    const char *name = section->name, *offset = lw_sum_text(arena, section->first), *text;
    if (section->is_located)
        offset = lw_format(arena, is_end ? "LW_END(%s)" : "LW_FIRST(%s)", name);
    else if (is_end)
        offset = section->kind == LW_EXACT
                     ? lw_sum_text(arena, lw_add_sums(arena, section->first, 1, section->count))
                     : count_text(arena, section);
    if (section->kind == LW_WHOLE_VARIABLE)
        return lw_format(arena, is_end ? "(char *)(&%s + 1)" : "(char *)&%s", name);
    text = g_str_equal(offset, "0") ? name : lw_format(arena, "&%s[%s]", name, offset);
    return as_bytes ? lw_format(arena, "(char *)%s", text) : text;
}

const char *lw_apart_text(lw_arena *arena, const lw_section *a, const lw_section *b)
{
    bool as_bytes = !lw_same_type(a->pointer->type->target, b->pointer->type->target) ||
                    a->kind == LW_WHOLE_VARIABLE || b->kind == LW_WHOLE_VARIABLE;
    const char *a_start = edge_text(arena, a, false, as_bytes), *a_end = edge_text(arena, a, true, as_bytes);
    const char *b_start = edge_text(arena, b, false, as_bytes), *b_end = edge_text(arena, b, true, as_bytes);
    return lw_format(arena, "%s <= %s || %s <= %s", a_end, b_start, b_end, a_start);
}
