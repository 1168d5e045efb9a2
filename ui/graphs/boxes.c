/* Draws an arranged graph with characters. Graphviz's ranks and places are rounded to cells, and the lines
 * are routed anew, at right angles: those that leave one port share one track between its rank and the next.
 * "Along" is the direction in which ranks follow each other, and "across" is the other. */
#include "ui/charts/canvas.h"
#include "ui/graphs/arrangement.h"
#include "ui/text.h"

#include <math.h>
#include <stdlib.h>

enum { POINTS_PER_CELL = 10, LAYOUT_SECONDS = 2, BAR_COLUMNS = 10, STRAIGHTENED_CELLS = 2 };
/* Beyond these an outline is easier to follow. */
enum { MOST_EDGES = 120, MOST_TRACKS = 8, MOST_ROWS = 120 };

typedef struct item item;

/* Where lines of one look meet one side of an item. */
typedef struct port {
    item *owner;
    lw_style style;
    bool has_arrow, has_far_arrow, has_track;
    LW_VEC(struct port *) others; /* at the lines' other ends */
    size_t lines;                 /* that leave it */
    const struct port *source;    /* if not null, no other port's lines may arrive here */
    int place;                    /* across */
    int track;                    /* of a port that lines leave */
} port;

/* A box, or the place where a line passes a rank. */
struct item {
    const lw_box *box;
    int rank;
    double wanted;    /* its middle, across */
    int start, size;  /* across */
    int along, depth; /* along */
    LW_VEC(port *) sides[2];
};

/* A line from one rank to the next. */
typedef struct {
    port *leaving;
    item *target;
    port look; /* of its arrival */
} stretch;

typedef struct {
    LW_VEC(item *) items;
    double level; /* along, in points */
    int along, depth, tracks;
} rank;

typedef struct {
    lw_arena *arena;
    const lw_arrangement *all;
    item *boxes;
    LW_VEC(stretch) stretches;
    rank *ranks;
    int rank_count;
    int across, along; /* the extents */
    lw_canvas *canvas;
} drawing;

static lw_cell size_of(const lw_box *box)
{
    if (!box->node)
        return (lw_cell){box->columns + 2, (int)box->lines.count};
    bool has_bar = box->node->share > 0;
    return (lw_cell){MAX(box->columns, has_bar * BAR_COLUMNS) + 4, (int)box->lines.count + has_bar + 2};
}

/* Points have `x` across and `y` along after this. */
static lw_point upright(const drawing *d, lw_point point)
{
    return d->all->is_sideways ? (lw_point){point.y, point.x} : point;
}

static lw_cell cell_at(const drawing *d, int across, int along)
{
    return d->all->is_sideways ? (lw_cell){along, across} : (lw_cell){across, along};
}

/* ---- Items and ports ---- */

static void make_boxes(drawing *d)
{
    LW_EACH(box, d->all->boxes)
        d->rank_count = MAX(d->rank_count, box->rank + 1);
    d->ranks = LW_NEW_ARRAY(d->arena, rank, (size_t)d->rank_count);
    d->boxes = LW_NEW_ARRAY(d->arena, item, d->all->boxes.count);
    for (size_t i = 0; i < d->all->boxes.count; i++) {
        const lw_box *box = &d->all->boxes.items[i];
        lw_cell size = size_of(box);
        size = cell_at(d, size.x, size.y);
        lw_point centre = upright(d, box->centre);
        d->boxes[i] = (item){box, box->rank, centre.x / POINTS_PER_CELL, .size = size.x, .depth = size.y};
        d->ranks[box->rank].level = centre.y;
        LW_PUSH(d->arena, d->ranks[box->rank].items, &d->boxes[i]);
    }
}

static double crossing_of(const drawing *d, const lw_link *link, double level, double otherwise)
{
    for (size_t i = 3; i < link->path.count; i += 3) {
        lw_point a = upright(d, link->path.items[i - 3]), b = upright(d, link->path.items[i]);
        if (a.y != b.y && (a.y - level) * (b.y - level) <= 0)
            return (a.x + (b.x - a.x) * (level - a.y) / (b.y - a.y)) / POINTS_PER_CELL;
    }
    return otherwise;
}

static port *port_of(drawing *d, item *owner, int side, port look)
{
    LW_EACH(each, owner->sides[side])
        if ((*each)->style == look.style && (*each)->has_arrow == look.has_arrow &&
            (*each)->has_far_arrow == look.has_far_arrow && (*each)->source == look.source)
            return *each;
    port *made = LW_NEW(d->arena, port);
    *made = look;
    made->owner = owner;
    LW_PUSH(d->arena, owner->sides[side], made);
    return made;
}

static void add_stretch(drawing *d, port *leaving, item *target, port look)
{
    leaving->lines++;
    LW_PUSH(d->arena, d->stretches, (stretch){leaving, target, look});
}

/* Lines may part or merge between two ranks. If they did both, nobody could tell which goes where. */
static void join_stretches(drawing *d)
{
    LW_EACH(each, d->stretches) {
        each->look.source = each->leaving->lines > 1 ? each->leaving : NULL;
        port *arriving = port_of(d, each->target, 0, each->look);
        LW_PUSH(d->arena, each->leaving->others, arriving);
        LW_PUSH(d->arena, arriving->others, each->leaving);
    }
}

static void make_ports(drawing *d, const lw_link *link)
{
    bool flips = d->boxes[link->ends[0]].rank > d->boxes[link->ends[1]].rank;
    item *first = &d->boxes[link->ends[flips]], *last = &d->boxes[link->ends[!flips]];
    port look = {.style = link->edge->style};
    port at_first = look, at_last = look;
    at_first.has_arrow = at_last.has_far_arrow = link->has_arrow[flips];
    at_last.has_arrow = at_first.has_far_arrow = link->has_arrow[!flips];
    port *leaving = port_of(d, first, 1, at_first);
    for (int number = first->rank + 1; number < last->rank; number++) {
        if (!d->ranks[number].items.count)
            continue;
        item *passage = LW_NEW(d->arena, item);
        *passage =
            (item){NULL, number, crossing_of(d, link, d->ranks[number].level, first->wanted), .size = 1};
        LW_PUSH(d->arena, d->ranks[number].items, passage);
        add_stretch(d, leaving, passage, look);
        leaving = port_of(d, passage, 1, look);
    }
    add_stretch(d, leaving, last, at_last);
}

/* ---- Across ---- */

static int by_wanted(const void *first, const void *second)
{
    const item *a = *(item *const *)first, *b = *(item *const *)second;
    return (a->wanted > b->wanted) - (a->wanted < b->wanted);
}

static int by_other_end(const void *first, const void *second)
{
    const port *a = *(port *const *)first, *b = *(port *const *)second;
    return by_wanted((const void *)&a->others.items[0]->owner, (const void *)&b->others.items[0]->owner);
}

static int port_step(const drawing *d)
{
    return d->all->is_sideways ? 1 : 2;
}

static void move_to(const drawing *d, item *each, int start)
{
    each->start = start;
    for (int side = 0; side < 2; side++) {
        int count = (int)each->sides[side].count, step = port_step(d);
        for (int i = 0; i < count; i++)
            each->sides[side].items[i]->place = start + (each->size - 1 - (count - 1) * step) / 2 + i * step;
    }
}

/* A line that leaves the rank before must not run into one that arrives here, unless it is that line. */
static bool clashes(const item *each, const rank *before)
{
    LW_EACH(arriving, each->sides[0])
        LW_EACH(earlier, before->items)
            LW_EACH(leaving, (*earlier)->sides[1]) {
                bool is_joined = false;
                LW_EACH(other, (*arriving)->others)
                    is_joined |= *other == *leaving;
                if ((*leaving)->place == (*arriving)->place && !is_joined)
                    return true;
            }
    return false;
}

static void place_item(const drawing *d, item *each, int least, const rank *before)
{
    for (int side = 0; side < 2; side++)
        if (each->sides[side].count > 1) {
            qsort((void *)each->sides[side].items, each->sides[side].count, sizeof(port *), by_other_end);
            each->size = MAX(each->size, ((int)each->sides[side].count - 1) * port_step(d) + 3);
        }
    move_to(d, each, MAX((int)lround(each->wanted - each->size / 2.0), least));
    LW_EACH(arriving, each->sides[0]) {
        int shift = (*arriving)->others.items[0]->place - (*arriving)->place;
        if ((*arriving)->others.count == 1 && abs(shift) <= STRAIGHTENED_CELLS &&
            each->start + shift >= least) {
            move_to(d, each, each->start + shift);
            break;
        }
    }
    while (before && clashes(each, before))
        move_to(d, each, each->start + 1);
}

static void place_across(drawing *d)
{
    const rank *before = NULL;
    for (rank *row = d->ranks; row < d->ranks + d->rank_count; row++) {
        if (!row->items.count)
            continue;
        qsort((void *)row->items.items, row->items.count, sizeof(item *), by_wanted);
        int least = 0;
        LW_EACH(each, row->items) {
            place_item(d, *each, least, before);
            d->across = MAX(d->across, (*each)->start + (*each)->size);
            least = (*each)->start + (*each)->size + port_step(d) - 1;
        }
        before = row;
    }
}

/* ---- Along ---- */

static void widen_span(const port *leaving, int *low, int *high)
{
    *low = MIN(*low, leaving->place);
    *high = MAX(*high, leaving->place);
    LW_EACH(other, leaving->others) {
        *low = MIN(*low, (*other)->place);
        *high = MAX(*high, (*other)->place);
    }
}

typedef LW_VEC(port *) ports;

/* Lines that merge share a track. */
static ports sharers_of(const drawing *d, port *leaving)
{
    ports sharers = {0};
    LW_EACH(other, leaving->others.items[0]->others)
        LW_PUSH(d->arena, sharers, *other);
    return sharers;
}

/* Each bent line takes the first track that is free from where it starts. */
static void choose_tracks(const drawing *d, rank *row)
{
    int taken_to[MOST_TRACKS + 1] = {0};
    LW_EACH(each, row->items)
        LW_EACH(leaving, (*each)->sides[1]) {
            ports sharers = sharers_of(d, *leaving);
            int low = (*leaving)->place, high = low, track = 0;
            LW_EACH(sharer, sharers)
                widen_span(*sharer, &low, &high);
            if (low == high || (*leaving)->has_track)
                continue;
            while (track < MIN(row->tracks, MOST_TRACKS) && taken_to[track] >= low)
                track++;
            taken_to[track] = high;
            row->tracks = MAX(row->tracks, track + 1);
            LW_EACH(sharer, sharers) {
                (*sharer)->track = track;
                (*sharer)->has_track = true;
            }
        }
}

static bool has_arrows(const rank *row, int side)
{
    LW_EACH(each, row->items)
        LW_EACH(end, (*each)->sides[side])
            if ((*end)->has_arrow)
                return true;
    return false;
}

/* Cells are twice as high as wide, so lines that run sideways get more of them. */
static int track_step(const drawing *d)
{
    return d->all->is_sideways ? 2 : 1;
}

static int track_at(const drawing *d, const rank *row, int track)
{
    return row->along + row->depth + has_arrows(row, 1) + d->all->is_sideways + track * track_step(d);
}

static bool place_along(drawing *d)
{
    int next = 0;
    for (rank *row = d->ranks; row < d->ranks + d->rank_count; row++) {
        if (!row->items.count)
            continue;
        row->along = next + has_arrows(row, 0);
        LW_EACH(each, row->items)
            row->depth = MAX(row->depth, (*each)->depth);
        LW_EACH(each, row->items)
            (*each)->along = row->along;
        choose_tracks(d, row);
        if (row->tracks > MOST_TRACKS)
            return false;
        d->along = row->along + row->depth;
        next = MAX(track_at(d, row, row->tracks), d->along + 1);
    }
    return true;
}

/* ---- Drawing ---- */

static void draw_line(const drawing *d, int across, int along, int to_across, int to_along, lw_style style)
{
    lw_canvas_line(d->canvas, cell_at(d, across, along), cell_at(d, to_across, to_along), style);
}

static bool is_framed(const item *each)
{
    return each->box && each->box->node;
}

/* Where a line ends, along: on a frame, in the arrow beside it, or under a label. */
static int end_of(const drawing *d, const port *end, int side)
{
    const item *owner = end->owner;
    int along = side && is_framed(owner) ? owner->along + owner->depth - 1 : owner->along;
    if (!end->has_arrow)
        return along;
    along += side ? 1 : -1;
    const char *arrows[2][2] = {{lw_glyph("▼", "v"), lw_glyph("▲", "^")},
                                {lw_glyph("▶", ">"), lw_glyph("◀", "<")}};
    lw_canvas_text(d->canvas, cell_at(d, end->place, along), end->style, arrows[d->all->is_sideways][side]);
    return along;
}

static void draw_lines(const drawing *d, const port *leaving)
{
    int low = leaving->place, high = low, start = end_of(d, leaving, 1);
    int track = track_at(d, &d->ranks[leaving->owner->rank], leaving->track);
    widen_span(leaving, &low, &high);
    if (low < high) {
        draw_line(d, leaving->place, start, leaving->place, track, leaving->style);
        draw_line(d, low, track, high, track, leaving->style);
        start = track;
    }
    LW_EACH(other, leaving->others)
        draw_line(d, (*other)->place, start, (*other)->place, end_of(d, *other, 0), leaving->style);
}

static void draw_box(const drawing *d, const item *each)
{
    const lw_node *node = each->box->node;
    int far = each->start + each->size - 1, end = each->along + each->depth - 1;
    lw_cell at = cell_at(d, each->start, each->along);
    int columns = cell_at(d, each->size, each->depth).x;
    if (node) {
        draw_line(d, each->start, each->along, far, each->along, node->style);
        draw_line(d, each->start, end, far, end, node->style);
        draw_line(d, each->start, each->along, each->start, end, node->style);
        draw_line(d, far, each->along, far, end, node->style);
        at = (lw_cell){at.x + 1, at.y + 1};
    }
    LW_EACH(line, each->box->lines) {
        int spare = each->box->columns - lw_text_width(line->text), indent = node ? 0 : spare / 2;
        lw_canvas_text(d->canvas, (lw_cell){at.x, at.y++}, line->style,
                       lw_format(d->arena, " %*s%s%*s ", indent, "", line->text, spare - indent, ""));
    }
    if (node && node->share > 0)
        lw_canvas_text(d->canvas, (lw_cell){at.x + 1, at.y}, node->style,
                       lw_bar(d->arena, node->share, columns - 4));
}

static bool draw(lw_page *page, lw_arena *arena, const lw_arrangement *all, int width)
{
    drawing d = {.arena = arena, .all = all};
    make_boxes(&d);
    LW_EACH(link, all->links)
        make_ports(&d, link);
    join_stretches(&d);
    place_across(&d);
    if (!place_along(&d))
        return false;
    lw_cell size = cell_at(&d, d.across, d.along);
    if (size.x > width || size.y > MOST_ROWS)
        return false;
    d.canvas = lw_new_canvas(arena, size.x, size.y);
    for (const rank *row = d.ranks; row < d.ranks + d.rank_count; row++)
        LW_EACH(each, row->items)
            LW_EACH(leaving, (*each)->sides[1])
                draw_lines(&d, *leaving);
    for (size_t i = 0; i < all->boxes.count; i++)
        draw_box(&d, &d.boxes[i]);
    lw_page_canvas(page, d.canvas);
    return true;
}

bool lw_draw_boxes(lw_page *page, const lw_graph *graph, int width)
{
    const struct {
        bool is_sideways;
        int columns;
    } attempts[] = {{false, width - 10}, {false, width / 2 - 6}, {true, width / 2 - 6}, {true, width / 4}};
    g_autoptr(lw_arena) arena = lw_arena_new();
    int widest = 0; /* of all lines; wrapping at more than this changes nothing */
    for (size_t i = 0; i < G_N_ELEMENTS(attempts) && graph->edges.count <= MOST_EDGES; i++) {
        lw_arrangement all =
            lw_boxes_and_links(arena, graph, MAX(attempts[i].columns, 8), lw_glyph("↺ ", "@ "));
        if (i > 0 && attempts[i].is_sideways == attempts[i - 1].is_sideways && widest <= attempts[i].columns)
            continue;
        all.is_sideways = attempts[i].is_sideways;
        all.box_gap = all.is_sideways ? POINTS_PER_CELL / 5 : POINTS_PER_CELL;
        all.rank_gap = 4 * POINTS_PER_CELL;
        LW_EACH(box, all.boxes) {
            box->size = (lw_point){size_of(box).x * POINTS_PER_CELL, size_of(box).y * POINTS_PER_CELL};
            widest = MAX(widest, box->columns);
        }
        if (!lw_arrange(arena, &all, LAYOUT_SECONDS, NULL))
            return false;
        if (draw(page, arena, &all, width))
            return true;
    }
    return false;
}
