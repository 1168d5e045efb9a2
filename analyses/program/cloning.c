/* Chooses the functions that the points-to analysis reads afresh at each call: those that hand out new
 * memory, so that two calls of `new_matrix` give different objects, and small ones that pass pointers along,
 * so that `swap(&a, &b)` does not mix its callers' arrays. */
#include "analyses/program/facts.h"

enum {
    LARGEST_CLONE = 8192,  /* in expressions, with the clones within it */
    LARGEST_HELPER = 128,  /* that allocates nothing */
    SPARE_EXPRS = 100000,  /* all clones together may have this many, and half as many as the program */
    DEEPEST_WRAPPING = 32, /* calls */
};

typedef struct {
    bool is_seen, is_open, is_in_cycle, allocates;
    size_t size; /* with the clones within it */
} candidate;

typedef struct {
    lw_program_facts *facts;
    candidate *candidates;
    size_t largest;
} choice;

static bool hands_out_pointers(const lw_function *function, bool stores_pointers)
{
    if (lw_holds_pointers(function->type->target))
        return true;
    LW_EACH(parameter, function->parameters) {
        const lw_type *type = (*parameter)->type;
        if (stores_pointers && type->kind == LW_TYPE_POINTER &&
            (type->target->kind == LW_TYPE_VOID || lw_holds_pointers(type->target)))
            return true;
    }
    return false;
}

static bool is_allocator(const lw_function *function)
{
    lw_pointer_use use = lw_pointer_use_of(function);
    return use == LW_USE_ALLOCATE || use == LW_USE_REALLOCATE || use == LW_USE_ALLOCATE_INTO;
}

static void consider(choice *c, const lw_function *function, int depth)
{
    lw_function_facts *known = lw_facts_on(c->facts, function);
    candidate *self = &c->candidates[function->id];
    self->is_in_cycle |= self->is_open;
    if (self->is_seen)
        return;
    *self = (candidate){.is_seen = true, .allocates = is_allocator(function), .size = known->size};
    known->is_cloned = false;
    if (!function->body || depth > DEEPEST_WRAPPING)
        return;
    self->is_open = true;
    LW_EACH(call, known->calls) {
        const lw_function *callee = lw_direct_callee((*call)->site.call);
        if (!callee)
            continue;
        consider(c, callee, depth + 1);
        bool is_cloned = lw_facts_on(c->facts, callee)->is_cloned;
        self->size += is_cloned ? c->candidates[callee->id].size : 0;
        self->allocates |= (is_cloned || !callee->body) && c->candidates[callee->id].allocates;
    }
    self->is_open = false;
    known->is_cloned = !self->is_in_cycle && !function->error &&
                       self->size <= (self->allocates ? c->largest : MIN(c->largest, LARGEST_HELPER)) &&
                       hands_out_pointers(function, known->stores_pointers || self->allocates);
}

/* Returns how many expressions the clones add. */
static size_t choose(lw_program_facts *facts, size_t largest)
{
    g_autofree candidate *candidates = g_new0(candidate, facts->program->functions.count + 1);
    choice c = {facts, candidates, largest};
    size_t added = 0;
    LW_EACH(function, facts->program->functions) {
        consider(&c, *function, 0);
        if (!lw_facts_on(facts, *function)->is_cloned)
            added += candidates[(*function)->id].size - lw_facts_on(facts, *function)->size;
    }
    return added;
}

void lw_choose_clones(lw_program_facts *facts)
{
    size_t largest = LARGEST_CLONE;
    while (choose(facts, largest) > SPARE_EXPRS + facts->program->expr_count / 2)
        largest /= 2;
}
