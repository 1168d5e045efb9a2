#include "session/heritage.h"

#include "base/paths.h"
#include "session/fingerprints.h"

/* The words of a loop's marks. Only a loop that was timed has a SEAL, since one is slow to make. */
enum { OUTLINE, CODE, FIXED_TRIPS, SEAL, MARK_COUNT };
static const char no_mark[] = "-";

/* The program's time is no longer known once a loop with this share of it has changed. */
static const double WEIGHTY_SHARE = 0.05;

typedef struct {
    const lw_loop_timing *timing;
    char **marks;
    bool has_passed_on_time;
} ancestor;

/* The loops that have one outline, then and now. */
typedef struct {
    LW_VEC(ancestor) older;
    lw_loops present;
} family;

const char *lw_lineage_of(lw_arena *arena, const lw_session *session)
{
    const lw_function *main = session->program->main;
    if (!main || !session->request->store)
        return NULL;
    const char *home = lw_store_home(arena, session->request->store);
    return lw_format(arena, "%s %s", lw_relative_path(arena, home, main->unit->file->real_path),
                     lw_join(arena, &main->unit->flags, " "));
}

static const char *fixed_trips(lw_arena *arena, const lw_session *session, const lw_loop *loop)
{
    int64_t trips = 0;
    bool is_fixed = loop->trips && lw_constant_value(session->whole, loop->trips, &trips);
    return is_fixed ? lw_format(arena, "%" G_GINT64_FORMAT, trips) : no_mark;
}

const char *lw_profile_marks(lw_arena *arena, const lw_session *session, const lw_loop *loop, bool is_timed)
{
    return lw_format(arena, "%s %s %s %s", lw_outline_of(arena, loop), lw_tokens_of(arena, loop),
                     fixed_trips(arena, session, loop),
                     is_timed ? lw_seal_of(arena, session->whole, loop) : no_mark);
}

static family *family_of(lw_arena *arena, GHashTable *families, const char *outline)
{
    family *found = g_hash_table_lookup(families, outline);
    if (!found) {
        found = LW_NEW(arena, family);
        g_hash_table_insert(families, (char *)outline, found);
    }
    return found;
}

/* The one that is written the same, or else the one in the same place, or else any if all had one count. */
static ancestor *ancestor_of(lw_arena *arena, const family *kin, size_t index)
{
    const char *code = lw_tokens_of(arena, kin->present.items[index]);
    ancestor *same = NULL;
    size_t same_count = 0;
    bool all_agree = kin->older.count > 0;
    LW_EACH(each, kin->older) {
        if (g_str_equal(each->marks[CODE], code)) {
            same = each;
            same_count++;
        }
        all_agree = all_agree && each->timing->runs == kin->older.items[0].timing->runs &&
                    each->timing->iterations == kin->older.items[0].timing->iterations;
    }
    if (same_count == 1)
        return same;
    if (kin->older.count == kin->present.count)
        return &kin->older.items[index];
    return all_agree ? kin->older.items : NULL;
}

/* False if the loop's fixed size has changed. */
static bool inherit(lw_arena *arena, const lw_session *session, const lw_loop *loop, ancestor *from,
                    lw_timings *timings)
{
    const char *trips = fixed_trips(arena, session, loop), *before = from->marks[FIXED_TRIPS];
    if (!g_str_equal(trips, before) && !g_str_equal(trips, no_mark) && !g_str_equal(before, no_mark))
        return false;
    bool keeps_time =
        from->timing->seconds > 0 && g_str_equal(from->marks[SEAL], lw_seal_of(arena, session->whole, loop));
    from->has_passed_on_time |= keeps_time;

    LW_PUSH(arena, timings->loops,
            (lw_loop_timing){loop->id, .runs = from->timing->runs, .iterations = from->timing->iterations,
                             .seconds = keeps_time ? from->timing->seconds : 0});
    return true;
}

static GHashTable *gather_families(lw_arena *arena, const lw_session *session, const lw_timings *older)
{
    GHashTable *families = lw_string_map(arena);
    LW_EACH(timing, older->loops) {
        char **marks = lw_arena_adopt(arena, g_strsplit(timing->marks, " ", 0), (GDestroyNotify)g_strfreev);
        family *kin = g_strv_length(marks) == MARK_COUNT ? family_of(arena, families, marks[OUTLINE]) : NULL;
        if (kin)
            LW_PUSH(arena, kin->older, (ancestor){timing, marks, false});
    }
    LW_EACH(loop, *lw_all_loops(session->loops)) {
        family *kin = family_of(arena, families, lw_outline_of(arena, *loop));
        LW_PUSH(arena, kin->present, *loop);
    }
    return families;
}

lw_timings lw_inherit_timings(lw_arena *arena, const lw_session *session, const lw_timings *older)
{
    lw_timings timings = {.seconds = older->seconds, .arguments = older->arguments, .is_older = true};
    GHashTableIter families;
    g_hash_table_iter_init(&families, gather_families(arena, session, older));
    for (family *kin; g_hash_table_iter_next(&families, NULL, (void **)&kin);) {
        for (size_t i = 0; i < kin->present.count; i++) {
            ancestor *from = ancestor_of(arena, kin, i);
            if (from && !inherit(arena, session, kin->present.items[i], from, &timings))
                return (lw_timings){0};
        }
        LW_EACH(each, kin->older)
            if (!each->has_passed_on_time && each->timing->seconds >= WEIGHTY_SHARE * older->seconds)
                timings.seconds = 0;
    }
    return timings.loops.count ? timings : (lw_timings){0};
}
