#include "analyses/program/solver.h"

#include "ir/tree.h"

enum {
    MOST_MEMBERS = 2048, /* of a set */
    MOST_MEMBERS_IN_A_HURRY = 16,
    MOST_LOCATIONS = 512, /* of an area */
    MOST_LOCATIONS_IN_A_HURRY = 32,
    MOST_SCANNED = 16, /* members of a set that are found without the table */
};

/* The bytes that some access covers. A load sees the stores to every cell that overlaps its own. */
struct lw_cell {
    int64_t offset, stride, width;
    lw_node *stored, *loaded; /* each is null until it is needed */
};

static bool is_hurried(const lw_solver *solver)
{
    return solver->budget < 0;
}

static int64_t gcd(int64_t a, int64_t b)
{
    while (b != 0) {
        int64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

static guint hash_pair(gconstpointer pair)
{
    return (guint)((GPOINTER_TO_SIZE(pair) * UINT64_C(0x9E3779B97F4A7C15)) >> 32);
}

/* Whether the pair was not yet in the table. */
static bool add_pair(GHashTable *table, uint32_t first, uint32_t second)
{
    return g_hash_table_add(table, GSIZE_TO_POINTER((gsize)first << 32 | second));
}

static GHashTable *new_pair_table(lw_arena *arena)
{
    return lw_arena_adopt(arena, g_hash_table_new(hash_pair, NULL), (GDestroyNotify)g_hash_table_unref);
}

/* ---- Sets ---- */

lw_node *lw_new_node(lw_solver *solver)
{
    lw_node *node = LW_NEW(solver->arena, lw_node);
    node->id = ++solver->node_count;
    return node;
}

static void enqueue(lw_solver *solver, lw_node *node)
{
    if (node->is_queued)
        return;
    node->is_queued = true;
    LW_PUSH(solver->arena, solver->queue, node);
}

bool lw_may_be_passed(const lw_object *object)
{
    const lw_var *var = object->var;
    return !var || var->storage == LW_STORAGE_GLOBAL || !(var->function || lw_is_automatic(var));
}

static void escape(lw_solver *solver, lw_storage_area *area)
{
    const lw_object *object = area->object;
    if (area->escapes || area->would_escape || (object && object->is_hypothetical))
        return;
    if (solver->stand_in && object && lw_may_be_passed(object))
        area->would_escape = true;
    else
        area->escapes = true;
    LW_PUSH(solver->arena, solver->escaping, area);
}

static void insert(lw_solver *solver, lw_node *node, lw_location *location)
{
    size_t count = node->locations.count;
    if (solver->stand_in && location->area == solver->outside)
        location = solver->stand_in->locations.items[0];
    for (size_t i = 0; i < count && i < MOST_SCANNED; i++)
        if (node->locations.items[i] == location)
            return;
    if (count >= MOST_SCANNED && !add_pair(solver->members, node->id, location->id))
        return;
    LW_PUSH(solver->arena, node->locations, location);
    node->has_outside |= location->area == solver->outside;
    enqueue(solver, node);
}

static void give_up_on(lw_solver *solver, lw_node *node)
{
    LW_EACH(member, node->locations)
        escape(solver, (*member)->area);
    node->is_full = true;
    insert(solver, node, solver->outside->locations.items[0]);
}

static void add(lw_solver *solver, lw_node *node, lw_location *location)
{
    solver->budget--;
    if (is_hurried(solver) && node->has_outside && location->area->escapes)
        return;
    size_t most = is_hurried(solver) ? MOST_MEMBERS_IN_A_HURRY : MOST_MEMBERS;
    if (!node->is_full && !solver->is_settled && node->locations.count >= most)
        give_up_on(solver, node);
    if (node->is_full)
        escape(solver, location->area);
    else
        insert(solver, node, location);
}

/* ---- Locations ---- */

static bool is_closed(const lw_storage_area *area)
{
    return area->object && area->object->kind != LW_OBJECT_VAR && area->object->kind != LW_OBJECT_HEAP;
}

static lw_location anywhere_in(lw_location location)
{
    return (lw_location){.area = location.area, .stride = 1, .moved_back = location.moved_back};
}

static lw_location *intern(lw_solver *solver, lw_location wanted)
{
    lw_storage_area *area = wanted.area;
    if (wanted.stride != 0)
        wanted.offset %= wanted.stride;
    LW_EACH(each, area->locations) {
        lw_location *known = *each;
        if (known->offset == wanted.offset && known->stride == wanted.stride &&
            known->width == wanted.width && known->moved_back == wanted.moved_back)
            return known;
    }
    size_t most = is_hurried(solver) ? MOST_LOCATIONS_IN_A_HURRY : MOST_LOCATIONS;
    if (area->locations.count >= most && (wanted.stride != 1 || wanted.width != 0))
        return intern(solver, anywhere_in(wanted));
    lw_location *location = LW_NEW(solver->arena, lw_location);
    *location = wanted;
    location->id = ++solver->location_count;
    LW_PUSH(solver->arena, area->locations, location);
    return location;
}

static lw_location *moved(lw_solver *solver, lw_location *from, const lw_rule *rule)
{
    if (is_closed(from->area))
        return from;
    lw_location to = *from;
    to.moved_back |= rule->kind == LW_RULE_STEP_BACK;
    if (from->width != 0) {
        /* Casts and byte arithmetic are how code gets from an array back to the struct around it. */
        bool leaves = rule->kind == LW_RULE_MEMBER ? rule->amount >= from->width
                                                   : rule->kind == LW_RULE_STEP_BACK && rule->amount == 1;
        if (leaves)
            to = anywhere_in(to);
    } else if (rule->kind == LW_RULE_MEMBER) {
        to.offset += rule->amount;
    } else if (rule->kind == LW_RULE_ARRAY) {
        to.width = from->stride == 1 ? 0 : rule->amount;
    } else {
        to.stride = gcd(from->stride, rule->amount);
    }
    return intern(solver, to);
}

/* ---- Cells ---- */

static bool cells_overlap(const lw_cell *a, const lw_cell *b)
{
    int64_t period = gcd(a->stride, b->stride);
    int64_t gap = b->offset - a->offset;
    if (period == 0)
        return gap < a->width && -gap < b->width;
    gap = (gap % period + period) % period;
    return gap < a->width || period - gap < b->width;
}

static lw_cell *cell_at(lw_solver *solver, const lw_location *location, int64_t size)
{
    lw_storage_area *area = location->area;
    lw_cell wanted = {.stride = 1, .width = 1};
    if (location->stride != 1 && !is_closed(area))
        wanted = (lw_cell){location->offset, location->stride, MAX(location->width, size), NULL, NULL};
    LW_EACH(each, area->cells)
        if ((*each)->offset == wanted.offset && (*each)->stride == wanted.stride &&
            (*each)->width == wanted.width)
            return *each;
    lw_cell *cell = LW_NEW(solver->arena, lw_cell);
    *cell = wanted;
    LW_PUSH(solver->arena, area->cells, cell);
    return cell;
}

static lw_node *loaded_from(lw_solver *solver, const lw_location *location, int64_t size)
{
    if (location->area == solver->outside || (location->area->escapes && is_hurried(solver)))
        return solver->outside->address;
    lw_cell *cell = cell_at(solver, location, size);
    if (!cell->loaded) {
        cell->loaded = lw_new_node(solver);
        LW_EACH(other, location->area->cells)
            if (cells_overlap(cell, *other))
                lw_flow(solver, (*other)->stored, cell->loaded);
    }
    return cell->loaded;
}

static lw_node *stored_to(lw_solver *solver, const lw_location *location, int64_t size)
{
    lw_cell *cell = cell_at(solver, location, size);
    if (!cell->stored) {
        cell->stored = lw_new_node(solver);
        LW_EACH(other, location->area->cells)
            if (cells_overlap(cell, *other))
                lw_flow(solver, cell->stored, (*other)->loaded);
    }
    return cell->stored;
}

/* ---- Areas ---- */

lw_storage_area *lw_new_area(lw_solver *solver, lw_object *object)
{
    lw_storage_area *area = LW_NEW(solver->arena, lw_storage_area);
    area->object = object;
    area->address = lw_new_node(solver);
    insert(solver, area->address, intern(solver, (lw_location){.area = area}));
    return area;
}

lw_storage_area *lw_new_closed_area(lw_solver *solver, lw_object *object)
{
    lw_storage_area *area = lw_new_area(solver, object);
    lw_flow(solver, area->address, stored_to(solver, area->locations.items[0], 1));
    return area;
}

/* Unseen code may now take any pointer out of the area, and put any of its own in. */
static void publish(lw_solver *solver, lw_storage_area *area)
{
    if (area->object)
        area->object->escapes |= area->escapes;
    if (area->object && area->object->kind == LW_OBJECT_FUNCTION) {
        solver->on_escape(solver->client, area->object->function);
        return;
    }
    lw_location everywhere = {.area = area, .stride = 1};
    lw_flow(solver, solver->outside->address, stored_to(solver, &everywhere, 1));
    LW_EACH(cell, area->cells)
        lw_flow(solver, (*cell)->stored, solver->escaped);
}

/* ---- Rules ---- */

void lw_add_rule(lw_solver *solver, lw_node *node, lw_rule rule)
{
    if (!node || (rule.kind != LW_RULE_CALL && !rule.other))
        return;
    LW_PUSH(solver->arena, node->rules, rule);
    if (node->locations.count > 0)
        enqueue(solver, node);
}

void lw_flow(lw_solver *solver, lw_node *from, lw_node *to)
{
    if (from && to && from != to && add_pair(solver->edges, from->id, to->id))
        lw_add_rule(solver, from, (lw_rule){.kind = LW_RULE_COPY, .other = to});
}

lw_node *lw_derive(lw_solver *solver, lw_node *from, lw_rule_kind kind, int64_t amount)
{
    if (!from || (kind == LW_RULE_MEMBER && amount == 0))
        return from;
    lw_node *node = lw_new_node(solver);
    lw_add_rule(solver, from, (lw_rule){.kind = kind, .other = node, .amount = amount});
    return node;
}

lw_node *lw_either(lw_solver *solver, lw_node *a, lw_node *b)
{
    if (!a || !b || a == b)
        return a ? a : b;
    lw_node *both = lw_derive(solver, a, LW_RULE_COPY, 0);
    lw_flow(solver, b, both);
    return both;
}

static void apply(lw_solver *solver, lw_rule rule, lw_location *location)
{
    lw_storage_area *area = location->area;
    if (rule.exact_only && (location->width != 0 || location->stride == 1))
        return;
    switch (rule.kind) {
    case LW_RULE_COPY:
        add(solver, rule.other, location);
        break;
    case LW_RULE_LOAD:
        solver->budget -= 4;
        lw_flow(solver, loaded_from(solver, location, rule.amount), rule.other);
        break;
    case LW_RULE_STORE:
        solver->budget -= 4;
        if (area->escapes || area->would_escape)
            lw_flow(solver, rule.other, solver->escaped);
        if (!area->escapes || (area != solver->outside && !is_hurried(solver)))
            lw_flow(solver, rule.other, stored_to(solver, location, rule.amount));
        break;
    case LW_RULE_CALL:
        if (is_closed(area) && area->object->kind != LW_OBJECT_STRING)
            solver->on_call(solver->client, rule.call, area->object);
        break;
    default:
        add(solver, rule.other, moved(solver, location, &rule));
    }
}

/* Applies each rule to each location that it has not yet met. Both lists may grow meanwhile. */
static void visit(lw_solver *solver, lw_node *node)
{
    uint32_t old_locations = node->locations_done, old_rules = node->rules_done;
    uint32_t locations = node->locations_done = (uint32_t)node->locations.count;
    uint32_t rules = node->rules_done = (uint32_t)node->rules.count;
    node->is_queued = false;
    for (uint32_t r = locations == old_locations ? old_rules : 0; r < rules; r++)
        for (uint32_t l = r < old_rules ? old_locations : 0; l < locations; l++)
            apply(solver, node->rules.items[r], node->locations.items[l]);
}

void lw_solve(lw_solver *solver)
{
    size_t next = 0;
    while (next < solver->queue.count || solver->escaping.count > 0) {
        if (solver->escaping.count > 0)
            publish(solver, solver->escaping.items[--solver->escaping.count]);
        else
            visit(solver, solver->queue.items[next++]);
    }
    solver->queue.count = 0;
}

void lw_solver_start(lw_solver *solver, lw_object *outside)
{
    solver->members = new_pair_table(solver->arena);
    solver->edges = new_pair_table(solver->arena);
    solver->escaped = lw_new_node(solver);
    solver->escaped->is_full = true;
    solver->outside = lw_new_area(solver, outside);
    solver->outside->escapes = true;
}
