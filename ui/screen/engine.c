#include "ui/screen/engine.h"

#include "base/error.h"

#include <sys/stat.h>

static bool note_progress(const char *activity, size_t done, size_t total, void *data)
{
    lw_gauge *gauge = data;
    /* The session reports again when it plans for a decision, which must not be cancelled. */
    if (!gauge->activity)
        return true;
    gauge->activity = activity;
    gauge->done = done;
    gauge->total = total;
    return !gauge->is_cancelled;
}

lw_engine *lw_new_engine(const lw_request *request)
{
    lw_arena *arena = lw_arena_new();
    lw_engine *engine = LW_NEW(arena, lw_engine);
    engine->arena = arena;
    engine->request = *request;
    engine->request.cache = lw_new_cache(arena);
    engine->request.reads_originals = true;
    engine->request.watcher = (lw_progress){note_progress, &engine->gauge};
    engine->preferences = lw_load_preferences(arena);
    return engine;
}

static void close_session(lw_engine *engine)
{
    if (!engine->session)
        return;
    lw_release_listings(engine->listings);
    lw_arena_free(engine->session->arena);
    engine->offered = NULL;
}

void lw_free_engine(lw_engine *engine)
{
    close_session(engine);
    lw_arena_free(engine->arena);
}

static guint64 stamp_of_file(const lw_file *file)
{
    struct stat status;
    if (!file || stat(file->path, &status) != 0)
        return 0;
    return (guint64)status.st_mtim.tv_sec * 1000000000 + status.st_mtim.tv_nsec + status.st_size;
}

static guint64 stamp_of(const lw_program *program)
{
    guint64 stamp = 0;
    LW_EACH(unit, program->units) {
        stamp += stamp_of_file((*unit)->file);
        LW_EACH(header, (*unit)->headers)
            stamp += stamp_of_file(*header);
    }
    return stamp;
}

bool lw_files_have_changed(const lw_engine *engine)
{
    return stamp_of(engine->session->program) != engine->stamp;
}

bool lw_analyse(lw_engine *engine, GError **error)
{
    g_autoptr(lw_arena) arena = lw_arena_new();
    engine->gauge.is_cancelled = false;
    engine->gauge.activity = "Analysing";
    lw_session *session = lw_open_session(arena, &engine->request, error);
    engine->gauge.activity = NULL;
    if (!session)
        return false;
    close_session(engine);
    session->arena = g_steal_pointer(&arena);
    engine->session = session;
    engine->source_hash = lw_source_hash(session->arena, session->program);
    engine->stamp = stamp_of(session->program);
    engine->listings = lw_new_listings();
    return true;
}

bool lw_analyse_for(lw_engine *engine, const char *target, GError **error)
{
    const char *before = engine->request.target;
    engine->request.target = lw_strdup(engine->arena, target);
    if (lw_analyse(engine, error))
        return true;
    engine->request.target = before;
    return false;
}

static const char *hash_of_plan(lw_arena *arena, const lw_engine *engine)
{
    g_autoptr(GString) text = g_string_new(engine->source_hash);
    g_string_append_printf(text, "\n%s", engine->session->target->name);
    LW_EACH(decision, *lw_list_decisions(engine->session->choices))
        g_string_append_printf(text, "\n%s %s", decision->place, decision->text);
    LW_EACH(region, lw_engine_plan(engine)->regions)
        g_string_append_printf(text, "\n%s", (*region)->loop->id);
    return lw_arena_adopt(arena, g_compute_checksum_for_string(G_CHECKSUM_SHA256, text->str, -1), g_free);
}

lw_snapshot *lw_publish(lw_engine *engine)
{
    engine->port = NULL;
    lw_snapshot *snapshot = lw_take_snapshot(engine->session, engine->listings);
    snapshot->source_hash = lw_strdup(snapshot->arena, engine->source_hash);
    snapshot->plan_hash = hash_of_plan(snapshot->arena, engine);
    return snapshot;
}

const lw_plan *lw_engine_plan(const lw_engine *engine)
{
    return lw_chosen_plan(engine->session->choices);
}

const lw_port *lw_engine_port(lw_engine *engine, GError **error)
{
    if (!lw_engine_plan(engine)->regions.count)
        lw_fail(error, "no loop is in the port; select a safe one and accept it with a");
    else if (!engine->port)
        engine->port = lw_session_port(engine->session, lw_engine_plan(engine), error);
    return engine->port;
}
