/* The call graph, once the points-to analysis has found the targets of calls. Unseen code is one more vertex,
 * number 0, which calls every function whose address escapes. */
#include "analyses/program/facts.h"

typedef struct {
    LW_VEC(uint32_t) successors;
    size_t next;         /* successor to follow */
    uint32_t order, low; /* as in Tarjan's algorithm; the order is from 1 */
    bool is_done, calls_itself;
} vertex;

typedef struct {
    lw_program_facts *facts;
    lw_arena *scratch;
    vertex *vertices;
    LW_VEC(uint32_t) path, open;
    uint32_t visited;
} graph;

bool lw_add_function(lw_arena *arena, lw_functions *set, const lw_function *function)
{
    LW_EACH(member, *set)
        if (*member == function)
            return false;
    LW_PUSH(arena, *set, function);
    return true;
}

static lw_call_facts *facts_of_call(lw_program_facts *facts, const lw_expr *call)
{
    if (call->id && facts->exprs[call->id].call)
        return facts->exprs[call->id].call;
    lw_call_facts *made = LW_NEW(facts->arena, lw_call_facts);
    LW_EACH(target, *lw_points_to(facts, call->operands.items[0])) {
        if ((*target)->function)
            LW_PUSH(facts->arena, made->callees, (*target)->function);
        else
            made->is_open = true;
    }
    return made;
}

const lw_functions *lw_callees(lw_program_facts *facts, const lw_expr *call, bool *open)
{
    const lw_call_facts *known = facts_of_call(facts, call);
    if (open)
        *open = known->is_open || known->callees.count == 0;
    return &known->callees;
}

bool lw_call_is_unknown(lw_program_facts *facts, const lw_expr *call)
{
    bool open = false;
    const lw_functions *callees = lw_callees(facts, call, &open);
    LW_EACH(callee, *callees)
        open |= !(*callee)->body && !lw_library_function_of(*callee);
    return open;
}

const lw_functions *lw_callbacks(lw_program_facts *facts, const lw_expr *call)
{
    const lw_call_facts *known = facts_of_call(facts, call);
    if (known->callbacks.count == 0 && lw_call_is_unknown(facts, call))
        return &facts->escaped_functions;
    return &known->callbacks;
}

const lw_functions *lw_exit_handlers(lw_program_facts *facts)
{
    return &facts->exit_handlers;
}

const lw_functions *lw_escaped_functions(lw_program_facts *facts)
{
    return &facts->escaped_functions;
}

const lw_call_sites *lw_callers(lw_program_facts *facts, const lw_function *function, bool *open)
{
    const lw_function_facts *known = lw_facts_on(facts, function);
    if (open)
        *open = known->escapes || known->is_callback || !known->is_reachable;
    return &known->callers;
}

bool lw_is_reachable(lw_program_facts *facts, const lw_function *function)
{
    return lw_facts_on(facts, function)->is_reachable;
}

bool lw_is_recursive(lw_program_facts *facts, const lw_function *function)
{
    return lw_facts_on(facts, function)->is_recursive;
}

/* ---- Building it ---- */

static void add_edges(graph *g, uint32_t from, const lw_functions *targets)
{
    LW_EACH(target, *targets) {
        LW_PUSH(g->scratch, g->vertices[from].successors, (*target)->id);
        g->vertices[from].calls_itself |= (*target)->id == from;
    }
}

static void add_call(graph *g, const lw_function *caller, lw_call_facts *call)
{
    lw_program_facts *facts = g->facts;
    LW_EACH(callee, call->callees) {
        LW_PUSH(facts->arena, lw_facts_on(facts, *callee)->callers, call->site);
        if (lw_pointer_use_of(*callee) == LW_USE_EXIT) {
            LW_EACH(handler, facts->exit_handlers)
                lw_add_function(facts->arena, &call->callbacks, *handler);
        }
    }
    add_edges(g, caller->id, &call->callees);
    add_edges(g, caller->id, &call->callbacks);
    if (lw_call_is_unknown(facts, call->site.call))
        LW_PUSH(g->scratch, g->vertices[caller->id].successors, 0);
}

/* Takes the cycle whose first vertex is `root` off the stack. */
static void close_cycle(graph *g, uint32_t root)
{
    lw_functions cycle = {0};
    bool with_unseen = false;
    uint32_t id = 0;
    do {
        id = g->open.items[--g->open.count];
        g->vertices[id].is_done = true;
        with_unseen |= id == 0;
        if (id != 0)
            LW_PUSH(g->scratch, cycle, g->facts->program->functions.items[id - 1]);
    } while (id != root);
    LW_EACH(function, cycle)
        lw_facts_on(g->facts, *function)->is_recursive =
            cycle.count > 1 || with_unseen || g->vertices[root].calls_itself;
    lw_summarize(g->facts, &cycle, with_unseen);
}

static void reach(graph *g, uint32_t id)
{
    g->vertices[id].order = g->vertices[id].low = ++g->visited;
    LW_PUSH(g->scratch, g->path, id);
    LW_PUSH(g->scratch, g->open, id);
}

/* Chains of calls have no limit on their length, so this keeps its own stack. */
static void search_from(graph *g, uint32_t start)
{
    reach(g, start);
    while (g->path.count > 0) {
        uint32_t id = g->path.items[g->path.count - 1];
        vertex *self = &g->vertices[id];
        if (self->next == self->successors.count) {
            g->path.count--;
            if (self->low == self->order)
                close_cycle(g, id);
            continue;
        }
        const vertex *successor = &g->vertices[self->successors.items[self->next]];
        if (successor->order == 0) {
            reach(g, self->successors.items[self->next]);
            continue;
        }
        if (!successor->is_done)
            self->low = MIN(self->low, successor->low);
        self->next++;
    }
}

void lw_close_call_graph(lw_program_facts *facts)
{
    g_autoptr(lw_arena) scratch = lw_arena_new();
    size_t count = facts->program->functions.count + 1;
    graph g = {.facts = facts, .scratch = scratch, .vertices = LW_NEW_ARRAY(scratch, vertex, count)};
    add_edges(&g, 0, &facts->escaped_functions);
    LW_EACH(function, facts->program->functions) {
        LW_EACH(call, lw_facts_on(facts, *function)->calls)
            add_call(&g, *function, *call);
    }
    for (uint32_t id = 0; id < count; id++)
        if (g.vertices[id].order == 0)
            search_from(&g, id);
}
