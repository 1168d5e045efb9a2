/* Data regions, which keep arrays on the device from one loop to the next.
 *
 * Unless its data are surely held, a construct has its own clauses, which do nothing for what is present. A
 * data region is therefore right whatever it holds, as long as host code within it, in called functions too,
 * fetches what it will read and sends back what it has written. An array for which that cannot be arranged is
 * not held. */
#include "advisors/writers/directives/deep.h"
#include "advisors/writers/directives/thresholds.h"
#include "ir/tree.h"

#include <string.h>

/* ---- What a region names ---- */

static bool is_worth_holding(const lw_holder *h, const lw_objects *objects, const lw_tally *total,
                             GHashTable *held)
{
    bool is_reused = false;
    LW_EACH(object, *objects) {
        if (!g_hash_table_contains(h->wanted, *object) || g_hash_table_contains(total->lost, *object) ||
            g_hash_table_contains(held, *object))
            return false;
        is_reused |= GPOINTER_TO_INT(g_hash_table_lookup(total->uses, *object)) > 1;
    }
    return is_reused;
}

/* A section within a data region must not be longer than the region's. */
static void lengthen(lw_holder *h, lw_host_sections *handles, const lw_stmt *at)
{
    GHashTable *located = h->offload->located;
    for (size_t before = SIZE_MAX; before != g_hash_table_size(h->measured) + g_hash_table_size(located);) {
        before = g_hash_table_size(h->measured) + g_hash_table_size(located);
        LW_EACH(handle, *handles) {
            if (lw_has_any(located, handle->objects))
                handle->section = lw_located_section(h->arena, h->offload->plan, handle->section.pointer, at);
            else if (handle->section.kind && lw_has_any(h->measured, handle->objects))
                handle->section =
                    lw_measured_section(h->arena, h->offload->plan, handle->section.pointer, at);
            lw_note_length(h, &handle->section, handle->objects);
        }
    }
}

/* ---- Directions ---- */

static bool host_fills(const lw_holder *h, const lw_stmt *stmt, const lw_object *object)
{
    const lw_host_sections *touches = g_hash_table_lookup(h->touches, stmt);
    bool fills = false;
    for (size_t i = 0; touches && i < touches->count; i++) {
        const lw_host_section *touch = &touches->items[i];
        if (!lw_objects_may_include(touch->objects, object))
            continue;
        lw_datum datum = {.exact = touch->section,
                          .whole =
                              lw_whole_section(h->arena, h->offload->plan, touch->section.pointer, stmt)};
        if (touch->reads || !lw_touches_all(h->arena, &datum))
            return false;
        fills = true;
    }
    return fills;
}

/* Whether the first thing that the statements do to the object is to fill it. Unless it must be `sure`, that
 * may be in a loop which makes no trip, or through a pointer which leads to another. */
static bool fills_first(const lw_holder *h, const lw_stmts *run, const lw_object *object, bool sure)
{
    LW_EACH(stmt, *run) {
        const lw_effects *effects = lw_effects_of_stmt(h->facts, *stmt);
        if (!lw_objects_may_include(effects->reads, object) &&
            !lw_objects_may_include(effects->writes, object)) {
            if (sure && lw_has_jumps_across(*stmt))
                return false;
            continue;
        }
        const lw_construct *construct = g_hash_table_lookup(h->offload->construct_at, *stmt);
        const lw_expr *call = (*stmt)->kind == LW_STMT_EXPR ? (*stmt)->expr : NULL;
        const lw_function *callee = call && call->kind == LW_EXPR_CALL ? lw_direct_callee(call) : NULL;
        if (!lw_launches(h, *stmt))
            return !sure && host_fills(h, *stmt, object);
        if (!construct && (callee || (*stmt)->kind == LW_STMT_BLOCK))
            return (!callee || callee->body) &&
                   fills_first(h, callee ? &callee->body->children : &(*stmt)->children, object, sure);
        if (!construct)
            return !sure && lw_is_loop(*stmt) &&
                   fills_first(h, &(lw_stmts){.items = (const lw_stmt **)&(*stmt)->body, .count = 1}, object,
                               sure);
        LW_EACH(datum, construct->data)
            if (lw_objects_may_include(datum->array->objects, object) &&
                !(lw_is_filled(datum) && lw_touches_all(h->arena, datum) &&
                  (!sure || (datum->array->objects->count == 1 && !construct->guards.count))))
                return false;
        return true;
    }
    return false;
}

bool lw_is_one_block(const lw_holder *h, const lw_object *object)
{
    const lw_function *allocator = object->kind == LW_OBJECT_HEAP ? lw_direct_callee(object->site) : NULL;
    if (!allocator || allocator->body)
        return object->kind == LW_OBJECT_VAR && !lw_is_automatic(object->var);
    const lw_stmt *site = lw_allocating_statement(h->facts, object);
    return site && lw_is_reached_once(h->offload->plan, site);
}

static bool needs_copying_in(const lw_holder *h, const lw_stmts *run, const lw_object *object)
{
    static const char *const leave_junk[] = {"malloc", "aligned_alloc", "posix_memalign", "memalign", NULL};
    bool starts_as_junk = object->kind == LW_OBJECT_VAR ? lw_is_automatic(object->var) && !object->var->init
                                                        : g_strv_contains(leave_junk, object->allocator);
    if (starts_as_junk && !lw_may_happen(h->offload->plan, object, LW_WRITTEN_BEFORE, run->items[0]))
        return !fills_first(h, run, object, false);
    return !lw_is_one_block(h, object) || !fills_first(h, run, object, true);
}

static lw_copying direction_of(const lw_holder *h, const lw_stmts *run, const lw_objects *objects)
{
    bool in = false, out = false;
    LW_EACH(object, *objects) {
        in |= needs_copying_in(h, run, *object);
        out |= g_hash_table_contains(h->written, *object) &&
               lw_may_happen(h->offload->plan, *object, LW_READ_AFTER, run->items[run->count - 1]);
    }
    return in ? (out ? LW_COPY_BOTH : LW_COPY_IN) : out ? LW_COPY_OUT : LW_CREATE;
}

/* ---- Regions ---- */

/* The run reaches an object only through its roots, so one is surely held if each of those has a section. */
static lw_host_sections find_handles(lw_holder *h, const lw_stmts *run, const lw_held *held,
                                     GHashTable *unsure)
{
    lw_tally total = lw_tally_of(h, run);
    lw_exprs roots = lw_roots_of(h->offload, run, h->wanted, unsure);
    lw_host_sections handles = {0};
    LW_EACH(root, roots) {
        const lw_objects *objects = lw_points_to(h->facts, *root);
        if (is_worth_holding(h, objects, &total, held->maybe))
            LW_PUSH(h->arena, handles,
                    (lw_host_section){lw_whole_section(h->arena, h->offload->plan, *root, run->items[0]),
                                      .objects = objects});
        else
            lw_add_objects(unsure, objects);
    }
    lengthen(h, &handles, run->items[0]);
    LW_EACH(handle, handles)
        if (!handle->section.kind)
            lw_add_objects(unsure, handle->objects);
    return handles;
}

static lw_held *copy_of(lw_arena *arena, const lw_held *held)
{
    lw_held *copy = LW_NEW(arena, lw_held);
    *copy = (lw_held){lw_pointer_map(arena), lw_pointer_map(arena), held && held->may_be_small};
    if (held) {
        lw_add_set(copy->maybe, held->maybe);
        lw_add_set(copy->surely, held->surely);
    }
    return copy;
}

/* The outermost region makes the size test for all within it, so that their data are on one side or the
 * other. Deep copies that stay on the device need one likewise. Null if there is none to make here. */
static const char *size_test_of(lw_holder *h, const lw_stmts *run, const lw_held *held, const lw_sums *bytes)
{
    bool is_lone = run->count == 1 && g_hash_table_contains(h->offload->construct_at, run->items[0]);
    if (held->may_be_small || g_hash_table_size(held->maybe) ||
        (!bytes && (is_lone || !lw_keeps_deep_copies(h, run))))
        return NULL;
    return lw_size_test(h->offload, h, run, bytes ? bytes : &(lw_sums){0});
}

/* GCC's runtime allocates and frees a small block for each launch, and all of a directive's data as one.
 * Unless another small block lives, the driver has to map memory each time; see docs/performance.md. */
static void keep_foothold(lw_offload *offload, const lw_stmt *at, const char *flag, lw_pragma_lines *lines)
{
    lw_arena *arena = offload->arena;
    const lw_file *file = at->origin.range.file;
    const lw_line_cause *why = lw_cause_at(
        arena, "launch-overhead",
        "While this has a block of its own on the device, launches find room for their arguments beside it.",
        NULL, (lw_range){0});
    lw_data_clauses clauses = {0};
    LW_PUSH(arena, clauses.sections[LW_CREATE], "lw_foothold");
    lw_add_line(arena, lines, why, "%s", lw_data_directive(offload, &clauses, flag));
    if (!g_hash_table_add(offload->marked, lw_format(arena, "%p foothold", (const void *)file)))
        return;
    lw_pragma_lines top = {0};
    lw_add_comment(arena, &top, why);
    lw_add_line(arena, &top, why, "static char lw_foothold[1] __attribute__((unused));");
    lw_put_lines_on_top(offload, file, &top);
}

/* Returns all that is held within the run. */
static const lw_held *hold_around(lw_holder *h, const lw_stmts *run, const lw_held *held)
{
    const lw_stmt *first = run->items[0];
    GHashTable *unsure = lw_pointer_map(h->arena);
    lw_host_sections handles = find_handles(h, run, held, unsure);
    lw_held *within = copy_of(h->arena, held);
    lw_pragma_lines before = {0}, aliases = {0}, prefixes = {0}, after = {0};
    lw_data_clauses clauses = {0};
    lw_sums bytes = {0};
    const lw_line_cause *why =
        lw_cause_at(h->arena, "data-region", "These arrays stay on the device from one loop to the next.",
                    NULL, first->origin.range);
    LW_EACH(handle, handles) {
        if (!handle->section.kind)
            continue;
        lw_add_objects(within->maybe, handle->objects);
        LW_EACH(object, *handle->objects)
            if (!g_hash_table_contains(unsure, *object))
                g_hash_table_add(within->surely, (void *)*object);
        lw_section section = lw_through_alias(h->offload, &handle->section, first, &aliases, why);
        lw_copying way = direction_of(h, run, handle->objects);
        lw_count_copies(h->arena, &bytes, &section, way);
        if (way == LW_COPY_IN && lw_send_prefix(h, run, &handles, handle, &prefixes))
            way = LW_CREATE;
        lw_add_once(h->arena, &clauses.sections[way], lw_use_section(h->offload, &section, first));
    }
    bool holds_more = g_hash_table_size(within->maybe) > g_hash_table_size(held->maybe);
    const char *test = size_test_of(h, run, held, holds_more ? &bytes : NULL);
    if (!holds_more && !test)
        return held;
    within->may_be_small |= test != NULL;
    const char *flag = within->may_be_small ? lw_use_size_flag(h->offload, first) : NULL;
    const lw_line_cause *weighed =
        lw_cause_at(h->arena, "data-region", "A small input stays on the host.", NULL, first->origin.range);
    if (test)
        lw_add_line(h->arena, &before, weighed, "%s = %s;", flag, test);
    if (holds_more) {
        lw_add_comment(h->arena, &before, why);
        lw_append_lines(h->arena, &before, &aliases);
        if (h->offload->dialect == LW_OPENACC && !g_hash_table_size(held->maybe))
            keep_foothold(h->offload, first, flag, &before);
        lw_add_line(h->arena, &before, why, "%s", lw_data_directive(h->offload, &clauses, flag));
    }
    if (holds_more && (run->count > 1 || prefixes.count || !lw_is_loop(first) ||
                       g_hash_table_contains(h->offload->construct_at, first))) {
        lw_add_line(h->arena, &before, why, "{");
        lw_append_lines(h->arena, &before, &prefixes);
        lw_add_line(h->arena, &after, why, "}");
    }
    if (test)
        lw_add_line(h->arena, &after, weighed, "%s = 1;", flag);
    lw_surround(h->offload, first, run->items[run->count - 1], &before, &after,
                aliases.count || (test && lw_stands_alone(first)));
    return within;
}

/* Whether a variable that a run declares is used after it. A sizeof leaves no trace but in the text. */
static bool is_used_later(const lw_var *var, const lw_stmt *last)
{
    const lw_range *block = &last->parent->origin.range, *end = &last->origin.range;
    g_autofree char *escaped = g_regex_escape_string(var->name, -1);
    g_autofree char *pattern = g_strdup_printf("\\b%s\\b", escaped);
    LW_EACH(sibling, last->parent->children)
        if ((*sibling)->id > last->id && lw_stmt_mentions(*sibling, var))
            return true;
    if (block->file != end->file || block->end < end->end)
        return true;
    g_autofree char *rest = g_strndup(end->file->text + end->end, block->end - end->end);
    return g_regex_match_simple(pattern, rest, G_REGEX_RAW, 0);
}

static bool find_literal(const lw_expr *expr, void *data)
{
    *(bool *)data |= expr->kind == LW_EXPR_LITERAL && expr->var->address_taken;
    return true;
}

static bool can_enclose(const lw_stmt *stmt)
{
    bool has_literal = false; /* that would end with our braces */
    if (stmt->kind == LW_STMT_EXPR || stmt->kind == LW_STMT_DECLARE)
        lw_walk_stmt(stmt, &(lw_visitor){.expr = find_literal, .data = &has_literal});
    const lw_range *at = &stmt->origin.range;
    /* A header's text may serve another unit, where the same region would be wrong. */
    if (has_literal || at->file != stmt->function->unit->file || !lw_can_surround(stmt) ||
        lw_has_jumps_across(stmt))
        return false;
    /* A declaration must be of scalars alone, whose addresses cannot outlive the braces, and define no type.
     */
    LW_EACH(var, stmt->vars)
        if ((*var)->address_taken || memchr(at->file->text + at->begin, '{', at->end - at->begin))
            return false;
    return stmt->kind != LW_STMT_DECLARE || stmt->vars.count;
}

/* How host code after the last launch reads what kernels write. */
typedef enum { READS_NOTHING, READS_ELEMENTS, READS_MORE } reading;

static reading reading_of(lw_holder *h, const lw_stmt *stmt)
{
    lw_tally tally = lw_tally_of(h, &(lw_stmts){.items = &stmt, .count = 1});
    const lw_host_sections *touches = g_hash_table_lookup(h->touches, stmt);
    if (!touches || g_hash_table_size(tally.lost))
        return READS_MORE;
    LW_EACH(touch, *touches)
        if (touch->writes || touch->section.kind != LW_EXACT || lw_degree_of(touch->section.count))
            return READS_MORE;
    return touches->count ? READS_ELEMENTS : READS_NOTHING;
}

/* From a statement that launches to the last such that one pair of braces can take in, and on to the last use
 * of what is declared between them. Reads of a few elements that come next are taken in too, as they may save
 * copying whole arrays out. */
static lw_stmts run_from(lw_holder *h, const lw_stmt **parts, size_t count)
{
    lw_stmts run = {.items = parts};
    lw_vars declared = {0};
    bool has_more = false, reads_little = true;
    for (size_t i = 0; i < count && can_enclose(parts[i]) && lw_launches(h, parts[0]); i++) {
        LW_EACH(var, parts[i]->vars)
            LW_PUSH(h->arena, declared, *var);
        reading read = lw_launches(h, parts[i]) ? READS_NOTHING : reading_of(h, parts[i]);
        reads_little = lw_launches(h, parts[i]) || (reads_little && read != READS_MORE);
        has_more |= lw_launches(h, parts[i]) || (reads_little && read == READS_ELEMENTS);
        bool can_end = has_more && lw_is_plain_text_between(parts[0], parts[i]);
        LW_EACH(var, declared)
            can_end = can_end && !is_used_later(*var, parts[i]);
        if (can_end) {
            run.count = i + 1;
            declared.count = 0;
            has_more = false;
        }
    }
    return run;
}

/* The first statement of a run that keeps an array from being held which the others use; else the count. */
static size_t first_obstacle(lw_holder *h, const lw_stmts *run, const lw_held *held)
{
    lw_tally total = lw_tally_of(h, run);
    for (size_t i = 0; i < run->count && run->count > 1; i++) {
        GHashTableIter each;
        g_hash_table_iter_init(&each, lw_tally_of(h, &(lw_stmts){.items = run->items + i, .count = 1}).lost);
        for (void *object; g_hash_table_iter_next(&each, &object, NULL);)
            if (g_hash_table_contains(h->wanted, object) && !g_hash_table_contains(held->maybe, object) &&
                GPOINTER_TO_INT(g_hash_table_lookup(total.uses, object)) > 1)
                return i;
    }
    return run->count;
}

/* ---- Going through the program, callers first ---- */

typedef struct {
    lw_holder *holder;
    GHashTable *on_entry; /* from a function to its lw_held */
    GHashTable *seen;     /* the calls that have added to that */
    const lw_held *held;
} walk;

static gboolean is_missing_from(void *object, G_GNUC_UNUSED void *value, void *set)
{
    return !g_hash_table_contains(set, object);
}

static bool pass_on_held(const lw_expr *expr, void *data)
{
    walk *at = data;
    bool open = false;
    if (expr->kind != LW_EXPR_CALL)
        return true;
    g_hash_table_add(at->seen, (void *)expr);
    LW_EACH(callee, *lw_callees(at->holder->facts, expr, &open)) {
        lw_held *known = g_hash_table_lookup(at->on_entry, *callee);
        if (known) {
            known->may_be_small |= at->held->may_be_small;
            lw_add_set(known->maybe, at->held->maybe);
            g_hash_table_foreach_remove(known->surely, is_missing_from, at->held->surely);
        } else if (lw_launches(at->holder, *callee)) {
            g_hash_table_insert(at->on_entry, (void *)*callee, copy_of(at->holder->arena, at->held));
        }
    }
    return true;
}

static void visit(walk at, const lw_stmt *stmt);

static void visit_in_turn(walk at, const lw_stmt **parts, size_t count)
{
    for (size_t i = 0; i < count;) {
        lw_stmts run = run_from(at.holder, parts + i, count - i);
        walk within = at;
        if (run.count)
            within.held = hold_around(at.holder, &run, at.held);
        size_t length = MAX(run.count, 1), obstacle = first_obstacle(at.holder, &run, within.held);
        if (obstacle < run.count) {
            visit_in_turn(within, parts + i, obstacle);
            visit_in_turn(within, parts + i + obstacle, 1);
            visit_in_turn(within, parts + i + obstacle + 1, length - obstacle - 1);
        }
        for (size_t k = 0; k < length && obstacle == run.count; k++)
            visit(within, parts[i + k]);
        i += length;
    }
}

static void visit(walk at, const lw_stmt *stmt)
{
    lw_holder *h = at.holder;
    const lw_construct *construct = g_hash_table_lookup(h->offload->construct_at, stmt);
    if (construct) {
        g_hash_table_insert(h->offload->held, (void *)construct, (void *)at.held);
        return;
    }
    if (lw_is_stretch(h, stmt)) {
        lw_write_fetches(h, stmt);
        lw_write_updates(h, stmt, at.held->maybe);
        return;
    }
    lw_exprs header = lw_header_of(h->arena, stmt);
    lw_stmts parts = lw_parts_of(h->arena, stmt);
    LW_EACH(expr, header)
        lw_walk_expr(*expr, &(lw_visitor){.expr = pass_on_held, .data = &at});
    size_t together = stmt->kind == LW_STMT_BLOCK && !stmt->text ? parts.count : 1;
    for (size_t i = 0; i < parts.count; i += together)
        visit_in_turn(at, parts.items + i, together);
}

static void visit_function(walk at, const lw_function *function, GHashTable *visited)
{
    bool open = false;
    if (!lw_launches(at.holder, function) || !g_hash_table_add(visited, (void *)function))
        return;
    const lw_call_sites *sites = lw_callers(at.holder->facts, function, &open);
    LW_EACH(site, *sites)
        if (site->stmt)
            visit_function(at, site->stmt->function, visited);
    LW_EACH(site, *sites)
        open |= !g_hash_table_contains(at.seen, site->call);
    lw_held *held = copy_of(at.holder->arena, g_hash_table_lookup(at.on_entry, function));
    if (open)
        g_hash_table_remove_all(held->surely);
    at.held = held;
    visit(at, function->body);
}

void lw_write_data_regions(lw_offload *offload)
{
    const lw_program *program = offload->plan->program;
    /* A longjmp could leave a data region by the side. */
    LW_EACH(function, program->functions)
        if ((*function)->body &&
            lw_effects_of_function(offload->plan->whole, *function)->causes[LW_EFFECT_SETJMP].what)
            return;
    walk at = {lw_new_holder(offload), lw_pointer_map(offload->arena),
               .seen = lw_pointer_map(offload->arena)};
    GHashTable *visited = lw_pointer_map(offload->arena);
    /* Every stretch is read first, since one that measures an array bears on all regions that hold it. */
    LW_EACH(function, program->functions)
        if (lw_launches(at.holder, *function))
            lw_tally_of(at.holder, &(lw_stmts){.items = &(const lw_stmt *){(*function)->body}, .count = 1});
    LW_EACH(function, program->functions)
        visit_function(at, *function, visited);
}
