/* The questions that decide a verdict only ask whether two touches can meet. Here the same formulas are given
 * to isl as maps, one for each loop that may carry the pair, so that it can say when. */
#include "analyses/distances/relations.h"

#include "analyses/distances/coordinates.h"
#include "analyses/loops/entry.h"
#include "analyses/loops/judge.h"

#include "ir/print.h"
#include "ir/tree.h"

#include <isl/ctx.h>
#include <isl/ilp.h>
#include <isl/map.h>
#include <isl/options.h>
#include <isl/set.h>
#include <isl/val.h>

#include <string.h>

enum { MOST_LISTED = 24, MOST_QUESTIONS = 6000, OPERATIONS = 200000 };
/* isl multiplies out the alternatives as it reads, and its budget does not stop that in time. */
enum { MOST_ALTERNATIVES = 6, LONGEST_RELATION = 400 };

typedef struct {
    lw_arena *arena;
    lw_nest *nest;
    isl_ctx *isl;
    GHashTable *listed; /* from what tells a dependence from the others to its place in the list, from 1 */
    int questions;
    lw_dependences found;
} search;

/* Whether one ordered pair of touches meets with this carrier. */
typedef struct {
    lw_pair pair;
    lw_system system;
    lw_coordinates from, to;
    size_t common, carrier;
} question;

/* ---- Formulas ---- */

static const char *domain_text(lw_problem *p, const lw_touch *touch, lw_side side, bool with_conditions)
{
    const char *runs = lw_levels_text(p, touch->level, side);
    if (!with_conditions)
        return runs;
    const char *taken = lw_path_text(p, touch->path, side);
    return lw_format(p->arena, "%s and %s and %s", runs, taken,
                     lw_subscripts_text(p, touch->subscripts, side));
}

/* That both touches happen, and that their iterations first differ at the carrier. */
static const char *order_text(lw_problem *p, const question *q, bool with_conditions)
{
    const char *text = domain_text(p, q->pair.first, LW_FIRST, with_conditions);
    text = lw_format(p->arena, "%s and %s", text, domain_text(p, q->pair.second, LW_SECOND, with_conditions));
    for (size_t i = 0; i <= q->carrier; i++) {
        const lw_term *counter = q->from.items[i].level->counter;
        const char *first = lw_value_text(p, counter, LW_FIRST);
        text = lw_format(p->arena, "%s and 0 %s %s - %s", text, i < q->carrier ? "=" : "<",
                         lw_value_text(p, counter, LW_SECOND), first);
    }
    return text;
}

static lw_problem *new_problem(const search *s, const question *q)
{
    return lw_problem_new(s->nest->facts->solver, s->nest->terms, q->pair.relation.shared_depth);
}

/* Whether the touches can meet, or with a split, whether one of them can run past its row. */
static bool is_possible(search *s, const question *q, const lw_split *split)
{
    if (split ? lw_plainly_fits(&q->pair, split) : lw_plainly_differ(&q->pair, &q->system))
        return false;
    g_autoptr(lw_problem) p = new_problem(s, q);
    const char *order = order_text(p, q, true);
    const char *event = split ? lw_overflow_text(p, split) : lw_system_text(p, &q->system);

    lw_problem_add_context(p, s->nest->context);
    s->questions++;
    lw_solver_renew(p->solver);
    return lw_problem_solve(p, lw_format(p->arena, "%s and %s", event, order)) != LW_NO;
}

/* Null if the variable is not one that the user could name. */
static const char *parameter_name(lw_arena *arena, const lw_variable *variable)
{
    const lw_atom *atom = lw_term_atom(variable->term);
    if (variable->term->depth > 0 || !lw_is_computable(variable->term) ||
        (atom && !lw_is_integer(atom->type)) || (atom && atom->kind >= LW_ATOM_MIN) ||
        (atom && atom->kind == LW_ATOM_DIV && !atom->operands[1]->count))
        return NULL;
    const char *text = lw_expr_text(arena, lw_entry_value(arena, variable->term, &lw_type_long, NULL));
    return strchr(text, ' ') ? lw_format(arena, "(%s)", text) : text;
}

static void append_listed(GString *list, const char *name)
{
    g_string_append_printf(list, "%s%s", list->len ? ", " : "", name);
}

/* Returns the tuple, and appends to `formula` what its members are. */
static const char *tuple_text(lw_problem *p, const lw_coordinates *all, lw_side side, GString *formula)
{
    g_autoptr(GString) tuple = g_string_new(NULL);
    for (size_t i = 0; i < all->count; i++) {
        const char *name = lw_format(p->arena, "c%d_%zu", side, i);
        append_listed(tuple, name);
        g_string_append_printf(formula, " and %s = %s", name, lw_value_text(p, all->items[i].value, side));
    }
    return lw_strdup(p->arena, tuple->str);
}

static bool is_intricate(const char *formula)
{
    int alternatives = 0;
    for (const char *at = formula; (at = strstr(at, " or ")); at++)
        alternatives++;
    return alternatives > MOST_ALTERNATIVES;
}

static isl_map *with_names(isl_map *map, const question *q, const lw_strings *parameters)
{
    for (unsigned i = 0; i < parameters->count; i++)
        map = isl_map_set_dim_name(map, isl_dim_param, i, parameters->items[i]);
    for (unsigned i = 0; i < q->from.count; i++)
        map = isl_map_set_dim_name(map, isl_dim_in, i, q->from.items[i].name);
    for (unsigned i = 0; i < q->to.count; i++)
        map = isl_map_set_dim_name(map, isl_dim_out, i, q->to.items[i].name);
    return map;
}

/* Whether the solver follows every value that changes within the nest. It takes a product of two sizes for a
 * third size, which could then be anything. */
static bool is_followed(const lw_problem *p)
{
    LW_EACH(variable, p->variables)
        if (!lw_term_atom(variable->term))
            return false;
    return !p->has_opaque[LW_FIRST] && !p->has_opaque[LW_SECOND] && !p->exact[LW_FIRST]->len &&
           !p->exact[LW_SECOND]->len;
}

/* Null if isl cannot make it. */
static isl_map *read_map(const search *s, const question *q, bool with_conditions, bool *is_exact)
{
    g_autoptr(lw_problem) p = new_problem(s, q);
    g_autoptr(GString) formula = g_string_new(order_text(p, q, with_conditions));
    g_string_append_printf(formula, " and %s", lw_system_text(p, &q->system));
    const char *from = tuple_text(p, &q->from, LW_FIRST, formula);
    const char *to = tuple_text(p, &q->to, LW_SECOND, formula);
    for (int side = 0; side < LW_SIDES; side++)
        g_string_append(formula, p->facts[side]->str);
    if (is_intricate(formula->str))
        return NULL;

    g_autoptr(GString) named = g_string_new(NULL);
    g_autoptr(GString) hidden = g_string_new("unused");
    lw_strings parameters = {0};
    LW_EACH(variable, p->variables) {
        const char *name = parameter_name(p->arena, variable);
        append_listed(name ? named : hidden, variable->name);
        if (name)
            LW_PUSH(p->arena, parameters, name);
    }
    *is_exact = is_followed(p);
    isl_ctx_reset_error(s->isl);
    isl_ctx_reset_operations(s->isl);
    isl_map *map =
        isl_map_read_from_str(s->isl, lw_format(p->arena, "[%s] -> { [%s] -> [%s] : exists (%s : %s) }",
                                                named->str, from, to, hidden->str, formula->str));
    map = isl_map_remove_redundancies(isl_map_coalesce(isl_map_detect_equalities(map)));
    return isl_map_drop_unused_params(with_names(map, q, &parameters));
}

/* ---- Vectors ---- */

/* Takes `part`. True if in doubt. */
static bool has_points(isl_set *part)
{
    bool is_empty = isl_set_is_empty(part) == isl_bool_true;
    isl_set_free(part);
    return !is_empty;
}

static void read_entry(isl_set *differences, unsigned at, int64_t step, lw_vector_entry *entry)
{
    bool grows = has_points(isl_set_lower_bound_si(isl_set_copy(differences), isl_dim_set, at, 1));
    bool shrinks = has_points(isl_set_upper_bound_si(isl_set_copy(differences), isl_dim_set, at, -1));
    entry->is_same = has_points(isl_set_fix_si(isl_set_copy(differences), isl_dim_set, at, 0));
    entry->is_later = step > 0 ? grows : shrinks;
    entry->is_earlier = step > 0 ? shrinks : grows;
    isl_val *least = isl_set_dim_min_val(isl_set_copy(differences), (int)at);
    isl_val *most = isl_set_dim_max_val(isl_set_copy(differences), (int)at);
    entry->has_distance = isl_val_is_int(least) == isl_bool_true &&
                          isl_val_eq(least, most) == isl_bool_true && isl_val_n_abs_num_chunks(least, 4) <= 1;
    entry->distance = entry->has_distance ? isl_val_get_num_si(least) : 0;
    isl_val_free(least);
    isl_val_free(most);
}

static void read_vector(isl_map *map, const question *q, lw_dependence *dependence)
{
    map = isl_map_project_out(isl_map_copy(map), isl_dim_in, q->common, q->from.count - q->common);
    map = isl_map_project_out(map, isl_dim_out, q->common, q->to.count - q->common);
    isl_set *differences = isl_set_project_out_all_params(isl_map_deltas(map));
    for (unsigned i = q->carrier; differences && i < q->common; i++)
        read_entry(differences, i, q->from.items[i].step, &dependence->vector.items[i]);
    isl_set_free(differences);
}

/* All that is known from the carrier alone. */
static lw_dependence bare_dependence(const search *s, const question *q)
{
    const lw_touch *source = q->pair.first, *sink = q->pair.second;
    lw_dependence dependence = {
        .source = source->place,
        .sink = sink->place,
        .is_flow = !sink->is_write,
        .is_anti = !source->is_write,
        .is_output = source->is_write && sink->is_write,
        .carrier = q->carrier,
        .is_reorderable = lw_updates_commute(source->update, sink->update),
        .is_privatised = q->carrier == 0 && source->memory->array.role == LW_ARRAY_SCRATCH,
    };
    for (size_t i = 0; i < q->common; i++)
        LW_PUSH(s->arena, dependence.vector,
                (lw_vector_entry){.index = q->from.items[i].name,
                                  .is_later = i >= q->carrier,
                                  .is_same = i != q->carrier,
                                  .is_earlier = i > q->carrier,
                                  .has_distance = i < q->carrier});
    return dependence;
}

static bool has_exact_trips(const lw_level *level)
{
    return !level || (level->is_exact && has_exact_trips(level->parent));
}

static void work_out(const search *s, const question *q, lw_dependence *dependence)
{
    bool is_exact = false;
    isl_map *map = read_map(s, q, true, &is_exact);
    if (!map) {
        map = read_map(s, q, false, &is_exact);
        is_exact = false;
    }
    if (q->pair.first->offset->from_data || q->pair.second->offset->from_data ||
        q->pair.first->base->term->from_data || q->pair.second->base->term->from_data)
        dependence->doubt = "a subscript depends on the data";
    else if (!is_exact || !has_exact_trips(q->pair.first->level) || !has_exact_trips(q->pair.second->level))
        dependence->doubt = "a bound, a condition or a subscript is not linear in the indices";
    if (!map)
        return;
    const char *text = lw_arena_adopt(s->arena, isl_map_to_str(map), free);
    dependence->relation = text && strlen(text) <= LONGEST_RELATION ? text : NULL;
    read_vector(map, q, dependence);
    isl_map_free(map);
}

/* ---- Pairs ---- */

/* One that differs from a listed one only in its kind joins that. */
static void list(search *s, const lw_dependence *found)
{
    char *key = lw_format(s->arena, "%s|%u|%s|%u|%zu|%d|%s|%s", lw_expr_text(s->arena, found->source),
                          found->source->origin.range.line, lw_expr_text(s->arena, found->sink),
                          found->sink->origin.range.line, found->carrier, found->is_reorderable,
                          found->relation ? found->relation : "", found->doubt ? found->doubt : "");
    size_t place = GPOINTER_TO_SIZE(g_hash_table_lookup(s->listed, key));
    if (place) {
        lw_dependence *known = &s->found.list.items[place - 1];
        known->is_flow |= found->is_flow;
        known->is_anti |= found->is_anti;
        known->is_output |= found->is_output;
    } else if (s->found.list.count < MOST_LISTED) {
        LW_PUSH(s->arena, s->found.list, *found);
        g_hash_table_insert(s->listed, key, GSIZE_TO_POINTER(s->found.list.count));
    } else {
        s->found.is_cut_short = true;
    }
}

static bool can_spill(search *s, const question *q)
{
    LW_EACH(split, q->system.splits)
        if (is_possible(s, q, split))
            return true;
    return false;
}

static void ask(search *s, lw_pair pair, size_t carrier)
{
    question q = {.pair = pair,
                  .from = lw_coordinates_of(s->arena, pair.first->level),
                  .to = lw_coordinates_of(s->arena, pair.second->level),
                  .carrier = carrier};
    while (q.common < MIN(q.from.count, q.to.count) && q.from.items[q.common].level->stmt &&
           q.from.items[q.common].level == q.to.items[q.common].level)
        q.common++;
    if (carrier >= q.common)
        return;
    const lw_level *level = q.from.items[carrier].level;
    q.pair.relation = (lw_relation){level, level, .only_earlier = true, .shared_depth = (int)carrier};
    lw_needs unused = {0};
    s->questions++;
    lw_solver_renew(s->nest->facts->solver);
    if (lw_test_pair(&q.pair, &unused, NULL) == LW_INDEPENDENT)
        return;
    /* Only with nothing shared are the rows of a flattened array told apart, as the relation needs. */
    q.pair.relation.shared_depth = 0;
    q.system = lw_system_of(s->arena, &q.pair, LW_PLAINLY);
    bool meets = is_possible(s, &q, NULL), spills = can_spill(s, &q);
    if (!meets && !spills)
        return;

    lw_dependence dependence = bare_dependence(s, &q);
    if (meets)
        work_out(s, &q, &dependence);
    else
        dependence.doubt = "they meet only if a subscript runs past the end of its row";
    s->found.rests_on_rows |= meets && spills;
    list(s, &dependence);
}

typedef struct {
    const lw_memory *memory;
    lw_touches touches;
} array;

/* Values that flow are asked about first, so that they are listed if the budget ends. */
static void ask_of_arrays(search *s, const array *from, const array *to, size_t carrier)
{
    static const bool writes[][2] = {{true, false}, {false, true}, {true, true}};
    const lw_term *displacement = from == to ? NULL : lw_displacement(s->nest, from->memory, to->memory);
    for (size_t kind = 0; (from == to || displacement) && kind < G_N_ELEMENTS(writes); kind++)
        LW_EACH(source, from->touches)
            LW_EACH(sink, to->touches) {
                if ((*source)->is_write != writes[kind][0] || (*sink)->is_write != writes[kind][1] ||
                    (!displacement && lw_never_meet(*source, *sink)))
                    continue;
                s->found.is_cut_short |= s->questions > MOST_QUESTIONS;
                if (s->found.is_cut_short)
                    return;
                ask(s, (lw_pair){s->nest, .first = *source, .second = *sink, .displacement = displacement},
                    carrier);
            }
}

lw_dependences lw_dependences_of(lw_arena *arena, const lw_loop *loop)
{
    lw_nest *nest = lw_whole_model_of(loop);
    if (!nest)
        return (lw_dependences){.is_partial = true};
    search s = {arena, nest, isl_ctx_alloc(), .listed = lw_string_map(arena)};
    isl_options_set_on_error(s.isl, ISL_ON_ERROR_CONTINUE);
    isl_ctx_set_max_operations(s.isl, OPERATIONS);

    int deepest = 0;
    LW_EACH(level, s.nest->levels)
        deepest = MAX(deepest, (*level)->depth);
    LW_VEC(array) arrays = {0};
    LW_EACH(memory, s.nest->memories) {
        s.found.is_partial |= !(*memory)->base;
        if ((*memory)->base && !(*memory)->is_private)
            LW_PUSH(arena, arrays, (array){*memory, lw_distinct_touches(s.nest, *memory)});
    }
    for (int carrier = 0; carrier < deepest; carrier++)
        LW_EACH(from, arrays)
            LW_EACH(to, arrays)
                if (from->memory->array.is_written || to->memory->array.is_written)
                    ask_of_arrays(&s, from, to, carrier);
    isl_ctx_free(s.isl);
    return s.found;
}
