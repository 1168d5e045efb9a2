/* Where nodes are written: files, ranges, and the macro invocations that ranges must cover whole. */
#include "front/lower.h"

#include <string.h>

static const char byte_order_mark[] = "\xEF\xBB\xBF";

static lw_source *new_source(lw_lowering *l, CXFile file)
{
    lw_source *source = LW_NEW(l->arena, lw_source);
    const char *name = lw_take_string(l, clang_getFileName(file));
    const char *real_path = lw_real_path(l->arena, name, l->job->directory);
    const char *contents = clang_getFileContents(l->tu, file, &source->size);
    bool is_own = l->image->files.count == 0;
    bool is_system = !is_own && clang_Location_isInSystemHeader(clang_getLocationForOffset(l->tu, file, 0));
    source->contents = contents ? contents : "";
    source->macro_end_by_begin = lw_pointer_map(l->arena);
    source->macro_ends = lw_pointer_map(l->arena);
    source->semicolon_ends = lw_pointer_map(l->arena);
    source->entry.file = (lw_file){.path = is_own ? l->job->path : lw_shown_path(l->arena, l->job, name),
                                   .real_path = real_path,
                                   .text = is_system ? NULL : source->contents,
                                   .size = is_system ? 0 : source->size,
                                   .is_system = is_system};
    LW_PUSH(l->arena, l->image->files, &source->entry);
    source->entry.id = l->image->files.count;
    return source;
}

lw_source *lw_source_of(lw_lowering *l, CXFile file)
{
    lw_source *source = g_hash_table_lookup(l->sources, file);
    if (source || !file)
        return source;
    /* One file has a handle for each name that it was included by. */
    GHashTableIter known;
    void *other = NULL;
    void *others_source = NULL;
    for (g_hash_table_iter_init(&known, l->sources); g_hash_table_iter_next(&known, &other, &others_source);)
        if (clang_File_isEqual(file, other))
            source = others_source;
    source = source ? source : new_source(l, file);
    g_hash_table_insert(l->sources, file, source);
    return source;
}

static bool ends_in_semicolon(lw_lowering *l, CXCursor definition)
{
    CXFile file = NULL;
    unsigned end = 0;
    clang_getExpansionLocation(clang_getRangeEnd(clang_getCursorExtent(definition)), &file, NULL, NULL, &end);
    const lw_source *source = lw_source_of(l, file);
    return source && end > 0 && source->contents[end - 1] == ';';
}

void lw_note_macro_use(lw_lowering *l, CXCursor expansion)
{
    CXSourceRange extent = clang_getCursorExtent(expansion);
    CXFile file = NULL;
    unsigned begin = 0;
    unsigned end = 0;
    clang_getExpansionLocation(clang_getRangeStart(extent), &file, NULL, NULL, &begin);
    clang_getExpansionLocation(clang_getRangeEnd(extent), NULL, NULL, NULL, &end);
    lw_source *source = lw_source_of(l, file);
    if (!source || source->entry.file.is_system)
        return;
    g_hash_table_insert(source->macro_end_by_begin, GUINT_TO_POINTER(begin), GUINT_TO_POINTER(end));
    g_hash_table_add(source->macro_ends, GUINT_TO_POINTER(end));
    if (ends_in_semicolon(l, clang_getCursorReferenced(expansion)))
        g_hash_table_add(source->semicolon_ends, GUINT_TO_POINTER(end));
}

/* ---- Ranges ---- */

typedef void locator(CXSourceLocation, CXFile *, unsigned *line, unsigned *column, unsigned *offset);

static lw_range locate(lw_lowering *l, CXSourceLocation location, locator *find)
{
    CXFile file = NULL;
    lw_range range = {0};
    find(location, &file, &range.line, &range.column, &range.begin);
    const lw_source *source = lw_source_of(l, file);
    if (!source)
        return (lw_range){0};
    if (range.line == 1 && range.column > 3 && strncmp(source->contents, byte_order_mark, 3) == 0)
        range.column -= 3;
    range.file = &source->entry.file;
    range.end = range.begin;
    return range;
}

/* Whether a location that expands at `offset` of `file` is spelled somewhere else. */
static bool is_in_macro(CXSourceLocation location, CXFile file, unsigned offset)
{
    CXFile spelled_file = NULL;
    unsigned spelled_offset = 0;
    clang_getSpellingLocation(location, &spelled_file, NULL, NULL, &spelled_offset);
    return spelled_offset != offset || spelled_file != file;
}

static uint32_t macro_end(const lw_source *source, uint32_t begin)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(source->macro_end_by_begin, GUINT_TO_POINTER(begin)));
}

/* libclang puts the end of a node whose last token is a macro's argument at the start of the invocation. */
static bool find_end(lw_lowering *l, CXSourceLocation location, lw_range *range)
{
    CXFile file = NULL;
    unsigned end = 0;
    clang_getExpansionLocation(location, &file, NULL, NULL, &end);
    lw_source *source = lw_source_of(l, file);
    if (!source || &source->entry.file != range->file)
        return false;
    if (macro_end(source, end) && is_in_macro(location, file, end)) {
        unsigned argument = 0;
        clang_getFileLocation(location, NULL, NULL, NULL, &argument);
        /* After `#define A B`, the invocation A(x) is recorded without its arguments. */
        for (end = macro_end(source, end); end < argument && source->contents[end];)
            end = lw_skip_arguments(source->contents + end) - source->contents;
        g_hash_table_add(source->macro_ends, GUINT_TO_POINTER(end));
    }
    range->end = MAX(end, range->begin);
    return end > range->begin;
}

lw_origin lw_origin_of(lw_lowering *l, CXCursor cursor)
{
    CXSourceRange extent = clang_getCursorExtent(cursor);
    CXSourceLocation start = clang_getRangeStart(extent);
    lw_origin origin = {.range = locate(l, start, clang_getExpansionLocation)};
    const lw_source *source = (const lw_source *)origin.range.file;
    if (!source)
        return origin;
    origin.exact = find_end(l, clang_getRangeEnd(extent), &origin.range) && !origin.range.file->is_system;
    origin.from_macro = macro_end(source, origin.range.begin) != 0;
    origin.spelling = origin.range;
    if (origin.from_macro) {
        lw_range spelling = locate(l, start, clang_getSpellingLocation);
        if (spelling.file) {
            origin.spelling = spelling;
            const char *token = lw_spelled_text(&origin);
            origin.spelling.end += lw_skip_token(token) - token;
        }
    }
    return origin;
}

const char *lw_spelled_text(const lw_origin *origin)
{
    const lw_range *spelling = &origin->spelling;
    if (!spelling->file || (origin->from_macro && spelling->file == origin->range.file &&
                            spelling->begin == origin->range.begin))
        return "";
    return ((const lw_source *)spelling->file)->contents + spelling->begin;
}

bool lw_ends_in_macro(const lw_range *range)
{
    return range->file &&
           g_hash_table_contains(((const lw_source *)range->file)->macro_ends, GUINT_TO_POINTER(range->end));
}

void lw_take_semicolon(lw_origin *origin)
{
    const lw_source *source = (const lw_source *)origin->range.file;
    if (!source)
        return;
    const char *next = lw_skip_blanks(source->contents + origin->range.end);
    if (*next == ';')
        origin->range.end = next + 1 - source->contents;
    else if (*next == '#' || macro_end(source, next - source->contents)) /* it may come later */
        origin->exact &= g_hash_table_contains(source->semicolon_ends, GUINT_TO_POINTER(origin->range.end));
    else
        origin->exact &= lw_ends_in_macro(&origin->range);
}
