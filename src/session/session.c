/* The pipeline, in the order in which the data flow. */
#include "session/session.h"

#include "advisors/plugins/plugins.h"
#include "advisors/writers/callable/callable.h"
#include "base/error.h"
#include "rewrite/edits.h"
#include "session/applied.h"
#include "session/checking.h"
#include "session/choices.h"
#include "session/evidence.h"
#include "session/ledger.h"

struct lw_cache {
    lw_unit_cache *units;
    lw_backlog backlog;
};

lw_cache *lw_new_cache(lw_arena *arena)
{
    lw_cache *cache = LW_NEW(arena, lw_cache);
    *cache = (lw_cache){lw_new_unit_cache(arena), {.arena = arena}};
    return cache;
}

static bool cancelled(GError **error)
{
    return lw_fail(error, "the analysis was cancelled");
}

static bool announce(const lw_request *request, const char *activity, GError **error)
{
    return lw_proceed(&request->watcher, activity, 0, 0) || cancelled(error);
}

static lw_drafts with_drafts(lw_arena *arena, const lw_drafts *first, const lw_drafts *others)
{
    lw_drafts all = {0};
    LW_EACH(draft, *first)
        LW_PUSH(arena, all, *draft);
    LW_EACH(draft, *others)
        if (!lw_draft_at(first, (*draft)->real_path))
            LW_PUSH(arena, all, *draft);
    return all;
}

/* A library's files are read a second time, with a model of their caller. */
static const lw_program *load_library(const lw_session *session, lw_input input, GError **error)
{
    lw_arena *arena = session->arena;
    if (!g_str_equal(session->target->name, "cuda") &&
        !lw_fail(error, "only a CUDA port can be a library; leave out --target"))
        return NULL;
    const lw_strings given = input.flags;
    input.flags = (lw_strings){0};
    LW_PUSH(arena, input.flags, LW_MAIN_RENAMED);
    LW_EACH(flag, given)
        LW_PUSH(arena, input.flags, *flag);
    const lw_program *plain = lw_front_load(arena, &input, error);
    if (!plain)
        return NULL;
    lw_modelled_files files = lw_add_caller_model(arena, plain, &session->request->functions, error);
    input.drafts = with_drafts(arena, &(lw_drafts){files.items, files.count, files.capacity}, &input.drafts);
    return files.count ? lw_front_load(arena, &input, error) : NULL;
}

static bool read_files(lw_session *session, GError **error)
{
    const lw_request *request = session->request;
    lw_input input = request->input;
    input.cache = request->cache ? request->cache->units : NULL;
    input.progress = &request->watcher;
    if (!announce(request, "Finding the C files", error))
        return false;
    lw_applied_port applied = lw_last_applied_port(session->arena, request->store);
    bool takes_originals = request->reads_originals && applied.is_intact;
    if (takes_originals)
        input.drafts = with_drafts(session->arena, &input.drafts, &applied.originals);
    session->program = request->functions.count ? load_library(session, input, error)
                                                : lw_front_load(session->arena, &input, error);
    if (session->program && lw_is_applied_to(&applied, session->program)) {
        session->applied_port = applied.folder;
        session->has_originals = takes_originals;
    }
    return session->program != NULL;
}

static bool follow_pointers(lw_session *session, GError **error)
{
    if (!announce(session->request, "Following pointers and calls", error))
        return false;
    session->whole = lw_analyze_program(session->arena, session->program);
    const lw_strings *functions = &session->request->functions;
    if (functions->count)
        session->callables =
            lw_find_callables(session->arena, session->program, session->whole, functions, error);
    return !functions->count || session->callables;
}

static bool decide_loops(lw_session *session, GError **error)
{
    const lw_request *request = session->request;
    lw_loop_facts *loops =
        lw_analyze_loops(session->arena, session->program, session->whole, &request->watcher);
    if (!loops)
        return cancelled(error);
    session->loops = loops;
    LW_EACH(place, request->assumed) {
        const lw_loop *loop = lw_find_loop(session, *place, error);
        if (!loop || !lw_assume_independent(loops, loop, error))
            return false;
    }
    if (request->trusts_directives)
        lw_trust_directives(session, loops);
    lw_load_evidence(session);
    return true;
}

static void apply_decisions(lw_session *session)
{
    const lw_request *request = session->request;
    bool keeps_decisions = !request->ignores_decisions;
    lw_cache *cache = request->cache && keeps_decisions ? request->cache : lw_new_cache(session->arena);
    lw_ledger *ledger = lw_open_ledger(session, keeps_decisions ? request->store : NULL, &cache->backlog);
    session->choices = lw_open_choices(session, ledger);
}

/* Plug-ins are shown a plan, so the first plans are made before there are findings to put in them. */
static bool run_plugins(lw_session *session, GError **error)
{
    lw_plan *chosen = (lw_plan *)lw_chosen_plan(session->choices);
    if (!session->request->plugins)
        return true;
    session->plugin_findings = lw_run_plugins(session->arena, session->request->plugins, chosen, error);
    chosen->plugin_findings = ((lw_plan *)session->advised)->plugin_findings = session->plugin_findings;
    return session->plugin_findings != NULL;
}

static bool make_plans(lw_session *session, GError **error)
{
    if (!announce(session->request, "Working out what pays", error))
        return false;
    session->advised = lw_session_plan(session, (lw_plan_options){.progress = &session->request->watcher});
    if (!session->advised)
        return cancelled(error);
    apply_decisions(session);
    return run_plugins(session, error);
}

lw_session *lw_open_session(lw_arena *arena, const lw_request *request, GError **error)
{
    static const struct {
        lw_stage name;
        bool (*run)(lw_session *session, GError **error);
    } stages[] = {{LW_STAGE_IR, read_files},
                  {LW_STAGE_EFFECTS, follow_pointers},
                  {LW_STAGE_LOOPS, decide_loops},
                  {LW_STAGE_PLAN, make_plans}};
    lw_request *own = LW_NEW(arena, lw_request);
    *own = *request;
    lw_session *session = LW_NEW(arena, lw_session);
    *session = (lw_session){.arena = arena,
                            .request = own,
                            .target = lw_find_target(request->target ? request->target : "cuda", error)};
    for (size_t i = 0; session->target && stages[i].run(session, error); i++)
        if (stages[i].name == request->last_stage) {
            /* Whoever was watching may be gone before the session is. */
            own->watcher = (lw_progress){0};
            return session;
        }
    return NULL;
}

const lw_file *lw_edited_file(lw_arena *arena, lw_range replaces, const char *text, GError **error)
{
    lw_edits edits = {0};
    LW_PUSH(arena, edits, (lw_edit){replaces.begin, replaces.end, text, 0});
    lw_file *file = LW_NEW(arena, lw_file);
    *file = *replaces.file;
    file->text = lw_apply_edits(arena, replaces.file, &edits, &file->size);
    if (!file->text)
        lw_fail(error, "the change does not fit in %s; make it by hand", file->path);
    return file->text ? file : NULL;
}

lw_session *lw_session_with_edit(lw_arena *arena, const lw_session *session, lw_range replaces,
                                 const char *text, GError **error)
{
    lw_request request = {.input = session->request->input,
                          .store = session->request->store,
                          .target = session->request->target,
                          .ignores_decisions = true,
                          .is_startup_paid = session->request->is_startup_paid,
                          .reads_originals = session->request->reads_originals,
                          .cache = session->request->cache};
    const lw_file *draft = lw_edited_file(arena, replaces, text, error);
    request.input.drafts = (lw_drafts){0};
    LW_PUSH(arena, request.input.drafts, draft);
    return draft ? lw_open_session(arena, &request, error) : NULL;
}

const lw_plan *lw_session_plan(const lw_session *session, lw_plan_options options)
{
    options.refusal = session->target->refusal;
    options.launch_seconds = session->target->launch_seconds;
    options.on_threads = session->target->on_threads;
    options.on_ranks = session->target->spans_ranks;
    options.ignores_sizes = !session->target->tests_sizes;
    options.machine = session->machine;
    options.measured = session->measured;
    options.loan = session->callables ? &session->callables->loan : NULL;
    options.plugin_findings = session->plugin_findings;
    return lw_make_plan(session->arena, session->program, session->whole, session->loops, &options);
}

const lw_port *lw_session_port(const lw_session *session, const lw_plan *plan, GError **error)
{
    LW_EACH(file, session->program->files)
        if (g_str_has_suffix((*file)->real_path, "/lw_port.h")) {
            lw_fail(error,
                    "these files hold a port already, since they include %s; port the originals, which "
                    "`loopwright apply --undo` restores if the port was applied",
                    (*file)->path);
            return NULL;
        }
    const lw_port *port = session->target->write(session->arena, plan, error);
    return port && session->callables ? lw_as_library(session->arena, port, plan, session->callables) : port;
}
