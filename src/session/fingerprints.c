/* A loop is known by its file, its function and its tokens. Loops that share all three are twins. They are
 * told apart by their order, while nothing from the first of them to the last has changed, and otherwise by
 * clues: the statements before and after each, and the headers of those around it. */
#include "session/fingerprints.h"

#include "base/paths.h"
#include "front/directives.h"
#include "front/scan.h"

#include <string.h>

/* The words of an lw_whereabouts' marks. RIVALS lists the clues that the other twins had, and this one had
 * not. */
enum { CODE, FUNCTION, TWINS, ORDINAL, SPAN, BEFORE, AFTER, AROUND, RIVALS, MARK_COUNT };
enum { HASH_DIGITS = 16 };

/* Stands for a clue that twins shared when the marks were made. */
static const char no_clue[] = "-";

struct lw_loop_finder {
    lw_arena *arena;
    const lw_loop_facts *loops;
    const char *anchor, *folder;
    GHashTable *hashes; /* from a statement to the hash of its tokens */
};

lw_loop_finder *lw_new_loop_finder(lw_arena *arena, const lw_loop_facts *loops, const char *anchor)
{
    lw_loop_finder *finder = LW_NEW(arena, lw_loop_finder);
    *finder = (lw_loop_finder){arena, loops, anchor, lw_folder_of(arena, anchor), lw_pointer_map(arena)};
    return finder;
}

/* ---- Hashes of tokens ---- */

static void add_tokens(GChecksum *sum, const lw_file *file, uint32_t begin, uint32_t end)
{
    if (!file || !file->text)
        return;
    for (const char *at = lw_skip_blanks(file->text + begin); *at && at < file->text + end;) {
        const char *past = lw_skip_steering(at);
        if (past == at) {
            past = lw_skip_token(at);
            g_checksum_update(sum, (const guchar *)at, past - at);
            g_checksum_update(sum, (const guchar *)" ", 1);
        }
        at = lw_skip_blanks(past);
    }
}

static const char *digest(lw_arena *arena, GChecksum *sum)
{
    return lw_format(arena, "%.*s", HASH_DIGITS, g_checksum_get_string(sum));
}

static const char *hash_of_range(lw_arena *arena, lw_range range)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    add_tokens(sum, range.file, range.begin, range.end);
    return digest(arena, sum);
}

/* `stmt` may be null. */
static const char *hash_of(lw_loop_finder *finder, const lw_stmt *stmt)
{
    const char *hash = g_hash_table_lookup(finder->hashes, stmt);
    if (!hash) {
        hash = hash_of_range(finder->arena, stmt ? stmt->origin.range : (lw_range){0});
        g_hash_table_insert(finder->hashes, (void *)stmt, (void *)hash);
    }
    return hash;
}

/* ---- Twins, and the clues that tell them apart ---- */

/* The next statement in one direction, looking outwards until there is one. */
static const lw_stmt *neighbour(const lw_stmt *stmt, int direction)
{
    for (; stmt->parent; stmt = stmt->parent) {
        const lw_stmts *siblings = &stmt->parent->children;
        for (size_t i = 0; i < siblings->count; i++)
            if (siblings->items[i] == stmt && i + direction < siblings->count)
                return siblings->items[i + direction];
    }
    return NULL;
}

static const char *hash_of_headers(lw_arena *arena, const lw_stmt *stmt)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    for (; stmt->parent; stmt = stmt->parent) {
        const lw_stmt *outer = stmt->parent;
        lw_range range = outer->origin.range;
        if (outer->body && outer->body->origin.range.file == range.file)
            add_tokens(sum, range.file, range.begin, outer->body->origin.range.begin);
        if (outer->otherwise == stmt)
            g_checksum_update(sum, (const guchar *)"else ", -1);
    }
    return digest(arena, sum);
}

static const char *clue_of(lw_loop_finder *finder, const lw_loop *loop, int clue)
{
    if (clue == AROUND)
        return hash_of_headers(finder->arena, loop->stmt);
    return hash_of(finder, neighbour(loop->stmt, clue == BEFORE ? -1 : 1));
}

/* Null unless exactly one of the twins has that clue. */
static const lw_loop *sole_holder(lw_loop_finder *finder, const lw_loops *twins, int clue, const char *hash)
{
    const lw_loop *holder = NULL;
    LW_EACH(twin, *twins) {
        if (!g_str_equal(clue_of(finder, *twin, clue), hash))
            continue;
        if (holder)
            return NULL;
        holder = *twin;
    }
    return holder;
}

static const char *listed_clue(lw_loop_finder *finder, const lw_loop *loop, int clue)
{
    return lw_format(finder->arena, ",%d%s", clue, clue_of(finder, loop, clue));
}

static const char *clues_of_rivals(lw_loop_finder *finder, const lw_loops *twins, const lw_loop *loop)
{
    GString *list = g_string_new(no_clue);
    LW_EACH(twin, *twins)
        for (int clue = BEFORE; clue <= AROUND; clue++)
            if (!g_str_equal(clue_of(finder, *twin, clue), clue_of(finder, loop, clue)))
                g_string_append(list, listed_clue(finder, *twin, clue));
    return lw_arena_adopt(finder->arena, g_string_free(list, false), g_free);
}

static const char *hash_of_span(const lw_loop_finder *finder, const lw_loops *twins)
{
    g_assert(twins->items);
    lw_range span = twins->items[0]->stmt->origin.range;
    span.end = twins->items[twins->count - 1]->stmt->origin.range.end;
    return hash_of_range(finder->arena, span);
}

static lw_loops loops_in(const lw_loop_finder *finder, const char *real_path, const char *function)
{
    lw_loops found = {0};
    LW_EACH(loop, *lw_all_loops(finder->loops))
        if (g_str_equal((*loop)->stmt->function->name, function) &&
            g_str_equal((*loop)->stmt->origin.range.file->real_path, real_path))
            LW_PUSH(finder->arena, found, *loop);
    return found;
}

static lw_loops written_as(lw_loop_finder *finder, const lw_loops *loops, const char *code)
{
    lw_loops twins = {0};
    LW_EACH(loop, *loops)
        if (g_str_equal(hash_of(finder, (*loop)->stmt), code))
            LW_PUSH(finder->arena, twins, *loop);
    return twins;
}

lw_whereabouts lw_whereabouts_of(lw_loop_finder *finder, const lw_loop *loop)
{
    lw_arena *arena = finder->arena;
    const lw_stmt *stmt = loop->stmt;
    const char *path = stmt->origin.range.file->real_path;
    lw_loops others = loops_in(finder, path, stmt->function->name);
    lw_loops twins = written_as(finder, &others, hash_of(finder, stmt));
    size_t ordinal = 0;
    while (ordinal < twins.count && twins.items[ordinal] != loop)
        ordinal++;
    const char *marks[MARK_COUNT + 1] = {[CODE] = hash_of(finder, stmt),
                                         [FUNCTION] = hash_of(finder, stmt->function->body),
                                         [TWINS] = lw_format(arena, "%zu", twins.count),
                                         [ORDINAL] = lw_format(arena, "%zu", ordinal),
                                         [SPAN] = hash_of_span(finder, &twins),
                                         [RIVALS] = clues_of_rivals(finder, &twins, loop)};
    for (int clue = BEFORE; clue <= AROUND; clue++) {
        const char *hash = clue_of(finder, loop, clue);
        marks[clue] = sole_holder(finder, &twins, clue, hash) ? hash : no_clue;
    }
    /* The anchor has no name here, so that it may be renamed. */
    return (lw_whereabouts){g_str_equal(path, finder->anchor) ? ""
                                                              : lw_relative_path(arena, finder->folder, path),
                            stmt->function->name, stmt->origin.range.line,
                            lw_arena_adopt(arena, g_strjoinv(" ", (char **)marks), g_free)};
}

const char *lw_file_at(const lw_loop_finder *finder, const lw_whereabouts *where)
{
    if (!*where->file)
        return finder->anchor;
    return lw_arena_adopt(finder->arena, g_canonicalize_filename(where->file, finder->folder), g_free);
}

/* The twin to which the clues point, if none points elsewhere and it has none of a rival's. With `needs_all`,
 * each must point to it. */
static const lw_loop *follow_clues(lw_loop_finder *finder, const lw_loops *twins, char **marks,
                                   bool needs_all)
{
    const lw_loop *found = NULL;
    for (int clue = BEFORE; clue <= AROUND; clue++) {
        const lw_loop *holder = sole_holder(finder, twins, clue, marks[clue]);
        if (holder && found && holder != found)
            return NULL;
        found = holder ? holder : found;
    }
    for (int clue = BEFORE; found && clue <= AROUND; clue++) {
        bool differs =
            !g_str_equal(marks[clue], no_clue) && !g_str_equal(clue_of(finder, found, clue), marks[clue]);
        if ((needs_all && differs) || strstr(marks[RIVALS], listed_clue(finder, found, clue)))
            return NULL;
    }
    return found;
}

static const lw_loop *pick(lw_loop_finder *finder, const lw_loops *twins, char **marks)
{
    bool is_as_many = g_ascii_strtoull(marks[TWINS], NULL, 10) == twins->count;
    guint64 ordinal = g_ascii_strtoull(marks[ORDINAL], NULL, 10);
    if (is_as_many && ordinal < twins->count && g_str_equal(hash_of_span(finder, twins), marks[SPAN]))
        return twins->items[ordinal];
    return follow_clues(finder, twins, marks, !is_as_many);
}

lw_sighting lw_look_for_loop(lw_loop_finder *finder, const lw_whereabouts *where)
{
    g_auto(GStrv) marks = g_strsplit(where->marks, " ", 0);
    if (g_strv_length(marks) != MARK_COUNT)
        return (lw_sighting){.why_lost = "its record in the store is damaged"};
    lw_loops others = loops_in(finder, lw_file_at(finder, where), where->function);
    if (!others.count)
        return (lw_sighting){.why_lost = "the loop is gone, or its file was not read"};
    lw_loops twins = written_as(finder, &others, marks[CODE]);
    if (!twins.count)
        return (lw_sighting){.why_lost = "the loop has changed or gone"};
    const lw_loop *loop = pick(finder, &twins, marks);
    if (!loop)
        return (lw_sighting){.why_lost =
                                 "after an edit, the loop cannot be told from one that is written alike"};
    return (lw_sighting){.loop = loop,
                         .function_is_unchanged =
                             g_str_equal(hash_of(finder, loop->stmt->function->body), marks[FUNCTION])};
}

const char *lw_tokens_of(lw_arena *arena, const lw_loop *loop)
{
    return hash_of_range(arena, loop->stmt->origin.range);
}

const char *lw_outline_of(lw_arena *arena, const lw_loop *loop)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    g_autofree char *file = g_path_get_basename(loop->stmt->origin.range.file->real_path);
    const char *outline = lw_format(arena, "%s/%s/%s", file, loop->stmt->function->name,
                                    hash_of_headers(arena, loop->stmt->body));
    g_checksum_update(sum, (const guchar *)outline, -1);
    return digest(arena, sum);
}
