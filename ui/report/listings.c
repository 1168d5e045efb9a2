/* The user's code and the port's, as listings of a length that can be read. */
#include "ui/report/sections.h"

#include "rewrite/edits.h"
#include "ui/text.h"

#include <string.h>

enum { LONGEST_LOOP = 44, KEPT_AT_EACH_END = 14, CONTEXT = 2, MOST_KERNEL_ROWS = 250, MOST_EDIT_ROWS = 2000 };

static const lw_line_pairs *aligned(const lw_reporter *r, const lw_port_file *file)
{
    lw_line_pairs *pairs = g_hash_table_lookup(r->alignments, file);
    if (!pairs) {
        pairs = LW_NEW(r->arena, lw_line_pairs);
        *pairs = lw_align_lines(r->arena, file);
        g_hash_table_insert(r->alignments, (void *)file, pairs);
    }
    return pairs;
}

static bool is_changed(const lw_line_pair *pair)
{
    return !pair->ported || !pair->original_line || pair->ported->cause;
}

static void add_gap(lw_block *listing, const char *words)
{
    lw_add_row(listing, (lw_listing_row){LW_ROW_GAP, .text = words}, strlen(words));
}

static void add_pair(lw_block *listing, const lw_line_pair *pair)
{
    if (pair->original_line)
        lw_add_row(listing,
                   (lw_listing_row){is_changed(pair) ? LW_ROW_REMOVED : LW_ROW_SAME, pair->original_line,
                                    .text = pair->original_text},
                   pair->original_length);
    if (pair->ported && is_changed(pair))
        lw_add_row(listing,
                   (lw_listing_row){LW_ROW_ADDED, 0, pair->ported->text,
                                    pair->ported->cause ? pair->ported->cause->why : NULL},
                   pair->ported->length);
}

/* ---- One loop ---- */

/* The loop's own lines, for a file that the port leaves alone. */
static lw_line_pairs unedited_lines(lw_arena *arena, lw_range range)
{
    static const lw_port_line unchanged = {0};
    lw_line_pairs pairs = {0};
    const char *text = range.file->text, *limit = text + range.file->size, *at = text + range.begin;
    while (at > text && at[-1] != '\n')
        at--;
    for (uint32_t line = range.line; at < text + range.end; line++) {
        const char *end = memchr(at, '\n', limit - at);
        size_t length = (end ? end : limit) - at;
        LW_PUSH(
            arena, pairs,
            (lw_line_pair){
                .original_line = line, .original_text = at, .original_length = length, .ported = &unchanged});
        at += length + (end != NULL);
    }
    return pairs;
}

/* The lines of the loop and of its pragmas, with the new ones between them and next to them. */
static lw_line_pairs lines_of(const lw_reporter *r, const lw_loop *loop)
{
    lw_range range = loop->stmt->origin.range;
    for (uint32_t start = lw_include_loop_pragmas(range.file, range.begin); range.begin > start;)
        range.line -= range.file->text[--range.begin] == '\n';
    lw_line_pairs own = unedited_lines(r->arena, range);
    LW_EACH(file, r->port->files) {
        if (file->original != range.file)
            continue;
        const lw_line_pairs *all = aligned(r, file);
        size_t first = 0, end = 0;
        for (size_t i = 0; i < all->count; i++) {
            uint32_t line = all->items[i].original_line;
            first = line && line < range.line ? i + 1 : first;
            end = line >= range.line + own.count ? end : i + 1;
            if (line >= range.line + own.count)
                break;
        }
        return first < end ? (lw_line_pairs){all->items + first, end - first, end - first} : own;
    }
    return own;
}

void lw_list_loop(lw_reporter *r, lw_block *parent, const lw_loop *loop)
{
    lw_line_pairs pairs = lines_of(r, loop);
    lw_block *listing = lw_add_block(parent, LW_BLOCK_LISTING);
    size_t skipped = 0;
    for (size_t i = 0; i < pairs.count; i++) {
        bool is_middle =
            pairs.count > LONGEST_LOOP && i >= KEPT_AT_EACH_END && i + KEPT_AT_EACH_END < pairs.count;
        if (is_middle && !is_changed(&pairs.items[i])) {
            skipped++;
            continue;
        }
        if (skipped)
            add_gap(listing, lw_counted(r->arena, skipped, "unchanged line"));
        skipped = 0;
        add_pair(listing, &pairs.items[i]);
    }
}

static bool serves(const lw_port_line *line, const lw_loop *loop)
{
    return line->cause && line->cause->loop == loop;
}

static void list_kernel_lines(lw_reporter *r, lw_block *listing, const lw_port_file *file,
                              const lw_loop *loop)
{
    size_t last = 0;
    for (size_t i = 0; i < file->lines.count; i++) {
        const lw_port_line *line = &file->lines.items[i];
        if (!serves(line, loop))
            continue;
        if (listing->rows.count >= MOST_KERNEL_ROWS) {
            add_gap(listing, lw_format(r->arena, "the rest is in the port's %s", file->path));
            return;
        }
        if (last && last + 1 == i && !line[-1].cause)
            lw_add_row(listing, (lw_listing_row){LW_ROW_SAME, (uint32_t)i, line[-1].text, NULL},
                       line[-1].length);
        else if (last && last < i)
            add_gap(listing, lw_counted(r->arena, i - last, "other line"));
        lw_add_row(listing, (lw_listing_row){LW_ROW_SAME, (uint32_t)i + 1, line->text, line->cause->why},
                   line->length);
        last = i + 1;
    }
}

void lw_list_kernels(lw_reporter *r, lw_block *parent, const lw_loop *loop)
{
    LW_EACH(file, r->port->files) {
        bool is_there = false;
        for (size_t i = 0; file->is_kernel_source && i < file->lines.count; i++)
            is_there |= serves(&file->lines.items[i], loop);
        if (!is_there)
            continue;
        lw_block *fold = lw_add_section(parent, LW_BLOCK_FOLD, NULL,
                                        lw_format(r->arena, "Its GPU code, in %s", file->path));
        list_kernel_lines(r, lw_add_block(fold, LW_BLOCK_LISTING), file, loop);
    }
}

/* ---- Whole files ---- */

static bool is_near_change(const lw_line_pairs *pairs, size_t at)
{
    for (size_t i = at - MIN(at, CONTEXT); i < MIN(at + CONTEXT + 1, pairs->count); i++)
        if (is_changed(&pairs->items[i]))
            return true;
    return false;
}

/* Returns the number of rows that it listed. */
static size_t list_edits_of(lw_reporter *r, lw_block *parent, const lw_port_file *file, size_t most)
{
    const lw_line_pairs *pairs = aligned(r, file);
    size_t changed = 0, skipped = 0;
    LW_EACH(pair, *pairs)
        changed += is_changed(pair);
    if (!changed)
        return 0;
    const char *title = lw_format(r->arena, "%s: %s added or changed", file->original->path,
                                  lw_counted(r->arena, changed, "line"));
    lw_block *listing = lw_add_block(lw_add_section(parent, LW_BLOCK_FOLD, NULL, title), LW_BLOCK_LISTING);
    for (size_t i = 0; i < pairs->count; i++) {
        if (!is_near_change(pairs, i)) {
            skipped++;
            continue;
        }
        if (listing->rows.count >= most) {
            add_gap(listing, lw_format(r->arena, "the rest is in the port's %s", file->path));
            break;
        }
        if (skipped)
            add_gap(listing, lw_counted(r->arena, skipped, "unchanged line"));
        skipped = 0;
        add_pair(listing, &pairs->items[i]);
    }
    return listing->rows.count;
}

void lw_list_edits(lw_reporter *r, lw_block *parent)
{
    size_t rows = 0;
    LW_EACH(file, r->port->files)
        if (file->original)
            rows += list_edits_of(r, parent, file, MOST_EDIT_ROWS - MIN(rows, MOST_EDIT_ROWS));
}
