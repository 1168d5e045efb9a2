/* Writes one construct: its directive, and the updates that keep the two copies of its data in step where its
 * own clauses do not. */
#include "advisors/planner.h"
#include "advisors/writers/directives/deep.h"
#include "advisors/writers/directives/parts.h"
#include "advisors/writers/directives/shapes.h"
#include "advisors/writers/directives/thresholds.h"
#include "ir/tree.h"

#include <string.h>

/* ---- Updates ---- */

/* If only sizes are tested and they fail, the loop does not touch an array whose own sizes imply them. */
static bool needs_refreshing(const lw_draft *d, const lw_mapped *each)
{
    bool implies_all = each->section->kind == LW_EXACT && !d->tests.count;
    LW_EACH(positive, d->positives)
        implies_all &= lw_is_positive(d->arena, *positive, &each->section->positives);
    bool is_only_the_trips =
        !d->tests.count && d->positives.count == 1 &&
        lw_same_sum(d->arena, d->positives.items[0], lw_sum_of(d->arena, d->loop->trips));
    return each->is_held && lw_has_any(d->offload->written, each->datum->array->objects) && !implies_all &&
           !is_only_the_trips;
}

/* When the condition fails, the loop runs on the host, whose copy may be old. `unless` is the condition's
 * name, or null if these lines are reached only then. */
static void refresh_for_host(lw_draft *d, const lw_line_cause *why, const char *unless,
                             lw_pragma_lines *before, lw_pragma_lines *after)
{
    const char *failed = unless ? lw_format(d->arena, "!%s", unless) : NULL;
    lw_update_batches fetched = {0}, sent = {0};
    LW_EACH(each, d->data) {
        if (!needs_refreshing(d, each))
            continue;
        lw_section section = lw_through_alias(d->offload, each->section, d->loop->stmt, before, why);
        lw_add_update(d->offload, &fetched, &section, d->loop->stmt, failed);
        if (each->datum->array->is_written)
            lw_add_update(d->offload, &sent, &section, d->loop->stmt, failed);
    }
    lw_add_update_lines(d->offload, &fetched, true, before, why);
    lw_add_update_lines(d->offload, &sent, false, after, why);
}

static bool is_declared(const lw_draft *d, const lw_var *var)
{
    return !lw_is_automatic(var) &&
           g_hash_table_contains(d->offload->declared, lw_object_of_var(d->construct->plan->whole, var));
}

static bool is_constant(const lw_type *type)
{
    return type->is_const || (type->kind == LW_TYPE_ARRAY && is_constant(type->target));
}

static void update_variable(lw_draft *d, lw_update_batches *batches, const lw_var *var, const char *condition)
{
    lw_add_update(d->offload, batches, &(lw_section){LW_WHOLE_VARIABLE, .name = var->name}, d->loop->stmt,
                  condition);
}

/* Data clauses do nothing for a global that is on the device for good. */
static void update_globals(lw_draft *d, const char *condition)
{
    lw_update_batches sent = {0}, fetched = {0};
    const lw_vars *const lists[] = {&d->construct->shared, &d->loop->inputs, &d->construct->results};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        LW_EACH(var, *lists[i])
            if (is_declared(d, *var) && !is_constant((*var)->type) && (*var)->type->kind != LW_TYPE_ARRAY)
                update_variable(d, &sent, *var, condition);
    LW_EACH(var, d->construct->results)
        if (is_declared(d, *var))
            update_variable(d, &fetched, *var, condition);
    LW_EACH(each, d->data) {
        const lw_array *array = each->datum->array;
        if (!each->is_declared || each->datum->is_private || each->datum->is_row ||
            (array->is_storage && is_constant(array->root->type)))
            continue;
        lw_section section = *each->section;
        section.positives.count = 0; /* the condition has them */
        lw_add_update(d->offload, &sent, &section, d->loop->stmt, condition);
        if (array->is_written)
            lw_add_update(d->offload, &fetched, &section, d->loop->stmt, condition);
    }
    const lw_line_cause *why =
        lw_loop_cause(d->construct, "called-from-region",
                      "Functions on the device use these globals, which no data clause copies.");
    if (sent.count)
        lw_add_comment(d->arena, &d->before, why);
    lw_add_update_lines(d->offload, &sent, false, &d->before, why);
    lw_add_update_lines(d->offload, &fetched, true, &d->after, why);
}

/* ---- The directive ---- */

static lw_copying direction_of(const lw_draft *d, const lw_mapped *each)
{
    const lw_array *array = each->datum->array;
    if (each->may_alias)
        return LW_COPY_BOTH; /* of two clauses for one array, only one takes effect each way */
    if (!array->is_written)
        return LW_COPY_IN;
    bool is_surely_all = lw_touches_all(d->arena, each->datum) && !each->datum->exact.positives.count;
    return lw_is_filled(each->datum) && (each->section->kind == LW_EXACT || is_surely_all) ? LW_COPY_OUT
                                                                                           : LW_COPY_BOTH;
}

/* A clause for what is present needs only to find it. OpenMP does that unasked. */
static bool add_present(lw_draft *d, const lw_mapped *each, lw_data_clauses *clauses)
{
    const lw_section *whole = &each->datum->whole;
    if (!each->is_present || !lw_points_to_start(d->construct->plan->whole, whole->pointer))
        return false;
    bool has_length = whole->kind && whole->kind != LW_WHOLE_MEASURED;
    if (d->construct->dialect == LW_OPENACC)
        lw_add_once(d->arena, &clauses->sections[LW_PRESENT],
                    has_length ? lw_section_text(d->arena, whole)
                               : lw_format(d->arena, "%s[0:0]", whole->name));
    return true;
}

static void find_clauses(lw_draft *d, lw_data_clauses *clauses, lw_data_clauses *tables)
{
    const lw_construct *construct = d->construct;
    lw_strings *both = &clauses->sections[LW_COPY_BOTH];
    LW_EACH(each, d->data) {
        if (each->datum->is_row)
            lw_count_row_copies(d, each->datum);
        if (construct->dialect == LW_HOST_THREADS || each->datum->is_private || each->datum->is_row ||
            add_present(d, each, clauses))
            continue;
        lw_name_section(d, each);
        lw_count_copies(d->arena, &d->bytes, each->section, direction_of(d, each));
        /* GCC's OpenACC takes a struct and its members only in two directives, and its OpenMP only in one. */
        lw_data_clauses *list = each->datum->is_table && construct->dialect == LW_OPENACC ? tables : clauses;
        if (!(each->is_declared && each->datum->array->is_storage))
            lw_add_once(d->arena, &list->sections[direction_of(d, each)], each->text);
    }
    lw_add_part_clauses(construct, clauses);
    /* OpenACC copies what it reduces unasked. */
    LW_EACH(var, construct->results)
        if (!is_declared(d, *var) && (construct->dialect != LW_OPENACC || !construct->depth))
            lw_add_once(d->arena, both, (*var)->name);
    for (size_t i = 0; i < construct->outer.cells.count && construct->dialect != LW_OPENACC; i++)
        lw_add_once(d->arena, both, lw_cell_name(construct, &construct->outer, i));
    LW_EACH(var, construct->last_values)
        lw_add_once(d->arena, both, lw_last_name(d->arena, *var));
}

static void append_assumption(GString *text, const lw_loop *loop)
{
    if (loop->assumption)
        g_string_append_printf(text, " %s", loop->assumption);
}

static const char *reason_for(const lw_draft *d, const lw_geometry *geometry, bool explains_tests)
{
    const lw_construct *construct = d->construct;
    g_autoptr(GString) text = g_string_new(construct->dialect == LW_HOST_THREADS
                                               ? "the host's threads share out the iterations"
                                               : lw_layout_text(d->arena, construct->region->kernels.items));
    text->str[0] = g_ascii_toupper(text->str[0]);
    g_string_append(text, construct->is_reordered ? ", so the loops have changed places." : ".");
    if (construct->shape)
        g_string_append(text, lw_shape_text(construct));
    g_string_append(text, geometry->why);
    if (d->tests.count && explains_tests)
        g_string_append_printf(text, " Serial unless %s.", lw_join(d->arena, &d->test_meanings, ", and "));
    LW_EACH(guard, construct->region->assumed)
        g_string_append_printf(text, " Assumed, and not tested: %s.", guard->text);
    LW_EACH(loop, construct->nest)
        append_assumption(text, *loop);
    LW_EACH(lane, construct->lanes)
        append_assumption(text, lane->loop);
    return lw_strdup(d->arena, text->str);
}

/* A loop that makes no trip may be given a null pointer, through which nothing of ours must load. */
static bool needs_a_trip(const lw_draft *d)
{
    const lw_construct *construct = d->construct;
    bool needs = construct->outer.last_privates.count || construct->outer.cells.count ||
                 construct->last_values.count || construct->has_parts;
    LW_EACH(each, d->data) {
        const lw_array *array = each->datum->array, *table = array->table;
        needs |= each->datum->is_deep && (lw_loads_memory(array->low) || lw_loads_memory(array->high));
        if (!each->text && !(each->is_held && d->tests.count))
            continue;
        needs |= table && !table->is_storage && !lw_mentions(d->loop->stmt->expr, table->root);
        needs |=
            each->section->kind == LW_EXACT && (lw_loads_memory(array->low) || lw_loads_memory(array->high));
    }
    LW_EACH(guard, construct->guards)
        needs |= lw_loads_memory(guard->condition) || guard->element_type;
    for (size_t i = 1; i < construct->nest.count; i++)
        needs |= lw_loads_memory(construct->nest.items[i]->stmt->expr);
    return needs && construct->depth &&
           !lw_is_positive(d->arena, lw_sum_of(d->arena, d->loop->trips), &(lw_sums){0});
}

/* The trips that C's own `if` must find positive. GCC's OpenACC multiplies those of collapsed loops as they
 * stand, on the host too, so two that are negative would make iterations. */
static lw_sums needed_trips(const lw_draft *d)
{
    lw_sums needed = {0}, doubtful = {0};
    if (needs_a_trip(d))
        LW_PUSH(d->arena, needed, lw_sum_of(d->arena, d->loop->trips));
    for (size_t i = 0; i < d->construct->depth && d->construct->dialect == LW_OPENACC; i++) {
        const lw_expr *trips = d->construct->nest.items[i]->trips;
        if (trips && lw_may_be_negative(d, lw_sum_of(d->arena, trips)))
            LW_PUSH(d->arena, doubtful, lw_sum_of(d->arena, trips));
    }
    LW_EACH(trips, doubtful)
        if (doubtful.count > 1 && !lw_is_positive(d->arena, *trips, &needed) &&
            lw_can_write_sum(*trips, d->loop->stmt))
            LW_PUSH(d->arena, needed, *trips);
    return needed;
}

/* A loop whose data may be on the device goes by the test of the region that put them there. */
static void find_size_test(lw_draft *d)
{
    const lw_held *held = g_hash_table_lookup(d->offload->held, d->construct);
    const lw_stmt *stmt = d->loop->stmt;
    bool is_held = false;
    LW_EACH(each, d->data)
        is_held |=
            each->is_held || (each->datum->is_deep && lw_group_of(d->offload, each->datum->array)->is_held &&
                              !lw_is_reached_once(d->construct->plan, stmt));
    const char *own =
        is_held ? NULL : lw_size_test(d->offload, NULL, &(lw_stmts){.items = &stmt, .count = 1}, &d->bytes);
    const char *flag = held && held->may_be_small ? lw_use_size_flag(d->offload, stmt) : NULL;
    d->size_test = own && flag ? lw_format(d->arena, "%s && %s", flag, own) : own ? own : flag;
}

static void write_lane(lw_draft *d, const lw_shared_loop *lane, const char *condition)
{
    const lw_stmt *stmt = lane->loop->stmt;
    const lw_line_cause *why = lw_cause_at(d->arena, "mapping", "The threads of a team share out this loop.",
                                           d->loop, stmt->origin.range);
    lw_pragma_lines before = {0}, after = {0};
    lw_sum trips = lw_sum_of(d->arena, lane->loop->trips);
    lw_sum outer = lw_sum_of(d->arena, d->loop->trips);
    bool may_be_empty =
        lane->cells.count && !lw_is_positive(d->arena, trips, &(lw_sums){.items = &outer, .count = 1});
    if (may_be_empty)
        lw_add_line(d->arena, &before, why, "if (%s) {", lw_positive_text(d->arena, trips));
    bool declares = lw_open_temporaries(d->construct, lane, &before);
    lw_add_line(d->arena, &before, why, "%s", lw_lane_directive(d->construct, lane, condition));
    lw_close_temporaries(d->construct, lane, &after);
    if (may_be_empty)
        lw_add_line(d->arena, &after, why, "}");
    lw_surround(d->offload, stmt, stmt, &before, &after,
                declares && (!may_be_empty || stmt->parent->kind == LW_STMT_IF));
}

static void write_atomic(lw_draft *d, const lw_stmt *stmt)
{
    const lw_range *at = &stmt->origin.range;
    const lw_line_cause *why =
        lw_cause_at(d->arena, "atomics", "Several iterations may update the same element.", d->loop, *at);
    lw_pragma_lines lines = {0};
    lw_add_comment(d->arena, &lines, why);
    lw_add_line(d->arena, &lines, why, "#pragma %s atomic update",
                d->construct->dialect == LW_OPENACC ? "acc" : "omp");
    if (g_hash_table_add(d->offload->marked,
                         lw_format(d->arena, "%p %u atomic", (const void *)at->file, at->begin)))
        lw_surround(d->offload, stmt, stmt, &lines, &(lw_pragma_lines){0}, false);
}

/* ---- The whole ---- */

/* Gives the condition a name if more than the directive needs it. Returns what is then to be written. */
static const char *prepare_fall_back(lw_draft *d, const char *condition, bool may_be_held, bool tells_lanes)
{
    static const char *const name = "lw_on_device";
    const lw_line_cause *why = lw_loop_cause(d->construct, "directives",
                                             "If the loop must run on the host, its data come back first.");
    lw_pragma_lines fetching = {0};
    if (may_be_held)
        refresh_for_host(d, why, name, &fetching, &d->after);
    if (!fetching.count && !tells_lanes && !d->construct->deep.count && !d->has_costly_test)
        return condition;
    if (fetching.count)
        lw_add_comment(d->arena, &d->before, why);
    lw_add_line(d->arena, &d->before, why, "const int %s = %s;", name, lw_folded(d->arena, condition));
    lw_append_lines(d->arena, &d->before, &fetching);
    return name;
}

static void add_second_version(lw_draft *d, const lw_line_cause *why)
{
    lw_pragma_lines sending = {0};
    lw_add_line(d->arena, &d->after, why, "} else {");
    lw_release_groups(d, true, &d->after);
    refresh_for_host(d, why, NULL, &d->after, &sending);
    lw_copy_loop(d->offload, d->loop, why, &d->after);
    lw_append_lines(d->arena, &d->after, &sending);
    lw_add_line(d->arena, &d->after, why, "}");
}

/* Returns the condition for the lanes, or null. `*declares` tells if the lines need a scope. */
static const char *add_directive(lw_draft *d, const lw_data_clauses *clauses, const lw_data_clauses *tables,
                                 const char *condition, bool has_two, bool *declares)
{
    const lw_construct *construct = d->construct;
    /* OpenMP's inner loops would use the host's threads after a fall-back, unless they are told too. */
    bool may_fall_back = condition != NULL;
    if (d->size_test && !has_two)
        condition = condition ? lw_format(d->arena, "%s && %s", d->size_test, condition) : d->size_test;
    bool tells_lanes = condition && construct->dialect == LW_OPENMP && construct->lanes.count &&
                       (d->tests.count || d->size_test);
    size_t lines = d->before.count;
    lw_open_temporaries(construct, &construct->outer, &d->before);
    if (construct->has_parts) {
        lw_prepare_parts(construct, &d->before);
        lw_close_parts(construct, &d->after);
    }
    lw_declare_paths(d, NULL);
    lw_release_groups(d, false, &d->after);
    if (condition && strcmp(condition, LW_SIZE_FLAG) != 0)
        condition = prepare_fall_back(d, condition, may_fall_back, tells_lanes);
    lw_attach_paths(d, condition);
    *declares = d->before.count > lines;
    if (construct->dialect != LW_HOST_THREADS)
        update_globals(d, condition);
    lw_geometry geometry = lw_geometry_of(d);
    const lw_line_cause *why =
        lw_loop_cause(construct, "directives", reason_for(d, &geometry, may_fall_back));
    lw_add_comment(d->arena, &d->before, why);
    if (tables->sections[LW_COPY_IN].count || tables->sections[LW_COPY_BOTH].count)
        lw_add_line(
            d->arena, &d->before,
            lw_loop_cause(
                construct, "directives",
                "The structs go up first, so that the pointers in them can be set to the device's copies."),
            "%s", lw_data_directive(d->offload, tables, condition));
    lw_add_line(d->arena, &d->before, why, "%s", lw_loop_directive(construct, &geometry, clauses, condition));
    if (construct->has_parts)
        lw_open_parts(construct, &d->before);
    lw_close_temporaries(construct, &construct->outer, &d->after);
    return tells_lanes ? condition : NULL;
}

void lw_write_construct(lw_offload *offload, const lw_construct *construct)
{
    lw_draft d = {offload, offload->arena, construct, .loop = construct->region->loop};
    const lw_stmt *stmt = d.loop->stmt;
    lw_data_clauses clauses = {0}, tables = {0};
    lw_choose_sections(&d);
    lw_find_tests(&d);
    find_clauses(&d, &clauses, &tables);

    find_size_test(&d);
    bool waits = d.before.count;
    lw_sums trips = needed_trips(&d);
    const char *has_trips = lw_tests_text(d.arena, &trips, NULL, &(lw_strings){0});
    const char *condition = lw_tests_text(d.arena, &d.positives, &trips, &d.tests);
    bool has_two = construct->has_two_versions && condition, is_in_if = has_two || has_trips,
         declares = false;
    const lw_line_cause *why =
        has_two ? lw_loop_cause(construct, "fall-back",
                                lw_format(d.arena, "In parallel if %s, and otherwise as it was.",
                                          lw_join(d.arena, &d.test_meanings, ", and ")))
                : lw_loop_cause(construct, "directives",
                                "The clauses are right only for a loop that makes a trip.");
    bool keeps_values = lw_keep_first_values(construct, &d.before) || d.memos;
    if (d.memos)
        lw_add_line(
            d.arena, &d.before,
            lw_loop_cause(construct, "fall-back", "The indices no longer change, so they are tested once."),
            "static lw_memo lw_memos[%zu];", d.memos);
    if (has_two) {
        keeps_values |= lw_declare_paths(&d, has_trips);
        if (d.size_test)
            condition = lw_format(d.arena, "%s && %s", d.size_test, condition);
        lw_add_comment(d.arena, &d.before, why);
        lw_add_line(
            d.arena, &d.before, why, "if (%s) {",
            lw_folded(d.arena, has_trips ? lw_format(d.arena, "%s && %s", has_trips, condition) : condition));
    } else if (has_trips) {
        lw_add_line(d.arena, &d.before, why, "if (%s) {", has_trips);
    }
    const char *for_lanes =
        add_directive(&d, &clauses, &tables, has_two ? NULL : condition, has_two, &declares);
    bool has_statements =
        is_in_if || waits || d.after.count || construct->finals.count || g_hash_table_size(offload->declared);
    if (has_trips && !has_two)
        lw_add_line(d.arena, &d.after, why, "}");
    lw_set_final_values(construct, &d.after);
    if (has_two)
        add_second_version(&d, why);
    if (construct->shape)
        lw_reshape(offload, construct, &d.before);
    lw_surround(offload, stmt, stmt, &d.before, &d.after,
                keeps_values || (declares && !is_in_if) || (has_statements && lw_stands_alone(stmt)));

    if (!construct->shape)
        lw_rewrite_loop(offload, construct);
    LW_EACH(lane, construct->lanes)
        write_lane(&d, lane, for_lanes);
    LW_EACH(atomic, construct->atomics)
        if (!construct->shape || !lw_stmt_contains(stmt, *atomic))
            write_atomic(&d, *atomic);
}
