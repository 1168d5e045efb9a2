/* Chooses which loops of a block to fuse. The statements are the nodes of a graph of dependences. Pairs of
 * loops that share an array are taken from the heaviest down, and their clusters are merged if every two of
 * their loops may be, and no third cluster has to run between them. */
#include "advisors/fusion/groups.h"

#include "ir/print.h"
#include "ir/tree.h"

#include <stdlib.h>

/* Loops of so many trips keep a device busy without the loops within them. */
static const double many_trips = 256;
/* A value that stays in a register saves a store and its memory, beside the load. */
static const double worth_of_temporary = 4, worth_of_flow = 2;

/* Analysing and compiling a loop take time with the square of its stores to one array, and more gain little.
 */
enum { MOST_STORES_TO_ARRAY = 8 };
enum { WORD = 64 };

typedef struct node {
    const lw_stmt *stmt;
    const lw_plain_loop *plain; /* null unless it is a loop */
    lw_references references;
    uint64_t touched, written; /* a bit for each variable and object, by its id modulo 64 */
    bool is_alone;
    const lw_var *stored; /* an array that it writes, and that is no temporary; may be null */
    struct node *leader;  /* of its cluster */
    /* Of a leader: */
    LW_VEC(struct node *) members;
    uint64_t *followers; /* a bit for each leader that must run later */
    bool is_placed;
    size_t position; /* then, among the groups */
} node;

typedef struct {
    node *first, *second;
    double weight;
    bool pays;
    bool is_illegal; /* which no later merger changes */
} pair;

typedef struct {
    lw_arena *arena;
    lw_program_facts *whole;
    const lw_fusion_options *options;
    bool is_outermost;
    node *nodes;
    size_t count;
    LW_VEC(pair) pairs;
} graph;

const lw_var *lw_subscripted_var(const lw_expr *place)
{
    if (place->kind != LW_EXPR_INDEX)
        return NULL;
    const lw_expr *pointer = lw_operand(place, 0);
    return pointer->kind == LW_EXPR_DECAY ? lw_subscripted_var(lw_operand(pointer, 0))
                                          : lw_loaded_variable(pointer);
}

/* ---- Dependences ---- */

static uint64_t bits_of(const lw_reference *reference)
{
    if (reference->variable)
        return UINT64_C(1) << reference->variable->id % WORD;
    uint64_t bits = 0;
    LW_EACH(object, *reference->objects)
        bits |= (*object)->kind == LW_OBJECT_OUTSIDE ? UINT64_MAX : UINT64_C(1) << (*object)->id % WORD;
    return bits;
}

static bool writes_temporary(const graph *g, const lw_reference *reference)
{
    const lw_var *array =
        reference->is_write && reference->place ? lw_subscripted_var(reference->place) : NULL;
    LW_EACH(temporary, g->options->temporaries)
        if (*temporary == array)
            return true;
    return false;
}

static void read_node(graph *g, node *self, const lw_stmt *stmt)
{
    *self = (node){.stmt = stmt, .leader = self};
    self->followers = LW_NEW_ARRAY(g->arena, uint64_t, g->count / WORD + 1);
    LW_PUSH(g->arena, self->members, self);
    LW_EACH(loop, g->options->alone)
        self->is_alone |= *loop == stmt;
    self->plain = lw_is_loop(stmt) ? lw_plain_loop_of(g->arena, g->whole, stmt) : NULL;
    lw_references all = lw_references_of(g->arena, g->whole, stmt);
    LW_EACH(reference, all) {
        const lw_var *var = reference->variable;
        bool is_loops_own = var && var->declaration != stmt && lw_stmt_contains(stmt, var->declaration);
        if (is_loops_own ||
            (var && !reference->is_write && !var->declaration && lw_is_never_reassigned(g->whole, var)))
            continue;
        LW_PUSH(g->arena, self->references, *reference);
        if (reference->is_write && reference->place && !var && !writes_temporary(g, reference))
            self->stored = lw_subscripted_var(reference->place);
        self->touched |= bits_of(reference);
        self->written |= reference->is_write ? bits_of(reference) : 0;
    }
}

static bool depends_on(const node *later, const node *earlier)
{
    if (!(earlier->written & later->touched) && !(earlier->touched & later->written))
        return false;
    LW_EACH(head, earlier->references)
        LW_EACH(tail, later->references)
            if ((head->is_write || tail->is_write) && lw_may_share_storage(head, tail))
                return true;
    return false;
}

static bool precedes(const graph *g, const node *first, const node *second)
{
    size_t bit = (size_t)(second - g->nodes);
    return first->followers[bit / WORD] >> bit % WORD & 1U;
}

/* `second`, and all that must follow it, now follow `first`. */
static void put_before(const graph *g, node *first, const node *second)
{
    size_t bit = (size_t)(second - g->nodes);
    for (size_t word = 0; word <= g->count / WORD; word++)
        first->followers[word] |= second->followers[word];
    first->followers[bit / WORD] |= UINT64_C(1) << bit % WORD;
}

static void find_dependences(const graph *g)
{
    for (size_t i = g->count; i-- > 0;)
        for (size_t k = i + 1; k < g->count; k++)
            if (!precedes(g, &g->nodes[i], &g->nodes[k]) && depends_on(&g->nodes[k], &g->nodes[i]))
                put_before(g, &g->nodes[i], &g->nodes[k]);
}

/* ---- What is worth fusing ---- */

static const lw_expr *bound_of(const lw_stmt *loop)
{
    return lw_operand(loop->expr, 1);
}

static const lw_stmt *inner_loop_of(const lw_stmt *loop)
{
    LW_EACH(child, loop->body->children)
        if (lw_is_loop(*child))
            return *child;
    return NULL;
}

/* Whether the loops of one nest go over what the outer ones of another do. */
static bool fits_within(const lw_stmt *nest, const lw_stmt *other)
{
    return !nest || (other && lw_same_expr(bound_of(nest), bound_of(other)) &&
                     fits_within(inner_loop_of(nest), inner_loop_of(other)));
}

static double trips_of(const graph *g, const lw_stmt *loop)
{
    return g->options->trips(bound_of(loop), g->options->data);
}

static double weight_of(const graph *g, const node *first, const lw_reference *head)
{
    double weight = writes_temporary(g, head) ? worth_of_temporary : head->is_write ? worth_of_flow : 1;
    for (const lw_stmt *stmt = head->loop; stmt != first->stmt->parent; stmt = stmt->parent)
        weight *= lw_is_loop(stmt) ? trips_of(g, stmt) : 1;
    return weight;
}

static double trips_in_common(const graph *g, const lw_stmt *nest, const lw_stmt *other)
{
    return nest && other && lw_same_expr(bound_of(nest), bound_of(other))
               ? trips_of(g, nest) * trips_in_common(g, inner_loop_of(nest), inner_loop_of(other))
               : 1;
}

/* Nests of different shapes can share only their outer loops, which then have to supply all the threads. */
static bool pays(const graph *g, const node *first, const node *second, bool flows)
{
    bool narrows = fits_within(second->stmt, first->stmt);
    return !g->is_outermost || (narrows && fits_within(first->stmt, second->stmt)) ||
           (flows && (narrows || trips_in_common(g, first->stmt, second->stmt) >= many_trips));
}

static const lw_reference *shared_with(const node *first, const lw_reference *tail)
{
    const lw_reference *found = NULL;
    LW_EACH(head, first->references)
        if (head->place && !head->variable && lw_may_share_storage(head, tail) && (!found || head->is_write))
            found = head;
    return found;
}

/* Pairs a reference with the loop that last wrote its array, and with the nearest few that read it since. */
static void find_partners(graph *g, node *second, const lw_reference *tail)
{
    enum { MOST_READERS = 8 };
    int readers = 0;
    uint64_t bits = bits_of(tail);
    for (size_t i = (size_t)(second - g->nodes); i-- > 0;) {
        node *first = &g->nodes[i];
        const lw_reference *head = first->plain && first->touched & bits ? shared_with(first, tail) : NULL;
        if (head && (head->is_write || readers++ < MOST_READERS))
            LW_PUSH(g->arena, g->pairs,
                    (pair){first, second, weight_of(g, first, head), pays(g, first, second, head->is_write),
                           false});
        if (head && head->is_write)
            return;
    }
}

static int by_weight(const void *left, const void *right)
{
    const pair *a = left, *b = right;
    if (a->weight != b->weight)
        return a->weight > b->weight ? -1 : 1;
    if (a->second != b->second)
        return a->second < b->second ? -1 : 1;
    return a->first == b->first ? 0 : a->first > b->first ? -1 : 1;
}

/* Within a fused loop, even neighbours that share nothing gain, since they share their counting. */
static void find_pairs(graph *g)
{
    node *previous = NULL;
    for (node *second = g->nodes; second < g->nodes + g->count; second++) {
        if (!second->plain)
            continue;
        LW_EACH(tail, second->references)
            if (tail->place && !tail->variable)
                find_partners(g, second, tail);
        if (previous)
            LW_PUSH(g->arena, g->pairs, (pair){previous, second, 0, !g->is_outermost, false});
        previous = second;
    }
    if (g->pairs.count)
        qsort(g->pairs.items, g->pairs.count, sizeof(pair), by_weight);
}

/* ---- Merging ---- */

static const char *name_of(lw_arena *arena, const lw_reference *reference)
{
    const lw_var *array = reference->place ? lw_subscripted_var(reference->place) : NULL;
    return array ? array->name : reference->place ? lw_expr_text(arena, reference->place) : "memory";
}

static const char *dependence_between(const graph *g, const node *first, const node *second)
{
    if (!depends_on(second, first))
        return NULL;
    g_autoptr(lw_arena) scratch = lw_arena_new();
    lw_plain_loop earlier = *first->plain;
    earlier.arena = scratch;
    lw_fusibility found = lw_fusibility_of(&earlier, second->plain);
    if (found.is_legal && !found.proviso)
        return NULL;
    if (found.is_legal)
        return lw_format(g->arena, "%s overlaps another view that the earlier loop uses, and one is written",
                         name_of(g->arena, found.unproven));
    if (!found.head)
        return "their bounds or their effects do not allow it";
    return lw_format(g->arena,
                     "an iteration %s an element of %s that another iteration of the earlier loop %s",
                     found.tail->is_write ? "writes" : "reads", name_of(g->arena, found.tail),
                     found.head->is_write ? "writes" : "reads");
}

static const char *dependence_in(const graph *g, const node *a, const node *b)
{
    const char *why = NULL;
    LW_EACH(one, a->members)
        for (size_t k = 0; !why && k < b->members.count; k++)
            why = dependence_between(g, MIN(*one, b->members.items[k]), MAX(*one, b->members.items[k]));
    return why;
}

static const node *cluster_between(const graph *g, const node *a, const node *b)
{
    if (!precedes(g, a, b))
        return precedes(g, b, a) ? cluster_between(g, b, a) : NULL;
    for (const node *third = g->nodes; third < g->nodes + g->count; third++)
        if (third->leader == third && third != a && third != b && precedes(g, a, third) &&
            precedes(g, third, b))
            return third;
    return NULL;
}

static size_t count_stores(const node *leader, const lw_var *array)
{
    size_t count = 0;
    LW_EACH(member, leader->members)
        count += (*member)->stored == array;
    return count;
}

static bool is_too_large(const graph *g, const node *a, const node *b)
{
    LW_EACH(member, b->members) {
        const lw_var *array = (*member)->stored;
        if (array && count_stores(a, array) + count_stores(b, array) > MOST_STORES_TO_ARRAY)
            return true;
    }
    return a->members.count + b->members.count > g->options->most_loops;
}

/* The dependences are asked about last, since that takes longest. */
static bool may_merge(const graph *g, pair *wanted)
{
    const node *a = wanted->first->leader, *b = wanted->second->leader;
    if (a == b || !wanted->pays || wanted->is_illegal || a->is_alone || b->is_alone ||
        is_too_large(g, a, b) || !lw_same_expr(bound_of(a->stmt), bound_of(b->stmt)) ||
        cluster_between(g, a, b))
        return false;
    wanted->is_illegal = dependence_in(g, a, b) != NULL;
    return !wanted->is_illegal;
}

/* Of a pair that was not merged, the reason that tells most. */
static const char *obstacle_to(const graph *g, const pair *wanted)
{
    static const char needs_total[] = "one needs a result that the other has only at its end";
    const node *a = wanted->first->leader, *b = wanted->second->leader, *third = cluster_between(g, a, b);
    if (wanted->weight == 0)
        return third ? needs_total : "they share no array";
    if (a->is_alone || b->is_alone)
        return "the iterations of one must run in order, which would hold up the other";
    if (!lw_same_expr(bound_of(a->stmt), bound_of(b->stmt)))
        return "they go over different extents";
    if (is_too_large(g, a, b))
        return lw_format(g->arena, "one loop is made of at most %zu, of which %d may store to one array",
                         g->options->most_loops, MOST_STORES_TO_ARRAY);
    const char *why = dependence_in(g, a, b);
    if (why || !third)
        return why ? why : "their shapes differ, and fused they would keep fewer threads busy";
    return third->plain ? "another loop must run between them" : needs_total;
}

static void merge(const graph *g, node *one, node *other)
{
    node *leader = MIN(one, other), *joiner = MAX(one, other);
    LW_EACH(member, joiner->members) {
        (*member)->leader = leader;
        LW_PUSH(g->arena, leader->members, *member);
    }
    for (size_t word = 0; word <= g->count / WORD; word++)
        leader->followers[word] |= joiner->followers[word];
    for (node *each = g->nodes; each < g->nodes + g->count; each++)
        if (each->leader == each && each != leader &&
            (precedes(g, each, leader) || precedes(g, each, joiner)))
            put_before(g, each, leader);
}

/* A loop that had to run between two may since have joined one of them, so this goes round again. */
static void merge_pairs(const graph *g)
{
    for (bool has_merged = true; has_merged;) {
        has_merged = false;
        LW_EACH(each, g->pairs) {
            if (may_merge(g, each)) {
                merge(g, each->first->leader, each->second->leader);
                has_merged = true;
            }
        }
    }
}

/* ---- The new order ---- */

static bool is_ready(const graph *g, const node *self)
{
    for (const node *other = g->nodes; other < g->nodes + g->count; other++)
        if (other->leader == other && other != self && !other->is_placed && precedes(g, other, self))
            return false;
    return true;
}

static node *first_ready(const graph *g)
{
    for (node *each = g->nodes; each < g->nodes + g->count; each++)
        if (each->leader == each && !each->is_placed && is_ready(g, each))
            return each;
    return NULL;
}

static void note_rival(const graph *g, const node *self, lw_group *group)
{
    LW_EACH(each, g->pairs) {
        const node *a = each->first->leader, *b = each->second->leader, *other = a == self ? b : a;
        if ((a == self || b == self) && other != self && other->is_placed) {
            group->rival = other->position;
            group->why_apart = obstacle_to(g, each);
            return;
        }
    }
}

static lw_groups groups_within(lw_arena *arena, lw_program_facts *whole, const lw_stmts *statements,
                               const lw_fusion_options *options, lw_group *parent);

static lw_group *group_of(const graph *g, const node *leader, lw_group *parent)
{
    lw_group *group = LW_NEW(g->arena, lw_group);
    lw_stmts body = {0};
    group->parent = parent;
    for (const node *each = leader; each < g->nodes + g->count; each++) {
        if (each->leader != leader)
            continue;
        LW_PUSH(g->arena, group->parts, each->stmt);
        if (each->plain)
            LW_EACH(stmt, each->plain->statements)
                LW_PUSH(g->arena, body, *stmt);
    }
    if (leader->plain)
        group->body = groups_within(g->arena, g->whole, &body, g->options, group);
    if (leader->plain && !parent)
        note_rival(g, leader, group);
    return group;
}

static lw_groups groups_within(lw_arena *arena, lw_program_facts *whole, const lw_stmts *statements,
                               const lw_fusion_options *options, lw_group *parent)
{
    graph g = {
        arena, whole, options, !parent, LW_NEW_ARRAY(arena, node, statements->count + 1), statements->count,
        {0}};
    for (size_t i = 0; i < g.count; i++)
        read_node(&g, &g.nodes[i], statements->items[i]);
    find_dependences(&g);
    find_pairs(&g);
    merge_pairs(&g);
    lw_groups groups = {0};
    for (node *next; (next = first_ready(&g));) {
        next->position = groups.count;
        LW_PUSH(arena, groups, group_of(&g, next, parent));
        next->is_placed = true;
    }
    return groups;
}

lw_groups lw_group_loops(lw_arena *arena, lw_program_facts *whole, const lw_stmts *statements,
                         const lw_fusion_options *options)
{
    return groups_within(arena, whole, statements, options, NULL);
}
