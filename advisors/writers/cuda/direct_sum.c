/* What makes a direct sum fast; see lw_direct_sum.cuh. */
#include "advisors/writers/cuda/methods.h"

#include "advisors/wording.h"
#include "advisors/writers/cuda/language.h"
#include "ir/print.h"

/* So that a work array fits in its members' registers. */
enum { MOST_BYTES_OF_MEMBER = 256 };

/* ---- Work arrays ---- */

static const lw_local_sums *local_sums_of(const lw_cu_kernel *kernel)
{
    static const lw_local_sums none;
    return lw_uses(kernel->plan, LW_SUMS_APART) ? &kernel->plan->method->local_sums : &none;
}

bool lw_cu_is_members_array(const lw_cu_kernel *kernel, const lw_var *var)
{
    if (!var || !kernel->plan->method || kernel->plan->mapping != LW_MAPPING_TEAMS || var->type->size <= 0 ||
        var->type->size > MOST_BYTES_OF_MEMBER)
        return false;
    const lw_array *outer = lw_cu_array_of(kernel->loop, var, true);
    const lw_array *inner = lw_cu_array_of(lw_cu_pairs_of(kernel)->inner, var, true);
    bool is_teams = outer ? outer->role == LW_ARRAY_SCRATCH && !outer->live_out
                          : lw_find_scalar(kernel->loop, var) ||
                                (lw_is_automatic(var) && lw_cu_is_enclosed(kernel->loop, var));
    LW_EACH(sum, *local_sums_of(kernel))
        if (sum->var == var)
            return is_teams;
    return is_teams && inner && inner->role == LW_ARRAY_SCRATCH && !inner->live_out &&
           !inner->is_scratch_by_guard;
}

bool lw_cu_is_exact_only_if_built_so(const lw_cu_kernel *kernel)
{
    return lw_uses(kernel->plan, LW_INVERTS_ROOTS | LW_SUMS_APART) && !kernel->printer->source->language;
}

void lw_cu_prepare_direct_sum(lw_cu_kernel *kernel)
{
    lw_cu_printer *printer = kernel->printer;
    const lw_kernel *plan = kernel->plan;
    if (lw_uses(plan, LW_SHARES_TILES) && (kernel->context.alarm || lw_cu_jumps_to_end(kernel->loop->stmt)))
        lw_cu_refuse(printer->source, "a team that leaves early could not load its part of a tile");
    LW_EACH(array, kernel->loop->arrays)
        if (lw_uses(plan, LW_GATHERS) && plan->mapping == LW_MAPPING_TEAMS &&
            (*array)->role == LW_ARRAY_SCRATCH &&
            !((*array)->is_storage && lw_cu_is_members_array(kernel, (*array)->root)))
            lw_cu_refuse(printer->source, "a team's members cannot each have their own %s", (*array)->name);
    LW_EACH(sum, *local_sums_of(kernel)) {
        if (!lw_cu_is_members_array(kernel, sum->var))
            lw_cu_refuse(printer->source, "a team's members cannot each have their own %s", sum->var->name);
        LW_EACH(write, sum->writes)
            g_hash_table_remove(kernel->context.updates, *write);
    }
    kernel->reorders |= lw_uses(plan, LW_SUMS_APART);
    if (lw_cu_is_exact_only_if_built_so(kernel))
        LW_PUSH(printer->arena, kernel->setup,
                lw_format(printer->arena, "%slw_is_exact_only_if_built_so(run);",
                          lw_cu_mark(kernel->launcher->printer, LW_CAUSE_ROUNDING,
                                     "Only `make strict` gives this kernel the source's own arithmetic.")));
}

/* ---- The particle that a team has ---- */

void lw_cu_name_own_particle(lw_cu_kernel *kernel)
{
    lw_cu_printer *printer = kernel->printer;
    const lw_pairs *pairs = lw_cu_pairs_of(kernel);
    if (kernel->pairs->has_named_own)
        return;
    kernel->pairs->has_named_own = true;
    const char *first =
        pairs->own_first->kind == LW_EXPR_INT
            ? lw_cu_expr(printer, pairs->own_first, LW_CU_SUM)
            : lw_cu_add_parameter(kernel, "long", lw_format(printer->arena, "%s_first", pairs->own->name),
                                  lw_cu_expr(kernel->launcher->printer, pairs->own_first, LW_CU_ASSIGNMENT));
    lw_cu_declare_index_as(printer, pairs->own, "particle",
                           lw_format(printer->arena, "%s + %s", first, kernel->axes[0].coordinate));
}

/* ---- Inverse roots ---- */

static const char *as_written(lw_cu_printer *printer, const lw_root *root)
{
    if (!root->dividend)
        return (printer->source->language ? printer->source->language->node : lw_cu_call)(printer,
                                                                                          root->quotient)
            .text;
    const char *dividend = lw_cu_expr(printer, root->dividend, LW_CU_ASSIGNMENT);
    return lw_format(printer->arena, "%s, %s", dividend,
                     lw_cu_expr(printer, lw_operand(root->quotient, 1), LW_CU_ASSIGNMENT));
}

lw_cu_code lw_cu_print_quotient(lw_cu_kernel *kernel, const lw_expr *expr)
{
    lw_cu_printer *printer = kernel->printer;
    if (!lw_uses(kernel->plan, LW_INVERTS_ROOTS))
        return (lw_cu_code){0};
    LW_EACH(root, kernel->plan->method->roots) {
        if (root->quotient != expr)
            continue;
        const char *written = as_written(printer, root);
        const char *square = lw_cu_expr(printer, root->square, LW_CU_ASSIGNMENT);
        printer->cause = lw_cu_mark(printer, LW_OPTIMISATION_INVERSE_ROOT,
                                    "One inverse root takes the place of a root and a division.");
        return (lw_cu_code){
            lw_format(printer->arena,
                      printer->source->language ? "lw_%s_root(%d, %s, %s)" : "lw_%s_root<%d>(%s, %s)",
                      root->dividend ? "over" : "inverse", root->power, written, square),
            LW_CU_POSTFIX};
    }
    return (lw_cu_code){0};
}

/* ---- A member's part of a particle's sums ---- */

static const char *address_text(lw_cu_printer *printer, const lw_expr *place)
{
    const char *address = lw_cu_wrap(printer->arena, lw_cu_address_of(printer, place), LW_CU_ASSIGNMENT);
    return printer->source->language ? lw_format(printer->arena, "ulong(%s)", address) : address;
}

static void declare_sums(lw_cu_printer *printer, const lw_type *type, const char *name,
                         const lw_strings *places)
{
    lw_cu_source *source = printer->source;
    const char *list = lw_join(printer->arena, places, ", ");
    if (source->language)
        lw_cu_line(printer, "%s %s = lw_%s_sums_at(ulong[](%s));",
                   source->language->sums_type(source, type, places->count), name, lw_cu_type(source, type),
                   list);
    else
        lw_cu_line(printer, "lw_own_sums<%s, %zu> %s(%s);", lw_cu_type(source, type), places->count, name,
                   list);
}

/* For the particle whose stand-in has that value; with none, for the own one. */
static void start_sums(lw_cu_kernel *kernel, const lw_pair_sums *sums, const char *index)
{
    lw_cu_printer *printer = kernel->printer;
    lw_arena *arena = printer->arena;
    if (!sums->count)
        return;
    const char *outer_cause = printer->cause;
    printer->cause =
        lw_cu_mark(printer, LW_OPTIMISATION_GATHER,
                   "Each member keeps its part of this particle's sums, and the team adds them up.");
    if (index)
        lw_cu_declare_index_as(printer, lw_cu_pairs_of(kernel)->other, "particle", index);
    else
        lw_cu_name_own_particle(kernel);
    LW_EACH(sum, *sums) {
        lw_strings places = {0};
        LW_EACH(place, sum->places)
            LW_PUSH(arena, places, address_text(printer, *place));
        const char *name =
            lw_cu_block_name(printer, lw_cu_name_from(arena, lw_expr_text(arena, lw_operand(sum->write, 0))));
        declare_sums(printer, sum->write->type, name, &places);
        LW_PUSH(arena, kernel->pairs->sums, {sum, name});
    }
    printer->cause = outer_cause;
}

/* Each member adds to its own copy of the variable, as it would to that of a scalar. */
static void start_local_sum(lw_cu_kernel *kernel, const lw_local_sum *sum)
{
    lw_cu_printer *printer = kernel->printer;
    const char *mark =
        lw_cu_mark(printer, LW_OPTIMISATION_GATHER,
                   "Only one member keeps these values of %s, so that they count once.", sum->var->name);
    lw_cu_line(printer, "%sif (%s != 0) {", mark, kernel->team->member);
    LW_EACH(place, sum->places) {
        if (printer->source->language)
            printer->source->language->declare_sum(printer->source, (*place)->type);
        lw_cu_line(printer, "%s%s = %s;", mark, lw_cu_expr(printer, *place, LW_CU_PREFIX),
                   lw_cu_identity(LW_COMBINE_SUM, (*place)->type));
        LW_PUSH(printer->arena, kernel->pairs->local_places, *place);
    }
    lw_cu_line(printer, "%s}", mark);
}

void lw_cu_start_own_sums(lw_cu_kernel *kernel)
{
    LW_EACH(sum, *local_sums_of(kernel))
        start_local_sum(kernel, sum);
    if (lw_uses(kernel->plan, LW_SUMS_APART))
        start_sums(kernel, &kernel->plan->method->own_sums, NULL);
}

void lw_cu_start_other_sums(lw_cu_kernel *kernel, const char *index)
{
    if (lw_uses(kernel->plan, LW_SUMS_APART))
        start_sums(kernel, &kernel->plan->method->other_sums, index);
}

static const lw_cu_sum *sum_for(const lw_cu_kernel *kernel, const lw_expr *write)
{
    if (kernel->pairs)
        LW_EACH(each, kernel->pairs->sums)
            if (each->sum->write == write)
                return each;
    return NULL;
}

static bool is_local_sum(const lw_cu_kernel *kernel, const lw_expr *write)
{
    LW_EACH(sum, *local_sums_of(kernel))
        LW_EACH(each, sum->writes)
            if (*each == write)
                return true;
    return false;
}

bool lw_cu_is_summed_apart(const lw_cu_kernel *kernel, const lw_scalar *cell)
{
    size_t summed = 0;
    LW_EACH(write, cell->writes)
        summed += sum_for(kernel, *write) || is_local_sum(kernel, *write);
    if (summed && summed < cell->writes.count)
        lw_cu_refuse(kernel->printer->source,
                     "a team cannot combine its members' values of %s; use a variable", cell->name);
    return summed;
}

bool lw_cu_print_sum(lw_cu_kernel *kernel, const lw_stmt *stmt)
{
    lw_cu_printer *printer = kernel->printer;
    const lw_cu_sum *found = stmt->kind == LW_STMT_EXPR ? sum_for(kernel, stmt->expr) : NULL;
    if (!found)
        return false;
    const lw_pair_sum *sum = found->sum;
    const char *address = address_text(printer, lw_operand(sum->write, 0));
    bool is_cuda = !printer->source->language;
    const char *term = lw_cu_wrap(printer->arena,
                                  is_cuda ? lw_cu_print(printer, sum->term)
                                          : lw_cu_cast(printer, sum->write->type, sum->term),
                                  sum->subtracts ? LW_CU_POSTFIX : LW_CU_ASSIGNMENT);
    lw_cu_line(printer, is_cuda ? "%s%s.add(%s, %s%s);" : "%slw_add_to(%s, %s, %s%s);",
               lw_cu_mark(printer, LW_OPTIMISATION_GATHER, "The term goes to this member's part of the sum."),
               found->name, address, sum->subtracts ? "-" : "", term);
    return true;
}

void lw_cu_flush_sums(lw_cu_kernel *kernel)
{
    lw_cu_printer *printer = kernel->printer;
    if (!kernel->pairs || !(kernel->pairs->sums.count + kernel->pairs->local_places.count))
        return;
    const char *mark = lw_cu_mark(printer, LW_OPTIMISATION_GATHER, "The team adds up its members' parts.");
    LW_EACH(place, kernel->pairs->local_places) {
        const char *part = lw_cu_expr(printer, *place, LW_CU_PREFIX);
        lw_cu_line(printer, "%s%s = %s(%s, lw_sum());", mark, part, kernel->team->reduce, part);
    }
    LW_EACH(each, kernel->pairs->sums)
        if (printer->source->language)
            lw_cu_line(printer, "%slw_flush(%s);", mark, each->name);
        else
            lw_cu_line(printer, "%s%s.flush([](%s part) { return %s(part, lw_sum()); }, %s);", mark,
                       each->name, lw_cu_type(printer->source, each->sum->write->type), kernel->team->reduce,
                       kernel->team->member);
    lw_cu_line(printer, "%s%s;", mark, kernel->team->wait);
    kernel->pairs->sums.count = kernel->pairs->local_places.count = 0;
}
