#include "advisors/writers/cuda/products.h"

#include "advisors/wording.h"
#include "analyses/products/products.h"
#include "ir/print.h"

/* The launcher's variables for one summand. */
typedef struct {
    const char *sums, *left, *right;
} variables;

struct lw_cu_product {
    const char *shape;
    LW_VEC(variables) summands;
};

/* ---- In the kernel ---- */

/* A loop on an axis that lies within the loop over k must have had its coordinate fixed outside it. */
static const char *coordinate_of(const lw_cu_kernel *kernel, const lw_loop *loop, size_t axis)
{
    if (loop->stmt->id > kernel->plan->product->k_loop->stmt->id && !kernel->axes[axis].is_outermost)
        lw_cu_refuse(kernel->printer->source, "a thread has no one value of %s when it starts its sum",
                     lw_counter_name(loop));
    return kernel->axes[axis].coordinate;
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

    const char *value = lw_format(arena, "%slw_sum_at(%s, %s, %s)", summand->is_negated ? "-" : "", sums,
                                  coordinate_of(kernel, product->row_loop, product->row_axis),
                                  coordinate_of(kernel, product->column_loop, 1 - product->row_axis));
    LW_EACH(scale, summand->scales)
        value = lw_format(arena, "%s %c %s", value, scale->divides ? '/' : '*',
                          lw_cu_expr(printer, scale->value, LW_CU_PREFIX));
    if (summand->scales_load)
        value = lw_format(arena, "lw_has_sums(%s) ? %s : NAN", sums, value);
    const char *name = lw_cu_block_name(printer, "sum_over_k");
    lw_cu_line(printer, "%s %s = %s;", type, name, value);
    return name;
}

typedef struct {
    const lw_cu_printer *printer;
    const lw_var *var;
    bool found;
} mention;

static bool find_mention(const lw_expr *expr, void *data)
{
    mention *search = data;
    search->found |= lw_cu_is_variable(expr, search->var);
    return !g_hash_table_contains(search->printer->replaced, expr);
}

/* The first clause can go if it only starts an index that nothing reads once the summands are replaced. */
static bool needs_first_clause(const lw_cu_printer *printer, const lw_loop *loop)
{
    const lw_stmt *init = loop->stmt->init;
    const lw_expr *set = init->expr && init->expr->kind == LW_EXPR_ASSIGN ? init->expr : NULL;
    const lw_var *var = init->vars.count == 1 ? init->vars.items[0]
                        : set                 ? lw_cu_variable_at(lw_operand(set, 0))
                                              : NULL;
    if (!var || !loop->index || var != loop->index->var ||
        lw_cu_assigns(set ? lw_operand(set, 1) : var->init))
        return true;
    mention search = {printer, var, false};
    lw_walk_stmt(loop->stmt->body, &(lw_visitor){.expr = find_mention, .data = &search});
    return search.found;
}

static bool forget_variables(const lw_stmt *stmt, void *printer)
{
    LW_EACH(var, stmt->vars)
        if (lw_is_automatic(*var))
            g_hash_table_remove(((lw_cu_printer *)printer)->bindings, *var);
    return true;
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
    if (loop->init && needs_first_clause(printer, product->k_loop))
        lw_cu_stmt(printer, loop->init);
    lw_cu_contents(printer, loop->body);
    LW_EACH(summand, product->summands)
        g_hash_table_remove(printer->replaced, summand->node);
    printer->block_names.count = names;
    lw_walk_stmt(loop, &(lw_visitor){.stmt = forget_variables, .data = printer});
}

bool lw_cu_print_product(lw_cu_kernel *kernel, const lw_stmt *stmt)
{
    lw_cu_printer *printer = kernel->printer;
    lw_arena *arena = printer->arena;
    const lw_product *product = kernel->plan->product;
    if (!product || stmt != product->k_loop->stmt || kernel->product)
        return false;
    kernel->product = LW_NEW(arena, struct lw_cu_product);
    printer->source->uses_products = true;
    const char *k = lw_counter_name(product->k_loop);
    const char *looked_up =
        lw_cu_mark(printer, LW_ADVICE_PRODUCT,
                   "The sums over %s were made beforehand, so a thread looks its own up.", k);
    const char *summed =
        lw_cu_mark(printer, LW_CAUSE_FALL_BACK,
                   "A sum that was not made, or is not finite, comes from the loop as written.");
    bool needs_block = lw_cu_may_be_jumped_over(stmt);
    printer->cause = looked_up;
    if (needs_block)
        lw_cu_line(printer, "{");
    lw_strings totals = {0}, tests = {0};
    LW_EACH(summand, product->summands) {
        const char *total = look_up(kernel, summand);
        LW_PUSH(arena, totals, total);
        LW_PUSH(arena, tests, lw_format(arena, "isfinite(%s)", total));
    }
    lw_cu_line(printer, "if (%s) {", lw_join(arena, &tests, " && "));
    print_as_one_step(kernel, &totals);
    printer->cause = summed;
    lw_cu_line(printer, "} else {");
    lw_cu_stmt(printer, stmt);
    lw_cu_line(printer, "}");
    if (needs_block)
        lw_cu_line(printer, "}");
    return true;
}

/* ---- In the launcher ---- */

static const char *triple(lw_cu_printer *host, const lw_expr *first, const lw_expr *second,
                          const lw_expr *third)
{
    lw_strings parts = {0};
    const lw_expr *all[] = {first, second, third};
    for (size_t i = 0; i < G_N_ELEMENTS(all); i++)
        LW_PUSH(host->arena, parts, lw_cu_converted(host, all[i], &lw_type_long));
    return lw_join(host->arena, &parts, ", ");
}

static const char *describe_matrix(const lw_cu_kernel *kernel, const lw_matrix *matrix, const char *side,
                                   const lw_loop *line_loop)
{
    lw_cu_printer *host = kernel->launcher->printer;
    const lw_array *array = matrix->array->base ? matrix->array : matrix->array->table;
    const char *data = g_hash_table_lookup(kernel->on_device, array);
    if (!data)
        data = g_hash_table_lookup(kernel->launcher->data, array);
    if (!data)
        return lw_cu_refuse(host->source, "%s has no place on the device", array->name).text;
    const char *mark = lw_cu_mark(
        host, LW_ADVICE_PRODUCT,
        "This is where the %s factor starts in %s, and how many bytes a step in %s and in %s moves.", side,
        matrix->array->name, lw_counter_name(line_loop), lw_counter_name(kernel->plan->product->k_loop));
    const lw_steps *at = &matrix->element, *slot = &matrix->slot;
    const char *rows =
        matrix->array->base
            ? ""
            : lw_format(host->arena, "{%s}, ", triple(host, slot->first, slot->line_step, slot->k_step));
    const char *element = triple(host, at->first, at->line_step, at->k_step);
    const char *name = lw_cu_outer_name(host, side);
    lw_cu_line(host, "%slw_matrix %s = lw_matrix_in%s(%s, %s{%s});", mark, name, *rows ? "_rows" : "", data,
               rows, element);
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
    const char *sizes = triple(host, product->rows, product->columns, product->depth);
    kernel->product->shape = lw_cu_outer_name(host, "shape");
    lw_cu_line(host, "%slw_shape %s = {%s, %s};",
               lw_cu_mark(host, LW_ADVICE_PRODUCT,
                          "The product has a row for each %s, a column for each %s and a term for each %s.",
                          lw_counter_name(product->row_loop), lw_counter_name(product->column_loop),
                          lw_counter_name(product->k_loop)),
               kernel->product->shape, outlines[product->outline], sizes);
    for (size_t i = 0; i < product->summands.count; i++) {
        variables *names = &kernel->product->summands.items[i];
        names->left = describe_matrix(kernel, &product->summands.items[i].left, "left", product->row_loop);
        names->right =
            describe_matrix(kernel, &product->summands.items[i].right, "right", product->column_loop);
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
        const char *mark = lw_cu_mark(host, LW_ADVICE_PRODUCT,
                                      "This makes every sum of %s at once, if that pays at this size.",
                                      lw_expr_text(host->arena, summand->node));
        lw_cu_line(host, "%sauto %s = lw_multiply<%s, %s, %s, %s>(run, %s, %s, %s, %s);", mark, names->sums,
                   lw_cu_type(host->source, summand->element_type),
                   lw_cu_type(host->source, summand->sum_type), grain_of(&summand->left),
                   grain_of(&summand->right), where, kernel->product->shape, names->left, names->right);
    }
}
