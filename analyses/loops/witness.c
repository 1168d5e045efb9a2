/* A dependence in words: two iterations, the element that they share, and the sizes for which they do. */
#include "analyses/loops/dependence.h"

#include "analyses/loops/entry.h"
#include "analyses/loops/reasons.h"
#include "ir/print.h"
#include "ir/tree.h"

#include <inttypes.h>
#include <string.h>

typedef struct {
    lw_arena *arena;
    lw_problem *problem;
    const lw_touch *touch;
    lw_side side;
    const lw_level *axis; /* the inner loop on which the two differ, if the question is about one */
} sighting;

const char *lw_iteration_text(const lw_nest *nest, int64_t counter)
{
    lw_arena *arena = nest->arena;
    const lw_level *root = nest->root;
    const lw_expr *value = NULL;
    if (root && root->index && lw_is_scalar(root->index->type)) {
        const lw_term *term =
            lw_term_substitute(root->index_value, root->counter, lw_term_constant(nest->terms, counter));
        term = lw_term_resolve(term)->count == 0 ? lw_term_resolve(term) : term;
        const lw_atom *own =
            lw_term_as(lw_term_substitute(root->index_value, root->counter, lw_term_constant(nest->terms, 0)),
                       LW_ATOM_VAR);
        if (term->count == 0 || !own || own->key != root->index)
            value = lw_entry_value(arena, term, lw_term_base(term) ? root->index->type : &lw_type_long, NULL);
    }
    return value ? lw_format(arena, "%s = %s", root->index->name, lw_expr_text(arena, value))
                 : lw_format(arena, "iteration %" PRId64, counter + 1);
}

static void name_atoms(lw_problem *p, const lw_term *term, lw_side side)
{
    LW_EACH(monomial, *term)
        for (int i = 0; i < monomial->degree; i++)
            lw_value_text(p, monomial->atoms[i]->term, side);
}

static const lw_term *subscript_at(const lw_touch *touch, const lw_expr *node)
{
    for (const lw_subscript *subscript = touch->subscripts; subscript; subscript = subscript->outer)
        if (subscript->node == node)
            return subscript->index;
    return NULL;
}

/* The place with the sampled numbers for its subscripts, as far as they are known. */
static const lw_expr *with_numbers(const sighting *s, const lw_expr *place)
{
    if (place->kind != LW_EXPR_INDEX && place->kind != LW_EXPR_MEMBER && place->kind != LW_EXPR_DECAY)
        return place;
    lw_expr *copy = LW_NEW(s->arena, lw_expr);
    *copy = *place;
    copy->operands = (lw_exprs){0};
    LW_PUSH(s->arena, copy->operands, with_numbers(s, place->operands.items[0]));
    if (place->kind != LW_EXPR_INDEX)
        return copy;
    const lw_term *index = subscript_at(s->touch, place);
    int64_t value = 0;
    bool is_known = index && lw_problem_sampled(s->problem, index, s->side, &value);
    LW_PUSH(s->arena, copy->operands, is_known ? lw_make_long(s->arena, value) : place->operands.items[1]);
    return copy;
}

/* Whether the place, with numbers for its subscripts, means the same in the loop's function in every
 * iteration. */
static bool names_its_element(const lw_touch *touch)
{
    const lw_subscript *first = touch->subscripts;
    while (first && first->outer)
        first = first->outer;
    return !touch->in_callee &&
           (touch->memory->has_rows || (first ? first->array : touch->offset)->depth == 0);
}

static bool is_moved(const lw_nest *nest, const lw_atom *base)
{
    LW_EACH(usage, nest->usages)
        if (base->kind == LW_ATOM_VAR && (*usage)->var == base->key)
            return (*usage)->writes.count > 0;
    return false;
}

/* A walking pointer, or a callee's, says nothing of the element, which is then counted from the array's base.
 */
static const char *element_of(const lw_nest *nest, const sighting *earlier, const sighting *later)
{
    bool is_plainer =
        names_its_element(earlier->touch) && (earlier->touch->subscripts || !names_its_element(later->touch));
    const sighting *s = is_plainer ? earlier : later;
    const lw_touch *touch = s->touch;
    int64_t offset = 0;
    if (names_its_element(touch))
        return lw_expr_text(s->arena, with_numbers(s, touch->place));
    const lw_expr *place = NULL;
    if (touch->base && lw_problem_sampled(s->problem, touch->offset, s->side, &offset))
        place = lw_entry_place(s->arena, lw_term_plus(touch->base->term, offset), touch->type);
    if (!place)
        return lw_format(s->arena, "an element of %s", touch->memory->array.name);
    return lw_format(s->arena, is_moved(nest, touch->base) ? "the original %s" : "%s",
                     lw_expr_text(s->arena, place));
}

static const char *root_iteration_of(const lw_nest *nest, const sighting *s)
{
    int64_t value = 0;
    const lw_level *root = nest->root;
    if (root->index && lw_is_integer(root->index->type) &&
        lw_problem_sampled(s->problem, root->index_value, s->side, &value))
        return lw_format(s->arena, "%s = %" PRId64, root->index->name, value);
    lw_problem_sampled(s->problem, root->counter, s->side, &value);
    return lw_iteration_text(nest, value);
}

static const char *iteration_of(const lw_nest *nest, const sighting *s)
{
    const char *outer = root_iteration_of(nest, s);
    int64_t value = 0;
    if (!s->axis || !lw_problem_sampled(s->problem, s->axis->index_value, s->side, &value))
        return outer;
    return lw_format(s->arena, "%s, %s = %" PRId64, outer, s->axis->index->name, value);
}

static const lw_level *named_axis(const lw_nest *nest, const lw_level *level)
{
    return level && level != nest->root && level->index && lw_is_integer(level->index->type) ? level : NULL;
}

static const char *sizes_text(const lw_nest *nest, const lw_problem *p)
{
    lw_arena *arena = nest->arena;
    const char *text = NULL;
    LW_EACH(variable, p->variables) {
        const lw_atom *atom = lw_term_atom(variable->term);
        if (!atom || variable->term->table != nest->terms || !lw_is_integer(atom->type) ||
            (atom->kind != LW_ATOM_VAR && atom->kind != LW_ATOM_LOAD) || !lw_is_computable(atom->term))
            continue;
        const char *name = lw_expr_text(arena, lw_entry_value(arena, atom->term, atom->type, NULL));
        text =
            lw_format(arena, "%s%s%s = %" PRId64, text ? text : "", text ? ", " : "", name, variable->sample);
    }
    return text;
}

static const char *as_iteration(lw_arena *arena, const char *text)
{
    return g_str_has_prefix(text, "iteration ") ? text : lw_format(arena, "iteration %s", text);
}

static const char *spelt_as(lw_arena *arena, const lw_expr *place, const char *element)
{
    const char *text = lw_expr_text(arena, place);
    return strcmp(text, element) == 0 ? "" : lw_format(arena, " as %s", text);
}

static lw_reason word(const lw_nest *nest, const sighting *earlier, const sighting *later)
{
    lw_arena *arena = earlier->arena;
    lw_witness *witness = LW_NEW(arena, lw_witness);
    *witness = (lw_witness){
        .first_iteration = iteration_of(nest, earlier),
        .second_iteration = iteration_of(nest, later),
        .element = element_of(nest, earlier, later),
        .given = sizes_text(nest, earlier->problem),
        .first = earlier->touch->place,
        .second = later->touch->place,
        .first_writes = earlier->touch->is_write,
        .second_writes = later->touch->is_write,
    };
    const char *id = LW_REASON_OUTPUT_DEPENDENCE, *verb = "writes it again";
    if (!witness->second_writes) {
        id = LW_REASON_FLOW_DEPENDENCE;
        verb = "then reads it";
    } else if (!witness->first_writes) {
        id = LW_REASON_ANTI_DEPENDENCE;
        verb = "then overwrites it";
    }
    char *message = lw_format(
        arena, "%s %s %s%s, and %s %s%s.", as_iteration(arena, witness->first_iteration),
        witness->first_writes ? "writes" : "reads", witness->element,
        spelt_as(arena, witness->first, witness->element), as_iteration(arena, witness->second_iteration),
        verb, spelt_as(arena, witness->second, witness->element));
    message[0] = 'I';
    return (lw_reason){id, later->touch->place->origin.range, message, witness};
}

/* The outermost loop around both in which the sampled iterations differ decides, and else the text does. */
static bool second_comes_first(const lw_pair *pair, lw_problem *p)
{
    bool is_so = pair->first->order > pair->second->order;
    for (const lw_level *level = pair->first->level; level; level = level->parent) {
        int64_t first = 0, second = 0;
        if (lw_level_contains(level, pair->second->level) &&
            lw_problem_sampled(p, level->counter, LW_FIRST, &first) &&
            lw_problem_sampled(p, level->counter, LW_SECOND, &second) && first != second)
            is_so = first > second;
    }
    return is_so;
}

bool lw_find_witness(const lw_pair *pair, lw_problem *p, const char *formula, lw_reason *reason)
{
    const lw_nest *nest = pair->nest;
    lw_arena *arena = nest->arena;
    sighting both[] = {{arena, p, pair->first, LW_FIRST, named_axis(nest, pair->relation.first)},
                       {arena, p, pair->second, LW_SECOND, named_axis(nest, pair->relation.second)}};
    for (int i = 0; i < 2; i++) {
        for (const lw_subscript *each = both[i].touch->subscripts; each; each = each->outer)
            name_atoms(p, each->index, both[i].side);
        if (!names_its_element(both[i].touch))
            name_atoms(p, both[i].touch->offset, both[i].side);
        if (both[i].axis)
            name_atoms(p, both[i].axis->index_value, both[i].side);
    }
    /* The example must be one that the code around the loop allows, for these names too. */
    lw_problem_add_context(p, nest->context);
    /* A value that flows from a write to a read is the easiest to follow, so that direction is tried first.
     */
    const char *flows = lw_format(p->arena, "%s and 0 %c %s - %s", formula, pair->first->is_write ? '<' : '>',
                                  lw_value_text(p, nest->root->counter, LW_SECOND),
                                  lw_value_text(p, nest->root->counter, LW_FIRST));
    if (!lw_problem_sample(p, flows) && !lw_problem_sample(p, formula))
        return false;
    int earlier = second_comes_first(pair, p);
    *reason = word(nest, &both[earlier], &both[!earlier]);
    return true;
}

/* ---- Variables ---- */

static bool is_unconditional(const lw_occasion *occasion)
{
    return !occasion->path && occasion->level->depth == 1 &&
           (!occasion->assigned || occasion->assigned->count == 0);
}

static const char *occurs_text(lw_problem *p, const lw_occasion *occasion, lw_side side)
{
    const char *runs = lw_levels_text(p, occasion->level, side);
    return lw_format(p->arena, "%s and %s", runs, lw_path_text(p, occasion->path, side));
}

/* Whether the conditions let the read come in a later iteration than the write. Sets the two counters. */
static bool can_follow(const lw_nest *nest, const lw_occasion *write, const lw_occasion *read,
                       int64_t *counters)
{
    counters[0] = 0;
    counters[1] = 1;
    if (is_unconditional(write) && is_unconditional(read))
        return true;
    g_autoptr(lw_problem) p = lw_problem_new(nest->facts->solver, nest->terms, 0);
    const lw_term *counter = nest->root->counter;
    const char *second = lw_value_text(p, counter, LW_SECOND), *first = lw_value_text(p, counter, LW_FIRST);
    const char *sets = occurs_text(p, write, LW_FIRST), *reads = occurs_text(p, read, LW_SECOND);
    const char *is_unset = lw_condition_text(p, lw_term_not(read->assigned), LW_SECOND);
    lw_problem_add_context(p, nest->context);
    const char *formula =
        lw_format(p->arena, "0 < %s - %s and %s and %s and %s", second, first, sets, reads, is_unset);
    return lw_problem_sample(p, formula) && lw_problem_sampled(p, counter, LW_FIRST, &counters[0]) &&
           lw_problem_sampled(p, counter, LW_SECOND, &counters[1]);
}

/* What a function such as memcpy touches has no text of its own. */
static const char *doer_text(lw_arena *arena, const lw_expr *access)
{
    return access->origin.range.line ? lw_format(arena, "line %u", access->origin.range.line) : "a call";
}

static lw_reason word_carried(const lw_nest *nest, const lw_var *var, const lw_expr *write,
                              const lw_expr *read, const int64_t *counters)
{
    lw_witness *witness = LW_NEW(nest->arena, lw_witness);
    *witness = (lw_witness){
        .first_iteration = lw_iteration_text(nest, counters[0]),
        .second_iteration = lw_iteration_text(nest, counters[1]),
        .element = var->name,
        .first = write->operands.count > 0 && !lw_is_place(write) ? write->operands.items[0] : write,
        .second = read,
        .first_writes = true};
    const char *message =
        lw_format(nest->arena,
                  "%s passes a value from one iteration to the next: %s sets it, and %s reads it before "
                  "the next iteration is sure to have set it.",
                  var->name, doer_text(nest->arena, write), doer_text(nest->arena, read));
    lw_range at = read->origin.range.file ? read->origin.range : nest->original->origin.range;
    return (lw_reason){LW_REASON_CARRIED_SCALAR, at, message, witness};
}

bool lw_find_carried_value(const lw_nest *nest, const lw_usage *usage, lw_reason *reason)
{
    enum { MOST_TRIED = 3 };
    const lw_occasions *writes = &usage->settings, *reads = &usage->exposed_reads;
    int64_t counters[2];
    for (size_t r = 0; r < MIN(reads->count, MOST_TRIED); r++)
        for (size_t w = 0; w < MIN(writes->count, MOST_TRIED); w++) {
            const lw_occasion *write = &writes->items[writes->count - 1 - w];
            if (can_follow(nest, write, &reads->items[r], counters)) {
                *reason = word_carried(nest, usage->var, write->node, reads->items[r].node, counters);
                return true;
            }
        }
    return false;
}
