#include "ui/views/internals.h"

#include "advisors/estimates.h"
#include "advisors/wording.h"
#include "ir/print.h"
#include "ir/tree.h"
#include "ui/text.h"
#include "ui/views/dependences.h"
#include "ui/views/figure.h"

enum { LONGEST_FORMULA = 200 };

static void describe_objects(lw_page *page, const char *label, const lw_objects *objects)
{
    lw_strings names = {0};
    LW_EACH(object, *objects)
        LW_PUSH(page->arena, names, (*object)->name);
    if (names.count)
        lw_page_say(page, LW_STYLE_PLAIN, "    %s %s", label, lw_join(page->arena, &names, ", "));
}

void lw_describe_effects(lw_page *page, lw_program_facts *facts, const lw_function *function)
{
    static const char *const phrases[LW_EFFECT_COUNT] = {
        [LW_EFFECT_IO] = "does input or output",
        [LW_EFFECT_HIDDEN_STATE] = "changes hidden state",
        [LW_EFFECT_TIMER] = "reads a clock",
        [LW_EFFECT_EXIT] = "may not return",
        [LW_EFFECT_SETJMP] = "may return twice",
        [LW_EFFECT_ALLOCATES] = "allocates",
        [LW_EFFECT_FREES] = "frees",
        [LW_EFFECT_SETS_ERRNO] = "may set errno",
        [LW_EFFECT_READS_ERRNO] = "reads errno",
        [LW_EFFECT_VOLATILE] = "touches volatile memory",
        [LW_EFFECT_UNKNOWN] = "does something unknown",
    };
    const lw_effects *effects = lw_effects_of_function(facts, function);
    lw_page_line(page, LW_STYLE_HEADING, "%s%s", function->name,
                 lw_is_recursive(facts, function) ? " (recursive)" : "");
    describe_objects(page, "reads", effects->reads);
    describe_objects(page, "writes", effects->writes);
    for (lw_effect effect = 0; effect < LW_EFFECT_COUNT; effect++)
        if (effects->causes[effect].what)
            lw_page_say(page, LW_STYLE_PLAIN, "    %s: %s, line %u", phrases[effect],
                        effects->causes[effect].what, effects->causes[effect].at.line);
}

static const char *role_text(lw_arena *arena, const lw_scalar *scalar)
{
    switch (scalar->role) {
    case LW_SCALAR_INDUCTION:
        return lw_format(arena, "induction, %s",
                         scalar->value ? lw_expr_text(arena, scalar->value) : "set once");
    case LW_SCALAR_PRIVATE:
        return "private";
    case LW_SCALAR_REDUCTION:
        return lw_format(arena, "%s reduction", lw_combine_name(scalar->combine));
    case LW_SCALAR_COMPANION:
        return lw_format(arena, "follows %s", scalar->leader->name);
    case LW_SCALAR_CARRIED:
        break;
    }
    return "carried to a later iteration";
}

static void describe_accesses(lw_page *page, const lw_loop *loop, const lw_array *array, bool writes)
{
    GHashTable *seen = lw_string_map(page->arena);
    lw_strings places = {0};
    LW_EACH(access, loop->accesses) {
        if (access->array != array || access->is_write != writes)
            continue;
        char *text = lw_format(page->arena, "%s%s", lw_expr_text(page->arena, access->place),
                               access->is_conditional ? " (sometimes)" : "");
        if (g_hash_table_add(seen, text))
            LW_PUSH(page->arena, places, text);
    }
    if (places.count)
        lw_page_say(page, LW_STYLE_PLAIN, "      %s %s", writes ? "writes" : "reads",
                    lw_join(page->arena, &places, ", "));
}

/* "min" or "max" if the expression is one, as the analysis spells it out; else null. */
static const char *extreme_in(const lw_expr *expr)
{
    const lw_expr *test = expr->kind == LW_EXPR_CONDITIONAL ? expr->operands.items[0] : NULL;
    if (!test || test->kind != LW_EXPR_BINARY || (test->op != LW_OP_LT && test->op != LW_OP_GT))
        return NULL;
    for (size_t i = 0; i < 2; i++)
        if (!lw_same_expr(lw_skip_casts(test->operands.items[i]), lw_skip_casts(expr->operands.items[i + 1])))
            return NULL;
    return test->op == LW_OP_LT ? "min" : "max";
}

static const lw_expr *with_extremes(lw_arena *arena, const lw_expr *expr);

static void gather_operands(lw_arena *arena, const lw_expr *expr, const char *extreme, lw_strings *texts)
{
    if (g_strcmp0(extreme_in(lw_skip_casts(expr)), extreme) == 0) {
        gather_operands(arena, lw_skip_casts(expr)->operands.items[1], extreme, texts);
        gather_operands(arena, lw_skip_casts(expr)->operands.items[2], extreme, texts);
        return;
    }
    const char *text = lw_expr_text(arena, with_extremes(arena, expr));
    LW_EACH(known, *texts)
        if (g_str_equal(*known, text))
            return;
    LW_PUSH(arena, *texts, text);
}

/* A copy that prints with min() and max(). In C's own terms each of those doubles the text. */
static const lw_expr *with_extremes(lw_arena *arena, const lw_expr *expr)
{
    const char *extreme = extreme_in(expr);
    if (extreme) {
        lw_strings texts = {0};
        gather_operands(arena, expr, extreme, &texts);
        const char *name = lw_format(arena, "%s(%s)", extreme, lw_join(arena, &texts, ", "));
        return lw_make_place(arena, lw_make_var(arena, name, expr->type));
    }
    lw_expr *copy = LW_NEW(arena, lw_expr);
    *copy = *expr;
    copy->operands = (lw_exprs){0};
    LW_EACH(operand, expr->operands)
        LW_PUSH(arena, copy->operands, with_extremes(arena, *operand));
    return copy;
}

static const char *formula_text(lw_arena *arena, const lw_expr *expr)
{
    const char *text = lw_expr_text(arena, with_extremes(arena, expr));
    return strlen(text) <= LONGEST_FORMULA ? text : lw_format(arena, "%.*s...", LONGEST_FORMULA, text);
}

static void describe_array(lw_page *page, const lw_array *array)
{
    lw_arena *arena = page->arena;
    const char *bounds = array->low ? lw_format(arena, "bytes %s to %s", formula_text(arena, array->low),
                                                formula_text(arena, array->high))
                                    : "bounds unknown";
    lw_page_say(page, LW_STYLE_PLAIN, "    array %s: %s%s%s", array->name, bounds,
                array->role == LW_ARRAY_SCRATCH ? ", scratch" : "",
                array->is_overwritten ? ", wholly overwritten" : "");
}

static void describe_model(lw_page *page, const lw_loop *loop, bool with_accesses)
{
    lw_arena *arena = page->arena;
    lw_page_say(page, LW_STYLE_PLAIN, "    trips: %s",
                loop->trips ? formula_text(arena, loop->trips) : "not counted");
    LW_EACH(scalar, loop->scalars)
        lw_page_say(page, LW_STYLE_PLAIN, "    scalar %s: %s%s", (*scalar)->name, role_text(arena, *scalar),
                    (*scalar)->live_out ? "; used after the loop" : "");
    LW_EACH(array, loop->arrays) {
        describe_array(page, *array);
        if (with_accesses) {
            describe_accesses(page, loop, *array, true);
            describe_accesses(page, loop, *array, false);
        }
    }
    LW_EACH(update, loop->updates)
        lw_page_say(page, LW_STYLE_PLAIN, "    atomic %s: %s", lw_combine_name(update->combine),
                    lw_expr_text(arena, update->assignment));
    LW_EACH(callee, loop->callees)
        lw_page_say(page, LW_STYLE_PLAIN, "    calls %s", (*callee)->name);
}

void lw_describe_model(lw_page *page, const lw_loop *loop)
{
    describe_model(page, loop, true);
}

static const char *loop_ids(lw_arena *arena, const lw_loops *loops)
{
    lw_strings ids = {0};
    LW_EACH(loop, *loops)
        LW_PUSH(arena, ids, lw_arena_adopt(arena, g_path_get_basename((*loop)->id), g_free));
    return lw_join(arena, &ids, ", ");
}

void lw_describe_region(lw_page *page, const lw_region *region)
{
    static const char *const mappings[] = {
        [LW_MAPPING_GRID] = "a grid", [LW_MAPPING_TEAMS] = "teams", [LW_MAPPING_SINGLE] = "one thread"};
    lw_arena *arena = page->arena;
    LW_EACH(guard, region->guards)
        lw_page_say(page, LW_STYLE_PLAIN, "    guard: %s", guard->text);
    if (region->host_seconds)
        lw_page_say(page, LW_STYLE_PLAIN, "    seconds on the host: %s",
                    formula_text(arena, region->host_seconds));
    LW_EACH(kernel, region->kernels) {
        lw_page_say(page, LW_STYLE_PLAIN, "    kernel on %s", mappings[kernel->mapping]);
        for (size_t axis = 0; axis < kernel->rank; axis++)
            lw_page_say(page, LW_STYLE_PLAIN, "      axis %zu: %s, extent %s", axis,
                        loop_ids(arena, &kernel->axes[axis]),
                        kernel->extents[axis] ? formula_text(arena, kernel->extents[axis])
                                              : "set by the data");
        if (kernel->team_loops.count)
            lw_page_say(page, LW_STYLE_PLAIN, "      each team shares %s",
                        loop_ids(arena, &kernel->team_loops));
    }
}

static void describe_term(lw_page *page, const char *name, lw_figure figure, const char *remark)
{
    lw_page_line(page, LW_STYLE_PLAIN, "  %-12s %9s  ", name, lw_figure_text(page->arena, figure));
    lw_page_span(page, LW_STYLE_FAINT, "%s", remark);
}

static void describe_device_terms(lw_page *page, const lw_plan *plan, const lw_loop *loop)
{
    lw_arena *arena = page->arena;
    const lw_machine *machine = lw_machine_of(lw_costs_of(plan));
    lw_loop_figures figures = lw_figures_of(plan, loop);
    bool is_timed = figures.kernels.basis == LW_BASIS_MEASURED;
    describe_term(page, "kernels", figures.kernels,
                  is_timed ? "by the device's clock, without the launches"
                           : lw_format(arena, "at %s/s and %.1f Tflop/s; %s a launch",
                                       lw_bytes_text(arena, machine->device_bandwidth),
                                       machine->device_double_flops / 1e12,
                                       lw_seconds_text(arena, machine->launch_seconds)));
    describe_term(page, "transfers", figures.transfers,
                  is_timed ? "by the device's clock, without the host's staging"
                           : lw_format(arena, "at %s/s up and %s/s down; %s a copy",
                                       lw_bytes_text(arena, machine->upload_bandwidth),
                                       lw_bytes_text(arena, machine->download_bandwidth),
                                       lw_seconds_text(arena, machine->copy_seconds)));
}

static void describe_cost_terms(lw_page *page, const lw_plan *plan, const lw_loop *loop)
{
    lw_arena *arena = page->arena;
    const lw_machine *machine = lw_machine_of(lw_costs_of(plan));
    const lw_estimate *estimate = lw_estimate_of(plan, loop);
    const char *limit = lw_host_cost_of(lw_costs_of(plan), loop)->limit;
    lw_figure host = lw_figures_of(plan, loop).host;
    lw_page_heading(page, "Cost terms, over the whole program (~ is an estimate)");
    lw_page_say(page, LW_STYLE_PLAIN, "  The model counts %s operations and %s from memory%s.",
                lw_count_text(arena, estimate->operations), lw_bytes_text(arena, estimate->bytes),
                estimate->bytes >= 1
                    ? lw_format(arena, ", or %.3g operations a byte", estimate->operations / estimate->bytes)
                    : "");
    describe_term(page, "one core", host,
                  host.basis == LW_BASIS_MEASURED
                      ? "measured"
                      : lw_format(arena, "at %.1f GHz and %s/s; limited by %s", machine->host_clock / 1e9,
                                  lw_bytes_text(arena, machine->host_bandwidth),
                                  limit ? limit : "arithmetic"));
    if (estimate->threaded_seconds > 0)
        describe_term(page, lw_format(arena, "%.0f cores", machine->host_cores),
                      lw_seconds(estimate->threaded_seconds, MIN(host.basis, LW_BASIS_ESTIMATED)),
                      lw_format(arena, "at %s/s; %s a fork",
                                lw_bytes_text(arena, machine->host_total_bandwidth),
                                lw_seconds_text(arena, machine->host_fork_seconds)));
    if (estimate->kernel_seconds > 0)
        describe_device_terms(page, plan, loop);
    lw_page_say(page, LW_STYLE_FAINT, "  The rates are those of %s.", machine->name);
}

void lw_describe_internals(lw_page *page, const lw_plan *plan, const lw_loop *loop)
{
    lw_page_heading(page, "The model");
    describe_model(page, loop, false);
    lw_describe_access_functions(page, loop);
    lw_describe_dependences(page, loop);
    describe_cost_terms(page, plan, loop);
}
