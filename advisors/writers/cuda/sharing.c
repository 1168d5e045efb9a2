/* Loops whose iterations are shared among threads. Each becomes a loop over this thread's iteration numbers,
 * from which the induction variables are set; the body is printed as written. */
#include "advisors/writers/cuda/kernel.h"

#include "advisors/planner.h"
#include "advisors/writers/cuda/methods.h"
#include "advisors/writers/cuda/products.h"
#include "analyses/loops/nests.h"
#include "analyses/loops/slicing.h"

static bool is_induction(const lw_scalar *scalar)
{
    return scalar && scalar->role == LW_SCALAR_INDUCTION;
}

/* ---- The loop's header ---- */

typedef struct {
    lw_program_facts *whole;
    const lw_loop *loop;
} header;

static bool is_beyond_counting(const lw_expr *expr, const void *data)
{
    const lw_loop *loop = ((const header *)data)->loop;
    if (!lw_is_assignment(expr))
        return lw_cu_may_store(((const header *)data)->whole, expr);
    const lw_expr *place = expr->operands.items[0];
    return place->kind != LW_EXPR_VAR || !is_induction(lw_find_scalar(loop, place->var));
}

static bool does_more_than_count(const lw_cu_printer *printer, const lw_loop *loop, const lw_expr *expr)
{
    return lw_any_in_expr(expr, is_beyond_counting, &(header){printer->source->plan->whole, loop});
}

/* ---- Closed forms ---- */

/* An entry expression of the loop, which reads variables as they were before it. */
static const char *entry_text(lw_cu_kernel *kernel, GHashTable *snapshots, const lw_expr *expr,
                              const lw_type *type)
{
    if (expr->kind == LW_EXPR_CAST && lw_is_integer(type) && lw_same_type(expr->type, type))
        expr = expr->operands.items[0];
    kernel->at_entry = !snapshots;
    kernel->snapshots = snapshots;
    const char *text = lw_cu_converted(kernel->printer, expr, type);
    kernel->at_entry = false;
    kernel->snapshots = NULL;
    return text;
}

static bool closed_forms_read(const lw_loop *loop, const lw_var *var)
{
    LW_EACH(scalar, loop->scalars)
        if (lw_any_in_expr((*scalar)->value, lw_cu_is_variable, var) ||
            lw_any_in_expr((*scalar)->final, lw_cu_is_variable, var) ||
            lw_any_in_expr((*scalar)->initial, lw_cu_is_variable, var))
            return true;
    return false;
}

static GHashTable *take_snapshots(lw_cu_printer *printer, const lw_loop *loop)
{
    GHashTable *snapshots = lw_pointer_map(printer->arena);
    LW_EACH(scalar, loop->scalars) {
        const lw_var *var = (*scalar)->var;
        if (!var || !closed_forms_read(loop, var))
            continue;
        const char *value = lw_cu_expr(printer, lw_make_place(printer->arena, var), LW_CU_ASSIGNMENT);
        const char *name = lw_cu_block_name(printer, lw_format(printer->arena, "%s_first", var->name));
        lw_cu_line(printer, "%s = %s;", lw_cu_declaration(printer->source, var->type, name), value);
        g_hash_table_insert(snapshots, (void *)var, (char *)name);
    }
    return snapshots;
}

/* Assigns to a scalar of the loop, and declares it if it is the loop's alone. */
static void set_variable(lw_cu_kernel *kernel, const lw_loop *loop, const lw_var *var, const char *value)
{
    lw_cu_printer *printer = kernel->printer;
    bool is_own = loop == kernel->loop || (var->declaration && var->declaration == loop->stmt->init);
    if (!is_own || g_hash_table_contains(printer->bindings, var)) {
        lw_cu_line(printer, "%s = %s;", lw_cu_binding_of(printer, var).name, value);
        return;
    }
    const char *name = lw_cu_block_name(printer, var->name);
    lw_cu_bind(printer, var, (lw_cu_binding){.name = name});
    lw_cu_line(printer, "%s = %s;", lw_cu_declaration(printer->source, var->type, name), value);
}

static bool is_beyond_first_values(const lw_expr *expr, const void *data)
{
    const header *h = data;
    if (!lw_is_assignment(expr))
        return is_beyond_counting(expr, data);
    const lw_expr *place = expr->operands.items[0];
    const lw_scalar *scalar = place->kind == LW_EXPR_VAR ? lw_find_scalar(h->loop, place->var) : NULL;
    return !(scalar && scalar->initial) && is_beyond_counting(expr, data);
}

/* The for's first clause is not run. The facts say what it sets. */
static void print_first_clause(lw_cu_kernel *kernel, const lw_loop *loop, GHashTable *snapshots)
{
    lw_cu_printer *printer = kernel->printer;
    const lw_stmt *init = loop->stmt->init;
    if (!init)
        return;
    bool is_known =
        !lw_any_in_stmt(init, is_beyond_first_values, &(header){printer->source->plan->whole, loop});
    LW_EACH(var, init->vars) {
        const lw_scalar *scalar = lw_find_scalar(loop, *var);
        if ((*var)->init)
            is_known &= scalar && (is_induction(scalar) || scalar->initial);
        else if (!is_induction(scalar) && lw_is_scalar((*var)->type))
            set_variable(kernel, loop, *var, lw_cu_initializer(printer, (*var)->type, NULL));
    }
    if (!is_known)
        lw_cu_refuse(
            printer->source,
            "the first clause of the for at line %u does more than set variables; move that before it",
            loop->stmt->origin.range.line);
    LW_EACH(scalar, loop->scalars) {
        const lw_var *var = (*scalar)->var;
        if (var && (*scalar)->initial && !is_induction(*scalar))
            set_variable(kernel, loop, var, entry_text(kernel, snapshots, (*scalar)->initial, var->type));
    }
}

static bool is_needed(const lw_cu_printer *printer, const lw_loop *loop, const lw_var *var)
{
    const lw_stmt *stmt = loop->stmt;
    return !lw_is_automatic(var) || var->address_taken ||
           lw_any_in_stmt(stmt->body, lw_cu_is_variable, var) || lw_has_assignment(stmt->expr) ||
           does_more_than_count(printer, loop, stmt->step);
}

static void set_inductions(lw_cu_kernel *kernel, const lw_loop *loop, GHashTable *snapshots)
{
    lw_cu_printer *printer = kernel->printer;
    LW_EACH(scalar, loop->scalars) {
        const lw_var *var = (*scalar)->var;
        if (is_induction(*scalar) && is_needed(printer, loop, var))
            set_variable(kernel, loop, var, entry_text(kernel, snapshots, (*scalar)->value, var->type));
    }
}

static void set_finals(lw_cu_kernel *kernel, const lw_loop *loop, GHashTable *snapshots)
{
    lw_cu_printer *printer = kernel->printer;
    LW_EACH(each, loop->scalars) {
        const lw_scalar *scalar = *each;
        if (!is_induction(scalar) || !scalar->live_out)
            continue;
        const char *value = entry_text(kernel, snapshots, scalar->final, scalar->var->type);
        lw_cu_line(printer, "%s = %s;", lw_cu_binding_of(printer, scalar->var).name, value);
        const char *mark =
            scalar->writes.count ? g_hash_table_lookup(printer->marks, scalar->writes.items[0]) : NULL;
        if (mark)
            lw_cu_line(printer, "%s;", mark);
    }
}

/* ---- One iteration ---- */

static const lw_type no_value = {.kind = LW_TYPE_VOID, .name = "void"};

static void print_lines(lw_cu_printer *printer, const lw_strings *lines)
{
    LW_EACH(line, *lines)
        lw_cu_line(printer, "%s", *line);
}

static void print_iteration(lw_cu_kernel *kernel, const lw_loop *loop, GHashTable *snapshots, bool is_in_loop)
{
    lw_cu_printer *printer = kernel->printer;
    const lw_stmt *stmt = loop->stmt;
    bool is_root = loop == kernel->loop;
    if (does_more_than_count(printer, loop, stmt->expr))
        lw_cu_refuse(printer->source,
                     "the test of the loop at line %u has side effects; move them into its body",
                     stmt->origin.range.line);
    if (kernel->iteration_start.count && loop == lw_cu_innermost(kernel))
        print_lines(printer, &kernel->iteration_start);
    set_inductions(kernel, loop, snapshots);
    if (stmt->kind != LW_STMT_DO && lw_has_assignment(stmt->expr))
        lw_cu_line(
            printer, "%s;",
            lw_cu_effect(printer, lw_make_expr(printer->arena, LW_EXPR_CAST, &no_value, stmt->expr, NULL)));

    bool has_step = does_more_than_count(printer, loop, stmt->step);
    bool has_tail = has_step || (is_root && kernel->iteration_end.count);
    bool needs_own_loop = (has_tail || !is_in_loop) && lw_cu_jumps_to_end(stmt);
    if (needs_own_loop)
        lw_cu_line(printer, "do {");
    if (lw_cu_has_rows(kernel, loop))
        lw_cu_print_row(kernel, loop);
    else
        lw_cu_contents(printer, stmt->body);
    if (needs_own_loop)
        lw_cu_line(printer, "} while (false);");
    if (has_step)
        lw_cu_stmt(printer, &(lw_stmt){.kind = LW_STMT_EXPR, .origin = stmt->origin, .expr = stmt->step});
    if (is_root)
        print_lines(printer, &kernel->iteration_end);
}

static void open_loop(lw_cu_printer *printer, const char *number, const char *first, const char *trips,
                      const char *step)
{
    lw_cu_line(printer, "for (long %s = %s; %s < %s; %s += %s) {", number, first, number, trips, number,
               step);
}

void lw_cu_open_axis(lw_cu_kernel *kernel, size_t axis, const char *trips)
{
    lw_cu_printer *printer = kernel->printer;
    const char *number = kernel->axes[axis].coordinate;
    printer->cause = lw_cu_mark(printer, LW_SETTING_MAPPING,
                                kernel->plan->mapping == LW_MAPPING_TEAMS
                                    ? "Each team takes the values of %s that its number picks."
                                    : "Each thread takes the values of %s that its place in the grid picks.",
                                lw_counter_name(kernel->plan->axes[axis].items[0]));
    /* Most threads make one pass, and unrolling would cost each a long division. */
    if (!printer->source->language)
        lw_cu_line(printer, "#pragma unroll 1");
    if (lw_cu_open_colour(kernel, number))
        return;
    const char *first = kernel->team->number, *step = kernel->team->count;
    if (kernel->plan->mapping != LW_MAPPING_TEAMS) {
        first = lw_format(printer->arena, "lw_first_%c()", "xyz"[axis]);
        step = lw_format(printer->arena, "lw_step_%c()", "xyz"[axis]);
    }
    if (kernel->axes[axis].part)
        first = lw_format(printer->arena, "%s.first + %s", kernel->axes[axis].part, first);
    if (kernel->axes[axis].done)
        first = lw_format(printer->arena, "%s + %s", kernel->axes[axis].done, first);
    open_loop(printer, number, first, trips, step);
}

static void print_root(lw_cu_kernel *kernel)
{
    size_t axis = (size_t)kernel->root_axis;
    print_first_clause(kernel, kernel->loop, NULL);
    lw_cu_start_results(kernel);
    bool is_open = kernel->axes[axis].is_outermost;
    if (!is_open)
        lw_cu_open_axis(kernel, axis, lw_cu_extent(kernel, axis));
    lw_cu_bind(kernel->printer, kernel->loop->counter, (lw_cu_binding){.name = kernel->axes[axis].iteration});
    print_iteration(kernel, kernel->loop, NULL, !is_open);
    if (!is_open)
        lw_cu_line(kernel->printer, "}");
}

static const char *count_trips(lw_cu_printer *printer, const lw_loop *loop)
{
    const char *value = lw_cu_converted(printer, loop->trips, &lw_type_long);
    const char *name =
        lw_cu_block_name(printer, lw_format(printer->arena, "%s_count", lw_counter_name(loop)));
    lw_cu_line(printer, "long %s = %s;", name, value);
    return name;
}

/* Whether the braces around the statement hold nothing else. */
static bool stands_alone(const lw_stmt *stmt)
{
    const lw_stmt *body =
        stmt->parent->kind == LW_STMT_BLOCK && stmt->parent->children.count == 1 ? stmt->parent : stmt;
    return body->parent && body->parent->kind == LW_STMT_FOR;
}

static void print_on_axis(lw_cu_kernel *kernel, const lw_loop *loop, size_t axis)
{
    lw_cu_printer *printer = kernel->printer;
    const lw_cu_axis *self = &kernel->axes[axis];
    bool is_full = lw_cu_fills_axis(kernel, loop, axis);
    const char *trips = is_full ? NULL : count_trips(printer, loop);
    GHashTable *snapshots = take_snapshots(printer, loop);
    print_first_clause(kernel, loop, snapshots);
    bool needs_block = !self->is_outermost || !is_full || !stands_alone(loop->stmt);
    if (!self->is_outermost)
        lw_cu_open_axis(kernel, axis, trips ? trips : lw_cu_extent(kernel, axis));
    else if (!is_full)
        lw_cu_line(printer, "if (%s < %s) {", self->coordinate, trips);
    else if (needs_block)
        lw_cu_line(printer, "{");
    size_t names = printer->block_names.count;
    lw_cu_bind(printer, loop->counter, (lw_cu_binding){.name = self->iteration});
    print_iteration(kernel, loop, snapshots, !self->is_outermost);
    printer->block_names.count = names;
    if (needs_block)
        lw_cu_line(kernel->printer, "}");
    set_finals(kernel, loop, snapshots);
}

const char *lw_cu_print_one_iteration(lw_cu_kernel *kernel, const lw_loop *loop, const char *number)
{
    lw_cu_printer *printer = kernel->printer;
    const char *trips = count_trips(printer, loop);
    size_t names = printer->block_names.count;
    lw_cu_line(printer, "if (%s >= 0 && %s < %s) {", number, number, trips);
    GHashTable *snapshots = take_snapshots(printer, loop);
    print_first_clause(kernel, loop, snapshots);
    lw_cu_bind(printer, loop->counter, (lw_cu_binding){.name = number});
    print_iteration(kernel, loop, snapshots, false);
    printer->block_names.count = names;
    lw_cu_line(printer, "}");
    return trips;
}

void lw_cu_print_for_partners(lw_cu_kernel *kernel, const lw_loop *loop)
{
    lw_cu_printer *printer = kernel->printer;
    const char *trips = count_trips(printer, loop);
    GHashTable *snapshots = take_snapshots(printer, loop);
    print_first_clause(kernel, loop, snapshots);
    size_t names = printer->block_names.count;
    const char *number =
        lw_cu_block_name(printer, lw_format(printer->arena, "nth_%s", lw_counter_name(loop)));
    lw_cu_open_partners(kernel, number, trips);
    lw_cu_bind(printer, loop->counter, (lw_cu_binding){.name = number});
    print_iteration(kernel, loop, snapshots, true);
    printer->block_names.count = names;
    lw_cu_line(printer, "}");
    set_finals(kernel, loop, snapshots);
}

static bool forget_variables(const lw_stmt *stmt, void *printer)
{
    LW_EACH(var, stmt->vars)
        if (lw_is_automatic(*var))
            g_hash_table_remove(((lw_cu_printer *)printer)->bindings, *var);
    return true;
}

void lw_cu_forget_variables(lw_cu_printer *printer, const lw_stmt *stmt)
{
    lw_walk_stmt(stmt, &(lw_visitor){.stmt = forget_variables, .data = printer});
}

/* ---- Teams ---- */

static bool is_members_own(const lw_cu_kernel *kernel, const lw_var *var)
{
    return var && (lw_find_scalar(kernel->loop, var) || lw_cu_is_members_array(kernel, var) ||
                   (lw_is_automatic(var) && lw_cu_is_enclosed(kernel->loop, var)));
}

static bool writes_shared_memory(const lw_cu_kernel *kernel, const lw_loop *loop)
{
    LW_EACH(array, loop->arrays)
        if ((*array)->is_written && (*array)->is_storage && is_members_own(kernel, (*array)->root) &&
            !lw_find_scalar(loop, (*array)->root) && !lw_cu_is_members_array(kernel, (*array)->root))
            lw_cu_refuse(kernel->printer->source, "a team cannot share %s, of which each member has its own",
                         (*array)->name);
    bool writes = false;
    LW_EACH(access, loop->accesses)
        writes |= access->is_write;
    return writes;
}

static void print_in_team(lw_cu_kernel *kernel, const lw_loop *loop)
{
    lw_cu_printer *printer = kernel->printer;
    const char *trips = kernel->team_trips = count_trips(printer, loop);
    const char *number =
        lw_cu_block_name(printer, lw_format(printer->arena, "nth_%s", lw_counter_name(loop)));
    GHashTable *snapshots = take_snapshots(printer, loop);
    print_first_clause(kernel, loop, snapshots);
    lw_cu_start_own_sums(kernel);
    lw_cu_results results = lw_cu_start_team_results(kernel, loop, number);
    bool writes = writes_shared_memory(kernel, loop);
    LW_EACH(array, loop->arrays)
        if ((*array)->role == LW_ARRAY_SCRATCH &&
            !((*array)->is_storage && lw_cu_is_members_array(kernel, (*array)->root)))
            lw_cu_refuse(printer->source, "a team's members cannot each have their own %s", (*array)->name);
    if (writes)
        lw_cu_line(printer, "%s;", kernel->team->wait);

    size_t names = printer->block_names.count;
    int depth = printer->depth;
    if (!lw_cu_open_partners(kernel, number, trips))
        open_loop(printer, number, kernel->team->member, trips, kernel->team->size);
    lw_cu_bind(printer, loop->counter, (lw_cu_binding){.name = number});
    kernel->team_loop = loop;
    print_iteration(kernel, loop, snapshots, true);
    kernel->team_loop = NULL;
    printer->block_names.count = names;
    while (printer->depth > depth)
        lw_cu_line(printer, "}");

    lw_cu_flush_sums(kernel);
    if (writes)
        lw_cu_line(printer, "%s;", kernel->team->wait);
    lw_cu_finish_team_results(kernel, &results);
    set_finals(kernel, loop, snapshots);
}

static bool is_shared_store(const lw_expr *expr, const void *data)
{
    const lw_cu_kernel *kernel = data;
    if (!lw_is_assignment(expr))
        return false;
    const lw_expr *place = expr->operands.items[0];
    LW_EACH(access, kernel->loop->accesses)
        if (access->place == place &&
            !(access->array->is_storage && is_members_own(kernel, access->array->root)))
            return true;
    return false;
}

static bool is_own_store(const lw_expr *expr, const void *data)
{
    const lw_cu_kernel *kernel = data;
    if (!lw_is_assignment(expr))
        return false;
    const lw_expr *place = expr->operands.items[0];
    return is_members_own(kernel, lw_cu_variable_at(place)) ||
           g_hash_table_contains(kernel->printer->replaced, place);
}

static bool is_other_store(const lw_expr *expr, const void *data)
{
    const lw_cu_kernel *kernel = data;
    return lw_cu_may_store(kernel->printer->source->plan->whole, expr) && !is_own_store(expr, data) &&
           !is_shared_store(expr, data);
}

static void check_team_code(const lw_cu_kernel *kernel, const lw_expr *expr, bool may_store)
{
    bool stores = lw_any_in_expr(expr, is_shared_store, kernel);
    if (lw_any_in_expr(expr, is_other_store, kernel) ||
        (stores && (!may_store || lw_any_in_expr(expr, is_own_store, kernel))))
        lw_cu_refuse(
            kernel->printer->source,
            "line %u stores to memory in a way that one member of a team cannot do for all; make each "
            "store a statement of its own",
            kernel->printer->line);
}

/* Outside the team's loops all members compute the same, so one makes each store while the others wait. */
static bool print_for_whole_team(lw_cu_kernel *kernel, const lw_stmt *stmt)
{
    lw_cu_printer *printer = kernel->printer;
    check_team_code(kernel, stmt->expr, stmt->kind == LW_STMT_EXPR);
    check_team_code(kernel, stmt->step, false);
    LW_EACH(var, stmt->vars)
        check_team_code(kernel, (*var)->init, false);
    if (stmt->kind != LW_STMT_EXPR || !lw_any_in_expr(stmt->expr, is_shared_store, kernel))
        return false;
    const char *one =
        lw_cu_mark(printer, LW_SETTING_MAPPING,
                   "All the members have the same value, so one stores it while the others wait.");
    lw_cu_line(printer, "%s%s;", one, kernel->team->wait);
    lw_cu_line(printer, "%sif (%s == 0) {", one, kernel->team->member);
    lw_cu_line(printer, "%s;", lw_cu_effect(printer, stmt->expr));
    lw_cu_line(printer, "%s}", one);
    lw_cu_line(printer, "%s%s;", one, kernel->team->wait);
    return true;
}

/* ---- Which is which ---- */

static const lw_loop *find_loop(const lw_loops *loops, const lw_stmt *stmt)
{
    LW_EACH(loop, *loops)
        if ((*loop)->stmt == stmt)
            return *loop;
    return NULL;
}

bool lw_cu_share(lw_cu_printer *printer, const lw_stmt *stmt)
{
    lw_cu_kernel *kernel = printer->owner;
    if (lw_slicing_skips(lw_slicing_of(kernel->loop), stmt) || lw_cu_print_product(kernel, stmt) ||
        lw_cu_print_pairs(kernel, stmt))
        return true;
    int axis = lw_axis_of(kernel->plan, stmt);
    const lw_loop *loop = find_loop(axis < 0 ? &kernel->plan->team_loops : &kernel->plan->axes[axis], stmt);
    if (!loop)
        return kernel->plan->mapping == LW_MAPPING_TEAMS && !kernel->team_loop &&
               print_for_whole_team(kernel, stmt);

    printer->cause = lw_cu_mark(printer, LW_SETTING_MAPPING,
                                axis < 0 ? "The members of a team share out the values of %s."
                                         : "The loop over %s is spread over the threads.",
                                lw_counter_name(loop));
    bool needs_block = stmt != kernel->loop->stmt && lw_cu_may_be_jumped_over(stmt);
    if (needs_block)
        lw_cu_line(printer, "{");
    if (stmt == kernel->loop->stmt)
        print_root(kernel);
    else if (axis >= 0)
        print_on_axis(kernel, loop, (size_t)axis);
    else
        print_in_team(kernel, loop);
    if (needs_block)
        lw_cu_line(printer, "}");
    return true;
}
