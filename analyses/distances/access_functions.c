/* The model's addresses, which are in counters and bytes, put back into the user's indices and elements. */
#include "analyses/distances/coordinates.h"
#include "analyses/distances/relations.h"
#include "analyses/loops/entry.h"

#include "ir/print.h"
#include "ir/tree.h"

#include <stdlib.h>

typedef struct {
    lw_arena *arena;
    lw_nest *nest;
    GHashTable *variables; /* from a level to the term that stands for its coordinate */
} speller;

static const lw_term *variable_for(const speller *s, const lw_coordinate *coordinate)
{
    const lw_term *term = g_hash_table_lookup(s->variables, coordinate->level);
    if (!term) {
        /* The term joins the nest's table, and so must last as long. */
        lw_arena *arena = s->nest->arena;
        const lw_var *var = lw_make_var(arena, lw_strdup(arena, coordinate->name), &lw_type_long);
        term = lw_term_of(s->nest->terms, (lw_atom){.kind = LW_ATOM_VAR, .type = var->type, .key = var});
        g_hash_table_insert(s->variables, (void *)coordinate->level, (void *)term);
    }
    return term;
}

/* `term` with a coordinate in place of its level's counter. */
static const lw_term *by_coordinate(const speller *s, const lw_term *term, const lw_coordinate *coordinate)
{
    const lw_term *counter = coordinate->level->counter, *slope = NULL, *rest = NULL, *each = NULL,
                  *left = NULL;
    const lw_term *step = lw_term_constant(term->table, coordinate->step);
    const lw_term *start = lw_term_substitute(coordinate->value, counter, lw_term_constant(term->table, 0));
    const lw_term *moved = lw_term_sub(variable_for(s, coordinate), start);
    if (llabs(coordinate->step) == 1)
        return lw_term_substitute(term, counter, lw_term_mul(moved, step));
    if (lw_term_linear(term, lw_term_atom(counter), &slope, &rest)) {
        lw_term_divide(slope, step, &each, &left);
        if (lw_term_is(left, 0))
            return lw_term_add(rest, lw_term_mul(each, moved));
    }
    return lw_term_substitute(term, counter, lw_term_div(moved, step, &lw_type_long));
}

static const lw_term *by_coordinates(const speller *s, const lw_term *term, const lw_coordinates *all)
{
    for (size_t i = all->count; i-- > 0;)
        term = by_coordinate(s, term, &all->items[i]);
    return term;
}

static const char *stride_text(const speller *s, const lw_touch *touch, const lw_term *base,
                               const lw_term *offset, const lw_coordinate *coordinate)
{
    const lw_atom *index = lw_term_atom(variable_for(s, coordinate));
    const lw_term *slope = NULL, *rest = NULL, *elements = NULL, *left = NULL;
    if (!lw_is_computable(base) || !lw_term_linear(offset, index, &slope, &rest) ||
        !lw_is_computable(slope) || (!lw_is_computable(rest) && rest->depth >= coordinate->level->depth))
        return "?";
    if (lw_term_mentions(base, index))
        return "row";
    lw_term_divide(slope, lw_term_constant(slope->table, MAX(touch->type->size, 1)), &elements, &left);
    bool is_whole = lw_term_is(left, 0);
    const lw_expr *value = lw_entry_value(s->arena, is_whole ? elements : slope, &lw_type_long, NULL);
    return lw_format(s->arena, "%s%s", lw_expr_text(s->arena, value), is_whole ? "" : " bytes");
}

static lw_access_function function_of(const speller *s, const lw_touch *touch)
{
    lw_access_function function = {.place = touch->place};
    lw_coordinates all = lw_coordinates_of(s->arena, touch->level);
    const lw_term *base = touch->base ? by_coordinates(s, touch->base->term, &all) : NULL;
    const lw_term *offset = base ? by_coordinates(s, touch->offset, &all) : NULL;
    const lw_expr *place = base ? lw_entry_place(s->arena, lw_term_add(base, offset), touch->type) : NULL;
    if (place)
        function.function = lw_expr_text(s->arena, place);
    LW_EACH(coordinate, all) {
        LW_PUSH(s->arena, function.indices, coordinate->name);
        LW_PUSH(s->arena, function.strides, base ? stride_text(s, touch, base, offset, coordinate) : "?");
    }
    return function;
}

lw_access_functions lw_access_functions_of(lw_arena *arena, const lw_loop *loop)
{
    lw_access_functions functions = {0};
    speller s = {arena, lw_whole_model_of(loop), lw_pointer_map(arena)};
    if (!s.nest)
        return functions;
    GHashTable *positions = lw_string_map(arena); /* from 1 */
    LW_EACH(each, s.nest->touches) {
        const lw_touch *touch = *each;
        if (touch->before_loop || touch->is_private)
            continue;
        char *key = lw_format(arena, "%p %p %p %s", (void *)touch->level, (void *)touch->base,
                              (void *)touch->offset, lw_expr_text(arena, touch->place));
        size_t place = GPOINTER_TO_SIZE(g_hash_table_lookup(positions, key));
        if (!place || place > functions.count) {
            LW_PUSH(arena, functions, function_of(&s, touch));
            place = functions.count;
            g_hash_table_insert(positions, key, GSIZE_TO_POINTER(place));
        }
        lw_access_function *function = &functions.items[place - 1];
        function->is_written |= touch->is_write;
        function->is_read |= !touch->is_write;
    }
    return functions;
}
