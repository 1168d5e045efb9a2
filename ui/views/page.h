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
    LW_STYLE_STRONG, /* bold */
    LW_STYLE_ACCENT, /* one more colour, which passes no judgement */
    LW_STYLE_MARKED, /* in reverse, so it shows without colour too */
    LW_STYLE_COUNT,
} lw_style;

/* The bytes from `start` up to `end` of a paragraph's text. */
typedef struct {
    size_t start, end;
    lw_style style;
} lw_styled_span;

typedef struct {
    lw_style style;
    bool is_verbatim;             /* one line, never wrapped: code, a table's row, a compiler-style line */
    const char *text;             /* printable, with no tabs; leading spaces are its indent */
    LW_VEC(lw_styled_span) spans; /* in order and apart; the text between them has `style` */
} lw_paragraph;

typedef struct {
    lw_arena *arena;
    LW_VEC(lw_paragraph) paragraphs;
} lw_page;

/* Both take any bytes. Text with newlines makes several paragraphs. */
void lw_page_say(lw_page *page, lw_style style, const char *format, ...) G_GNUC_PRINTF(3, 4);
void lw_page_line(lw_page *page, lw_style style, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* Continues the last paragraph in a style of its own. It takes any bytes, on one line. */
void lw_page_span(lw_page *page, lw_style style, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* Adds the paragraphs of `other`, whose arena must last as long as the page's. */
void lw_page_append(lw_page *page, const lw_page *other);
/* A blank line, unless the page is empty or ends in one. */
void lw_page_gap(lw_page *page);
void lw_page_heading(lw_page *page, const char *title);

/* Lets the verbatim lines so far wrap too, for a screen on which no editor has to parse them. */
void lw_let_wrap(lw_page *page);

/* The page with each paragraph that may wrap broken into lines of `width` columns. */
lw_page lw_wrap_page(lw_arena *arena, const lw_page *page, int width);
/* The columns that a page printed there should keep within. */
int lw_stream_width(FILE *stream);
void lw_page_add_wrapped(lw_page *page, const lw_paragraph *paragraph, int width);
/* In colour if the stream is a terminal and NO_COLOR is not set. */
void lw_print_page(FILE *stream, const lw_page *page);

/* A paragraph's whole text, cut where its style changes. */
typedef struct {
    lw_style style;
    const char *text;
} lw_styled_text;
typedef LW_VEC(lw_styled_text) lw_styled_texts;
lw_styled_texts lw_paragraph_pieces(lw_arena *arena, const lw_paragraph *paragraph);

lw_style lw_verdict_style(lw_verdict verdict);
bool lw_colour_is_wanted(void);
/* Whether the user's locale can show more than ASCII. Ask before drawing with boxes, blocks or arrows. */
bool lw_unicode_is_wanted(void);
/* The first if it can, and otherwise the second. */
const char *lw_glyph(const char *unicode, const char *ascii);

#endif
