/* Tells the runtime which bytes each iteration touches. Accesses that move alike, as those of a stencil do,
 * share one list of dimensions. */
#include "advisors/writers/mpi/ranks.h"

#include "analyses/memory/patterns.h"

#include <inttypes.h>

typedef struct {
    const lw_cu_kernel *kernel;
    lw_cu_printer *host;
    GHashTable *names; /* from the text of each curve, list or value so far to its variable */
} writer;

static const char *text_of(const writer *w, const lw_expr *expr)
{
    return lw_cu_converted(w->host, expr, &lw_type_long);
}

/* Declares a variable, unless one has the same text. `form` takes its name and that text. */
static const char *named(const writer *w, const char *wanted, const char *form, const char *text)
{
    const char *name = g_hash_table_lookup(w->names, text);
    if (name)
        return name;
    name = lw_cu_outer_name(w->host, wanted);
    g_hash_table_insert(w->names, (char *)text, (char *)name);
    lw_cu_line(w->host, form, name, text);
    return name;
}

static bool note_fixed_part(const lw_expr *expr, void *data)
{
    const writer *w = data;
    if (lw_mentions(expr, w->kernel->loop->counter))
        return true;
    if (!lw_is_scalar(expr->type) || lw_is_place(expr) || expr->kind == LW_EXPR_CAST)
        return true;
    const char *text = lw_cu_expr(w->host, expr, LW_CU_ASSIGNMENT);
    bool is_literal = expr->kind == LW_EXPR_INT || expr->kind == LW_EXPR_FLOAT;
    if (!is_literal && g_hash_table_add(w->names, lw_format(w->host->arena, "on %s", text)))
        lw_cu_line(w->host, "lw_depends_on(run, %s);", text);
    return false;
}

/* Its loads must stay within the function, as those under a condition do. */
static const char *curve_of(const writer *w, const lw_move *move)
{
    lw_cu_launcher *launcher = w->kernel->launcher;
    lw_walk_expr(move->least, &(lw_visitor){.expr = note_fixed_part, .data = (void *)w});
    lw_walk_expr(move->most, &(lw_visitor){.expr = note_fixed_part, .data = (void *)w});
    launcher->condition = move->least;
    const char *least = text_of(w, move->least), *most = text_of(w, move->most);
    launcher->condition = NULL;
    const char *value = g_str_equal(least, most)
                            ? lw_format(w->host->arena, "lw_offset(%s)", least)
                            : lw_format(w->host->arena, "lw_offsets{%s, %s}", least, most);
    return named(w, "offsets", "auto %s = %s;",
                 lw_format(w->host->arena, "[=](long %s) { return %s; }",
                           lw_cu_binding_of(w->host, w->kernel->loop->counter).name, value));
}

static const char *dimensions_of(const writer *w, const lw_access_pattern *pattern)
{
    static const char *const axes[] = {"LW_UNSHARED", "LW_X", "LW_Y", "LW_Z"};
    lw_arena *arena = w->host->arena;
    lw_strings moves = {0};
    LW_EACH(move, pattern->moves) {
        const char *axis = axes[move->axis - LW_NO_AXIS];
        const char *trips =
            move->axis == LW_NO_AXIS ? text_of(w, move->trips) : w->kernel->axes[move->axis].host_extent;
        LW_PUSH(arena, moves,
                move->step ? lw_format(arena, "{%s, %s, %s}", axis, trips, text_of(w, move->step))
                           : lw_format(arena, "lw_curved(%s, %s, %s)", axis, trips, curve_of(w, move)));
    }
    return moves.count ? named(w, "moves", "const lw_dimension %s[] = {%s};", lw_join(arena, &moves, ", "))
                       : "nullptr, 0";
}

static void write_pattern(const writer *w, const lw_access_pattern *pattern, const char *data)
{
    lw_cu_printer *host = w->host;
    host->cause =
        lw_cu_mark(host, LW_CAUSE_HALOS,
                   "This says where each iteration %s %s, from which a rank's share and its halo follow.",
                   pattern->is_written ? "writes" : "reads", pattern->array->name);
    const char *low = text_of(w, pattern->low), *high = text_of(w, pattern->high);
    if (pattern->indices) {
        lw_cu_line(host, "lw_touches_through(%s, %s, %" PRId64 ", %s, %s);", data,
                   lw_cu_data_of(w->kernel, pattern->indices), pattern->scale, low, high);
        return;
    }
    const char *use = !pattern->is_written ? "LW_READ" : pattern->is_read ? "LW_READ | LW_WRITE" : "LW_WRITE";
    char *line = lw_format(host->arena, "lw_touches(%s, %s, %s, %s, %s);", data, use, low, high,
                           dimensions_of(w, pattern));
    if (g_hash_table_add(w->names, line))
        lw_cu_line(host, "%s", line);
}

/* A constant table may be part of the kernel's text, and then the runtime cannot look into it. */
static bool can_be_followed(const lw_cu_kernel *kernel, const lw_array *array)
{
    LW_EACH(pattern, kernel->patterns->patterns)
        if (pattern->array == array && pattern->indices &&
            !g_hash_table_contains(kernel->on_device, pattern->indices))
            return false;
    return g_hash_table_contains(kernel->on_device, array);
}

void lw_cu_write_touches(const lw_cu_kernel *kernel)
{
    lw_cu_printer *host = kernel->launcher->printer;
    writer w = {kernel, host, lw_string_map(host->arena)};
    lw_cu_bind(host, kernel->loop->counter, (lw_cu_binding){.name = lw_cu_outer_name(host, "nth")});
    LW_EACH(pattern, kernel->patterns->patterns)
        if (can_be_followed(kernel, pattern->array))
            write_pattern(&w, pattern, lw_cu_data_of(kernel, pattern->array));
        else if (pattern->is_written)
            lw_cu_refuse(host->source, "the ranks cannot follow what it writes to %s", pattern->array->name);
    LW_EACH(array, kernel->loop->arrays)
        if (lw_cu_is_summed_by_ranks(kernel->loop, *array) && can_be_followed(kernel, *array))
            lw_cu_line(host, "%slw_only_adds_to(%s);",
                       lw_cu_mark(host, LW_CAUSE_HALOS,
                                  "Where two ranks add to one element of %s, one sends the other its sum.",
                                  (*array)->name),
                       lw_cu_data_of(kernel, *array));
    LW_EACH(array, kernel->patterns->sources)
        if (g_hash_table_contains(kernel->on_device, *array))
            lw_cu_line(host, "lw_depends_on_contents(%s);", lw_cu_data_of(kernel, *array));
}
