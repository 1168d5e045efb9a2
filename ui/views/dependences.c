#include "ui/views/dependences.h"

#include "analyses/distances/relations.h"
#include "ir/print.h"
#include "ui/text.h"

enum { MOST_ACCESSES = 40 };

/* ---- Access functions ---- */

static const char *strides_text(lw_arena *arena, const lw_access_function *access)
{
    lw_strings parts = {0};
    for (size_t i = 0; i < access->indices.count; i++)
        LW_PUSH(arena, parts, lw_format(arena, "%s: %s", access->indices.items[i], access->strides.items[i]));
    return lw_join(arena, &parts, ", ");
}

/* Whether the function shows what the text does not: that is, it does without one of the text's names or
 * steps. */
static bool says_more(const char *function, const char *written)
{
    if (!function || strstr(written, "++") || strstr(written, "--"))
        return function != NULL;
    static const char separators[] = " ()[]+-*/%.<>?:&|^~!=,";
    g_auto(GStrv) names = g_strsplit_set(written, separators, -1);
    g_auto(GStrv) kept = g_strsplit_set(function, separators, -1);
    for (char **name = names; *name; name++)
        if (**name && !g_ascii_isdigit(**name) && !g_strv_contains((const char *const *)kept, *name))
            return true;
    return *written == '*' && *function != '*';
}

static void describe_access(lw_page *page, const lw_access_function *access)
{
    const char *written = lw_expr_text(page->arena, access->place);
    const char *use = !access->is_written ? "reads  " : access->is_read ? "updates" : "writes ";
    lw_page_say(page, LW_STYLE_PLAIN, "  %s ", use);
    lw_page_span(page, LW_STYLE_CODE, "%s", written);
    if (says_more(access->function, written)) {
        lw_page_span(page, LW_STYLE_PLAIN, ", which is ");
        lw_page_span(page, LW_STYLE_CODE, "%s", access->function);
    }
    lw_page_span(page, LW_STYLE_PLAIN, " (line %u); strides %s", access->place->origin.range.line,
                 strides_text(page->arena, access));
}

static bool counts_iterations(const lw_access_functions *accesses)
{
    LW_EACH(access, *accesses)
        LW_EACH(index, access->indices)
            if (strchr(*index, '#'))
                return true;
    return false;
}

void lw_describe_access_functions(lw_page *page, const lw_loop *loop)
{
    lw_access_functions accesses = lw_access_functions_of(page->arena, loop);
    if (!accesses.count)
        return;
    lw_page_heading(page, "Access functions");
    for (size_t i = 0; i < MIN(accesses.count, MOST_ACCESSES); i++)
        describe_access(page, &accesses.items[i]);
    if (accesses.count > MOST_ACCESSES)
        lw_page_say(page, LW_STYLE_FAINT, "  and %zu more", accesses.count - MOST_ACCESSES);
    lw_page_say(
        page, LW_STYLE_FAINT,
        "  A stride is in elements, as that index grows by 1; row is another pointer, and ? varies.%s",
        counts_iterations(&accesses) ? " A name with # counts a loop's iterations from 0." : "");
}

/* ---- Dependences ---- */

static const char *direction_text(const lw_vector_entry *entry)
{
    static const char *const directions[] = {"none", "<", "=", "<=", ">", "<>", ">=", "*"};
    return directions[entry->is_later + 2 * entry->is_same + 4 * entry->is_earlier];
}

static void describe_vectors(lw_page *page, const lw_dependence *dependence)
{
    lw_arena *arena = page->arena;
    lw_strings indices = {0}, distances = {0}, directions = {0};
    LW_EACH(entry, dependence->vector) {
        LW_PUSH(arena, indices, entry->index);
        LW_PUSH(arena, distances,
                entry->has_distance ? lw_format(arena, "%" G_GINT64_FORMAT, entry->distance) : "*");
        LW_PUSH(arena, directions, direction_text(entry));
    }
    lw_page_say(page, LW_STYLE_PLAIN, "    over (%s): distance (%s), direction (%s)",
                lw_join(arena, &indices, ", "), lw_join(arena, &distances, ", "),
                lw_join(arena, &directions, ", "));
}

static void describe_dependence(lw_page *page, const lw_dependence *dependence)
{
    lw_arena *arena = page->arena;
    static const char *const kinds[] = {"",
                                        "flow",
                                        "anti",
                                        "flow and anti",
                                        "output",
                                        "flow and output",
                                        "anti and output",
                                        "flow, anti and output"};
    const char *kind = kinds[dependence->is_flow + 2 * dependence->is_anti + 4 * dependence->is_output];
    bool is_harmless = dependence->carrier > 0 || dependence->is_reorderable || dependence->is_privatised;
    lw_page_say(page, LW_STYLE_PLAIN, "  ");
    lw_page_span(page,
                 dependence->doubt ? LW_STYLE_DOUBT
                 : is_harmless     ? LW_STYLE_STRONG
                                   : LW_STYLE_BAD,
                 "%s%s", dependence->doubt ? "possible " : "", kind);
    lw_page_span(page, LW_STYLE_PLAIN, ", carried by %s: %s (line %u) -> %s (line %u)",
                 dependence->vector.items[dependence->carrier].index, lw_expr_text(arena, dependence->source),
                 dependence->source->origin.range.line, lw_expr_text(arena, dependence->sink),
                 dependence->sink->origin.range.line);
    describe_vectors(page, dependence);
    if (dependence->relation)
        lw_page_say(page, LW_STYLE_CODE, "    %s", dependence->relation);
    if (dependence->doubt)
        lw_page_say(page, LW_STYLE_FAINT, "    Not exact: %s.", dependence->doubt);
    if (dependence->is_privatised)
        lw_page_say(page, LW_STYLE_FAINT, "    It goes away, since each iteration gets a copy of the array.");
    else if (dependence->is_reorderable)
        lw_page_say(page, LW_STYLE_FAINT, "    The two updates commute, so their order does not matter.");
}

static void describe_provisos(lw_page *page, const lw_loop *loop, const lw_dependences *found)
{
    if (found->is_cut_short)
        lw_page_say(page, LW_STYLE_CAUTION, "  The list stops at its budget, so there may be more.");
    if (found->rests_on_rows)
        lw_page_say(
            page, LW_STYLE_CAUTION,
            "  More iterations meet than these relations hold if a subscript runs past its row's end.");
    LW_EACH(guard, loop->guards)
        if (guard->kind == LW_GUARD_DISJOINT || guard->kind == LW_GUARD_DISTINCT_ROWS)
            lw_page_say(page, LW_STYLE_FAINT, "  Given that %s.", guard->text);
}

void lw_describe_dependences(lw_page *page, const lw_loop *loop)
{
    lw_dependences found = lw_dependences_of(page->arena, loop);
    lw_page_heading(page, "Dependences within each array");
    if (found.is_partial)
        lw_page_say(page, LW_STYLE_PLAIN, "  %s could not be modelled; the verdict's reason says why.",
                    found.list.count ? "Some of the accesses" : "The accesses");
    else if (!found.list.count && !found.is_cut_short)
        lw_page_say(page, LW_STYLE_PLAIN, "  None between iterations, of this loop or of one within it.");
    else if (found.list.count && found.list.items[0].carrier > 0)
        lw_page_say(page, LW_STYLE_PLAIN, "  This loop carries none; those below are its inner loops'.");
    LW_EACH(dependence, found.list)
        describe_dependence(page, dependence);
    LW_EACH(scalar, loop->scalars)
        if ((*scalar)->role == LW_SCALAR_CARRIED)
            lw_page_say(page, LW_STYLE_BAD, "  The scalar %s carries a value to a later iteration.",
                        (*scalar)->name);
    describe_provisos(page, loop, &found);
}
