/* Variables that are put back after use, not set before it: `sum = 0; for (...) { ...; y[i] = sum; sum = 0;
 * }`. Every iteration starts with the same number, so nothing is carried. */
#include "analyses/loops/walk.h"

#include <math.h>

typedef struct {
    const lw_nest *nest;     /* whose context may know the variables; or null */
    const lw_term *incoming; /* stands for the number too */
    const lw_term *literal;  /* the first that was met */
    double number;
} search;

/* Only conversions that round nothing are followed. */
static bool read_number(const lw_term *term, double *number)
{
    const lw_atom *atom = lw_term_as(term, LW_ATOM_APPLY);
    *number = (double)term->constant;
    if (term->count == 0)
        return fabs(*number) < 1 << 24;
    if (!atom || atom->type->kind != LW_TYPE_FLOAT)
        return false;
    if (atom->source->kind == LW_EXPR_CAST)
        return read_number(atom->operands[0], number) && *number == (float)*number;
    if (atom->source->kind != LW_EXPR_FLOAT || atom->type->size > (int64_t)sizeof(double))
        return false;
    *number = atom->source->real;
    return !signbit(*number);
}

static bool is_the_number(search *s, const lw_term *term)
{
    const lw_atom *choice = lw_term_as(term, LW_ATOM_SELECT), *variable = lw_term_as(term, LW_ATOM_VAR);
    double number = 0;
    if (term == s->incoming)
        return true;
    if (choice)
        return is_the_number(s, choice->operands[1]) && is_the_number(s, choice->operands[2]);
    if (variable && s->nest && term->table == s->nest->terms) {
        const lw_term *known = lw_context_value(s->nest, variable->key);
        return known && is_the_number(s, known);
    }
    if (!read_number(term, &number) || (s->literal && number != s->number))
        return false;
    s->literal = s->literal ? s->literal : term;
    s->number = number;
    return true;
}

const lw_term *lw_reset_value(const lw_term *outgoing, const lw_term *incoming)
{
    search s = {.incoming = incoming};
    return is_the_number(&s, outgoing) ? s.literal : NULL;
}

bool lw_starts_as(const lw_nest *nest, const lw_term *start, const lw_term *reset)
{
    search s = {.nest = nest && nest->stmt == nest->original ? nest : NULL};
    return is_the_number(&s, reset) && is_the_number(&s, start);
}
