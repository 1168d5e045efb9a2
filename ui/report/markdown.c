/* A document as GitHub's Markdown. Only folds and anchors need HTML. */
#include "ui/report/document.h"

#include <string.h>

/* Whether a character could start or end markup there, if `start` were the start of a line. */
static bool is_special(const char *start, const char *at)
{
    bool ends_word = at[1] == ' ' || !at[1];
    bool ends_number = ends_word && at > start && at == start + strspn(start, " 0123456789");
    switch (*at) {
    case '_':
        return at == start || !g_ascii_isalnum(at[-1]) || !g_ascii_isalnum(at[1]);
    case ':':
        return at[1] != ' ' && !g_ascii_isdigit(at[1]);
    case '.':
        return ends_number || (at - start >= 3 && g_ascii_strncasecmp(at - 3, "www", 3) == 0);
    case ')':
        return ends_number;
    case '-':
    case '+':
    case '=':
        return at == start + strspn(start, " ") && (ends_word || at[1] == *at);
    default:
        return strchr("\\`*[]<>&|~#$!", *at);
    }
}

static void put_text(GString *out, const char *text)
{
    for (const char *at = text; *at; at++) {
        if (is_special(text, at))
            g_string_append_c(out, '\\');
        g_string_append_c(out, *at);
    }
}

/* More backticks than `text` has in a row. The caller frees them. */
static char *fence_for(const char *text, size_t least)
{
    for (const char *at = text; (at = strchr(at, '`')); at += strspn(at, "`"))
        least = MAX(least, strspn(at, "`") + 1);
    return g_strnfill(least, '`');
}

static void put_code(GString *out, const char *text, bool in_table)
{
    g_autofree char *fence = fence_for(text, 1);
    g_autoptr(GString) code = g_string_new(text);
    if (in_table)
        g_string_replace(code, "|", "\\|", 0);
    const char *pad = fence[1] || (text[0] == ' ' && text[strspn(text, " ")]) ? " " : "";
    /* The fences of two pieces of code in a row would run together. */
    const char *apart = out->len && out->str[out->len - 1] == '`' ? "<wbr>" : "";
    g_string_append_printf(out, "%s%s%s%s%s%s", apart, fence, pad, code->str, pad, fence);
}

static void put_inline(GString *out, const lw_inline *piece, bool in_table)
{
    if (piece->kind == LW_INLINE_CODE) {
        put_code(out, piece->text, in_table);
        return;
    }
    /* Asterisks are emphasis only if they cling to a word, or stand between a space and a full stop. */
    char last = piece->text[strlen(piece->text) - 1];
    bool is_bold = (piece->kind == LW_INLINE_BADGE || piece->style == LW_STYLE_STRONG) &&
                   g_ascii_isalnum(piece->text[0]) && (g_ascii_isalnum(last) || last == '.');
    is_bold |= piece->kind == LW_INLINE_FIGURE && piece->basis == LW_BASIS_MEASURED;
    g_string_append(out, is_bold ? "**" : "");
    put_text(out, piece->text);
    g_string_append(out, is_bold ? "**" : "");
}

static void put_line(GString *out, const lw_line *line, bool in_table)
{
    LW_EACH(piece, line->inlines) {
        const char *link = lw_link_of(line, piece);
        if (link)
            g_string_append_c(out, '[');
        put_inline(out, piece, in_table);
        if (link)
            g_string_append_printf(out, "](#%s)", link);
    }
}

static void put_paragraph(GString *out, const char *before, const lw_line *line, const char *after)
{
    g_string_append(out, before);
    put_line(out, line, false);
    g_string_append_printf(out, "%s\n\n", after);
}

static void put_fenced(GString *out, const char *language, const GString *text)
{
    g_autofree char *fence = fence_for(text->str, 3);
    g_string_append_printf(out, "%s%s\n%s%s\n\n", fence, language, text->str, fence);
}

static void put_verbatim(GString *out, const lw_block *block)
{
    g_autoptr(GString) text = g_string_new(NULL);
    LW_EACH(line, block->lines)
        g_string_append_printf(text, "%s\n", lw_line_text(*line));
    put_fenced(out, "text", text);
}

static void put_listing(GString *out, const lw_block *listing)
{
    bool is_diff = false;
    LW_EACH(row, listing->rows)
        is_diff |= row->kind == LW_ROW_ADDED || row->kind == LW_ROW_REMOVED;
    g_autoptr(GString) text = g_string_new(NULL);
    LW_EACH(row, listing->rows)
        if (row->kind == LW_ROW_GAP)
            g_string_append_printf(text, is_diff ? "@@ %s @@\n" : "/* %s */\n", row->text);
        else
            g_string_append_printf(text, "%.*s%s\n", is_diff, (char[]){(char)row->kind}, row->text);
    put_fenced(out, is_diff ? "diff" : "c", text);
}

static void put_cells(GString *out, const lw_block *block, size_t first, size_t end, size_t step)
{
    for (size_t i = first; i < end; i += step) {
        g_string_append(out, "| ");
        put_line(out, block->lines.items[i], true);
        g_string_append_c(out, ' ');
    }
    g_string_append(out, "|\n");
}

static void put_table(GString *out, const lw_block *table)
{
    size_t columns = strlen(table->alignments);
    put_cells(out, table, 0, columns, 1);
    for (const char *alignment = table->alignments; *alignment; alignment++)
        g_string_append(out, *alignment == 'r' ? "|--:" : "|---");
    g_string_append(out, "|\n");
    for (size_t first = columns; first + columns <= table->lines.count; first += columns)
        put_cells(out, table, first, first + columns, 1);
    g_string_append_c(out, '\n');
}

static void put_headline(GString *out, const lw_block *headline)
{
    put_cells(out, headline, 1, headline->lines.count, 2);
    for (size_t i = 0; i < headline->lines.count; i += 2)
        g_string_append(out, "|:-:");
    g_string_append(out, "|\n");
    put_cells(out, headline, 0, headline->lines.count, 2);
    g_string_append_c(out, '\n');
}

static void put_list(GString *out, const lw_block *list)
{
    for (size_t i = 0; i < list->lines.count; i++) {
        g_string_append_printf(out, "%zu. ", i + 1);
        put_line(out, list->lines.items[i], false);
        g_string_append_c(out, '\n');
    }
    g_string_append_c(out, '\n');
}

static void put_contents(GString *out, const lw_block *root)
{
    g_string_append(out, "**Contents**\n\n");
    LW_EACH(child, root->children)
        if ((*child)->kind == LW_BLOCK_SECTION && (*child)->anchor) {
            g_string_append(out, "- [");
            put_text(out, lw_line_text((*child)->line));
            g_string_append_printf(out, "](#%s)\n", (*child)->anchor);
        }
    g_string_append_c(out, '\n');
}

static void put_block(GString *out, const lw_block *block, int depth);

static void put_section(GString *out, const lw_block *section, int depth)
{
    bool is_fold = section->kind == LW_BLOCK_FOLD;
    if (section->anchor)
        g_string_append_printf(out, "<a id=\"%s\"></a>\n\n", section->anchor);
    if (is_fold) {
        g_autofree char *title = g_markup_escape_text(lw_line_text(section->line), -1);
        g_string_append_printf(out, "<details>\n<summary>%s</summary>\n\n", title);
    } else {
        put_paragraph(out, lw_format(section->document->arena, "%.*s ", depth, "######"), section->line, "");
    }
    LW_EACH(child, section->children)
        put_block(out, *child, depth + !is_fold);
    g_string_append(out, is_fold ? "</details>\n\n" : "");
}

static const char *notice_start(lw_style style)
{
    switch (style) {
    case LW_STYLE_GOOD:
        return "> [!TIP]\n> ";
    case LW_STYLE_CAUTION:
        return "> [!WARNING]\n> ";
    case LW_STYLE_BAD:
        return "> [!CAUTION]\n> ";
    default:
        return "> [!NOTE]\n> ";
    }
}

static void put_block(GString *out, const lw_block *block, int depth)
{
    switch (block->kind) {
    case LW_BLOCK_SECTION:
    case LW_BLOCK_FOLD:
        put_section(out, block, depth);
        break;
    case LW_BLOCK_LABEL:
        put_paragraph(out, lw_format(block->document->arena, "%.*s ", MAX(depth, 4), "######"), block->line,
                      "");
        break;
    case LW_BLOCK_PARAGRAPH:
        put_paragraph(out, block->is_indented ? "- " : "", block->line, "");
        break;
    case LW_BLOCK_NOTICE:
        put_paragraph(out, notice_start(block->style), block->line, "");
        break;
    case LW_BLOCK_LIST:
        put_list(out, block);
        break;
    case LW_BLOCK_VERBATIM:
        put_verbatim(out, block);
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
        break;
    case LW_BLOCK_CONTENTS:
        put_contents(out, block->document->root);
        break;
    }
}

void lw_render_markdown(const lw_document_tree *document, GString *out)
{
    put_block(out, document->root, 1);
}
