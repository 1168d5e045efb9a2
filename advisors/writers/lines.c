/* The lines of an edited file with their causes, and any ported file beside its original. */
#include "advisors/writers/sources.h"

typedef struct {
    const char *text;
    size_t length;
} stretch;
typedef LW_VEC(stretch) stretches;

/* The bytes of the line end at an offset; 0 if there is none. */
static size_t line_end_at(const char *text, size_t size, size_t offset)
{
    if (text[offset] == '\r')
        return offset + 1 < size && text[offset + 1] == '\n' ? 2 : 1;
    return text[offset] == '\n';
}

static stretches lines_of(lw_arena *arena, const char *text, size_t size)
{
    stretches lines = {0};
    for (size_t start = 0, end = 0; start < size; start = end) {
        while (end < size && !line_end_at(text, size, end))
            end++;
        LW_PUSH(arena, lines, (stretch){text + start, end - start});
        end += end < size ? line_end_at(text, size, end) : 0;
    }
    return lines;
}

/* ---- Following the edits ---- */

typedef struct {
    lw_port_file *file;
    size_t offset;     /* in the original */
    uint32_t original; /* the line of that offset */
    uint32_t claimed;  /* the last one that a ported line was made from */
    size_t ported;     /* an index */
    const lw_line_cause *latest;
} tracer;

static lw_port_line *current_line(const tracer *at)
{
    return &at->file->lines.items[MIN(at->ported, at->file->lines.count - 1)];
}

static void claim(tracer *at)
{
    lw_port_line *line = current_line(at);
    if (at->claimed < at->original && !line->original_line)
        line->original_line = at->claimed = at->original;
    else if (!line->original_line && !line->cause)
        line->cause = at->latest; /* the rest of a line that an edit has broken */
}

static void pass_original(tracer *at, size_t end, bool is_kept)
{
    const lw_file *original = at->file->original;
    while (at->offset < end) {
        size_t line_end = line_end_at(original->text, original->size, at->offset);
        bool is_ink = at->offset >= lw_text_start(original) && !g_ascii_isspace(original->text[at->offset]);
        if (is_kept && (is_ink || (line_end && at->claimed < at->original)))
            claim(at);
        at->original += line_end > 0;
        at->ported += line_end && is_kept;
        at->offset += MAX(line_end, 1);
    }
}

static void pass_edit(tracer *at, const lw_caused_edit *each)
{
    at->latest = each->cause;
    for (const char *c = each->edit.text; *c; c++)
        if (*c == '\n')
            at->ported++;
        else if (!g_ascii_isspace(*c) && !current_line(at)->cause)
            current_line(at)->cause = each->cause;
    pass_original(at, each->edit.end, false);
}

static int by_place(const void *first, const void *second, G_GNUC_UNUSED void *data)
{
    const lw_edit *a = &((const lw_caused_edit *)first)->edit, *b = &((const lw_caused_edit *)second)->edit;
    return a->begin != b->begin ? (a->begin > b->begin) - (a->begin < b->begin)
                                : (a->order > b->order) - (a->order < b->order);
}

void lw_trace_edits(lw_arena *arena, lw_port_file *file, lw_caused_edits *edits)
{
    g_autoptr(lw_arena) scratch = lw_arena_new();
    stretches lines = lines_of(scratch, file->text, file->size);
    LW_EACH(line, lines)
        LW_PUSH(arena, file->lines, (lw_port_line){.text = line->text, .length = line->length});
    g_qsort_with_data(edits->items, (int)edits->count, sizeof(lw_caused_edit), by_place, NULL);
    tracer at = {.file = file, .original = 1};
    LW_EACH(each, *edits) {
        pass_original(&at, each->edit.begin, true);
        pass_edit(&at, each);
    }
    pass_original(&at, file->original->size, true);
}

/* ---- Side by side ---- */

typedef struct {
    lw_arena *arena;
    GHashTable *lines; /* from each file to its stretches */
    lw_line_pairs pairs;
} aligner;

static const stretches *lines_of_file(aligner *state, const lw_file *file)
{
    stretches *lines = g_hash_table_lookup(state->lines, file);
    if (!lines) {
        lines = LW_NEW(state->arena, stretches);
        *lines = lines_of(state->arena, file->text, file->text ? file->size : 0);
        g_hash_table_insert(state->lines, (void *)file, lines);
    }
    return lines;
}

static void add_pair(aligner *state, const lw_file *file, uint32_t line, const lw_port_line *ported,
                     size_t number)
{
    lw_line_pair pair = {.file = file, .ported_line = (uint32_t)number, .ported = ported};
    if (line && line <= lines_of_file(state, file)->count) {
        stretch original = lines_of_file(state, file)->items[line - 1];
        pair.original_line = line;
        pair.original_text = original.text;
        pair.original_length = original.length;
    }
    LW_PUSH(state->arena, state->pairs, pair);
}

static void align_edited(aligner *state, const lw_port_file *file)
{
    uint32_t next = 1;
    for (size_t i = 0; i < file->lines.count; i++) {
        const lw_port_line *line = &file->lines.items[i];
        for (; next < line->original_line; next++)
            add_pair(state, file->original, next, NULL, 0);
        next += line->original_line > 0;
        add_pair(state, file->original, line->original_line, line, i + 1);
    }
    for (; next <= lines_of_file(state, file->original)->count; next++)
        add_pair(state, file->original, next, NULL, 0);
}

static bool only_closes(const lw_port_line *line)
{
    size_t indent = strspn(line->text, " ");
    return indent + 1 == line->length && line->text[indent] == '}';
}

static void align_kernels(aligner *state, const lw_port_file *file)
{
    lw_line_cause shown = {0};
    for (size_t i = 0; i < file->lines.count; i++) {
        const lw_port_line *line = &file->lines.items[i];
        const lw_line_cause *cause = line->cause;
        bool is_new = cause && cause->file && !only_closes(line) &&
                      (cause->file != shown.file || cause->line != shown.line);
        if (is_new || !cause)
            shown = cause ? *cause : (lw_line_cause){.file = shown.file};
        add_pair(state, shown.file, is_new ? shown.line : 0, line, i + 1);
    }
}

lw_line_pairs lw_align_lines(lw_arena *arena, const lw_port_file *file)
{
    aligner state = {.arena = arena, .lines = lw_pointer_map(arena)};
    if (file->original)
        align_edited(&state, file);
    else
        align_kernels(&state, file);
    return state.pairs;
}
