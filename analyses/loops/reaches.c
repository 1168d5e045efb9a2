/* The walk that judges a loop, run on a whole call. It follows functions whatever their side effects, and
 * takes nothing in memory as fixed. */
#include "analyses/loops/reaches.h"

#include "analyses/loops/solver.h"
#include "analyses/loops/walk.h"
#include "ir/print.h"
#include "ir/tree.h"

typedef struct {
    lw_nest *nest;
    const lw_function *wrapper;
    lw_reaches found;
} survey;

static bool is_beyond_caller(const lw_atom *atom, const void *wrapper)
{
    const lw_var *var = atom->key;
    if (atom->kind == LW_ATOM_VAR)
        return var->storage != LW_STORAGE_PARAMETER || var->function != wrapper ||
               var->type->kind == LW_TYPE_FLOAT;
    return atom->kind < LW_ATOM_DIV || atom->type->kind == LW_TYPE_FLOAT;
}

static bool caller_knows(const survey *s, const lw_term *term)
{
    return term && !lw_term_find(term, is_beyond_caller, s->wrapper);
}

/* The conjuncts that the arguments decide. */
static const lw_term *known_part(const survey *s, const lw_term *condition)
{
    const lw_atom *both = lw_term_as(condition, LW_ATOM_AND);
    if (both)
        return lw_term_and(known_part(s, both->operands[0]), known_part(s, both->operands[1]));
    if (caller_knows(s, condition))
        return condition;
    return lw_term_constant(condition->table, 1);
}

/* The same, and what the arguments must be for a comparison of counters to hold in some iteration. */
static const lw_term *may_hold(const survey *s, const lw_term *condition, const lw_level *level)
{
    const lw_atom *both = lw_term_as(condition, LW_ATOM_AND),
                  *sign = lw_term_as(condition, LW_ATOM_NONNEGATIVE);
    if (both)
        return lw_term_and(may_hold(s, both->operands[0], level), may_hold(s, both->operands[1], level));
    const lw_term *most = sign ? lw_term_bound(sign->operands[0], true, 0, level) : NULL;
    return known_part(s, most ? lw_term_at_least(most, lw_term_constant(most->table, 0)) : condition);
}

static lw_term_list conditions_of(const survey *s, const lw_touch *touch)
{
    lw_term_list all = {0};
    for (const lw_path *path = touch->path; path; path = path->older)
        LW_PUSH(s->nest->arena, all, path->condition);
    for (const lw_level *level = touch->level; level; level = level->parent)
        if (level->trips)
            LW_PUSH(s->nest->arena, all, lw_term_less(lw_term_constant(s->nest->terms, 0), level->trips));
    return all;
}

/* A touch, with all that holds when it happens. */
typedef struct {
    const lw_touch *touch;
    lw_term_list conditions;
    const lw_term *fits; /* what `tame` has taken for granted; null if that cannot be tested */
} occasion;

static const lw_term *end_of(const occasion *o, const lw_term *term, bool is_high)
{
    const lw_term *cut = term;
    LW_EACH(condition, o->conditions)
        cut = lw_term_within(cut, is_high, *condition, o->touch->level);
    return lw_term_bound_as_cut(term, cut, is_high, o->touch->level);
}

static void require_within(occasion *o, const lw_term *value, double limit, bool is_high)
{
    const double huge = 0x1p60;
    const lw_term *end = end_of(o, value, is_high),
                  *edge = lw_term_constant(value->table, (int64_t)CLAMP(limit, -huge, huge));
    o->fits = end && o->fits
                  ? lw_term_and(o->fits, lw_term_at_least(is_high ? edge : end, is_high ? end : edge))
                  : NULL;
}

/* A conversion may give any value of its type, and a remainder may be negative. Those bounds are true, but
 * would refuse every array, so the arguments are asked to rule them out. */
static const lw_term *tame(const lw_atom *atom, void *data)
{
    if ((atom->kind != LW_ATOM_WRAP && atom->kind != LW_ATOM_MOD) || atom->term->depth == 0)
        return NULL;
    const lw_term *value = lw_term_rewrite(atom->operands[0], tame, data);
    if (atom->kind == LW_ATOM_MOD) {
        require_within(data, value, 0, false);
        return lw_term_max(lw_term_mod(value, atom->operands[1], atom->type),
                           lw_term_constant(value->table, 0));
    }
    double least = 0, most = 0;
    lw_type_range(atom->type, &least, &most);
    require_within(data, value, least, false);
    require_within(data, value, most, true);
    return value;
}

static void add(survey *s, lw_reach reach)
{
    LW_EACH(old, s->found.reaches)
        if (old->pointer == reach.pointer && old->condition == reach.condition && old->low == reach.low &&
            old->high == reach.high)
            return;
    LW_PUSH(s->nest->arena, s->found.reaches, reach);
}

/* As two buffers that are swapped in each step are, or the rows of a table that are whole arguments. */
static bool starts_at_an_argument(const survey *s, const lw_atom *base)
{
    const lw_expr *place = base && base->kind == LW_ATOM_UNKNOWN ? base->source : NULL;
    return place && lw_is_place(place) && place->type->kind == LW_TYPE_POINTER &&
           lw_points_to_start(s->nest->facts->whole, lw_make_load(s->nest->facts->arena, place));
}

static bool is_read_from_memory(const lw_atom *atom, G_GNUC_UNUSED const void *data)
{
    return atom->kind == LW_ATOM_UNKNOWN && atom->operands[0];
}

static bool is_unknown(const lw_atom *atom, G_GNUC_UNUSED const void *data)
{
    return atom->kind == LW_ATOM_UNKNOWN || atom->kind == LW_ATOM_APPLY;
}

static void add_touch(survey *s, const lw_touch *touch, const lw_var *pointer, bool is_exact)
{
    lw_arena *arena = s->nest->arena;
    const lw_term *always = lw_term_constant(s->nest->terms, 1), *happens = always;
    occasion o = {touch, conditions_of(s, touch), always};
    LW_EACH(condition, o.conditions)
        happens = lw_term_and(happens, may_hold(s, *condition, touch->level));
    const lw_term *offset = lw_term_rewrite(touch->offset, tame, &o);
    lw_reach bounded = {pointer, o.fits ? lw_term_and(known_part(s, happens), o.fits) : NULL,
                        end_of(&o, offset, false), end_of(&o, lw_term_plus(offset, touch->type->size), true),
                        .at = touch->place->origin.range};
    lw_reach open = {pointer, known_part(s, happens), .at = bounded.at};
    const char *text = lw_expr_text(arena, touch->place);
    if (!is_exact && !starts_at_an_argument(s, touch->base)) {
        open.doubt = lw_format(arena, "its pointer cannot be followed into %s", text);
    } else if (lw_term_find(offset, is_read_from_memory, NULL)) {
        open.doubt = lw_format(arena, "the data decide where %s is", text);
    } else if (touch->type->size < 0 || lw_term_find(offset, is_unknown, NULL) ||
               !caller_knows(s, bounded.condition) || !caller_knows(s, bounded.low) ||
               !caller_knows(s, bounded.high)) {
        open.doubt = lw_format(arena, "the integer arguments alone do not bound %s", text);
    } else {
        add(s, bounded);
        open.condition = known_part(s, lw_term_and(open.condition, lw_term_not(o.fits)));
        open.doubt = lw_format(arena, "the subscript of %s may wrap round or be negative", text);
    }
    if (!lw_term_is(open.condition, 0))
        add(s, open);
}

static void add_pointer(survey *s, const lw_var *pointer, const lw_object *object)
{
    const lw_nest *nest = s->nest;
    const lw_term *always = lw_term_constant(nest->terms, 1);
    if (nest->obstacle.id) {
        add(s, (lw_reach){pointer, always, .at = nest->obstacle.at,
                          .doubt = "the function has code whose effect on its variables cannot be followed"});
        return;
    }
    if (object->escapes)
        add(s, (lw_reach){pointer, always, .doubt = "code that loopwright cannot see may use it"});
    LW_EACH(each, nest->touches) {
        const lw_touch *touch = *each;
        const lw_atom *base = touch->base;
        bool is_argument = base && base->kind == LW_ATOM_VAR && !is_beyond_caller(base, s->wrapper);
        if (touch->is_private || (base && base->kind == LW_ATOM_ADDRESS))
            continue;
        if (is_argument ? base->key == pointer : lw_objects_may_include(touch->objects, object))
            add_touch(s, touch, pointer, is_argument);
    }
}

lw_reaches lw_find_reaches(lw_arena *arena, const lw_loop_facts *facts, const lw_function *wrapper,
                           const lw_object *const *objects)
{
    const lw_stmt *once = wrapper->body->children.items[0];
    lw_nest *nest = LW_NEW(arena, lw_nest);
    /* The walk adds to the facts' caches, and changes no fact. */
    *nest = (lw_nest){(lw_loop_facts *)facts, arena, once, once, .clobbered = lw_pointer_map(arena),
                      .only_measures = true};
    lw_solver_renew(facts->solver);
    lw_walk_nest(nest);
    survey s = {nest, wrapper, {.premise = lw_term_constant(nest->terms, 1)}};
    LW_EACH(need, nest->assumptions)
        if (need->condition && caller_knows(&s, need->condition))
            s.found.premise = lw_term_and(s.found.premise, need->condition);
        else
            nest->obstacle = (lw_reason){.id = need->reason, .at = need->cause->origin.range};
    if (!caller_knows(&s, s.found.premise))
        s.found.premise = lw_term_constant(nest->terms, 0);
    for (size_t i = 0; i < wrapper->parameters.count; i++)
        if (objects[i])
            add_pointer(&s, wrapper->parameters.items[i], objects[i]);
    return s.found;
}
