/* A page: styled paragraphs that a view writes once, and that the command line and the screen each lay out.
 */
#ifndef LW_UI_VIEWS_PAGE_H
#define LW_UI_VIEWS_PAGE_H

#include "analyses/loops/loops.h"

#include <stdio.h>

typedef enum {
    LW_STYLE_PLAIN,
    LW_STYLE_HEADING,
    LW_STYLE_FAINT,
    LW_STYLE_GOOD,
    LW_STYLE_CAUTION,
    LW_STYLE_BAD,
    LW_STYLE_DOUBT,
    LW_STYLE_CODE,
} lw_style;

typedef struct {
    lw_style style;
    bool is_verbatim; /* one line, never wrapped: code, a table's row, a compiler-style line */
    const char *text; /* printable, with no tabs; leading spaces are its indent */
} lw_paragraph;

typedef struct {
    lw_arena *arena;
    LW_VEC(lw_paragraph) paragraphs;
} lw_page;

/* Both take any bytes. Text with newlines makes several paragraphs. */
void lw_page_say(lw_page *page, lw_style style, const char *format, ...) G_GNUC_PRINTF(3, 4);
void lw_page_line(lw_page *page, lw_style style, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* A blank line, unless the page is empty or ends in one. */
void lw_page_gap(lw_page *page);
void lw_page_heading(lw_page *page, const char *title);

/* Lets the verbatim lines so far wrap too, for a screen on which no editor has to parse them. */
void lw_let_wrap(lw_page *page);

/* The page with each paragraph that may wrap broken into lines of `width` columns. */
lw_page lw_wrap_page(lw_arena *arena, const lw_page *page, int width);
/* In colour if the stream is a terminal and NO_COLOR is not set. */
void lw_print_page(FILE *stream, const lw_page *page);

lw_style lw_verdict_style(lw_verdict verdict);
bool lw_colour_is_wanted(void);

#endif
