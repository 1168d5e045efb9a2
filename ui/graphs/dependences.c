/* The dependence graph of one loop: its statements, and the values and memory that tie them to each other. */
#include "analyses/distances/distances.h"
#include "analyses/distances/relations.h"
#include "ir/print.h"
#include "ir/tree.h"
#include "ui/charts/canvas.h"
#include "ui/graphs/graph.h"
#include "ui/text.h"
#include "ui/views/phrases.h"

enum { LONGEST_STATEMENT = 140, LONGEST_PLACE = 32, MOST_LABEL_LINES = 5 };
/* A few statements alone would show little, so their arrays stand beside them. */
enum { FEW_STATEMENTS = 4, FEW_ARRAYS = 8 };

/* How a dependence bears on the loop. */
static const lw_style WITHIN = LW_STYLE_FAINT, CARRIED = LW_STYLE_BAD, POSSIBLE = LW_STYLE_DOUBT,
                      REMOVED = LW_STYLE_CAUTION, INNER = LW_STYLE_ACCENT;

/* A simple statement, or the header of another. */
typedef struct {
    const lw_stmt *stmt;
    lw_exprs reads, writes; /* places */
} step;

typedef struct {
    size_t node, step;
    bool writes;
} array_use;

typedef struct {
    lw_arena *arena;
    const lw_loop *loop;
    lw_graph *graph;
    LW_VEC(step) steps;
    LW_VEC(array_use) array_uses;
    size_t first_step;    /* among the nodes */
    GHashTable *by_place; /* to the number of its step, from 1 */
    GHashTable *by_stmt;  /* likewise */
    GHashTable *edges;    /* from "from to style" to the edge's number, from 1 */
} builder;

/* ---- Statements ---- */

static bool note_place(const lw_expr *expr, void *data)
{
    builder *b = data;
    step *current = &b->steps.items[b->steps.count - 1];
    bool writes = expr->kind == LW_EXPR_ASSIGN || expr->kind == LW_EXPR_STEP;
    if (expr->kind == LW_EXPR_LOAD || (writes && expr->op != LW_OP_NONE))
        LW_PUSH(b->arena, current->reads, expr->operands.items[0]);
    if (writes)
        LW_PUSH(b->arena, current->writes, expr->operands.items[0]);
    g_hash_table_insert(b->by_place, (void *)expr, GSIZE_TO_POINTER(b->steps.count));
    return true;
}

/* Whether it is a for's header, or the first clause of one, that does no more than count. */
static bool is_counting(const builder *b, const lw_stmt *stmt)
{
    const lw_stmt *header = stmt->parent && stmt->parent->init == stmt ? stmt->parent : stmt;
    if (header->kind != LW_STMT_FOR)
        return false;
    LW_EACH(access, b->loop->accesses)
        if (access->stmt == stmt)
            return false;
    lw_plain_header plain;
    return stmt != b->loop->stmt || b->loop->trips || lw_read_plain_header(stmt, &plain);
}

static bool note_step(const lw_stmt *stmt, void *data)
{
    builder *b = data;
    lw_exprs own = lw_own_exprs(b->arena, stmt);
    bool leaves = stmt->kind == LW_STMT_RETURN || stmt->kind == LW_STMT_GOTO ||
                  stmt->kind == LW_STMT_OPAQUE ||
                  (stmt->kind == LW_STMT_BREAK && stmt->target == b->loop->stmt);
    if ((!own.count && !leaves) || is_counting(b, stmt))
        return true;
    LW_PUSH(b->arena, b->steps, (step){.stmt = stmt});
    g_hash_table_insert(b->by_stmt, (void *)stmt, GSIZE_TO_POINTER(b->steps.count));
    LW_EACH(expr, own)
        lw_walk_expr(*expr, &(lw_visitor){.expr = note_place, .data = b});
    if (stmt->kind == LW_STMT_DECLARE)
        LW_EACH(var, stmt->vars)
            if ((*var)->init)
                LW_PUSH(b->arena, b->steps.items[b->steps.count - 1].writes, lw_make_place(b->arena, *var));
    return true;
}

static const char *step_text(lw_arena *arena, const lw_stmt *stmt)
{
    lw_range at = stmt->origin.range;
    if (stmt->kind == LW_STMT_EXPR && (!stmt->origin.exact || !at.file || !at.file->text))
        return lw_expr_text(arena, stmt->expr);
    if (stmt->body && stmt->expr && (stmt->kind == LW_STMT_DO || stmt->origin.from_macro))
        return lw_format(arena, "(%s)?", lw_expr_text(arena, stmt->expr));
    uint32_t end = stmt->body ? CLAMP(stmt->body->origin.range.begin, at.begin, at.end) : at.end;
    GString *text = g_string_new(NULL);
    for (uint32_t i = at.begin; at.file && at.file->text && i < end; i++)
        if (!g_ascii_isspace(at.file->text[i]))
            g_string_append_c(text, at.file->text[i]);
        else if (text->len && text->str[text->len - 1] != ' ')
            g_string_append_c(text, ' ');
    return g_strchomp(lw_arena_adopt(arena, g_string_free(text, false), g_free));
}

static void add_step_nodes(builder *b)
{
    b->first_step = b->graph->nodes.count;
    LW_EACH(each, b->steps)
        LW_PUSH(b->arena, b->graph->nodes,
                (lw_node){.title = lw_format(
                              b->arena, "%u: %s", each->stmt->origin.range.line,
                              lw_fitted(b->arena, step_text(b->arena, each->stmt), LONGEST_STATEMENT)),
                          .nickname = lw_format(b->arena, "line %u", each->stmt->origin.range.line)});
}

/* From 1; 0 if the place belongs to no step. One in a called function belongs to the call's. */
static size_t step_of(const builder *b, const lw_expr *place)
{
    size_t number = GPOINTER_TO_SIZE(g_hash_table_lookup(b->by_place, place));
    LW_EACH(access, b->loop->accesses)
        if (!number && access->place == place)
            number = GPOINTER_TO_SIZE(g_hash_table_lookup(b->by_stmt, access->stmt));
    return number;
}

/* ---- Edges ---- */

static void add_label_line(lw_arena *arena, lw_strings *label, const char *line)
{
    LW_EACH(known, *label)
        if (g_str_equal(*known, line))
            return;
    if (label->count <= MOST_LABEL_LINES)
        LW_PUSH(arena, *label, label->count < MOST_LABEL_LINES ? line : "and more");
}

/* Edges with the same ends and style are one. `line` may be null. */
static void tie_nodes(builder *b, size_t from, size_t to, lw_style style, const char *line)
{
    lw_graph *graph = b->graph;
    char *key = lw_format(b->arena, "%zu %zu %d", from, to, style);
    if (!g_hash_table_contains(b->edges, key)) {
        LW_PUSH(b->arena, graph->edges, (lw_edge){from, to, .style = style});
        g_hash_table_insert(b->edges, key, GSIZE_TO_POINTER(graph->edges.count));
    }
    if (line)
        add_label_line(b->arena,
                       &graph->edges.items[GPOINTER_TO_SIZE(g_hash_table_lookup(b->edges, key)) - 1].label,
                       line);
    for (int end = 0; end < 2; end++) {
        lw_node *node = &graph->nodes.items[end ? to : from];
        node->weight += style == WITHIN ? 1 : style == CARRIED ? 1e6 : 1e3;
        if (style == CARRIED || (style != WITHIN && style != INNER && node->style == LW_STYLE_PLAIN))
            node->style = style;
    }
}

static void tie(builder *b, size_t from, size_t to, lw_style style, const char *line)
{
    if (from && to)
        tie_nodes(b, b->first_step + from - 1, b->first_step + to - 1, style, line);
}

static bool holds(const lw_exprs *places, const lw_expr *place)
{
    LW_EACH(each, *places)
        if (lw_same_expr(*each, place))
            return true;
    return false;
}

/* Ties a read to the writes of that very place before it. False if a value may come from further back. */
static bool tie_to_earlier_writes(builder *b, size_t reader, const lw_expr *place)
{
    for (size_t writer = reader - 1; writer > 0; writer--) {
        const step *earlier = &b->steps.items[writer - 1];
        if (!holds(&earlier->writes, place))
            continue;
        tie(b, writer, reader, WITHIN, NULL);
        if (earlier->stmt->parent->kind == LW_STMT_BLOCK &&
            lw_stmt_contains(earlier->stmt->parent, b->steps.items[reader - 1].stmt))
            return true;
    }
    return false;
}

static void tie_carried_scalar(builder *b, size_t reader, const lw_expr *place)
{
    LW_EACH(scalar, b->loop->scalars)
        if ((*scalar)->role == LW_SCALAR_CARRIED && place->kind == LW_EXPR_VAR &&
            (*scalar)->var == place->var)
            LW_EACH(write, (*scalar)->writes)
                tie(b, step_of(b, *write), reader, CARRIED,
                    lw_format(b->arena, "flow of %s to a later iteration", (*scalar)->name));
}

static void tie_scalars(builder *b)
{
    for (size_t reader = 1; reader <= b->steps.count; reader++) {
        const step *each = &b->steps.items[reader - 1];
        LW_EACH(place, each->reads)
            if (!tie_to_earlier_writes(b, reader, *place))
                tie_carried_scalar(b, reader, *place);
        size_t test = 0;
        for (const lw_stmt *outer = each->stmt; !test && outer != b->loop->stmt;)
            test = GPOINTER_TO_SIZE(g_hash_table_lookup(b->by_stmt, outer = outer->parent));
        tie(b, test, reader, WITHIN, NULL);
    }
    LW_EACH(scalar, b->loop->scalars)
        if ((*scalar)->role == LW_SCALAR_REDUCTION)
            LW_EACH(write, (*scalar)->writes)
                tie(b, step_of(b, *write), step_of(b, *write), REMOVED,
                    lw_format(b->arena, "%s into %s, in any order", lw_combine_name((*scalar)->combine),
                              (*scalar)->name));
}

static const char *distance_text(lw_arena *arena, const lw_dependence *dependence)
{
    lw_strings indices = {0}, distances = {0};
    LW_EACH(entry, dependence->vector) {
        LW_PUSH(arena, indices, entry->index);
        LW_PUSH(arena, distances,
                entry->has_distance ? lw_format(arena, "%" G_GINT64_FORMAT, entry->distance) : "*");
    }
    if (indices.count > 1)
        return lw_format(arena, "distance (%s) in (%s)", lw_join(arena, &distances, ", "),
                         lw_join(arena, &indices, ", "));
    return lw_format(arena, "distance %s in %s", lw_join(arena, &distances, ""),
                     lw_join(arena, &indices, ""));
}

/* A serial verdict's witness settles what the relations leave in doubt. */
static bool is_witnessed(const lw_loop *loop, const lw_dependence *dependence)
{
    LW_EACH(reason, loop->reasons)
        if (loop->verdict == LW_SERIAL && dependence->carrier == 0 && reason->witness &&
            reason->witness->first && reason->witness->second &&
            lw_same_expr(reason->witness->first, dependence->source) &&
            lw_same_expr(reason->witness->second, dependence->sink))
            return true;
    return false;
}

static void tie_memory(builder *b, const lw_dependence *each)
{
    lw_arena *arena = b->arena;
    bool is_doubtful = each->doubt && !is_witnessed(b->loop, each);
    const char *kind = lw_format(arena, "%s%s%s", each->is_flow ? "+flow" : "", each->is_anti ? "+anti" : "",
                                 each->is_output ? "+output" : "");
    kind += *kind == '+';
    const char *source = lw_fitted(arena, lw_expr_text(arena, each->source), LONGEST_PLACE);
    const char *sink = lw_fitted(arena, lw_expr_text(arena, each->sink), LONGEST_PLACE);
    const char *line = lw_format(arena, "%s%s %s%s%s, %s", is_doubtful ? "maybe " : "", kind, source,
                                 g_str_equal(source, sink) ? "" : " to ",
                                 g_str_equal(source, sink) ? "" : sink, distance_text(arena, each));
    size_t from = step_of(b, each->source), to = step_of(b, each->sink);
    if (each->is_privatised && each->is_flow) {
        tie(b, from, from, REMOVED, lw_format(arena, "each thread has its own %s", source));
        tie(b, from, from < to ? to : 0, WITHIN, NULL);
    } else if (each->is_reorderable && each->carrier == 0) {
        tie(b, from, to, REMOVED, lw_format(arena, "updates of %s, in any order", source));
    } else if (!each->is_privatised) {
        tie(b, from, to, each->carrier > 0 ? INNER : is_doubtful ? POSSIBLE : CARRIED, line);
    }
}

/* A call or an exit that orders the iterations ties its statement to itself. */
static void tie_effect(builder *b, const lw_reason *reason)
{
    size_t found = 0;
    for (size_t i = 0; i < b->steps.count; i++) {
        lw_range range = b->steps.items[i].stmt->origin.range;
        if (range.file == reason->at.file && range.begin <= reason->at.begin && reason->at.begin < range.end)
            found = i + 1;
    }
    tie(b, found, found, CARRIED, lw_format(b->arena, "order matters: %s", reason->witness->element));
}

typedef struct {
    lw_arena *arena;
    const lw_expr *wanted;
    bool is_found;
    lw_functions entered;
} search;

static bool search_expr(const lw_expr *expr, void *data)
{
    search *state = data;
    state->is_found |= expr == state->wanted;
    const lw_function *callee = expr->kind == LW_EXPR_CALL ? lw_direct_callee(expr) : NULL;
    LW_EACH(known, state->entered)
        callee = *known == callee ? NULL : callee;
    if (callee)
        LW_PUSH(state->arena, state->entered, callee);
    return !state->is_found;
}

/* The first step that holds the place, or calls a function that does; or 0. */
static size_t step_reaching(const builder *b, const lw_expr *place)
{
    size_t number = step_of(b, place);
    for (size_t i = 0; !number && i < b->steps.count; i++) {
        search state = {.arena = b->arena, .wanted = place};
        lw_visitor visitor = {.expr = search_expr, .data = &state};
        lw_exprs own = lw_own_exprs(b->arena, b->steps.items[i].stmt);
        LW_EACH(expr, own)
            lw_walk_expr(*expr, &visitor);
        for (size_t k = 0; k < state.entered.count && !state.is_found; k++)
            lw_walk_stmt(state.entered.items[k]->body, &visitor);
        number = state.is_found ? i + 1 : 0;
    }
    return number;
}

/* For what neither the statements nor the relations show, such as a scalar that a called function carries. */
static void tie_witness(builder *b, const lw_witness *witness)
{
    const char *kind = !witness->first_writes ? "anti" : witness->second_writes ? "output" : "flow";
    tie(b, step_reaching(b, witness->first), step_reaching(b, witness->second), CARRIED,
        lw_format(b->arena, "%s of %s to a later iteration", kind, witness->element));
}

/* ---- Arrays ---- */

static void add_array_nodes(builder *b, bool written)
{
    LW_EACH(array, b->loop->arrays) {
        lw_node node = {.title = lw_format(b->arena, "%s %s", written ? "writes" : "reads", (*array)->name),
                        .style = LW_STYLE_CODE};
        LW_EACH(access, b->loop->accesses)
            if (access->array == *array && access->is_write == written)
                add_label_line(b->arena, &node.details,
                               lw_fitted(b->arena, lw_expr_text(b->arena, access->place), LONGEST_PLACE));
        if (node.details.count)
            LW_PUSH(b->arena, b->graph->nodes, node);
        LW_EACH(access, b->loop->accesses)
            if (access->array == *array && access->is_write == written && step_of(b, access->place))
                LW_PUSH(b->arena, b->array_uses,
                        (array_use){b->graph->nodes.count - 1, step_of(b, access->place), written});
    }
}

/* ---- The whole ---- */

static bool has_edge(const lw_graph *graph, lw_style style)
{
    LW_EACH(edge, graph->edges)
        if (edge->style == style)
            return true;
    return false;
}

static void add_notes(const builder *b, const lw_dependences *found)
{
    const struct {
        lw_style style;
        const char *meaning;
    } legend[] = {
        {CARRIED, "Red: carried by this loop, from one iteration to a later one. These keep it serial."},
        {POSSIBLE,
         "Purple, with \"maybe\": it would be carried by this loop, and only a run can tell if it occurs."},
        {REMOVED, "Yellow: carried, but harmless, since the port regroups the updates or gives out copies."},
        {INNER, "Blue: carried only by a loop within this one, so it stays inside one iteration."},
        {WITHIN, "An arrow with no label: a value or a test passes within one iteration, at distance 0."},
    };
    const lw_loop *loop = b->loop;
    lw_strings *notes = &b->graph->notes;
    LW_PUSH(
        b->arena, *notes,
        lw_format(b->arena, "Verdict: %s. %s", lw_verdict_name(loop->verdict),
                  loop->reasons.count ? loop->reasons.items[0].message : lw_verdict_meaning(loop->verdict)));
    for (size_t i = 0; i < G_N_ELEMENTS(legend); i++)
        if (has_edge(b->graph, legend[i].style))
            LW_PUSH(b->arena, *notes, legend[i].meaning);
    if (has_edge(b->graph, CARRIED) || has_edge(b->graph, POSSIBLE) || has_edge(b->graph, INNER))
        LW_PUSH(b->arena, *notes,
                "Flow is a write and then a read, anti a read and then a write, and output two writes. A "
                "distance is the later index less the earlier; * means that it varies.");
    if (found->is_cut_short || found->is_partial ||
        (loop->verdict == LW_SERIAL && !has_edge(b->graph, CARRIED)))
        LW_PUSH(b->arena, *notes,
                "The graph is incomplete: the loop has dependences or effects that it does not show.");
}

const lw_graph *lw_dependence_graph(lw_arena *arena, G_GNUC_UNUSED const lw_plan *plan, const lw_loop *loop)
{
    builder b = {arena,
                 loop,
                 LW_NEW(arena, lw_graph),
                 .by_place = lw_pointer_map(arena),
                 .by_stmt = lw_pointer_map(arena),
                 .edges = lw_string_map(arena)};
    b.graph->title = lw_format(arena, "Dependences of the loop at %s", loop->id);
    lw_walk_stmt(loop->stmt, &(lw_visitor){.stmt = note_step, .data = &b});
    bool shows_arrays = b.steps.count <= FEW_STATEMENTS && loop->arrays.count <= FEW_ARRAYS;
    if (shows_arrays)
        add_array_nodes(&b, false);
    add_step_nodes(&b);
    if (shows_arrays)
        add_array_nodes(&b, true);
    LW_EACH(use, b.array_uses) {
        size_t node = b.first_step + use->step - 1;
        tie_nodes(&b, use->writes ? node : use->node, use->writes ? use->node : node, WITHIN, NULL);
    }
    tie_scalars(&b);
    lw_dependences found = lw_dependences_of(arena, loop);
    LW_EACH(each, found.list)
        tie_memory(&b, each);
    bool is_shown = has_edge(b.graph, CARRIED);
    LW_EACH(reason, loop->reasons)
        if (reason->witness && !reason->witness->first)
            tie_effect(&b, reason);
        else if (reason->witness && reason->witness->second && loop->verdict == LW_SERIAL && !is_shown)
            tie_witness(&b, reason->witness);
    add_notes(&b, &found);
    return b.graph;
}
