/* The paths by which a loop reaches data that need a deep copy. A path starts at a root, which a clause can
 * name, and goes through one table after another. */
#include "advisors/writers/directives/deep.h"
#include "advisors/writers/directives/pointers.h"
#include "ir/tree.h"

enum { MOST_TABLES = 4, MOST_PATHS = 32 }; /* as in lw_deep_copy.h */

/* ---- Which arrays ---- */

bool lw_is_deep(const lw_construct *construct, const lw_array *array)
{
    LW_EACH(each, construct->deep)
        if (*each == array)
            return true;
    return false;
}

static bool has_name(const lw_array *array)
{
    return array->base && lw_can_name_pointer(lw_skip_casts(array->base));
}

/* Whether clauses can attach a pointer to a copy of it: it is one struct, which the loop only reads. */
static bool is_plain_table(lw_arena *arena, const lw_loop *loop, const lw_array *table)
{
    if (table->table || table->is_written || !has_name(table))
        return false;
    lw_section exact = lw_exact_section(arena, loop, table);
    return table->is_storage || !exact.kind || lw_same_sum(arena, exact.count, lw_constant_sum(arena, 1));
}

static bool must_be_deep(const lw_construct *construct, const lw_array *array, GHashTable *also)
{
    const lw_loop *loop = construct->region->loop;
    if ((array->table && !has_name(array)) || (also && lw_has_any(also, array->objects)))
        return true;
    LW_EACH(other, loop->arrays) {
        if ((*other)->table == array && (!has_name(*other) || !is_plain_table(construct->arena, loop, array)))
            return true;
        if (lw_is_deep(construct, *other) &&
            (array->table == *other || lw_objects_may_overlap(array->objects, (*other)->objects)))
            return true;
    }
    return false;
}

void lw_choose_deep_arrays(lw_construct *construct, GHashTable *also)
{
    for (size_t before = SIZE_MAX; before != construct->deep.count;) {
        before = construct->deep.count;
        LW_EACH(array, construct->region->loop->arrays)
            if (!lw_is_deep(construct, *array) && must_be_deep(construct, *array, also))
                LW_PUSH(construct->arena, construct->deep, *array);
    }
}

static size_t depth_of(const lw_construct *construct, const lw_array *array)
{
    return array->table && lw_is_deep(construct, array->table) ? 1 + depth_of(construct, array->table) : 0;
}

/* ---- How long the rows are ---- */

static void walk_with_callees(const lw_loop *loop, const lw_visitor *visitor)
{
    lw_walk_stmt(loop->stmt, visitor);
    LW_EACH(callee, loop->callees)
        lw_walk_stmt((*callee)->body, visitor);
}

typedef struct {
    const lw_construct *construct;
    const lw_array *array;
    bool found, failed;
} row_search;

static bool is_slot_of(const row_search *search, const lw_expr *place)
{
    return place->type->kind == LW_TYPE_POINTER && lw_is_place(place) &&
           lw_same_type(place->type, search->array->type) &&
           lw_objects_may_overlap(lw_objects_at(search->construct->plan->whole, place),
                                  search->array->table->objects);
}

static bool find_row_load(const lw_expr *expr, void *data)
{
    row_search *search = data;
    lw_program_facts *facts = search->construct->plan->whole;
    if (expr->kind == LW_EXPR_LOAD && is_slot_of(search, lw_operand(expr, 0)) &&
        lw_objects_may_overlap(lw_points_to(facts, expr), search->array->objects)) {
        search->found = true;
        search->failed |= !lw_can_measure(facts, expr);
    }
    return true;
}

static bool rows_are_blocks(const lw_construct *construct, const lw_array *array)
{
    row_search search = {construct, .array = array};
    walk_with_callees(construct->region->loop, &(lw_visitor){.expr = find_row_load, .data = &search});
    return search.found && !search.failed;
}

static bool find_counter(const lw_expr *expr, void *data)
{
    *(bool *)data |= expr->kind == LW_EXPR_VAR && expr->type->kind != LW_TYPE_FLOAT;
    return expr->kind != LW_EXPR_INDEX;
}

static bool find_test_in_expr(const lw_expr *expr, void *data)
{
    if (expr->kind == LW_EXPR_CONDITIONAL || expr->op == LW_OP_AND || expr->op == LW_OP_OR)
        lw_walk_expr(lw_operand(expr, 0), &(lw_visitor){.expr = find_counter, .data = data});
    return true;
}

static bool find_test_in_stmt(const lw_stmt *stmt, void *data)
{
    if (stmt->kind == LW_STMT_IF || stmt->kind == LW_STMT_SWITCH)
        lw_walk_expr(stmt->expr, &(lw_visitor){.expr = find_counter, .data = data});
    return true;
}

/* A test of an index or a flag may be what keeps a subscript within its table. One of the data is not. */
static bool tests_only_data(const lw_loop *loop)
{
    bool tests_more = false;
    walk_with_callees(loop, &(lw_visitor){find_test_in_stmt, find_test_in_expr, &tests_more});
    return !tests_more;
}

static bool find_varying_argument(const lw_expr *expr, void *data)
{
    row_search *search = data;
    const lw_function *callee = expr->kind == LW_EXPR_CALL ? lw_direct_callee(expr) : NULL;
    for (size_t i = 1; callee && callee->body && i < expr->operands.count; i++)
        search->failed |= lw_is_integer(lw_operand(expr, i)->type) &&
                          lw_changes_within(lw_operand(expr, i), search->construct->region->loop);
    return true;
}

/* Whether a subscript takes the same values in every row: all that varies in it is the index of a loop whose
 * bounds do not, and which has no part in choosing the row. */
static bool is_same_in_each_row(const lw_construct *construct, const lw_access *access, const lw_expr *part)
{
    const lw_loop *root = construct->region->loop;
    LW_EACH(operand, part->operands)
        if (!is_same_in_each_row(construct, access, *operand))
            return false;
    if (part->kind != LW_EXPR_VAR || !lw_changes_within(part, root))
        return true;
    for (const lw_stmt *stmt = access->stmt; stmt != root->stmt->parent; stmt = stmt->parent) {
        const lw_loop *loop = lw_loop_of(construct->plan->loops, stmt);
        if (!loop || !loop->index || loop->index->var != part->var)
            continue;
        const lw_expr *row = lw_operand(access->place, 0);
        return loop->trips && (loop == root || !lw_changes_within(loop->trips, root)) &&
               (loop == root || !loop->index->final || !lw_changes_within(loop->index->final, root)) &&
               !lw_mentions(row, part->var) &&
               !(lw_loaded_variable(row) && lw_may_assign(stmt, lw_loaded_variable(row)));
    }
    return false;
}

/* The bounds of any others may be wider than the values that they take. */
static bool has_linear_subscripts(const lw_construct *construct, const lw_array *array)
{
    const lw_loop *loop = construct->region->loop;
    LW_EACH(access, loop->accesses) {
        const lw_expr *place = access->place;
        while (place->kind == LW_EXPR_MEMBER)
            place = lw_operand(place, 0);
        lw_sum subscript = access->array == array && place->kind == LW_EXPR_INDEX
                               ? lw_sum_of(construct->arena, lw_operand(place, 1))
                               : (lw_sum){0};
        LW_EACH(term, subscript) {
            int varying = 0;
            LW_EACH(atom, term->atoms)
                varying += lw_changes_within(*atom, loop) * (lw_loaded_variable(*atom) ? 1 : 2);
            if (varying > 1)
                return false;
        }
    }
    return true;
}

/* The bounds are those of all rows together, and would overrun the short rows of a triangle. */
static bool bounds_fit_each_row(const lw_construct *construct, const lw_array *array)
{
    const lw_loop *loop = construct->region->loop;
    row_search search = {construct, .array = array};
    if (!array->low || array->bounds_are_reached)
        return array->low;
    search.failed = !has_linear_subscripts(construct, array);
    lw_walk_stmt(loop->stmt, &(lw_visitor){.expr = find_varying_argument, .data = &search});
    LW_EACH(each, loop->accesses) {
        lw_access access = *each;
        while (access.place->kind == LW_EXPR_MEMBER)
            access.place = lw_operand(access.place, 0);
        search.failed |= access.array == array && access.is_conditional && !tests_only_data(loop);
        if (access.array == array && access.place->kind == LW_EXPR_INDEX)
            search.failed |= !is_same_in_each_row(construct, &access, lw_operand(access.place, 1));
    }
    return !search.failed;
}

/* ---- Entries that the loop may skip ---- */

static bool find_skip(const lw_stmt *stmt, void *data)
{
    *(bool *)data |= stmt->kind == LW_STMT_CONTINUE || stmt->kind == LW_STMT_GOTO;
    return true;
}

static bool find_sure_store(const lw_stmt *stmt, void *data)
{
    row_search *search = data;
    if (stmt->kind != LW_STMT_EXPR || stmt->expr->kind != LW_EXPR_ASSIGN ||
        !is_slot_of(search, lw_operand(stmt->expr, 0)))
        return true;
    const lw_stmt *around = stmt->parent;
    while (around->kind == LW_STMT_BLOCK && around->parent)
        around = around->parent;
    bool may_skip = !lw_is_loop(around) && (around->parent || search->array->slot_stride);
    lw_walk_stmt(around, &(lw_visitor){.stmt = find_skip, .data = &may_skip});
    search->found |= !may_skip;
    return true;
}

static bool may_skip_entries(const lw_loop *loop, const lw_array *table)
{
    bool may_skip = table->base && !table->bounds_are_reached;
    LW_EACH(access, loop->accesses)
        may_skip |= access->array == table && access->is_conditional;
    LW_EACH(row, loop->arrays)
        may_skip |= (*row)->table == table && (*row)->may_be_unused;
    return may_skip;
}

/* The copy follows every entry, so none may be junk or have been freed. */
static bool entries_are_sound(const lw_construct *construct, const lw_array *array)
{
    row_search search = {construct, .array = array, .found = true};
    LW_EACH(holder, *array->table->objects)
        search.found &= lw_starts_as_zeros(*holder);
    LW_EACH(function, construct->plan->program->functions)
        if (!search.found)
            lw_walk_stmt((*function)->body, &(lw_visitor){.stmt = find_sure_store, .data = &search});
    return search.found &&
           !lw_may_have_been_freed(construct->plan, array->objects, construct->region->loop->stmt);
}

/* ---- Reading an array ---- */

static bool can_write_bounds(const lw_construct *construct, const lw_array *array)
{
    const lw_stmt *at = construct->region->loop->stmt;
    return array->low && lw_can_write_expr(array->low, at) && lw_can_write_expr(array->high, at);
}

static bool has_even_slots(const lw_array *row)
{
    const lw_type *element = row->table->type->target;
    while (element->kind == LW_TYPE_ARRAY)
        element = element->target;
    return element->size > 0 && row->slot_stride % element->size == 0;
}

static bool is_read_only(const lw_object *object)
{
    const lw_type *type = object->kind == LW_OBJECT_VAR ? object->var->type : NULL;
    while (type && !type->is_const && type->kind == LW_TYPE_ARRAY)
        type = type->target;
    return type ? type->is_const && !lw_is_automatic(object->var) : object->kind != LW_OBJECT_HEAP;
}

static bool read_table(lw_construct *construct, lw_datum *datum, bool is_root)
{
    const lw_loop *loop = construct->region->loop;
    const lw_array *array = datum->array;
    LW_EACH(object, *array->objects)
        if (is_read_only(*object) || (*object)->escapes)
            return lw_refuse(construct, "a deep copy must set the pointers in %s, which %s", array->name,
                             (*object)->escapes ? "unseen code may use" : "may be read-only");
    LW_EACH(row, loop->arrays)
        if ((*row)->table == array && !has_even_slots(*row))
            return lw_refuse(construct,
                             "the pointers in %s stand among other members, and a deep copy cannot tell them "
                             "apart; give them an array of their own",
                             array->name);
    bool is_sure = is_root ? array->bounds_are_reached ||
                                 (tests_only_data(loop) && has_linear_subscripts(construct, array) &&
                                  datum->whole.pointer &&
                                  lw_is_usable(construct->plan, datum->whole.pointer, loop->stmt))
                           : bounds_fit_each_row(construct, array);
    if (!is_sure || !can_write_bounds(construct, array))
        return lw_refuse(construct,
                         "a deep copy must follow the pointers in %s, and the subscripts do not tell which "
                         "of them are set",
                         array->name);
    lw_array reached = *array;
    reached.bounds_are_reached = true;
    if (is_root && datum->whole.pointer)
        datum->exact = lw_exact_section(construct->arena, loop, &reached);
    return true;
}

static bool read_row(lw_construct *construct, lw_datum *datum, bool is_table)
{
    const lw_array *array = datum->array;
    datum->whole = datum->exact = (lw_section){0};
    datum->is_row = true;
    datum->is_block = !is_table && rows_are_blocks(construct, array);
    if (may_skip_entries(construct->region->loop, array->table) && !entries_are_sound(construct, array))
        return lw_refuse(construct,
                         "a deep copy would follow entries of %s that the loop skips, and they may be unset "
                         "or freed; start the table as zeros",
                         array->table->name);
    return is_table || datum->is_block ||
           (bounds_fit_each_row(construct, array) && can_write_bounds(construct, array)) ||
           lw_refuse(construct,
                     "a deep copy needs the length of each %s, which neither its subscripts nor its "
                     "allocation tell",
                     array->name);
}

bool lw_read_deep_datum(lw_construct *construct, lw_datum *datum)
{
    const lw_array *array = datum->array;
    size_t depth = depth_of(construct, array);
    bool is_table = datum->is_table;
    datum->is_deep = true;
    datum->is_table = false;
    if (datum->is_private)
        return lw_refuse(construct, "each iteration needs its own %s, which lies behind a table of pointers",
                         array->name);
    if (depth > MOST_TABLES || construct->deep.count > MOST_PATHS)
        return lw_refuse(construct, "a deep copy goes through at most %d tables, to at most %d arrays",
                         MOST_TABLES, MOST_PATHS);
    LW_EACH(var, construct->shared)
        if (lw_objects_may_include(array->objects, lw_object_of_var(construct->plan->whole, *var)))
            return lw_refuse(construct, "%s may lie in %s, which a function on the device uses by name",
                             array->name, (*var)->name);
    if ((is_table && !read_table(construct, datum, !depth)) ||
        (depth && !read_row(construct, datum, is_table)))
        return false;
    /* The clause and the copy must agree, and the copy counts in the section's own terms. */
    if (!depth && datum->exact.kind && !array->is_storage)
        datum->whole.kind = LW_NO_SECTION;
    else
        datum->exact.kind = LW_NO_SECTION;
    return true;
}

/* ---- Writing the paths ---- */

static bool is_guarded(const lw_construct *construct, const lw_array *array)
{
    LW_EACH(guard, construct->guards)
        if (guard->kind != LW_GUARD_CONDITION &&
            (lw_datum_of(construct, guard->first)->array == array ||
             (guard->second && lw_datum_of(construct, guard->second)->array == array)))
            return true;
    return false;
}

/* A table is on its rows' paths, and needs one of its own only to be written or tested. */
static bool has_path(const lw_construct *construct, const lw_datum *datum)
{
    bool is_table = false;
    LW_EACH(other, construct->data)
        is_table |= other->array->table == datum->array;
    return datum->is_deep && (!is_table || datum->array->is_written || is_guarded(construct, datum->array));
}

/* With no datum, the count of all. */
static size_t path_number(const lw_construct *construct, const lw_datum *datum)
{
    size_t number = 0;
    LW_EACH(each, construct->data) {
        if (each == datum)
            break;
        number += has_path(construct, each);
    }
    return number;
}

static const char *bounds_text(lw_arena *arena, lw_sum low, lw_sum high)
{
    return lw_format(arena, "%s, %s", lw_sum_text(arena, low), lw_sum_text(arena, high));
}

static const char *section_bytes(lw_arena *arena, const lw_section *section)
{
    lw_sum size = lw_size_of_type(arena, section->pointer->type->target);
    if (section->kind == LW_WHOLE_VARIABLE || section->kind == LW_WHOLE_MEASURED)
        return section->kind == LW_WHOLE_MEASURED ? "0, LW_BLOCK"
                                                  : lw_format(arena, "0, sizeof %s", section->name);
    if (section->count_text)
        return lw_format(arena, "0, (long)sizeof *%s * (%s)", section->name, section->count_text);
    return bounds_text(arena, lw_multiply_sums(arena, section->first, size),
                       lw_multiply_sums(arena, lw_add_sums(arena, section->first, 1, section->count), size));
}

/* `row` is the next array on the path, or null. */
static const char *levels_text(const lw_draft *d, const lw_datum *datum, const lw_array *row)
{
    lw_arena *arena = d->arena;
    const lw_array *array = datum->array;
    const char *own = "0, LW_BLOCK";
    if (!datum->is_row && !row) {
        own = section_bytes(arena, datum->exact.kind ? &datum->exact : &datum->whole);
    } else if (!datum->is_block) {
        lw_sum low = lw_sum_of(arena, array->low);
        lw_sums positives = d->positives;
        positives.capacity = positives.count;
        lw_sum high = lw_sum_of(arena, lw_strip_emptiness(arena, array->high, low, &positives));
        own = bounds_text(arena, low,
                          positives.count == d->positives.count ? high : lw_sum_of(arena, array->high));
    }
    if (row)
        own = lw_format(arena, "%s, %" G_GINT64_FORMAT ", %" G_GINT64_FORMAT, own, row->slot_offset,
                        row->slot_stride);
    return datum->is_row ? lw_format(arena, "%s, {%s}",
                                     levels_text(d, lw_datum_of(d->construct, array->table), array), own)
                         : lw_format(arena, "{%s}", own);
}

static const lw_datum *root_of(const lw_construct *construct, const lw_datum *datum)
{
    return datum->is_row ? root_of(construct, lw_datum_of(construct, datum->array->table)) : datum;
}

static const char *root_text(lw_arena *arena, const lw_datum *root)
{
    return lw_format(arena, "%s%s", root->whole.pointer->kind == LW_EXPR_ADDRESS ? "&" : "",
                     root->whole.name);
}

static const char *path_text(const lw_draft *d, const lw_datum *datum)
{
    lw_arena *arena = d->arena;
    const lw_datum *root = root_of(d->construct, datum);
    const char *levels = levels_text(d, datum, NULL),
               *section = section_bytes(arena, root->exact.kind ? &root->exact : &root->whole);
    bool is_first_level = datum == root || g_str_has_prefix(levels, lw_format(arena, "{%s,", section));
    return lw_format(arena, "{.group = %d, .root = %s, .depth = %zu%s,\n .levels = {%s}%s}",
                     lw_group_of(d->offload, datum->array)->number, root_text(arena, root),
                     depth_of(d->construct, datum->array),
                     datum->array->is_written ? ", .is_written = 1" : "", levels,
                     is_first_level ? "" : lw_format(arena, ",\n .section = {%s}", section));
}

bool lw_declare_paths(lw_draft *d, const char *condition)
{
    if (!d->construct->deep.count || d->has_paths)
        return false;
    const lw_line_cause *why = lw_loop_cause(
        d->construct, "data-region",
        "A clause would copy these pointers and not what they lead to, so they get a deep copy.");
    lw_add_comment(d->arena, &d->before, why);
    if (condition)
        lw_add_line(d->arena, &d->before, why, "const lw_path *lw_paths = !(%s) ? 0 : (lw_path[]){",
                    condition);
    else
        lw_add_line(d->arena, &d->before, why, "const lw_path lw_paths[] = {");
    LW_EACH(datum, d->construct->data)
        if (has_path(d->construct, datum))
            lw_add_line(d->arena, &d->before, why, "%s,", path_text(d, datum));
    lw_add_line(d->arena, &d->before, why, "};");
    g_hash_table_add(d->offload->deep_files, (void *)d->loop->stmt->origin.range.file);
    d->has_paths = true;
    return true;
}

void lw_attach_paths(lw_draft *d, const char *condition)
{
    if (d->construct->deep.count)
        lw_add_line(d->arena, &d->before,
                    lw_loop_cause(d->construct, "data-region",
                                  "The data behind the pointers go to the side on which the loop runs."),
                    "lw_attach(lw_paths, %zu, %s);", path_number(d->construct, NULL),
                    condition ? condition : "1");
}

static lw_sum bytes_within(const lw_draft *d, const lw_datum *datum)
{
    lw_arena *arena = d->arena;
    const lw_array *array = datum->array;
    if (!array->low)
        return (lw_sum){0};
    lw_sum low = lw_sum_of(arena, array->low);
    lw_sum bytes = lw_add_sums(
        arena, lw_sum_of(arena, lw_strip_emptiness(arena, array->high, low, &(lw_sums){0})), -1, low);
    if (!datum->is_row || !array->slot_stride)
        return bytes;
    lw_sum rows = lw_round_quotient(arena, bytes_within(d, lw_datum_of(d->construct, array->table)),
                                    lw_constant_sum(arena, array->slot_stride), true);
    return lw_multiply_sums(arena, rows, bytes);
}

/* Packing costs about as much as the transfer. */
void lw_count_row_copies(lw_draft *d, const lw_datum *datum)
{
    LW_PUSH(d->arena, d->bytes,
            lw_add_sums(d->arena, (lw_sum){0}, datum->array->is_written ? 4 : 2, bytes_within(d, datum)));
}

static bool have_same_steps(const lw_construct *construct, const lw_datum *a, const lw_datum *b)
{
    if (!a->is_row || !b->is_row)
        return a->is_row == b->is_row;
    return a->array->slot_offset == b->array->slot_offset && a->array->slot_stride == b->array->slot_stride &&
           have_same_steps(construct, lw_datum_of(construct, a->array->table),
                           lw_datum_of(construct, b->array->table));
}

const char *lw_rows_test(const lw_draft *d, const lw_guard *guard)
{
    const lw_construct *construct = d->construct;
    const lw_datum *a = lw_datum_of(construct, guard->first),
                   *b = guard->kind == LW_GUARD_DISJOINT ? lw_datum_of(construct, guard->second) : a;
    const char *test = lw_format(d->arena, "lw_rows_are_apart(&lw_paths[%zu], &lw_paths[%zu])",
                                 path_number(construct, a), path_number(construct, b));
    if (a == b || !guard->same_is_safe || !have_same_steps(construct, a, b))
        return test;
    return lw_format(d->arena, "((void *)%s == (void *)%s || %s)", root_text(d->arena, root_of(construct, a)),
                     root_text(d->arena, root_of(construct, b)), test);
}
