#include "session/history.h"

#include "advisors/writers/port.h"
#include "base/error.h"

/* A port is named for one of its program's files. */
static bool is_named_for(const lw_run *run, const lw_program *program)
{
    LW_EACH(unit, program->units) {
        g_autofree char *suffix = g_strconcat("/", run->program, NULL);
        if (g_str_equal((*unit)->file->path, run->program) ||
            g_str_has_suffix((*unit)->file->real_path, suffix))
            return true;
    }
    return false;
}

static bool timed_kernels(const lw_run *run)
{
    LW_EACH(region, run->regions)
        if (region->kernel_seconds > 0)
            return !run->is_emulated && !run->is_strict && !g_str_equal(run->timed_by, "clock");
    return false;
}

bool lw_load_history(lw_arena *arena, const char *store, const lw_program *program, lw_history *history,
                     GError **error)
{
    *history = (lw_history){0};
    if (!store || !lw_store_exists(store))
        return true;
    lw_store *opened = lw_read_store(arena, store, error);
    if (!opened || !lw_load_runs(opened, 0, &history->all, error) ||
        !lw_load_tunings(opened, 0, &history->tunings, error))
        return false;
    const char *hash =
        program && history->all.count + history->tunings.count ? lw_source_hash(arena, program) : NULL;
    LW_EACH(tuning, history->tunings)
        if ((!hash || g_str_equal(tuning->source_hash, hash)) &&
            (!tuning->is_emulated || !history->tuned || history->tuned->is_emulated))
            history->tuned = tuning;
    LW_EACH(run, history->all)
        if (!hash || g_str_equal(run->source_hash, hash))
            LW_PUSH(arena, history->current, *run);
        else if (is_named_for(run, program))
            LW_PUSH(arena, history->earlier, *run);
    lw_run *latest = NULL;
    LW_EACH(run, history->current)
        latest =
            timed_kernels(run) && !(program && g_str_equal(run->target, LW_COMMAND_TARGET)) ? run : latest;
    history->on_gpu = latest;
    return !latest || lw_load_cupti(opened, latest, error);
}

const lw_tuning *lw_find_tuning(const lw_history *history, const char *number)
{
    const lw_tuning *found = NULL;
    LW_EACH(tuning, history->tunings)
        if (!number || g_ascii_string_to_signed(number, 10, tuning->number, tuning->number, NULL, NULL))
            found = tuning;
    return found;
}

const lw_run *lw_load_run(lw_arena *arena, const char *store, gint64 number, GError **error)
{
    lw_runs found = {0};
    if (number > 0 && lw_store_exists(store)) {
        lw_store *opened = lw_read_store(arena, store, error);
        if (!opened || !lw_load_runs(opened, number, &found, error) ||
            (found.count && !lw_load_cupti(opened, found.items, error)))
            return NULL;
    }
    if (!found.count)
        lw_fail(error, "%s has no run %" G_GINT64_FORMAT "; `loopwright runs` lists them", store, number);
    return found.items;
}
