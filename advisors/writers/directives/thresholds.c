#include "advisors/writers/directives/thresholds.h"

#include "advisors/planner.h"
#include "advisors/writers/directives/pointers.h"
#include "ir/tree.h"

#include <math.h>

enum { DEEPEST_CALL = 12 };

/* ---- Values, in the terms of the run's start ---- */

typedef struct frame {
    const struct frame *caller;
    const lw_function *function;
    const lw_expr *call;
    int depth;
} frame;

typedef struct {
    lw_offload *offload;
    lw_arena *arena;
    const lw_holder *holder;
    const lw_stmts *run;
    lw_sum work, overhead, copies;
    bool failed;
} weighing;

static bool is_steady(const weighing *w, const lw_var *var)
{
    LW_EACH(stmt, *w->run)
        if (lw_may_change(w->offload->plan->whole, *stmt, var))
            return false;
    return lw_is_visible(var, w->run->items[0]);
}

static const lw_expr *at_start(const weighing *w, const frame *in, const lw_expr *expr);

/* What a variable stands for, unless it means the same at the start; then itself. */
static const lw_expr *value_of(const weighing *w, const frame *in, const lw_expr *load)
{
    const lw_var *var = lw_loaded_variable(load);
    if ((!in->caller || !lw_is_automatic(var)) && is_steady(w, var))
        return load;
    for (size_t i = 0; in->call && i < in->function->parameters.count && i + 1 < in->call->operands.count;
         i++)
        if (in->function->parameters.items[i] == var)
            return at_start(w, in->caller, lw_skip_casts(lw_operand(in->call, i + 1)));
    frame deeper = *in;
    return var->init && lw_is_automatic(var) && ++deeper.depth < DEEPEST_CALL
               ? at_start(w, &deeper, var->init)
               : NULL;
}

static bool can_follow(const weighing *w, const lw_expr *pointer)
{
    lw_extent extent;
    const lw_stmt *at = w->run->items[0];
    return lw_loaded_variable(pointer) && lw_is_usable(w->offload->plan, pointer, at) &&
           lw_extent_of(w->arena, w->offload->plan, pointer, at, &extent) && !extent.may_be_null;
}

static bool has_part(const lw_expr *whole, const lw_expr *part)
{
    LW_EACH(operand, whole->operands)
        if (has_part(*operand, part))
            return true;
    return lw_same_expr(whole, part);
}

/* The host works out the trips of a lone construct in any case. */
static bool is_loaded_anyway(const weighing *w, const lw_expr *expr)
{
    const lw_construct *lone =
        w->run->count == 1 ? g_hash_table_lookup(w->offload->construct_at, w->run->items[0]) : NULL;
    return lone && lone->depth && expr->kind == LW_EXPR_LOAD && has_part(lone->region->loop->trips, expr);
}

/* The operand of an expression of that kind; else null. */
static const lw_expr *place_under(const lw_expr *expr, lw_expr_kind kind)
{
    return expr && expr->kind == kind && expr->operands.items ? lw_operand(expr, 0) : NULL;
}

/* Null if it has no such form, or if that might load from where it must not. */
static const lw_expr *at_start(const weighing *w, const frame *in, const lw_expr *expr)
{
    if (lw_loaded_variable(expr))
        return value_of(w, in, expr);
    if (!in->caller && is_loaded_anyway(w, expr))
        return expr;
    if (expr->kind == LW_EXPR_VAR) {
        return place_under(value_of(w, in, lw_make_load(w->arena, expr)), LW_EXPR_LOAD);
    }

    lw_expr *copy = LW_NEW(w->arena, lw_expr);
    *copy = *expr;
    copy->id = 0;
    copy->operands = (lw_exprs){0};
    LW_EACH(operand, expr->operands) {
        const lw_expr *moved = at_start(w, in, *operand);
        if (!moved || expr->kind == LW_EXPR_INDEX)
            return NULL;
        const lw_expr *pointee = expr->kind == LW_EXPR_DEREF ? place_under(moved, LW_EXPR_ADDRESS) : NULL;
        if (pointee)
            return lw_same_type(pointee->type, expr->type) ? pointee : NULL;
        if (expr->kind == LW_EXPR_DEREF &&
            !(lw_same_type(moved->type->target, expr->type) && can_follow(w, moved)))
            return NULL;
        LW_PUSH(w->arena, copy->operands, moved);
    }
    return copy;
}

static bool read_number(const weighing *w, const frame *in, const lw_stmt *at, const lw_expr *expr,
                        lw_sum *value);

/* The index of a loop around the statement is taken to be half of where it ends or starts. */
static bool read_index(const weighing *w, const frame *in, const lw_stmt *at, const lw_var *var,
                       lw_sum *value)
{
    for (at = at->parent; at; at = at->parent) {
        const lw_loop *loop = lw_loop_of(w->offload->plan->loops, at);
        if (loop && loop->index && loop->index->var == var && loop->trips &&
            read_number(w, in, at, loop->trips, value)) {
            *value = lw_multiply_sums(w->arena, *value, lw_constant_sum(w->arena, 0.5));
            return true;
        }
    }
    return false;
}

static bool read_atom(const weighing *w, const frame *in, const lw_stmt *at, const lw_expr *atom,
                      lw_sum *value)
{
    int64_t known;
    const lw_var *var = lw_loaded_variable(atom);
    if (lw_constant_value(w->offload->plan->whole, atom, &known)) {
        *value = lw_constant_sum(w->arena, known);
        return true;
    }
    if (var && lw_is_automatic(var) && (in->caller || !is_steady(w, var)) &&
        read_index(w, in, at, var, value))
        return true;
    const lw_expr *moved = at_start(w, in, atom);
    if (!moved || !lw_is_integer(moved->type) || !lw_can_write_expr(moved, w->run->items[0]))
        return false;
    *value = lw_sum_of(w->arena, moved);
    return true;
}

static bool read_sum(const weighing *w, const frame *in, const lw_stmt *at, lw_sum sum, lw_sum *value)
{
    lw_sum total = {0}, factor;
    LW_EACH(product, sum) {
        lw_sum part = lw_constant_sum(w->arena, product->factor);
        LW_EACH(atom, product->atoms) {
            if (!read_atom(w, in, at, *atom, &factor))
                return false;
            part = lw_multiply_sums(w->arena, part, factor);
        }
        total = lw_add_sums(w->arena, total, 1, part);
    }
    *value = lw_leading_terms(w->arena, total);
    return true;
}

static bool read_number(const weighing *w, const frame *in, const lw_stmt *at, const lw_expr *expr,
                        lw_sum *value)
{
    lw_sum first, second;
    if (lw_is_integer(expr->type))
        return read_sum(w, in, at, lw_sum_of(w->arena, expr), value);
    if (expr->kind == LW_EXPR_FLOAT || expr->kind == LW_EXPR_CAST) {
        *value = lw_constant_sum(w->arena, expr->real);
        return expr->kind == LW_EXPR_FLOAT || read_number(w, in, at, lw_operand(expr, 0), value);
    }
    if (expr->kind != LW_EXPR_BINARY || !read_number(w, in, at, lw_operand(expr, 0), &first) ||
        !read_number(w, in, at, lw_operand(expr, 1), &second))
        return false;
    *value = expr->op == LW_OP_ADD ? lw_add_sums(w->arena, first, 1, second)
                                   : lw_multiply_sums(w->arena, first, second);
    return true;
}

/* ---- The run ---- */

typedef struct {
    weighing *w;
    const frame *in;
    lw_sum runs; /* of the statement in hand */
    bool is_in_branch;
} position;

static void weigh(position at, const lw_stmt *stmt);

/* A loop that prints is not counted, but `t < steps` still tells how long it is. Null for any other test. */
static const lw_expr *plain_bound(const lw_loop *loop)
{
    const lw_expr *test = loop->stmt->expr;

    bool is_plain =
        test && (test->op == LW_OP_LT || test->op == LW_OP_LE) && lw_is_integer(lw_operand(test, 1)->type);
    return is_plain ? lw_operand(test, 1) : NULL;
}

/* Two threads save half of a loop's time, which must cover their fork and join. */
static double seconds_to_start(const lw_offload *offload)
{
    const lw_machine *machine = lw_machine_of(offload->plan->planner->costs);
    return offload->dialect == LW_HOST_THREADS ? 2 * machine->host_fork_seconds : machine->launch_seconds;
}

static void weigh_construct(position at, const lw_region *region)
{
    weighing *w = at.w;
    lw_sum each;

    w->failed |=
        !region->host_seconds || !read_number(w, at.in, region->loop->stmt, region->host_seconds, &each);
    if (w->failed)
        return;
    w->work = lw_add_sums(w->arena, w->work, 1, lw_multiply_sums(w->arena, at.runs, each));
    w->overhead = lw_add_sums(w->arena, w->overhead, seconds_to_start(w->offload), at.runs);
}

static bool weigh_call(const lw_expr *expr, void *data)
{
    position *at = data;
    const lw_function *callee = expr->kind == LW_EXPR_CALL ? lw_direct_callee(expr) : NULL;
    at->w->failed |= expr->kind == LW_EXPR_CALL && !callee;
    if (!callee || !g_hash_table_contains(at->w->offload->launching, callee))
        return true;
    at->w->failed |= at->in->depth > DEEPEST_CALL;
    weigh((position){at->w, &(frame){at->in, callee, expr, at->in->depth + 1}, at->runs, at->is_in_branch},
          callee->body);
    return true;
}

static void weigh_copies(position at, const lw_stmt *stmt, const lw_sums *bytes)
{
    weighing *w = at.w;
    double bandwidth = lw_machine_of(w->offload->plan->planner->costs)->upload_bandwidth;
    lw_sum each;
    LW_EACH(count, *bytes)
        if (read_sum(w, at.in, stmt, *count, &each))
            w->copies =
                lw_add_sums(w->arena, w->copies, 1 / bandwidth, lw_multiply_sums(w->arena, at.runs, each));
}

/* Those in a branch are taken to be rare. */
static void weigh_updates(position at, const lw_stmt *stmt)
{
    const lw_holder *h = at.w->holder;
    const lw_host_sections *touches = h && !at.is_in_branch ? g_hash_table_lookup(h->touches, stmt) : NULL;
    lw_sums bytes = {0};
    for (size_t i = 0; touches && i < touches->count && stmt->kind != LW_STMT_IF; i++) {
        const lw_host_section *touch = &touches->items[i];
        bool fetches = touch->reads && lw_has_any(h->written, touch->objects);
        if (lw_degree_of(touch->section.count) && (fetches || touch->writes))
            lw_count_copies(h->arena, &bytes, &touch->section,
                            fetches && touch->writes ? LW_COPY_BOTH : LW_COPY_IN);
    }
    weigh_copies(at, stmt, &bytes);
}

static void weigh(position at, const lw_stmt *stmt)
{
    weighing *w = at.w;
    if (!stmt || w->failed)
        return;
    if (!g_hash_table_contains(w->offload->launching, stmt)) {
        weigh_updates(at, stmt);
        return;
    }
    const lw_plan *plan = w->offload->plan;
    const lw_construct *construct = g_hash_table_lookup(w->offload->construct_at, stmt);
    const lw_loop *loop = lw_loop_of(plan->loops, stmt);
    if (construct) {
        weigh_construct(at, construct->region);
        return;
    }
    lw_sum trips;
    if (loop) {
        const lw_expr *most = loop->trips ? loop->trips : plain_bound(loop);
        if (!most || !read_number(w, at.in, stmt, most, &trips))
            trips = lw_constant_sum(w->arena, fmax(lw_mean_trips(plan->planner->costs, loop).value, 1));
        at.runs = lw_multiply_sums(w->arena, at.runs, trips);
    }
    lw_exprs own = lw_own_exprs(w->arena, stmt);
    LW_EACH(expr, own)
        lw_walk_expr(*expr, &(lw_visitor){.expr = weigh_call, .data = &at});
    LW_EACH(child, stmt->children)
        weigh(at, *child);
    at.is_in_branch |= !loop;
    weigh(at, stmt->body);
    weigh(at, stmt->otherwise);
}

/* ---- Text ---- */

static const char *nanoseconds_text(lw_arena *arena, lw_sum sum)
{
    lw_strings terms = {0};
    LW_EACH(each, sum) {
        char digits[G_ASCII_DTOSTR_BUF_SIZE];
        double rounded =
            g_ascii_strtod(g_ascii_formatd(digits, sizeof digits, "%.2g", (double)each->factor * 1e9), NULL);
        const char *text =
            lw_strdup(arena, g_ascii_formatd(digits, sizeof digits, rounded < 1 ? "%g" : "%.1f", rounded));
        LW_EACH(atom, each->atoms)
            text = lw_format(arena, (*atom)->kind == LW_EXPR_LOAD ? "%s * %s" : "%s * (%s)", text,
                             lw_entry_text(arena, *atom));
        LW_PUSH(arena, terms, text);
    }
    return terms.count ? lw_join(arena, &terms, " + ") : "0";
}

void lw_count_copies(lw_arena *arena, lw_sums *bytes, const lw_section *section, lw_copying way)
{
    int copies = way == LW_COPY_BOTH ? 2 : way == LW_COPY_IN || way == LW_COPY_OUT;
    for (; copies && section->kind && section->kind != LW_WHOLE_MEASURED; copies--)
        LW_PUSH(
            arena, *bytes,
            lw_multiply_sums(arena, section->count, lw_size_of_type(arena, section->pointer->type->target)));
}

const char *lw_size_test(lw_offload *offload, const lw_holder *holder, const lw_stmts *run,
                         const lw_sums *bytes)
{
    lw_arena *arena = offload->arena;
    const lw_stmt *first = run->items[0];
    weighing w = {offload, arena, holder, .run = run};
    frame top = {.function = first->function};
    LW_EACH(stmt, *run)
        weigh((position){&w, &top, lw_constant_sum(arena, 1), false}, *stmt);
    weigh_copies((position){&w, &top, lw_constant_sum(arena, 1), false}, first, bytes);
    lw_sum work = lw_leading_terms(arena, w.work), overhead = lw_leading_terms(arena, w.overhead);
    overhead = lw_add_sums(arena, overhead, 1, lw_leading_terms(arena, w.copies));
    if (w.failed || !lw_degree_of(work))
        return NULL;
    if (lw_never_exceeds(arena, work, overhead))
        LW_PUSH(arena, offload->port->notes,
                lw_format(arena,
                          "%s:%u: Here the copies would cost more than the device saves, at any size, so the "
                          "size test keeps this on the host.",
                          first->origin.range.file->path, first->origin.range.line));
    g_hash_table_add(offload->testing_files, (void *)first->origin.range.file);
    return lw_format(arena, "lw_pays(%s, %s)", nanoseconds_text(arena, work),
                     nanoseconds_text(arena, overhead));
}

const char *lw_use_size_flag(lw_offload *offload, const lw_stmt *at)
{
    g_hash_table_add(offload->flag_files, (void *)at->origin.range.file);
    return LW_SIZE_FLAG;
}

void lw_declare_size_tests(lw_offload *offload)
{
    lw_arena *arena = offload->arena;
    const lw_line_cause *test =
        lw_cause_at(arena, "directives",
                    lw_format(arena, "The size test: estimated nanoseconds %s. LW_FORCE=1 passes every size.",
                              offload->dialect == LW_HOST_THREADS
                                  ? "on one core, against twice those of starting the threads"
                                  : "on the host, against those of the launches and copies"),
                    NULL, (lw_range){0});
    const lw_line_cause *flag =
        lw_cause_at(arena, "data-region",
                    "It is 0 within a data region that is too small to pay, whose data stay on the host.",
                    NULL, (lw_range){0});
    LW_EACH(file, offload->sources->files) {
        bool tests = g_hash_table_contains(offload->testing_files, *file), is_header = true;
        LW_EACH(unit, offload->plan->program->units)
            is_header &= (*unit)->file != *file;
        lw_pragma_lines lines = {0};
        bool is_shared = is_header || g_hash_table_size(offload->flag_files) > 1;
        bool is_guarded = offload->sources->files.count > 1;
        if (tests) {
            lw_add_comment(arena, &lines, test);
            lw_add_line(arena, &lines, test,
                        "%sextern char *getenv(const char *name);\n"
                        "static __inline__ int lw_pays(double work, double overhead)\n{\n"
                        "const char *force = getenv(\"LW_FORCE\");\n"
                        "return work > overhead || (force && *force == '1');\n}%s",
                        is_guarded ? "#ifndef LW_HAS_SIZE_TEST\n#define LW_HAS_SIZE_TEST\n" : "",
                        is_guarded ? "\n#endif" : "");
        }
        if (g_hash_table_contains(offload->flag_files, *file)) {
            lw_add_comment(arena, &lines, flag);
            lw_add_line(arena, &lines, flag,
                        is_shared ? "#ifndef LW_HAS_SIZE_FLAG\n#define "
                                    "LW_HAS_SIZE_FLAG\n__attribute__((weak)) int %s = 1;\n#endif"
                                  : "static int %s = 1;",
                        LW_SIZE_FLAG);
        }
        if (lines.count)
            lw_put_lines_on_top(offload, *file, &lines);
    }
}
