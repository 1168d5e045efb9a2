#include "advisors/writers/cuda/products.h"

#include "advisors/wording.h"
#include "analyses/products/products.h"
#include "ir/print.h"

/* The launcher's variables for one summand. */
typedef struct {
    const char *sums, *left, *right;
} variables;

struct lw_cu_product {
    bool is_one_step; /* the loop's body is being printed with the sums in it */
    const char *shape;
    LW_VEC(variables) summands;
};

/* ---- In the kernel ---- */

/* A loop on an axis that lies within the loop over k must have had its coordinate fixed outside it. */
static const char *coordinate_of(const lw_cu_kernel *kernel, const lw_dimension *side)
{
    if (side->loop->stmt->id > kernel->plan->product->stmt->id && !kernel->axes[side->axis].is_outermost)
        lw_cu_refuse(kernel->printer->source, "a thread has no one value of %s when it starts its sum",
                     lw_counter_name(side->loop));
    return kernel->axes[side->axis].coordinate;
}

/* Declares the summand's total over k, and returns its name. */
static const char *look_up(lw_cu_kernel *kernel, const lw_summand *summand)
{
    lw_cu_printer *printer = kernel->printer;
    lw_arena *arena = printer->arena;
    const lw_product *product = kernel->plan->product;
    const char *type = lw_cu_type(printer->source, summand->sum_type);
    variables names = {.sums = lw_cu_outer_name(kernel->launcher->printer, "sums")};
    LW_PUSH(arena, kernel->product->summands, names);
    const char *sums = lw_cu_add_parameter(kernel, lw_format(arena, "lw_sums<%s>", type), "sums", names.sums);

    const char *place = lw_format(arena, "%s, %s", coordinate_of(kernel, &product->rows),
                                  coordinate_of(kernel, &product->columns));
    if (product->batch.loop)
        place = lw_format(arena, "%s, %s", place, coordinate_of(kernel, &product->batch));
    const char *value = lw_format(arena, "%slw_sum_at(%s, %s)", summand->is_negated ? "-" : "", sums, place);
    LW_EACH(scale, summand->scales)
        value = lw_format(arena, "%s %c %s", value, scale->divides ? '/' : '*',
                          lw_cu_expr(printer, scale->value, LW_CU_PREFIX));
    if (summand->scales_load)
        value = lw_format(arena, "lw_has_sums(%s) ? %s : NAN", sums, value);
    const char *name = lw_cu_block_name(printer, "sum_over_k");
    lw_cu_line(printer, "%s %s = %s;", type, name, value);
    return name;
}

/* The variable that a statement declares or assigns, if it does nothing else; or null. */
static const lw_var *variable_set_by(const lw_stmt *stmt)
{
    if (stmt->kind == LW_STMT_DECLARE)
        return stmt->vars.count == 1 && !lw_has_assignment(stmt->vars.items[0]->init) ? stmt->vars.items[0]
                                                                                      : NULL;
    const lw_expr *set = stmt->kind == LW_STMT_EXPR ? stmt->expr : NULL;
    bool is_plain = set && set->kind == LW_EXPR_ASSIGN && lw_operand(set, 0)->kind == LW_EXPR_VAR &&
                    !lw_has_assignment(lw_operand(set, 1));
    return is_plain ? lw_operand(set, 0)->var : NULL;
}

static bool is_idle(const lw_cu_kernel *kernel, const lw_stmt *stmt);

typedef struct {
    const lw_cu_kernel *kernel;
    const lw_stmt *after;
    const lw_var *var;
    bool found;
} mention;

static bool is_printed_later(const lw_stmt *stmt, void *data)
{
    const mention *search = data;
    return !variable_set_by(stmt) || (stmt->id > search->after->id && !is_idle(search->kernel, stmt));
}

static bool find_mention(const lw_expr *expr, void *data)
{
    mention *search = data;
    search->found |= lw_cu_is_variable(expr, search->var);
    return !g_hash_table_contains(search->kernel->printer->replaced, expr);
}

/* Whether a statement only sets the loop's index, or a real, that nothing reads once the summands are gone.
 */
static bool is_idle(const lw_cu_kernel *kernel, const lw_stmt *stmt)
{
    const lw_product *product = kernel->plan->product;
    const lw_loop *loop = product->k_loop;
    const lw_var *var = variable_set_by(stmt);
    if (!var || var->address_taken || lw_cu_is_variable(product->target, var) ||
        (var->type->kind != LW_TYPE_FLOAT && !(loop->index && var == loop->index->var)))
        return false;
    mention search = {kernel, stmt, var, false};
    lw_walk_stmt(loop->stmt->body, &(lw_visitor){is_printed_later, find_mention, &search});
    return !search.found;
}

/* The loop's first iteration, with each summand standing for all its values. */
static void print_as_one_step(lw_cu_kernel *kernel, const lw_strings *totals)
{
    lw_cu_printer *printer = kernel->printer;
    const lw_product *product = kernel->plan->product;
    const lw_stmt *loop = product->k_loop->stmt;
    size_t names = printer->block_names.count;
    for (size_t i = 0; i < totals->count; i++)
        g_hash_table_insert(printer->replaced, (void *)product->summands.items[i].node,
                            (char *)totals->items[i]);
    kernel->product->is_one_step = true;
    if (loop->init)
        lw_cu_stmt(printer, loop->init);
    lw_cu_contents(printer, loop->body);
    kernel->product->is_one_step = false;
    LW_EACH(summand, product->summands)
        g_hash_table_remove(printer->replaced, summand->node);
    printer->block_names.count = names;
    lw_cu_forget_variables(printer, loop);
}

static void print_loop(lw_cu_kernel *kernel, const lw_stmt *stmt)
{
    lw_cu_printer *printer = kernel->printer;
    lw_strings totals = {0}, tests = {0};
    LW_EACH(summand, kernel->plan->product->summands) {
        const char *total = look_up(kernel, summand);
        LW_PUSH(printer->arena, totals, total);
        LW_PUSH(printer->arena, tests, lw_format(printer->arena, "isfinite(%s)", total));
    }
    lw_cu_line(printer, "if (%s) {", lw_join(printer->arena, &tests, " && "));
    print_as_one_step(kernel, &totals);
    printer->cause = lw_cu_mark(printer, LW_CAUSE_FALL_BACK,
                                "A sum that was not made, or is not finite, comes from the loop as written.");
    lw_cu_line(printer, "} else {");
    lw_cu_stmt(printer, stmt);
    lw_cu_line(printer, "}");
}

static void print_call(lw_cu_kernel *kernel, const lw_stmt *stmt)
{
    lw_cu_printer *printer = kernel->printer;
    const lw_product *product = kernel->plan->product;
    const char *total = look_up(kernel, &product->summands.items[0]);
    char *either = lw_format(printer->arena, "(isfinite(%s) ? %s : %s)", total, total,
                             lw_cu_expr(printer, product->call, LW_CU_CONDITIONAL));
    g_hash_table_insert(printer->replaced, (void *)product->call, either);
    lw_cu_stmt(printer, stmt);
}

bool lw_cu_print_product(lw_cu_kernel *kernel, const lw_stmt *stmt)
{
    lw_cu_printer *printer = kernel->printer;
    const lw_product *product = kernel->plan->product;
    if (kernel->product)
        return kernel->product->is_one_step && is_idle(kernel, stmt);
    if (!product || stmt != product->stmt)
        return false;
    if (lw_cu_may_be_jumped_over(stmt))
        lw_cu_refuse(printer->source, "a goto or a switch may pass over the sum at line %u", printer->line);
    kernel->product = LW_NEW(printer->arena, struct lw_cu_product);
    printer->source->uses_products = true;
    printer->cause = lw_cu_mark(printer, LW_OPTIMISATION_PRODUCT,
                                "The sums over %s were made beforehand, so a thread looks its own up.",
                                lw_counter_name(product->k_loop));
    (product->call ? print_call : print_loop)(kernel, stmt);
    return true;
}

/* ---- In the launcher ---- */

/* The last may be null. */
static const char *longs(lw_cu_printer *host, const lw_expr *const values[4])
{
    lw_strings parts = {0};
    for (size_t i = 0; i < 4 && values[i]; i++)
        LW_PUSH(host->arena, parts, lw_cu_converted(host, values[i], &lw_type_long));
    return lw_join(host->arena, &parts, ", ");
}

static const char *steps_text(const lw_cu_kernel *kernel, const lw_steps *steps)
{
    lw_cu_printer *host = kernel->launcher->printer;
    const lw_expr *values[] = {steps->first, steps->line_step, steps->k_step,
                               kernel->plan->product->batch.loop ? steps->batch_step : NULL};
    return lw_format(host->arena, "{%s}", longs(host, values));
}

static const char *describe_matrix(const lw_cu_kernel *kernel, const lw_matrix *matrix, const char *side,
                                   const lw_loop *line_loop)
{
    lw_cu_printer *host = kernel->launcher->printer;
    const lw_array *array = matrix->array->base ? matrix->array : matrix->array->table;
    const char *data = lw_cu_data_of(kernel, array);
    const char *mark = lw_cu_mark(
        host, LW_OPTIMISATION_PRODUCT,
        "This is where the %s factor starts in %s, and how many bytes a step in %s and in %s moves.", side,
        matrix->array->name, lw_counter_name(line_loop), lw_counter_name(kernel->plan->product->k_loop));
    const char *steps = steps_text(kernel, &matrix->element), *name = lw_cu_outer_name(host, side);
    if (matrix->array->base)
        lw_cu_line(host, "%slw_matrix %s = lw_matrix_in(%s, %s);", mark, name, data, steps);
    else
        lw_cu_line(host, "%slw_matrix %s = lw_matrix_in_rows(%s, %s, %s);", mark, name, data,
                   steps_text(kernel, &matrix->slot), steps);
    return name;
}

void lw_cu_describe_product(lw_cu_kernel *kernel)
{
    static const char *const outlines[] = {[LW_RECTANGLE] = "LW_RECTANGLE",
                                           [LW_LOWER_TRIANGLE] = "LW_LOWER_TRIANGLE",
                                           [LW_UPPER_TRIANGLE] = "LW_UPPER_TRIANGLE"};
    lw_cu_printer *host = kernel->launcher->printer;
    const lw_product *product = kernel->plan->product;
    if (!kernel->product)
        return;
    const char *sizes = longs(
        host, (const lw_expr *[]){product->rows.trips, product->columns.trips, product->depth,
                                  product->batch.loop ? product->batch.trips : lw_make_long(host->arena, 1)});
    kernel->product->shape = lw_cu_outer_name(host, "shape");
    lw_cu_line(host, "%slw_shape %s = {%s, %s};",
               lw_cu_mark(host, LW_OPTIMISATION_PRODUCT,
                          "The product has a row for each %s, a column for each %s and a term for each %s.",
                          lw_counter_name(product->rows.loop), lw_counter_name(product->columns.loop),
                          lw_counter_name(product->k_loop)),
               kernel->product->shape, outlines[product->outline], sizes);
    for (size_t i = 0; i < product->summands.count; i++) {
        variables *names = &kernel->product->summands.items[i];
        names->left = describe_matrix(kernel, &product->summands.items[i].left, "left", product->rows.loop);
        names->right =
            describe_matrix(kernel, &product->summands.items[i].right, "right", product->columns.loop);
    }
}

static const char *grain_of(const lw_matrix *matrix)
{
    return matrix->is_along_k ? "LW_ALONG_K" : "LW_ACROSS_K";
}

void lw_cu_start_product(const lw_cu_kernel *kernel, const char *where)
{
    lw_cu_printer *host = kernel->launcher->printer;
    for (size_t i = 0; kernel->product && i < kernel->product->summands.count; i++) {
        const lw_summand *summand = &kernel->plan->product->summands.items[i];
        const variables *names = &kernel->product->summands.items[i];
        const char *mark = lw_cu_mark(host, LW_OPTIMISATION_PRODUCT,
                                      "This makes every sum of %s at once, if that pays at this size.",
                                      lw_expr_text(host->arena, summand->node));
        lw_cu_line(host, "%sauto %s = lw_multiply<%s, %s, %s, %s>(run, %s, %s, %s, %s);", mark, names->sums,
                   lw_cu_type(host->source, summand->element_type),
                   lw_cu_type(host->source, summand->sum_type), grain_of(&summand->left),
                   grain_of(&summand->right), where, kernel->product->shape, names->left, names->right);
    }
}
