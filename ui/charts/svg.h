/* Writing a figure as one <svg> element. It has no ids, scripts or style sheets, and has its own white
 * ground, so it looks the same in a file of its own and within any page. */
#ifndef LW_UI_CHARTS_SVG_H
#define LW_UI_CHARTS_SVG_H

#include "ui/views/page.h"

/* In pixels. Labels are set in a fixed-width font, so that their widths are known. */
static const double lw_svg_column = 7.25, lw_svg_row = 16;
static const char lw_svg_grid[] = "#d9dee4";

typedef struct {
    double x, y;
} lw_point;

typedef struct {
    lw_arena *arena;
    GString *body;
} lw_svg;

typedef enum { LW_FROM_POINT, LW_ABOUT_POINT, LW_UP_TO_POINT } lw_alignment;

lw_svg lw_start_svg(lw_arena *arena);
/* Markup of our own. Any other text must go through lw_svg_escaped. */
void lw_svg_add(lw_svg *svg, const char *format, ...) G_GNUC_PRINTF(2, 3);
const char *lw_svg_escaped(lw_arena *arena, const char *bytes);
/* A label of any bytes, whose middle is at the height of `at`. */
void lw_svg_label(lw_svg *svg, lw_point at, lw_alignment alignment, lw_style style, const char *bytes);
void lw_svg_line(lw_svg *svg, lw_point from, lw_point to, const char *colour);
/* Puts the title above what was drawn, which took up `size`, and the notes below it. */
const char *lw_finish_svg(lw_svg *svg, lw_point size, const char *title, const lw_strings *notes);

/* A style's colour for text and lines, and its pale one for areas. */
const char *lw_ink_of(lw_style style);
const char *lw_wash_of(lw_style style);

#endif
