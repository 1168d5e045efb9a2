/* Scalars that outlive a loop. Each thread works on its own copy as the source does, and at the end the
 * copies are combined. Where the order matters, each copy carries the number of the iteration that last set
 * it. */
#include "advisors/writers/cuda/language.h"
#include "advisors/writers/cuda/methods.h"

#include <math.h>
#include <string.h>

/* Each member of a block needs this much of its shared memory. */
enum { MOST_RESULT_BYTES_ABREAST = 40 };

static const lw_type *type_of(const lw_scalar *scalar)
{
    return scalar->place->type;
}

static bool leads_companions(const lw_loop *loop, const lw_scalar *scalar)
{
    LW_EACH(other, loop->scalars)
        if ((*other)->leader == scalar)
            return true;
    return false;
}

static bool is_placed_extreme(const lw_loop *loop, const lw_scalar *scalar)
{
    return scalar->role == LW_SCALAR_REDUCTION && (scalar->key || leads_companions(loop, scalar));
}

static bool is_needed(const lw_loop *loop, const lw_scalar *scalar)
{
    if (scalar->role == LW_SCALAR_INDUCTION)
        return false;
    return scalar->live_out || !scalar->var || is_placed_extreme(loop, scalar) ||
           scalar->role == LW_SCALAR_COMPANION;
}

static bool reorders(const lw_scalar *scalar)
{
    return scalar->role == LW_SCALAR_REDUCTION && !lw_is_integer(type_of(scalar)) &&
           (scalar->combine == LW_COMBINE_SUM || scalar->combine == LW_COMBINE_PRODUCT);
}

static const char *identity_of(const lw_scalar *scalar)
{
    return scalar->role == LW_SCALAR_REDUCTION ? lw_cu_identity(scalar->combine, type_of(scalar)) : NULL;
}

static const char *mark_of(const lw_cu_printer *printer, const lw_scalar *scalar)
{
    if (scalar->role == LW_SCALAR_REDUCTION || scalar->role == LW_SCALAR_COMPANION)
        return lw_cu_mark(printer, LW_REASON_REDUCTION,
                          "Each thread builds up its own %s, and their values are combined at the end.",
                          scalar->name);
    return lw_cu_mark(printer, LW_REASON_LAST_VALUE,
                      "%s is read after the loop, so the value that was set last is kept.", scalar->name);
}

static void stand_in(lw_cu_printer *printer, const lw_scalar *cell, const char *name)
{
    LW_EACH(use, cell->uses)
        g_hash_table_insert(printer->replaced, (void *)*use, (char *)name);
}

/* ---- When a copy was last set ---- */

/* An extreme is timed by its companions, since `best = fmax(best, x)` assigns in every iteration. */
static lw_exprs telling_writes(lw_cu_printer *printer, const lw_loop *loop, const lw_scalar *scalar)
{
    const lw_scalar *timed = scalar;
    LW_EACH(other, loop->scalars)
        if ((*other)->leader == scalar)
            timed = *other;
    lw_exprs writes = {0};
    LW_EACH(each, timed->writes) {
        const lw_expr *write = *each,
                      *value = write->kind == LW_EXPR_ASSIGN ? write->operands.items[1] : NULL;
        bool may_keep = scalar->role == LW_SCALAR_REDUCTION && value && timed->var &&
                        lw_any_in_expr(value, lw_cu_is_variable, timed->var);
        if (lw_any_in_stmt(loop->stmt->init, lw_cu_is_node, write))
            continue;
        if (may_keep || !lw_any_in_stmt(loop->stmt, lw_cu_is_node, write))
            lw_cu_refuse(
                printer->source,
                "which iteration last sets %s cannot be followed; set it under an if, in the loop itself",
                timed->name);
        LW_PUSH(printer->arena, writes, write);
    }
    return writes;
}

static void mark(lw_cu_printer *printer, const lw_exprs *writes, const char *when, const char *order)
{
    LW_EACH(write, *writes) {
        if (g_hash_table_contains(printer->marks, *write))
            lw_cu_refuse(printer->source, "two loops would have to follow the assignment at line %u",
                         (*write)->origin.range.line);
        g_hash_table_insert(printer->marks, (void *)*write,
                            lw_format(printer->arena, "%s = %s", when, order));
    }
}

/* The innermost loop on an axis whose iterations `write` is part of; null if there is none. */
static const lw_loop *axis_loop_around(const lw_cu_kernel *kernel, const lw_scalar *scalar,
                                       const lw_expr *write)
{
    const lw_loop *found = kernel->root_axis >= 0 ? kernel->loop : NULL;
    for (size_t axis = 0; kernel->plan->mapping == LW_MAPPING_GRID && axis < kernel->plan->rank; axis++)
        LW_EACH(loop, kernel->plan->axes[axis]) {
            const lw_scalar *inner = lw_find_scalar(*loop, scalar->var);
            bool is_set_after = inner && inner->role == LW_SCALAR_INDUCTION;
            if (!is_set_after && (!found || (*loop)->stmt->id > found->stmt->id) &&
                lw_any_in_stmt((*loop)->stmt, lw_cu_is_node, write))
                found = *loop;
        }
    return found;
}

/* A number that grows with the original's order, for the code directly within `loop`. Null if there is none.
 */
static const char *order_within(lw_cu_kernel *kernel, const lw_loop *loop)
{
    int axis = lw_axis_of(kernel->plan, loop->stmt);
    if (loop == kernel->loop || loop->stmt->id == kernel->loop->stmt->id)
        return kernel->root_axis >= 0 ? kernel->axes[kernel->root_axis].coordinate : NULL;
    const char *outer = axis >= 0 && kernel->plan->extents[axis] ? order_within(kernel, loop->parent) : NULL;
    if (!outer)
        return NULL;
    return lw_format(kernel->printer->arena, strchr(outer, '+') ? "(%s) * %s + %s" : "%s * %s + %s", outer,
                     lw_cu_extent(kernel, (size_t)axis), kernel->axes[axis].coordinate);
}

static void time_writes(lw_cu_kernel *kernel, lw_cu_result *result)
{
    lw_cu_printer *printer = kernel->printer;
    const lw_scalar *scalar = result->scalar;
    lw_exprs writes = telling_writes(printer, kernel->loop, scalar);
    const lw_loop *around = writes.count ? axis_loop_around(kernel, scalar, writes.items[0]) : NULL;
    const char *order = around ? order_within(kernel, around) : "0";
    LW_EACH(write, writes)
        if (axis_loop_around(kernel, scalar, *write) != around)
            order = NULL;
    if (!order)
        lw_cu_refuse(
            printer->source,
            "in this mapping the threads cannot tell which of them sets %s last; declare it in the loop, "
            "or set it again after the loop",
            scalar->name);
    if (!order || (!around && kernel->root_axis < 0))
        return;
    result->when = lw_cu_outer_name(printer, lw_format(printer->arena, "%s_when", result->name));
    lw_cu_prologue_line(printer, lw_format(printer->arena, "long %s = -1;", result->when));
    mark(printer, &writes, result->when, order);
}

/* ---- Combining ---- */

static const char *worst_key(lw_cu_printer *printer, const lw_type *type, bool is_max)
{
    lw_expr infinity = {
        .kind = LW_EXPR_FLOAT, .type = &lw_type_double, .real = is_max ? -HUGE_VAL : HUGE_VAL};
    if (type->kind == LW_TYPE_FLOAT)
        return lw_cu_print(printer, &infinity).text;
    if (type->size == 8 && !type->is_signed)
        return is_max ? "0" : "~0UL";
    return is_max ? "-0x7fffffffffffffffL - 1" : "0x7fffffffffffffffL";
}

static void bundle_extreme(lw_cu_kernel *kernel, const lw_cu_results *results, const lw_cu_result *leader,
                           lw_cu_bundle *b)
{
    lw_cu_printer *printer = kernel->printer;
    lw_arena *arena = printer->arena;
    const lw_scalar *scalar = leader->scalar;
    bool is_max = scalar->combine == LW_COMBINE_MAX;
    const char *payload =
        lw_cu_file_name(printer->source, lw_format(arena, "%s_%s", kernel->name, leader->name));
    g_autoptr(GString) members = g_string_new("");
    lw_strings names = {0};
    LW_EACH(result, *results)
        if (result == leader || result->scalar->leader == scalar) {
            g_string_append_printf(members, "    %s;\n",
                                   lw_cu_declaration(printer->source, type_of(result->scalar), result->name));
            LW_PUSH(arena, names, result->name);
            LW_PUSH(arena, b->parts, {result, lw_format(arena, ".payload.%s", result->name)});
        }
    g_string_append_printf(printer->source->types, "struct %s {\n%s};\n\n", payload, members->str);

    /* A key is read only where an iteration has set it, for the first value may be no valid index. */
    const lw_type *key = scalar->key ? scalar->key->type : type_of(scalar);
    const lw_type *wide = !scalar->key                        ? key
                          : key->kind == LW_TYPE_FLOAT        ? &lw_type_double
                          : key->size == 8 && !key->is_signed ? &lw_type_unsigned_long
                                                              : &lw_type_long;
    const char *value =
        !scalar->key ? leader->name
                     : lw_format(arena, "%s < 0 ? %s : %s", leader->when, worst_key(printer, key, is_max),
                                 lw_cu_wrap(arena, lw_cu_cast(printer, wide, scalar->key), LW_CU_ASSIGNMENT));
    b->key_type = lw_cu_type(printer->source, wide);
    b->payload = payload;
    b->type = lw_format(arena, "lw_extreme<%s, struct %s>", b->key_type, payload);
    b->value = lw_format(arena, "{%s, %s, {%s}}", value, leader->when, lw_join(arena, &names, ", "));
    b->combiner =
        lw_format(arena, "lw_%s_%s()", scalar->last_wins ? "last" : "first", is_max ? "max" : "min");
}

/* At most. lw_grid_reduce keeps a value for each of 32 warps, and another with a flag. */
static int64_t shared_bytes_of(const lw_cu_bundle *b)
{
    const int64_t warps = 32, word = 8;
    int64_t bytes = b->value ? 2 * word : 0;
    LW_EACH(part, b->parts)
        bytes += MAX(type_of(part->result->scalar)->size, word);
    return warps * (2 * bytes + word) + word;
}

static lw_cu_bundle bundle_of(lw_cu_kernel *kernel, const lw_cu_results *results, const lw_cu_result *result)
{
    lw_arena *arena = kernel->printer->arena;
    const lw_scalar *scalar = result->scalar;
    lw_cu_bundle b = {.type = lw_cu_type(kernel->printer->source, type_of(scalar)),
                      .combiner = lw_cu_combiner(scalar->combine)};
    if (result->when && scalar->role == LW_SCALAR_REDUCTION)
        bundle_extreme(kernel, results, result, &b);
    else if (result->when) {
        b = (lw_cu_bundle){.type = lw_format(arena, "lw_assigned<%s>", b.type),
                           .value = lw_format(arena, "{%s, %s}", result->when, result->name),
                           .combiner = lw_cu_combiner(LW_COMBINE_NONE)};
        LW_PUSH(arena, b.parts, {result, ".value"});
    } else
        LW_PUSH(arena, b.parts, {result, ""});
    b.size = lw_format(arena, "sizeof(%s)", b.type);
    kernel->reduction_bytes += shared_bytes_of(&b);
    if (kernel->printer->source->language)
        kernel->printer->source->language->bundle(kernel, &b);
    return b;
}

/* The variable that holds the bundle. */
static const char *pack(lw_cu_printer *printer, const lw_cu_result *result, const lw_cu_bundle *b)
{
    if (!b->value)
        return result->name;
    const char *name = lw_cu_block_name(printer, lw_format(printer->arena, "%s_found", result->name));
    lw_cu_line(printer, "%s %s = %s;", b->type, name, b->value);
    return name;
}

/* ---- The kernel's own results ---- */

static const char *add_cell(lw_cu_kernel *kernel, lw_cu_result *result)
{
    const lw_scalar *scalar = result->scalar;
    lw_cu_printer *host = kernel->launcher->printer;
    lw_arena *arena = host->arena;
    const char *address = lw_cu_address_of(host, scalar->place).text;
    const char *name = lw_format(arena, "%s_result", result->name);
    const char *cell = result->host_cell = lw_cu_outer_name(host, name);
    LW_PUSH(arena, kernel->setup,
            lw_format(arena, "%slw_cell *%s = lw_result(run, %s, %s);", mark_of(kernel->printer, scalar),
                      cell, lw_cu_quote(arena, scalar->name, strlen(scalar->name)), address));
    return lw_cu_add_parameter(kernel,
                               lw_cu_type(kernel->printer->source, lw_pointer_to(arena, type_of(scalar))),
                               name, lw_format(arena, "lw_on_device(%s)", cell));
}

/* A result's cell; or with `value`, the store there. */
static const char *cell_text(const lw_cu_printer *printer, const lw_cu_result *result, const char *value)
{
    lw_cu_source *source = printer->source;
    if (source->language)
        return source->language->cell(source, type_of(result->scalar), result->cell, value);
    return lw_format(printer->arena, "*%s%s%s", result->cell, value ? " = " : "", value ? value : "");
}

static bool is_set_by_last_iteration(const lw_cu_kernel *kernel, const lw_scalar *scalar)
{
    return kernel->root_axis >= 0 && kernel->plan->rank == 1 && scalar->role == LW_SCALAR_PRIVATE &&
           scalar->always_assigned;
}

static lw_cu_result declare_result(lw_cu_kernel *kernel, const lw_scalar *scalar)
{
    lw_cu_printer *printer = kernel->printer;
    lw_cu_result result = {.scalar = scalar,
                           .name = lw_cu_outer_name(printer, lw_cu_name_from(printer->arena, scalar->name))};
    if (!scalar->var || scalar->live_out)
        result.cell = add_cell(kernel, &result);
    const char *start = "";
    if (!scalar->var) {
        stand_in(printer, scalar, result.name);
        start = lw_format(printer->arena, " = %s", cell_text(printer, &result, NULL));
    } else {
        lw_cu_bind(printer, scalar->var, (lw_cu_binding){.name = result.name});
        if ((kernel->plan->stages || kernel->box || lw_uses(kernel->plan, LW_COLOURS)) && result.cell)
            start = lw_format(printer->arena, " = %s", cell_text(printer, &result, NULL));
        else if (!is_set_by_last_iteration(kernel, scalar) && !scalar->initial &&
                 !lw_cu_is_enclosed(kernel->loop, scalar->var))
            start = lw_format(printer->arena, " = %s", lw_cu_start_of(kernel, scalar->var));
    }
    lw_cu_prologue_line(printer,
                        lw_format(printer->arena, "%s%s;",
                                  lw_cu_declaration(printer->source, type_of(scalar), result.name), start));
    return result;
}

static bool can_return(lw_cu_kernel *kernel, const lw_scalar *scalar)
{
    const lw_expr *place = scalar->place;
    if (lw_holds_pointers(type_of(scalar)))
        lw_cu_refuse(
            kernel->printer->source,
            "the pointer %s is used after the loop, and addresses differ on the GPU; keep an index instead",
            scalar->name);
    else if (place->kind == LW_EXPR_MEMBER && place->field->bit_width)
        lw_cu_refuse(kernel->printer->source, "it builds up a result in the bit-field %s; use a variable",
                     scalar->name);
    else if (!scalar->var && scalar->key)
        lw_cu_refuse(kernel->printer->source, "it keeps the place of an extreme in %s; use a variable",
                     scalar->name);
    else if (scalar->role == LW_SCALAR_CARRIED && kernel->root_axis >= 0)
        lw_cu_refuse(kernel->printer->source, "%s passes a value between iterations", scalar->name);
    return !kernel->printer->source->refusal;
}

/* Makes a result of each number in a part of a struct. `copy` is that part of the thread's own. */
static void add_members(lw_cu_kernel *kernel, const lw_scalar *part, const char *copy)
{
    lw_cu_printer *printer = kernel->printer;
    lw_arena *arena = printer->arena;
    if (type_of(part)->kind != LW_TYPE_RECORD) {
        lw_cu_result result = {.scalar = part, .name = lw_cu_name_from(arena, part->name)};
        result.cell = add_cell(kernel, &result);
        result.name = copy;
        lw_cu_prologue_line(printer, lw_format(arena, "%s = %s;", copy, cell_text(printer, &result, NULL)));
        kernel->reorders |= reorders(part);
        kernel->reorders_for_good |= kernel->plan->stages && reorders(part);
        LW_PUSH(arena, kernel->results, result);
        return;
    }
    LW_EACH(field, type_of(part)->record->fields) {
        lw_scalar *member = LW_NEW(arena, lw_scalar);
        lw_expr *place = lw_make_expr(arena, LW_EXPR_MEMBER, field->type, part->place, NULL);
        place->field = field;
        *member = *part;
        member->name = lw_format(arena, "%s.%s", part->name, field->name);
        member->place = place;
        add_members(kernel, member,
                    lw_format(arena, "%s.%s", copy, lw_cu_legal_name(printer->source, field->name)));
    }
}

static void declare_struct(lw_cu_kernel *kernel, const lw_scalar *cell)
{
    lw_cu_printer *printer = kernel->printer;
    if (printer->source->language) {
        lw_cu_refuse(printer->source, "it sums the struct %s as a whole; add to each member in the loop",
                     cell->name);
        return;
    }
    const char *copy = lw_cu_outer_name(printer, lw_cu_name_from(printer->arena, cell->name));
    stand_in(printer, cell, copy);
    lw_cu_complete(printer->source, type_of(cell));
    lw_cu_prologue_line(
        printer, lw_format(printer->arena, "%s;", lw_cu_declaration(printer->source, type_of(cell), copy)));
    add_members(kernel, cell, copy);
}

void lw_cu_prepare_results(lw_cu_kernel *kernel)
{
    lw_arena *arena = kernel->printer->arena;
    bool is_shared = kernel->root_axis >= 0;
    LW_EACH(each, kernel->loop->scalars) {
        const lw_scalar *scalar = *each;
        bool is_result = is_shared ? is_needed(kernel->loop, scalar)
                                   : scalar->var && scalar->live_out && scalar->role != LW_SCALAR_INDUCTION;
        if (!is_result || !can_return(kernel, scalar))
            continue;
        kernel->printer->cause = mark_of(kernel->printer, scalar);
        if (type_of(scalar)->kind == LW_TYPE_RECORD) {
            declare_struct(kernel, scalar);
            continue;
        }
        lw_cu_result result = declare_result(kernel, scalar);
        if (is_set_by_last_iteration(kernel, scalar))
            LW_PUSH(arena, kernel->iteration_end,
                    lw_format(arena, "%sif (%s%s) %s;", kernel->printer->cause, lw_cu_is_last(kernel),
                              kernel->plan->mapping == LW_MAPPING_TEAMS
                                  ? lw_format(arena, " && %s == 0", kernel->team->member)
                                  : "",
                              cell_text(kernel->printer, &result, result.name)));
        else if (is_shared ? scalar->role == LW_SCALAR_PRIVATE || is_placed_extreme(kernel->loop, scalar)
                           : kernel->plan->mapping == LW_MAPPING_GRID)
            time_writes(kernel, &result);
        kernel->reorders |= is_shared && reorders(scalar);
        kernel->reorders_for_good |= kernel->plan->stages && reorders(scalar);
        LW_PUSH(arena, kernel->results, result);
    }
}

static void keep_in_one(lw_cu_printer *printer, const lw_cu_results *results, const char *is_other)
{
    const char *outer_cause = printer->cause;
    bool is_open = false;
    LW_EACH(result, *results) {
        const char *identity = identity_of(result->scalar);
        if (identity)
            printer->cause = lw_cu_mark(printer, LW_REASON_REDUCTION,
                                        "Only one thread keeps this value of %s, so that it counts once.",
                                        result->scalar->name);
        if (identity && !is_open)
            lw_cu_line(printer, "if (%s) {", is_other);
        if (identity)
            lw_cu_line(printer, "%s = %s;", result->name, identity);
        is_open |= identity != NULL;
    }
    if (is_open)
        lw_cu_line(printer, "}");
    printer->cause = outer_cause;
}

void lw_cu_start_results(lw_cu_kernel *kernel)
{
    keep_in_one(kernel->printer, &kernel->results, "!lw_is_first_thread()");
}

static void reduce_over_grid(lw_cu_kernel *kernel, const lw_cu_result *result)
{
    lw_cu_printer *printer = kernel->printer;
    lw_arena *arena = printer->arena;
    lw_cu_bundle b = bundle_of(kernel, &kernel->results, result);
    kernel->combined = result->scalar->name;
    const char *name = lw_format(arena, "%s_partials", lw_cu_name_from(arena, result->name));
    const char *partials = lw_cu_outer_name(kernel->launcher->printer, name);
    LW_PUSH(arena, kernel->setup,
            lw_format(arena, "%sconst lw_partials *%s = lw_partials_for(run, %s, &%s);", printer->cause,
                      partials, b.size, kernel->geometry));
    const char *parameter =
        lw_cu_add_parameter(kernel, "lw_partials", name, lw_format(arena, "*%s", partials));
    const char *value = pack(printer, result, &b);
    lw_cu_line(printer, "if (lw_grid_reduce(%s, %s, %s)) {", value, b.combiner, parameter);
    LW_EACH(part, b.parts)
        if (part->result->cell)
            lw_cu_line(printer, "%s;",
                       cell_text(printer, part->result, lw_format(arena, "%s%s", value, part->member)));
    lw_cu_line(printer, "}");
}

void lw_cu_finish_results(lw_cu_kernel *kernel)
{
    lw_cu_printer *printer = kernel->printer;
    if (printer->source->refusal)
        return;
    if (kernel->plan->mapping == LW_MAPPING_TEAMS)
        keep_in_one(printer, &kernel->results, lw_format(printer->arena, "%s != 0", kernel->team->member));
    LW_EACH(result, kernel->results) {
        const lw_scalar *scalar = result->scalar;
        bool is_shared = kernel->root_axis >= 0;
        if (is_shared && (scalar->role == LW_SCALAR_COMPANION || is_set_by_last_iteration(kernel, scalar)))
            continue;
        printer->cause = mark_of(printer, scalar);
        if (is_shared && (result->when || scalar->role == LW_SCALAR_REDUCTION))
            reduce_over_grid(kernel, result);
        else
            lw_cu_line(printer, "if (lw_is_first_thread()) %s;", cell_text(printer, result, result->name));
    }
}

/* ---- The results of a loop that a team shares ---- */

/* A cell that other teams update too stays in memory, where each update is atomic already. */
static bool is_updated_atomically(const lw_cu_kernel *kernel, const lw_scalar *scalar)
{
    LW_EACH(write, scalar->writes)
        if (!scalar->var && g_hash_table_contains(kernel->context.updates, *write))
            return true;
    return false;
}

/* Any other cell is read by all members, and written by one. */
static lw_cu_result team_cell(lw_cu_kernel *kernel, const lw_scalar *cell)
{
    lw_cu_printer *printer = kernel->printer;
    lw_cu_result result = {.scalar = cell};
    result.name = cell->uses.count ? g_hash_table_lookup(printer->replaced, cell->uses.items[0]) : NULL;
    if (result.name)
        return result;
    const lw_var *home = lw_cu_variable_at(cell->place);
    if ((home && lw_cu_is_enclosed(kernel->loop, home)) || cell->may_be_untouched ||
        (printer->source->language && type_of(cell)->size < lw_type_int.size))
        lw_cu_refuse(printer->source, "a team cannot combine its members' values of %s; use a variable",
                     cell->name);
    result.cell = lw_cu_expr(printer, cell->place, LW_CU_PREFIX);
    result.name = lw_cu_block_name(printer, lw_cu_name_from(printer->arena, cell->name));
    stand_in(printer, cell, result.name);
    const char *start = lw_format(printer->arena, "%s > 0 ? %s : 0", kernel->team_trips, result.cell);
    lw_cu_line(printer, "%s = %s;", lw_cu_declaration(printer->source, type_of(cell), result.name), start);
    return result;
}

lw_cu_results lw_cu_start_team_results(lw_cu_kernel *kernel, const lw_loop *loop, const char *coordinate)
{
    lw_cu_printer *printer = kernel->printer;
    const char *outer_cause = printer->cause;
    lw_cu_results results = {0};
    LW_EACH(each, loop->scalars) {
        const lw_scalar *scalar = *each;
        if (!is_needed(loop, scalar) || lw_cu_is_summed_apart(kernel, scalar) ||
            is_updated_atomically(kernel, scalar) || !can_return(kernel, scalar))
            continue;
        printer->cause = mark_of(printer, scalar);
        lw_cu_result result =
            scalar->var
                ? (lw_cu_result){.scalar = scalar, .name = lw_cu_binding_of(printer, scalar->var).name}
                : team_cell(kernel, scalar);
        if (scalar->role == LW_SCALAR_PRIVATE || is_placed_extreme(loop, scalar)) {
            lw_exprs writes = telling_writes(printer, loop, scalar);
            result.when = lw_cu_block_name(printer, lw_format(printer->arena, "%s_when", result.name));
            lw_cu_line(printer, "long %s = -1;", result.when);
            mark(printer, &writes, result.when, coordinate);
        }
        kernel->reorders |= reorders(scalar);
        LW_PUSH(printer->arena, results, result);
    }
    printer->cause = outer_cause;
    keep_in_one(printer, &results, lw_format(printer->arena, "%s != 0", kernel->team->member));
    return results;
}

void lw_cu_finish_team_results(lw_cu_kernel *kernel, const lw_cu_results *results)
{
    lw_cu_printer *printer = kernel->printer;
    LW_EACH(result, *results) {
        if (result->scalar->role == LW_SCALAR_COMPANION || printer->source->refusal)
            continue;
        printer->cause = mark_of(printer, result->scalar);
        lw_cu_bundle b = bundle_of(kernel, results, result);
        kernel->team_result_bytes += type_of(result->scalar)->size;
        if (kernel->plan->is_abreast && (b.value || kernel->team_result_bytes > MOST_RESULT_BYTES_ABREAST))
            lw_cu_refuse(printer->source, "teams abreast have no room to combine their values of %s",
                         result->scalar->name);
        const char *value = pack(printer, result, &b);
        lw_cu_line(printer, "%s = %s(%s, %s);", value, kernel->team->reduce, value, b.combiner);
        LW_EACH(part, b.parts)
            if (b.value)
                lw_cu_line(printer, "%s = %s%s;", part->result->name, value, part->member);
    }
    LW_EACH(result, *results) {
        if (!result->cell)
            continue;
        printer->cause = mark_of(printer, result->scalar);
        lw_cu_line(printer, "if (%s == 0 && %s > 0) {", kernel->team->member, kernel->team_trips);
        lw_cu_line(printer, "%s = %s;", result->cell, result->name);
        lw_cu_line(printer, "}");
        lw_cu_line(printer, "%s;", kernel->team->wait);
    }
}

/* An entry expression's value as the kernel can read it. */
static const lw_expr *pass_value(lw_cu_kernel *kernel, const char *name, const lw_expr *value)
{
    if (value->kind == LW_EXPR_INT)
        return value;
    lw_arena *arena = kernel->printer->arena;
    const lw_var *var = lw_make_var(arena, name, &lw_type_long);
    name = lw_cu_add_parameter(kernel, "long ", name, lw_cu_evaluate(kernel->launcher, name, value));
    lw_cu_bind(kernel->printer, var, (lw_cu_binding){.name = name});
    return lw_make_load(arena, lw_make_place(arena, var));
}

static void prepare_watch(lw_cu_kernel *kernel, const lw_watched_var *watch)
{
    lw_cu_printer *printer = kernel->printer;
    const lw_var *var = watch->var;
    if (watch->is_reused)
        lw_cu_refuse(printer->source, "%s outlasts a run of the loop; declare it in the loop", var->name);
    if (kernel->plan->mapping != LW_MAPPING_GRID || !lw_cu_innermost(kernel))
        lw_cu_refuse(printer->source, "this mapping cannot check that %s is set; declare it in the loop",
                     var->name);
    LW_EACH(read, watch->reads)
        LW_PUSH(printer->arena, kernel->context.doubtful_reads, *read);
    const char *address = lw_cu_wrap(
        printer->arena, lw_cu_address_of(printer, lw_make_place(printer->arena, var)), LW_CU_PREFIX);
    LW_PUSH(printer->arena, kernel->iteration_start,
            lw_format(printer->arena, "%slw_unset((%s *)%s, %ld);",
                      lw_cu_mark(printer, LW_REASON_SET_FIRST,
                                 "This marks %s, so that a read before it is set shows.", var->name),
                      lw_cu_type(printer->source, watch->type), address,
                      (long)(var->type->size / watch->type->size)));
}

void lw_cu_prepare_alarm(lw_cu_kernel *kernel)
{
    LW_EACH(watch, kernel->loop->watches)
        if (kernel->root_axis >= 0)
            prepare_watch(kernel, watch);
    lw_arena *arena = kernel->printer->arena;
    LW_EACH(slice, kernel->loop->slices)
        if (kernel->root_axis >= 0)
            LW_PUSH(arena, kernel->context.slices,
                    (lw_slice){slice->subscript, pass_value(kernel, "slice_start", slice->start),
                               pass_value(kernel, "slice_length", slice->length), slice->moves});
    bool needs_backup = kernel->loop->exits.count + kernel->context.slices.count > 0;
    if (!kernel->context.nan_risks.count && !kernel->context.doubtful_reads.count && !needs_backup)
        return;
    const char *cell = lw_cu_outer_name(kernel->launcher->printer, "alarm");
    LW_EACH(array, kernel->launcher->region->loop->arrays)
        needs_backup |= (*array)->is_updated_in_place && (*array)->role != LW_ARRAY_SCRATCH;
    LW_PUSH(arena, kernel->setup,
            lw_format(arena, "lw_cell *%s = lw_alarm(run, %s);", cell, needs_backup ? "true" : "false"));
    kernel->context.alarm = lw_make_var(arena, "alarm", lw_pointer_to(arena, &lw_type_int));
    const char *name =
        lw_cu_add_parameter(kernel, lw_cu_type(kernel->printer->source, kernel->context.alarm->type), "alarm",
                            lw_format(arena, "lw_on_device(%s)", cell));
    lw_cu_bind(kernel->printer, kernel->context.alarm, (lw_cu_binding){.name = name});
}
