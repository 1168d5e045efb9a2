/* Drawing with characters: a grid of cells that becomes lines of a page. Where the locale has only ASCII, so
 * has the drawing. */
#ifndef LW_UI_CHARTS_CANVAS_H
#define LW_UI_CHARTS_CANVAS_H

#include "ui/views/page.h"

/* Any bytes as one printable line of at most `width` columns. What is cut is its end, or else its start. */
const char *lw_fitted(lw_arena *arena, const char *bytes, int width);
const char *lw_fitted_end(lw_arena *arena, const char *bytes, int width);
/* lw_fitted, and then spaces up to `width`. */
const char *lw_padded(lw_arena *arena, const char *bytes, int width);
/* "heat.c:20" for "src/heat.c:20". */
const char *lw_without_folders(const char *site);
/* Exactly `width` columns, of which `share` are filled. Any share above 0 shows. */
const char *lw_bar(lw_arena *arena, double share, int width);

typedef struct lw_canvas lw_canvas;
typedef struct {
    int x, y;
} lw_cell;

/* Whatever falls outside a canvas is left out. */
lw_canvas *lw_new_canvas(lw_arena *arena, int width, int height);
/* `text` is printable, and on one line. */
void lw_canvas_text(lw_canvas *canvas, lw_cell at, lw_style style, const char *text);
/* Along a row or a column. Lines join where one of them ends, and elsewhere pass over each other. */
void lw_canvas_line(lw_canvas *canvas, lw_cell from, lw_cell to, lw_style style);
/* Whether the cells from `at` onwards lie within the canvas and hold nothing. */
bool lw_canvas_is_blank(const lw_canvas *canvas, lw_cell at, int width);
void lw_page_canvas(lw_page *page, const lw_canvas *canvas);

#endif
