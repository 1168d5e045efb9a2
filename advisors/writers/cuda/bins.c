/* Arrays that a kernel only adds to get bins in each block's shared memory; see lw_bins.cuh. */
#include "advisors/writers/cuda/kernel.h"

#include "analyses/loops/nests.h"
#include "analyses/memory/bins.h"

/* Other arrays may be the same memory, as long as nothing looks at the sums before the kernel ends. */
static bool is_unseen(const lw_cu_kernel *kernel, const lw_array *array)
{
    LW_EACH(other, kernel->loop->arrays)
        if (!lw_is_only_added_to(kernel->loop, *other) &&
            !lw_cu_are_kept_apart(kernel->launcher, array, *other))
            return false;
    return true;
}

/* The first of the arrays that an update may go to, if all of them can wait for their sums; or null. */
static const lw_access *binned_access(const lw_cu_kernel *kernel, const lw_update *update)
{
    const lw_access *first = NULL;
    LW_EACH(access, kernel->loop->accesses) {
        if (access->place != lw_operand(update->assignment, 0))
            continue;
        if (!is_unseen(kernel, access->array))
            return NULL;
        first = first ? first : access;
    }
    return first && lw_is_only_added_to(kernel->loop, first->array) ? first : NULL;
}

/* How often a statement runs, as far as the launcher can tell. */
static const char *runs_of(const lw_cu_kernel *kernel, const lw_stmt *stmt)
{
    lw_cu_printer *host = kernel->launcher->printer;
    const char *text = lw_format(host->arena, "(double)%s", kernel->launcher->trips);
    for (; stmt && stmt->id > kernel->loop->stmt->id; stmt = stmt->parent) {
        const lw_loop *loop = lw_is_loop(stmt) ? lw_loop_of(host->source->plan->loops, stmt) : NULL;
        bool is_uniform = false;
        const lw_expr *most = loop ? lw_most_trips(kernel->loop, loop, &is_uniform) : NULL;
        if (most)
            text = lw_format(host->arena, "%s * %s", text, lw_cu_expr(host, most, LW_CU_PREFIX));
    }
    return text;
}

static const lw_var *bins_for(lw_cu_kernel *kernel, const lw_access *access)
{
    lw_cu_printer *printer = kernel->printer, *host = kernel->launcher->printer;
    lw_arena *arena = printer->arena;
    const lw_type *type = access->place->type;
    LW_EACH(known, kernel->bins)
        if (known->array == access->array && lw_same_type(known->type, type))
            return known->var;
    const char *stem = lw_cu_name_from(arena, access->array->name);
    const char *mark =
        lw_cu_mark(printer, LW_OPTIMISATION_BINS,
                   "If %s is small, each block gathers its sums in shared memory, and adds them to it once.",
                   access->array->name);
    const char *room = lw_cu_outer_name(host, lw_format(arena, "%s_room", stem));
    const lw_var *var =
        lw_cu_add_helper(printer, lw_format(arena, "lw_bins<%s>", lw_cu_type(printer->source, type)),
                         lw_format(arena, "%s_bins", stem));
    lw_cu_prologue_line(printer, lw_format(arena, "%s%s %s(%s);", mark, var->type->name, var->name,
                                           lw_cu_add_parameter(kernel, "lw_bin_room", room, room)));
    LW_PUSH(arena, kernel->bins, {access->array, type, var, room, runs_of(kernel, access->stmt), mark});
    return var;
}

void lw_cu_prepare_bins(lw_cu_kernel *kernel)
{
    if (!kernel->plan->has_bins)
        return;
    kernel->context.bins = lw_pointer_map(kernel->printer->arena);
    LW_EACH(update, kernel->loop->updates) {
        const lw_access *access = binned_access(kernel, update);
        if (access)
            g_hash_table_insert(kernel->context.bins, (void *)update->assignment,
                                (void *)bins_for(kernel, access));
    }
    if (!kernel->bins.count)
        lw_cu_refuse(kernel->printer->source, "what it adds to may be read under another name");
}

void lw_cu_flush_bins(const lw_cu_kernel *kernel)
{
    LW_EACH(bins, kernel->bins)
        lw_cu_line(kernel->printer, "%s%s.flush();", bins->mark, bins->var->name);
}

void lw_cu_find_room_for_bins(const lw_cu_kernel *kernel)
{
    lw_cu_printer *host = kernel->launcher->printer;
    LW_EACH(bins, kernel->bins)
        lw_cu_line(host, "%slw_bin_room %s = lw_room_for_bins(%s, sizeof(%s), %s, &%s);", bins->mark,
                   bins->room, lw_cu_data_of(kernel, bins->array), lw_cu_type(host->source, bins->type),
                   bins->updates, kernel->geometry);
}
