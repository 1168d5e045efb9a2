#include "advisors/writers/cuda/methods.h"

#include "advisors/wording.h"
#include "advisors/writers/cuda/language.h"
#include "ir/print.h"

void lw_cu_declare_index_as(lw_cu_printer *printer, const lw_var *index, const char *name, const char *value)
{
    name = lw_cu_block_name(printer, name);
    lw_cu_bind(printer, index, (lw_cu_binding){.name = name});
    if (printer->source->language)
        value = lw_format(printer->arena, "%s(%s)", lw_cu_type(printer->source, index->type), value);
    lw_cu_line(printer, "%s = %s;", lw_cu_declaration(printer->source, index->type, name), value);
}

void lw_cu_declare_index(lw_cu_printer *printer, const lw_var *index, const char *value)
{
    lw_cu_declare_index_as(printer, index, index->name, value);
}

/* ---- The kernel that finds the positions ---- */

static const char *careful_load(lw_cu_printer *printer, const char *positions, const lw_expr *load)
{
    const char *address = lw_cu_address_of(printer, lw_operand(load, 0)).text;
    if (!printer->source->language)
        return lw_format(printer->arena, "lw_if_held(%s, %s)", positions, address);
    const char *value = lw_cu_expr(printer, load, LW_CU_CONDITIONAL);
    return lw_format(
        printer->arena, "(lw_is_held(%s, %s, %d) ? %s : %s)", positions, address, (int)load->type->size,
        value, load->type->kind == LW_TYPE_FLOAT ? "LW_NANF" : lw_cu_initializer(printer, load->type, NULL));
}

static const char *careful_text(lw_cu_kernel *kernel, const char *positions, const lw_expr *formula)
{
    lw_cu_printer *printer = kernel->printer;
    LW_EACH(load, lw_cu_pairs_of(kernel)->doubtful_loads)
        if (lw_any_in_expr(formula, lw_cu_is_node, *load)) {
            g_hash_table_remove(printer->replaced, *load);
            g_hash_table_insert(printer->replaced, (void *)*load,
                                (char *)careful_load(printer, positions, *load));
        }
    return lw_cu_expr(printer, formula, LW_CU_ASSIGNMENT);
}

static void print_crowd(lw_cu_kernel *kernel, const char *positions, const char *nth, bool is_own)
{
    lw_cu_printer *printer = kernel->printer;
    lw_arena *arena = printer->arena;
    const lw_pairs *pairs = lw_cu_pairs_of(kernel);
    const char *crowd = lw_format(arena, "%s.%s", positions, is_own ? "own" : "other");
    size_t names = printer->block_names.count;
    lw_cu_line(printer, "for (long %s = lw_first_x(); %s < %s.count; %s += lw_step_x()) {", nth, nth, crowd,
               nth);
    lw_cu_declare_index(printer, is_own ? pairs->own : pairs->other,
                        lw_format(arena, "%s.first + %s", crowd, nth));
    lw_strings coordinates = {0};
    for (const lw_coordinate *each = pairs->reach.coordinates;
         each < pairs->reach.coordinates + pairs->reach.rank; each++)
        LW_PUSH(arena, coordinates, careful_text(kernel, positions, is_own ? each->own : each->other));
    const char *point = lw_format(
        arena, printer->source->language ? "(%s.points + ulong(%s)).v" : "%s.points[%s]", crowd, nth);
    lw_cu_line(printer, "%s = lw_point_at(%s);", point, lw_join(arena, &coordinates, ", "));
    LW_EACH(factor, *(is_own ? &pairs->reach.own_factors : &pairs->reach.other_factors))
        lw_cu_line(printer, "lw_needs_finite(%s, %s);", point, careful_text(kernel, positions, *factor));
    LW_EACH(radius, *(is_own ? &pairs->reach.own_radii : &pairs->reach.other_radii))
        lw_cu_line(printer, "lw_needs_radius(%s, %s);", point, careful_text(kernel, positions, *radius));
    lw_cu_line(printer, "}");
    printer->block_names.count = names;
}

static bool has_word(const char *text, const char *word)
{
    g_autofree char *pattern = g_strdup_printf("(?<![\\w.>])%s\\b", word);
    return g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}

static bool is_named_in(const lw_cu_printer *printer, const char *parameter, const char *body)
{
    GHashTableIter names;
    void *name = NULL;
    g_hash_table_iter_init(&names, printer->outer_names);
    while (g_hash_table_iter_next(&names, &name, NULL))
        if (has_word(parameter, name) && has_word(body, name))
            return true;
    return false;
}

static void print_positions(lw_cu_kernel *kernel)
{
    const char *positions = kernel->pairs->positions = lw_cu_block_name(kernel->printer, "positions");
    const char *nth = lw_cu_block_name(kernel->printer, "nth");
    print_crowd(kernel, positions, nth, true);
    print_crowd(kernel, positions, nth, false);
}

void lw_cu_define_first_kernel(lw_cu_kernel *kernel, const char *suffix, const char *comment,
                               void (*print)(lw_cu_kernel *kernel), const char *argument)
{
    lw_cu_printer *printer = kernel->printer;
    lw_arena *arena = printer->arena;
    GString *out = printer->out, *body = printer->out = lw_cu_new_text(arena);
    size_t names = printer->block_names.count, prologue = printer->prologue->len;
    print(kernel);
    printer->block_names.count = names;
    printer->out = out;
    if (printer->prologue->len != prologue)
        lw_cu_refuse(printer->source, "the positions cannot be read outside the loop");

    lw_strings parameters = {0}, arguments = {0};
    if (argument) {
        LW_PUSH(arena, parameters, lw_format(arena, "lw_positions %s", kernel->pairs->positions));
        LW_PUSH(arena, arguments, argument);
    }
    for (size_t i = 0; i < kernel->parameters.count; i++)
        if (is_named_in(printer, kernel->parameters.items[i], body->str)) {
            LW_PUSH(arena, parameters, kernel->parameters.items[i]);
            LW_PUSH(arena, arguments, kernel->arguments.items[i]);
        }
    kernel->pairs->first_arguments = lw_join(arena, &arguments, ", ");
    kernel->pairs->first_kernel =
        lw_cu_file_name(kernel->launcher->printer->source, lw_format(arena, "%s_%s", kernel->name, suffix));
    if (printer->source->language) {
        printer->source->language->define_first(kernel, comment, &parameters, body->str);
        return;
    }
    GString *code = g_string_append(printer->source->code, printer->cause);
    lw_append_comment(code, 0, comment);
    lw_cu_append_line(code, 0,
                      lw_format(arena, "__global__ void %s(%s)", kernel->pairs->first_kernel,
                                lw_join(arena, &parameters, ", ")));
    g_string_append_printf(code, "{\n%s%s}\n\n", body->str, printer->cause);
}

/* ---- In the launcher ---- */

static void describe_shape(lw_cu_kernel *kernel, const char *lesson)
{
    static const char *const meetings[] = {[LW_MEETS_ALL] = "LW_MEETS_ALL",
                                           [LW_MEETS_LATER] = "LW_MEETS_LATER",
                                           [LW_MEETS_EARLIER] = "LW_MEETS_EARLIER"};
    lw_cu_printer *host = kernel->launcher->printer;
    const lw_pairs *pairs = lw_cu_pairs_of(kernel);
    host->cause = lw_cu_mark(host, lesson, "This says which values of %s meet which of %s.",
                             lw_counter_name(pairs->outer), lw_counter_name(pairs->inner));
    const char *own_first = lw_cu_expr(host, pairs->own_first, LW_CU_ASSIGNMENT);
    const char *first = lw_cu_expr(host, pairs->other_first, LW_CU_ASSIGNMENT);
    const char *count = lw_cu_expr(host, pairs->other_count, LW_CU_ASSIGNMENT);
    kernel->pairs->shape = lw_cu_outer_name(host, "shape");
    lw_cu_line(host, "lw_pair_shape %s = lw_pair_shape_of(%s, %s, %s, %s, %s);", kernel->pairs->shape,
               meetings[pairs->meeting], own_first, kernel->launcher->trips, first, count);
}

static void add_to_cut_off(const lw_cu_kernel *kernel, const char *function, const lw_exprs *formulas)
{
    lw_cu_printer *host = kernel->launcher->printer;
    LW_EACH(formula, *formulas)
        lw_cu_line(host, "%s(&%s, %s);", function, kernel->pairs->cut_off,
                   lw_cu_expr(host, *formula, LW_CU_ASSIGNMENT));
}

static void describe_cut_off(lw_cu_kernel *kernel)
{
    lw_cu_printer *host = kernel->launcher->printer;
    const lw_reach *reach = &lw_cu_pairs_of(kernel)->reach;
    host->cause = lw_cu_mark(host, LW_OPTIMISATION_NEIGHBOURS,
                             "The loop's own test shows that a pair does nothing beyond this cut-off.");
    kernel->pairs->cut_off = lw_cu_outer_name(host, "cut_off");
    kernel->pairs->search = lw_cu_outer_name(host, "search");
    lw_cu_line(host, "lw_cut_off %s = lw_cut_off_in(%zu, sizeof(%s));", kernel->pairs->cut_off, reach->rank,
               reach->is_single ? "float" : "double");
    add_to_cut_off(kernel, "lw_limit", &reach->limits);
    add_to_cut_off(kernel, "lw_squared_limit", &reach->squared_limits);
    add_to_cut_off(kernel, "lw_needs_size", &reach->sizes);
    for (size_t k = 0; k < reach->rank; k++)
        if (reach->coordinates[k].period)
            lw_cu_line(host, "lw_period(&%s, %zu, %s);", kernel->pairs->cut_off, k,
                       lw_cu_expr(host, reach->coordinates[k].period, LW_CU_ASSIGNMENT));
}

void lw_cu_prepare_pairs(lw_cu_kernel *kernel)
{
    lw_cu_printer *printer = kernel->printer;
    const lw_kernel *plan = kernel->plan;
    if (!lw_uses(plan, ~(unsigned)LW_COLOURS))
        return;
    kernel->pairs = LW_NEW(printer->arena, struct lw_cu_pairs);
    printer->source->uses_pairs = true;
    kernel->launcher->printer->source->uses_search |= lw_uses(plan, LW_SEARCHES);
    lw_cu_prepare_direct_sum(kernel);
    lw_cu_prepare_packing(kernel);
    if (!lw_uses(plan, LW_SEARCHES | LW_GATHERS))
        return;
    if (lw_uses(plan, LW_GATHERS) && plan->mapping == LW_MAPPING_GRID)
        g_hash_table_remove_all(kernel->context.updates);
    describe_shape(kernel, lw_uses(plan, LW_SEARCHES) ? LW_OPTIMISATION_NEIGHBOURS : LW_OPTIMISATION_GATHER);
    kernel->pairs->host_neighbours = lw_cu_outer_name(kernel->launcher->printer, "neighbours");
    if (lw_uses(plan, LW_SEARCHES)) {
        const char *outer_cause = printer->cause;
        describe_cut_off(kernel);
        printer->cause = lw_cu_mark(printer, LW_OPTIMISATION_NEIGHBOURS,
                                    "The search sorts the particles into cells by these positions.");
        lw_cu_define_first_kernel(
            kernel, "positions",
            lw_format(printer->arena, "The positions that the loop at %s compares, for its neighbour search.",
                      kernel->launcher->where),
            print_positions, lw_format(printer->arena, "lw_positions_for(&%s)", kernel->pairs->search));
        printer->cause = outer_cause;
    }
    kernel->pairs->neighbours =
        lw_cu_add_parameter(kernel, "lw_neighbours", "neighbours", kernel->pairs->host_neighbours);
}

void lw_cu_start_pairs(const lw_cu_kernel *kernel, const char *where)
{
    lw_cu_printer *host = kernel->launcher->printer;
    const struct lw_cu_pairs *names = kernel->pairs;
    if (!names)
        return;
    if (names->tile)
        lw_cu_line(host, "%sLW_LAUNCH(run, %s, %s, %s, %s);",
                   lw_cu_mark(host, LW_OPTIMISATION_PAIR_TILES, "This fills the tile."), where,
                   lw_cu_qualified(host, names->first_kernel), names->packing_grid, names->first_arguments);
    if (!lw_uses(kernel->plan, LW_SEARCHES)) {
        if (lw_uses(kernel->plan, LW_GATHERS))
            lw_cu_line(host, "lw_neighbours %s = lw_everyone(%s);", names->host_neighbours, names->shape);
        return;
    }
    const char *outer_cause = host->cause;
    host->cause = lw_cu_mark(host, LW_OPTIMISATION_NEIGHBOURS,
                             "This lists each particle's neighbours, unless the last lists still hold or the "
                             "direct sum is faster.");
    lw_cu_line(host, "static lw_search %s;", names->search);
    if (host->source->kernel_language)
        lw_cu_line(host, "%s.is_void |= !lw_can_search(&%s.shader);", names->cut_off,
                   lw_cu_qualified(host, names->first_kernel));
    lw_cu_line(host, "if (lw_begin_search(run, &%s, %s, %s, %s)) {", names->search, names->shape,
               names->cut_off, lw_uses(kernel->plan, LW_GATHERS) ? "LW_MUTUAL" : "LW_ONE_SIDED");
    lw_cu_line(host, "LW_LAUNCH(run, %s, %s, lw_grid_for(&%s), %s);", where,
               lw_cu_qualified(host, names->first_kernel), names->search, names->first_arguments);
    lw_cu_line(host, "}");
    lw_cu_line(host, "lw_neighbours %s = lw_find_neighbours(&%s);", names->host_neighbours, names->search);
    host->cause = outer_cause;
}

void lw_cu_end_pairs(const lw_cu_kernel *kernel)
{
    lw_cu_printer *host = kernel->launcher->printer;
    if (lw_uses(kernel->plan, LW_SEARCHES))
        lw_cu_line(
            host, "%slw_end_search(&%s);",
            lw_cu_mark(host, LW_OPTIMISATION_NEIGHBOURS, "This notes what the way that was tried has cost."),
            kernel->pairs->search);
}

/* ---- The inner loop ---- */

static const char *next_of(const lw_cu_printer *printer, const char *partner)
{
    return lw_format(printer->arena, printer->source->language ? "lw_next(%s)" : "%s.next()", partner);
}

bool lw_cu_open_partners(lw_cu_kernel *kernel, const char *number, const char *trips)
{
    lw_cu_printer *printer = kernel->printer;
    if (lw_uses(kernel->plan, LW_SHARES_TILES))
        lw_cu_open_tiles(kernel, number, trips);
    if (!lw_uses(kernel->plan, LW_SEARCHES))
        return lw_uses(kernel->plan, LW_SHARES_TILES);
    printer->cause =
        lw_cu_mark(printer, LW_OPTIMISATION_NEIGHBOURS,
                   "The loop over %s keeps its order, but skips the particles that are too far away.",
                   lw_counter_name(lw_cu_pairs_of(kernel)->inner));
    const char *partner = lw_cu_block_name(printer, "partner");
    const char *share = kernel->plan->mapping == LW_MAPPING_TEAMS
                            ? lw_format(printer->arena, ", %s, %s", kernel->team->member, kernel->team->size)
                            : "";
    lw_cu_line(printer, "for (lw_partners %s = lw_partners_of_own(%s, %s, %s%s); %s;) {", partner,
               kernel->pairs->neighbours, kernel->axes[0].coordinate, trips, share,
               next_of(printer, partner));
    lw_cu_line(printer, "long %s = %s.number;", number, partner);
    return true;
}

/* ---- A particle's updates as the other one ---- */

static void rebind(lw_cu_printer *printer, const lw_var *var, void *binding)
{
    if (binding)
        g_hash_table_insert(printer->bindings, (void *)var, binding);
    else
        g_hash_table_remove(printer->bindings, var);
}

/* Opens the loop over the own particles that an other one meets, and returns the number of each. */
static const char *open_own_partners(lw_cu_kernel *kernel, const char *other)
{
    lw_cu_printer *printer = kernel->printer;
    const char *neighbours = kernel->pairs->neighbours, *partner = lw_cu_block_name(printer, "partner");
    if (kernel->plan->mapping == LW_MAPPING_GRID) {
        lw_cu_line(printer, "for (lw_partners %s = lw_partners_of_other(%s, %s); %s;) {", partner, neighbours,
                   other, next_of(printer, partner));
        return lw_format(printer->arena, "%s.number", partner);
    }
    const char *met = lw_cu_block_name(printer, "met");
    lw_cu_line(printer, "lw_part %s = lw_owns_of(%s.shape, %s);", met, neighbours, other);
    lw_cu_line(printer, "for (long %s = %s.first + %s; %s < %s.end; %s += %s) {", partner, met,
               kernel->team->member, partner, met, partner, kernel->team->size);
    return partner;
}

static void print_as_other(lw_cu_kernel *kernel)
{
    lw_cu_printer *printer = kernel->printer;
    lw_arena *arena = printer->arena;
    const lw_pairs *pairs = lw_cu_pairs_of(kernel);
    const lw_var *own = pairs->outer->index->var, *other = pairs->inner->index->var;
    void *own_binding = g_hash_table_lookup(printer->bindings, own);
    void *other_binding = g_hash_table_lookup(printer->bindings, other);
    const char *neighbours = kernel->pairs->neighbours;
    size_t names = printer->block_names.count;
    printer->cause =
        lw_cu_mark(printer, LW_OPTIMISATION_GATHER,
                   "The thread that has a particle as %s also makes the updates that it gets as %s.",
                   own->name, other->name);
    const char *nth = lw_cu_block_name(printer, lw_format(arena, "nth_%s", other->name));
    bool has_teams = kernel->plan->mapping == LW_MAPPING_TEAMS;
    const char *step = has_teams ? kernel->team->count : "lw_step_x()";
    lw_cu_line(printer, "for (long %s = lw_first_other(%s, %s, %s); %s < %s.shape.other_count; %s += %s) {",
               nth, neighbours, has_teams ? kernel->team->number : "lw_first_x()", step, nth, neighbours, nth,
               step);
    const char *index = lw_format(arena, "%s.shape.other_first + %s", neighbours, nth);
    lw_cu_start_other_sums(kernel, index);
    const char *number = open_own_partners(kernel, nth);
    lw_cu_declare_index(printer, own, lw_format(arena, "%s.shape.own_first + %s", neighbours, number));
    kernel->pairs->is_for_other = true;
    kernel->team_loop = pairs->inner;
    LW_EACH(stmt, pairs->outer->stmt->body->children)
        if ((*stmt)->id < pairs->inner->stmt->id)
            lw_cu_stmt(printer, *stmt);
    lw_cu_declare_index(printer, other, index);
    lw_cu_contents(printer, pairs->inner->stmt->body);
    kernel->pairs->is_for_other = false;
    kernel->team_loop = NULL;
    lw_cu_line(printer, "}");
    lw_cu_flush_sums(kernel);
    lw_cu_line(printer, "}");
    printer->block_names.count = names;
    rebind(printer, own, own_binding);
    rebind(printer, other, other_binding);
    lw_cu_forget_variables(printer, pairs->outer->stmt);
}

static void print_gather(lw_cu_kernel *kernel)
{
    bool is_other_first = lw_cu_pairs_of(kernel)->meeting == LW_MEETS_LATER;
    kernel->pairs->is_in_nest = true;
    if (is_other_first)
        print_as_other(kernel);
    lw_cu_stmt(kernel->printer, kernel->loop->stmt);
    if (!is_other_first)
        print_as_other(kernel);
}

static bool is_for_other_side(const lw_cu_kernel *kernel, const lw_stmt *stmt)
{
    const lw_sides *sides = kernel->plan->method->sides;
    LW_EACH(skipped, *(kernel->pairs->is_for_other ? &sides->of_own : &sides->of_other))
        if (*skipped == stmt)
            return true;
    return false;
}

bool lw_cu_print_pairs(lw_cu_kernel *kernel, const lw_stmt *stmt)
{
    const lw_kernel *plan = kernel->plan;
    if (lw_uses(plan, LW_GATHERS) && !kernel->pairs->is_in_nest)
        print_gather(kernel);
    else if (lw_uses(plan, LW_SEARCHES) && plan->mapping == LW_MAPPING_GRID &&
             stmt == lw_cu_pairs_of(kernel)->inner->stmt)
        lw_cu_print_for_partners(kernel, lw_cu_pairs_of(kernel)->inner);
    else
        return (lw_uses(plan, LW_GATHERS) && is_for_other_side(kernel, stmt)) ||
               lw_cu_print_sum(kernel, stmt);
    return true;
}
