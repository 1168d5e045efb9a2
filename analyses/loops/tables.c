/* Subscripts that come from a small table, as in f[x + cx[q]][q]. The same slot gives the same value, and a
 * table that nothing writes holds only what its initialiser does. */
#include "analyses/loops/dependence.h"

#include "ir/tree.h"

#include <inttypes.h>

enum { MOST_LOADS = 8 };

static const lw_memory *table_of(const lw_nest *nest, const lw_term *value)
{
    const lw_atom *load = value->table == nest->terms ? lw_term_as(value, LW_ATOM_LOAD) : NULL;
    if (!load || load->type->kind != LW_TYPE_INT || load->depth == 0 || lw_moves_with_root(value))
        return NULL;
    return g_hash_table_lookup(nest->memory_of, lw_term_base(load->operands[0]));
}

/* Widens the range, which takes in zero, to the values that a variable holds if it is a constant table. */
static bool take_in_values(lw_program_facts *whole, const lw_var *var, const lw_type *type, int64_t *range)
{
    const lw_type *element = var->type;
    while (element->kind == LW_TYPE_ARRAY)
        element = element->target;
    if (!lw_same_type(element, type) || !var->init || var->init->kind != LW_EXPR_INIT ||
        lw_may_be_written(whole, var))
        return false;
    LW_EACH(entry, var->init->operands) {
        int64_t value = 0;
        if (!lw_same_type((*entry)->type, type) || !lw_constant_value(whole, *entry, &value) ||
            value > INT32_MAX || value < (type->is_signed ? INT32_MIN : 0))
            return false;
        range[0] = MIN(range[0], value);
        range[1] = MAX(range[1], value);
    }
    return true;
}

static const char *range_text(const lw_nest *nest, lw_problem *p, const lw_variable *load)
{
    const lw_objects *objects = table_of(nest, load->term)->array.objects;
    int64_t range[2] = {0};
    bool is_known = objects->count > 0;
    LW_EACH(object, *objects)
        is_known = is_known && (*object)->kind == LW_OBJECT_VAR &&
                   take_in_values(nest->facts->whole, (*object)->var, lw_term_atom(load->term)->type, range);
    return is_known
               ? lw_format(p->arena, " and %" PRId64 " <= %s <= %" PRId64, range[0], load->name, range[1])
               : "";
}

static const char *alike_text(lw_problem *p, const lw_variable *a, const lw_variable *b)
{
    const lw_atom *x = lw_term_atom(a->term), *y = lw_term_atom(b->term),
                  *base = lw_term_base(x->operands[0]);
    if (a->side == b->side || base != lw_term_base(y->operands[0]) || base->depth > 0 ||
        !lw_same_type(x->type, y->type))
        return "";
    const char *first = lw_value_text(p, lw_slot_of(x), a->side);
    return lw_format(p->arena, " and (0 != %s - %s or %s = %s)", first,
                     lw_value_text(p, lw_slot_of(y), b->side), a->name, b->name);
}

const char *lw_tables_text(const lw_nest *nest, lw_problem *p)
{
    LW_VEC(lw_variable) loads = {0};
    LW_EACH(variable, p->variables)
        if (loads.count < MOST_LOADS && table_of(nest, variable->term))
            LW_PUSH(p->arena, loads, *variable);
    const char *text = "";
    LW_EACH(a, loads) {
        text = lw_format(p->arena, "%s%s", text, range_text(nest, p, a));
        for (const lw_variable *b = loads.items; b < a; b++)
            text = lw_format(p->arena, "%s%s", text, alike_text(p, a, b));
    }
    return text;
}
