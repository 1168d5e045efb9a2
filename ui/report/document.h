/* A document: what a report says, in no format. html.c and markdown.c each write one out. The functions that
 * add text take any bytes, and keep them as printable UTF-8, so a renderer has only its own syntax to escape.
 */
#ifndef LW_UI_REPORT_DOCUMENT_H
#define LW_UI_REPORT_DOCUMENT_H

#include "ui/views/figure.h"
#include "ui/views/page.h"

typedef struct {
    enum { LW_INLINE_TEXT, LW_INLINE_CODE, LW_INLINE_BADGE, LW_INLINE_FIGURE } kind;
    const char *text; /* on one line */
    lw_style style;
    lw_basis basis;   /* of a figure */
    const char *link; /* an anchor, or null. If the document lacks it, the text is not a link. */
} lw_inline;

typedef struct lw_document_tree lw_document_tree;

typedef struct {
    lw_document_tree *document;
    LW_VEC(lw_inline) inlines;
} lw_line;
typedef LW_VEC(lw_line *) lw_lines;

typedef enum { LW_ROW_SAME = ' ', LW_ROW_ADDED = '+', LW_ROW_REMOVED = '-', LW_ROW_GAP = '@' } lw_row_kind;

typedef struct {
    lw_row_kind kind;
    uint32_t number;   /* 0 for none */
    const char *text;  /* C, or in a gap words on what is left out */
    const char *cause; /* why it was generated; or null */
} lw_listing_row;

typedef enum {
    LW_BLOCK_SECTION,   /* `line` is its title */
    LW_BLOCK_FOLD,      /* the same, but closed until the reader opens it */
    LW_BLOCK_LABEL,     /* a heading too small for the contents */
    LW_BLOCK_PARAGRAPH, /* `line`, in `style` */
    LW_BLOCK_NOTICE,    /* the same, set apart */
    LW_BLOCK_LIST,      /* numbered `lines` */
    LW_BLOCK_VERBATIM,  /* `lines` whose columns matter */
    LW_BLOCK_LISTING,   /* `rows` of C */
    LW_BLOCK_TABLE,     /* `lines` are the cells, row by row, and the first row is the head */
    LW_BLOCK_HEADLINE,  /* `lines` are a figure and its caption, in turn */
    LW_BLOCK_PICTURE,   /* `svg`, of which `line` is the description */
    LW_BLOCK_CONTENTS,
} lw_block_kind;

typedef struct lw_block {
    lw_block_kind kind;
    lw_document_tree *document;
    lw_style style;
    bool is_indented;
    const char *anchor; /* of a section or a fold; may be null */
    lw_line *line;
    lw_lines lines;
    LW_VEC(lw_listing_row) rows;
    const char *alignments; /* of a table: 'l' or 'r' for each column */
    const char *svg;
    LW_VEC(struct lw_block *) children; /* of a section or a fold */
} lw_block;

struct lw_document_tree {
    lw_arena *arena;
    lw_block *root;      /* a section */
    GHashTable *anchors; /* those that exist */
    lw_strings lessons;  /* the ids that its text links to, in the order in which it first does */
    unsigned bases;      /* a bit for each lw_basis that one of its figures has */
};

lw_document_tree *lw_new_document_tree(lw_arena *arena);

/* Appends an empty block. */
lw_block *lw_add_block(lw_block *parent, lw_block_kind kind);
/* Anchors are made of lower-case letters, digits and hyphens. */
lw_block *lw_add_section(lw_block *parent, lw_block_kind kind, const char *anchor, const char *title);
lw_line *lw_add_paragraph(lw_block *parent, lw_style style);
lw_line *lw_add_notice(lw_block *parent, lw_style style);
void lw_add_label(lw_block *parent, const char *title);
/* `heads` has a title for each column, with | between them. */
lw_block *lw_add_table(lw_block *parent, const char *alignments, const char *heads);
/* The next cell, item or line. */
lw_line *lw_next_line(lw_block *block);
void lw_add_row(lw_block *listing, lw_listing_row row, size_t length);

/* These continue a line, and return it. In prose, " [id]" links to that lesson, and a `loopwright ...`
 * command is set as code. */
lw_line *lw_ink(lw_line *line, const char *format, ...) G_GNUC_PRINTF(2, 3);
lw_line *lw_ink_styled(lw_line *line, lw_style style, const char *text);
lw_line *lw_ink_code(lw_line *line, const char *text, const char *link);
lw_line *lw_ink_link(lw_line *line, const char *text, const char *link);
lw_line *lw_ink_badge(lw_line *line, lw_style style, const char *text);
/* The only way for a time or a speed-up into a line, so that each is marked with its basis. */
lw_line *lw_ink_figure(lw_line *line, lw_figure figure);

const char *lw_lesson_anchor(lw_arena *arena, const char *id);
void lw_refer_to_lesson(lw_document_tree *document, const char *id);
/* The anchor that a piece links to, if the document has it; else null. */
const char *lw_link_of(const lw_line *line, const lw_inline *piece);
const char *lw_line_text(const lw_line *line);

/* What a view wrote, as labels, paragraphs and verbatim blocks. */
void lw_add_page(lw_block *parent, const lw_page *page);
/* The same for a lesson, whose verbatim lines are code and whose prose has `code` in it. */
void lw_add_lesson_page(lw_block *parent, const lw_page *page);

/* One file that needs no other, no network and no script. */
void lw_render_html(const lw_document_tree *document, GString *out);
/* GitHub's dialect. It can hold no picture. */
void lw_render_markdown(const lw_document_tree *document, GString *out);

#endif
