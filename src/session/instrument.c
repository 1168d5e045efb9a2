#include "session/instrument.h"

#include "base/error.h"
#include "front/jobs.h"
#include "ir/tree.h"
#include "profiles/probes/probes.h"

/* ---- Edits ---- */

typedef struct {
    const lw_stmt *stmt;
    bool found;
} jump_search;

static bool find_jump_in(const lw_stmt *stmt, void *data)
{
    jump_search *search = data;
    bool is_case = stmt->kind == LW_STMT_CASE || stmt->kind == LW_STMT_DEFAULT;
    if (is_case)
        search->found |=
            lw_stmt_contains(search->stmt, stmt) && !lw_stmt_contains(search->stmt, stmt->target);
    else if (stmt->kind == LW_STMT_GOTO && !lw_stmt_contains(search->stmt, stmt))
        search->found |= !stmt->target || lw_stmt_contains(search->stmt, stmt->target);
    return !search->found;
}

static bool find_label(const lw_stmt *stmt, void *data)
{
    bool *found = data;
    *found |= lw_is_label(stmt);
    return !*found;
}

bool lw_can_enclose(const lw_stmt *stmt)
{
    if (!stmt->origin.exact || !stmt->origin.range.file || !stmt->origin.range.file->text)
        return false;
    bool has_label = false;
    jump_search search = {.stmt = stmt};
    lw_walk_stmt(stmt, &(lw_visitor){.stmt = find_label, .data = &has_label});
    if (has_label)
        lw_walk_stmt(stmt->function->body, &(lw_visitor){.stmt = find_jump_in, .data = &search});
    return !search.found;
}

static void insert(lw_instrumented *copy, const lw_file *file, uint32_t offset, const char *text, int order)
{
    lw_arena *arena = copy->session->arena;
    if (!copy->edits)
        copy->edits = lw_pointer_map(arena);
    lw_edits *edits = g_hash_table_lookup(copy->edits, file);
    if (!edits) {
        edits = LW_NEW(arena, lw_edits);
        g_hash_table_insert(copy->edits, (void *)file, edits);
    }
    LW_PUSH(arena, *edits, (lw_edit){offset, offset, text, order});
}

void lw_insert_after(lw_instrumented *copy, const lw_stmt *stmt, const char *text)
{
    insert(copy, stmt->origin.range.file, stmt->origin.range.end, text, -1);
}

void lw_enclose(lw_instrumented *copy, const lw_stmt *stmt, const char *opening)
{
    lw_arena *arena = copy->session->arena;
    const lw_range *range = &stmt->origin.range;
    uint32_t begin = lw_include_loop_pragmas(range->file, range->begin), line = range->line;
    for (uint32_t i = begin; i < range->begin; i++)
        line -= range->file->text[i] == '\n';
    insert(copy, range->file, begin,
           lw_format(arena, "{ %s%s", opening,
                     begin < range->begin ? lw_format(arena, "\n#line %u\n", line) : " "),
           0);
    lw_insert_after(copy, stmt, " }");
}

/* ---- Building ---- */

/* Each file is copied to its own absolute path under this folder, so that relative includes still work. */
static const char *mirrored(const lw_instrumented *copy, const char *path)
{
    return lw_format(copy->session->arena, "%s/sources%s", copy->workshop->folder, path);
}

static bool write_sources(const lw_instrumented *copy, GError **error)
{
    lw_arena *arena = copy->session->arena;
    LW_EACH(each, copy->session->program->files) {
        const lw_file *file = *each;
        const lw_edits *edits = copy->edits ? g_hash_table_lookup(copy->edits, file) : NULL;
        size_t size = file->size;
        const char *text = edits ? lw_apply_edits(arena, file, edits, &size) : file->text;
        if (edits && !text)
            return lw_fail(error, "cannot put probes in %s, because two of its loops overlap in the text",
                           file->path);
        if (text && !lw_workshop_write(copy->workshop, lw_format(arena, "sources%s", file->real_path), text,
                                       size, error))
            return false;
    }
    return true;
}

static const char *real_path(lw_arena *arena, const lw_unit *unit, const char *path)
{
    g_autofree char *absolute = g_canonicalize_filename(path, unit->directory);
    char *real = realpath(absolute, NULL);
    return real ? lw_arena_adopt(arena, real, free) : lw_strdup(arena, absolute);
}

/* The copied headers come first. Flags that would write beside the user's files are dropped. Directives are
 * ignored, as they are in a port's host code. */
static void add_user_flags(const lw_instrumented *copy, const lw_unit *unit, lw_strings *command)
{
    static const char *const searches[] = {"-I", "-iquote"}, *const with_operand[] = {"-MF", "-MT", "-MQ",
                                                                                      NULL};
    lw_arena *arena = copy->session->arena;
    const lw_strings *flags = &unit->flags;
    for (size_t i = 0; i < flags->count; i++) {
        const char *flag = flags->items[i];
        for (size_t k = 0; k < G_N_ELEMENTS(searches); k++) {
            const char *folder = g_str_has_prefix(flag, searches[k]) ? flag + strlen(searches[k]) : NULL;
            if (folder && (*folder || i + 1 < flags->count))
                lw_add_words(arena, command, searches[k],
                             mirrored(copy, real_path(arena, unit, *folder ? folder : flags->items[i + 1])),
                             NULL);
        }
        if (g_strv_contains(with_operand, flag))
            i++;
        else if (lw_macro_of_directives(flag))
            lw_add_words(arena, command, lw_macro_of_directives(flag), "-pthread", NULL);
        else if (!g_str_has_prefix(flag, "-M") && !g_str_has_prefix(flag, "-Wp,-M") &&
                 !g_str_has_prefix(flag, "-save-temps"))
            LW_PUSH(arena, *command, flag);
    }
}

static void add_all(lw_arena *arena, lw_strings *command, const lw_strings *words)
{
    LW_EACH(word, *words)
        LW_PUSH(arena, *command, *word);
}

static bool compile(const lw_instrumented *copy, const lw_unit *unit, const char *object, GError **error)
{
    lw_arena *arena = copy->session->arena;
    const char *prelude = lw_format(arena, "#include \"probes/%s.h\"\n%s", copy->probe,
                                    copy->prelude ? copy->prelude(unit, copy->data) : "");
    g_autofree char *folder = g_path_get_dirname(unit->file->real_path);
    lw_strings command = {0};
    /* An -O of the user's comes later, and wins. */
    lw_add_words(arena, &command, copy->session->program->compiler, "-O3", "-include",
                 lw_workshop_path(copy->workshop, "prelude.h"), NULL);
    add_user_flags(copy, unit, &command);
    add_all(arena, &command, &copy->compile_flags);
    lw_add_words(arena, &command, "-idirafter", lw_strdup(arena, folder), "-w", "-x", "c", "-c",
                 mirrored(copy, unit->file->real_path), "-o", object, NULL);
    return lw_workshop_write(copy->workshop, "prelude.h", prelude, strlen(prelude), error) &&
           lw_run_quietly(copy->workshop, unit->directory, &command, error);
}

static bool build(const lw_instrumented *copy, GError **error)
{
    lw_arena *arena = copy->session->arena;
    const lw_program *program = copy->session->program;
    if (!write_sources(copy, error) ||
        !lw_workshop_unpack(copy->workshop, lw_probes_get_resource(), "probes", error))
        return false;
    lw_strings link = {0};
    lw_add_words(arena, &link, program->compiler, "-O2", "-D_GNU_SOURCE", "-o",
                 lw_workshop_path(copy->workshop, "program"),
                 lw_workshop_path(copy->workshop, lw_format(arena, "probes/%s.c", copy->probe)), NULL);
    for (size_t i = 0; i < program->units.count; i++) {
        const char *object = lw_workshop_path(copy->workshop, lw_format(arena, "%zu.o", i));
        if (!compile(copy, program->units.items[i], object, error))
            return false;
        LW_PUSH(arena, link, object);
    }
    add_all(arena, &link, &program->link_flags);
    add_all(arena, &link, &copy->link_flags);
    lw_add_words(arena, &link, "-lm", "-lrt", NULL);
    return lw_run_quietly(copy->workshop, program->main->unit->directory, &link, error) != NULL;
}

/* ---- Running ---- */

bool lw_run_instrumented(const lw_instrumented *copy, lw_store *store, lw_run_options *options,
                         lw_probe_report *report, GError **error)
{
    lw_arena *arena = copy->session->arena;
    const lw_program *program = copy->session->program;
    if (program->errors.count)
        return lw_fail(error, "the program cannot be run until its errors are fixed");
    if (!program->main)
        return lw_fail(error,
                       "these files have no main function, or several; name all the files of one program");
    if (!build(copy, error)) {
        g_prefix_error(
            error, "cannot build the program; name all its files, and give its -l and -L flags after --. ");
        return false;
    }
    const char *subject =
        lw_format(arena, "%s%s", program->main->unit->file->real_path, copy->is_slow ? ", slowly" : "");
    const char *text = lw_run_in_scratch(store, copy->workshop, "program", subject, options, error);
    if (!text)
        return false;
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++)
        LW_PUSH(arena, *report,
                lw_arena_adopt(arena, g_strsplit(*line, "\t", -1), (GDestroyNotify)g_strfreev));
    return true;
}

bool lw_report_line_is(char **line, const char *key, guint fields)
{
    return g_strv_length(line) == fields + 1 && g_str_equal(line[0], key);
}
