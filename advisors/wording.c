/* Quantities and mappings in words. */
#include "advisors/methods.h"
#include "advisors/planner.h"
#include "analyses/loops/slicing.h"
#include "analyses/products/products.h"

#include <math.h>

/* `units` are a factor of 1000 apart. */
static const char *in_units(lw_arena *arena, double value, const char *const *units, size_t count)
{
    size_t unit = 0;
    for (; fabs(value) >= 999.5 && unit + 1 < count; unit++)
        value /= 1000;
    if (fabs(value) >= 1e6)
        return lw_format(arena, "%.1e%s", value, units[unit]);
    return lw_format(arena, "%.*f%s", fabs(value) < 9.95 && value != floor(value), value, units[unit]);
}

const char *lw_seconds_text(lw_arena *arena, double seconds)
{
    static const char *const units[] = {" ns", " us", " ms", " s"};
    return seconds == 0 ? "0 s" : in_units(arena, seconds * 1e9, units, G_N_ELEMENTS(units));
}

const char *lw_bytes_text(lw_arena *arena, double bytes)
{
    static const char *const units[] = {" bytes", " kB", " MB", " GB", " TB"};
    return in_units(arena, round(bytes), units, G_N_ELEMENTS(units));
}

const char *lw_count_text(lw_arena *arena, double count)
{
    static const char *const units[] = {" thousand", " million", " billion", " trillion"};
    return count < 1e5 ? lw_format(arena, "%.0f", count)
                       : in_units(arena, count / 1000, units, G_N_ELEMENTS(units));
}

const char *lw_index_name(const lw_loop *loop)
{
    return loop->index ? loop->index->name : "the index";
}

const char *lw_counter_name(const lw_loop *loop)
{
    if (loop->index)
        return loop->index->name;
    const lw_expr *step = loop->stmt->step;
    const lw_expr *place = step && step->operands.count ? step->operands.items[0] : NULL;
    return place && place->kind == LW_EXPR_VAR ? place->var->name : "loop";
}

uint32_t lw_line_of(const lw_loop *loop)
{
    return loop->stmt->origin.range.line;
}

static void append_names(GString *text, const lw_loops *loops)
{
    for (size_t i = 0; i < loops->count; i++) {
        bool is_new = true;
        for (size_t j = 0; j < i; j++)
            is_new &= !g_str_equal(lw_index_name(loops->items[i]), lw_index_name(loops->items[j]));
        if (is_new)
            g_string_append_printf(text, "%s%s", i ? " or " : "", lw_index_name(loops->items[i]));
    }
}

static void describe_grid(GString *text, const lw_kernel *kernel)
{
    bool root_is_on_axis = false;
    g_string_append(text, kernel->rank > 1 ? "one thread for each (" : "one thread for each ");
    for (size_t axis = kernel->rank; axis-- > 0;) {
        append_names(text, &kernel->axes[axis]);
        g_string_append(text, axis ? ", " : kernel->rank > 1 ? ")" : "");
        root_is_on_axis |= kernel->axes[axis].items[0] == kernel->loop;
    }
    if (!root_is_on_axis)
        g_string_append_printf(text, ", which runs the loop over %s in order", lw_index_name(kernel->loop));
    if (kernel->rank > 1) {
        g_string_append(text, "; neighbouring threads differ in ");
        append_names(text, &kernel->axes[0]);
    }
}

static void describe_product(GString *text, const lw_product *product)
{
    const lw_summand *first = &product->summands.items[0];
    g_string_append_printf(text,
                           ". The sum over %s at line %u is %s of a matrix product, %s by %s, which is made "
                           "beforehand in tiles.",
                           lw_counter_name(product->k_loop), lw_line_of(product->k_loop),
                           product->outline == LW_RECTANGLE ? "an element" : "in one triangle",
                           first->left.array->name, first->right.array->name);
}

static void append_assumptions(GString *text, const lw_loops *loops)
{
    LW_EACH(loop, *loops)
        if ((*loop)->assumption)
            g_string_append_printf(text, " %s", (*loop)->assumption);
}

static void describe_waves(GString *text, const lw_kernel *kernel)
{
    const lw_stages *stages = kernel->stages;
    g_string_append(text, "a launch for each wave, in which ");
    for (size_t i = 0; i < stages->rank; i++) {
        int delay = stages->loops[i].delay;
        const char *index = lw_index_name(stages->loops[i].loop);
        g_string_append(text, i ? " and " : "");
        if (delay)
            g_string_append_printf(text, "each %s is %d step%s behind the one before", index, delay,
                                   delay > 1 ? "s" : "");
        else
            g_string_append_printf(text, "every %s is at the same step", index);
    }
    g_string_append(text, " along ");
    append_names(text, &stages->row_loops);
    g_string_append(text, "; ");
}

static void describe_stages(GString *text, const lw_kernel *kernel)
{
    if (lw_are_waves(kernel->stages))
        describe_waves(text, kernel);
    else if (kernel->stages)
        g_string_append(
            text, "launches for the iterations before, at and after the one that the others depend on; ");
}

const char *lw_layout_text(lw_arena *arena, const lw_kernel *kernel)
{
    if (kernel->mapping == LW_MAPPING_SINGLE)
        return "one thread runs the loop as written";
    g_autoptr(GString) text = g_string_new(NULL);
    lw_slicing slicing = lw_slicing_of(kernel->loop);
    if (slicing.store)
        g_string_printf(text, slicing.is_alone ? "for line %u alone: " : "for all but line %u: ",
                        slicing.store->origin.range.line);
    describe_stages(text, kernel);
    if (kernel->mapping == LW_MAPPING_TEAMS) {
        g_string_append_printf(text, "a team of threads for each %s shares out the values of ",
                               lw_index_name(kernel->loop));
        append_names(text, &kernel->team_loops);
        g_string_append(text, kernel->is_abreast ? ", with neighbouring teams abreast" : "");
    } else {
        describe_grid(text, kernel);
    }
    return lw_strdup(arena, text->str);
}

const char *lw_sharing_text(lw_arena *arena, const lw_kernel *kernel)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "Each thread takes a share of the values of %s, and no data are copied.",
                    lw_index_name(kernel->loop));
    append_assumptions(text, &kernel->axes[0]);
    return lw_strdup(arena, text->str);
}

const char *lw_mapping_text(lw_arena *arena, const lw_kernel *kernel, const lw_device_cost *cost, bool is_set)
{
    g_autoptr(GString) text = g_string_new(lw_layout_text(arena, kernel));
    text->str[0] = g_ascii_toupper(text->str[0]);
    if (kernel->mapping == LW_MAPPING_SINGLE)
        return lw_format(arena, "%s, so that its data need not leave the GPU.", text->str);
    if (kernel->product)
        describe_product(text, kernel->product);
    else if (cost->memory_bytes == 0)
        g_string_append_c(text, '.');
    else if (cost->coalesced_share > 0.99)
        g_string_append(text, ", so threads side by side touch memory side by side.");
    else
        g_string_append_printf(text, ". %.0f%% of the accesses are scattered across neighbouring threads%s.",
                               100 * (1 - cost->coalesced_share),
                               is_set ? "" : "; no legal mapping was estimated to be faster");
    g_string_append(text, lw_method_text(arena, kernel));
    if (is_set)
        g_string_append(text, " The user chose this mapping.");
    append_assumptions(text, &kernel->team_loops);
    for (size_t axis = 0; axis < kernel->rank; axis++)
        append_assumptions(text, &kernel->axes[axis]);
    return lw_strdup(arena, text->str);
}
