#include "ui/charts/scaling.h"

#include "advisors/movement.h"
#include "advisors/wording.h"
#include "ui/charts/canvas.h"
#include "ui/charts/svg.h"

#include <math.h>

enum { DRAWN_DOUBLINGS = 3, MOST_LOOPS = 12, WIDEST_BOX = 30, TABLE_COLUMNS = 58, WIDEST_BAR = 20 };
enum { PLOT_LEFT = 52, PLOT_TOP = 22, PLOT_WIDTH = 600, PLOT_HEIGHT = 300 };

static const char title[] = "Predicted scaling of the ported loops";

static const char *site_of(lw_arena *arena, const lw_shared_loop *loop)
{
    return lw_without_folders(lw_site_text(arena, loop->loop->stmt->origin.range));
}

/* ---- The decomposition ---- */

static void draw_boxes(lw_page *page, const lw_shared_loop *loop, const int grid[LW_MAX_AXES], int width)
{
    int parts[LW_MAX_AXES] = {1, 1, 1};
    lw_strings sides = {0}, cuts = {0};
    for (size_t k = 0; k < loop->axes.count; k++) {
        parts[k] = lw_parts_along(loop, grid, k);
        LW_PUSH(page->arena, sides,
                lw_format(page->arena, "%.0f", ceil(loop->axes.items[k].extent / parts[k])));
        if (parts[k] > 1)
            LW_PUSH(page->arena, cuts,
                    lw_format(page->arena, "%s in %d (%s)", loop->axes.items[k].index, parts[k],
                              (const char *[]){"down", "across", "in depth"}[k]));
    }
    lw_page_say(page, LW_STYLE_PLAIN, "On %d GPUs, %s cuts %s. A rank's box has up to %s iterations.",
                1 << DRAWN_DOUBLINGS, site_of(page->arena, loop), lw_join(page->arena, &cuts, ", "),
                lw_join(page->arena, &sides, " x "));
    int box = CLAMP((width - 3) / parts[1], 2, WIDEST_BOX), right = 2 + box * parts[1], bottom = 2 * parts[0];
    lw_canvas *canvas = lw_new_canvas(page->arena, width, bottom + 1);
    for (int y = 0; y <= bottom; y += 2) {
        bool has_halo = y > 0 && y < bottom && loop->axes.items[0].layers > 0;
        lw_canvas_line(canvas, (lw_cell){2, y}, (lw_cell){right, y},
                       has_halo ? LW_STYLE_CAUTION : LW_STYLE_FAINT);
    }
    for (int x = 2; x <= right; x += box) {
        bool has_halo = x > 2 && x < right && loop->axes.items[1].layers > 0;
        lw_canvas_line(canvas, (lw_cell){x, 0}, (lw_cell){x, bottom},
                       has_halo ? LW_STYLE_CAUTION : LW_STYLE_FAINT);
    }
    for (int k = 0; k < parts[0] * parts[1]; k++) {
        const char *name =
            parts[2] > 1 ? lw_format(page->arena, "ranks %d to %d", k * parts[2], (k + 1) * parts[2] - 1)
                         : lw_format(page->arena, "rank %d", k);
        lw_canvas_text(canvas, (lw_cell){4 + k % parts[1] * box, 1 + k / parts[1] * 2}, LW_STYLE_PLAIN,
                       lw_fitted(page->arena, name, MAX(box - 3, 1)));
    }
    lw_page_canvas(page, canvas);
}

static const char *needs_of(lw_arena *arena, const lw_shared_loop *loop)
{
    lw_strings needs = {0}, near = {0}, layers = {0};
    LW_EACH(halo, loop->halos)
        if (halo->reading == LW_READS_NEARBY)
            LW_PUSH(arena, near, halo->array->name);
        else
            LW_PUSH(arena, needs,
                    lw_format(arena, halo->reading == LW_READS_ALL ? "all of %s" : "at most all of %s",
                              halo->array->name));
    LW_EACH(axis, loop->axes)
        if (axis->layers > 0)
            LW_PUSH(arena, layers, lw_format(arena, "%.2g in %s", axis->layers, axis->index));
    if (near.count)
        LW_PUSH(arena, needs,
                lw_format(arena, "the halo of %s (layers on both sides together: %s)",
                          lw_join(arena, &near, ", "), lw_join(arena, &layers, ", ")));
    if (loop->combines)
        LW_PUSH(arena, needs, "the others' parts of a reduction");
    return needs.count ? lw_join(arena, &needs, ", and ") : "nothing";
}

static void draw_decomposition(lw_page *page, const lw_scaling *scaling, int width)
{
    lw_page_heading(page, "How the ranks share the loops");
    if (!scaling->loops.count)
        lw_page_say(page, LW_STYLE_PLAIN, "No loop of this program would be ported for several GPUs.");
    LW_EACH(loop, scaling->loops)
        if (loop->axes.count) {
            draw_boxes(page, loop, scaling->steps[DRAWN_DOUBLINGS].grid, width);
            break;
        }
    for (size_t k = 0; k < MIN(scaling->loops.count, MOST_LOOPS); k++) {
        const lw_shared_loop *loop = &scaling->loops.items[k];
        if (loop->why_whole)
            lw_page_say(page, LW_STYLE_CAUTION, "%s: Every rank runs the whole loop, because %s.",
                        site_of(page->arena, loop), loop->why_whole);
        else
            lw_page_say(page, LW_STYLE_PLAIN, "%s: A rank is sent %s.", site_of(page->arena, loop),
                        needs_of(page->arena, loop));
    }
    if (scaling->loops.count > MOST_LOOPS)
        lw_page_say(page, LW_STYLE_FAINT, "%zu shorter loops are not listed.",
                    scaling->loops.count - MOST_LOOPS);
}

/* ---- The prediction ---- */

static double speedup_at(const lw_scaling *scaling, int step, bool is_weak)
{
    const lw_scaling_step *at = &scaling->steps[step];
    return scaling->steps[0].strong_seconds / (is_weak ? at->weak_seconds / at->gpus : at->strong_seconds);
}

static const char *grid_text(lw_arena *arena, const int grid[LW_MAX_AXES])
{
    lw_strings parts = {0};
    for (int k = 0; k < LW_MAX_AXES && (k == 0 || grid[k] > 1); k++)
        LW_PUSH(arena, parts, lw_format(arena, "%d", grid[k]));
    return lw_join(arena, &parts, "x");
}

static lw_strings notes_on(lw_arena *arena, const lw_scaling *scaling)
{
    const lw_machine *machine = scaling->machine;
    lw_strings notes = {0};
    LW_PUSH(
        arena, notes,
        lw_format(arena,
                  "This is a prediction, and none of it was measured. It is for one %s a rank, and a network "
                  "that carries %s a second after a wait of %s.",
                  machine->name, lw_bytes_text(arena, machine->network_bandwidth),
                  lw_seconds_text(arena, machine->network_seconds)));
    LW_PUSH(
        arena, notes,
        "Strong scaling keeps the problem, and cuts it as the best LW_RANK_GRID would. Weak scaling gives "
        "each GPU a slab as large as the whole problem. [halos]");
    LW_PUSH(arena, notes,
            lw_format(arena, "Every rank also starts its GPU, and runs the host code, which takes about %s.",
                      lw_seconds_text(arena, scaling->host_seconds)));
    if (scaling->basis == LW_SIZE_ASSUMED)
        LW_PUSH(arena, notes, "Some sizes are assumed; `loopwright profile` measures them.");
    return notes;
}

static void draw_prediction(lw_page *page, const lw_scaling *scaling, int width)
{
    lw_arena *arena = page->arena;
    if (!scaling->loops.count)
        return;
    lw_page_heading(page, title);
    lw_page_line(page, LW_STYLE_FAINT, "%5s %-9s %9s %9s %9s %10s", "GPUs", "grid", "weak", "strong",
                 "speed-up", "efficiency");
    for (int k = 0; k <= LW_MOST_DOUBLINGS; k++) {
        const lw_scaling_step *step = &scaling->steps[k];
        double speedup = speedup_at(scaling, k, false), efficiency = fmin(speedup / step->gpus, 1);
        lw_page_line(
            page, LW_STYLE_PLAIN, "%5d %-9s %9s %9s %9s %10s ", step->gpus, grid_text(arena, step->grid),
            lw_format(arena, "~%s", lw_seconds_text(arena, step->weak_seconds)),
            lw_format(arena, "~%s", lw_seconds_text(arena, step->strong_seconds)),
            lw_format(arena, "~%.*fx", speedup < 10, speedup), lw_format(arena, "~%.0f%%", 100 * efficiency));
        if (width > TABLE_COLUMNS)
            lw_page_span(page, efficiency >= 0.5 ? LW_STYLE_GOOD : LW_STYLE_CAUTION, "%s",
                         lw_bar(arena, efficiency, MIN(width - TABLE_COLUMNS, WIDEST_BAR)));
    }
    lw_page_gap(page);
    lw_strings notes = notes_on(arena, scaling);
    LW_EACH(note, notes)
        lw_page_say(page, note == notes.items ? LW_STYLE_PLAIN : LW_STYLE_FAINT, "%s", *note);
}

void lw_draw_scaling(lw_page *page, const lw_scaling *scaling, int width)
{
    draw_decomposition(page, scaling, width);
    draw_prediction(page, scaling, width);
}

/* ---- As SVG ---- */

/* A slow-down is drawn on the axis. */
static lw_point pixel_of(int doublings, double speedup)
{
    return (lw_point){PLOT_LEFT + PLOT_WIDTH * (double)doublings / LW_MOST_DOUBLINGS,
                      PLOT_TOP + PLOT_HEIGHT * (1 - fmax(log2(speedup), 0) / LW_MOST_DOUBLINGS)};
}

static void add_curve(lw_svg *svg, const lw_scaling *scaling, bool is_weak)
{
    lw_style style = is_weak ? LW_STYLE_GOOD : LW_STYLE_ACCENT;
    for (int k = 0; k <= LW_MOST_DOUBLINGS; k++) {
        lw_point at = pixel_of(k, speedup_at(scaling, k, is_weak));
        if (k > 0)
            lw_svg_line(svg, pixel_of(k - 1, speedup_at(scaling, k - 1, is_weak)), at, lw_ink_of(style));
        lw_svg_add(svg, "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"4\" fill=\"none\" stroke=\"%s\"/>", at.x, at.y,
                   lw_ink_of(style));
    }
    lw_svg_label(svg, (lw_point){PLOT_LEFT + 10, PLOT_TOP + (is_weak ? 15 : 45)}, LW_FROM_POINT, style,
                 is_weak ? "weak, predicted" : "strong, predicted");
}

const char *lw_scaling_svg(lw_arena *arena, const lw_scaling *scaling)
{
    enum { RIGHT = PLOT_LEFT + PLOT_WIDTH, BOTTOM = PLOT_TOP + PLOT_HEIGHT };
    if (!scaling->loops.count)
        return NULL;
    lw_svg svg = lw_start_svg(arena);
    for (int k = 0; k <= LW_MOST_DOUBLINGS; k++) {
        lw_point ideal = pixel_of(k, 1 << k);
        const char *number = lw_format(arena, "%d", 1 << k);
        lw_svg_line(&svg, (lw_point){PLOT_LEFT, ideal.y}, (lw_point){RIGHT, ideal.y}, lw_svg_grid);
        lw_svg_label(&svg, (lw_point){PLOT_LEFT - 10, ideal.y}, LW_UP_TO_POINT, LW_STYLE_FAINT, number);
        lw_svg_label(&svg, (lw_point){ideal.x, BOTTOM + 14}, LW_ABOUT_POINT, LW_STYLE_FAINT, number);
    }
    lw_svg_line(&svg, (lw_point){PLOT_LEFT, BOTTOM}, (lw_point){RIGHT, PLOT_TOP}, lw_svg_grid);
    lw_svg_label(&svg, (lw_point){0, 3}, LW_FROM_POINT, LW_STYLE_FAINT, "work a second, beside one GPU's");
    lw_svg_label(&svg, (lw_point){PLOT_LEFT + PLOT_WIDTH / 2.0, BOTTOM + 30}, LW_ABOUT_POINT, LW_STYLE_FAINT,
                 "GPUs");
    add_curve(&svg, scaling, true);
    add_curve(&svg, scaling, false);
    lw_strings notes = notes_on(arena, scaling);
    return lw_finish_svg(&svg, (lw_point){RIGHT + 24, BOTTOM + 40}, title, &notes);
}
