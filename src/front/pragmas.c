/* Finds the live pragmas in the preprocessor's output, and the statement that each stands before. */
#include "front/directives.h"

#include "base/paths.h"
#include "front/clauses.h"
#include "front/ids.h"
#include "front/jobs.h"
#include "front/scan.h"
#include "ir/tree.h"

#include <stdlib.h>
#include <string.h>

/* A line of a file. After a #line, the preprocessor calls it by another number. */
typedef struct {
    uint32_t begin, presumed;
} line;
typedef LW_VEC(line) lines;

/* A file that the preprocessor has entered. */
typedef struct {
    const lw_file *file; /* null if it is not the user's */
    size_t reached;      /* the index of the first line at which another pragma may stand */
    lines lines;
    lw_directive *open_declaration; /* a `declare target` that awaits its end */
} inclusion;

/* A kind of pragma. Both functions take what follows that word. */
typedef struct {
    const char *sign; /* a file's _Pragma is looked into only if the file holds this too */
    bool (*claims)(const char *text);
    void (*parse)(lw_arena *arena, const lw_program *program, lw_directive *directive, const char *text);
} dialect;

typedef struct {
    lw_arena *arena;
    const lw_program *program;
    const dialect *language;
    lw_directives *found;
    const lw_unit *unit;
    LW_VEC(inclusion) stack;
    uint32_t line;
    /* Each statement has one mark: its keyword, its brace or its semicolon. A pragma from a macro is placed
     * by how many of them its line has had. */
    uint32_t marked_line;
    int marks, parentheses;
} scanner;

/* ---- Running the preprocessor ---- */

static bool may_hold_directives(const dialect *language, const char *text)
{
    for (const char *at = text ? strstr(text, "ragma") : NULL; at; at = strstr(at + 1, "ragma"))
        if (at > text && ((at[-1] == 'P' && strstr(text, language->sign)) ||
                          (at[-1] == 'p' && language->claims(at + strlen("ragma")))))
            return true;
    return false;
}

static bool needs_reading(const dialect *language, const lw_unit *unit)
{
    bool is_so = may_hold_directives(language, unit->file->text);
    LW_EACH(header, unit->headers)
        is_so = is_so || may_hold_directives(language, (*header)->text);
    LW_EACH(flag, unit->flags)
        is_so = is_so || may_hold_directives(language, *flag);
    return is_so;
}

/* -fopenmp and -fopenacc make it expand the macros within directives. The user's flags come last, and define
 * _OPENMP and _OPENACC again if they would. */
static const char *preprocess(lw_arena *arena, const lw_unit *unit, const char *path, const char *compiler,
                              const char **trouble)
{
    lw_strings words = {0}, flags = {0};
    const char *const own[] = {
        compiler,    "-E",         "-w",  "-fopenmp", "-fopenacc",
        "-U_OPENMP", "-U_OPENACC", "-xc", "-iquote",  lw_folder_of(arena, unit->file->real_path)};
    for (size_t i = 0; i < G_N_ELEMENTS(own); i++)
        LW_PUSH(arena, words, own[i]);
    lw_parser_flags(arena, unit->flags, true, &flags);
    for (size_t i = 0; i < flags.count; i++)
        if (g_str_equal(flags.items[i], "-Xclang"))
            i++;
        else
            LW_PUSH(arena, words, flags.items[i]);
    LW_PUSH(arena, words, path);
    LW_PUSH(arena, words, NULL);
    g_autofree char *out = NULL;
    g_autofree char *log = NULL;
    g_autoptr(GError) error = NULL;
    int status = 0;
    if (g_spawn_sync(unit->directory, (char **)words.items, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &out, &log,
                     &status, &error) &&
        g_spawn_check_wait_status(status, &error))
        return lw_strdup(arena, out);
    *trouble = log && *log ? lw_format(arena, "%.*s", (int)strcspn(log, "\n"), log)
                           : lw_strdup(arena, error->message);
    return NULL;
}

/* ---- From the preprocessor's lines to the file's ---- */

/* What follows `#word`, if the line starts so. */
static const char *after_hash(const char *text, const char *word)
{
    text += strspn(text, " \t");
    if (*text != '#')
        return NULL;
    text += 1 + strspn(text + 1, " \t");
    return g_str_has_prefix(text, word) ? text + strlen(word) : NULL;
}

static lines lines_of(lw_arena *arena, const lw_file *file)
{
    lines all = {0};
    uint32_t presumed = 1;
    for (const char *at = file->text; at; at = strchr(at, '\n'), at += at != NULL) {
        LW_PUSH(arena, all, (line){(uint32_t)(at - file->text), presumed++});
        const char *number = after_hash(at, "line") ? after_hash(at, "line") : after_hash(at, "");
        if (number && g_ascii_isdigit(number[strspn(number, " \t")]))
            presumed = (uint32_t)strtoul(number, NULL, 10);
    }
    return all;
}

/* The end of the last token of a logical line. */
static const char *end_of_directive(const char *at)
{
    const char *end = at;
    while (*at && *at != '\n' && *at != '\r' && !g_str_has_prefix(at, "//"))
        if (g_str_has_prefix(at, "/*"))
            at = strstr(at + 2, "*/") ? strstr(at + 2, "*/") + 2 : strchr(at, 0);
        else if (*at == '\\')
            at += 1 + (at[1] == '\r') + (at[1 + (at[1] == '\r')] == '\n');
        else if (!g_ascii_isspace(*at++))
            end = at;
    return end;
}

static bool locate(scanner *s, inclusion *in, lw_directive *directive)
{
    const char *text = in->file->text;
    if (!in->lines.count)
        in->lines = lines_of(s->arena, in->file);
    const line *best = NULL;
    directive->from_macro = true;
    for (const line *each = in->lines.items + in->reached;
         each < in->lines.items + in->lines.count && directive->from_macro; each++)
        if (each->presumed == s->line) {
            directive->from_macro = !after_hash(text + each->begin, "pragma");
            best = !best || !directive->from_macro ? each : best;
        }
    if (!best)
        return false;
    size_t index = (size_t)(best - in->lines.items);
    uint32_t indent = (uint32_t)strspn(text + best->begin, " \t"), begin = best->begin + indent;
    in->reached = index + !directive->from_macro;
    directive->at = (lw_range){in->file, begin, (uint32_t)(end_of_directive(text + begin) - text),
                               (uint32_t)index + 1, indent + 1};
    return true;
}

/* ---- Attaching ---- */

typedef struct {
    lw_directive *directive;
    int marks; /* still to be passed */
} search;

static bool holds(const lw_stmt *stmt, lw_range at)
{
    const lw_range *range = &stmt->origin.range;
    return range->file == at.file && range->begin < at.begin && at.begin < range->end;
}

static bool find_statement(const lw_stmt *stmt, void *data)
{
    search *s = data;
    lw_directive *directive = s->directive;
    const lw_range *range = &stmt->origin.range;
    if (directive->stmt || (stmt->parent && stmt->parent->init == stmt))
        return false;
    if (holds(stmt, directive->at) || (stmt->kind == LW_STMT_BLOCK && stmt->text)) {
        directive->within = stmt->text && stmt->kind == LW_STMT_BLOCK ? directive->within : stmt;
        return true;
    }
    if (range->file != directive->at.file || range->begin < directive->at.begin)
        return false;
    if (range->begin < directive->at.end && s->marks-- > 0)
        return true;
    bool is_inside =
        range->begin < directive->at.end || !directive->within || lw_stmt_contains(directive->within, stmt);
    if (is_inside && stmt->parent) {
        directive->stmt = stmt;
        directive->within = stmt->parent;
    }
    return false;
}

static void add_to(lw_arena *arena, GHashTable *lists, const lw_stmt *stmt, const lw_directive *directive)
{
    if (!g_hash_table_contains(lists, stmt))
        g_hash_table_insert(lists, (void *)stmt, LW_NEW(arena, lw_directive_list));
    lw_directive_list *list = g_hash_table_lookup(lists, stmt);
    LW_PUSH(arena, *list, directive);
}

/* False if it stands in a function that another unit's copy stands for. */
static bool attach(scanner *s, lw_directive *directive)
{
    bool is_elsewhere = false;
    LW_EACH(each, s->program->functions) {
        const lw_stmt *body = (*each)->body;
        const lw_range *range = body ? &body->origin.range : NULL;
        if (!range || range->file != directive->at.file || range->end <= directive->at.begin ||
            range->begin >= directive->at.end)
            continue;
        is_elsewhere = (*each)->unit != s->unit;
        if (is_elsewhere)
            continue;
        search state = {directive, directive->from_macro && s->marked_line == s->line ? s->marks : 0};
        lw_walk_stmt(body, &(lw_visitor){.stmt = find_statement, .data = &state});
        break;
    }
    return !is_elsewhere;
}

static void check_statement(lw_arena *arena, lw_directive *directive)
{
    bool needs_loop = directive->parts & LW_PARTS_OF_LOOPS;
    if (!(directive->parts & LW_PARTS_WITH_STATEMENTS) || directive->fault ||
        (directive->stmt && (!needs_loop || directive->stmt->kind == LW_STMT_FOR)))
        return;
    directive->is_wrong = !directive->from_macro && directive->within && !directive->within->function->error;
    directive->fault = lw_format(arena, "`%s` must be followed by %s%s.", directive->name,
                                 needs_loop ? "a for loop" : "a statement",
                                 directive->is_wrong ? "" : ", and none was found");
}

/* The variables between `declare target` and its end become a clause of the former. */
static void pair_declarations(scanner *s, inclusion *in, lw_directive *directive)
{
    lw_directive *open = in->open_declaration;
    if (directive->parts == LW_PART_DECLARE && !directive->is_openacc && !directive->clauses.count)
        in->open_declaration = directive;
    if (!open || !g_str_equal(directive->name, "omp end declare target"))
        return;
    lw_clause clause = {LW_CLAUSE_DATA, "to", "", "", .motion = LW_MOVES_IN};
    LW_EACH(var, s->program->globals) {
        const lw_range *at = &(*var)->origin.range;
        if (at->file == open->at.file && at->begin > open->at.begin && at->begin < directive->at.begin)
            LW_PUSH(s->arena, clause.items,
                    (lw_item){(*var)->name, *var, .place = lw_make_place(s->arena, *var)});
    }
    LW_PUSH(s->arena, open->clauses, clause);
    in->open_declaration = NULL;
}

static void add_directive(scanner *s, inclusion *in, const char *text)
{
    lw_directive *directive = LW_NEW(s->arena, lw_directive);
    directive->unit = s->unit;
    if (!locate(s, in, directive)) {
        directive->at = (lw_range){in->file, 0, 0, 1, 1};
        directive->name = text;
        directive->fault = lw_format(s->arena, "The line that makes `#pragma%s` could not be found.", text);
        LW_PUSH(s->arena, s->found->all, directive);
        return;
    }
    if (!attach(s, directive))
        return;
    s->language->parse(s->arena, s->program, directive, text);
    check_statement(s->arena, directive);
    pair_declarations(s, in, directive);
    directive->outer = lw_directive_around(s->found, directive->stmt ? directive->stmt : directive->within);
    LW_PUSH(s->arena, s->found->all, directive);
    if (directive->within)
        add_to(s->arena, directive->stmt ? s->found->before : s->found->closing,
               directive->stmt ? directive->stmt : directive->within, directive);
}

/* ---- The preprocessor's output ---- */

static const lw_file *users_file(const scanner *s, const char *name)
{
    const char *path = lw_real_path(s->arena, name, s->unit->directory);
    LW_EACH(header, s->unit->headers)
        if (g_str_equal((*header)->real_path, path))
            return *header;
    return NULL;
}

/* `# 12 "name" 1` enters a file, and with 2 returns to one. */
static void follow_marker(scanner *s, const char *text)
{
    char *rest = NULL;
    s->line = (uint32_t)strtoul(text, &rest, 10);
    const char *open = strchr(rest, '"'), *close = strrchr(rest, '"');
    if (open != close && g_str_has_prefix(close, "\" 1")) {
        g_autofree char *escaped = g_strndup(open + 1, (size_t)(close - open - 1));
        g_autofree char *name = g_strcompress(escaped);
        LW_PUSH(s->arena, s->stack, (inclusion){.file = users_file(s, name)});
    } else if (open != close && g_str_has_prefix(close, "\" 2") && s->stack.count > 1)
        s->stack.count--;
}

static void count_marks(scanner *s, const char *at)
{
    static const char *const keywords[] = {"for", "if", "while", "do", "switch"};
    if (!*lw_skip_blanks(at))
        return;
    if (s->marked_line != s->line)
        s->marks = s->parentheses = 0;
    s->marked_line = s->line;
    for (; *at; at = lw_skip_token(at)) {
        s->parentheses += (*at == '(') - (*at == ')');
        s->marks += *at == '{' || (*at == ';' && s->parentheses <= 0);
        for (size_t i = 0; i < G_N_ELEMENTS(keywords); i++)
            s->marks += lw_token_is(at, keywords[i]);
    }
}

static void scan_output(scanner *s, const char *output)
{
    g_auto(GStrv) all = g_strsplit(output, "\n", -1);
    for (char **each = all; *each; each++) {
        inclusion *in = &s->stack.items[s->stack.count - 1];
        const char *marker = after_hash(*each, ""), *pragma = after_hash(*each, "pragma");
        if (marker && g_ascii_isdigit(*marker)) {
            follow_marker(s, marker);
            continue;
        }
        if (in->file && pragma && s->language->claims(pragma))
            add_directive(s, in, lw_strdup(s->arena, pragma));
        else if (in->file && !marker)
            count_marks(s, *each);
        s->line++;
    }
}

static void remove_folder(void *folder)
{
    lw_remove_tree(folder);
    g_free(folder);
}

/* The parser may have been given another text than the disk has. Returns a file with that text. */
static const char *path_as_parsed(lw_arena *arena, const lw_file *file, const char **trouble)
{
    g_autofree char *on_disk = NULL;
    if (g_file_get_contents(file->real_path, &on_disk, NULL, NULL) && g_str_equal(on_disk, file->text))
        return file->real_path;
    g_autoptr(GError) error = NULL;
    char *folder = g_dir_make_tmp("loopwright-XXXXXX", &error);
    const char *path =
        folder ? lw_format(arena, "%s/draft", (char *)lw_arena_adopt(arena, folder, remove_folder)) : NULL;
    if (path && g_file_set_contents(path, file->text, (gssize)file->size, &error))
        return path;
    *trouble = lw_strdup(arena, error->message);
    return NULL;
}

static void read_unit(scanner *s)
{
    const lw_unit *unit = s->unit;
    const char *trouble = NULL, *path = path_as_parsed(s->arena, unit->file, &trouble);
    const char *output = path ? preprocess(s->arena, unit, path, s->program->compiler, &trouble) : NULL;
    if (path && !output && !g_str_equal(s->program->compiler, "cc"))
        output = preprocess(s->arena, unit, path, "cc", &trouble);
    if (!output) {
        LW_PUSH(s->arena, s->found->errors,
                (lw_diagnostic){
                    LW_ERROR_PARSER_FAILED, unit->file->path, 0, 0,
                    lw_format(s->arena, "its directives were not read, since `cc -E` failed: %s", trouble),
                    "check that cc is GCC, and that it finds the file's headers with these flags"});
        return;
    }
    LW_PUSH(s->arena, s->stack, (inclusion){.file = unit->file});
    scan_output(s, output);
}

static const lw_directives *read_language(lw_arena *arena, const lw_program *program, dialect language)
{
    lw_directives *found = LW_NEW(arena, lw_directives);
    *found = (lw_directives){.before = lw_pointer_map(arena), .closing = lw_pointer_map(arena)};
    LW_EACH(unit, program->units)
        if (needs_reading(&language, *unit))
            read_unit(&(scanner){arena, program, &language, found, .unit = *unit});
    return found;
}

const lw_directives *lw_read_directives(lw_arena *arena, const lw_program *program)
{
    return read_language(arena, program, (dialect){"", lw_looks_like_directive, lw_parse_directive});
}

const lw_directives *lw_read_steering_directives(lw_arena *arena, const lw_program *program)
{
    return read_language(arena, program, (dialect){"lw ", lw_looks_like_steering, lw_parse_steering});
}

const char *lw_skip_steering(const char *text)
{
    const char *rest = after_hash(text, "pragma");
    return rest && lw_token_is(lw_skip_blanks(rest), "lw") ? end_of_directive(text) : text;
}
