#include "advisors/writers/mpi/ranks.h"

#include "advisors/wording.h"
#include "advisors/writers/cuda/cuda.h"
#include "analyses/memory/bins.h"
#include "analyses/memory/patterns.h"
#include "ir/print.h"

#include <string.h>

static bool can_be_cut(const lw_cu_kernel *kernel, size_t axis)
{
    LW_EACH(loop, kernel->plan->axes[axis])
        if ((int)axis != kernel->root_axis && !lw_cu_fills_axis(kernel, *loop, axis))
            return false;
    return true;
}

static bool has_alarm(const lw_loop *loop)
{
    return loop->nan_risks.count || loop->exits.count || loop->slices.count || loop->watches.count;
}

/* One rank's addresses mean nothing to another, so such an array must never pass between them. */
static const lw_array *written_beside_pointers(const lw_loop *loop)
{
    LW_EACH(array, loop->arrays)
        if ((*array)->is_written && (*array)->role == LW_ARRAY_SHARED &&
            lw_holds_pointers((*array)->type->target))
            return *array;
    return NULL;
}

static bool has_atomics(const lw_kernel *plan)
{
    bool found = plan->loop->updates.count > 0;
    LW_EACH(inner, plan->team_loops)
        found |= (*inner)->updates.count > 0;
    return found;
}

bool lw_cu_is_summed_by_ranks(const lw_loop *loop, const lw_array *array)
{
    const lw_type *element = array->type->target;
    while (element->kind == LW_TYPE_ARRAY)
        element = element->target;
    return loop->updates.count && (element->kind == LW_TYPE_INT || element->kind == LW_TYPE_FLOAT) &&
           lw_is_only_added_to(loop, array);
}

static bool may_go_round_corners(const lw_cu_kernel *kernel, const lw_loop *inner)
{
    enum { MOST_CORNERS = 128 };
    if (inner->trips && inner->trips->kind == LW_EXPR_INT)
        return inner->trips->integer <= MOST_CORNERS;
    return lw_axis_of(kernel->plan, inner->stmt) < 0;
}

/* An element or an edge adds to several places of an array, which the same iterations come to in every run. A
 * histogram's places change with its data, and finding each rank's would take longer than the loop. */
static bool is_assembly(const lw_cu_kernel *kernel)
{
    const lw_loop *loop = kernel->loop;
    size_t sums = 0;
    bool has_corners = false;
    LW_EACH(array, loop->arrays) {
        size_t places = 0;
        LW_EACH(access, loop->accesses) {
            if (access->array != *array || !access->is_write || !lw_cu_is_summed_by_ranks(loop, *array))
                continue;
            sums++;
            has_corners |= ++places > 1;
            LW_EACH(inner, loop->children)
                has_corners |=
                    lw_stmt_contains((*inner)->stmt, access->stmt) && may_go_round_corners(kernel, *inner);
        }
    }
    return has_corners && sums == loop->updates.count && kernel->plan->mapping == LW_MAPPING_GRID;
}

static const char *obstacle_in_scalars(const lw_cu_kernel *kernel)
{
    lw_arena *arena = kernel->printer->arena;
    LW_EACH(each, kernel->loop->scalars) {
        const lw_scalar *scalar = *each;
        if (scalar->role == LW_SCALAR_INDUCTION || (scalar->var && !scalar->live_out))
            continue;
        if (scalar->role == LW_SCALAR_COMPANION || scalar->key)
            return lw_format(arena, "%s keeps the place of an extreme", scalar->name);
        if (scalar->role != LW_SCALAR_REDUCTION || kernel->root_axis < 0)
            return lw_format(arena, "the last value of %s is used after it", scalar->name);
        if (scalar->initial)
            return lw_format(arena, "its header sets %s; set that before the loop", scalar->name);
    }
    return NULL;
}

/* Completes "every rank runs the whole loop, because". Null if there is no such reason. */
static const char *obstacle_in(const lw_cu_kernel *kernel)
{
    lw_arena *arena = kernel->printer->arena;
    const lw_loop *loop = kernel->loop;
    if (kernel->plan->mapping == LW_MAPPING_SINGLE)
        return "one thread runs it";
    if (kernel->plan->stages || kernel->launcher->region->kernels.count > 1)
        return "it runs in stages, each of which needs the one before";
    if (loop->updates.count && !is_assembly(kernel))
        return lw_format(arena, "several iterations may update the same %s",
                         lw_expr_text(arena, lw_operand(loop->updates.items[0].assignment, 0)));
    if (written_beside_pointers(loop))
        return lw_format(arena,
                         "it writes %s, which also holds pointers; keep those in an array of their own",
                         written_beside_pointers(loop)->name);
    bool is_watched = has_alarm(loop);
    LW_EACH(inner, kernel->plan->team_loops)
        is_watched |= has_alarm(*inner);
    if (is_watched)
        return "its kernel checks a guard as it runs, and may have to be taken back";
    LW_EACH(array, loop->arrays)
        if ((*array)->role == LW_ARRAY_SCRATCH && (*array)->live_out)
            return lw_format(arena, "the work array %s is used after it", (*array)->name);
    return obstacle_in_scalars(kernel);
}

static const char *find_patterns(lw_cu_kernel *kernel, const lw_loops *cut)
{
    lw_arena *arena = kernel->printer->arena;
    lw_access_patterns *found = LW_NEW(arena, lw_access_patterns);
    *found = lw_access_patterns_of(arena, kernel->loop, cut, kernel->plan->rank);
    kernel->patterns = found;
    if (!found->lost)
        return NULL;
    return lw_format(arena,
                     found->lost->base ? "which part of %s an iteration writes is not known before the loop"
                                       : "it writes %s, whose rows lie apart; keep them in one block",
                     found->lost->name);
}

void lw_cu_prepare_ranks(lw_cu_kernel *kernel)
{
    lw_cu_launcher *launcher = kernel->launcher;
    lw_arena *arena = launcher->printer->arena;
    if (!launcher->printer->source->spans_ranks)
        return;
    LW_EACH(each, launcher->region->kernels)
        if (has_atomics(kernel->plan) && written_beside_pointers(each->loop))
            lw_cu_refuse(launcher->printer->source,
                         "its atomics may round differently on each rank, and %s holds pointers, so one "
                         "rank's results "
                         "cannot be sent to the others",
                         written_beside_pointers(each->loop)->name);
    lw_loops cut[LW_MAX_AXES] = {0};
    const char *why = obstacle_in(kernel);
    lw_strings names = {0};
    for (size_t axis = kernel->plan->rank; !why && axis-- > 0;)
        if (can_be_cut(kernel, axis) &&
            (!launcher->region->distributed || launcher->region->distributed >> axis & 1)) {
            cut[axis] = kernel->plan->axes[axis];
            LW_PUSH(arena, names, lw_counter_name(cut[axis].items[0]));
        }
    if (!why)
        why = names.count ? find_patterns(kernel, cut) : "its inner loops are not always equally long";
    lw_cu_cutting *cutting = LW_NEW(arena, lw_cu_cutting);
    launcher->why_whole = cutting->why_whole = why;
    launcher->printer->source->cutting = cutting;
    launcher->note =
        why ? lw_format(arena, "%s: Every rank runs the whole loop, because %s.", launcher->where, why)
            : lw_format(arena, "%s: The ranks share out the values of %s.", launcher->where,
                        lw_join(arena, &names, ", "));
    if (why)
        return;
    if (kernel->plan->has_bins)
        lw_cu_refuse(launcher->printer->source,
                     "a rank may hold only a part of the array that its bins are for");
    memcpy(cutting->loops, cut, sizeof cut);
    kernel->box = lw_cu_outer_name(launcher->printer, "box");
    for (size_t axis = 0; axis < kernel->plan->rank; axis++) {
        lw_cu_axis *self = &kernel->axes[axis];
        if (!cut[axis].count)
            continue;
        const char *index = lw_counter_name(cut[axis].items[0]);
        self->first = lw_cu_add_parameter(kernel, "long", lw_format(arena, "%s_first", index),
                                          lw_format(arena, "%s.first[%zu]", kernel->box, axis));
        self->iteration = lw_format(arena, "(%s + %s)", self->first, self->coordinate);
        self->host_count = lw_format(arena, "%s.count[%zu]", kernel->box, axis);
    }
}

static void write_combinations(const lw_cu_kernel *kernel)
{
    lw_cu_printer *host = kernel->launcher->printer;
    LW_EACH(result, kernel->results) {
        if (!result->host_cell)
            continue;
        g_autofree char *name =
            g_strdelimit(g_ascii_strup(lw_combine_name(result->scalar->combine), -1), "-", '_');
        lw_cu_line(host, "%slw_combines(%s, LW_RANKS_%s);",
                   lw_cu_mark(host, LW_CAUSE_HALOS,
                              "Each rank gathers its part of %s, and MPI_Allreduce combines them.",
                              result->scalar->name),
                   result->host_cell, name);
    }
}

void lw_cu_describe_to_ranks(const lw_cu_kernel *kernel)
{
    const lw_cu_launcher *launcher = kernel->launcher;
    lw_cu_printer *host = launcher->printer;
    if (!host->source->spans_ranks || host->source->refusal)
        return;
    host->cause = lw_cu_mark(host, LW_CAUSE_HALOS, "%s", launcher->note);
    if (!kernel->box) {
        lw_cu_line(host, "lw_runs_whole(run, %s);",
                   lw_cu_quote(host->arena, launcher->why_whole, strlen(launcher->why_whole)));
        bool may_differ = false;
        LW_EACH(each, launcher->region->kernels)
            may_differ |= has_atomics(each);
        if (may_differ)
            lw_cu_line(host, "lw_may_differ(run);");
        return;
    }
    lw_strings extents = {0};
    for (size_t axis = 0; axis < LW_MAX_AXES; axis++)
        LW_PUSH(host->arena, extents, kernel->axes[axis].host_count ? kernel->axes[axis].host_extent : "1");
    lw_cu_line(host, "lw_share_out(run, %s);", lw_join(host->arena, &extents, ", "));
    if (launcher->region->distributed)
        lw_cu_line(host, "lw_cut_evenly(run);");
    lw_cu_write_touches(kernel);
    write_combinations(kernel);
}
