#include "ui/pictures/grid.h"

#include "ir/print.h"
#include "ui/text.h"

#include <stdlib.h>
#include <string.h>

enum { INDENT = 2 };

typedef struct {
    const char *name;
    size_t first_row, last_row; /* that touch it */
    bool is_written;
    int width;
} column;

/* How much is spelled out. */
typedef struct {
    bool repeats_name; /* each column is headed "x[1]", and not "[1]" */
    bool has_words;    /* "write", and not "W" */
    bool has_unshared;
} fullness;

typedef struct {
    lw_arena *arena;
    lw_grid_rows rows;
    fullness full;
    LW_VEC(column) columns;
    const char *corner; /* what all the columns' names begin with, if that is said only once */
    int label_width;
    bool has_doubt;
} grid;

static bool is_shared(const column *c)
{
    return c->is_written && c->first_row < c->last_row;
}

/* The number that an element's text has from some point on: 12 in "12]", -2 in " - 2]", and 0 in "]". */
static gint64 number_from(const char *text)
{
    bool is_negative = text[strspn(text, " ")] == '-';
    gint64 size = g_ascii_strtoll(text + strspn(text, " +-"), NULL, 10);
    return is_negative ? -size : size;
}

/* Elements in the order in which they lie in memory, going by the first number in which they differ. */
static int by_position(const void *left, const void *right)
{
    const char *a = ((const column *)left)->name, *b = ((const column *)right)->name;
    size_t same = 0;
    while (a[same] && a[same] == b[same])
        same++;
    while (same && strchr("0123456789 +-", a[same - 1]))
        same--;
    gint64 x = number_from(a + same), y = number_from(b + same);
    return x < y ? -1 : x > y ? 1 : strcmp(a, b);
}

static column *column_named(grid *g, const char *name)
{
    LW_EACH(each, g->columns)
        if (g_str_equal(each->name, name))
            return each;
    return NULL;
}

static void find_columns(grid *g)
{
    for (size_t row = 0; row < g->rows.count; row++)
        LW_EACH(sighting, g->rows.items[row].iteration.sightings) {
            const char *name = lw_expr_text(g->arena, sighting->value);
            if (!column_named(g, name))
                LW_PUSH(g->arena, g->columns, (column){.name = name, .first_row = row});
            column *c = column_named(g, name);
            c->last_row = row;
            c->is_written |= sighting->is_write;
        }
    size_t kept = 0;
    LW_EACH(c, g->columns)
        if (g->full.has_unshared || is_shared(c))
            g->columns.items[kept++] = *c;
    g->columns.count = kept;
    if (kept)
        qsort(g->columns.items, kept, sizeof(column), by_position);
}

static const char *common_name(const grid *g)
{
    const char *first = g->columns.items[0].name;
    size_t length = strcspn(first, "[");
    LW_EACH(c, g->columns)
        if (!first[length] || strncmp(c->name, first, length + 1) != 0)
            return "";
    return lw_format(g->arena, "%.*s", (int)length, first);
}

static const char *cell_text(grid *g, size_t row, const column *c)
{
    lw_strings deeds = {0};
    LW_EACH(sighting, g->rows.items[row].iteration.sightings) {
        if (!g_str_equal(lw_expr_text(g->arena, sighting->value), c->name))
            continue;
        const char *word = sighting->is_write ? "write" : "read", *letter = sighting->is_write ? "W" : "R";
        const char *deed =
            lw_format(g->arena, "%s%s", g->full.has_words ? word : letter, sighting->is_sure ? "" : "?");
        if (!deeds.count || !g_str_equal(deeds.items[deeds.count - 1], deed))
            LW_PUSH(g->arena, deeds, deed);
        g->has_doubt |= !sighting->is_sure;
    }
    return lw_join(g->arena, &deeds, g->full.has_words ? ", " : "");
}

static const char *heading_of(const grid *g, const column *c)
{
    return c->name + strlen(g->corner);
}

static int gap_of(const grid *g)
{
    return g->full.has_words ? 2 : 1;
}

/* Returns the whole width. */
static int measure(grid *g)
{
    g->corner = g->full.repeats_name ? "" : common_name(g);
    g->label_width = lw_text_width(g->corner);
    LW_EACH(row, g->rows)
        g->label_width = MAX(g->label_width, lw_text_width(row->iteration.label));
    int width = INDENT + g->label_width;
    LW_EACH(c, g->columns) {
        c->width = lw_text_width(heading_of(g, c));
        for (size_t row = 0; row < g->rows.count; row++)
            c->width = MAX(c->width, lw_text_width(cell_text(g, row, c)));
        width += gap_of(g) + c->width;
    }
    return width;
}

/* A line that is filled in from left to right, and gets no blanks at its end. */
typedef struct {
    lw_page *page;
    int owed; /* blanks */
} pen;

static void put(pen *p, lw_style style, const char *text, int before, int width)
{
    p->owed += before;
    if (*text) {
        lw_page_span(p->page, LW_STYLE_PLAIN, "%*s", p->owed, "");
        lw_page_span(p->page, style, "%s", text);
        p->owed = 0;
    }
    p->owed += width - lw_text_width(text);
}

static pen begin_line(lw_page *page, const grid *g, lw_style style, const char *label)
{
    pen p = {.page = page};
    lw_page_line(page, LW_STYLE_PLAIN, "%s", "");
    put(&p, style, label, INDENT, g->label_width);
    return p;
}

static const char *shaft(void)
{
    return lw_unicode_is_wanted() ? "│" : "|";
}

static bool touches(const grid *g, size_t row, const column *c, bool only_writes)
{
    LW_EACH(sighting, g->rows.items[row].iteration.sightings)
        if ((sighting->is_write || !only_writes) &&
            g_str_equal(lw_expr_text(g->arena, sighting->value), c->name))
            return true;
    return false;
}

/* Whether an arrow passes just above the row. Two reads need no order, so none joins them. */
static bool is_joined(const grid *g, size_t row, const column *c)
{
    if (row <= c->first_row || row > c->last_row)
        return false;
    size_t above = row - 1, below = row;
    while (!touches(g, above, c, false))
        above--;
    while (!touches(g, below, c, false))
        below++;
    return touches(g, above, c, true) || touches(g, below, c, true);
}

static bool has_head(const grid *g, size_t row, const column *c)
{
    return is_joined(g, row, c) && touches(g, row, c, false);
}

/* What lies between a row and the one above it. */
static void draw_joins(lw_page *page, const grid *g, size_t row, const char *label, bool with_heads)
{
    const char *head = lw_unicode_is_wanted() ? "▼" : "v";
    pen p = begin_line(page, g, LW_STYLE_FAINT, label);
    LW_EACH(c, g->columns) {
        const char *mark = with_heads && has_head(g, row, c) ? head : is_joined(g, row, c) ? shaft() : "";
        put(&p, LW_STYLE_BAD, mark, gap_of(g), c->width);
    }
}

static void draw_row(lw_page *page, grid *g, size_t row)
{
    bool has_heads = false;
    LW_EACH(c, g->columns)
        has_heads |= has_head(g, row, c);
    if (g->rows.items[row].follows_gap)
        draw_joins(page, g, row, "...", false);
    if (has_heads)
        draw_joins(page, g, row, "", true);
    pen p = begin_line(page, g, LW_STYLE_PLAIN, g->rows.items[row].iteration.label);
    LW_EACH(c, g->columns) {
        const char *text = cell_text(g, row, c);
        put(&p, is_shared(c) ? LW_STYLE_BAD : LW_STYLE_CODE, !*text && is_joined(g, row, c) ? shaft() : text,
            gap_of(g), c->width);
    }
}

static void draw(lw_page *page, grid *g)
{
    pen p = begin_line(page, g, LW_STYLE_STRONG, g->corner);
    LW_EACH(c, g->columns)
        put(&p, is_shared(c) ? LW_STYLE_MARKED : LW_STYLE_STRONG, heading_of(g, c), gap_of(g), c->width);
    for (size_t row = 0; row < g->rows.count; row++)
        draw_row(page, g, row);
    if (!g->full.has_words)
        lw_page_say(page, LW_STYLE_FAINT, "  R is a read, and W a write.");
    if (g->has_doubt)
        lw_page_say(page, LW_STYLE_FAINT, "  ? means: if a condition holds.");
}

static bool try_drawing(lw_page *page, lw_grid_rows rows, fullness full, int width)
{
    g_autoptr(lw_arena) arena = lw_arena_new();
    grid g = {.arena = arena, .rows = rows, .full = full};
    find_columns(&g);
    if (!g.columns.count || measure(&g) > width)
        return false;
    draw(page, &g);
    return true;
}

bool lw_draw_grid(lw_page *page, lw_grid_rows rows, size_t fewest, int width)
{
    static const fullness ladder[] = {
        {true, true, true},  {false, true, true},  {false, false, true},
        {true, true, false}, {false, true, false}, {false, false, false},
    };
    for (size_t step = 0; step < G_N_ELEMENTS(ladder); step++)
        for (lw_grid_rows some = rows; some.count >= MAX(fewest, 1); some.count--)
            if (try_drawing(page, some, ladder[step], width))
                return true;
    return false;
}
