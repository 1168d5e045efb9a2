#include "ui/report/document.h"

#include "advisors/lessons/lessons.h"
#include "ui/text.h"

#include <string.h>

/* ---- Blocks ---- */

static lw_line *new_line(lw_document_tree *document)
{
    lw_line *line = LW_NEW(document->arena, lw_line);
    line->document = document;
    return line;
}

static lw_block *new_block(lw_document_tree *document, lw_block_kind kind)
{
    lw_block *block = LW_NEW(document->arena, lw_block);
    *block = (lw_block){.kind = kind, .document = document, .line = new_line(document)};
    return block;
}

lw_document_tree *lw_new_document_tree(lw_arena *arena)
{
    lw_document_tree *document = LW_NEW(arena, lw_document_tree);
    *document = (lw_document_tree){.arena = arena, .anchors = lw_string_map(arena)};
    document->root = new_block(document, LW_BLOCK_SECTION);
    return document;
}

lw_block *lw_add_block(lw_block *parent, lw_block_kind kind)
{
    lw_block *block = new_block(parent->document, kind);
    LW_PUSH(parent->document->arena, parent->children, block);
    return block;
}

lw_block *lw_add_section(lw_block *parent, lw_block_kind kind, const char *anchor, const char *title)
{
    lw_block *section = lw_add_block(parent, kind);
    section->anchor = anchor;
    if (anchor)
        g_hash_table_add(parent->document->anchors, (char *)anchor);
    lw_ink_styled(section->line, LW_STYLE_PLAIN, title);
    return section;
}

static lw_line *add_styled(lw_block *parent, lw_block_kind kind, lw_style style)
{
    lw_block *block = lw_add_block(parent, kind);
    block->style = style;
    return block->line;
}

lw_line *lw_add_paragraph(lw_block *parent, lw_style style)
{
    return add_styled(parent, LW_BLOCK_PARAGRAPH, style);
}

lw_line *lw_add_notice(lw_block *parent, lw_style style)
{
    return add_styled(parent, LW_BLOCK_NOTICE, style);
}

void lw_add_label(lw_block *parent, const char *title)
{
    lw_ink_styled(lw_add_block(parent, LW_BLOCK_LABEL)->line, LW_STYLE_PLAIN, title);
}

lw_block *lw_add_table(lw_block *parent, const char *alignments, const char *heads)
{
    lw_block *table = lw_add_block(parent, LW_BLOCK_TABLE);
    table->alignments = alignments;
    g_auto(GStrv) titles = g_strsplit(heads, "|", -1);
    for (char **title = titles; *title; title++)
        lw_ink_styled(lw_next_line(table), LW_STYLE_PLAIN, *title);
    return table;
}

lw_line *lw_next_line(lw_block *block)
{
    lw_line *line = new_line(block->document);
    LW_PUSH(block->document->arena, block->lines, line);
    return line;
}

static const char *on_one_line(lw_arena *arena, const char *bytes)
{
    g_autoptr(GString) text = g_string_new(bytes);
    g_string_replace(text, "\n", "^J", 0);
    g_string_replace(text, "\t", "^I", 0);
    return lw_printable(arena, text->str, -1);
}

void lw_add_row(lw_block *listing, lw_listing_row row, size_t length)
{
    lw_arena *arena = listing->document->arena;
    row.text = lw_printable_line(arena, row.text, (gssize)length);
    row.cause = row.cause ? on_one_line(arena, row.cause) : NULL;
    LW_PUSH(arena, listing->rows, row);
}

/* ---- Lines ---- */

static lw_line *put(lw_line *line, lw_inline piece)
{
    piece.text = on_one_line(line->document->arena, piece.text);
    if (*piece.text)
        LW_PUSH(line->document->arena, line->inlines, piece);
    return line;
}

lw_line *lw_ink_styled(lw_line *line, lw_style style, const char *text)
{
    return put(line, (lw_inline){.text = text, .style = style});
}

lw_line *lw_ink_code(lw_line *line, const char *text, const char *link)
{
    return put(line, (lw_inline){LW_INLINE_CODE, text, .link = link});
}

lw_line *lw_ink_link(lw_line *line, const char *text, const char *link)
{
    return put(line, (lw_inline){.text = text, .link = link});
}

lw_line *lw_ink_badge(lw_line *line, lw_style style, const char *text)
{
    return put(line, (lw_inline){LW_INLINE_BADGE, text, .style = style});
}

lw_line *lw_ink_figure(lw_line *line, lw_figure figure)
{
    lw_arena *arena = line->document->arena;
    const char *mark = figure.basis == LW_BASIS_OTHER_PORT ? "†" : "";
    line->document->bases |= 1u << figure.basis;
    return put(line,
               (lw_inline){LW_INLINE_FIGURE, lw_format(arena, "%s%s", lw_figure_text(arena, figure), mark),
                           .basis = figure.basis});
}

const char *lw_lesson_anchor(lw_arena *arena, const char *id)
{
    return lw_format(arena, "lesson-%s", id);
}

void lw_refer_to_lesson(lw_document_tree *document, const char *id)
{
    LW_EACH(known, document->lessons)
        if (g_str_equal(*known, id))
            return;
    LW_PUSH(document->arena, document->lessons, id);
}

static void put_lesson_link(lw_line *line, const char *id)
{
    lw_arena *arena = line->document->arena;
    const lw_lesson *lesson = lw_find_lesson(arena, id, NULL);
    if (lesson)
        lw_refer_to_lesson(line->document, lesson->id);
    put(line, (lw_inline){.text = lw_format(arena, "[%s]", id),
                          .style = lesson ? LW_STYLE_FAINT : LW_STYLE_PLAIN,
                          .link = lesson ? lw_lesson_anchor(arena, lesson->id) : NULL});
}

/* The length of the code between backticks that starts at `at`, or 0. Outside lessons a backtick may be the
 * user's, and so only our own commands count. */
static size_t code_length(const char *at, bool is_lesson)
{
    bool opens =
        is_lesson ? *at == '`' : g_str_has_prefix(at, "`loopwright ") || g_str_has_prefix(at, "`make ");
    const char *end = opens ? strchr(at + 1, '`') : NULL;
    return end ? (size_t)(end - at - 1) : 0;
}

static size_t id_length(const char *start, const char *at)
{
    bool opens = *at == '[' && (at == start || at[-1] == ' ');
    size_t length = opens ? strspn(at + 1, "abcdefghijklmnopqrstuvwxyz0123456789-") : 0;
    return length && at[length + 1] == ']' ? length : 0;
}

static void put_prose(lw_line *line, lw_style style, const char *text, bool is_lesson)
{
    const char *plain = text;
    for (const char *at = text; *at; at++) {
        size_t code = code_length(at, is_lesson), length = code ? code : id_length(text, at);
        if (!length)
            continue;
        g_autofree char *before = g_strndup(plain, at - plain);
        g_autofree char *inside = g_strndup(at + 1, length);
        lw_ink_styled(line, style, before);
        if (code)
            lw_ink_code(line, inside, NULL);
        else
            put_lesson_link(line, inside);
        at += length + 1;
        plain = at + 1;
    }
    lw_ink_styled(line, style, plain);
}

lw_line *lw_ink(lw_line *line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    put_prose(line, LW_STYLE_PLAIN, text, false);
    return line;
}

const char *lw_link_of(const lw_line *line, const lw_inline *piece)
{
    return piece->link && g_hash_table_contains(line->document->anchors, piece->link) ? piece->link : NULL;
}

const char *lw_line_text(const lw_line *line)
{
    lw_strings parts = {0};
    LW_EACH(piece, line->inlines)
        LW_PUSH(line->document->arena, parts, piece->text);
    return lw_join(line->document->arena, &parts, "");
}

/* ---- Pages ---- */

static size_t indent_of(const lw_paragraph *paragraph)
{
    return strspn(paragraph->text, " ");
}

static bool is_blank(const lw_paragraph *paragraph)
{
    return !paragraph->text[indent_of(paragraph)];
}

/* The paragraph's pieces, less its first `skipped` bytes. */
static lw_styled_texts pieces_after(lw_arena *arena, const lw_paragraph *paragraph, size_t skipped)
{
    lw_styled_texts pieces = lw_paragraph_pieces(arena, paragraph);
    LW_EACH(piece, pieces) {
        size_t cut = MIN(skipped, strlen(piece->text));
        piece->text += cut;
        skipped -= cut;
    }
    return pieces;
}

static void add_prose(lw_block *parent, const lw_paragraph *paragraph, bool is_lesson)
{
    bool is_label = paragraph->style == LW_STYLE_HEADING;
    lw_block *block = lw_add_block(parent, is_label ? LW_BLOCK_LABEL : LW_BLOCK_PARAGRAPH);
    block->is_indented = indent_of(paragraph) > 2;
    lw_styled_texts pieces = pieces_after(parent->document->arena, paragraph, indent_of(paragraph));
    LW_EACH(piece, pieces)
        if (piece->style == LW_STYLE_CODE)
            lw_ink_code(block->line, piece->text, NULL);
        else
            put_prose(block->line, is_label ? LW_STYLE_PLAIN : piece->style, piece->text, is_lesson);
}

/* Adds the verbatim lines from `first` on as one block, and returns the paragraph after the last of them. */
static const lw_paragraph *add_verbatim(lw_block *parent, const lw_paragraph *first,
                                        const lw_paragraph *limit, bool is_code)
{
    const lw_paragraph *end = first;
    size_t indent = SIZE_MAX;
    for (const lw_paragraph *each = first; each < limit && (each->is_verbatim || is_blank(each)); each++)
        if (!is_blank(each)) {
            indent = MIN(indent, indent_of(each));
            end = each + 1;
        }
    lw_block *block = lw_add_block(parent, is_code ? LW_BLOCK_LISTING : LW_BLOCK_VERBATIM);
    for (const lw_paragraph *each = first; each < end; each++) {
        if (is_code) {
            const char *text = each->text + MIN(indent, indent_of(each));
            lw_add_row(block, (lw_listing_row){LW_ROW_SAME, .text = text}, strlen(text));
            continue;
        }
        lw_line *line = lw_next_line(block);
        lw_styled_texts pieces = pieces_after(parent->document->arena, each, indent);
        LW_EACH(piece, pieces)
            lw_ink_styled(line, piece->style, piece->text);
    }
    return end;
}

static void add_page(lw_block *parent, const lw_page *page, bool is_lesson)
{
    if (!page->paragraphs.count)
        return;
    const lw_paragraph *limit = page->paragraphs.items + page->paragraphs.count;
    for (const lw_paragraph *each = page->paragraphs.items; each < limit;)
        if (is_blank(each))
            each++;
        else if (each->is_verbatim)
            each = add_verbatim(parent, each, limit, is_lesson);
        else
            add_prose(parent, each++, is_lesson);
}

void lw_add_page(lw_block *parent, const lw_page *page)
{
    add_page(parent, page, false);
}

void lw_add_lesson_page(lw_block *parent, const lw_page *page)
{
    add_page(parent, page, true);
}
