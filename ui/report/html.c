/* A document as HTML. The style sheet is report.css, which the build embeds. */
#include "ui/report/document.h"
#include "ui/screen/highlight.h"

#include <gio/gio.h>
#include <string.h>

static const char *class_of(lw_style style)
{
    static const char *const classes[LW_STYLE_COUNT] = {
        [LW_STYLE_HEADING] = "strong",  [LW_STYLE_FAINT] = "faint",   [LW_STYLE_GOOD] = "good",
        [LW_STYLE_CAUTION] = "caution", [LW_STYLE_BAD] = "bad",       [LW_STYLE_DOUBT] = "doubt",
        [LW_STYLE_CODE] = "code",       [LW_STYLE_STRONG] = "strong", [LW_STYLE_ACCENT] = "accent",
        [LW_STYLE_MARKED] = "marked",
    };
    return classes[style] ? classes[style] : "plain";
}

static void put_text(GString *out, const char *text, gssize length)
{
    g_autofree char *escaped = g_markup_escape_text(text, length);
    g_string_append(out, escaped);
}

static void put_styled(GString *out, lw_style style, const char *text, gssize length)
{
    if (style != LW_STYLE_PLAIN)
        g_string_append_printf(out, "<span class=\"%s\">", class_of(style));
    put_text(out, text, length);
    if (style != LW_STYLE_PLAIN)
        g_string_append(out, "</span>");
}

static void put_inline(GString *out, const lw_inline *piece)
{
    static const char *const bases[] = {"estimated", "estimated", "other-port", "measured"};
    if (piece->kind == LW_INLINE_TEXT) {
        put_styled(out, piece->style, piece->text, -1);
        return;
    }
    if (piece->kind == LW_INLINE_CODE)
        g_string_append(out, "<code>");
    else if (piece->kind == LW_INLINE_BADGE)
        g_string_append_printf(out, "<span class=\"badge %s\">", class_of(piece->style));
    else
        g_string_append_printf(out, "<span class=\"figure %s\" title=\"%s\">", bases[piece->basis],
                               lw_basis_name(piece->basis));
    put_text(out, piece->text, -1);
    g_string_append(out, piece->kind == LW_INLINE_CODE ? "</code>" : "</span>");
}

static void put_line(GString *out, const lw_line *line)
{
    LW_EACH(piece, line->inlines) {
        const char *link = lw_link_of(line, piece);
        if (link)
            g_string_append_printf(out, "<a href=\"#%s\">", link);
        put_inline(out, piece);
        if (link)
            g_string_append(out, "</a>");
    }
}

static void put_element(GString *out, const char *tag, const char *attributes, const lw_line *line)
{
    g_string_append_printf(out, "<%s%s>", tag, attributes);
    put_line(out, line);
    g_string_append_printf(out, "</%s>\n", tag);
}

/* ---- Listings ---- */

static void put_row(GString *out, const lw_listing_row *row, const uint8_t *styles)
{
    static const char *const classes[] = {
        [LW_ROW_SAME] = "", [LW_ROW_ADDED] = " added", [LW_ROW_REMOVED] = " removed", [LW_ROW_GAP] = " gap"};
    g_string_append_printf(out, "<span class=\"row%s\"", classes[row->kind]);
    if (row->number)
        g_string_append_printf(out, " data-line=\"%u\"", row->number);
    if (row->cause) {
        g_string_append(out, " title=\"");
        put_text(out, row->cause, -1);
        g_string_append_c(out, '"');
    }
    g_string_append_c(out, '>');
    for (size_t start = 0, end = 0; row->text[start]; start = end) {
        while (row->text[end] && (!styles || styles[end] == styles[start]))
            end++;
        put_styled(out, styles ? styles[start] : LW_STYLE_PLAIN, row->text + start, (gssize)(end - start));
    }
    g_string_append(out, "\n</span>");
}

/* The rows between two gaps are highlighted as one text, since a comment may span them. */
static void put_rows(GString *out, lw_arena *arena, const lw_listing_row *first, const lw_listing_row *end)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (const lw_listing_row *row = first; row < end; row++)
        g_string_append_printf(text, "%s\n", row->text);
    const uint8_t *styles = lw_highlight(arena, text->str, text->len);
    for (const lw_listing_row *row = first; row < end; row++) {
        put_row(out, row, styles);
        styles += strlen(row->text) + 1;
    }
}

static void put_listing(GString *out, const lw_block *listing)
{
    bool has_margin = false;
    LW_EACH(row, listing->rows)
        has_margin |= row->number || row->kind != LW_ROW_SAME;
    g_string_append_printf(out, "<pre class=\"listing%s\" tabindex=\"0\"><code>",
                           has_margin ? " numbered" : "");
    const lw_listing_row *first = listing->rows.items;
    LW_EACH(row, listing->rows)
        if (row->kind == LW_ROW_GAP) {
            put_rows(out, listing->document->arena, first, row);
            put_row(out, row, NULL);
            first = row + 1;
        }
    if (first)
        put_rows(out, listing->document->arena, first, listing->rows.items + listing->rows.count);
    g_string_append(out, "</code></pre>\n");
}

/* ---- Blocks ---- */

static void put_table(GString *out, const lw_block *table)
{
    size_t columns = strlen(table->alignments);
    g_string_append(out, "<div class=\"scroll\"><table>\n<thead>");
    for (size_t i = 0; i < table->lines.count; i++) {
        if (i % columns == 0)
            g_string_append(out, i == columns ? "</thead><tbody><tr>" : "<tr>");
        put_element(out, i < columns ? "th" : "td",
                    table->alignments[i % columns] == 'r' ? " class=\"right\"" : "", table->lines.items[i]);
        if (i % columns == columns - 1)
            g_string_append(out, "</tr>");
    }
    g_string_append_printf(out, "</%s></table></div>\n", table->lines.count > columns ? "tbody" : "thead");
}

static void put_headline(GString *out, const lw_block *headline)
{
    g_string_append(out, "<div class=\"headline\">\n");
    for (size_t i = 0; i + 1 < headline->lines.count; i += 2) {
        g_string_append(out, "<div>");
        put_element(out, "b", "", headline->lines.items[i]);
        put_element(out, "small", "", headline->lines.items[i + 1]);
        g_string_append(out, "</div>\n");
    }
    g_string_append(out, "</div>\n");
}

static void put_contents(GString *out, const lw_block *section, int levels)
{
    bool is_open = false;
    LW_EACH(child, section->children) {
        if ((*child)->kind != LW_BLOCK_SECTION || !(*child)->anchor)
            continue;
        g_string_append_printf(out, "%s<li><a href=\"#%s\">", is_open ? "" : "<ul>", (*child)->anchor);
        is_open = true;
        put_text(out, lw_line_text((*child)->line), -1);
        g_string_append(out, "</a>");
        if (levels > 1)
            put_contents(out, *child, levels - 1);
        g_string_append(out, "</li>\n");
    }
    if (is_open)
        g_string_append(out, "</ul>");
}

static void put_block(GString *out, const lw_block *block, int depth);

static void put_section(GString *out, const lw_block *section, int depth)
{
    lw_arena *arena = section->document->arena;
    bool is_fold = section->kind == LW_BLOCK_FOLD;
    const char *tag = is_fold ? "details" : depth == 1 ? "main" : "section";
    /* A browser opens a fold only to reach a target that is inside it. */
    const char *id = section->anchor ? lw_format(arena, " id=\"%s\"", section->anchor) : "";
    g_string_append_printf(out, "<%s%s>\n", tag, is_fold ? "" : id);
    put_element(out, is_fold ? "summary" : lw_format(arena, "h%d", depth), "", section->line);
    if (is_fold)
        g_string_append_printf(out, "<div%s>\n", id);
    LW_EACH(child, section->children)
        put_block(out, *child, depth + !is_fold);
    g_string_append_printf(out, "%s</%s>\n", is_fold ? "</div>" : "", tag);
}

static void put_lines(GString *out, const lw_block *block)
{
    bool is_list = block->kind == LW_BLOCK_LIST;
    g_string_append(out, is_list ? "<ol>\n" : "<pre tabindex=\"0\"><code>");
    LW_EACH(line, block->lines) {
        g_string_append(out, is_list ? "<li>" : "");
        put_line(out, *line);
        g_string_append(out, is_list ? "</li>\n" : "\n");
    }
    g_string_append(out, is_list ? "</ol>\n" : "</code></pre>\n");
}

static void put_block(GString *out, const lw_block *block, int depth)
{
    lw_arena *arena = block->document->arena;
    switch (block->kind) {
    case LW_BLOCK_SECTION:
    case LW_BLOCK_FOLD:
        put_section(out, block, depth);
        break;
    case LW_BLOCK_LABEL:
        put_element(out, lw_format(arena, "h%d", depth), " class=\"label\"", block->line);
        break;
    case LW_BLOCK_PARAGRAPH:
    case LW_BLOCK_NOTICE:
        put_element(out, "p",
                    lw_format(arena, " class=\"%s%s%s\"", block->kind == LW_BLOCK_NOTICE ? "notice " : "",
                              block->is_indented ? "indented " : "", class_of(block->style)),
                    block->line);
        break;
    case LW_BLOCK_LIST:
    case LW_BLOCK_VERBATIM:
        put_lines(out, block);
        break;
    case LW_BLOCK_LISTING:
        put_listing(out, block);
        break;
    case LW_BLOCK_TABLE:
        put_table(out, block);
        break;
    case LW_BLOCK_HEADLINE:
        put_headline(out, block);
        break;
    case LW_BLOCK_PICTURE:
        g_string_append(out, "<figure aria-label=\"");
        put_text(out, lw_line_text(block->line), -1);
        g_string_append_printf(out, "\">%s</figure>\n", block->svg);
        break;
    case LW_BLOCK_CONTENTS:
        g_string_append(out, "<nav aria-label=\"Contents\"><b>Contents</b>");
        put_contents(out, block->document->root, 2);
        g_string_append(out, "</nav>\n");
        break;
    }
}

void lw_render_html(const lw_document_tree *document, GString *out)
{
    g_string_append(out, "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                         "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                         "<meta http-equiv=\"Content-Security-Policy\" "
                         "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n<title>");
    put_text(out, lw_line_text(document->root->line), -1);
    g_autoptr(GBytes) style = g_resources_lookup_data("/loopwright/report/report.css", 0, NULL);
    g_string_append_printf(out, "</title>\n<style>\n%s</style>\n</head>\n<body>\n",
                           (const char *)g_bytes_get_data(style, NULL));
    put_block(out, document->root, 1);
    g_string_append(out, "</body>\n</html>\n");
}
