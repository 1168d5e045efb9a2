#include "session/steering.h"

#include "advisors/settings.h"
#include "advisors/wording.h"
#include "base/error.h"
#include "front/directives.h"
#include "front/ids.h"
#include "ir/tree.h"
#include "rewrite/edits.h"

#include <string.h>

static const char *const plain_words[] = {
    [LW_WORD_ACCEPT] = "port", [LW_WORD_REJECT] = "skip", [LW_WORD_ASSUME] = "independent"};
static const char assume_name[] = "assume";
/* Settings whose names have a subject, as in size(n=1000). */
static const char *const with_subject[] = {"size", "extent", NULL};

typedef struct {
    const lw_session *session;
    const lw_directive *directive;
    lw_steers steers;
} reader;

void lw_refuse_steering(const lw_session *session, lw_range at, const char *why)
{
    lw_program *program = (lw_program *)session->program;
    LW_PUSH(session->arena, program->errors,
            (lw_diagnostic){LW_ERROR_BAD_STEERING, at.file->path, at.line, at.column, why,
                            "correct or delete the directive; `loopwright explain " LW_ERROR_BAD_STEERING
                            "` lists what it may say"});
}

static void add_word(reader *r, lw_word word)
{
    LW_PUSH(r->session->arena, r->steers, (lw_steer){word, r->directive->at});
}

static void add_setting(reader *r, const lw_loop *loop, const char *name, const char *value)
{
    add_word(r, (lw_word){LW_WORD_SET, {loop, name, value}});
}

static const lw_loop *loop_after(const reader *r, GError **error)
{
    const lw_stmt *stmt = r->directive->stmt;
    const lw_loop *loop = stmt ? lw_loop_of(r->session->loops, stmt) : NULL;
    if (!loop)
        lw_fail(error, "this directive must stand just before a loop");
    return loop;
}

/* ---- Our own ---- */

static const char *without_blanks(lw_arena *arena, const char *text)
{
    g_auto(GStrv) words = g_strsplit_set(text, " \t", 0);
    return lw_arena_adopt(arena, g_strjoinv("", words), g_free);
}

static bool read_own_clause(reader *r, const lw_loop *loop, const lw_clause *clause, GError **error)
{
    lw_arena *arena = r->session->arena;
    const char *argument = without_blanks(arena, clause->argument), *equals = strchr(argument, '=');
    for (lw_word_kind kind = 0; kind < G_N_ELEMENTS(plain_words); kind++)
        if (g_str_equal(clause->name, plain_words[kind])) {
            add_word(r, (lw_word){kind, {.loop = loop}});
            return !*argument || lw_fail(error, "`%s` takes nothing in parentheses", clause->name);
        }
    if (!*argument)
        return lw_fail(error, "`%s` is not port, skip, independent, or a setting such as block(128)",
                       clause->name);
    if (g_str_equal(clause->name, assume_name))
        add_setting(r, loop, argument, assume_name);
    else if (!g_strv_contains(with_subject, clause->name))
        add_setting(r, loop, clause->name, argument);
    else if (equals)
        add_setting(r, loop, lw_format(arena, "%s:%.*s", clause->name, (int)(equals - argument), argument),
                    equals + 1);
    else
        return lw_fail(error, "`%s` needs a name and a value, as in size(n=1000) or extent(x=n)",
                       clause->name);
    return true;
}

static bool read_own(reader *r, GError **error)
{
    const lw_loop *loop = loop_after(r, error);
    LW_EACH(clause, r->directive->clauses)
        if (!loop || !read_own_clause(r, loop, clause, error))
            return false;
    return true;
}

/* ---- Mint's ---- */

static bool read_numbers(const char *name, const char *text, unsigned numbers[LW_MAX_AXES], GError **error)
{
    g_auto(GStrv) words = g_strsplit(text, ",", 0);
    for (size_t i = 0; !i || words[i]; i++) {
        guint64 number = 0;
        if (i == LW_MAX_AXES || !words[i] ||
            !g_ascii_string_to_unsigned(g_strstrip(words[i]), 10, 1, G_MAXINT, &number, NULL))
            return lw_fail(error, "`%s` needs one to three whole numbers above 0, not `%s`", name, text);
        numbers[i] = (unsigned)number;
    }
    return true;
}

static const lw_loop *only_child(const lw_loop *loop)
{
    return loop->children.count == 1 ? loop->children.items[0] : NULL;
}

/* As in Mint, neighbouring threads differ in the innermost loop, and a block is a tile over its chunks. */
static void add_grid(reader *r, const lw_loop *root, unsigned depth, const unsigned *tile,
                     const unsigned *chunk)
{
    lw_arena *arena = r->session->arena;
    const char *axes = NULL, *block = NULL;
    const lw_loop *loop = root;
    for (unsigned axis = 0; axis < depth; axis++, loop = only_child(loop)) {
        unsigned threads = MAX(tile[axis] / chunk[axis], 1);
        axes = axes ? lw_format(arena, "%s,%s", lw_counter_name(loop), axes) : lw_counter_name(loop);
        block = block ? lw_format(arena, "%sx%u", block, threads) : lw_format(arena, "%u", threads);
    }
    add_setting(r, root, "mapping", lw_format(arena, "grid:%s", axes));
    if (tile[0])
        add_setting(r, root, "block", block);
}

static bool read_mint_for(reader *r, GError **error)
{
    const lw_loop *loop = loop_after(r, error);
    unsigned depth = 0, nest[LW_MAX_AXES] = {0}, tile[LW_MAX_AXES] = {0}, chunk[LW_MAX_AXES] = {1, 1, 1};
    for (const lw_loop *each = loop; each && depth < LW_MAX_AXES; each = only_child(each))
        depth++;
    for (size_t i = 1; loop && i < r->directive->clauses.count; i++) {
        const lw_clause *clause = &r->directive->clauses.items[i];
        unsigned *numbers = g_str_equal(clause->name, "nest")        ? nest
                            : g_str_equal(clause->name, "tile")      ? tile
                            : g_str_equal(clause->name, "chunksize") ? chunk
                                                                     : NULL;
        if (numbers == nest && g_str_equal(clause->argument, "all"))
            nest[0] = depth;
        else if (numbers && !read_numbers(clause->name, clause->argument, numbers, error))
            return false;
        else if (!numbers && !g_str_equal(clause->name, "reduction") && !g_str_equal(clause->name, "nowait"))
            return lw_fail(error, "`%s` is not nest, tile, chunksize, reduction or nowait", clause->name);
    }
    if (!loop)
        return false;
    if (nest[0] > depth)
        return lw_fail(error, "nest(%u) is too deep: a grid can take %u of these loops", nest[0], depth);
    add_word(r, (lw_word){LW_WORD_ACCEPT, {.loop = loop}});
    if (nest[0] || tile[0])
        add_grid(r, loop, MAX(nest[0], 1), tile, chunk);
    return true;
}

static void keep_on_host(reader *r, const lw_stmt *stmt)
{
    LW_EACH(each, *lw_all_loops(r->session->loops)) {
        const lw_loop *loop = *each;
        if (lw_stmt_contains(stmt, loop->stmt) &&
            !(loop->parent && lw_stmt_contains(stmt, loop->parent->stmt)))
            add_word(r, (lw_word){LW_WORD_REJECT, {.loop = loop}});
    }
}

/* The port works out its own copies and waits, so `parallel`, `copy` and `barrier` ask for nothing more. */
static bool read_mint(reader *r, GError **error)
{
    const lw_directive *directive = r->directive;
    const lw_clause *first = &directive->clauses.items[0];
    bool is_single = g_str_equal(first->name, "single");
    if (g_str_equal(first->name, "for"))
        return read_mint_for(r, error);
    if (g_str_equal(first->name, "copy"))
        return g_regex_match_simple("^[^,]+,\\s*(to|from)Device\\s*(,|$)", first->argument, G_REGEX_RAW, 0) ||
               lw_fail(error, "`copy` needs an array, toDevice or fromDevice, and the array's sizes");
    if (!is_single && !g_str_equal(first->name, "parallel"))
        return g_str_equal(first->name, "barrier") ||
               lw_fail(error, "`%s` is not parallel, for, copy, single or barrier", first->name);
    if (directive->stmt && is_single)
        keep_on_host(r, directive->stmt);
    return directive->stmt || lw_fail(error, "`%s` must be followed by a statement", first->name);
}

/* ---- Either ---- */

static bool is_consistent(const reader *r, size_t first_new, GError **error)
{
    for (size_t i = first_new; i < r->steers.count; i++)
        for (size_t j = 0; j < i; j++)
            if (lw_words_clash(&r->steers.items[i].word, &r->steers.items[j].word))
                return lw_fail(error, "this contradicts what line %u says of the same loop",
                               r->steers.items[j].at.line);
    return true;
}

static bool read_directive(reader *r, GError **error)
{
    const lw_directive *directive = r->directive;
    size_t first_new = r->steers.count;
    if (directive->fault)
        return lw_fail(error, "%s", directive->fault);
    return (g_str_equal(directive->name, "mint") ? read_mint(r, error) : read_own(r, error)) &&
           is_consistent(r, first_new, error);
}

lw_steers lw_read_steering(const lw_session *session)
{
    const lw_directives *found = lw_read_steering_directives(session->arena, session->program);
    reader r = {.session = session};
    LW_EACH(trouble, found->errors)
        LW_PUSH(session->arena, ((lw_program *)session->program)->errors, *trouble);
    LW_EACH(each, found->all) {
        g_autoptr(GError) error = NULL;
        size_t count = r.steers.count;
        r.directive = *each;
        if (!read_directive(&r, &error)) {
            r.steers.count = count;
            lw_refuse_steering(session, (*each)->at, lw_strdup(session->arena, error->message));
        }
    }
    return r.steers;
}

/* ---- Writing ---- */

static const char *clause_for(lw_arena *arena, const lw_word *word)
{
    const lw_setting *setting = &word->setting;
    if (word->kind != LW_WORD_SET)
        return plain_words[word->kind];
    if (g_str_equal(setting->value, assume_name))
        return lw_format(arena, "%s(%s)", assume_name, setting->name);
    g_auto(GStrv) parts = g_strsplit(setting->name, ":", 2);
    if (parts[1] && g_strv_contains(with_subject, parts[0]))
        return lw_format(arena, "%s(%s=%s)", parts[0], parts[1], setting->value);
    return lw_format(arena, "%s(%s)", setting->name, setting->value);
}

/* Not if a macro makes both it and a statement before it. */
static bool has_room_before(const lw_stmt *stmt)
{
    uint32_t begin = stmt->origin.range.begin;
    bool has_room = stmt->parent->origin.range.begin < begin;
    LW_EACH(sibling, stmt->parent->children)
        has_room &= (*sibling)->id >= stmt->id || (*sibling)->origin.range.begin < begin;
    return has_room;
}

static lw_edit directive_before(lw_arena *arena, const lw_stmt *stmt, const lw_strings *clauses)
{
    const lw_file *file = stmt->origin.range.file;
    uint32_t at = lw_include_loop_pragmas(file, stmt->origin.range.begin);
    const char *indent = lw_indentation_at(arena, file, at);
    g_autoptr(GString) text = g_string_new(lw_join(arena, clauses, " "));
    /* A condition such as `i < n / *p` has lost its blanks. */
    g_string_replace(text, "/*", "/ *", 0);
    const char *lead = lw_starts_line(file, at) ? "" : lw_format(arena, "\n%s", indent);
    return (lw_edit){at, at, lw_format(arena, "%s#pragma lw %s\n%s", lead, text->str, indent), 0};
}

static lw_strings unwritten_clauses(const lw_session *session, const lw_loop *loop)
{
    lw_strings clauses = {0};
    LW_EACH(each, *lw_list_decisions(session->choices))
        if (each->loop == loop && !each->why_aside && !each->is_in_source)
            LW_PUSH(session->arena, clauses, clause_for(session->arena, &each->word));
    return clauses;
}

static bool add_directives(const lw_session *session, const lw_file *file, lw_changes *changes,
                           GError **error)
{
    lw_edits edits = {0};
    LW_EACH(loop, *lw_all_loops(session->loops)) {
        const lw_stmt *stmt = (*loop)->stmt;
        lw_strings clauses =
            stmt->origin.range.file == file ? unwritten_clauses(session, *loop) : (lw_strings){0};
        if (clauses.count && !has_room_before(stmt))
            return lw_fail(error,
                           "no directive can stand before the loop at %s, which is inside a macro; take its "
                           "decisions back with `loopwright decisions reset`, and put a _Pragma in the macro",
                           (*loop)->id);
        if (clauses.count)
            LW_PUSH(session->arena, edits, directive_before(session->arena, stmt, &clauses));
    }
    size_t size = 0;
    const char *text = edits.count ? lw_apply_edits(session->arena, file, &edits, &size) : NULL;
    if (text)
        LW_PUSH(session->arena, changes->files, lw_change_of_file(file, text, size));
    return true;
}

const lw_changes *lw_changes_for_steering(const lw_session *session, GError **error)
{
    lw_changes *changes = LW_NEW(session->arena, lw_changes);
    *changes = (lw_changes){"your decisions as directives", .program = session->program};
    LW_EACH(file, session->program->files)
        if (!add_directives(session, *file, changes, error))
            return NULL;
    if (!changes->files.count)
        lw_fail(error,
                "there is no stored decision that the source lacks; `loopwright decisions` makes them");
    return changes->files.count ? changes : NULL;
}
