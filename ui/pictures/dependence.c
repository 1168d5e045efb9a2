/* The picture of a dependence. The witness says which two places meet; a rehearsal finds where. */
#include "analyses/loops/reasons.h"
#include "ir/print.h"
#include "ui/pictures/grid.h"
#include "ui/pictures/pictures.h"
#include "ui/text.h"

#include <inttypes.h>
#include <string.h>

enum { SEARCHED_ITERATIONS = 7, USUAL_ROWS = 3, ROOM = 3 };

typedef struct {
    lw_rehearsal rehearsal;
    const lw_witness *witness;
    LW_VEC(lw_rehearsed) iterations;
    /* Once found: the two that meet, and which of its executions within an iteration each place makes. */
    size_t earlier, later;
    size_t ordinals[2];
} search;

/* The witness's sizes, which are minimal, each made larger by `room`. */
static lw_suppositions sizes_of(lw_arena *arena, const lw_witness *witness, int64_t room)
{
    lw_suppositions sizes = {0};
    g_auto(GStrv) parts = g_strsplit(witness->given ? witness->given : "", ", ", -1);
    for (char **part = parts; *part; part++) {
        const char *equals = g_strrstr(*part, " = ");
        gint64 value = 0;
        if (equals &&
            g_ascii_string_to_signed(equals + strlen(" = "), 10, INT32_MIN, INT32_MAX - room, &value, NULL))
            LW_PUSH(
                arena, sizes,
                (lw_supposed){lw_format(arena, "%.*s", (int)(equals - *part), *part), value + room, false});
    }
    return sizes;
}

static bool is_side(const search *s, const lw_sighting *sighting, int side)
{
    const lw_witness *witness = s->witness;
    return sighting->watched == (side ? witness->second : witness->first) &&
           sighting->is_write == (side ? witness->second_writes : witness->first_writes);
}

static bool meet(search *s, size_t earlier, size_t later)
{
    lw_arena *arena = s->rehearsal.arena;
    GHashTable *ordinal_of = lw_string_map(arena);
    size_t count = 0;
    LW_EACH(sighting, s->iterations.items[earlier].sightings)
        if (is_side(s, sighting, 0) && ++count && sighting->value)
            g_hash_table_insert(ordinal_of, (void *)lw_expr_text(arena, sighting->value),
                                GSIZE_TO_POINTER(count));
    s->ordinals[1] = 0;
    LW_EACH(sighting, s->iterations.items[later].sightings) {
        if (!is_side(s, sighting, 1) || !++s->ordinals[1] || !sighting->value)
            continue;
        s->ordinals[0] =
            GPOINTER_TO_SIZE(g_hash_table_lookup(ordinal_of, lw_expr_text(arena, sighting->value)));
        s->earlier = earlier;
        s->later = later;
        if (s->ordinals[0])
            return true;
    }
    return false;
}

static bool add_iteration(search *s, int64_t iteration)
{
    lw_rehearsed seen = lw_rehearse(&s->rehearsal, iteration);
    if (seen.label)
        LW_PUSH(s->rehearsal.arena, s->iterations, seen);
    return seen.label != NULL;
}

static bool search_first_iterations(search *s)
{
    for (size_t later = 0; later < SEARCHED_ITERATIONS && add_iteration(s, (int64_t)later); later++)
        for (size_t earlier = later; earlier-- > 0;)
            if (meet(s, earlier, later)) {
                size_t wanted = MAX(earlier + USUAL_ROWS, later + 2);
                while (s->iterations.count < wanted && add_iteration(s, (int64_t)s->iterations.count))
                    ;
                return true;
            }
    return false;
}

static bool number_in(const char *label, gint64 *number)
{
    const char *space = label ? strrchr(label, ' ') : NULL;
    return space && g_ascii_string_to_signed(space + 1, 10, INT32_MIN, INT32_MAX, number, NULL);
}

/* For two iterations that are far apart. The index moves by a fixed step, so its value tells which they are.
 */
static bool search_witnessed_iterations(search *s, bool *are_apart)
{
    gint64 start = 0, next = 0, first = 0, second = 0;
    if (!number_in(lw_rehearse(&s->rehearsal, 0).label, &start) ||
        !number_in(lw_rehearse(&s->rehearsal, 1).label, &next) || start == next ||
        !number_in(s->witness->first_iteration, &first) || !number_in(s->witness->second_iteration, &second))
        return false;
    first = (first - start) / (next - start);
    second = (second - start) / (next - start);
    *are_apart = second > first + 1;
    return 0 <= first && first < second && add_iteration(s, first) && add_iteration(s, second) &&
           meet(s, 0, 1);
}

/* Of all that an iteration does, the two accesses that correspond to those that meet. */
static lw_rehearsed narrowed(const search *s, const lw_rehearsed *whole)
{
    lw_rehearsed part = {.label = whole->label};
    size_t counts[2] = {0};
    LW_EACH(sighting, whole->sightings) {
        bool is_chosen = false;
        for (int side = 0; side < 2; side++)
            is_chosen |= is_side(s, sighting, side) && ++counts[side] == s->ordinals[side];
        if (is_chosen && sighting->value)
            LW_PUSH(s->rehearsal.arena, part.sightings, *sighting);
    }
    return part;
}

static bool is_part_of_inner_loop(const search *s)
{
    LW_EACH(sighting, s->iterations.items[s->later].sightings)
        if (sighting->is_nested && sighting->value && sighting->value->kind != LW_EXPR_VAR)
            return true;
    return false;
}

static void add_caption(lw_page *page, const search *s)
{
    lw_strings sizes = {0};
    LW_EACH(size, s->rehearsal.supposed)
        if (size->is_used)
            LW_PUSH(page->arena, sizes, lw_format(page->arena, "%s = %" PRId64, size->name, size->value));
    lw_page_say(page, LW_STYLE_FAINT, "  An arrow means: must come before.%s%s",
                is_part_of_inner_loop(s) ? " Not all that the inner loops touch is shown." : "",
                sizes.count ? lw_format(page->arena, " This supposes %s.", lw_join(page->arena, &sizes, ", "))
                            : "");
}

static bool draw_meeting(lw_page *page, const search *s, bool are_apart, int width)
{
    lw_grid_rows rows = {0};
    for (size_t i = s->earlier; i < s->iterations.count; i++)
        LW_PUSH(s->rehearsal.arena, rows,
                (lw_grid_row){narrowed(s, &s->iterations.items[i]), are_apart && rows.count});
    if (!lw_draw_grid(page, rows, s->later - s->earlier + 1, width))
        return false;
    add_caption(page, s);
    return true;
}

/* Equal subscripts mean the same element only while each table leads to the same rows. */
static bool can_rehearse(const lw_loop *loop)
{
    LW_EACH(array, loop->arrays)
        if ((*array)->stores_pointers)
            return false;
    return loop->trips != NULL;
}

typedef enum { SUPPOSING_NOTHING, WITH_ROOMY_SIZES, AS_WITNESSED, WITH_FORMULAS, ATTEMPT_COUNT } attempt;

static bool draw_rehearsed(lw_page *page, lw_rehearsal rehearsal, const lw_witness *witness, attempt how,
                           int width)
{
    g_autoptr(lw_arena) arena = lw_arena_new();
    search s = {.rehearsal = rehearsal, .witness = witness};
    s.rehearsal.arena = arena;
    LW_PUSH(arena, s.rehearsal.watched, witness->first);
    LW_PUSH(arena, s.rehearsal.watched, witness->second);
    if (how == WITH_ROOMY_SIZES || how == AS_WITNESSED)
        s.rehearsal.supposed = sizes_of(arena, witness, how == AS_WITNESSED ? 0 : ROOM);
    bool are_apart = false;
    if (!(how == AS_WITNESSED ? search_witnessed_iterations(&s, &are_apart) : search_first_iterations(&s)))
        return false;
    return (s.iterations.items[0].has_number || how == WITH_FORMULAS) &&
           draw_meeting(page, &s, are_apart, width);
}

/* ---- What the witness alone proves ---- */

static void draw_deed(lw_page *page, const char *iteration, const char *deed, int width)
{
    lw_page_say(page, LW_STYLE_PLAIN, "  %s: ", iteration);
    lw_page_span(page, LW_STYLE_CODE, "%s", deed);
    /* It is a line of the picture, unless it has to wrap. */
    lw_paragraph *line = &page->paragraphs.items[page->paragraphs.count - 1];
    line->is_verbatim = lw_text_width(line->text) <= width;
}

static void draw_pair(lw_page *page, const lw_witness *witness, const char *first, const char *link,
                      const char *second, int width)
{
    bool is_unicode = lw_unicode_is_wanted();
    draw_deed(page, witness->first_iteration, first, width);
    lw_page_line(page, LW_STYLE_BAD, "    %s %s", is_unicode ? "│" : "|", link);
    lw_page_line(page, LW_STYLE_BAD, "    %s", is_unicode ? "▼" : "v");
    draw_deed(page, witness->second_iteration, second, width);
}

static const char *access_text(lw_arena *arena, const lw_expr *place, bool writes)
{
    return lw_format(arena, "can %s %s", writes ? "write" : "read", lw_expr_text(arena, place));
}

static void draw_witness(lw_page *page, const lw_reason *reason, int width)
{
    lw_arena *arena = page->arena;
    const lw_witness *witness = reason->witness;
    if (witness->first && witness->second) {
        draw_pair(page, witness, access_text(arena, witness->first, witness->first_writes),
                  g_str_equal(reason->id, LW_REASON_CARRIED_SCALAR) ? "the same variable"
                                                                    : "the same element",
                  access_text(arena, witness->second, witness->second_writes), width);
        if (witness->given)
            lw_page_say(page, LW_STYLE_FAINT, "  This supposes %s.", witness->given);
    } else if (g_str_equal(reason->id, LW_REASON_EARLY_EXIT)) {
        draw_pair(page, witness, "may end the loop", "only if it does not", "runs", width);
    } else {
        const char *deed = lw_format(arena, "any use of %s", witness->element);
        draw_pair(page, witness, deed, "must come before", deed, width);
    }
}

void lw_picture_dependence(lw_page *page, lw_program_facts *whole, const lw_loop *loop,
                           const lw_reason *reason, int width)
{
    const lw_witness *witness = reason->witness;
    if (!witness || !witness->first_iteration || !witness->second_iteration)
        return;
    lw_rehearsal rehearsal = {.whole = whole, .loop = loop, .unrolls = true};
    for (attempt how = 0; witness->first && witness->second && can_rehearse(loop) && how < ATTEMPT_COUNT;
         how++)
        if (draw_rehearsed(page, rehearsal, witness, how, width))
            return;
    draw_witness(page, reason, width);
}
