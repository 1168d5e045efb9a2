#include "session/ledger.h"

#include "base/paths.h"

#include <string.h>

/* ---- Which program this is ---- */

static const char *least(const char *known, const char *path)
{
    return !known || strcmp(path, known) < 0 ? path : known;
}

/* The real paths of its units, and of the files that had too many errors to be one. */
static lw_strings files_of(lw_arena *arena, const lw_program *program)
{
    lw_strings paths = {0};
    LW_EACH(unit, program->units)
        LW_PUSH(arena, paths, (*unit)->file->real_path);
    LW_EACH(error, program->errors)
        LW_PUSH(arena, paths, lw_real_path(arena, error->path, lw_real_path(arena, ".", ".")));
    return paths;
}

/* A program is known by the file that has its main, and several programs by their folder. Files with no main,
 * or whose main an error hides, are known by one that the store knows, or else by the first. */
static const char *anchor_path(lw_arena *arena, const lw_program *program, const char *home,
                               const lw_strings *known)
{
    if (program->main)
        return program->main->unit->file->real_path;
    const char *first = NULL;
    LW_EACH(function, program->functions)
        if ((*function)->body && g_str_equal((*function)->name, "main"))
            first = least(first, (*function)->unit->file->real_path);
    if (first)
        return lw_format(arena, "%s/.", lw_folder_of(arena, first));
    lw_strings paths = files_of(arena, program);
    LW_EACH(path, paths) {
        LW_EACH(anchor, *known)
            if (g_str_equal(*anchor, lw_relative_path(arena, home, *path)))
                return *path;
        first = least(first, *path);
    }
    return first ? first : "/";
}

typedef enum { UNRELATED, SHARES_A_LOOP, IS_THIS_PROGRAM } kinship;

/* Programs share common loops, and whole files too. So a history is this program's only if it has a function
 * that is still the same in every token, and that was in the anchor, or beside one of the same name. */
static kinship kinship_with(const lw_ledger *ledger, const char *anchor, const lw_steps *steps)
{
    g_autofree char *name = g_path_get_basename(anchor), *own_name = g_path_get_basename(ledger->anchor);
    kinship found = UNRELATED;
    LW_EACH(step, *steps)
        LW_EACH(entry, step->entries) {
            lw_sighting sighting = lw_look_for_loop(ledger->finder, &entry->where);
            if (sighting.function_is_unchanged && (!*entry->where.file || g_str_equal(name, own_name)))
                return IS_THIS_PROGRAM;
            found = sighting.loop ? SHARES_A_LOOP : found;
        }
    return found;
}

/* Looks among the programs that are gone for this one, as it was before it was moved or renamed. */
static void find_former(lw_ledger *ledger, lw_store *store, const char *home, const lw_strings *known)
{
    lw_arena *arena = ledger->session->arena;
    LW_EACH(anchor, *known)
        if (g_str_equal(*anchor, ledger->anchor))
            return;
    LW_EACH(anchor, *known) {
        g_autofree char *path = g_canonicalize_filename(*anchor, home);
        lw_steps steps = {0};
        if (g_file_test(path, G_FILE_TEST_EXISTS) || !lw_load_steps(store, *anchor, &steps, NULL))
            continue;
        kinship found = kinship_with(ledger, *anchor, &steps);
        if (found == IS_THIS_PROGRAM) {
            ledger->former = lw_strdup(arena, *anchor);
            ledger->stray = NULL;
            return;
        }
        if (found == SHARES_A_LOOP)
            ledger->stray =
                lw_format(arena,
                          "The store has decisions on %s, which is gone. They are not applied to this "
                          "program, and come back if that file does.",
                          lw_short_path(arena, path));
    }
}

static void note_trouble(lw_ledger *ledger, const GError *failure)
{
    ledger->trouble = failure ? lw_strdup(ledger->session->arena, failure->message) : NULL;
}

static void identify(lw_ledger *ledger)
{
    lw_arena *arena = ledger->session->arena;
    g_autoptr(lw_arena) brief = lw_arena_new();
    g_autoptr(GError) failure = NULL;
    lw_strings known = {0};
    lw_store *store = ledger->store ? lw_read_store(brief, ledger->store, &failure) : NULL;
    if (store)
        lw_load_anchors(store, &known, &failure);
    note_trouble(ledger, failure);
    const char *home = lw_store_home(brief, ledger->store ? ledger->store : ".");
    const char *path = anchor_path(arena, ledger->session->program, home, &known);
    ledger->anchor = lw_relative_path(arena, home, path);
    ledger->finder = lw_new_loop_finder(arena, ledger->session->loops, path);
    if (store)
        find_former(ledger, store, home, &known);
}

/* ---- Reading and saving ---- */

static void take_steps(lw_ledger *ledger, const lw_steps *steps)
{
    lw_arena *arena = lw_arena_new();
    lw_steps copies = {0};
    LW_EACH(step, *steps)
        LW_PUSH(arena, copies, lw_copy_step(arena, step));
    lw_arena_free(ledger->loaded);
    ledger->loaded = arena;
    ledger->steps = copies;
}

/* Adds the backlog's moves to `steps`, which may have had some of them. */
static void take_with_backlog(lw_ledger *ledger, lw_arena *brief, lw_steps steps)
{
    LW_EACH(move, ledger->backlog->moves)
        steps = lw_steps_after(brief, &steps, move);
    take_steps(ledger, &steps);
}

static void read_steps(lw_ledger *ledger)
{
    g_autoptr(lw_arena) brief = lw_arena_new();
    g_autoptr(GError) failure = NULL;
    lw_steps steps = {0};
    lw_store *store = lw_read_store(brief, ledger->store, &failure);
    if (store && lw_load_steps(store, ledger->anchor, &steps, &failure) && !steps.count && ledger->former)
        lw_load_steps(store, ledger->former, &steps, &failure);
    note_trouble(ledger, failure);
    if (!failure)
        take_with_backlog(ledger, brief, steps);
}

static void save_backlog(lw_ledger *ledger)
{
    lw_backlog *backlog = ledger->backlog;
    g_autoptr(lw_arena) brief = lw_arena_new();
    g_autoptr(GError) failure = NULL;
    lw_store *store = lw_open_store(brief, ledger->store, &failure);
    if (store && lw_save_moves(store, ledger->anchor, ledger->former, &backlog->moves, &failure)) {
        backlog->moves.count = 0;
        ledger->former = NULL;
    }
    backlog->reason = failure ? lw_strdup(backlog->arena, failure->message) : NULL;
}

void lw_sync_ledger(lw_ledger *ledger)
{
    if (!ledger->store)
        return;
    if (ledger->backlog->moves.count)
        save_backlog(ledger);
    read_steps(ledger);
}

void lw_record_move(lw_ledger *ledger, const lw_move *move)
{
    lw_backlog *backlog = ledger->backlog;
    lw_move kept = {move->kind, lw_copy_step(backlog->arena, &move->step)};
    LW_PUSH(backlog->arena, backlog->moves, kept);
    ledger->steps = lw_steps_after(ledger->loaded, &ledger->steps, &kept);
    lw_sync_ledger(ledger);
}

static void close_ledger(void *ledger)
{
    lw_arena_free(((lw_ledger *)ledger)->loaded);
}

lw_ledger *lw_open_ledger(const lw_session *session, const char *store, lw_backlog *backlog)
{
    g_autoptr(lw_arena) brief = lw_arena_new();
    lw_ledger *ledger = lw_arena_adopt(session->arena, LW_NEW(session->arena, lw_ledger), close_ledger);
    *ledger = (lw_ledger){.session = session, .store = store, .backlog = backlog, .loaded = lw_arena_new()};
    identify(ledger);
    take_with_backlog(ledger, brief, (lw_steps){0});
    if (!ledger->trouble && store && (lw_store_exists(store) || backlog->moves.count))
        lw_sync_ledger(ledger);
    return ledger;
}

/* ---- What the steps come to ---- */

typedef struct {
    const lw_entry *latest; /* which has the freshest marks */
    lw_sighting sighting;
} subject;

typedef LW_VEC(const lw_entry *) entry_list;

/* The entries of the steps that are not undone. */
static entry_list newest_first(lw_arena *arena, const lw_steps *steps)
{
    entry_list entries = {0};
    for (size_t i = steps->count; i-- > 0;)
        for (size_t j = steps->items[i].is_undone ? 0 : steps->items[i].entries.count; j-- > 0;)
            LW_PUSH(arena, entries, &steps->items[i].entries.items[j]);
    return entries;
}

static const subject *subject_of(const lw_ledger *ledger, lw_arena *arena, GHashTable *subjects,
                                 const lw_entry *entry)
{
    subject *known = g_hash_table_lookup(subjects, entry->subject);
    if (!known) {
        known = LW_NEW(arena, subject);
        *known = (subject){entry, lw_look_for_loop(ledger->finder, &entry->where)};
        g_hash_table_insert(subjects, (char *)entry->subject, known);
    }
    return known;
}

static lw_ruling ruling_of(const lw_ledger *ledger, const lw_entry *entry, const subject *about)
{
    const lw_session *session = ledger->session;
    lw_entry fresh = *entry;
    fresh.where = about->latest->where;
    lw_ruling ruling = {lw_copy_entry(session->arena, &fresh), about->sighting.loop,
                        .why_aside = about->sighting.why_lost};
    if (ruling.loop && *entry->seal &&
        !g_str_equal(entry->seal, lw_seal_of(session->arena, session->whole, ruling.loop)))
        ruling.why_aside = "code, a macro, a type or a constant that the loop uses has changed since you "
                           "vouched for it; say so again if it still holds";
    return ruling;
}

lw_rulings lw_rulings_after(const lw_ledger *ledger, const lw_steps *steps)
{
    g_autoptr(lw_arena) brief = lw_arena_new();
    GHashTable *subjects = lw_string_map(brief), *settled = lw_string_map(brief);
    lw_rulings rulings = {0};
    entry_list entries = newest_first(brief, steps);
    LW_EACH(each, entries) {
        const lw_entry *entry = *each;
        const subject *about = subject_of(ledger, brief, subjects, entry);
        /* Two subjects may have come to be one loop. */
        const char *key = about->sighting.loop ? about->sighting.loop->id : entry->subject;
        if (g_hash_table_add(settled, lw_format(brief, "%s\n%s", key, entry->name)) && *entry->value)
            LW_PUSH(ledger->session->arena, rulings, ruling_of(ledger, entry, about));
    }
    for (size_t i = 0; i < rulings.count / 2; i++) {
        lw_ruling newer = rulings.items[i];
        rulings.items[i] = rulings.items[rulings.count - 1 - i];
        rulings.items[rulings.count - 1 - i] = newer;
    }
    return rulings;
}

lw_entry lw_new_entry(const lw_ledger *ledger, const lw_loop *loop, const char *name, const char *value)
{
    lw_arena *arena = ledger->session->arena;
    lw_entry entry = {.subject = lw_arena_adopt(arena, g_uuid_string_random(), g_free),
                      .where = lw_whereabouts_of(ledger->finder, loop),
                      .name = name,
                      .value = value ? value : "",
                      .seal = ""};
    g_autoptr(lw_arena) brief = lw_arena_new();
    GHashTable *subjects = lw_string_map(brief);
    entry_list entries = newest_first(brief, &ledger->steps);
    LW_EACH(earlier, entries)
        if (subject_of(ledger, brief, subjects, *earlier)->sighting.loop == loop) {
            entry.subject = lw_strdup(arena, (*earlier)->subject);
            break;
        }
    return entry;
}

const char *lw_place_of_entry(const lw_ledger *ledger, const lw_entry *entry, const lw_loop *loop)
{
    lw_arena *arena = ledger->session->arena;
    if (loop)
        return loop->id;
    return lw_format(arena, "%s:%" G_GINT64_FORMAT ", in %s",
                     lw_short_path(arena, lw_file_at(ledger->finder, &entry->where)), entry->where.line,
                     entry->where.function);
}
