/* Which loops the host can hand over in mid-run; see the runtime's trials.c. The launcher is then called
 * again, from the loop's test, and must find there all that it found before the loop, but for the results so
 * far. */
#include "advisors/writers/cuda/kernel.h"

static bool is_scalar_of(const lw_expr *expr, const void *loop)
{
    return expr->kind == LW_EXPR_VAR && lw_find_scalar(loop, expr->var);
}

static bool may_differ_later(const lw_expr *expr, const void *loop)
{
    if (expr->kind != LW_EXPR_LOAD)
        return expr->kind == LW_EXPR_CALL;
    const lw_expr *place = lw_operand(expr, 0);
    const lw_var *var = place->kind == LW_EXPR_VAR ? place->var : NULL;
    return !var || !(lw_is_automatic(var) || var->storage == LW_STORAGE_STATIC) || var->address_taken ||
           is_scalar_of(place, loop);
}

/* The test is read in each iteration, so the guards keep it the same. Nothing does that for the first clause.
 */
static bool starts_alike_later(const lw_loop *loop)
{
    LW_EACH(scalar, loop->scalars)
        if ((*scalar)->initial || lw_any_in_expr((*scalar)->value, is_scalar_of, loop))
            return false;
    return loop->stmt->init && !lw_any_in_stmt(loop->stmt->init, may_differ_later, loop);
}

static bool has_plain_test(const lw_stmt *loop)
{
    const lw_expr *test = loop->kind == LW_STMT_FOR ? loop->expr : NULL;
    return test && test->kind == LW_EXPR_BINARY && test->op != LW_OP_COMMA && test->origin.exact &&
           !test->origin.from_macro && !loop->origin.from_macro && !lw_has_assignment(test);
}

/* OpenMP and OpenACC may run the iterations in another order. */
static bool obeys_pragmas(const lw_unit *unit)
{
    LW_EACH(flag, unit->flags)
        if (g_str_has_prefix(*flag, "-fopenmp") || g_str_has_prefix(*flag, "-fopenacc"))
            return true;
    return false;
}

void lw_cu_prepare_trial(lw_cu_kernel *kernel)
{
    const lw_region *region = kernel->launcher->region;
    lw_kernel rest = *kernel->plan;
    rest.has_thin_warps = rest.has_bins = false;
    if (!region->is_guess || region->kernels.count > 1 || kernel->loop != region->loop ||
        kernel->root_axis < 0 || lw_is_refined(&rest) || rest.stages || rest.product || rest.is_abreast ||
        kernel->launcher->printer->source->spans_ranks || !has_plain_test(kernel->loop->stmt) ||
        !starts_alike_later(kernel->loop) || obeys_pragmas(kernel->loop->stmt->function->unit))
        return;
    kernel->axes[kernel->root_axis].done =
        lw_cu_add_parameter(kernel, "long", "done_on_host", "lw_done_on_host(run)");
}

/* From the test, an argument's name may mean a variable of the first clause, and a register has no address.
 */
static bool can_be_called_from_test(const lw_cu_launcher *launcher)
{
    LW_EACH(argument, launcher->arguments) {
        LW_EACH(var, launcher->region->loop->stmt->init->vars)
            if (g_str_equal((*var)->name, argument->var->name))
                return false;
        if (argument->by_address && argument->var->is_register)
            return false;
    }
    return true;
}

void lw_cu_offer_trial(const lw_cu_kernel *kernel)
{
    lw_cu_launcher *launcher = kernel->launcher;
    launcher->hands_over =
        kernel->root_axis >= 0 && kernel->axes[kernel->root_axis].done && can_be_called_from_test(launcher);
    if (launcher->hands_over)
        lw_cu_line(
            launcher->printer, "%slw_may_hand_over(run);",
            lw_cu_mark(
                launcher->printer, LW_CAUSE_SIZE_TEST,
                "The estimate is a guess, so the first iterations are timed before the GPU is started."));
}
